//! What an op does, step by step. The adapter and the Meta function are two readings of one recipe.

mod launch;
mod output;

use std::collections::{HashMap, HashSet};

use crate::shape::{Expression, Outside, Reading, Term, TermKind};
use crate::{ErrorCode, KernelLaunch};
pub use launch::{AclnnCall, Action, Alternative, Conversion, Launch, Operand, Wrapped};
pub use output::{Absent, Allocation, Derived, Output, Presence, Role};

#[derive(Debug, Default)]
pub struct Recipe {
    pub steps: Vec<Step>,
    pub outputs: Vec<Output>,
    /// For each result of the schema, the output or the argument that is returned.
    pub returns: Vec<String>,
}

#[derive(Debug)]
pub enum Step {
    Let { name: String, value: Expression },
    Check { condition: Expression, message: String, code: ErrorCode, readings: Vec<Reading> },
}

/// Where an op's `op_api` function comes from.
#[derive(Debug)]
pub enum Body {
    /// The recipe holds only the op's checks.
    HandWritten,
    /// The body is hand-written, and `meta` describes its outputs.
    Described,
    /// Its `gen_opapi` still has a gap, so the recipe holds only its checks.
    Unfinished,
    Launch(Box<Launch>),
    Kernel(Box<KernelLaunch>),
    /// An in-place op that calls the out op at this index of [`Model::ops`](crate::Model::ops).
    Redirect(usize),
}

impl Step {
    pub fn expression(&self) -> &Expression {
        let (Self::Let { value: expression, .. } | Self::Check { condition: expression, .. }) = self;
        expression
    }

    /// Whether it can refuse a call, and so matters even where its value does not.
    fn can_raise(&self) -> bool {
        matches!(
            self,
            Self::Check { .. }
                | Self::Let {
                    value: Expression::Own(Term { kind: TermKind::Lookup { default: None, .. }, .. }),
                    ..
                }
        )
    }
}

impl Recipe {
    pub fn output(&self, name: &str) -> Option<&Output> {
        self.outputs.iter().find(|output| *output.name == *name)
    }

    /// Each of `new_params`, by name.
    pub fn locals(&self) -> HashMap<&str, &Expression> {
        let locals = self.steps.iter().filter_map(|step| match step {
            Step::Let { name, value } => Some((name.as_str(), value)),
            Step::Check { .. } => None,
        });
        locals.collect()
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.steps.iter().map(Step::expression).chain(self.output_expressions())
    }

    pub fn output_expressions(&self) -> impl Iterator<Item = &Expression> {
        self.outputs.iter().flat_map(|output| {
            output.shape_expressions().into_iter().chain(&output.fill).chain(output.format())
        })
    }

    /// The outputs that a caller can see.
    pub fn visible_outputs(&self) -> impl Iterator<Item = &Output> {
        let is_scratch =
            |output: &Output| output.role.is_new() && !self.returns.iter().any(|name| *name == *output.name);
        self.outputs.iter().filter(move |output| !is_scratch(output))
    }

    /// The outputs that a visible `value` is worked out from.
    pub fn sources(&self) -> Vec<&Output> {
        let values = self.visible_outputs().filter(|output| matches!(output.role, Role::Value(_)));
        let read: HashSet<&str> =
            values.flat_map(Output::shape_expressions).flat_map(Expression::names).collect();
        self.outputs.iter().filter(|output| read.contains(output.name.as_str())).collect()
    }

    fn meta_expressions(&self) -> impl Iterator<Item = &Expression> {
        self.visible_outputs().chain(self.sources()).flat_map(Output::shape_expressions)
    }

    /// The steps that decide whether a call is accepted and what it returns, as far as Meta can tell. A check that it
    /// cannot work out is left to the adapter. The rest only prepare the kernel's arguments.
    pub fn shape_steps(&self) -> Vec<&Step> {
        self.steps_for(self.meta_expressions(), |check| check.obstacle().is_none())
    }

    /// The steps that an operator needs to infer every output. A graph calls it with no adapter, so it keeps each check
    /// that holds on any machine.
    pub fn inference_steps(&self) -> Vec<&Step> {
        self.steps_for(self.outputs.iter().flat_map(Output::shape_expressions), |check| {
            check.question().is_none()
        })
    }

    /// The steps that decide whether a call is accepted.
    pub fn check_steps(&self) -> Vec<&Step> {
        self.steps_for([].into_iter(), |_| true)
    }

    fn steps_for<'a>(
        &'a self,
        readers: impl Iterator<Item = &'a Expression>,
        is_kept: fn(&Expression) -> bool,
    ) -> Vec<&'a Step> {
        let mut read: HashSet<&str> = readers.flat_map(Expression::names).collect();
        let mut needed = Vec::new();
        for step in self.steps.iter().rev() {
            let refuses = step.can_raise() && is_kept(step.expression());
            if refuses || matches!(step, Step::Let { name, .. } if read.contains(name.as_str())) {
                read.extend(step.expression().names());
                needed.push(step);
            }
        }
        needed.reverse();
        needed
    }

    /// The first thing that keeps opgen from deriving a Meta function.
    pub fn obstacle(&self) -> Option<Outside> {
        let steps = self.shape_steps().into_iter().map(Step::expression);
        steps.chain(self.meta_expressions()).find_map(Expression::obstacle)
    }
}
