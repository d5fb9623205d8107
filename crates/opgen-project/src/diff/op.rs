//! How one op's entry differs between the two sides, in one torch version.

use std::collections::BTreeMap;

use opgen_model::compat::schema_changes;
use opgen_model::{Backend, Binding, Model, Op, Section, VersionSet};
use opgen_syntax::{Text, yaml};

use super::change::{Change, differing};
use super::package::soc_change;

/// Where one of an op's keys holds.
type Versions = fn(&Op) -> VersionSet;

/// An op in one version of one side.
pub struct VersionedOp<'a> {
    pub spec: &'a Model,
    pub op: &'a Op,
    pub version: VersionSet,
    /// Its name is exposed, by this overload or by another.
    pub is_public: bool,
}

impl VersionedOp<'_> {
    fn has(&self, versions: Versions) -> bool {
        versions(self.op).meets(self.version)
    }
}

pub fn changes(old: &VersionedOp<'_>, new: &VersionedOp<'_>) -> Vec<Change> {
    // Callers of torch's own ops meet torch's schema, whatever a spec says.
    let has_callers = new.op.section == Section::Custom;
    let of_schema = schema_changes(&old.op.schema, &new.op.schema).into_iter();
    let mut changes: Vec<Change> =
        of_schema.map(|change| Change::new(change.breaking && has_callers, change.message)).collect();
    if old.has(|op| op.exposed) && old.is_public && !new.is_public {
        changes.push(Change::new(true, "no longer exposed"));
    }
    if new.has(|op| op.exposed) && new.is_public && !old.is_public {
        changes.push(Change::new(false, "now exposed"));
    }
    let is_exposed = new.has(|op| op.exposed);
    if old.is_public == new.is_public && old.has(|op| op.exposed) != is_exposed {
        changes.push(Change::new(false, if is_exposed { "gained `exposed`" } else { "lost `exposed`" }));
    }
    changes.extend(backends(old, new));
    changes.extend(soc_change(&old.op.socs, &new.op.socs));
    changes.extend(bindings(old.op, new.op));
    if old.op.autocast != new.op.autocast {
        let policy = |op: &Op| op.autocast.map_or("none".to_owned(), |policy| format!("`{}`", policy.name()));
        changes.push(Change::new(
            false,
            format!("`autocast` was {}, and is {}", policy(old.op), policy(new.op)),
        ));
    }
    changes.extend(forwarded_keys(old.op, new.op));
    let tests = |op: &Op| {
        (op.reference.as_ref().map(|reference| reference.text.to_string()), format!("{:?}", op.samples))
    };
    if tests(old.op) != tests(new.op) {
        changes.push(Change::new(false, "its `reference` or `samples` changed"));
    }
    changes
}

fn backends(old: &VersionedOp<'_>, new: &VersionedOp<'_>) -> Vec<Change> {
    let is_dense = new.has(|op| op.backend(Backend::AclOp) | op.backend(Backend::OpApi));
    // Whether the op still takes the same tensors without the key.
    let keys: [(&str, Versions, bool); 7] = [
        ("acl_op", |op| op.backend(Backend::AclOp), is_dense),
        ("op_api", |op| op.backend(Backend::OpApi), is_dense),
        ("dvm", |op| op.backend(Backend::Dvm), true),
        ("sparse", |op| op.backend(Backend::Sparse), false),
        ("internal_format_opapi", |op| op.internal_format, true),
        ("symint", |op| op.symint, true),
        ("autograd", |op| op.own_autograd, true),
    ];
    let change = |(key, versions, is_spare): (&str, _, bool)| match (old.has(versions), new.has(versions)) {
        (true, false) => Some(Change::new(!is_spare, format!("lost `{key}`"))),
        (false, true) => Some(Change::new(false, format!("gained `{key}`"))),
        _ => None,
    };
    keys.into_iter().filter_map(change).collect()
}

fn bindings(old: &Op, new: &Op) -> Vec<Change> {
    let by_name = |op: &Op| -> BTreeMap<String, bool> {
        let item = |binding: &Binding| (format!("{}::{}", binding.namespace, binding.name), binding.defines);
        op.bindings.iter().map(item).collect()
    };
    differing(&by_name(old), &by_name(new), |name, was, is| match (was, is) {
        (None, _) => Change::new(false, format!("now bound as `{name}`")),
        (_, None) => Change::new(true, format!("no longer bound as `{name}`")),
        (_, Some(true)) => Change::new(false, format!("now defines `{name}`")),
        (_, Some(false)) => Change::new(false, format!("leaves `{name}` for its library to define")),
    })
}

fn forwarded_keys(old: &Op, new: &Op) -> Vec<Change> {
    let by_name = |op: &Op| -> BTreeMap<String, String> {
        let item = |(key, value): &(Text, yaml::Node)| {
            let mut entry = String::new();
            yaml::write_entry(&mut entry, 0, key, value);
            (key.to_string(), entry.split_whitespace().collect::<Vec<_>>().join(" "))
        };
        op.forwarded.iter().map(item).collect()
    };
    differing(&by_name(old), &by_name(new), |key, was, is| match (was, is) {
        (Some(was), Some(is)) => Change::new(false, format!("`{was}` became `{is}`")),
        (None, Some(is)) => Change::new(false, format!("gained `{is}`")),
        (_, None) => Change::new(false, format!("lost `{key}`")),
    })
}

/// This comes from `deprecated.yaml`, so it is known only for specs that pass the checks.
pub fn deprecation(old: &Op, new: &Op) -> Option<Change> {
    let state = |op: &Op| match op.deprecation.as_ref().map(|deprecation| &deprecation.replacement) {
        None => "no longer deprecated".to_owned(),
        Some(None) => "deprecated".to_owned(),
        Some(Some(replacement)) => format!("deprecated in favour of `{}`", replacement.as_str()),
    };
    (state(old) != state(new)).then(|| Change::new(false, state(new)))
}
