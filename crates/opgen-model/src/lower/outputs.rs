//! The outputs of `gen_opapi` or `meta`, and which of them each result of the schema is.

use opgen_syntax::decode::Entries;
use opgen_syntax::schema::{Argument, Kind, Return, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, every, listed, plural};

use super::{dangling, new_output};
use crate::names::{duplicate, is_tensor, tensor_argument};
use crate::shape::{Place, Scope, Ty};
use crate::spec::CppText;
use crate::spec::body::OutputKeys;
use crate::{Op, Output, Role};

pub(super) struct Described<'a> {
    pub op: &'a Op,
    pub keys: &'a Entries<OutputKeys>,
    /// Where to report what is missing.
    pub span: Span,
}

/// The outputs, with the returned ones first and in the schema's order, and the name of each result.
/// Each `value` is worked out after all others, in the order written.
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
    let mut after_kernel = None;
    let read_output = |(name, own): &(Text, OutputKeys)| {
        let with_outputs = || {
            let mut scope = scope.clone();
            define(keys, &mut scope);
            scope
        };
        let scope = if own.value.is_some() { &*after_kernel.get_or_insert_with(with_outputs) } else { scope };
        output(op, name, own, scope, report)
    };
    let outputs = every(keys.iter().map(read_output));
    let is_named_soundly = |(name, _): &(Text, _)| {
        scope.place_of(name).is_none() || op.schema.argument(name).is_some_and(Argument::is_written)
    };
    let returns = keys.iter().all(is_named_soundly).then(|| returns(described, report)).flatten();
    let (mut outputs, returns) = (outputs?, returns?);
    check_lists(op, &outputs, &returns, report)?;
    for name in &returns {
        let is_out =
            op.schema.argument(name).is_some_and(|argument| argument.is_out() && is_tensor(&argument.ty));
        if is_out && !op.structured && !outputs.iter().any(|output| *output.name == *name) {
            let name = Text::standing_for(name, span);
            outputs.push(Output {
                role: resized(&name, None, None, scope, report)?,
                name,
                is_on_cpu: false,
                names_from: Vec::new(),
                fill: None,
                each: None,
            });
        }
    }
    outputs.sort_by_key(|output| match output.role {
        Role::Value(_) => (true, 0),
        _ => (false, returns.iter().position(|name| *name == *output.name).unwrap_or(usize::MAX)),
    });
    Some((outputs, returns))
}

/// Puts the outputs that exist when the kernel runs into `scope`.
pub(super) fn define(keys: &Entries<OutputKeys>, scope: &mut Scope<'_>) {
    for (name, keys) in keys.iter().filter(|(_, keys)| keys.value.is_none()) {
        scope.define_output(name, keys.each.is_some());
    }
}

fn output(
    op: &Op,
    name: &Text,
    keys: &OutputKeys,
    scope: &Scope<'_>,
    report: &mut Diagnostics,
) -> Option<Output> {
    let mut each = None;
    let role = match (op.schema.argument(name).filter(|argument| argument.is_written()), scope.place_of(name))
    {
        (Some(argument), _) => existing(argument, name, keys, scope, report),
        (None, Some(first)) => report.fail(
            duplicate(name, name.span(), first)
                .help("name the output differently; to write an argument, mark it `Tensor(a!)`"),
        ),
        (None, None) => new_output::read(name, keys, scope, report).map(|(role, list)| {
            each = list;
            role
        }),
    };
    let sources = keys.name.iter().flat_map(Text::split_commas);
    let names_from =
        every(sources.map(|source| {
            tensor_argument(&op.schema, &source, is_tensor, report).map(|_| source.to_string())
        }));
    let fill = scope.read_optional(keys.fill.as_deref(), &Place::Typed(Ty::Scalar), report)?;
    Some(Output {
        name: name.clone(),
        role: role?,
        is_on_cpu: keys.device.is_some(),
        names_from: names_from?,
        fill,
        each,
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
    if let Some((key, _)) = new_output::rich_keys(keys).next() {
        return report.fail(conflict(format!("`{name}` is an argument, and `{key}` is for new outputs")));
    }
    if !is_tensor(&argument.ty) {
        return report
            .fail(conflict(format!("an output is one tensor, but `{name}` has the type `{}`", argument.ty)));
    }
    if argument.is_out() {
        return resized(name, keys.size.as_deref(), keys.dtype.as_deref(), scope, report);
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
    size: Option<&Text>,
    dtype: Option<&Text>,
    scope: &Scope<'_>,
    report: &mut Diagnostics,
) -> Option<Role> {
    let size = scope.read(size.unwrap_or(name), &Place::Size, report);
    let dtype = scope.read(dtype.unwrap_or(name), &Place::Dtype, report);
    size.iter().for_each(|size| dangling::check(size, "size", report));
    Some(Role::Resized { size: Box::new(size?), dtype: Box::new(dtype?) })
}

/// A list of tensors needs an output with `for`, and one tensor an output without.
fn check_lists(op: &Op, outputs: &[Output], returns: &[String], report: &mut Diagnostics) -> Option<()> {
    for (result, name) in op.schema.returns.iter().zip(returns) {
        let wants_list = result.ty.element().is_some();
        let Some(output) = outputs.iter().find(|output| *output.name == *name) else { continue };
        if output.is_list() == Some(!wants_list) {
            let (is, help) = match wants_list {
                true => ("one tensor", "make it a list with `for`, as in `for: t in tensors`"),
                false => ("a list", "return `Tensor[]`, or join the list in a `value`, as with `at::stack`"),
            };
            let message = format!("`{name}` is {is}, but `{}` returns `{}`", op.schema.name, result.ty);
            let other = Diagnostic::new(Code::OutputMismatch, output.name.span(), message);
            return report.fail(other.label(result.place.0, "this result").help(help));
        }
    }
    Some(())
}

fn returns(&Described { op, keys, span }: &Described<'_>, report: &mut Diagnostics) -> Option<Vec<String>> {
    let schema = &op.schema;
    let mismatch = |span, message: String| Diagnostic::new(Code::OutputMismatch, span, message);
    let is_new_list = |result: &Return| {
        matches!(&result.ty, Type::List(item, _) if is_tensor(item)) && result.alias.is_none()
    };
    if let Some(result) =
        schema.returns.iter().find(|result| !is_tensor(result.ty.required()) && !is_new_list(result))
    {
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
    // If the schema does not say which arguments are returned, the op's kind does.
    let conventional: Vec<&Argument> = match schema.kind() {
        Kind::Out => schema.arguments.iter().filter(|argument| argument.is_out()).collect(),
        Kind::InPlace => schema.arguments.iter().take(1).filter(|first| is_tensor(&first.ty)).collect(),
        Kind::Functional => keys.iter().filter_map(|(name, _)| schema.argument(name)).collect(),
    };
    let conventional: Vec<&str> = conventional.iter().map(|argument| argument.name.as_str()).collect();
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
