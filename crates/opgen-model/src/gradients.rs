//! Which of the tensors that an op gives have gradients, and the names by which formulas read those.

use opgen_syntax::expr::ExprKind;
use opgen_syntax::schema::{Argument, Schema, Type};

use crate::shape::Cpp;
use crate::{Derivative, Formula};

/// A result that holds tensors, or an argument that the op writes and does not return.
#[derive(Debug)]
pub struct Outcome<'a> {
    pub origin: Origin<'a>,
    pub ty: &'a Type,
    /// It is `grad_NAME`, unless the tensor has no name or that name means something else.
    pub gradient_name: Option<String>,
    pub flow: Flow<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Origin<'a> {
    /// Its place among the schema's results.
    Result(usize),
    Written(&'a Argument),
}

/// What becomes of the gradient of an [`Outcome`].
#[derive(Clone, Copy, Debug)]
pub enum Flow<'a> {
    /// The formulas take it, under this condition if there is one.
    Taken(Option<&'a Cpp>),
    /// It has none.
    Constant,
    /// It may have one that no formula takes, so backward has to raise.
    Refused,
}

impl Outcome<'_> {
    pub fn is_taken(&self) -> bool {
        matches!(self.flow, Flow::Taken(_))
    }

    pub fn is_list(&self) -> bool {
        self.ty.required().element().is_some()
    }
}

/// The arguments that an op writes and does not return.
pub(crate) fn written_only(schema: &Schema) -> impl Iterator<Item = &Argument> {
    let is_returned = |argument: &Argument| {
        let mut returned = schema.returns.iter().filter_map(|result| schema.aliased_by(result));
        returned.any(|other| other.name == argument.name)
    };
    (schema.arguments.iter()).filter(move |argument| {
        argument.is_written() && argument.ty.holds_tensors() && !is_returned(argument)
    })
}

impl Derivative {
    /// Results come first. `schema` is the op's own, which the entry's may lag behind.
    pub fn outcomes<'a>(&'a self, schema: &'a Schema) -> Vec<Outcome<'a>> {
        let results = (schema.returns.iter().enumerate())
            .map(|(place, result)| (Origin::Result(place), &result.ty, result.name.as_deref()));
        let written = written_only(schema).map(|argument| {
            let is_free = schema.returns.iter().all(|result| result.name.as_ref() != Some(&argument.name));
            (Origin::Written(argument), &argument.ty, is_free.then_some(argument.name.as_str()))
        });
        let mut flags = self.differentiable.iter().flatten();
        let all: Vec<_> = (results.chain(written))
            .map(|(origin, ty, name)| {
                let gradient_name = (name.map(|name| format!("grad_{name}")))
                    .filter(|name| !Formula::reads_argument(schema, name) && !Formula::is_autograds(name));
                (origin, ty, gradient_name, flags.next())
            })
            .filter(|(_, ty, ..)| ty.holds_tensors())
            .collect();

        let is_named = |name: &Option<String>| name.as_deref().is_some_and(|name| self.mentions(name));
        // As in PyTorch, formulas that read only `grad` leave just the first result a gradient.
        let only_first = self.mentions("grad")
            && !self.mentions("grads")
            && !all.iter().any(|(_, _, name, _)| is_named(name));
        let has_results = all.iter().any(|(origin, ..)| matches!(origin, Origin::Result(_)));
        let in_grads = |place| if only_first { place == 0 } else { self.mentions("grads") };
        let outcome = |(place, (origin, ty, gradient_name, flag)): (usize, (_, _, _, Option<&'a Cpp>))| {
            let flow = match (flag, origin) {
                (Some(flag), _) if flag.text.as_str() == "false" => Flow::Constant,
                (Some(flag), _) => Flow::Taken(Some(flag).filter(|flag| flag.text.as_str() != "true")),
                (None, Origin::Result(_)) if only_first && place > 0 => Flow::Constant,
                (None, Origin::Result(_)) => Flow::Taken(None),
                (None, Origin::Written(argument)) if self.buffers.contains(&argument.name) => Flow::Constant,
                (None, Origin::Written(_))
                    if is_named(&gradient_name) || (!has_results && in_grads(place)) =>
                {
                    Flow::Taken(None)
                }
                (None, Origin::Written(_)) => Flow::Refused,
            };
            Outcome { origin, ty, gradient_name, flow }
        };
        all.iter().cloned().enumerate().map(outcome).collect()
    }

    fn mentions(&self, name: &str) -> bool {
        self.formulas.iter().filter_map(|formula| formula.gradient.as_ref()).any(|cpp| cpp.mentions(name) > 0)
    }
}

impl Cpp {
    /// How often it may read `name`. What a lambda reads cannot be seen, so any such word in one counts.
    pub fn mentions(&self, name: &str) -> usize {
        let mut count = 0;
        self.syntax.walk(&mut |part| match &part.kind {
            ExprKind::Name(read) => count += usize::from(read == name),
            ExprKind::Opaque => {
                let words =
                    self.text[part.range.clone()].split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                count += words.filter(|word| *word == name).count();
            }
            _ => {}
        });
        count
    }
}
