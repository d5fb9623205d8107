//! The steps that give a `value` or a `return` the strides that Meta has, and memory of its own.

use opgen_model::{Output, Role, Strides};

use super::steps::Step;
use crate::context::Selected;
use crate::cpp::{self, Names, Spelling};
use crate::printing::joined;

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

    /// What has to come between the kernel and the first step of [`Self::settle`].
    pub fn declaration(&self) -> Option<Step<'a>> {
        let (open, made): (Vec<_>, Vec<_>) =
            self.all.iter().partition(|(_, output, strides)| output.needs_settling(*strides));
        (!open.is_empty()).then(|| self.declare(made.iter().map(|(_, output, _)| output.name.as_str())))
    }

    pub fn settle(&self, output: &Output) -> Option<Step<'a>> {
        let (.., strides) = self.all.iter().find(|(_, result, _)| result.name == output.name)?;
        let like = (*strides == Strides::Own).then(|| output.name.to_string());
        output.needs_settling(*strides).then(|| self.settling(&output.name, like))
    }

    /// Returns `value` in the place of the outputs.
    pub fn returning(&self, value: String) -> Vec<Step<'a>> {
        if self.all.is_empty() {
            return vec![Step::Return { value: Some(value) }];
        }
        let (local, Selected { op, signature, .. }) = (self.names.fresh("returned"), self.selected);
        let mut steps =
            vec![Step::statement(format!("{} {local} = {value};", signature.returns)), self.declare([])];
        for (place, output, strides) in &self.all {
            let like = (*strides == Strides::Own).then(|| match &output.role {
                Role::Value(value) => cpp::concrete(&value.from, &Spelling::guarded()),
                _ => output.name.to_string(),
            });
            steps.push(match op.schema.returns.len() {
                1 => self.settling(&local, like),
                _ => self.settling(&format!("std::get<{place}>({local})"), like),
            });
        }
        steps.push(Step::Return { value: Some(local) });
        steps
    }

    /// No result may share memory with an argument, or with one of `made`.
    fn declare(&self, made: impl IntoIterator<Item = &'a str>) -> Step<'a> {
        let tensors = self.selected.op.schema.arguments.iter().filter(|argument| argument.ty.holds_tensors());
        let taken = joined(tensors.map(|argument| argument.name.as_str()).chain(made), str::to_owned);
        Step::statement(format!("opgen::Results {}{{{taken}}};", self.local()))
    }

    fn settling(&self, result: &str, like: Option<String>) -> Step<'a> {
        let like = like.map(|like| format!(", {like}")).unwrap_or_default();
        Step::statement(format!("{}.settle({result}{like});", self.local()))
    }

    fn local(&self) -> String {
        self.names.fresh("results")
    }
}
