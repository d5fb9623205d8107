//! `opgen adopt`: the edits to a fork, and its build script after them.

mod fast_rebuild;
mod merging;

use crate::support::{FUNCTIONS, Project, from_the_reference};

const SCRIPT: &str = "gencode.sh";
const SCHEMAS: &str = "test/core_tests/torch_npu_OpApi_schema_all.json";
const ALLOWLIST: &str = "test/allowlist_for_publicAPI.json";
const LEDGER: &str = "op_plugin/config/opgen_public_api.txt";
const METAS: &str = "op_plugin/python/meta/_meta_registrations.py";
const DOCS: &str = "codegen/templates/_op_plugin_docs.py";
const LIST: &str = "test/test_v2r7_ops/unsupported_ops_info.yaml";
const BASE_LIST: &str = "test/unsupported_ops_info_base.yaml";
const GENERATE: &str = "generate op_plugin/config";

/// Its JSON files lag behind its specs, and are as untidy as hand-kept ones get.
pub fn fork() -> Project {
    let fork = Project::base_in("op_plugin/config");
    fork.write(SCRIPT, include_str!("fork/gencode.sh"));
    fork.write(SCHEMAS, include_str!("fork/schemas.json"));
    fork.write(ALLOWLIST, include_str!("fork/allowlist.json"));
    fork.write(METAS, "import torch");
    fork.write(DOCS, "import torch_npu\r\n");
    fork.write(BASE_LIST, "sin: [float64]");
    fork.write(LIST, "# 2.7\ncos: [int8]\n");
    fork
}

pub fn adopted() -> Project {
    let fork = fork();
    fork.run("adopt .").exits(0);
    fork
}

#[test]
fn adoption_adds_to_hand_written_files_and_can_be_repeated() {
    let fork = fork();
    let before = fork.files("");
    fork.run("adopt . --dry-run")
        .exits(0)
        .prints("+++ b/gencode.sh")
        .prints("-$2 -m torchnpugen.gen_op_backend");
    assert_eq!(fork.files(""), before);

    fork.run("adopt .").exits(0).says("flavor 26.0").says(LEDGER);
    let after = fork.files("");
    let changed: Vec<_> = after.keys().filter(|path| after.get(*path) != before.get(*path)).collect();
    assert_eq!(changed, [".gitignore", DOCS, SCRIPT, "op_plugin/CMakeLists.txt", LEDGER, METAS]);
    assert!(
        after[METAS].starts_with("import torch\n\n#") && after[METAS].contains("\nfrom . import _generated")
    );
    assert!(after[DOCS].starts_with(&before[DOCS]) && !after[DOCS].replace("\r\n", "").contains('\n'));
    assert!(
        !after[SCRIPT].contains("torchnpugen")
            && after[SCRIPT].contains("\n# Ask Wei before changing this.\n")
    );
    for line in before[SCRIPT].lines().filter(|line| !line.starts_with("$2") && !line.starts_with("  --")) {
        assert!(after[SCRIPT].lines().any(|kept| kept == line), "lost: {line}");
    }

    fork.run("adopt .").exits(0).says("already adopted");
    assert_eq!(fork.files(""), after);
}

#[test]
fn an_unknown_script_is_left_alone_until_it_calls_opgen() {
    let step = "$2 -m torchnpugen.gen_op_backend --output_dir=\"$CDIR/op_plugin/\"";
    for (new, reason) in [
        (String::new(), "gencode.sh: this script is not recognised: it does not run `gen_op_backend`"),
        (format!("{step} --vendor=mine"), "gencode.sh:18: this script is not recognised"),
        (format!("{step} && touch done"), "no equivalent of `&&`"),
        (step.replace("op_plugin/", "elsewhere/"), "`--output_dir=$CDIR/elsewhere/`"),
        (format!("MODE=1 {step}"), "part of a larger command"),
        (format!("if true; then\n{step}\nfi"), "inside a condition"),
        (format!("stubs() {{\n{step}\n}}"), "inside a condition"),
        (format!("{step}\n{step}"), "runs twice"),
    ] {
        let fork = fork();
        fork.write(SCRIPT, fork.read(SCRIPT).replace(step, &new));
        let before = fork.files("");
        fork.run("adopt .").exits(1).says(reason).says("${OPGEN:-opgen}\" generate");
        assert_eq!(fork.files(""), before);
    }
    let fork = fork();
    fork.write(SCRIPT, "opgen generate op_plugin/config || exit 1\n");
    fork.run("adopt .").exits(0).says(LEDGER);
    assert_eq!(fork.read(SCRIPT), "opgen generate op_plugin/config || exit 1\n");
}

#[test]
fn a_fault_anywhere_leaves_everything_as_it_was() {
    for (path, text, status, message) in [
        (SCHEMAS, &b"{\n\"a\": }"[..], 1, "schema_all.json:2: this is not JSON"),
        (SCHEMAS, b"{\n\n\"a\": {}}", 1, "schema_all.json:3: this entry has no `version`"),
        (ALLOWLIST, b"{\"torch_npu\": {\"v2.1\": [1]}}", 1, "publicAPI.json:1: expected a list of strings"),
        ("op_plugin/config/derivatives.yaml", b"backward: [", 1, "yaml-syntax"),
        ("op_plugin/config/opgen.yaml", b"out: elsewhere", 1, "take `target` and `out` out of"),
        (".gitignore/folder", b"", 2, ".gitignore"),
    ] {
        let fork = fork();
        fork.write(path, text);
        let before = fork.files("");
        fork.run("adopt .").exits(status).says(message);
        assert_eq!(fork.files(""), before);
    }
    fork().run("adopt op_plugin/config").exits(2).says("did you mean .?");
}

#[test]
fn files_in_gbk_keep_their_bytes() {
    const COMMENT: &[u8] = b"# \xb9\xa6\xc4\xdc\xcb\xb5\xc3\xf7\n";
    let (clean, fork) = (adopted(), fork());
    let paths = [SCRIPT, METAS, LIST, BASE_LIST];
    paths.iter().for_each(|path| fork.write(path, [COMMENT, &fork.bytes(path)].concat()));
    let note = b"{\"\xcb\xb5\xc3\xf7\": [],";
    fork.write(ALLOWLIST, [note, &fork.bytes(ALLOWLIST)[1..]].concat());
    fork.run("adopt .").exits(0);
    for project in [&clean, &fork] {
        project.edit(
            FUNCTIONS,
            "\nsymint:",
            "  - {func: npu_new(Tensor x) -> Tensor, op_api: v2.7, exposed: v2.7}\n\nsymint:",
        );
        project.run(GENERATE).exits(0);
    }
    paths
        .iter()
        .for_each(|path| assert!(fork.bytes(path) == [COMMENT, &clean.bytes(path)].concat(), "{path}"));
    assert!(clean.read(ALLOWLIST).contains("npu_new"));
    assert!(fork.bytes(ALLOWLIST) == [note, &clean.bytes(ALLOWLIST)[1..]].concat());
    fork.run("check op_plugin/config --select invalid-encoding --select legacy-encoding --deny-warnings")
        .exits(0);
}

#[test]
fn output_of_the_reference_or_of_another_flavor_is_removed() {
    let fork = adopted();
    let stale = [
        "op_plugin/OpInterface.cpp",
        "op_plugin/OpInterface_31.cpp",
        "op_plugin/ops/opapi/StructKernelNpuOpApiEverything.cpp",
        "op_plugin/ops/atb/AtbOpsInterface.cpp",
        "op_plugin/include/AtbOpsInterface.h",
    ];
    stale.iter().for_each(|path| fork.write(path, from_the_reference(path)));
    fork.run(GENERATE).exits(0).says("5 removed");
    assert!(stale.iter().all(|path| !fork.path(path).exists()));
}

#[cfg(unix)]
mod script {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;

    use super::*;
    use crate::support::{OPGEN, Run};

    fn gencode(fork: &Project, opgen: &str) -> Run {
        Run::of(fork.program("bash").args([SCRIPT, "2.7.1", "false"]).env("OPGEN", opgen))
    }

    #[test]
    fn edited_files_keep_their_modes() {
        let fork = fork();
        let modes = [(SCRIPT, 0o750), (SCHEMAS, 0o444)];
        for (path, mode) in modes {
            fs::set_permissions(fork.path(path), fs::Permissions::from_mode(mode)).unwrap();
        }
        fork.run("adopt .").exits(0);
        fork.edit(FUNCTIONS, "str mode=\"max\"", "str mode=\"max\", int gap=1");
        fork.run(GENERATE).exits(0);
        assert!(fork.read(SCHEMAS).contains("int gap=1"));
        for (path, mode) in modes {
            assert_eq!(fs::metadata(fork.path(path)).unwrap().permissions().mode() & 0o777, mode);
        }
    }

    #[test]
    fn a_failure_stops_the_script_and_leaves_nothing_to_compile() {
        let fork = adopted();
        gencode(&fork, OPGEN).exits(0).says("torch 2.7").prints("finished");
        assert!(fork.path("op_plugin/OpInterface.h").exists());
        fork.edit(FUNCTIONS, "Tensor signal", "Tensr signal");
        for opgen in [OPGEN, "no-such-opgen"] {
            assert_eq!(gencode(&fork, opgen).exits(1).stdout, "");
            assert!(!fork.path("op_plugin/OpInterface.h").exists());
        }
    }

    #[test]
    fn a_failure_spares_a_hand_written_header() {
        let fork = adopted();
        fork.write("op_plugin/OpInterface.h", "// mine\n");
        gencode(&fork, OPGEN).exits(1).says("did not generate");
        assert_eq!(fork.read("op_plugin/OpInterface.h"), "// mine\n");
    }

    #[test]
    fn each_run_replaces_the_splice_of_the_last() {
        let fork = fork();
        fork.write(BASE_LIST, "sin: [float64]\n");
        fork.write(LIST, "# 2.7\nsin: [float64]\nsin: [float64]\ncos: [int8]\n");
        fork.run("adopt .").exits(0);
        for base in ["sin: [float64]\n", "sin: [float64]\n", "tan: [bool]"] {
            fork.write(BASE_LIST, base);
            gencode(&fork, OPGEN).exits(0);
            let list = fork.read(LIST);
            let entries: Vec<_> =
                list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
            assert_eq!(entries, [base.trim(), "cos: [int8]"]);
        }
    }

    #[test]
    fn git_ignores_all_that_is_generated() {
        for flavor in ["26.0", "master"] {
            let fork = fork();
            fork.spec("opgen.yaml", "");
            fork.run("adopt .").exits(0);
            let git = |line: &str| Run::of(fork.program("git").args(line.split(' '))).exits(0).stdout;
            git("init");
            let before = git("status --porcelain -uall");
            fork.run(&format!("{GENERATE} --flavor {flavor}")).exits(0);
            fork.write(".opgen-host/CMakeLists.txt", "");
            assert_eq!(git("status --porcelain -uall"), before);
        }
    }
}
