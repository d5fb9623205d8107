//! Inside a fork: its release is detected, and what people wrote there wins.

use crate::support::{Project, joined};

const GENERATE: &str = "generate op_plugin/config";

fn checkout() -> Project {
    let project = Project::base_in("op_plugin/config");
    project.spec("opgen.yaml", "");
    project.write("op_plugin/CMakeLists.txt", "");
    project
}

#[test]
fn hand_written_meta_docstrings_and_json_win() {
    const META: &str = "op_plugin/python/meta/_generated_meta_registrations.py";
    const DOCS: &str = "op_plugin/python/_generated_docs.py";
    const ALLOWLIST: &str = "test/allowlist_for_publicAPI.json";
    let project = checkout();
    project.write(ALLOWLIST, "{\"mine\": 1}");
    project.run(GENERATE).exits(0).says("left alone");
    assert_eq!(project.read(ALLOWLIST), "{\"mine\": 1}");
    assert!(project.read(META).contains("\"npu_blend\"") && project.read(DOCS).contains("Blends an image"));

    let meta = "m = Library('npu', 'IMPL', 'Meta')\n@impl(m, 'npu_blend')\ndef blend(image): ...\n";
    project.write("op_plugin/python/meta/_meta_registrations.py", meta);
    project.write("codegen/templates/_op_plugin_docs.py", "_add_torch_npu_docstr('npu_blend', 'Mine.')\n");
    project.run(GENERATE).exits(0);
    assert!(!project.read(META).contains("\"npu_blend\"") && project.read(META).contains("\"npu_peaks\""));
    assert!(!joined(&project.files(""), DOCS).contains("Blends an image"));
}

#[test]
fn the_flavor_comes_from_the_build_files_unless_it_is_given() {
    let project = checkout();
    project.run(GENERATE).exits(0).says("flavor 26.0");
    project.spec("atb_ops.yaml", "");
    project.run(GENERATE).exits(0).says("flavor 26.1");
    project.write("op_plugin/CMakeLists.txt", "list(FILTER SOURCES EXCLUDE REGEX Everything)");
    project.run(GENERATE).exits(0).says("flavor master");
    project.run(&format!("{GENERATE} --flavor 7.1")).exits(0).says("flavor 7.1");
}

#[test]
fn a_forks_generator_is_followed_feature_by_feature() {
    let project = checkout();
    for (sign, other) in [("TORCH_WARN_ONCE", "OP_EXEC_LOG"), ("OP_EXEC_LOG", "TORCH_WARN_ONCE")] {
        project.write("torchnpugen/gen.py", format!("TEMPLATE = '{sign}'"));
        project.run(GENERATE).exits(0).says("between releases");
        let wrappers = project.read("op_plugin/OpInterface.cpp");
        assert!(wrappers.contains(sign) && !wrappers.contains(other), "{wrappers}");
    }
}

#[test]
fn atb_functions_are_wrapped_when_their_sources_are_there() {
    let project = checkout();
    project.spec(
        "atb_ops.yaml",
        "functions:\n  - {cpp_name: 'at_npu::native::atb::mix', impl_name: 'atb::_mix'}",
    );
    project.run(GENERATE).exits(0);
    assert!(!project.files("").keys().any(|path| path.contains("AtbOpsInterface")));
    project.write(
        "op_plugin/ops/atb/Mix.cpp",
        "namespace atb {\nat::Tensor _mix(const at::Tensor& x, int n) { return x; }\n}\n",
    );
    project.run(GENERATE).exits(0);
    let source = project.read("op_plugin/ops/atb/AtbOpsInterface.cpp");
    assert!(source.contains("atb::_mix(x, n)"), "{source}");
    project.run(&format!("{GENERATE} --check")).exits(0);
}
