//! A kernel's source is read as its compiler reads it, and copied with all that it needs.

use crate::support::{FUNCTIONS, Project};

const SPEC: &str = "\
all_version: [v2.7]
custom:
  - func: fill(Tensor x) -> (Tensor y, Tensor flags)
    op_api: all_version
    gen_kernel:
      y: {size: x, dtype: x}
      flags: {size: x, dtype: x}
      source: kernels/fill.cpp
      blocks: 1
      launch: {float16: fill_half, 'bfloat16, float32': fill_wide}
      arguments: x, y, flags, x.numel()
";

const SOURCE: &str = "#include \"kernel_operator.h\"
#include <declare.h>
#include SETTINGS
// A comment may hold anything: \u{97}
DECLARE(half)
#if __NPU_ARCH__ == 2201
DECLARE(wide)
#endif
void start(void* stream) { fill_half<<<1, nullptr, stream>>>(0, 0, 0, 0); }
";

const DECLARE: &str = "#include \"../beside.h\"
#define DECLARE(T) extern \"C\" __global__ __aicore__ void fill_##T(GM_ADDR x, GM_ADDR y, GM_ADDR z, Count count) {}
";

fn project() -> Project {
    let project = Project::empty();
    project.spec(FUNCTIONS, SPEC);
    project.spec(
        "opgen.yaml",
        "kernel_includes: [../vendor/include]\nkernel_defines: ['SETTINGS=\"small.def\"']\n",
    );
    project.spec("kernels/fill.cpp", SOURCE);
    project.spec("../vendor/include/declare.h", DECLARE);
    project.spec("../vendor/beside.h", "");
    project.spec("../vendor/include/small.def", "using Count = uint16_t;\n");
    project.spec("kernels/large/large.def", "using Count = uint64_t;\n");
    project
}

#[test]
fn macros_and_headers_are_followed_and_the_copies_stand_alone() {
    let files = project().generate("");
    let file = |name: &str| &files[&format!("op_plugin/kernels/{name}")];
    let launcher = file("launchers/fill.asc");
    for part in [
        "#define SETTINGS \"small.def\"\n#include",
        "uint16_t count",
        "fill_half<<<",
        "fill_float32(",
        "fill_bfloat16(",
    ] {
        assert!(launcher.contains(part), "no {part:?} in:\n{launcher}");
    }
    assert!(file("sources/fill.cpp").contains("#include \"_shared/_up/vendor/include/declare.h\"\n"));
    assert!(file("sources/fill.cpp").contains("fill_half OPGEN_LAUNCH(1, nullptr, stream)(0, 0, 0, 0);"));
    assert!(
        file("sources/_shared/_up/vendor/include/declare.h")
            .ends_with(&DECLARE.replace("void", "__vector__ void"))
    );
    for part in ["INCLUDES \"sources/_shared/_up/vendor/include\"", "vendor/beside.h\"", "small.def\""] {
        assert!(file("CMakeLists.txt").contains(part), "no {part:?}");
    }
}

#[test]
fn an_entry_with_its_own_options_gets_its_own_library() {
    let project = project();
    let options = "includes: kernels/large\n      defines: {SETTINGS: '\"large.def\"'}\n      blocks:";
    let entry = SPEC.split_once("custom:\n").unwrap().1.replace("func: fill", "func: large");
    project.spec(FUNCTIONS, format!("{SPEC}{}", entry.replace("blocks:", options)));
    let files = project.generate("");
    let launchers = files.iter().filter(|(path, _)| path.contains("/launchers/"));
    let widths: Vec<_> =
        launchers.map(|(_, text)| ["uint16_t count", "uint64_t count"].map(|ty| text.contains(ty))).collect();
    assert_eq!(widths, [[true, false], [false, true]]);
}

#[test]
fn a_kernel_has_to_be_there_for_each_soc() {
    let project = project();
    project.edit(FUNCTIONS, "    gen_kernel", "    soc: [ascend910b, ascend310p]\n    gen_kernel");
    project.run("check specs").exits(1).says("for `ascend310p`, its kernels are `fill_half`");
}

#[test]
fn a_header_that_is_not_found_is_pointed_at() {
    let project = project();
    project.spec("opgen.yaml", "kernel_defines: SETTINGS=<cstdint>\n");
    project.run("check specs").exits(1).says("#include <declare.h>").says("add its folder to `includes`");
}

#[test]
fn the_lines_that_need_torch_are_named() {
    let project = project();
    let torch = "#include <torch/library.h>
#include \"torch_npu/csrc/core/npu/NPUStream.h\"
constexpr int kBlocks = 8;
namespace ours {
at::Tensor fill(const at::Tensor& x)
{
    return x;
}
}
TORCH_LIBRARY(ours, m) { m.def(\"fill\", ours::fill); }
";
    project.spec("kernels/fill.cpp", [SOURCE, torch].concat());
    let found: Vec<_> = project.diagnostics("").iter().map(|found| found["message"].clone()).collect();
    assert_eq!(found, ["`kernels/fill.cpp` also holds code for torch; remove lines 10-11, 14-17 and 19"]);
}
