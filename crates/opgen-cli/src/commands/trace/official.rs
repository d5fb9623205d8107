//! The official ops of a checkout, which are built from its files to take the place of the installed ones.

use opgen_model::{Op, Section, Version};
use opgen_project::trace::Known;
use opgen_project::{Error, Project, Result};
use opgen_syntax::plural;
use opgen_syntax::schema::{ATEN, Schema};

/// A build of more ops than this takes long enough that the user should hear of the quicker ways.
const MANY: usize = 100;

/// Each entry, with its schema under ATen's name.
pub(super) struct OfficialOps<'a>(Vec<(&'a Op, Schema)>);

impl<'a> OfficialOps<'a> {
    pub fn of(project: &'a Project, torch: Version) -> Self {
        let version = project.spec.timeline.only(torch);
        let ops = project.spec.ops.iter().filter(|op| {
            project.checkout.is_some() && op.section == Section::Official && op.versions.meets(version)
        });
        Self(ops.map(|op| (op, Schema { namespace: Some(ATEN.to_owned()), ..op.schema.clone() })).collect())
    }

    pub fn known(&self) -> impl Iterator<Item = Known<'_>> {
        self.0.iter().map(|(op, schema)| Known { name: &schema.name, schema, entry: Some(op) })
    }

    /// Takes the official ops out of `names`, and gives those of them that can be built. It fails if that leaves no op.
    pub fn take_from(&self, names: &mut Vec<String>) -> Result<Vec<String>> {
        let mut official: Vec<String> = names.extract_if(.., |name| self.find(name).is_some()).collect();
        let refusal =
            official.iter().find_map(|name| Some(format!("`{name}` is not built: {}", self.obstacle(name)?)));
        official.retain(|name| self.obstacle(name).is_none());
        if let Some(refusal) = refusal.filter(|_| names.is_empty() && official.is_empty()) {
            return Err(Error::Failed(refusal));
        }
        if official.len() > MANY {
            log::warn!(
                "the first build of {} takes a few seconds of CPU for each; --ops chooses fewer, and --installed needs no build",
                plural(official.len(), "official op")
            );
        }
        Ok(official)
    }

    /// Why the op of that name cannot be run from the checkout, if it cannot.
    pub fn obstacle(&self, name: &str) -> Option<String> {
        let op = self.find(name)?;
        let reasons = [
            (
                op.structured || op.structured_delegate,
                "it is `structured`, so ATen's own code sizes its results",
            ),
            (!op.has_dense_backend, "it is only for sparse tensors"),
        ];
        reasons.into_iter().find_map(|(holds, reason)| holds.then(|| reason.to_owned()))
    }

    fn find(&self, name: &str) -> Option<&'a Op> {
        self.0.iter().find(|(_, schema)| schema.name == name).map(|(op, _)| *op)
    }
}
