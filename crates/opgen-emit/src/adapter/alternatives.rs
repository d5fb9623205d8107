//! The statements of `exec`: the choice among its alternatives, and what each does.

use std::collections::HashSet;

use opgen_model::shape::Expression;
use opgen_model::{AclnnCall, Action, Alternative, Launch, Operand};

use super::operands::Operands;
use super::results::Results;
use crate::context::Selected;
use crate::cpp::{Branch, Names, Printer, Spelling, Statement, Value};

pub(super) struct Exec<'a, 'n> {
    pub selected: &'a Selected<'a>,
    pub launch: &'a Launch,
    /// Only a fork has `acl_op` functions. `falls_back` tells whether this op has one.
    pub in_fork: bool,
    pub falls_back: bool,
    pub on_device: &'n Spelling,
    pub names: &'n Names<'n>,
    pub results: &'n Results<'a, 'n>,
    /// What the adapter returns.
    pub result: Option<Value<'a>>,
    /// The `new_params` that the calls so far define themselves.
    pub deferred: HashSet<&'a str>,
}

impl<'a> Exec<'a, '_> {
    /// Splits off the leading alternatives that return without needing an output. They can run before the outputs are
    /// allocated.
    pub fn split(&self) -> (&'a [Alternative], &'a [Alternative]) {
        let recipe = &self.selected.variant.recipe;
        let is_made = |name: &str| recipe.output(name).is_some();
        let is_exit = |alternative: &&Alternative| {
            alternative.when.is_some()
                && !self.results.need_outputs()
                && alternative.returns()
                && alternative.calls().next().is_none()
                && !alternative.other_expressions().flat_map(Expression::names).any(is_made)
        };
        self.launch.alternatives.split_at(self.launch.alternatives.iter().take_while(is_exit).count())
    }

    /// Puts each of `alternatives` in its own `if`.
    pub fn exits(&mut self, alternatives: &'a [Alternative]) -> Vec<Statement<'a>> {
        alternatives.iter().flat_map(|exit| Statement::choice(vec![self.branch(exit, false)])).collect()
    }

    /// Chooses among `alternatives`. `require_kernels` is false if the adapter has already checked that CANN has their
    /// kernels.
    pub fn choice(&mut self, alternatives: &'a [Alternative], require_kernels: bool) -> Vec<Statement<'a>> {
        let mut branches: Vec<_> =
            alternatives.iter().map(|alternative| self.branch(alternative, require_kernels)).collect();
        if branches.last().is_none_or(|(condition, _)| condition.is_some()) {
            // The message quotes the conditions, with the names that the entry has.
            let mut printer = Printer::new(&self.selected.op.schema, &self.selected.variant.recipe, false);
            let conditions =
                self.launch.alternatives.iter().filter_map(|alternative| alternative.when.as_ref());
            let conditions: Vec<String> =
                conditions.map(|when| printer.value(&Value::guarded(when))).collect();
            let why = format!("no kernel suits this call; one needs {}", conditions.join(", or "));
            branches.push((None, vec![self.refusal(&why)]));
        }
        Statement::choice(branches)
    }

    fn refusal(&self, why: &str) -> Statement<'a> {
        Statement::refusal(&format!("{}: {why}", self.selected.op.schema.name))
    }

    fn branch(&mut self, alternative: &'a Alternative, require_kernels: bool) -> Branch<'a> {
        let required = alternative.calls().filter(|_| require_kernels && self.falls_back);
        let mut body: Vec<_> = required.map(|call| require_kernel(&call.kernel, self.selected)).collect();
        let has_several = alternative.calls().nth(1).is_some();
        for action in &alternative.actions {
            match action {
                Action::Check(check) => body.push(Statement::of_step(check, Value::guarded)),
                Action::Call(call) => match self.call(call) {
                    // Two calls may prepare locals of one name.
                    own if has_several && own.len() > 1 => body.push(Statement::Scope(own)),
                    own => body.extend(own),
                },
                Action::Run(effect) => body.push(Statement::Run(Value::guarded(effect))),
                Action::Return(value) => body.extend(self.results.returning(Value::guarded(value))),
                Action::FallBack(_) if !self.in_fork => {
                    body.push(
                        self.refusal("this call falls back to acl_op, which only torch_npu's own build has"),
                    );
                }
                Action::FallBack(call) => {
                    let call = call.as_ref().map_or_else(|| fallback(self.selected), Value::guarded);
                    body.extend(self.results.returning(call));
                }
            }
        }
        if body.is_empty() {
            body.push(Statement::Comment("There is nothing to launch."));
        }
        (alternative.when.as_ref().map(Value::guarded), body)
    }

    fn call(&mut self, call: &'a AclnnCall) -> Vec<Statement<'a>> {
        let (schema, recipe) = (&self.selected.op.schema, &self.selected.variant.recipe);
        let Operands { preparations: mut body, variables, copy_back, deferred } =
            Operands::new(schema, recipe, (self.launch, call), self.on_device, self.names);
        self.deferred.extend(deferred);
        let launcher =
            if self.launch.skips_format_check { "EXEC_NPU_NO_FORMAT_CHECK_CMD" } else { "EXEC_NPU_CMD" };
        let launched = |kernel: &str, variables: Vec<&String>| {
            let arguments =
                [Value::constant(kernel)].into_iter().chain(variables.into_iter().map(Value::variable));
            [Statement::call(launcher, arguments)].into_iter().chain(copy_back.clone())
        };
        for (index, kernel) in &self.launch.scalar_kernels {
            let name = &schema.arguments[*index].name;
            let (tensor, scalar) = (|| Value::variable(name), self.names.fresh(format!("{name}_scalar")));
            let operands = call.operands.iter().zip(&variables).map(|(operand, variable)| match operand {
                Operand::Argument(named) if named == index => &scalar,
                _ => variable,
            });
            let mut own = vec![Statement::declare("at::Scalar", &scalar, tensor().method("item", []))];
            own.extend(launched(kernel, operands.collect()).chain([Statement::Return(self.result.clone())]));
            body.push(Statement::when(Value::call("npu_preparation::IsCPUScalar", [tensor()]), own));
        }
        body.extend(launched(&call.kernel, variables.iter().collect()));
        body
    }
}

/// The call of the op's own `acl_op`.
pub(super) fn fallback<'a>(selected: &Selected<'a>) -> Value<'a> {
    Value::call(format!("acl_op::{}", selected.signature.name), selected.arguments())
}

/// Falls back to `acl_op` if CANN lacks this kernel.
pub(super) fn require_kernel<'a>(kernel: &str, selected: &Selected<'a>) -> Statement<'a> {
    Statement::call("DO_COMPATIBILITY", [Value::constant(kernel), fallback(selected)])
}
