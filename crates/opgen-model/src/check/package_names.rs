//! An extension's namespace, package and version are ones that C++, torch and Python accept.

use opgen_syntax::{Code, Diagnostic, Diagnostics, Text, is_identifier, keywords};

use crate::lower::Lowered;
use crate::names::{check_cpp_name, check_schema_name};
use crate::{TargetKind, reserved};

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

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    let settings = lowered.settings;
    let (TargetKind::Extension, Some(namespace)) = (lowered.target, &settings.namespace) else { return };
    let name = settings.package.as_ref().unwrap_or(namespace);
    let invalid =
        |text: &Text, why: &str| Diagnostic::new(Code::InvalidName, text.span(), format!("`{text}` {why}"));
    // C++ reserves names such as `_C_ascend`, but vLLM and its plug-ins have them, and no compiler does.
    let is_vllms = is_identifier(namespace) && (namespace.as_str() == "_C" || namespace.starts_with("_C_"));
    if !is_vllms {
        check_cpp_name(namespace, namespace.span(), report);
    }
    check_schema_name(namespace, namespace.span(), report);
    if TAKEN_NAMESPACES.contains(&namespace.as_str()) && !lowered.joins_torch_npu {
        report.push(
            invalid(namespace, "is another library's namespace")
                .help("choose one of your own; `bind` adds a name in another"),
        );
    } else if reserved::GLOBALS.has(namespace) || UNUSABLE_NAMESPACES.contains(&namespace.as_str()) {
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
    } else if reserved::STANDARD_MODULES.has(name) && !reserved::GLOBALS.has(namespace) {
        let message = format!("`import {name}` finds Python's own module, and not this package");
        let hidden = Diagnostic::new(Code::AmbiguousName, name.span(), message);
        report.push(hidden.help(format!("name it differently, as in `package: {name}_ops`")));
    }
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
}
