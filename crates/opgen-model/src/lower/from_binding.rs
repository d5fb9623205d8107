//! `from_binding`: an op whose body is in the package's binding, with the operators and kernels that it launches.

use opgen_scan::cpp;
use opgen_scan::kernel::Kernel;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, every, schema};

use super::sources::Reading;
use super::{KernelSources, binding_workspace, operator};
use crate::spec::binding::{FromBinding, Launched};
use crate::{Body, DeclaredKernel, KernelFault, LaunchedSource, Launches, Op, Variant};

/// `keys` stand at `span`.
pub(super) fn read(
    op: &Op,
    keys: &FromBinding,
    span: Span,
    kernels: &KernelSources,
    report: &mut Diagnostics,
) -> Option<Launches> {
    let Some(binding) = kernels.of_binding() else {
        let absent = Diagnostic::new(Code::MissingKey, span, "this needs `binding` in `opgen.yaml`");
        return report.fail(absent.help("name the C++ that has the `TORCH_LIBRARY` block in its `sources`"));
    };
    report.extend(unregistered(op, binding));
    report.extend(defined_otherwise(op, binding));
    let operators =
        keys.operators.iter().map(|Launched(keys)| operator::launched(keys, &op.socs, kernels, report));
    let operators = every(operators);
    let source = |Launched(keys): &Launched| {
        let reading = kernels.of_launched_source(keys, report)?;
        let [unit] = &reading.units[..] else {
            let message = "a binding's kernels are built for one architecture, and `soc` has several";
            let several = Diagnostic::new(Code::KernelSource, keys.source.span(), message);
            return report.fail(several.help("keep one in `opgen.yaml`, or give the op `gen_kernel`"));
        };
        reading.refuse_torch(unit, report)?;
        let includes = || binding.compilation.files.iter().flat_map(|file| &file.code.includes);
        let is_declared =
            |kernel: &&Kernel| includes().any(|include| include.launched() == Some(&kernel.name));
        let (compilation, launched) =
            (reading.compilation.clone(), || unit.declarations.kernels.iter().filter(is_declared));
        let amendments =
            launched().filter_map(|it| binding_workspace::split(&compilation, it, report)).collect();
        let accepted = KernelFault::accepted(keys.accept.as_ref());
        Some(LaunchedSource {
            compilation,
            declared: launched().map(declared).collect(),
            amendments,
            accepted,
        })
    };
    let kernels = every(keys.kernels.iter().map(source));
    Some(Launches { operators: operators?.into_iter().flatten().collect(), kernels: kernels? })
}

fn declared(kernel: &Kernel) -> DeclaredKernel {
    let is_pointer = |word: &String| word == "*" || word == "GM_ADDR";
    let types = kernel.parameters.iter().map(|it| (!it.ty.iter().any(is_pointer)).then(|| it.ty.join(" ")));
    DeclaredKernel { name: kernel.name.clone(), parameters: types.collect() }
}

/// The binding is read as its compiler would, so a block under an `#if` may be absent.
fn unregistered(op: &Op, binding: &Reading) -> Option<Diagnostic> {
    let its = |text| cpp::implementations(text).into_iter().find(|it| it.op == op.schema.name && !it.is_meta);
    if binding.units.iter().any(|unit| its(&unit.expanded.text).is_some()) {
        return None;
    }
    let message = format!("the binding registers no kernel for `{}`", op.schema.name);
    let written = binding.compilation.files.iter().find_map(|file| its(&file.text));
    let help = match written.and_then(|it| it.conditions.into_iter().rfind(|condition| condition.holds)) {
        Some(condition) => format!(
            "its `impl` is under `#{}`; if it is for your SoC, set the binding's `defines`",
            condition.text.trim()
        ),
        None => "add the file with its `impl` to the binding's `sources`".to_owned(),
    };
    let missing = Diagnostic::new(Code::MissingBody, op.schema.name_at.0, message).help(help);
    Some(Diagnostic { op: Some(op.schema.name.as_str().into()), ..missing })
}

/// The entry defines the op, and the body was written for the binding's `m.def`.
fn defined_otherwise(op: &Op, binding: &Reading) -> Option<Diagnostic> {
    let span = op.schema.name_at.0;
    let live = binding.units.iter().flat_map(|unit| cpp::registrations(&unit.expanded.text));
    let texts = live.map(|it| it.text()).filter(|text| text.contains(&op.schema.name));
    let schemas = texts.filter_map(|text| schema::parse(&Text::standing_for(&text, span)).ok());
    let its: Vec<_> = schemas.filter(|it| it.name == op.schema.name).collect();
    // Another library may have an op of this name.
    if its.iter().any(|it| it.arguments == op.schema.arguments && it.returns == op.schema.returns) {
        return None;
    }
    let message = format!("the binding's `m.def` says `{}`", its.first()?);
    let differing = Diagnostic::new(Code::DuplicateEntry, span, message)
        .help("make the two alike, or remove the `m.def`");
    Some(Diagnostic { op: Some(op.schema.name.as_str().into()), ..differing })
}

/// An operator is built only for an entry that names its folder. Without it, a call reaches any of CANN's of its name.
pub(super) fn check_unbuilt(ops: &[Op], kernels: &KernelSources, report: &mut Diagnostics) {
    let variants = || ops.iter().flat_map(|op| &op.variants);
    let is_built = |op_type: &Text| variants().flat_map(Variant::operators).any(|it| it.op_type == **op_type);
    for op_type in kernels.unnamed_operators.iter().filter(|op_type| !is_built(op_type)) {
        let name = format!("aclnn{op_type}");
        let launches =
            variants().filter_map(|it| if let Body::Launch(launch) = &it.body { Some(launch) } else { None });
        let message =
            format!("no entry builds `{op_type}`, so a call of `{name}` would fail, or reach one of CANN's");
        report.push(match launches.flat_map(|launch| launch.calls()).find(|call| *call.kernel == name) {
            Some(call) => Diagnostic::new(Code::InvalidOperator, call.kernel.span(), message)
                .label(op_type.span(), "the package's own")
                .help("write `gen_operator` to build it, or delete its folder to call CANN's"),
            None => Diagnostic::new(Code::LeftOut, op_type.span(), message)
                .help("add its folder to the `operators` of each op that launches it, or delete the folder"),
        });
    }
}
