//! Reads the schemas that a package registers in C++, and writes an entry for each.

use std::fmt::Write;

use opgen_scan::{cpp, range_in};
use opgen_syntax::schema::{self, Schema};
use opgen_syntax::{Code, Diagnostic, Diagnostics, FileId, Sources, Span, Text, yaml};

use crate::tree::Binding;
use crate::{Destination, ImportedOp};

pub(crate) struct Registered {
    /// It has no namespace.
    pub schema: Schema,
    pub libraries: Vec<String>,
}

/// There is at least one file. With a `binding`, each library keeps its own bodies, so their ops are not merged.
pub(crate) fn read(
    sources: &Sources,
    files: &[FileId],
    binding: Option<&Binding>,
    report: &mut Diagnostics,
) -> Option<Vec<Registered>> {
    let in_file =
        |&file: &FileId| cpp::registrations(sources.text(file)).into_iter().map(move |it| (file, it));
    let (found, mut all): (Vec<_>, _) = (files.iter().flat_map(in_file).collect(), Vec::<Registered>::new());
    if found.is_empty() {
        let nothing = Diagnostic::new(
            Code::InvalidPrototype,
            Span::new(*files.first()?, 0..0),
            "this file has no `m.def(\"...\")` schema",
        );
        return report
            .fail(nothing.help("give msopgen's prototype JSON, or C++ with a `TORCH_LIBRARY` block"));
    }
    let unnamed = binding.and_then(|binding| binding.namespace.as_deref());
    for (file, registration) in found {
        let source = sources.text(file);
        let places = registration.literals.iter().map(|literal| Span::new(file, range_in(source, literal)));
        let (span, text) = (places.reduce(Span::to)?, registration.text());
        let text = binding.and_then(|binding| binding.compiled_schema(&text)).unwrap_or(text);
        if !registration.is_whole || !text.contains('(') {
            let message = "this op is left out, since its schema is not written here in full";
            report.push(Diagnostic::new(Code::Unfinished, span, message).help("add its entry by hand"));
            continue;
        }
        let Some(mut schema) = report.take(schema::parse(&Text::standing_for(&text, span))) else { continue };
        let library = schema.namespace.take().or(registration.library.or(unnamed).map(str::to_owned));
        let is_same_op = |earlier: &&mut Registered| {
            earlier.schema.name == schema.name
                && (binding.is_none() || earlier.libraries.first() == library.as_ref())
        };
        match all.iter_mut().find(is_same_op) {
            Some(earlier) if earlier.schema == schema => {
                earlier.libraries.extend(library.filter(|it| !earlier.libraries.contains(it)))
            }
            Some(earlier) => {
                let message = format!(
                    "this `{}` is left out, since another of that name has a different schema",
                    schema.name
                );
                let second = Diagnostic::new(Code::Unfinished, span, message)
                    .label(earlier.schema.name_at.0, "the one that comes in");
                report.push(second.help("add its entry by hand, with another name and `bind`"));
            }
            None => all.push(Registered { schema, libraries: library.into_iter().collect() }),
        }
    }
    Some(all)
}

impl Registered {
    /// `body` has the entry's last lines.
    pub fn imported(&self, body: &str, to: &Destination<'_>) -> ImportedOp {
        ImportedOp {
            name: self.schema.name.clone(),
            text: self.entry(to.namespace) + body,
            is_known: to.spec.ops.iter().any(|op| op.schema == self.schema),
            ..ImportedOp::default()
        }
    }

    /// In an extension, an op that was registered in another library is bound there too, so that its callers keep
    /// working.
    fn entry(&self, namespace: Option<&str>) -> String {
        let mut out = format!("- func: {}\n  op_api: all_version\n", yaml::scalar(&self.schema.to_string()));
        let others = self.libraries.iter().filter(|library| namespace.is_some_and(|own| own != *library));
        for (index, library) in others.enumerate() {
            _ = writeln!(
                out,
                "{}    - {{name: {}, define: true}}",
                if index == 0 { "  bind:\n" } else { "" },
                yaml::scalar(library)
            );
        }
        out
    }
}
