//! The header behind opgen's own expressions and keys, with the spec's rules.

use serde::Serialize;

use crate::fold::{Language, fold};
use crate::output::Build;
use crate::{File, Result, cpp};

const OPERANDS: &str = "#include \"opgen/operands.h\"\n";

#[derive(Serialize)]
struct View {
    rules: Vec<String>,
}

pub(crate) fn header(build: &Build<'_, '_>, path: &str) -> Result<File> {
    let rules = build.context.spec.rules.iter().map(|rule| fold(&cpp::rule(rule), Language::Cpp)).collect();
    let text = build.render("common/shapes.h.j2", &View { rules })?;
    // Adapters need that header, whatever template a user has put in the place of this one.
    Ok(File::new(path, &if text.contains(OPERANDS) { text } else { [OPERANDS, &text].concat() }))
}
