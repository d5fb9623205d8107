//! The `allow` and `deny` settings, which silence warnings or make errors of them.

use std::collections::HashSet;

use opgen_syntax::schema::base_name;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Severity};

use crate::naming::is_named;
use crate::places::Places;
use crate::spec::settings::Selectors;
use crate::{Broken, Settings};

/// Checks that `allow` names only warnings, and that both name only ops that exist.
pub(crate) fn check(settings: &Settings, places: &Places, broken: &Broken, report: &mut Diagnostics) {
    let Settings { allow, deny, .. } = settings;
    for selector in allow.0.iter().filter(|selector| selector.code.severity() == Severity::Error) {
        let message = format!("`{}` is an error, and only warnings can be allowed", selector.code.name());
        report.push(Diagnostic::new(Code::InvalidValue, selector.span, message));
    }
    let selectors = allow.0.iter().chain(&deny.0).filter(|selector| !outlives_its_op(selector.code));
    let known: HashSet<&str> = places.names().flat_map(|op| [op, base_name(op)]).collect();
    for name in selectors.flat_map(|selector| selector.ops.iter().flatten()) {
        if !known.contains(name.as_str()) && !broken.may_have(name) {
            let message = format!("the specs have no op called `{name}`");
            report.push(Diagnostic::new(Code::UnknownOp, name.span(), message).suggest(name, places.names()));
        }
    }
}

/// Whether the code is raised for hand-written code under the name that it has there, which need not
/// be an op's.
fn outlives_its_op(code: Code) -> bool {
    matches!(
        code,
        Code::StaleDocstring
            | Code::StaleListEntry
            | Code::MetaWithoutOp
            | Code::DuplicateMeta
            | Code::MetaUndefinedName
    )
}

impl Settings {
    /// Applies `allow` and `deny`. Gives the diagnostics that are to be reported, and those that are allowed.
    pub fn judge(&self, found: impl IntoIterator<Item = Diagnostic>) -> (Vec<Diagnostic>, Vec<Diagnostic>) {
        let (mut kept, mut allowed) = (Vec::new(), Vec::new());
        for mut diagnostic in found {
            if self.keeps(&mut diagnostic) { &mut kept } else { &mut allowed }.push(diagnostic);
        }
        (kept, allowed)
    }

    fn keeps(&self, diagnostic: &mut Diagnostic) -> bool {
        match (precision(&self.allow, diagnostic), precision(&self.deny, diagnostic)) {
            (None, None) => true,
            (allowed, denied) if denied >= allowed => {
                diagnostic.severity = Severity::Error;
                true
            }
            _ => diagnostic.severity == Severity::Error,
        }
    }
}

/// Says how precisely the selectors match a diagnostic: 0 by its code alone, 1 by its op too, `None` if not at all.
fn precision(selectors: &Selectors, diagnostic: &Diagnostic) -> Option<u8> {
    let op = diagnostic.op.as_deref().unwrap_or_default();
    let of_code = selectors.0.iter().filter(|selector| selector.code == diagnostic.code);
    let precisions = of_code.filter_map(|selector| match &selector.ops {
        None => Some(0),
        Some(ops) => ops.iter().any(|name| is_named(op, name)).then_some(1),
    });
    precisions.max()
}
