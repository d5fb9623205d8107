//! Checks that an op's tensors on the CPU can get to it, that no kernel is given one, and that Meta knows of each
//! result which is one.

use opgen_syntax::{Code, Diagnostic, Diagnostics, Span};

use crate::lower::Lowered;
use crate::shape::Expression;
use crate::{Body, Op, Operand, Role, Section, Step, TargetKind, Variant, Version};

/// From this version on, torch can be told on which device a traced result is.
const TRACES_DEVICES: Version = Version { major: 2, minor: 5 };

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    for op in &lowered.ops {
        for variant in &op.variants {
            let arguments = op.cpu_arguments(variant, &lowered.ops);
            report
                .extend(arguments.iter().find_map(|&index| unreachable(op, variant, index, lowered.target)));
            report.extend(untraceable(op, variant, lowered));
            let arguments = arguments.iter().map(|&index| op.schema.arguments[index].name.as_str());
            let outputs = variant.recipe.outputs.iter().filter(|output| output.is_on_cpu);
            let on_cpu: Vec<&str> = arguments.chain(outputs.map(|output| output.name.as_str())).collect();
            if !on_cpu.is_empty() {
                check_uses(op, variant, on_cpu, report);
            }
        }
    }
}

/// Why a call cannot have this argument on the CPU, if it cannot.
fn unreachable(op: &Op, variant: &Variant, index: usize, target: TargetKind) -> Option<Diagnostic> {
    let arguments = &op.schema.arguments;
    let fault = |code, why: &str, help| {
        let message = format!("`{}` is read on the CPU, but {why}", arguments[index].name);
        Some(Diagnostic::new(code, arguments[index].name_at.0, message).help(help))
    };
    if variant.operator.is_some() {
        fault(Code::ConflictingKeys, "an operator's inputs are on the NPU", "make it an `int[]`")
    } else if !arguments[..index].iter().any(|earlier| earlier.ty.holds_tensors()) {
        let help = "put it after a tensor that is on the NPU, or make it an `int[]`";
        fault(Code::InvalidValue, "an op runs on the device of its first tensor", help)
    } else if target == TargetKind::OpPlugin && op.section == Section::Custom && op.checks_devices {
        fault(Code::MissingKey, "torch_npu refuses tensors on two devices", "add `device_check: NoCheck`")
    } else {
        None
    }
}

fn untraceable(op: &Op, variant: &Variant, lowered: &Lowered<'_>) -> Option<Diagnostic> {
    let (recipe, timeline) = (variant.meta_recipe(), &lowered.index.timeline);
    let output = recipe.visible_outputs().find(|output| output.is_on_cpu)?;
    let older = variant.versions & timeline.select(|version| version < TRACES_DEVICES);
    (op.section == Section::Custom && !older.is_empty()).then(|| {
        let versions = timeline.describe(older);
        let message = format!("torch {versions} would trace `{}` as a tensor on the NPU", output.name);
        let help = format!("leave {versions} out of the op's versions");
        Diagnostic::new(Code::InvalidValue, output.name.span(), message).help(help)
    })
}

/// `on_cpu` starts with the arguments and the outputs that are there.
fn check_uses<'a>(op: &'a Op, variant: &'a Variant, mut on_cpu: Vec<&'a str>, report: &mut Diagnostics) {
    for step in &variant.recipe.steps {
        if let Step::Let { name, value } = step
            && ingredients(value).iter().any(|(source, _)| on_cpu.contains(source))
        {
            on_cpu.push(name);
        }
    }
    for (name, span) in passed(op, &variant.body).into_iter().filter(|(name, _)| on_cpu.contains(name)) {
        let message = format!("`{name}` is on the CPU, where a kernel can neither read nor write it");
        let help = match variant.recipe.output(name) {
            Some(_) => format!("pass a `scratch` output, and make that the `value` of `{name}`"),
            None => "pass its integers, with `ToIntArrayRef`".to_owned(),
        };
        report.push(Diagnostic::new(Code::TypeMismatch, span, message).help(help));
    }
    for output in variant.recipe.outputs.iter().filter(|output| !output.is_on_cpu) {
        let (Role::Copy(derived) | Role::Value(derived)) = &output.role else { continue };
        let items = output.each.iter().flat_map(|(_, list)| ingredients(list));
        let mut sources = ingredients(&derived.from).into_iter().chain(items);
        if let Some((source, span)) = sources.find(|(source, _)| on_cpu.contains(source)) {
            let message = format!("`{}` is made from `{source}`, which is on the CPU", output.name);
            report.push(
                Diagnostic::new(Code::MissingKey, span, message)
                    .help("give it `value` and `device: at::kCPU`"),
            );
        }
    }
}

/// The variables whose tensors a kernel is given.
fn passed<'a>(op: &'a Op, body: &'a Body) -> Vec<(&'a str, Span)> {
    match body {
        Body::Kernel(launch) => launch.tensors().flat_map(ingredients).collect(),
        Body::Launch(launch) => (launch.calls().flat_map(|call| call.operands.iter().zip(&call.written)))
            .flat_map(|(operand, text)| match operand {
                Operand::Argument(index) => vec![(op.schema.arguments[*index].name.as_str(), text.span())],
                Operand::Local(name) => vec![(name.as_str(), text.span())],
                Operand::Value(value) => ingredients(value),
                Operand::Wrapped(wrapped) => ingredients(&wrapped.tensors),
            })
            .collect(),
        Body::HandWritten | Body::Described | Body::Unfinished | Body::Redirect(_) => Vec::new(),
    }
}

/// Text that opgen does not understand may move a tensor, so it is left to the launch, which checks each device.
fn ingredients(value: &Expression) -> Vec<(&str, Span)> {
    let terms = value.meaning().into_iter();
    terms.flat_map(|term| term.ingredients().into_iter().map(|name| (name, term.span))).collect()
}
