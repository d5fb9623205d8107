//! A diagnostic in the editor's terms, which outlives the run that found it.

use gen_lsp_types::{self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity};
use opgen_syntax::{Code, Diagnostic, Severity};

use crate::workspace::{Location, Locator, Workspace};

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub location: Location,
    /// It is `None` for an error that kept the check from starting.
    pub code: Option<Code>,
    pub severity: Severity,
    /// It ends with the help, if there is any.
    pub message: String,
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
        let help = help.map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        Self {
            location: locator.locate(span),
            code: Some(code),
            severity,
            message: message + &help,
            labels: labels.into_iter().map(|label| (locator.locate(label.span), label.message)).collect(),
            fix: fix.map(|fix| Fix {
                location: locator.locate(fix.span),
                replacement: fix.replacement,
                is_certain: fix.is_certain,
            }),
        }
    }

    pub fn of_error(location: Location, message: String) -> Self {
        Self { location, code: None, severity: Severity::Error, message, labels: Vec::new(), fix: None }
    }

    pub fn to_lsp(&self, workspace: &Workspace) -> lsp::Diagnostic {
        let related = |(location, message): &(Location, String)| {
            DiagnosticRelatedInformation::new(workspace.location(location), message.clone())
        };
        lsp::Diagnostic {
            range: self.location.range,
            severity: Some(match self.severity {
                Severity::Error => DiagnosticSeverity::Error,
                Severity::Warning => DiagnosticSeverity::Warning,
            }),
            code: self.code.map(|code| code.name().into()),
            source: Some("opgen".into()),
            message: self.message.clone().into(),
            related_information: Some(self.labels.iter().map(related).collect()),
            ..Default::default()
        }
    }
}
