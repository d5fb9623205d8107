//! `opgen check` on the hand-written code of a fork, and on CANN's headers.

mod bodies;
mod kernels;
mod lists;
mod metas;

use crate::support::{from_the_reference, unpack};

const META: &str =
    "#> /op_plugin/python/meta/_meta_registrations.py\nimport torch\nfrom torch.library import impl\n";

/// A spec of one custom op, for torch 2.7 to 2.10. `keys` goes on from its `op_api`.
fn spec(func: &str, keys: &str) -> String {
    format!("all_version: [v2.7, v2.8, v2.9, v2.10]\ncustom:\n  - func: {func}\n    op_api: {keys}\n")
}

/// Each diagnostic of a fixture, as `code: message`.
fn reports(fixture: &str, flags: &str) -> Vec<String> {
    let (project, check) = unpack(fixture.as_bytes());
    let report = project.run(&format!("{check} --format json {flags}")).json();
    let text = |found: &serde_json::Value, key: &str| found[key].as_str().unwrap().to_owned();
    let found = report["diagnostics"].as_array().unwrap().iter();
    found.map(|found| format!("{}: {}", text(found, "code"), text(found, "message"))).collect()
}

/// That there is one report and it has `expected` in it; or, if that is empty, that there is none.
#[track_caller]
fn expect(fixture: &str, expected: &str) {
    let found = reports(fixture, "");
    let is_met = if expected.is_empty() {
        found.is_empty()
    } else {
        matches!(&found[..], [only] if only.contains(expected))
    };
    assert!(is_met, "expected {expected:?}, found {found:#?} in:\n{fixture}");
}

fn drifted() -> String {
    spec("npu_f(Tensor x, int k=1) -> Tensor", "all_version")
        + META
        + "@impl(m, 'npu_f')\ndef f(x):\n    return x\n"
}

#[test]
fn drift_has_its_op_and_its_lines_in_both_files() {
    let (project, check) = unpack(drifted().replace('\n', "\r\n").as_bytes());
    let report = project.run(&format!("{check} --format json")).exits(0).json();
    let found = &report["diagnostics"][0];
    let place =
        |of: &serde_json::Value| format!("{}:{}:{}", of["file"].as_str().unwrap(), of["line"], of["column"]);
    assert_eq!((found["op"].as_str(), found["severity"].as_str()), (Some("npu_f"), Some("warning")));
    assert_eq!(place(found), "op_plugin/python/meta/_meta_registrations.py:4:5");
    assert_eq!(place(&found["labels"][0]), "op_plugin/config/op_plugin_functions.yaml:3:31");
    project
        .run(&format!("{check} --format sarif"))
        .prints(r#""uri": "op_plugin/python/meta/_meta_registrations.py""#);
}

#[test]
fn drift_obeys_the_settings_and_never_stops_generate() {
    expect(&(drifted() + "#> opgen.yaml\nallow:\n  - meta-signature: [npu_f]\n"), "");
    let (project, check) = unpack((drifted() + "#> opgen.yaml\ndeny: [meta-signature]\n").as_bytes());
    project.run(&check).exits(1).says("error[meta-signature]");
    assert!(!project.run("generate op_plugin/config").exits(0).stderr.contains("warning"));
}

#[test]
fn generated_files_are_not_hand_written() {
    let keys = "all_version\n    exposed: all_version\n    gen_opapi:\n      out: {size: x, dtype: x}\n      exec: aclnnF";
    let body = "namespace op_api { at::Tensor npu_f(const at::Tensor& x) {} }\n";
    let fixture = spec("npu_f(Tensor x) -> Tensor", keys) + META + "#> /op_plugin/ops/opapi/Other.cpp\n";
    let (project, check) = unpack(fixture.as_bytes());
    project.run("generate op_plugin/config").exits(0);
    let shard = "op_plugin/ops/opapi/StructKernelNpuOpApi_7.cpp";
    project.write(shard, [body, from_the_reference(shard)].concat());
    project.run(&format!("{check} --deny-warnings")).exits(0);
    project.write(shard, body);
    project.run(&check).says("duplicate-body");
}

#[test]
fn damaged_python_is_reported_once_and_still_counts() {
    let exposed = spec("npu_f(Tensor x) -> Tensor", "all_version\n    exposed: all_version") + META;
    let deep = format!("{}x{}", "(".repeat(5000), ")".repeat(5000));
    for (result, expected) in [("(x,, x)", "not valid Python"), (&deep, "nested too deeply")] {
        expect(&format!("{exposed}@impl(m, 'npu_f')\ndef f(x):\n    return {result}\n"), expected);
    }
    let doubling = "    y = [y, y]\n".repeat(200);
    expect(&format!("{exposed}@impl(m, 'npu_f')\ndef f(x):\n    y = x\n{doubling}    return x\n"), "");
}

#[test]
fn code_that_has_outlived_its_op_can_be_allowed_by_name() {
    let meta = format!("{META}@impl(m, 'npu_gone')\ndef gone(x):\n    return lost(x)\n");
    let leftovers = [
        (
            "#> /codegen/templates/_op_plugin_docs.py\n_add_torch_npu_docstr('npu_gone', 'Gone.')\n",
            &["stale-docstring"][..],
        ),
        (
            "#> /test/allowlist_for_publicAPI.json\n{\"torch_npu\": {\"all_version\": [\"npu_gone\"]}}\n",
            &["stale-list-entry"],
        ),
        (&meta, &["meta-without-op", "meta-undefined-name"]),
    ];
    for (leftover, codes) in leftovers {
        let fixture = spec("npu_f(Tensor x) -> Tensor", "all_version") + leftover + "#> opgen.yaml\nallow:\n";
        let allowing =
            |name: &str| -> String { codes.iter().map(|code| format!("  - {code}: [{name}]\n")).collect() };
        let selection = format!("--select {}", codes.join(","));
        assert_eq!(reports(&(fixture.clone() + &allowing("npu_f")), &selection).len(), codes.len());
        expect(&(fixture + &allowing("npu_gone")), "");
    }
    expect(&(drifted() + "#> opgen.yaml\nallow:\n  - meta-signature: [npu_f, npu_gone]\n"), "unknown-op");
}

#[test]
fn an_op_of_torch_npu_or_of_another_version_is_no_stranger() {
    let late = spec("npu_f(Tensor x) -> Tensor", "v2.10");
    let derivative =
        "- name: _npu_format_cast(Tensor self) -> Tensor\n  self: grad\n  version: all_version\n";
    expect(&format!("{late}#> derivatives.yaml\nbackward:\n{derivative}"), "");
    let docs = "#> /codegen/templates/_op_plugin_docs.py\n_add_torch_npu_docstr('npu_f', 'Late.')\n";
    assert_eq!(reports(&(late + docs), "--torch 2.7"), [""; 0]);
}
