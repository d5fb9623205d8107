//! `torch_npu_OpApi_schema_all.json`, which records each op's schema and each public function.

use std::collections::HashSet;

use opgen_model::compat::schema_changes;
use opgen_model::public_api::{Malformed, Schemas};
use opgen_model::{Op, Version, VersionSet, is_of_torch_npu};
use opgen_syntax::schema::base_name;
use opgen_syntax::{Code, Diagnostic, Diagnostics, FileId, Sources, Span, Text, schema};

use super::{List, unreadable};
use crate::ops::{Ops, with_other_versions};

/// The compatibility test skips this version.
const UNTESTED: Version = Version { major: 2, minor: 2 };

/// One key of the file.
struct Recorded {
    /// It includes the overload, if the key records a schema.
    name: String,
    /// It is `None` for an `op_api:` key, which only says that a function is public.
    schema: Option<String>,
    span: Span,
    versions: VersionSet,
}

pub fn check(ops: &Ops<'_>, list: List, sources: &Sources, report: &mut Diagnostics) {
    let Some(own) =
        report.take(entries(ops, list.file, sources).map_err(|fault| unreadable(list.file, fault)))
    else {
        return;
    };
    for entry in own.iter().filter(|entry| !entry.versions.is_empty() && !is_of_torch_npu(&entry.name)) {
        stale(ops, entry).into_iter().for_each(|fault| report.push(fault.about(&entry.name)));
    }
    let merged = list.merged.and_then(|file| entries(ops, file, sources).ok()).unwrap_or_default();
    let recorded: HashSet<&str> = own
        .iter()
        .chain(&merged)
        .filter(|entry| entry.schema.is_some())
        .map(|entry| entry.name.as_str())
        .collect();
    let tested = ops.watched(ops.timeline.select(|version| version != UNTESTED));
    for op in ops.functions().flat_map(|function| ops.overloads(function)) {
        let name = &op.schema.name;
        if op.versions.meets(tested) && !recorded.contains(name.as_str()) {
            let missing = Diagnostic::new(
                Code::UnrecordedSignature,
                op.schema.name_at.0,
                format!("no signature is recorded for `{name}`"),
            )
            .during(op.versions & tested);
            report.push(
                missing.help("add it to `test/core_tests/torch_npu_OpApi_schema_all.json`").about(name),
            );
        }
    }
}

fn entries(ops: &Ops<'_>, file: FileId, sources: &Sources) -> Result<Vec<Recorded>, Malformed> {
    let schemas = Schemas::read(sources.text(file), ops.timeline, true)?;
    let entries = schemas.keys().filter_map(|(key, versions)| {
        let schema = key.text.strip_prefix("func: ");
        let signature = schema.or(key.text.strip_prefix("op_api: torch_npu."))?;
        let start = key.range.start;
        Some(Recorded {
            name: signature.split('(').next()?.to_owned(),
            schema: schema.map(str::to_owned),
            span: Span::new(file, start..start + key.text.find('(').unwrap_or(key.text.len())),
            versions: ops.watched(versions),
        })
    });
    Ok(entries.collect())
}

fn stale(ops: &Ops<'_>, entry: &Recorded) -> Option<Diagnostic> {
    let name = &entry.name;
    let stale =
        |message: String| Diagnostic::new(Code::StaleListEntry, entry.span, message).during(entry.versions);
    let entries: Vec<&Op> = if entry.schema.is_some() { ops.named(name).collect() } else { ops.custom(name) };
    if entries.is_empty() && !ops.is_elsewhere(name) {
        let start = entry.span.range().end - name.len();
        let function_span = Span::new(entry.span.file, start..start + base_name(name).len());
        return Some(stale(format!("a signature is recorded for `{name}`, which is not an op")).suggest_at(
            function_span,
            base_name(name),
            ops.functions(),
        ));
    }
    let lacking = entry.versions - entries.iter().map(|op| op.versions).collect();
    if !lacking.is_empty() {
        let message = format!(
            "a signature of `{name}` is recorded for {}, where there is no such op",
            ops.timeline.describe(lacking)
        );
        return Some(with_other_versions(stale(message).during(lacking), &entries));
    }
    // The test cuts some schemas short, and those do not parse.
    let recorded =
        schema::parse(&Text::standing_for(entry.schema.as_ref()?, entry.span)).ok().filter(|recorded| {
            !recorded.returns.is_empty() || entry.schema.iter().any(|text| text.ends_with("()"))
        })?;
    entries.iter().filter(|op| op.versions.meets(entry.versions)).find_map(|op| {
        let change = schema_changes(&recorded, &op.schema).into_iter().find(|change| change.breaking)?;
        let message = format!("the recorded signature of `{name}` is not its schema: {}", change.message);
        Some(stale(message).label(op.schema.name_at.0, "the schema"))
    })
}
