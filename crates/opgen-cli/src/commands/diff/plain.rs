//! A review for the terminal, and for programs.

use std::fmt::Write;

use opgen_project::diff::{Review, Subject};
use serde_json::{Value, json};

pub fn human(review: &Review) -> String {
    let mut out: String = review.notes.iter().map(|note| format!("{note}\n\n")).collect();
    let titled = review
        .subjects
        .iter()
        .map(|subject| (subject.op.as_deref().unwrap_or("the specs as a whole"), subject));
    let files = Some(("also in the output", &review.files)).filter(|(_, files)| !files.changes.is_empty());
    for (title, subject) in titled.chain(files) {
        _ = writeln!(out, "{title}");
        for change in &subject.changes {
            let mark = if change.breaking { "breaking: " } else { "" };
            _ = writeln!(out, "  {mark}{}", review.qualified(&change.message, change.versions));
        }
        out.push('\n');
    }
    out + &review.tally() + "\n"
}

pub fn json(review: &Review) -> String {
    let changes: Vec<_> = review.subjects.iter().flat_map(|subject| items(review, subject)).collect();
    let files: Vec<_> = items(review, &review.files).collect();
    format!("{:#}\n", json!({ "changes": changes, "files": files, "notes": review.notes }))
}

fn items(review: &Review, subject: &Subject) -> impl Iterator<Item = Value> {
    subject.changes.iter().map(|change| {
        let versions = review.timeline.members(change.versions).map(|version| version.to_string());
        json!({
            "op": subject.op,
            "breaking": change.breaking,
            "message": review.qualified(&change.message, change.versions),
            "versions": versions.collect::<Vec<_>>(),
        })
    })
}
