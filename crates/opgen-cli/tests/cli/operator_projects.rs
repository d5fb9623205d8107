//! An operator project with its own `OpDef`: `opgen import` moves it in, and `check` holds its entry to it.

use crate::support::{FUNCTIONS, Project};

const DEFINITION: &str = r#"#include "../../../common/log.h"
#include "project_settings.h"
static const std::vector<ge::DataType> kIndexes = {ge::DT_INT32, ge::DT_INT64};
namespace ops {
class Pick : public OpDef {
public:
    explicit Pick(const char* name) : OpDef(name)
    {
        this->Input("x").ParamType(REQUIRED).DataTypeList({ge::DT_FLOAT16, ge::DT_FLOAT}).FormatList({ge::FORMAT_ND});
        this->Input("index").ParamType(OPTIONAL).DataType(kIndexes).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        this->Output("y").ParamType(REQUIRED).Follow("x").InitValue(0);
#ifdef WITH_COUNT
        this->Output("count").DataTypeList({ge::DT_INT32});
#endif
        this->Attr("scale").AttrType(OPTIONAL).Float(0.1f);
        this->AICore().AddConfig("ascend910b").AddConfig("ascend310p");
    }
};
OP_ADD(Pick);
}
"#;

const TILING: &str = "constexpr int kRank = 4;
BEGIN_TILING_DATA_DEF(PickTiling)
TILING_DATA_FIELD_DEF_ARR(int64_t, kRank * 2, sizes);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Pick, PickTiling)
IMPL_OP_OPTILING(Pick).Tiling(Tile);
";

const KERNEL: &str =
    "__global__ void pick(GM_ADDR x, GM_ADDR index, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {}\n";
const COPY: &str = "kernels/pick/ops/pick/op_host/pick.cpp";

fn imported() -> Project {
    let project = Project::empty();
    project.write("theirs/ops/pick/op_host/pick.cpp", DEFINITION);
    project.write("theirs/ops/pick/op_host/tiling.cpp", TILING);
    project.write("theirs/ops/pick/op_kernel/pick.cpp", KERNEL);
    project.write("theirs/ops/pick/tests/main.cpp", "");
    project.write("theirs/common/log.h", "");
    project
        .run("import theirs/ops/pick --into specs")
        .exits(0)
        .says("`project_settings.h` is not in this project")
        .says("copied 4 files");
    project
}

#[test]
fn a_project_moves_in_as_it_is() {
    let project = imported();
    let entry = "  - func: pick(Tensor x, Tensor? index=None, float scale=0.1) -> Tensor
    op_api: all_version
    gen_operator:
      type: Pick
      source: kernels/pick/ops/pick
      y: {size: x, dtype: x, fill: 0}
      supports:
        x: [float16, float16, float, float]
        index: [int32, int64, int32, int64]
        y: [float16, float16, float, float]
";
    assert!(project.read(&format!("specs/{FUNCTIONS}")).ends_with(entry));
    assert_eq!(project.read(&format!("specs/{COPY}")), DEFINITION);
    assert!(project.diagnostics("").is_empty());

    let files = project.generate("");
    assert!(!files.contains_key("cann/op_host/pick.cpp"));
    let build = &files["cann/CMakeLists.txt"];
    assert!(
        build.contains("/op_host/pick.cpp\"\n")
            && build.contains("/op_host/tiling.cpp\")")
            && !build.contains("-I")
    );
    // CANN packages the kernel's folder alone.
    let copy = &files["cann/op_kernel/pick/ops/pick/op_host/pick.cpp"];
    assert!(copy.contains("#include \"../_shared/kernels/pick/common/log.h\""), "{copy}");
    assert!(
        files["cann/host/kernel_pick.cpp"]
            .contains("struct alignas(8) PickTiling {\n    int64_t sizes[8];\n};")
    );
    project.run("import theirs/ops/pick --into specs").exits(0).says("already have `Pick`");
}

#[test]
fn a_file_that_is_in_the_way_is_kept() {
    let project = imported();
    project.spec(FUNCTIONS, "all_version: [v2.7]\n");
    project.spec(COPY, "// mine\n");
    project.run("import theirs/ops/pick --into specs").exits(1).says("is there already, and differs");
    assert_eq!(project.read(&format!("specs/{COPY}")), "// mine\n");
    project.run("import theirs/common --into specs").exits(1).says("has no `OpDef`");
}

#[test]
fn each_difference_gives_one_diagnostic() {
    let differences = [
        (
            COPY,
            "Input(\"index\")",
            "Input(\"where\")",
            "inputs are `x` and `index`, and the `OpDef`'s are `x` and `where`",
        ),
        (COPY, "ParamType(OPTIONAL)", "ParamType(DYNAMIC)", "`index` is optional in the entry, and dynamic"),
        (COPY, ".Float(0.1f)", ".Int(1)", "`scale` is of the type `float` in the entry"),
        (COPY, "0.1f", "0.2f", "0.1 by default in the entry, and 0.2 by default"),
        (
            COPY,
            "ge::DT_FLOAT}",
            "ge::DT_BF16}",
            "does not support (x: DT_FLOAT, index: DT_INT32, y: DT_FLOAT)",
        ),
        (COPY, "ge::DT_FLOAT}", "ge::DT_FLOAT, ge::DT_BF16}", "`supports` lacks the `OpDef`'s (x: DT_BF16"),
        (COPY, "DataType(kIndexes)", "DataType(Indexes())", "cannot tell what this `DataType` is given"),
        (COPY, "Follow(\"x\")", "Follow(\"z\")", "`y` follows `z`"),
        (COPY, ".ParamType(OPTIONAL)", ".ValueDepend(OPTIONAL)", "aclnn does not take `index` as a tensor"),
        (FUNCTIONS, ", float scale=0.1", "", "attributes are none, and the `OpDef`'s are `scale`"),
        (FUNCTIONS, "      supports", "      defines: WITH_COUNT\n      supports", "are `y` and `count`"),
        (
            FUNCTIONS,
            "    gen_operator",
            "    soc: ascend950\n    gen_operator",
            "is only for `ascend910b` and `ascend310p`",
        ),
    ];
    let project = imported();
    for (file, old, new, message) in differences {
        let before = project.read(&format!("specs/{file}"));
        project.edit(file, old, new);
        let found: Vec<_> =
            project.diagnostics("").iter().map(|found| found["message"].to_string()).collect();
        assert!(matches!(&found[..], [only] if only.contains(message)), "{new:?} gives {found:?}");
        project.spec(file, before);
    }
}

#[test]
fn a_prototypes_lists_go_with_everything_else() {
    let project = Project::empty();
    let prototype = r#"{"op": "Pick",
      "input_desc": [{"name": "x", "data_type_list": ["fp16", "fp32"], "format_list": ["ND"]},
                     {"name": "index", "type": ["int32", "int64"], "format": ["ND"]}],
      "output_desc": [{"name": "y", "data_type_list": ["bool"], "format_list": ["ND"]}],
      "attr": [{"name": "count", "type": ["int32", "int64"]}]}"#;
    project.write("op.json", prototype.replace("[\"int32\", \"int64\"]}]", "[\"int32\", \"float\"]}]"));
    project.run("import op.json --into specs").exits(1).says("an attribute has one type");
    project.write("op.json", prototype);
    project.run("import op.json --into specs").exits(0);
    let text = project.read(&format!("specs/{FUNCTIONS}"));
    for part in
        ["Tensor index, int count)", "x: [fp16, fp16, fp32, fp32]", "index: [int32, int64, int32, int64]"]
    {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
