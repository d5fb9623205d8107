//! The warnings that a project has put up with so far, a line each, so that it is told only of new ones.

mod claim;
mod versions;
mod warning;

use std::collections::HashMap;
use std::mem;
use std::path::Path;

use opgen_syntax::{Code, EncodedText, Severity, Sources, Span};
pub(crate) use warning::KnownWarning;

use crate::error::{Error, Result};
use crate::report::Report;
use crate::source::SpecSource;

/// The file of `check`, which lies in the spec folder.
pub const NAME: &str = "opgen_baseline.txt";
/// This line shows that opgen wrote that file.
const HEADER: &str =
    "# Known warnings, which opgen leaves out. `opgen check --write-baseline` rewrites this file.";

#[derive(Default)]
pub(crate) struct Baseline {
    pub lines: Vec<Line>,
    header: &'static str,
    /// It has text, and no header.
    pub is_foreign: bool,
    /// The comments that do not stand right above a line.
    loose_comments: Vec<String>,
    has_crlf: bool,
}

pub(crate) struct Line {
    /// It includes the line break.
    pub span: Span,
    /// It is `None` if the line cannot be read.
    pub warning: Option<KnownWarning>,
    /// The warning of this run that the line matched.
    pub met_by: Option<KnownWarning>,
    comments: Vec<String>,
}

impl Baseline {
    /// The baseline of `check`.
    pub fn of_specs(source: &dyn SpecSource, specs: &Path, sources: &mut Sources) -> Result<Self> {
        Self::read(source, &specs.join(NAME), HEADER, sources)
    }

    /// An absent file is an empty one.
    pub fn read(
        source: &dyn SpecSource,
        path: &Path,
        header: &'static str,
        sources: &mut Sources,
    ) -> Result<Self> {
        let Some(bytes) = source.read(path)? else { return Ok(Self { header, ..Self::default() }) };
        let encoded = EncodedText::read(&bytes);
        let file = sources.add(path.display().to_string(), encoded.code());
        let text = sources.text(file);
        let mut baseline = Self {
            header,
            is_foreign: !text.trim().is_empty() && !text.lines().any(|line| line.trim() == header),
            has_crlf: encoded.text().contains("\r\n"),
            ..Self::default()
        };
        let (mut comments, mut end) = (Vec::new(), 0);
        for line in text.split_inclusive('\n') {
            let span = Span::new(file, end..end + line.len());
            end += line.len();
            match line.trim() {
                line if line == header => {}
                "" => baseline.loose_comments.append(&mut comments),
                comment if comment.starts_with('#') => comments.push(comment.to_owned()),
                line => baseline.lines.push(Line {
                    span,
                    warning: KnownWarning::parse(line),
                    met_by: None,
                    comments: mem::take(&mut comments),
                }),
            }
        }
        baseline.loose_comments.append(&mut comments);
        Ok(baseline)
    }

    /// Moves the warnings that the baseline lists to [`Report::known`]. A line stands for one warning, so a second like
    /// it is new. A denied warning is an error, and stays.
    pub fn take_known(&mut self, report: &mut Report) {
        let mut free: HashMap<(String, Code), Vec<&mut Line>> = HashMap::new();
        for line in self.lines.iter_mut().filter(|line| line.met_by.is_none()) {
            let Some(KnownWarning { subject, code, .. }) = &line.warning else { continue };
            free.entry((subject.clone(), *code)).or_default().push(line);
        }
        // Exact matches go first, so that a loose one cannot take another warning's line.
        for matches in [KnownWarning::eq, KnownWarning::covers] {
            let known = report.diagnostics.extract_if(.., |found| {
                let warning = KnownWarning::of(found, &report.sources, report.timeline.as_ref());
                let lines = free.get_mut(&(warning.subject.clone(), warning.code)).into_iter().flatten();
                let line = lines
                    .filter(|line| line.met_by.is_none())
                    .find(|line| line.warning.as_ref().is_some_and(|recorded| matches(recorded, &warning)));
                line.map(|line| line.met_by = Some(warning)).is_some() && found.severity == Severity::Warning
            });
            report.known.extend(known);
        }
    }

    /// Fails if rewriting the file at `path` would lose what a person wrote. The marks of a merge may go.
    pub fn require_own(&self, path: &Path, sources: &Sources) -> Result<()> {
        let refusal = |fault: String| Err(Error::Failed(format!("{fault}\nnothing was written")));
        if self.is_foreign {
            return refusal(format!("{} lacks the header that opgen writes; move it away", path.display()));
        }
        let is_marker = |line: &Line| {
            let text = &sources.text(line.span.file)[line.span.range()];
            ["<<<<<<<", "|||||||", "=======", ">>>>>>>"].iter().any(|marker| text.starts_with(marker))
        };
        let Some(stray) = self.lines.iter().find(|line| line.warning.is_none() && !is_marker(line)) else {
            return Ok(());
        };
        let (path, line) = (path.display(), sources.position(stray.span).line);
        refusal(format!("{path}:{line} is not a warning; delete it, or start it with `#`"))
    }

    /// Returns the file's next text and its number of warnings. Those are what `keep` makes of each line, and the `new`
    /// ones. A comment stays above its line, or moves to the top once that is gone.
    pub fn rewritten(
        &self,
        keep: impl Fn(&Line) -> Option<&KnownWarning>,
        new: &[KnownWarning],
    ) -> (String, usize) {
        let mut text = vec![self.header];
        text.extend(self.loose_comments.iter().map(String::as_str));
        let mut warnings: Vec<(String, &[String])> =
            new.iter().map(|new| (new.to_string(), &[][..])).collect();
        for line in &self.lines {
            match keep(line) {
                Some(warning) => warnings.push((warning.to_string(), &line.comments)),
                None => text.extend(line.comments.iter().map(String::as_str)),
            }
        }
        warnings.sort();
        text.extend((!warnings.is_empty()).then_some(""));
        for (warning, comments) in &warnings {
            text.extend(comments.iter().chain([warning]).map(String::as_str));
        }
        let line_break = if self.has_crlf { "\r\n" } else { "\n" };
        (text.join(line_break) + line_break, warnings.len())
    }
}
