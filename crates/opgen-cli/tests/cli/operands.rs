//! Which types a kernel can be given, and which entries keep op-plugin's text.

use crate::support::unpack;

const EXTENSION: &str = "#> opgen.yaml\ntarget: extension\nnamespace: my_ops\n";

/// Each error, as `line: message; help`.
fn errors(fixture: &str) -> Vec<String> {
    let (project, check) = unpack(fixture.as_bytes());
    let report = project.run(&format!("{check} --format json")).json();
    let found = report["diagnostics"].as_array().unwrap().iter().filter(|found| found["severity"] == "error");
    found.map(|found| format!("{}: {}; {}", found["line"], found["message"], found["help"])).collect()
}

/// An op for each type, of three lines, from line 3 on.
fn specs(types: &[&str], body: &str) -> String {
    let entry = |(number, ty)| {
        format!("  - func: f{number}(Tensor x, {ty} v) -> ()\n    op_api: all_version\n    {body}\n")
    };
    types
        .iter()
        .enumerate()
        .map(entry)
        .fold("all_version: [v2.10]\ncustom:\n".to_owned(), |all, entry| all + &entry)
}

#[test]
fn exec_refuses_what_no_kernel_can_take() {
    let refused = [
        ("int?", "value_or(0)"),
        ("float?", "value_or(0)"),
        ("bool?", "value_or(false)"),
        ("ScalarType?", "value_or(at::kFloat)"),
        ("Device", "leave it out"),
        ("Generator?", "leave it out"),
        ("MemoryFormat?", "leave it out"),
        ("str[]", "one by one"),
        ("int[][]", "one by one"),
    ];
    for (body, line) in [
        ("gen_opapi: {exec: aclnnF}", 3),
        ("gen_opapi: {exec: 'aclnnF, x, v'}", 5),
        ("gen_opapi: {new_params: {alias: v}, exec: 'aclnnF, x, alias'}", 5),
    ] {
        for settings in ["", EXTENSION] {
            let found = errors(&(specs(&refused.map(|(ty, _)| ty), body) + settings));
            assert_eq!(found.len(), refused.len(), "{found:#?}");
            for (number, (error, (ty, help))) in found.iter().zip(refused).enumerate() {
                let is_placed = error.starts_with(&format!("{}: ", line + 3 * number));
                assert!(is_placed && error.contains(&format!("`{ty}`")) && error.contains(help), "{error}");
            }
        }
    }
}

#[test]
fn only_a_package_converts_lists_of_floats() {
    let fixture = specs(&["float[]", "float[]?", "Scalar[]?"], "gen_opapi: {exec: aclnnF}");
    assert_eq!((errors(&fixture).len(), errors(&(fixture + EXTENSION)).len()), (3, 0));
}

#[test]
fn a_forks_operator_with_a_list_of_floats_is_generated_and_its_adapter_raises() {
    let body = "gen_operator: {type: F, supports: {x: float32, y: float32}, y: {size: x, dtype: x}}";
    let (project, _) = unpack(specs(&["float[]"], body).replace("-> ()", "-> Tensor").as_bytes());
    project.run("check specs --format json").exits(0).prints("in a fork the op raises");
    project.run("generate specs --flavor 26.0 --out out").exits(0);
    let adapter = project.read("out/op_plugin/ops/opapi/StructKernelNpuOpApi.cpp");
    assert!(adapter.contains("op-plugin cannot pass v"), "{adapter}");
}

#[test]
fn a_launch_refuses_types_that_opgen_does_not_compute_with() {
    let body =
        "gen_kernel: {source: kernels/k.asc, blocks: 1, new_params: {alias: v}, launch: 'k, x, alias'}";
    for (parameter, accepted) in [("int64_t v", 2), ("GM_ADDR v", 0)] {
        let kernel = format!("#> kernels/k.asc\n__global__ __aicore__ void k(GM_ADDR x, {parameter}) {{}}\n");
        let types = ["Device", "Generator?", "Layout?", "Dimname", "Layout", "DeviceIndex"];
        let found = errors(&(specs(&types, body) + &kernel));
        assert_eq!(found.len(), types.len() - accepted, "{found:#?}");
        assert!(
            found.iter().zip(types).all(|(error, ty)| error.contains(&format!("is a `{ty}`"))),
            "{found:#?}"
        );
    }
}

#[test]
fn a_forks_entry_keeps_its_text_until_it_needs_opgen() {
    let adapter = |dim: &str, more: &str| {
        let body = format!(
            "gen_opapi: {{new_params: {{half: 'x.size(v) / 2 + v', dim: '{dim}'}}, exec: 'aclnnF, x, half, dim'}}{more}"
        );
        let (project, check) = unpack(specs(&["int"], &body).as_bytes());
        project.run(&format!("{} --flavor 26.0 --out out", check.replacen("check", "generate", 1))).exits(0);
        project.read("out/op_plugin/ops/opapi/StructKernelNpuOpApi.cpp")
    };
    for dim in ["0", "(int32_t)-1", "helper(v)", "1.0 / v"] {
        let text = adapter(dim, "");
        assert!(
            text.contains("auto half = x.size(v) / 2 + v;") && !text.to_lowercase().contains("opgen::"),
            "{text}"
        );
    }
    for (dim, more, passed) in [
        ("8 / v", "", "opgen::divide(8, v)"),
        ("helper(8 % v)", "", "opgen::modulo(8, v)"),
        ("x.sizes()[0]", "", "opgen::element(x.sizes(), 0)"),
        ("helper(v)[v]", "", "opgen::element(helper(v), v)"),
        ("x.sizes().back()", "", "opgen::nonempty(x.sizes()).back()"),
        ("*helper(v)", "", "*opgen::present(helper(v))"),
        ("[&] { return 8 / v; }()", "", "return opgen::divide(8, v);"),
        ("v ? -1 : 0", "", "int64_t dim_operand = dim;"),
        ("std::vector<int64_t>{helper(v)}", "", "at::IntArrayRef dim_list = dim;"),
        ("helper(v) ? -1 : 0", "", "opgen::widened(dim)"),
        ("helper(v)", "\n    checks: [{that: v < 9}]", "opgen::widened(dim)"),
    ] {
        let text = adapter(dim, more);
        assert!(
            [passed, "opgen::plus(x.size(v) / 2, v)", "OpgenShapes.h"].iter().all(|part| text.contains(part)),
            "{text}"
        );
    }
}

fn adapter_of(keys: &str) -> String {
    let body = format!("gen_opapi: {{new_params: {{own: \"{keys}\"}}, exec: 'aclnnF, x, v, own'}}");
    let (project, check) = unpack((specs(&["int[]"], &body) + EXTENSION).as_bytes());
    project.run(&format!("{} --out out", check.replacen("check", "generate", 1))).exits(0);
    project.read("out/csrc/adapters.cpp").split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_lambdas_expressions_are_guarded_and_its_declarations_are_not() {
    for (written, guarded) in [
        ("int64_t a[2], *p = a;", "int64_t a[2], *p = a;"),
        ("at::Tensor* t = nullptr; T * u;", "at::Tensor* t = nullptr; T * u;"),
        ("auto n = v[1] * 2;", "auto n = opgen::times(opgen::element(v, 1), 2);"),
        ("if (v[0] <= 1) f(v[1]);", "if (opgen::element(v, 0) <= 1) f(opgen::element(v, 1));"),
        ("if (x.dim()) *p = 1;", "if (x.dim()) *opgen::present(p) = 1;"),
        ("n *= 2;", "opgen::update<'*'>(n, 2);"),
        ("return (v[0]);", "return (opgen::element(v, 0));"),
        ("return [=] { return v[0]; }();", "return [=] { return opgen::element(v, 0); }();"),
    ] {
        let adapter = adapter_of(&format!("[&] {{ {written} }}()"));
        assert!(adapter.contains(guarded), "{adapter}");
    }
}

#[test]
fn the_sizes_of_a_temporary_tensor_are_copied_or_reported() {
    assert!(
        adapter_of("x.t().sizes()").contains("auto own = opgen::concrete(opgen::Shape(x.t().sym_sizes()));")
    );
    for (size, dangles) in [
        ("x.sum(0).sizes()", true),
        ("(x * x).strides().slice(1)", true),
        ("std::get<0>(x.max(0)).sizes()", true),
        ("x.sum(0).sizes().vec()", false),
        ("helper() ? v.value().sizes() : v.value_or(x).sizes()", false),
    ] {
        let body = format!("gen_opapi: {{new_params: {{own: '{size}'}}, exec: 'aclnnF, x, v, own'}}");
        let (project, check) = unpack(specs(&["Tensor?"], &body).as_bytes());
        let report = project.run(&format!("{check} --format json")).json().to_string();
        assert_eq!(report.contains("give the tensor a name"), dangles, "{report}");
    }
}
