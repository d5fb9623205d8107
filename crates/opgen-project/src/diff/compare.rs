//! Pairs the ops of the two sides in each torch version, and groups what the versions share.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::mem;

use opgen_emit::{Context, Excerpt};
use opgen_model::{Model, Section, Version, VersionSet};
use opgen_syntax::plural;
use rayon::prelude::*;

use super::change::{Change, Review, Subject};
use super::files::{Difference, Explained};
use super::op::{self, VersionedOp};
use super::side::{Baseline, Side};
use super::sources::HandWritten;
use super::{code, files, kernel, others, package};
use crate::error::Result;
use crate::project::Project;

/// An op's name and section. One name can be both an official and a custom op.
pub(super) type Key = (String, &'static str);
pub(super) type Code = HashMap<Key, Vec<Excerpt>>;

pub fn review(old: Side<'_>, mut new: Side<'_>) -> Result<Review> {
    let is_sound = old.project.is_some();
    let mut sources = HandWritten { old: old.texts(is_sound)?, new: new.texts(is_sound)? };
    let mut notes = others::add([&old, &new], &mut sources);
    let mut old = old.into_baseline()?;
    let Some(project) = &mut new.project else { return Err(new.refusal()) };
    project.spec.sort();
    let project = &*project;
    notes.extend(kernel::outside_files(&project.spec));
    let mut whole = Subject { changes: package::changes(old.spec(), &project.spec), ..Subject::default() };
    let timeline = project.spec.timeline.clone();
    if old.spec().target.kind() != project.spec.target.kind() {
        notes.push("Two targets have no op in common, so none is compared.".to_owned());
        return Ok(Review { timeline, notes, subjects: vec![whole], files: Subject::default() });
    }
    match &mut old {
        Baseline::Sound(old) => {
            // With the new names, a renamed package does not show in every op's code.
            old.spec.rename_as(&project.spec);
            old.spec.sort();
            whole.changes.extend(package::checked_changes(old, project));
            whole
                .changes
                .extend(package::detected_flavor(old, project).filter(|_| are_in_forks(old, project)));
            whole.changes.extend(template_change(old, project));
        }
        Baseline::Refused { note, .. } => notes.push(note.clone()),
    }
    whole.absorb(sources.compare(), VersionSet::default());

    let in_versions: opgen_emit::Result<Vec<_>> =
        timeline.versions().par_iter().map(|&torch| in_version(&old, project, &sources, torch)).collect();
    let in_versions = new.report.take(in_versions).ok_or_else(|| new.refusal())?;
    let (mut ops, mut files) = (BTreeMap::<String, Subject>::new(), Vec::new());
    for (&torch, found) in timeline.versions().iter().zip(in_versions) {
        files.push((timeline.only(torch), found.files));
        notes.extend(found.note.filter(|note| !notes.contains(note)));
        for (name, found) in found.ops {
            ops.entry(name).or_default().absorb(found, timeline.only(torch));
        }
    }

    let mut files = files::unexplained(files);
    // With nothing else to account for them, the files are the change.
    if whole.changes.is_empty() && ops.is_empty() {
        whole = mem::take(&mut files);
    }
    let ops = ops.into_iter().map(|(name, subject)| Subject { op: Some(name), ..subject });
    let mut subjects: Vec<_> =
        [whole].into_iter().chain(ops).filter(|subject| !subject.changes.is_empty()).collect();
    subjects.iter_mut().for_each(|subject| subject.changes.sort_by_key(|change| !change.breaking));
    subjects.sort_by_key(|subject| !subject.is_breaking());
    Ok(Review { timeline, notes, subjects, files })
}

/// What differs in one torch version.
#[derive(Default)]
struct Found {
    ops: Vec<(String, Subject)>,
    files: Vec<Difference>,
    /// Why the files were not compared.
    note: Option<String>,
}

/// A new version is compared with the one before it, which shows the ops that it lacks. It has no callers yet, so
/// nothing in it is breaking.
fn in_version(
    old: &Baseline,
    new: &Project,
    sources: &HandWritten,
    torch: Version,
) -> opgen_emit::Result<Found> {
    let Some(&old_torch) = old.spec().timeline.versions().iter().rfind(|&&version| version <= torch) else {
        return Ok(Found::default());
    };
    let (before, after) = (ops_in(old.spec(), old_torch), ops_in(&new.spec, torch));
    let is_sound = matches!(old, Baseline::Sound(_));
    let contexts = match old {
        Baseline::Sound(old) => Some((old_context(old, new, old_torch), Context { torch, ..new.context() })),
        Baseline::Refused { .. } => None,
    };
    let (old_code, new_code) = match &contexts {
        Some((old, new)) => (generate(old)?, generate(new)?),
        None => (Code::new(), Code::new()),
    };

    let (mut found, mut explained) = (Found::default(), Explained::default());
    for key @ (name, section) in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
        let [was, is] = [&old_code, &new_code].map(|code| code.get(key).map_or(&[][..], Vec::as_slice));
        let (patches, of_code) = code::compare(was, is);
        let mut changes = match (before.get(key), after.get(key)) {
            (Some(was), Some(is)) => {
                let deprecation = op::deprecation(was.op, is.op).filter(|_| is_sound);
                let of_kernel = kernel::changes(was, is, sources).into_iter().filter(|_| is_sound);
                op::changes(was, is).into_iter().chain(deprecation).chain(of_code).chain(of_kernel).collect()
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
            explained.add(was, is);
            found.ops.push((name.clone(), Subject { op: None, changes, patches }));
        }
    }
    if let Some((old, new)) = contexts.filter(|_| old_torch == torch) {
        let after = opgen_emit::files(&new)?;
        match opgen_emit::files(&old) {
            Ok(before) => found.files = files::compare(&before, &after, &explained, sources, torch),
            Err(fault) => {
                let why = fault.message.replace(char::is_control, " ");
                found.note =
                    Some(format!("The old side's files cannot be generated, and are not compared: {why}."));
            }
        }
    }
    Ok(found)
}

/// The flavor and the templates touch every op alike, so they are compared by themselves, and the old side is
/// generated with the new ones. A fork's specs that were copied out of it also get the other side's hand-written code.
fn old_context<'a>(old: &'a Project, new: &'a Project, torch: Version) -> Context<'a> {
    let has_own_code = !new.spec.target.is_fork() || are_in_forks(old, new);
    let hand_written = if has_own_code { old } else { new }.context().hand_written;
    Context { spec: &old.spec, torch, hand_written, ..new.context() }
}

fn are_in_forks(old: &Project, new: &Project) -> bool {
    old.checkout.is_some() && new.checkout.is_some()
}

pub(super) fn ops_in(spec: &Model, torch: Version) -> HashMap<Key, VersionedOp<'_>> {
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
            ((op.schema.name.clone(), op.section.name()), VersionedOp { spec, op, version, is_public })
        })
        .collect()
}

pub(super) fn generate(context: &Context<'_>) -> opgen_emit::Result<Code> {
    let ops = opgen_emit::overview(context, |_| true, true)?.into_iter();
    Ok(ops.map(|(op, excerpts)| ((op.name, op.section), excerpts)).collect())
}

/// Templates touch every op alike, so the ops are counted and not listed.
fn template_change(old: &Project, new: &Project) -> Option<Change> {
    old.spec.settings.templates.as_ref().or(new.spec.settings.templates.as_ref())?;
    let after = generate(&new.context()).ok()?;
    let before = generate(&Context { templates: old.context().templates, ..new.context() }).ok()?;
    let differs = |key: &&Key| !code::compare(&before[*key], &after[*key]).0.is_empty();
    let count = after.keys().filter(differs).count();
    (count > 0).then(|| Change::new(false, format!("the templates changed, for {}", plural(count, "op"))))
}
