//! The baseline, and the lines in it or in `allow` that are no longer needed.

use crate::support::{FUNCTIONS, Project, unpack};

const BASELINE: &str = "op_plugin/config/opgen_baseline.txt";
const SPEC: &str = "op_plugin/config/op_plugin_functions.yaml";
const METAS: &str = "op_plugin/python/meta/_meta_registrations.py";
const HEADERS: &str = "--cann-include op_plugin/config/cann";

/// Its warnings are `unused-argument`, `meta-undefined-name`, `meta-without-op` for 2.7, and with the
/// headers `kernel-mismatch`.
const FORK: &str = "all_version: [v2.7, v2.8]
custom:
  - func: npu_norm(Tensor x, float eps, int spare) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: x, dtype: x}
      exec: aclnnNorm, x, eps, y
  - func: npu_late(Tensor x, int k=1) -> Tensor
    op_api: v2.8
#> /op_plugin/python/meta/_meta_registrations.py
from torch.library import impl
@impl(m, 'npu_late')
def late(x, k=1):
    return x.new_empty(rows)
#> cann/norm.h
int aclnnNormGetWorkspaceSize(const aclTensor* x, float eps, aclTensor* y, uint64_t* size, aclOpExecutor** run);
";

fn recorded() -> Project {
    let (project, _) = unpack(FORK.as_bytes());
    let line = format!("check op_plugin/config --write-baseline --deny-warnings {HEADERS}");
    project.run(&line).exits(0).says("recorded 4 warnings").says("4 more in the baseline");
    project
}

fn change(project: &Project, path: &str, old: &str, new: &str) {
    let text = project.read(path);
    assert!(text.contains(old), "{path} has no {old:?}");
    project.write(path, text.replacen(old, new, 1));
}

fn codes(project: &Project, flags: &str) -> Vec<String> {
    let report = project.run(&format!("check op_plugin/config --format json {flags}")).json();
    let found = report["diagnostics"].as_array().unwrap().iter();
    found.map(|found| found["code"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_file_is_sorted_and_has_no_places() {
    assert_eq!(
        recorded()
            .read(BASELINE)
            .lines()
            .skip(2)
            .map(|line| line.split_once(':').unwrap().0)
            .collect::<Vec<_>>(),
        [
            "npu_late meta-undefined-name",
            "npu_late meta-without-op",
            "npu_norm kernel-mismatch",
            "npu_norm unused-argument"
        ]
    );
}

#[test]
fn it_survives_moved_lines_other_wording_and_other_line_breaks() {
    let project = recorded();
    change(&project, SPEC, "custom:\n", "custom:\n\n\n");
    change(&project, METAS, "@impl", "\n\n@impl");
    change(&project, BASELINE, "is never used", "goes unread");
    project.write(BASELINE, project.read(BASELINE).replace('\n', "\r\n"));
    assert_eq!(codes(&project, HEADERS), [""; 0]);
    assert_eq!(codes(&project, "--no-baseline").len(), 3);
    assert!(!project.run("generate op_plugin/config").exits(0).stderr.contains("warning"));
}

#[test]
fn one_slip_gives_one_warning() {
    for (path, old, new, code) in [
        (SPEC, "int spare", "int spare, int other", "unused-argument"),
        (SPEC, "int spare", "int other", "unused-argument"),
        (METAS, "(rows)", "(rows, columns)", "meta-undefined-name"),
        (METAS, "x, k=1", "x", "meta-signature"),
        (METAS, "x.new_empty(rows)", "x, x", "meta-results"),
        (METAS, "(rows)", "(rows,,)", "unreadable-source"),
        (SPEC, "x, eps, y", "x, esp, y", "unknown-exec-argument"),
        (SPEC, "custom:", "custom", "yaml-syntax"),
    ] {
        let project = recorded();
        change(&project, path, old, new);
        assert_eq!(codes(&project, ""), [code], "{new}");
    }
}

#[test]
fn a_line_stands_for_one_warning() {
    let project = recorded();
    let entry = "  - func: npu_norm(Tensor x, float eps, int spare) -> Tensor\n    op_api: v2.7\n    gen_opapi:\n      y: {size: x, dtype: x}\n      exec: aclnnNorm, x, eps, y\n";
    change(&project, SPEC, "op_api: all_version", "op_api: v2.8");
    change(&project, SPEC, "custom:\n", &format!("custom:\n{entry}"));
    assert_eq!(codes(&project, ""), ["unused-argument"]);
}

const PEAKS: &str = "all_version: [v2.1, v2.7, v2.10]
custom:
  - func: npu_peaks(Tensor x, int k=1, int n=2) -> Tensor
    op_api: all_version
    acl_op: all_version
    exposed: v2.10
  - func: npu_idle(Tensor x) -> ()
    op_api: v2.7
#> /op_plugin/ops/Peaks.cpp
#if VERSION_BETWEEN(V2R7, VERSION_NEWEST)
namespace op_api { at::Tensor npu_peaks(const at::Tensor& x, int64_t k, int64_t n) {} }
#endif
namespace op_api { void npu_idle(const at::Tensor& x) {} }
#> /op_plugin/python/meta/_meta_registrations.py
if torch.__version__ >= '2.10':
    @impl(m, 'npu_peaks')
    def peaks(x):
        return x
#> /codegen/templates/_op_plugin_docs.py
";
const BODIES: &str = "op_plugin/ops/Peaks.cpp";

/// What the first release recorded for those files.
const WITHOUT_VERSIONS: &str = "\
# Known warnings, which opgen leaves out. `opgen check --write-baseline` rewrites this file.

npu_idle undeclared-mutation: `npu_idle` returns nothing and writes no argument
npu_peaks meta-signature: the Meta function of `npu_peaks` does not take `k` and `n`
npu_peaks missing-body: `npu_peaks` has no C++ body: nothing defines `acl_op::npu_peaks`, or `op_api::npu_peaks` for v2.1
npu_peaks missing-docstring: `npu_peaks` is exposed, and has no docstring
";

fn peaks() -> Project {
    let (project, _) = unpack(PEAKS.as_bytes());
    project.run("check op_plugin/config --write-baseline --deny-warnings").exits(0);
    project
}

#[test]
fn a_line_hides_no_other_fault_and_no_other_version() {
    for (path, old, new, code) in [
        (BODIES, "op_api { at", "other { at", "missing-body"),
        (BODIES, "V2R7", "V2R10", "missing-body"),
        (METAS, "peaks(x)", "peaks(x, k, n)", "meta-signature"),
        (METAS, "'2.10'", "'2.7'", "meta-signature"),
        (SPEC, "op_api: v2.7", "op_api: v2.7, v2.10", "undeclared-mutation"),
        (SPEC, "exposed: v2.10", "exposed: v2.7, v2.10", "missing-docstring"),
    ] {
        let project = peaks();
        change(&project, path, old, new);
        assert_eq!(codes(&project, &format!("--select {code}")), [code], "{new}");
    }
}

#[test]
fn a_line_covers_what_is_left_of_its_warning() {
    let body = "namespace acl_op { at::Tensor npu_peaks(const at::Tensor& x, int64_t k, int64_t n) {} }\n";
    for (path, old, new) in [
        (BODIES, "#endif", format!("{body}#endif")),
        (BODIES, "#endif\n", format!("#endif\n{body}")),
        (BODIES, "V2R7", "V2R1".to_owned()),
        (METAS, "peaks(x)", "peaks(x, k=1)".to_owned()),
        (SPEC, "acl_op: all_version", "acl_op: v2.1, v2.10".to_owned()),
    ] {
        let project = peaks();
        change(&project, path, old, &new);
        for flags in ["", "--torch 2.1", "--torch 2.7", "--torch 2.10"] {
            assert_eq!(codes(&project, flags), [""; 0], "{new} {flags}");
        }
    }
}

#[test]
fn lines_without_versions_hold_until_a_rewrite_gives_them_some() {
    let project = peaks();
    let today = project.read(BASELINE);
    assert!(today.contains("writes no argument [v2.7]\n"), "{today}");
    project.write(BASELINE, WITHOUT_VERSIONS);
    assert_eq!(codes(&project, ""), [""; 0]);
    change(&project, BODIES, "op_api { at", "other { at");
    assert_eq!(codes(&project, ""), ["missing-body"]);
    change(&project, BODIES, "other { at", "op_api { at");
    project.run("check op_plugin/config --write-baseline").exits(0);
    assert_eq!(project.read(BASELINE), today);
}

#[test]
fn a_run_for_one_version_words_its_warnings_as_a_whole_run_does() {
    let derivative = "#> derivatives.yaml\nbackward:\n  - name: npu_late(Tensor x, int k=1) -> Tensor\n    x: grad\n    version: all_version\n";
    let (project, _) = unpack(format!("{FORK}{derivative}").as_bytes());
    project.run("check op_plugin/config --write-baseline").exits(0);
    assert!(project.read(BASELINE).contains("npu_late unknown-op"));
    assert_eq!(codes(&project, "--torch 2.7"), [""; 0]);
}

#[test]
fn lone_carriage_returns_end_lines() {
    let project = recorded();
    let before = project.read(BASELINE).replace('\n', "\r");
    project.write(BASELINE, &before);
    assert_eq!(codes(&project, HEADERS), [""; 0]);
    change(&project, METAS, "(rows)", "(1)");
    project.run("check op_plugin/config --fix --deny-warnings").exits(0);
    let kept = before.split_inclusive('\r').filter(|line| !line.contains("`rows`"));
    assert_eq!(project.read(BASELINE), kept.collect::<String>());
}

#[test]
fn a_line_is_stale_only_where_its_warning_was_looked_for() {
    let project = recorded();
    let before = project.read(BASELINE);
    for flags in
        ["", "--torch 2.8", "--torch 2.7", "--ops npu_norm", "--select unused-argument", "--flavor 7.1"]
    {
        assert_eq!(codes(&project, flags), [""; 0], "{flags}");
        project.run(&format!("check op_plugin/config --write-baseline {flags}")).exits(0);
        assert_eq!(project.read(BASELINE), before, "{flags}");
    }
    change(&project, "op_plugin/config/cann/norm.h", "aclnnNorm", "aclnnUnrelated");
    assert_eq!(codes(&project, HEADERS), [""; 0]);
    std::fs::remove_file(project.path("op_plugin/CMakeLists.txt")).unwrap();
    assert_eq!(codes(&project, ""), [""; 0]);
}

#[test]
fn a_mended_warning_leaves_a_stale_line_which_fix_removes() {
    let project = recorded();
    let before = project.read(BASELINE);
    change(&project, METAS, "(rows)", "(1)");
    assert_eq!(codes(&project, ""), ["stale-baseline"]);
    project.run("check op_plugin/config --fix --deny-warnings").exits(0);
    let kept = before.split_inclusive('\n').filter(|line| !line.contains("`rows`"));
    assert_eq!(project.read(BASELINE), kept.collect::<String>());
}

#[test]
fn rewriting_keeps_comments_and_settles_a_conflict() {
    let project = recorded();
    change(&project, BASELINE, "npu_norm unused", "# Kept for old callers.\nnpu_norm unused");
    let commented = project.read(BASELINE);
    project.write(
        BASELINE,
        format!("{commented}<<<<<<< ours\n=======\nnpu_gone no-effect: this\n>>>>>>> theirs\n"),
    );
    assert_eq!(codes(&project, ""), ["stale-baseline"; 4]);
    project.run("check op_plugin/config --write-baseline --deny-warnings").exits(0);
    assert_eq!(project.read(BASELINE), commented);
}

#[test]
fn nothing_is_written_over_other_text_or_with_errors() {
    let project = recorded();
    let ours = project.read(BASELINE);
    for (text, reason) in
        [("My notes.\n".to_owned(), "lacks the header"), (ours.clone() + "A note.\n", ":7 is not")]
    {
        project.write(BASELINE, &text);
        project.run("check op_plugin/config --write-baseline").exits(1).says(reason);
        assert_eq!(project.read(BASELINE), text);
    }
    project.write(BASELINE, &ours);
    project.write("op_plugin/config/opgen.yaml", "deny: [unused-argument]\n");
    assert_eq!(codes(&project, ""), ["unused-argument"]);
    project.run("check op_plugin/config --write-baseline").exits(1).says("nothing was written");
    assert_eq!(project.read(BASELINE), ours);
}

#[test]
fn an_item_of_allow_is_stale_only_where_it_was_looked_for() {
    let project = Project::base();
    project.spec(
        "opgen.yaml",
        "allow:\n  - missing-meta\n  - kernel-mismatch\n  - unused-output: [npu_blend]\n",
    );
    let ops = |flags| project.diagnostics(flags).iter().map(|found| found["op"].clone()).collect::<Vec<_>>();
    assert_eq!(ops(""), ["npu_blend"]);
    assert!(ops("--torch 2.7").is_empty());
    assert!(!project.run("generate specs").exits(0).stderr.contains("warning"));
    project.run("check specs --write-baseline --deny-warnings").exits(0);
    project.spec("opgen_baseline.txt", "");
    project.edit(FUNCTIONS, "weight, blended", "weight");
    assert!(ops("").is_empty());
}

#[test]
fn warn_for_leaves_out_warnings_about_other_versions_and_no_error() {
    let (project, _) = unpack(FORK.as_bytes());
    let settings = |text: &str| project.write("op_plugin/config/opgen.yaml", text);
    settings("warn_for: [v2.8, newest]\n");
    assert_eq!(codes(&project, ""), ["unused-argument", "meta-undefined-name"]);
    assert!(codes(&project, "--torch 2.7").contains(&"meta-without-op".to_owned()));
    change(&project, SPEC, "op_api: all_version", "op_api: v2.7");
    assert_eq!(codes(&project, HEADERS), ["meta-undefined-name"]);
    project.run("generate op_plugin/config --torch 2.7").exits(0);
    change(&project, SPEC, "x, eps, y", "x, esp, y");
    assert_eq!(codes(&project, "")[0], "unknown-exec-argument");
    settings("warn_for: v2.9\n");
    assert!(codes(&project, "").contains(&"unknown-version".to_owned()));
}

#[test]
fn a_known_fault_of_an_output_hides_no_other() {
    const FIXTURE: &str = "all_version: [v2.7]
custom:
  - func: npu_f(Tensor x) -> Tensor
    op_api: all_version
    gen_opapi:
      y: {size: '{2, 8}', dtype: x}
      exec: aclnnF, x, y
#> /op_plugin/python/meta/_meta_registrations.py
from torch.library import impl
import torch
@impl(m, 'npu_f')
def f(x):
    ";
    const SIZE: &str = "return x.new_empty([4, 8])";
    const FLOAT: &str = "return x.new_empty([x.size(0) / 2, 8])";
    for (known, worse, code) in [
        (SIZE, "return x.new_empty([4, 8], dtype=torch.half)", "meta-output"),
        (SIZE, "return x.new_empty([4, 9])", "meta-output"),
        (SIZE, "if x.dim(): return x.new_empty([4, 8])\n    return x.new_empty([2])", "meta-output"),
        (FLOAT, "return x.new_empty([x.size(0) / 2, x.size(1) / 3])", "meta-float-size"),
        (FLOAT, "return x.new_empty([x.size(0) / 2 + x.size(1) / 3, 8])", "meta-float-size"),
        (FLOAT, "s = list(x.shape); s[0] /= 2; s[1] /= 3; return x.new_empty(s)", "meta-float-size"),
        (FLOAT, "s = [x.size(0) / 2]; s.append(x.size(1) / 3); return x.new_empty(s)", "meta-float-size"),
    ] {
        let (project, _) = unpack(format!("{FIXTURE}{known}\n").as_bytes());
        project.run("check op_plugin/config --write-baseline").exits(0).says("recorded 1 warning");
        change(&project, METAS, known, worse);
        assert_eq!(codes(&project, ""), [code], "{worse}");
        project.run("check op_plugin/config --write-baseline").exits(0);
        assert_eq!(codes(&project, ""), [""; 0], "{worse}");
    }
}
