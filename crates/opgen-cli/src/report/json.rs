//! `--format json`.

use opgen_project::Report;
use opgen_syntax::{Diagnostic, Fix, Sources, Span};
use serde_json::{Value, json};

pub fn json(Report { sources, diagnostics, .. }: &Report) -> Value {
    json!({ "diagnostics": diagnostics.iter().map(|diagnostic| described(sources, diagnostic)).collect::<Vec<_>>() })
}

fn described(sources: &Sources, diagnostic: &Diagnostic) -> Value {
    let labels = diagnostic
        .labels
        .iter()
        .map(|label| placed(sources, json!({ "message": label.message }), label.span));
    let fields = json!({
        "severity": diagnostic.severity.name(),
        "code": diagnostic.code.name(),
        "message": diagnostic.message,
        "help": diagnostic.help,
        "labels": labels.collect::<Vec<_>>(),
        "op": diagnostic.op,
        "fix": diagnostic.certain_fix().map(|fix| edit(sources, fix)),
        "suggestion": diagnostic.fix.as_deref().filter(|fix| !fix.is_certain).map(|fix| edit(sources, fix)),
    });
    placed(sources, fields, diagnostic.span)
}

fn edit(sources: &Sources, fix: &Fix) -> Value {
    let end = sources.end_position(fix.span);
    let mut fields = placed(sources, json!({ "replacement": fix.replacement }), fix.span);
    fields["end_line"] = json!(end.line);
    fields["end_column"] = json!(end.column);
    fields
}

fn placed(sources: &Sources, mut fields: Value, span: Span) -> Value {
    let start = sources.position(span);
    fields["file"] = json!(sources.name(span.file));
    fields["line"] = json!(start.line);
    fields["column"] = json!(start.column);
    fields
}
