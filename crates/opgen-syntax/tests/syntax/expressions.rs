//! The expression parser. Trees are compared as text in which every operator has its own brackets.

use opgen_syntax::expr::{self, Expr, ExprKind};
use opgen_syntax::{Code, limits};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::seeded;

fn parse(text: &str) -> Expr {
    expr::parse(&text.into()).unwrap_or_else(|fault| panic!("{text}: {}", fault.message))
}

fn show(expr: &Expr) -> String {
    let list = |items: &[Expr]| items.iter().map(show).collect::<Vec<_>>().join(", ");
    match &expr.kind {
        ExprKind::Number(text) | ExprKind::Name(text) => text.clone(),
        ExprKind::Str(value) => format!("{value:?}"),
        ExprKind::Braces(ty, items) => format!("{}{{{}}}", ty.as_deref().unwrap_or(""), list(items)),
        ExprKind::Call(callee, arguments) => format!("{}({})", show(callee), list(arguments)),
        ExprKind::Member { object, name, arrow, .. } => {
            format!("{}{}{name}", show(object), if *arrow { "->" } else { "." })
        }
        ExprKind::Index(object, index) => format!("{}[{}]", show(object), show(index)),
        ExprKind::Cast(ty, operand) => format!("({} as {ty})", show(operand)),
        ExprKind::Unary(operator, operand) => format!("({operator}{})", show(operand)),
        ExprKind::Binary(operator, left, right) => format!("({} {operator} {})", show(left), show(right)),
        ExprKind::Ternary(test, then, other) => {
            format!("({} ? {} : {})", show(test), show(then), show(other))
        }
        ExprKind::Opaque => "opaque".to_owned(),
    }
}

#[track_caller]
fn assert_trees(cases: &[(&str, &str)]) {
    for (text, tree) in cases {
        assert_eq!(show(&parse(text)), *tree, "{text}");
    }
}

#[test]
fn a_number_that_ends_the_text_keeps_all_its_digits() {
    for number in ["15", "1.5", "0.25", ".75", "2.", "1e10", "1.5e-12", "0x1F", "1.5f", "15LL"] {
        assert_trees(&[(number, number), (&format!("x < {number}"), &format!("(x < {number})"))]);
    }
}

#[test]
fn operators_bind_as_in_cpp() {
    assert_trees(&[
        ("a - b - c * d", "((a - b) - (c * d))"),
        ("a = b += c", "(a = (b += c))"),
        ("a || b ? c : d ? e : f", "((a || b) ? c : (d ? e : f))"),
        ("-x.size(0) * !*p", "((-x.size(0)) * (!(*p)))"),
        ("not a and b or order", "(((!a) && b) || order)"),
        ("p->sizes()[i++] /* last */ % 2", "(p->sizes()[(++i)] % 2)"),
        ("f((a, b), {1, 2.5e-3f, 0xFFu,})", "f((a , b), {1, 2.5e-3f, 0xFFu})"),
        (r#"f("a" "\n", 'c')"#, r#"f(Some("a\n"), None)"#),
    ]);
}

#[test]
fn casts_are_told_from_brackets() {
    assert_trees(&[
        ("(int64_t)x + 1", "((x as int64_t) + 1)"),
        ("(int)-x", "((-x) as int)"),
        ("(const char *)s.data()", "(s.data() as const char*)"),
        ("(at::ScalarType)kind", "(kind as at::ScalarType)"),
        ("(at::ScalarType)(kind + 1)", "((kind + 1) as at::ScalarType)"),
        ("(unsigned int)(n)", "(n as unsigned int)"),
        ("static_cast<int64_t>(x)", "(x as int64_t)"),
        ("const_cast<char *>(s)", "(s as char*)"),
        ("(x) - 1", "(x - 1)"),
        ("(a * b) + c", "((a * b) + c)"),
        ("(a) and b", "(a && b)"),
        // Forward-mode formulas call a tangent `self_t`.
        ("(self_t) - other_t", "(self_t - other_t)"),
    ]);
}

#[test]
fn templates_are_told_from_comparisons() {
    assert_trees(&[
        ("std::get< 0 >(t)", "std::get<0>(t)"),
        ("std::numeric_limits<int>::max()", "std::numeric_limits<int>::max()"),
        ("c10::SmallVector<int64_t, op_infer::SIZE>{1}", "c10::SmallVector<int64_t,op_infer::SIZE>{1}"),
        ("std::vector<std::vector<int>>()", "std::vector<std::vector<int>>()"),
        ("x.to<double>()", "x.to<double>()"),
        ("a < b", "(a < b)"),
        ("f(a < b, c > d)", "f((a < b), (c > d))"),
        ("a < b && c > (d)", "((a < b) && (c > d))"),
        ("a < b or c > (d)", "((a < b) || (c > d))"),
        ("a < b ? c : d > (e)", "((a < b) ? c : (d > e))"),
        ("a << b >> (c)", "((a << b) >> c)"),
    ]);
}

#[test]
fn lambdas_are_skipped_whole() {
    assert_trees(&[
        (r#"[&](int i) -> int { if (i) { return f("}"); } return ')'; }(1)"#, "opaque(1)"),
        ("f([] { return 1; }, sizeof(unsigned int))", "f(opaque, opaque)"),
        ("[] { return n /* it's 1) */ / 2; }()", "opaque()"),
    ]);
}

#[test]
fn lists_split_only_at_outer_commas() {
    let items = expr::parse_list(&r#"aclnnF , f(a, b),{1, 2}, "x,y""#.into()).unwrap();
    let items: Vec<_> = items.iter().map(|item| item.as_str()).collect();
    assert_eq!(items, ["aclnnF", "f(a, b)", "{1, 2}", r#""x,y""#]);
    assert!(expr::parse_list(&"aclnnF, x,".into()).is_err());
}

#[test]
fn walking_visits_values_and_finds_assignments() {
    let (mut names, mut assigned) = (Vec::new(), Vec::new());
    let tree = parse("f(x.size(d), alpha=0.3, n == 1)");
    tree.walk(&mut |part| {
        names.extend(part.as_name());
        assigned.extend(part.assigned().and_then(Expr::as_name));
    });
    assert_eq!((names, assigned), (vec!["x", "d", "alpha", "n"], vec!["alpha"]));
}

#[test]
fn a_range_covers_the_brackets_of_its_operands() {
    let text = " (a + b) * (c) ";
    assert_eq!(&text[parse(text).range], text.trim());
}

#[test]
fn faults_point_at_the_slip() {
    for (text, marked, says) in [
        ("", "", "an expression"),
        ("f(x", "", "`,` or `)`"),
        ("f(x,)", ")", "an expression"),
        ("x y", "y", "an operator"),
        ("a, b", ",", "an operator"),
        ("a ? b", "", "`:`"),
        ("x.", "", "a member's name"),
        ("n // 2", "//", "comment"),
        ("n /* half", "/*", "comment"),
        ("[2, 3]", "[2, 3]", "square brackets"),
        ("[] { f(", "", "a closing bracket"),
        ("f（x)", "（", "full-width"),
    ] {
        let fault = expr::parse(&text.into()).expect_err(text);
        assert_eq!(&text[fault.span.range()], marked, "{text}");
        assert!(fault.message.contains(says), "{text}: {}", fault.message);
    }
}

#[test]
fn every_kind_of_nesting_is_limited() {
    #[rustfmt::skip]
    let nestings = [
        ("(", ")"), ("f(", ")"), ("{", "}"), ("T{", "}"), ("a[", "]"), ("!", ""), ("(int)", ""), ("a = ", ""),
        ("a ? b : ", ""), ("a ? ", " : b"), ("", " + a"), ("", ".a"), ("", "()"), ("static_cast<int>(", ")"),
    ];
    for (before, after) in nestings {
        let nested = |levels: usize| format!("{}x{}", before.repeat(levels), after.repeat(levels));
        parse(&nested(limits::EXPRESSION_DEPTH - 1));
        for levels in [limits::EXPRESSION_DEPTH, 100_000] {
            let fault = expr::parse(&nested(levels).as_str().into()).expect_err(before);
            assert_eq!(fault.code, Code::LimitExceeded, "{before}x{after}");
        }
    }
}

/// C++'s left-associative operators, weakest first.
#[rustfmt::skip]
const LEVELS: [&[&str]; 10] = [
    &["||"], &["&&"], &["|"], &["^"], &["&"], &["==", "!="], &["<", "<=", ">", ">="], &["<<", ">>"],
    &["+", "-"], &["*", "/", "%"],
];

/// The tree of `x0 op x1 op ...`, found by splitting at the last of the weakest operators.
fn expected_tree(first: usize, operators: &[&str]) -> String {
    let Some(split) = LEVELS.iter().find_map(|level| operators.iter().rposition(|op| level.contains(op)))
    else {
        return format!("x{first}");
    };
    let left = expected_tree(first, &operators[..split]);
    format!("({left} {} {})", operators[split], expected_tree(first + split + 1, &operators[split + 1..]))
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn chains_of_operators_group_as_in_cpp(operators in vec(select(LEVELS.concat()), 1..8), gap in " ?") {
        let links = operators.iter().enumerate().map(|(index, op)| format!("{gap}{op}{gap}x{}", index + 1));
        let tree = expected_tree(0, &operators);
        prop_assert_eq!(&show(&parse(&format!("x0{}", links.collect::<String>()))), &tree);
        prop_assert_eq!(&show(&parse(&tree)), &tree);
    }
}

#[test]
fn a_lambda_yields_what_it_computes_and_no_declaration() {
    let cases: [(&str, &[&str]); 13] = [
        ("return (a) * b;", &["(a) * b"]),
        (
            "for (int i = k + 1; i < n * 2; ++i, m *= 2) v[i] = -k;",
            &["k + 1", "i < n * 2", "++i", "m *= 2", "v[i] = -k"],
        ),
        ("for (T *p : list(n - 1)) { *p = 1; }", &["list(n - 1)", "*p = 1"]),
        ("std::vector<int> v(n * 2), w{n * 3};", &["v(n * 2)", "w{n * 3}"]),
        ("int a[2]{n * 2}, b[3], *c = q + 1;", &["{n * 2}", "q + 1"]),
        ("T *p; T *q, *r; T &s = v[i]; std::vector<T> u[3]; std::array<N + 1, T> t;", &["v[i]"]),
        ("if (T *p = f()) ++n; else if (a && v[i]) return -k;", &["f()", "++n", "a && v[i]", "-k"]),
        ("switch (k % n) { case kA + 1: n += 1; }", &["k % n", "n += 1"]),
        ("do n /= k; while (n * k);", &["n /= k", "n * k"]),
        ("constexpr int k{kA * 2}; static_assert(k + 1); if constexpr (k + 1) f(k * 2);", &["f(k * 2)"]),
        ("try { f(); } catch (T *e) { throw E(k + 1); }", &["f()", "E(k + 1)"]),
        ("const auto [a, b] = f(k + 1);", &["f(k + 1)"]),
        ("auto g = [](T *p) { return 1; };", &["[](T *p) { return 1; }"]),
    ];
    for (body, wanted) in cases {
        let text = format!("[&] {{ {body} }}");
        let found = expr::in_lambda(&text.as_str().into(), &parse(&text));
        assert_eq!(Vec::from_iter(found.iter().map(|part| &text[part.range.clone()])), wanted, "{body}");
    }
}
