//! What stands before the body of an op that writes its arguments.

use opgen_model::{Derivative, Formula};
use opgen_syntax::schema::{Argument, Kind, Schema};

use crate::context::{Context, Selected};
use crate::printing::joined;

/// Whose autograd kernels a fork's ops get.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Autograd {
    /// In the fork's own build.
    TorchNpus,
    /// Where they are built on their own.
    Opgens,
}

/// The arguments that a fork's op writes behind autograd's back.
pub(crate) struct Untracked<'a> {
    pub written: Vec<&'a Argument>,
    /// Those that the derivative calls `non_differentiable`.
    pub buffers: Vec<&'a Argument>,
    /// The other arguments that may need a gradient.
    pub sources: Vec<&'a Argument>,
}

impl<'a> Untracked<'a> {
    /// `None` if there are none.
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

    pub fn statement(&self, schema: &Schema) -> String {
        let lists = joined([&self.written, &self.buffers, &self.sources], |arguments| named(arguments));
        format!("opgen::write_untracked(\"{}\", {lists});", schema.name)
    }
}

pub(crate) fn overlap_check(schema: &Schema) -> Option<String> {
    let (written, read): (Vec<_>, Vec<_>) = tensors(schema).partition(|argument| argument.is_written());
    (!written.is_empty()).then(|| {
        format!("opgen::refuse_overlap(\"{}\", {}, {});", schema.name, named(&written), named(&read))
    })
}

fn tensors(schema: &Schema) -> impl Iterator<Item = &Argument> {
    schema.arguments.iter().filter(|argument| argument.ty.holds_tensors())
}

fn named(arguments: &[&Argument]) -> String {
    format!("{{{}}}", joined(arguments, |argument| format!("{{\"{0}\", {0}}}", argument.name)))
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
