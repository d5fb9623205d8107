//! Hand-written C++.

use super::{expect, spec};

const FUNC: &str = "npu_f(Tensor x, int[]? dims) -> Tensor";
const BODY: &str = "at::Tensor npu_f(const at::Tensor& x, c10::optional<at::IntArrayRef> dims) { return x; }";

fn source(text: &str) -> String {
    format!("#> /op_plugin/ops/opapi/F.cpp\nnamespace op_api {{\n{}\n}}\n", text.replace("BODY", BODY))
}

#[test]
fn each_version_needs_a_body() {
    for (text, expected) in [
        ("BODY", ""),
        ("#if VERSION_BETWEEN(V2R1, V2R8)\nBODY\n#else\nBODY\n#endif", ""),
        ("#ifdef SOMETHING\nBODY\n#endif", ""),
        ("at::Tensor npu_f(const at::Tensor& x, Dims dims) {}", ""),
        ("#if VERSION_BETWEEN(V2R8, VERSION_NEWEST) // why\nBODY\n#endif", "`op_api::npu_f` for v2.7"),
        ("#if !VERSION_BETWEEN(V2R9, V2R9) && CURRENT_VERSION < V2R10\nBODY\n#endif", "for v2.9 to v2.10"),
        ("at::Tensor npu_f(const at::Tensor& x, int64_t dim) {}", "missing-body"),
        ("at::Tensor npu_f(const at::Tensor& x, at::OptionalIntArrayRef dims);", "missing-body"),
        ("namespace detail { BODY }", "missing-body"),
    ] {
        expect(&(spec(FUNC, "all_version") + &source(text)), expected);
    }
    expect(&(spec(FUNC, "all_version\n    acl_op: v2.7") + &source("BODY")), "`acl_op::npu_f` for v2.7");
}

#[test]
fn a_body_collides_only_with_its_own_overload_and_versions() {
    let generated =
        spec(FUNC, "[v2.9, newest]\n    gen_opapi:\n      out: {size: x, dtype: x}\n      exec: aclnnF");
    for (text, expected) in [
        ("#if VERSION_BETWEEN(V2R1, V2R8)\nBODY\n#endif", ""),
        ("at::Tensor npu_f(const at::Tensor& x, at::DimnameList dims) {}", ""),
        ("#if VERSION_BETWEEN(V2R1, V2R9)\nBODY\n#endif", "both written here and generated for v2.9"),
    ] {
        expect(&(generated.clone() + &source(text)), expected);
    }
}
