//! A finding as a diagnostic, which points at the code that is to be mended if that is at hand.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;
use opgen_emit::has_banner;
use opgen_syntax::{Code, Diagnostic, Diagnostics, FileId, Severity, Sources, Span, plural};

use super::difference::Kind;
use super::findings::Finding;
use super::outcome::Place;
use super::request::{Origin, Request};
use super::verdict::Traced;
use crate::source::SpecSource;

/// The hand-written code of ops, by their names.
#[derive(Default)]
pub struct Places {
    pub adapters: HashMap<String, Vec<Span>>,
    /// These are in C++. A call shows where a Meta in Python is.
    pub metas: HashMap<String, Span>,
}

/// Gives the warnings of a run, and then a diagnostic for each finding.
pub fn diagnostics(
    findings: &[Finding<'_>],
    run: &[Traced],
    places: &Places,
    source: &dyn SpecSource,
    sources: &mut Sources,
) -> Vec<Diagnostic> {
    let metas: HashMap<&str, &Place> = run
        .iter()
        .filter_map(|call| Some((call.request.op.as_str(), call.outcome.meta_source.as_ref()?)))
        .collect();
    let mut files: HashMap<&str, Option<FileId>> = HashMap::new();
    let mut placed = |request: &Request, concerns_meta: bool, code: Code, message: String| {
        let op = request.op.as_str();
        let meta = metas.get(op).filter(|_| concerns_meta).and_then(|place| {
            let file =
                *files.entry(&place.path).or_insert_with(|| hand_written(&place.path, source, sources));
            function_name(file?, place.line, sources)
        });
        let meta = places.metas.get(op).copied().filter(|_| concerns_meta).or(meta);
        let bodies = places.adapters.get(op).map_or(&[][..], Vec::as_slice);
        let mut adapter = bodies.iter().copied().chain(request.entry.filter(|_| bodies.is_empty()));
        let span = meta.or_else(|| adapter.next()).unwrap_or_else(|| place_of(request, sources));
        Diagnostic::new(code, span, message).labels(adapter, "the adapter").about(op)
    };
    let mut all = Vec::new();
    let sharing = run.iter().filter_map(|call| Some((&call.request, unlike_sharing(call)?)));
    for (request, message) in sharing.unique_by(|(request, _)| &request.op) {
        let help = format!("on {}, the call is {}", request.machine, request.line());
        all.push(placed(request, true, Code::SharedMemory, message).help(help));
    }
    for finding in findings {
        let diagnostic =
            placed(&finding.call.request, finding.concerns_meta(), finding.code(), finding.headline());
        let severity = if finding.likely.is_some() { Severity::Error } else { Severity::Warning };
        all.push(Diagnostic { severity, ..diagnostic }.help(finding.help()));
    }
    all
}

/// Says so if a result has an argument's memory on one side only.
fn unlike_sharing(Traced { request, outcome, judgement, .. }: &Traced) -> Option<String> {
    let sides = [
        (&outcome.shared, &outcome.meta_shared, "its adapter, and not from its Meta"),
        (&outcome.meta_shared, &outcome.shared, "its Meta, and not from its adapter"),
    ];
    let is_compared = outcome.meta.is_some() && judgement.was_compared() && !request.is_official;
    sides.into_iter().filter(|_| is_compared).find_map(|(ours, theirs, side)| {
        let argument = ours.iter().find(|name| !theirs.contains(name))?;
        Some(format!("a result of `{}` has the memory of `{argument}` from {side}", request.op))
    })
}

impl Finding<'_> {
    fn concerns_meta(&self) -> bool {
        match self.topic.kind {
            Kind::Crash => self.call.outcome.meta_crashed,
            Kind::Behaviour => false,
            Kind::MetaRaises | Kind::Presence | Kind::Size | Kind::Dtype | Kind::Strides => true,
        }
    }

    fn headline(&self) -> String {
        let judge = if self.call.request.is_official { "the CPU" } else { "its Meta" };
        let fault = match self.topic.kind {
            Kind::Crash => "does not return".to_owned(),
            Kind::MetaRaises => "accepts a call for which its Meta raises".to_owned(),
            Kind::Behaviour => "differs from the installed op".to_owned(),
            Kind::Presence => format!("differs from {judge}"),
            Kind::Size => format!("differs from {judge} in size"),
            Kind::Dtype => format!("differs from {judge} in dtype"),
            Kind::Strides => format!("differs from {judge} in strides"),
        };
        format!("`{}` {fault}: {}", self.op(), self.message())
    }

    fn help(&self) -> String {
        let Traced { request, outcome, .. } = self.call;
        let kernels = outcome.kernels.iter().map(|kernel| &kernel.name).unique().join(", ");
        let lines = [
            Some(match self.is_made_up() {
                true => format!("on {}, the call was made up: {}", request.machine, request.line()),
                false => format!("on {}, the call is {}", request.machine, request.call()),
            }),
            self.neighbour.map(|other| format!("it does not show with {}", changed(request, &other.request))),
            (!kernels.is_empty()).then(|| format!("the adapter launches {kernels}")),
            (self.count > 1)
                .then(|| format!("{} in the trace also showed this", plural(self.count - 1, "more call"))),
            self.is_made_up().then(|| match self.likely {
                Some(reason) => format!("it is likely to be a fault, since {reason}"),
                None => "it may need a call that the kernel would refuse".to_owned(),
            }),
        ];
        lines.into_iter().flatten().join("\n")
    }
}

/// What has to change in `call` to give `other`.
fn changed(call: &Request, other: &Request) -> String {
    let (before, after) = (call.arguments(), other.arguments());
    let new = after.iter().filter(|(name, value)| before.get(*name) != Some(value));
    let dropped = before.keys().filter(|name| !after.contains_key(*name));
    let new = new.map(|(name, value)| format!("{name}: {value}"));
    new.chain(dropped.map(|name| format!("{name} left out"))).join(", ")
}

/// A made-up call stands in no file, so it becomes one.
fn place_of(request: &Request, sources: &mut Sources) -> Span {
    match request.origin {
        Origin::Written(span) => span,
        Origin::MadeUp { .. } => {
            Span::new(sources.add("made-up-call.yaml", request.line()), 0..request.line().len())
        }
    }
}

fn hand_written(path: &str, source: &dyn SpecSource, sources: &mut Sources) -> Option<FileId> {
    let bytes = source.read(Path::new(path)).ok()?.filter(|bytes| !has_banner(bytes))?;
    sources.add_code(path, &bytes, &mut Diagnostics::default())
}

/// Python gives the line of a function's first decorator. A lambda has no name, so its line stands for it.
fn function_name(file: FileId, line: usize, sources: &Sources) -> Option<Span> {
    let text = sources.text(file);
    let line: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    let rest = text[line..].trim_start();
    if !rest.starts_with('@') && !rest.starts_with("def ") {
        let start = text.len() - rest.len();
        return Some(Span::new(file, start..start + rest.lines().next()?.len()));
    }
    let start = line + text[line..].find("def ")? + "def ".len();
    Some(Span::new(file, start..start + text[start..].find('(')?))
}
