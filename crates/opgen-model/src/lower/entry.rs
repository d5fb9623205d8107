//! An entry on its own: its schema, its versions, and keys that contradict each other or do nothing.

use opgen_syntax::schema::{Kind, Schema};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use super::versions::Listing;
use super::{extension, reference, samples, schema};
use crate::check::{torchgen, types};
use crate::names::check_function_name;
use crate::spec::Versions;
use crate::spec::functions::Entry;
use crate::{Backend, Op, Section, Soc, Target, Timeline, Version, VersionSet};

/// The keys that each generate an adapter.
const ADAPTER_KEYS: [&str; 3] = ["gen_opapi", "gen_kernel", "gen_operator"];

/// The op, with no variants yet. It has no versions if it serves only torch before 2.1.
pub(super) fn read(
    entry: &Entry,
    node: &Node,
    section: Section,
    target: Target,
    listing: &Listing,
    report: &mut Diagnostics,
) -> Option<Op> {
    let served = listing.timeline.select(|version| section != Section::Quant || version > Version::OLDEST);
    let mut resolve = |field: &Option<Versions>| match field {
        Some(versions) => listing.resolve(versions, report).map(|set| set & served),
        None => Some(VersionSet::default()),
    };
    let fields = [
        &entry.acl_op,
        &entry.op_api,
        &entry.dvm,
        &entry.sparse,
        &entry.internal_format_opapi,
        &entry.exposed,
    ];
    let sets = fields.map(&mut resolve);
    let schema = schema::read(&entry.func, report)?;
    let [Some(acl_op), Some(op_api), Some(dvm), Some(sparse), Some(internal_format), Some(exposed)] = sets
    else {
        return None;
    };
    let versions = acl_op | op_api | sparse;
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
    let is_forwarded = |key: &str| Entry::RECORD.key(key).is_some_and(|key| key.forwarded);
    let sets_autograd = entry
        .dispatch
        .iter()
        .flat_map(|keys| keys.iter())
        .any(|(key, _)| key.contains("Autograd") && !key.contains("Explicit"));
    let op = Op {
        func: schema.to_string(),
        section,
        versions,
        backends: [acl_op, op_api, dvm & versions, sparse],
        has_dense_backend,
        internal_format: internal_format & versions,
        exposed: exposed & versions,
        symint: VersionSet::default(),
        derivative: VersionSet::default(),
        own_autograd: if sets_autograd { versions } else { VersionSet::default() },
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
        doc: entry.doc.clone(),
        reference: entry.reference.as_ref().and_then(|text| reference::read(text, &schema, report)),
        samples: samples::read(entry, &schema, report),
        bindings: extension::bindings(entry, &schema, report),
        socs: socs(entry, report),
        deprecation: None,
        variants: Vec::new(),
        schema,
    };
    if !versions.is_empty() {
        entry.impl_name.iter().for_each(|name| check_function_name(name, name.span(), report));
        check_doc(entry, &op.schema, report);
        let sets = [("exposed", exposed), ("dvm", dvm), ("internal_format_opapi", internal_format)];
        check_effects(&op, entry, node, &sets, &listing.timeline, report);
        extension::check_keys(&op, node, target, report);
        if section == Section::Custom {
            torchgen::check(&op.schema, target, report);
            types::check(&op, target, report);
        }
    }
    Some(op)
}

fn socs(entry: &Entry, report: &mut Diagnostics) -> Vec<Soc> {
    let Some(given) = &entry.soc else { return Vec::new() };
    if given.value.0.is_empty() {
        let nowhere = Diagnostic::new(Code::InvalidValue, given.span, "this op would run on no SoC");
        report.push(nowhere.help("without `soc` it runs on all"));
    }
    Soc::NAMED.iter().map(|(_, soc)| *soc).filter(|soc| given.value.0.contains(soc)).collect()
}

fn check_doc(entry: &Entry, schema: &Schema, report: &mut Diagnostics) {
    for (name, _) in
        entry.doc.iter().flat_map(|doc| doc.args.iter()).filter(|(name, _)| schema.argument(name).is_none())
    {
        let unknown = Diagnostic::new(
            Code::UnknownArgument,
            name.span(),
            format!("`{name}` is not an argument of `{}`", schema.name),
        );
        report.push(unknown.suggest_declared(name, schema.declared()));
    }
}

/// `sets` are the versions of the keys that add to an op, but do not make it exist.
fn check_effects(
    op: &Op,
    entry: &Entry,
    node: &Node,
    sets: &[(&str, VersionSet)],
    timeline: &Timeline,
    report: &mut Diagnostics,
) {
    let keys = node.as_map().unwrap_or_default();
    let place = |name: &str| keys.iter().find(|(key, _)| key.as_str() == name).map(|(key, _)| key.span());
    let has_op_api = entry.op_api.is_some();
    let misses = |key: &str| {
        let (_, set) =
            sets.iter().find(|(name, set)| *name == key && !set.is_empty() && !set.meets(op.versions))?;
        Some(format!(
            "in {}; the op exists only in {}",
            timeline.describe(*set),
            timeline.describe(op.versions)
        ))
    };
    for (key, _) in keys {
        let why = match key.as_str() {
            "gen_opapi" | "gen_kernel" | "gen_operator" | "checks" | "soc" if !op.section.defines_ops() => {
                format!("under `{}`", op.section.name())
            }
            "exposed" | "doc" | "meta" | "reference" | "samples" if op.section != Section::Custom => {
                format!("under `{}`; it is for custom ops", op.section.name())
            }
            "gen_opapi" | "gen_kernel" | "dvm" if !has_op_api => "without `op_api`".to_owned(),
            key => match misses(key) {
                Some(why) => why,
                None => continue,
            },
        };
        report.push(Diagnostic::new(Code::NoEffect, key.span(), format!("`{key}` has no effect {why}")));
    }
    let Some((adapter, generated)) = ADAPTER_KEYS.into_iter().find_map(|key| Some((key, place(key)?))) else {
        return;
    };
    let others = ADAPTER_KEYS
        .into_iter()
        .filter(|key| *key != adapter)
        .map(|key| (key, "each of them generates the adapter".to_owned()));
    let conflicts = [
        ("meta", format!("the Meta function already comes from `{adapter}`")),
        ("structured_delegate", "the op that it delegates to has the adapter".to_owned()),
    ];
    for (other, why) in conflicts.into_iter().chain(others) {
        if let Some(span) =
            place(other).filter(|_| !op.backend(Backend::OpApi).is_empty() || adapter == "gen_operator")
        {
            let message = format!("an op cannot have both `{other}` and `{adapter}`");
            let conflict = Diagnostic::new(Code::ConflictingKeys, span, message);
            report.push(conflict.label(generated, "the adapter is generated").help(why));
        }
    }
}
