//! An op's `autocast` policy has the arguments that it works on.

use opgen_syntax::schema::{Argument, BaseType, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::lower::Lowered;
use crate::{Autocast, Op, TargetKind, VersionSet};

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    for (op, entry) in lowered.with_entries().filter(|_| lowered.target == TargetKind::Extension) {
        let Some(policy) = &entry.autocast else { continue };
        if let Some(lack) = lack(policy.value, op, &lowered.ops) {
            let message = format!("`{}` needs {lack}", policy.value.name());
            report.push(Diagnostic::new(Code::InvalidValue, policy.span, message));
        }
    }
}

fn lack(policy: Autocast, op: &Op, ops: &[Op]) -> Option<&'static str> {
    let arguments = &op.schema.arguments;
    let is_cast = |argument: &Argument| argument.ty.holds_tensors() && argument.alias.is_none();
    let is_open_dtype = |argument: &Argument| {
        argument.ty.is_optional() && *argument.ty.required() == Type::Base(BaseType::ScalarType)
    };
    match policy {
        Autocast::LowerPrecisionFp | Autocast::Fp32 | Autocast::Promote => {
            (!arguments.iter().any(is_cast)).then_some("a tensor that the op only reads, to cast it")
        }
        _ if arguments.first().is_none_or(|first| first.ty != Type::TENSOR) => {
            Some("a `Tensor` as the first argument, by whose dtype it decides")
        }
        Autocast::Fp32SetOptDtype => (!arguments.iter().any(is_open_dtype))
            .then_some("an argument of the type `ScalarType?`, to set it"),
        Autocast::Fp32AppendDtype => {
            let targets = ops.iter().filter(|other| other.adds_dtype_to(op));
            let served: VersionSet = targets.map(|other| other.versions).collect();
            (!(op.versions - served).is_empty())
                .then_some("an overload with the same arguments and results, and a `ScalarType` at the end")
        }
    }
}
