//! The YAML reader: the data that it gives, the places that it records and the faults that it names.

use opgen_syntax::{Code, limits, schema};
use proptest::prelude::*;

use crate::support::{Document, assert_same_data, seeded};

#[track_caller]
fn assert_reads_as(text: &str, spelt_out: &str) {
    assert_same_data(Document::read(text).clean(), &serde_yaml::from_str(spelt_out).unwrap());
}

#[test]
fn scalars_keep_their_spelling() {
    let document = Document::read("torch: 2.10\ndtype : y\nflag: yes\nword: 'yes'\nnone:\ntext: '~'\n");
    let get = |key| document.clean().get(key).unwrap();
    let text = |key| get(key).as_text().map(|text| text.as_str());
    assert_eq!(["torch", "dtype", "none", "text"].map(text), [Some("2.10"), Some("y"), None, Some("~")]);
    assert_eq!(["dtype", "flag", "word"].map(|key| get(key).as_bool()), [None, Some(true), None]);
}

#[test]
fn a_file_without_content_is_null() {
    for text in ["", "\n", "# 注释\n", "---\n", "---\n...\n"] {
        assert!(Document::read(text).clean().is_null(), "{text:?}");
    }
}

#[test]
fn aliases_and_merge_keys_are_resolved() {
    assert_reads_as("a: &v [x, y]\nb: *v\n", "{a: [x, y], b: [x, y]}");
    assert_reads_as("- &m {a: 1, b: 2}\n- {<<: *m, b: 3}\n", "[{a: 1, b: 2}, {a: 1, b: 3}]");
    assert_reads_as("- &m {a: 1, b: 2}\n- {a: 3, <<: *m}\n", "[{a: 1, b: 2}, {a: 3, b: 2}]");
    assert_reads_as("<<: [{a: 1}, {a: 2, b: 3}]\n", "{a: 1, b: 3}");
    assert_reads_as("'<<': {a: 1}\n", "{'<<': {a: 1}}");
}

#[test]
fn faults_are_named_once_on_their_line() {
    for (text, code, line) in [
        ("a: 1\nb: 2\na: 3\n", Code::DuplicateKey, 3),
        ("- func: f\n  op_api: a\n  func: g\n  op_api: b\n", Code::DuplicateKey, 3),
        ("a: 1\n<<: 2\n", Code::WrongType, 2),
        ("a: 1\nb: *missing\n", Code::YamlSyntax, 2),
        ("a: &a [*a]\n", Code::YamlSyntax, 1),
        ("a: 1\n---\nb: 2\n", Code::YamlSyntax, 3),
        ("a: 1\n[b]: 2\n", Code::YamlSyntax, 2),
        ("a: 1\nsize: c ? x : y\n", Code::YamlSyntax, 2),
        ("a:\n\tb: 1\n", Code::TabIndentation, 2),
        ("a: 1\nb： 2\nc: 3\n", Code::LookalikeCharacter, 2),
        ("a: 1\n<<<<<<< ours\nb: 1\n=======\nb: 2\n>>>>>>> theirs\n", Code::MergeConflict, 2),
        ("a: 1\nb: \x1b[0m\n", Code::InvalidEncoding, 2),
    ] {
        assert_eq!(Document::read(text).faults(), [(code, line)], "{text}");
    }
}

#[test]
fn a_repeated_section_keeps_all_its_entries() {
    let document = Document::read("custom: []\ncustom: [{func: f}]\nother: 1\ncustom: [{func: g}]\n");
    assert_eq!(document.faults(), [(Code::DuplicateKey, 2), (Code::DuplicateKey, 4)]);
    let joined = serde_yaml::from_str("{custom: [{func: f}, {func: g}], other: 1}").unwrap();
    assert_same_data(&document.root.unwrap(), &joined);
}

#[test]
fn nesting_is_limited_through_aliases_too() {
    let flow = |levels: usize, inner: &str| format!("{}{inner}{}", "[".repeat(levels), "]".repeat(levels));
    Document::read(flow(limits::YAML_DEPTH, "x")).clean();
    let half = limits::YAML_DEPTH / 2;
    for text in [
        flow(limits::YAML_DEPTH + 1, "x"),
        flow(100_000, "x"),
        "- ".repeat(100_000),
        format!("[&a {}, {}]", flow(half, "x"), flow(half, "*a")),
    ] {
        assert_eq!(Document::read(text).faults(), [(Code::LimitExceeded, 1)]);
    }
}

#[test]
fn size_and_alias_growth_are_limited() {
    let doubling: String = (0..60).map(|n| format!(", &a{} [*a{n}, *a{n}]", n + 1)).collect();
    for (text, says) in
        [(format!("[&a0 x{doubling}]"), "aliases"), ("#".repeat(limits::FILE_BYTES + 1), "larger")]
    {
        let document = Document::read(text);
        assert_eq!(document.faults(), [(Code::LimitExceeded, 1)]);
        assert!(document.diagnostics[0].message.contains(says));
    }
}

#[test]
fn places_survive_quotes_escapes_and_folding() {
    let far = format!("key: first\n{}bais last\n", " ".repeat(400));
    for text in [
        "key: 算子 bais\n",
        "key: '算子''s bais'\n",
        "key: '''b'' bais'\n",
        "key: 算子 a\n  自定义 bais\n",
        r#"key: "\"算\"\nbais and more""#,
        r#"key: "\u7b97\x62\tbais 算 b""#,
        "key: \"算子 \\\n  \\ bais\"\n",
        "key: >- # bais\n  算子\n\n  自定义 bais\n# after\n",
        "key: |\n  \"算子\\n\n    bais\n\nnext: 1\n",
        "key: &b !!str bais\n",
        &far,
    ] {
        let document = Document::read(text);
        let value = document.clean().get("key").unwrap().as_text().unwrap();
        let (offset, in_file) = (value.find("bais").unwrap(), text.rfind("bais").unwrap());
        assert_eq!(value.span_of(offset..offset + 4).range(), in_file..in_file + 4, "{text}");
        assert_eq!(
            value.slice(offset..value.len()).span_of(1..3).range(),
            in_file + 1..in_file + 3,
            "{text}"
        );
    }
}

#[test]
fn what_is_missing_is_marked_at_the_end_of_a_folded_scalar() {
    let document = Document::read("func: f(Tensor x,\n  Tensor y)\n");
    let fault = schema::parse(document.clean().get("func").unwrap().as_text().unwrap()).unwrap_err();
    let position = document.sources.position(fault.span);
    assert_eq!((position.line, position.column), (2, 12));
}

#[test]
fn a_line_break_that_was_never_written_stands_at_the_end_of_the_file() {
    let text = ">\n 算子";
    let document = Document::read(text);
    let value = document.clean().as_text().unwrap();
    assert_eq!(value.as_str(), "算子\n");
    assert_eq!(value.span_of(6..7).range(), text.len()..text.len());
}

#[test]
fn a_leading_blank_line_does_not_split_a_character() {
    let document = Document::read("|-\n\n  算子");
    let value = document.clean().as_text().unwrap();
    assert_eq!([0..1, 1..4].map(|range| document.written(value.span_of(range))), [" ", "算"]);
}

#[test]
fn a_caret_lines_up_under_wide_characters() {
    let document = Document::read("func: f(str s='算子', Tensro x) -> ()\n");
    let fault = schema::parse(document.clean().get("func").unwrap().as_text().unwrap()).unwrap_err();
    let expected = "\
error[unknown-type]: `Tensro` is not a schema type
 --> spec.yaml:1:21
  |
1 | func: f(str s='算子', Tensro x) -> ()
  |                       ^^^^^^
  |
  = help: did you mean `Tensor`?";
    assert_eq!(fault.render(&document.sources, false), expected);
}

#[test]
fn both_sides_of_a_conflict_are_shown_however_far_apart() {
    for gap in [1, 100_000] {
        let document = Document::read(format!("key: early\n{}key: late\n", "#\n".repeat(gap)));
        let rendered = document.diagnostics[0].render(&document.sources, false);
        for part in [&format!("--> spec.yaml:{}:1", gap + 2), "key: early", "first given here", "key: late"] {
            assert!(rendered.contains(part), "{rendered}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn each_letter_of_a_scalar_points_at_itself(value in r#"[ab算子 \n\t'"\\#:\x01]{1,24}"#) {
        let document = Document::read(serde_yaml::to_string(&[&value]).unwrap());
        let text = document.clean().as_list().unwrap()[0].as_text().unwrap();
        prop_assert_eq!(text.as_str(), &value);
        for (offset, letter) in value.match_indices(char::is_alphabetic) {
            prop_assert_eq!(document.written(text.span_of(offset..offset + letter.len())), letter);
        }
    }
}
