//! Draws a diagnostic for a person, in the manner of rustc.

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Diagnostic, Label, Severity, Sources, Span};

/// A place to underline, with a label unless it is the primary one.
type Mark<'a> = (Span, Option<&'a str>);

impl Diagnostic {
    /// The message, with the source lines that it points at.
    pub fn render(&self, sources: &Sources, colour: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut group = Group::with_title(level.primary_title(&self.message).id(self.code.name()));
        group = group.elements(self.clusters().into_iter().map(|marks| snippet(sources, marks)));
        if let Some(help) = &self.help {
            // The renderer takes help for styled text, and would pass a spec's escapes to the terminal.
            group = group.element(
                Level::HELP.message(help.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")),
            );
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }

    /// The marks, the primary one first, in groups that lie near each other. The renderer indexes all
    /// the text that it is given, so a distant label would cost a pass over the file each time.
    fn clusters(&self) -> Vec<Vec<Mark<'_>>> {
        const NEAR_BYTES: usize = 8 << 10;
        let mut clusters = vec![vec![(self.span, None)]];
        for Label { span, message } in &self.labels {
            let is_near = |other: Span| {
                other.file == span.file && other.range().start.abs_diff(span.range().start) <= NEAR_BYTES
            };
            let mark = (*span, Some(message.as_str()));
            match clusters.iter_mut().find(|marks| is_near(marks[0].0)) {
                Some(marks) => marks.push(mark),
                None => clusters.push(vec![mark]),
            }
        }
        clusters
    }
}

/// The lines from the first mark to the last. There is at least one mark, and all are in one file.
fn snippet<'a>(sources: &'a Sources, marks: Vec<Mark<'a>>) -> Snippet<'a, Annotation<'a>> {
    let file = marks[0].0.file;
    let lines = marks.iter().map(|(span, _)| sources.line_at(file, span.range().start));
    let (first_line, first) = lines.clone().min_by_key(|(line, _)| *line).unwrap_or_default();
    let end = lines.map(|(_, extent)| extent.end).max().unwrap_or_default();
    let text = &sources.text(file)[first.start..end];
    let annotations = marks.into_iter().map(|(span, label)| {
        // A mark stays on its first line; underlining a whole entry would hide what matters.
        let line_end = sources.line_at(file, span.range().start).1.end;
        let in_excerpt = |offset: usize| {
            (offset.min(line_end) - first.start..text.len())
                .find(|&boundary| text.is_char_boundary(boundary))
                .unwrap_or(text.len())
        };
        let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
        kind.span(in_excerpt(span.range().start)..in_excerpt(span.range().end)).label(label)
    });
    Snippet::source(text).path(sources.name(file)).line_start(first_line).annotations(annotations)
}
