//! An operator project with its own `OpDef`: `opgen import` moves it in, and `check` holds its entry to it.

use crate::support::{FUNCTIONS, Project};

const DEFINITION: &str = r#"#include "../../../common/log.h"
#include "project_settings.h"
#undef WITH_COUNT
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
    // `InitValue` fills `y` in a graph too.
    project.run("show specs pick").prints("return _node(");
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
        project.host_files()["kernel_pick.cpp"]
            .contains("struct alignas(8) PickTiling {\n    int64_t sizes[8];\n};")
    );
    project.run("import theirs/ops/pick --into specs").exits(0).says("already have `Pick`");
}

#[test]
fn an_input_whose_values_tiling_reads_becomes_a_list() {
    let project = Project::empty();
    let definition =
        DEFINITION.replace("(kIndexes)", "(kIndexes).ValueDepend(OPTIONAL, DependScope::TILING)");
    project.write("theirs/op_host/pick.cpp", &definition);
    project.write("theirs/op_kernel/pick.cpp", KERNEL);
    project.run("import theirs --into specs").exits(0);
    assert!(
        project.read(&format!("specs/{FUNCTIONS}")).contains("(Tensor x, int[]? index=None, float scale")
    );
    assert!(project.diagnostics("").is_empty());
    assert!(project.host_files()["aclnn_pick.cpp"].contains("const aclIntArray* a1,"));
}

#[test]
fn a_default_may_be_the_number_of_a_dtype() {
    let project = Project::empty();
    project.write("theirs/op_host/pick.cpp", DEFINITION.replace(".Float(0.1f)", ".Int(ge::DT_BF16)"));
    project.write("theirs/op_kernel/pick.cpp", KERNEL);
    project.run("import theirs --into specs").exits(0);
    assert!(project.read(&format!("specs/{FUNCTIONS}")).contains("int scale=27"));
}

#[test]
fn an_operator_that_writes_gets_no_argument_that_stops_torch_compile() {
    let project = Project::empty();
    let prototype = r#"[{"op": "Turn", "attr": [{"name": "mode", "param_type": "required", "type": "int"}],
        "input_desc": [{"name": "x", "param_type": "required", "format": ["ND"], "type": ["float"]}],
        "output_desc": [{"name": "x", "param_type": "required", "format": ["ND"], "type": ["float"]}]}]"#;
    project.write("turn.json", prototype);
    project.run("import turn.json --into specs").exits(0);
    project.run("show specs turn").prints("(x, mode_):").prints(r#"attrs={"mode": ("Int", mode_)}"#);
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
        (COPY, ".ParamType(OPTIONAL)", ".Scalar()", "aclnn does not take `index` as a tensor"),
        (
            COPY,
            "DataType(kIndexes)",
            "DataType(kIndexes).ValueDepend(OPTIONAL)",
            "`index` is a tensor in the entry, and a `ValueDepend` list",
        ),
        (
            COPY,
            "ParamType(OPTIONAL)",
            "ParamType(DYNAMIC).ValueDepend(OPTIONAL)",
            "a dynamic input with `ValueDepend`",
        ),
        (
            COPY,
            "(REQUIRED).DataTypeList",
            "(REQUIRED).ValueDepend(REQUIRED).DataTypeList",
            "has none for these dtypes",
        ),
        (
            FUNCTIONS,
            "Tensor? index",
            "int[]? index",
            "`index` is a `ValueDepend` list in the entry, and a tensor",
        ),
        (FUNCTIONS, "Tensor? index", "float[]? index", "is a `float[]`, which cannot have these dtypes"),
        (COPY, "DataType(kIndexes)", "DataType(kIndexes).IgnoreContiguous()", "so `strided` has to name it"),
        (
            FUNCTIONS,
            "      supports",
            "      strided: x\n      supports",
            "takes it without `IgnoreContiguous`",
        ),
        (FUNCTIONS, "      supports", "      strided: y\n      supports", "`y` is not an input of `Pick`"),
        (FUNCTIONS, "fill: 0", "fill: 1", "filled with 1 in the entry, and with 0"),
        (COPY, "InitValue(0)", "InitValue({ScalarType::FLOAT32, 1})", "no one number that `y` starts as"),
        (COPY, "InitValue(0)", "OutputShapeDependOnCompute()", "only the kernel knows the size of `y`"),
        (COPY, "InitValue(0)", "InitValue(0).Novel(0)", "does not know what this `Novel` does"),
        (COPY, "ParamType(OPTIONAL)", "ParamType(VIRTUAL)", "cannot tell what this `ParamType` is given"),
        (COPY, "0.1f", "1.0f / 10", "cannot work out the default of `scale`"),
        (COPY, "this->Attr", "if (kScaled) this->Attr", "it may change the `OpDef`"),
        (COPY, "this->Attr", "Extend(*this); this->Attr", "it may change the `OpDef`"),
        (COPY, "#ifdef WITH_COUNT", "#if INT64_MAX > 0", "a condition that only its compiler can decide"),
        (COPY, "public:", "public: OpAttrDef& s = Attr(\"s\").Int();", "it may change the `OpDef`"),
        (COPY, "this->Attr", "Log(); this->Attr", "cannot follow this statement"),
        (COPY, "\"ascend310p\"", "SOC", "cannot tell which SoC this is"),
        (COPY, "\"ascend910b\"", "\"ascend910b\", Shared()", "cannot tell what this `AddConfig` is given"),
        (COPY, "OP_ADD(Pick);", "namespace a5 { struct Pick : OpDef {}; }", "`Pick`"),
        (COPY, "public OpDef", "public Common", "no class `Pick` that derives straight from `OpDef`"),
        (
            COPY,
            "OP_ADD(Pick);",
            "REGISTER_OP_AICORE_CONFIG(Pick, ascend950, Make);",
            "does not read `REGISTER_OP",
        ),
        (FUNCTIONS, ", float scale=0.1", "", "attributes are none, and the `OpDef`'s are `scale`"),
        (COPY, "#undef WITH_COUNT", "", "takes to be undefined"),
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
fn defines_settle_a_switch() {
    let project = imported();
    project.edit(COPY, "#undef WITH_COUNT", "");
    project.edit(FUNCTIONS, "      supports", "      defines: WITH_COUNT\n      supports");
    let found = project.diagnostics("");
    assert!(matches!(&found[..], [only] if only.to_string().contains("are `y` and `count`")), "{found:?}");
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

#[test]
fn each_file_that_is_left_out_is_named() {
    let project = imported();
    let entry = "int aclnnPickGetWorkspaceSize(int strict) { return 0; }\n";
    for (path, text) in [("op_api/aclnn_pick.cpp", entry), ("op_host/CMakeLists.txt", ""), ("README.md", "")]
    {
        project.write(&format!("theirs/ops/pick/{path}"), text);
    }
    project
        .run("import theirs/ops/pick --into specs")
        .exits(0)
        .says("none of these: `op_api/aclnn_pick.cpp`, `op_host/CMakeLists.txt`\n");

    for (path, text, message) in [
        ("op_host/entry.cpp", entry, "has an aclnn entry of its own"),
        ("op_host/op_api/level0.cpp", "", "has an aclnn entry of its own"),
        ("op_kernel/a_variant.cpp", KERNEL, "is not built"),
        ("op_kernel/part.cpp", "", "is not built"),
    ] {
        project.spec(&format!("kernels/pick/ops/pick/{path}"), text);
        project.run("check specs").exits(0).says(&format!("{path}` {message}"));
    }
    let build = &project.generate("")["cann/CMakeLists.txt"];
    assert!(build.contains("KERNEL_FILE op_kernel/pick.cpp") && !build.contains("entry.cpp"), "{build}");
}

#[test]
fn the_config_of_the_soc_is_read() {
    let config = r#"OpAICoreConfig other;
        other.Input("x").DataTypeList({ge::DT_BF16}).IgnoreContiguous();
        other.DynamicFormatFlag(true).ExtendCfgInfo("opFile.value", "pick_950");
        this->Attr("mode").AttrType(OPTIONAL).Int(010).Version(2);
        this->AICore().AddConfig("ascend950", other)"#;
    let project = Project::empty();
    project.write("pick/op_host/pick.cpp", DEFINITION.replace("this->AICore()", config));
    project.write("pick/op_kernel/pick.cpp", KERNEL);
    project.write("pick/op_kernel/pick_950.cpp", KERNEL);
    project.spec("opgen.yaml", "target: extension\nnamespace: theirs\nsoc: [ascend950, ascend910b]\n");
    project.run("import pick --into specs").exits(0).says("another kernel on `ascend910b` and `ascend310p`");
    let text = project.read(&format!("specs/{FUNCTIONS}"));
    for part in ["int mode=8", "soc: [ascend950]", "strided: [x]", "x: [bfloat16, bfloat16]"] {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
    let files = project.generate("");
    assert!(files["cann/CMakeLists.txt"].contains("KERNEL_FILE op_kernel/pick_950.cpp"));
    // CANN's `aclnnPick` lacks `mode`.
    assert!(files.values().any(|text| text.contains("aclnnPickV2, x, index_contiguous")));

    project.edit(FUNCTIONS, "soc: [ascend950]", "soc: [ascend950, ascend910b]");
    project.run("check specs").exits(1).says("on `ascend910b`, `x` is `strided`");
}

#[test]
fn two_projects_cannot_differ_on_a_class() {
    let project = imported();
    let renamed = |text: &str| text.replace("Pick", "Take").replace("pick", "take");
    project.write("take/op_host/take.cpp", renamed(DEFINITION));
    project.write("take/op_host/tiling.cpp", renamed(TILING).replace("TakeTiling", "PickTiling"));
    project.write("take/op_kernel/take.cpp", renamed(KERNEL));
    project.run("import take --into specs").exits(0);
    project.edit("kernels/take/op_host/tiling.cpp", "int64_t", "int32_t");
    project.run("check specs").exits(1).says("`pick` has another `PickTiling`");
}

#[test]
fn a_source_in_an_architectures_folder_is_built_only_for_its_chips() {
    let project = Project::empty();
    project.write("pick/op_host/pick.cpp", DEFINITION.replace("\"ascend310p\"", "\"ascend950\""));
    for arch in ["arch32", "arch35", "arch38"] {
        project.write(&format!("pick/op_host/{arch}/tiling.cpp"), TILING);
    }
    project.write("pick/op_kernel/pick.cpp", KERNEL);
    project.run("import pick --into specs").exits(0);
    for (socs, archs) in [("ascend910b", "32"), ("ascend950", "35"), ("[ascend910b, ascend950]", "32 35")] {
        project
            .spec("opgen.yaml", format!("target: extension\nnamespace: _C_own\npackage: own\nsoc: {socs}\n"));
        assert!(project.diagnostics("").is_empty());
        let build = &project.generate("")["cann/CMakeLists.txt"];
        let built: Vec<&str> = build.split("/arch").skip(1).map(|rest| &rest[..2]).collect();
        assert_eq!(built.join(" "), archs);
    }
    let build = &project.host_files()["CMakeLists.txt"];
    assert!(build.contains("pick_ascend950 pick\n  SOCS ascend950\n"), "{build}");
    project.spec("kernels/pick/op_host/tiling.cpp", TILING);
    project.run("check specs").exits(0);
    project.spec("kernels/pick/op_host/general.cpp", TILING);
    project.run("check specs").exits(1).says("register a tiling of `Pick`");
}

#[test]
fn an_operator_with_the_name_of_one_of_canns_gets_a_warning() {
    let project = imported();
    let header = "int aclnnPickGetWorkspaceSize(aclTensor* x, uint64_t* size, aclOpExecutor** executor);";
    project.write("cann/aclnnop/aclnn_pick.h", header);
    project.write("vendor/op_api/include/aclnn_pick.h", header);
    project
        .run("check specs --deny-warnings --cann-include cann")
        .exits(1)
        .says("CANN has an operator `Pick` too");
    project.run("check specs --deny-warnings --cann-include vendor").exits(0);
}
