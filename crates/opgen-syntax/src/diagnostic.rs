//! What opgen has to say about a place in a file, and the list in which a run collects it.

use std::collections::HashMap;
use std::iter::Flatten;
use std::vec;

use rayon::prelude::*;

use crate::{Code, Severity, Span, VersionSet, closest, has_same_letters, is_clear_slip, is_one_slip};

/// A second place that explains a diagnostic.
#[derive(Clone, Debug)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

/// An edit that mends what a diagnostic reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub span: Span,
    pub replacement: String,
    /// Nothing else can have been meant, so it may be applied without review.
    pub is_certain: bool,
}

impl Fix {
    pub fn certain(span: Span, replacement: impl Into<String>) -> Self {
        Self { span, replacement: replacement.into(), is_certain: true }
    }
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub code: Code,
    pub severity: Severity,
    pub span: Span,
    pub message: String,
    pub labels: Vec<Label>,
    pub help: Option<Box<str>>,
    pub fix: Option<Box<Fix>>,
    /// The op whose entry holds `span`.
    pub op: Option<Box<str>>,
    /// The torch versions in which a warning holds, if it is a matter of versions.
    pub versions: Option<Box<VersionSet>>,
}

impl Diagnostic {
    pub fn new(code: Code, span: Span, message: impl Into<String>) -> Self {
        let (severity, message) = (code.severity(), message.into());
        Self {
            code,
            severity,
            span,
            message,
            labels: Vec::new(),
            help: None,
            fix: None,
            op: None,
            versions: None,
        }
    }

    pub fn label(mut self, span: Span, message: impl Into<String>) -> Self {
        self.labels.push(Label { span, message: message.into() });
        self
    }

    /// Gives each of any number of places the same label.
    pub fn labels(self, spans: impl IntoIterator<Item = Span>, message: &str) -> Self {
        spans.into_iter().fold(self, |diagnostic, span| diagnostic.label(span, message))
    }

    pub fn help(mut self, help: impl Into<Box<str>>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Names the op that it concerns. Outside a spec file, its span cannot tell that.
    pub fn about(self, op: &str) -> Self {
        Self { op: Some(op.into()), ..self }
    }

    pub fn during(self, versions: VersionSet) -> Self {
        Self { versions: Some(Box::new(versions)), ..self }
    }

    pub fn fix(self, fix: Fix) -> Self {
        Self { fix: Some(Box::new(fix)), ..self }
    }

    /// Says whether the fix, if there is one, may be applied without review.
    pub fn certain_if(mut self, is_certain: bool) -> Self {
        self.fix.iter_mut().for_each(|fix| fix.is_certain = is_certain);
        self
    }

    /// Keeps the fix certain only if it has the same letters as `written`. This suits the name of a file or the like,
    /// which may be right but not exist yet, while a file with a similar name does other work.
    pub fn certain_only_if_reordered(mut self, written: &str) -> Self {
        self.fix.iter_mut().for_each(|fix| fix.is_certain &= has_same_letters(written, &fix.replacement));
        self
    }

    pub fn certain_fix(&self) -> Option<&Fix> {
        self.fix.as_deref().filter(|fix| fix.is_certain)
    }

    /// Offers `meant` in place of `written`, which is the text at this diagnostic's place.
    pub fn did_you_mean(self, written: &str, meant: &str) -> Self {
        let span = self.span;
        self.did_you_mean_at(span, written, meant)
    }

    /// As [`Diagnostic::did_you_mean`], where `written` stands at `span`. A span of another length
    /// holds more than `written`, or only stands for it, and then there is no edit to offer.
    pub fn did_you_mean_at(self, span: Span, written: &str, meant: &str) -> Self {
        let fix = Fix { span, replacement: meant.to_owned(), is_certain: false };
        let fix = (span.range().len() == written.len()).then(|| Box::new(fix));
        Self { fix, ..self.help(format!("did you mean `{meant}`?")) }
    }

    /// Offers the candidate that `written` is a likely slip for. Earlier help stays if none is. The fix is
    /// certain for a clear slip with no rival, unless this is a warning, where `written` may yet be right.
    pub fn suggest<'a>(self, written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let span = self.span;
        self.suggest_at(span, written, candidates)
    }

    /// As [`Diagnostic::suggest`], where `written` stands at `span`.
    pub fn suggest_at<'a>(
        self,
        span: Span,
        written: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let candidates: Vec<&str> = candidates.into_iter().collect();
        let Some(meant) = closest(written, candidates.iter().copied()) else { return self };
        let has_rival = candidates.iter().any(|&other| other != meant && is_one_slip(written, other));
        let is_certain = self.severity == Severity::Error && is_clear_slip(written, meant) && !has_rival;
        self.did_you_mean_at(span, written, meant).certain_if(is_certain)
    }

    /// As [`Diagnostic::suggest`], and points at where the candidate is declared.
    pub fn suggest_declared<'a>(
        self,
        written: &str,
        declared: impl Iterator<Item = (&'a str, Span)> + Clone,
    ) -> Self {
        let names = declared.clone().map(|(name, _)| name);
        let meant = closest(written, names.clone());
        match declared.into_iter().find(|&(name, _)| Some(name) == meant) {
            Some((_, span)) => self.label(span, "similar name here").suggest(written, names),
            None => self,
        }
    }
}

/// The diagnostics of a run. Text that is read twice, through a YAML alias or `structured_inherit`,
/// is reported once.
#[derive(Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    /// The position of each diagnostic in `list`.
    seen: HashMap<Identity, usize>,
    errors: usize,
}

/// What two reports of one fault share.
type Identity = (Code, Span, Option<String>);

fn identity(Diagnostic { code, span, message, .. }: &Diagnostic) -> Identity {
    // Other words about one output are another fault, as a tensor's size and its dtype are.
    (*code, *span, (*code == Code::MetaOutput).then(|| message.clone()))
}

impl Diagnostics {
    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.severity == Severity::Error);
        let position = *self.seen.entry(identity(&diagnostic)).or_insert(self.list.len());
        match self.list.get_mut(position) {
            None => self.list.push(diagnostic),
            Some(first) => {
                if let (Some(versions), Some(more)) = (&mut first.versions, diagnostic.versions) {
                    **versions = **versions | *more;
                }
            }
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

    /// Runs `step` on each item, and reports as if they had been taken in order.
    pub fn in_parallel<'a, T: Sync, U: Send>(
        &mut self,
        items: &'a [T],
        step: impl Fn(&'a T, &mut Self) -> U + Sync,
    ) -> Flatten<vec::IntoIter<Vec<U>>> {
        let of_chunk = |chunk: &'a [T]| {
            let mut own = Self::default();
            (chunk.iter().map(|item| step(item, &mut own)).collect::<Vec<_>>(), own)
        };
        let (results, reports): (Vec<_>, Vec<_>) =
            items.par_chunks(items.len() / 64 + 1).map(of_chunk).unzip();
        self.extend(reports.into_iter().flat_map(Self::into_sorted));
        results.into_iter().flatten()
    }

    /// Whether a diagnostic with the same code and place was reported.
    pub fn has_like(&self, diagnostic: &Diagnostic) -> bool {
        self.seen.contains_key(&identity(diagnostic))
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

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}

/// Collects every item, even after one has failed, so that all their faults are reported.
pub fn every<T>(items: impl Iterator<Item = Option<T>>) -> Option<Vec<T>> {
    items.collect::<Vec<_>>().into_iter().collect()
}
