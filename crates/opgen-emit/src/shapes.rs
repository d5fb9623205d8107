//! The header behind opgen's own expressions and keys, with the spec's rules.

use memchr::memmem;
use serde::Serialize;

use crate::fold::{Language, fold};
use crate::output::{Build, Layout};
use crate::{File, Result, cpp};

const OPERANDS: &str = "opgen/operands.h";

/// Words by which code shows that it needs torch_npu's dtype codes, its wrappers, or its view of the machine.
#[rustfmt::skip]
const NPU_WORDS: &[&str] = &[
    "ACL_", "aclDataType", "GetAclDataType", "GetATenDType", "c10_npu::DType", "convert_to_scalar_type",
    "convert_to_acl_data_type", "TensorWrapper", "TensorListWrapper", "make_wrapper", "FP4_IN_INT8", "SocVersion",
    "IsAclnnOnly", "check_aclnn_kernel_available", "IsGteCANNVersion", "is_gte_cann_version", "_npu_format",
    "nz_format(", "apply_tensor_with_format", "check_and_get_group_size",
];
const RESOURCE_WORDS: &[&str] = &["_core_count(", "ub_size("];
const RANDOM_WORDS: &[&str] = &["opgen::philox", "NPUGeneratorImpl"];

#[derive(Serialize)]
struct View {
    rules: Vec<String>,
}

/// Whether a fork's adapter needs the header. op-plugin's own leave out the last two.
pub(crate) fn is_needed_by(adapter: &str) -> bool {
    ["opgen::", "IsGteCANNVersion", "native::get_npu_format"]
        .iter()
        .chain(RESOURCE_WORDS)
        .any(|word| adapter.contains(word))
}

/// `files` are the project's others. The header also brings in what they turn out to need.
pub(crate) fn header(build: &Build<'_, '_>, path: &str, files: &[File]) -> Result<File> {
    let rules = build.context.spec.rules.iter().map(|rule| fold(&cpp::rule(rule), Language::Cpp)).collect();
    let text = build.render("common/shapes.h.j2", &View { rules })?;
    let in_fork = matches!(build.layout, Layout::Fork);
    let is_reader = |file: &&File| match in_fork {
        true => file.includes().any(|included| included == path),
        false => file
            .path
            .strip_prefix("csrc/")
            .is_some_and(|name| !name.starts_with("hand_written/") && !name.starts_with("kernels/")),
    };
    let code: Vec<&[u8]> =
        files.iter().filter(is_reader).map(|file| &file.bytes[..]).chain([text.as_bytes()]).collect();
    let mentions = |words: &[&str]| {
        words.iter().any(|word| code.iter().any(|code| memmem::find(code, word.as_bytes()).is_some()))
    };
    let needed = [
        (OPERANDS, true),
        ("opgen/results.h", true),
        (if in_fork { "opgen/fork_npu.h" } else { "opgen/npu.h" }, mentions(NPU_WORDS)),
        ("opgen/fork_calls.h", !matches!(build.layout, Layout::Package(_))),
        ("opgen/resources.h", mentions(RESOURCE_WORDS)),
        ("opgen/random.h", mentions(RANDOM_WORDS)),
    ];
    // They are included here, whatever template a user has put in the place of this one.
    let includes = needed
        .iter()
        .filter(|(_, is_needed)| *is_needed)
        .map(|(header, _)| format!("#include \"{header}\"\n"));
    let includes: String = includes.filter(|line| !text.contains(line)).collect();
    let gap = if includes.is_empty() { "" } else { "\n" };
    Ok(File::new(path, &[&includes, gap, &text].concat()))
}
