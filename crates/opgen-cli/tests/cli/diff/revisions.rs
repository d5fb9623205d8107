//! Sides that are read from git.

use super::changes;
use crate::support::{FUNCTIONS, Project, Run};

fn git(project: &Project, line: &str) -> String {
    let mut command = project.program("git");
    command.env("GIT_CONFIG_GLOBAL", project.path("no-config")).env("GIT_CONFIG_NOSYSTEM", "1");
    command.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]).args(line.split(' '));
    Run::of(&mut command).exits(0).stdout
}

fn commit(project: &Project) {
    ["init -q", "add -A", "commit -qm Change"].iter().for_each(|line| _ = git(project, line));
}

#[test]
fn a_revision_is_read_without_touching_the_work_tree() {
    let project = Project::base_in("op_plugin/config");
    commit(&project);
    project.edit(FUNCTIONS, "op_api: v2.7, v2.8, v2.10", "op_api: v2.8, v2.10");
    let removed = ["!npu_peaks: removed from `custom` (v2.7)"];
    assert_eq!(changes(&project, "HEAD:op_plugin/config op_plugin/config"), removed);
    assert_eq!(git(&project, "status --short"), format!(" M op_plugin/config/{FUNCTIONS}\n"));

    commit(&project);
    assert_eq!(changes(&project, "HEAD~:op_plugin/config/ HEAD:./op_plugin/config"), removed);
    let mut below = project.command("diff HEAD~:../config HEAD:op_plugin/config");
    Run::of(below.current_dir(project.path("op_plugin/config"))).exits(1).prints("removed from");
}

#[test]
fn templates_are_read_from_the_revision_and_counted() {
    let project = Project::base();
    project.spec("opgen.yaml", "templates: ../look\n");
    project.write("look/op-plugin/wrapper.cpp.j2", "// Before. {{ checks }}\n");
    commit(&project);
    assert_eq!(changes(&project, "HEAD:specs specs"), [""; 0]);
    project.write("look/op-plugin/wrapper.cpp.j2", "// After. {{ checks }}\n");
    assert_eq!(
        changes(&project, "HEAD:specs specs"),
        ["*: the templates changed, for 6 ops", "*: `../look/op-plugin/wrapper.cpp.j2` changed"]
    );
}

#[cfg(unix)]
#[test]
fn links_inside_a_revision_are_followed() {
    let project = Project::base();
    std::os::unix::fs::symlink("specs", project.path("link")).unwrap();
    commit(&project);
    assert_eq!(changes(&project, "HEAD:link specs"), [""; 0]);
}

#[test]
fn a_side_that_cannot_be_read_is_named() {
    let project = Project::base_in("op_plugin/config");
    let run = |old: &str| {
        let mut command = project.command(&format!("diff {old} op_plugin/config"));
        Run::of(command.env("GIT_CEILING_DIRECTORIES", project.path("..")).env("LC_ALL", "C")).exits(2)
    };
    run("HEAD:op_plugin/config").says("not a git repository");
    commit(&project);
    run("mian:op_plugin/config").says("git knows no revision `mian`");
    run("HEAD:").says("did you mean HEAD:op_plugin/config?");
    run("HEAD:../specs").says("the path leaves the repository");
    run(":op_plugin/config").says("as in HEAD:op_plugin/config");

    project.edit(FUNCTIONS, "aclnnPeaks, signal", "aclnnPeaks, singal");
    commit(&project);
    let place = format!("--> HEAD:op_plugin/config/{FUNCTIONS}:");
    project.run("diff HEAD~:op_plugin/config HEAD:op_plugin/config").exits(1).says(&place);
}

#[test]
fn a_forks_own_code_is_read_from_the_revision() {
    const METAS: &str = "op_plugin/python/meta/_meta_registrations.py";
    let project = Project::base_in("op_plugin/config");
    project.write("op_plugin/CMakeLists.txt", "");
    project.write(METAS, "@impl(m, 'npu_peaks')\ndef peaks(signal, count, mode='max'): ...\n");
    commit(&project);
    let sides = "HEAD:op_plugin/config op_plugin/config";
    assert_eq!(changes(&project, sides), [""; 0]);
    project.write(METAS, "");
    assert_eq!(changes(&project, sides), ["npu_peaks: now generated: Meta (v2.7 to v2.10)"]);
}

#[test]
fn a_header_outside_the_specs_is_read_from_the_revision() {
    let project = super::output::with_a_kernel();
    project.spec("opgen.yaml", project.read("specs/opgen.yaml") + "kernel_includes: ../shared\n");
    project.write("shared/step.h", "#define STEP 1\n");
    commit(&project);
    project.write("shared/step.h", "#define STEP 1\r\n");
    assert_eq!(changes(&project, "HEAD:specs specs"), [""; 0]);
    project.write("shared/step.h", "#define STEP 2\n");
    assert_eq!(
        changes(&project, "HEAD:specs specs"),
        ["*: `../shared/step.h` changed", "twice: its kernel's sources changed: `../shared/step.h`"]
    );
}

#[test]
fn a_whole_project_is_compared_but_for_its_output_and_what_git_ignores() {
    let project = Project::empty();
    let entry = "  - func: twice(Tensor x) -> Tensor\n    op_api: all_version\n";
    project.write("npu_custom.yaml", format!("all_version: [v2.10]\ncustom:\n{entry}"));
    project.write("doubles/__init__.py", "");
    project.write("inc/step.h", "#define STEP 1\n");
    project.write(".gitignore", "build/\n*.so\n");
    #[cfg(unix)]
    std::os::unix::fs::symlink("doubles/__init__.py", project.path("link.py")).unwrap();
    commit(&project);
    project.run("generate .").exits(0);
    project.write("build/step.o", "");
    project.write("doubles/ops.so", "");
    assert_eq!(changes(&project, "HEAD: ."), [""; 0]);
    project.write("inc/step.h", "#define STEP 2\n");
    project.write("inc/.new.def", "");
    let expected = ["*: `inc/.new.def` was added", "*: `inc/step.h` changed"];
    assert_eq!(changes(&project, "HEAD: ."), expected);
    commit(&project);
    assert_eq!(changes(&project, "HEAD~: HEAD:"), expected);
}

#[test]
fn a_forks_output_in_its_spec_folder_is_no_change() {
    let project = Project::base_in("op_plugin/config");
    project.write("op_plugin/CMakeLists.txt", "");
    commit(&project);
    project.run("generate op_plugin/config").exits(0);
    project.write("op_plugin/config/step.h", "");
    assert_eq!(changes(&project, "HEAD:op_plugin/config op_plugin/config"), ["*: `step.h` was added"]);
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_repository_is_a_note() {
    let (project, outside) = (Project::base(), Project::empty());
    outside.write("inc/step.h", "");
    std::os::unix::fs::symlink(outside.path("inc"), project.path("specs/inc")).unwrap();
    commit(&project);
    assert_eq!(changes(&project, "HEAD:specs specs"), [""; 0]);
    project.run("diff HEAD:specs specs").prints("specs/inc is a link to outside the repository");
}
