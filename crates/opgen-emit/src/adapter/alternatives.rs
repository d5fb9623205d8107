//! The steps of `exec`: the choice among its alternatives, and what each does.

use std::collections::HashSet;

use opgen_model::shape::Expression;
use opgen_model::{AclnnCall, Action, Alternative, Launch};

use super::operands::Operands;
use super::results::Results;
use super::steps::Step;
use crate::context::Selected;
use crate::cpp::{self, Names, Spelling};

pub(super) struct Exec<'a, 'n> {
    pub selected: &'a Selected<'a>,
    pub launch: &'a Launch,
    /// There is an `acl_op` to fall back to, and whether the op itself has one.
    pub in_fork: bool,
    pub falls_back: bool,
    pub on_device: &'n Spelling,
    pub names: &'n Names<'n>,
    pub results: &'n Results<'a, 'n>,
    /// What the adapter returns.
    pub result: Option<String>,
    /// The `new_params` that the calls so far define themselves.
    pub deferred: HashSet<&'a str>,
}

impl<'a> Exec<'a, '_> {
    /// The leading alternatives that only return what needs no output, so that they can go before those; and the rest.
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

    /// Each of `alternatives` in its own `if`.
    pub fn exits(&mut self, alternatives: &'a [Alternative]) -> Vec<Step<'a>> {
        alternatives.iter().flat_map(|exit| Step::choice(vec![self.branch(exit, false)])).collect()
    }

    /// `require_kernels` is false where the adapter has asked for them already.
    pub fn choice(&mut self, alternatives: &'a [Alternative], require_kernels: bool) -> Vec<Step<'a>> {
        let mut branches: Vec<_> =
            alternatives.iter().map(|alternative| self.branch(alternative, require_kernels)).collect();
        if branches.last().is_none_or(|(condition, _)| condition.is_some()) {
            let conditions =
                self.launch.alternatives.iter().filter_map(|alternative| alternative.when.as_ref());
            let conditions: Vec<String> = conditions.map(print).collect();
            branches.push((
                None,
                vec![
                    self.refusal(&format!(
                        "no kernel suits this call; one needs {}",
                        conditions.join(", or ")
                    )),
                ],
            ));
        }
        Step::choice(branches)
    }

    fn refusal(&self, why: &str) -> Step<'a> {
        let message = cpp::string(&format!("{}: {why}", self.selected.op.schema.name));
        Step::statement(format!("TORCH_CHECK_NOT_IMPLEMENTED(false, {message});"))
    }

    fn branch(
        &mut self,
        alternative: &'a Alternative,
        require_kernels: bool,
    ) -> (Option<String>, Vec<Step<'a>>) {
        let required = alternative.calls().filter(|_| require_kernels && self.falls_back);
        let mut steps: Vec<_> = required.map(|call| Step::RequireKernel { kernel: &call.kernel }).collect();
        let has_several = alternative.calls().nth(1).is_some();
        for action in &alternative.actions {
            match action {
                Action::Check(check) => {
                    steps.push(Step::statement(cpp::statement(check, &self.selected.op.schema.name, print)))
                }
                Action::Call(call) => match self.call(call) {
                    // Two calls may prepare locals of one name.
                    own if has_several && own.len() > 1 => steps.push(Step::block("{".to_owned(), own)),
                    own => steps.extend(own),
                },
                Action::Run(effect) => steps.push(Step::statement(format!("{};", print(effect)))),
                Action::Return(value) => steps.extend(self.results.returning(print(value))),
                Action::FallBack(_) if !self.in_fork => {
                    steps.push(
                        self.refusal("this call falls back to acl_op, which only torch_npu's own build has"),
                    );
                }
                Action::FallBack(call) => steps.extend(
                    self.results.returning(call.as_ref().map_or_else(|| fallback(self.selected), print)),
                ),
            }
        }
        if steps.is_empty() {
            steps.push(Step::statement("// There is nothing to launch."));
        }
        (alternative.when.as_ref().map(print), steps)
    }

    pub fn operands(&self, call: &'a AclnnCall) -> Operands<'a> {
        let Selected { op, variant, .. } = self.selected;
        Operands::new(&op.schema, &variant.recipe, (self.launch, call), self.on_device, self.names)
    }

    fn call(&mut self, call: &'a AclnnCall) -> Vec<Step<'a>> {
        let Operands { preparations, scalar_launches, launch, copies_back, deferred } = self.operands(call);
        self.deferred.extend(deferred);
        let checks_formats = !self.launch.skips_format_check;
        let launched =
            |call| [Step::Launch { call, checks_formats }].into_iter().chain(Step::statements(&copies_back));
        let mut steps: Vec<_> = Step::statements(&preparations).collect();
        for case in scalar_launches {
            let mut own =
                vec![Step::statement(format!("at::Scalar {} = {}.item();", case.scalar, case.tensor))];
            own.extend(launched(case.launch).chain([Step::Return { value: self.result.clone() }]));
            steps.push(Step::block(format!("if (npu_preparation::IsCPUScalar({})) {{", case.tensor), own));
        }
        steps.extend(launched(launch));
        steps
    }
}

fn print(expression: &Expression) -> String {
    cpp::concrete(expression, &Spelling::guarded())
}

/// The call of the op's own `acl_op`.
pub(super) fn fallback(Selected { signature, .. }: &Selected<'_>) -> String {
    format!("acl_op::{}({})", signature.name, signature.arguments)
}
