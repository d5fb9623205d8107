//! Makes an author's C++ raise where it would crash, read beyond a list, overflow or cut a number short. The guards of
//! `shapes.h` keep every type as it is, and do nothing to types that they do not know, so they also
//! suit text that opgen does not understand.

use std::borrow::Cow;
use std::ops::Range;

use opgen_syntax::Text;
use opgen_syntax::expr::{self, Expr, ExprKind};

use super::bounds;

/// A range of a text, and what replaces it.
pub(crate) type Edit<'a> = (Range<usize>, Cow<'a, str>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Understood,
    Foreign,
    /// A derivative, in which `1.0 / n` may well be infinite for an empty tensor. Most of its arithmetic is on tensors,
    /// so outside a lambda its types say where [`against_overflow`] is needed.
    Formula,
}

/// A call that stands around a part of a text, or in the place of its operator.
#[derive(Clone, Copy)]
pub(crate) enum Guard {
    WithinInt,
    /// One of `+ - * / %`.
    Infix(&'static str),
    /// A division that raises only on integers.
    Ratio,
    /// The same operators, followed by `=`.
    Update(&'static str),
    /// The operand of `++` or `--`, with what is added to it.
    Step(i8),
    Negatable,
    /// The sum or the product of a list, by its operator.
    Total(&'static str),
    Element,
    Nonempty,
    Present,
}

/// Gives the start of a guard's call, up to its first argument.
pub(crate) type Opener = fn(Guard) -> String;

/// The guards as `operands.h` has them.
pub(crate) fn from_header(guard: Guard) -> String {
    let name = match guard {
        Guard::WithinInt => "opgen::within_int",
        Guard::Infix("/") => "opgen::divide",
        Guard::Infix("%") => "opgen::modulo",
        Guard::Infix(symbol) => checked(symbol),
        Guard::Ratio => "opgen::ratio",
        Guard::Update(symbol) => &format!("opgen::update<'{symbol}'>"),
        Guard::Step(by) => &format!("opgen::steppable<{by}>"),
        Guard::Negatable => "opgen::negatable",
        Guard::Total("+") => "opgen::sum",
        Guard::Total(_) => "opgen::product",
        Guard::Element => "opgen::element",
        Guard::Nonempty => "opgen::nonempty",
        Guard::Present => "opgen::present",
    };
    format!("{name}(")
}

/// The edits for `part` alone, and not for the parts within it. A lambda has no parts.
pub(crate) fn edits(text: &Text, part: &Expr, origin: Origin, opener: Opener) -> Vec<Edit<'static>> {
    let Range { start, end } = part.range;
    let open = |guard| Cow::Owned(opener(guard));
    // The Meta function assumes that such a cast keeps the value.
    let fits = |operand: &Expr| text[operand.range.clone()].parse::<i32>().is_ok();
    if let Some(operand) = cast_to_int(part).filter(|operand| origin == Origin::Understood && !fits(operand))
    {
        return call_on(operand, open(Guard::WithinInt));
    }
    match &part.kind {
        ExprKind::Binary(symbol @ ("/" | "%"), _, right) if !right.is_nonzero_number() => {
            let is_ratio = *symbol == "/" && origin == Origin::Formula;
            call_on_operands(text, part, open(if is_ratio { Guard::Ratio } else { Guard::Infix(symbol) }))
        }
        ExprKind::Binary("+" | "-" | "*", ..) | ExprKind::Unary("-", _) if origin != Origin::Formula => {
            against_overflow(text, part, opener)
        }
        ExprKind::Binary(symbol @ ("+=" | "-=" | "*=" | "/=" | "%="), _, right)
            if !matches!(right.kind, ExprKind::Braces(None, _)) =>
        {
            call_on_operands(text, part, open(Guard::Update(&symbol[..1])))
        }
        ExprKind::Unary("++", target) => call_on(target, open(Guard::Step(1))),
        ExprKind::Unary("--", target) => call_on(target, open(Guard::Step(-1))),
        ExprKind::Opaque => {
            let mut all = Vec::new();
            for part in expr::in_lambda(text, part).iter().flat_map(Expr::parts) {
                all.extend(edits(text, part, origin, opener));
                if origin == Origin::Formula {
                    all.extend(against_overflow(text, part, opener));
                }
            }
            all
        }
        ExprKind::Index(_, index)
            if !matches!(index.kind, ExprKind::Braces(..) | ExprKind::Binary(",", ..)) =>
        {
            call_on_index(text, part, open(Guard::Element))
        }
        ExprKind::Call(callee, arguments) => match (&callee.kind, &arguments[..]) {
            // ATen gives an empty list a dtype that no tensor can have.
            (ExprKind::Name(name), [list])
                if name.ends_with("result_type")
                    && origin == Origin::Understood
                    && !matches!(list.kind, ExprKind::Braces(..)) =>
            {
                call_on(list, open(Guard::Nonempty))
            }
            (ExprKind::Name(name), _) => match (name.rsplit_once("::").unwrap_or(("", name)), &arguments[..])
            {
                (("" | "std", "abs" | "labs" | "llabs"), [only]) if bounds::of_syntax(only).is_none() => {
                    call_on(only, open(Guard::Negatable))
                }
                (("" | "at" | "c10", name @ ("multiply_integers" | "sum_integers")), _) => {
                    let guard = Guard::Total(if name == "sum_integers" { "+" } else { "*" });
                    vec![(start..after(text, callee.range.end, "(") + 1, open(guard))]
                }
                _ => Vec::new(),
            },
            (ExprKind::Member { object, name, range, arrow: false }, _)
                if name == "at" && origin == Origin::Understood =>
            {
                let between = after(text, object.range.end, ".")..after(text, range.end, "(") + 1;
                vec![(start..start, open(Guard::Element)), (between, ", ".into())]
            }
            _ => Vec::new(),
        },
        ExprKind::Unary("*", _) => {
            vec![(start..start + 1, Cow::from("*") + open(Guard::Present)), (end..end, ")".into())]
        }
        ExprKind::Member { object, name, arrow, .. } if *arrow || name == "front" || name == "back" => {
            let (guard, symbol) = if *arrow { (Guard::Present, "->") } else { (Guard::Nonempty, ".") };
            let operator = after(text, object.range.end, symbol);
            vec![(start..start, open(guard)), (operator..operator, ")".into())]
        }
        _ => Vec::new(),
    }
}

/// The edits for a `part` that is a sum, a difference, a product or a negation.
pub(crate) fn against_overflow(text: &str, part: &Expr, opener: Opener) -> Vec<Edit<'static>> {
    match &part.kind {
        _ if !may_overflow(part) => Vec::new(),
        ExprKind::Binary(symbol @ ("+" | "-" | "*"), ..) => {
            call_on_operands(text, part, opener(Guard::Infix(symbol)).into())
        }
        ExprKind::Unary("-", only) => call_on(only, opener(Guard::Negatable).into()),
        _ => Vec::new(),
    }
}

fn may_overflow(arithmetic: &Expr) -> bool {
    let is_negated_literal = matches!(arithmetic.kind, ExprKind::Unary(..)) && arithmetic.is_nonzero_number();
    !is_negated_literal
        && bounds::of_syntax(arithmetic).is_none()
        && !arithmetic.kind.children().any(is_floating)
}

/// The function that raises where `+`, `-` or `*` would overflow.
pub(crate) fn checked(symbol: &str) -> &'static str {
    match symbol {
        "+" => "opgen::plus",
        "-" => "opgen::minus",
        _ => "opgen::times",
    }
}

fn is_floating(syntax: &Expr) -> bool {
    matches!(&syntax.kind, ExprKind::Number(written) if written.contains('.'))
}

/// Finds the operator `symbol` after the operand that ends at `operand`. Only white space and brackets stand between
/// them.
fn after(text: &str, operand: usize, symbol: &str) -> usize {
    operand + text[operand..].find(symbol).unwrap_or_default()
}

/// Makes `part` the last argument of the call that `opener` starts.
pub(crate) fn call_on<'a>(part: &Expr, opener: Cow<'a, str>) -> Vec<Edit<'a>> {
    let Range { start, end } = part.range;
    let (opener, closer) = match part.kind {
        ExprKind::Binary(",", ..) => (opener + "(", "))"),
        _ => (opener, ")"),
    };
    vec![(start..start, opener), (end..end, closer.into())]
}

/// Puts the call that `opener` starts in the place of an infix operator.
pub(crate) fn call_on_operands<'a>(text: &str, part: &Expr, opener: Cow<'a, str>) -> Vec<Edit<'a>> {
    let ExprKind::Binary(symbol, left, _) = &part.kind else { return Vec::new() };
    let operator = after(text, left.range.end, symbol);
    let rest = text[operator + symbol.len()..].trim_start();
    let mut edits = call_on(part, opener);
    edits.push((text[..operator].trim_end().len()..text.len() - rest.len(), ", ".into()));
    edits
}

/// Puts the call that `opener` starts in the place of square brackets.
pub(crate) fn call_on_index<'a>(text: &str, part: &Expr, opener: Cow<'a, str>) -> Vec<Edit<'a>> {
    let ExprKind::Index(list, _) = &part.kind else { return Vec::new() };
    let (Range { start, end }, bracket) = (part.range.clone(), after(text, list.range.end, "["));
    vec![(start..start, opener), (bracket..bracket + 1, ", ".into()), (end - 1..end, ")".into())]
}

/// The operand, if this casts one to a 32-bit integer.
fn cast_to_int(syntax: &Expr) -> Option<&Expr> {
    let (ty, operand) = match &syntax.kind {
        ExprKind::Cast(ty, operand) => (ty.as_str(), &**operand),
        ExprKind::Call(callee, arguments) if arguments.len() == 1 => (callee.as_name()?, &arguments[0]),
        _ => return None,
    };
    matches!(ty.trim_start_matches("std::"), "int" | "int32_t").then_some(operand)
}

/// Applies edits to a text. If several start at one place, insertions go first, in the order given.
pub(crate) fn apply(text: &str, mut edits: Vec<Edit<'_>>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut edited, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        edited.extend([&text[copied..range.start], &replacement]);
        copied = range.end;
    }
    edited + &text[copied..]
}
