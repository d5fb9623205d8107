//! An entry on its own: its schema, its versions, and the keys that need no other op.

use opgen_syntax::decode::Attempt;
use opgen_syntax::schema::{Kind, Schema};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span};

use super::versions::Listing;
use super::{bindings, reference, samples, schema};
use crate::spec::Versions;
use crate::spec::functions::{DeviceCheck, OpEntry};
use crate::{Op, Section, Soc, Version, VersionSet};

/// What is known of an entry even where its schema cannot be read.
#[derive(Clone, Copy)]
pub(crate) struct Written<'a> {
    pub entry: &'a OpEntry,
    pub node: &'a Node,
    pub section: Section,
    /// The op's name, or all of `func` if that does not parse.
    pub name_span: Span,
    pub sets: KeyVersions,
}

/// The versions that each key names.
#[derive(Clone, Copy)]
pub(crate) struct KeyVersions {
    pub acl_op: VersionSet,
    pub op_api: VersionSet,
    pub sparse: VersionSet,
    pub dvm: VersionSet,
    pub internal_format: VersionSet,
    pub exposed: VersionSet,
}

/// The result of reading an entry. An op has no variants yet.
pub(super) enum Outcome<'a> {
    Op(Written<'a>, Op),
    /// It serves only versions that this run leaves out.
    Elsewhere,
    /// A version had a fault, so each key is taken to hold in all of them.
    BadVersions(Written<'a>, Op),
    BadSchema(Written<'a>),
}

impl KeyVersions {
    fn of(entry: &OpEntry, mut resolve: impl FnMut(&Versions) -> Option<VersionSet>) -> Option<Self> {
        let [acl_op, op_api, sparse, dvm, internal_format, exposed] =
            entry.version_fields().map(|field| field.map_or(Some(VersionSet::default()), &mut resolve));
        Some(Self {
            acl_op: acl_op?,
            op_api: op_api?,
            sparse: sparse?,
            dvm: dvm?,
            internal_format: internal_format?,
            exposed: exposed?,
        })
    }

    /// The versions in which the op exists.
    pub fn existence(self) -> VersionSet {
        self.acl_op | self.op_api | self.sparse
    }
}

/// Returns `None` after a fault that would make any further diagnostic a repeat of it.
pub(super) fn read<'a>(
    attempt: &'a Attempt<OpEntry>,
    section: Section,
    listing: &Listing,
    report: &mut Diagnostics,
) -> Option<Outcome<'a>> {
    let (entry, node) = (attempt.value.as_deref()?, &attempt.node);
    let served = listing.timeline.select(|version| section != Section::Quant || version > Version::OLDEST);
    let resolved = KeyVersions::of(entry, |versions| Some(listing.resolve(versions, report)? & served));
    let sets = resolved.or_else(|| KeyVersions::of(entry, |_| Some(listing.timeline.all())))?;
    let schema = schema::read(&entry.func, report);
    let name_span = schema.as_ref().map_or(entry.func.span(), |schema| schema.name_at.0);
    let written = Written { entry, node, section, name_span, sets };
    let Some(schema) = schema else {
        return (!sets.existence().is_empty()).then_some(Outcome::BadSchema(written));
    };
    let op = op(&written, schema, report)?;
    Some(match resolved {
        None => Outcome::BadVersions(written, op),
        Some(_) if op.versions.is_empty() => Outcome::Elsewhere,
        Some(_) => Outcome::Op(written, op),
    })
}

fn op(written: &Written<'_>, schema: Schema, report: &mut Diagnostics) -> Option<Op> {
    let Written { entry, node, section, sets, .. } = *written;
    let versions = sets.existence();
    let has_dense_backend = entry.acl_op.is_some() || entry.op_api.is_some();
    if !has_dense_backend && entry.sparse.is_none() {
        let absent = Diagnostic::new(
            Code::MissingKey,
            schema.name_at.0,
            format!("`{}` exists in no torch version", schema.name),
        );
        return report
            .fail(absent.help("give it `op_api`, `acl_op` or `sparse`, as in `op_api: all_version`"));
    }
    if entry.structured && schema.kind() != Kind::Out {
        let span = node.get("structured").map_or(schema.name_at.0, |value| value.span);
        let message = format!("only an out op can be `structured`, and `{}` is not one", schema.name);
        let help = "move the key to the `.out` overload, and name that here in `structured_delegate`";
        return report.fail(Diagnostic::new(Code::InvalidValue, span, message).help(help));
    }
    let is_forwarded = |key: &str| OpEntry::KEYS.key(key).is_some_and(|key| key.forwarded);
    let sets_autograd = entry
        .dispatch
        .iter()
        .flat_map(|keys| keys.iter())
        .any(|(key, _)| key.contains("Autograd") && !key.contains("Explicit"));
    Some(Op {
        func: schema.to_string(),
        func_at: entry.func.span_of(0..entry.func.len()),
        section,
        versions,
        backends: [sets.acl_op, sets.op_api, sets.dvm & versions, sets.sparse],
        has_dense_backend,
        internal_format: sets.internal_format & versions,
        exposed: sets.exposed & versions,
        symint: VersionSet::default(),
        derivative_versions: VersionSet::default(),
        own_autograd: if sets_autograd { versions } else { VersionSet::default() },
        has_own_keys: entry.soc.is_some() || entry.checks.is_some() || entry.meta.is_some(),
        impl_name: entry.impl_name.clone(),
        const_mutable_tensors: entry.use_const_ref_for_mutable_tensors,
        structured: entry.structured,
        structured_delegate: entry.structured_delegate.is_some(),
        forwarded: node
            .as_map()
            .unwrap_or_default()
            .iter()
            .filter(|(key, _)| is_forwarded(key))
            .cloned()
            .collect(),
        tags: entry.tags.iter().flat_map(|tags| &tags.0).cloned().collect(),
        doc: entry.doc.clone(),
        reference: entry.reference.as_ref().and_then(|text| reference::read(text, Some(&schema), report)),
        samples: samples::read(entry, &schema, report),
        bindings: bindings::read(entry, &schema.name, report),
        autocast: entry.autocast.as_ref().map(|policy| policy.value),
        checks_devices: entry.device_check != Some(DeviceCheck::NoCheck),
        socs: socs(entry, report),
        deprecation: None,
        variants: Vec::new(),
        schema,
    })
}

pub(super) fn socs(entry: &OpEntry, report: &mut Diagnostics) -> Vec<Soc> {
    let Some(given) = &entry.soc else { return Vec::new() };
    if given.value.0.is_empty() {
        let nowhere = Diagnostic::new(Code::InvalidValue, given.span, "this op would run on no SoC");
        report.push(nowhere.help("without `soc` it runs on all"));
    }
    Soc::all().filter(|soc| given.value.0.contains(soc)).collect()
}
