//! Docstrings, and the two JSON files.

use super::{expect, spec};
use crate::support::unpack;

const FUNC: &str = "npu_f(Tensor self, int[2] k=1, *, str mode='a') -> (Tensor, Tensor)";
const EXPOSED: &str = "all_version\n    exposed: all_version";
const DOCS: &str = "#> /codegen/templates/_op_plugin_docs.py\n";
const ALLOWLIST: &str = "#> /test/allowlist_for_publicAPI.json\n";
const SCHEMAS: &str = "#> /test/core_tests/torch_npu_OpApi_schema_all.json\n";

#[test]
fn a_docstrings_signature_is_read_in_either_style() {
    for (text, expected) in [
        ("torch_npu.npu_f(input, k=[1, 1], *, mode=\"a\") -> (Tensor, Tensor)", ""),
        ("接口原型：npu_f(Tensor input,\n  int[2] k=1, *, str mode='a')", ""),
        ("npu_f(input, ...)", ""),
        ("Does things.\n>>> torch_npu.npu_f(x, mode='b')", ""),
        ("import torch_npu\ntorch_npu.npu_f(x, mode='b')", ""),
        ("npu_f(self, k=1)", "leaves out `mode`"),
        ("npu_f(self, k=1, *, mood='a')", "has `mood`, which the schema does not"),
        ("npu_f(self, k: int = 2, *, mode='a')", "gives `k` the default `2`"),
        ("npu_f(self=None, k=1, *, mode='a')", "the schema requires it"),
        ("npu_f(self, k=1, *, mode='a') -> Tensor", "shows 1 result"),
    ] {
        expect(
            &format!("{}{DOCS}_add_torch_npu_docstr('npu_f', '''\n{text}\n''')\n", spec(FUNC, EXPOSED)),
            expected,
        );
    }
}

#[test]
fn a_generated_docstring_is_not_missing() {
    expect(
        &(spec(FUNC, EXPOSED) + DOCS + "_add_torch_npu_docstr('npu_format_cast', '')\n"),
        "missing-docstring",
    );
    expect(&(spec(FUNC, EXPOSED) + "    doc: {summary: Does things.}\n" + DOCS), "");
    expect(&(spec(FUNC, EXPOSED) + DOCS + "from torch_npu.op_plugin import _generated_docs\n"), "");
}

#[test]
fn the_allowlist_is_read_by_section() {
    for (sections, expected) in [
        (r#""all_version": ["npu_f", "copy_memory_"]"#, ""),
        (r#""v2.7": [], "all_version": []"#, "`npu_f` is exposed, and is not in the allowlist"),
        (r#""v2.7": ["npu_f"], "v2.8": ["npu_f"]"#, "no section for v2.9 to v2.10"),
        (r#""v2.7": [], "v2.8": ["npu_f"], "v2.9": ["npu_f"], "v2.10": ["npu_f"]"#, "allowlist for v2.7"),
        (r#""v2.7": ["gone"], "all_version": ["npu_f", "gone"]"#, "`gone`, which is not an op"),
        (r#""all_version": 3"#, "unreadable-source"),
    ] {
        expect(&format!("{}{ALLOWLIST}{{\"torch_npu\":\t{{{sections}}}}}", spec(FUNC, EXPOSED)), expected);
    }
}

#[test]
fn recorded_signatures_are_stale_only_if_they_mislead() {
    let older = "func: npu_f(Tensor self, int[2] k=1) -> (Tensor, Tensor)";
    for (key, versions, expected) in [
        (older, r#""v2.8", "newest""#, ""),
        ("func: npu_f(Tensor self, int[2] ", r#""v2.8""#, ""),
        (older, r#""all_version""#, "recorded for v2.7, where"),
        (&older.replace("k=1", "size=1"), r#""v2.8""#, "is not its schema"),
    ] {
        expect(
            &format!("{}{SCHEMAS}{{\"{key}\": {{\"version\": [{versions}]}}}}", spec(FUNC, "[v2.8, newest]")),
            expected,
        );
    }
}

#[test]
fn what_generate_will_merge_is_not_missing() {
    let script = "#> /gencode.sh\n";
    let fixture =
        format!("{}{ALLOWLIST}{{\"torch_npu\": {{}}}}\n{SCHEMAS}{{}}\n{script}", spec(FUNC, EXPOSED));
    let (project, check) = unpack(fixture.as_bytes());
    project.run(&check).says("missing-list-entry").says("unrecorded-signature");
    project.write(opgen_model::public_api::LEDGER, "");
    project.run(&format!("{check} --deny-warnings")).exits(0);
}
