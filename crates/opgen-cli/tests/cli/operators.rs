//! `gen_operator`: mistakes in an entry or its folder, and who owns which file.

use crate::support::{FUNCTIONS, Project};

const ENTRY: &str = "all_version: [v2.7]
custom:
  - func: scale(Tensor x, Scalar factor=2) -> Tensor
    op_api: all_version
    gen_operator:
      type: Scale
      y: {size: x, dtype: x}
      supports:
        x: [float16, float32]
        y: [float16, float32]
";
const KERNEL: &str = "kernels/scale/scale.cpp";
const TILING: &str = "kernels/scale/tiling.cpp";

fn finished() -> Project {
    let project = Project::empty();
    project.spec(FUNCTIONS, ENTRY);
    project.run("check specs").exits(0).says("has no kernel and no tiling function yet");
    project.run("generate specs --scaffold").exits(0).says("writing specs/kernels/scale/tiling.h");
    [KERNEL, TILING].iter().for_each(|file| project.edit(file, "TODO(opgen)", "Done"));
    project
}

#[test]
fn the_adapter_passes_inputs_attributes_and_outputs() {
    let project = finished();
    project.run("check specs --deny-warnings").exits(0);
    project.edit(FUNCTIONS, "Tensor x, Scalar factor=2)", "int axis, Tensor x, Scalar factor=2)");
    project.run("generate specs --scaffold").exits(0);
    assert!(project.read("specs/kernels/scale/tiling.cpp").contains("Done"));
    project
        .run("show specs scale")
        .prints("EXEC_NPU_CMD(aclnnScale, x_contiguous, axis, factor_value, y);")
        .prints("cann/op_host/scale.cpp");
}

#[test]
fn each_mistake_gives_one_diagnostic() {
    let mistakes = [
        (FUNCTIONS, "        y: [float16, float32]\n", "", "`supports` lacks `y`"),
        (FUNCTIONS, "        y: [", "        z: [", "`z` is not an input or an output of `Scale`"),
        (FUNCTIONS, "x: [float16,", "x: [flaot16,", "did you mean `float16`"),
        (FUNCTIONS, "x: [float16, float32]", "x: {dtype: float16, format: NZ}", "not one of CANN's formats"),
        (FUNCTIONS, "x: [float16, float32]", "x: {dtype: float16, name: y}", "`y` is declared twice"),
        (FUNCTIONS, "Scalar factor=2", "float? factor=None", "drop the `?`"),
        (FUNCTIONS, "Scalar factor=2", "str[] factor", "aclnn cannot pass `factor`"),
        (FUNCTIONS, "type: Scale", "type: ../Scale", "not a C++ identifier"),
        (FUNCTIONS, "type: Scale", "type: Scale\n      source: ../scale", "not a plainly named folder"),
        (FUNCTIONS, "type: Scale", "type: Scale\n      flags: --oom -I/bloom", "refuses the flag `-I/bloom`"),
        (FUNCTIONS, "type: Scale", "type: Scale\n      tiling: Tile", "no tiling function `Tile`"),
        (FUNCTIONS, "type: Scale", "type: Scale\n      origin_type: Mul", "no effect without `framework`"),
        (FUNCTIONS, "type: Scale", "type: Scale\n      attributes: {factr: {}}", "did you mean `factor`"),
        (FUNCTIONS, "type: Scale", "type: Scale\n      attributes: {factor: {default: 3}}", "two defaults"),
        (
            FUNCTIONS,
            "    gen_operator:",
            "    meta: {y: {size: x, dtype: x}}\n    gen_operator:",
            "both `meta` and",
        ),
        (KERNEL, "void scale(", "void scale_kernel(", "no `__global__` function `scale`"),
        (KERNEL, "GM_ADDR workspace, ", "", "takes 3 arguments, and CANN passes 4"),
        (KERNEL, "GM_ADDR x, GM_ADDR y", "GM_ADDR y, GM_ADDR x", "takes `y` where CANN passes `x`"),
        (TILING, "gert::TilingContext*", "void*", "no tiling function"),
        (
            TILING,
            "}  // namespace",
            "ge::graphStatus More(gert::TilingContext*) {}\n} //",
            "name one in `tiling`",
        ),
        (TILING, "}  // namespace", "class Other : public OpDef {};\n} //", "has no `OpDef` for `Scale`"),
    ];
    let project = finished();
    for (file, old, new, message) in mistakes {
        let before = project.read(&format!("specs/{file}"));
        project.edit(file, old, new);
        let found = project.diagnostics("");
        assert!(found.len() == 1 && found[0].to_string().contains(message), "{new}: {found:#?}");
        project.spec(file, before);
    }
}

#[test]
fn an_older_flows_implementation_is_written_once_and_its_settings_follow_the_spec() {
    const IMPLEMENTATION: &str = "cann/tbe/impl/scale.py";
    let project = Project::empty();
    project.spec(
        FUNCTIONS,
        ENTRY.replace("op_api", "acl_op") + "      language: tbe-dsl\n      framework: tensorflow\n",
    );
    project.spec("opgen.yaml", "soc: [ascend310p, ascend910]");
    project
        .run("generate specs")
        .exits(0)
        .says("no aclnn entry for a `tbe-dsl` operator, so `scale` gets no adapter");
    let files = project.files("generated");
    assert!(files[IMPLEMENTATION].contains("def scale(x, y, factor, kernel_name=\"scale\"):"));
    assert!(files["cann/framework/tf_plugin/tensorflow_scale_plugin.cc"].contains("AutoMappingByOpFn"));
    assert!(
        files["cann/tbe/op_info_cfg/ai_core/ascend910/scale.ini"]
            .starts_with("[Scale]\ninput0.name=x\ninput0.dtype=float16,float32\n")
    );
    assert!(!files.values().any(|text| text.contains("aclnnScale")));

    project.write(&format!("generated/{IMPLEMENTATION}"), "mine");
    project.spec("opgen.yaml", "soc: ascend310p");
    let files = project.generate("");
    assert_eq!(files.keys().filter(|path| path.ends_with(".ini")).count(), 1);
    project.run("generate specs --check").exits(0);
    project.spec(FUNCTIONS, "all_version: [v2.7]");
    let left: Vec<_> =
        project.generate("").into_iter().filter(|(path, _)| path.starts_with("cann/")).collect();
    assert_eq!(left, [(IMPLEMENTATION.to_owned(), "mine".to_owned())]);
}

#[test]
fn a_sample_that_makes_no_case_is_named_with_the_reason() {
    let samples = "    samples:\n      - x: float16[4, 2]\n      - x: float16[4, 0]\n      - x: int32[4, 2]\n      - x: float16[1, 2] = [1, 2]\n";
    let project = Project::empty();
    project.spec(FUNCTIONS, ENTRY.replace("size: x,", "size: '{8 / x.size(1)}',") + samples);
    let run = project
        .run("generate specs")
        .exits(0)
        .says("sample 2 of `scale` makes no ST case: `y` cannot be worked out")
        .says("sample 3 of `scale` makes no ST case: `supports` has its dtypes in no plain format")
        .says("sample 4 of `scale` makes no ST case: it lists a tensor's elements");
    assert!(!run.stderr.contains("sample 1"));
    assert!(project.read("generated/cann/testcases/Scale_case.json").contains("Test_Scale_001"));
}

#[test]
fn a_samples_listed_elements_have_to_fit_its_tensor() {
    let project = finished();
    for (tensor, message) in [
        ("int64[2, 2] = [1, 2, 3]", "`int64[2, 2]` has 4 elements, and the list 3"),
        ("int8[2] = [-128, 128]", "`128` is not a value of `int8`"),
        ("uint8[2] = [255, -1]", "`-1` is not a value of `uint8`"),
        ("int32[1] = [0.5]", "`0.5` is not a value of `int32`"),
        ("bool[2] = [true, 2]", "`2` is not a value of `bool`"),
        ("float32[1] = [1] in 0..2", "takes neither `in` nor `strides`"),
        ("float32[1] = [1", "expected a value of the type `Tensor`"),
    ] {
        project.spec(FUNCTIONS, format!("{ENTRY}    samples:\n      - x: {tensor}\n"));
        let found = project.diagnostics("");
        assert!(found.len() == 1 && found[0].to_string().contains(message), "{tensor}: {found:#?}");
    }
}

#[test]
fn the_build_asks_for_a_cann_that_can_do_it() {
    let project = finished();
    let asks_for = |version: &str| {
        project.generate("")["cann/CMakeLists.txt"].contains(&format!("toolkit, {version} or"))
    };
    assert!(asks_for("8.5.0"));
    project.spec("opgen.yaml", "soc: ascend950");
    assert!(asks_for("9.0.0"));
    project.spec("opgen.yaml", "soc: ascend910b");
    project.edit(FUNCTIONS, "type: Scale", "type: Scale\n      framework: onnx");
    assert!(asks_for("9.0.0"));
}
