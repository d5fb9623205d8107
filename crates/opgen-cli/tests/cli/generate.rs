//! The rules that `generate` keeps about what it writes, and what it leaves alone.

use std::fs::File;
use std::time::SystemTime;

use similar::{ChangeTag, TextDiff};

use crate::support::{ADAPTERS, FUNCTIONS, Project, from_the_reference, joined};

#[test]
fn a_second_run_touches_nothing() {
    let project = Project::base();
    let paths: Vec<_> =
        project.generate("").keys().map(|path| project.path("generated").join(path)).collect();
    for path in &paths {
        File::options().write(true).open(path).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    }
    project.run("generate specs").exits(0).says(" 0 files written");
    for path in paths {
        assert_eq!(path.metadata().unwrap().modified().unwrap(), SystemTime::UNIX_EPOCH, "{path:?}");
    }
}

#[test]
fn editing_a_size_changes_one_line_of_the_adapter_and_one_of_meta() {
    let project = Project::base();
    let before = project.generate("");
    project.edit(FUNCTIONS, "'{rows, count}'", "'{rows, count, 77}'");
    let after = project.generate("");
    assert!(before.keys().eq(after.keys()));
    let (before, after) = (joined(&before, ""), joined(&after, ""));
    let diff = TextDiff::from_lines(&before, &after);
    let changed: Vec<_> = diff.iter_all_changes().filter(|change| change.tag() != ChangeTag::Equal).collect();
    assert_eq!(changed.len(), 4, "{changed:?}");
    assert!(changed.iter().all(|change| change.value().contains("rows, count")), "{changed:?}");
}

#[test]
fn the_bytes_do_not_depend_on_the_folder() {
    let elsewhere = Project::base_in("deep/规格");
    let mut command = elsewhere.command("generate --out out");
    assert!(command.arg(elsewhere.path("deep/规格")).output().unwrap().status.success());
    assert!(elsewhere.files("out") == Project::base().generate(""));
}

#[test]
fn check_prints_a_diff_and_writes_nothing() {
    let project = Project::base();
    project.run("generate specs --check").exits(1);
    assert!(!project.path("generated").exists());
    let before = project.generate("");
    project.run("generate specs --check").exits(0);
    project.edit(FUNCTIONS, "aclnnBlend,", "aclnnBlendV2,");
    let run = project.run("generate specs --check").exits(1);
    run.prints("-    EXEC_NPU_CMD(aclnnBlend,").prints("+    EXEC_NPU_CMD(aclnnBlendV2,");
    assert!(project.files("generated") == before);
}

#[test]
fn an_error_writes_nothing() {
    let project = Project::base();
    let before = project.generate("");
    project.edit(FUNCTIONS, "aclnnBlend,", "aclnnBlendV2,");
    project.edit(FUNCTIONS, "int count", "long count");
    project.run("generate specs").exits(1).says("specs/op_plugin_functions.yaml:49:");
    project.run("generate specs --out fresh").exits(1);
    assert!(project.files("generated") == before && !project.path("fresh").exists());
}

#[test]
fn stale_and_reference_files_go_and_foreign_files_stay() {
    let project = Project::base();
    let superseded = "op_plugin/OpInterfaceEverything.cpp";
    project.write(&format!("generated/{superseded}"), from_the_reference(superseded));
    project.write("generated/op_plugin/ops/opapi/Mine.cpp", "// mine\n");
    project.spec("opgen.yaml", "shards: 5");
    assert_eq!(project.generate("").keys().filter(|path| path.starts_with(ADAPTERS)).count(), 5);
    project.spec("opgen.yaml", "shards: 2");
    let mut files = project.generate("");
    assert_eq!(files.remove("op_plugin/ops/opapi/Mine.cpp").unwrap(), "// mine\n");
    assert!(files == Project::base().generate(""));
}

#[test]
fn one_template_can_be_replaced() {
    let project = Project::base();
    let before = project.generate("");
    project.spec("opgen.yaml", "shards: 2\ntemplates: patched");
    project.spec("patched/op-plugin/wrapper.cpp.j2", "// {{ name }} {{ checks }}\n");
    let after = project.generate("");
    assert!(joined(&after, "op_plugin/OpInterface").contains("// npu_blend "));
    assert_eq!(joined(&after, ADAPTERS), joined(&before, ADAPTERS));
}

#[test]
fn a_replacement_cannot_lose_a_feature() {
    let project = Project::empty();
    let entry =
        "{func: 'npu_a(Tensor x) -> Tensor', op_api: v2.10, checks: [{that: x.dim() > 0, else: no rows}]}";
    project.spec(FUNCTIONS, format!("all_version: [v2.10]\ncustom: [{entry}]"));
    project.spec("opgen.yaml", "templates: patched");
    project.spec("patched/op-plugin/wrapper.cpp.j2", "// {{ name }}\n");
    project.run("generate specs").exits(1).says("never reads `checks`");
    project.spec("patched/extension/library.cpp.j2", "");
    project
        .run("generate specs")
        .exits(1)
        .says("`extension/library.cpp.j2` is not a template that can be replaced");
}

#[test]
fn no_name_in_a_spec_becomes_a_path() {
    for (old, new) in [
        ("npu_peaks(", "../../escaped("),
        ("npu_peaks(", "npu_peaks./../../escaped("),
        ("v2.10]", "v2.10, v2.11/../../../../escaped]"),
        ("    exposed:", "    impl_name: ../../escaped\n    exposed:"),
    ] {
        let project = Project::base();
        project.edit(FUNCTIONS, old, new);
        let before = project.files("");
        project.run("generate specs --out a/b/c/out").exits(1);
        assert!(project.files("") == before, "{new}");
    }
}
