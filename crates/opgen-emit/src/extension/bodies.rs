//! The functions that do the work: generated adapters, and the hand-written bodies of `csrc/`.

use std::collections::HashSet;

use opgen_model::cann::{Language as Written, Operator};
use opgen_syntax::{Code, Diagnostic};
use serde::Serialize;

use super::Project;
use crate::cpp::Signature;
use crate::fold::{Language, fold};
use crate::{CsrcFile, File, Generator, Result, Selected, adapter};

pub(super) const HEADER: &str = "csrc/ops.h";
pub(super) const ADAPTERS: &str = "csrc/adapters.cpp";

/// The headers that a fork's hand-written bodies include. Outside the fork, `ops.h` serves for all.
const FORK_HEADERS: [&str; 3] =
    ["op_plugin/AclOpsInterface.h", "op_plugin/OpApiInterface.h", "op_plugin/utils/op_api_common.h"];
const FORK_HEADER: &str =
    "#pragma once\n\n#include \"ops.h\"\n#include \"torch_npu/csrc/framework/utils/OpPreparation.h\"\n";

#[derive(Serialize)]
struct HeaderView<'a> {
    namespace: &'a str,
    generated: Vec<String>,
    hand_written: Vec<String>,
}

#[derive(Serialize)]
struct AdaptersView<'a> {
    namespace: &'a str,
    launches_kernels: bool,
    adapters: Vec<String>,
}

pub(super) fn files(project: &Project<'_, '_>) -> Result<Vec<File>> {
    let Project { generator, cpp_namespace: namespace, .. } = project;
    // Ops can share a function through `impl_name`, and C++ takes its defaults only once.
    let mut seen = HashSet::new();
    let mut declared: Vec<&Selected<'_>> =
        project.declared.iter().filter(|each| generator.has_interface(each.op)).collect();
    declared.retain(|each| seen.insert((name(each), &each.signature.types)));
    let declarations = |generated| {
        declared.iter().filter(|each| each.has_adapter() == generated).map(|each| declaration(each)).collect()
    };
    let header = HeaderView { namespace, generated: declarations(true), hand_written: declarations(false) };
    let adapters = project
        .ops
        .iter()
        .filter_map(|each| adapter::render(generator, each, false).transpose())
        .collect::<Result<_>>()?;
    let mut files = vec![
        File::new(HEADER, &generator.templates.render("extension/ops.h.j2", &header)?),
        File::new(
            ADAPTERS,
            &generator.templates.render(
                "extension/adapters.cpp.j2",
                &AdaptersView { namespace, launches_kernels: project.has_kernels(), adapters },
            )?,
        ),
    ];
    let copy = |CsrcFile { path, bytes, .. }: &&CsrcFile| {
        File::copy(format!("csrc/hand_written/{path}"), &format!("csrc/{path}"), bytes)
    };
    files.extend(project.csrc.iter().map(copy));
    files.extend(
        FORK_HEADERS
            .iter()
            .filter(|_| project.for_fork)
            .map(|path| File::new(format!("csrc/{path}"), FORK_HEADER)),
    );
    Ok(files)
}

pub(super) fn declaration(each: &Selected<'_>) -> String {
    let Signature { returns, parameters_with_defaults, .. } = &each.signature;
    fold(&format!("{returns} {}({parameters_with_defaults});", name(each)), Language::Cpp)
}

pub(super) fn name<'a>(each: &'a Selected<'_>) -> &'a str {
    each.op.impl_name.as_deref().filter(|_| !each.has_adapter()).unwrap_or(&each.signature.name)
}

pub(super) fn defined_in(text: &str) -> impl Iterator<Item = String> {
    let definitions = opgen_scan::cpp::definitions(text).into_iter();
    definitions.filter_map(|definition| definition.name.rsplit("::").next().map(str::to_owned))
}

pub(crate) fn missing(generator: &Generator<'_>, ops: &[Selected<'_>]) -> Vec<Diagnostic> {
    let defined: HashSet<String> =
        generator.hand_written.csrc.iter().flat_map(|file| defined_in(&file.text)).collect();
    let warn = |each: &Selected<'_>| {
        let (schema, Signature { returns, parameters, .. }) = (&each.op.schema, &each.signature);
        let why = each.operator().and_then(Operator::lacks_aclnn);
        let why = why.unwrap_or_else(|| format!("`{}` has no `gen_opapi`", schema.name));
        let message = format!("{why}, and no file in `csrc/` defines `{}`", name(each));
        let namespace = generator.spec.package.as_ref().map_or("", |package| &package.namespace);
        let help = format!(
            "include \"ops.h\", and in `namespace {namespace}` define `{returns} {}({parameters})`",
            name(each)
        );
        let mut missing = Diagnostic::new(Code::MissingBody, schema.name_at.0, message).help(help);
        missing.op = Some(schema.name.as_str().into());
        missing
    };
    // An Ascend C operator that is unfinished has been reported as that.
    let awaits_adapter =
        |each: &Selected<'_>| each.operator().is_some_and(|it| it.language == Written::AscendC);
    let bodiless = ops.iter().filter(|each| !each.has_adapter() && !defined.contains(name(each)));
    bodiless.filter(|each| !awaits_adapter(each)).map(warn).collect()
}
