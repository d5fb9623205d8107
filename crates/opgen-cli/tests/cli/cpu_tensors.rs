//! What `check` refuses of the tensors that an op has on the CPU. `tests/extension` runs those that it accepts.

use crate::support::{FUNCTIONS, Project};

const SOUND: &str = "all_version: [v2.4, v2.10]
custom:
  - func: npu_f(Tensor x, Tensor lengths) -> (Tensor y, Tensor seed)
    op_api: v2.10
    device_check: NoCheck
    gen_opapi:
      new_params: {listed: ToIntArrayRef(lengths)}
      y: {size: x, dtype: x}
      seed: {size: '{1}', dtype: at::kLong, fill: 7, device: at::kCPU}
      exec: aclnnF, x, listed, y
";

fn project(old: &str, new: &str) -> Project {
    assert!(SOUND.contains(old), "{old}");
    let project = Project::empty();
    project.spec(FUNCTIONS, SOUND.replace(old, new));
    project
}

#[test]
fn each_mistake_gives_one_diagnostic() {
    let seed = "{size: '{1}', dtype: at::kLong, fill: 7, device: at::kCPU}";
    let operator = "gen_operator:\n      type: F\n      language: aicpu\n      supports: {x: int64, lengths: int64, y: int64, seed: int64}";
    let as_operator = SOUND.replace("gen_opapi:", operator).replace("      exec: aclnnF, x, listed, y\n", "");
    for (old, new, code, says) in [
        ("    device_check: NoCheck\n", "", "missing-key", "device_check: NoCheck"),
        ("Tensor x, Tensor lengths", "Tensor lengths, Tensor x", "invalid-value", "its first tensor"),
        ("op_api: v2.10", "op_api: all_version", "invalid-value", "v2.4 would trace `seed`"),
        ("listed, y\n", "listed, y, seed\n", "type-mismatch", "`scratch` output"),
        (
            "listed, y\n",
            "listed, y, TensorWrapper{seed.t(), ACL_INT64}\n",
            "type-mismatch",
            "`seed` is on the CPU",
        ),
        ("aclnnF, x, listed, y", "aclnnF", "type-mismatch", "`lengths` is on the CPU"),
        ("{listed: ", "{listed: lengths.clone(), other: ", "type-mismatch", "`listed` is on the CPU"),
        (seed, "{value: 'at::cat({lengths, lengths})'}", "missing-key", "made from `lengths`"),
        ("fill: 7, ", "", "unused-output", "a `fill` or a `value`"),
        ("fill: 7", "fill: 7, format: x", "conflicting-keys", "`device` and `format`"),
        (seed, "{copy_of: x, device: cpu}", "conflicting-keys", "`device` and `copy_of`"),
        ("at::kCPU", "at::kCpu", "invalid-value", "`at::kCPU`?"),
        (SOUND, &as_operator, "conflicting-keys", "no use for `device`"),
        (
            SOUND,
            &as_operator.replace(", fill: 7, device: at::kCPU", ""),
            "conflicting-keys",
            "an operator's inputs",
        ),
    ] {
        let found = project(old, new).diagnostics("");
        let is_it = matches!(&found[..], [only] if only["code"] == code && only.to_string().contains(says));
        assert!(is_it, "{new}: {found:?}");
    }
}

#[test]
fn a_direct_launch_cannot_write_to_the_cpu() {
    let kernel = "source: kernels/f.asc\n      blocks: 1\n      launch: f, x, y, seed";
    let project = project("exec: aclnnF, x, listed, y", kernel);
    project.edit(FUNCTIONS, "gen_opapi", "gen_kernel");
    project.spec("kernels/f.asc", "__global__ __aicore__ void f(GM_ADDR x, GM_ADDR y, GM_ADDR seed) {}\n");
    let found = project.diagnostics("");
    assert!(found.iter().any(|found| found.to_string().contains("`seed` is on the CPU")), "{found:?}");
}

#[test]
fn neither_meta_nor_a_rule_reads_the_values() {
    let project = project("y: {size: x", "y: {size: listed");
    let shown = project.run("show specs --format json").exits(0).json();
    assert!(shown["ops"][0]["no_meta_reason"].as_str().unwrap().contains("values"), "{shown}");
    project.spec("rules.yaml", "rules: [{rule: listing(Tensor t) -> int, is: ToIntArrayRef(t).back()}]\n");
    assert!(project.diagnostics("").iter().any(|found| found.to_string().contains("a rule cannot read")));
}
