//! `opgen import --aclnn`: an entry with a kernel's own order and types, and a gap for all else.

use crate::support::{FUNCTIONS, Project};

const IMPORT: &str = "import --aclnn aclnnRowPackV2 --cann-include cann";

fn with_header(parameters: &str) -> Project {
    let project = Project::empty();
    let declare = |parameters| {
        format!(
            "ACLNN_API aclnnStatus aclnnRowPackV2GetWorkspaceSize({parameters},\n uint64_t *size, aclOpExecutor **executor);\n"
        )
    };
    project.write("cann/aclnnop/aclnn_row_pack_v2.h", declare(parameters));
    project.write("cann/a/experimental/draft.h", declare("int64_t only"));
    project
}

#[test]
fn once_its_gaps_are_filled_the_entry_suits_the_header() {
    let project = with_header(
        "const aclTensor *gradOutput, aclTensor *x, aclTensor *stateRef, const aclTensor *biasOptional, float eps, double limit, \
         int8_t cubeMathType, uint64_t seed, char *roundMode, aclDataType dstType, const aclIntArray *dimsOptional, \
         const aclTensor *yOut, aclTensor *scaleOutOptional",
    );
    project.run(&format!("{IMPORT} --into specs")).exits(0).says("row_pack_v2");
    let text = project.read(&format!("specs/{FUNCTIONS}"));
    for expected in [
        "row_pack_v2(Tensor grad_output, Tensor x, Tensor(a!) state, Tensor? bias, float eps, float limit, int cube_math_type, \
         int seed, str round_mode, ScalarType dst_type, int[]? dims=None) -> (Tensor y_out, Tensor scale_out)",
        "scale_out: {size: TODO, dtype: TODO, when: TODO}",
        "aclnnRowPackV2, grad_output, x, state, bias, static_cast<float>(eps), limit, static_cast<int8_t>(cube_math_type), seed, \
         round_mode, dst_type, dims, y_out, scale_out",
    ] {
        assert!(text.contains(expected), "{text}");
    }
    let codes: Vec<_> = project.diagnostics("").iter().map(|found| found["code"].clone()).collect();
    assert_eq!(codes, ["unfinished", "unfinished"]);
    assert!(project.generate("").values().all(|file| !file.contains("TODO")));
    project.run(&format!("{IMPORT} --into specs")).exits(0).says("nothing was imported");

    project.spec(FUNCTIONS, text.replace("when: TODO", "when: bias").replace("TODO", "x"));
    project.run("check specs --cann-include cann --deny-warnings").exits(0);
}

#[test]
fn what_no_argument_can_be_is_a_gap() {
    let project = with_header(
        "const aclTensorList *xs, void *, const aclFloatArray *scales, bool float_, aclTensorList *exec",
    );
    let printed = project.run(IMPORT).exits(0).stdout;
    assert!(printed.contains("npu_row_pack_v2(Tensor[] xs, bool float_) -> Tensor[]"), "{printed}");
    assert!(printed.contains("aclnnRowPackV2, xs, TODO, TODO, float_, exec_tensor"), "{printed}");
    assert!(printed.contains("exec_tensor: {for: TODO, size: TODO, dtype: TODO}"), "{printed}");
    project.spec(FUNCTIONS, "all_version: [v2.10]\n");
    project.run(&format!("{IMPORT} --into specs")).exits(0);
    assert_eq!(project.diagnostics("").len(), 3);
}

#[test]
fn a_kernel_that_no_header_has_writes_nothing() {
    let project = with_header("const aclTensor *x, aclTensor *out");
    project
        .run("import --aclnn aclnnRowPakV2 --cann-include cann --into specs")
        .exits(2)
        .says("did you mean `aclnnRowPackV2`");
    project.run("import --aclnn aclnnRowPackV2 --into specs").exits(2).says("--cann-include");
    assert!(project.files("").keys().all(|path| path.starts_with("cann/")));
}
