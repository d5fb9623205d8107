//! Names each diagnostic's op, and applies `allow` and `deny`.

use std::cell::LazyCell;
use std::collections::HashSet;

use opgen_syntax::{Code, Diagnostic, Diagnostics, Severity};

use crate::Settings;
use crate::lower::Entries;
use crate::spec::settings::Selectors;

pub(crate) fn apply(
    settings: Option<&Settings>,
    entries: &Entries,
    mut report: Diagnostics,
) -> Vec<Diagnostic> {
    let none = Selectors::default();
    let (allow, deny) = settings.map_or((&none, &none), |settings| (&settings.allow, &settings.deny));
    for selector in allow.0.iter().filter(|selector| selector.code.severity() == Severity::Error) {
        let message = format!("`{}` is an error, and only warnings can be allowed", selector.code.name());
        report.push(Diagnostic::new(Code::InvalidValue, selector.span, message));
    }
    // After an error, the entries may not all have been seen.
    if !report.has_errors() {
        let names = || entries.0.iter().map(|(_, name)| name.as_str());
        let selectors = allow.0.iter().chain(&deny.0).filter(|selector| !outlives_its_op(selector.code));
        let known = LazyCell::new(|| names().flat_map(|op| [op, base_name(op)]).collect::<HashSet<_>>());
        for name in selectors.flat_map(|selector| selector.ops.iter().flatten()) {
            if !known.contains(name.as_str()) {
                let unknown = Diagnostic::new(
                    Code::UnknownOp,
                    name.span(),
                    format!("the specs have no op called `{name}`"),
                );
                report.push(unknown.suggest(name, names()));
            }
        }
    }
    let mut places: Vec<_> = entries.0.iter().filter(|(_, name)| !name.is_empty()).collect();
    places.sort();
    let mut diagnostics = report.into_sorted();
    for diagnostic in &mut diagnostics {
        let starts_before = places.partition_point(|(span, _)| {
            (span.file, span.range().start) <= (diagnostic.span.file, diagnostic.span.range().start)
        });
        let entry = places[..starts_before].last().filter(|(span, _)| span.contains(diagnostic.span));
        diagnostic.op = entry.map(|(_, name)| name.as_str().into());
    }
    drop_echoes(&mut diagnostics);
    diagnostics.retain_mut(|diagnostic| settings.is_none_or(|settings| settings.keeps(diagnostic)));
    diagnostics
}

/// In an op with a worse fault, an unused argument is likely to be that fault again.
fn drop_echoes(diagnostics: &mut Vec<Diagnostic>) {
    let errors = diagnostics.iter().filter(|diagnostic| diagnostic.severity == Severity::Error);
    let broken: HashSet<_> = errors.map(|error| error.op.clone()).collect();
    diagnostics.retain(|each| each.code != Code::UnusedArgument || !broken.contains(&each.op));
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

fn base_name(op: &str) -> &str {
    op.split('.').next().unwrap_or(op)
}

fn is_named(op: &str, name: &str) -> bool {
    op == name || base_name(op) == name
}

impl Settings {
    /// Applies `allow` and `deny` to a diagnostic that was raised outside the model.
    pub fn judge(&self, mut diagnostic: Diagnostic) -> Option<Diagnostic> {
        self.keeps(&mut diagnostic).then_some(diagnostic)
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

/// How closely the selectors pick out a diagnostic, if they do: by its code alone, or by its op too.
fn precision(selectors: &Selectors, diagnostic: &Diagnostic) -> Option<u8> {
    let op = diagnostic.op.as_deref().unwrap_or_default();
    let of_code = selectors.0.iter().filter(|selector| selector.code == diagnostic.code);
    let precisions = of_code.filter_map(|selector| match &selector.ops {
        None => Some(0),
        Some(ops) => ops.iter().any(|name| is_named(op, name)).then_some(1),
    });
    precisions.max()
}
