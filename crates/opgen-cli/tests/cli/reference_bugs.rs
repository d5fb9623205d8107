//! Specs that op-plugin's Python generator crashes on, or turns into the wrong C++.

use crate::support::{ADAPTERS, FUNCTIONS, Project, joined};

fn project(entries: &str) -> Project {
    let project = Project::empty();
    project.spec(FUNCTIONS, format!("all_version: [v2.1, v2.2, v2.10]\ncustom:\n{entries}"));
    project.spec("opgen.yaml", "shards: 1");
    project
}

fn entry(schema: &str, adapter: &str) -> String {
    format!("  - func: {schema}\n    op_api: all_version\n    gen_opapi: {{{adapter}}}\n")
}

/// The adapters, which have to hold `parts` in this order, however they are spaced.
#[track_caller]
fn adapters_with(entries: &str, parts: &[&str]) -> String {
    let adapters = joined(&project(entries).generate(""), ADAPTERS);
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    parts.iter().fold(squeezed(&adapters), |rest, part| match rest.split_once(&squeezed(part)) {
        Some((_, rest)) => rest.to_owned(),
        None => panic!("no {part:?} in its place in:\n{adapters}"),
    });
    adapters
}

const LIKE_X: &str = "y: {size: x, dtype: x}, exec: aclnnF";

#[test]
fn versions_are_matched_whole_and_ranges_end() {
    for (versions, served) in [("[v2.1, v2.2]", [true, true, false]), ("v2.10", [false, false, true])] {
        let project = project(&entry("f(Tensor x) -> Tensor", LIKE_X).replace("all_version", versions));
        let has_adapter =
            |torch| joined(&project.generate(&format!("--torch {torch}")), ADAPTERS).contains("aclnnF");
        assert_eq!(["2.1", "2.2", "2.10"].map(has_adapter), served, "{versions}");
    }
}

#[test]
fn named_outputs_are_returned_in_the_schemas_order() {
    let entry = entry("f(Tensor x) -> (Tensor y, Tensor z)", &format!("z: {{size: x, dtype: x}}, {LIKE_X}"));
    adapters_with(&entry, &["make_tuple(std::move(y), std::move(z))"]);
}

#[test]
fn an_op_needs_no_tensor_argument() {
    let entry = entry("f(int n) -> Tensor", "y: {size: '{n}', dtype: 'at::kFloat'}, exec: aclnnF");
    let entry = entry + "    acl_op: all_version\n";
    adapters_with(&entry, &["EXEC_NPU_CMD(aclnnF, n, y)"]);
    let wrappers = joined(&project(&entry).generate(""), "op_plugin/OpInterface");
    assert!(wrappers.contains("op_api::f(n)") && !wrappers.contains("if ()"), "{wrappers}");
}

#[test]
fn a_list_of_optional_tensors_is_passed_on() {
    let entry = entry("f(Tensor x, Tensor?[] indices) -> Tensor", LIKE_X);
    adapters_with(
        &entry,
        &[
            "const c10::List<c10::optional<at::Tensor>>& indices",
            "opgen::items<at::Tensor>(indices)",
            "(aclnnF, x, indices_list, y)",
        ],
    );
}

#[test]
fn an_in_place_op_may_return_nothing() {
    let entry = entry("f_(Tensor(a!) self) -> ()", "exec: aclnnInplaceF");
    adapters_with(&entry, &["void f_(at::Tensor& self)", "EXEC_NPU_CMD(aclnnInplaceF, self);", "return;"]);
}

#[test]
fn two_ops_can_inherit_from_one() {
    let entries = [
        entry("f.out(Tensor x, *, Tensor(a!) y) -> Tensor(a!)", LIKE_X),
        entry("f(Tensor x) -> Tensor", "structured_inherit: f.out"),
        entry("g(Tensor x) -> Tensor", "structured_inherit: f.out"),
    ];
    let adapters = adapters_with(&entries.concat(), &["at::Tensor g(const at::Tensor& x)"]);
    assert_eq!(adapters.matches("EXEC_NPU_CMD(aclnnF, x, y)").count(), 3);
}

#[test]
fn a_yaml_boolean_is_a_cpp_boolean() {
    let adapter = "new_params: {a: true, b: False}, y: {size: x, dtype: x}, exec: 'aclnnF, x, a, b, y'";
    adapters_with(&entry("f(Tensor x) -> Tensor", adapter), &["a = true;", "b = false;"]);
}

#[test]
fn each_scalar_kernel_reads_only_its_own_tensor() {
    let kernels = "cpu_scalar_op: [{param: x, exec: aclnnLeft}, {param: w, exec: aclnnRight}]";
    let entry = entry("f(Tensor x, Tensor w) -> Tensor", &format!("{kernels}, {LIKE_X}"));
    let parts = ["x.item()", "(aclnnLeft, x_scalar, w, y)", "w.item()", "(aclnnRight, x, w_scalar, y)"];
    assert_eq!(adapters_with(&entry, &parts).matches(".item()").count(), 2);
}

#[test]
fn two_outputs_with_names_declare_no_local_twice() {
    let adapter = "y: {size: x, dtype: x, name: 'x, w'}, z: {size: x, dtype: x, name: 'w, x'}, exec: aclnnF";
    let entry = entry("f(Tensor x, Tensor w) -> (Tensor, Tensor)", adapter);
    let adapters =
        adapters_with(&entry, &["propagate_names_if_nonempty(y,", "propagate_names_if_nonempty(z,"]);
    let mut locals: Vec<_> =
        adapters.lines().filter_map(|line| line.split_once(" = ")?.0.rsplit(' ').next()).collect();
    locals.sort_unstable();
    assert!(locals.windows(2).all(|pair| pair[0] != pair[1]), "{adapters}");
}

#[test]
fn a_version_that_is_not_listed_is_refused() {
    let project = project(&entry("f(Tensor x) -> Tensor", LIKE_X));
    project.run("generate specs --torch 2.5").exits(1).says("unknown-version");
    assert!(!project.path("generated").exists());
}
