//! `--format json`.

use opgen_syntax::{Diagnostic, Span};
use serde_json::{Map, Value, json};

use super::Report;

impl Report {
    pub fn to_json(&self) -> Value {
        json!({ "diagnostics": self.diagnostics.iter().map(|diagnostic| self.diagnostic(diagnostic)).collect::<Vec<_>>() })
    }

    fn diagnostic(&self, diagnostic: &Diagnostic) -> Value {
        let labels = diagnostic
            .labels
            .iter()
            .map(|label| self.placed(json!({ "message": label.message }), label.span));
        let fields = json!({
            "severity": diagnostic.severity.name(),
            "code": diagnostic.code.name(),
            "message": diagnostic.message,
            "help": diagnostic.help,
            "labels": labels.collect::<Vec<_>>(),
            "op": diagnostic.op,
        });
        self.placed(fields, diagnostic.span)
    }

    fn placed(&self, mut fields: Value, span: Span) -> Value {
        let start = self.sources.position(span);
        let place = [
            ("file", json!(self.sources.name(span.file))),
            ("line", json!(start.line)),
            ("column", json!(start.column)),
        ];
        fields
            .as_object_mut()
            .unwrap_or(&mut Map::new())
            .extend(place.map(|(key, value)| (key.to_owned(), value)));
        fields
    }
}
