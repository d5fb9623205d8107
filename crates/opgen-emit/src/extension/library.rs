//! The schemas, and the kernels registered for them, in the extension's namespace and in those that
//! `bind` names.

use std::collections::BTreeMap;

use opgen_syntax::schema::{Schema, Type};
use serde::Serialize;

use super::{autograd, kernels, parts};
use crate::context::Selected;
use crate::fold::{Language, fold};
use crate::output::{Build, Layout, Output, Shares};
use crate::{File, Result, cpp};

pub(super) const OUTPUT: Output = Output { part: Some("Meta or dispatch"), files, excerpts };

const NAME: &str = "library.cpp";

#[derive(Serialize)]
struct View<'a> {
    own_namespace: &'a str,
    kernels: Vec<String>,
    /// The ops in each namespace.
    libraries: BTreeMap<&'a str, Vec<Registration<'a>>>,
}

#[derive(Serialize)]
struct Registration<'a> {
    name: &'a str,
    /// The name in the extension's own namespace.
    op: &'a str,
    /// A string literal, if the op is defined here.
    schema: Option<String>,
    npu_key: &'static str,
    npu: String,
    meta: Option<String>,
    has_derivative: bool,
    writes: bool,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    parts::files(build, NAME, |ops| code(build, ops).map(Some))
}

fn code(build: &Build<'_, '_>, ops: &[&Selected<'_>]) -> Result<String> {
    let mut libraries: BTreeMap<&str, Vec<Registration<'_>>> = BTreeMap::new();
    for selected in ops {
        for (namespace, name, defines) in names(build, selected) {
            libraries.entry(namespace).or_default().push(registration(build, selected, name, defines));
        }
    }
    let kernels = ops.iter().map(|selected| kernels::render(build, selected)).collect::<Result<_>>()?;
    let view = View { own_namespace: build.layout.namespace(), kernels, libraries };
    Ok(fold(&build.render("extension/library.cpp.j2", &view)?, Language::Cpp))
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    Ok(vec![(parts::path_of(build, selected, NAME), kernels::render(build, selected)?)])
}

/// Each namespace and name under which an op is registered, and whether it is defined there.
pub(super) fn names<'s>(
    build: &'s Build<'_, '_>,
    selected: &'s Selected<'_>,
) -> impl Iterator<Item = (&'s str, &'s str, bool)> {
    let bound = selected
        .op
        .bindings
        .iter()
        .filter(|_| matches!(build.layout, Layout::Package(_)))
        .map(|binding| (&*binding.namespace, &*binding.name, binding.defines));
    [(build.layout.namespace(), &*selected.op.schema.name, true)].into_iter().chain(bound)
}

fn registration<'a>(
    build: &Build<'_, '_>,
    selected: &'a Selected<'_>,
    name: &'a str,
    defines: bool,
) -> Registration<'a> {
    let schema = &selected.op.schema;
    Registration {
        name,
        op: &schema.name,
        schema: defines.then(|| {
            cpp::string(&Schema { namespace: None, name: name.to_owned(), ..schema.clone() }.to_string())
        }),
        npu_key: if has_device(schema) || !defines { "PrivateUse1" } else { "CompositeExplicitAutograd" },
        npu: kernels::npu_signature(build, selected).name,
        meta: kernels::meta_signature(build, selected).filter(|_| defines).map(|signature| signature.name),
        has_derivative: autograd::has_kernel(selected),
        writes: schema.arguments.iter().any(|argument| argument.is_written()),
    }
}

/// A call with no tensor in it has no device to be dispatched on.
pub(crate) fn has_device(schema: &Schema) -> bool {
    schema.arguments.iter().any(|argument| *argument.ty.element().unwrap_or(&argument.ty) == Type::TENSOR)
}
