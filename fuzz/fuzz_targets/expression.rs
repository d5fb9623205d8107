//! Any text is either refused with a diagnostic, or is an expression whose parts lie within it.

#![no_main]

use opgen_fuzz::{as_file, draw};
use opgen_syntax::expr;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (sources, text) = as_file(input);
    match expr::parse(&text) {
        Ok(tree) => tree.walk(&mut |part| assert!(!input[part.range.clone()].is_empty())),
        Err(fault) => draw(&fault, &sources),
    }
    match expr::parse_list(&text) {
        Ok(items) => items.iter().for_each(|item| _ = expr::parse(item).expect("an item parses alone")),
        Err(fault) => draw(&fault, &sources),
    }
});
