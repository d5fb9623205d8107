//! Whose a file is shows in its content, and output never lands on input.

use crate::support::{ADAPTERS, FUNCTIONS, Project, from_the_reference};

const MINE: &str = "# mine\n";

fn extension() -> Project {
    let project = Project::empty();
    project.run("new .").exits(0);
    project.spec("csrc/mine.cpp", "int mine;\n");
    project
}

#[test]
fn no_generated_path_is_taken_back_from_a_person() {
    for project in [Project::base(), extension()] {
        let mut paths: Vec<_> = project.generate("").into_keys().collect();
        paths.retain(|path| path != ".opgen-files.json");
        paths.iter().for_each(|path| project.write(&format!("generated/{path}"), MINE));
        let run = project.run("generate specs").exits(1);
        for path in paths {
            assert_eq!(project.read(&format!("generated/{path}")), MINE);
            assert!(run.stderr.contains(&path) || path.starts_with("test/"), "{path}");
        }
    }
}

#[test]
fn the_references_files_are_known_by_their_content() {
    let wanted = [
        "op_plugin/OpInterface.h".to_owned(),
        "op_plugin/OpInterface_0.cpp".to_owned(),
        format!("{ADAPTERS}_0.cpp"),
        "op_plugin/config/v2r10/derivatives.yaml".to_owned(),
        format!("op_plugin/config/v2r10/{FUNCTIONS}"),
    ];
    let unwanted = ["op_plugin/OpInterface_99.cpp".to_owned(), format!("{ADAPTERS}Everything.cpp")];
    let clean = Project::base().generate("");
    for (paths, status) in [(&wanted[..], 1), (&unwanted, 0)] {
        for path in paths {
            let (project, place) = (Project::base(), format!("generated/{path}"));
            let mine = [from_the_reference(path), MINE].concat();
            project.write(&place, &mine);
            project.run("generate specs").exits(status).says(path);
            assert_eq!(project.read(&place), mine);
            project.write(&place, from_the_reference(path));
            assert!(project.generate("") == clean, "{path}");
        }
    }
}

#[track_caller]
fn assert_refused(project: &Project, command: &str, input: &str) {
    let before = project.files("");
    project.run(command).exits(1).says(&format!("would land on the input {input}"));
    assert!(project.files("") == before);
}

#[test]
fn output_stays_out_of_the_input() {
    let project = extension();
    for (out, input) in [
        ("specs", "csrc"),
        ("specs/csrc/out", "csrc"),
        ("specs/kernels", "kernels"),
        ("new/../specs", "csrc"),
    ] {
        assert_refused(&project, &format!("generate specs --out {out}"), &format!("specs/{input}"));
    }
    project.run("generate specs --out specs/out").exits(0);
    project.run("generate specs --out specs/out --check").exits(0);

    let specs = "op_plugin/config/v2r10";
    assert_refused(&Project::base_in(specs), &format!("generate {specs} --out ."), specs);
}

#[cfg(unix)]
#[test]
fn a_link_does_not_bring_output_back_in() {
    for (link, target) in
        [("csrc/ops.h", "../../generated/csrc/ops.h"), ("kernels/out", "../../generated/csrc/kernels")]
    {
        let project = extension();
        project.generate("");
        project.link(&format!("specs/{link}"), target);
        assert_refused(&project, "generate specs", &format!("specs/{link}"));
    }
}
