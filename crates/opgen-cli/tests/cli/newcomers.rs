//! The first five minutes: `opgen new`, the help and completions.

use crate::support::Project;

#[test]
fn a_new_project_is_clean_for_either_target_and_is_never_overwritten() {
    for (target, output) in
        [("extension", "my_kernels/__init__.py"), ("op-plugin", "op_plugin/OpInterface.cpp")]
    {
        let project = Project::empty();
        project.run(&format!("new My-Kernels --target {target}")).exits(0);
        project.run("check My-Kernels/specs --deny-warnings").exits(0);
        project.run("generate My-Kernels/specs").exits(0);
        assert!(project.files("My-Kernels/generated").contains_key(output));
        let before = project.files("");
        project.run("new My-Kernels").exits(2).says("already exists");
        assert_eq!(project.files(""), before);
    }
}

#[test]
fn any_folder_name_gives_a_namespace_that_passes() {
    for (folder, namespace) in [
        ("demo", "demo_ops"),
        ("myops", "myops"),
        ("2-fast", "my_ops"),
        ("算子", "my_ops"),
        ("torch_npu", "my_ops"),
    ] {
        let project = Project::empty();
        project.run(&format!("new {folder}")).exits(0);
        assert!(
            project.read(&format!("{folder}/specs/opgen.yaml")).ends_with(&format!(": {namespace}\n")),
            "{folder}"
        );
    }
}

#[test]
fn every_command_has_an_example_that_parses() {
    let project = Project::empty();
    let help = project.run("--help").exits(0).stdout;
    let listed =
        help.split("Commands:\n").nth(1).unwrap().lines().map_while(|line| line.split_whitespace().next());
    let commands: Vec<&str> = listed.filter(|name| *name != "help").collect();
    assert_eq!(commands.len(), 16);
    for command in commands {
        let help = project.run(&format!("{command} --help")).exits(0).stdout;
        let example =
            help.split("Example:\n  opgen ").nth(1).unwrap().split(['\n', '>', '&']).next().unwrap();
        assert!(example.starts_with(command), "{example}");
        assert!(!project.run(example).stderr.contains("Usage:"), "{example}");
    }
    project.run("completions bash").exits(0).prints("--allow-breaking");
    project.run("--version").exits(0).prints(env!("CARGO_PKG_VERSION"));
}
