//! No name of a spec is captured by a macro, a helper, or a name of opgen's: it is renamed, or reported.

use crate::support::{ADAPTERS, FUNCTIONS, Project, joined};

const PACKAGE: &str = "target: extension\nnamespace: odd\n";

fn project(settings: &str, entries: &[&str]) -> Project {
    let project = Project::empty();
    let entries: String =
        entries.iter().map(|entry| format!("  - {{op_api: all_version, {entry}}}\n")).collect();
    project.spec(FUNCTIONS, format!("all_version: [v2.10]\ncustom:\n{entries}"));
    project.spec("opgen.yaml", settings);
    project
}

fn errors(project: &Project) -> Vec<String> {
    let errors = project.diagnostics("").into_iter().filter(|found| found["severity"] == "error");
    errors.map(|error| error["code"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_variable_is_kept_clear_of_the_launch_macro() {
    let entry = "func: 'executor(Tensor executor, int workspace_size, int workspace_size_) -> Tensor', gen_opapi: \
        {new_params: {call: workspace_size + 1}, snapshot: {size: executor, dtype: executor}, \
        exec: 'aclnnA, executor, workspace_size, workspace_size_, call, snapshot'}";
    let adapters = joined(&project("", &[entry]).generate(""), ADAPTERS);
    for line in [
        "at::Tensor executor(const at::Tensor& executor_, int64_t workspace_size_2, int64_t workspace_size_)",
        "auto call_ = workspace_size_2 + 1;",
        "EXEC_NPU_CMD(aclnnA, executor_, workspace_size_2, workspace_size_, call_, snapshot_);",
    ] {
        assert!(adapters.contains(line), "{adapters}");
    }
}

#[test]
fn a_constant_that_a_fork_defines_twice_is_settled_only_where_it_is_named() {
    for (arguments, size, expected) in [
        ("Tensor x", "c10::SmallVector<int64_t, SIZE>{2}", &["using op_infer::SIZE;"][..]),
        ("Tensor x", "c10::SmallVector<int64_t, N>{2}", &["using op_infer::N;"]),
        ("Tensor x, int N", "c10::SmallVector<int64_t, op_infer::SIZE>{N}", &[]),
    ] {
        let entry = format!(
            "func: 'f({arguments}) -> Tensor', gen_opapi: {{out: {{size: '{size}', dtype: x}}, exec: aclnnF}}"
        );
        let adapters = joined(&project("", &[&entry]).generate(""), ADAPTERS);
        let settled: Vec<&str> =
            adapters.lines().filter(|line| line.starts_with("using op_infer::")).collect();
        assert_eq!(settled, expected, "{adapters}");
    }
}

#[test]
fn a_wrappers_defaults_use_the_packages_name_for_torch() {
    let entry = "func: 'f(Tensor x, ScalarType dtype=float, Layout layout=strided) -> Tensor'";
    let files = project(PACKAGE, &[entry]).generate("");
    let module = &files["odd/__init__.py"];
    assert!(
        module.contains("def f(x, dtype=_opgen_torch.float32, layout=_opgen_torch.strided):"),
        "{module}"
    );
}

#[test]
fn what_cannot_be_renamed_is_reported() {
    let hiding = "func: 'f(Tensor x, int SIZE) -> Tensor', gen_opapi: \
        {out: {size: 'c10::SmallVector<int64_t, SIZE>{2}', dtype: x}, exec: aclnnF}";
    let hiding_op = "func: 'N(Tensor x) -> Tensor', gen_opapi: \
        {out: {size: 'c10::SmallVector<int64_t, N>{2}', dtype: x}, exec: aclnnF}";
    for (settings, entry, code) in [
        ("", "func: 'f(Tensor x, int errno) -> Tensor'", "invalid-name"),
        ("", "func: 'alloca(Tensor x) -> Tensor'", "invalid-name"),
        ("", "func: 'utils(Tensor x) -> Tensor'", "invalid-name"),
        ("", hiding, "duplicate-name"),
        (PACKAGE, hiding_op, "duplicate-name"),
        (PACKAGE, "func: 'name(Tensor x) -> Tensor'", "invalid-name"),
        (PACKAGE, "func: 'f.overloads(Tensor x) -> Tensor'", "invalid-name"),
        (PACKAGE, "func: 'f(Tensor x, int linux) -> Tensor'", "invalid-name"),
        ("target: extension\nnamespace: random\n", "func: 'f(Tensor x) -> Tensor'", "invalid-name"),
        ("target: extension\nnamespace: unix\n", "func: 'f(Tensor x) -> Tensor'", "invalid-name"),
        (
            "target: extension\nnamespace: lambda\npackage: ops\n",
            "func: 'f(Tensor x) -> Tensor'",
            "invalid-name",
        ),
    ] {
        assert_eq!(errors(&project(settings, &[entry])), [code], "{settings}{entry}");
    }
    let sound = "func: 'index(Tensor x, int BLOCK_SIZE, int N, int alloca, int time) -> Tensor'";
    assert!(errors(&project("", &[sound])).is_empty() && errors(&project(PACKAGE, &[sound])).is_empty());
}

#[test]
fn in_a_formula_grad_is_the_incoming_gradient() {
    let weigh = "weigh(Tensor grad, Tensor x) -> Tensor";
    let with_formula = |settings| {
        let project = project(settings, &[&format!("func: '{weigh}'")]);
        project.spec(
            "derivatives.yaml",
            format!("backward: [{{name: '{weigh}', grad: grad * x, version: v2.10}}]"),
        );
        project
    };
    let autograd = &with_formula(PACKAGE).generate("")["csrc/autograd.cpp"];
    assert!(autograd.contains("const auto grad = step.grad(0);") && !autograd.contains("saved_grad"));
    // torch_npu's build would declare both.
    assert_eq!(errors(&with_formula("")), ["duplicate-name"]);
}

#[test]
fn a_reference_reads_arguments_by_their_names() {
    for (arguments, reference, parameters) in [
        ("Tensor x, int len", "x * len", "x, len"),
        ("Tensor x, int len", "x * len_ * len(x)", "x, len_"),
        ("Tensor x, int max", "x * max(max_, 1)", "x, max_"),
        ("Tensor torch, int lambda, int lambda_", "torch.ones(lambda__)", "torch_, lambda__, lambda_"),
    ] {
        let entry = format!("func: 'f({arguments}) -> Tensor', reference: '{reference}'");
        let references = &project(PACKAGE, &[&entry]).host_files()["opgen_references.py"];
        assert!(references.contains(&format!("def f_reference({parameters}):")), "{references}");
    }
}

#[test]
fn a_wrapper_calls_only_what_is_declared() {
    let own = "func: 'f(Tensor x, int n=1) -> Tensor'";
    assert!(errors(&project("", &[own, "func: 'g(Tensor x) -> Tensor', impl_name: f"])).is_empty());
    for other in ["func: 'g(Tensor x) -> Tensor', impl_name: h", "func: 'g(int n) -> Tensor', impl_name: f"] {
        assert_eq!(errors(&project("", &[own, other])), ["invalid-value"], "{other}");
    }
    assert_eq!(errors(&project("", &[own, "func: 'f.short(Tensor x) -> Tensor'"])), ["duplicate-entry"]);
    let conflicting = "func: 'g(Tensor x, int n) -> int', impl_name: f";
    assert_eq!(errors(&project(PACKAGE, &[own, conflicting])), ["duplicate-entry"]);
}

#[test]
fn a_default_means_to_cpp_what_it_does_to_torch() {
    let files = project(PACKAGE, &["func: 'f(int a=010, int b=-08) -> Tensor'"]).generate("");
    assert!(files["csrc/ops.h"].contains("f(int64_t a = 10, int64_t b = -8);"));
    for argument in ["float v=1e400", "bool[2] v=1", "Device v=\"banana\"", "ScalarType v=99", "complex v=1"]
    {
        let entry = format!("func: 'f({argument}) -> Tensor'");
        assert_eq!(errors(&project(PACKAGE, &[&entry])), ["invalid-default"], "{argument}");
    }
}
