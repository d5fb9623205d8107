//! The checks that only the extension target has, and `show` for it.

use serde_json::json;

use crate::support::{FUNCTIONS, Project};

const SETTINGS: &str = "opgen.yaml";
const OPS: &str = "\
all_version: [v2.7, v2.8]
custom:
  - func: gain(Tensor x, int steps=1) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnGain
    bind: {name: other::boost}
    samples:
      - x: float16[8, 4]
  - func: blend.plain(Tensor x) -> Tensor
    op_api: all_version
    meta:
      y: {size: x, dtype: x}
";
const BODY: &str = "at::Tensor blend_plain(const at::Tensor& x) { return x.clone(); }\n";

fn extension() -> Project {
    let project = Project::empty();
    project.spec(FUNCTIONS, OPS);
    project.spec(SETTINGS, "target: extension\nnamespace: my_ops\n");
    project.spec("csrc/blend.cpp", BODY);
    project
}

/// Makes one edit, which has to give one diagnostic.
#[track_caller]
fn slip(file: &str, old: &str, new: &str, code: &str, says: &str) {
    let project = extension();
    project.edit(file, old, new);
    let found = project.diagnostics("");
    let is_right = matches!(&found[..], [only] if only["code"] == code && only.to_string().contains(says));
    assert!(is_right, "{new:?} should give {code} and say {says:?}: {found:?}");
}

#[test]
fn it_needs_a_namespace_of_its_own() {
    slip(SETTINGS, "namespace: my_ops", "", "missing-key", "`namespace`");
    for (name, says) in [
        ("npu", "another library's"),
        ("torch", "another library's"),
        ("in", "keyword"),
        ("a-b", "identifier"),
    ] {
        slip(SETTINGS, "my_ops", name, "invalid-name", says);
    }
}

#[test]
fn a_package_is_one_importable_folder() {
    for name in ["../up", "a/b", "..", "a.b", "a\\b", "csrc", "_private", "lambda"] {
        let project = extension();
        project.edit(SETTINGS, "my_ops", &format!("my_ops\npackage: {name}"));
        let before = project.files("");
        project.run("generate specs").exits(1).says("cannot name the Python package");
        assert_eq!(project.files(""), before, "{name}");
    }
}

#[test]
fn bind_takes_a_library_a_name_or_a_list() {
    let project = extension();
    project.edit(FUNCTIONS, "{name: other::boost}", "[{name: first}, {name: second::lift.v2, define: true}]");
    let sources = crate::support::joined(&project.generate(""), "csrc/");
    for text in ["first", "second", "lift.v2(Tensor x"] {
        assert!(sources.contains(text), "no {text:?} in:\n{sources}");
    }
}

#[test]
fn a_bound_name_is_valid_and_free() {
    for name in ["other::a::b", "other::", "other::a.b.c", "other::in", "other::f.default", "with"] {
        slip(FUNCTIONS, "other::boost", &format!("'{name}'"), "invalid-name", "`");
    }
    for name in ["my_ops", "my_ops::blend.plain"] {
        slip(FUNCTIONS, "other::boost", name, "duplicate-entry", "registered twice");
    }
    slip(
        FUNCTIONS,
        "    meta:",
        "    bind: {name: other::boost}\n    meta:",
        "duplicate-entry",
        "`other::boost`",
    );
}

#[test]
fn keys_of_the_other_target_have_no_effect() {
    slip(FUNCTIONS, "    meta:", "    acl_op: all_version\n    meta:", "no-effect", "`op-plugin` target");
    slip(
        FUNCTIONS,
        "      exec:",
        "      integral_identity_tensor: x\n      exec:",
        "no-effect",
        "`op-plugin` target",
    );
    extension()
        .run("check specs --target op-plugin")
        .exits(0)
        .says("`bind` has an effect only with the `extension`");
}

#[test]
fn a_sample_is_a_call_of_its_op() {
    for (sample, code, says) in [
        ("steps: 2", "invalid-sample", "lacks `x`"),
        ("x: float17[8]", "invalid-sample", "`Tensor`"),
        ("x: float16[-1]", "invalid-sample", "`Tensor`"),
        ("x: int64[8] in 4..0", "invalid-sample", "`Tensor`"),
        ("{x: 'float16[8]', steps: 1.5}", "invalid-sample", "`int`"),
        ("{x: 'float16[8]', step: 1}", "unknown-argument", "`steps`?"),
    ] {
        slip(FUNCTIONS, "x: float16[8, 4]", sample, code, says);
    }
}

#[test]
fn two_ops_cannot_share_a_cpp_name() {
    slip(FUNCTIONS, "func: gain(", "func: blend_plain(", "duplicate-entry", "both `blend_plain`");
    let project = extension();
    project.edit(FUNCTIONS, "func: gain(", "func: blend_plain(");
    project.edit(FUNCTIONS, "op_api: all_version", "op_api: v2.7");
    project.edit(FUNCTIONS, "op_api: all_version", "op_api: v2.8");
    project.run("check specs --deny-warnings").exits(0);
}

#[test]
fn only_returning_a_written_argument_is_warned_of() {
    for (signature, warns) in [
        ("(Tensor(a!) x) -> Tensor(a!)", true),
        ("(Tensor! x) -> Tensor!", true),
        ("(Tensor x, *, Tensor(a!) out) -> (Tensor, Tensor(a!))", true),
        ("(Tensor(a!) x) -> Tensor", false),
        ("(Tensor(a) x) -> Tensor(a)", false),
    ] {
        let project = extension();
        project.spec(
            FUNCTIONS,
            format!("all_version: [v2.7]\ncustom:\n  - func: blend.plain{signature}\n    op_api: v2.7\n"),
        );
        let raises =
            |flags| project.diagnostics(flags).iter().any(|found| found["code"] == "returns-argument");
        assert_eq!([raises(""), raises("--target op-plugin")], [warns, false], "{signature}");
    }
}

#[test]
fn a_missing_body_can_be_allowed_or_denied() {
    let project = extension();
    project.run("check specs --deny-warnings").exits(0);
    project.spec("csrc/blend.cpp", format!("// {BODY}at::Tensor blend_plain(const at::Tensor& x);\n"));
    project.run("check specs").exits(0).says("warning[missing-body]");
    project.edit(SETTINGS, "my_ops", "my_ops\ndeny: missing-body");
    project.run("generate specs").exits(1).says("error[missing-body]");
    assert!(project.files("generated").is_empty());
    project.edit(SETTINGS, "my_ops", "my_ops\nallow:\n  - missing-body: blend");
    project.run("check specs --deny-warnings").exits(0);
}

#[test]
fn show_gives_the_extensions_own_code() {
    let project = extension();
    let shown = project.run("show specs --format json").exits(0).json();
    let row = |name: &str| {
        let op = shown["ops"].as_array().unwrap().iter().find(|op| op["name"] == name).unwrap();
        json!([op["adapter"], op["meta"], op["backward"]])
    };
    assert_eq!(row("gain"), json!(["generated", "generated", null]));
    assert_eq!(row("blend.plain"), json!(["hand-written", "generated", null]));
    let run = project.run("show specs gain").exits(0).prints("EXEC_NPU_CMD(aclnnGain").prints("sym_sizes");
    assert!(!run.stdout.contains("blend"));
}

#[test]
fn a_public_op_needs_a_meta_function() {
    let meta = "    meta:\n      y: {size: x, dtype: x}\n";
    slip(FUNCTIONS, meta, "    exposed: all_version\n", "missing-meta", "`blend.plain` is public");
}

#[test]
fn an_autocast_policy_needs_its_arguments() {
    for (policy, says) in [
        ("fp32_set_opt_dtype", "`ScalarType?`"),
        ("fp32_append_dtype", "an overload with the same arguments"),
        ("half", "lower_precision_fp"),
    ] {
        slip(FUNCTIONS, "    bind:", &format!("    autocast: {policy}\n    bind:"), "invalid-value", says);
    }
}

#[test]
fn a_sample_spells_infinity_as_yaml_or_python_does() {
    for written in ["-.inf", "-inf"] {
        let project = extension();
        project.edit(FUNCTIONS, "int steps=1", "float floor=0");
        project.edit(FUNCTIONS, "x: float16[8, 4]", &format!("x: float16[8, 4]\n        floor: {written}"));
        assert!(project.generate("").values().any(|text| text.contains("float(\"-inf\")")), "{written}");
    }
}

#[test]
fn what_a_body_includes_is_copied_and_compared() {
    let project = extension();
    let includes = "#include \"t.def\"\n#include \"../t.h\"\n#include \"ops.h\"\n";
    project.spec("csrc/blend.cpp", [includes, BODY].concat());
    project.spec("csrc/t.def", "#include \"../../common/far.cpp\"\n");
    project.spec("t.h", "#include \"csrc/.near.h\"\n");
    project.spec("csrc/.near.h", "#pragma once\n#include \"../t.h\"\n");
    project.write("common/far.cpp", "int far = 1;\n");
    let files = project.generate("");
    for (path, end) in [
        ("blend.cpp", &*[&includes.replace("../", "_up/"), BODY].concat()),
        ("t.def", "#include \"_up/_up/common/far.cpp\"\n"),
        ("_up/t.h", "\"t.h\"\n#include \"../.near.h\"\n"),
        (".near.h", "#include \"_up/t.h\"\n"),
        ("_up/_up/common/far.cpp", "int far = 1;\n"),
    ] {
        let copy = project.read(&format!("generated/csrc/hand_written/{path}"));
        assert!(copy.ends_with(end), "{copy}");
    }
    assert!(!files["CMakeLists.txt"].contains("far.cpp"));
    for (path, text) in project.files("specs") {
        project.write(&format!("old/specs/{path}"), text);
    }
    project.write("old/common/far.cpp", "int far = 2;\n");
    project.run("diff old/specs specs").prints("far.cpp` changed");
}

#[test]
fn what_torch_cannot_load_or_compile_is_reported() {
    let with = |count: usize| (1..count).map(|number| format!(", int a{number}")).collect::<String>();
    let old = "plain(Tensor x) -> Tensor";
    slip(FUNCTIONS, old, &format!("plain(Tensor x{}) -> Tensor", with(65)), "limit-exceeded", "64 arguments");
    for name in ["mode", "dispatch_key"] {
        slip(FUNCTIONS, old, &format!("plain(Tensor(a!) x, int {name}) -> Tensor"), "ambiguous-name", name);
    }
    let project = extension();
    project.edit(FUNCTIONS, old, &format!("plain(Tensor x, int mode{}) -> Tensor", with(63)));
    project.run("check specs --deny-warnings").exits(0);
}

#[test]
fn an_unused_copy_is_not_said_to_be_unwritten_memory() {
    let new = "{copy_of: x}\n      exec: aclnnGain, x, steps";
    slip(FUNCTIONS, "{size: x, dtype: x}\n      exec: aclnnGain", new, "unused-output", "is only a copy");
}
