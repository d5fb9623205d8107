//! The subset of C++ that opgen understands, as one typed tree. An adapter and its Meta are both
//! made from that tree, so they cannot differ. What lies outside the subset is kept as text.

mod acl;
mod aten;
mod callables;
mod casts;
mod commas;
mod dtype;
pub(crate) mod evaluate;
mod form;
mod formula;
mod functions;
mod known_rules;
mod lists;
mod lower;
mod machine;
mod methods;
mod namespaces;
mod operators;
mod promotion;
mod read;
mod readings;
mod rules;
mod scope;
mod term;
#[cfg(test)]
mod tests;
mod value;

pub use acl::AclDtype;
pub(crate) use callables::functions_with;
pub use callables::{Callable, methods_of};
pub use dtype::Dtype;
use form::Form;
pub use formula::{Adjustment, TypedFormula};
pub(crate) use formula::{Callee, FormulaScope, Meaning, Wanted, type_formula};
pub(crate) use functions::is_built_in;
pub use readings::Reading;
pub(crate) use rules::Rules;
pub(crate) use scope::{Place, Scope, is_undeclared};
pub use term::{Builtin, Operator, Term, TermKind, Ty, Width};
pub use value::{Contents, Placement, SampleValue};

use itertools::Itertools;
use opgen_syntax::expr::Expr;
use opgen_syntax::{Span, Text};

/// An expression of a spec.
#[derive(Clone, Debug)]
pub enum Expression {
    /// C++ that compiles as written, and that opgen understands.
    Understood(Cpp, Term),
    /// C++ that opgen passes on unread.
    Foreign(Cpp, Outside),
    /// Something that only opgen can turn into C++, such as a lookup table.
    Own(Term),
}

/// C++ as its author wrote it.
#[derive(Clone, Debug)]
pub struct Cpp {
    pub text: Text,
    pub syntax: Expr,
    /// The method that a bare tensor stands for here: `size: x` means `x.sizes()`.
    pub implied_method: Option<&'static str>,
}

/// Why an expression is outside the subset.
#[derive(Clone, Debug)]
pub struct Outside {
    pub span: Span,
    pub reason: String,
}

/// A named expression, from `rules.yaml`.
#[derive(Debug)]
pub struct Rule {
    pub name: String,
    pub span: Span,
    pub parameters: Vec<Parameter>,
    pub body: Term,
    /// The fork already has a C++ helper of this name, which its adapters go on calling.
    pub has_helper: bool,
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub ty: Ty,
    /// It is declared with `SymInt`, and so can be given a tensor's size.
    pub symbolic: bool,
}

impl Rule {
    /// Its parameters' names, separated by commas.
    fn parameter_list(&self) -> String {
        self.parameters.iter().map(|parameter| &parameter.name).join(", ")
    }
}

impl Expression {
    /// Where it asks what Meta cannot, such as which chip this is.
    pub fn question(&self) -> Option<Span> {
        self.meaning().ok()?.question
    }

    /// Why Meta cannot work it out, if it cannot.
    pub fn obstacle(&self) -> Option<Outside> {
        let reason = "an output depends on the machine, or on a tensor's format or values, which Meta cannot ask about";
        let asked = self.question().map(|span| Outside { span, reason: reason.to_owned() });
        self.meaning().err().cloned().or(asked)
    }

    pub fn meaning(&self) -> Result<&Term, &Outside> {
        match self {
            Self::Understood(_, term) | Self::Own(term) => Ok(term),
            Self::Foreign(_, outside) => Err(outside),
        }
    }

    /// Its author's text, where that is what an adapter gets.
    pub fn cpp(&self) -> Option<&Cpp> {
        match self {
            Self::Understood(cpp, _) | Self::Foreign(cpp, _) => Some(cpp),
            Self::Own(_) => None,
        }
    }

    /// Returns the name, if the expression is only a name.
    pub fn as_name(&self) -> Option<&str> {
        match self {
            Self::Understood(cpp, _) | Self::Foreign(cpp, _) => cpp.syntax.as_name(),
            Self::Own(Term { kind: TermKind::Variable(name), .. }) => Some(name),
            Self::Own(_) => None,
        }
    }

    /// The arguments and `new_params` that it may read.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::Understood(cpp, _) | Self::Foreign(cpp, _) => {
                cpp.syntax.parts().filter_map(Expr::as_name).collect()
            }
            Self::Own(term) => term.variables(),
        }
    }
}
