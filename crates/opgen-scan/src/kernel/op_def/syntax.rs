//! Parses a function's body into statements. What is not known for certain becomes [`Statement::Unread`].

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use opgen_syntax::expr::{self, Expr};
use opgen_syntax::{Span, Text, limits};

use super::Expanded;
use super::outline::declared_name;
use crate::cpp::tokens::{after_group, is_word, items, outermost};

pub struct Function {
    pub template: Vec<Declaration>,
    pub parameters: Vec<Declaration>,
    pub returns: Type,
    pub body: Statement,
}

pub struct Declaration {
    pub ty: Type,
    pub name: String,
    pub value: Option<Expr>,
}

#[derive(Clone, Default)]
pub struct Type {
    /// It has no qualifiers and no namespaces: `Shape`, `unsigned int`.
    pub name: String,
    /// Whether the variable itself is constant, and not only what it points to.
    pub is_const: bool,
    pub is_pointer: bool,
    pub is_reference: bool,
}

pub enum Statement {
    Block(Vec<Statement>),
    Declare(Vec<Declaration>),
    /// A variable that holds a lambda, and the tokens of each capture, joined.
    Lambda(String, Vec<String>, Rc<Function>),
    Evaluate(Expr),
    If(Expr, Box<[Statement; 2]>),
    /// The start, the condition, the step and the body.
    For(Box<Statement>, Expr, Expr, Box<Statement>),
    Return(Option<Expr>),
    /// Statements that have no way out but the last, which returns `GRAPH_FAILED`.
    Refuse(Vec<Statement>),
    Unread,
}

/// CANN's macros that take a condition, a log and an action.
const GUARDS: [&str; 5] = ["OP_CHECK_IF", "OP_CHECK", "OPS_CHECK", "OPS_ERR_IF", "OP_TILING_CHECK"];
const JUMPS: [&str; 5] = ["return", "break", "continue", "goto", "throw"];

impl Type {
    pub fn new(words: &[&str]) -> Self {
        let outer: Vec<&str> = outermost(words).map(|at| words[at]).collect();
        let own = outer.rsplit(|&word| word == "*").next().unwrap_or_default();
        let is_name = |word: &&str| {
            is_word(word) && !matches!(*word, "const" | "constexpr" | "static" | "inline" | "volatile")
        };
        let unqualified = outer.rsplit(|&word| word == "::").next().unwrap_or_default();
        Self {
            name: unqualified.iter().copied().filter(is_name).collect::<Vec<_>>().join(" "),
            is_const: own.contains(&"const") || outer.contains(&"constexpr"),
            is_pointer: outer.contains(&"*"),
            is_reference: outer.contains(&"&") || outer.contains(&"&&"),
        }
    }
}

pub(super) struct Parser<'a> {
    pub source: &'a Expanded,
    pub tokens: &'a [&'a str],
    /// How many statements are around the one that is being read.
    pub depth: Cell<usize>,
}

impl Parser<'_> {
    /// `head` starts at the bracket before the parameters.
    pub(super) fn callable(
        &self,
        returns: &[&str],
        head: Range<usize>,
        body: Range<usize>,
    ) -> Option<Function> {
        let tokens = self.tokens;
        let close = after_group(tokens, head.start);
        let returns = match tokens.get(close..head.end)? {
            [] | ["noexcept"] => returns,
            ["->", ty @ ..] => ty,
            _ => return None,
        };
        let parameters = self.parameters(head.start + 1..close - 1)?;
        let body = self.block(body);
        Some(Function { template: Vec::new(), parameters, returns: Type::new(returns), body })
    }

    pub(super) fn parameters(&self, list: Range<usize>) -> Option<Vec<Declaration>> {
        let parameter = |range: Range<usize>| match self.tokens[range.clone()] {
            [.., "*" | "&"] | [_] => {
                Some(Declaration { ty: Type::default(), name: String::new(), value: None })
            }
            _ => self.declarations(range)?.pop(),
        };
        self.parts(list)
            .into_iter()
            .filter(|part| self.tokens[part.clone()] != ["void"])
            .map(parameter)
            .collect()
    }

    pub(super) fn declarations(&self, statement: Range<usize>) -> Option<Vec<Declaration>> {
        let (tokens, start) = (self.tokens, statement.start);
        let words = &tokens[statement.clone()];
        words.first().filter(|first| is_word(first) || **first == "::")?;
        let name = declared_name(words)?;
        let shared =
            words[..name].iter().rposition(|word| !matches!(*word, "*" | "&")).map_or(0, |last| last + 1);
        let declarator = |part: Range<usize>| {
            let name = part.clone().find(|&at| is_word(tokens[at]))?;
            let ty = Type::new(&[&words[..shared], &tokens[part.start..name]].concat());
            let value = match tokens[name + 1..part.end] {
                [] => None,
                ["=", ..] => Some(self.expression(name + 2..part.end)?),
                ["{" | "(", ..] => Some(self.expression(name + 1..part.end)?),
                _ => return None,
            };
            // A static variable keeps what an earlier call left in it.
            (ty.is_const || !words.contains(&"static")).then(|| Declaration {
                ty,
                name: tokens[name].to_owned(),
                value,
            })
        };
        self.parts(start + shared..statement.end).into_iter().map(declarator).collect()
    }

    /// Splits at the commas that are in no brackets.
    fn parts(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let words = self.tokens.get(range.clone()).unwrap_or_default();
        let ends = outermost(words).filter(|&at| words[at] == ",").chain([words.len()]);
        let mut start = range.start;
        let parts = ends.map(|end| std::mem::replace(&mut start, range.start + end + 1)..range.start + end);
        parts.filter(|part| !part.is_empty()).collect()
    }

    fn expression(&self, range: Range<usize>) -> Option<Expr> {
        let source = self.source;
        let text = &source.text[source.range(self.tokens.get(range)?)];
        expr::parse(&Text::standing_for(text, Span::default())).ok()
    }

    fn block(&self, range: Range<usize>) -> Statement {
        let (mut statements, mut rest) = (Vec::new(), range.clone());
        while !rest.is_empty() {
            statements.push(self.statement(&mut rest));
        }
        let words = &self.tokens[range];
        let jumps = words.iter().filter(|word| JUMPS.contains(word)).count();
        let before = [&["return", "ge", "::", "GRAPH_FAILED", ";"][..], &["return", "GRAPH_FAILED", ";"]]
            .into_iter()
            .find_map(|end| words.strip_suffix(end));
        if jumps == 1 && matches!(before, Some([.., ";" | "}"])) {
            return Statement::Refuse(statements);
        }
        Statement::Block(statements)
    }

    /// Takes one statement from the start of `rest`. After one that is unread, nothing more is read.
    fn statement(&self, rest: &mut Range<usize>) -> Statement {
        let depth = self.depth.get();
        self.depth.set(depth + 1);
        let read = if depth < limits::EXPRESSION_DEPTH { self.compound(rest) } else { None };
        self.depth.set(depth);
        read.unwrap_or_else(|| {
            rest.start = rest.end;
            Statement::Unread
        })
    }

    fn compound(&self, rest: &mut Range<usize>) -> Option<Statement> {
        let (tokens, start) = (&self.tokens[..rest.end], rest.start);
        let mut inside = |open: usize| {
            rest.start = after_group(tokens, open);
            open + 1..(rest.start - 1).max(open + 1)
        };
        Some(match tokens.get(start..)? {
            ["{", ..] => self.block(inside(start)),
            ["if", "(", ..] | ["if", "constexpr", "(", ..] => {
                let condition = self.expression(inside(start + 1 + usize::from(tokens[start + 1] != "(")))?;
                let then = self.statement(rest);
                let has_else = tokens.get(rest.start) == Some(&"else");
                rest.start += usize::from(has_else);
                let otherwise = if has_else { self.statement(rest) } else { Statement::Block(Vec::new()) };
                Statement::If(condition, Box::new([then, otherwise]))
            }
            ["for", "(", ..] => {
                let head = inside(start + 1);
                let [first, second] = head.clone().filter(|&at| tokens[at] == ";").collect::<Vec<_>>()[..]
                else {
                    return None;
                };
                let (condition, step) =
                    (self.expression(first + 1..second)?, self.expression(second + 1..head.end)?);
                Statement::For(
                    self.simple(head.start..first)?.into(),
                    condition,
                    step,
                    self.statement(rest).into(),
                )
            }
            ["do", "{", ..] => {
                let body = self.block(inside(start + 1));
                let ["while", "(", "0" | "false", ")", ..] = tokens[rest.start..] else { return None };
                rest.start += 4;
                body
            }
            // A macro whose header is absent may need no semicolon.
            [name, "(", ..] if is_word(name) && !name.contains(char::is_lowercase) => {
                let arguments = inside(start + 1);
                self.of_macro(name, arguments)?
            }
            [
                "while" | "switch" | "try" | "do" | "else" | "struct" | "class" | "enum" | "using"
                | "typedef",
                ..,
            ] => return None,
            _ => {
                let mut end = start;
                while *tokens.get(end).unwrap_or(&";") != ";" {
                    end = after_group(tokens, end);
                }
                rest.start = rest.end.min(end + 1);
                self.simple(start..end).unwrap_or(Statement::Unread)
            }
        })
    }

    /// A log or a test for null has no part in the result. Any other macro may do anything.
    fn of_macro(&self, name: &str, arguments: Range<usize>) -> Option<Statement> {
        let tokens = self.tokens;
        let parts: Vec<_> = items(tokens, arguments.start - 1).collect();
        if let ([condition, log, action], true) = (&parts[..], GUARDS.contains(&name)) {
            let then = Statement::Block(vec![self.block(log.clone()), self.block(action.clone())]);
            return Some(Statement::If(
                self.expression(condition.clone())?,
                Box::new([then, Statement::Block(Vec::new())]),
            ));
        }
        let is_idle = |part: &Range<usize>| match &tokens[part.clone()] {
            ["return", .., "GRAPH_FAILED"] => true,
            words => !words.iter().any(|word| {
                JUMPS.contains(word)
                    || matches!(*word, "=" | "++" | "--" | "AppendDim" | "GRAPH_SUCCESS")
                    || word.starts_with("Set")
            }),
        };
        let is_log = name.starts_with("OP_LOG") || name.starts_with("OPS_LOG");
        let is_null_test = name.contains("CHECK") && name.contains("NULL");
        ((is_log || is_null_test) && parts.iter().all(is_idle)).then(|| Statement::Block(Vec::new()))
    }

    fn simple(&self, statement: Range<usize>) -> Option<Statement> {
        let (tokens, Range { start, end }) = (self.tokens, statement.clone());
        Some(match tokens[statement.clone()] {
            [] | ["static_assert", ..] | ["(", "void", ")", _] => Statement::Block(Vec::new()),
            ["return"] => Statement::Return(None),
            ["return", ..] => Statement::Return(Some(self.expression(start + 1..end)?)),
            [first, ..] if JUMPS.contains(&first) => return None,
            ["auto", _, "=", "[", ..] | ["const", "auto", _, "=", "[", ..] => {
                let open = statement.clone().find(|&at| tokens[at] == "[")?;
                let captures = items(tokens, open).map(|item| tokens[item].concat()).collect();
                let head = after_group(tokens, open);
                let body = (after_group(tokens, head)..end).find(|&at| tokens[at] == "{")?;
                (tokens[head] == "(" && after_group(tokens, body) == end).then_some(())?;
                let function = self.callable(&["auto"], head..body, body + 1..end - 1)?;
                Statement::Lambda(tokens[open - 2].to_owned(), captures, function.into())
            }
            _ if declared_name(&tokens[statement.clone()]).is_some() && is_word(tokens[start]) => {
                Statement::Declare(self.declarations(statement)?)
            }
            _ => Statement::Evaluate(self.expression(statement)?),
        })
    }
}
