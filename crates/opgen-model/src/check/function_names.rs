//! In an extension, each op is a C++ function with its overload in the name, and a function of the Python
//! package.

use opgen_syntax::{Code, Diagnostic, Diagnostics, keywords};

use crate::TargetKind;
use crate::lower::Lowered;
use crate::names::{check_function_name, unusable};

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    if lowered.target != TargetKind::Extension {
        return;
    }
    let schemas = || lowered.custom().map(|op| &op.schema);
    for schema in schemas() {
        let (name, span) = (schema.base_name(), schema.name_at.0);
        if schema.overload().is_some() {
            check_function_name(&schema.flat_name(), span, report);
        }
        if name.starts_with("_opgen") || ["__all__", "__name__", "__file__", "__path__"].contains(&name) {
            let message = format!("the Python package needs the name `{name}` for itself");
            report.push(unusable(span, message));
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
