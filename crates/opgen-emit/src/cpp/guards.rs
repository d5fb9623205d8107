//! Makes an author's C++ raise where it would crash or read beyond a list, as Meta does. The guards of
//! `shapes.h` keep every type as it is, and do nothing to types that they do not know, so they also
//! suit text that opgen does not understand.

use std::ops::Range;

use opgen_syntax::expr::{Expr, ExprKind};

/// What takes the place of a part of a text.
pub(crate) type Edit<'a> = (Range<usize>, &'a str);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Understood,
    Foreign,
    /// A derivative, in which `1.0 / n` may well be infinite for an empty tensor.
    Formula,
}

/// The edits for `part` alone, and not for what is within it.
pub(crate) fn edits(text: &str, part: &Expr, origin: Origin) -> Vec<Edit<'static>> {
    let Range { start, end } = part.range;
    // Only white space and brackets stand between an operand and its operator.
    let after = |operand: usize, symbol: &str| operand + text[operand..].find(symbol).unwrap_or_default();
    let call = |function, between: Range<usize>, closer: Range<usize>| {
        vec![(start..start, function), (between, ", "), (closer, ")")]
    };
    match &part.kind {
        ExprKind::Binary(symbol @ ("/" | "%"), left, right) if !is_nonzero(right) => {
            let operator = after(left.range.end, symbol);
            let spaced =
                text[..operator].trim_end().len()..text.len() - text[operator + 1..].trim_start().len();
            let guard = match (*symbol, origin) {
                ("%", _) => "opgen::modulo(",
                (_, Origin::Formula) => "opgen::ratio(",
                _ => "opgen::divide(",
            };
            call(guard, spaced, end..end)
        }
        ExprKind::Index(list, index)
            if !matches!(index.kind, ExprKind::Braces(..) | ExprKind::Binary(",", ..)) =>
        {
            let bracket = after(list.range.end, "[");
            call("opgen::element(", bracket..bracket + 1, end - 1..end)
        }
        ExprKind::Call(callee, _) => match &callee.kind {
            ExprKind::Member { object, name, range, arrow: false }
                if name == "at" && origin == Origin::Understood =>
            {
                call("opgen::element(", after(object.range.end, ".")..after(range.end, "(") + 1, end - 1..end)
            }
            _ => Vec::new(),
        },
        ExprKind::Unary("*", _) => vec![(start..start + 1, "*opgen::present("), (end..end, ")")],
        ExprKind::Member { object, name, arrow, .. } if *arrow || name == "front" || name == "back" => {
            let (guard, symbol) = if *arrow { ("opgen::present(", "->") } else { ("opgen::nonempty(", ".") };
            let operator = after(object.range.end, symbol);
            vec![(start..start, guard), (operator..operator, ")")]
        }
        _ => Vec::new(),
    }
}

fn is_nonzero(syntax: &Expr) -> bool {
    match &syntax.kind {
        ExprKind::Number(written) => {
            written.trim_start_matches(['0', '.', 'x']).starts_with(|digit: char| digit.is_ascii_digit())
        }
        ExprKind::Unary("-" | "+", operand) => is_nonzero(operand),
        _ => false,
    }
}

/// Of edits that start at one place, insertions go first, in the order given.
pub(crate) fn apply(text: &str, mut edits: Vec<Edit<'_>>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, range.end));
    let (mut edited, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        edited.extend([&text[copied..range.start], replacement]);
        copied = range.end;
    }
    edited + &text[copied..]
}
