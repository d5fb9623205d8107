//! The two YAML files for one torch version, from which torch_npu's own build makes the
//! registrations and the autograd functions. None of opgen's own keys reach them.

use std::fmt::Write;

use opgen_model::{Backend, Derivative, Op, Section, Version};
use opgen_syntax::yaml;

use super::{Generator, Selected};
use crate::{File, Result};

pub(super) const FUNCTIONS: &str = "op_plugin_functions.yaml";
pub(super) const DERIVATIVES: &str = "derivatives.yaml";

pub(super) fn files(generator: &Generator<'_>, _: &[Selected<'_>]) -> Result<Vec<File>> {
    let version = generator.version();
    let mut functions = String::new();
    let is_read = |section: &Section| match section {
        Section::Quant => generator.torch > Version::OLDEST,
        Section::Autograd => generator.features.autograd_section,
        _ => true,
    };
    for section in Section::ALL.into_iter().filter(is_read) {
        let ops = generator.spec.ops.iter().filter(|op| op.section == section && op.versions.meets(version));
        let entries: String = ops.map(|op| function(generator, op)).collect();
        _ = write!(
            functions,
            "{}:{}\n{entries}",
            section.name(),
            if entries.is_empty() { " []" } else { "" }
        );
    }
    let derivatives: String = generator
        .spec
        .derivatives
        .iter()
        .filter(|each| each.versions.meets(version))
        .map(derivative)
        .collect();
    let derivatives = if derivatives.is_empty() { "[]\n" } else { &derivatives };
    Ok(vec![
        File::new(path(generator, FUNCTIONS), &functions),
        File::new(path(generator, DERIVATIVES), derivatives),
    ])
}

pub(super) fn path(generator: &Generator<'_>, name: &str) -> String {
    format!("op_plugin/config/v{}r{}/{name}", generator.torch.major, generator.torch.minor)
}

pub(super) fn function(generator: &Generator<'_>, op: &Op) -> String {
    let version = generator.version();
    let mut out = String::with_capacity(op.func.len() + 80);
    out.extend(["- func: ", &yaml::scalar(&op.func), "\n"]);
    op.forwarded.iter().for_each(|(key, value)| yaml::write_entry(&mut out, 2, key, value));
    if op.has_dense_backend {
        let named = [(Backend::AclOp, "acl_op"), (Backend::OpApi, "op_api"), (Backend::Dvm, "dvm")];
        let is_listed = |backend| {
            op.backend(backend).meets(version) && (backend != Backend::Dvm || generator.features.knows_dvm)
        };
        let namespaces: Vec<&str> =
            named.into_iter().filter(|&(backend, _)| is_listed(backend)).map(|(_, name)| name).collect();
        out.extend(["  impl_ns: ", &yaml::scalar(&namespaces.join(", ")), "\n"]);
    }
    let flags = [
        (op.backend(Backend::Sparse), "  sparse: op_api\n"),
        (op.exposed, "  exposed: true\n"),
        (op.internal_format, "  internal_format_opapi: true\n"),
    ];
    out.extend(flags.into_iter().filter(|(versions, _)| versions.meets(version)).map(|(_, line)| line));
    out
}

pub(super) fn derivative(derivative: &Derivative) -> String {
    let mut out = format!("- name: {}\n", yaml::scalar(&derivative.schema.to_string()));
    derivative.forwarded.iter().for_each(|(key, value)| yaml::write_entry(&mut out, 2, key, value));
    out
}
