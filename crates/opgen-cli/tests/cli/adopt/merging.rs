//! The two JSON files of an adopted fork, as its specs change.

use std::fs;

use serde_json::{Value, json};
use similar::{ChangeTag, TextDiff};

use super::{ALLOWLIST, GENERATE, LEDGER, SCHEMAS, adopted, fork};
use crate::support::{FUNCTIONS, Project};

const SPECS: &str = "op_plugin/config/op_plugin_functions.yaml";
const HALVE: &str = "npu_halve(Tensor x) -> Tensor";

fn add(fork: &Project, schema: &str, versions: &str) {
    let entry = format!("  - func: {schema}\n    op_api: {versions}\n    exposed: {versions}\n");
    fork.edit(FUNCTIONS, "\nsymint:", &format!("{entry}\nsymint:"));
}

fn kept(fork: &Project) -> [String; 3] {
    [SCHEMAS, ALLOWLIST, LEDGER].map(|path| fork.read(path))
}

fn parsed(fork: &Project, path: &str) -> Value {
    serde_json::from_str(&fork.read(path)).unwrap()
}

fn versions_of(fork: &Project, schema: &str) -> Value {
    parsed(fork, SCHEMAS)[format!("func: {schema}")]["version"].clone()
}

/// The lines that differ, each with its sign.
fn changes(old: &str, new: &str) -> String {
    let diff = TextDiff::from_lines(old, new);
    let changed = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal);
    changed.map(|change| format!("{}{change}", change.tag())).collect()
}

#[test]
fn drift_from_before_adoption_stays_until_its_line_leaves_the_ledger() {
    let fork = adopted();
    let before = kept(&fork);
    fork.run(GENERATE).exits(0);
    assert_eq!(kept(&fork), before);

    let lines = before[2].split_inclusive('\n').filter(|line| !line.contains("func: npu_blend("));
    fork.write(LEDGER, lines.collect::<String>());
    fork.run(GENERATE).exits(0);
    assert_eq!(
        changes(&before[0], &fork.read(SCHEMAS)),
        "-  \"func: npu_blend(Tensor image, Tensor? mask=None) -> Tensor\": {\n\
         +  \"func: npu_blend(Tensor image, Tensor? mask=None, *, float weight=0.5) -> Tensor\": {\n"
    );
}

#[test]
fn a_new_op_adds_its_own_lines_and_no_others() {
    let fork = adopted();
    let before = kept(&fork);
    fork.run(GENERATE).exits(0);
    add(&fork, HALVE, "v2.7");
    fork.run(&format!("{GENERATE} --check")).exits(1).prints(SCHEMAS).prints(ALLOWLIST).prints(LEDGER);
    assert_eq!(kept(&fork), before);

    fork.run(GENERATE).exits(0);
    assert_eq!(
        changes(&before[0], &fork.read(SCHEMAS)),
        "+  \"op_api: torch_npu.npu_halve(*args, **kwargs)\": {\n+    \"version\": [\"v2.7\"]\n+  },\n\
         +  \"func: npu_halve(Tensor x) -> Tensor\": {\n+    \"version\": [\"v2.7\"]\n+  },\n"
    );
    assert_eq!(changes(&before[1], &fork.read(ALLOWLIST)), "+\t  \"npu_halve\",\n");
    fork.run(&format!("{GENERATE} --check")).exits(0);
}

#[test]
fn taking_ops_out_restores_every_byte_in_any_layout() {
    let layouts: [fn(&str) -> String; 5] = [
        str::to_owned,
        |text| text.replace('\n', "\r\n"),
        |text| serde_json::from_str::<Value>(text).unwrap().to_string(),
        |text| format!("{:#}", serde_json::from_str::<Value>(text).unwrap()),
        |text| if text.contains("func:") { "{}" } else { "{\"torch_npu\": {}}" }.to_owned(),
    ];
    for layout in layouts {
        let fork = fork();
        [SCHEMAS, ALLOWLIST].iter().for_each(|path| fork.write(path, layout(&fork.read(path))));
        fork.run("adopt .").exits(0);
        let (before, specs) = (kept(&fork), fork.read(SPECS));

        add(&fork, HALVE, "[v2.6, newest]");
        add(&fork, "npu_scale(Tensor x, float npu_scale) -> Tensor", "all_version");
        fork.run(&format!("{GENERATE} --torch 2.7")).exits(0);
        assert_eq!(versions_of(&fork, HALVE), json!(["v2.6", "newest"]));
        assert_eq!(versions_of(&fork, "npu_scale(Tensor x, float "), json!(["all_version"]));
        let sections = &parsed(&fork, ALLOWLIST)["torch_npu"];
        let lists = |section: &str, name: &str| sections[section].as_array().unwrap().contains(&json!(name));
        assert!(["v2.6", "v2.7", "v2.8", "v2.10"].iter().all(|section| lists(section, "npu_halve")));
        assert!(lists("all_version", "npu_scale") && !lists("all_version", "npu_halve"));
        for (old, new) in before.iter().zip(kept(&fork)).filter(|(old, _)| old.contains('\r')) {
            assert!(!new.replace("\r\n", "").contains('\n'), "{}", changes(old, &new));
        }

        fork.write(SPECS, &specs);
        add(&fork, HALVE, "v2.1, v2.8");
        fork.run(GENERATE).exits(0);
        assert_eq!(versions_of(&fork, HALVE), json!(["v2.1", "v2.8"]));

        fork.write(SPECS, &specs);
        fs::remove_file(fork.path(".opgen-files.json")).unwrap();
        let stale = fork.run(&format!("{GENERATE} --torch 2.1")).exits(1).stderr;
        stale
            .lines()
            .filter_map(|line| line.strip_prefix("  "))
            .for_each(|path| fs::remove_file(path).unwrap());
        fork.run(&format!("{GENERATE} --torch 2.1")).exits(0);
        assert_eq!(kept(&fork), before);
    }
}

#[test]
fn hand_written_entries_outlive_their_ops() {
    let fork = adopted();
    let specs = fork.read(SPECS);
    let entry = format!("\"func: {HALVE}\": {{\"version\": [\"v2.7\"]}},\n  \"func: npu_retired");
    fork.write(SCHEMAS, fork.read(SCHEMAS).replace("\"func: npu_retired", &entry));
    fork.write(ALLOWLIST, fork.read(ALLOWLIST).replace("npu_zeta", "npu_halve"));
    let before = kept(&fork);

    add(&fork, HALVE, "v2.7, v2.8");
    fork.run(GENERATE).exits(0);
    assert_eq!(versions_of(&fork, HALVE), json!(["v2.7", "v2.8"]));
    fork.write(SPECS, specs.replace("op_api: v2.7, v2.8, v2.10", "op_api: v2.7"));
    fork.run(&format!("{GENERATE} --allow-breaking")).exits(0);
    assert_eq!(kept(&fork), before);
}

#[test]
fn a_recorded_signature_breaks_only_with_the_flag() {
    let fork = adopted();
    let before = kept(&fork);
    fork.edit(FUNCTIONS, "str mode=\"max\"", "str mode=\"max\", int gap=1");
    fork.run(GENERATE).exits(0);
    assert_eq!(fork.read(SCHEMAS), before[0].replace("max\\\"", "max\\\", int gap=1"));

    fork.edit(FUNCTIONS, ", int gap=1", "");
    let files = fork.files("");
    for flag in ["", "--check"] {
        fork.run(&format!("{GENERATE} {flag}"))
            .exits(1)
            .says("`npu_peaks`")
            .says("`gap`")
            .says("--allow-breaking");
        assert_eq!(fork.files(""), files);
    }
    fork.run(&format!("{GENERATE} --allow-breaking")).exits(0).says("breaking change to `npu_peaks`");
    assert_eq!(kept(&fork), before);
}

#[test]
fn a_signature_can_differ_between_versions() {
    let fork = adopted();
    let (before, specs) = (kept(&fork), fork.read(SPECS));
    let longer = "npu_halve(Tensor x, bool exact=False) -> Tensor";
    add(&fork, HALVE, "[v2.7, newest]");
    fork.run(GENERATE).exits(0);

    fork.write(SPECS, &specs);
    add(&fork, HALVE, "v2.7");
    add(&fork, longer, "[v2.8, newest]");
    fork.run(GENERATE).exits(0);
    assert_eq!(
        [HALVE, longer].map(|schema| versions_of(&fork, schema)),
        [json!(["v2.7"]), json!(["v2.8", "newest"])]
    );

    fork.write(SPECS, &specs);
    fork.run(GENERATE).exits(0);
    assert_eq!(kept(&fork), before);
}

#[test]
fn an_older_compatibility_test_gets_only_what_it_can_read() {
    let fork = fork();
    fork.write("test/core_tests/test_compatibility.py", "KNOWN = ['all_version', 'func:']");
    fs::remove_file(fork.path(ALLOWLIST)).unwrap();
    fork.run("adopt .").exits(0);
    add(&fork, HALVE, "[v2.8, newest]");
    fork.run(GENERATE).exits(0);
    assert_eq!(versions_of(&fork, HALVE), json!(["v2.8", "v2.10"]));
    assert!(!fork.read(SCHEMAS).contains("torch_npu.npu_halve") && !fork.path(ALLOWLIST).exists());
}

#[test]
fn the_record_has_no_power_over_a_forks_json() {
    let fork = adopted();
    let before = kept(&fork);
    fork.write(".opgen-files.json", json!({"format": 1, "files": [SCHEMAS, ALLOWLIST]}).to_string());
    fork.run(GENERATE).exits(0);
    assert_eq!(kept(&fork), before);
    assert!(!fork.read(".opgen-files.json").contains(ALLOWLIST));
}

#[test]
fn a_conflict_in_the_ledger_is_reported_at_its_line() {
    let fork = adopted();
    fork.write(LEDGER, "# mine\n<<<<<<< ours\n");
    let before = fork.files("");
    fork.run(GENERATE).exits(1).says("opgen_public_api.txt:2: expected `added");
    assert_eq!(fork.files(""), before);
}
