//! Quick fixes: the edits that diagnostics carry.

use gen_lsp_types::{CodeAction, CodeActionKind, TextEdit, WorkspaceEdit};

use crate::checking::Finding;
use crate::workspace::Workspace;

/// The findings are those of whole lines, so that the cursor need not be on the very word.
pub fn fixes(workspace: &Workspace, findings: &[Finding], only: &[CodeActionKind]) -> Vec<CodeAction> {
    let is_wanted = only.is_empty()
        || only.iter().any(|kind| matches!(kind, CodeActionKind::QuickFix | CodeActionKind::Empty));
    findings.iter().filter(|_| is_wanted).filter_map(|finding| action(workspace, finding)).collect()
}

fn action(workspace: &Workspace, finding: &Finding) -> Option<CodeAction> {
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
    let edit = TextEdit::new(fix.location.range, buffer.with_own_breaks(&fix.replacement));
    let changes = Some([(workspace.uri(&fix.location.path), vec![edit])].into());
    Some(CodeAction {
        title,
        kind: Some(CodeActionKind::QuickFix),
        diagnostics: Some(vec![finding.to_lsp(workspace)]),
        is_preferred: Some(fix.is_certain),
        edit: Some(WorkspaceEdit { changes, ..Default::default() }),
        ..Default::default()
    })
}

/// Returns `None` if the text does not fit in a menu.
fn brief(text: &str) -> Option<&str> {
    (text.chars().count() <= 60 && !text.contains('\n')).then_some(text)
}
