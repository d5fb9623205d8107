//! Draws a diagnostic for a person, in the manner of rustc.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Diagnostic, FileId, Severity, Sources, Span};

impl Diagnostic {
    /// The message, with the source lines that it points at.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(&self.message).id(self.code.name()));
        let mut files = vec![self.span.file];
        for label in &self.labels {
            if !files.contains(&label.span.file) {
                files.push(label.span.file);
            }
        }
        group = group.elements(files.into_iter().map(|file| self.snippet(sources, file)));
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(&**help));
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }

    /// Only the lines between the first and the last mark are handed over: the renderer indexes all
    /// that it is given, once for each diagnostic.
    fn snippet<'a>(
        &'a self,
        sources: &'a Sources,
        file: FileId,
    ) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
        let labels = self.labels.iter().map(|label| (label.span, Some(label.message.as_str())));
        let marks: Vec<(Span, Option<&str>)> =
            [(self.span, None)].into_iter().chain(labels).filter(|(span, _)| span.file == file).collect();
        let lines = marks.iter().map(|(span, _)| sources.line_at(file, span.range().start));
        let (first_line, first) = lines.clone().min_by_key(|(line, _)| *line).unwrap_or_default();
        let end = lines.map(|(_, extent)| extent.end).max().unwrap_or_default();
        let text = &sources.text(file)[first.start..end];
        let annotations = marks.into_iter().map(|(span, label)| {
            // A mark stays on its first line; underlining a whole entry would hide what matters.
            let line_end = sources.line_at(file, span.range().start).1.end;
            let at = |offset: usize| {
                (offset.min(line_end) - first.start..text.len())
                    .find(|&at| text.is_char_boundary(at))
                    .unwrap_or(text.len())
            };
            let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
            kind.span(at(span.range().start)..at(span.range().end)).label(label)
        });
        Snippet::source(text).path(sources.name(file)).line_start(first_line).annotations(annotations)
    }
}
