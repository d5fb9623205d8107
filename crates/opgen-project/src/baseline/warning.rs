//! One line of the baseline: `OP CODE: MESSAGE [VERSIONS]`. It has no line number, so that it survives moved
//! code.

use std::fmt;
use std::path::Path;

use opgen_model::Timeline;
use opgen_syntax::{Code, Diagnostic, Sources};

use super::claim::Claim;
use super::versions::Versions;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct KnownWarning {
    /// The op, or for a warning that has none, the file's name.
    pub subject: String,
    pub code: Code,
    message: String,
    /// It is `None` if the warning does not depend on versions, or the line does not give them.
    versions: Option<Versions>,
}

impl KnownWarning {
    pub fn new(subject: &str, code: Code, message: String) -> Self {
        Self { subject: subject.to_owned(), code, message, versions: None }
    }

    pub fn of(warning: &Diagnostic, sources: &Sources, timeline: Option<&Timeline>) -> Self {
        let file = || Path::new(sources.name(warning.span.file)).file_name()?.to_str();
        let subject = warning.op.as_deref().filter(|op| !op.is_empty()).or_else(file).unwrap_or("_");
        Self {
            subject: subject.replace(|c: char| c.is_whitespace() || c.is_control() || c == '#', "_"),
            code: warning.code,
            message: warning.message.replace(char::is_control, " ").trim().to_owned(),
            versions: timeline.zip(warning.versions.as_deref()).and_then(|(timeline, &versions)| {
                Versions::new(timeline.members(timeline.watched(versions)))
            }),
        }
    }

    pub fn parse(line: &str) -> Option<Self> {
        let (subject, rest) = line.trim().split_once(' ')?;
        let (code, message) = rest.split_once(": ")?;
        let bracketed = message.strip_suffix(']').and_then(|rest| rest.rsplit_once(" ["));
        let (message, versions) = bracketed
            .and_then(|(message, versions)| Some((message, Some(Versions::parse(versions)?))))
            .unwrap_or((message, None));
        Some(Self {
            subject: subject.to_owned(),
            code: Code::from_name(code)?,
            message: message.to_owned(),
            versions,
        })
    }

    /// The names and values in the message.
    pub fn quoted(&self) -> impl Iterator<Item = &str> {
        self.message.split('`').skip(1).step_by(2)
    }

    /// Whether `found`, which has the same subject and code, is this warning or a part of it that is not yet mended.
    pub fn covers(&self, found: &Self) -> bool {
        self.claim().covers(&found.claim())
    }

    fn claim(&self) -> Claim<'_> {
        let claim = Claim::read(&self.message, &self.subject, self.versions.as_ref());
        if is_told_by_names(self.code) { claim.without_words() } else { claim }
    }
}

/// Whether the code has one kind of warning, so that the names in a message say all. Under other codes, the same
/// names occur in different faults: a parameter that is not taken, and one that has no default.
fn is_told_by_names(code: Code) -> bool {
    matches!(
        code,
        Code::UnusedArgument
            | Code::MisspeltHelper
            | Code::MetaStrides
            | Code::MetaUndefinedName
            | Code::DuplicateMeta
            | Code::MissingDocstring
            | Code::UnrecordedSignature
    )
}

impl fmt::Display for KnownWarning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.subject, self.code.name(), self.message)?;
        self.versions.iter().try_for_each(|versions| write!(f, " [{versions}]"))
    }
}
