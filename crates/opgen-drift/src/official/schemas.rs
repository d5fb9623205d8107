//! torch_npu finds an official op by its name alone, and calls the entry's C++ function with torch's arguments. So a
//! schema may differ from torch's only where that call still means the same.

use opgen_model::compat::is_same_default;
use opgen_model::{Op, VersionSet};
use opgen_syntax::schema::{Argument, BaseType, Literal, Return, Schema, Type};
use opgen_syntax::{Code, Diagnostic, Fix, Span, listed, plural};

use super::table::{TorchOp, TorchOps};

pub(super) fn check(op: &Op, torch: &TorchOps, version: VersionSet) -> Option<Diagnostic> {
    let is_generated = op.variant(version).is_some_and(|variant| variant.has_adapter());
    let call = Call { ours: &op.schema, takes_symint: op.symint.meets(version), is_generated };
    let Some(theirs) = torch.by_name.get(&op.schema.name) else { return Some(call.unknown(torch)) };
    let (place, what) = call.difference(&theirs.schema()?)?;
    let fault = Diagnostic::new(Code::OfficialSchema, place, format!("in torch {}, {what}", torch.version));
    let cure = Fix { span: op.func_at, replacement: theirs.func.clone(), is_certain: false };
    Some(fault.help(format!("write `{}`", theirs.func)).fix(cure))
}

struct Call<'a> {
    ours: &'a Schema,
    takes_symint: bool,
    is_generated: bool,
}

impl Call<'_> {
    /// The cure is an overload that takes the entry's arguments, of this function or of one with nearly its name.
    fn unknown(&self, torch: &TorchOps) -> Diagnostic {
        let (name, function) = (&self.ours.name, self.ours.base_name());
        let meant = torch.overloads(function).next().map(|_| function).or_else(|| torch.closest(function));
        let overloads: Vec<_> = meant.into_iter().flat_map(|it| torch.overloads(it)).collect();
        let fits = |(_, op): &&(&str, &TorchOp)| op.schema().is_some_and(|it| self.difference(&it).is_none());
        let message = format!("torch {} has no op `{name}`", torch.version);
        let fault = Diagnostic::new(Code::OfficialSchema, self.ours.name_at.0, message);
        match overloads.iter().find(fits) {
            Some((meant, _)) => fault.did_you_mean(name, meant),
            None if overloads.is_empty() => fault.help("narrow the entry's versions, or move it to `custom`"),
            None => fault.help(format!("it has {}", listed(overloads.iter().map(|(name, _)| name)))),
        }
    }

    /// The first difference that matters, with its place in the entry.
    fn difference(&self, theirs: &Schema) -> Option<(Span, String)> {
        let (ours, name) = (self.ours, &theirs.name);
        let of_argument = |(our, their): (&Argument, &Argument)| {
            let is_moved = our.name != their.name && theirs.argument(&our.name).is_some();
            let star = if their.is_out() { "*, " } else { "" };
            let what = || format!("this argument of `{name}` is `{star}{their}`");
            (is_moved || !self.takes(our, their)).then(|| (our.name_at.0, what()))
        };
        let results = |schema: &Schema| -> Vec<_> {
            schema.returns.iter().map(|it| (self.passed(&it.ty), it.is_written())).collect()
        };
        ours.arguments.iter().zip(&theirs.arguments).find_map(of_argument).or_else(|| {
            let what = if ours.arguments.len() != theirs.arguments.len() {
                format!("`{name}` has {}", plural(theirs.arguments.len(), "argument"))
            } else if results(ours) != results(theirs) || are_results_moved(ours, theirs) {
                format!("`{name}` returns `{}`", theirs.results())
            } else {
                return None;
            };
            Some((ours.name_at.0, what))
        })
    }

    fn takes(&self, ours: &Argument, theirs: &Argument) -> bool {
        // C++ sees no mark on a list, and lets a hand-written body write through a const tensor.
        let is_marked_alike = match (ours.is_written(), theirs.is_written()) {
            (true, false) => ours.ty != Type::TENSOR,
            (false, true) => !self.is_generated && !theirs.is_out() && theirs.name != "self",
            _ => ours.is_out() == theirs.is_out(),
        };
        let defaults = plain_default(ours).zip(plain_default(theirs));
        let has_same_default = defaults.is_none_or(|(our, their)| is_same_default(our, their, &theirs.ty));
        self.passed(&ours.ty) == self.passed(&theirs.ty) && is_marked_alike && has_same_default
    }

    /// A type, with only what C++ sees of it.
    fn passed(&self, ty: &Type) -> Type {
        match ty {
            Type::Base(BaseType::SymInt) if !self.takes_symint => Type::Base(BaseType::Int),
            Type::Base(_) => ty.clone(),
            Type::Optional(inner) => Type::Optional(Box::new(self.passed(inner))),
            Type::List(item, size) => {
                Type::List(Box::new(self.passed(item)), size.filter(|_| item.base() == BaseType::Bool))
            }
        }
    }
}

/// Whether a result has the name of another of torch's, or is another argument than torch returns there.
fn are_results_moved(ours: &Schema, theirs: &Schema) -> bool {
    let returned = |schema: &Schema, result: &Return| {
        let sets = &result.alias.as_ref()?.sets;
        schema.arguments.iter().position(|it| it.alias.as_ref().is_some_and(|alias| alias.sets == *sets))
    };
    ours.returns.iter().zip(&theirs.returns).any(|(our, their)| {
        let is_named_as_other = our.name.is_some() && theirs.returns.iter().any(|it| it.name == our.name);
        (is_named_as_other && our.name != their.name)
            || returned(ours, our).zip(returned(theirs, their)).is_some_and(|(our, their)| our != their)
    })
}

/// Other defaults have several spellings, such as `Mean` and `1`.
fn plain_default(argument: &Argument) -> Option<&Literal> {
    argument.default.as_ref().map(|it| &it.0).filter(|it| matches!(it, Literal::Number(_) | Literal::Bool(_)))
}
