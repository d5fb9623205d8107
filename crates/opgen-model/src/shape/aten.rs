//! The casts, views and joins that adapters make around a kernel. Meta makes the same calls on its own tensors.

use opgen_syntax::expr::Expr;

use super::lower::{Lowered, Lowering, Stop};
use super::{Builtin, Form, Term, TermKind, Ty};

/// Each method, and what it takes: a `d` for a dimension, a `s` for a shape, a `p` for a list of dimensions, and
/// a `t` for a dtype.
const METHODS: &[(&str, &str)] = &[
    ("to", "t"),
    ("clone", ""),
    ("contiguous", ""),
    ("view", "s"),
    ("view", "t"),
    ("reshape", "s"),
    ("expand", "s"),
    ("permute", "p"),
    ("transpose", "dd"),
    ("t", ""),
    ("unsqueeze", "d"),
    ("squeeze", "d"),
    ("flatten", ""),
    ("flatten", "d"),
    ("flatten", "dd"),
    ("select", "dd"),
    ("unbind", "d"),
    ("chunk", "dd"),
];

const GIVE_LISTS: [&str; 2] = ["unbind", "chunk"];

pub(super) const FUNCTIONS: &[(&str, &str)] = &[("at::stack", "tensors, dim"), ("at::cat", "tensors, dim")];

/// Each method, with its parameters in words.
pub(super) fn methods() -> impl Iterator<Item = (&'static str, String)> {
    let word = |kind| match kind {
        'd' => "int",
        's' => "shape",
        'p' => "dims",
        _ => "dtype",
    };
    METHODS.iter().map(move |(name, kinds)| (*name, kinds.chars().map(word).collect::<Vec<_>>().join(", ")))
}

impl Lowering<'_> {
    /// Returns `None` for any other method, and for an overload that takes other arguments.
    pub fn aten_method(&self, tensor: &Term, name: &str, arguments: &[Expr]) -> Result<Option<Term>, Stop> {
        for (method, kinds) in
            METHODS.iter().filter(|(known, kinds)| *known == name && kinds.len() == arguments.len())
        {
            let given = kinds.chars().zip(arguments).map(|(kind, syntax)| self.aten_argument(kind, syntax));
            match [Ok(tensor.clone())].into_iter().chain(given).collect() {
                Ok(all) => {
                    let call = TermKind::Apply(Builtin::Method(method), all);
                    return Ok(Some(match GIVE_LISTS.contains(method) {
                        true => Term::new(call, Ty::tensors()).in_form(Form::Vector),
                        false => Term::new(call, Ty::Tensor),
                    }));
                }
                Err(Stop::Invalid(_)) => {}
                Err(other) => return Err(other),
            }
        }
        Ok(None)
    }

    fn aten_argument(&self, kind: char, syntax: &Expr) -> Lowered {
        match kind {
            'd' => self.index(syntax),
            's' => self.typed(syntax, &Ty::shape()),
            'p' => self.concrete(self.typed(syntax, &Ty::shape())?, syntax),
            _ => {
                let dtype = self.lower(syntax)?;
                // `to` also takes what `dtype()` returns.
                if dtype.ty == Ty::Dtype { Ok(dtype) } else { self.convert(dtype, &Ty::Dtype, syntax) }
            }
        }
    }

    /// Returns `None` unless it is `at::stack` or `at::cat`.
    pub fn aten_function(&self, written: &str, arguments: &[Expr]) -> Option<Lowered> {
        let name = FUNCTIONS.iter().find(|(known, _)| *known == written)?.0.strip_prefix("at::")?;
        let ([tensors] | [tensors, _]) = arguments else { return None };
        let joined = || {
            let tensors = self.typed(tensors, &Ty::tensors())?;
            let dim = arguments.get(1).map_or(Ok(Term::int(0)), |dim| self.index(dim))?;
            Ok(Term::apply(Builtin::Function(name), [tensors, dim], Ty::Tensor))
        };
        Some(joined()).filter(|term| !matches!(term, Err(Stop::Invalid(_))))
    }
}
