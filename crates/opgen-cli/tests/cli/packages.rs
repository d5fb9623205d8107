//! `import` of a whole tree, starting from the manual's example. `tests/test_binding.py` builds and runs it.

use std::path::Path;

use crate::support::{FUNCTIONS, Project, files_under, joined};

const BINDING: &str = "csrc/binding.cpp";
const HOST: &str = "csrc/bounded/op_host/bounded.cpp";

fn tree() -> Project {
    let project = Project::empty();
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/own-binding");
    files_under(&example).iter().for_each(|(path, text)| project.write(path, text));
    project
}

fn replace(project: &Project, path: &str, old: &str, new: &str) {
    let text = project.read(path);
    assert!(text.contains(old), "no {old:?} in {path}");
    project.write(path, text.replace(old, new));
}

/// A second operator, which the binding does not launch.
fn add_capped(project: &Project) {
    let renamed = |text: &str| text.replace("bounded", "capped").replace("Bounded", "Capped");
    for (path, text) in project.files("csrc/bounded").iter().filter(|(path, _)| !path.contains("op_api")) {
        project.write(&renamed(&format!("csrc/bounded/{path}")), renamed(text));
    }
}

fn without_binding() -> Project {
    let project = tree();
    add_capped(&project);
    std::fs::remove_file(project.path(BINDING)).unwrap();
    project
}

#[test]
fn a_binding_keeps_its_namespace_and_its_files_keep_their_bytes() {
    let project = tree();
    project.run("import csrc --into specs").exits(0);
    assert!(project.read("specs/opgen.yaml").contains("_C_tools"));
    assert_eq!(project.files("specs/kernels/csrc"), project.files("csrc"));
    assert_eq!(project.diagnostics("").iter().filter(|it| it["severity"] == "error").count(), 0);
}

#[test]
fn what_does_not_come_in_is_named_with_its_reason() {
    let project = tree();
    add_capped(&project);
    replace(
        &project,
        HOST,
        "Output(\"y\").Follow(\"x\")",
        "Output(\"y\").Follow(\"x\").OutputShapeDependOnCompute()",
    );
    let run = project.run("import csrc --into specs").exits(0);
    run.prints("only the kernel knows the size of `y`").prints("build bounded").prints("no op launches it");
    let entries = project.read(&format!("specs/{FUNCTIONS}"));
    assert!(entries.contains("func: bounded(") && !entries.contains("operators:"), "{entries}");
}

#[test]
fn a_tree_with_no_schemas_gets_an_entry_for_each_operator() {
    let project = without_binding();
    project.run("import csrc --into specs").exits(0);
    let entries = project.read(&format!("specs/{FUNCTIONS}"));
    for name in ["bounded", "capped"] {
        assert!(entries.contains(&format!("source: kernels/csrc/{name}\n")), "{entries}");
    }
    assert!(!entries.contains("from_binding") && !project.read("specs/opgen.yaml").contains("binding"));
}

#[test]
fn a_source_that_a_shared_header_needs_comes_with_the_operator() {
    let project = tree();
    project.write("csrc/common/blocks.h", "int Blocks();\n");
    project.write("csrc/common/blocks.cpp", "#include \"blocks.h\"\nint Blocks() { return 1; }\n");
    project.write("csrc/common/unrelated.cpp", "int Unrelated() { return 1; }\n");
    replace(&project, HOST, "SetBlockDim(1)", "SetBlockDim(Blocks())");
    replace(&project, HOST, "#include \"register", "#include \"blocks.h\"\n#include \"register");
    project.run("import csrc --into specs").exits(0);
    let entries = project.read(&format!("specs/{FUNCTIONS}"));
    assert!(entries.contains("shared_sources: [kernels/csrc/common/blocks.cpp]"), "{entries}");
    assert!(!project.path("specs/kernels/csrc/common/unrelated.cpp").exists());
    assert!(project.host_files()["CMakeLists.txt"].contains("blocks.cpp"));
}

#[test]
fn helper_classes_of_one_name_are_kept_apart() {
    let project = tree();
    add_capped(&project);
    replace(&project, BINDING, "aclnnSqrt, x, y", "aclnnCapped, x, 1.0, y");
    for (name, member) in [("bounded", "int"), ("capped", "long")] {
        let helper = format!("struct Plan {{ {member} blocks; }};\nstatic ge::graphStatus Tile");
        replace(&project, &format!("csrc/{name}/op_host/{name}.cpp"), "static ge::graphStatus Tile", &helper);
    }
    project.run("import csrc --into specs").exits(0);
    let written = joined(&project.generate(""), "");
    for name in ["bounded", "capped"] {
        assert!(written.contains(&format!("#define Plan Plan_of_csrc_{name}\n")), "{name}");
    }
}

#[test]
fn an_entry_that_the_binding_cannot_serve_is_reported() {
    let registration = "    m.impl(\"root\", c10::kPrivateUse1, &root);\n";
    let conditional = format!("#ifdef WITH_ROOT\n{registration}#endif\n");
    for (name, old, new, message) in [
        ("kernels/csrc/binding.cpp", registration, "", "the binding registers no kernel for `root`"),
        ("kernels/csrc/binding.cpp", registration, conditional.as_str(), "under `#ifdef WITH_ROOT`"),
        (
            "kernels/csrc/binding.cpp",
            "limit=1.0",
            "limit=2.0",
            "`m.def` says `bounded(Tensor x, float limit=2.0)",
        ),
        (FUNCTIONS, "kernels/negate.cpp", "kernels/absent.cpp", "absent.cpp"),
        (FUNCTIONS, "kernels/negate.cpp", "kernels/flip.cpp\n          accept: race", "is built once"),
    ] {
        let project = tree();
        project.run("import csrc --into specs").exits(0);
        project.edit(name, old, new);
        project.run("check specs").says(message);
    }
}

/// Imports the tree, and gives its entries.
fn imported(project: &Project, printed: &str) -> String {
    project.run("import csrc --into specs").exits(0).prints(printed);
    project.read(&format!("specs/{FUNCTIONS}"))
}

#[test]
fn an_op_of_another_library_does_not_take_its_namesakes_entry() {
    let project = tree();
    let other = "TORCH_LIBRARY(other, m) { m.def(\"root(Tensor x) -> Tensor\", &negated); }\n";
    replace(&project, BINDING, "TORCH_LIBRARY_IMPL", &format!("{other}TORCH_LIBRARY_IMPL"));
    assert!(!imported(&project, "`other` has another").contains("bind:"));
    assert!(!joined(&project.generate(""), "").contains("other::root"));
}

#[test]
fn the_schema_that_is_compiled_gets_the_entry() {
    let live = "    m.def(\"bounded(Tensor x, float limit=1.0) -> Tensor\");\n";
    let dead = live.replace('1', "9");
    for written in [
        format!("#ifdef WIDE\n{dead}#else\n{live}#endif\n"),
        format!("#if TORCH_VERSION_MAJOR < 2 || __cplusplus < 201703L\n{dead}#else\n{live}#endif\n"),
        live.replace(") ->", "\"\n#ifdef WIDE\n\", int width=1\"\n#endif\n\") ->"),
    ] {
        let project = tree();
        replace(&project, BINDING, live, &written);
        assert!(imported(&project, "aclnnBounded").contains("(Tensor x, float limit=1.0)"), "{written}");
    }
}

#[test]
fn an_operator_may_be_launched_by_a_string_or_by_a_joined_name() {
    for (before, name) in [
        ("", "\"aclnnBounded\""),
        ("constexpr const char* kName = \"aclnnBounded\";\n", "kName"),
        ("#define NAME \"aclnnBounded\"\n", "NAME"),
        ("const char* const kNames[] = {\"aclnnSqrt\", \"aclnnBounded\"};\n", "kNames[1]"),
        ("", "std::string(\"aclnn\") + \"Bounded\""),
        ("", "std::string(\"aclnnBo\") + \"unded\""),
        ("", "format(\"aclnn{}\", \"Bounded\")"),
        ("#define NAME(type) aclnn##type\n", "NAME(Bounded)"),
        ("", "std::string(\"aclnn\") + getenv(\"TYPE\")"),
        ("", "getenv(\"KERNEL\")"),
    ] {
        let project = tree();
        replace(&project, BINDING, "CALL_ACLNN(aclnnBounded", &format!("call_aclnn({name}"));
        replace(&project, BINDING, "namespace {\n", &format!("{before}namespace {{\n"));
        assert!(imported(&project, "aclnnBounded").contains("kernels/csrc/bounded\n"), "{name}");
    }
}

#[test]
fn a_body_that_launches_a_kernel_may_have_a_function_named_like_aclnns() {
    let project = tree();
    replace(&project, BINDING, "    ACLRT_LAUNCH_KERNEL", "    GetWorkspaceSize();\n    ACLRT_LAUNCH_KERNEL");
    assert_eq!(imported(&project, "flip.cpp").matches("kernels/csrc/bounded\n").count(), 1);
}

#[test]
fn of_two_folders_with_one_operator_the_one_for_the_soc_comes_in() {
    for (twin, soc) in [("a5", "ascend950"), ("backup/bounded", "ascend910b")] {
        let project = tree();
        for (path, text) in project.files("csrc/bounded") {
            project.write(&format!("csrc/{twin}/{path}"), text.replace("ascend910b", soc));
        }
        let entries = imported(&project, "`bounded` has the same operator");
        assert!(entries.contains("kernels/csrc/bounded\n") && !entries.contains(twin), "{entries}");
    }
}

#[test]
fn a_kernel_of_another_architecture_stays_out() {
    let project = tree();
    project.write("csrc/kernels/arch35/flip.cpp", project.read("csrc/kernels/flip.cpp"));
    assert!(!imported(&project, "its folder is not for `ascend910b`").contains("arch35"));
}

#[test]
fn a_source_that_acts_though_nothing_names_it_comes_in() {
    let shared = "#include \"aclnn_call.h\"\n";
    for (path, text, comes_in) in [
        ("tuning.cpp", format!("{shared}static const bool done = (tune(), true);"), true),
        ("sub/tuning.cpp", format!("{shared}static Tuner tuner(32);"), true),
        ("tuning.cpp", format!("{shared}__attribute__((constructor)) void tune() {{}}"), true),
        (
            "tuning.cpp",
            "#include <torch/library.h>\nstatic torch::Library library = made();".to_owned(),
            true,
        ),
        ("tuning.cpp", "int tile() { return 2; }".to_owned(), true),
        ("tuning.cpp", format!("{shared}int main() {{}}"), false),
        ("tuning.cpp", "int unrelated() { return 2; }".to_owned(), false),
        ("arch35/tuning.cpp", format!("{shared}static Tuner tuner(32);"), false),
    ] {
        let project = tree();
        replace(&project, BINDING, "namespace {\n", "[[gnu::weak]] int tile() { return 1; }\nnamespace {\n");
        project.write(&format!("csrc/{path}"), &text);
        imported(&project, "aclnnBounded");
        assert_eq!(project.read("specs/opgen.yaml").contains("tuning.cpp"), comes_in, "{path}: {text}");
    }
}

#[test]
fn a_header_in_a_side_folder_comes_in_only_if_an_include_leads_there() {
    let project = tree();
    replace(&project, BINDING, "#include \"aclnn_call.h\"", "#include \"stub/launch.h\"\n#include \"log.h\"");
    project.write("csrc/stub/launch.h", "#include \"sizes.h\"\n#include \"../common/aclnn_call.h\"\n");
    project.write("csrc/stub/sizes.h", "");
    project.write("csrc/stub/log.h", "");
    project.run("import csrc --into specs");
    assert_eq!(project.files("specs/kernels/csrc/stub").keys().collect::<Vec<_>>(), ["launch.h", "sizes.h"]);
}

#[test]
fn an_operator_among_the_examples_comes_in() {
    let project = tree();
    std::fs::create_dir(project.path("csrc/examples")).unwrap();
    std::fs::rename(project.path("csrc/bounded"), project.path("csrc/examples/bounded")).unwrap();
    assert!(imported(&project, "aclnnBounded").contains("kernels/csrc/examples/bounded\n"));
}

#[test]
fn a_body_that_names_no_operator_gets_all() {
    let project = tree();
    replace(&project, BINDING, "CALL_ACLNN(aclnnSqrt", "call_aclnn(chosen()");
    assert_eq!(imported(&project, "aclnnBounded").matches("kernels/csrc/bounded\n").count(), 2);
}

#[test]
fn an_operator_that_no_entry_builds_any_more_is_reported() {
    for (body, status) in [("exec: 'aclnnBounded, x, limit, y'", 1), ("exec: 'aclnnMuls, x, limit, y'", 0)] {
        let project = tree();
        let entries = imported(&project, "aclnnBounded");
        let launches =
            &entries[entries.find("from_binding:\n").unwrap()..entries.find("\n\n  - func: root").unwrap()];
        project.edit(FUNCTIONS, launches, &format!("gen_opapi: {{y: {{size: x, dtype: x}}, {body}}}"));
        project.run("check specs").exits(status).says("no entry builds `Bounded`");
    }
}

#[test]
fn a_header_or_a_schema_that_the_tree_lacks_is_named() {
    let project = tree();
    project.write("csrc/apart.cpp", "at::Tensor apart(const at::Tensor& x) { return x; }\n");
    replace(&project, BINDING, "#include <ATen", "#include \"apart.h\"\n#include <ATen");
    replace(&project, BINDING, "&flipped);", "&flipped);\n    m.impl(\"apart\", c10::kPrivateUse1, &apart);");
    let run = project.run("import csrc --into specs").exits(0);
    run.prints("`binding.cpp` includes it").prints("the op `apart`");
    assert!(project.read("specs/opgen.yaml").contains("kernels/csrc/apart.cpp"));
}

#[test]
fn a_second_operator_with_no_kernel_is_named() {
    let project = without_binding();
    project.write(
        "csrc/bounded/op_host/second.cpp",
        project
            .read(HOST)
            .replace("class Bounded", "class Second")
            .replace("Bounded(c", "Second(c")
            .replace("(Bounded)", "(Second)"),
    );
    imported(&project, "`Second` is left out, since its folder has no kernel");
}
