//! Reads a large file on two threads. Reading is a fifth of a run, and nothing else can start before it.

use std::ops::Range;

use super::read::read_part;
use super::{Node, Value};
use crate::{Diagnostics, FileId};

/// Below this, a thread costs more than it saves.
const WORTHWHILE_BYTES: usize = 64 << 10;

/// Cuts a mapping before one of its keys, and joins what the halves give. `None` if anything is at
/// all unusual: reading the file whole then gives the tree, or the diagnostics.
pub(super) fn read(source: &str, file: FileId) -> Option<Node> {
    // Each of these can tie the halves together: an anchor, a merge, a directive or a second document.
    let ties = || [": &", "- &", "<<:", "\n%", "\n---", "\n..."].iter().any(|mark| source.contains(mark));
    if source.len() < WORTHWHILE_BYTES || ties() {
        return None;
    }
    let keys = source
        .match_indices('\n')
        .map(|(at, _)| at + 1)
        .filter(|&at| source[at..].starts_with(|c: char| c.is_ascii_lowercase()));
    let cut = keys.min_by_key(|at| at.abs_diff(source.len() / 2))?;
    let half = |part: Range<usize>| {
        let (starts_line, mut faults) =
            (|node: &Node| source[..node.span.range().start].ends_with('\n'), Diagnostics::default());
        let node = read_part(source, part, file, &mut faults).filter(|_| !faults.has_errors())?;
        let is_block = source[node.span.range()].starts_with(|c: char| c.is_ascii_lowercase());
        (is_block && (node.span.range().start == 0 || starts_line(&node))).then_some(node)
    };
    let (first, second) = rayon::join(|| half(0..cut), || half(cut..source.len()));
    let (first, second) = first.zip(second)?;
    let (earlier, later) = (first.as_map()?, second.as_map()?);
    let is_repeated = later.len() > 16 || later.iter().any(|(key, _)| first.get(key).is_some());
    (!is_repeated).then(|| Node {
        span: first.span.to(second.span),
        value: Value::Map([earlier, later].concat().into()),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn section(name: &str) -> String {
        format!("{name}:\n{}", "  - func: 'a(Tensor x)'  # 算子\n    doc: |\n      text\n\n".repeat(1000))
    }

    fn whole(source: &str) -> Option<Node> {
        read_part(source, 0..source.len(), FileId::default(), &mut Diagnostics::default())
    }

    #[test]
    fn halves_give_the_tree_of_the_whole() {
        let source = format!("# specs\nall: [a]\n{}{}last:\n", section("official"), section("custom"));
        let joined = read(&source, FileId::default());
        assert!(joined.is_some());
        assert_eq!(format!("{joined:?}"), format!("{:?}", whole(&source)));
    }

    #[test]
    fn halves_that_depend_on_each_other_are_left_to_be_read_whole() {
        let (official, custom) = (section("official"), section("custom"));
        let sources = [
            format!("{official}{official}"),
            format!("{official}  - 'open\n{custom}  - closed'\n"),
            format!("{official}  - [open,\n{custom}"),
            format!("{official}  - &a 1\n{custom}  - *a\n"),
            format!("{official}  - [&a 1]\n{custom}  - *a\n"),
            format!("{official}---\n{custom}"),
            format!("{}{custom}", official.lines().map(|line| format!(" {line}\n")).collect::<String>()),
        ];
        for (at, source) in sources.iter().enumerate() {
            assert!(read(source, FileId::default()).is_none(), "source {at}");
        }
    }
}
