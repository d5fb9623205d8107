//! One fault gives one diagnostic, hides no other, and leaves the sound ops in a partial model.

use opgen_model::{Body, Model};

use crate::support::Specs;

type Edit = (&'static str, &'static str);

const IN_AN_OP: Edit = ("self, amount, exact", "self, amuont, exact");
const IN_A_DERIVATIVE: Edit = ("grad * amount", "grad * amuont");
const IN_A_RULE: Edit = ("whole.size", "hole.size");
const IN_A_DEPRECATION: Edit = ("name: npu_fill", "name: npu_flil");
const IN_THE_SETTINGS: Edit = ("[npu_halve]", "[npu_hlave]");

/// `first` gives one diagnostic, and each of the `others` adds its own.
fn assert_hides_none(first: Edit, others: &[Edit]) {
    let spoilt = Specs::sound().with(first.0, first.1);
    let alone = spoilt.codes();
    assert_eq!(alone.len(), 1, "{first:?} gives {alone:?}");
    for (old, new) in others {
        let mut expected = [alone.clone(), Specs::sound().with(old, new).codes()].concat();
        let mut found = spoilt.clone().with(old, new).codes();
        expected.sort_unstable();
        found.sort_unstable();
        assert_eq!((found.len(), found), (2, expected), "{first:?} beside {new:?}");
    }
}

fn partial(specs: &Specs) -> Model {
    specs.load().0.spec.expect_err("the specs have an error")
}

#[test]
fn the_sound_folder_gives_a_spec() {
    let (loaded, _) = Specs::sound().load();
    assert!(loaded.diagnostics.is_empty(), "{:#?}", loaded.diagnostics);
    assert_eq!(loaded.spec.unwrap().broken.names().count(), 0);
}

#[test]
fn a_broken_rule_silences_only_the_expressions_that_call_it() {
    let beside_the_call =
        [IN_AN_OP, ("aclnnHalve, input", "aclnnHalve, inptu"), ("(input, axis)'", "(input, axsi)'")];
    for fault in [
        IN_A_RULE,
        ("halved(Tensor whole", "halved Tensor whole"),
        ("    is:", "    si:"),
        ("rules:", "rules: ["),
    ] {
        assert_hides_none(fault, &beside_the_call);
    }
    assert_hides_none(("Tensor whole", "Tensro whole"), &[("/ 2)", "/ 2")]);
}

#[test]
fn a_bad_schema_leaves_the_keys_that_need_none() {
    let others = [
        ("pointwise", "pointwsie"),
        ("[v2.6, newest]", "[v2.5, newest]"),
        ("self.sizes()", "self.sizes("),
        ("aclnnShift", "Shift"),
        ("    tags:", "    gen_kernel: {source: kernels/fill.asc, launch: k, blocks: 1}\n    tags:"),
        ("    tags:", "    bind: {name: other}\n    tags:"),
        IN_A_DERIVATIVE,
    ];
    assert_hides_none(("float amount", "flaot amount"), &others);
    assert_hides_none(("name: npu_shift(Tensor", "name: npu_shift(Tensro"), &[("grad * amount", "grad *")]);
}

#[test]
fn a_bad_version_leaves_the_other_keys() {
    let others = [IN_AN_OP, ("{amount:", "{amuont:"), ("pointwise", "pointwsie"), IN_A_DERIVATIVE];
    assert_hides_none(("[v2.6, newest]", "[v2.5, newest]"), &others);
    assert_hides_none(("    version: all_version", "    version: v9"), &[IN_A_DERIVATIVE]);
}

#[test]
fn a_broken_list_of_versions_silences_nothing() {
    let others = [IN_AN_OP, IN_A_DERIVATIVE, IN_A_RULE, IN_A_DEPRECATION, IN_THE_SETTINGS];
    for list in ["[v2.7, v2.6]", "[v2.6, 2.7]", "[v2.6, vv]", "v2.6, v2.7", "[]"] {
        assert_hides_none(("[v2.6, v2.7]", list), &others);
    }
    assert_hides_none(("all_version: [v2.6, v2.7]\n", ""), &others);
    assert_hides_none(("backward:", "all_version: [v2.7, v2.6]\nbackward:"), &others);
}

#[test]
fn a_broken_file_does_not_silence_the_others() {
    assert_hides_none(
        ("target: op-plugin", "target: ["),
        &[IN_AN_OP, IN_A_DERIVATIVE, IN_A_RULE, IN_A_DEPRECATION],
    );
    assert_hides_none(("target: op-plugin", "shards: 0"), &[IN_AN_OP, IN_THE_SETTINGS]);
    assert_hides_none(
        ("backward:", "backward: ["),
        &[IN_AN_OP, IN_A_RULE, IN_A_DEPRECATION, IN_THE_SETTINGS],
    );
    assert_hides_none(("custom:", "custom: ["), &[IN_A_DERIVATIVE, IN_A_RULE]);
    assert_hides_none(("custom:", "author: me\ncustom:"), &[IN_AN_OP]);
}

#[test]
fn where_the_target_cannot_be_read_no_key_is_blamed_for_it() {
    let specs = Specs::sound().with("    tags:", "    bind: {name: other}\n    tags:");
    assert_eq!(specs.with("target: op-plugin", "target: extnsion").codes(), ["invalid-value"]);
}

#[test]
fn the_partial_model_has_the_sound_ops_and_the_names_of_the_others() {
    let cases: [(Edit, &[&str]); 5] = [
        (IN_AN_OP, &["npu_shift"]),
        (IN_A_DERIVATIVE, &["npu_shift"]),
        (("float amount", "flaot amount"), &["npu_shift"]),
        (IN_A_RULE, &["npu_halve"]),
        (("self, limit, out", "self, limti, out"), &["npu_clip.out", "npu_clip_"]),
    ];
    for ((old, new), broken) in cases {
        let model = partial(&Specs::sound().with(old, new));
        assert_eq!(model.broken.names().collect::<Vec<_>>(), broken, "{new}");
        assert_eq!(model.ops.len() + broken.len(), 5, "{new}");
        assert!(model.ops.iter().all(|op| !model.may_lack(&op.schema.name)), "{new}");
        assert!(broken.iter().all(|name| model.may_lack(name)), "{new}");
    }
}

#[test]
fn an_in_place_op_still_finds_its_out_op_in_a_partial_model() {
    let model = partial(&Specs::sound().with(IN_AN_OP.0, IN_AN_OP.1));
    let in_place = model.ops.iter().find(|op| op.schema.name == "npu_clip_").unwrap();
    let Body::Redirect(callee) = in_place.variants[0].body else { panic!("{in_place:?}") };
    assert_eq!(model.ops[callee].schema.name, "npu_clip.out");
}
