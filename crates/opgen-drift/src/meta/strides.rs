//! Results that a Meta function lays out like an argument, where the adapter makes them contiguous.

use opgen_model::{Op, Role, VersionSet};
use opgen_syntax::{Code, Diagnostic, Fix, Sources, Span};

use super::Meta;
use super::flow::Flow;
use super::value::Value;
use crate::bodies::{self, Bodies};
use crate::ops::Ops;

/// The results of one Meta function that have an argument's strides on every path.
pub struct KeptStrides<'a> {
    op: &'a Op,
    versions: VersionSet,
    results: Vec<Kept>,
}

struct Kept {
    position: usize,
    argument: String,
    call: Span,
}

impl<'a> KeptStrides<'a> {
    pub(super) fn of(op: &'a Op, versions: VersionSet, meta: &Meta<'_>, flow: &Flow<'_>) -> Self {
        let count = op.schema.returns.len();
        let kept = |position: usize| {
            let on_path = |(_, returned): &(Span, Value<'_>)| {
                let tensor = returned.result(position, count)?;
                Some(Kept { position, argument: tensor.strided_like?.to_owned(), call: tensor.span })
            };
            flow.returns.iter().map(on_path).collect::<Option<Vec<_>>>()?.into_iter().next()
        };
        let minds_layout = meta.module.text(meta.function).contains("is_contiguous");
        Self { op, versions, results: (0..count).filter(|_| !minds_layout).filter_map(kept).collect() }
    }

    /// Gives one warning for the op, with its other results as labels.
    pub fn against_adapter(
        &self,
        ops: &Ops<'_>,
        bodies: &Bodies<'_>,
        sources: &Sources,
    ) -> Option<Diagnostic> {
        let allocation = |position: usize| {
            self.allocation_in_spec(ops, position)
                .or_else(|| bodies::contiguous_result(ops, self.op, position, bodies, sources))
        };
        let mut faults = self.results.iter().filter_map(|kept| Some((kept, allocation(kept.position)?)));
        let (Kept { argument, call, .. }, allocated) = faults.next()?;
        let name = &self.op.schema.name;
        let message = format!(
            "the Meta function of `{name}` keeps the strides of `{argument}`, and the adapter does not"
        );
        let fault = Diagnostic::new(Code::MetaStrides, *call, message)
            .label(allocated, "this is contiguous")
            .help(format!("pass `{CONTIGUOUS}`"))
            .during(self.versions)
            .fix(made_contiguous(*call, sources));
        let others = faults.map(|(other, _)| other.call).filter(|other| other != call);
        Some(fault.labels(others, "and so does this").about(name))
    }

    fn allocation_in_spec(&self, ops: &Ops<'_>, position: usize) -> Option<Span> {
        let mut variants =
            self.op.variants.iter().filter(|variant| !ops.watched(variant.versions).is_empty());
        variants.find_map(|variant| {
            let output = variant.recipe.output(variant.recipe.returns.get(position)?)?;
            matches!(output.role, Role::New(_)).then(|| output.name.span())
        })
    }
}

const CONTIGUOUS: &str = "memory_format=torch.contiguous_format";

/// The fix is not certain, since it may be the adapter that is wrong.
fn made_contiguous(call: Span, sources: &Sources) -> Fix {
    let open = sources.text(call.file)[call.range()].strip_suffix(')').unwrap_or_default();
    let end = call.range().start + open.trim_end().trim_end_matches(',').len();
    Fix { span: Span::new(call.file, end..end), replacement: format!(", {CONTIGUOUS}"), is_certain: false }
}
