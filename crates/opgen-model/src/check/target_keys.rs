//! Keys and sections that belong to the other target.

use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::lower::{Lowered, Written};
use crate::{Section, TargetKind};

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    let is_honored = |written: &&Written<'_>| lowered.joins_torch_npu && written.section == Section::Symint;
    lowered
        .written
        .iter()
        .filter(|written| !is_honored(written))
        .for_each(|written| check_entry(written, lowered.target, report));
}

fn check_entry(written: &Written<'_>, target: TargetKind, report: &mut Diagnostics) {
    const OP_PLUGIN_ONLY: [&str; 6] =
        ["acl_op", "sparse", "dvm", "dispatch", "structured", "structured_delegate"];
    if target == TargetKind::Extension && written.section != Section::Custom {
        let message = format!(
            "an extension has only `custom` ops, so this entry under `{}` has no effect",
            written.section.name()
        );
        let help = "to give another library's op an NPU kernel, make it a custom op with `bind`";
        return report.push(Diagnostic::new(Code::NoEffect, written.name_span, message).help(help));
    }
    for (key, _) in written.node.as_map().unwrap_or_default() {
        let only_for = match target {
            TargetKind::OpPlugin if matches!(key.as_str(), "bind" | "autocast" | "from_binding") => {
                "extension"
            }
            TargetKind::Extension if OP_PLUGIN_ONLY.contains(&key.as_str()) => "op-plugin",
            _ => continue,
        };
        report.push(Diagnostic::new(
            Code::NoEffect,
            key.span(),
            format!("`{key}` has an effect only with the `{only_for}` target"),
        ));
    }
}
