//! The few types of the protocol that the server reads, and what it needs to know of a client.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Both count from zero, and `character` in the units of the session's [`Encoding`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, Serialize)]
pub struct Position {
    pub line: usize,
    pub character: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub struct Range {
    pub start: Position,
    pub end: Position,
}

/// The parameters of every message about one document. Each message has only some of them.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Parameters {
    pub text_document: TextDocument,
    pub position: Option<Position>,
    pub range: Option<Range>,
    #[serde(default)]
    pub content_changes: Vec<Change>,
    #[serde(default)]
    pub context: Value,
}

#[derive(Deserialize)]
pub struct TextDocument {
    pub uri: String,
    pub version: Option<i64>,
    pub text: Option<String>,
}

#[derive(Deserialize)]
pub struct Change {
    /// `None` for the whole text.
    pub range: Option<Range>,
    pub text: String,
}

/// What a column counts.
#[derive(Clone, Copy, Debug, Default)]
pub enum Encoding {
    #[default]
    Utf16,
    Utf8,
    Utf32,
}

impl Encoding {
    pub fn name(self) -> &'static str {
        match self {
            Self::Utf16 => "utf-16",
            Self::Utf8 => "utf-8",
            Self::Utf32 => "utf-32",
        }
    }

    pub fn width(self, character: char) -> usize {
        match self {
            Self::Utf16 => character.len_utf16(),
            Self::Utf8 => character.len_utf8(),
            Self::Utf32 => 1,
        }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Client {
    pub encoding: Encoding,
    pub shows_markdown: bool,
    pub nests_symbols: bool,
    pub watches_files: bool,
}

impl Client {
    /// From the parameters of `initialize`. UTF-16 comes first, since an editor with several servers on one
    /// file works best if they agree, and it is the one that all of them have.
    pub fn of(parameters: &Value) -> Self {
        let capabilities = &parameters["capabilities"];
        let lists = |list: &Value, word: &str| {
            list.as_array().is_some_and(|list| list.iter().any(|item| item == word))
        };
        let is_offered =
            |encoding: &Encoding| lists(&capabilities["general"]["positionEncodings"], encoding.name());
        let documents = &capabilities["textDocument"];
        Self {
            encoding: [Encoding::Utf16, Encoding::Utf8, Encoding::Utf32]
                .into_iter()
                .find(is_offered)
                .unwrap_or_default(),
            shows_markdown: lists(&documents["hover"]["contentFormat"], "markdown"),
            nests_symbols: documents["documentSymbol"]["hierarchicalDocumentSymbolSupport"] == true,
            watches_files: capabilities["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true,
        }
    }
}
