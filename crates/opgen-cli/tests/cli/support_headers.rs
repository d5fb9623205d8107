//! Outputs declare the support headers that they include, so a header that one forgets would be missing.

use std::path::Path;

use crate::support::Project;

#[test]
fn a_project_gets_each_support_header_that_its_code_includes() {
    let repo = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let examples =
        ["cann-operator", "direct-launch", "extension"].map(|name| format!("examples/{name}/specs"));
    for specs in examples.iter().map(String::as_str).chain(["specs", "tests/recent_ops"]) {
        let project = Project::empty();
        project.run(&format!("generate {} --out generated", repo.join(specs).display())).exits(0);
        let files = project.files("generated");
        let mut checked = 0;
        for (path, text) in &files {
            for included in
                text.lines().filter_map(|line| line.strip_prefix("#include \"")?.split('"').next())
            {
                let is_sibling = path.contains("/opgen/")
                    && repo
                        .join("runtime/project")
                        .read_dir()
                        .unwrap()
                        .any(|folder| folder.unwrap().path().join(included).is_file());
                let Some(name) =
                    included.rsplit_once("opgen/").map(|(_, name)| name).or(is_sibling.then_some(included))
                else {
                    continue;
                };
                let root = path.split('/').next().unwrap();
                assert!(
                    files.contains_key(&format!("{root}/opgen/{name}")),
                    "{specs}: {path} includes {included}"
                );
                checked += 1;
            }
        }
        assert!(checked > 5, "{specs}");
    }
}
