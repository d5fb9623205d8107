//! Finds two different classes of one name. The host sides of all operators are linked into one library, where the
//! linker would silently use the functions of one for both.

use std::collections::HashMap;

use opgen_scan::kernel::Class;
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::Op;
use crate::cann::Sources;
use crate::lower::Lowered;

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    let mut by_path: HashMap<&str, Vec<(&Op, &Sources, &Class)>> = HashMap::new();
    for op in &lowered.ops {
        let all = op
            .variants
            .iter()
            .find_map(|variant| variant.operator.as_ref())
            .into_iter()
            .flat_map(|it| &it.sources);
        for (sources, class) in
            all.flat_map(|sources| sources.classes.iter().map(move |class| (sources, class)))
        {
            let earlier = by_path.entry(&class.path).or_default();
            let clashes = |(other, theirs, first): &&(&Op, &Sources, &Class)| {
                let share_a_soc = sources.socs.iter().any(|soc| theirs.socs.contains(soc));
                !std::ptr::eq(op, *other)
                    && first.body != class.body
                    && other.versions.meets(op.versions)
                    && share_a_soc
            };
            if let Some((other, _, first)) = earlier.iter().find(clashes) {
                let message = format!(
                    "`{}` has another `{}`, and both go in one library",
                    other.schema.name, class.path
                );
                report.push(
                    Diagnostic::new(Code::DuplicateName, class.path.span(), message)
                        .label(first.path.span(), "the other")
                        .help("rename one of them"),
                );
            }
            earlier.push((op, sources, class));
        }
    }
}
