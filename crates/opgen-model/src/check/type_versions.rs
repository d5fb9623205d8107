//! Types that only some releases of torch know. In any other, the schema stops its library from loading.

use opgen_syntax::schema::BaseType;
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::lower::Lowered;
use crate::{TargetKind, Version};

/// torch's schema parser reads `SymBool` from this version on.
const HAS_SYM_BOOL: Version = Version { major: 2, minor: 9 };
/// Named tensors were removed in this version.
const LACKS_DIMNAME: Version = Version { major: 2, minor: 13 };

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    let timeline = &lowered.index.timeline;
    let code = match lowered.target {
        // op-plugin's 26.1 release has such ops, and its other versions have to be generated all the same.
        TargetKind::OpPlugin => Code::TypeNotInVersion,
        TargetKind::Extension => Code::UnsupportedType,
    };
    for op in lowered.custom() {
        let arguments = op.schema.arguments.iter().map(|argument| (&argument.ty, argument.name_at.0));
        let results = op.schema.returns.iter().map(|result| (&result.ty, result.place.0));
        for (ty, span) in arguments.chain(results) {
            let (lacking, instead) = match ty.base() {
                BaseType::SymBool => (timeline.select(|version| version < HAS_SYM_BOOL), "bool"),
                BaseType::Dimname => (timeline.select(|version| version >= LACKS_DIMNAME), "str"),
                _ => continue,
            };
            if op.versions.meets(lacking) {
                let versions = timeline.describe(op.versions & lacking);
                let message =
                    format!("torch {versions} cannot load a schema that has a `{}`", ty.base().name());
                let help = format!("write `{instead}`, or leave {versions} out of the op's versions");
                report.push(Diagnostic::new(code, span, message).help(help));
            }
        }
    }
}
