//! Hands a run to its target.

use itertools::Itertools;
use opgen_model::{KernelLaunch, LaunchedSource, Op, Target, Version};
use opgen_syntax::Diagnostic;

use crate::context::{Context, Selected};
use crate::file::File;
use crate::output::{Build, Excerpt, Layout};
use crate::{Result, cann, extension, op_plugin, testing};

/// Makes all the files that the specs stand for.
pub fn files(context: &Context<'_>) -> Result<Vec<File>> {
    let ops = context.select();
    let build = Build::new(context, &ops);
    match build.layout {
        Layout::Fork => op_plugin::files(&build),
        Layout::Package(_) | Layout::StandIn => extension::files(&build),
    }
}

/// Makes a package of only the ops that are `chosen`, and those that they need. The package of a fork's ops is called
/// [`HOST_PACKAGE`](crate::HOST_PACKAGE).
pub fn files_of(context: &Context<'_>, chosen: impl Fn(&Op) -> bool) -> Result<Vec<File>> {
    let ops = context.select();
    extension::files(&extension::narrowed(Build::new(context, &ops), chosen))
}

/// Makes the further files that a build of [`files_of`] for the host needs. Their paths start at
/// [`HOST_FILES`](crate::HOST_FILES).
pub fn host_files(context: &Context<'_>, chosen: impl Fn(&Op) -> bool) -> Result<Vec<File>> {
    let ops = context.select();
    let build = extension::narrowed(Build::new(context, &ops), chosen);
    let mut files = if build.has_operators() { cann::host_files(context, &build.ops)? } else { Vec::new() };
    files.push(File::new(testing::REFERENCES, &testing::references(context, &build.ops)?));
    Ok(files)
}

/// The ops that a host build has with no adapter, so that the others can run.
pub fn unfinished<'a>(context: &Context<'a>) -> Vec<&'a Op> {
    let ops = context.select().into_iter();
    ops.filter(|selected| extension::is_unfinished(context, selected)).map(|selected| selected.op).collect()
}

/// Each library that a host build may install for an op's kernels and operators, from the package's folder.
pub fn host_libraries<'a>(context: &Context<'a>) -> Vec<(&'a Op, String)> {
    let mut libraries = Vec::new();
    for (selected, soc) in context.select().iter().cartesian_product(context.socs()) {
        let launched = selected.variant.launched_sources().map(LaunchedSource::library);
        let kernels = selected.kernel().map(KernelLaunch::library).into_iter().chain(launched);
        let operators =
            selected.variant.operators().map(|operator| cann::host_library(context, operator, soc));
        let all = kernels.map(|name| format!("libkernel_{name}.{soc}.so")).chain(operators);
        libraries.extend(all.map(|library| (selected.op, library)));
    }
    libraries
}

/// Whether a package's code would be the same if it were generated for `other`.
pub fn has_same_package(context: &Context<'_>, other: Version) -> bool {
    let code = |torch| {
        let context = Context { torch, ..*context };
        let files = Build::new(&context, &context.select()).files(extension::OUTPUTS).ok()?;
        Some(files.into_iter().map(|file| (file.path, file.bytes)).collect::<Vec<_>>())
    };
    other == context.torch || code(other) == code(context.torch)
}

/// What Python imports to get the ops of [`files_of`], and their namespace in `torch.ops`.
pub fn python_names<'a>(context: &Context<'a>) -> (&'a str, &'a str) {
    let layout = match &context.spec.target {
        Target::Fork => Layout::StandIn,
        Target::Package(package) => Layout::Package(package),
    };
    (layout.module(), layout.namespace())
}

pub(crate) fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Vec<Excerpt>> {
    match build.layout {
        Layout::Fork => build.excerpts(op_plugin::OUTPUTS, selected),
        Layout::Package(_) | Layout::StandIn => build.excerpts(extension::OUTPUTS, selected),
    }
}

/// The warnings that can only be found with the hand-written code at hand.
pub fn warnings(context: &Context<'_>) -> Vec<Diagnostic> {
    match context.spec.target {
        Target::Fork => Vec::new(),
        Target::Package(_) => {
            let ops = context.select();
            [extension::missing_bodies(context, &ops), extension::missing_metas(context, &ops)].concat()
        }
    }
}
