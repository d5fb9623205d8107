//! One line of the baseline: `OP CODE: MESSAGE`. It has no line number, so that it survives moved code.

use std::fmt;
use std::path::Path;

use opgen_syntax::{Code, Diagnostic, Sources};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Record {
    /// The op, or for a warning that has none, the file's name.
    pub subject: String,
    pub code: Code,
    message: String,
}

impl Record {
    pub fn of(warning: &Diagnostic, sources: &Sources) -> Self {
        let file = || Path::new(sources.name(warning.span.file)).file_name()?.to_str();
        let subject = warning.op.as_deref().filter(|op| !op.is_empty()).or_else(file).unwrap_or("_");
        Self {
            subject: subject.replace(|c: char| c.is_whitespace() || c.is_control() || c == '#', "_"),
            code: warning.code,
            message: warning.message.replace(char::is_control, " ").trim().to_owned(),
        }
    }

    pub fn parse(line: &str) -> Option<Self> {
        let (subject, rest) = line.trim().split_once(' ')?;
        let (code, message) = rest.split_once(": ")?;
        Some(Self { subject: subject.to_owned(), code: Code::from_name(code)?, message: message.to_owned() })
    }

    /// The names and values in the message, which say which warning it is, whatever its wording.
    pub fn quoted(&self) -> impl Iterator<Item = &str> {
        self.message.split('`').skip(1).step_by(2)
    }

    /// Whether `found`, which has this subject and code, is the same warning, or what is left of it.
    pub fn covers(&self, found: &Self) -> bool {
        found.quoted().all(|name| name == self.subject || self.quoted().any(|known| known == name))
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", self.subject, self.code.name(), self.message)
    }
}
