//! `gen_kernel`: what is refused, and what the launcher and the build files say. The Python tests run them.

use crate::support::{FUNCTIONS, Project};

const SPEC: &str = "\
all_version: [v2.7]
custom:
  - func: scale(Tensor x, Tensor[] more, Tensor? bias, float factor, int? limit, str mode) -> Tensor
    op_api: all_version
    gen_kernel:
      y: {size: x, dtype: x}
      source: kernels/scale.asc
      blocks: 8
      workspace: 64
      tiling: {length: x.numel(), tail.length: 3}
      launch: scale<half>, x, bias, y, workspace, factor, tiling
";

const SOURCE: &str = r#"#include "kernel_operator.h"
#include "shared/tiling.h"
namespace ours {
template <typename T>
__global__ __vector__ void scale(const __gm__ T* x, __gm__ T* bias, __gm__ T* y, GM_ADDR scratch, T scale, Tiling tiling) {}
}
"#;

const HEADER: &str = "#pragma once
using Length = uint32_t;
constexpr int kRank = 2;
struct Tail { uint8_t length; };
struct Tiling { Length length; Tail tail; int unroll = 2; int steps[kRank * 2] = {}; };
";

fn project() -> Project {
    let project = Project::empty();
    project.spec(FUNCTIONS, SPEC);
    // The op has spare arguments, for the mistakes below to pass.
    project.spec("opgen.yaml", "allow: unused-argument\n");
    project.spec("kernels/scale.asc", SOURCE);
    project.spec("kernels/shared/tiling.h", HEADER);
    project.spec("kernels/unused.asc", b"\xef\xbb\xbf\xff\x00\xfe");
    project
}

#[test]
fn a_launcher_rebuilds_the_kernels_own_types() {
    let files = project().generate("");
    let launcher = &files["op_plugin/kernels/launchers/scale.asc"];
    for line in [
        "namespace ours {",
        "float scale_,",
        "uint8_t tiling_tail_length)",
        "tiling.tail.length = tiling_tail_length;",
        "scale<half><<<blocks, nullptr, stream>>>(",
        "static_cast<half>(scale_)",
    ] {
        assert!(launcher.contains(line), "no {line:?} in:\n{launcher}");
    }
    assert!(
        files["op_plugin/kernels/CMakeLists.txt"]
            .contains(r#"DEPENDS "sources/scale.asc" "sources/shared/tiling.h")"#)
    );
    assert!(!files.contains_key("op_plugin/kernels/sources/unused.asc"));
}

#[test]
fn each_mistake_gives_one_diagnostic() {
    let (source, header) = ("kernels/scale.asc", "kernels/shared/tiling.h");
    let mistakes = [
        (FUNCTIONS, "scale.asc", "scael.asc", "there is no file `kernels/scael.asc`"),
        (FUNCTIONS, "kernels/scale.asc", "kernels/../../scale.asc", "is not in `kernels/`"),
        (FUNCTIONS, "kernels/scale.asc", "/kernels/scale.asc", "is not in `kernels/`"),
        (FUNCTIONS, "scale.asc", "unused.asc", "has no `__global__` function"),
        (FUNCTIONS, "scale<half>", "scale", "takes 1 template argument"),
        (FUNCTIONS, "scale<half>", "scale<half, 2>", "takes 1 template argument"),
        (FUNCTIONS, ", factor, tiling", ", tiling", "takes 6 arguments, and is given 5"),
        (FUNCTIONS, ", factor, tiling", ", factor, tiling, 1", "takes 6 arguments, and is given 7"),
        (FUNCTIONS, "x, bias, y", "x, bais, y", "`bais` is not an argument"),
        (FUNCTIONS, "x, bias, y", "x, factor, y", "`bias` takes a tensor, but `factor` is a `float`"),
        (FUNCTIONS, "x, bias, y", "x, more, y", "`more` is a `Tensor[]`"),
        (FUNCTIONS, "x, bias, y", "y, bias, x", "`x` points to `const`"),
        (FUNCTIONS, "x, bias, y", "x, nullptr, more[0]", "`y` is never passed"),
        (FUNCTIONS, "workspace, factor", "workspace, x", "takes a `half`, but `x` is a `Tensor`"),
        (FUNCTIONS, "workspace, factor", "workspace, limit", "`limit` is an `int?`"),
        (FUNCTIONS, "workspace, factor", "workspace, mode", "`mode` is a `str`"),
        (FUNCTIONS, "workspace, factor", "nullptr, factor", "never passes `workspace`"),
        (FUNCTIONS, "      workspace: 64\n", "", "has no such key"),
        (FUNCTIONS, "factor, tiling", "factor, 1", "takes a `Tiling`"),
        (FUNCTIONS, "{length: x.numel()", "{length: factor", "takes a `uint32_t`, but `factor` is a `float`"),
        (FUNCTIONS, "{length: x.numel()", "{length: -1", "cannot hold -1"),
        (FUNCTIONS, "tail.length: 3", "tail.length: 256", "cannot hold 256"),
        (FUNCTIONS, "{length", "{lenght", "has no field `lenght`"),
        (FUNCTIONS, ", tail.length: 3", "", "gives no value for `tail.length`"),
        (FUNCTIONS, "blocks: 8", "blocks: 0", "from 1 to 65535"),
        (
            FUNCTIONS,
            "y: {size: x,",
            "new_params: {n: ub_size()}\n      y: {size: '{n}',",
            "cannot depend on `ub_size()`",
        ),
        (FUNCTIONS, "blocks: 8", "blocks: x", "expected"),
        (FUNCTIONS, "launch: ", "launch:\n        flaot16: ", "`flaot16` is not a dtype"),
        (FUNCTIONS, "    gen_kernel", "    soc: [ascend310b]\n    gen_kernel", "bisheng does not compile"),
        (FUNCTIONS, "    gen_kernel", "    soc: [ascend910c]\n    gen_kernel", "ascend910c"),
        (FUNCTIONS, "    gen_kernel", "    meta: {}\n    gen_kernel", "both `meta` and `gen_kernel`"),
        (FUNCTIONS, "workspace, factor, tiling", "tiling, factor, tiling", "`scratch` takes a tensor"),
        (FUNCTIONS, "blocks: 8", "blocks: 8\n      strided: [x, biass]", "passes no tensor `biass`"),
        (FUNCTIONS, "blocks: 8", "blocks: 8\n      strided: x\n      nz: x", "`x` is"),
        (FUNCTIONS, "blocks: 8", "blocks: 8\n      includes: include", "there is no folder `include`"),
        (FUNCTIONS, "blocks: 8", "blocks: 8\n      defines: [-DWIDE]", "`-DWIDE` is not a macro's name"),
        (FUNCTIONS, "blocks: 8", "blocks: 8\n      defines: {A: \"1\\n2\"}", "does not end with its line"),
        (FUNCTIONS, "blocks: 8", "blocks: 8\n      flags: -O2;ls", "cannot hold ';'"),
        (FUNCTIONS, "tail.length: 3", "tail.length: [3]", "is not an array"),
        (
            FUNCTIONS,
            "tail.length: 3",
            "tail.length: 3, steps: [1, 2, 3, 4, 5]",
            "holds 4 items, and is given 5",
        ),
        (FUNCTIONS, "tail.length: 3", "tail.length: 3, 'steps[4]': 1", "has no field `steps[4]`"),
        (FUNCTIONS, "tail.length: 3", "tail.length: 3, steps: more", "but `more` is a `Tensor[]`"),
        (source, "__global__ ", "", "has no `__global__` function"),
        (source, "T scale", "Mode scale", "cannot make a `Mode`"),
        (header, "uint8_t length", "uint8_t length[2]", "takes a list of `uint8_t`"),
        (header, "using Length = uint32_t", "using Length = Length", "is not a number"),
    ];
    for (file, old, new, message) in mistakes {
        let project = project();
        project.edit(file, old, new);
        let found: Vec<_> =
            project.diagnostics("").iter().map(|found| found["message"].to_string()).collect();
        assert!(matches!(&found[..], [only] if only.contains(message)), "{new:?} gives {found:?}");
    }
}

#[test]
fn arguments_that_no_part_of_a_launch_reads_are_reported() {
    let project = project();
    project.spec("opgen.yaml", "deny: unused-argument\n");
    project.edit(FUNCTIONS, "blocks: 8", "blocks: limit.value_or(8)");
    let found: Vec<_> = project.diagnostics("").iter().map(|found| found["message"].clone()).collect();
    assert_eq!(found, ["`more` is never used", "`mode` is never used"]);
}

#[test]
fn two_sources_cannot_share_a_library() {
    let project = project();
    let entry = SPEC.split_once("custom:\n").unwrap().1;
    project.spec(
        FUNCTIONS,
        format!("{SPEC}{}", entry.replace("func: scale", "func: other").replace("scale.asc", "scale.cpp")),
    );
    project.spec("kernels/scale.cpp", SOURCE);
    project.run("check specs").exits(1).says("would both be built as `scale`");
}

#[test]
fn editing_a_kernel_changes_only_its_copy() {
    let project = project();
    let before = project.generate("");
    project.edit("kernels/scale.asc", "tiling) {}", "tiling) { return; }");
    let changed: Vec<_> = project
        .generate("")
        .into_iter()
        .filter(|(path, text)| before[path] != *text)
        .map(|(path, _)| path)
        .collect();
    assert_eq!(changed, ["op_plugin/kernels/sources/scale.asc"]);
}
