//! `exec` against aclnn headers.

use super::{expect, spec};
use crate::support::unpack;

const FUNC: &str = "npu_f(Tensor x, Tensor? y, float p, int k, int[] dims, str mode) -> Tensor";

fn header(kernel: &str, parameters: &str) -> String {
    format!(
        "#> cann/aclnnop/{kernel}.h\n#ifdef __cplusplus\nextern \"C\" {{\n#endif\n\
         /* aclnnStatus {kernel}GetWorkspaceSize(int, int, int); */\n\
         ACLNN_API aclnnStatus {kernel}GetWorkspaceSize({parameters}, uint64_t *size, aclOpExecutor **executor);\n\
         #ifdef __cplusplus\n}}\n#endif\n"
    )
}

fn launch(func: &str, exec: &str, more: &str) -> String {
    spec(
        func,
        &format!("all_version\n    gen_opapi:\n      out: {{size: x, dtype: x}}\n      exec: {exec}{more}"),
    )
}

#[test]
fn each_operand_has_the_declared_kind() {
    let locals = "\n      new_params: {narrow: 'static_cast<float>(p)', same: narrow, opaque: 'helper(p, k, dims, mode, y)'}";
    for (operand, parameter, expected) in [
        ("y", "const aclTensor *y", ""),
        ("dims", "const aclIntArray* dims", ""),
        ("mode", "char *mode", ""),
        ("k", "int64_t k", ""),
        ("k", "int32_t k", "`k` is an integer of 64 bits, and `aclnnF` takes `int32_t k`"),
        ("(int32_t)k", "int32_t k", ""),
        ("(int32_t)k", "int64_t k", "is an integer of 32 bits"),
        ("static_cast<int8_t>(k)", "int k", "is an integer of 8 bits"),
        ("-1", "int64_t k", ""),
        ("-1", "int8_t k", ""),
        ("300", "int8_t k", "is an integer of 64 bits"),
        ("TensorWrapper{x, ACL_HIFLOAT8}", "const aclTensor *x", ""),
        ("make_wrapper(y, k)", "int64_t k", "is a tensor"),
        ("c10_npu::GetAclDataType(k)", "aclDataType type", ""),
        ("c10_npu::GetAclDataType(k)", "double type", "is a dtype"),
        ("x.unbind(0)", "const aclTensor *x", "is a list of tensors"),
        ("p * 2", "double p", ""),
        ("same", "const float p", ""),
        ("0.5f * k", "float p", ""),
        ("opaque", "float p", ""),
        ("k", "SomeEnum k", ""),
        ("p", "float p", "`p` is a `double`, and `aclnnF` takes `float p`"),
        ("same", "double p", "`same` is a `float`"),
        ("1", "double p", "`1` is an integer"),
        ("p", "const aclScalar* p", "takes `const aclScalar* p`"),
        ("y", "const aclTensorList* y", "`y` is a tensor"),
        ("p, k", "double p", "takes 3 arguments, and is given 4"),
    ] {
        let declared = header("aclnnF", &format!("const aclTensor* x, {parameter}, aclTensor* out"));
        expect(&(launch(FUNC, &format!("aclnnF, x, {operand}, out"), locals) + &declared), expected);
    }
}

#[test]
fn implied_operands_and_scalar_kernels_are_checked_for_either_target() {
    let pair = "npu_f(Tensor x, Tensor y) -> Tensor";
    let tensors = "const aclTensor* x, const aclTensor* y, aclTensor* out";
    let scalar = launch(pair, "aclnnF", "\n      cpu_scalar_op: [{param: y, exec: aclnnFs}]")
        + &header("aclnnF", tensors);
    expect(&(scalar.clone() + &header("aclnnFs", &tensors.replace("aclTensor* y", "aclScalar* y"))), "");
    expect(&(scalar + &header("aclnnFs", tensors)), "`y` is a `Scalar`, and `aclnnFs` takes");
    let extension = "#> opgen.yaml\ntarget: extension\nnamespace: my_ops\n";
    expect(
        &(launch(pair, "aclnnF", "") + extension + &header("aclnnF", "aclTensor* x")),
        "takes 1 argument, and is given 3",
    );
}

#[test]
fn of_several_declarations_any_but_a_draft_will_do() {
    let spec = launch("npu_f(Tensor x) -> Tensor", "aclnnF", "");
    let declared = |folder: &str, parameters| header("aclnnF", parameters).replace("aclnnop", folder);
    let (right, wrong) = ("aclTensor* x, aclTensor* out", "aclTensor* x");
    expect(&(spec.clone() + &declared("a", wrong) + &declared("b", right)), "");
    expect(&(spec.clone() + &declared("experimental", wrong) + &declared("math", right)), "");
    expect(&(spec.clone() + &declared("experimental", right) + &declared("math", wrong)), "takes 1 argument");
    expect(&(spec + &declared("experimental", wrong)), "takes 1 argument");
}

#[test]
fn kernels_without_a_header_are_counted_and_a_wrong_folder_is_refused() {
    let fixture = launch("npu_f(Tensor x) -> Tensor", "aclnnFormV3", "") + &header("aclnnFormV2", "int a");
    let (project, check) = unpack(fixture.as_bytes());
    project.run(&format!("{check} --deny-warnings")).exits(0).says("the headers declare 0 of 1 kernel");
    project.write("other/acl.h", "int aclInit();");
    project.run(&format!("{check} --cann-include other")).exits(2).says("no header under other");
    project.run(&format!("{check} --cann-include absent")).exits(2).says("absent is not a folder");
}

#[test]
fn every_call_of_every_alternative_is_checked() {
    let exec = "\n        - when: k > 0\n          call: aclnnG, x, y, p, dims, mode, out\n        - call: ['aclnnG, x, out', 'aclnnF, x, k, out']";
    let headers = header("aclnnF", "const aclTensor *x, double k, aclTensor *out");
    let (project, check) = unpack((launch(FUNC, exec, "") + &headers).as_bytes());
    project.run(&check).says("`k` is an integer of 64 bits, and `aclnnF` takes `double k`");
}
