//! Pairs of schemas, and all that is said of each.

use opgen_syntax::{Sources, Span, Text, schema};

use super::{SchemaChange, schema_changes};

/// The messages, with `!` before those that are breaking.
fn said(old: &str, new: &str) -> String {
    let file = Sources::default().add("schemas", "");
    let parse = |text: &str| {
        let text = if text.contains(") -> ") { format!("f{text}") } else { format!("f({text}) -> ()") };
        schema::parse(&Text::standing_for(&text, Span::new(file, 0..0))).expect("a valid schema")
    };
    let line = |SchemaChange { breaking, message }| format!("{}{message}", if breaking { "!" } else { "" });
    schema_changes(&parse(old), &parse(new)).into_iter().map(line).collect::<Vec<_>>().join("; ")
}

#[track_caller]
fn assert_said(cases: &[(&str, &str, &str)]) {
    for (old, new, expected) in cases {
        assert_eq!(said(old, new), *expected, "from {old} to {new}");
    }
}

#[test]
fn another_spelling_is_no_change() {
    assert_said(&[
        ("float a=1e-5, float b=1", "float a=0.00001,float b=1.0", ""),
        ("str a='x'", "str a=\"x\"", ""),
        ("int[2] a=1", "int[2] a=[1,1]", ""),
        ("(Tensor(a!) x) -> Tensor(a!)", "(Tensor(b!) x) -> Tensor(b!)", ""),
    ]);
}

#[test]
fn arguments_come_and_go() {
    assert_said(&[
        ("int a, int b, int c", "int a, int c", "!argument `b` was removed"),
        ("int a, int b", "int a, int c", "!argument `b` was renamed to `c`"),
        ("int a", "str b", "!argument `a` was removed; !new required argument `str b`"),
        ("int a", "int a, int b=0", "new optional argument `int b=0`"),
        ("int a, *, int c=0", "int a, int b=0, *, int c=0", "new optional argument `int b=0`"),
        ("*, int c=0", "*, int b=0, int c=0", "new optional keyword argument `int b=0`"),
        ("int a", "int a, *, int b", "!new required argument `int b`"),
        (
            "int b=0, int c=0",
            "int a=0, int b=0, int c=0",
            "!new optional argument `int a=0`, which moves positional argument `b`",
        ),
    ]);
}

#[test]
fn arguments_move() {
    assert_said(&[
        (
            "int a, int b, int c, int d",
            "int a, int c, int b, int d",
            "!positional arguments moved: `b, c` became `c, b`",
        ),
        ("*, int a, int b", "*, int b, int a", "keyword-only arguments moved: `a, b` became `b, a`"),
        ("int a, int b", "int a, *, int b", "!argument `b` became keyword-only"),
        ("int a, *, int b", "int a, int b", "argument `b` is no longer keyword-only"),
        (
            "int a, *, int b",
            "int b, int a",
            "!argument `b` is no longer keyword-only, which moves positional argument `a`",
        ),
    ]);
}

#[test]
fn a_type_may_only_widen() {
    let one_way = [
        ("Tensor", "Tensor?"),
        ("Tensor[]", "Tensor?[]"),
        ("int", "SymInt?"),
        ("int[]?", "SymInt[]?"),
        ("int", "int[1]"),
        ("int[]", "int[2]"),
        ("SymInt[2]", "SymInt[2]?"),
        ("float", "Scalar"),
        ("ScalarType?", "int?"),
    ];
    for (narrow, wide) in one_way {
        let (old, new) = (format!("{narrow} a"), format!("{wide} a"));
        assert_eq!(said(&old, &new), format!("argument `a` was widened from `{narrow}` to `{wide}`"));
        assert_eq!(said(&new, &old), format!("!argument `a` changed its type from `{wide}` to `{narrow}`"));
    }
    assert_said(&[
        ("int a", "int[] a", "!argument `a` changed its type from `int` to `int[]`"),
        ("int[2] a", "int[3] a", "!argument `a` changed its type from `int[2]` to `int[3]`"),
        ("int[2] a", "SymInt[2] a", "!argument `a` changed its type from `int[2]` to `SymInt[2]`"),
    ]);
}

#[test]
fn defaults_and_writes_are_promises() {
    assert_said(&[
        ("int a", "int a=1", "argument `a` now has the default `1`"),
        ("int a=1", "int a", "!argument `a` lost its default `1`"),
        ("int a=1", "int a=2", "!argument `a` changed its default from `1` to `2`"),
        ("Scalar a=1", "Scalar a=1.0", "!argument `a` changed its default from `1` to `1.0`"),
        ("int[]? a=[]", "int[]? a=None", "!argument `a` changed its default from `[]` to `None`"),
        ("Tensor a", "Tensor(a!) a", "!argument `a` is now written"),
        ("Tensor(a!) a", "Tensor a", "!argument `a` is no longer written"),
    ]);
}

#[test]
fn only_the_names_of_results_may_change() {
    assert_said(&[
        ("() -> Tensor", "() -> (Tensor, Tensor)", "!the result changed from `Tensor` to `(Tensor, Tensor)`"),
        ("() -> Tensor", "() -> Tensor y", "the names of results changed from `Tensor` to `Tensor y`"),
        (
            "(Tensor(a!) x) -> Tensor(a!)",
            "(Tensor(a!) x) -> Tensor",
            "!the result changed from `Tensor(a!)` to `Tensor`",
        ),
        ("(Tensor(a!) x) -> Tensor(a!)", "(Tensor(a!) y) -> Tensor(a!)", "!argument `x` was renamed to `y`"),
    ]);
}
