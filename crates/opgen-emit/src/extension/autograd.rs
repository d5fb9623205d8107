//! Autograd kernels from `derivatives.yaml`. Each redispatches, so that fake tensors reach Meta, and
//! its formulas call ops through the dispatcher, so that backward can be traced and differentiated.

use std::collections::{BTreeMap, HashSet};

use opgen_syntax::schema::{BaseType, Schema, Type};
use serde::Serialize;

use super::autograd_kernel::{render, signature};
use super::{formula, parts};
use crate::context::Selected;
use crate::cpp::{Code, Names, Needs, Signature, Style};
use crate::output::{Build, Layout, Output, Shares};
use crate::printing::joined;
use crate::{File, Result};

pub(super) const OUTPUT: Output = Output { part: Some("backward"), files, excerpts };

const NAME: &str = "/autograd.cpp";

#[derive(Serialize)]
struct FileView<'a> {
    namespace: &'a str,
    /// A fork's ops that are built on their own have a namespace to themselves, and no `bind`.
    is_package: bool,
    /// The ops that formulas call.
    stubs: Vec<Stub<'a>>,
    kernels: Vec<String>,
    /// The ops in each namespace.
    libraries: BTreeMap<&'a str, Vec<Registration<'a>>>,
}

/// An op's name in a namespace, its own name, and its kernel if the op is defined there.
type Registration<'a> = (&'a str, &'a str, Option<String>);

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

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    parts::files(build, NAME, |ops| code(build, ops))
}

/// The source with the autograd kernels of `ops`, if they have any.
pub(crate) fn code(build: &Build<'_, '_>, ops: &[&Selected<'_>]) -> Result<Option<Code>> {
    let differentiable: Vec<&Selected<'_>> =
        ops.iter().copied().filter(|selected| selected.derivative.is_some()).collect();
    if differentiable.is_empty() {
        return Ok(None);
    }
    let derivatives = || differentiable.iter().filter_map(|selected| selected.derivative);
    let called: HashSet<&str> = derivatives().flat_map(formula::called).collect();
    let mut seen = HashSet::new();
    let stubs = build
        .ops
        .iter()
        .map(|selected| &selected.op.schema)
        .filter(|schema| called.contains(schema.base_name()))
        .map(stub);
    let mut libraries: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for selected in &differentiable {
        for (namespace, name, defines) in build.names(selected) {
            let kernel = defines.then(|| signature(selected).name);
            libraries.entry(namespace).or_default().push((name, selected.op.schema.name.as_str(), kernel));
        }
    }
    let is_package = matches!(build.layout, Layout::Package(_));
    let mut needs =
        Needs::including([("backward.h", true), ("formulas.h", true), ("registry.h", is_package)]);
    let formulas = derivatives().flat_map(|derivative| &derivative.formulas);
    formulas.flat_map(|formula| &formula.gradient).for_each(|cpp| needs.add_written(cpp, &|_| false));
    let view = FileView {
        namespace: build.layout.namespace(),
        is_package,
        stubs: stubs.filter(|stub| seen.insert((stub.name, stub.types.clone()))).collect(),
        kernels: differentiable
            .iter()
            .filter_map(|selected| render(build, selected).transpose())
            .collect::<Result<_>>()?,
        libraries,
    };
    Ok(Some(build.context.templates.code("extension/autograd.cpp.j2", &view, needs)?.folded()))
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    Ok(render(build, selected)?
        .map(|text| (parts::named(build, NAME).path_of(selected), text))
        .into_iter()
        .collect())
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
