//! The schemas, and the kernels registered for them, in the extension's namespace and in those that
//! `bind` names.

use std::collections::BTreeMap;

use opgen_model::{Autocast, Section};
use opgen_syntax::schema::Schema;
use serde::Serialize;

use super::{kernels, parts};
use crate::context::Selected;
use crate::cpp::{Code, Needs};
use crate::output::{Build, Layout, Output, Shares};
use crate::printing::joined;
use crate::{File, Result, cpp};

pub(super) const OUTPUT: Output = Output { part: Some("Meta or dispatch"), files, excerpts };

const NAME: &str = "/library.cpp";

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
    /// The schema as a string literal, if the op is defined in this namespace.
    schema: Option<String>,
    /// The op's tags as C++ names them, separated by commas.
    tags: String,
    npu_key: &'static str,
    /// It is `None` if the binding registers the op's kernel.
    npu: Option<String>,
    meta: Option<String>,
    has_derivative: bool,
    has_aliases: bool,
    is_random: bool,
    /// The kernel that casts.
    autocast: Option<String>,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    parts::files(build, NAME, |ops| code(build, ops).map(Some))
}

fn code(build: &Build<'_, '_>, ops: &[&Selected<'_>]) -> Result<Code> {
    let mut libraries: BTreeMap<&str, Vec<Registration<'_>>> = BTreeMap::new();
    for selected in ops {
        for (namespace, name, defines) in build.names(selected) {
            libraries.entry(namespace).or_default().push(registration(build, selected, name, defines));
        }
    }
    let has_autocast = libraries.values().flatten().any(|op| op.autocast.is_some());
    let mut needs = Needs::including([("autocast.h", has_autocast), ("library.h", true)]);
    let kernels = ops.iter().map(|selected| Ok(kernels::render(build, selected)?.within(&mut needs)));
    let mut kernels: Vec<String> = kernels.collect::<Result<_>>()?;
    kernels.retain(|kernel| !kernel.is_empty());
    let view = View { own_namespace: build.layout.namespace(), kernels, libraries };
    build.context.templates.code("extension/library.cpp.j2", &view, needs).map(Code::folded)
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    Ok(vec![(parts::named(build, NAME).path_of(selected), kernels::render(build, selected)?.text)])
}

fn registration<'a>(
    build: &Build<'_, '_>,
    selected: &'a Selected<'_>,
    name: &'a str,
    defines: bool,
) -> Registration<'a> {
    let schema = &selected.op.schema;
    let renames_self = build.context.spec.target.is_in_torch_npu()
        && selected.op.section == Section::Custom
        && schema.argument("input").is_none();
    Registration {
        name,
        op: &schema.name,
        schema: defines.then(|| cpp::string(&registered(schema, name, renames_self).to_string())),
        tags: joined(&selected.tags, |tag| format!("at::Tag::{tag}")),
        npu_key: if selected.op.has_device() || !defines {
            "PrivateUse1"
        } else {
            "CompositeExplicitAutograd"
        },
        npu: (!selected.is_from_binding()).then(|| kernels::npu_signature(build, selected).name),
        meta: kernels::meta_signature(build, selected).filter(|_| defines).map(|signature| signature.name),
        has_derivative: selected.derivative.is_some(),
        has_aliases: schema.arguments.iter().any(|argument| argument.is_written())
            || schema.returns.iter().any(|result| result.alias.is_some()),
        is_random: selected.is_random(),
        autocast: autocast(build, selected),
    }
}

/// The schema that is registered. In torch_npu's namespace `self` is renamed to `input`, as it is for torch_npu's own
/// ops.
pub(crate) fn registered(schema: &Schema, name: &str, renames_self: bool) -> Schema {
    let mut registered = Schema { namespace: None, name: name.to_owned(), ..schema.clone() };
    let own = registered.arguments.iter_mut().find(|argument| argument.name == "self");
    if let Some(argument) = own.filter(|argument| renames_self && argument.default.is_none()) {
        argument.name = "input".to_owned();
    }
    registered
}

fn autocast(build: &Build<'_, '_>, Selected { op, .. }: &Selected<'_>) -> Option<String> {
    let Layout::Package(package) = build.layout else { return None };
    Some(match op.autocast? {
        Autocast::Fp32AppendDtype => {
            let target = &build.ops.iter().find(|other| other.op.adds_dtype_to(op))?.op.schema;
            let (name, overload) = (target.base_name(), target.overload().unwrap_or_default());
            format!("opgen::autocast_to(\"{}::{name}\", \"{overload}\")", package.namespace)
        }
        policy => format!("opgen::autocast(opgen::Autocast::{})", policy.name()),
    })
}
