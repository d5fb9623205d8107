//! The names and the ops that a formula can see, for [`type_formula`](crate::shape::type_formula).

use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::schema::{Argument, Schema, Type};
use opgen_syntax::{Span, Text};

use super::Lowered;
use crate::gradients::written_only;
use crate::shape::{Callee, Expression, FormulaScope, Meaning};
use crate::spec::side_files::DerivativeEntry;
use crate::{Derivative, Formula, Op, Origin, Outcome, Section, TargetKind, Variant, VersionSet};

/// What an expression of a derivative gives.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// It gives the gradients of these arguments.
    Backward(&'a [Text]),
    Forward,
    /// An item of `output_differentiability`.
    Condition,
}

pub(super) struct Formulas<'a> {
    pub schema: &'a Schema,
    /// Every name by which a formula can refer to a result.
    pub results: Vec<(String, &'a Type)>,
    pub outcomes: Vec<Outcome<'a>>,
    /// `output_differentiability` has too many items, or too few.
    pub has_wrong_flags: bool,
    /// How many results have a gradient, at most.
    pub gradients: usize,
    /// The place of `output_differentiability`, if it leaves no result a gradient.
    pub all_false: Option<Span>,
    pub versions: VersionSet,
    pub lowered: &'a Lowered<'a>,
}

impl<'a> Formulas<'a> {
    pub fn new(
        schema: &'a Schema,
        entry: &DerivativeEntry,
        derivative: &'a Derivative,
        lowered: &'a Lowered<'a>,
    ) -> Self {
        let in_package = lowered.target == TargetKind::Extension;
        let numbered = |position: usize| {
            if schema.returns.len() == 1 { "result".to_owned() } else { format!("result{position}") }
        };
        let results = schema
            .returns
            .iter()
            .enumerate()
            .flat_map(|(position, result)| {
                [numbered(position)].into_iter().chain(result.name.clone()).map(|name| (name, &result.ty))
            })
            .collect();
        let mut outcomes = derivative.outcomes(schema);
        // torch_npu's build gives no gradient to an argument that is only written.
        outcomes.retain(|outcome| in_package || matches!(outcome.origin, Origin::Result(_)));
        let mut counts = vec![schema.returns.len()];
        counts.extend(in_package.then(|| counts[0] + written_only(schema).count()));
        let flags =
            entry.output_differentiability.as_ref().filter(|flags| counts.contains(&flags.value.len()));
        let has_wrong_flags = entry.output_differentiability.is_some() && flags.is_none();
        let gradients = match has_wrong_flags || outcomes.iter().any(Outcome::is_list) {
            // A list of tensors has a gradient for each of them.
            true => usize::MAX,
            false => outcomes.iter().filter(|outcome| outcome.is_taken()).count(),
        };
        let all_false = flags.filter(|_| !outcomes.iter().any(Outcome::is_taken)).map(|flags| flags.span);
        Self {
            schema,
            results,
            outcomes,
            has_wrong_flags,
            gradients,
            all_false,
            versions: derivative.versions,
            lowered,
        }
    }

    pub fn is_in_fork(&self) -> bool {
        self.lowered.target == TargetKind::OpPlugin
    }

    pub fn result(&self, name: &str) -> Option<&'a Type> {
        self.results.iter().find(|(result, _)| result == name).map(|(_, ty)| *ty)
    }

    pub fn is_result(&self, name: &str) -> bool {
        self.result(name).is_some()
    }
}

pub(super) struct Scope<'a> {
    pub formulas: &'a Formulas<'a>,
    pub purpose: Purpose<'a>,
}

impl Scope<'_> {
    fn argument(&self, name: &str) -> Option<&Type> {
        let schema = self.formulas.schema;
        let name = if name == "original_self" && schema.argument(name).is_none() { "self" } else { name };
        schema.argument(name).map(|argument| &argument.ty)
    }

    fn value(&self, name: &str) -> Option<&Type> {
        self.argument(name).or_else(|| self.formulas.result(name))
    }

    fn in_backward(&self, name: &str, targets: usize) -> Option<Meaning<'_>> {
        let outcomes = &self.formulas.outcomes;
        let named = outcomes.iter().find(|outcome| outcome.gradient_name.as_deref() == Some(name));
        match (name, self.value(name).filter(|_| !Formula::is_autograds(name)), named) {
            (_, Some(ty), _) => Some(Meaning::Saved(ty)),
            (_, _, Some(outcome)) if outcome.is_list() && !self.is_in_fork() => Some(Meaning::Gradients),
            ("grad", ..) | (_, _, Some(_)) => Some(Meaning::Gradient),
            ("grads", ..) => Some(Meaning::Gradients),
            ("grad_input_mask", ..) => Some(Meaning::Mask(targets)),
            ("retain_variables", ..) => Some(Meaning::Flag),
            _ => None,
        }
    }

    /// A fork's formulas keep op-plugin's text where all that they call follows op-plugin, whose ops take an
    /// undefined tensor for an absent one.
    fn needs_absence(&self, callee: &Op, argument: &Argument) -> bool {
        let Formulas { schema, lowered, versions, .. } = self.formulas;
        let ops = &lowered.ops;
        let mut callers = lowered.find(&schema.name, *versions).into_iter().map(|place| &ops[place]);
        let follows_op_plugin = |op: &Op| op.variants.iter().all(|variant| op.has_parity(variant, ops));
        !self.is_in_fork()
            || !follows_op_plugin(callee)
            || !callers.all(follows_op_plugin)
            || callee.variants.iter().any(|variant| trusts_presence(variant, &argument.name))
    }
}

impl FormulaScope for Scope<'_> {
    fn meaning(&self, name: &str) -> Option<Meaning<'_>> {
        match self.purpose {
            Purpose::Backward(targets) => self.in_backward(name, targets.len()),
            Purpose::Condition => {
                self.formulas.schema.argument(name).map(|argument| Meaning::Given(&argument.ty))
            }
            Purpose::Forward => self.value(name).map(Meaning::Given).or_else(|| {
                let ty = self.value(name.strip_suffix("_t").or_else(|| name.strip_suffix("_p"))?)?;
                (*ty.required() == Type::TENSOR).then_some(Meaning::Gradient)
            }),
        }
    }

    fn callees(&self, name: &str) -> Option<Vec<Callee<'_>>> {
        let Formulas { lowered, versions, .. } = self.formulas;
        if name.contains("::") || matches!(self.purpose, Purpose::Condition) {
            return Some(Vec::new());
        }
        let is_callable =
            |op: &&Op| op.versions.meets(*versions) && (op.section == Section::Custom || !self.is_in_fork());
        let callees = lowered.overloads(name).filter(is_callable).map(|op| {
            let strict = op.schema.arguments.iter().filter(|argument| self.needs_absence(op, argument));
            Callee { schema: &op.schema, strict: strict.map(|argument| argument.name.as_str()).collect() }
        });
        (!lowered.index.is_broken(name)).then(|| callees.collect())
    }

    fn is_in_fork(&self) -> bool {
        self.formulas.is_in_fork()
    }
}

/// Whether the adapter reads the optional `name`, and never asks if the tensor in it is defined.
fn trusts_presence(variant: &Variant, name: &str) -> bool {
    let asks = |part: &Expr| match &part.kind {
        ExprKind::Member { object, name: method, .. } if method == "defined" => {
            object.parts().any(|within| within.as_name() == Some(name))
        }
        _ => false,
    };
    let texts = || variant.recipe.expressions().filter_map(Expression::cpp);
    texts().any(|cpp| cpp.mentions(name) > 0) && !texts().flat_map(|cpp| cpp.syntax.parts()).any(asks)
}
