//! The judging half of `opgen trace`: which calls to make, and what their outcomes mean. Making them takes a
//! Python process, which is the caller's to start.

mod compare;
mod outcome;
mod recording;
mod request;
mod verdict;

use std::collections::BTreeMap;
use std::path::Path;

use opgen_emit::has_banner;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Sources, Span, plural};

pub use outcome::{Argument, Kernel, Outcome, Tensor, Value};
pub use recording::{Recorded, Recording};
pub use request::{Machine, Request, listed_calls, of_calls, of_samples};
pub use verdict::{Judgement, Verdict};

use crate::source::SpecSource;

/// One call, and what came of it.
pub struct Traced {
    pub request: Request,
    pub outcome: Outcome,
    /// The same call of the installed op.
    pub installed: Option<Outcome>,
    pub judgement: Judgement,
}

/// Gives one diagnostic for each op and kind of fault, about the first call that shows it.
pub fn diagnostics(traced: &[Traced], source: &dyn SpecSource, sources: &mut Sources) -> Vec<Diagnostic> {
    let kinds = [
        (Code::CallCrashes, "does not return"),
        (Code::MetaRaises, "accepts a call for which its Meta raises"),
        (Code::MetaDiffers, "differs from its Meta"),
        (Code::AdapterDiffers, "differs from the installed op"),
    ];
    let mut found = Vec::new();
    for kind @ (code, _) in kinds {
        let mut by_op: BTreeMap<&str, Vec<&Traced>> = BTreeMap::new();
        for call in traced.iter().filter(|call| !call.judgement.messages(code).is_empty()) {
            by_op.entry(&call.request.op).or_default().push(call);
        }
        found.extend(by_op.values().map(|calls| calls[0].diagnostic(kind, calls.len() - 1, source, sources)));
    }
    found
}

impl Traced {
    pub fn judge(request: Request, outcome: Outcome, installed: Option<Outcome>) -> Self {
        let judgement = Judgement::of(&outcome, installed.as_ref());
        Self { request, outcome, installed, judgement }
    }

    /// The diagnostic points at the code that is to be mended, if that is at hand.
    fn diagnostic(
        &self,
        (code, fault): (Code, &str),
        others: usize,
        source: &dyn SpecSource,
        sources: &mut Sources,
    ) -> Diagnostic {
        let request = &self.request;
        let is_of_meta = matches!(code, Code::MetaDiffers | Code::MetaRaises);
        let function = is_of_meta.then(|| self.meta_function(source, sources)).flatten();
        let message = format!("`{}` {fault}: {}", request.op, self.judgement.messages(code).join("; "));
        let mut help = format!("on {}, the call is {}", request.machine, request.call());
        if others > 0 {
            help += &format!("\n{} in the trace also showed this", plural(others, "more call"));
        }
        let span = function.or(request.entry).unwrap_or(request.span);
        Diagnostic::new(code, span, message).help(help).about(&request.op)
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
