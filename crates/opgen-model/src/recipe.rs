//! What an op does, step by step. The adapter and the Meta function are two readings of one recipe.

use std::collections::{HashMap, HashSet};

use opgen_syntax::Text;
use opgen_syntax::schema::BaseType;

use crate::KernelLaunch;
use crate::shape::{Expression, Outside, Term, TermKind};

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
    Check { condition: Expression, message: String },
}

#[derive(Debug)]
pub struct Output {
    pub name: Text,
    pub role: Role,
    /// The tensors whose dimension names it takes.
    pub names_from: Vec<String>,
    /// What it holds before the kernel runs.
    pub fill: Option<Expression>,
}

#[derive(Debug)]
pub enum Role {
    /// A new contiguous tensor.
    New(Box<Allocation>),
    /// An out argument, which has to have this dtype and is given this size.
    Resized { size: Box<Expression>, dtype: Box<Expression> },
    /// An argument that is written as it is.
    Written,
}

#[derive(Debug)]
pub struct Allocation {
    pub size: Expression,
    pub dtype: Expression,
    pub when: Option<Presence>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absent {
    /// An undefined tensor: `None` in Python, and a null pointer to the kernel.
    Undefined,
    /// A tensor of size `[0]`.
    Empty,
}

/// Where an op's `op_api` function comes from.
#[derive(Debug)]
pub enum Body {
    /// The recipe holds only the op's checks.
    HandWritten,
    /// Hand-written too, but `meta` describes its outputs.
    Described,
    Launch(Box<Launch>),
    Kernel(Box<KernelLaunch>),
    /// An in-place op that calls the out op at this index of [`Model::ops`](crate::Model::ops).
    Redirect(usize),
}

/// A call of an aclnn kernel. Each `usize` is an index into the schema's arguments.
#[derive(Debug, Default)]
pub struct Launch {
    pub kernel: Text,
    pub operands: Vec<Operand>,
    /// One for each operand: its text in `exec`, or else its name, where that is declared.
    pub written: Vec<Text>,
    /// Its text is another op's, through `structured_inherit`.
    pub is_inherited: bool,
    /// One for each operand; `None` where it is passed as it is.
    pub conversions: Vec<Option<Conversion>>,
    /// op-plugin's own generator could write this adapter, so its text has to be the same.
    pub has_parity: bool,
    pub contiguous: Vec<usize>,
    /// Tensors that are copied to the device if they are CPU scalars.
    pub copied_to_device: Vec<usize>,
    /// Tensors that, if they are CPU scalars, are passed as scalars to another kernel.
    pub scalar_kernels: Vec<(usize, Text)>,
    /// A tensor for whose integer dtypes the op falls back to `acl_op`.
    pub integral_identity: Option<usize>,
}

#[derive(Debug)]
pub enum Operand {
    Argument(usize),
    /// One of `new_params`, or an output.
    Local(String),
    Value(Box<Expression>),
}

/// What makes an operand a value that the kernel can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// To `int64_t`.
    Integer,
    /// The same, if the compiler finds that it is a narrower integer.
    Widened,
    /// From an enumeration to `int64_t`.
    Code,
    /// From a symbolic number.
    Concrete,
    /// From what `Tensor::dtype()` returns.
    Dtype,
    /// To a C string, or to null.
    Text { is_optional: bool },
    /// To an `ArrayRef` of these.
    List(BaseType),
    /// There is none, so the adapter raises.
    Impossible,
}

impl Launch {
    /// The operands that are worked out for the launch.
    pub fn values(&self) -> impl Iterator<Item = &Expression> {
        self.operands.iter().filter_map(|operand| match operand {
            Operand::Value(value) => Some(&**value),
            Operand::Argument(_) | Operand::Local(_) => None,
        })
    }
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
                | Self::Let { value: Expression::Own(Term { kind: TermKind::Lookup { .. }, .. }), .. }
        )
    }
}

/// The condition under which an output exists, and what stands in for it otherwise.
pub type Presence = (Expression, Absent);

impl Role {
    /// The size, the dtype and the presence that the op gives the tensor, if it gives it any.
    pub fn shape(&self) -> Option<(&Expression, &Expression, Option<&Presence>)> {
        match self {
            Self::New(new) => Some((&new.size, &new.dtype, new.when.as_ref())),
            Self::Resized { size, dtype } => Some((size, dtype, None)),
            Self::Written => None,
        }
    }
}

impl Output {
    fn shape_expressions(&self) -> Vec<&Expression> {
        let parts = self
            .role
            .shape()
            .map(|(size, dtype, when)| [Some(size), Some(dtype), when.map(|(when, _)| when)]);
        parts.into_iter().flatten().flatten().collect()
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
        self.outputs.iter().flat_map(|output| output.shape_expressions().into_iter().chain(&output.fill))
    }

    /// The outputs that a caller can see.
    pub fn visible_outputs(&self) -> impl Iterator<Item = &Output> {
        let is_scratch = |output: &Output| {
            matches!(output.role, Role::New(_)) && !self.returns.iter().any(|name| *name == *output.name)
        };
        self.outputs.iter().filter(move |output| !is_scratch(output))
    }

    /// The steps that decide whether a call is accepted, and what it returns. The rest only prepare
    /// the kernel's arguments.
    pub fn shape_steps(&self) -> Vec<&Step> {
        self.steps_for(self.visible_outputs().flat_map(Output::shape_expressions))
    }

    /// The same for every output, as an operator has to infer them.
    pub fn inference_steps(&self) -> Vec<&Step> {
        self.steps_for(self.outputs.iter().flat_map(Output::shape_expressions))
    }

    /// The steps that decide whether a call is accepted.
    pub fn check_steps(&self) -> Vec<&Step> {
        self.steps_for([].into_iter())
    }

    fn steps_for<'a>(&'a self, readers: impl Iterator<Item = &'a Expression>) -> Vec<&'a Step> {
        let mut read: HashSet<&str> = readers.flat_map(Expression::names).collect();
        let mut needed = Vec::new();
        for step in self.steps.iter().rev() {
            if step.can_raise() || matches!(step, Step::Let { name, .. } if read.contains(name.as_str())) {
                read.extend(step.expression().names());
                needed.push(step);
            }
        }
        needed.reverse();
        needed
    }

    /// The first thing that keeps opgen from deriving a Meta function.
    pub fn obstacle(&self) -> Option<&Outside> {
        let steps = self.shape_steps().into_iter().map(Step::expression);
        steps
            .chain(self.visible_outputs().flat_map(Output::shape_expressions))
            .find_map(|expression| expression.meaning().err())
    }
}
