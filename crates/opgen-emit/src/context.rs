//! What one run of the generator is given, and the ops as that run sees them.

use foldhash::HashMap;
use opgen_model::cann::Operator;
use opgen_model::{
    Authorship, Backend, Body, Derivative, Features, HandWritten, KernelLaunch, NoMeta, Op, Randomness, Soc,
    Spec, Target, Variant, Version, VersionSet,
};
use rayon::prelude::*;

use crate::cpp::{Names, Signature, Statement, Style, Value};
use crate::templates::Templates;

/// A spec, for one torch version and the hand-written code around it.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub spec: &'a Spec,
    pub torch: Version,
    pub features: &'a Features,
    pub hand_written: &'a HandWritten,
    pub templates: &'a Templates,
}

/// An op as it is in this run's torch version.
pub(crate) struct Selected<'a> {
    pub op: &'a Op,
    pub variant: &'a Variant,
    pub derivative: Option<&'a Derivative>,
    pub tags: Vec<&'a str>,
    /// The signature of its adapter, or of its hand-written body.
    pub signature: Signature,
    /// The stem of the names in opgen's own C++ for this op. No other op has it, and any suffix can follow it.
    pub stem: String,
}

impl<'a> Context<'a> {
    pub fn authorship(&self) -> Authorship<'a> {
        Authorship { spec: self.spec, features: self.features, hand_written: self.hand_written }
    }

    /// How many ops this torch version has.
    pub fn op_count(&self) -> usize {
        self.variants().count()
    }

    /// The SoCs that kernels are built for: the setting, or else those that the ops name.
    pub fn socs(&self) -> Vec<Soc> {
        let listed = self.spec.settings.socs();
        if !listed.is_empty() {
            return listed;
        }
        let named: Vec<Soc> = self
            .variants()
            .filter(|(_, variant)| {
                matches!(variant.body, Body::Kernel(_))
                    || variant.operator.is_some()
                    || variant.from_binding.is_some()
            })
            .flat_map(|(op, _)| if op.socs.is_empty() { &[Soc::DEFAULT] } else { &op.socs[..] })
            .copied()
            .collect();
        Soc::NAMED.iter().map(|(_, soc)| *soc).filter(|soc| named.contains(soc)).collect()
    }

    pub(crate) fn version(&self) -> VersionSet {
        self.spec.timeline.only(self.torch)
    }

    pub(crate) fn variants(&self) -> impl Iterator<Item = (&'a Op, &'a Variant)> {
        let (authorship, version) = (self.authorship(), self.version());
        self.spec.ops.iter().filter_map(move |op| Some((op, authorship.variant(op, version)?)))
    }

    pub(crate) fn select(&self) -> Vec<Selected<'a>> {
        let derivatives =
            self.spec.derivatives.iter().filter(|derivative| derivative.versions.meets(self.version()));
        let derivatives: HashMap<&str, &Derivative> =
            derivatives.map(|derivative| (&*derivative.schema.name, derivative)).collect();
        let (stems, randomness) = (Names::new([]), Randomness::new(self.authorship(), self.version()));
        let variants: Vec<_> =
            self.variants().map(|(op, variant)| (op, variant, stems.stem(&op.schema))).collect();
        let select = |(op, variant, stem): (&'a Op, _, _)| Selected {
            op,
            variant,
            derivative: derivatives.get(&*op.schema.name).copied(),
            tags: randomness.tags(op),
            signature: self.signature(op),
            stem,
        };
        variants.into_par_iter().map(select).collect()
    }

    pub(crate) fn signature(&self, op: &Op) -> Signature {
        let style = Style { const_mutable_tensors: op.const_mutable_tensors, ..Style::default() };
        let style = match self.spec.target {
            Target::Package(_) => Style { registered: true, symint: self.takes_symint(op), ..style },
            Target::Fork => Style {
                symint: self.takes_symint(op),
                list_refs: op.structured
                    || op.structured_delegate
                    || self.features.list_ref_ops.contains(&op.schema.base_name()),
                ..style
            },
        };
        Signature::new(op.function(self.spec.target.naming(), self.version()), &op.schema, style)
    }

    /// Whether the op's body takes a `c10::SymInt` where its schema has `SymInt`.
    pub(crate) fn takes_symint(&self, op: &Op) -> bool {
        self.spec.target.is_in_torch_npu() && op.symint.meets(self.version())
    }

    pub(crate) fn runs_on(&self, op: &Op, backend: Backend) -> bool {
        self.authorship().runs_on(op, backend, self.version())
    }

    pub(crate) fn no_meta<'o>(&self, selected: &Selected<'o>) -> Option<NoMeta> {
        self.authorship().no_meta(selected.op, selected.variant)
    }
}

impl<'a> Selected<'a> {
    pub fn is_random(&self) -> bool {
        self.tags.contains(&"nondeterministic_seeded")
    }

    pub fn has_adapter(&self) -> bool {
        self.variant.has_adapter()
    }

    pub fn is_from_binding(&self) -> bool {
        self.variant.from_binding.is_some()
    }

    pub fn body_function(&self) -> &str {
        self.op.body_function(self.variant, &self.signature.name)
    }

    /// What the caller of the op's body runs first. It refuses a chip that the op is not for, and runs the op's checks
    /// unless a generated adapter does.
    pub fn caller_statements(&self) -> Vec<Statement<'a>> {
        let require = (!self.op.socs.is_empty()).then(|| {
            let socs = Value::braces(self.op.socs.iter().map(|soc| Value::text(soc.name)));
            Statement::call("opgen::require_soc", [Value::text(self.op.schema.name.as_str()), socs])
        });
        let checks = if self.has_adapter() { Vec::new() } else { self.variant.recipe.check_steps() };
        require
            .into_iter()
            .chain(checks.into_iter().map(|step| Statement::of_step(step, Value::Meant)))
            .collect()
    }

    pub fn arguments(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        self.op.schema.arguments.iter().map(|argument| Value::variable(&argument.name))
    }

    pub fn operator(&self) -> Option<&'a Operator> {
        self.variant.operator.as_deref()
    }

    /// The operator that a graph has for a call. While the entry has gaps, its results are not known.
    pub fn converted_operator(&self) -> Option<&'a Operator> {
        self.operator().filter(|operator| !operator.has_gaps)
    }

    pub fn kernel(&self) -> Option<&'a KernelLaunch> {
        match &self.variant.body {
            Body::Kernel(launch) => Some(launch),
            _ => None,
        }
    }
}
