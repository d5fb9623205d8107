//! The names that an expression can see.

use foldhash::HashMap;
use opgen_syntax::schema::{BaseType, Schema};
use opgen_syntax::{Code, Diagnostic, Span, Text};

use super::{Builtin, Expression, Form, Outside, Rules, Term, TermKind, Ty, Width};

/// What an expression is for, which decides its type.
#[derive(Clone, Debug)]
pub(crate) enum Place {
    Any,
    Size,
    Dtype,
    Format,
    Typed(Ty),
}

#[derive(Clone)]
pub(super) struct Binding {
    pub name: String,
    pub span: Span,
    /// It is `None` if the definition had an error, which has been reported.
    pub value: Option<Result<Term, Outside>>,
}

#[derive(Clone)]
pub(crate) struct Scope<'a> {
    pub schema: &'a Schema,
    pub(super) bindings: Vec<Binding>,
    /// The positions in `bindings` of each name, which is in lower case here.
    places: HashMap<String, Vec<usize>>,
    pub(super) rules: &'a Rules,
    /// The code for a name that is not in scope.
    pub unknown_name: Code,
}

impl<'a> Scope<'a> {
    pub fn of_arguments(schema: &'a Schema, rules: &'a Rules) -> Self {
        let mut scope = Self {
            schema,
            bindings: Vec::new(),
            places: HashMap::default(),
            rules,
            unknown_name: Code::UnknownName,
        };
        for argument in &schema.arguments {
            let (name, span) = (&argument.name, argument.name_at.0);
            let symbolic = argument.ty.base() == BaseType::SymInt;
            let variable = Ty::of(&argument.ty).map(|ty| Term {
                symbolic,
                form: Form::of_argument(&argument.ty),
                ..variable(name, ty)
            });
            let outside = || Outside {
                span,
                reason: format!("`{name}` is a `{}`, which opgen does not compute with", argument.ty),
            };
            scope.bind(Binding { name: name.clone(), span, value: Some(variable.ok_or_else(outside)) });
        }
        scope
    }

    /// Adapts the scope to a function that takes `c10::SymInt`. An author's text is written for `int64_t`, so opgen
    /// prints whatever reads such an argument. Even a bare name is converted, since it would keep its type.
    pub fn taking_symbols(mut self) -> Self {
        for binding in &mut self.bindings {
            if let Some(Ok(argument @ Term { symbolic: true, .. })) = &mut binding.value {
                let (ty, variable) = (argument.ty.clone(), [argument.clone().compiling_if(false)]);
                *argument = match ty {
                    Ty::Int => Term::apply(Builtin::Plain, variable, ty),
                    _ if ty.is_shape() => Term::apply(Builtin::Concat, variable, ty),
                    _ => argument.clone().compiling_if(false),
                };
            }
        }
        self
    }

    /// Makes `name` stand for an expression, or for one that had an error.
    pub fn define(&mut self, name: &Text, value: Option<&Expression>) {
        // A local that had to be printed has other C++ types than its text says, and so what reads
        // it is printed too.
        let like = |term: &Term| {
            let local =
                Term { kind: TermKind::Variable(name.to_string()), span: Span::default(), ..term.clone() };
            match (term.ty == Ty::Int && term.width != Width::Int64) || term.form == Form::TypeMeta {
                true => Term { kind: TermKind::Apply(Builtin::Plain, vec![local.clone()]), ..local },
                false => local,
            }
        };
        let value = value.map(|value| value.meaning().map(like).map_err(Outside::clone));
        self.bind(Binding { name: name.to_string(), span: name.span(), value });
    }

    /// Makes `name` stand for a tensor, or for a list of them.
    pub fn define_output(&mut self, name: &Text, is_list: bool) {
        let (ty, form) = if is_list { (Ty::tensors(), Form::Vector) } else { (Ty::Tensor, Form::Usual) };
        self.define(name, Some(&Expression::Own(variable(name, ty).in_form(form))));
    }

    /// Makes `name` stand for any one item of `list`.
    pub fn define_item(&mut self, name: &Text, list: &Term) {
        let ty = if let Ty::List(item) = &list.ty { (**item).clone() } else { Ty::Int };
        let symbolic = list.symbolic && ty != Ty::Tensor;
        let form = if ty.is_shape() { Form::Bare } else { Form::Usual };
        let item = Term { symbolic, non_negative: list.non_negative, form, ..variable(name, ty) };
        self.define(name, Some(&Expression::Own(item)));
    }

    pub fn place_of(&self, name: &str) -> Option<Span> {
        self.binding(name).map(|binding| binding.span)
    }

    pub(super) fn binding(&self, name: &str) -> Option<&Binding> {
        self.alike(name).find(|binding| binding.name == name)
    }

    fn bind(&mut self, binding: Binding) {
        self.places.entry(binding.name.to_ascii_lowercase()).or_default().push(self.bindings.len());
        self.bindings.push(binding);
    }

    /// The bindings of `name`, whatever its case.
    pub(super) fn alike(&self, name: &str) -> impl Iterator<Item = &Binding> + Clone + use<'_> {
        self.places.get(&name.to_ascii_lowercase()).into_iter().flatten().map(|&place| &self.bindings[place])
    }
}

impl Place {
    pub fn of_result(ty: Ty) -> Self {
        match ty {
            Ty::Dtype => Self::Dtype,
            _ if ty.is_shape() => Self::Size,
            _ => Self::Typed(ty),
        }
    }
}

impl Outside {
    pub(crate) fn refusal(&self) -> Diagnostic {
        Diagnostic::new(Code::OutsideSubset, self.span, &self.reason)
            .help("this expression is only used by opgen, which has to understand it")
    }
}

fn variable(name: &str, ty: Ty) -> Term {
    Term::new(TermKind::Variable(name.to_owned()), ty)
}

/// Whether `name` should be among the `declared`, and is not. `SELF` looks like a constant, but
/// beside an argument `self` it is a slip.
pub(crate) fn is_undeclared<'a>(name: &str, mut declared: impl Iterator<Item = &'a str> + Clone) -> bool {
    !declared.clone().any(|known| known == name)
        && (looks_like_a_variable(name) || declared.any(|known| known.eq_ignore_ascii_case(name)))
}

/// Whether `name` has to be declared by the spec. Constants from C++ headers, which opgen cannot
/// see, are qualified, or spelt `LIKE_THIS` or `kLikeThis`.
fn looks_like_a_variable(name: &str) -> bool {
    let is_constant = !name.contains(|c: char| c.is_ascii_lowercase()) && (name.len() > 2 || name == "N");
    let is_k_constant =
        name.strip_prefix('k').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()));
    !(is_constant
        || is_k_constant
        || name.contains("::")
        || matches!(name, "true" | "false" | "nullptr" | "nullopt"))
}
