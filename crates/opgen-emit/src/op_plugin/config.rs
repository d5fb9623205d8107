//! The two YAML files for one torch version, from which torch_npu's own build makes the
//! registrations and the autograd functions. None of opgen's own keys reach them.

use std::fmt::Write;

use foldhash::HashMap;
use opgen_model::{Backend, Derivative, Op, Section, Version};
use opgen_syntax::Text;
use opgen_syntax::yaml::{self, Node, Value};

use super::formula;
use crate::context::Context;
use crate::output::{Build, Output};
use crate::printing::joined;
use crate::{File, Result};

pub(super) const FUNCTIONS: &str = "op_plugin_functions.yaml";
pub(super) const DERIVATIVES: &str = "derivatives.yaml";

pub(super) const FUNCTIONS_OUTPUT: Output = Output {
    part: None,
    files: functions,
    excerpts: |build, selected| {
        Ok(vec![(path(build.context, FUNCTIONS), function(build.context, selected.op, &selected.tags))])
    },
};

pub(super) const DERIVATIVES_OUTPUT: Output = Output {
    part: Some("backward"),
    files: derivatives,
    excerpts: |build, selected| {
        Ok(selected
            .derivative
            .map(|own| (path(build.context, DERIVATIVES), derivative(build.context, own)))
            .into_iter()
            .collect())
    },
};

fn functions(Build { context, ops, .. }: &Build<'_, '_>) -> Result<Vec<File>> {
    let version = context.version();
    let tags: HashMap<_, _> =
        ops.iter().map(|selected| ((selected.op.section, &selected.op.func), &selected.tags[..])).collect();
    let entry =
        |op: &Op| function(context, op, tags.get(&(op.section, &op.func)).copied().unwrap_or_default());
    let mut functions = String::new();
    let is_read = |section: &Section| match section {
        Section::Quant => context.torch > Version::OLDEST,
        Section::Autograd => context.features.autograd_section,
        _ => true,
    };
    for section in Section::ALL.into_iter().filter(is_read) {
        let ops = context.spec.ops.iter().filter(|op| op.section == section && op.versions.meets(version));
        let entries: Vec<String> = ops.map(entry).collect();
        _ = writeln!(functions, "{}:{}", section.name(), if entries.is_empty() { " []" } else { "" });
        functions.extend(entries);
    }
    Ok(vec![File::new(path(context, FUNCTIONS), &functions)])
}

fn derivatives(&Build { context, .. }: &Build<'_, '_>) -> Result<Vec<File>> {
    let selected =
        context.spec.derivatives.iter().filter(|derivative| derivative.versions.meets(context.version()));
    let text: String = selected.map(|own| derivative(context, own)).collect();
    Ok(vec![File::new(path(context, DERIVATIVES), if text.is_empty() { "[]\n" } else { &text })])
}

fn path(context: &Context<'_>, name: &str) -> String {
    format!("op_plugin/config/v{}r{}/{name}", context.torch.major, context.torch.minor)
}

fn function(context: &Context<'_>, op: &Op, tags: &[&str]) -> String {
    let version = context.version();
    let mut out = String::new();
    out.extend(["- func: ", &yaml::scalar(&op.func), "\n"]);
    let gains_tag = tags.len() > op.tags.len();
    let kept = op.forwarded.iter().filter(|(key, _)| !(gains_tag && key.as_str() == "tags"));
    kept.for_each(|(key, value)| yaml::write_entry(&mut out, 2, key, value));
    if gains_tag {
        out.extend(["  tags: [", &joined(tags, |tag| yaml::scalar(tag).into_owned()), "]\n"]);
    }
    if op.has_dense_backend {
        let named = [(Backend::AclOp, "acl_op"), (Backend::OpApi, "op_api"), (Backend::Dvm, "dvm")];
        let is_listed = |backend| {
            op.backend(backend).meets(version) && (backend != Backend::Dvm || context.features.knows_dvm)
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

fn derivative(context: &Context<'_>, derivative: &Derivative) -> String {
    let is_custom = context
        .spec
        .ops
        .iter()
        .any(|op| op.section == Section::Custom && op.schema.name == derivative.schema.name);
    let mut out = format!("- name: {}\n", yaml::scalar(&derivative.schema.to_string()));
    for (key, value) in &derivative.forwarded {
        yaml::write_entry(&mut out, 2, key, &adjusted(derivative, is_custom, value));
    }
    out
}

/// Copies `node`, with each formula in it changed as torch_npu's build needs.
fn adjusted(derivative: &Derivative, is_custom: bool, node: &Node) -> Node {
    let value = match &node.value {
        Value::Scalar { text, .. } => {
            match derivative.typed(text).map(|typed| formula::text(typed, &derivative.schema, is_custom)) {
                Some(edited) if edited != text.as_str() => {
                    Value::Scalar { text: Text::standing_for(&edited, node.span), plain: false }
                }
                _ => node.value.clone(),
            }
        }
        Value::List(items) => {
            Value::List(items.iter().map(|item| adjusted(derivative, is_custom, item)).collect())
        }
        Value::Map(entries) => Value::Map(
            entries
                .iter()
                .map(|(key, value)| (key.clone(), adjusted(derivative, is_custom, value)))
                .collect(),
        ),
    };
    Node { span: node.span, value }
}
