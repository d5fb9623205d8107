//! The tests that read the folder of real specs which `OPGEN_CORPUS` names.

use std::path::{Path, PathBuf};

use libtest_mimic::Trial;
use serde_json::Value;

use crate::round_trip::assert_comes_back;
use crate::support::{FUNCTIONS, Project};

const DERIVATIVES: &str = "derivatives.yaml";

type Test = (&'static str, fn(&Path));

const TESTS: [Test; 2] = [
    ("msopgens_own_prototypes_come_back", msopgens_own_prototypes_come_back),
    (
        "most_slips_of_the_corpus_are_mended_and_none_is_made_worse",
        most_slips_of_the_corpus_are_mended_and_none_is_made_worse,
    ),
];

/// Without the corpus, each test is reported as ignored.
pub fn trials() -> Vec<Trial> {
    let corpus = std::env::var_os("OPGEN_CORPUS").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let trial = |(name, test): Test| {
        let folder = corpus.clone().unwrap_or_default();
        let run = move || {
            test(&folder);
            Ok(())
        };
        Trial::test(format!("corpus::{name}"), run).with_ignored_flag(corpus.is_none())
    };
    TESTS.map(trial).into()
}

fn msopgens_own_prototypes_come_back(corpus: &Path) {
    let read = |name| std::fs::read_to_string(corpus.join("prototypes").join(name)).unwrap();
    ["IR_json.json", "MatmulLeakyReluCustom.json"].map(read).iter().for_each(|text| assert_comes_back(text));
    let project = Project::empty();
    project.write("op.json", read("MatmulLeakyreluCustom_case.json"));
    project.run("import op.json --into specs").exits(1).says("a test case for msopst");
}

fn most_slips_of_the_corpus_are_mended_and_none_is_made_worse(corpus: &Path) {
    let suite = std::fs::read(corpus.join("mistakes.yaml")).unwrap();
    let suite: Value = serde_yaml::from_slice(&suite).unwrap();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let base = || {
        let project = Project::empty();
        project.spec(FUNCTIONS, text(&suite["base"]["functions"]));
        project.spec(DERIVATIVES, text(&suite["base"]["derivatives"]));
        project
    };
    let clean = base().generate("--torch 2.7");
    let (mut restored, mut changed) = (Vec::new(), Vec::new());
    for case in suite["cases"].as_array().unwrap() {
        let (project, name) = (base(), text(&case["name"]));
        let file = if case["in"] == "derivatives" { DERIVATIVES } else { FUNCTIONS };
        project.edit(file, &text(&case["edit"][0]), &text(&case["edit"][1]));
        let before = project.files("specs");
        project.run("check specs --fix");
        if project.files("specs") != before {
            assert!(project.diagnostics("").is_empty(), "{name}");
            if project.generate("--torch 2.7") == clean { &mut restored } else { &mut changed }.push(name);
        }
    }
    // These slips also name other versions than the base has.
    assert_eq!(changed, ["bare number", "latest for newest", "range without brackets"]);
    assert!(restored.len() >= 18, "{restored:#?}");
}
