//! Autograd kernels from `derivatives.yaml`. Each redispatches, so that fake tensors reach Meta, and
//! its formulas call ops through the dispatcher, so that backward can be traced and differentiated.

use std::collections::{BTreeMap, HashSet};

use opgen_model::{Derivative, Formula};
use opgen_syntax::schema::{BaseType, Schema, Type};
use serde::Serialize;

use super::formula::{self, Use};
use super::{kernel_signature, library, parts};
use crate::context::Selected;
use crate::cpp::{self, Names, Signature, Style};
use crate::fold::{Language, fold};
use crate::output::{Build, Layout, Output, Shares};
use crate::printing::joined;
use crate::{File, Result};

pub(super) const OUTPUT: Output = Output { part: Some("backward"), files, excerpts };

const NAME: &str = "autograd.cpp";

#[derive(Serialize)]
struct FileView<'a> {
    namespace: &'a str,
    cpp_namespace: &'a str,
    /// A fork's ops that are built on their own have a namespace to themselves, and no `bind`.
    is_package: bool,
    /// The ops that formulas call.
    stubs: Vec<Stub<'a>>,
    kernels: Vec<String>,
    /// In each namespace: an op's name, the dispatch key, and the kernel.
    libraries: BTreeMap<&'a str, Vec<(&'a str, &'static str, String)>>,
    /// The full name of each kernel's op.
    op_of_kernel: BTreeMap<String, String>,
}

#[derive(Serialize)]
struct Stub<'a> {
    name: &'a str,
    overload: &'a str,
    returns: String,
    parameters: String,
    types: String,
    arguments: String,
    /// The stub's own locals.
    signature: String,
    handle: String,
}

#[derive(Serialize)]
struct View<'a> {
    /// `namespace::name`, and the overload.
    op: String,
    overload: &'a str,
    returns: &'a str,
    name: &'a str,
    parameters: &'a str,
    arguments: &'a str,
    /// The kernel's own locals.
    handle: String,
    backward: String,
    results: String,
    step: String,
    /// The arguments that may need gradients, each with its name.
    inputs: String,
    /// Those that the op writes.
    written: Vec<&'a str>,
    /// What is saved before the op runs, and after: a local, and its value.
    saved_before: Vec<(String, String)>,
    saved_after: Vec<(String, String)>,
    /// Each result that may have a gradient, and the condition under which it does.
    outputs: Vec<(String, Option<String>)>,
    /// The names that formulas read, and their values.
    bindings: Vec<(String, String)>,
    formulas: Vec<FormulaView>,
}

#[derive(Serialize)]
struct FormulaView {
    /// The arguments' names, as string literals.
    targets: String,
    text: String,
    uses_mask: bool,
}

pub(super) fn has_kernel(selected: &Selected<'_>) -> bool {
    selected.derivative.is_some() && !selected.op.schema.returns.is_empty()
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    parts::files(build, NAME, |ops| code(build, ops))
}

/// The source with the autograd kernels of `ops`, if they have any.
pub(crate) fn code(build: &Build<'_, '_>, ops: &[&Selected<'_>]) -> Result<Option<String>> {
    let differentiable: Vec<&Selected<'_>> =
        ops.iter().copied().filter(|selected| has_kernel(selected)).collect();
    if differentiable.is_empty() {
        return Ok(None);
    }
    let called: HashSet<&str> =
        differentiable.iter().filter_map(|selected| selected.derivative).flat_map(formula::called).collect();
    let mut seen = HashSet::new();
    let stubs = build
        .ops
        .iter()
        .map(|selected| &selected.op.schema)
        .filter(|schema| called.contains(schema.base_name()))
        .map(stub);
    let mut libraries: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for selected in &differentiable {
        for (namespace, name, defines) in library::names(build, selected) {
            let key = if defines { "Autograd" } else { "AutogradPrivateUse1" };
            libraries.entry(namespace).or_default().push((name, key, signature(selected).name));
        }
    }
    let full_name = |selected: &&Selected<'_>| {
        (signature(selected).name, format!("{}::{}", build.layout.namespace(), selected.op.schema.name))
    };
    let view = FileView {
        op_of_kernel: differentiable.iter().map(full_name).collect(),
        namespace: build.layout.namespace(),
        cpp_namespace: build.context.spec.target.cpp_namespace(),
        is_package: matches!(build.layout, Layout::Package(_)),
        stubs: stubs.filter(|stub| seen.insert((stub.name, stub.types.clone()))).collect(),
        kernels: differentiable
            .iter()
            .filter_map(|selected| render(build, selected).transpose())
            .collect::<Result<_>>()?,
        libraries,
    };
    Ok(Some(fold(&build.render("extension/autograd.cpp.j2", &view)?, Language::Cpp)))
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    Ok(render(build, selected)?
        .map(|text| (parts::path_of(build, selected, NAME), text))
        .into_iter()
        .collect())
}

fn signature(selected: &Selected<'_>) -> Signature {
    kernel_signature(selected, "autograd", Style::DISPATCHER)
}

fn stub(schema: &Schema) -> Stub<'_> {
    let Signature { returns, types, .. } = Signature::new(String::new(), schema, Style::DISPATCHER);
    let arguments = joined(&schema.arguments, |argument| {
        let item = argument.ty.required().element().filter(|_| argument.ty.is_optional());
        match item {
            Some(Type::Base(BaseType::Int)) => format!("{}.optional<int64_t>()", argument.name),
            Some(Type::Base(BaseType::SymInt)) => format!("{}.optional<c10::SymInt>()", argument.name),
            _ => argument.name.clone(),
        }
    });
    let parameters = Signature::new(String::new(), schema, Style { any_sizes: true, ..Style::DISPATCHER })
        .parameters_with_defaults;
    let names = Names::of_arguments(schema);
    Stub {
        signature: names.fresh("Signature"),
        handle: names.fresh("opgen_op"),
        name: schema.base_name(),
        overload: schema.overload().unwrap_or_default(),
        returns,
        parameters,
        types,
        arguments,
    }
}

fn render(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Option<String>> {
    let Some(derivative) = selected.derivative.filter(|_| has_kernel(selected)) else {
        return Ok(None);
    };
    let (schema, signature) = (&selected.op.schema, signature(selected));
    let names = Names::new(
        schema
            .declared()
            .map(|(name, _)| name)
            .chain(schema.returns.iter().filter_map(|result| result.name.as_deref())),
    );
    let is_excluded = |name: &String| {
        derivative
            .formulas
            .iter()
            .any(|formula| formula.gradient.is_none() && formula.arguments.contains(name))
    };
    let inputs = schema.arguments.iter().filter(|argument| {
        argument.ty.holds_tensors() && (argument.is_written() || !is_excluded(&argument.name))
    });
    let is_op = |name: &str| build.ops.iter().any(|other| other.op.schema.base_name() == name);
    let mut view = View {
        op: format!("{}::{}", build.layout.namespace(), schema.base_name()),
        overload: schema.overload().unwrap_or_default(),
        returns: &signature.returns,
        name: &signature.name,
        parameters: &signature.parameters,
        arguments: &signature.arguments,
        handle: names.fresh("op"),
        backward: names.fresh("backward"),
        results: names.fresh("results"),
        step: names.fresh("step"),
        inputs: joined(inputs, |input| format!("{{\"{0}\", {0}}}", input.name)),
        written: schema
            .arguments
            .iter()
            .filter(|argument| argument.is_written())
            .map(|argument| argument.name.as_str())
            .collect(),
        saved_before: Vec::new(),
        saved_after: Vec::new(),
        outputs: Vec::new(),
        bindings: Vec::new(),
        formulas: derivative.formulas.iter().filter_map(|formula| formula_view(formula, is_op)).collect(),
    };
    view.save_arguments(schema, derivative, &names);
    view.save_results(schema, derivative, &names);
    Ok(Some(fold(&build.render("extension/autograd_kernel.cpp.j2", &view)?, Language::Cpp)))
}

fn formula_view(formula: &Formula, is_op: impl Fn(&str) -> bool) -> Option<FormulaView> {
    let text = formula::text(formula.gradient.as_ref()?, is_op);
    Some(FormulaView {
        targets: joined(&formula.arguments, |name| cpp::string(name)),
        uses_mask: text.contains("grad_input_mask"),
        text,
    })
}

impl View<'_> {
    fn save_arguments(&mut self, schema: &Schema, derivative: &Derivative, names: &Names<'_>) {
        for argument in
            schema.arguments.iter().filter(|argument| Formula::reads_argument(schema, &argument.name))
        {
            // The op is about to overwrite what the formula wants.
            let method = if argument.is_written() { "save_copy" } else { "save" };
            let saved = self.save(&argument.name, &argument.name, &argument.ty, method, derivative, names);
            self.saved_before.extend(saved);
        }
        if let Some(this) = schema.argument("self").filter(|_| schema.argument("original_self").is_none()) {
            let saved = self.save("original_self", "self", &this.ty, "save_copy", derivative, names);
            self.saved_before.extend(saved);
        }
    }

    fn save_results(&mut self, schema: &Schema, derivative: &Derivative, names: &Names<'_>) {
        let is_single = schema.returns.len() == 1;
        let is_read = |name: &str| {
            !Formula::reads_argument(schema, name) && formula::use_of(name, derivative) != Use::None
        };
        for (index, result) in schema.returns.iter().enumerate() {
            let value =
                if is_single { self.results.clone() } else { format!("std::get<{index}>({})", self.results) };
            let numbered = if is_single { "result".to_owned() } else { format!("result{index}") };
            for name in [
                Some(&numbered),
                result.name.as_ref().filter(|name| **name != numbered && !Formula::is_autograds(name)),
            ]
            .into_iter()
            .flatten()
            .filter(|name| is_read(name))
            {
                let saved = self.save(name, &value, &result.ty, "save", derivative, names);
                self.saved_after.extend(saved);
            }
            let condition = derivative
                .differentiable
                .as_ref()
                .and_then(|flags| flags.get(index))
                .map(|flag| formula::text(flag, |_| false));
            if result.ty.holds_tensors() && condition.as_deref() != Some("false") {
                let gradient =
                    result.name.as_ref().map(|name| format!("grad_{name}")).filter(|name| is_read(name));
                self.bindings.extend(
                    gradient
                        .map(|name| (name, format!("{}.grads_of({}).at(0)", self.step, self.outputs.len()))),
                );
                self.outputs.push((value, condition.filter(|condition| condition != "true")));
            }
        }
        let given = [
            ("grad", format!("{}.grads().at(0)", self.step)),
            ("grads", format!("{}.grads()", self.step)),
            // Nothing saved is overwritten, so a formula may always take it that it is still needed.
            ("retain_variables", "true".to_owned()),
        ];
        self.bindings.extend(
            given
                .into_iter()
                .filter(|(name, _)| {
                    is_read(name)
                        && (Formula::is_autograds(name)
                            || schema.returns.iter().all(|result| result.name.as_deref() != Some(name)))
                })
                .map(|(name, value)| (name.to_owned(), value)),
        );
    }

    /// If the formulas read `name`: the local that keeps as much of `value` as they need.
    fn save(
        &mut self,
        name: &str,
        value: &str,
        ty: &Type,
        method: &str,
        derivative: &Derivative,
        names: &Names<'_>,
    ) -> Option<(String, String)> {
        let local = names.fresh(format!("saved_{name}"));
        let (kept, restored) = match formula::use_of(name, derivative) {
            Use::None => return None,
            Use::Geometry if *ty == Type::TENSOR => {
                (format!("{}.measure({value})", self.backward), local.clone())
            }
            _ => (format!("{}.{method}({value})", self.backward), format!("{local}({})", self.step)),
        };
        self.bindings.push((name.to_owned(), restored));
        Some((local, kept))
    }
}
