//! The statements that make an adapter's outputs.

use std::rc::Rc;

use opgen_model::shape::Expression;
use opgen_model::{Absent, Output, Role};

use super::results::Results;
use crate::cpp::{Init, Names, Spelling, Statement, Value};

/// What outputs take from the op's arguments.
pub(super) struct Anchors<'a> {
    /// An out argument is checked against these for overlap.
    pub inputs: Vec<Value<'a>>,
    /// A new output starts from these.
    pub options: Value<'a>,
}

/// Gathers the statements of all outputs, and the locals that they share.
pub(super) struct Outputs<'a, 'n> {
    names: &'n Names<'n>,
    spelling: &'n Rc<Spelling>,
    anchors: Anchors<'a>,
    sizes: Locals<'a>,
    dtypes: Locals<'a>,
    /// Each set of tensors whose dimension names an output takes, and the local that holds those names.
    name_groups: Vec<(&'a [String], String)>,
    naming: Vec<Statement<'a>>,
    before_kernel: Vec<Statement<'a>>,
    after_kernel: Vec<Statement<'a>>,
}

type Locals<'a> = Vec<(String, &'a Expression)>;

impl<'a, 'n> Outputs<'a, 'n> {
    pub fn new(
        outputs: &'a [Output],
        results: &Results<'a, '_>,
        anchors: Anchors<'a>,
        spelling: &'n Rc<Spelling>,
        names: &'n Names<'n>,
    ) -> Self {
        let (sizes, dtypes, name_groups, naming, before_kernel, after_kernel) = Default::default();
        let mut all = Self {
            names,
            spelling,
            anchors,
            sizes,
            dtypes,
            name_groups,
            naming,
            before_kernel,
            after_kernel,
        };
        all.after_kernel.extend(results.declaration());
        for output in outputs {
            let (making, naming) = (all.making(output), all.dimension_names(output));
            let is_late = matches!(output.role, Role::Value(_));
            if is_late { &mut all.after_kernel } else { &mut all.before_kernel }.extend(making);
            all.after_kernel.extend(results.settle(output).into_iter().chain(naming));
        }
        all
    }

    /// Makes the outputs, runs `launching`, and finishes them.
    pub fn around(self, launching: Vec<Statement<'a>>) -> impl Iterator<Item = Statement<'a>> {
        let locals = self.sizes.iter().chain(&self.dtypes);
        let locals =
            locals.map(|(name, value)| Statement::declare("auto", name, self.value(value))).collect();
        [self.naming, locals, self.before_kernel, launching, self.after_kernel].into_iter().flatten()
    }

    fn value(&self, expression: &'a Expression) -> Value<'a> {
        Value::Written(expression, self.spelling.clone())
    }

    fn making(&mut self, output: &'a Output) -> Vec<Statement<'a>> {
        let (name, when) = (output.name.as_str(), output.role.when());
        let variable = || Value::variable(name);
        let ty = match output.is_list() {
            Some(true) => "std::vector<at::Tensor>",
            None if when.is_none() => "auto",
            Some(false) | None => "at::Tensor",
        };
        let is_declared_first = output.each.is_some() || when.is_some();
        let store = |value| match output.each {
            Some(_) => Statement::Assign(variable().method("emplace_back", []), value),
            None if is_declared_first => Statement::Assign(variable(), value),
            None => Statement::declare(ty, name, value),
        };
        let shape = output.role.shape().map(|(size, dtype, _)| match is_declared_first {
            // A size may only make sense when its tensor exists, and then it is not worked out before.
            true => [self.value(size), self.value(dtype)],
            false => [
                local(&mut self.sizes, "output_size", size, self.names),
                local(&mut self.dtypes, "output_dtype", dtype, self.names),
            ],
        });
        let made = match (&output.role, shape.clone()) {
            (Role::New(new), Some([size, dtype])) => {
                Some(store(self.allocation(size, dtype, new.format.as_ref())))
            }
            (Role::Resized { .. }, Some([size, dtype])) => {
                let inputs = Value::Braces(self.anchors.inputs.clone());
                Some(Statement::call("npu_preparation::check_tensor", [inputs, variable(), dtype, size]))
            }
            (Role::Copy(source), _) => Some(store(Value::call("opgen::cloned", [self.value(&source.from)]))),
            (Role::Value(value), _) if output.each.is_none() && output.is_list() == Some(true) => {
                Some(store(Value::call("opgen::copy_of<at::Tensor>", [self.value(&value.from)])))
            }
            (Role::Value(value), _) => Some(store(self.value(&value.from))),
            (Role::Written | Role::New(_) | Role::Resized { .. }, _) => None,
        };
        let tensor = if output.each.is_some() { variable().method("back", []) } else { variable() };
        let filled =
            output.fill.as_ref().map(|fill| Statement::Run(tensor.method("fill_", [self.value(fill)])));
        let mut body: Vec<_> = made.into_iter().chain(filled).collect();
        if let Some((item, list)) = &output.each {
            body = vec![Statement::Loop { item, list: self.value(list), body }];
        }
        let mut branches = vec![(when.map(|when| self.value(when)), body)];
        if let (Some((.., Some((_, Absent::Empty)))), Some([_, dtype])) = (output.role.shape(), shape) {
            let empty = self.allocation(Value::braces([Value::constant(0)]), dtype, None);
            branches.push((None, vec![Statement::Assign(variable(), empty)]));
        }
        let declared = is_declared_first.then(|| Statement::construct(ty, name, Init::Default));
        declared.into_iter().chain(Statement::choice(branches)).collect()
    }

    fn allocation(&self, size: Value<'a>, dtype: Value<'a>, format: Option<&'a Expression>) -> Value<'a> {
        let options = self.anchors.options.clone().method("dtype", [dtype]);
        match format {
            Some(format) => {
                let keeps = Value::constant(true).labelled("keep_format");
                Value::call(
                    "npu_preparation::apply_tensor_with_format",
                    [size, options, self.value(format), keeps],
                )
            }
            None => Value::call("npu_preparation::apply_tensor_without_format", [size, options]),
        }
    }

    fn dimension_names(&mut self, output: &'a Output) -> Option<Statement<'a>> {
        let (function, source) = match &output.names_from[..] {
            [] => return None,
            [only] => ("at::namedinference::propagate_names", only.clone()),
            several => ("at::namedinference::propagate_names_if_nonempty", self.name_group(several)),
        };
        Some(Statement::call(function, [output.name.as_str(), &source].map(Value::variable)))
    }

    fn name_group(&mut self, tensors: &'a [String]) -> String {
        if let Some((_, names)) = self.name_groups.iter().find(|(group, _)| *group == tensors) {
            return names.clone();
        }
        let suffix =
            if self.name_groups.is_empty() { String::new() } else { format!("_{}", self.name_groups.len()) };
        let [list, names] =
            ["tensor_list", "maybe_names"].map(|stem| self.names.fresh(format!("{stem}{suffix}")));
        self.naming.extend([
            Statement::declare(
                "std::vector<at::Tensor>",
                &list,
                Value::braces(tensors.iter().map(Value::variable)),
            ),
            Statement::declare(
                "auto",
                &names,
                Value::call("op_plugin::utils::compute_names_npu", [Value::variable(&list)]),
            ),
        ]);
        self.name_groups.push((tensors, names.clone()));
        names
    }
}

/// The local that holds `value`, which is added if there is none yet.
fn local<'a>(locals: &mut Locals<'a>, stem: &str, value: &'a Expression, names: &Names<'_>) -> Value<'a> {
    let index = locals.iter().position(|(_, held)| crate::cpp::is_same(held, value)).unwrap_or_else(|| {
        locals.push((names.fresh(format!("{stem}_{}", locals.len())), value));
        locals.len() - 1
    });
    Value::variable(&locals[index].0)
}
