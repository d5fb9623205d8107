//! The edits of `adopt --fast-rebuild`, and taking them out. `tests/test_fast_rebuild.py` builds with them.

use std::fs;

use crate::support::Project;

const FORK: &str = "third_party/op-plugin";
const CMAKE: &str = "third_party/op-plugin/op_plugin/CMakeLists.txt";
const SCRIPT: &str = "generate_code.sh";
const STEPS: &str =
    "bash gencode.sh ${python_execute}\n${python_execute} -m one \\\n  --flag\n$python_execute -m two";

/// A checkout of torch_npu around a fork that is adopted.
fn torch_npu() -> Project {
    let (checkout, fork) = (Project::empty(), super::adopted());
    for path in fork.files("").keys() {
        checkout.write(&format!("{FORK}/{path}"), fork.bytes(path));
    }
    checkout.write(SCRIPT, STEPS);
    checkout
}

#[test]
fn undoing_restores_every_byte() {
    let hook = b"add_subdirectory(kernels)";
    for start in [
        &b""[..],
        b"\xef\xbb\xbf# a\r\n\r\n",
        b"# \xb1\xe0\xd2\xeb\xcb\xe3\xd7\xd3\xb2\xe5\xbc\xfe\n",
        b"\n\r\n",
    ] {
        let checkout = torch_npu();
        checkout.write(CMAKE, [start, hook].concat());
        let bytes =
            || checkout.files("").into_keys().map(|path| (checkout.bytes(&path), path)).collect::<Vec<_>>();
        let before = bytes();
        checkout
            .run(&format!("adopt {FORK} --fast-rebuild --dry-run"))
            .exits(0)
            .prints("+++ b/generate_code.sh");
        assert_eq!(bytes(), before);

        checkout
            .run(&format!("adopt {FORK} --fast-rebuild"))
            .exits(0)
            .says("2 files")
            .says("OPGEN_FAST_REBUILD=1");
        let hooked = bytes();
        assert!(checkout.read(SCRIPT).starts_with("bash gencode.sh ${python_execute}\n# BEGIN"));
        for flags in ["", " --fast-rebuild", " --undo-fast-rebuild --dry-run"] {
            checkout.run(&format!("adopt {FORK}{flags}")).exits(0);
            assert_eq!(bytes(), hooked);
        }

        checkout.run(&format!("adopt {FORK} --undo-fast-rebuild")).exits(0).says("2 files");
        assert_eq!(bytes(), before);
        checkout.run(&format!("adopt {FORK} --undo-fast-rebuild")).exits(0).says("has no hooks");
    }
}

#[test]
fn a_fork_on_its_own_is_adopted_as_usual_and_gets_one_hook() {
    let fork = super::fork();
    fork.run("adopt . --fast-rebuild").exits(0).says("not the third_party/op-plugin of a torch_npu checkout");
    fork.run("adopt . --undo-fast-rebuild").exits(0).says("1 file");
    assert_eq!(fork.files(""), super::adopted().files(""));
}

#[test]
fn torch_npu_is_found_through_a_link() {
    let checkout = torch_npu();
    fs::rename(checkout.path(FORK), checkout.path("elsewhere")).unwrap();
    checkout.link(FORK, "../elsewhere");
    checkout.run(&format!("adopt {FORK} --fast-rebuild")).exits(0).says(SCRIPT);
    assert_ne!(checkout.read(SCRIPT), STEPS);
}

#[test]
fn a_script_that_is_not_understood_stops_every_edit() {
    for (script, reason) in [
        ("python3 -m one\n", "is not recognised"),
        ("if true; then\n  $python_execute -m one\nfi\n", "is not recognised"),
        ("$python_execute -m one\n$python_execute other.py\n", "is not recognised"),
        ("# BEGIN opgen adopt --fast-rebuild\n$python_execute -m one\n", "do not pair up"),
    ] {
        let checkout = torch_npu();
        checkout.write(SCRIPT, script);
        let before = checkout.files("");
        checkout.run(&format!("adopt {FORK} --fast-rebuild")).exits(1).says(SCRIPT).says(reason);
        assert_eq!(checkout.files(""), before);
    }
}

#[test]
fn a_byte_order_mark_stays_first_and_a_misplaced_one_is_put_back() {
    let checkout = torch_npu();
    checkout.write(CMAKE, "\u{feff}add_subdirectory(kernels)\n");
    let adopt = || checkout.run(&format!("adopt {FORK} --fast-rebuild")).exits(0);
    adopt();
    let hooked = checkout.read(CMAKE);
    assert_eq!(hooked.rfind('\u{feff}'), Some(0));
    checkout
        .write(CMAKE, hooked.replace('\u{feff}', "").replace("add_subdirectory", "\u{feff}add_subdirectory"));
    adopt();
    assert_eq!(checkout.read(CMAKE), hooked);
}
