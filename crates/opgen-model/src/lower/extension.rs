//! What an extension needs, and which keys belong to only one target.

use std::collections::HashMap;

use opgen_syntax::schema::Schema;
use opgen_syntax::yaml::Node;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, is_identifier, keywords};

use crate::names::{check_cpp_name, check_function_name, check_op_name, check_schema_name};
use crate::reserved;
use crate::spec::functions::Entry;
use crate::{Binding, Op, Package, Section, Settings, Target};

/// Namespaces that others own, in `torch.ops` or in C++. Sharing one lets two libraries define one op.
const TAKEN_NAMESPACES: [&str; 13] = [
    "aten",
    "npu",
    "prim",
    "prims",
    "quantized",
    "c10d",
    "atb",
    "at",
    "c10",
    "std",
    "torch",
    "opgen",
    "op_infer",
];
/// Attributes of `torch.ops`, and names that adapters use.
const UNUSABLE_NAMESPACES: [&str; 6] =
    ["load_library", "loaded_libraries", "import_module", "higher_order", "_dir", "npu_preparation"];
/// Packages that an extension imports, and the other folders of its project.
const TAKEN_PACKAGES: [&str; 6] = ["torch", "torch_npu", "csrc", "tests", "build", "dist"];

/// `fallback` is where to report when there are no settings to point at.
pub(super) fn package(
    settings: &Settings,
    ops: &[Op],
    fallback: Span,
    report: &mut Diagnostics,
) -> Option<Package> {
    let Some(namespace) = &settings.namespace else {
        let span = settings.target.as_ref().map_or(fallback, |target| target.span);
        let missing =
            Diagnostic::new(Code::MissingKey, span, "an extension needs `namespace` in `opgen.yaml`");
        return report.fail(missing.help("`namespace: my_ops` puts its ops in `torch.ops.my_ops`"));
    };
    let name = settings.package.as_ref().unwrap_or(namespace);
    let invalid =
        |text: &Text, why: &str| Diagnostic::new(Code::InvalidName, text.span(), format!("`{text}` {why}"));
    check_cpp_name(namespace, namespace.span(), report);
    check_schema_name(namespace, namespace.span(), report);
    if TAKEN_NAMESPACES.contains(&namespace.as_str()) {
        report.push(
            invalid(namespace, "is another library's namespace")
                .help("choose one of your own; `bind` adds a name in another"),
        );
    } else if reserved::is_global(namespace) || UNUSABLE_NAMESPACES.contains(&namespace.as_str()) {
        let taken = invalid(namespace, "already means something in C's library or in torch");
        report.push(taken.help(format!("choose another, such as `{namespace}_ops`")));
    } else if keywords::is_python(namespace) {
        report.push(invalid(namespace, "is reserved in Python").help("choose another name"));
    }
    if !is_identifier(name)
        || name.starts_with('_')
        || name.ends_with('_')
        || keywords::is_python(name)
        || TAKEN_PACKAGES.contains(&name.as_str())
    {
        report.push(
            invalid(name, "cannot name the Python package")
                .help("use letters, digits and inner underscores, and a name that is free"),
        );
    } else if reserved::is_standard_module(name) && !reserved::is_global(namespace) {
        let message = format!("`import {name}` finds Python's own module, and not this package");
        let hidden = Diagnostic::new(Code::AmbiguousName, name.span(), message);
        report.push(hidden.help(format!("name it differently, as in `package: {name}_ops`")));
    }
    check_function_names(ops, report);
    let is_version = |text: &&Text| {
        text.starts_with(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || ".+".contains(c))
    };
    if let Some(version) = settings.version.as_ref().filter(|text| !is_version(text)) {
        report.push(Diagnostic::new(
            Code::InvalidValue,
            version.span(),
            format!("`{version}` is not a version such as `1.2.0`"),
        ));
    }
    check_bound_once(ops, namespace, report);
    let version = settings.version.as_deref().unwrap_or("0.1.0").to_owned();
    Some(Package { namespace: namespace.to_string(), name: name.to_string(), version })
}

/// Each op is a C++ function with its overload in the name, and a function of the Python package.
fn check_function_names(ops: &[Op], report: &mut Diagnostics) {
    let schemas = || ops.iter().filter(|op| op.section == Section::Custom).map(|op| &op.schema);
    for schema in schemas() {
        let (name, span) = (schema.base_name(), schema.name_at.0);
        if schema.overload().is_some() {
            check_function_name(&schema.flat_name(), span, report);
        }
        if name.starts_with("_opgen") || ["__all__", "__name__", "__file__", "__path__"].contains(&name) {
            let message = format!("the Python package needs the name `{name}` for itself");
            report.push(Diagnostic::new(Code::InvalidName, span, message).help("choose another name"));
        }
        let keyword = name.strip_suffix('_').filter(|stem| keywords::is_python(stem));
        if let Some(other) = keyword.and_then(|stem| schemas().find(|other| other.base_name() == stem)) {
            let message = format!("`{name}` and `{}` are both `{name}` in Python", other.base_name());
            report.push(
                Diagnostic::new(Code::DuplicateEntry, span, message).label(other.name_at.0, "the other op"),
            );
        }
    }
}

fn check_bound_once(ops: &[Op], own: &str, report: &mut Diagnostics) {
    let mut claims: HashMap<(&str, &str), Vec<(&Op, Span)>> = HashMap::new();
    let own_names = ops.iter().map(|op| ((own, op.schema.name.as_str()), op, op.schema.name_at.0));
    own_names.for_each(|(name, op, span)| claims.entry(name).or_default().push((op, span)));
    for (op, binding) in ops.iter().flat_map(|op| op.bindings.iter().map(move |binding| (op, binding))) {
        let earlier = claims.entry((&binding.namespace, &binding.name)).or_default();
        if let Some((_, first)) = earlier.iter().find(|(other, _)| other.versions.meets(op.versions)) {
            let message = format!("`{}::{}` is registered twice", binding.namespace, binding.name);
            report.push(
                Diagnostic::new(Code::DuplicateEntry, binding.span, message).label(*first, "first here"),
            );
        }
        earlier.push((op, binding.span));
    }
}

pub(super) fn bindings(entry: &Entry, schema: &Schema, report: &mut Diagnostics) -> Vec<Binding> {
    let binding = |bind: &crate::spec::functions::Bind| {
        let (namespace, name) = bind.name.split_once("::").unwrap_or((&bind.name, &schema.name));
        if !is_identifier(namespace) || !name.splitn(2, '.').all(is_identifier) {
            let message = format!("`{}` is not a name such as `fbgemm::jagged_to_dense.v2`", bind.name);
            return report.fail(Diagnostic::new(Code::InvalidName, bind.name.span(), message));
        }
        check_schema_name(namespace, bind.name.span(), report);
        if bind.name.contains("::") {
            check_op_name(name, bind.name.span(), report);
        }
        Some(Binding {
            namespace: namespace.to_owned(),
            name: name.to_owned(),
            span: bind.name.span(),
            defines: bind.define,
        })
    };
    entry.bind.iter().flat_map(|binds| &binds.0).filter_map(binding).collect()
}

pub(super) fn check_keys(op: &Op, node: &Node, target: Target, report: &mut Diagnostics) {
    const OP_PLUGIN_ONLY: [&str; 8] =
        ["acl_op", "sparse", "dvm", "dispatch", "structured", "structured_delegate", "device_check", "tags"];
    if target == Target::Extension && op.section != Section::Custom {
        let message = format!(
            "an extension has only `custom` ops, so this entry under `{}` has no effect",
            op.section.name()
        );
        let help = "to give another library's op an NPU kernel, make it a custom op with `bind`";
        return report.push(Diagnostic::new(Code::NoEffect, op.schema.name_at.0, message).help(help));
    }
    for (key, _) in node.as_map().unwrap_or_default() {
        let only_for = match target {
            Target::OpPlugin if key.as_str() == "bind" => "extension",
            Target::Extension if OP_PLUGIN_ONLY.contains(&key.as_str()) => "op-plugin",
            _ => continue,
        };
        report.push(Diagnostic::new(
            Code::NoEffect,
            key.span(),
            format!("`{key}` has an effect only with the `{only_for}` target"),
        ));
    }
}
