//! An op as `opgen show` has it, with the places of its hand-written parts.

use opgen_emit::{Excerpt, Overview};
use opgen_model::{Op, SpecFile};
use opgen_project::{PartKind, Parts};

use crate::spec::{Node, Role, Salvaged, Spec, Tree};
use crate::workspace::{Location, Locator};

pub struct Described {
    pub overview: Overview,
    pub excerpts: Vec<Excerpt>,
    pub parts: Vec<(PartKind, String, Location)>,
    /// Its entry has an error, so what is generated for the rest of it would mislead.
    pub is_cut: bool,
}

/// Returns the op that a value refers to, as in `structured_inherit: add.out`.
pub fn named_op(spec: &Spec<'_>, node: Node<'_>) -> Option<String> {
    match spec.role(node)? {
        Role::Op => Some(node.scalar()?.text.trim().to_owned()),
        Role::Schema => Some(spec.title(node.entry()?)?.name().to_owned()),
        _ => None,
    }
}

/// Finds the entries of `file` that are called `name`.
pub fn entries(spec: &Spec<'_>, file: SpecFile, name: &str) -> Vec<Location> {
    let Some(file) = spec.sibling(file) else { return Vec::new() };
    let tree = Tree::new(file.text());
    file.titles(&tree)
        .filter(|title| title.name() == name)
        .map(|title| file.location(title.name_range()))
        .collect()
}

impl Described {
    /// Describes the entry called `name` that starts `here`, or else the newest of that name. It uses the project's
    /// torch version, if the entry has that version.
    pub fn of(spec: &Spec<'_>, name: &str, here: Option<&Location>) -> Option<Self> {
        let Salvaged { mut project, mut sources, cut } = Salvaged::open(spec)?;
        let timeline = &project.spec.timeline;
        let mut locator = Locator::new(spec.workspace, &spec.folder, &sources);
        let mut rank = |op: &&Op| {
            let start = locator.locate(op.schema.name_at.0).range.start.line;
            let is_here = here.is_some_and(|here| here.range.start.line == start);
            (is_here, op.versions.meets(timeline.only(project.torch)), timeline.members(op.versions).last())
        };
        let called = project.spec.ops.iter().filter(|op| op.section.defines_ops() && op.schema.name == name);
        let op = called.max_by_key(&mut rank)?;
        if !op.versions.meets(timeline.only(project.torch)) {
            project.torch = timeline.members(op.versions).last()?;
        }

        let is_it = |other: &Op| std::ptr::eq(op, other);
        let (overview, excerpts) = opgen_emit::overview(&project.context(), is_it, true).ok()?.pop()?;
        let found = Parts::read(&spec.workspace.source(), &spec.folder, &project, &mut sources).ok()?;
        let mut locator = Locator::new(spec.workspace, &spec.folder, &sources);
        let parts = found.of(&overview, &sources).into_iter();
        let parts = parts.map(|part| (part.kind, part.name, locator.locate(part.span))).collect();
        Some(Self { overview, excerpts, parts, is_cut: cut.contains(name) })
    }
}
