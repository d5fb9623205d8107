//! What the fuzz targets share. CONTRIBUTING.md says how to run them.

use opgen_syntax::{Diagnostic, Sources, Span, Text};

/// A file that holds only `text`.
pub fn as_file(text: &str) -> (Sources, Text) {
    let mut sources = Sources::default();
    let file = sources.add("input", text);
    (sources, Text::new(text, text, Span::new(file, 0..text.len())))
}

/// Requires that a span is whole characters of its file, and has a line and a column.
pub fn check_span(span: Span, sources: &Sources) {
    assert!(sources.text(span.file).get(span.range()).is_some(), "{span:?} is not in its file");
    assert!(sources.position(span).line <= sources.end_position(span).line);
}

/// Requires that a diagnostic can be drawn, and that no input can make it drive the terminal.
pub fn draw(diagnostic: &Diagnostic, sources: &Sources) {
    check_span(diagnostic.span, sources);
    diagnostic.labels.iter().for_each(|label| check_span(label.span, sources));
    let drawn = diagnostic.render(sources, false);
    assert!(drawn.contains(diagnostic.code.name()) && !drawn.contains('\x1b'), "{drawn:?}");
}
