//! Which of an op's tensors are on the CPU.

use opgen_syntax::Span;

use crate::shape::{Builtin, Expression, Term, TermKind};
use crate::{Body, Op, Recipe, Variant};

impl Term {
    /// The arguments whose values it reads on the CPU, each with the place that does so.
    pub(crate) fn read_on_cpu(&self) -> impl Iterator<Item = (&str, Span)> {
        self.question.iter().flat_map(|_| self.parts()).filter_map(|part| match &part.kind {
            TermKind::Apply(Builtin::CpuIntegers, arguments) => {
                Some((arguments[1].heads().pop()?, part.span))
            }
            _ => None,
        })
    }
}

impl Op {
    /// The positions of the arguments that it reads on the CPU. `ops` are those of its model.
    pub fn cpu_arguments(&self, variant: &Variant, ops: &[Op]) -> Vec<usize> {
        let (launched, inherited): (Vec<&Expression>, _) = match &variant.body {
            Body::Launch(launch) => (launch.expressions().collect(), None),
            Body::Kernel(launch) => (launch.expressions().collect(), None),
            Body::Redirect(index) => {
                let out = &ops[*index];
                (Vec::new(), out.variant(variant.versions).map(|variant| out.cpu_arguments(variant, ops)))
            }
            Body::HandWritten | Body::Described | Body::Unfinished => (Vec::new(), None),
        };
        let terms = variant.recipe.expressions().chain(launched).filter_map(|it| it.meaning().ok());
        let position = |(name, _)| self.schema.arguments.iter().position(|argument| argument.name == name);
        terms
            .flat_map(Term::read_on_cpu)
            .filter_map(position)
            .chain(inherited.into_iter().flatten())
            .collect()
    }
}

impl Recipe {
    /// The positions of the results that are on the CPU.
    pub fn cpu_results(&self) -> Vec<usize> {
        (0..self.returns.len()).filter(|&place| self.result(place).is_some_and(|it| it.is_on_cpu)).collect()
    }
}
