//! What the closing summary of `opgen test` says beyond the tests' own verdicts.

use opgen_model::cann::Operator;
use opgen_model::{Body, Op, Variant};
use opgen_project::Project;
use opgen_syntax::listed;
use opgen_syntax::schema::Argument;

/// Sentences for the closing summary, each with the ops that it holds for. If no op is `chosen`, all count.
pub struct Remarks<'a> {
    pub project: &'a Project,
    pub chosen: &'a [String],
}

impl Remarks<'_> {
    /// What the generated tests cannot check, because of what the entries lack.
    pub fn untested(&self) -> Vec<String> {
        let sentences = [
            self.about("an op with no `samples` has no generated test", |op| op.samples.is_empty()),
            self.about(
                "an op with no `reference` has nothing to compare its values and gradients with",
                |op| !op.samples.is_empty() && op.reference.is_none(),
            ),
            self.about("an op whose samples are all empty has no values to compare", |op| {
                !op.samples.is_empty() && op.samples.iter().all(|sample| sample.is_empty())
            }),
            self.about("an operator's own shape inference runs only in CANN's graphs", |op| {
                op.variants
                    .iter()
                    .filter_map(|variant| variant.operator.as_ref())
                    .any(|it| it.has_own_definition())
            }),
        ];
        sentences.into_iter().flatten().collect()
    }

    /// Where a pass on the host says less than one on a device.
    pub fn host_limits(&self) -> Vec<String> {
        let spec = &self.project.spec;
        let has_kernel = |variant: &Variant| {
            matches!(variant.body, Body::Kernel(_))
                || variant.operators().any(Operator::is_packaged)
                || variant.launched_sources().next().is_some()
        };
        let sentences = [
            self.about(
                "a device rounds otherwise, and may show faults that hardware.md says the host misses",
                |op| op.variants.iter().any(has_kernel),
            ),
            self.about(
                "a binding launches its kernels with bare pointers, so the host sees no access past a tensor's end",
                |op| op.variants.iter().any(|variant| variant.launched_sources().next().is_some()),
            ),
            self.about(
                "an entry that keeps op-plugin's text has the host's guards in torch_npu's build only if you give it `checks`",
                |op| {
                    let is_tested = !self.chosen.is_empty() || !op.samples.is_empty();
                    let writes = op.schema.arguments.iter().any(Argument::is_written);
                    let lacks_guards = |it: &Variant| op.has_parity(it, &spec.ops) && (writes || it.has_adapter());
                    spec.target.is_fork() && is_tested && op.variants.iter().any(lacks_guards)
                },
            ),
        ];
        sentences.into_iter().flatten().collect()
    }

    fn about(&self, reason: &str, holds: impl Fn(&Op) -> bool) -> Option<String> {
        let is_chosen =
            |op: &&Op| self.chosen.is_empty() || self.chosen.iter().any(|name| op.schema.is_called(name));
        let ops = self.project.custom_ops(self.project.torch).filter(is_chosen).filter(|op| holds(op));
        let names: Vec<&str> = ops.map(|op| op.schema.name.as_str()).collect();
        (!names.is_empty()).then(|| format!("{reason}\n  {}", listed(names)))
    }
}
