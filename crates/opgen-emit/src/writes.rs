//! The checks that run before the body of an op that writes its arguments.

use opgen_model::{Derivative, Formula};
use opgen_syntax::schema::{Argument, Kind, Schema};

use crate::context::{Context, Selected};
use crate::cpp::{Statement, Value};

/// Whose autograd kernels a fork's ops get.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Autograd {
    /// The ops get torch_npu's kernels in the fork's own build.
    TorchNpus,
    /// They get opgen's kernels when they are built on their own.
    Opgens,
}

/// The arguments that a fork's op writes behind autograd's back.
pub(crate) struct Untracked<'a> {
    pub written: Vec<&'a Argument>,
    /// The written arguments that the derivative calls `non_differentiable`.
    pub buffers: Vec<&'a Argument>,
    /// The other arguments that may need a gradient.
    pub sources: Vec<&'a Argument>,
}

impl<'a> Untracked<'a> {
    /// Gives `None` if the op writes no such argument.
    pub fn of(context: &Context<'_>, selected: &Selected<'a>, autograd: Autograd) -> Option<Self> {
        let schema = &selected.op.schema;
        let is_tracked = |argument: &Argument| {
            let lends = |other: &Derivative| {
                other.versions.meets(context.version()) && is_functional_form(&other.schema, schema)
            };
            schema.kind() != Kind::Out
                && schema.returns.iter().any(|result| schema.aliased_by(result) == Some(argument))
                && (selected.derivative.is_some()
                    || (autograd == Autograd::TorchNpus && context.spec.derivatives.iter().any(lends)))
        };
        let is_constant = |argument: &&Argument| {
            let says_so =
                |formula: &Formula| formula.gradient.is_none() && formula.arguments.contains(&argument.name);
            selected.derivative.is_some_and(|derivative| derivative.formulas.iter().any(says_so))
        };
        let (untracked, mut sources): (Vec<_>, Vec<_>) =
            tensors(schema).partition(|argument| argument.is_written() && !is_tracked(argument));
        if untracked.is_empty() || selected.op.own_autograd.meets(context.version()) {
            return None;
        }
        sources.retain(|source| !is_constant(source));
        let (buffers, written) = untracked.into_iter().partition(is_constant);
        Some(Self { written, buffers, sources })
    }

    pub fn statement(&self, schema: &Schema) -> Statement<'a> {
        call("opgen::write_untracked", schema, &[&self.written, &self.buffers, &self.sources])
    }
}

pub(crate) fn overlap_check<'a>(schema: &Schema) -> Option<Statement<'a>> {
    let (written, read): (Vec<_>, Vec<_>) = tensors(schema).partition(|argument| argument.is_written());
    (!written.is_empty()).then(|| call("opgen::refuse_overlap", schema, &[&written, &read]))
}

fn tensors(schema: &Schema) -> impl Iterator<Item = &Argument> {
    schema.arguments.iter().filter(|argument| argument.ty.holds_tensors())
}

/// Builds a call of `function` with the op's name and each list of arguments. Every argument is paired with its name.
fn call<'a>(function: &str, schema: &Schema, lists: &[&[&Argument]]) -> Statement<'a> {
    let named =
        |argument: &&Argument| Value::braces([Value::text(&argument.name), Value::variable(&argument.name)]);
    let lists = lists.iter().map(|list| Value::braces(list.iter().map(named)));
    Statement::call(function, [Value::text(schema.name.as_str())].into_iter().chain(lists))
}

/// torchgen gives an in-place op the derivative of its functional form, but torch_npu asks it to only where that has
/// no overload name.
fn is_functional_form(functional: &Schema, in_place: &Schema) -> bool {
    let passed = |schema: &'_ Schema| -> Vec<_> {
        schema
            .arguments
            .iter()
            .map(|argument| (argument.name.clone(), argument.ty.clone(), argument.keyword_only))
            .collect()
    };
    in_place.base_name().strip_suffix('_') == Some(&functional.name) && passed(functional) == passed(in_place)
}
