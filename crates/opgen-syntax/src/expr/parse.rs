//! The grammar of expressions, by precedence climbing.

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::take_till;
use nom::combinator::{opt, recognize};
use nom::multi::many1;

use super::tokens::{self, ASSIGNMENT, COMMA};
use super::{Expr, ExprKind};
use crate::parsing::{Input, Parsed, SyntaxError, expect, explained, quoted, skip, symbol, unescape};
use crate::{Code, Diagnostic, Text, limits};

const END: &str = "an operator or the end of the expression";

/// Parses one expression. A comma outside brackets ends it, as it would end a C++ initializer.
pub fn parse(text: &Text) -> Result<Expr, Diagnostic> {
    let input = Input(text);
    input.finish(Code::ExpressionSyntax, END, ExprParser { input, depth: 0 }.binary(text, ASSIGNMENT))
}

/// Splits a list of expressions, as in `exec`, into the text of each.
pub fn parse_list(text: &Text) -> Result<Vec<Text>, Diagnostic> {
    let input = Input(text);
    let item = |rest| {
        ExprParser { input, depth: 0 }
            .binary(rest, ASSIGNMENT)
            .map(|(after, _)| (after, input.range(rest, after)))
    };
    let items = nom::multi::separated_list1(symbol(","), item.map(|range| text.slice(range))).parse(text);
    input.finish(Code::ExpressionSyntax, "`,` or the end of the list", items)
}

/// Parses the expression at the start of `rest`, which is a tail of `text`.
pub(super) fn leading<'a>(text: &'a Text, rest: &'a str) -> Option<(&'a str, Expr)> {
    ExprParser { input: Input(text), depth: 0 }.binary(rest, ASSIGNMENT).ok()
}

#[derive(Clone, Copy)]
struct ExprParser<'a> {
    input: Input<'a>,
    depth: usize,
}

impl<'a> ExprParser<'a> {
    /// Parses an expression whose operators all bind at least as tightly as `weakest`.
    fn binary(self, start: &'a str, weakest: u8) -> Parsed<'a, Expr> {
        let this = self.deeper(start)?;
        let (mut rest, mut left) = this.unary(start)?;
        while let Some((after, operator, strength)) =
            tokens::infix(rest).filter(|&(.., strength)| strength >= weakest)
        {
            if operator == "/" && after.starts_with('/') {
                let comment = Diagnostic::new(
                    Code::ExpressionSyntax,
                    self.input.span(rest, &after[1..]),
                    "`//` starts a comment in C++",
                );
                return Err(explained(comment.help("write `/`, which rounds toward zero on integers")));
            }
            let (after, kind) = if operator == "?" {
                let (after, then) = this.binary(after, COMMA)?;
                let (after, _) = expect("`:` and the other branch", symbol(":"))(after)?;
                let (after, otherwise) = this.binary(after, ASSIGNMENT)?;
                (after, ExprKind::Ternary(left.into(), then.into(), otherwise.into()))
            } else {
                let (after, right) =
                    this.binary(after, if strength == ASSIGNMENT { strength } else { strength + 1 })?;
                (after, ExprKind::Binary(operator, left.into(), right.into()))
            };
            (rest, left) = self.node(start, after, kind)?;
        }
        Ok((rest, left))
    }

    fn unary(self, start: &'a str) -> Parsed<'a, Expr> {
        if let Some((rest, operator)) = tokens::prefix(start) {
            let (rest, operand) = self.deeper(start)?.unary(rest)?;
            return self.node(start, rest, ExprKind::Unary(operator, operand.into()));
        }
        if let Ok((rest, ty)) = tokens::c_style_cast(start) {
            let (rest, operand) = self.deeper(start)?.unary(rest)?;
            return self.node(start, rest, ExprKind::Cast(ty, operand.into()));
        }
        self.postfix(start)
    }

    fn postfix(self, start: &'a str) -> Parsed<'a, Expr> {
        let (mut rest, mut operand) = expect("an expression", |rest| self.primary(rest))(start)?;
        let mut suffix =
            opt(alt((symbol("("), symbol("["), symbol("."), symbol("->"), symbol("++"), symbol("--"))));
        while let (after, Some(opener)) = suffix.parse(rest)? {
            let (after, kind) = match opener {
                "(" => self.items(after, ")").map(|(after, arguments)| (after, call(operand, arguments)))?,
                "[" => {
                    let (after, index) = self.binary(after, COMMA)?;
                    (expect("`]`", symbol("]"))(after)?.0, ExprKind::Index(operand.into(), index.into()))
                }
                "++" => (after, ExprKind::Unary("++", operand.into())),
                "--" => (after, ExprKind::Unary("--", operand.into())),
                _ => {
                    let (end, name) = expect("a member's name", tokens::name)(after)?;
                    let range = self.input.range(after, end);
                    (end, ExprKind::Member { object: operand.into(), name, range, arrow: opener == "->" })
                }
            };
            (rest, operand) = self.node(start, after, kind)?;
        }
        Ok((rest, operand))
    }

    fn primary(self, start: &'a str) -> Parsed<'a, Expr> {
        let (rest, kind) = match skip(start).split_at_checked(1) {
            Some(("(", rest)) => {
                let (rest, inner) = self.binary(rest, COMMA)?;
                return Ok((expect("`)`", symbol(")"))(rest)?.0, inner));
            }
            Some(("{", rest)) => {
                self.items(rest, "}").map(|(rest, items)| (rest, ExprKind::Braces(None, items)))?
            }
            Some(("[", _)) => self.lambda(start)?,
            Some(("'", _)) => quoted('\'').map(|_| ExprKind::Str(None)).parse(start)?,
            Some(("\"", _)) => many1(quoted('"'))
                .map(|parts| ExprKind::Str(parts.into_iter().map(unescape).collect()))
                .parse(start)?,
            _ => alt((tokens::number.map(|written| ExprKind::Number(written.to_owned())), |rest| {
                self.named(rest)
            }))
            .parse(start)?,
        };
        self.node(start, rest, kind)
    }

    fn named(self, start: &'a str) -> Parsed<'a, ExprKind> {
        let (rest, name) = tokens::name(start)?;
        if name == "sizeof" {
            return expect("`(`", tokens::bracketed)(rest).map(|(rest, ())| (rest, ExprKind::Opaque));
        }
        match symbol("{")(rest) {
            Ok((rest, _)) => {
                self.items(rest, "}").map(|(rest, items)| (rest, ExprKind::Braces(Some(name), items)))
            }
            Err(_) => Ok((rest, ExprKind::Name(name))),
        }
    }

    fn lambda(self, start: &'a str) -> Parsed<'a, ExprKind> {
        let (after_captures, ()) = tokens::bracketed(start)?;
        if !skip(after_captures).starts_with(['(', '{']) {
            let span = self.input.span(start, after_captures);
            let list = Diagnostic::new(Code::ExpressionSyntax, span, "C++ has no lists in square brackets");
            return Err(explained(list.help("write a brace list, as in `{2, 3}`")));
        }
        let head = recognize((
            opt(|rest| symbol("(")(rest).and_then(|_| tokens::bracketed(rest))),
            take_till(|c| c == '{'),
        ));
        (head, expect("the lambda's body", tokens::bracketed)).map(|_| ExprKind::Opaque).parse(after_captures)
    }

    /// Parses comma-separated expressions, and the bracket that ends them.
    fn items(self, start: &'a str, closer: &'static str) -> Parsed<'a, Vec<Expr>> {
        let expected = if closer == ")" { "`,` or `)`" } else { "`,` or `}`" };
        let mut items = Vec::new();
        let (mut rest, mut separator) = opt(symbol(closer)).parse(start)?;
        while separator != Some(closer) {
            let (after, item) = self.binary(rest, ASSIGNMENT)?;
            items.push(item);
            (rest, separator) = expect(expected, alt((symbol(","), symbol(closer))).map(Some))(after)?;
            // Only braces may end with a comma.
            if let (Some(","), "}", Ok((after, _))) = (separator, closer, symbol(closer)(rest)) {
                (rest, separator) = (after, Some(closer));
            }
        }
        Ok((rest, items))
    }

    fn node(self, start: &'a str, rest: &'a str, kind: ExprKind) -> Parsed<'a, Expr> {
        let height = kind.children().map(|child| child.height).max().unwrap_or(0) + 1;
        if height > limits::EXPRESSION_DEPTH {
            return Err(self.too_deep(start));
        }
        Ok((rest, Expr { kind, range: self.input.range(start, rest), height }))
    }

    fn deeper(self, rest: &'a str) -> Result<Self, nom::Err<SyntaxError<'a>>> {
        if self.depth < limits::EXPRESSION_DEPTH {
            Ok(Self { depth: self.depth + 1, ..self })
        } else {
            Err(self.too_deep(rest))
        }
    }

    fn too_deep(self, rest: &'a str) -> nom::Err<SyntaxError<'a>> {
        let message =
            format!("this expression is nested deeper than the limit of {} levels", limits::EXPRESSION_DEPTH);
        explained(Diagnostic::new(Code::LimitExceeded, self.input.span(rest, skip(rest)), message))
    }
}

/// Builds a call, or a named cast, which looks like one.
fn call(callee: Expr, mut arguments: Vec<Expr>) -> ExprKind {
    let cast = callee.as_name().and_then(|name| name.strip_suffix('>')?.split_once("_cast<"));
    match cast {
        Some(("static" | "const" | "reinterpret", ty)) if arguments.len() == 1 => {
            ExprKind::Cast(ty.to_owned(), arguments.remove(0).into())
        }
        _ => ExprKind::Call(callee.into(), arguments),
    }
}
