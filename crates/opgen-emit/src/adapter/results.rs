//! The statements that give a `value` or a `return` the strides that Meta has, and memory of its own.

use opgen_model::{Output, Role, Strides};

use crate::context::Selected;
use crate::cpp::{Init, Names, Statement, Value};

pub(super) struct Results<'a, 'n> {
    selected: &'a Selected<'a>,
    names: &'n Names<'n>,
    /// Each result that opgen lays out, with its place.
    all: Vec<(usize, &'a Output, Strides)>,
}

impl<'a, 'n> Results<'a, 'n> {
    pub fn new(selected: &'a Selected<'a>, names: &'n Names<'n>) -> Self {
        let strides = selected.variant.strides(selected.op).into_iter().enumerate();
        let all = strides
            .filter_map(|(place, strides)| Some((place, selected.variant.recipe.result(place)?, strides?)));
        Self { selected, names, all: all.collect() }
    }

    /// Whether a `return` takes its strides from the outputs, which then have to exist.
    pub fn need_outputs(&self) -> bool {
        self.all.iter().any(|(.., strides)| *strides == Strides::Own)
    }

    /// The declaration that must come after the kernel and before the first statement of [`Self::settle`].
    pub fn declaration(&self) -> Option<Statement<'a>> {
        let (open, made): (Vec<_>, Vec<_>) =
            self.all.iter().partition(|(_, output, strides)| output.needs_settling(*strides));
        (!open.is_empty()).then(|| self.declare(made.iter().map(|(_, output, _)| output.name.as_str())))
    }

    pub fn settle(&self, output: &Output) -> Option<Statement<'a>> {
        let (.., strides) = self.all.iter().find(|(_, result, _)| result.name == output.name)?;
        let result = || Value::variable(output.name.as_str());
        output
            .needs_settling(*strides)
            .then(|| self.settling(output, result(), (*strides == Strides::Own).then(result)))
    }

    /// Returns `value` in the place of the outputs.
    pub fn returning(&self, value: Value<'a>) -> Vec<Statement<'a>> {
        if self.all.is_empty() {
            return vec![Statement::Return(Some(value))];
        }
        let (name, Selected { op, signature, .. }) = (self.names.fresh("returned"), self.selected);
        let local = || Value::variable(&name);
        let mut body = vec![Statement::declare(&signature.returns, &name, value), self.declare([])];
        for (place, output, strides) in &self.all {
            let like = (*strides == Strides::Own).then(|| match &output.role {
                Role::Value(value) => Value::guarded(&value.from),
                _ => Value::variable(output.name.as_str()),
            });
            body.push(match op.schema.returns.len() {
                1 => self.settling(output, local(), like),
                _ => self.settling(output, Value::call(format!("std::get<{place}>"), [local()]), like),
            });
        }
        body.push(Statement::Return(Some(local())));
        body
    }

    /// Declares the object that keeps results from sharing memory with an argument or with one of `made`.
    fn declare(&self, made: impl IntoIterator<Item = &'a str>) -> Statement<'a> {
        let tensors = self.selected.op.schema.arguments.iter().filter(|argument| argument.ty.holds_tensors());
        let taken = tensors.map(|argument| argument.name.as_str()).chain(made).map(Value::variable);
        Statement::construct("opgen::Results", self.local(), Init::Items(taken.collect()))
    }

    fn settling(&self, output: &Output, result: Value<'a>, like: Option<Value<'a>>) -> Statement<'a> {
        let method = if output.is_on_cpu { "settle_on_cpu" } else { "settle" };
        Statement::Run(Value::Variable(self.local()).method(method, [result].into_iter().chain(like)))
    }

    fn local(&self) -> String {
        self.names.fresh("results")
    }
}
