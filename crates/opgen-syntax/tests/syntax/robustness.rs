//! Whatever the readers are given, they end with a tree or with a diagnostic that can be drawn.

use opgen_syntax::yaml::Node;
use opgen_syntax::{Code, Diagnostic, Sources, Span, Text, expr, schema};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::schemas::any_schema;
use crate::support::{Document, seeded};

const SPEC: &str = r#"all_version: &all [v2.1, v2.7]
custom:
  # 自定义算子
  - &base
    func: npu_scale.out(Tensor x, Tensor?[] bias=None, *, str mode='算', Tensor(a!) out) -> Tensor(a!)
    op_api: *all
    gen_opapi:
      out: {size: '{x.size(0), (int64_t)k < 2 ? 1 : -1}', dtype: "\u7b97.f(\"a\\n\")"}
      exec: >-
        aclnnScale, std::get<0>(x),
        [&] { return 1; }(), out
  - <<: *base
    func: f() -> ()
"#;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "(", ")", "[", "]", "{", "}", "<", ">", ",", ":", ": ", "::", "?", "!", "*", "&", "&a ", "*a", "<<: ", "- ", "->",
    "=", ".", "'", "\"", "\\", "\\e", "/*", "*/", "//", "#", "|", "%", "---", "\n", "\n  ", "\r", "\t", " ", "x", "1e",
    "Tensor", "int", "算", "，", "\u{3000}", "\u{200b}", "\u{301}", "\u{feff}", "\u{2028}", "😀", "",
];

fn assert_drawable(fault: &Diagnostic, sources: &Sources) {
    for span in fault.labels.iter().map(|label| label.span).chain([fault.span]) {
        assert!(sources.text(span.file).get(span.range()).is_some(), "{fault:?} is not in its file");
    }
    let drawn = fault.render(sources, false);
    assert!(drawn.contains(fault.code.name()) && !drawn.contains('\x1b'), "{drawn}");
}

fn parse_every_way(text: &Text, sources: &Sources) {
    let schema = schema::parse(text).map(|parsed| {
        assert_eq!(schema::parse(&parsed.to_string().as_str().into()).unwrap(), parsed);
    });
    let expression =
        expr::parse(text).map(|tree| tree.walk(&mut |part| assert!(!text[part.range.clone()].is_empty())));
    for fault in [schema.err(), expression.err(), expr::parse_list(text).err()].iter().flatten() {
        assert_drawable(fault, sources);
    }
}

fn parse_scalars(node: &Node, sources: &Sources) {
    node.as_text().into_iter().for_each(|text| parse_every_way(text, sources));
    node.as_list().unwrap_or_default().iter().for_each(|item| parse_scalars(item, sources));
    node.as_map().unwrap_or_default().iter().for_each(|(_, value)| parse_scalars(value, sources));
}

fn read_as_file(bytes: &[u8]) {
    let Document { sources, root, diagnostics } = Document::read(bytes);
    assert!(root.is_some() || !diagnostics.is_empty(), "refused without a reason");
    diagnostics.iter().for_each(|fault| assert_drawable(fault, &sources));
    root.iter().for_each(|root| parse_scalars(root, &sources));
}

fn read_as_scalar(text: &str) {
    let mut sources = Sources::default();
    let file = sources.add("scalar", text);
    parse_every_way(&Text::new(text, text, Span::new(file, 0..text.len())), &sources);
}

/// Where to cut, how many characters, and what to put there.
type Edit = (Index, usize, &'static str);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    vec((any::<Index>(), 0..4_usize, select(PIECES)), 1..4)
}

fn mutate(text: &str, edits: &[Edit]) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    for (place, length, piece) in edits {
        let offset = place.index(characters.len() + 1);
        characters.splice(offset..(offset + length).min(characters.len()), piece.chars());
    }
    characters.into_iter().collect()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn arbitrary_bytes(bytes in vec(any::<u8>(), 0..24)) {
        read_as_file(&bytes);
    }

    #[test]
    fn arbitrary_tokens(pieces in vec(select(PIECES), 0..16)) {
        read_as_file(pieces.concat().as_bytes());
        read_as_scalar(&pieces.concat());
    }

    #[test]
    fn mutated_specs(edits in edits()) {
        read_as_file(mutate(SPEC, &edits).as_bytes());
    }

    #[test]
    fn mutated_schemas(schema in any_schema(), edits in edits()) {
        read_as_scalar(&mutate(&schema.to_string(), &edits));
    }
}

#[test]
fn the_spec_that_is_mutated_is_sound() {
    assert_eq!(Document::read(SPEC).faults(), []);
}

// The inputs below are so large that a reader with quadratic cost would run for many minutes.

#[test]
fn many_unclosed_comments() {
    for text in [format!("f({}x)", "a/*b, ".repeat(200_000)), format!("[] {{{}}}", "()/* ".repeat(200_000))] {
        assert_eq!(expr::parse(&text.as_str().into()).unwrap_err().code, Code::ExpressionSyntax);
    }
}

#[test]
fn many_repeats_of_a_section() {
    const REPEATS: usize = 30_000;
    let document = Document::read("custom: [{a: 1}, {}, {}, {}]\n".repeat(REPEATS));
    assert_eq!(document.diagnostics.len(), REPEATS - 1);
    assert_eq!(document.root.unwrap().get("custom").unwrap().as_list().unwrap().len(), 4 * REPEATS);
}

#[test]
fn many_faults_far_from_their_labels() {
    let document = Document::read(format!("a: 1\n{}{}", "#\n".repeat(1_000_000), "a: 2\n".repeat(2000)));
    assert_eq!(document.diagnostics.len(), 2000);
    document.diagnostics.iter().for_each(|fault| assert_drawable(fault, &document.sources));
}
