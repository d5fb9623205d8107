//! A fixture in `codes/` is named `CODE.yaml` or `CODE.CASE.yaml`. It raises that code and nothing else,
//! and has a snapshot of its message beside it. Every code has at least one.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};
use opgen_syntax::Code;

use crate::support::unpack;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/codes");
/// These need torch, so `tests/test_trace*.py` and `tests/test_official*.py` have their cases.
const WITH_TORCH: [Code; 9] = [
    Code::OfficialSchema,
    Code::LostBackward,
    Code::MetaDiffers,
    Code::CpuDiffers,
    Code::AdapterDiffers,
    Code::MetaRaises,
    Code::CallCrashes,
    Code::OrphanMeta,
    Code::SharedMemory,
];

pub fn trials() -> Vec<Trial> {
    let fixtures = names_ending(".yaml").into_iter();
    let mut trials: Vec<Trial> =
        fixtures.map(|name| Trial::test(format!("codes::{name}"), move || raises_its_code(&name))).collect();
    trials.push(Trial::test("codes::every_code_has_a_fixture", every_code_has_a_fixture));
    trials.push(Trial::test("codes::every_file_belongs_to_a_fixture", every_file_belongs_to_a_fixture));
    trials
}

/// The names in the folder that have this ending, without it.
fn names_ending(ending: &str) -> BTreeSet<String> {
    let names = fs::read_dir(FOLDER).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    names.filter_map(|name| name.strip_suffix(ending).map(str::to_owned)).collect()
}

fn code_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(code, _)| code)
}

fn raises_its_code(name: &str) -> Result<(), Failed> {
    let code = Code::from_name(code_of(name)).ok_or("the name of the fixture does not start with a code")?;
    let fixture = fs::read(Path::new(FOLDER).join(format!("{name}.yaml")))?;
    let (project, check) = unpack(&fixture);
    let message = if code == Code::InvalidPrototype {
        project.write("op.json", fixture);
        project.run("import op.json --into new").exits(1).stderr
    } else {
        let report = project.run(&format!("{check} --format json")).json();
        let raised: Vec<_> =
            report["diagnostics"].as_array().unwrap().iter().map(|found| &found["code"]).collect();
        assert_eq!(raised, [code.name()]);
        project.run(&format!("{check} --deny-warnings")).exits(1).stderr
    };
    insta::with_settings!({ snapshot_path => "codes", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!(name, message);
    });
    Ok(())
}

fn every_code_has_a_fixture() -> Result<(), Failed> {
    let fixtures = names_ending(".yaml");
    let lacks_one = |code: &&str| !fixtures.iter().any(|name| code_of(name) == *code);
    let checked = Code::ALL.iter().filter(|code| !WITH_TORCH.contains(code));
    let lacking: Vec<&str> = checked.map(|code| code.name()).filter(lacks_one).collect();
    if lacking.is_empty() { Ok(()) } else { Err(format!("no fixture for {lacking:?}").into()) }
}

fn every_file_belongs_to_a_fixture() -> Result<(), Failed> {
    let mut strays = names_ending("");
    for name in names_ending(".yaml") {
        for ending in ["yaml", "snap", "snap.new"] {
            strays.remove(&format!("{name}.{ending}"));
        }
    }
    if strays.is_empty() { Ok(()) } else { Err(format!("{strays:?} belong to no fixture").into()) }
}
