//! The judging half of `opgen trace`: which calls to make, and what their outcomes mean. Making them takes a
//! Python process, which is the caller's to start.

mod compare;
mod outcome;
mod request;

use std::collections::BTreeMap;
use std::path::Path;

use opgen_emit::has_banner;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Sources, Span, plural};
use serde::Serialize;

pub use outcome::{Argument, Kernel, Outcome, Tensor, Value};
pub use request::{Machine, Request, listed_calls, of_calls, of_samples};

use crate::source::SpecSource;

/// One call, and what came of it.
#[derive(Serialize)]
pub struct Traced {
    #[serde(flatten)]
    pub request: Request,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The same call of the installed op.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub installed: Option<Outcome>,
    /// `None` if the call raised, or there is nothing to compare it with.
    pub agrees: Option<bool>,
    pub meta_differences: Vec<String>,
    pub installed_differences: Vec<String>,
}

/// One for each op and kind of difference, about the first call that shows it.
pub fn diagnostics(traced: &[Traced], source: &dyn SpecSource, sources: &mut Sources) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    for code in [Code::MetaDiffers, Code::AdapterDiffers] {
        let mut by_op: BTreeMap<&str, Vec<&Traced>> = BTreeMap::new();
        for call in traced.iter().filter(|call| !call.differences(code).is_empty()) {
            by_op.entry(&call.request.op).or_default().push(call);
        }
        found.extend(by_op.values().map(|calls| calls[0].diagnostic(code, calls.len() - 1, source, sources)));
    }
    found
}

impl Traced {
    pub fn judge(request: Request, outcome: Outcome, installed: Option<Outcome>) -> Self {
        let with_meta = outcome.results.as_ref().zip(outcome.meta.as_ref());
        let with_meta =
            with_meta.map(|(results, meta)| compare::results(["the adapter", "Meta"], results, meta));
        let with_installed = installed.as_ref().and_then(|installed| compare::adapters(&outcome, installed));
        let agrees =
            with_meta.iter().chain(&with_installed).map(Vec::is_empty).reduce(|one, other| one && other);
        let [meta_differences, installed_differences] =
            [with_meta, with_installed].map(Option::unwrap_or_default);
        Self { request, outcome, installed, agrees, meta_differences, installed_differences }
    }

    /// What this call shows, at the code that is to be mended where that is at hand.
    fn diagnostic(
        &self,
        code: Code,
        others: usize,
        source: &dyn SpecSource,
        sources: &mut Sources,
    ) -> Diagnostic {
        let request = &self.request;
        let (other, function) = match code {
            Code::MetaDiffers => ("its Meta", self.meta_function(source, sources)),
            _ => ("the installed op", None),
        };
        let message = format!("`{}` differs from {other}: {}", request.op, self.differences(code).join("; "));
        let mut help = format!("on {}, the call is {}", request.machine, request.call());
        if others > 0 {
            help += &format!("\n{} in the trace also differed", plural(others, "more call"));
        }
        let span = function.or(request.entry).unwrap_or(request.span);
        Diagnostic { op: Some(request.op.as_str().into()), ..Diagnostic::new(code, span, message).help(help) }
    }

    fn differences(&self, code: Code) -> &[String] {
        if code == Code::MetaDiffers { &self.meta_differences } else { &self.installed_differences }
    }

    /// The name of a hand-written Meta function. Python gives the line of its first decorator.
    fn meta_function(&self, source: &dyn SpecSource, sources: &mut Sources) -> Option<Span> {
        let place = self.outcome.meta_source.as_ref()?;
        let bytes = source.read(Path::new(&place.path)).ok()?.filter(|bytes| !has_banner(bytes))?;
        let file = sources.add_code(&place.path, &bytes, &mut Diagnostics::default())?;
        let text = sources.text(file);
        let line: usize = text.split_inclusive('\n').take(place.line.saturating_sub(1)).map(str::len).sum();
        let start = line + text[line..].find("def ")? + "def ".len();
        Some(Span::new(file, start..start + text[start..].find('(')?))
    }
}
