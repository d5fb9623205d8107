//! The statements that make an adapter's outputs.

use std::rc::Rc;

use opgen_model::shape::{Builtin, Expression, Term, TermKind};
use opgen_model::{Absent, Output, Role};
use opgen_syntax::expr::ExprKind;

use super::results::Results;
use crate::cpp::{self, Init, Names, Spelling, Statement, Value};

/// What outputs take from the op's arguments.
pub(super) struct Anchors<'a> {
    /// An out argument is checked against these for overlap.
    pub inputs: Vec<Value<'a>>,
    /// A new output starts from these.
    pub options: Value<'a>,
    /// The argument from which the options are taken.
    pub first: Option<&'a str>,
}

#[derive(Clone, Copy)]
enum Part {
    Size,
    Dtype,
}

/// The locals that the statements of all outputs share.
struct Outputs<'a, 'n> {
    names: &'n Names<'n>,
    spelling: &'n Rc<Spelling>,
    anchors: Anchors<'a>,
    /// The locals that hold sizes, and those that hold dtypes.
    locals: [Vec<(String, &'a Expression)>; 2],
    /// Each set of tensors whose dimension names an output takes, and the local that holds those names.
    name_groups: Vec<(&'a [String], String)>,
    naming: Vec<Statement<'a>>,
}

/// Makes the outputs, runs `launching`, and finishes them.
pub(super) fn around<'a>(
    launching: Vec<Statement<'a>>,
    outputs: &'a [Output],
    results: &Results<'a, '_>,
    anchors: Anchors<'a>,
    spelling: &Rc<Spelling>,
    names: &Names<'_>,
) -> Vec<Statement<'a>> {
    let (locals, name_groups, naming) = Default::default();
    let mut all = Outputs { names, spelling, anchors, locals, name_groups, naming };
    let (late, early): (Vec<_>, Vec<_>) =
        outputs.iter().partition(|output| matches!(output.role, Role::Value(_)));
    let mut body = all.groups(&early, |_| None);
    body.extend(launching.into_iter().chain(results.declaration()));
    body.extend(early.iter().filter_map(|output| results.settle(output)));
    body.extend(all.groups(&late, |output| results.settle(output)));
    body.extend(outputs.iter().filter_map(|output| all.dimension_names(output)));
    let locals =
        all.locals.iter().flatten().map(|(name, value)| Statement::declare("auto", name, all.value(value)));
    all.naming.iter().cloned().chain(locals).chain(body).collect()
}

impl<'a> Outputs<'a, '_> {
    fn value(&self, expression: &'a Expression) -> Value<'a> {
        Value::Written(expression, self.spelling.clone())
    }

    /// Neighbours with the same condition share an `if`. What `finish` gives follows the making of each.
    fn groups(
        &mut self,
        outputs: &[&'a Output],
        finish: impl Fn(&Output) -> Option<Statement<'a>>,
    ) -> Vec<Statement<'a>> {
        let mut body = Vec::new();
        for group in outputs.chunk_by(|one, next| cpp::share_condition(one, next)) {
            let (mut present, mut absent) = (Vec::new(), Vec::new());
            for output in group {
                if is_declared_first(output) {
                    body.push(Statement::construct(type_of(output), output.name.as_str(), Init::Default));
                }
                present.extend(self.making(output).into_iter().chain(finish(output)));
                if let Some((_, dtype, Some((_, Absent::Empty)))) = output.role.shape() {
                    let empty = allocation(
                        output,
                        Value::braces([Value::constant(0)]),
                        self.options(output, dtype),
                        None,
                    );
                    absent.push(Statement::Assign(Value::variable(output.name.as_str()), empty));
                }
            }
            let mut branches = vec![(group[0].role.when().map(|when| self.value(when)), present)];
            branches.extend((!absent.is_empty()).then_some((None, absent)));
            body.extend(Statement::choice(branches));
        }
        body
    }

    fn making(&mut self, output: &'a Output) -> Vec<Statement<'a>> {
        let variable = || Value::variable(output.name.as_str());
        let store = |value| match output.each {
            Some(_) => Statement::Run(variable().method("push_back", [value])),
            None if is_declared_first(output) => Statement::Assign(variable(), value),
            None => Statement::declare(type_of(output), output.name.as_str(), value),
        };
        let made = match &output.role {
            Role::New(new) => {
                let (size, options) =
                    (self.part(output, Part::Size, &new.size), self.options(output, &new.dtype));
                Some(store(allocation(
                    output,
                    size,
                    options,
                    new.format.as_ref().map(|format| self.value(format)),
                )))
            }
            Role::Resized { size, dtype } => {
                let (size, dtype) =
                    (self.part(output, Part::Size, size), self.part(output, Part::Dtype, dtype));
                let inputs = Value::Braces(self.anchors.inputs.clone());
                Some(Statement::call("npu_preparation::check_tensor", [inputs, variable(), dtype, size]))
            }
            Role::Copy(source) => Some(store(Value::call("opgen::cloned", [self.value(&source.from)]))),
            Role::Value(value) if output.is_on_cpu => {
                Some(store(Value::call("opgen::on_cpu", [self.value(&value.from)])))
            }
            Role::Value(value) if output.each.is_none() && output.is_list() == Some(true) => {
                Some(store(Value::call("opgen::copy_of<at::Tensor>", [self.value(&value.from)])))
            }
            Role::Value(value) => Some(store(self.value(&value.from))),
            Role::Written => None,
        };
        let tensor = if output.each.is_some() { variable().method("back", []) } else { variable() };
        let filled =
            output.fill.as_ref().map(|fill| Statement::Run(tensor.method("fill_", [self.value(fill)])));
        let body: Vec<_> = made.into_iter().chain(filled).collect();
        match &output.each {
            Some((item, list)) => vec![Statement::Loop { item, list: self.value(list), body }],
            None => body,
        }
    }

    /// An output's size or dtype, in a local where it takes work. op-plugin's generator gives each a numbered one.
    fn part(&mut self, output: &Output, part: Part, value: &'a Expression) -> Value<'a> {
        let has_parity = self.spelling.has_parity;
        let is_at_hand = value.meaning().is_ok_and(|term| {
            matches!(term.kind, TermKind::Variable(_) | TermKind::Dtype(_)) || asked_tensor(term).is_some()
        });
        // `auto` cannot hold braces whose items differ in type, and opgen does not know the types of these.
        let is_untyped = matches!(value, Expression::Foreign(cpp, _) if matches!(cpp.syntax.kind, ExprKind::Braces(None, _)));
        // A size may only make sense when its tensor exists, so it is not worked out in advance.
        if is_declared_first(output) || ((is_at_hand || is_untyped) && !has_parity) {
            return self.value(value);
        }
        let (word, locals) = (["size", "dtype"][part as usize], &mut self.locals[part as usize]);
        let index = locals.iter().position(|(_, held)| cpp::is_same(held, value)).unwrap_or(locals.len());
        if index == locals.len() {
            let name =
                if has_parity { format!("output_{word}_{index}") } else { format!("{}_{word}", output.name) };
            locals.push((self.names.fresh(name), value));
        }
        Value::variable(&locals[index].0)
    }

    fn options(&mut self, output: &Output, dtype: &'a Expression) -> Value<'a> {
        let (options, source) = (self.anchors.options.clone(), dtype.meaning().ok().and_then(asked_tensor));
        match !self.spelling.has_parity && source.is_some() && source == self.anchors.first {
            true => options,
            false => options.method("dtype", [self.part(output, Part::Dtype, dtype)]),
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

fn is_declared_first(output: &Output) -> bool {
    output.each.is_some() || output.role.when().is_some()
}

fn type_of(output: &Output) -> &'static str {
    match output.is_list() {
        Some(true) => "std::vector<at::Tensor>",
        None if output.role.when().is_none() => "auto",
        Some(false) | None => "at::Tensor",
    }
}

/// The variable, if the term is no more than that tensor's size or dtype.
fn asked_tensor(term: &Term) -> Option<&str> {
    let TermKind::Apply(Builtin::Sizes | Builtin::ScalarType, tensor) = &term.kind else { return None };
    if let TermKind::Variable(name) = &tensor[0].kind { Some(name) } else { None }
}

fn allocation<'a>(
    output: &Output,
    size: Value<'a>,
    options: Value<'a>,
    format: Option<Value<'a>>,
) -> Value<'a> {
    let keeps = Value::constant(true).labelled("keep_format");
    match format {
        Some(format) => {
            Value::call("npu_preparation::apply_tensor_with_format", [size, options, format, keeps])
        }
        None if output.is_on_cpu => {
            Value::call("at::empty", [size, options.method("device", [Value::constant("at::kCPU")])])
        }
        None => Value::call("npu_preparation::apply_tensor_without_format", [size, options]),
    }
}
