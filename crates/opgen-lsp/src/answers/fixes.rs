//! Quick fixes: the edits that diagnostics carry.

use serde_json::{Value, json};

use crate::checking::Finding;
use crate::workspace::Workspace;

pub const QUICK_FIX: &str = "quickfix";

/// The findings are those of whole lines, so that the cursor need not be on the very word.
pub fn fixes(workspace: &Workspace, findings: &[Finding], context: &Value) -> Value {
    let kinds = context["only"].as_array().filter(|kinds| !kinds.is_empty());
    let is_wanted = kinds.is_none_or(|kinds| kinds.iter().any(|kind| kind == QUICK_FIX || kind == ""));
    findings.iter().filter(|_| is_wanted).filter_map(|finding| action(workspace, finding)).collect()
}

fn action(workspace: &Workspace, finding: &Finding) -> Option<Value> {
    let fix = finding.fix.as_ref()?;
    let buffer = workspace.buffer(&fix.location.path)?;
    let written =
        buffer.text().get(buffer.offset(fix.location.range.start)..buffer.offset(fix.location.range.end))?;
    let title = match (brief(written), brief(&fix.replacement)) {
        (Some(""), Some(new)) => format!("Insert `{new}`"),
        (Some(old), Some("")) => format!("Remove `{old}`"),
        (Some(old), Some(new)) => format!("Change `{old}` to `{new}`"),
        _ => format!("Mend {}", finding.code?.name()),
    };
    let edit = json!({ "range": fix.location.range, "newText": buffer.with_own_breaks(&fix.replacement) });
    Some(json!({
        "title": title,
        "kind": QUICK_FIX,
        "diagnostics": [finding.to_json(workspace)],
        "isPreferred": fix.is_certain,
        "edit": { "changes": { workspace.uri(&fix.location.path): [edit] } },
    }))
}

/// `None` if it does not fit in a menu.
fn brief(text: &str) -> Option<&str> {
    (text.chars().count() <= 60 && !text.contains('\n')).then_some(text)
}
