//! The tensors that an op makes or writes.

use opgen_syntax::Text;

use crate::shape::{Builtin, Expression, Term, TermKind, Ty};

#[derive(Debug)]
pub struct Output {
    pub name: Text,
    pub role: Role,
    pub is_on_cpu: bool,
    /// The tensors whose dimension names it takes.
    pub names_from: Vec<String>,
    /// What it holds before the kernel runs.
    pub fill: Option<Expression>,
    /// If it is a list, it has a tensor for each item of this expression, and its role reads the item under this name.
    pub each: Option<(String, Expression)>,
}

#[derive(Debug)]
pub enum Role {
    /// A new contiguous tensor.
    New(Box<Allocation>),
    /// A new tensor that starts as a clone of this one.
    Copy(Box<Derived>),
    /// The value of an expression that is computed after the kernel has run.
    Value(Box<Derived>),
    /// An out argument, which has to have this dtype and is given this size.
    Resized { size: Box<Expression>, dtype: Box<Expression> },
    /// An argument that is written as it is.
    Written,
}

#[derive(Debug)]
pub struct Allocation {
    pub size: Expression,
    pub dtype: Expression,
    pub format: Option<Expression>,
    pub when: Option<Presence>,
}

#[derive(Debug)]
pub struct Derived {
    pub from: Expression,
    /// If this condition is false, the output is absent.
    pub when: Option<Expression>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Absent {
    /// An undefined tensor: `None` in Python, and a null pointer to the kernel.
    Undefined,
    /// A tensor of size `[0]`.
    Empty,
}

/// The condition under which an output exists, and what stands in for it otherwise.
pub type Presence = (Expression, Absent);

impl Role {
    /// The size, the dtype and the presence that the op gives the tensor, if it gives it any.
    pub fn shape(&self) -> Option<(&Expression, &Expression, Option<&Presence>)> {
        match self {
            Self::New(new) => Some((&new.size, &new.dtype, new.when.as_ref())),
            Self::Resized { size, dtype } => Some((size, dtype, None)),
            Self::Copy(_) | Self::Value(_) | Self::Written => None,
        }
    }

    /// Whether the op makes the tensor, and is not given it.
    pub fn is_new(&self) -> bool {
        matches!(self, Self::New(_) | Self::Copy(_) | Self::Value(_))
    }

    /// The condition under which the tensor exists, if there is one.
    pub fn when(&self) -> Option<&Expression> {
        match self {
            Self::New(new) => new.when.as_ref().map(|(when, _)| when),
            Self::Copy(derived) | Self::Value(derived) => derived.when.as_ref(),
            Self::Resized { .. } | Self::Written => None,
        }
    }
}

impl Output {
    /// What Meta has to work out for it.
    pub(super) fn shape_expressions(&self) -> Vec<&Expression> {
        let own = match &self.role {
            Role::Copy(derived) | Role::Value(derived) => vec![&derived.from],
            role => role.shape().map_or(Vec::new(), |(size, dtype, _)| vec![size, dtype]),
        };
        own.into_iter().chain(self.role.when()).chain(self.each.as_ref().map(|(_, list)| list)).collect()
    }

    pub(super) fn format(&self) -> Option<&Expression> {
        if let Role::New(new) = &self.role { new.format.as_ref() } else { None }
    }

    /// Whether it is one tensor, of which no more than the size and the dtype is said.
    pub fn is_plain(&self) -> bool {
        self.each.is_none()
            && !self.is_on_cpu
            && self.format().is_none()
            && !matches!(self.role, Role::Copy(_) | Role::Value(_))
    }

    /// Whether it is a list of tensors. Returns `None` for a `value` that opgen cannot type.
    pub fn is_list(&self) -> Option<bool> {
        match &self.role {
            Role::Value(derived) if self.each.is_none() => {
                Some(derived.from.meaning().ok()?.ty != Ty::Tensor)
            }
            _ => Some(self.each.is_some()),
        }
    }

    /// The new tensor or list as Meta makes it. If it has a condition, also that, and what it is otherwise.
    pub fn terms(&self) -> Option<(Term, Option<(&Term, Term)>)> {
        let meaning = |expression: &Expression| expression.meaning().ok().cloned();
        let no_items = |ty: Ty| Term::new(TermKind::List(Vec::new()), ty);
        let empty = |size, dtype| Term::apply(Builtin::Empty, [size, dtype], Ty::Tensor);
        let mut absent = Term::apply(Builtin::Undefined, [], Ty::Tensor);
        let mut present = match &self.role {
            Role::New(new) => {
                if let Some((_, Absent::Empty)) = new.when {
                    let size = TermKind::List(vec![Term::new(TermKind::Int(0), Ty::Int)]);
                    absent = empty(Term::new(size, Ty::shape()), meaning(&new.dtype)?);
                }
                empty(meaning(&new.size)?, meaning(&new.dtype)?)
            }
            Role::Copy(source) => Term::apply(Builtin::Method("clone"), [meaning(&source.from)?], Ty::Tensor),
            Role::Value(value) => meaning(&value.from)?,
            Role::Resized { .. } | Role::Written => return None,
        };
        if let Some((name, list)) = &self.each {
            present = Term::map(name, meaning(list)?, present);
        }
        if present.ty != Ty::Tensor {
            absent = no_items(present.ty.clone());
        }
        let when = self.role.when().map(Expression::meaning).transpose().ok()?;
        Some((present, when.map(|when| (when, absent))))
    }
}
