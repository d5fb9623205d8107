//! One op's autograd kernel: what it saves for which gradients, and the names that each formula sees.

use opgen_model::shape::Cpp;
use opgen_model::{Derivative, Flow, Formula, Origin, Outcome};
use opgen_syntax::expr::ExprKind;
use opgen_syntax::schema::{Argument, Schema, Type};
use serde::Serialize;

use super::{formula, kernel_signature};
use crate::Result;
use crate::context::Selected;
use crate::cpp::{self, Names, Signature, Style};
use crate::fold::{Language, fold};
use crate::output::Build;
use crate::printing::joined;

/// The methods that `opgen::Geometry` answers without the tensor.
const GEOMETRY: [&str; 12] = [
    "sizes",
    "sym_sizes",
    "size",
    "sym_size",
    "numel",
    "sym_numel",
    "dim",
    "scalar_type",
    "dtype",
    "device",
    "options",
    "defined",
];

#[derive(Serialize)]
struct View<'a> {
    /// `namespace::name`, and the overload.
    op: String,
    overload: &'a str,
    returns: &'a str,
    name: &'a str,
    parameters: &'a str,
    arguments: &'a str,
    locals: &'a Locals,
    /// The arguments that hold tensors, each with its name and its roles.
    tensors: String,
    /// The locals, with their values, that are saved before the op runs. `saved_results` are saved after it.
    saved_inputs: Vec<(String, String)>,
    saved_results: Vec<(String, String)>,
    /// The calls that tell `Backward` of each outcome.
    outcomes: Vec<String>,
    formulas: Vec<FormulaView>,
}

/// The names of the kernel's own variables.
#[derive(Serialize)]
struct Locals {
    handle: String,
    backward: String,
    results: String,
    step: String,
}

#[derive(Serialize)]
struct FormulaView {
    /// The arguments' names, as string literals.
    targets: String,
    /// The names that the formula reads, and their values.
    bindings: Vec<(String, String)>,
    text: String,
}

/// An argument or a result, which formulas can read only if it is saved.
struct Value<'a> {
    names: Vec<String>,
    /// The C++ expression that gives the value in the kernel.
    source: String,
    ty: &'a Type,
}

pub(super) fn signature(selected: &Selected<'_>) -> Signature {
    kernel_signature(selected, "autograd", Style::DISPATCHER)
}

pub(super) fn render(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Option<String>> {
    let Some(derivative) = selected.derivative else { return Ok(None) };
    let (schema, signature) = (&selected.op.schema, signature(selected));
    let results = schema.returns.iter().filter_map(|result| result.name.as_deref());
    let names = Names::new(schema.declared().map(|(name, _)| name).chain(results));
    let [handle, backward, results, step] =
        ["op", "backward", "results", "step"].map(|name| names.fresh(name));
    let locals = Locals { handle, backward, results, step };
    let is_op = |name: &str| build.ops.iter().any(|other| other.op.schema.base_name() == name);
    let formula = |formula: &'_ Formula, cpp| FormulaView {
        targets: quoted(&formula.arguments),
        bindings: Vec::new(),
        text: formula::text(derivative, cpp, is_op),
    };
    let mut kernel = Kernel { schema, names: &names, locals: &locals, formulas: Vec::new() };
    kernel.formulas = (derivative.formulas.iter())
        .filter_map(|own| own.gradient.as_ref().map(|cpp| (own, cpp, formula(own, cpp))))
        .collect();
    let mut outcomes = derivative.outcomes(schema);
    outcomes.retain(|outcome| !matches!(outcome.flow, Flow::Refused));
    let tensors = schema.arguments.iter().filter(|argument| argument.ty.holds_tensors());
    kernel.bind_gradients(&outcomes);
    let view = View {
        op: format!("{}::{}", build.layout.namespace(), schema.base_name()),
        overload: schema.overload().unwrap_or_default(),
        returns: &signature.returns,
        name: &signature.name,
        parameters: &signature.parameters,
        arguments: &signature.arguments,
        locals: &locals,
        tensors: joined(tensors, |argument| input(argument, derivative)),
        saved_inputs: kernel.arguments().iter().flat_map(|value| kernel.save(value)).collect(),
        saved_results: kernel.results().iter().flat_map(|value| kernel.save(value)).collect(),
        outcomes: outcomes.iter().map(|outcome| kernel.announce(derivative, outcome)).collect(),
        formulas: kernel.formulas.into_iter().map(|(.., view)| view).collect(),
    };
    Ok(Some(fold(&build.render("extension/autograd_kernel.cpp.j2", &view)?, Language::Cpp)))
}

fn quoted<'a>(names: impl IntoIterator<Item = &'a String>) -> String {
    joined(names, |name| cpp::string(name))
}

fn input(argument: &Argument, derivative: &Derivative) -> String {
    let excludes =
        |formula: &Formula| formula.gradient.is_none() && formula.arguments.contains(&argument.name);
    let roles = match (argument.is_written(), derivative.formulas.iter().any(excludes)) {
        (false, false) => "",
        (true, false) => ", opgen::kWritten",
        (false, true) => ", opgen::kNonDifferentiable",
        (true, true) => ", opgen::kWritten | opgen::kNonDifferentiable",
    };
    format!("{{\"{0}\", {0}{roles}}}", argument.name)
}

/// Whether a formula asks of the tensor `name` only what `opgen::Geometry` can answer.
fn reads_only_geometry(cpp: &Cpp, name: &str) -> bool {
    let mut questions = 0;
    cpp.syntax.walk(&mut |part| {
        if let ExprKind::Member { object, name: method, arrow: false, .. } = &part.kind {
            questions += usize::from(object.as_name() == Some(name) && GEOMETRY.contains(&method.as_str()));
        }
    });
    questions == cpp.mentions(name)
}

struct Kernel<'a> {
    schema: &'a Schema,
    names: &'a Names<'a>,
    locals: &'a Locals,
    /// The formulas that give gradients.
    formulas: Vec<(&'a Formula, &'a Cpp, FormulaView)>,
}

impl<'a> Kernel<'a> {
    fn arguments(&self) -> Vec<Value<'a>> {
        let value = |argument: &'a Argument| {
            let has_alias = argument.name == "self" && self.schema.argument("original_self").is_none();
            let names =
                [argument.name.clone()].into_iter().chain(has_alias.then(|| "original_self".to_owned()));
            Value { names: names.collect(), source: argument.name.clone(), ty: &argument.ty }
        };
        let arguments = self.schema.arguments.iter();
        arguments.filter(|argument| Formula::reads_argument(self.schema, &argument.name)).map(value).collect()
    }

    fn results(&self) -> Vec<Value<'a>> {
        let is_single = self.schema.returns.len() == 1;
        let results = self.schema.returns.iter().enumerate().map(|(place, result)| {
            let numbered = if is_single { "result".to_owned() } else { format!("result{place}") };
            let mut names: Vec<String> = result.name.iter().cloned().chain([numbered]).collect();
            names.dedup();
            names.retain(|name| self.schema.argument(name).is_none() && !Formula::is_autograds(name));
            Value { names, source: self.result(place), ty: &result.ty }
        });
        results.collect()
    }

    fn result(&self, place: usize) -> String {
        match self.schema.returns.len() {
            1 => self.locals.results.clone(),
            _ => format!("std::get<{place}>({})", self.locals.results),
        }
    }

    /// The locals that keep as much of `value` as the formulas read. Each formula is given the one that it needs.
    fn save(&mut self, value: &Value<'_>) -> Vec<(String, String)> {
        let Some(stem) = value.names.first() else { return Vec::new() };
        let Locals { backward, step, .. } = self.locals;
        let (mut geometry, mut whole, mut readers) = (None, None, Vec::new());
        for (formula, cpp, view) in &mut self.formulas {
            for name in value.names.iter().filter(|name| cpp.mentions(name) > 0) {
                let restored = if *value.ty == Type::TENSOR && reads_only_geometry(cpp, name) {
                    geometry.insert(self.names.fresh(format!("geometry_of_{stem}"))).clone()
                } else {
                    readers.push(*formula);
                    format!("{}({step})", whole.insert(self.names.fresh(format!("saved_{stem}"))))
                };
                view.bindings.push((name.clone(), restored));
            }
        }
        readers.dedup_by(|one, other| std::ptr::eq(*one, *other));
        let targets: Vec<&String> = readers.iter().flat_map(|formula| &formula.arguments).collect();
        // A call can be recorded for the sake of an argument with no formula, such as one that it overwrites.
        let may_go_unread = (self.schema.arguments.iter())
            .any(|argument| argument.ty.holds_tensors() && !targets.contains(&&argument.name));
        let source = match value.ty.holds_tensors() && may_go_unread {
            true => format!("{backward}.if_needed({}, {})", value.source, quoted(targets)),
            false => value.source.clone(),
        };
        let geometry = geometry.map(|local| (local, format!("{backward}.measure({})", value.source)));
        let mut saved = format!("{backward}.save({source})");
        if value.ty.is_optional() && value.ty.required().element() == Some(&Type::TENSOR) {
            saved = format!("opgen::with_presence({saved}, {backward}.save({}.has_value()))", value.source);
        }
        geometry.into_iter().chain(whole.map(|local| (local, saved))).collect()
    }

    /// Gives each formula the gradients that it reads. `outcomes` are those that `Backward` is told of, and `Step`
    /// knows them by their places.
    fn bind_gradients(&mut self, outcomes: &[Outcome<'_>]) {
        let step = &self.locals.step;
        let taken = || outcomes.iter().enumerate().filter(|(_, outcome)| outcome.is_taken());
        let read = |is_list, places: &str| match is_list {
            true => format!("{step}.grads({{{places}}})"),
            false => format!("{step}.grad({places})"),
        };
        let all = joined(taken(), |(place, _)| place.to_string());
        let mut given = vec![("grad".to_owned(), read(false, &all)), ("grads".to_owned(), read(true, &all))];
        given.extend(taken().filter_map(|(place, outcome)| {
            Some((outcome.gradient_name.clone()?, read(outcome.is_list(), &place.to_string())))
        }));
        // Nothing saved is overwritten, so a formula may always assume that it is still needed.
        given.push(("retain_variables".to_owned(), "true".to_owned()));
        let values: Vec<String> =
            self.arguments().into_iter().chain(self.results()).flat_map(|value| value.names).collect();
        given.retain(|(name, _)| !values.contains(name));
        for (_, cpp, view) in &mut self.formulas {
            let mask = ("grad_input_mask".to_owned(), format!("{step}.mask({})", view.targets));
            view.bindings
                .extend(given.iter().cloned().chain([mask]).filter(|(name, _)| cpp.mentions(name) > 0));
        }
    }

    fn announce(&self, derivative: &Derivative, outcome: &Outcome<'_>) -> String {
        let condition = match outcome.flow {
            Flow::Taken(None) => String::new(),
            Flow::Taken(Some(condition)) => format!(", {}", formula::text(derivative, condition, |_| false)),
            Flow::Constant | Flow::Refused => ", /*is_differentiable=*/false".to_owned(),
        };
        match outcome.origin {
            Origin::Result(place) => format!("add_result({place}, {}{condition})", self.result(place)),
            Origin::Written(argument) => format!("add_written({}{condition})", argument.name),
        }
    }
}
