//! What the type checker makes of an expression. Its values are tested in `tests/test_expressions.py`.

use opgen_syntax::{Code, Diagnostics, Sources, Span, Text, schema};

use super::{Expression, Place, Scope};

const SCHEMA: &str = "op(Tensor x, Tensor? bias, int k, float f, str mode, int[] dims, bool? keep, Scalar alpha, \
                      Device where) -> Tensor";

/// The expression, or the code, message and help of its one diagnostic.
fn read(written: &str) -> Result<Expression, (Code, String)> {
    read_in(&Place::Any, written)
}

fn read_in(place: &Place, written: &str) -> Result<Expression, (Code, String)> {
    let (mut sources, mut report) = (Sources::default(), Diagnostics::default());
    let mut text = |text: &str| Text::new(text, text, Span::new(sources.add("test", text), 0..text.len()));
    let schema = schema::parse(&text(SCHEMA)).expect("the schema is sound");
    let expression =
        Scope::of_arguments(&schema, &super::Rules::default()).read(&text(written), place, &mut report);
    match &report.into_sorted()[..] {
        [] => Ok(expression.expect("only a fault leaves no expression")),
        [only] => Err((only.code, format!("{}; {}", only.message, only.help.as_deref().unwrap_or_default()))),
        several => panic!("`{written}` has {} diagnostics", several.len()),
    }
}

#[test]
fn a_size_has_no_fraction() {
    let (code, text) = read_in(&Place::Size, "{x.size(0) * 1.5}").unwrap_err();
    assert!(code == Code::TypeMismatch && text.contains("static_cast<int64_t>"), "{text}");
}

#[test]
fn reports_each_kind_of_mistake() {
    use Code::*;
    for (written, code, part) in [
        ("dim", UnknownName, "is not an argument"),
        ("float16", UnknownName, "`at::kHalf`"),
        ("at::kFlaot", UnknownName, "`at::kFloat`"),
        ("x.szie(0)", UnknownName, "`x.size(dim)`"),
        ("x.shape", UnknownName, "`x.sizes()`"),
        ("k = 1", Assignment, "write `==`"),
        ("k / 0", InvalidValue, "divides by zero"),
        ("reduce_op_npu_output_size(x, dims, true)", MisspeltHelper, "`reduce_ops_npu_output_size`"),
        ("drop_dim(x, helper(k))", OutsideSubset, "`helper`"),
        ("x.size()", TypeMismatch, "not called this way"),
        ("x.size(f)", TypeMismatch, "static_cast<int64_t>(f)"),
        ("bias.size(0)", TypeMismatch, "`bias->size`"),
        ("x.has_value()", TypeMismatch, "has no `has_value`"),
        ("*k", TypeMismatch, "expected an optional"),
        ("k[0]", TypeMismatch, "expected a list"),
        ("dims[-1]", TypeMismatch, "no negative indices"),
        ("dims + 1", TypeMismatch, "expected a number"),
        ("f % 2", TypeMismatch, "needs integers"),
        ("k ? dims : mode", TypeMismatch, "expected `int[]`"),
        ("at::isFloatingType(x)", TypeMismatch, "`x.scalar_type()`"),
        ("toupper(k)", TypeMismatch, "expected `str`"),
        ("ToIntArrayRef(dims)", TypeMismatch, "`Tensor?` argument"),
        ("ToIntArrayRef(x.t())", TypeMismatch, "`Tensor?` argument"),
        ("drop_dim(x)", TypeMismatch, "`drop_dim(shape, dim)`"),
        ("reduce_ops_npu_output_size(x, dims, keep)", TypeMismatch, "may be absent"),
    ] {
        let (found, message) = read(written).expect_err(written);
        assert!(found == code && message.contains(part), "`{written}`: {found:?}: {message}");
    }
}

#[test]
fn says_why_an_expression_is_outside_the_subset() {
    for (written, part) in [
        ("helper(x)", "not a function that opgen knows"),
        ("at::abs(x)", "not a function that opgen knows"),
        ("x.strides()", "not a method that opgen knows"),
        ("SOME_LIMIT", "not a constant that opgen knows"),
        ("where", "is a `Device`"),
        ("1.5f", "kind of number"),
        ("2u", "kind of number"),
        ("(float)k", "casts to a type"),
        ("k << 1", "outside the C++"),
        ("alpha == alpha", "outside the C++"),
        ("x * 2", "not a plain number"),
        ("x[0]", "is not a list"),
        ("dims[x.size(0)]", "may be a symbolic size"),
        ("std::isinf(x.size(0) * f)", "may be a symbolic size"),
        ("isnan(x)", "not a plain number"),
        ("dims.size() > k", "mixes an unsigned size"),
        ("(dims.size() - 1) * f", "may wrap around"),
    ] {
        let expression = read(written);
        let is_explained =
            matches!(&expression, Ok(Expression::Foreign(_, why)) if why.reason.contains(part));
        assert!(is_explained, "`{written}`: {expression:?}");
    }
}

#[test]
fn keeps_the_text_only_where_it_compiles() {
    for (kept, printed) in [
        ("{k, k}", "{k, 2}"),
        ("std::min(k, 2L)", "std::min(k, 2LL)"),
        ("k ? dims : x.sizes()", "k ? dims.vec() : array_to_small_vector(dims)"),
        ("k ? x.scalar_type() : at::kHalf", "k ? x.dtype() : at::kHalf"),
        (r#"mode == "a""#, r#"(k ? "a" : "b") == "a""#),
        ("at::kFloat", "at::kFloat32"),
        ("std::isnan(f)", "isnan(f)"),
    ] {
        assert!(matches!(read(kept), Ok(Expression::Understood(..))), "{kept}");
        assert!(matches!(read(printed), Ok(Expression::Own(_))), "{printed}");
    }
}

#[test]
fn every_term_has_the_place_of_its_text() {
    let written = "bias->size(0) + k * f";
    let expression = read(written).expect("the expression is sound");
    let mut texts = Vec::new();
    expression
        .meaning()
        .expect("it is in the subset")
        .walk(&mut |term| texts.push(&written[term.span.range()]));
    // A silent conversion repeats the text that it converts.
    texts.dedup();
    assert_eq!(texts, [written, "bias->size(0)", "bias", "0", "k * f", "k", "f"]);
}
