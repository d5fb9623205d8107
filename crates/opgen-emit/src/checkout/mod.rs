//! What builds some of a checkout's ops from the fork's own files, against an installed torch_npu. No
//! file of the fork is copied. The script in `runtime/tools/checkout` finds those that the ops need.

mod official;
mod plan;
mod registration;
mod unit;

use std::collections::BTreeMap;

use opgen_model::{Features, Op, Section};
use rayon::prelude::*;
use serde::Serialize;

pub use plan::ForkSource;

use crate::context::{Context, Selected};
use crate::embedded::runtime_folder;
use crate::output::{Build, HOST_PACKAGE, Layout};
use crate::{File, Result, cann, dependencies, kernel, op_plugin, shapes, support, testing};
use unit::Unit;

#[derive(Serialize)]
struct KernelsView {
    package: &'static str,
    has_kernels: bool,
    has_operators: bool,
}

/// Makes all the files of a checkout's build. Only the plan, the tests, the kernels and the registrations of official ops
/// depend on what is `chosen`, so one cache serves all choices.
pub fn checkout_files(
    context: &Context<'_>,
    sources: &[ForkSource],
    chosen: impl Fn(&Op) -> bool,
) -> Result<Vec<File>> {
    // Both features need parts of torch_npu that it does not export.
    let features = Features { dvm: false, exec_log: false, ..context.features.clone() };
    let context = &Context { features: &features, ..*context };
    let ops = context.select();
    let build = Build::new(context, &ops);
    let custom = Build { layout: Layout::StandIn, ops: among(&ops, |_| true), ..Build::new(context, &ops) };
    let tested = Build { ops: among(&ops, &chosen), ..Build::new(context, &ops) };

    let mut overloads: BTreeMap<&str, Vec<&Selected<'_>>> = BTreeMap::new();
    for selected in &ops {
        overloads.entry(selected.op.schema.base_name()).or_default().push(selected);
    }
    let dispatched = plan::dispatched_in(sources);
    let units = overloads.par_iter().map(|(name, ops)| Unit::new(&build, &custom, name, ops, &dispatched));
    let official =
        ops.iter().filter(|selected| selected.op.section == Section::Official && chosen(selected.op));
    let official: Vec<Unit<'_>> =
        official.map(|selected| official::unit(&custom, selected)).collect::<Result<_>>()?;
    let names = tested.ops.iter().map(|selected| selected.op.schema.base_name().to_owned());
    let names = names.chain(official.iter().map(|unit| unit.name.clone())).collect();
    let mut units = units.collect::<Vec<_>>().into_iter().collect::<Result<Vec<_>>>()?;
    units.extend(official);

    let mut files = build.files(op_plugin::DECLARATIONS_AND_METAS)?;
    files.extend(tested.files(&[testing::OUTPUT])?);
    let registered = units.iter().filter_map(|unit| unit.registered.as_ref());
    files.extend([
        plan::file(context, &names, &units, sources),
        registration::custom_ops(&build, registered)?,
    ]);
    files.extend(units.into_iter().flat_map(|unit| unit.files));
    files.push(shapes::header(&build, op_plugin::SHAPES, &files)?);
    files.extend(runtime());
    files.extend(kernels(&custom)?);
    Ok(files)
}

fn among<'s, 'a>(ops: &'s [Selected<'a>], is_wanted: impl Fn(&Op) -> bool) -> Vec<&'s Selected<'a>> {
    ops.iter().filter(|selected| selected.op.section == Section::Custom && is_wanted(selected.op)).collect()
}

fn runtime() -> Vec<File> {
    let folders = [("project/support", "op_plugin/opgen"), ("emulator/torch_npu", "fork")];
    let copies = folders.into_iter().flat_map(|(folder, place)| {
        runtime_folder(folder).into_iter().map(move |(name, text)| File::new(format!("{place}/{name}"), text))
    });
    let others = [
        // The bodies in the spec folder's `csrc/` include this header.
        File::new("ops.h", "#include \"op_plugin/OpApiInterface.h\"\n"),
        // Derivatives look for the shapes header under this name.
        File::new("op_plugin/opgen/shapes.h", &format!("#include \"{}\"\n", op_plugin::SHAPES)),
    ];
    copies.chain(others).collect()
}

/// Kernels and operators are laid out as in a package, so that a package's CMake files can build them.
fn kernels(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let mut files = build.files(&[kernel::OUTPUT, cann::OUTPUT, dependencies::OUTPUT])?;
    files.extend(support::included_by(&files, "project/support", build.layout.root()));
    let view = KernelsView {
        package: HOST_PACKAGE,
        has_kernels: build.has_kernels(),
        has_operators: build.has_operators(),
    };
    files.push(File::new("CMakeLists.txt", &build.render("checkout/CMakeLists.txt.j2", &view)?));
    Ok(files)
}
