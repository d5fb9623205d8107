//! How `check` reports: formats, colour, levels and exit statuses.

use opgen_syntax::Code;
use serde_json::json;

use crate::support::{FUNCTIONS, Project, Run};

fn with_an_error() -> Project {
    let project = Project::base();
    project.edit(FUNCTIONS, "image, mask, weight", "image, maks, weight");
    project
}

/// The warning is `unused-output`, in `npu_blend`.
fn with_a_warning() -> Project {
    let project = Project::base();
    project.edit(FUNCTIONS, "weight, blended", "weight");
    project
}

#[test]
fn json_has_the_documented_fields() {
    let file = "specs/op_plugin_functions.yaml";
    let expected = json!({ "diagnostics": [{
        "severity": "error",
        "code": "unknown-exec-argument",
        "message": "`maks` is not an argument of `npu_blend`",
        "help": "did you mean `mask`?",
        "labels": [{ "message": "similar name here", "file": file, "line": 27, "column": 43 }],
        "op": "npu_blend",
        "fix": {
            "replacement": "mask", "file": file, "line": 42, "column": 32, "end_line": 42, "end_column": 36,
        },
        "suggestion": null,
        "file": file,
        "line": 42,
        "column": 32,
    }]});
    assert_eq!(with_an_error().run("check specs --format json").exits(1).json(), expected);
}

#[test]
fn sarif_places_each_result() {
    let log = with_an_error().run("check specs --format sarif").exits(1).json();
    let (run, result) = (&log["runs"][0], &log["runs"][0]["results"][0]);
    let place = &result["locations"][0]["physicalLocation"];
    assert_eq!([&log["version"], &run["tool"]["driver"]["name"]], ["2.1.0", "opgen"]);
    assert_eq!([&result["ruleId"], &result["level"]], ["unknown-exec-argument", "error"]);
    assert_eq!(place["artifactLocation"]["uri"], "specs/op_plugin_functions.yaml");
    assert_eq!([&place["region"]["startLine"], &place["region"]["startColumn"]], [42, 32]);
    assert!(
        run["tool"]["driver"]["rules"].as_array().unwrap().iter().any(|rule| rule["id"] == result["ruleId"])
    );
}

#[test]
fn sarif_doubles_braces() {
    let project = Project::base();
    project.spec("rules.yaml", "'{0}': 1\n");
    let log = project.run("check specs --format sarif").exits(1).json();
    let text = log["runs"][0]["results"][0]["message"]["text"].as_str().unwrap();
    assert!(text.contains("`{{0}}`"), "{text}");
}

#[test]
fn colour_follows_the_environment() {
    let project = with_an_error();
    let is_coloured = |names: &[&str]| {
        Run::of(project.command("check specs").envs(names.iter().map(|name| (name, "1"))))
            .stderr
            .contains('\x1b')
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn explain_lists_the_codes_and_suggests_one() {
    let project = Project::empty();
    Code::ALL.iter().fold(project.run("explain").exits(0), |run, code| run.prints(code.name()));
    project.run("explain dangling-list").exits(0).prints("SmallVector");
    project.run("explain dangling-lst").exits(2).says("dangling-list");
}

#[test]
fn generate_counts_warnings_and_check_shows_them() {
    let project = with_a_warning();
    assert!(!project.run("generate specs").exits(0).says("1 warning").stderr.contains("unused-output"));
    project.run("check specs").exits(0).says("warning[unused-output]");
    project.run("check specs --deny-warnings").exits(1);
}

#[test]
fn settings_allow_and_deny_codes() {
    let project = with_a_warning();
    for (settings, severities) in [
        ("allow: [unused-output]", &[][..]),
        ("allow: no-effect, unused-output, stale-allow", &[]),
        ("allow: [unused-output: [npu_blend]]", &[]),
        ("allow: [unused-output: [npu_peaks], stale-allow]", &["warning"]),
        ("deny: [unused-output]", &["error"]),
        ("deny: [unused-output]\nallow: [unused-output: npu_blend]", &[]),
        ("allow: [unused-output]\ndeny: [unused-output: npu_blend]", &["error"]),
    ] {
        project.spec("opgen.yaml", settings);
        let found: Vec<_> = project.diagnostics("").iter().map(|found| found["severity"].clone()).collect();
        assert_eq!(found, severities, "{settings}");
    }
}

#[test]
fn select_and_ops_choose_among_the_diagnostics() {
    let project = with_a_warning();
    project.edit(FUNCTIONS, "signal, count, kind", "signal, kind");
    project.edit(FUNCTIONS, "'{rows, count}'", "'{rows, 2}'");
    project.edit(FUNCTIONS, "self, other, out\n", "self, other\n");
    for (flags, ops) in [
        ("--select unused-argument", &["npu_peaks"][..]),
        ("--ops npu_blend,npu_peaks", &["npu_blend", "npu_peaks"]),
        ("--select unused-output,no-effect --ops hypot", &["hypot.out"]),
        ("--ops npu_peaks --torch 2.6", &[]),
    ] {
        let found: Vec<_> = project.diagnostics(flags).iter().map(|found| found["op"].clone()).collect();
        assert_eq!(found, ops, "{flags}");
    }
    project.run("check specs --select no-effect --deny-warnings").exits(0);
    project.run("check specs --select unused-ouput").exits(2).says("did you mean `unused-output`");
    project.run("check specs --ops npu_blnd").exits(2).says("did you mean `npu_blend`");
}

#[test]
fn an_error_that_may_hide_the_selection_still_fails() {
    let project = with_an_error();
    project.run("check specs --select unused-output").exits(1).says("1 error outside the selection");
    project.run("check specs --ops npu_peaks").exits(0);
}

#[test]
fn a_long_report_ends_with_a_count_for_each_code() {
    let project = Project::empty();
    let ops = (0..7).map(|op| format!("  - func: f{op}(Tensor x) -> ()\n    op_api: all_version\n"));
    project.spec(FUNCTIONS, format!("all_version: [v2.7]\ncustom:\n{}", ops.collect::<String>()));
    let report = project.run("check specs").exits(0).stderr;
    assert!(report.lines().nth_back(1).unwrap().starts_with("    7  undeclared-mutation "), "{report}");
}

#[test]
fn usage_and_unreadable_input_exit_with_two() {
    let project = Project::base();
    project.run("check nowhere").exits(2).says("nowhere");
    project.run("check specs/opgen.yaml").exits(2).says("is a file");
    project.run("check .").exits(2).says(FUNCTIONS);
    project.run("check specs --format xml").exits(2);
    project.run("generate specs --torch two").exits(2);
    project.run("generate specs --out specs/opgen.yaml").exits(2);
}
