//! The outputs of `gen_opapi` or `meta`, and which of them each result of the schema is.

use opgen_syntax::decode::Entries;
use opgen_syntax::schema::{Argument, Kind, Return, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, listed, plural};

use super::dangling;
use crate::names::{check_cpp_name, duplicate, is_tensor, tensor_argument};
use crate::shape::{Place, Scope, Ty};
use crate::spec::CppText;
use crate::spec::body::OutputKeys;
use crate::{Absent, Allocation, Op, Output, Role};

pub(super) struct Described<'a> {
    pub op: &'a Op,
    pub keys: &'a Entries<OutputKeys>,
    /// Where to report what is missing.
    pub span: Span,
}

/// The outputs, with the returned ones first and in the schema's order, and the name of each result.
pub(super) fn read(
    described: &Described<'_>,
    scope: &Scope<'_>,
    report: &mut Diagnostics,
) -> Option<(Vec<Output>, Vec<String>)> {
    let Described { op, keys, span } = *described;
    if op.structured
        && let Some((name, _)) = keys.first()
    {
        let conflict = Diagnostic::new(
            Code::ConflictingKeys,
            name.span(),
            "torch sizes the outputs of a `structured` op",
        );
        return report.fail(conflict.help(format!("remove `{name}`")));
    }
    let outputs: Vec<_> = keys.iter().map(|(name, keys)| output(op, name, keys, scope, report)).collect();
    let is_named_soundly = |(name, _): &(Text, _)| {
        scope.place_of(name).is_none() || op.schema.argument(name).is_some_and(Argument::is_written)
    };
    let returns = keys.iter().all(is_named_soundly).then(|| returns(described, report)).flatten();
    let (mut outputs, returns) = (outputs.into_iter().collect::<Option<Vec<_>>>()?, returns?);
    for name in &returns {
        let is_out =
            op.schema.argument(name).is_some_and(|argument| argument.is_out() && is_tensor(&argument.ty));
        if is_out && !op.structured && !outputs.iter().any(|output| *output.name == *name) {
            let name = Text::standing_for(name, span);
            outputs.push(Output {
                role: resized(&name, None, None, scope, report)?,
                name,
                names_from: Vec::new(),
                fill: None,
            });
        }
    }
    outputs.sort_by_key(|output| returns.iter().position(|name| *name == *output.name).unwrap_or(usize::MAX));
    Some((outputs, returns))
}

fn output(
    op: &Op,
    name: &Text,
    keys: &OutputKeys,
    scope: &Scope<'_>,
    report: &mut Diagnostics,
) -> Option<Output> {
    let role = match (op.schema.argument(name).filter(|argument| argument.is_written()), scope.place_of(name))
    {
        (Some(argument), _) => existing(argument, name, keys, scope, report),
        (None, Some(first)) => report.fail(
            duplicate(name, name.span(), first)
                .help("name the output differently; to write an argument, mark it `Tensor(a!)`"),
        ),
        (None, None) => allocation(name, keys, scope, report).map(|new| Role::New(Box::new(new))),
    };
    let sources = keys.name.iter().flat_map(Text::split_commas);
    let names_from: Vec<_> = sources
        .map(|source| tensor_argument(&op.schema, &source, is_tensor, report).map(|_| source.to_string()))
        .collect();
    let fill = match &keys.fill {
        Some(CppText(text)) => Some(scope.read(text, &Place::Typed(Ty::Scalar), report)?),
        None => None,
    };
    Some(Output {
        name: name.clone(),
        role: role?,
        names_from: names_from.into_iter().collect::<Option<_>>()?,
        fill,
    })
}

fn existing(
    argument: &Argument,
    name: &Text,
    keys: &OutputKeys,
    scope: &Scope<'_>,
    report: &mut Diagnostics,
) -> Option<Role> {
    let conflict = |message: String| {
        Diagnostic::new(Code::ConflictingKeys, name.span(), message)
            .label(argument.name_at.0, "declared here")
    };
    if keys.when.is_some() || keys.otherwise.is_some() || keys.scratch {
        return report.fail(conflict(format!(
            "`{name}` is an argument, and `when`, `otherwise` and `scratch` are for new outputs"
        )));
    }
    if !is_tensor(&argument.ty) {
        return report
            .fail(conflict(format!("an output is one tensor, but `{name}` has the type `{}`", argument.ty)));
    }
    if argument.is_out() {
        return resized(name, keys.size.as_ref(), keys.dtype.as_ref(), scope, report);
    }
    if let Some(CppText(text)) = [&keys.size, &keys.dtype].into_iter().flatten().find(|text| text.0 != *name)
    {
        report.push(
            Diagnostic::new(
                Code::NoEffect,
                text.span(),
                format!("`{name}` is written in place, so it keeps its size and dtype"),
            )
            .help("an out argument, which is resized, stands after `*` in the schema"),
        );
    }
    Some(Role::Written)
}

fn resized(
    name: &Text,
    size: Option<&CppText>,
    dtype: Option<&CppText>,
    scope: &Scope<'_>,
    report: &mut Diagnostics,
) -> Option<Role> {
    let size = scope.read(size.map_or(name, |text| &text.0), &Place::Size, report);
    let dtype = scope.read(dtype.map_or(name, |text| &text.0), &Place::Dtype, report);
    size.iter().for_each(|size| dangling::check(size, "size", report));
    Some(Role::Resized { size: Box::new(size?), dtype: Box::new(dtype?) })
}

fn allocation(
    name: &Text,
    keys: &OutputKeys,
    scope: &Scope<'_>,
    report: &mut Diagnostics,
) -> Option<Allocation> {
    check_cpp_name(name, name.span(), report);
    let mut required = |key: &str, text: &Option<CppText>, place| match text {
        Some(CppText(text)) => scope.read(text, &place, report),
        None => report.fail(
            Diagnostic::new(Code::MissingKey, name.span(), format!("the output `{name}` needs `{key}`"))
                .help("a new tensor needs `size` and `dtype`; each can name an argument to copy it from"),
        ),
    };
    let (size, dtype) =
        (required("size", &keys.size, Place::Size), required("dtype", &keys.dtype, Place::Dtype));
    size.iter().for_each(|size| dangling::check(size, "size", report));
    let when = match (&keys.when, &keys.otherwise) {
        (Some(CppText(text)), absent) => Some((
            scope.read(text, &Place::Typed(Ty::Bool), report)?,
            absent.as_ref().map_or(Absent::Undefined, |absent| absent.value),
        )),
        (None, Some(absent)) => {
            return report.fail(Diagnostic::new(Code::MissingKey, absent.span, "`otherwise` needs a `when`"));
        }
        (None, None) => None,
    };
    Some(Allocation { size: size?, dtype: dtype?, when })
}

fn returns(&Described { op, keys, span }: &Described<'_>, report: &mut Diagnostics) -> Option<Vec<String>> {
    let schema = &op.schema;
    let mismatch = |span, message: String| Diagnostic::new(Code::OutputMismatch, span, message);
    if let Some(result) = schema.returns.iter().find(|result| *result.ty.required() != Type::TENSOR) {
        let other = mismatch(
            span,
            format!("only tensors can be returned from here, but `{}` returns `{}`", schema.name, result.ty),
        );
        return report.fail(other.label(result.place.0, "this result").help("write this op's body by hand"));
    }
    let mut new: Vec<&Text> = keys
        .iter()
        .filter(|(name, keys)| !keys.scratch && schema.argument(name).is_none())
        .map(|(name, _)| name)
        .collect();
    // The arguments that an op of its kind hands back, where the schema does not say which.
    let conventional: Vec<&str> = match schema.kind() {
        Kind::Out => schema
            .arguments
            .iter()
            .filter(|argument| argument.is_out())
            .map(|argument| argument.name.as_str())
            .collect(),
        Kind::InPlace => schema
            .arguments
            .iter()
            .take(1)
            .filter(|first| is_tensor(&first.ty))
            .map(|first| first.name.as_str())
            .collect(),
        Kind::Functional => keys
            .iter()
            .filter(|(name, _)| schema.argument(name).is_some())
            .map(|(name, _)| name.as_str())
            .collect(),
    };
    let has_new = !new.is_empty();
    let mut settled = |(position, result): (usize, &Return)| match schema
        .aliased_by(result)
        .filter(|argument| result.is_written() && is_tensor(&argument.ty))
    {
        Some(argument) => Some(argument.name.clone()),
        None if result.is_written() || !has_new => conventional.get(position).map(|name| (*name).to_owned()),
        None => new
            .iter()
            .position(|name| result.name.as_deref() == Some(name))
            .map(|found| new.remove(found).to_string()),
    };
    let mut names: Vec<Option<String>> = schema.returns.iter().enumerate().map(&mut settled).collect();
    let mut unnamed = new.into_iter();
    for (name, result) in names.iter_mut().zip(&schema.returns).filter(|(name, _)| name.is_none()) {
        let Some(next) = unnamed.next().filter(|_| !result.is_written()) else {
            let message = format!(
                "`{}` returns {}, and no output describes this one",
                schema.name,
                plural(schema.returns.len(), "tensor")
            );
            return report.fail(mismatch(span, message).label(result.place.0, "this result"));
        };
        *name = Some(next.to_string());
    }
    if let Some(extra) = unnamed.next() {
        let surplus = mismatch(extra.span(), format!("`{}` does not return `{extra}`", schema.name));
        return report.fail(match schema.kind() {
            Kind::Out => surplus
                .help(format!("its outputs are its out arguments: {}", listed(&conventional)))
                .suggest(extra, conventional),
            _ => surplus.help("remove it, add a result to the schema, or mark it `scratch: true`"),
        });
    }
    names.into_iter().collect()
}
