//! `opgen check --fix`.

use serde_json::{Value, json};

use crate::support::{FUNCTIONS, Files, Project, unpack};

const DERIVATIVES: &str = "derivatives.yaml";
const PATH: &str = "specs/op_plugin_functions.yaml";

/// Each is a file, its sound text, and the slip.
const SLIPS: &[(&str, &str, &str)] = &[
    (FUNCTIONS, "    acl_op: all", "    acl-op: all"),
    (FUNCTIONS, "op_api: all_version", "op_api: all_versions"),
    (FUNCTIONS, "inherit: hypot.out", "inherit: hypot.otu"),
    (FUNCTIONS, "[v2.1, newest]", "[2.1, latest]"),
    (FUNCTIONS, "    exposed: [v2.7, newest]", "\texposed: v2.7, newest"),
    (FUNCTIONS, "image, mask, weight", "imgae，maks， weight"),
    (FUNCTIONS, "  - func: npu_blend_b", "    func: npu_blend_b"),
    (FUNCTIONS, "Tensor signal, int count", "tensor signal, int64_t count"),
    (FUNCTIONS, "mode=\"max\")", "mode=“max”）"),
    (FUNCTIONS, "signal.size(0)", "signal.szie(0)"),
    (FUNCTIONS, "'{rows, count}'", "{rows, count}"),
    (FUNCTIONS, "dtype: at::kInt", "dtype：at::kInt"),
    (FUNCTIONS, "custom:\n", "custom: []\ncustom:\n"),
    (DERIVATIVES, "name: npu_blend(", "name: npu_blned("),
    (DERIVATIVES, "weight=0.5", "weight=0.25"),
    (DERIVATIVES, "(grad, weight)", "(grad, wieght)"),
    ("opgen.yaml", "shards", "shadrs"),
];

/// A full-width comma brings its own space, which the ASCII one does not.
fn spaced(project: &Project) -> Files {
    project
        .files("specs")
        .into_iter()
        .map(|(path, text)| (path, text.replace("image,mask", "image, mask")))
        .collect()
}

#[test]
fn each_slip_is_undone() {
    let sound = Project::base().files("specs");
    for (file, old, new) in SLIPS {
        let project = Project::base();
        project.edit(file, old, new);
        project.run("check specs --fix --deny-warnings").exits(0);
        assert_eq!(spaced(&project), sound, "{new}");
    }
}

#[test]
fn all_slips_are_undone_in_one_run() {
    let project = Project::base();
    SLIPS.iter().for_each(|(file, old, new)| project.edit(file, old, new));
    project.run("check specs --fix --deny-warnings").exits(0).says("fixed[unknown-key]: specs/opgen.yaml:1:");
    assert_eq!(spaced(&project), Project::base().files("specs"));
}

#[test]
fn what_is_in_doubt_or_does_harm_is_left() {
    for (file, old, new) in [
        // It is as near to another name, or may be a name of its own.
        (FUNCTIONS, "image, mask, weight", "image, mask, dweight"),
        (FUNCTIONS, "size: image", "shape: image"),
        (DERIVATIVES, "name: npu_blend(", "name: hypott("),
        // The name that was meant is at fault there too, or the key is there already.
        (FUNCTIONS, "size: image", "size: maks"),
        (FUNCTIONS, "    exposed:", "    op_apis: v2.7\n    exposed:"),
        // The formula relies on the stale signature.
        (DERIVATIVES, "0.5) -> Tensor\n", "0.5, Tensor? more=None) -> Tensor\n    more: grad\n"),
        // The file still would not parse.
        (FUNCTIONS, "summary: Blends an image.", "summary: \"Blends，as asked"),
    ] {
        let project = Project::base();
        project.edit(file, old, new);
        let before = project.files("specs");
        project.run("check specs --fix --deny-warnings").exits(1).says("fixed 0 faults");
        assert_eq!(project.files("specs"), before, "{new}");
    }
}

/// The report offers no edit as certain, and `--fix` makes none.
#[track_caller]
fn is_left_alone(fixture: &str) {
    let (project, check) = unpack(fixture.as_bytes());
    let before = project.files("");
    let report = project.run(&format!("{check} --format json --deny-warnings")).exits(1).json();
    assert!(
        report["diagnostics"].as_array().unwrap().iter().all(|found| found["fix"].is_null()),
        "{report:#}"
    );
    project.run(&format!("{check} --fix --deny-warnings")).exits(1);
    assert_eq!(project.files(""), before);
}

const ATTEND: &str = "all_version: [v2.7, v2.10]
custom:
  - func: npu_cos(Tensor query, Tensor key, int k=1, str mode=\"a\") -> Tensor
    op_api: all_version
    gen_opapi:
      new_params: {rows: query.size(0)}
      out: {size: query, dtype: query}
      exec: aclnnCos, query, key, k, mode, rows, out
";

#[test]
fn an_edit_that_could_change_the_meaning_is_only_suggested() {
    assert!(unpack(ATTEND.as_bytes()).0.diagnostics("").is_empty());
    for (old, new) in [
        // The name may be one of its own.
        ("key, k,", "key, keys, k,"),
        ("key, k,", "kye, key, k,"),
        ("key, k,", "kye, keey, k,"),
        ("query.size(0)", "keys.size(0)"),
        ("query.size(0)}", "qeury.size(0), qeury: key}"),
        ("      out:", "      contiguous: [key, keys]\n      out:"),
        // The word may stand for something else than its neighbour.
        ("Tensor key", "Tensors key"),
        ("int k", "int32_t k"),
        ("all_version\n", "v2.7+\n"),
        ("all_version\n", "no_version\n"),
        ("    gen_opapi", "    soc: ascend950d\n    gen_opapi"),
        ("out\n", "out\n#> deprecated.yaml\ndeprecated:\n  - name: npu_cosh\n"),
        ("out\n", "out\n#> opgen.yaml\nkernel_defines: [A]\nkernel_defines: []\n"),
        // The character is part of a text.
        (
            "    gen_opapi",
            "    reference: |\n      if k: key = query\n\tif k: query = key\n      if k: return key\n    gen_opapi",
        ),
    ] {
        assert!(ATTEND.contains(old), "{old}");
        is_left_alone(&ATTEND.replacen(old, new, 1));
    }
}

#[test]
fn prose_beside_a_slip_keeps_its_punctuation() {
    for doc in ["    doc:\n      summary: |\n        [0，1]\n", "    doc: {summary: \"[0，1]\"}\n"] {
        let sound = ATTEND.replace("    gen_opapi:", &format!("{doc}    gen_opapi:"));
        let (project, check) = unpack(sound.replace("gen_opapi:", "gen_opapi：").as_bytes());
        project.run(&format!("{check} --fix"));
        assert!(project.read(PATH).contains(doc), "{}", project.read(PATH));
    }
}

#[test]
fn a_schema_is_not_copied_over_formulas_that_were_written_for_another() {
    for stale in [
        "(Tensor query, Tensor key, str mode=\"a\") -> Tensor",
        "(Tensor query, Tensor key, int k=1, str mode=\"a\", Scalar alpha=1) -> Tensor",
        "(Tensor key, Tensor query, int k=1, str mode=\"a\") -> Tensor",
        "(Tensor query, Tensor key, float k=1, str mode=\"a\") -> Tensor",
    ] {
        is_left_alone(&format!(
            "{ATTEND}#> derivatives.yaml\nbackward:\n  - name: npu_cos{stale}\n    query: grad\n    key: grad\n    version: all_version\n"
        ));
    }
}

#[test]
fn a_cast_neither_hides_a_swap_nor_cuts_a_constant() {
    for (exec, parameters) in [
        ("eps, static_cast<float>(k)", "float k, double eps"),
        ("eps, k, 300", "double eps, int64_t k, int8_t n"),
    ] {
        is_left_alone(&format!(
            "all_version: [v2.7]\ncustom:\n  - func: npu_f(Tensor x, float eps, int k) -> Tensor\n    op_api: v2.7\n    \
             gen_opapi:\n      y: {{size: x, dtype: x}}\n      exec: aclnnF, x, {exec}, y\n#> cann/f.h\n\
             int aclnnFGetWorkspaceSize(aclTensor* x, {parameters}, aclTensor* y, uint64_t* s, aclOpExecutor** e);\n"
        ));
    }
}

#[test]
fn reports_offer_no_edit_that_fix_would_drop() {
    let project = Project::base();
    project.edit(FUNCTIONS, "size: image", "size: maks");
    let found = &project.diagnostics("")[0];
    assert_eq!((&found["fix"], &found["suggestion"]["replacement"]), (&Value::Null, &json!("mask")));
    assert!(project.run("check specs --format sarif").json()["runs"][0]["results"][0]["fixes"].is_null());
}

#[test]
fn a_project_with_npu_custom_is_mended() {
    let derivatives =
        "backward:\n  - name: npu_neg(Tensor x) -> Tensor\n    x: -grad\n    version: all_version\n";
    let functions = "all_version: [v2.10]\ncustom:\n  - func: npu_neg(Tensor x) -> Tensor\n    op_api: all_version\n    \
                     gen_opapi: {out: {size: x, dtype: x}, exec: aclnnNeg}\n";
    let project = Project::empty();
    project.spec("npu_custom.yaml", functions.replace("op_api:", "op_apis:"));
    project.spec("npu_custom_derivatives.yaml", derivatives.replace("-grad", "-gard"));
    project.run("check specs --fix").exits(0).says("fixed 2 faults");
    assert_eq!(project.read("specs/npu_custom.yaml"), functions);
    assert_eq!(project.read("specs/npu_custom_derivatives.yaml"), derivatives);
}

#[test]
fn a_harmful_fix_does_not_hold_back_the_others() {
    let (project, expected) = (Project::base(), Project::base());
    [&project, &expected].iter().for_each(|project| project.edit(FUNCTIONS, "size: image", "size: maks"));
    project.edit(FUNCTIONS, "signal, count, kind", "signal, cuont, kind");
    project.run("check specs --fix").exits(1).says("fixed 1 fault");
    assert_eq!(project.files("specs"), expected.files("specs"));
}

#[test]
fn a_fix_for_one_version_may_not_spoil_another() {
    let entry = |default: u8, version: &str| {
        format!("  - func: npu_f(Tensor x, int k={default}) -> Tensor\n    op_api: {version}\n")
    };
    let derivative =
        "backward:\n- name: npu_f(Tensor x, int k=1) -> Tensor\n  x: grad\n  version: all_version\n";
    let project = Project::empty();
    project.spec(
        FUNCTIONS,
        format!("all_version: [v2.7, v2.8]\ncustom:\n{}{}", entry(1, "v2.7"), entry(2, "v2.8")),
    );
    project.spec(DERIVATIVES, derivative);
    project.run("check specs --torch 2.8").says("`--fix` mends 1");
    project.run("check specs --torch 2.8 --fix").says("fixed 0 faults");
    assert_eq!(project.read("specs/derivatives.yaml"), derivative);
}

#[test]
fn a_file_keeps_its_encoding_line_breaks_and_comments() {
    let sound = format!("# 算子，\u{a0}maks\n{}", Project::base().read(PATH))
        .replace("blended\n", "blended  # 混合\n");
    let slipped = sound.replace("image, mask, weight", "image， maks, weight").replace("custom:", "custom：");
    let gbk = |text: &str| -> Vec<u8> {
        let table =
            [('算', 0xcbe3), ('子', 0xd7d3), ('，', 0xa3ac), ('：', 0xa3ba), ('混', 0xbbec), ('合', 0xbacf)];
        let code =
            |c: char| table.iter().find(|(known, _)| *known == c).map(|(_, code)| u16::to_be_bytes(*code));
        text.replace('\u{a0}', "").chars().flat_map(|c| code(c).map_or(vec![c as u8], Vec::from)).collect()
    };
    type Saver<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let savers: [Saver<'_>; 4] = [
        &|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        &|text| text.replacen('\n', "\r\n", 9).into(),
        &|text| {
            format!("\u{feff}{text}")
                .replace('\n', "\r\n")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        &gbk,
    ];
    for save in savers {
        let project = Project::base();
        project.write(PATH, save(&slipped));
        project.run("check specs --fix").exits(0);
        assert_eq!(project.bytes(PATH), save(&sound));
    }
}

#[test]
fn a_dry_run_prints_the_diff_and_reports_hold_the_same_edit() {
    let project = Project::base();
    project.edit(FUNCTIONS, "image, mask, weight", "image, maks, weight");
    let before = project.files("specs");
    let run = project.run("check specs --fix --dry-run").exits(1).says("would fix 1 fault");
    run.prints(&format!("--- a/{PATH}\n"))
        .prints("\n+      exec: aclnnBlend, image, mask, weight, blended\n");
    let log = project.run("check specs --fix --dry-run --format sarif").json();
    let region = json!({ "startLine": 42, "startColumn": 32, "endLine": 42, "endColumn": 36 });
    assert_eq!(
        log["runs"][0]["results"][0]["fixes"][0]["artifactChanges"],
        json!([{
            "artifactLocation": { "uri": PATH },
            "replacements": [{ "deletedRegion": region, "insertedContent": { "text": "mask" } }],
        }])
    );
    project.run("check specs --fix --ops npu_peaks").exits(0).says("fixed 0 faults");
    project.run("check specs --dry-run").exits(2);
    assert_eq!(project.files("specs"), before);
}

#[test]
fn a_cast_is_added_only_between_widths_of_one_kind() {
    for (exec, parameters, expected) in [
        (
            ", x, eps, k, y",
            "float eps, int32_t k",
            ", x, static_cast<float>(eps), static_cast<int32_t>(k), y",
        ),
        ("", "float eps, int32_t k", ", x, static_cast<float>(eps), static_cast<int32_t>(k), y"),
        (", x, k, eps, y", "double eps, int64_t k", ", x, k, eps, y"),
    ] {
        let fixture = format!(
            "all_version: [v2.7]\ncustom:\n  - func: npu_f(Tensor x, float eps, int k) -> Tensor\n    op_api: v2.7\n    \
             gen_opapi:\n      y: {{size: x, dtype: x}}\n      exec: aclnnF{exec}\n#> cann/f.h\n\
             int aclnnFGetWorkspaceSize(aclTensor* x, {parameters}, aclTensor* y, uint64_t* s, aclOpExecutor** e);\n"
        );
        let (project, check) = unpack(fixture.as_bytes());
        project.run(&format!("{check} --fix")).exits(0);
        assert_eq!(project.read(PATH).lines().last().unwrap(), format!("      exec: aclnnF{expected}"));
    }
}
