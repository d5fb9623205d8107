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

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod at_every_step {
    use super::*;
    use crate::{adopt, import};

    /// Kills `command` at each of its steps in turn. What is run `then` must end as if it had not been killed.
    fn assert_repaired(start: impl Fn() -> Project, command: &str, then: impl Fn(&Project)) {
        let tools = Project::empty();
        tools.write("kill_at.c", include_str!("kill_at.c"));
        Run::of(tools.program("cc").args(["-shared", "-fPIC", "-o", "kill_at.so", "kill_at.c", "-ldl"]))
            .exits(0);
        let mut ends = Vec::new();
        for step in 1.. {
            let project = start();
            let mut doomed = project.command(command);
            let run =
                Run::of(doomed.env("LD_PRELOAD", tools.path("kill_at.so")).env("KILL_AT", step.to_string()));
            then(&project);
            ends.push(project.files(""));
            if run.status.is_some() {
                run.exits(0);
                break;
            }
        }
        assert!(ends.len() > 4, "it was killed only {} times", ends.len() - 1);
        assert_eq!(ends.iter().position(|end| Some(end) != ends.last()), None);
    }

    #[test]
    fn a_forks_json_files_and_ledger_stay_in_step() {
        const GENERATE: &str = "generate op_plugin/config";
        const ENTRY: &str = "  - {func: npu_new(Tensor x) -> Tensor, op_api: v2.7, exposed: v2.7}\n";
        let start = || {
            let fork = adopt::adopted();
            fork.run(GENERATE).exits(0);
            fork.edit(FUNCTIONS, "\nsymint:", &format!("{ENTRY}\nsymint:"));
            fork
        };
        assert_repaired(start, GENERATE, |fork| {
            fork.edit(FUNCTIONS, ENTRY, "");
            fork.run(GENERATE).exits(0);
            assert!(fork.files("").values().all(|text| !text.contains("npu_new")));
        });
    }

    #[test]
    fn files_with_no_banner_stay_opgens() {
        let start = || {
            let project = Project::empty();
            project.write("op.json", import::TWICE);
            project.run("import op.json --into specs").exits(0);
            project.generate("");
            project.edit(FUNCTIONS, "twice(", "again(");
            project.edit(FUNCTIONS, "[1,2]", "[3]");
            project
        };
        assert_repaired(start, "generate specs", |project| {
            project.edit(FUNCTIONS, "[3]", "[4]");
            project.generate("");
        });
    }

    #[test]
    fn an_import_is_finished() {
        const IMPORT: &str = "import op.json --into specs";
        let start = || {
            let project = Project::empty();
            project.write("op.json", import::TWICE);
            project
        };
        assert_repaired(start, IMPORT, |project| _ = project.run(IMPORT).exits(0));
    }
}
