//! Prints the typed tree as C++ that never turns a symbolic size into a number. It calls the
//! functions of `shapes.h`, and compiles whether a variable holds an `int64_t` or a `c10::SymInt`.

use opgen_model::shape::{Builtin, Operator, Parameter, Rule, Term, TermKind, Ty, Width};

use super::{bounds, guards, string};
use crate::printing::{Printed, Strength, joined};

/// Prints a value that may be kept with `auto`. An integer gets a type as wide as its author's.
pub fn symbolic(term: &Term) -> String {
    // The sizes of a tensor that a call gives would outlive it.
    if term.ty.is_shape() && term.calls_aten() {
        return owned(term);
    }
    if term.width == Width::Int32 { text(term) } else { wide(term).text }
}

/// A list of tensors is a vector, so that one variable can hold any.
pub fn assignable(term: &Term) -> String {
    if term.ty.is_shape() { text(term) } else { owned(term) }
}

fn text(term: &Term) -> String {
    print(term).text
}

/// Widens an integer literal to 64 bits, since arithmetic on literals alone would overflow at 32.
fn wide(term: &Term) -> Printed {
    if is_narrow(term) { Printed::atom(format!("int64_t{{{}}}", text(term))) } else { print(term) }
}

/// Whether it is printed as an `int`.
fn is_narrow(term: &Term) -> bool {
    match &term.kind {
        TermKind::Int(value) => i32::try_from(*value).is_ok(),
        TermKind::If(parts) => parts[1..].iter().all(is_narrow),
        TermKind::Apply(Builtin::Negate, operand) => operand.iter().all(is_narrow),
        _ => false,
    }
}

/// The one C++ type in which a list holds items of this type.
fn item_type(ty: &Ty) -> String {
    match ty {
        Ty::Bool => "bool".to_owned(),
        Ty::Int => "c10::SymInt".to_owned(),
        Ty::Float => "double".to_owned(),
        Ty::Str => "std::string_view".to_owned(),
        Ty::Dtype => "at::ScalarType".to_owned(),
        Ty::AclDtype => "aclDataType".to_owned(),
        Ty::Tensor => "at::Tensor".to_owned(),
        Ty::Scalar => "at::Scalar".to_owned(),
        Ty::List(_) if ty.is_shape() => "opgen::Shape".to_owned(),
        Ty::List(item) => format!("std::vector<{}>", item_type(item)),
        Ty::Optional(inner) => format!("c10::optional<{}>", item_type(inner)),
    }
}

/// The definition of a rule. It is generic, since a list or a string has several C++ types.
pub fn rule(rule: &Rule) -> String {
    let parameters = rule_parameters(rule);
    let result = match (&rule.body.ty, rule.body.symbolic) {
        (Ty::Int, true) => "c10::SymInt",
        (Ty::Int, false) => "int64_t",
        (Ty::Float, true) => "c10::SymFloat",
        (Ty::Float, false) => "double",
        (ty, _) if ty.is_shape() => "Shape",
        _ => "auto",
    };
    format!(
        "inline const auto {} = []({parameters}) -> {result} {{\n    return {};\n}};",
        rule.name,
        text(&rule.body)
    )
}

pub(super) fn rule_parameters(rule: &Rule) -> String {
    joined(&rule.parameters, |parameter| format!("[[maybe_unused]] const auto& {}", parameter.name))
}

pub(super) fn rule_arguments(rule: &Rule, arguments: &[Term]) -> Vec<String> {
    let passed = |(argument, parameter): (&Term, &Parameter)| match parameter.ty {
        _ if argument.ty == parameter.ty => wide(argument).text,
        Ty::Optional(_) => format!("c10::make_optional({})", wide(argument).text),
        _ => format!("at::Scalar({})", text(argument)),
    };
    arguments.iter().zip(&rule.parameters).map(passed).collect()
}

fn print(term: &Term) -> Printed {
    match &term.kind {
        TermKind::Bool(value) => Printed::atom(value.to_string()),
        TermKind::Int(value) => Printed::number(value.to_string()),
        TermKind::Float(value) => Printed::number(format!("{value:?}")),
        TermKind::Str(value) => call("opgen::text", [string(value)]),
        TermKind::Dtype(dtype) => Printed::atom(format!("at::ScalarType::{}", dtype.scalar_type)),
        TermKind::Constant(_, name) => Printed::atom(name.clone()),
        TermKind::Variable(name) if term.ty == Ty::Str => call("opgen::text", [name.clone()]),
        TermKind::Variable(name) => Printed::atom(name.clone()),
        TermKind::List(items) => {
            Printed::atom(format!("{}{{{}}}", item_type(&term.ty), joined(items, owned)))
        }
        TermKind::Binary(operator, operands) => binary(*operator, operands, term),
        TermKind::If(parts) => {
            let [condition, then, otherwise] = &**parts;
            let branch = |branch: &Term| {
                if matches!(branch.ty, Ty::List(_)) {
                    owned(branch)
                } else {
                    print(branch).at_least(Strength::Or)
                }
            };
            Printed::new(
                format!(
                    "{} ? {} : {}",
                    print(condition).at_least(Strength::Or),
                    branch(then),
                    branch(otherwise)
                ),
                Strength::Conditional,
            )
        }
        TermKind::Apply(builtin, arguments) => apply(*builtin, arguments, term),
        TermKind::Rule(rule, arguments) => {
            call(&format!("opgen::rules::{}", rule.name), rule_arguments(rule, arguments))
        }
        TermKind::Lookup { key, what, table, default } => {
            let rows = joined(table, |(word, number)| format!("{{{}, {number}}}", string(word)));
            match default {
                Some(number) => {
                    call("opgen::lookup_or", [text(key), format!("{{{rows}}}"), number.to_string()])
                }
                None => call("opgen::lookup", [string(what), text(key), format!("{{{rows}}}")]),
            }
        }
        TermKind::Map(name, parts) => {
            let [list, body] = &**parts;
            let list = if list.ty.is_shape() && !list.symbolic { numbers(list) } else { text(list) };
            let each = format!("[&]([[maybe_unused]] const auto& {name}) {{ return {}; }}", text(body));
            call(&format!("opgen::mapped<{}>", item_type(&term.ty)), [list, each])
        }
    }
}

/// Prints a list in the one C++ type that owns such items, for places where C++ needs two types to agree.
fn owned(term: &Term) -> String {
    use Builtin::*;
    const GIVE_SHAPES: &[Builtin] =
        &[Broadcast, Reduce, Concat, SliceDims, DropDim, ReplaceDim, InsertDim, RepeatDim, DivideDim, Range];
    match (&term.ty, &term.kind) {
        (_, TermKind::List(_) | TermKind::Map(..)) => text(term),
        (_, TermKind::Apply(builtin, _)) if GIVE_SHAPES.contains(builtin) => text(term),
        (ty, TermKind::Rule(..)) if ty.is_shape() => text(term),
        (ty, _) if ty.is_shape() => format!("opgen::Shape({})", text(term)),
        (Ty::List(item), _) => format!("opgen::copy_of<{}>({})", item_type(item), text(term)),
        _ => text(term),
    }
}

/// A list of integers as `int64_t`s.
fn numbers(list: &Term) -> String {
    format!("opgen::concrete({})", owned(list))
}

fn call(function: &str, arguments: impl IntoIterator<Item = String>) -> Printed {
    Printed::atom(format!("{function}({})", joined(arguments, |argument| argument)))
}

fn binary(operator: Operator, [left, right]: &[Term; 2], term: &Term) -> Printed {
    let is_symbolic = left.symbolic || right.symbolic;
    // On a symbolic size, `/` and `%` round down, as Python's do.
    let may_round_down = left.ty == Ty::Int && is_symbolic && !(left.non_negative && right.non_negative);
    let first = match operator {
        Operator::Divide if may_round_down => return call("opgen::quotient", [left, right].map(text)),
        Operator::Remainder if may_round_down => {
            return call("opgen::remainder", [left, right].map(text));
        }
        _ if left.ty.is_shape() => Printed::atom(owned(left)),
        _ if left.ty == Ty::Float && is_symbolic => call("c10::SymFloat", [text(left)]),
        Operator::Add | Operator::Subtract | Operator::Multiply | Operator::Divide | Operator::Remainder
            if is_narrow(right) =>
        {
            wide(left)
        }
        _ => print(left),
    };
    let second = match operator {
        Operator::Divide | Operator::Remainder if !right.is_nonzero_constant() => {
            call("opgen::divisor", [text(right)])
        }
        _ => print(right),
    };
    let grows = matches!(operator, Operator::Add | Operator::Subtract | Operator::Multiply);
    if grows && may_overflow(term) {
        return call(guards::checked(operator_symbol(operator)), [first.text, second.text]);
    }
    Printed::infix(first, operator, operator_symbol(operator), second)
}

fn may_overflow(arithmetic: &Term) -> bool {
    arithmetic.ty == Ty::Int && !is_narrow(arithmetic) && bounds::of_term(arithmetic).is_none()
}

pub fn operator_symbol(operator: Operator) -> &'static str {
    match operator {
        Operator::And => "&&",
        Operator::Or => "||",
        other => crate::printing::symbol(other),
    }
}

fn apply(builtin: Builtin, arguments: &[Term], term: &Term) -> Printed {
    let function = |name: &str| call(name, arguments.iter().map(text));
    let first = || arguments.first().map(|first| print(first).at_least(Strength::Atom)).unwrap_or_default();
    let method =
        |name: &str| Printed::atom(format!("{}.{name}({})", first(), joined(arguments.iter().skip(1), text)));
    let numeric = |name: &str| match (term.symbolic, &term.ty) {
        (true, Ty::Int) => function(&format!("opgen::{name}<c10::SymInt>")),
        (true, _) => function(&format!("opgen::{name}<c10::SymFloat>")),
        (false, Ty::Int) => function(&format!("opgen::{name}<int64_t>")),
        (false, _) => function(&format!("opgen::{name}<double>")),
    };
    let either =
        |on_symbols: &str, on_numbers: &str| function(if term.symbolic { on_symbols } else { on_numbers });
    let item = |name: &str| match (&term.ty, term.symbolic) {
        (Ty::Int, false) => call("opgen::concrete", [function(name).text]),
        (Ty::Str, _) => call("opgen::text", [function(name).text]),
        _ => function(name),
    };
    let on_shape = |name: &str| call(name, arguments.iter().map(owned));
    let folded = |name: &str| {
        if term.symbolic { on_shape(name) } else { call("opgen::concrete", [on_shape(name).text]) }
    };
    match builtin {
        Builtin::Not => Printed::new(format!("!{}", first()), Strength::Prefix),
        Builtin::Negate if term.ty == Ty::Float && term.symbolic => {
            Printed::new(format!("c10::SymFloat(0.0) - {}", first()), Strength::Sum)
        }
        Builtin::Negate if may_overflow(term) => {
            Printed::new(format!("-{}", function("opgen::negatable").text), Strength::Prefix)
        }
        Builtin::Negate => Printed::new(format!("-{}", first()), Strength::Prefix),
        Builtin::Abs => numeric("abs"),
        Builtin::Min => numeric("min"),
        Builtin::Max => numeric("max"),
        Builtin::Ceil => either("opgen::ceil", "std::ceil"),
        Builtin::Floor => either("opgen::floor", "std::floor"),
        Builtin::Classify(name) => function(&format!("std::{name}")),
        Builtin::IntToFloat => either("opgen::to_float", "static_cast<double>"),
        Builtin::FloatToInt => either("opgen::to_int", "static_cast<int64_t>"),
        Builtin::IntToDtype => function("static_cast<at::ScalarType>"),
        Builtin::ScalarToFloat => method("toDouble"),
        Builtin::Plain => function("opgen::plain"),
        Builtin::Sizes => method("sym_sizes"),
        Builtin::Size => method("sym_size"),
        Builtin::Stride => method("sym_stride"),
        Builtin::Dim => method("dim"),
        Builtin::Numel => method("sym_numel"),
        Builtin::ScalarType => method("scalar_type"),
        Builtin::Defined => method("defined"),
        Builtin::IsContiguous => method("is_contiguous"),
        Builtin::RequiresGrad => method("requires_grad"),
        Builtin::Method(name) => match arguments {
            [_, dims] if name == "permute" => Printed::atom(format!("{}.{name}({})", first(), numbers(dims))),
            [_, size] if size.ty.is_shape() => {
                Printed::atom(format!("{}.{name}_symint({})", first(), owned(size)))
            }
            _ => method(name),
        },
        Builtin::Function(name) => function(&format!("at::{name}")),
        Builtin::Empty => function("opgen::empty_meta"),
        Builtin::Undefined => function("at::Tensor"),
        Builtin::HasValue => method("has_value"),
        Builtin::Value if term.ty == Ty::Str => call("opgen::text", [method("value").text]),
        Builtin::Value => method("value"),
        Builtin::Upper => function("opgen::toupper"),
        Builtin::Lower => function("opgen::tolower"),
        Builtin::Length => function("opgen::length"),
        Builtin::Item => item("opgen::item"),
        Builtin::LastItem => item("opgen::last_item"),
        Builtin::Broadcast => function("opgen::broadcast"),
        Builtin::Reduce => function("opgen::reduce"),
        Builtin::AllDims => function("opgen::all_dims"),
        Builtin::Concat => function("opgen::concat_dims"),
        Builtin::SliceDims => function("opgen::slice_dims"),
        Builtin::DropDim => function("opgen::drop_dim"),
        Builtin::ReplaceDim => function("opgen::replace_dim"),
        Builtin::InsertDim => function("opgen::insert_dim"),
        Builtin::RepeatDim => function("opgen::repeat_dim"),
        Builtin::DivideDim => on_shape("opgen::divide_dim"),
        Builtin::Range => function("opgen::irange<opgen::Shape>"),
        Builtin::Product => folded("opgen::product"),
        Builtin::Sum => folded("opgen::sum"),
        Builtin::IsIntegral => function("c10::isIntegralType"),
        Builtin::IsFloating => function("c10::isFloatingType"),
        Builtin::IsComplex => function("c10::isComplexType"),
        Builtin::ElementSize => call("static_cast<int64_t>", [function("c10::elementSize").text]),
        Builtin::PromoteTypes => function("c10::promoteTypes"),
        Builtin::ResultType => function("at::result_type"),
        Builtin::ResultTypeOfList => call("at::native::result_type", [function("opgen::nonempty").text]),
        Builtin::DtypeToInt => function("static_cast<int64_t>"),
        Builtin::IntToAcl => function("static_cast<aclDataType>"),
        Builtin::AclOfCode => function("c10_npu::GetAclDataType"),
        Builtin::AclOfDtype => function("at_npu::native::OpPreparation::convert_to_acl_data_type"),
        Builtin::DtypeOfAcl => function("at_npu::native::OpPreparation::convert_to_scalar_type"),
        Builtin::CpuIntegers => function("opgen::cpu_integers"),
        Builtin::Ask(name) => {
            let argument = |given: &Term| match (&given.kind, &given.ty) {
                (TermKind::Str(word), _) => string(word),
                (_, Ty::Str) => format!("std::string({})", text(given)),
                _ => text(given),
            };
            let answer = call(name, arguments.iter().map(argument));
            if term.ty == Ty::Int { call("static_cast<int64_t>", [answer.text]) } else { answer }
        }
    }
}
