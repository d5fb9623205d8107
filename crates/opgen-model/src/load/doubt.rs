//! Decides when a "did you mean" is not certain. A name that is a letter away from another is not always a misspelling
//! of it, and the rest of its entry often shows that the author had two things in mind.

use opgen_syntax::yaml::Node;
use opgen_syntax::{
    Code, Diagnostic, Fix, Sources, Span, Text, has_same_letters, is_clear_slip, is_identifier,
};

use crate::folder::Decoded;

/// The codes for a name that the entry itself should declare.
const OF_OWN_NAMES: [Code; 4] =
    [Code::UnknownName, Code::UnknownArgument, Code::UnknownExecArgument, Code::OutputMismatch];
/// These keys mention an op's names without using them.
const DESCRIPTIONS: [&str; 3] = ["doc", "samples", "reference"];
/// These keys often name a tensor that is also used elsewhere.
const SHARING: [&str; 2] = ["size", "dtype"];

pub(super) fn weigh_fixes(found: &mut [Diagnostic], files: &Decoded, sources: &Sources) {
    let fixes =
        found.iter_mut().filter(|it| OF_OWN_NAMES.contains(&it.code)).filter_map(|it| it.fix.as_mut());
    for fix in fixes.filter(|fix| fix.is_certain) {
        let ops = files.functions.value.sections().into_iter().flatten().map(|entry| &entry.node);
        let derivatives = files.derivatives.value.backward.iter().map(|entry| &entry.node);
        let rules = files.rules.value.rules.iter().map(|entry| &entry.node);
        let entry = ops.chain(derivatives).chain(rules).find(|entry| entry.span.contains(fix.span));
        fix.is_certain = !entry.is_some_and(|entry| may_be_its_own(fix, entry, sources));
    }
}

fn may_be_its_own(fix: &Fix, entry: &Node, sources: &Sources) -> bool {
    let (source, range) = (sources.text(fix.span.file), fix.span.range());
    let (written, meant) = (&source[range.clone()], fix.replacement.as_str());
    let is_member = [".", "->", "::"].iter().any(|mark| source[..range.start].ends_with(mark));
    if is_member || !is_identifier(written) || !is_identifier(meant) {
        return false;
    }
    let (neighbours, holder) = neighbours("", entry, fix.span);
    // `key, keys` are two operands, whichever of them is misspelt.
    let has_twin =
        words(neighbours).any(|word| word != written && (word == meant || is_clear_slip(word, meant)));
    // A name that is written twice is probably meant, and may only lack its declaration or come before it.
    let is_repeated = words(texts(entry)).filter(|word| *word == written).count() > 1;
    // A word with other letters is corrected only to a name that is declared and not otherwise used.
    let code =
        entry.as_map().unwrap_or_default().iter().filter(|(key, _)| !DESCRIPTIONS.contains(&key.as_str()));
    let is_in_use = words(code.flat_map(|(_, value)| texts(value))).filter(|word| *word == meant).count() > 1;
    let may_share = holder.is_none_or(|key| SHARING.contains(&key));
    has_twin || is_repeated || (is_in_use && !may_share && !has_same_letters(written, meant))
}

/// Returns the texts of the value or the list that holds `place`, and its key. If `place` is in a key, it returns the
/// keys of that mapping.
fn neighbours<'a>(key: &'a str, node: &'a Node, place: Span) -> (Vec<&'a Text>, Option<&'a str>) {
    let pairs = node.as_map().unwrap_or_default();
    if pairs.iter().any(|(key, _)| key.span().contains(place)) {
        return (pairs.iter().map(|(key, _)| key).collect(), None);
    }
    let items = node.as_list().unwrap_or_default().iter().filter(|item| item.as_text().is_none());
    let mut inner =
        pairs.iter().map(|(key, value)| (key.as_str(), value)).chain(items.map(|item| (key, item)));
    match inner.find(|(_, inner)| inner.span.contains(place)) {
        Some((key, inner)) => neighbours(key, inner, place),
        None => (texts(node), Some(key)),
    }
}

/// All the keys and scalars within `node`.
fn texts(node: &Node) -> Vec<&Text> {
    let items = node.as_list().unwrap_or_default().iter().flat_map(texts);
    let pairs = node.as_map().unwrap_or_default().iter();
    let pairs = pairs.flat_map(|(key, value)| [key].into_iter().chain(texts(value)));
    node.as_text().into_iter().chain(items).chain(pairs).collect()
}

fn words<'a>(texts: impl IntoIterator<Item = &'a Text>) -> impl Iterator<Item = &'a str> {
    texts.into_iter().flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
}
