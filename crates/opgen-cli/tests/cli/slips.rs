//! Slips in the base spec that take more than a row of `slips.yaml` to test, and sound entries like them.

use crate::support::{FUNCTIONS, Project};

#[test]
fn the_base_is_clean() {
    Project::base().run("check specs --deny-warnings").exits(0);
}

#[test]
fn separate_slips_are_all_reported() {
    let project = Project::base();
    project.edit(FUNCTIONS, "exposed:", "exposd:");
    project.edit(FUNCTIONS, "int count", "long count");
    project.edit("derivatives.yaml", "(grad, weight)", "(grad, wieght)");
    let codes: Vec<_> = project.diagnostics("").iter().map(|found| found["code"].clone()).collect();
    assert_eq!(codes, ["unknown-key", "unknown-type", "unknown-name"]);
}

#[test]
fn a_stale_signature_is_an_error_only_if_a_formula_relies_on_it() {
    let project = Project::base();
    project.edit("derivatives.yaml", "weight=0.5", "weight=0.5, Tensor extra");
    project.run("check specs").exits(0).says("warning[stale-signature]");
    project.edit("derivatives.yaml", "(grad, weight)", "(grad * extra, weight)");
    project.run("check specs").exits(1).says("error[stale-signature]");
}

#[test]
fn sound_entries_that_resemble_slips_pass() {
    let twin = "  - func: tile.plain(Tensor self, int[] dims) -> Tensor\n    op_api: all_version\ncustom:";
    let through_a_parameter =
        "      new_params: {flat: out.flatten()}\n      exec: aclnnHypot, self, other, flat";
    let project = Project::base();
    project.edit(FUNCTIONS, "custom:", twin);
    project.edit(
        FUNCTIONS,
        "      structured_inherit: hypot.out",
        "      sum: {size: self, dtype: self}\n      exec: aclnnHypot",
    );
    project.edit(FUNCTIONS, "      exec: aclnnHypot, self, other, out", through_a_parameter);
    project.edit(FUNCTIONS, "contiguous: image", "contiguous: image, mask");
    project.edit(
        FUNCTIONS,
        "rows: signal.size(0)",
        "checked: (check_signal(signal), 0)\n        rows: signal.size(0)",
    );
    project.edit(FUNCTIONS, "int count", "int count, Tensor(a!)? at, int std, int c10");
    project.edit(FUNCTIONS, "str mode", "str how");
    project.edit(FUNCTIONS, "lookup: mode", "lookup: how");
    project.edit(FUNCTIONS, "signal, count, kind", "signal, count, at, std, c10, kind");
    project.edit(FUNCTIONS, "else: image", "else: !!str image");
    project.run("check specs --deny-warnings").exits(0);
}

#[test]
fn only_a_tensor_of_an_official_op_has_to_be_used() {
    let with = |argument: &str| {
        let project = Project::base();
        project.edit(FUNCTIONS, "Tensor other, *,", &format!("Tensor other, {argument}, *,"));
        project.edit(
            FUNCTIONS,
            "hypot(Tensor self, Tensor other",
            &format!("hypot(Tensor self, Tensor other, {argument}"),
        );
        project.diagnostics("").iter().map(|found| found["message"].clone()).collect::<Vec<_>>()
    };
    assert!(with("str? driver").is_empty());
    assert_eq!(with("Tensor? bias"), ["`bias` is never used"]);
}

#[test]
fn a_lookup_needs_the_fallback_of_an_optional() {
    let project = Project::base();
    project.edit(FUNCTIONS, "str mode=\"max\"", "str? mode=None");
    project.edit(FUNCTIONS, "lookup: mode", "lookup: mode.value_or(\"min\")");
    project.run("check specs --deny-warnings").exits(0);
    project.edit(FUNCTIONS, "min: 1", "least: 1");
    project.run("check specs").exits(1).says("lacks `min`");
}
