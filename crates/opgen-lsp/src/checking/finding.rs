//! A diagnostic in the editor's terms, which outlives the run that found it.

use opgen_syntax::{Code, Diagnostic, Severity};
use serde_json::{Value, json};

use crate::workspace::{Location, Locator, Workspace};

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub location: Location,
    /// `None` for what kept a run from starting.
    pub code: Option<Code>,
    pub severity: Severity,
    pub message: String,
    pub help: Option<Box<str>>,
    pub labels: Vec<(Location, String)>,
    pub fix: Option<Fix>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    pub location: Location,
    pub replacement: String,
    pub is_certain: bool,
}

impl Finding {
    pub fn of(diagnostic: Diagnostic, locator: &mut Locator<'_>) -> Self {
        let Diagnostic { code, severity, span, message, labels, help, fix, .. } = diagnostic;
        Self {
            location: locator.locate(span),
            code: Some(code),
            severity,
            message,
            help,
            labels: labels.into_iter().map(|label| (locator.locate(label.span), label.message)).collect(),
            fix: fix.map(|fix| Fix {
                location: locator.locate(fix.span),
                replacement: fix.replacement,
                is_certain: fix.is_certain,
            }),
        }
    }

    pub fn of_failure(location: Location, message: String) -> Self {
        Self {
            location,
            code: None,
            severity: Severity::Error,
            message,
            help: None,
            labels: Vec::new(),
            fix: None,
        }
    }

    pub fn to_json(&self, workspace: &Workspace) -> Value {
        let related = |(location, message): &(Location, String)| json!({ "location": workspace.location(location), "message": message });
        let help = self.help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        let mut diagnostic = json!({
            "range": self.location.range,
            "severity": match self.severity { Severity::Error => 1, Severity::Warning => 2 },
            "source": "opgen",
            "message": format!("{}{help}", self.message),
            "relatedInformation": self.labels.iter().map(related).collect::<Vec<_>>(),
        });
        if let Some(code) = self.code {
            diagnostic["code"] = code.name().into();
        }
        diagnostic
    }
}
