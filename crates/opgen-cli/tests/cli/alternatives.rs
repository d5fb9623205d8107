//! What `show` and `diff` make of alternatives, of questions about the machine, and of `meta` beside an adapter.

use serde_json::Value;

use crate::support::{FUNCTIONS, Project};

const ON_950: &str = "c10_npu::GetSocVersion() >= c10_npu::SocVersion::Ascend950";

fn specs(size: &str, more: &str) -> String {
    format!(
        "all_version: [v2.10]
custom:
  - func: npu_f(Tensor x, int k) -> Tensor
    op_api: all_version
    gen_opapi:
      new_params:
        is_new: {ON_950}
      y: {{size: '{size}', dtype: x}}
      exec:
        - {{when: is_new, call: aclnnFV2}}
        - {{call: aclnnF}}
{more}"
    )
}

fn shown(size: &str, more: &str) -> (Value, String) {
    let project = Project::empty();
    project.spec(FUNCTIONS, specs(size, more));
    let op = project.run("show specs --format json").exits(0).json()["ops"][0].clone();
    (op, project.run("show specs npu_f").exits(0).stdout)
}

#[test]
fn only_an_output_that_asks_about_the_machine_costs_the_meta() {
    let checks = "    checks: [that: is_new || k > 0, that: is_new && k < 9]\n";
    let (op, text) = shown("x", checks);
    assert_eq!(op["meta"], "generated");
    let (adapter, meta) = text.split_once("def npu_f_meta").unwrap();
    assert!(
        ["aclnnFV2, x, k, y", "aclnnF, x, k, y", "is_new || k > 0"].iter().all(|part| adapter.contains(part))
    );
    assert!(meta.contains("_require(k < 9") && !meta.contains("k > 0"), "{meta}");

    let (op, _) = shown("{is_new ? k : 1}", checks);
    assert!(op["no_meta_reason"].as_str().unwrap().contains("depends on the machine"), "{op}");
}

#[test]
fn a_check_that_opgen_cannot_read_is_left_to_the_adapter() {
    let project = Project::empty();
    let checks = "    checks: [that: 'valid(x) && k < 9', that: 'limit > 4']\n";
    project.spec(
        FUNCTIONS,
        specs("x", checks).replace("new_params:", "new_params:\n        limit: limit_of(x)"),
    );
    let text = project.run("show specs npu_f").exits(0).stdout;
    let (adapter, meta) = text.split_once("def npu_f_meta").unwrap();
    assert!(["valid(x)", "k < 9", "limit > 4"].iter().all(|part| adapter.contains(part)), "{adapter}");
    assert!(meta.contains("_require(k < 9") && !meta.contains("limit"), "{meta}");
}

#[test]
fn meta_beside_an_adapter_replaces_only_what_it_names() {
    for (size, meta, expected) in [
        ("helper(x, k)", "{y: {size: '{k}'}}", "return _empty([k], x.dtype)"),
        ("helper(x, k)", "{out: {size: x, dtype: at::kInt}}", "return _empty(x.shape, torch.int32)"),
        ("{is_new ? k : 1}", "{new_params: {is_new: true}}", "is_new = True"),
    ] {
        let (op, text) = shown(size, &format!("    checks: [that: 'valid(x)']\n    meta: {meta}\n"));
        assert_eq!(op["meta"], "generated");
        assert!(text.contains(expected) && text.contains("valid(x)"), "{text}");
    }
}

#[test]
fn diff_sees_a_changed_condition() {
    let project = Project::empty();
    project.write(&format!("old/{FUNCTIONS}"), specs("x", ""));
    project.spec(FUNCTIONS, specs("x", "").replace("when: is_new", "when: is_new && k > 1"));
    let changes = project.run("diff old specs").exits(0).stdout;
    assert!(changes.contains("npu_f") && changes.contains("adapter"), "{changes}");
}
