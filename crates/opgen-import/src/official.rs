//! Entries for torch's own ops.

use opgen_model::cann::GAP;
use opgen_model::{Spec, Version};
use opgen_syntax::yaml;

use crate::ImportedOp;

/// Some overloads, as one torch has them.
pub struct Official {
    pub torch: Version,
    /// Each one's name and schema.
    pub overloads: Vec<(String, String)>,
}

impl Official {
    /// Only that torch is known to have these schemas, so the entries leave out the versions before it.
    pub(crate) fn entries(&self, spec: Option<&Spec>) -> Vec<ImportedOp> {
        let has = |name: &str, spec: &Spec| {
            let later = spec.timeline.select(|version| version >= self.torch);
            spec.ops.iter().any(|op| op.schema.name == name && op.versions.meets(later))
        };
        let entry = |(name, func): &(String, String)| ImportedOp {
            name: name.clone(),
            text: format!(
                "- func: {}\n  op_api: [{}, newest]\n  # {GAP}: add `gen_opapi`, or write the body.\n",
                yaml::scalar(func),
                self.torch.tag()
            ),
            is_known: spec.is_some_and(|spec| has(name, spec)),
            ..ImportedOp::default()
        };
        self.overloads.iter().map(entry).collect()
    }
}
