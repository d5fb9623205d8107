//! PyTorch's operator schemas: `add.out(Tensor self, *, Scalar alpha=1, Tensor(a!) out) -> Tensor(a!)`.
//! Printing one gives the spelling that torchgen insists on, however it was spaced.

mod parse;
mod print;
mod types;

pub use parse::parse;
pub use types::{BaseType, Type};

use crate::Span;

/// The namespace of PyTorch's own ops, which op-plugin calls official.
pub const ATEN: &str = "aten";

/// Where a part of a schema stands. It takes no part in comparisons, so that the same schema in two files is equal.
#[derive(Clone, Copy, Debug, Default)]
pub struct At(pub Span);

impl PartialEq for At {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Schema {
    pub namespace: Option<String>,
    /// The name with its overload, which is how specs refer to an op: `add.out`.
    pub name: String,
    pub name_at: At,
    pub arguments: Vec<Argument>,
    pub returns: Vec<Return>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Argument {
    pub name: String,
    pub name_at: At,
    pub ty: Type,
    pub alias: Option<Box<Alias>>,
    pub default: Option<(Literal, At)>,
    pub keyword_only: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Return {
    pub name: Option<String>,
    pub place: At,
    pub ty: Type,
    pub alias: Option<Box<Alias>>,
}

/// `(a)`, `(a!)`, `(a|b -> *)`, or the bare `!`, which has no sets.
#[derive(Clone, Debug, PartialEq)]
pub struct Alias {
    pub sets: Vec<String>,
    pub writes: bool,
    pub sets_after: Vec<String>,
    /// How many of the type's suffixes come before it: 0 in `Tensor(a!)[]`, 1 in `Tensor[](a!)`.
    pub position: usize,
}

/// A default value. Numbers and strings keep their spelling, but for leading zeros.
#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    None,
    Bool(bool),
    Number(String),
    Str {
        written: String,
        value: String,
    },
    /// `Mean`, `contiguous_format`, `long` and their like.
    Constant(String),
    List(Vec<Literal>),
}

/// What an op does with its tensors, by torchgen's rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Functional,
    /// Its name ends in `_`, or it is `__iand__` or the like.
    InPlace,
    /// It writes keyword-only arguments.
    Out,
}

/// Removes the overload from a name.
pub fn base_name(name: &str) -> &str {
    &name[..name.bytes().position(|byte| byte == b'.').unwrap_or(name.len())]
}

impl Schema {
    /// The name without its overload.
    pub fn base_name(&self) -> &str {
        base_name(&self.name)
    }

    /// The name as an identifier: `add_out`.
    pub fn flat_name(&self) -> String {
        self.name.replace('.', "_")
    }

    /// A name without an overload stands for all of them.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.base_name() == name
    }

    pub fn is_of_aten(&self) -> bool {
        self.namespace.as_deref() == Some(ATEN)
    }

    pub fn overload(&self) -> Option<&str> {
        self.name.split_once('.').map(|(_, overload)| overload)
    }

    pub fn kind(&self) -> Kind {
        const AUGMENTED: [&str; 11] =
            ["add", "sub", "mul", "div", "mod", "pow", "lshift", "rshift", "and", "xor", "or"];
        let base = self.base_name();
        let in_place = match base.strip_prefix("__").and_then(|name| name.strip_suffix("__")) {
            Some(operator) => operator.strip_prefix('i').is_some_and(|name| AUGMENTED.contains(&name)),
            None => base.ends_with('_'),
        };
        match self.arguments.iter().any(Argument::is_out) {
            true => Kind::Out,
            false if in_place => Kind::InPlace,
            false => Kind::Functional,
        }
    }

    pub fn argument(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.name == name)
    }

    /// How many arguments a call by position has to give.
    pub fn required_count(&self) -> usize {
        self.arguments.iter().rposition(|argument| argument.default.is_none()).map_or(0, |last| last + 1)
    }

    /// Yields each argument's name and place, for suggestions.
    pub fn declared(&self) -> impl Iterator<Item = (&str, Span)> + Clone {
        self.arguments.iter().map(|argument| (argument.name.as_str(), argument.name_at.0))
    }

    /// The argument that a result is annotated as an alias of.
    pub fn aliased_by(&self, result: &Return) -> Option<&Argument> {
        let sets = &result.alias.as_ref()?.sets;
        let shares_a_set = |alias: &Alias| alias.sets.iter().any(|set| sets.contains(set));
        self.arguments.iter().find(|argument| argument.alias.as_deref().is_some_and(shares_a_set))
    }
}

impl Argument {
    pub fn is_written(&self) -> bool {
        self.alias.as_ref().is_some_and(|alias| alias.writes)
    }

    pub fn is_out(&self) -> bool {
        self.keyword_only && self.is_written()
    }
}

impl Return {
    pub fn is_written(&self) -> bool {
        self.alias.as_ref().is_some_and(|alias| alias.writes)
    }
}
