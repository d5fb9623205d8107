//! A review as one comment on a pull request. Whatever a spec says stays text.

use std::fmt::Write;

use opgen_emit::markdown::{block, span};
use opgen_project::diff::{Review, Subject};
use opgen_syntax::plural;

use crate::report::markdown::{MOST_BYTES, inline};

pub fn render(review: &Review) -> String {
    let mut out = format!("### opgen diff: {}\n", review.tally());
    out.extend(review.notes.iter().map(|note| format!("\n> {}\n", inline(note))));

    // The lists claim space first, and the code gets what they leave.
    let mut room = MOST_BYTES.saturating_sub(out.len());
    let mut claim = |text: String| room.checked_sub(text.len()).map(|left| room = left).map(|()| text);
    let title = |subject: &Subject| subject.op.as_deref().map_or("The specs as a whole".to_owned(), span);
    let lists: Vec<String> =
        review.subjects.iter().map_while(|subject| claim(list(review, &title(subject), subject))).collect();
    let files =
        (!review.files.changes.is_empty()).then(|| claim(list(review, "Also in the output", &review.files)));
    let (listed, unlisted) = review.subjects.split_at(lists.len());
    let mut without_code = 0;
    for (subject, list) in listed.iter().zip(lists) {
        out += &list;
        if !subject.patches.is_empty() {
            match claim(fold(review, subject)) {
                Some(fold) => out += &fold,
                None => without_code += 1,
            }
        }
    }
    match files {
        Some(Some(list)) => {
            let left_out = || "\nThere is no room here for what differs in them.\n".to_owned();
            out += &(list + &claim(fold(review, &review.files)).unwrap_or_else(left_out));
        }
        Some(None) => {
            let files = plural(review.files.changes.len(), "other generated file");
            _ = writeln!(out, "\nThere is no room here for {files}.");
        }
        None => {}
    }
    if without_code > 0 {
        _ = writeln!(
            out,
            "\nThere is no room here for the generated code of {}.",
            plural(without_code, "op")
        );
    }
    if !unlisted.is_empty() {
        let breaking = unlisted.iter().filter(|subject| subject.is_breaking()).count();
        _ = writeln!(
            out,
            "\nThere is no room here for {} ({breaking} with a breaking change). `opgen diff` lists all.",
            plural(unlisted.len(), "more op")
        );
    }
    out
}

fn list(review: &Review, title: &str, subject: &Subject) -> String {
    let mut out = format!("\n#### {title}\n\n");
    for change in &subject.changes {
        let mark = if change.breaking { "**Breaking:** " } else { "" };
        _ = writeln!(out, "- {mark}{}", inline(&review.qualified(&change.message, change.versions)));
    }
    out
}

fn fold(review: &Review, subject: &Subject) -> String {
    let mut out = format!(
        "\n<details><summary>{}</summary>\n",
        if subject.op.is_some() { "Generated code" } else { "Files" }
    );
    for patch in &subject.patches {
        let title = review.qualified(&span(&patch.path), patch.versions);
        _ = writeln!(out, "\n{title}\n\n{}", block("diff", &patch.lines));
    }
    out + "\n</details>\n"
}
