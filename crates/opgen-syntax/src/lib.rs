//! Text in, syntax trees out: sources and their spans, diagnostics, YAML, PyTorch schemas and C++
//! expressions. Nothing here knows what an op is, and nothing here touches the disk.

mod align;
mod code;
pub mod decode;
mod diagnostic;
mod encoding;
pub mod expr;
pub mod keywords;
pub mod limits;
mod lookalike;
mod parsing;
mod plain;
mod render;
pub mod schema;
mod source;
mod span;
mod suggest;
mod text;
mod values;
mod version_set;
pub mod yaml;

pub use code::{Code, Severity};
pub use diagnostic::{Diagnostic, Diagnostics, Fix, Label, every};
pub use encoding::EncodedText;
pub use lookalike::lookalike;
pub use source::{Position, Sources};
pub use span::{FileId, Span};
pub use suggest::{
    closest, did_you_mean, has_same_digits, has_same_letters, is_clear_slip, is_one_slip, is_typo_of, listed,
    plural,
};
pub use text::{Text, is_identifier, is_word_character};
pub use version_set::VersionSet;
