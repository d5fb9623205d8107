//! A review for the terminal, and for programs.

use std::fmt::Write;

use opgen_project::diff::Review;
use serde_json::json;

pub fn human(review: &Review) -> String {
    let mut out: String = review.notes.iter().map(|note| format!("{note}\n\n")).collect();
    for subject in &review.subjects {
        _ = writeln!(out, "{}", subject.op.as_deref().unwrap_or("the specs as a whole"));
        for change in &subject.changes {
            let mark = if change.breaking { "breaking: " } else { "" };
            _ = writeln!(out, "  {mark}{}", review.qualified(&change.message, change.versions));
        }
        out.push('\n');
    }
    out + &review.tally() + "\n"
}

pub fn json(review: &Review) -> String {
    let changes = review.subjects.iter().flat_map(|subject| {
        subject.changes.iter().map(|change| {
            let versions = review.timeline.members(change.versions).map(|version| version.to_string());
            json!({
                "op": subject.op,
                "breaking": change.breaking,
                "message": review.qualified(&change.message, change.versions),
                "versions": versions.collect::<Vec<_>>(),
            })
        })
    });
    format!("{:#}\n", json!({ "changes": changes.collect::<Vec<_>>(), "notes": review.notes }))
}
