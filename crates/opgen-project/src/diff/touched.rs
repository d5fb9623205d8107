//! The ops that a change may have made to run differently, which are those to trace for a review.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use opgen_emit::{Context, Excerpt};
use opgen_model::{Section, Version};

use super::compare::{Code, Key, generate, ops_in};
use super::op::VersionedOp;
use super::reach::{Graph, Root};
use super::sources::{self, HandWritten, Texts};
use super::{code, kernel, op};
use crate::checkout::{self, METAS};
use crate::error::{Error, Result};
use crate::project::{Project, is_cpp};
use crate::source::SpecSource;
use crate::spec_layout::SpecLayout;

/// A trace runs none of these.
const IDLE_PARTS: [&str; 3] = ["backward", "docstring", "graph converter"];

/// All that decides how one side's ops run, in one torch version.
#[derive(Default)]
pub struct Snapshot<'a> {
    ops: HashMap<Key, VersionedOp<'a>>,
    functions: HashMap<Key, String>,
    generated: Code,
    rules: BTreeMap<String, String>,
    /// The files of the spec folder, among them the kernels' sources.
    of_specs: Texts,
    /// The hand-written C++ and Python of adapters and Meta functions.
    code: Texts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fate {
    Added,
    Changed,
    Removed,
}

#[derive(Debug)]
pub struct TouchedOp {
    /// With its overload.
    pub name: String,
    pub fate: Fate,
    /// One thing that changed, as in ``"`helper` in `Utils.cpp`"``.
    pub cause: String,
}

#[derive(Debug)]
pub struct Touched {
    pub ops: Vec<TouchedOp>,
    /// The files of code that changed only where no op was seen to reach.
    pub unreached: Vec<String>,
}

impl<'a> Snapshot<'a> {
    pub fn take(source: &dyn SpecSource, specs: &Path, project: &'a Project, torch: Version) -> Result<Self> {
        let context = Context { torch, ..project.context() };
        let mut generated = generate(&context).map_err(|fault| Error::Failed(fault.message))?;
        let runs = |excerpt: &Excerpt| excerpt.part.is_some_and(|part| !IDLE_PARTS.contains(&part));
        generated.values_mut().for_each(|excerpts| excerpts.retain(runs));
        let mut ops = ops_in(&project.spec, torch);
        ops.retain(|_, entry| matches!(entry.op.section, Section::Custom | Section::Official));
        let function = |entry: &VersionedOp<'_>| entry.op.function(project.spec.target.kind(), entry.version);
        let functions = ops.iter().map(|(key, entry)| (key.clone(), function(entry))).collect();
        let of_specs = sources::read(source, specs, Some(&project.spec))?;
        let code = match &project.checkout {
            Some(root) => {
                let is_code = |path: &str| is_cpp(path) || path.starts_with(METAS) && path.ends_with(".py");
                let files = checkout::written_by_hand(source, root, is_code)?;
                files.into_iter().map(|file| (file.path, file.text)).collect()
            }
            None => {
                let bodies = format!("{}/", SpecLayout::of(source, specs).bodies());
                let mut code = of_specs.clone();
                code.retain(|path, _| path.starts_with(&bodies));
                let included = context.hand_written.csrc.iter();
                code.extend(included.map(|file| (format!("{bodies}{}", file.path), file.text.clone())));
                code
            }
        };
        Ok(Self { ops, functions, generated, rules: opgen_emit::printed_rules(&context), of_specs, code })
    }

    fn excerpts(&self, key: &Key) -> &[Excerpt] {
        self.generated.get(key).map_or(&[], Vec::as_slice)
    }

    fn graph(&self, keys: &[&Key]) -> Graph<'_> {
        let root = |key: &&Key| Root {
            name: self.ops[*key].op.schema.base_name(),
            function: &self.functions[*key],
            generated: self.excerpts(key),
        };
        Graph::new(&self.code, &self.rules, &keys.iter().map(root).collect::<Vec<_>>())
    }
}

pub fn touched(old: &Snapshot<'_>, new: &Snapshot<'_>) -> Touched {
    let files = HandWritten { old: old.of_specs.clone(), new: new.of_specs.clone() };
    let own_change = |key: &Key| match (old.ops.get(key), new.ops.get(key)) {
        (Some(was), Some(is)) => {
            let of_code = code::compare(old.excerpts(key), new.excerpts(key)).1;
            let is_entry = !op::changes(was, is).is_empty() || !of_code.is_empty();
            let is_kernel = !kernel::changes(was, is, &files).is_empty();
            (is_entry || is_kernel)
                .then_some((Fate::Changed, if is_entry { "its entry" } else { "its kernel" }))
        }
        (None, _) => Some((Fate::Added, "its entry")),
        (_, None) => Some((Fate::Removed, "its entry")),
    };
    let mut found: BTreeMap<&Key, (Fate, String)> = BTreeMap::new();
    for key in old.ops.keys().chain(new.ops.keys()).collect::<BTreeSet<_>>() {
        found.extend(own_change(key).map(|(fate, cause)| (key, (fate, cause.to_owned()))));
    }
    let by_entry: BTreeSet<&Key> = found.keys().copied().collect();

    // Code that went away is followed on the old side, and code that came on the new one.
    let keys =
        [new, old].map(|side| side.ops.keys().collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>());
    let graphs = [new.graph(&keys[0]), old.graph(&keys[1])];
    let mut is_reached: BTreeMap<&str, bool> = BTreeMap::new();
    for (side, keys) in keys.iter().enumerate() {
        let reached = graphs[side].changes(&graphs[1 - side], |op| by_entry.contains(keys[op]));
        for (key, cause) in keys.iter().zip(reached.causes).filter_map(|(key, cause)| Some((key, cause?))) {
            found.entry(key).or_insert((Fate::Changed, cause));
        }
        reached.files.into_iter().for_each(|(file, by_op)| *is_reached.entry(file).or_default() |= by_op);
    }
    let op = |((name, _), (fate, cause)): (&Key, _)| TouchedOp { name: name.clone(), fate, cause };
    let unreached = is_reached.into_iter().filter(|(file, by_op)| !by_op && (new.code.contains_key(*file)));
    Touched {
        ops: found.into_iter().map(op).collect(),
        unreached: unreached.map(|(file, _)| file.to_owned()).collect(),
    }
}
