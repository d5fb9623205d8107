//! The one reading of a version field.

use std::collections::HashSet;

use opgen_syntax::decode::{Given, mismatch};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, closest, limits, lookalike};

use crate::spec::Versions;
use crate::{Timeline, Version, VersionSet};

/// A file's `all_version`, against which its version fields are read.
pub(super) struct Listing {
    listed: Vec<Version>,
    pub span: Span,
    /// The versions of the ops, in whose terms every set is given.
    pub timeline: Timeline,
}

impl Listing {
    /// `timeline` is given for a file other than the ops' own.
    pub fn read(
        all_version: &Given<Vec<Text>>,
        timeline: Option<&Timeline>,
        report: &mut Diagnostics,
    ) -> Option<Self> {
        let span = all_version.span;
        if all_version.value.len() > limits::VERSIONS {
            return report.fail(Diagnostic::new(
                Code::LimitExceeded,
                span,
                format!("this is past the limit of {} versions", limits::VERSIONS),
            ));
        }
        let listed = report.unless_errors(|report| {
            let mut listed: Vec<Version> = Vec::new();
            for text in &all_version.value {
                match (report.take(tag(text)), listed.last()) {
                    (Some(version), Some(&last)) if version <= last => {
                        let message = format!("`{text}` cannot follow `{}`", last.tag());
                        report.push(
                            Diagnostic::new(Code::InvalidVersion, text.span(), message)
                                .help("list each version once, oldest first"),
                        );
                    }
                    (version, _) => listed.extend(version),
                }
            }
            Some(listed)
        })?;
        let timeline = timeline.cloned().or_else(|| Timeline::new(&listed)).or_else(|| {
            report.fail(Diagnostic::new(
                Code::InvalidVersion,
                span,
                format!("`all_version` needs a version from {} on", Version::OLDEST.tag()),
            ))
        })?;
        Some(Self { listed, span, timeline })
    }

    pub fn all(&self) -> VersionSet {
        match self.listed.ends_with(self.timeline.versions()) {
            true => self.timeline.all(),
            false => self.timeline.select(|version| self.listed.contains(&version)),
        }
    }

    pub fn resolve(&self, Versions(node): &Versions, report: &mut Diagnostics) -> Option<VersionSet> {
        match (node.as_text(), node.as_list()) {
            (Some(text), _) if text.as_str() == "all_version" => Some(self.all()),
            (Some(text), _) => self.enumeration(text, report),
            (_, Some(items)) => {
                let ends: Vec<&Text> = items.iter().filter_map(|item| item.as_text()).collect();
                self.range(&ends, items.len(), node.span, report)
            }
            _ => report.fail(mismatch(node, "versions, such as `all_version` or `[v2.1, newest]`")),
        }
    }

    fn enumeration(&self, text: &Text, report: &mut Diagnostics) -> Option<VersionSet> {
        let parts = text.split_commas();
        if let [.., before, last] = &parts[..]
            && last.as_str() == "newest"
        {
            let open = Diagnostic::new(Code::InvalidVersion, last.span(), "`newest` can only end a range");
            return report.fail(open.help(format!("a range has brackets: `[{before}, newest]`")));
        }
        // The first fault is enough: one habit, such as leaving out the `v`, spoils every item.
        let versions: Vec<_> = parts.iter().map(|part| self.member(part, report)).collect::<Option<_>>()?;
        let mut seen = HashSet::new();
        if let Some(again) = parts.iter().find(|part| !seen.insert(part.as_str())) {
            let repeated =
                Diagnostic::new(Code::NoEffect, again.span(), format!("`{again}` is listed twice"));
            report.push(repeated.help("remove it, or write the version that was meant"));
        } else if !versions.iter().any(|version| self.listed.contains(version)) {
            let message = format!("`all_version` does not have `{text}`, so this holds for no version");
            report.push(
                Diagnostic::new(Code::NoEffect, text.span(), message)
                    .label(self.span, "the versions are listed here"),
            );
        }
        Some(versions.into_iter().map(|version| self.timeline.only(version)).collect())
    }

    fn range(
        &self,
        ends: &[&Text],
        count: usize,
        span: Span,
        report: &mut Diagnostics,
    ) -> Option<VersionSet> {
        let invalid = |message: &str| Diagnostic::new(Code::InvalidVersion, span, message);
        let ([first, last], 2) = (ends, count) else {
            let written: Vec<&str> = ends.iter().map(|end| end.as_str()).collect();
            let wrong = invalid("square brackets make a range, which has a first and a last version");
            let wrong = if ends.is_empty() || written.contains(&"newest") {
                wrong
            } else {
                wrong.help(format!("to list versions, leave out the brackets: `{}`", written.join(", ")))
            };
            return report.fail(ends.iter().find_map(|end| lookalike(end)).unwrap_or(wrong));
        };
        let from = self.member(first, report);
        let to =
            if last.as_str() == "newest" { self.listed.last().copied() } else { self.member(last, report) };
        let (from, to) = (from?, to?);
        if from > to {
            return report.fail(
                invalid(&format!("this range runs backwards from `{first}`"))
                    .help(format!("write `[{last}, {first}]`")),
            );
        }
        Some(self.all() & self.timeline.select(|version| (from..=to).contains(&version)))
    }

    fn member(&self, text: &Text, report: &mut Diagnostics) -> Option<Version> {
        let version = report.take(tag(text))?;
        // Real specs still name the releases that they have dropped from `all_version`.
        let is_retired = ["v1.11", "v2.0"].contains(&text.as_str()) || self.listed.contains(&version);
        if version >= Version::OLDEST || !is_retired {
            self.require(version, text.span(), report)?;
        }
        Some(version)
    }

    pub fn require(&self, version: Version, span: Span, report: &mut Diagnostics) -> Option<()> {
        if self.listed.contains(&version) && version >= Version::OLDEST {
            return Some(());
        }
        let unknown = Diagnostic::new(
            Code::UnknownVersion,
            span,
            format!("`{}` is not one of the versions in `all_version`", version.tag()),
        );
        report.fail(unknown.label(self.span, "the versions are listed here"))
    }
}

/// A version in its one accepted spelling.
fn tag(text: &Text) -> Result<Version, Diagnostic> {
    let parsed = Version::parse(text);
    parsed.filter(|version| version.tag() == text.as_str()).ok_or_else(|| {
        let help = match (parsed, closest(text, ["all_version", "newest"]), text.as_str()) {
            (Some(version), ..) if !text.contains(' ') => format!("write `{}`", version.tag()),
            (_, Some("all_version"), _) | (.., "all") => "did you mean `all_version`?".to_owned(),
            (.., "newest") => "`newest` can only end a range, as in `[v2.1, newest]`".to_owned(),
            (.., "all_version") => "`all_version` stands alone, with no brackets".to_owned(),
            _ => "the forms are `all_version`, `v2.7`, `v2.5, v2.6`, `[v2.1, v2.4]` and `[v2.1, newest]`"
                .to_owned(),
        };
        let message = if text.is_empty() {
            "a version is missing here".to_owned()
        } else {
            format!("`{text}` is not a version")
        };
        lookalike(text)
            .unwrap_or_else(|| Diagnostic::new(Code::InvalidVersion, text.span(), message).help(help))
    })
}
