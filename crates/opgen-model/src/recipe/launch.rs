//! What `exec` does once the outputs exist: the alternatives, and the steps of each.

use opgen_syntax::Text;
use opgen_syntax::schema::BaseType;

use super::Step;
use crate::shape::Expression;

/// The aclnn part of an adapter. Each `usize` is an index into the schema's arguments.
#[derive(Debug, Default)]
pub struct Launch {
    /// The first alternative whose condition holds is taken. If none does, the op raises.
    pub alternatives: Vec<Alternative>,
    /// Its text is another op's, through `structured_inherit`.
    pub is_inherited: bool,
    /// op-plugin's own generator could write this adapter, so its text has to be the same.
    pub has_parity: bool,
    pub skips_format_check: bool,
    pub contiguous: Vec<usize>,
    /// Tensors that are copied to the device if they are CPU scalars.
    pub copied_to_device: Vec<usize>,
    /// Tensors that, if they are CPU scalars, are passed as scalars to another kernel.
    pub scalar_kernels: Vec<(usize, Text)>,
    /// A tensor for whose integer dtypes the op falls back to `acl_op`.
    pub integral_identity: Option<usize>,
}

#[derive(Debug)]
pub struct Alternative {
    pub when: Option<Expression>,
    pub actions: Vec<Action>,
}

#[derive(Debug)]
pub enum Action {
    Check(Step),
    Call(AclnnCall),
    /// C++ that is run for its effect.
    Run(Expression),
    Return(Expression),
    /// Returns the result of this call of an `acl_op` function, or else of the op's own.
    FallBack(Option<Expression>),
}

#[derive(Debug, Default)]
pub struct AclnnCall {
    pub kernel: Text,
    pub operands: Vec<Operand>,
    /// Each operand's text in `exec`. If `exec` lists none, each is a name at its declaration.
    pub written: Vec<Text>,
    /// The whole call as it is written.
    pub text: Text,
    /// There is one for each operand. `None` passes it as it is.
    pub conversions: Vec<Option<Conversion>>,
}

#[derive(Debug)]
pub enum Operand {
    Argument(usize),
    /// One of `new_params`, or an output.
    Local(String),
    Value(Box<Expression>),
    Wrapped(Box<Wrapped>),
}

/// A tensor, or a list of them, whose bytes the kernel is to read as another dtype.
#[derive(Debug)]
pub struct Wrapped {
    pub tensors: Expression,
    pub is_list: bool,
    pub dtype: Expression,
    /// `dtype` is an op's integer code, or none, and not an `aclDataType`.
    pub is_code: bool,
}

/// What makes an operand a value that the kernel can read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conversion {
    /// It is cast to `int64_t`.
    Integer,
    /// It is cast to `int64_t` if the compiler finds that it is a narrower integer.
    Widened,
    /// An enumeration is cast to `int64_t`.
    Code,
    /// A symbolic number becomes a plain one.
    Concrete,
    /// What `Tensor::dtype()` returns becomes a `ScalarType`.
    Dtype,
    /// A string becomes a C string, or null if it is absent.
    Text { is_optional: bool },
    /// A list becomes an `ArrayRef` of this type.
    List(BaseType),
    /// No conversion exists, so the adapter raises.
    Impossible,
}

impl Alternative {
    /// Makes an alternative that is always taken, and only calls a kernel.
    pub fn only(call: AclnnCall) -> Self {
        Self { when: None, actions: vec![Action::Call(call)] }
    }

    pub fn calls(&self) -> impl Iterator<Item = &AclnnCall> {
        self.actions
            .iter()
            .filter_map(|action| if let Action::Call(call) = action { Some(call) } else { None })
    }

    /// Its expressions that no kernel is given.
    pub fn other_expressions(&self) -> impl Iterator<Item = &Expression> {
        self.when.iter().chain(self.actions.iter().filter_map(|action| match action {
            Action::Check(step) => Some(step.expression()),
            Action::Run(expression) | Action::Return(expression) => Some(expression),
            Action::FallBack(call) => call.as_ref(),
            Action::Call(_) => None,
        }))
    }

    /// Whether it returns something other than the outputs.
    pub fn returns(&self) -> bool {
        matches!(self.actions.last(), Some(Action::Return(_) | Action::FallBack(_)))
    }
}

impl AclnnCall {
    /// What is worked out for the call.
    pub fn values(&self) -> impl Iterator<Item = &Expression> {
        self.operands.iter().flat_map(|operand| match operand {
            Operand::Value(value) => vec![&**value],
            Operand::Wrapped(wrapped) => vec![&wrapped.tensors, &wrapped.dtype],
            Operand::Argument(_) | Operand::Local(_) => Vec::new(),
        })
    }
}

impl Launch {
    pub fn calls(&self) -> impl Iterator<Item = &AclnnCall> {
        self.alternatives.iter().flat_map(Alternative::calls)
    }

    /// Its call, if it always makes that one and does nothing else.
    pub fn only_call(&self) -> Option<&AclnnCall> {
        match &self.alternatives[..] {
            [Alternative { when: None, actions }] => match &actions[..] {
                [Action::Call(call)] => Some(call),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        let others = self.alternatives.iter().flat_map(Alternative::other_expressions);
        others.chain(self.calls().flat_map(AclnnCall::values))
    }
}
