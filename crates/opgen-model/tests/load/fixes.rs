//! A diagnostic's fix, once applied, takes the slip away.

use crate::support::Specs;

/// The specs with the fix of their one diagnostic applied, and whether it was certain.
fn mended(mut specs: Specs) -> (Specs, bool) {
    let (loaded, sources) = specs.load();
    let [only] = &loaded.diagnostics[..] else { panic!("{:#?}", loaded.diagnostics) };
    let fix = only.fix.as_ref().unwrap_or_else(|| panic!("no fix in {only:#?}"));
    specs.text_mut(sources.name(fix.span.file)).replace_range(fix.span.range(), &fix.replacement);
    (specs, fix.is_certain)
}

fn assert_undone(slips: &[(&str, &str)], is_certain: bool) {
    for (sound, slip) in slips {
        assert_eq!(mended(Specs::sound().with(sound, slip)), (Specs::sound(), is_certain), "{slip}");
    }
}

#[test]
fn a_guess_restores_what_was_meant() {
    assert_undone(
        &[
            ("self.sizes()", "self.shape"),
            ("'halved(", "'halvde("),
            ("op_infer::broadcast_ops", "op_infer::broadcast_op"),
            ("[npu_halve]", "[npu_hlave]"),
        ],
        false,
    );
}

#[test]
fn a_clear_slip_has_a_certain_fix() {
    assert_undone(
        &[
            ("device_check", "device_chekc"),
            ("'NoCheck'", "'NoChek'"),
            ("pointwise", "pointwsie"),
            ("op_api: all_version", "op_api: all_versoin"),
            ("Tensor input", "Tensro input"),
            ("exact=True", "exact=Ture"),
            ("{amount:", "{amuont:"),
            ("self, amount, exact", "self, amuont, exact"),
            ("(input, axis)'", "(input, axsi)'"),
            ("self.sizes()", "self.szies()"),
            ("at::kFloat", "at::kFlaot"),
            ("inherit: npu_clip.out", "inherit: npu_clpi.out"),
            ("kernels/fill.asc", "kernels/flil.asc"),
            ("fill_all<", "flil_all<"),
            ("grad * amount", "grad * amuont"),
            ("    self: grad", "    slef: grad"),
            ("name: npu_fill", "name: npu_flil"),
            ("no-effect", "no-efect"),
            ("op-plugin", "op-plugni"),
        ],
        true,
    );
}

#[test]
fn a_file_or_a_kernel_that_may_be_yet_to_write_has_only_a_suggestion() {
    assert_undone(&[("kernels/fill.asc", "kernels/fil.asc"), ("fill_all<", "fill_al<")], false);
}

#[test]
fn a_lookalike_or_a_bare_version_has_a_certain_fix() {
    assert_undone(
        &[
            ("Tensor input, int", "Tensor input， int"),
            ("npu_halve(", "npu_halve（"),
            ("axis) -> Tensor", "axis) –> Tensor"),
            ("int axis", "int\u{3000}axis"),
            ("tags: pointwise", "tags： pointwise"),
            ("tags: pointwise", "tags：pointwise"),
            ("op_api: v2.6, v2.7", "op_api: v2。6, v2.7"),
            ("op_api: v2.6, v2.7", "op_api: 2.6, v2.7"),
            ("aclnnShift", "aclnn\u{200b}Shift"),
            ("grad * amount", "grad ＊ amount"),
        ],
        true,
    );
}

#[test]
fn a_lookalike_within_a_name_is_all_that_is_replaced() {
    let sound =
        Specs::sound().with("      exec: aclnnClip", "      new_params: {n_1: 1}\n      exec: aclnnClip");
    assert_eq!(mended(sound.clone().with("n_1", "n＿1")), (sound, true));
}

#[test]
fn a_curly_quote_without_its_partner_is_not_certain() {
    assert!(!mended(Specs::sound().with("Tensor source)", "Tensor source, str mode=“a)")).1);
}
