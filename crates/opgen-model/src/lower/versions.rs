//! The one place where a version field is read.

use std::collections::BTreeSet;

use itertools::Itertools;
use opgen_syntax::decode::{Given, mismatch};
use opgen_syntax::yaml::Node;
use opgen_syntax::{
    Code, Diagnostic, Diagnostics, Fix, Span, Text, closest, is_clear_slip, limits, lookalike,
};

use crate::spec::{AllVersion, Versions};
use crate::{Timeline, Version, VersionSet};

/// A file's `all_version`, against which its version fields are read.
pub(super) struct Listing {
    listed: Vec<Version>,
    pub span: Span,
    /// The versions of the ops, in whose terms every set is given.
    pub timeline: Timeline,
    /// The list had a fault, so a version that it lacks is not reported.
    pub is_guessed: bool,
}

impl Listing {
    /// `timeline` is given for a file other than the ops' own. If the list has a fault, the versions
    /// are taken to be those that can be made out in it, and in the `fields`.
    pub fn read<'a>(
        all_version: Option<&'a AllVersion>,
        fields: impl Iterator<Item = &'a Node>,
        timeline: Option<&Timeline>,
        report: &mut Diagnostics,
    ) -> Self {
        let sound = all_version.and_then(|list| Self::as_listed(list.value.as_deref()?, timeline, report));
        sound.unwrap_or_else(|| {
            let list = all_version.map(|list| &list.node);
            let mut found: BTreeSet<Version> = list.into_iter().chain(fields).flat_map(mentioned).collect();
            found.extend(timeline.into_iter().flat_map(Timeline::versions));
            let served = found.into_iter().filter(|&version| version >= Version::OLDEST);
            let listed: Vec<Version> = served.take(limits::VERSIONS).collect();
            let timeline =
                timeline.cloned().or_else(|| Timeline::new(&listed)).unwrap_or_else(Timeline::oldest);
            let listed = if listed.is_empty() { timeline.versions().to_vec() } else { listed };
            Self { listed, span: list.map(|list| list.span).unwrap_or_default(), timeline, is_guessed: true }
        })
    }

    fn as_listed(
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
        Some(Self { listed, span, timeline, is_guessed: false })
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
            (_, Some(items)) => self.range(items, node.span, report),
            _ => report.fail(mismatch(node, "versions, such as `all_version` or `[v2.1, newest]`")),
        }
    }

    fn enumeration(&self, text: &Text, report: &mut Diagnostics) -> Option<VersionSet> {
        let parts = text.split_commas();
        if let [.., before, last] = &parts[..]
            && last.as_str() == "newest"
        {
            let open = Diagnostic::new(Code::InvalidVersion, last.span(), "`newest` can only end a range");
            let range = format!("[{before}, newest]");
            let open = open.help(format!("a range has brackets: `{range}`"));
            return report.fail(if parts.len() == 2 {
                open.fix(Fix::certain(text.span(), range))
            } else {
                open
            });
        }
        // The first fault is enough: one habit, such as leaving out the `v`, spoils every item.
        let versions: Vec<_> = parts.iter().map(|part| self.member(part, report)).collect::<Option<_>>()?;
        if let Some(again) = parts.iter().duplicates_by(|part| part.as_str()).next() {
            let repeated =
                Diagnostic::new(Code::NoEffect, again.span(), format!("`{again}` is listed twice"));
            report.push(repeated.help("remove it, or write the version that was meant"));
        } else if !self.is_guessed && !versions.iter().any(|version| self.listed.contains(version)) {
            let message = format!("`all_version` does not have `{text}`, so this holds for no version");
            report.push(
                Diagnostic::new(Code::NoEffect, text.span(), message)
                    .label(self.span, "the versions are listed here"),
            );
        }
        Some(versions.into_iter().map(|version| self.timeline.only(version)).collect())
    }

    fn range(&self, items: &[Node], span: Span, report: &mut Diagnostics) -> Option<VersionSet> {
        let ends: Vec<&Text> = items.iter().filter_map(Node::as_text).collect();
        let invalid = |message: &str| Diagnostic::new(Code::InvalidVersion, span, message);
        let ([first, last], 2) = (&ends[..], items.len()) else {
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
        let to = match last.as_str() {
            "newest" if self.is_guessed => self.listed.last().copied().max(from),
            "newest" => self.listed.last().copied(),
            word if word == "latest" || is_clear_slip(word, "newest") => {
                let message = format!("`{word}` is not a version");
                let misnamed = Diagnostic::new(Code::InvalidVersion, last.span(), message);
                report.fail(misnamed.did_you_mean(word, "newest").certain_if(true))
            }
            _ => self.member(last, report),
        };
        let (from, to) = (from?, to?);
        if from > to {
            let turned = format!("[{last}, {first}]");
            let backwards = invalid(&format!("this range runs backwards from `{first}`"));
            // Either end may be the slip, as `v2.1` is for `v2.10`.
            let fix = Fix { span, replacement: turned.clone(), is_certain: false };
            return report.fail(backwards.help(format!("write `{turned}`")).fix(fix));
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
        if self.is_guessed || (self.listed.contains(&version) && version >= Version::OLDEST) {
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

/// The versions that a field names, however it spells them.
fn mentioned(field: &Node) -> impl Iterator<Item = Version> {
    let texts = field.as_list().unwrap_or(std::slice::from_ref(field)).iter().filter_map(Node::as_text);
    texts
        .flat_map(|text| text.split(|c: char| !c.is_ascii_alphanumeric() && c != '.'))
        .filter_map(Version::parse)
}

/// Reads a version, which has only one accepted spelling.
fn tag(text: &Text) -> Result<Version, Diagnostic> {
    let parsed = Version::parse(text);
    parsed.filter(|version| version.tag() == text.as_str()).ok_or_else(|| {
        let message = if text.is_empty() {
            "a version is missing here".to_owned()
        } else {
            format!("`{text}` is not a version")
        };
        let invalid = Diagnostic::new(Code::InvalidVersion, text.span(), message);
        lookalike(text).unwrap_or_else(|| {
            match (parsed, closest(text, ["all_version", "newest"]), text.as_str()) {
                (Some(version), ..) if !text.contains(' ') => {
                    // More than a patch number, as in `v2.7+`, may stand for further versions.
                    let mut numbers = text.trim_start_matches(['v', 'V']).split('.');
                    let is_one = numbers.clone().count() <= 3
                        && numbers.all(|number| number.bytes().all(|byte| byte.is_ascii_digit()));
                    let fix = Fix { span: text.span(), replacement: version.tag(), is_certain: is_one };
                    invalid.help(format!("write `{}`", version.tag())).fix(fix)
                }
                (_, Some("all_version"), _) | (.., "all") => {
                    let is_certain = text.as_str() == "all" || is_clear_slip(text, "all_version");
                    invalid.did_you_mean(text, "all_version").certain_if(is_certain)
                }
                (.., "newest") => invalid.help("`newest` can only end a range, as in `[v2.1, newest]`"),
                (.., "all_version") => invalid.help("`all_version` stands alone, with no brackets"),
                _ => invalid.help(
                    "the forms are `all_version`, `v2.7`, `v2.5, v2.6`, `[v2.1, v2.4]` and `[v2.1, newest]`",
                ),
            }
        })
    })
}
