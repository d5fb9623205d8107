//! Any bytes are either refused with a diagnostic, or are a tree whose every character has a place.

#![no_main]

use opgen_fuzz::{check_span, draw};
use opgen_syntax::yaml::{self, Node, Value};
use opgen_syntax::{Diagnostics, Sources, Text};

fn check_text(text: &Text, sources: &Sources) {
    for (offset, c) in text.char_indices() {
        let span = text.span_of(offset..offset + c.len_utf8());
        assert!(sources.text(span.file).get(span.range()).is_some(), "{c:?} of {text:?} has no place");
    }
    check_span(text.span_of(text.len()..text.len()), sources);
}

/// Stops after `budget` nodes, since aliases can make a large tree of a few bytes.
fn check_node(node: &Node, sources: &Sources, budget: &mut usize) {
    let Some(left) = budget.checked_sub(1) else { return };
    *budget = left;
    check_span(node.span, sources);
    match &node.value {
        Value::Scalar { text, .. } => check_text(text, sources),
        Value::List(items) => items.iter().for_each(|item| check_node(item, sources, budget)),
        Value::Map(entries) => entries.iter().for_each(|(key, value)| {
            check_text(key, sources);
            check_node(value, sources, budget);
        }),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut sources, mut report) = (Sources::default(), Diagnostics::default());
    let file = sources.add_bytes("input", bytes, &mut report);
    let root = file.and_then(|file| yaml::read(&sources, file, &mut report));
    let diagnostics = report.into_sorted();
    assert!(root.is_some() || !diagnostics.is_empty(), "refused without a reason");
    diagnostics.iter().for_each(|diagnostic| draw(diagnostic, &sources));
    root.iter().for_each(|root| check_node(root, &sources, &mut 1000));
});
