//! Prints the typed tree as C++11 with no torch in it. It calls the functions of `inference.h`.

use std::collections::{BTreeMap, HashSet};

use opgen_model::cann::DataType;
use opgen_model::shape::{Builtin, Operator, Rule, Term, TermKind, Ty};
use opgen_syntax::Span;

use crate::cpp::{operator_symbol, string};
use crate::printing::{Printed, Strength, joined};

#[derive(Default)]
pub(super) struct Printer<'a> {
    /// These variables are lambdas, which are called to get their values.
    pub lazy: HashSet<&'a str>,
}

pub(super) fn rule(rule: &Rule) -> String {
    let read = rule.body.variables();
    let parameter = |parameter: &opgen_model::shape::Parameter| {
        format!(
            "const {}& {}",
            type_name(&parameter.ty),
            if read.contains(&parameter.name.as_str()) { &parameter.name } else { "" }
        )
        .trim_end()
        .to_owned()
    };
    let (result, body) = (type_name(&rule.body.ty), Printer::default().text(&rule.body));
    format!(
        "{result} {}_rule({})\n{{\n    return {body};\n}}",
        rule.name,
        joined(&rule.parameters, parameter)
    )
}

/// Collects the rules that `term` calls. They are sorted by their places in the spec, which puts each after those that
/// it calls.
pub(super) fn add_called_rules<'a>(term: &'a Term, called: &mut BTreeMap<(Span, &'a str), &'a Rule>) {
    term.walk(&mut |part| {
        if let TermKind::Rule(rule, _) = &part.kind
            && called.insert((rule.span, &rule.name), rule).is_none()
        {
            add_called_rules(&rule.body, called);
        }
    });
}

fn type_name(ty: &Ty) -> String {
    match ty {
        Ty::Bool => "bool".to_owned(),
        Ty::Int | Ty::AclDtype => "opgen::Size".to_owned(),
        Ty::Float | Ty::Scalar => "double".to_owned(),
        Ty::Str => "std::string".to_owned(),
        Ty::Dtype => "ge::DataType".to_owned(),
        Ty::Tensor => "opgen::Tensor".to_owned(),
        Ty::List(_) if ty.is_shape() => "opgen::Shape".to_owned(),
        Ty::List(item) => format!("std::vector<{}>", type_name(item)),
        Ty::Optional(inner) => format!("opgen::Maybe<{}>", type_name(inner)),
    }
}

/// Whether it is printed as a built-in integer, and not as a `Size`.
fn is_literal(term: &Term) -> bool {
    match &term.kind {
        TermKind::Int(_) | TermKind::Constant(..) => true,
        TermKind::If(parts) => parts[1..].iter().all(is_literal),
        TermKind::Apply(Builtin::Negate | Builtin::Plain, operand) => operand.iter().all(is_literal),
        _ => false,
    }
}

fn call(function: &str, arguments: String) -> Printed {
    Printed::atom(format!("{function}({arguments})"))
}

impl Printer<'_> {
    /// Prints a value so that it has exactly its C++ type.
    pub fn typed(&self, term: &Term) -> String {
        self.exact(term).text
    }

    fn exact(&self, term: &Term) -> Printed {
        if is_literal(term) { call("opgen::Size", self.text(term)) } else { self.print(term) }
    }

    fn text(&self, term: &Term) -> String {
        self.print(term).text
    }

    fn print(&self, term: &Term) -> Printed {
        match &term.kind {
            TermKind::Bool(value) => Printed::atom(value.to_string()),
            TermKind::Int(value) | TermKind::Constant(value, _) => Printed::number(value.to_string()),
            TermKind::Float(value) => Printed::number(format!("{value:?}")),
            TermKind::Str(value) => call("std::string", string(value)),
            TermKind::Dtype(dtype) => {
                Printed::atom(format!("ge::{}", DataType::of(*dtype).map_or("DT_UNDEFINED", |ty| ty.ge)))
            }
            TermKind::Variable(name) if self.lazy.contains(name.as_str()) => call(name, String::new()),
            TermKind::Variable(name) => Printed::atom(name.clone()),
            TermKind::List(items) => {
                Printed::atom(format!("{}{{{}}}", type_name(&term.ty), joined(items, |item| self.text(item))))
            }
            TermKind::Binary(operator, operands) => {
                let [left, right] = &**operands;
                let is_arithmetic = !matches!(operator, Operator::And | Operator::Or) && is_literal(right);
                let left = if is_arithmetic { self.exact(left) } else { self.print(left) };
                let right = match operator {
                    Operator::Divide if term.ty == Ty::Float && !right.is_nonzero_constant() => {
                        call("opgen::divisor", self.text(right))
                    }
                    _ => self.print(right),
                };
                Printed::infix(left, *operator, operator_symbol(*operator), right)
            }
            TermKind::If(parts) => {
                let [condition, then, otherwise] =
                    parts.each_ref().map(|part| self.print(part).at_least(Strength::Or));
                Printed::new(format!("{condition} ? {then} : {otherwise}"), Strength::Conditional)
            }
            TermKind::Apply(builtin, arguments) => self.apply(*builtin, arguments, &term.ty),
            TermKind::Rule(rule, arguments) => {
                let argument = |(given, parameter): (&Term, &opgen_model::shape::Parameter)| match (
                    &given.ty,
                    &parameter.ty,
                ) {
                    (Ty::Int, Ty::Scalar) => {
                        format!("static_cast<double>({}.get())", self.exact(given).at_least(Strength::Atom))
                    }
                    _ => self.typed(given),
                };
                call(&format!("{}_rule", rule.name), joined(arguments.iter().zip(&rule.parameters), argument))
            }
            TermKind::Lookup { key, what, table, default } => {
                let rows = joined(table, |(word, number)| format!("{{{}, {number}}}", string(word)));
                match default {
                    Some(number) => {
                        call("opgen::lookup_or", format!("{}, {{{rows}}}, {number}", self.text(key)))
                    }
                    None => {
                        call("opgen::lookup", format!("{}, {}, {{{rows}}}", string(what), self.text(key)))
                    }
                }
            }
            TermKind::Map(name, parts) => {
                let [list, body] = &**parts;
                let item = type_name(if list.ty.is_shape() { &Ty::Int } else { &Ty::Tensor });
                let name = if body.variables().contains(&name.as_str()) { name } else { "" };
                call(
                    "opgen::mapped",
                    format!(
                        "{}, [&](const {item}& {name}) {{ return {}; }}",
                        self.text(list),
                        self.typed(body)
                    ),
                )
            }
        }
    }

    fn apply(&self, builtin: Builtin, arguments: &[Term], ty: &Ty) -> Printed {
        let list = |terms: &[Term]| joined(terms, |term| self.text(term));
        let function = |name: &str| call(name, list(arguments));
        let first =
            || arguments.first().map(|first| self.exact(first).at_least(Strength::Atom)).unwrap_or_default();
        let method =
            |name: &str| call(&format!("{}.{name}", first()), list(arguments.get(1..).unwrap_or_default()));
        let numeric = |name: &str| {
            function(&if *ty == Ty::Int { format!("opgen::Size::{name}") } else { format!("std::f{name}") })
        };
        match builtin {
            Builtin::Not => Printed::new(format!("!{}", first()), Strength::Prefix),
            Builtin::Negate => Printed::new(
                format!("-{}", joined(arguments, |parameter| self.print(parameter).at_least(Strength::Atom))),
                Strength::Prefix,
            ),
            Builtin::Abs => numeric("abs"),
            Builtin::Min => numeric("min"),
            Builtin::Max => numeric("max"),
            Builtin::Ceil => function("std::ceil"),
            Builtin::Floor => function("std::floor"),
            Builtin::Classify(name) => function(&format!("std::{name}")),
            Builtin::IntToFloat => call("static_cast<double>", method("get").text),
            Builtin::FloatToInt => call("opgen::Size", function("static_cast<int64_t>").text),
            Builtin::ScalarToFloat | Builtin::Plain | Builtin::IntToAcl => {
                Printed::atom(joined(arguments, |parameter| self.print(parameter).at_least(Strength::Atom)))
            }
            Builtin::Sizes => method("sizes"),
            Builtin::Size => method("size"),
            Builtin::Dim => method("dim"),
            Builtin::Numel => method("numel"),
            Builtin::ScalarType => method("scalar_type"),
            Builtin::Defined => method("defined"),
            Builtin::HasValue => method("has_value"),
            Builtin::Value => method("value"),
            Builtin::Upper => function("opgen::toupper"),
            Builtin::Lower => function("opgen::tolower"),
            Builtin::Length => function("opgen::length"),
            Builtin::Item => function("opgen::item"),
            Builtin::LastItem => function("opgen::last_item"),
            Builtin::Broadcast => function("opgen::broadcast"),
            Builtin::Reduce => function("opgen::reduce"),
            Builtin::AllDims => function("opgen::all_dims"),
            Builtin::Concat => function("opgen::concat_dims"),
            Builtin::SliceDims => function("opgen::slice_dims"),
            Builtin::DropDim => function("opgen::drop_dim"),
            Builtin::ReplaceDim => function("opgen::replace_dim"),
            Builtin::InsertDim => function("opgen::insert_dim"),
            Builtin::RepeatDim => function("opgen::repeat_dim"),
            Builtin::DivideDim => function("opgen::divide_dim"),
            Builtin::Range => function("opgen::irange"),
            Builtin::Product => function("opgen::product"),
            Builtin::Sum => function("opgen::sum"),
            Builtin::IsIntegral => function("opgen::is_integral"),
            Builtin::IsFloating => function("opgen::is_floating"),
            Builtin::IsComplex => function("opgen::is_complex"),
            Builtin::ElementSize => function("opgen::element_size"),
            Builtin::PromoteTypes => function("opgen::promote_types"),
            Builtin::ResultType if arguments.iter().all(|argument| argument.ty == Ty::Tensor) => {
                function("opgen::result_type")
            }
            // A graph has no strides, no ATen, and no dtype codes or scalars of torch's.
            Builtin::Stride
            | Builtin::IsContiguous
            | Builtin::RequiresGrad
            | Builtin::Method(_)
            | Builtin::Function(_)
            | Builtin::Empty
            | Builtin::Undefined
            | Builtin::DtypeToInt
            | Builtin::AclOfCode
            | Builtin::AclOfDtype
            | Builtin::DtypeOfAcl
            | Builtin::Ask(_)
            | Builtin::CpuIntegers
            | Builtin::IntToDtype
            | Builtin::ResultType
            | Builtin::ResultTypeOfList => {
                call(&format!("opgen::unknown<{}>", type_name(ty)), list(arguments))
            }
        }
    }
}
