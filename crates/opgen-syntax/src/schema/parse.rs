//! The grammar of schemas. Whether a schema makes sense is the model's question.

use nom::Parser;
use nom::branch::alt;
use nom::character::complete::{char, u32 as size};
use nom::combinator::{opt, recognize};
use nom::multi::separated_list1;
use nom::number::complete::recognize_float;
use nom::sequence::{preceded, terminated};

use super::{Alias, Argument, At, BaseType, Literal, Return, Schema, Type};
use crate::parsing::{
    Input, Parsed, SyntaxError, expect, explained, identifier, quoted, skip, symbol, unescape,
};
use crate::{Code, Diagnostic, Text, limits};

pub fn parse(text: &Text) -> Result<Schema, Diagnostic> {
    let input = Input(text);
    input.finish(Code::SchemaSyntax, "the end of the schema", SchemaParser(input).schema(text))
}

#[derive(Clone, Copy)]
struct SchemaParser<'a>(Input<'a>);

impl<'a> SchemaParser<'a> {
    fn schema(self, input: &'a str) -> Parsed<'a, Schema> {
        let (start, namespace) = opt(terminated(identifier, symbol("::"))).parse(input)?;
        let (rest, base) = expect("the op's name", identifier)(start)?;
        let (rest, overload) =
            opt(preceded(symbol("."), expect("an overload name", identifier))).parse(rest)?;
        let name = overload.map_or_else(|| base.to_owned(), |overload| format!("{base}.{overload}"));
        let name_at = At(self.0.span(start, rest));
        let (rest, _) = expect("`(` and the arguments", symbol("("))(rest)?;
        let (rest, arguments) = self.arguments(rest)?;
        let (rest, _) = expect("`->` and the results (`-> ()` for none)", symbol("->"))(rest)?;
        let (rest, returns) = match symbol("(")(rest) {
            Ok((rest, _)) => self.until_parenthesis(rest, |rest| self.result(rest))?,
            Err(_) => self.result(rest).map(|(rest, only)| (rest, vec![only]))?,
        };
        Ok((rest, Schema { namespace: namespace.map(str::to_owned), name, name_at, arguments, returns }))
    }

    fn arguments(self, input: &'a str) -> Parsed<'a, Vec<Argument>> {
        let mut keyword_only = false;
        self.until_parenthesis(input, |mut rest| {
            if !keyword_only && let Ok((after, _)) = symbol("*")(rest) {
                keyword_only = true;
                (rest, _) = expect("`,` and a keyword-only argument after `*`", symbol(","))(after)?;
            }
            self.argument(rest, keyword_only)
        })
    }

    /// Comma-separated items, and the `)` that ends them.
    fn until_parenthesis<T>(
        self,
        input: &'a str,
        mut item: impl FnMut(&'a str) -> Parsed<'a, T>,
    ) -> Parsed<'a, Vec<T>> {
        let mut items = Vec::with_capacity(input.matches(',').take(limits::ARGUMENTS).count() + 1);
        let (mut rest, mut separator) = opt(symbol(")")).parse(input)?;
        while separator != Some(")") {
            let (after, next) = item(rest)?;
            if items.len() == limits::ARGUMENTS {
                return Err(self.past_limit(rest, after, "arguments or results", limits::ARGUMENTS));
            }
            items.push(next);
            (rest, separator) = expect("`,` or `)`", alt((symbol(","), symbol(")"))).map(Some))(after)?;
        }
        Ok((rest, items))
    }

    fn argument(self, input: &'a str, keyword_only: bool) -> Parsed<'a, Argument> {
        let (before_name, (ty, alias)) = self.annotated_type(input)?;
        let (rest, name) = expect("the argument's name", identifier)(before_name)?;
        let name_at = At(self.0.span(before_name, rest));
        let placed_literal =
            |start| self.literal(start, 0).map(|(rest, value)| (rest, (value, At(self.0.span(start, rest)))));
        let (rest, default) = opt(preceded(symbol("="), placed_literal)).parse(rest)?;
        Ok((rest, Argument { name: name.to_owned(), name_at, ty, alias, default, keyword_only }))
    }

    fn result(self, input: &'a str) -> Parsed<'a, Return> {
        let (rest, (ty, alias)) = self.annotated_type(input)?;
        let (rest, name) = opt(identifier.map(str::to_owned)).parse(rest)?;
        Ok((rest, Return { name, place: At(self.0.span(input, rest)), ty, alias }))
    }

    fn annotated_type(self, input: &'a str) -> Parsed<'a, (Type, Option<Box<Alias>>)> {
        let (mut rest, base) = self.base_type(input)?;
        let (mut ty, mut alias) = (Type::Base(base), None);
        for position in 0..=limits::TYPE_DEPTH {
            if alias.is_none() {
                let before = rest;
                (rest, alias) = opt((|rest| annotation(rest, position)).map(Box::new)).parse(rest)?;
                if alias.is_some() && ty.is_optional() {
                    let message = "torch takes no alias annotation after `?`";
                    let misplaced = Diagnostic::new(Code::SchemaSyntax, self.0.span(before, rest), message);
                    return Err(explained(misplaced.help("put it before the `?`, as in `Tensor(a!)? x`")));
                }
            }
            if let Ok((after, _)) = symbol("?")(rest) {
                if ty.is_optional() {
                    let span = self.0.span(rest, after);
                    return Err(explained(Diagnostic::new(
                        Code::SchemaSyntax,
                        span,
                        "this type is already optional",
                    )));
                }
                (rest, ty) = (after, Type::Optional(Box::new(ty)));
            } else if let Ok((after, _)) = symbol("[")(rest) {
                let (after, size) =
                    terminated(opt(size), expect("a size or `]`", symbol("]"))).parse(skip(after))?;
                (rest, ty) = (after, Type::List(Box::new(ty), size));
            } else {
                return Ok((rest, (ty, alias)));
            }
        }
        Err(self.past_limit(input, rest, "levels in a type", limits::TYPE_DEPTH))
    }

    fn base_type(self, input: &'a str) -> Parsed<'a, BaseType> {
        let (rest, name) = expect("a type", identifier)(input)?;
        if let Some(base) = BaseType::from_name(name) {
            return Ok((rest, base));
        }
        let (rest, name) = recognize(separated_list1(symbol("::"), identifier)).parse(skip(input))?;
        let unknown = Diagnostic::new(
            Code::UnknownType,
            self.0.span(input, rest),
            format!("`{name}` is not a schema type"),
        );
        let unqualified = name.rsplit("::").next().unwrap_or(name);
        let types = BaseType::ALL.iter().map(|base| base.name());
        Err(explained(match schema_spelling(unqualified) {
            Some(meant) => {
                let is_certain = is_whole_type(unqualified, skip(rest)) && !is_of_other_width(unqualified);
                let unknown = unknown.did_you_mean(name, meant).certain_if(is_certain);
                unknown.help(format!("a schema spells this `{meant}`"))
            }
            None if skip(rest).starts_with([',', ')', '=']) => unknown
                .help("an argument is a type and then a name, as in `Tensor x`")
                .suggest(name, types)
                .certain_if(false),
            // `Tensors` may well stand for a list.
            None if name.ends_with('s') => unknown.suggest(name, types).certain_if(false),
            None => unknown.suggest(name, types),
        }))
    }

    fn literal(self, input: &'a str, depth: usize) -> Parsed<'a, Literal> {
        if let Ok((rest, _)) = symbol("[")(input) {
            if depth == limits::TYPE_DEPTH {
                return Err(self.past_limit(input, rest, "levels in a default", limits::TYPE_DEPTH));
            }
            if let Ok((rest, _)) = symbol("]")(rest) {
                return Ok((rest, Literal::List(Vec::new())));
            }
            let items = separated_list1(symbol(","), |rest| self.literal(rest, depth + 1));
            return terminated(items, expect("`,` or `]`", symbol("]"))).map(Literal::List).parse(rest);
        }
        if let (rest, Some(written)) = opt(alt((quoted('"'), quoted('\'')))).parse(input)? {
            let unknown = || {
                Diagnostic::new(
                    Code::SchemaSyntax,
                    self.0.span(input, rest),
                    "this string has an unknown escape",
                )
            };
            let value = unescape(written).ok_or_else(|| explained(unknown()))?;
            return Ok((rest, Literal::Str { written: written.to_owned(), value }));
        }
        let word = identifier.map(|word| match word {
            "None" => Literal::None,
            "True" | "False" => Literal::Bool(word == "True"),
            _ => Literal::Constant(word.to_owned()),
        });
        // nom commits to an exponent once it sees `e`, and then has no words for what is missing.
        let number = |rest: &'a str| match recognize_float::<_, SyntaxError<'a>>(rest) {
            Ok((after, written)) if !written.starts_with('+') => {
                Ok((after, Literal::Number(without_leading_zeros(written))))
            }
            _ => nom::combinator::fail().parse(rest),
        };
        expect("a default value", alt((word, number)))(skip(input))
    }

    fn past_limit(self, before: &str, after: &str, what: &str, limit: usize) -> nom::Err<SyntaxError<'a>> {
        let message = format!("this schema is past the limit of {limit} {what}");
        explained(Diagnostic::new(Code::LimitExceeded, self.0.span(before, after), message))
    }
}

/// torch reads `010` as ten, but C++, which gets the same text, would read it as eight.
fn without_leading_zeros(number: &str) -> String {
    let (sign, digits) = number.split_at(usize::from(number.starts_with('-')));
    let extra = digits.as_bytes().windows(2).take_while(|pair| pair[0] == b'0' && pair[1].is_ascii_digit());
    [sign, &digits[extra.count()..]].concat()
}

fn annotation(input: &str, position: usize) -> Parsed<'_, Alias> {
    if let Ok((rest, _)) = symbol("!")(input) {
        return Ok((rest, Alias { sets: Vec::new(), writes: true, sets_after: Vec::new(), position }));
    }
    let sets = || {
        let set = alt((identifier, symbol("*"))).map(str::to_owned);
        expect("an alias set, such as `a`", separated_list1(symbol("|"), set))
    };
    let (rest, _) = char('(').parse(skip(input))?;
    let (rest, (sets, writes, after)) =
        (sets(), opt(symbol("!")), opt(preceded(symbol("->"), sets()))).parse(rest)?;
    let (rest, _) = expect("`)` after the alias annotation", symbol(")"))(rest)?;
    Ok((rest, Alias { sets, writes: writes.is_some(), sets_after: after.unwrap_or_default(), position }))
}

/// The schema type that someone used to C++ or Python meant.
fn schema_spelling(name: &str) -> Option<&'static str> {
    Some(match name {
        "int64_t" | "int32_t" | "uint32_t" | "uint64_t" | "size_t" | "long" | "int64" | "int32" => "int",
        "double" | "float32" | "float64" => "float",
        "string" | "string_view" | "String" | "char" => "str",
        "boolean" | "Boolean" => "bool",
        "dtype" => "ScalarType",
        "IntArrayRef" | "List" | "list" | "vector" => "int[]",
        "TensorList" => "Tensor[]",
        "Optional" | "optional" => "Tensor?",
        "const" | "Tensor" => "Tensor",
        "void" | "None" => "()",
        _ => return BaseType::from_name(name).map(BaseType::name),
    })
}

/// A schema's numbers have 64 bits and a sign, so a kernel that takes one of these would also need a cast.
fn is_of_other_width(name: &str) -> bool {
    matches!(name, "int32_t" | "uint32_t" | "uint64_t" | "size_t" | "int32" | "float32")
}

/// Whether respelling `name` leaves nothing else of its type to be rewritten.
fn is_whole_type(name: &str, after: &str) -> bool {
    const PARTS: [&str; 9] =
        ["const", "void", "None", "char", "List", "list", "vector", "Optional", "optional"];
    let is_list = matches!(name, "IntArrayRef" | "TensorList");
    !(PARTS.contains(&name) || after.starts_with(['<', '&', '*']) || (is_list && after.starts_with('[')))
}
