//! API pages: those that opgen writes, and the prototypes of those that people wrote.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::json;

use crate::support::{FUNCTIONS, Project, unpack};

const SPECS: &str = r#"all_version: [v2.7, v2.8]
custom:
  - func: npu_gain(Tensor self, int limit=9223372036854775807, *, str mode="sum") -> (Tensor, Tensor)
    op_api: all_version
    soc: [ascend910b, ascend950]
    doc: {summary: Scales., args: {self: What to scale.}, returns: Both halves., example: ">>> 1"}
    checks: [{that: limit > 0, else: limit has to be positive}]
  - func: npu_gain.list(Tensor[] all) -> Tensor[]
    op_api: all_version
  - func: npu_quiet(Tensor x) -> Tensor
    op_api: all_version
"#;
const PAGE: &str = "docs/api/torch_npu-npu_gain.md";

fn fork(settings: &str) -> Project {
    unpack(format!("{SPECS}#> opgen.yaml\n{settings}\n#> /gencode.sh\n").as_bytes()).0
}

fn page_reports(project: &Project, specs: &str) -> Vec<String> {
    let report = project.run(&format!("check {specs} --select page-prototype --format json")).json();
    report["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["message"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_documented_function_gets_a_page_in_the_language_of_its_folder_or_its_prose() {
    for (folder, summary, heading) in [
        ("docs/zh/api", "Scales.", "函数原型"),
        ("docs/en/api", "缩放。", "Prototype"),
        ("docs/api", "缩放。", "函数原型"),
        ("docs/api", "Scales.", "Prototype"),
    ] {
        let project = fork(&format!("api_pages: {folder}"));
        project.write(&format!("op_plugin/config/{FUNCTIONS}"), SPECS.replace("Scales.", summary));
        project.run("generate op_plugin/config").exits(0);
        let pages: Vec<String> = project.files("docs").into_values().collect();
        assert!(pages.len() == 1 && pages[0].contains(&format!("\n## {heading}\n")), "{pages:?}");
        if folder == "docs/api" {
            insta::assert_snapshot!(if summary.is_ascii() { "page_en" } else { "page_zh" }, pages[0]);
        }
    }
}

#[test]
fn a_page_that_someone_took_over_stays_and_is_checked() {
    let project = fork("api_pages: docs/api");
    project.run("generate op_plugin/config").exits(0);
    let own = project.read(PAGE).split_once('\n').unwrap().1.to_owned();
    project.write(PAGE, &own);
    assert_eq!(page_reports(&project, "op_plugin/config"), [""; 0]);
    project.write(&format!("op_plugin/config/{FUNCTIONS}"), SPECS.replace("limit", "most"));
    project.run("generate op_plugin/config").exits(0);
    assert_eq!(project.read(PAGE), own);
    assert_eq!(page_reports(&project, "op_plugin/config"), ["the page of `npu_gain` has `limit` for `most`"]);
}

#[test]
fn a_page_goes_with_its_doc_and_never_leaves_the_output_folder() {
    let project = fork("api_pages: docs/api");
    project.run("generate op_plugin/config").exits(0);
    project.write(&format!("op_plugin/config/{FUNCTIONS}"), SPECS.replace("    doc:", "    # doc:"));
    project.run("generate op_plugin/config").exits(0);
    assert!(!project.path(PAGE).exists());
    for folder in ["../docs", "/tmp/docs", "docs/../..", "."] {
        let project = fork(&format!("api_pages: {folder}"));
        project.run("generate op_plugin/config").exits(1).says("not a folder within the output folder");
    }
}

#[test]
fn a_prototype_that_drifts_is_reported_and_only_it_is_mended() {
    let right = r#"(input, limit=2**63-1, *, mode='sum') -> (y, z)"#;
    let commented = right
        .replace(", ", ",  # the data, if any :)\n    ")
        .replace("(y,  # the data, if any :)\n    z)", "(y, z)");
    let with_example = format!("{right}\n```\n\nAs in:\n\n```python\ntorch_npu.npu_gain(t, limit=5)");
    for (written, report, mended) in [
        (right, "", right),
        ("(all) -> List[Tensor]", "", "(all) -> List[Tensor]"),
        (
            "(input, limit=2**63-1) -> (y, z)",
            "leaves out `mode`",
            r#"(input, limit=2**63-1, *, mode="sum") -> (y, z)"#,
        ),
        ("(x, limit=2**63-1, *, mode='sum') -> (y, z)", "has `x` for `self`", right),
        (&commented, "", &commented),
        (&with_example, "", &with_example),
        (
            "(input, limit=2**63-1, *, mode='sum') -> None",
            "shows 0 results",
            &right.replace("y, z", "Tensor, Tensor"),
        ),
        (
            "(input, limit=2**63-1, *, mode='a, b)#=') -> (y, z)",
            "the default `'a, b)#='`",
            &right.replace('\'', "\""),
        ),
        ("(input, limit=2**63-1, mode='sum') -> (y, z)", "takes `mode` by a position", right),
        (
            "(limit=2**63-1, self, *, mode='sum') -> (y, z)",
            "takes `limit` and `self`",
            &right.replace("input", "self"),
        ),
        ("(\n  input, limit=2**63-1, *, mode='sum', fast=True\n) -> (y, z)", "has `fast`, which", right),
        (
            "(input, limit=2**63-1, *, mode='max') -> (y, z)",
            "the default `'max'`",
            &right.replace('\'', "\""),
        ),
        ("(input，limit=2**63-1) -> (y, z)", "leaves out `mode`", &right.replace('\'', "\"")),
        (&right.replace("='sum'", ""), "requires `mode`", &right.replace('\'', "\"")),
        (&right.replace("limit=2**63-1, *", "*, limit=2**63-1"), "takes `limit` only by name", right),
        (&right.replace("mode", "mode='sum', mode"), "repeats `mode`", right),
        (
            &right.replace("(y, z)", "Tuple[torch.Tensor, Tensor]"),
            "",
            &right.replace("(y, z)", "Tuple[torch.Tensor, Tensor]"),
        ),
        (
            &right.replace("(y, z)", "Tensor, int"),
            "the result `Tensor, int`",
            &right.replace("y, z", "Tensor, Tensor"),
        ),
        (
            &right.replace("(y, z)", "tuple[y, List[Tensor]]"),
            "the result",
            &right.replace("y, z", "Tensor, Tensor"),
        ),
        (&right.replace("z)", "int z)"), "the result `(y, int z)`", &right.replace("y, z", "Tensor, Tensor")),
        (
            &right.replace("63", "31"),
            "the default `2**31-1`",
            &right.replace("2**63-1", "9223372036854775807"),
        ),
        (&format!("{right}\ntorch_npu.npu_gain(t, 3)"), "", &format!("{right}\ntorch_npu.npu_gain(t, 3)")),
        ("(all) -> (Tensor, Tensor)", "", "(all) -> (Tensor, Tensor)"),
        ("(all) -> Tuple[Tensor, ...]", "", "(all) -> Tuple[Tensor, ...]"),
        ("(all) -> None", "shows 0 results", "(all) -> Tensor[]"),
        ("(all) -> List[int]", "the result `List[int]`", "(all) -> Tensor[]"),
        ("(all) -> Tensor", "the result `Tensor`, and the schema `Tensor[]`", "(all) -> Tensor[]"),
        (&right.replace("(y, z)", "Tensor"), "shows 1 result", &right.replace("y, z", "Tensor, Tensor")),
    ] {
        let page = |prototype: &str| {
            let example = "## 调用示例\n\n```python\ntorch_npu.npu_gain(a)\n```\n";
            format!(
                "\u{feff}# 标题\n\n## 函数原型\n\n```python\ntorch_npu.npu_gain{prototype}\n```\n\n{example}"
            )
            .replace('\n', "\r\n")
        };
        let project = fork("");
        project.write("docs/zh/（beta）gain.md", page(written));
        let found = page_reports(&project, "op_plugin/config");
        assert!(
            found.len() == usize::from(!report.is_empty()) && found.concat().contains(report),
            "{found:?}"
        );
        project.run("check op_plugin/config --fix").exits(0);
        assert_eq!(project.read("docs/zh/（beta）gain.md"), page(mended));
        assert_eq!(page_reports(&project, "op_plugin/config"), [""; 0]);
    }
}

#[test]
fn a_mend_that_would_lose_a_comment_or_an_annotation_is_left_to_a_person() {
    for prototype in [
        "npu_quiet(x,  # the data\n    k=1)",
        "def npu_quiet(x: Tensor, k: int = 1): ...",
        "npu_quiet(Tensor x, int k=1)",
        "npu_quiet(x, // the data\n k=1)",
        "npu_quiet(x, /* how many */ k=1)",
    ] {
        let (project, page) =
            (fork(""), format!("## Prototype\n\n### Python\n\n```python\n{prototype}\n```\n"));
        project.write("docs/quiet.md", &page);
        project.run("check op_plugin/config --fix").exits(0).says("has `k`, which the schema does not");
        assert_eq!(project.read("docs/quiet.md"), page);
    }
}

#[test]
fn results_in_each_others_places_and_another_dtype_are_reported() {
    let project = Project::empty();
    let entry =
        "func: 'npu_f(Tensor x, ScalarType to=long) -> (Tensor y, Tensor scale)', op_api: all_version";
    project.spec(FUNCTIONS, format!("all_version: [v2.7]\ncustom: [{{{entry}}}]"));
    project.spec("opgen.yaml", "api_pages: en");
    for (prototype, reports) in [
        ("torch.int64) -> (y, scale)", 0),
        ("torch.int32) -> (y, scale)", 1),
        ("torch.int64) -> (scale, y)", 1),
    ] {
        project.write("generated/en/f.md", format!("## Prototype\n\n```\nnpu_f(x, to={prototype}\n```\n"));
        assert_eq!(page_reports(&project, "specs").len(), reports, "{prototype}");
    }
}

/// The kinds of block and span that a Markdown reader finds, and all the text.
fn read(page: &str) -> (Vec<String>, String) {
    let (mut kinds, mut text) = (Vec::new(), String::new());
    for event in Parser::new_ext(page, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
        match event {
            Event::Text(part) => text.extend(part.split_whitespace()),
            Event::End(_) | Event::SoftBreak | Event::Start(Tag::Paragraph) => {}
            other => kinds.push(format!("{other:?}")),
        }
    }
    (kinds, text)
}

proptest! {
    #![proptest_config(Config { cases: 48, max_shrink_iters: 64, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

    #[test]
    fn text_stays_text(
        words in prop::collection::vec(prop::sample::select(vec![
            "\n", "\n", "\n\n", "\n    ", " ", "a", "字", "1", "1. ", "2) ", "- ", "+ ", "* ", "# ", "> ", "---", "===", "```", "~~~",
            "`", "*", "_", "__", "<b>", "<!--", "-->", "[a](b)", "![", "]: ", "&amp;", "\\", "|", "$", ": ", "  \n", "{#a}", "^",
        ]), 40),
    ) {
        let page = |text: &str| {
            let entry = json!({
                "func": "npu_f(Tensor x) -> Tensor",
                "op_api": "all_version",
                "doc": {"summary": text, "args": {"x": text}, "returns": text, "example": text},
                "checks": [{"that": "x.dim() > 0", "else": text}],
            });
            let project = Project::empty();
            project.spec(FUNCTIONS, json!({"all_version": ["v2.7"], "custom": [entry]}).to_string());
            project.spec("opgen.yaml", "api_pages: en");
            read(&project.generate("")["en/torch_npu-npu_f.md"])
        };
        let text = words.concat() + "z";
        let (kinds, plain) = page("WORD");
        prop_assert_eq!(page(&text), (kinds, plain.replace("WORD", &text.split_whitespace().collect::<String>())));
    }
}
