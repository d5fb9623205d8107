//! The names and the ops that a formula can see, for [`type_formula`](crate::shape::type_formula).

use opgen_syntax::expr::ExprKind;
use opgen_syntax::schema::{Argument, Type};

use super::formula::{Formulas, Purpose};
use crate::shape::{Callee, Expression, FormulaScope, Meaning};
use crate::{Body, Formula, Op, Section, TargetKind, Variant};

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
        let Formulas { schema, ops, index, versions, .. } = self.formulas;
        let mut callers = index.find(ops, &schema.name, *versions).into_iter().map(|place| &ops[place]);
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
        let Formulas { ops, index, versions, .. } = self.formulas;
        if name.contains("::") || matches!(self.purpose, Purpose::Condition) {
            return Some(Vec::new());
        }
        let is_callable =
            |op: &&Op| op.versions.meets(*versions) && (op.section == Section::Custom || !self.is_in_fork());
        let overloads = index.overloads(name).iter().map(|&place| &ops[place]).filter(is_callable);
        let callees = overloads.map(|op| {
            let strict = op.schema.arguments.iter().filter(|argument| self.needs_absence(op, argument));
            Callee { schema: &op.schema, strict: strict.map(|argument| argument.name.as_str()).collect() }
        });
        (!index.is_broken(name)).then(|| callees.collect())
    }

    fn is_in_fork(&self) -> bool {
        self.formulas.target == TargetKind::OpPlugin
    }
}

/// Whether the op's entry has nothing of opgen's own.
fn follows_op_plugin(op: &Op) -> bool {
    let is_plain = |variant: &Variant| match &variant.body {
        Body::HandWritten => variant.recipe.steps.is_empty(),
        Body::Launch(launch) => launch.has_parity,
        Body::Redirect(_) => true,
        Body::Described | Body::Unfinished | Body::Kernel(_) => false,
    };
    let has_own_keys =
        !op.socs.is_empty() || op.doc.is_some() || op.reference.is_some() || !op.samples.is_empty();
    !has_own_keys && op.variants.iter().all(is_plain)
}

/// Whether the adapter reads the optional `name`, and never asks if the tensor in it is defined.
fn trusts_presence(variant: &Variant, name: &str) -> bool {
    let (mut reads, mut asks) = (false, false);
    for cpp in variant.recipe.expressions().filter_map(Expression::cpp) {
        reads |= cpp.mentions(name) > 0;
        cpp.syntax.walk(&mut |part| {
            if let ExprKind::Member { object, name: method, .. } = &part.kind
                && method == "defined"
            {
                object.walk(&mut |within| asks |= within.as_name() == Some(name));
            }
        });
    }
    reads && !asks
}
