//! Reads the schemas that a package registers in C++, and writes an entry for each.

use std::fmt::Write;

use opgen_model::cann::GAP;
use opgen_scan::{cpp, range_in};
use opgen_syntax::schema::{self, Schema};
use opgen_syntax::{Code, Diagnostic, Diagnostics, FileId, Sources, Span, Text, yaml};

pub(crate) struct Registered {
    /// It has no namespace.
    pub schema: Schema,
    pub libraries: Vec<String>,
}

pub(crate) fn read(sources: &Sources, file: FileId, report: &mut Diagnostics) -> Option<Vec<Registered>> {
    let (source, mut all) = (sources.text(file), Vec::<Registered>::new());
    let found = cpp::registrations(source);
    if found.is_empty() {
        let nothing = Diagnostic::new(
            Code::InvalidPrototype,
            Span::new(file, 0..0),
            "this file has no `m.def(\"...\")` schema",
        );
        return report
            .fail(nothing.help("give msopgen's prototype JSON, or C++ with a `TORCH_LIBRARY` block"));
    }
    for registration in found {
        let places = registration.literals.iter().map(|literal| Span::new(file, range_in(source, literal)));
        let (span, text) = (places.reduce(Span::to)?, registration.text());
        if !registration.is_whole || !text.contains('(') {
            let message = "this op is left out, since its schema is not written here in full";
            report.push(Diagnostic::new(Code::Unfinished, span, message).help("add its entry by hand"));
            continue;
        }
        let Some(mut schema) = report.take(schema::parse(&Text::standing_for(&text, span))) else { continue };
        let library = schema.namespace.take().or(registration.library.map(str::to_owned));
        match all.iter_mut().find(|earlier| earlier.schema.name == schema.name) {
            Some(earlier) if earlier.schema == schema => {
                earlier.libraries.extend(library.filter(|it| !earlier.libraries.contains(it)))
            }
            Some(earlier) => {
                let message =
                    format!("this `{}` is left out, since an earlier one has another schema", schema.name);
                let second = Diagnostic::new(Code::Unfinished, span, message)
                    .label(earlier.schema.name_at.0, "the earlier one");
                report.push(second.help("add its entry by hand, with another name and `bind`"));
            }
            None => all.push(Registered { schema, libraries: library.into_iter().collect() }),
        }
    }
    Some(all)
}

impl Registered {
    /// In an extension, an op that was registered in another library is bound there too, so that its callers keep
    /// working.
    pub fn entry(&self, namespace: Option<&str>) -> String {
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
        out + &format!("  # {GAP}: add `gen_opapi` or `gen_kernel`; or keep the body, and add `meta`.\n")
    }
}
