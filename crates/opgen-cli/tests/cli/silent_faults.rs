//! Mistakes that no compiler sees, and that would give a wrong result or a false pass unless opgen spoke of them.

use std::fs;

use opgen_project::source::Disk;
use opgen_project::{Options, Use};

use crate::support::{FUNCTIONS, Project, Run, joined, unpack};

/// The messages of this code. The specs have no error.
fn warnings(project: &Project, code: &str) -> Vec<String> {
    let found = project.diagnostics("");
    assert!(found.iter().all(|each| each["severity"] == "warning"), "{found:#?}");
    let chosen = found.iter().filter(|each| each["code"] == code);
    chosen.map(|each| each["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn each_dtype_that_a_kernel_could_misread_is_named() {
    const IS_HALF: &str = "x.scalar_type() == at::kHalf";
    // A check, the dtype of `y`, the launch, and the arguments whose dtypes are left open.
    let cases: [(&str, &str, &str, &[&str]); 18] = [
        ("true", "x", "bytes, x, x, y, 0", &["x"]),
        ("true", "at::kHalf", "bytes, x, w, y, 0", &["x", "w"]),
        ("x.is_floating_point()", "x", "bytes, x, x, y, 0", &["x"]),
        ("x.scalar_type() != at::kHalf", "x", "bytes, x, x, y, 0", &["x"]),
        ("x.scalar_type() == w->scalar_type()", "x", "bytes, x, w, y, 0", &["x", "w"]),
        (IS_HALF, "x", "bytes, x, w, y, 0", &["w"]),
        (IS_HALF, "kind", "bytes, x, x, y, 0", &["kind"]),
        ("xs[0].scalar_type() == at::kHalf", "xs[0]", "bytes, xs[0], xs[1], y, 0", &["xs"]),
        ("true", "x", "{float16: 'bytes, x, w, y, 0'}", &["w"]),
        (IS_HALF, "x", "bytes, x, x.t(), y, 0", &[]),
        ("is_half", "x", "bytes, x, same, y, 0", &[]),
        ("(!w || w->dtype() == x.dtype()) && x.element_size() == 2", "x", "bytes, x, w, y, 0", &[]),
        ("true", "x", "{float16: 'bytes, x, x, y, 0'}", &[]),
        ("true", "x", "bytes, x, x, y, x.numel() * x.element_size()", &[]),
        ("true", "x", "bytes, x, x, y, x.nbytes()", &[]),
        ("true", "at::kHalf", "bytes, x.to(at::kHalf), nullptr, y, 0", &[]),
        (IS_HALF, "kind", "bytes, x, x, y, static_cast<int64_t>(kind)", &[]),
        ("w->scalar_type() == x.scalar_type()", "x", "typed, x, w, y", &[]),
    ];
    let project = Project::empty();
    project.spec(
        "kernels/k.asc",
        "__global__ __vector__ void bytes(GM_ADDR a, GM_ADDR b, GM_ADDR c, int64_t n) {}\n\
         __global__ __vector__ void typed(__gm__ half* a, GM_ADDR b, GM_ADDR c) {}\n",
    );
    for (check, dtype, launch, open) in cases {
        project.spec(
            FUNCTIONS,
            format!(
                "all_version: [v2.7]
custom:
  - func: f(Tensor x, Tensor? w, Tensor[] xs, ScalarType kind) -> Tensor
    op_api: all_version
    checks: [{{that: '{check}'}}]
    gen_kernel:
      new_params: {{same: x, is_half: '{IS_HALF}'}}
      y: {{size: x, dtype: '{dtype}'}}
      source: kernels/k.asc
      blocks: 8
      launch: {launch}
"
            ),
        );
        let found = warnings(&project, "open-dtype");
        let named: Vec<&str> = found.iter().map(|message| message.split('`').nth(1).unwrap()).collect();
        assert_eq!(named, open, "{check}; {dtype}; {launch}");
    }
}

#[test]
fn a_forks_second_derivative_through_a_constant_result_is_named() {
    let functions = "all_version: [v2.10]
custom:
  - func: f(Tensor x) -> (Tensor, Tensor norm, Tensor mask)
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      norm: {size: x, dtype: x}
      mask: {size: x, dtype: at::kBool}
      exec: aclnnF
  - {func: 'opaque(Tensor x) -> Tensor', op_api: all_version}
  - {func: 'twice(Tensor x) -> Tensor', op_api: all_version}
";
    let cases = [
        ("grad / norm", 1),
        ("twice(grad * norm)", 1),
        ("'[&] { return grad / norm; }()'", 1),
        ("grad / norm.detach()", 0),
        ("grad * norm.sym_size(0) * result0 * mask", 0),
        ("opaque(grad * norm)", 0),
        ("grad * at::ones_like(norm)", 0),
        ("grads[0] / norm + grads[1]", 0),
    ];
    let project = Project::empty();
    project.spec(FUNCTIONS, functions);
    for (formula, count) in cases {
        project.spec(
            "derivatives.yaml",
            format!(
                "backward:
  - {{name: 'twice(Tensor x) -> Tensor', x: grad * 2, version: all_version}}
  - name: f(Tensor x) -> (Tensor, Tensor norm, Tensor mask)
    x: {formula}
    version: all_version
"
            ),
        );
        assert_eq!(warnings(&project, "constant-result").len(), count, "{formula}");
    }
}

#[test]
fn an_installed_cann_checks_each_call_unasked() {
    let (project, _) = unpack(include_bytes!("codes/kernel-mismatch.yaml"));
    let header = project.read("specs/cann/aclnn_gain.h");
    for (variable, folder) in
        [("ASCEND_HOME_PATH", "include/aclnnop"), ("ASCEND_CUSTOM_OPP_PATH", "op_api/include")]
    {
        project.write(&format!("{variable}/{folder}/aclnn_gain.h"), &header);
        let run = |line: &str| Run::of(project.command(line).env(variable, project.path(variable)));
        run("check specs --deny-warnings").exits(1).says("[kernel-mismatch]");
        for line in ["build specs", "test specs --host"] {
            run(line).exits(1).says("static_cast<float>(gain)").says("nothing was built");
        }
    }
    project.run("check specs --deny-warnings").exits(0);
}

#[test]
fn a_file_among_the_templates_has_to_replace_one() {
    let project = Project::base();
    project.spec("opgen.yaml", "templates: look\n");
    project.spec("look/README.md", "");
    project.spec("look/common/docstring.txt.j2~", "");
    project.run("generate specs").exits(0);
    project.spec("look/op-plugin/wrapper.cpp", "");
    project
        .run("generate specs")
        .exits(1)
        .says("`op-plugin/wrapper.cpp` is not a template")
        .says("wrapper.cpp.j2");
}

#[test]
fn with_no_record_a_stale_file_stops_the_run() {
    let project = Project::empty();
    project.run("new .").exits(0);
    let old = project.generate("")["csrc/ops.h"].clone();
    fs::remove_file(project.path("generated/.opgen-files.json")).unwrap();
    let stale = ["tests/opgen_checks.py", "csrc/part_9/adapters.cpp", "renamed/__init__.py"];
    let others = ["build/ops.h", ".opgen-host/ops.h", "nested/ops.h", "nested/.opgen-files.json"];
    stale.iter().chain(&others).for_each(|path| project.write(&format!("generated/{path}"), &old));
    project.write("generated/tests/test_mine.py", "");
    for line in ["generate specs", "generate specs --check", "test specs --host"] {
        let said = project.run(line).exits(1).says("have opgen's banner").stderr;
        assert!(stale.iter().all(|path| said.contains(path)) && said.matches("\n  ").count() == 3, "{said}");
    }
    assert!(!project.path("generated/.opgen-files.json").exists());
    stale.iter().for_each(|path| project.write(&format!("generated/{path}"), "// Mine now.\n"));
    project.generate("");
}

#[test]
fn a_forks_own_build_guards_all_but_what_op_plugins_entries_do() {
    let cases = [
        ("xs[1].dim()", "opgen::element(xs, 1)", true),
        ("k * 2", "opgen::times(k, 2)", false),
        ("my_helper(x)[1]", "opgen::element(my_helper(x), 1)", false),
    ];
    for (text, guard, is_in_fork) in cases {
        let project = Project::empty();
        let entry = format!(
            "all_version: [v2.10]
custom:
  - func: f(Tensor x, Tensor[] xs, int k) -> Tensor
    op_api: all_version
    gen_opapi:
      new_params: {{more: '{text}'}}
      y: {{size: x, dtype: x}}
      exec: aclnnF, x, more, y
"
        );
        project.spec(FUNCTIONS, &entry);
        let in_fork = joined(&project.generate(""), "op_plugin/ops");
        assert_eq!(in_fork.contains(guard), is_in_fork, "{in_fork}");

        let options = Options::new(project.path("specs"), Use::Standalone);
        let (opened, _) = opgen_project::Project::open(&Disk, &options).unwrap();
        let files = opgen_emit::files_of(&opened.context(), |_| true).unwrap();
        let on_host = files.iter().find(|file| file.path == "csrc/adapters.cpp").unwrap();
        assert!(String::from_utf8_lossy(&on_host.bytes).contains(guard), "{text}");
    }
}
