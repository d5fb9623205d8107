//! A name in `torch.ops` is registered by one op, as its own or through `bind`.

use std::collections::HashMap;

use opgen_syntax::{Code, Diagnostic, Diagnostics, Span};

use crate::lower::Lowered;
use crate::{Op, TargetKind};

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    if lowered.target != TargetKind::Extension {
        return;
    }
    let (ops, own) = (&lowered.ops, lowered.settings.namespace.as_deref().unwrap_or_default());
    let mut claims: HashMap<(&str, &str), Vec<(&Op, Span)>> = HashMap::new();
    let own_names = ops.iter().map(|op| ((own, op.schema.name.as_str()), op, op.schema.name_at.0));
    own_names.for_each(|(name, op, span)| claims.entry(name).or_default().push((op, span)));
    for (op, binding) in ops.iter().flat_map(|op| op.bindings.iter().map(move |binding| (op, binding))) {
        let earlier = claims.entry((&binding.namespace, &binding.name)).or_default();
        if let Some((_, first)) = earlier.iter().find(|(other, _)| other.versions.meets(op.versions)) {
            let message = format!("`{}::{}` is registered twice", binding.namespace, binding.name);
            report.push(
                Diagnostic::new(Code::DuplicateEntry, binding.span, message).label(*first, "first here"),
            );
        }
        earlier.push((op, binding.span));
    }
}
