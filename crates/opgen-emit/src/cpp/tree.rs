//! The statements of a generated function, as a tree. An adapter is built in this form, and printed last.

use std::rc::Rc;

use opgen_model::shape::{Expression, Reading};
use opgen_model::{ErrorCode, Step};

use super::{Spelling, string};

#[derive(Clone)]
pub(crate) enum Value<'a> {
    /// An expression of the entry, in its author's words where those are C++.
    Written(&'a Expression, Rc<Spelling>),
    /// An expression that is printed from its meaning, for a file in which op-plugin's helpers are not in scope.
    Meant(&'a Expression),
    /// A part of an entry's expression that stands for a tensor.
    Excerpt(&'a str),
    Variable(String),
    /// A literal, or the name of a constant or of a kernel.
    Constant(String),
    /// A call of a function, a macro or a constructor.
    Call(String, Vec<Value<'a>>),
    Method(Box<Value<'a>>, String, Vec<Value<'a>>),
    Braces(Vec<Value<'a>>),
    /// The first item of a list.
    First(Box<Value<'a>>),
    /// An argument with its parameter's name in a comment.
    Labelled(&'static str, Box<Value<'a>>),
    /// Operands that need no brackets, with this operator between them.
    Infix(&'static str, Vec<Value<'a>>),
    /// A condition, and the values for when it holds and for when it does not.
    Select(Box<[Value<'a>; 3]>),
}

#[derive(Clone)]
pub(crate) enum Statement<'a> {
    Declare {
        ty: String,
        name: String,
        init: Init<'a>,
    },
    Assign(Value<'a>, Value<'a>),
    Run(Value<'a>),
    Check {
        condition: Value<'a>,
        message: &'a str,
        code: ErrorCode,
        readings: &'a [Reading],
    },
    /// Runs the first branch whose condition holds. Only the last branch may have no condition.
    Choice(Vec<Branch<'a>>),
    Loop {
        item: &'a str,
        list: Value<'a>,
        body: Vec<Statement<'a>>,
    },
    Scope(Vec<Statement<'a>>),
    Return(Option<Value<'a>>),
    Comment(&'static str),
}

pub(crate) type Branch<'a> = (Option<Value<'a>>, Vec<Statement<'a>>);

#[derive(Clone)]
pub(crate) enum Init<'a> {
    Default,
    From(Value<'a>),
    Arguments(Vec<Value<'a>>),
    Items(Vec<Value<'a>>),
}

impl<'a> Value<'a> {
    /// An expression that raises an error where its author's text would crash.
    pub fn guarded(expression: &'a Expression) -> Self {
        Self::Written(expression, Rc::new(Spelling::guarded()))
    }

    pub fn variable(name: impl AsRef<str>) -> Self {
        Self::Variable(name.as_ref().to_owned())
    }

    pub fn constant(name: impl ToString) -> Self {
        Self::Constant(name.to_string())
    }

    pub fn text(text: impl AsRef<str>) -> Self {
        Self::Constant(string(text.as_ref()))
    }

    pub fn call(function: impl Into<String>, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::Call(function.into(), arguments.into_iter().collect())
    }

    pub fn braces(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Braces(items.into_iter().collect())
    }

    pub fn method(self, name: impl Into<String>, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::Method(Box::new(self), name.into(), arguments.into_iter().collect())
    }

    pub fn labelled(self, label: &'static str) -> Self {
        Self::Labelled(label, Box::new(self))
    }
}

impl<'a> Statement<'a> {
    pub fn declare(ty: impl Into<String>, name: impl AsRef<str>, value: Value<'a>) -> Self {
        Self::construct(ty, name, Init::From(value))
    }

    pub fn construct(ty: impl Into<String>, name: impl AsRef<str>, init: Init<'a>) -> Self {
        Self::Declare { ty: ty.into(), name: name.as_ref().to_owned(), init }
    }

    pub fn call(function: &str, arguments: impl IntoIterator<Item = Value<'a>>) -> Self {
        Self::Run(Value::call(function, arguments))
    }

    pub fn when(condition: Value<'a>, body: Vec<Self>) -> Self {
        Self::Choice(vec![(Some(condition), body)])
    }

    /// A first branch with no condition needs no `if`.
    pub fn choice(mut branches: Vec<Branch<'a>>) -> Vec<Self> {
        match branches.first_mut() {
            Some((None, body)) => std::mem::take(body),
            _ => vec![Self::Choice(branches)],
        }
    }

    /// The statement for one of an entry's checks or `new_params`.
    pub fn of_step(step: &'a Step, value: impl Fn(&'a Expression) -> Value<'a>) -> Self {
        match step {
            Step::Let { name, value: given } => Self::declare("auto", name.as_str(), value(given)),
            Step::Check { condition, message, code, readings } => {
                Self::Check { condition: value(condition), message, code: *code, readings }
            }
        }
    }

    pub fn refusal(message: &str) -> Self {
        Self::call("TORCH_CHECK_NOT_IMPLEMENTED", [Value::constant(false), Value::text(message)])
    }
}
