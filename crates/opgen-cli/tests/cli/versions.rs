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
