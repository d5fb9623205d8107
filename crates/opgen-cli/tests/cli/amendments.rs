//! What a device build adds to its copy of a kernel: the kernel's type, and where CANN's workspace is.

use crate::support::{FUNCTIONS, Project};

const OTHER: &str = "\n__global__ __aicore__ void other(GM_ADDR y) {}\n";

fn project(source: &str, scratch: &str) -> Project {
    let project = Project::empty();
    let size = if scratch == "workspace" { "workspace: 32, " } else { "" };
    let entry = format!("{{source: kernels/run.asc, blocks: 8, {size}launch: 'run, y, {scratch}'}}");
    let head = "all_version: [v2.7]\ncustom:\n  - func: run(Tensor(a!) y) -> ()\n    op_api: all_version";
    project.spec(FUNCTIONS, format!("{head}\n    gen_kernel: {entry}\n"));
    project.spec("kernels/run.asc", source);
    project
}

fn copy(source: &str, scratch: &str) -> String {
    project(source, scratch).generate("")["op_plugin/kernels/sources/run.asc"].clone()
}

#[test]
fn a_vector_kernel_gets_the_type_that_the_host_runs_it_as() {
    for (attribute, body, expected) in [
        ("__aicore__", "", "__aicore__ __vector__ void run"),
        ("__aicore__", "/* Mmad */ SyncAll(flags, local);", "__aicore__ __vector__ void run"),
        ("__aicore__", "SyncAll<true>();", "__aicore__ __mix__(0, 1) void run"),
        ("__vector__", "", "__global__ __vector__ void run"),
        ("__vector__", "SyncAll();", "__global__ __mix__(0, 1) void run"),
        ("__mix__(1, 2)", "SyncAll();", "__global__ __mix__(1, 2) void run"),
        ("__aicore__", "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);", "__aicore__ void run"),
        ("", "KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); SyncAll();", "(KERNEL_TYPE_MIX_AIV_1_0)"),
    ] {
        let copy = copy(
            &format!("__global__ {attribute} void run(GM_ADDR y, GM_ADDR w) {{ {body} }}{OTHER}"),
            "nullptr",
        );
        assert!(copy.contains(expected), "{copy}");
    }
}

#[test]
fn a_kernel_that_may_get_a_cube_core_is_left_alone_and_does_not_run_as_a_vector_kernel() {
    let source = "__global__ __aicore__ void run(GM_ADDR y, GM_ADDR w) {\n#ifdef __DAV_C220_CUBE__\nMmad();\n#endif\n}";
    let files = project(source, "nullptr").generate("");
    assert!(files["op_plugin/kernels/sources/run.asc"].ends_with(source));
    assert!(files["op_plugin/kernels/launchers/run.asc"].contains("OPGEN_REFUSE"));
}

#[test]
fn a_macro_is_amended_if_that_suits_all_its_kernels() {
    let define =
        "#define KERNEL(name, body) __global__ __aicore__ void name(GM_ADDR y, GM_ADDR w) { body; }\n";
    let source = |other: &str| format!("{define}KERNEL(run, GetUserWorkspace(w))\nKERNEL(other, {other})\n");
    let amended =
        "__vector__ void name(GM_ADDR y, GM_ADDR w) { AscendC::SetSysWorkspaceForce((GM_ADDR)w); body; }";
    assert!(copy(&source(""), "workspace").contains(amended));
    let mixed = project(&source("KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY)"), "workspace");
    mixed.run("check specs").exits(1).says("mark it `__vector__`");
}

#[test]
fn the_system_workspace_is_what_the_kernel_takes_it_to_be() {
    for (parameter, body, scratch, is_set) in [
        ("GM_ADDR w", "GetUserWorkspace(nullptr);", "workspace", true),
        ("GM_ADDR w", "GetUserWorkspace(w);", "y", true),
        ("GM_ADDR w", "SetSysWorkspace(w);", "y", true),
        ("GM_ADDR w", "", "workspace", false),
        ("__kfc_workspace__ GM_ADDR w", "GetSysWorkSpacePtr();", "workspace", false),
    ] {
        let copy =
            copy(&format!("__global__ __vector__ void run(GM_ADDR y, {parameter}) {{ {body} }}"), scratch);
        assert_eq!(copy.contains("{ AscendC::SetSysWorkspaceForce((GM_ADDR)w);"), is_set, "{copy}");
    }
}

#[test]
fn an_amended_header_is_not_shared() {
    let project = project("#include \"both.h\"\nvoid wait() { SyncAll(); }\n", "nullptr");
    project.spec("kernels/both.h", "__global__ __aicore__ void run(GM_ADDR y, GM_ADDR w) {}\n");
    project.spec("kernels/plain.asc", "#include \"both.h\"\n");
    let text = project.read(&format!("specs/{FUNCTIONS}"));
    let second = text[text.find("  - func").unwrap()..]
        .replace("func: run", "func: plain")
        .replace("run.asc", "plain.asc");
    project.spec(FUNCTIONS, text + &second);
    let files = project.generate("");
    assert!(files["op_plugin/kernels/sources/run/both.h"].contains("__aicore__ __mix__(0, 1) void"));
    assert!(files["op_plugin/kernels/sources/plain/both.h"].contains("__aicore__ __vector__ void"));
}
