//! The ops that hand-written code may refer to, and what opgen itself supplies for each.

use std::collections::{BTreeMap, HashMap};

use opgen_model::{Authorship, Op, Section, Timeline, VersionSet, is_of_torch_npu};
use opgen_syntax::Diagnostic;
use opgen_syntax::schema::base_name;

pub struct Ops<'a> {
    pub timeline: &'a Timeline,
    pub has_dvm: bool,
    /// The keys are names without an overload. An entry that is in none of the checked versions is here too.
    functions: BTreeMap<&'a str, Vec<&'a Op>>,
    supplied: HashMap<&'a str, Supplied>,
    elsewhere: &'a [String],
}

/// The versions in which opgen writes each part of an op.
#[derive(Clone, Copy, Default)]
pub struct Supplied {
    /// The wrapper that calls a body.
    pub interface: VersionSet,
    pub adapter: VersionSet,
    pub meta: VersionSet,
}

impl<'a> Ops<'a> {
    pub fn new(authorship: Authorship<'a>) -> Self {
        let spec = authorship.spec;
        let mut functions: BTreeMap<&str, Vec<&Op>> = BTreeMap::new();
        for op in spec.ops.iter().filter(|op| op.section.defines_ops()) {
            functions.entry(op.schema.base_name()).or_default().push(op);
        }
        let mut supplied: HashMap<&str, Supplied> = HashMap::new();
        for (op, variant) in
            functions.values().flatten().flat_map(|op| op.variants.iter().map(move |variant| (op, variant)))
        {
            let with = |set: VersionSet, holds: bool| if holds { set | variant.versions } else { set };
            let parts = supplied.entry(&op.schema.name).or_default();
            parts.interface = with(parts.interface, variant.has_adapter() || authorship.has_interface(op));
            parts.adapter = with(parts.adapter, variant.has_adapter());
            parts.meta = with(parts.meta, authorship.no_meta(op, variant).is_none());
        }
        Self {
            timeline: &spec.timeline,
            has_dvm: authorship.features.dvm,
            functions,
            supplied,
            elsewhere: &spec.elsewhere,
        }
    }

    pub fn supplied(&self, op: &Op) -> Supplied {
        self.supplied.get(&*op.schema.name).copied().unwrap_or_default()
    }

    /// The entries of one function, whatever their overloads and sections.
    pub fn overloads(&self, function: &str) -> &[&'a Op] {
        self.functions.get(function).map_or(&[], Vec::as_slice)
    }

    /// The entries of one overload, of which there are several if its schema changes with the version.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &'a Op> + Clone {
        self.overloads(base_name(name)).iter().copied().filter(move |op| op.schema.name == name)
    }

    /// The entries that make `torch_npu.function`.
    pub fn custom(&self, function: &str) -> Vec<&'a Op> {
        self.overloads(function).iter().copied().filter(|op| op.section == Section::Custom).collect()
    }

    /// Those of [`Self::custom`] that are in a version for which warnings are wanted.
    pub fn watched_custom(&self, function: &str) -> Vec<&'a Op> {
        self.custom(function).into_iter().filter(|op| !self.watched(op.versions).is_empty()).collect()
    }

    pub fn functions(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.functions.keys().copied()
    }

    /// Whether a name stands for no op, in any version or in torch_npu.
    pub fn lacks(&self, function: &str) -> bool {
        let is_elsewhere = || self.elsewhere.iter().any(|name| base_name(name) == function);
        self.overloads(function).is_empty() && !is_of_torch_npu(function) && !is_elsewhere()
    }

    /// Whether the op has an entry for versions that this run leaves out.
    pub fn is_elsewhere(&self, name: &str) -> bool {
        self.elsewhere.iter().any(|other| other == name)
    }

    /// Narrows `versions` to those for which warnings are wanted.
    pub fn watched(&self, versions: VersionSet) -> VersionSet {
        self.timeline.watched(versions)
    }

    /// Words the end of a message, as in " for v2.7". It is empty if the fault is in every `possible` version.
    pub fn during(&self, versions: VersionSet, possible: VersionSet) -> String {
        if versions == self.watched(possible) {
            String::new()
        } else {
            format!(" for {}", self.timeline.describe(versions))
        }
    }
}

/// Points at the op that some versions lack, unless this run has none of its `entries`.
pub fn with_other_versions(fault: Diagnostic, entries: &[&Op]) -> Diagnostic {
    fault.labels(entries.first().map(|entry| entry.schema.name_at.0), "defined for other versions")
}
