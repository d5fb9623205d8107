//! The schemas, and the kernels registered for them, in the extension's namespace and in those that
//! `bind` names.

use std::collections::BTreeMap;

use opgen_syntax::schema::{Schema, Type};
use serde::Serialize;

use super::{Project, autograd, kernels};
use crate::fold::{Language, fold};
use crate::{File, Result, Selected, cpp};

pub(super) const PATH: &str = "csrc/library.cpp";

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

pub(super) fn files(project: &Project<'_, '_>) -> Result<Vec<File>> {
    let mut libraries: BTreeMap<&str, Vec<Registration<'_>>> = BTreeMap::new();
    for each in &project.ops {
        for (namespace, name, defines) in names(project, each) {
            libraries.entry(namespace).or_default().push(registration(project, each, name, defines));
        }
    }
    let kernels = project.ops.iter().map(|each| kernels::render(project, each)).collect::<Result<_>>()?;
    let view = View { own_namespace: &project.package.namespace, kernels, libraries };
    Ok(vec![File::new(
        PATH,
        &fold(&project.generator.templates.render("extension/library.cpp.j2", &view)?, Language::Cpp),
    )])
}

/// Each namespace and name under which an op is registered, and whether it is defined there.
pub(super) fn names<'s>(
    project: &'s Project<'_, '_>,
    each: &'s Selected<'_>,
) -> impl Iterator<Item = (&'s str, &'s str, bool)> {
    let bound = each
        .op
        .bindings
        .iter()
        .filter(|_| !project.for_fork)
        .map(|binding| (&*binding.namespace, &*binding.name, binding.defines));
    [(&*project.package.namespace, &*each.op.schema.name, true)].into_iter().chain(bound)
}

fn registration<'a>(
    project: &Project<'_, '_>,
    each: &'a Selected<'_>,
    name: &'a str,
    defines: bool,
) -> Registration<'a> {
    let schema = &each.op.schema;
    // A call with no tensor in it has no device to be dispatched on.
    let has_device = schema
        .arguments
        .iter()
        .any(|argument| *argument.ty.element().unwrap_or(&argument.ty) == Type::TENSOR);
    Registration {
        name,
        op: &schema.name,
        schema: defines.then(|| {
            cpp::string(&Schema { namespace: None, name: name.to_owned(), ..schema.clone() }.to_string())
        }),
        npu_key: if has_device || !defines { "PrivateUse1" } else { "CompositeExplicitAutograd" },
        npu: kernels::npu_signature(project, each).name,
        meta: kernels::meta_signature(project, each).filter(|_| defines).map(|signature| signature.name),
        has_derivative: autograd::has_kernel(project, each),
        writes: schema.arguments.iter().any(|argument| argument.is_written()),
    }
}
