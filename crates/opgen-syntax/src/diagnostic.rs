//! What opgen has to say about a place in a file, and the list in which a run collects it.

use std::collections::HashSet;

use crate::{Code, Span, closest};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

/// A second place that explains a diagnostic.
#[derive(Clone, Debug)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    pub labels: Vec<Label>,
    pub help: Option<Box<str>>,
    /// The op whose entry holds `span`.
    pub op: Option<Box<str>>,
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        let (severity, message) = (code.severity(), message.into());
        Self { code, severity, span, message, labels: Vec::new(), help: None, op: None }
    }

    pub fn label(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label { span, message: message.into() });
        self
    }

    pub fn help(mut self, help: impl Into<Box<str>>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Helps with the candidate that `written` is a likely slip for. Earlier help stays if none is.
    pub fn suggest<'a>(self, written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(written, candidates) {
            Some(meant) => self.help(format!("did you mean `{meant}`?")),
            None => self,
        }
    }

    /// As [`Diagnostic::suggest`], and points at where the candidate is declared.
    pub fn suggest_declared<'a>(
        self,
        written: &str,
        declared: impl Iterator<Item = (&'a str, Span)> + Clone,
    ) -> Self {
        let meant = closest(written, declared.clone().map(|(name, _)| name));
        match declared.into_iter().find(|&(name, _)| Some(name) == meant) {
            Some((name, span)) => {
                self.label(span, "similar name here").help(format!("did you mean `{name}`?"))
            }
            None => self,
        }
    }
}

/// The diagnostics of a run. Text that is read twice, through a YAML alias or `structured_inherit`,
/// is reported once.
#[derive(Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    seen: HashSet<(Code, Span)>,
    errors: usize,
}

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.severity == Severity::Error);
        if self.seen.insert((diagnostic.code, diagnostic.span)) {
            self.list.push(diagnostic);
        }
    }

    /// Reports, and gives the `None` that tells the caller that this has been reported.
    pub fn fail<T>(&mut self, diagnostic: Diagnostic) -> Option<T> {
        self.push(diagnostic);
        None
    }

    /// The value, or `None` once its error is reported.
    pub fn take<T>(&mut self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_or_else(|diagnostic| self.fail(diagnostic), Some)
    }

    /// Runs a step to its end, so that it reports all that it can, and keeps its result only if it
    /// reported no error.
    pub fn unless_errors<T>(&mut self, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = self.errors;
        step(self).filter(|_| self.errors == before)
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub fn has(&self, code: Code) -> bool {
        self.list.iter().any(|diagnostic| diagnostic.code == code)
    }

    /// The diagnostics in the order of their places.
    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.list.sort_by_key(|diagnostic| diagnostic.span);
        self.list
    }
}

/// Collects every item, even after one has failed, so that all their faults are reported.
pub fn every<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.collect::<Vec<_>>().into_iter().collect()
}
