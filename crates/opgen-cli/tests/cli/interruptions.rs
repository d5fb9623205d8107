//! Runs that are killed, cannot write, or meet each other leave no half-written file.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use crate::support::{FUNCTIONS, Files, OPGEN, Project, Run};

const NOBODY: u32 = 65534;

/// A project whose output is out of date, and that output.
fn stale() -> (Project, Files) {
    let project = Project::base();
    let before = project.generate("");
    project.edit(FUNCTIONS, "int count,", "int count, bool sorted,");
    (project, before)
}

/// Generates while no file may grow past one block. By default that kills the process in mid-write.
fn with_small_files(project: &Project, preparation: &str) -> Run {
    let script = format!("{preparation} ulimit -c 0; ulimit -f 1; exec \"$0\" generate specs");
    Run::of(project.program("sh").args(["-c", &script, OPGEN]))
}

#[test]
fn a_failed_write_changes_nothing() {
    let (project, before) = stale();
    with_small_files(&project, "trap '' XFSZ;").exits(2).says("generated/");
    assert!(project.files("generated") == before);
}

#[test]
fn the_run_after_a_killed_one_recovers() {
    let (project, before) = stale();
    assert_eq!(with_small_files(&project, "").status, None);
    let left = project.files("generated");
    assert!(before.iter().all(|(path, text)| left[path] == *text));
    assert!(project.generate("") == stale().0.generate(""));
}

#[test]
fn a_read_only_folder_is_reported_and_unchanged() {
    let (project, before) = stale();
    let set_mode =
        |path, mode| fs::set_permissions(project.path(path), Permissions::from_mode(mode)).unwrap();
    let mut command = project.command("generate specs");
    // Root ignores permissions, and another user may not be able to reach the build folder.
    if project.path("").metadata().unwrap().uid() == 0 {
        assert!(project.program("cp").args([OPGEN, "opgen"]).status().unwrap().success());
        assert!(project.program("chmod").args(["-R", "a+rwX", "."]).status().unwrap().success());
        command = project.program(project.path("opgen"));
        command.args(["generate", "specs"]).uid(NOBODY).gid(NOBODY);
    }
    set_mode("generated/op_plugin/ops/opapi", 0o555);
    let run = Run::of(&mut command);
    set_mode("generated/op_plugin/ops/opapi", 0o755);
    run.exits(2).says("op_plugin/ops/opapi");
    assert!(project.files("generated") == before);
}

#[test]
fn runs_at_once_leave_the_output_of_one_of_them() {
    let project = Project::base();
    project.spec("opgen.yaml", "");
    let flags = ["--flavor master", "--flavor 7.1"];
    let start =
        |flags| project.command(&format!("generate specs {flags}")).stderr(Stdio::null()).spawn().unwrap();
    for mut child in [flags, flags].concat().into_iter().map(start).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    let together = project.files("generated");
    assert!(flags.iter().any(|flags| project.generate(flags) == together));
}
