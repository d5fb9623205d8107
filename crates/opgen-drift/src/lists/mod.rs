//! The two JSON files that op-plugin's compatibility test reads.

mod allowlist;
mod schemas;

use opgen_model::public_api::Malformed;
use opgen_syntax::{Code, Diagnostic, FileId, Span};

pub use allowlist::Allowlist;
pub use schemas::check as check_schemas;

#[derive(Clone, Copy, Debug)]
pub struct List {
    pub file: FileId,
    /// The file as `generate` will write it in an adopted fork. What it holds is not reported as missing.
    pub merged: Option<FileId>,
}

fn unreadable(file: FileId, Malformed { offset, message, .. }: Malformed) -> Diagnostic {
    let reason = message.trim_start_matches("this is not JSON: ");
    let reason = reason.rsplit_once(" at line ").map_or(reason, |(reason, _)| reason);
    let message = format!("this file cannot be read, and is not checked: {reason}");
    Diagnostic::new(Code::UnreadableSource, Span::new(file, offset..offset), message)
}
