//! What the server needs to know of an editor.

use gen_lsp_types::{ClientCapabilities, MarkupKind, PositionEncodingKind};

/// What a column counts.
#[derive(Clone, Copy, Debug, Default)]
pub enum Encoding {
    #[default]
    Utf16,
    Utf8,
    Utf32,
}

impl Encoding {
    pub fn kind(self) -> PositionEncodingKind {
        match self {
            Self::Utf16 => PositionEncodingKind::UTF16,
            Self::Utf8 => PositionEncodingKind::UTF8,
            Self::Utf32 => PositionEncodingKind::UTF32,
        }
    }

    pub fn width(self, character: char) -> u32 {
        match self {
            Self::Utf16 => character.len_utf16() as u32,
            Self::Utf8 => character.len_utf8() as u32,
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
    /// UTF-16 is preferred. Every server has it, and an editor works best if the servers of one file agree.
    pub fn of(capabilities: ClientCapabilities) -> Self {
        let offered = capabilities.general.and_then(|it| it.position_encodings).unwrap_or_default();
        let encodings = [Encoding::Utf16, Encoding::Utf8, Encoding::Utf32];
        let documents = capabilities.text_document.unwrap_or_default();
        let formats = documents.hover.and_then(|it| it.content_format).unwrap_or_default();
        let nests = documents.document_symbol.and_then(|it| it.hierarchical_document_symbol_support);
        let watches = capabilities.workspace.and_then(|it| it.did_change_watched_files?.dynamic_registration);
        Self {
            encoding: encodings.into_iter().find(|it| offered.contains(&it.kind())).unwrap_or_default(),
            shows_markdown: formats.contains(&MarkupKind::Markdown),
            nests_symbols: nests == Some(true),
            watches_files: watches == Some(true),
        }
    }
}
