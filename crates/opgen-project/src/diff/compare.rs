//! Pairs the ops of the two sides in each torch version, and groups what the versions share.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use opgen_emit::{Context, Excerpt};
use opgen_model::{Model, Section, Version};
use opgen_syntax::plural;
use rayon::prelude::*;

use super::change::{Change, Review, Subject};
use super::op::{self, VersionedOp};
use super::side::{Baseline, Side};
use super::{code, package};
use crate::error::Result;
use crate::project::Project;

/// An op's name and section. One name can be both an official and a custom op.
type Key = (String, &'static str);
type Code = HashMap<Key, Vec<Excerpt>>;

pub fn review(old: Side<'_>, mut new: Side<'_>) -> Result<Review> {
    let mut old = old.into_baseline()?;
    let Some(project) = &new.project else { return Err(new.refusal()) };
    let mut whole = Subject { changes: package::changes(old.spec(), &project.spec), ..Subject::default() };
    let (timeline, mut notes) = (project.spec.timeline.clone(), Vec::new());
    if old.spec().target.kind() != project.spec.target.kind() {
        notes.push("Two targets have no op in common, so none is compared.".to_owned());
        return Ok(Review { timeline, notes, subjects: vec![whole] });
    }
    match &mut old {
        Baseline::Sound(old) => {
            // With the new names, a renamed package does not show in every op's code.
            old.spec.rename_as(&project.spec);
            whole.changes.extend(package::checked_changes(old, project));
            whole.changes.extend(template_change(old, project));
        }
        Baseline::Refused { note, .. } => notes.push(note.clone()),
    }

    let in_versions: opgen_emit::Result<Vec<_>> =
        timeline.versions().par_iter().map(|&torch| in_version(&old, project, torch)).collect();
    let in_versions = new.report.take(in_versions).ok_or_else(|| new.refusal())?;
    let mut ops: BTreeMap<String, Subject> = BTreeMap::new();
    for (&torch, found) in timeline.versions().iter().zip(in_versions) {
        for (name, found) in found {
            ops.entry(name).or_default().absorb(found, timeline.only(torch));
        }
    }

    let ops = ops.into_iter().map(|(name, subject)| Subject { op: Some(name), ..subject });
    let mut subjects: Vec<_> =
        [whole].into_iter().chain(ops).filter(|subject| !subject.changes.is_empty()).collect();
    subjects.iter_mut().for_each(|subject| subject.changes.sort_by_key(|change| !change.breaking));
    subjects.sort_by_key(|subject| !subject.is_breaking());
    Ok(Review { timeline, notes, subjects })
}

/// A version that is new is held against the one before it, which shows the ops that did not come
/// along. It has no callers yet, so nothing in it is breaking.
fn in_version(old: &Baseline, new: &Project, torch: Version) -> opgen_emit::Result<Vec<(String, Subject)>> {
    let Some(&old_torch) = old.spec().timeline.versions().iter().rfind(|&&version| version <= torch) else {
        return Ok(Vec::new());
    };
    let (before, after) = (ops_in(old.spec(), old_torch), ops_in(&new.spec, torch));
    let is_sound = matches!(old, Baseline::Sound(_));
    // Both sides are generated as the new one is, so that only what the specs say can differ.
    let generated = |spec, torch| generate(&Context { spec, torch, ..new.context() });
    let (old_code, new_code) = match old {
        Baseline::Sound(old) => (generated(&old.spec, old_torch)?, generated(&new.spec, torch)?),
        Baseline::Refused { .. } => (Code::new(), Code::new()),
    };

    let mut found = Vec::new();
    for key @ (name, section) in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let [was, is] = [&old_code, &new_code].map(|code| code.get(key).map_or(&[][..], Vec::as_slice));
        let (patches, of_code) = code::compare(was, is);
        let mut changes = match (before.get(key), after.get(key)) {
            (Some(was), Some(is)) => {
                let deprecation = op::deprecation(was.op, is.op).filter(|_| is_sound);
                op::changes(was, is).into_iter().chain(deprecation).chain(of_code).collect()
            }
            (None, _) if old.may_lack(name) => {
                vec![Change::new(false, "not compared, since its old entry cannot be read")]
            }
            (None, Some(is)) => {
                vec![Change::new(false, format!("added to `{section}` as `{}`", is.op.schema))]
            }
            (_, None) => vec![Change::new(true, format!("removed from `{section}`"))],
        };
        changes.iter_mut().for_each(|change| change.breaking &= old_torch == torch);
        if !changes.is_empty() {
            found.push((name.clone(), Subject { op: None, changes, patches }));
        }
    }
    Ok(found)
}

fn ops_in(spec: &Model, torch: Version) -> HashMap<Key, VersionedOp<'_>> {
    let version = spec.timeline.only(torch);
    let is_built = |section: Section| spec.target.takes(section) && section.defines_ops();
    let ops = || spec.ops.iter().filter(|op| op.versions.meets(version) && is_built(op.section));
    let public: HashSet<&str> = ops()
        .filter(|op| op.section == Section::Custom && op.exposed.meets(version))
        .map(|op| op.schema.base_name())
        .collect();
    ops()
        .map(|op| {
            let is_public = op.section == Section::Custom && public.contains(op.schema.base_name());
            ((op.schema.name.clone(), op.section.name()), VersionedOp { op, version, is_public })
        })
        .collect()
}

fn generate(context: &Context<'_>) -> opgen_emit::Result<Code> {
    let ops = opgen_emit::overview(context, |_| true, true)?.into_iter();
    Ok(ops.map(|(op, excerpts)| ((op.name, op.section), excerpts)).collect())
}

/// Templates touch every op alike, so a change to them is counted and not listed.
fn template_change(old: &Project, new: &Project) -> Option<Change> {
    old.spec.settings.templates.as_ref().or(new.spec.settings.templates.as_ref())?;
    let after = generate(&new.context()).ok()?;
    let before = generate(&Context { templates: old.context().templates, ..new.context() }).ok()?;
    let differs = |key: &&Key| !code::compare(&before[*key], &after[*key]).0.is_empty();
    let count = after.keys().filter(differs).count();
    (count > 0).then(|| Change::new(false, format!("the templates changed, for {}", plural(count, "op"))))
}
