//! Which torch versions a run covers.

use crate::support::{FUNCTIONS, Project, Run};

#[test]
fn a_flag_beats_the_setting_which_beats_the_environment() {
    let project = Project::base();
    let under_variable = |line| Run::of(project.command(line).env("PYTORCH_VERSION", "2.6.0")).exits(0);
    project.run("generate specs").exits(0).says("torch 2.10 ");
    under_variable("generate specs").says("torch 2.6 ");
    project.spec("opgen.yaml", "torch: 2.7");
    under_variable("generate specs").says("torch 2.7 ");
    under_variable("generate specs --torch 2.8.1").says("torch 2.8 ");
}

#[test]
fn check_covers_every_version_unless_one_is_named() {
    let project = Project::base();
    project.edit(
        FUNCTIONS,
        "symint:",
        "  - func: npu_peaks(Tensor signal) -> Tensor\n    op_api: v2.8\nsymint:",
    );
    Run::of(project.command("check specs").env("PYTORCH_VERSION", "2.7")).exits(1).says("duplicate-entry");
    project.run("check specs --torch 2.8").exits(1).says("duplicate-entry");
    project.run("check specs --torch 2.7").exits(0);
}

#[test]
fn a_clean_spec_is_clean_in_each_version() {
    for torch in ["2.1", "2.6", "2.7", "2.8", "2.10"] {
        Project::base().run(&format!("check specs --deny-warnings --torch {torch}")).exits(0);
    }
}

#[test]
fn a_key_for_versions_that_lack_the_op_names_both_sets() {
    for key in ["exposed", "dvm", "internal_format_opapi"] {
        let project = Project::empty();
        let entry = format!("  - func: npu_f(Tensor x) -> Tensor\n    op_api: v2.8\n    {key}: v2.1\n");
        project.spec(FUNCTIONS, format!("all_version: [v2.1, v2.7, v2.8]\ncustom:\n{entry}"));
        project
            .run("check specs")
            .exits(0)
            .says(&format!("`{key}` has no effect in v2.1; the op exists only in v2.8"));
    }
}

#[test]
fn each_layout_from_before_7_1_gets_one_error() {
    let entries = |keys: &str| -> String {
        ["abs", "neg"].map(|op| format!("  - func: {op}(Tensor self) -> Tensor\n    {keys}\n")).concat()
    };
    let old = format!("official:\n{}", entries("impl_ns: acl_op\n    version: v2.1"));
    let current = format!("all_version: [v2.1]\nofficial:\n{}", entries("acl_op: v2.1"));
    for functions in [&old, &format!("all_version: [v2.1]\n{old}"), &current] {
        let project = Project::empty();
        project.spec(FUNCTIONS, functions);
        project.spec("derivatives.yaml", "- name: neg(Tensor self) -> Tensor\n  self: neg(grad)\n");
        project.run("generate specs").exits(1).says("before op-plugin 7.1").says("1 error, 0 warnings");
    }

    let project = Project::empty();
    project.write("op_plugin/config/v2r1/op_plugin_functions.yaml", &old);
    project.run("check op_plugin/config").exits(2).says("before op-plugin 7.1");
    project.spec(FUNCTIONS, current + "    impl_ns: acl_op\n");
    project.run("check specs").exits(1).says("unknown-key");
}
