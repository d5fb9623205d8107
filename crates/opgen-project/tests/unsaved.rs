//! Text that is on no disk gets every check.

use std::fs;
use std::path::{Path, PathBuf};

use opgen_model::Flavor;
use opgen_project::source::{Disk, Memory, Overlay};
use opgen_project::{Analysis, Coverage, Options, SpecSource, Use, check};
use tempfile::TempDir;

const FUNCTIONS: &str = "op_plugin/config/op_plugin_functions.yaml";
const METAS: &str = "op_plugin/python/meta/_meta_registrations.py";
const BODIES: &str = "op_plugin/ops/opapi/Shift.cpp";
const ALLOWLIST: &str = "test/allowlist_for_publicAPI.json";
const HEADER: &str = "cann/aclnn_gain.h";

/// A fork in which nothing has drifted.
const FORK: [(&str, &str); 6] = [
    ("op_plugin/CMakeLists.txt", ""),
    (
        FUNCTIONS,
        "all_version: [v2.7]
custom:
  - func: npu_gain(Tensor x, float gain) -> Tensor
    op_api: all_version
    exposed: all_version
    gen_opapi:
      out: {size: x, dtype: x}
      exec: aclnnGain, x, gain, out
  - func: npu_shift(Tensor x, int by) -> Tensor
    op_api: all_version
",
    ),
    (
        METAS,
        "import torch\nfrom torch.library import impl\n@impl(m, \"npu_shift\")\ndef shift(x, by):\n    return torch.empty_like(x)\n",
    ),
    (BODIES, "namespace op_api { at::Tensor npu_shift(const at::Tensor& x, int64_t by) { return x; } }\n"),
    (ALLOWLIST, r#"{"torch_npu": {"v2.7": [], "all_version": ["npu_gain"]}}"#),
    (
        HEADER,
        "aclnnStatus aclnnGainGetWorkspaceSize(const aclTensor* x, double gain, aclTensor* out,
    uint64_t* workspaceSize, aclOpExecutor** executor);",
    ),
];

/// A file, a text in it, its replacement, and the code that this raises.
const SLIPS: [(&str, &str, &str, &str); 5] = [
    (FUNCTIONS, "exposed:", "exposd:", "unknown-key"),
    (METAS, "shift(x, by)", "shift(x)", "meta-signature"),
    (BODIES, ", int64_t by", "", "missing-body"),
    (ALLOWLIST, "\"npu_gain\"", "", "missing-list-entry"),
    (HEADER, "double gain", "float gain", "kernel-mismatch"),
];

fn in_memory(root: &Path) -> Memory {
    let mut memory = Memory::default();
    FORK.iter().for_each(|(path, text)| memory.insert(root.join(path), *text));
    memory
}

fn on_disk(files: &[(&str, &str)]) -> TempDir {
    let root = TempDir::new().unwrap();
    for (path, text) in files {
        let path = root.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    root
}

fn edited(path: &str, old: &str, new: &str) -> String {
    FORK.iter().find(|(name, _)| *name == path).unwrap().1.replace(old, new)
}

fn analyse(source: &dyn SpecSource, root: &Path) -> Analysis {
    check(source, &Options::new(root.join("op_plugin/config"), Use::Check), &[root.join("cann")]).unwrap()
}

fn codes(source: &dyn SpecSource, root: &Path) -> Vec<&'static str> {
    analyse(source, root).report.diagnostics.iter().map(|found| found.code.name()).collect()
}

#[test]
fn a_fork_in_memory_is_recognised_and_clean() {
    for root in ["", ".", "fork", "/no/such/fork"].map(Path::new) {
        let Analysis { report, project, coverage, .. } = analyse(&in_memory(root), root);
        assert!(report.diagnostics.is_empty(), "{:?}", report.diagnostics);
        assert_eq!(coverage, Some(Coverage { declared: 1, launched: 1 }));
        let project = project.unwrap();
        assert!(project.checkout.is_some());
        assert_ne!(project.flavor, Some(Flavor::Master), "its CMakeLists.txt is that of an older release");
    }
}

#[test]
fn a_fork_in_memory_gets_every_check() {
    let root = Path::new("fork");
    for (path, old, new, code) in SLIPS {
        let mut memory = in_memory(root);
        memory.insert(root.join(path), edited(path, old, new));
        assert_eq!(codes(&memory, root), [code]);
    }
}

#[test]
fn an_op_with_an_error_hides_no_drift_of_another_and_has_none_itself() {
    let root = Path::new("fork");
    let (of_shift, of_gain) = (&SLIPS[1..3], &SLIPS[3..]);
    let cases = [
        ("x, gain, out", "x, gian, out", of_shift),
        ("float gain", "flaot gain", of_shift),
        ("int by", "itn by", of_gain),
        ("npu_shift(", "Tensor npu_shift(", of_gain),
        ("func: npu_shift(Tensor x, int by) -> Tensor\n    ", "", of_gain),
        ("by) -> Tensor\n    op_api: all_version", "by) -> Tensor\n    op_api: v9", of_gain),
        ("[v2.7]", "[2.7]", &SLIPS[1..]),
    ];
    for (old, new, slips) in cases {
        let mut memory = in_memory(root);
        memory.insert(root.join(FUNCTIONS), edited(FUNCTIONS, old, new));
        let mut expected = codes(&memory, root);
        assert_eq!(expected.len(), 1, "{new} gives {expected:?}");
        for (path, old, new, code) in slips {
            memory.insert(root.join(path), edited(path, old, new));
            expected.push(code);
        }
        let mut found = codes(&memory, root);
        found.sort_unstable();
        expected.sort_unstable();
        assert_eq!(found, expected, "{new}");
    }
}

#[test]
fn a_misspelt_name_in_hand_written_text_has_a_fix() {
    const DOCS: &str = "codegen/templates/_op_plugin_docs.py";
    const SCHEMAS: &str = "test/core_tests/torch_npu_OpApi_schema_all.json";
    let root = Path::new("fork");
    let docs = "_add_torch_npu_docstr(\"npu_gain\", \"\"\"torch_npu.npu_gain(gain, x) -> Tensor\"\"\")\n";
    let schemas = r#"{"func: npu_gain(Tensor x, float gain) -> Tensor": {"version": ["all_version"]}}"#;
    let text = |path| edited(path, "", "");
    let slips = [
        (METAS, text(METAS), "npu_shift", "npu_shfit"),
        (METAS, text(METAS), "torch.empty", "troch.empty"),
        (ALLOWLIST, text(ALLOWLIST), "npu_gain", "npu_gian"),
        (FUNCTIONS, text(FUNCTIONS), "aclnnGain", "aclnnGian"),
        (DOCS, docs.to_owned(), "npu_gain", "npu_gian"),
        (DOCS, docs.to_owned(), "(gain", "(gian"),
        (SCHEMAS, schemas.to_owned(), "npu_gain", "npu_gian"),
    ];
    for (path, sound, old, new) in slips {
        let (mut memory, mut text) = (in_memory(root), sound.replacen(old, new, 1));
        memory.insert(root.join(path), text.clone());
        let found = analyse(&memory, root).report.diagnostics;
        let fix =
            found.iter().find_map(|found| found.fix.as_ref()).unwrap_or_else(|| panic!("{path}: {found:#?}"));
        text.replace_range(fix.span.range(), &fix.replacement);
        assert_eq!(text, sound);
    }
}

#[test]
fn what_generate_will_merge_is_no_drift_in_an_adopted_fork() {
    let root = Path::new("fork");
    let mut memory = in_memory(root);
    memory.insert(root.join(ALLOWLIST), edited(ALLOWLIST, "\"npu_gain\"", ""));
    assert_eq!(codes(&memory, root), ["missing-list-entry"]);
    memory.insert(root.join("op_plugin/config/opgen_public_api.txt"), "");
    assert_eq!(codes(&memory, root), [""; 0]);
}

#[test]
fn unsaved_text_stands_in_for_the_saved_file() {
    let folder = on_disk(&FORK);
    let root = folder.path();
    for (path, old, new, code) in SLIPS {
        let mut overlay = Overlay::new(&Disk);
        overlay.insert(root.join("test/..").join(path), edited(path, old, new));
        assert_eq!(codes(&overlay, root), [code]);
    }
    assert_eq!(codes(&Disk, root), [""; 0]);
}

#[test]
fn a_file_that_was_never_saved_is_found_in_its_folder() {
    let folder = on_disk(&FORK);
    let mut overlay = Overlay::new(&Disk);
    let body = "namespace op_api { at::Tensor npu_gain(const at::Tensor& x, double gain) { return x; } }";
    overlay.insert(folder.path().join("op_plugin/ops/new/Gain.cpp"), body);
    assert_eq!(codes(&overlay, folder.path()), ["duplicate-body"]);
}

#[test]
fn all_sources_list_a_folder_alike() {
    let files = ["a/z.h", "a.h", "a-b/c/d.h", "b.h", "a/.hidden"].map(|path| (path, ""));
    let (whole, part) = (on_disk(&files), on_disk(&files[..2]));
    let (mut memory, mut overlay) = (Memory::default(), Overlay::new(&Disk));
    files.iter().for_each(|(path, text)| memory.insert(path, *text));
    files[1..].iter().for_each(|(path, text)| overlay.insert(part.path().join(path), *text));

    let sources: [(&dyn SpecSource, &Path); 3] =
        [(&Disk, whole.path()), (&memory, Path::new(".")), (&overlay, part.path())];
    for (source, root) in sources {
        assert_eq!(source.files_in(root).unwrap().unwrap(), ["a/z.h", "a-b/c/d.h", "a.h", "b.h"]);
        let listed: [PathBuf; 4] = ["a", "a-b", "a.h", "b.h"].map(|name| root.join(name));
        assert_eq!(source.list(root).unwrap().unwrap(), listed);
        assert_eq!(source.files_in(&root.join("b.h")).unwrap(), None);
        assert!(source.is_folder(&root.join("a-b/c")) && source.is_file(&root.join("b.h")));
        assert!(!source.exists(&root.join("c")));
    }
}

#[cfg(unix)]
#[test]
fn the_disk_follows_links_but_never_back_up() {
    let root = TempDir::new().unwrap();
    for file in ["outside.h", "shared/s.h", "k/b.h", "k/a/z.h", "k/.hidden/h.h", "k/.h.h"] {
        let path = root.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
    let links = [
        ("k/folder", "../shared"),
        ("k/file.h", "b.h"),
        ("k/above", ".."),
        ("k/a/back", ".."),
        ("shared/return", "../k"),
        ("k/dangling", "nowhere"),
        ("k/circle", "circle"),
    ];
    for (link, target) in links {
        std::os::unix::fs::symlink(target, root.path().join(link)).unwrap();
    }
    let files_in = |folder| Disk.files_in(&root.path().join(folder)).unwrap();
    assert_eq!(files_in("k").unwrap(), ["a/z.h", "b.h", "file.h", "folder/s.h"]);
    assert_eq!(files_in("k/.hidden").unwrap(), ["h.h"]);
    assert_eq!([files_in("absent"), files_in("k/b.h"), files_in("k/dangling")], [None, None, None]);
}
