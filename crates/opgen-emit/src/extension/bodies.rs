//! The header that declares each op's body, and the warning for a body that nothing defines.

use std::collections::{BTreeMap, HashSet};

use opgen_model::cann::{Language as Written, Operator};
use opgen_syntax::{Code, Diagnostic};
use serde::Serialize;

use super::parts;
use crate::context::{Context, Selected};
use crate::cpp::{Needs, Signature};
use crate::fold::{Language, fold};
use crate::output::{Build, Layout, Output, Shares};
use crate::{File, Result};

pub(super) const OUTPUT: Output = Output { part: Some("declaration"), files, excerpts };

const HEADER: &str = "csrc/ops.h";

/// The headers that a fork's hand-written bodies include. Outside the fork, `ops.h` serves for all.
const FORK_HEADERS: [&str; 3] =
    ["op_plugin/AclOpsInterface.h", "op_plugin/OpApiInterface.h", "op_plugin/utils/op_api_common.h"];
const FORK_HEADER: &str =
    "#pragma once\n\n#include \"ops.h\"\n#include \"torch_npu/csrc/framework/utils/OpPreparation.h\"\n";

/// The bodies of a package in torch_npu's namespace include this header, beside torch_npu's own helpers.
const INTERFACE: &str = "csrc/op_plugin/OpApiInterface.h";

#[derive(Serialize)]
struct HeaderView<'a> {
    namespace: &'a str,
    generated: Vec<String>,
    hand_written: Vec<String>,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let mut files = vec![header(build, HEADER, |_| true)?];
    if let Layout::StandIn = build.layout {
        files.extend(FORK_HEADERS.map(|path| File::new(format!("csrc/{path}"), FORK_HEADER)));
    } else if build.context.spec.target.is_in_torch_npu() {
        files.push(header(build, INTERFACE, |_| true)?);
    }
    Ok(files)
}

/// Gives each part an `ops.h` of its own, with only the functions that its `code` names. A new op or a new signature
/// then recompiles no other part.
pub(super) fn headers_of_parts(build: &Build<'_, '_>, code: &[File]) -> Result<Vec<File>> {
    let mut named: BTreeMap<&str, HashSet<&str>> = BTreeMap::new();
    for file in code.iter().filter(|file| file.path.starts_with(parts::PREFIX)) {
        let folder = file.path.rsplit_once('/').map_or("", |(folder, _)| folder);
        named.entry(folder).or_default().extend(file.needs.unqualified_names());
    }
    named
        .iter()
        .map(|(folder, names)| header(build, &format!("{folder}/ops.h"), |name| names.contains(name)))
        .collect()
}

fn header(build: &Build<'_, '_>, path: &str, is_wanted: impl Fn(&str) -> bool) -> Result<File> {
    let context = build.context;
    // Ops can share a function through `impl_name`, and C++ takes its defaults only once.
    let mut seen = HashSet::new();
    let (generated, hand_written): (Vec<_>, Vec<_>) = (build.declared.iter())
        .filter(|selected| {
            is_wanted(selected.body_function())
                && context.authorship().has_interface(selected.op)
                && !selected.is_from_binding()
        })
        .filter(|selected| seen.insert((selected.body_function(), &selected.signature.types)))
        .partition(|selected| selected.has_adapter());
    let [generated, hand_written] =
        [generated, hand_written].map(|ops| ops.into_iter().map(declaration).collect());
    let view = HeaderView { namespace: context.spec.target.cpp_namespace(), generated, hand_written };
    let needs = Needs::including(["aclnn.h", "helpers.h"].map(|header| (header, path != INTERFACE)));
    Ok(File::of_code(path, context.templates.code("extension/ops.h.j2", &view, needs)?))
}

fn excerpts(_: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    Ok((!selected.is_from_binding())
        .then(|| (HEADER.to_owned(), declaration(selected)))
        .into_iter()
        .collect())
}

fn declaration(selected: &Selected<'_>) -> String {
    let Signature { returns, parameters_with_defaults, .. } = &selected.signature;
    fold(&format!("{returns} {}({parameters_with_defaults});", selected.body_function()), Language::Cpp)
}

pub(super) fn defined_in(text: &str) -> impl Iterator<Item = String> {
    let definitions = opgen_scan::cpp::definitions(text).into_iter();
    definitions.filter_map(|definition| definition.name.rsplit("::").next().map(str::to_owned))
}

pub(crate) fn missing(context: &Context<'_>, ops: &[Selected<'_>]) -> Vec<Diagnostic> {
    let defined = defined(context);
    let warn = |selected: &Selected<'_>| {
        let (schema, Signature { returns, parameters, .. }) = (&selected.op.schema, &selected.signature);
        let why = selected.operator().and_then(Operator::lacks_aclnn);
        let why = why.unwrap_or_else(|| format!("`{}` has no `gen_opapi`", schema.name));
        let (folder, header) = match context.spec.target.is_in_torch_npu() {
            true => ("op_plugin/ops", "op_plugin/OpApiInterface.h"),
            false => ("csrc", "ops.h"),
        };
        let message = format!("{why}, and no file in `{folder}/` defines `{}`", selected.body_function());
        let namespace = context.spec.target.cpp_namespace();
        let help = format!(
            "include \"{header}\", and in `namespace {namespace}` define `{returns} {}({parameters})`",
            selected.body_function()
        );
        let mut missing = Diagnostic::new(Code::MissingBody, schema.name_at.0, message)
            .help(help)
            .during(selected.op.versions);
        missing.op = Some(schema.name.as_str().into());
        missing
    };
    // An unfinished entry has already been reported.
    let bodiless = ops.iter().filter(|selected| lacks_body(selected, &defined));
    bodiless.filter(|selected| !awaits_adapter(selected)).map(warn).collect()
}

/// Whether the op is going to have an adapter once its entry is filled in, and has no body until then.
pub(crate) fn is_unfinished(context: &Context<'_>, selected: &Selected<'_>) -> bool {
    !selected.has_adapter() && awaits_adapter(selected) && lacks_body(selected, &defined(context))
}

fn defined(context: &Context<'_>) -> HashSet<String> {
    context.hand_written.csrc.iter().flat_map(|file| defined_in(&file.text)).collect()
}

fn lacks_body(selected: &Selected<'_>, defined: &HashSet<String>) -> bool {
    !selected.has_adapter() && !selected.is_from_binding() && !defined.contains(selected.body_function())
}

fn awaits_adapter(selected: &Selected<'_>) -> bool {
    matches!(selected.variant.body, opgen_model::Body::Unfinished)
        || selected.operator().is_some_and(|it| it.language == Written::AscendC)
}
