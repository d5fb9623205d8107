//! What `check` says of a formula's types, and the text that a fork's build gets. `tests/test_formulas.py` compiles them.

use crate::support::{Project, unpack};

const PACKAGE: &str = "#> opgen.yaml\ntarget: extension\nnamespace: my_ops\n";
const SCHEMA: &str =
    "f(Tensor x, Tensor? w, int k, SymInt n, float? p, float[] gains) -> (Tensor y, Tensor z)";

/// `callee` is the rest of the entry of `g`.
fn project(keys: &str, callee: &str, settings: &str) -> (Project, String) {
    let fixture = format!(
        "all_version: [v2.10]\ncustom:\n- {{func: '{SCHEMA}', op_api: v2.10}}\n\
         - {{func: 'g(Tensor x, Tensor? w) -> Tensor', op_api: v2.10, {callee}}}\n\
         #> derivatives.yaml\nbackward:\n- name: '{SCHEMA}'\n  version: v2.10\n  {keys}\n{settings}"
    );
    unpack(fixture.as_bytes())
}

fn assert_one_error(keys: &str, settings: &str, expected: &str) {
    let (project, check) = project(keys, "", settings);
    let report = project.run(&format!("{check} --format json")).json();
    let found = report["diagnostics"].as_array().unwrap().iter().filter(|found| found["severity"] == "error");
    let errors: Vec<String> = found.map(|found| format!("{} {}", found["message"], found["help"])).collect();
    assert!(matches!(&errors[..], [only] if only.contains(expected)), "{keys}: {errors:?}");
}

fn in_fork(keys: &str, callee: &str) -> String {
    let (project, check) = project(keys, callee, "");
    project.run(&format!("{} --out out", check.replacen("check", "generate", 1))).exits(0);
    project.read("out/op_plugin/config/v2r10/derivatives.yaml")
}

#[test]
fn an_ill_typed_formula_is_one_error_with_its_cure() {
    for (keys, expected) in [
        ("x: grad * p", "`p.value()`"),
        ("x: k", "a gradient of the type `Tensor`"),
        ("x: grad.view(x.sym_sizes())", "`view_symint`"),
        ("x: grad.view(x.shape)", "`sym_sizes()`"),
        ("x: grad.max(0)", "`std::get<0>(...)`"),
        ("x: grad * x.has_value()", "`x.defined()`"),
        ("x: grad * std::max(k, 1)", "`std::max<int64_t>`"),
        ("x: grad * (k / 0)", "divides by zero"),
        ("x: grad * std::div(k, k).quot", "crashes on a zero"),
        ("x: at::mul_out(x, grad, grad)", "writes a tensor"),
        ("x: grad.sum({})", "braces have no type"),
        ("x: g(grad, k)", "`Tensor?` for `g`"),
        ("x: grad * at::range(0, k)", "pass the next argument"),
        ("x: grad * is_transpose_last_two_dims(x)", "in the entry of an op"),
        ("x: grad.sum(ToIntArrayRef(w))", "in the entry of an op"),
        ("x, w: grad", "`std::make_tuple`"),
    ] {
        assert_one_error(keys, "", expected);
        assert_one_error(keys, PACKAGE, expected);
    }
}

#[test]
fn a_package_has_no_helpers() {
    assert_one_error("x: helper(grad)", PACKAGE, "neither an op of this package nor a function of ATen");
    assert_one_error(
        "x: grad * CeilDiv(k, k)",
        PACKAGE,
        "neither an op of this package nor a function of ATen",
    );
    for sound in ["x: grad * Scalar(Half(1))", "x: grad * at::range(0, k, x.options())"] {
        let (package, check) = project(sound, "", PACKAGE);
        package.run(&check).exits(0);
    }
    assert_one_error("x: g(grad)", PACKAGE, "takes 2 arguments");
    assert_one_error("x: torch::relu(grad)", PACKAGE, "`at::relu`");
    assert!(in_fork("x: helper(grad)", "").contains("x: helper(grad)\n"));
}

#[test]
fn what_torch_npus_build_refuses_is_an_error_in_a_fork() {
    for (keys, expected) in [
        ("x: grad + grads[1]", "`grads` beside `grad`"),
        ("x: grads[0]", "write `grad`"),
        ("x: grad * result1", "write `z`"),
        ("x: grad * gains[0]", "cannot save"),
        ("x: grad * grad_input_mask[0]", "several arguments"),
        ("x: grad\n  output_differentiability: [k > 0, false]", "one result"),
    ] {
        assert_one_error(keys, "", expected);
        let (package, check) = project(keys, "", PACKAGE);
        package.run(&check).exits(0);
    }
}

#[test]
fn every_kind_of_formula_in_a_fork_is_guarded() {
    for keys in ["x: grad * (1 / k)", "y: x_t * (1 % n)", "dispatch: {Default: {x: grad * (1 / k)}}"] {
        assert!(in_fork(keys, "").contains("division by zero"), "{keys}");
    }
}

#[test]
fn only_an_op_that_follows_op_plugin_gets_an_undefined_tensor() {
    let adapter = |test: &str| {
        format!(
            "gen_opapi: {{out: {{size: '{test} ? w->sizes() : x.sizes()', dtype: x}}, exec: 'aclnnG, x, w, out'}}"
        )
    };
    let is_kept = |callee: &str| in_fork("x: g(grad, w)", callee).contains("x: g(grad, w)\n");
    assert!(
        is_kept("") && is_kept("doc: {summary: Ours.}") && is_kept(&adapter("w.has_value() && w->defined()"))
    );
    assert!(!is_kept("checks: [{that: x.dim() > 0}]") && !is_kept(&adapter("w.has_value()")));
}
