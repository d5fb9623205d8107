//! Every code has a fixture in `codes/`, which raises it and nothing else, and a snapshot of its message.

use std::fs;
use std::path::Path;

use opgen_syntax::Code;

use crate::support::{FUNCTIONS, Project};

/// A fixture is the functions file, and then any others, each after a line `#> PATH`. A path starts from the
/// spec folder, or with `/` from the root of a fork. Headers go in `cann/`. Gives the command that checks it.
pub fn unpack(fixture: &[u8]) -> (Project, String) {
    let project = Project::empty();
    let mut files = vec![(FUNCTIONS, Vec::new())];
    for line in fixture.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_prefix(b"#> ") {
            Some(path) => files.push((str::from_utf8(path).unwrap().trim(), Vec::new())),
            None => files.last_mut().unwrap().1.extend(line),
        }
    }
    let has = |start: &str| files.iter().any(|(path, _)| path.starts_with(start));
    let specs = if has("/") { "op_plugin/config" } else { "specs" };
    let headers = if has("cann/") { format!(" --cann-include {specs}/cann") } else { String::new() };
    if has("/") {
        project.write("op_plugin/CMakeLists.txt", "");
    }
    for (path, bytes) in files {
        project.write(&path.strip_prefix('/').map_or(format!("{specs}/{path}"), str::to_owned), bytes);
    }
    (project, format!("check {specs}{headers}"))
}

#[test]
fn each_code_has_a_fixture_and_a_message() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cli/codes");
    for code in Code::ALL {
        let name = code.name();
        let fixture =
            fs::read(folder.join(format!("{name}.yaml"))).unwrap_or_else(|_| panic!("{name} has no fixture"));
        let (project, check) = unpack(&fixture);
        let message = if *code == Code::InvalidPrototype {
            project.write("op.json", fixture);
            project.run("import op.json --into new").exits(1).stderr
        } else {
            let report = project.run(&format!("{check} --format json")).json();
            let raised: Vec<_> =
                report["diagnostics"].as_array().unwrap().iter().map(|found| &found["code"]).collect();
            assert_eq!(raised, [name]);
            project.run(&format!("{check} --deny-warnings")).exits(1).stderr
        };
        insta::with_settings!({ snapshot_path => "codes", prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, message);
        });
    }
    assert_eq!(fs::read_dir(folder).unwrap().count(), 2 * Code::ALL.len(), "a file belongs to no code");
}
