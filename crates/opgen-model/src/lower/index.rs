//! Finds ops by name, and reports two entries that claim one version.

use foldhash::{HashMap, HashMapExt, HashSet};
use itertools::Itertools;
use opgen_syntax::schema::{Schema, base_name};
use opgen_syntax::{
    Code, Diagnostic, Diagnostics, Severity, Span, has_same_letters, is_clear_slip, is_one_slip,
};

use super::Lowered;
use crate::{Broken, Op, Section, Timeline, VersionSet};

pub(crate) struct Index {
    /// The entries that define an op, by the name without its overload.
    by_base_name: HashMap<String, Vec<usize>>,
    /// The same entries, by the name with its overload.
    by_name: HashMap<String, Vec<usize>>,
    /// The entries that were reported as duplicates.
    repeats: HashSet<usize>,
    /// The entries that could not be read.
    pub broken: Broken,
    pub timeline: Timeline,
    /// The names of the entries that are only for versions which this run leaves out.
    pub elsewhere: Vec<String>,
}

impl Index {
    pub fn new(ops: &[Op], broken: Broken, timeline: &Timeline, report: &mut Diagnostics) -> Self {
        let mut index = Self {
            by_base_name: HashMap::default(),
            by_name: HashMap::with_capacity(ops.len()),
            repeats: HashSet::default(),
            broken,
            timeline: timeline.clone(),
            elsewhere: Vec::new(),
        };
        let mut claims: HashMap<(Section, &str), Claims> = HashMap::with_capacity(ops.len());
        for (op_index, op) in ops.iter().enumerate() {
            let claim = claims.entry((op.section, &op.schema.name)).or_default();
            if !claim.add(&op.schema, op.versions, timeline, report) {
                index.repeats.insert(op_index);
            } else if op.section.defines_ops() {
                index.by_name.entry(op.schema.name.clone()).or_default().push(op_index);
                index.by_base_name.entry(op.schema.base_name().to_owned()).or_default().push(op_index);
            }
        }
        index
    }

    /// The names come in no particular order.
    pub fn base_names(&self) -> impl Iterator<Item = &str> {
        self.by_base_name.keys().map(String::as_str)
    }

    /// An entry with no readable name could be any op.
    pub fn is_broken(&self, name: &str) -> bool {
        self.broken.may_have(name)
    }
}

impl Lowered<'_> {
    /// Every overload of a name.
    pub fn overloads(&self, base_name: &str) -> impl Iterator<Item = &Op> + use<'_> {
        self.index.by_base_name.get(base_name).into_iter().flatten().map(|&op_index| &self.ops[op_index])
    }

    /// The entries for `name`, with its overload, that exist in some of `versions`.
    pub fn find(&self, name: &str, versions: VersionSet) -> Vec<usize> {
        let named = self.index.by_name.get(name).into_iter().flatten().copied();
        named.filter(|&op_index| self.ops[op_index].versions.meets(versions)).collect()
    }

    /// Yields the entries that define an op, with their indexes. Duplicates are left out.
    pub fn definitions(&self) -> impl Iterator<Item = (usize, &Op)> {
        let all = self.ops.iter().enumerate();
        all.filter(|(op_index, op)| op.section.defines_ops() && !self.index.repeats.contains(op_index))
    }

    /// Says in which of `versions` there is no op called `name`, if there are any.
    pub fn absence(&self, name: &str, span: Span, versions: VersionSet, code: Code) -> Option<Diagnostic> {
        let (ops, index, timeline) = (&self.ops, &self.index, &self.index.timeline);
        let found = self.find(name, timeline.all());
        let missing = versions - found.iter().map(|&op_index| ops[op_index].versions).collect();
        let is_warning = code.severity() == Severity::Warning;
        let missing = if is_warning { timeline.watched(missing) } else { missing };
        if missing.is_empty() || index.is_broken(name) {
            return None;
        }
        let in_others = || {
            Diagnostic::new(code, span, format!("`{name}` does not exist in {}", timeline.describe(missing)))
        };
        let absent = match found.first() {
            None if index.elsewhere.iter().any(|other| other == name) => in_others(),
            Some(&op_index) => in_others().label(
                ops[op_index].schema.name_at.0,
                format!("this entry is for {}", timeline.describe(ops[op_index].versions)),
            ),
            None => {
                let defined = ops.iter().filter(|op| op.section.defines_ops());
                let declared = defined.map(|op| (op.schema.name.as_str(), op.schema.name_at.0));
                let unknown = Diagnostic::new(code, span, format!("the specs have no op called `{name}`"));
                let head = name.split('(').next().unwrap_or(name);
                let bare = head.rsplit(['.', ':']).next().unwrap_or(head);
                match [head, bare].into_iter().find(|part| !self.find(part, timeline.all()).is_empty()) {
                    Some(meant) => unknown.help(format!("write only the op's name: `{meant}`")),
                    None => {
                        let is_certain = self.is_misspelt(name, is_warning);
                        unknown.suggest_declared(name, declared).certain_if(is_certain)
                    }
                }
            }
        };
        Some(absent.during(missing))
    }

    /// Whether `name` can only be a misspelling of one op. `sinh.out` is not one of `sin.out`, since there may be or
    /// have been a `sinh`. If the name `may_be_torchs`, only a custom op can have been meant for certain.
    fn is_misspelt(&self, name: &str, may_be_torchs: bool) -> bool {
        let near = self.index.by_name.iter().filter(|(known, _)| is_one_slip(name, known));
        let Ok((meant, entries)) = near.exactly_one() else { return false };
        let is_another = base_name(meant) != base_name(name)
            && !(self.overloads(base_name(name)).next().is_none() && has_same_letters(name, meant));
        let is_custom = entries.iter().all(|&op_index| self.ops[op_index].section == Section::Custom);
        is_clear_slip(name, meant) && !is_another && (is_custom || !may_be_torchs)
    }
}

/// The versions that entries have claimed for one name.
#[derive(Default)]
pub(super) struct Claims(Vec<(Span, VersionSet)>);

impl Claims {
    /// Claims the versions, and returns whether they were free. If they were not, it reports a duplicate.
    pub fn add(
        &mut self,
        schema: &Schema,
        versions: VersionSet,
        timeline: &Timeline,
        report: &mut Diagnostics,
    ) -> bool {
        let (name, span) = (&schema.name, schema.name_at.0);
        let Some(&(first, claimed)) = self.0.iter().find(|(_, claimed)| claimed.meets(versions)) else {
            self.0.extend((!versions.is_empty()).then_some((span, versions)));
            return true;
        };
        let message = format!("`{name}` has two entries for {}", timeline.describe(claimed & versions));
        report.push(Diagnostic::new(Code::DuplicateEntry, span, message).label(first, "the other entry"));
        false
    }
}
