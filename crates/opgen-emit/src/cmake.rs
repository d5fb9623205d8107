//! Helpers that write CMake.

/// Quotes a CMake argument so that it has exactly this value.
pub(crate) fn quoted(text: &str) -> String {
    let escaped = text.chars().flat_map(|c| "\\\"$;".contains(c).then_some('\\').into_iter().chain([c]));
    format!("\"{}\"", escaped.collect::<String>())
}
