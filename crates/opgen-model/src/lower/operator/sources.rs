//! An Ascend C operator's folder: its kernel and its host side, each checked against the entry.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use opgen_scan::kernel::Kernel;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, listed, plural};

use super::{agreement, host, unbuilt};
use crate::cann::prototype::Prototype;
use crate::cann::{GAP, HostCode, Operator, Sources};
use crate::lower::sources::{
    Reading, Unit, arch_folders, check_registrations, operator_folder, shared_paths,
};
use crate::names::duplicate;
use crate::spec::operator::GenOperator;
use crate::{Compilation, KERNELS, Soc, within_kernels};

pub(super) fn folder(keys: &GenOperator, report: &mut Diagnostics) -> Option<String> {
    let folder = operator_folder(keys);
    let Some(source) = &keys.source else { return Some(folder) };
    // CANN's build passes the name through a shell.
    let is_plain = |path: &str| path.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c));
    within_kernels(&folder).is_some_and(is_plain).then_some(folder).or_else(|| {
        let message = format!("`{source}` is not a plainly named folder in `{KERNELS}/`");
        report.fail(Diagnostic::new(Code::KernelSource, source.span(), message))
    })
}

/// Reads the sources for each set of the op's SoCs that has its own. There are none, with a warning, while the folder is
/// empty.
pub(super) fn read(
    operator: &Operator,
    keys: &GenOperator,
    reading: &Reading,
    socs: Vec<Soc>,
    report: &mut Diagnostics,
) -> Option<Vec<Sources>> {
    let groups: Vec<&[Unit]> = reading.units.chunk_by(|one, next| one.soc == next.soc).collect();
    if groups.len() < 2 {
        return Some(vec![of_socs(operator, keys, (&reading.compilation, &reading.units), socs, report)?]);
    }
    let mut all: Vec<Sources> = Vec::new();
    for units in groups {
        let own = socs.iter().copied().filter(|soc| soc.arch.or(Soc::DEFAULT.arch) == units[0].soc.arch);
        if own.clone().next().is_none() {
            continue;
        }
        let sources = of_socs(operator, keys, (&reading.compilation, units), own.collect(), report)?;
        let is_same =
            |other: &&mut Sources| (&other.kernel_path, &other.host) == (&sources.kernel_path, &sources.host);
        match all.iter_mut().find(is_same) {
            Some(same) => same.socs.extend(sources.socs),
            None => all.push(sources),
        }
    }
    // One adapter serves them all, and so does the one `OpDef` that opgen would write.
    let is_alike = |one: &Sources, other: &Sources| {
        one.version == other.version
            && (one.host == other.host || [one, other].iter().all(|it| matches!(it.host, HostCode::Own(_))))
    };
    if let Some(other) = all.iter().find(|other| !is_alike(&all[0], other)) {
        let message = format!("`{}` has another host side for `{}`", operator.folder, other.socs[0]);
        let unlike =
            Diagnostic::new(Code::InvalidOperator, other.host_at, message).label(all[0].host_at, "the first");
        return report.fail(
            unlike.help("give each an `OpDef`, with the same `Version`, or build for one of them with `soc`"),
        );
    }
    Some(all)
}

fn of_socs(
    operator: &Operator,
    keys: &GenOperator,
    (compilation, units): (&Arc<Compilation>, &[Unit]),
    socs: Vec<Soc>,
    report: &mut Diagnostics,
) -> Option<Sources> {
    let (span, folder) = (keys.source.as_ref().unwrap_or(&keys.op_type).span(), &operator.folder);
    if units.is_empty() {
        let empty = Diagnostic::new(
            Code::Unfinished,
            span,
            format!("`{folder}` has no kernel and no tiling function yet"),
        );
        return report.fail(empty.help("`opgen generate --scaffold` writes a start for each"));
    }
    if let Some(flag) = compilation.options.flags.iter().find(|flag| flag.contains("oom") && *flag != "--oom")
    {
        let message = format!("CANN's build of an operator refuses the flag `{flag}`");
        let help = "it takes any flag with `oom` in it for `--oom`; a folder of headers can go in `includes`";
        report.push(Diagnostic::new(Code::InvalidOperator, span, message).help(help));
    }
    let marker = format!("{GAP}(opgen)");
    if let Some((file, offset)) = compilation
        .files
        .iter()
        .filter(|file| file.path.starts_with(&format!("{folder}/")))
        .find_map(|file| Some((file.code.id, file.text.find(&marker)?)))
    {
        let start = Diagnostic::new(
            Code::Unfinished,
            span,
            format!("`{folder}` is still the start that opgen wrote"),
        );
        report.push(
            start.label(
                Span::new(file, offset..offset + marker.len()),
                "write this part, and remove the mark",
            ),
        );
    }
    let absent =
        |what: String| Diagnostic::new(Code::KernelSource, span, format!("`{folder}` has no {what}"));
    let definition = host::definition(&operator.op_type, units);
    let is_own = |op_type: &Text| **op_type == *operator.op_type;
    report.unless_errors(|report| {
        check_registrations(units, is_own, report);
        report.extend(arch_folders::second_tiling(&operator.op_type, units, folder, span));
        let all = units.iter().flat_map(|unit| &unit.host.definitions).map(|each| &each.op_type);
        let twice = all.filter(|op_type| is_own(op_type)).map(Text::span).dedup().next_tuple();
        report.extend(twice.map(|(first, second)| duplicate(&operator.op_type, second, first)));
        Some(())
    })?;
    // This is checked first, since a mismatch here would also show in the kernel's signature.
    let (theirs, host) = match definition {
        Some(definition) => {
            let theirs = agreement::check(operator, keys, &socs, definition, report)?;
            let idle = "`tiling` has no effect, since the `OpDef` names its own";
            report.extend(keys.tiling.iter().map(|name| Diagnostic::new(Code::NoEffect, name.span(), idle)));
            (Some(theirs), Some((host::own_code(&operator.op_type, units), definition.op_type.span())))
        }
        None => (None, report.take(host::tiling(keys, units, absent))),
    };
    let file = theirs.as_ref().map_or_else(|| operator.stem(), Prototype::kernel_stem);
    let ((unit, kernel), (host, host_at)) =
        (report.take(kernel(operator, units, &file, span, absent))?, host?);
    if let Some(named) =
        theirs.as_ref().and_then(|it| it.kernel_file.as_ref()).filter(|_| !is_named(unit, &file))
    {
        let message = format!("no file `{named}` has the kernel, so opgen builds `{}`", unit.path);
        report.push(Diagnostic::new(Code::LeftOut, named.span(), message));
    }
    let (tiling_structs, registered) = host::tiling_data(keys, &host, units, report)?;
    // A kernel that registers a struct of its own gets none from CANN's build.
    let (tiling_structs, tiling_type) = match unit.default_tiling.clone() {
        Some(own) => (Vec::new(), Some(own)),
        None => (tiling_structs, registered),
    };
    let filled = theirs.iter().flat_map(|it| &it.outputs).filter(|output| output.has_init_value);
    let sources = Sources {
        socs,
        filled: filled.map(|output| output.name.to_string()).collect(),
        compilation: compilation.clone(),
        kernel_path: unit.path.clone(),
        keys: super::keys::read(unit, kernel),
        inference_paths: host::inference_paths(units, &compilation.files),
        shared_paths: shared_paths(&keys.shared_sources),
        entry_paths: if operator.is_launched_by_binding { host::entry_paths(units) } else { Vec::new() },
        classes: host::classes(&host, units),
        version: theirs.map_or(0, |theirs| theirs.version),
        host,
        kernel_at: kernel.span,
        host_at,
        tiling_structs,
        tiling_type,
    };
    unbuilt::check(operator, &sources, units, report);
    Some(sources)
}

fn is_named(unit: &Unit, stem: &str) -> bool {
    Path::new(&unit.path).file_stem().is_some_and(|own| own == stem)
}

/// Finds the operator's kernel. If several files define it, the outermost that is named `file` wins.
fn kernel<'u>(
    operator: &Operator,
    units: &'u [Unit],
    file: &str,
    span: Span,
    absent: impl Fn(String) -> Diagnostic,
) -> Result<(&'u Unit, &'u Kernel), Diagnostic> {
    let name = operator.stem();
    let kernels =
        || units.iter().flat_map(|unit| unit.declarations.kernels.iter().map(move |kernel| (unit, kernel)));
    let candidates = kernels().filter(|(_, kernel)| kernel.name == name);
    let Some((unit, kernel)) =
        candidates.min_by_key(|(unit, _)| (!is_named(unit, file), unit.path.matches('/').count()))
    else {
        let missing =
            absent(format!("`__global__` function `{name}`")).help("CANN names a kernel after its op type");
        return Err(match kernels().next() {
            Some((_, other)) => missing.label(other.span, "this has another name"),
            None => missing,
        });
    };
    // An `OpDef` that came with its kernel agrees with it, whatever each calls the operands.
    let is_theirs = host::definition(&operator.op_type, units).is_some();
    match miscount(operator, kernel).or_else(|| misorder(operator, kernel).filter(|_| !is_theirs)) {
        None => Ok((unit, kernel)),
        Some(message) => {
            let expected =
                operator.operands().map(|operand| operand.name.as_str()).chain(["workspace", "tiling"]);
            Err(Diagnostic::new(Code::LaunchMismatch, span, message)
                .label(kernel.span, "declared here")
                .help(format!("it gets the inputs and then the outputs: {}", listed(expected))))
        }
    }
}

fn miscount(operator: &Operator, kernel: &Kernel) -> Option<String> {
    let (taken, passed) = (kernel.parameters.len(), operator.operands().count() + 2);
    (taken != passed)
        .then(|| format!("`{}` takes {}, and CANN passes {passed}", kernel.name, plural(taken, "argument")))
}

/// Every parameter is a bare address, so a wrong order shows only in the names.
fn misorder(operator: &Operator, kernel: &Kernel) -> Option<String> {
    let name = &kernel.name;
    kernel.parameters.iter().zip(operator.operands()).find_map(|(parameter, operand)| {
        let taken = parameter.name.as_ref().filter(|taken| **taken != operand.name)?;
        let is_another = operator.operands().any(|other| other.name == *taken);
        is_another.then(|| format!("`{name}` takes `{taken}` where CANN passes `{}`", operand.name))
    })
}
