//! JSON whose keys and strings keep their places.

use std::fmt;

use opgen_syntax::{Code, Diagnostic, FileId, Sources, Span};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::span_of;

pub struct Placed {
    pub text: String,
    pub span: Span,
}

/// An object's members, in order, with any repeated keys.
pub struct Members<'a, T>(pub Vec<(&'a RawValue, T)>);

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for Members<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Visitor<'de> for Members<'a, T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut members: A) -> Result<Self, A::Error> {
        while let Some(member) = members.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

pub fn read<'a, T: Deserialize<'a>>(file: FileId, sources: &'a Sources) -> Result<T, Box<Diagnostic>> {
    let text = sources.text(file);
    serde_json::from_str(text).map_err(|error| {
        let lines_before: usize =
            text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = (lines_before + error.column().saturating_sub(1)).min(text.len());
        let reason = error.to_string();
        let reason = reason.rsplit_once(" at line ").map_or(&*reason, |(reason, _)| reason);
        let message = format!("this file cannot be read, and is not checked: {reason}");
        Box::new(Diagnostic::new(Code::UnreadableSource, Span::new(file, at..at), message))
    })
}

/// Anything but a string stands for its own text.
pub fn placed(raw: &RawValue, file: FileId, sources: &Sources) -> Placed {
    let text = serde_json::from_str(raw.get()).unwrap_or_else(|_| raw.get().to_owned());
    Placed { text, span: span_of(sources, file, raw.get().trim_matches('"')) }
}
