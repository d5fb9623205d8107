//! `opgen diff`: what is said of each kind of change. The rules for schemas are tested in the model.

mod forms;
mod output;
mod revisions;

use crate::support::{BASE, EXTENSION, FUNCTIONS, Project};

const ALL_VERSIONS: &str = "[v2.1, v2.6, v2.7, v2.8, v2.10]";
const TILE: &str = "  - func: tile(Tensor self, SymInt[] dims) -> Tensor\n    op_api: [v2.1, newest]\n";

/// The same files in `old/`, and in `specs/` to be edited.
fn twins(files: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    for (name, text) in files {
        project.write(&format!("old/{name}"), text);
        project.spec(name, text);
    }
    project
}

/// A line for each change, with `!` before those that are breaking. The exit status has to agree.
#[track_caller]
fn changes(project: &Project, sides: &str) -> Vec<String> {
    let run = project.run(&format!("diff {sides} --format json"));
    let line = |change: &serde_json::Value| {
        let mark = if change["breaking"].as_bool().unwrap() { "!" } else { "" };
        format!("{mark}{}: {}", change["op"].as_str().unwrap_or("*"), change["message"].as_str().unwrap())
    };
    let lines: Vec<String> = run.json()["changes"].as_array().unwrap().iter().map(line).collect();
    run.exits(lines.iter().any(|line| line.starts_with('!')).into());
    lines
}

#[track_caller]
fn after(files: &[(&str, &str)], edits: &[(&str, &str, &str)]) -> Vec<String> {
    let project = twins(files);
    edits.iter().for_each(|(name, old, new)| project.edit(name, old, new));
    changes(&project, "old specs")
}

#[test]
fn how_specs_are_written_down_is_no_change() {
    let split = TILE.replace("v2.1, newest", "v2.7, newest") + &TILE.replace("v2.1, newest", "v2.1, v2.6");
    let formula = "    image: npu_blend_backward(grad, weight)\n";
    let edits = [
        (FUNCTIONS, TILE, ""),
        (FUNCTIONS, "official:\n", &*format!("official:\n  # Moved, and split.\n{split}")),
        (FUNCTIONS, "op_api: v2.7, v2.8, v2.10", "op_api: [v2.7, newest]"),
        (FUNCTIONS, "Tensor signal, int count", "Tensor  signal,int count"),
        (FUNCTIONS, "'{rows, count}'", "\"{ rows,count }\""),
        ("derivatives.yaml", formula, ""),
        ("derivatives.yaml", "    version:", &*format!("{formula}    version:")),
        ("opgen.yaml", "shards: 2", "shards: 2  # Two."),
    ];
    assert_eq!(after(&BASE, &edits), [""; 0]);
}

#[test]
fn ops_come_and_go_by_version() {
    let project = twins(&BASE);
    project.edit(
        FUNCTIONS,
        "custom:\n",
        "custom:\n  - func: npu_new(Tensor x) -> Tensor\n    op_api: all_version\n",
    );
    project.edit(FUNCTIONS, "op_api: v2.7, v2.8, v2.10", "op_api: v2.8");
    assert_eq!(
        changes(&project, "old specs"),
        [
            "!npu_peaks: removed from `custom` (v2.7, v2.10)",
            "npu_new: added to `custom` as `npu_new(Tensor x) -> Tensor`"
        ]
    );
    let report = project.run("diff old specs --format json").json();
    assert_eq!(report["changes"][0]["versions"], serde_json::json!(["2.7", "2.10"]));
}

#[test]
fn only_a_custom_schema_is_the_specs_to_break() {
    let edits =
        [(FUNCTIONS, "mode=\"max\"", "mode=\"min\""), (FUNCTIONS, "SymInt[] dims", "SymInt[] counts")];
    let said = after(&BASE, &edits);
    let default =
        "!npu_peaks: argument `mode` changed its default from `\"max\"` to `\"min\"` (v2.7 to v2.10)";
    assert_eq!(said[0], default);
    assert!(said.contains(&"tile: argument `dims` was renamed to `counts`".to_owned()), "{said:?}");
}

#[test]
fn a_name_is_exposed_while_any_overload_is() {
    let narrowed = (FUNCTIONS, "exposed: [v2.7, newest]", "exposed: [v2.8, newest]");
    assert_eq!(after(&BASE, &[narrowed])[0], "!npu_blend: no longer exposed (v2.7)");
    let overload = "custom:\n  - func: npu_blend.twice(Tensor image, int times) -> Tensor\n    op_api: v2.7\n    exposed: v2.7\n";
    let said = after(&BASE, &[narrowed, (FUNCTIONS, "custom:\n", overload)]);
    assert!(said.iter().all(|line| !line.starts_with('!')), "{said:?}");
}

#[test]
fn what_callers_cannot_see_is_not_breaking() {
    let cases = [
        (FUNCTIONS, "aclnnBlend", "aclnnMix", "npu_blend: generated code changed: adapter (v2.6 to v2.10)"),
        (FUNCTIONS, "Blends an", "Mixes an", "npu_blend: generated code changed: docstring (v2.6 to v2.10)"),
        (
            FUNCTIONS,
            "dtype: grad}",
            "dtype: at::kFloat}",
            "npu_blend_backward: generated code changed: Meta (v2.6 to v2.10)",
        ),
        (
            "derivatives.yaml",
            "(grad, weight)",
            "(grad, 1 - weight)",
            "npu_blend: generated code changed: backward (v2.6 to v2.10)",
        ),
        (
            "derivatives.yaml",
            "[v2.6, newest]",
            "[v2.7, newest]",
            "npu_blend: no longer generated: backward (v2.6)",
        ),
        (
            "deprecated.yaml",
            "topk",
            "sort",
            "npu_peaks: deprecated in favour of `torch.sort` (v2.7 to v2.10)",
        ),
        (FUNCTIONS, TILE, &format!("{TILE}    acl_op: v2.1\n"), "tile: gained `acl_op` (v2.1)"),
        (
            FUNCTIONS,
            TILE,
            &format!("{TILE}    device_check: NoCheck\n"),
            "tile: gained `device_check: NoCheck`",
        ),
    ];
    for (file, old, new, expected) in cases {
        let said = after(&BASE, &[(file, old, new)]);
        assert_eq!(said[0], expected);
        assert!(said.iter().all(|line| !line.starts_with('!')), "{said:?}");
    }
}

#[test]
fn a_backend_is_spare_if_another_takes_the_same_tensors() {
    let project = twins(&BASE);
    project.edit(FUNCTIONS, TILE, &format!("{TILE}    acl_op: v2.1\n    sparse: v2.6\n"));
    assert_eq!(
        changes(&project, "specs old")[..2],
        ["!tile: lost `sparse` (v2.6)", "tile: lost `acl_op` (v2.1)"]
    );
}

#[test]
fn a_whole_torch_version_is_one_change() {
    let project = twins(&BASE);
    for file in [FUNCTIONS, "derivatives.yaml"] {
        project.edit(file, ALL_VERSIONS, &ALL_VERSIONS.replace(']', ", v2.11]"));
    }
    assert_eq!(
        changes(&project, "old specs"),
        ["*: torch v2.11 was added to `all_version`", "npu_peaks: removed from `custom` (v2.11)"]
    );
    assert_eq!(changes(&project, "specs old"), ["!*: torch v2.11 was dropped from `all_version`"]);
}

#[test]
fn rules_and_atb_functions_are_compared() {
    assert_eq!(after(&BASE, &[("rules.yaml", " / 2", "/2")]), [""; 0]);
    assert_eq!(after(&BASE, &[("rules.yaml", " / 2", " / 4")]), ["*: shape rule `halved` changed"]);
    let project = twins(&BASE);
    let functions = "functions:\n  - cpp_name: at_npu::native::atb::rope\n    impl_name: atb::_npu_rope\n";
    project.write("old/atb_ops.yaml", functions);
    assert_eq!(changes(&project, "old specs"), ["!*: ATB function `rope` was removed"]);
}

#[test]
fn a_dropped_soc_is_breaking() {
    let project = twins(&EXTENSION);
    project.edit(
        FUNCTIONS,
        "    reference: F.hardswish",
        "    soc: [ascend910b]\n    reference: F.hardswish",
    );
    assert_eq!(changes(&project, "old specs")[0], "!hardswish: `soc` changed from no limit to `ascend910b`");
    assert_eq!(changes(&project, "specs old")[0], "hardswish: `soc` changed from `ascend910b` to no limit");

    let project = twins(&EXTENSION);
    let settings = |socs: &str| format!("{}soc: [{socs}]\n", EXTENSION[2].1);
    project.write("old/opgen.yaml", settings("ascend910b, ascend910_93"));
    project.spec("opgen.yaml", settings("ascend910_93, ascend910b"));
    assert_eq!(changes(&project, "old specs"), [""; 0]);
    project.spec("opgen.yaml", settings("ascend910b"));
    let dropped = "!*: `soc` changed from `ascend910b` and `ascend910_93` to `ascend910b`";
    assert_eq!(changes(&project, "old specs"), [dropped]);
}

#[test]
fn an_extension_is_known_by_its_names() {
    let renamed = ("opgen.yaml", "namespace: example_ops", "namespace: other_ops\npackage: example_ops");
    assert_eq!(
        after(&EXTENSION, &[renamed]),
        ["!*: the namespace changed from `example_ops` to `other_ops`"]
    );
    let packaged = ("opgen.yaml", "allow:", "package: ops\nallow:");
    assert_eq!(
        after(&EXTENSION, &[packaged]),
        ["!*: the Python package changed from `example_ops` to `ops`"]
    );
    assert_eq!(
        after(&EXTENSION, &[(FUNCTIONS, "::scaled_add", "::axpy")])[..2],
        ["!add: no longer bound as `example_compat::scaled_add`", "add: now bound as `example_compat::axpy`"]
    );
    assert_eq!(
        after(
            &EXTENSION,
            &[(FUNCTIONS, "aclnnHardswish\n", "aclnnSwish\n"), (FUNCTIONS, "[6] in", "[8] in")]
        ),
        ["hardswish: its `reference` or `samples` changed", "hardswish: generated code changed: adapter"]
    );
}

#[test]
fn another_target_is_one_change() {
    let project = twins(&[(FUNCTIONS, &format!("all_version: {ALL_VERSIONS}\ncustom:\n{TILE}"))]);
    project.spec("opgen.yaml", "target: extension\nnamespace: tiles\n");
    assert_eq!(changes(&project, "old specs"), ["!*: the target changed from `op-plugin` to `extension`"]);
}

#[test]
fn an_old_side_with_errors_is_compared_by_its_entries() {
    let project = twins(&BASE);
    let broken =
        BASE[0].1.replace("mask, weight, blended", "msak, weight, blended").replacen("SymInt[]", "Int[]", 1);
    project.write(&format!("old/{FUNCTIONS}"), broken);
    project.write("old/derivatives.yaml", "backward: [");
    project.edit(FUNCTIONS, "int count,", "*, int count,");
    assert_eq!(
        changes(&project, "old specs"),
        [
            "!npu_peaks: argument `count` became keyword-only (v2.7 to v2.10)",
            "!npu_peaks: argument `mode` became keyword-only (v2.7 to v2.10)",
            "tile: not compared, since its old entry cannot be read"
        ]
    );
    project.run("diff old specs").prints("The old specs have 3 errors");
}

#[test]
fn errors_that_leave_nothing_to_compare_are_drawn() {
    let project = twins(&BASE);
    project.edit(FUNCTIONS, "mask, weight, blended", "msak, weight, blended");
    project
        .run("diff old specs")
        .exits(1)
        .says("did you mean `mask`?")
        .says("specs has 1 error; nothing was compared");
    project.write(&format!("unread/{FUNCTIONS}"), "custom: [");
    project.run("diff unread old").exits(1).says("unread has 1 error; nothing was compared");
    project.run("diff old nowhere").exits(2).says("cannot read nowhere");
}

#[test]
fn a_packages_name_has_no_say_in_what_its_code_is_called() {
    let functions = "all_version: [v2.7]\ncustom:\n  - func: halve(Tensor x) -> Tensor\n    op_api: all_version\n    \
                     doc: {summary: Halves x.}\n";
    for namespace in ["cann_ops", "canny", "ops"] {
        let settings = format!("target: extension\nnamespace: {namespace}\n");
        assert_eq!(
            after(&[(FUNCTIONS, functions), ("opgen.yaml", &settings)], &[(FUNCTIONS, "Halves", "Splits")]),
            ["halve: generated code changed: docstring"]
        );
    }
}
