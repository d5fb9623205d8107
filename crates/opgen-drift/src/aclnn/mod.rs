//! Checks `exec` against CANN's headers. An adapter calls its kernel through an untyped pointer, so no compiler ever
//! sees that the two disagree.

mod operands;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use opgen_model::aclnn::{self, ADDED, Kind, PLANNER};
use opgen_model::{Body, Model, Op, VersionSet};
use opgen_scan::cpp::{self, Function};

use opgen_syntax::{Code, Diagnostic, Diagnostics, FileId, Fix, Sources, Text, is_typo_of, plural};
use rayon::prelude::*;

use crate::span_of;
use operands::Passed;

/// What came of checking the kernels.
pub struct Kernels {
    pub diagnostics: Vec<Diagnostic>,
    pub coverage: Coverage,
    /// The ops that launch a kernel which no header declares.
    pub unchecked_ops: Vec<String>,
}

/// How many of the kernels that the specs launch are declared in the headers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    pub declared: usize,
    pub launched: usize,
}

/// A kernel's name as the spec has it, and what it is given.
struct Call<'a> {
    op: &'a Op,
    versions: VersionSet,
    kernel: &'a Text,
    passed: Vec<Passed>,
}

/// Where several headers declare a kernel, a call has to suit one of them, since which is loaded cannot be
/// seen here.
pub fn check_kernels(model: &Model, headers: &[FileId], sources: &Sources) -> Kernels {
    let found = headers.par_iter().flat_map_iter(|&file| {
        cpp::declared(sources.text(file)).into_iter().map(move |function| (file, function))
    });
    let mut declarations: BTreeMap<&str, Vec<(FileId, Function<'_>)>> = BTreeMap::new();
    for (file, function) in found.collect::<Vec<_>>() {
        if let Some(kernel) =
            function.name.strip_suffix(PLANNER).filter(|_| function.parameters.len() >= ADDED)
        {
            declarations.entry(kernel).or_default().push((file, function));
        }
    }
    let is_draft = |file: FileId| aclnn::is_draft(sources.name(file));
    for candidates in declarations.values_mut().filter(|all| !all.iter().all(|(file, _)| is_draft(*file))) {
        candidates.retain(|(file, _)| !is_draft(*file));
    }
    let calls = calls(model);
    let launched: HashSet<&str> = calls.iter().map(|call| call.kernel.as_str()).collect();
    let mut report = Diagnostics::default();
    for call in &calls {
        let faults = match declarations.get(call.kernel.as_str()) {
            Some(candidates) => {
                let faults =
                    candidates.iter().map(|(file, function)| mismatches(call, *file, function, sources));
                faults.min_by_key(|faults| !faults.is_empty()).unwrap_or_default()
            }
            None => {
                misspelt(call.kernel, declarations.keys().copied().filter(|known| !launched.contains(known)))
                    .into_iter()
                    .collect()
            }
        };
        report
            .extend(faults.into_iter().map(|fault| fault.during(call.versions).about(&call.op.schema.name)));
    }
    for (op, operator) in model
        .ops
        .iter()
        .flat_map(|op| op.variants.iter().filter_map(move |it| Some((op, it.operator.as_ref()?))))
    {
        // A vendor's headers may be those of this very operator, once it is installed.
        let is_canns =
            |(file, _): &&(FileId, _)| Path::new(sources.name(*file)).iter().any(|part| part == "aclnnop");
        let mut known = declarations.get(operator.aclnn_name().as_str()).into_iter().flatten();
        if let Some((file, function)) = known.find(is_canns).filter(|_| operator.lacks_aclnn().is_none()) {
            let message =
                format!("CANN has an operator `{}` too, so a call may reach either", operator.op_type);
            report.push(
                Diagnostic::new(Code::AmbiguousName, op.schema.name_at.0, message)
                    .label(span_of(sources, *file, function.name), "CANN's")
                    .help(format!("give yours another `type`, such as `{}Custom`", operator.op_type))
                    .about(&op.schema.name),
            );
        }
    }
    let declared = launched.iter().filter(|kernel| declarations.contains_key(*kernel)).count();
    Kernels {
        diagnostics: report.into_sorted(),
        coverage: Coverage { declared, launched: launched.len() },
        unchecked_ops: (calls.iter().filter(|call| !declarations.contains_key(call.kernel.as_str())))
            .map(|call| call.op.schema.name.clone())
            .collect(),
    }
}

/// Collects the launches that entries write out. An inherited launch is skipped, since it would repeat the same faults.
fn calls(model: &Model) -> Vec<Call<'_>> {
    let mut calls = Vec::new();
    for op in &model.ops {
        // An operator's header is generated from the same entry.
        let watched =
            op.variants.iter().filter(|variant| !model.timeline.watched(variant.versions).is_empty());
        for variant in watched.filter(|variant| variant.operator.is_none()) {
            if let Body::Launch(launch) = &variant.body
                && !launch.is_inherited
            {
                for call in launch.calls() {
                    let with_scalars =
                        launch.scalar_kernels.iter().map(|(scalar, kernel)| (kernel, Some(*scalar)));
                    calls.extend([(&call.kernel, None)].into_iter().chain(with_scalars).map(
                        |(kernel, scalar)| Call {
                            op,
                            versions: variant.versions,
                            kernel,
                            passed: operands::passed(&op.schema, call, &variant.recipe, scalar),
                        },
                    ));
                }
            }
        }
    }
    calls
}

fn mismatches(
    call @ Call { kernel, passed, .. }: &Call<'_>,
    file: FileId,
    function: &Function<'_>,
    sources: &Sources,
) -> Vec<Diagnostic> {
    let parameters =
        &function.signature.parameters[..function.signature.parameters.len().saturating_sub(ADDED)];
    let place =
        |position: usize| span_of(sources, file, function.parameters.get(position).unwrap_or(&function.name));
    let kinds = passed.iter().zip(parameters).enumerate();
    let wrong = kinds.filter_map(|(position, (passed, parameter))| {
        let (given, taken) = (passed.kind?, Kind::of_parameter(&parameter.declaration)?);
        // A narrower parameter reads the low bits, which are all of a number that fits.
        let fits = matches!((given, taken), (Kind::Integer(Some(from)), Kind::Integer(Some(to)))
            if to < from && passed.bound.is_some_and(|bound| bound < 1 << (to - 1)));
        (!given.serves_as(taken) && !fits).then_some((position, given, taken))
    });
    let wrong: Vec<_> = wrong.collect();
    if passed.len() != parameters.len() {
        let message = format!(
            "`{kernel}` takes {}, and is given {}",
            plural(parameters.len(), "argument"),
            passed.len()
        );
        let fault = Diagnostic::new(Code::KernelMismatch, kernel.span(), message)
            .label(span_of(sources, file, function.name), "declared here");
        let position = wrong.first().map_or(passed.len().min(parameters.len()), |&(position, ..)| position);
        let declared = (position < parameters.len()).then(|| place(position));
        let given = passed.get(position).map(|passed| passed.text.span());
        return vec![fault.labels(declared.into_iter().chain(given), "the two differ by here")];
    }
    // A cast would hide arguments that are in the wrong order. Those show as a mismatch of more than width, or as two
    // arguments that would fit each other's places.
    let is_in_order = wrong.iter().all(|&(_, given, taken)| {
        given.differs_only_in_width(taken) && wrong.iter().all(|&(_, other, _)| other != taken)
    });
    let fault = |&(position, given, taken): &(usize, Kind, Kind)| {
        let text = &passed[position].text;
        let message = format!(
            "`{text}` is {}, and `{kernel}` takes `{}` there",
            given.describe(),
            parameters[position].declaration
        );
        let fault = Diagnostic::new(Code::KernelMismatch, text.span(), message)
            .label(place(position), "declared here")
            .labels(Some(kernel.span()).filter(|span| !span.contains(text.span())), "the kernel");
        match given.cast_to(taken) {
            Some(ty) => {
                let cast = format!("static_cast<{ty}>({text})");
                let fault = fault.help(format!("nothing converts it on the way; pass `{cast}` in `exec`"));
                // A constant that is too large would be cut short.
                let is_cut = matches!(taken, Kind::Integer(Some(bits))
                    if passed[position].bound.is_some_and(|bound| bound >= 1 << (bits - 1)));
                fault.fix(passing(call, position, cast, sources)).certain_if(is_in_order && !is_cut)
            }
            None => fault,
        }
    };
    wrong.iter().map(fault).collect()
}

/// The edit that passes `value` at `position`. Where `exec` leaves its arguments implied, it spells them out.
fn passing(Call { kernel, passed, .. }: &Call<'_>, position: usize, value: String, sources: &Sources) -> Fix {
    let span = passed[position].text.span();
    let (source, range) = (sources.text(span.file), span.range());
    // An implied argument stands where it is declared: after its type, or before a colon.
    if source[..range.start].trim_end().ends_with(',') && !source[range.end..].starts_with(':') {
        return Fix::certain(span, value);
    }
    let mut parts: Vec<&str> = passed.iter().map(|passed| passed.text.as_str()).collect();
    parts[position] = &value;
    Fix::certain(kernel.span(), format!("{kernel}, {}", parts.join(", ")))
}

/// The headers may be only some of CANN's, or an older release's, so a kernel that they lack is
/// reported only if it looks like a slip. `V2` for `V3` is not one.
fn misspelt<'a>(kernel: &Text, mut unused: impl Iterator<Item = &'a str>) -> Option<Diagnostic> {
    fn stem(name: &str) -> &str {
        let bare = name.trim_start_matches("aclnn");
        bare.trim_end_matches(|c: char| c.is_ascii_digit()).trim_end_matches('V')
    }
    let meant = unused.find(|known| is_typo_of(stem(kernel), stem(known)))?;
    let unknown =
        Diagnostic::new(Code::UnknownKernel, kernel.span(), format!("no header declares `{kernel}`"));
    Some(unknown.did_you_mean(kernel, meant))
}
