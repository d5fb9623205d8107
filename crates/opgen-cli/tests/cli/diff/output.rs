//! Changes that no op's own code shows. `tests/test_review.py` tries every key.

use super::{after, changes, twins};
use crate::support::{BASE, FUNCTIONS, Project};

const SETTINGS: &str = "target: extension\nnamespace: doubles\n";
const TWICE: &str = "all_version: [v2.10]
custom:
  - func: twice(Tensor x) -> Tensor
    op_api: all_version
    gen_kernel:
      source: kernels/twice.asc
      y: {size: x, dtype: x}
      blocks: 1
      launch: twice_kernel, x, y
";
const KERNEL: &str =
    "#include \"step.h\"\nextern \"C\" __global__ __aicore__ void twice_kernel(GM_ADDR x, GM_ADDR y) {}\n";

pub fn with_a_kernel() -> Project {
    twins(&[(FUNCTIONS, TWICE), ("opgen.yaml", SETTINGS), ("kernels/twice.asc", KERNEL)])
}

#[test]
fn a_kernels_options_are_said_of_the_settings_and_of_each_op() {
    let project = with_a_kernel();
    project.write("old/opgen.yaml", format!("{SETTINGS}kernel_defines: [TILE=2048]\n"));
    project.spec("opgen.yaml", format!("{SETTINGS}kernel_defines: {{TILE: 2048}}\n"));
    assert_eq!(changes(&project, "old specs"), [""; 0]);
    project.edit("opgen.yaml", "2048", "256");
    project.edit(FUNCTIONS, "blocks: 1", "blocks: 1\n      flags: -O0");
    let said = changes(&project, "old specs");
    for expected in [
        "*: `kernel_defines` changed from `TILE=2048` to `TILE=256`",
        "twice: its kernel's macros changed from `TILE=2048` to `TILE=256`",
        "twice: its kernel's flags changed from none to `-O0`",
    ] {
        assert!(said.iter().any(|line| line == expected), "{said:?}");
    }
    assert_eq!(after(&BASE, &[("opgen.yaml", "2", "7")]), ["*: `shards` changed from `2` to `7`"]);
}

#[test]
fn a_file_that_only_a_flag_names_is_said_not_to_be_compared() {
    let project = with_a_kernel();
    project.edit(FUNCTIONS, "blocks: 1", "blocks: 1\n      flags: -include /opt/tiles.h");
    project
        .run("diff specs specs")
        .prints("Not compared: files outside the spec folder that `/opt/tiles.h` may");
}

#[test]
fn hand_written_files_are_compared() {
    let project = with_a_kernel();
    project.edit("kernels/twice.asc", "{}", "{ return; }");
    project.write("old/csrc/gone.cpp", "int gone;\n");
    project.spec("tests/test_twice.py", "");
    assert_eq!(
        changes(&project, "old specs"),
        [
            "*: `csrc/gone.cpp` was removed",
            "*: `kernels/twice.asc` changed",
            "*: `tests/test_twice.py` was added",
            "twice: its kernel's sources changed: `kernels/twice.asc`"
        ]
    );
    project.run("diff old specs --format markdown").prints("GM_ADDR y) { return; }\n");
}

#[test]
fn spacing_counts_in_text() {
    let said = after(&BASE, &[(FUNCTIONS, "an image.", "an image ."), (FUNCTIONS, "two dim", "two  dim")]);
    assert_eq!(said, ["npu_blend: generated code changed: adapter, Meta, docstring (v2.6 to v2.10)"]);
}

#[test]
fn a_file_that_nothing_accounts_for_is_a_change_and_otherwise_is_listed() {
    let entry =
        |name: &str, ty: &str| format!("  - func: pick.{name}({ty} k) -> Tensor\n    op_api: v2.10\n");
    let specs = |entries: [&str; 2]| format!("all_version: [v2.10]\ncustom:\n{}", entries.concat());
    let (whole, real) = (entry("whole", "Tensor x, int"), entry("real", "Tensor x, float"));
    // torch takes the first overload that fits, so their order is part of what a call means.
    let project = twins(&[(FUNCTIONS, &specs([&whole, &real])), ("opgen.yaml", SETTINGS)]);
    project.spec(FUNCTIONS, specs([&real, &whole]));
    let message = "generated file `csrc/library.cpp` changed";
    assert!(changes(&project, "old specs").contains(&format!("*: {message}")));
    project.spec("tests/test_pick.py", "");
    assert_eq!(changes(&project, "old specs"), ["*: `tests/test_pick.py` was added"]);
    for format in ["human", "markdown", "json"] {
        project.run(&format!("diff old specs --format {format}")).prints(message);
    }
}

#[test]
fn any_other_file_of_the_spec_folder_is_compared() {
    let project = with_a_kernel();
    for path in [".inc/.step.h", "csrc/table.def", "forced.h", "inc/step.h"] {
        project.write(&format!("old/{path}"), "int step = 1;\n");
        project.spec(path, "int step = 1;\r\n");
    }
    project.spec("opgen_baseline.txt", "");
    for path in ["tests/__pycache__/test_twice.pyc", ".git/HEAD", ".opgen-host/a.o", ".ruff_cache/a"] {
        project.spec(path, "");
    }
    assert_eq!(changes(&project, "old specs"), [""; 0]);
    for path in [".inc/.step.h", "csrc/table.def", "forced.h", "inc/step.h"] {
        project.edit(path, "1", "2");
    }
    project.write("old/table.bin", "\0\r\n");
    project.spec("table.bin", "\0\n");
    assert_eq!(
        changes(&project, "old specs"),
        [".inc/.step.h", "csrc/table.def", "forced.h", "inc/step.h", "table.bin"]
            .map(|path| format!("*: `{path}` changed"))
    );
    project.run("diff old specs --format markdown").prints("+int step = 2;\n");
}
