//! What is found in the constructor of an `OpDef`: its calls, and their arguments.

use opgen_syntax::{Span, Text};

#[derive(Debug)]
pub struct OpDef {
    pub op_type: Text,
    /// The calls on the definition, in the order in which they run.
    pub chains: Vec<Chain>,
    pub unread: Vec<Unread>,
    /// The conditions that it depends on and that only a compiler can decide, or the macros that those define.
    pub undecided: Vec<Span>,
    /// The other conditions that it depends on, in which an unknown macro was taken to be undefined.
    pub assumed: Vec<Span>,
}

/// Calls that follow each other, as in `Input("x").ParamType(REQUIRED)`. It is never empty.
pub type Chain = Vec<Call>;

#[derive(Debug)]
pub struct Unread {
    pub span: Span,
    /// Whether it has a way to change the definition.
    pub reaches_definition: bool,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub method: Text,
    pub arguments: Vec<Argument>,
}

/// A variable stands for the value that it has at the call.
#[derive(Clone, Debug)]
pub enum Argument {
    /// A string literal, without its quotes.
    Quoted(Text),
    /// A number with its sign, or a name that the source does not define, without its namespaces.
    Word(Text),
    List(Vec<Argument>),
    /// The item of `vector(count, item)`.
    Repeated(Box<Argument>),
    /// An `OpAICoreConfig`, as the calls that were made on it.
    Config(Vec<Chain>),
    Unknown,
}

/// A class that another source of the same library could define too.
#[derive(Clone, Debug)]
pub struct Class {
    /// Its name with its namespaces.
    pub path: Text,
    /// Its tokens, which are the same wherever it is defined if the program is sound.
    pub body: String,
}

impl Argument {
    pub(super) fn size(&self) -> usize {
        let of_call = |call: &Call| 1 + call.arguments.iter().map(Self::size).sum::<usize>();
        1 + match self {
            Self::List(items) => items.iter().map(Self::size).sum(),
            Self::Repeated(item) => item.size(),
            Self::Config(chains) => chains.iter().flatten().map(of_call).sum(),
            Self::Quoted(_) | Self::Word(_) | Self::Unknown => 0,
        }
    }

    pub(super) fn depth(&self) -> usize {
        let deepest = |items: &mut dyn Iterator<Item = &Self>| items.map(Self::depth).max().unwrap_or(0);
        1 + match self {
            Self::List(items) => deepest(&mut items.iter()),
            Self::Repeated(item) => item.depth(),
            Self::Config(chains) => deepest(&mut chains.iter().flatten().flat_map(|call| &call.arguments)),
            Self::Quoted(_) | Self::Word(_) | Self::Unknown => 0,
        }
    }
}
