//! Types that a schema can spell, and that a custom op still cannot have: the library would not
//! compile, or would abort when it is loaded.

use opgen_syntax::schema::{BaseType, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::lower::Lowered;
use crate::{Backend, Op, TargetKind};

/// The dispatcher has a bit for each, in one word.
const MOST_ARGUMENTS: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Argument,
    Result,
}

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    lowered.custom().for_each(|op| check_op(op, lowered.target, report));
}

fn check_op(op: &Op, target: TargetKind, report: &mut Diagnostics) {
    let schema = &op.schema;
    if let Some(extra) = schema.arguments.get(MOST_ARGUMENTS) {
        let message = format!("torch cannot register an op with more than {MOST_ARGUMENTS} arguments");
        let many = Diagnostic::new(Code::LimitExceeded, extra.name_at.0, message);
        report.push(many.help("pass several of them as one list"));
    }
    let asks_formats =
        target == TargetKind::OpPlugin && !(op.backend(Backend::OpApi) - op.internal_format).is_empty();
    let arguments =
        schema.arguments.iter().map(|argument| (&argument.ty, argument.name_at.0, Position::Argument));
    let results = schema.returns.iter().map(|result| (&result.ty, result.place.0, Position::Result));
    for (ty, span, position) in arguments.chain(results) {
        let what = if position == Position::Argument { "takes" } else { "returns" };
        let by_torch = unreadable(ty)
            .or_else(|| unregistrable(ty, position).filter(|_| target == TargetKind::Extension));
        if let Some(help) = by_torch {
            let message = format!("torch cannot register an op that {what} a `{ty}`");
            report.push(Diagnostic::new(Code::UnsupportedType, span, message).help(help));
        } else if asks_formats && position == Position::Argument && is_nested_tensors(ty) {
            let message =
                format!("torch_npu cannot tell the formats of a `{ty}`, as the op's wrapper has to");
            report.push(
                Diagnostic::new(Code::UnsupportedType, span, message).help("write `Tensor[]` or `Tensor?[]`"),
            );
        } else if target == TargetKind::OpPlugin
            && let Some(help) = beyond_torchgen(ty, position)
        {
            let message = format!("torch_npu's build does not accept an op that {what} a `{ty}`");
            report.push(Diagnostic::new(Code::TorchgenRejects, span, message).help(help));
        }
    }
}

/// Yields the type, and then each type within it.
fn layers(ty: &Type) -> impl Iterator<Item = &Type> {
    std::iter::successors(Some(ty), |ty| match ty {
        Type::Base(_) => None,
        Type::Optional(inner) | Type::List(inner, _) => Some(inner),
    })
}

fn is_list(ty: &Type) -> bool {
    layers(ty).any(|layer| layer.element().is_some())
}

/// Whether it holds tensors more deeply than `Tensor[]?` and `Tensor?[]` do.
fn is_nested_tensors(ty: &Type) -> bool {
    let lists = layers(ty).filter(|layer| layer.element().is_some()).count();
    ty.holds_tensors() && (lists > 1 || layers(ty).count() > 3)
}

/// Gives advice if torch's parser does not know the type.
fn unreadable(ty: &Type) -> Option<&'static str> {
    let has_inner_size = layers(ty.required()).skip(1).any(|layer| matches!(layer, Type::List(_, Some(_))));
    match ty.base() {
        BaseType::DimVector => Some("write `int[]`"),
        BaseType::ConstQuantizerPtr => Some("pass the quantizer's scale and zero point"),
        _ => has_inner_size.then_some("only the outermost list can have a size"),
    }
}

/// Gives advice if the dispatcher has no C++ type to match the schema's.
fn unregistrable(ty: &Type, position: Position) -> Option<&'static str> {
    let has_optional_items = layers(ty).any(|layer| layer.element().is_some_and(Type::is_optional));
    match (ty.base(), position) {
        (BaseType::Generator, _) if !ty.is_optional() || is_list(ty) => Some("write `Generator?`"),
        (BaseType::SymBool, Position::Argument) => Some("write `bool`"),
        (BaseType::SymInt, Position::Argument) if has_optional_items => Some("write `int?[]`"),
        (BaseType::Tensor, Position::Argument) if has_optional_items && ty.element().is_none_or(is_list) => {
            Some("write `Tensor?[]`, and pass an empty list for none")
        }
        (BaseType::Bool | BaseType::Scalar, Position::Result) if is_list(ty) && !has_optional_items => {
            Some("return `int[]`, `float[]` or a tensor")
        }
        _ => None,
    }
}

/// Gives advice if torchgen has no C++ for the type.
fn beyond_torchgen(ty: &Type, position: Position) -> Option<&'static str> {
    layers(ty).find_map(|layer| match (layer, position) {
        (Type::Base(BaseType::Complex), _) => Some("write `Scalar`"),
        (Type::List(_, Some(0)), _) => Some("leave out the size"),
        (Type::List(item, None), _) if **item == Type::Base(BaseType::Bool) => {
            Some("give it a size, as in `bool[3]`")
        }
        (Type::List(item, Some(_)), Position::Result) if item.base() != BaseType::Bool => {
            Some("leave out the size")
        }
        _ => None,
    })
}
