//! `--format sarif`: SARIF 2.1.0, which code hosts show beside the lines of a review.

use opgen_project::Report;
use opgen_syntax::{Code, Diagnostic, Fix, Sources, Span};
use serde_json::{Value, json};

pub fn sarif(Report { sources, diagnostics, .. }: &Report) -> Value {
    let rule = |code: &Code| {
        json!({
            "id": code.name(),
            "shortDescription": message(code.summary()),
            "fullDescription": message(&code.explanation().replace('\n', " ")),
            "defaultConfiguration": { "level": code.severity().name() },
        })
    };
    let driver = json!({ "name": "opgen", "version": env!("CARGO_PKG_VERSION"), "rules": Code::ALL.iter().map(rule).collect::<Vec<_>>() });
    let results: Vec<Value> = diagnostics.iter().map(|diagnostic| result(sources, diagnostic)).collect();
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "columnKind": "unicodeCodePoints", "results": results }],
    })
}

fn result(sources: &Sources, diagnostic: &Diagnostic) -> Value {
    let text = diagnostic
        .help
        .as_ref()
        .map_or_else(|| diagnostic.message.clone(), |help| format!("{}\nhelp: {help}", diagnostic.message));
    let related = diagnostic.labels.iter().map(|label| json!({ "physicalLocation": location(sources, label.span), "message": message(&label.message) }));
    let mut result = json!({
        "ruleId": diagnostic.code.name(),
        "level": diagnostic.severity.name(),
        "message": message(&text),
        "locations": [{ "physicalLocation": location(sources, diagnostic.span) }],
        "relatedLocations": related.collect::<Vec<_>>(),
    });
    if let Some(fix) = diagnostic.certain_fix() {
        let description = diagnostic.help.as_deref().unwrap_or(&diagnostic.message);
        result["fixes"] =
            json!([{ "description": message(description), "artifactChanges": [change(sources, fix)] }]);
    }
    result
}

/// Single braces mark placeholders in SARIF.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('{', "{{").replace('}', "}}") })
}

fn change(sources: &Sources, fix: &Fix) -> Value {
    let place = location(sources, fix.span);
    json!({
        "artifactLocation": place["artifactLocation"],
        "replacements": [{ "deletedRegion": place["region"], "insertedContent": { "text": fix.replacement } }],
    })
}

fn location(sources: &Sources, span: Span) -> Value {
    let (start, end) = (sources.position(span), sources.end_position(span));
    json!({
        "artifactLocation": { "uri": uri(sources.name(span.file)) },
        "region": { "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column },
    })
}

fn uri(path: &str) -> String {
    let encoded = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/._-~".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    scheme.to_owned() + &path.trim_start_matches("./").bytes().map(encoded).collect::<String>()
}
