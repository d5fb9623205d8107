//! `opgen show`.

use serde_json::json;

use crate::support::Project;

#[test]
fn json_says_where_each_part_comes_from() {
    let shown = Project::base().run("show specs --format json").exits(0).json();
    let row = |name: &str| {
        let op = shown["ops"].as_array().unwrap().iter().find(|op| op["name"] == name).unwrap();
        json!([op["section"], op["adapter"], op["meta"], op["backward"]])
    };
    assert_eq!(row("npu_blend"), json!(["custom", "generated", "generated", "generated"]));
    assert_eq!(row("npu_blend_backward"), json!(["custom", "hand-written", "generated", null]));
    assert_eq!(row("tile"), json!(["official", "hand-written", null, null]));
}

#[test]
fn the_table_has_the_ops_of_one_version() {
    let run = Project::base().run("show specs --torch 2.6").exits(0).prints("npu_blend_backward");
    assert!(!run.prints("5 ops for torch 2.6").stdout.contains("npu_peaks"));
}

#[test]
fn one_op_is_shown_in_full() {
    let project = Project::base();
    let run = project.run("show specs npu_blend").exits(0).prints("EXEC_NPU_CMD(aclnnBlend");
    assert!(!run.prints("Blends an image.").stdout.contains("aclnnPeaks"));
    project.run("show specs npu_blnd").exits(2).says("did you mean `npu_blend`?");
    project.run("show specs npu_peaks --torch 2.6").exits(2).says("--torch");
}
