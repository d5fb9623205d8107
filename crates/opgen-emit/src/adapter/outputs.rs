//! The steps that make an adapter's outputs.

use opgen_model::shape::Expression;
use opgen_model::{Absent, Output, Role};
use serde::Serialize;

use super::results::Results;
use super::steps::{NameGroup, Step};
use crate::cpp::{self, Names, Spelling};

/// Gathers the steps of all outputs, and the locals that they share.
pub(super) struct Outputs<'a, 'n> {
    names: &'n Names<'n>,
    spelling: &'n Spelling,
    pub sizes: Vec<(String, String)>,
    pub dtypes: Vec<(String, String)>,
    pub name_groups: Vec<NameGroup>,
    pub views: Vec<OutputView<'a>>,
    pub before_kernel: Vec<Step<'a>>,
    pub after_kernel: Vec<Step<'a>>,
}

#[derive(Default, Serialize)]
pub(super) struct OutputView<'a> {
    name: &'a str,
    /// `new`, `resized` or `written`.
    role: &'static str,
    size: String,
    dtype: String,
    when: Option<String>,
    empty_if_absent: bool,
    fill: Option<String>,
    /// The one tensor whose dimension names it takes, or the `names` of a group.
    names_from: Option<&'a str>,
    name_group: Option<String>,
}

impl<'a, 'n> Outputs<'a, 'n> {
    pub fn new(
        outputs: &'a [Output],
        results: &Results<'a, '_>,
        spelling: &'n Spelling,
        names: &'n Names<'n>,
    ) -> Self {
        let (sizes, dtypes, name_groups, views, before_kernel, after_kernel) = Default::default();
        let mut all =
            Self { names, spelling, sizes, dtypes, name_groups, views, before_kernel, after_kernel };
        all.after_kernel.extend(results.declaration());
        for output in outputs {
            let view = all.view(output);
            let steps = all.steps(output, &view);
            let is_late = matches!(output.role, Role::Value(_));
            if is_late { &mut all.after_kernel } else { &mut all.before_kernel }.extend(steps);
            all.after_kernel.extend(results.settle(output).into_iter().chain(view.naming()));
            all.views.push(view);
        }
        all
    }

    fn print(&self, expression: &Expression) -> String {
        cpp::concrete(expression, self.spelling)
    }

    fn view(&mut self, output: &'a Output) -> OutputView<'a> {
        let mut view = OutputView {
            name: &output.name,
            role: match output.role {
                Role::New(_) | Role::Copy(_) | Role::Value(_) => "new",
                Role::Resized { .. } => "resized",
                Role::Written => "written",
            },
            when: output.role.when().map(|when| self.print(when)),
            fill: output.fill.as_ref().map(|fill| self.print(fill)),
            ..OutputView::default()
        };
        if let Some((size, dtype, presence)) = output.role.shape() {
            (view.size, view.dtype) = (self.print(size), self.print(dtype));
            view.empty_if_absent = matches!(presence, Some((_, Absent::Empty)));
            // A size may only make sense when its tensor exists, and then it is not worked out before.
            if view.when.is_none() && output.each.is_none() {
                view.size = local(&mut self.sizes, "output_size", view.size, self.names);
                view.dtype = local(&mut self.dtypes, "output_dtype", view.dtype, self.names);
            }
        }
        match &output.names_from[..] {
            [] => {}
            [only] => view.names_from = Some(only),
            several => view.name_group = Some(self.name_group(several.join(", "))),
        }
        view
    }

    fn steps(&self, output: &'a Output, view: &OutputView<'a>) -> Vec<Step<'a>> {
        let name = view.name;
        let ty = match output.is_list() {
            Some(true) => "std::vector<at::Tensor>",
            None if view.when.is_none() => "auto",
            Some(false) | None => "at::Tensor",
        };
        let (target, tensor) = match (&output.each, &view.when) {
            (Some(_), _) => (format!("{name}.emplace_back()"), format!("{name}.back()")),
            (None, Some(_)) => (name.to_owned(), name.to_owned()),
            (None, None) => (format!("{ty} {name}"), name.to_owned()),
        };
        let (size, dtype) = (view.size.clone(), view.dtype.clone());
        let made = match &output.role {
            Role::New(new) => Some(Step::Allocate {
                target,
                size,
                dtype,
                format: new.format.as_ref().map(|format| self.print(format)),
            }),
            Role::Copy(source) => {
                Some(Step::statement(format!("{target} = opgen::cloned({});", self.print(&source.from))))
            }
            Role::Value(value) if output.each.is_none() && output.is_list() == Some(true) => {
                Some(Step::statement(format!(
                    "{target} = opgen::copy_of<at::Tensor>({});",
                    self.print(&value.from)
                )))
            }
            Role::Value(value) => Some(Step::statement(format!("{target} = {};", self.print(&value.from)))),
            Role::Resized { .. } => Some(Step::Resize { name, size, dtype }),
            Role::Written => None,
        };
        let filled = view.fill.as_ref().map(|fill| Step::statement(format!("{tensor}.fill_({fill});")));
        let mut steps: Vec<Step<'a>> = made.into_iter().chain(filled).collect();
        if let Some((item, list)) = &output.each {
            steps = vec![Step::block(
                format!("for ([[maybe_unused]] const auto& {item} : {}) {{", self.print(list)),
                steps,
            )];
        }
        let mut branches = vec![(view.when.clone(), steps)];
        if view.empty_if_absent {
            let (target, size, dtype) = (name.to_owned(), "{0}".to_owned(), view.dtype.clone());
            branches.push((None, vec![Step::Allocate { target, size, dtype, format: None }]));
        }
        let declared =
            (output.each.is_some() || view.when.is_some()).then(|| Step::statement(format!("{ty} {name};")));
        declared.into_iter().chain(Step::choice(branches)).collect()
    }

    fn name_group(&mut self, tensors: String) -> String {
        if let Some(group) = self.name_groups.iter().find(|group| group.tensors == tensors) {
            return group.names.clone();
        }
        let suffix =
            if self.name_groups.is_empty() { String::new() } else { format!("_{}", self.name_groups.len()) };
        let [list, names] =
            ["tensor_list", "maybe_names"].map(|stem| self.names.fresh(format!("{stem}{suffix}")));
        self.name_groups.push(NameGroup { list, tensors, names: names.clone() });
        names
    }
}

impl OutputView<'_> {
    fn naming<'s>(&self) -> Option<Step<'s>> {
        let (function, source) = match (self.names_from, &self.name_group) {
            (Some(tensor), _) => ("propagate_names", tensor),
            (None, group) => ("propagate_names_if_nonempty", group.as_deref()?),
        };
        Some(Step::statement(format!("at::namedinference::{function}({}, {source});", self.name)))
    }
}

/// The local that holds `value`, which is added if there is none yet.
fn local(locals: &mut Vec<(String, String)>, stem: &str, value: String, names: &Names<'_>) -> String {
    let index = locals.iter().position(|(_, held)| *held == value).unwrap_or_else(|| {
        locals.push((names.fresh(format!("{stem}_{}", locals.len())), value));
        locals.len() - 1
    });
    locals[index].0.clone()
}
