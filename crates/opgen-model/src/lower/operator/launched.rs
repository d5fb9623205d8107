//! An operator that a binding launches. It has no entry, so its `OpDef` says all.

use opgen_syntax::decode::{Entries, Given};
use opgen_syntax::{Code, Diagnostic, Diagnostics, every, listed};

use super::sources;
use crate::cann::prototype::{self, Prototype};
use crate::cann::{Attribute, Language, Operand, Operator};
use crate::lower::KernelSources;
use crate::spec::binding::LaunchedKeys;
use crate::spec::operator::GenOperator;
use crate::{KernelFault, Soc};

/// Reads each operator of a folder that is for one of the op's SoCs.
pub(in crate::lower) fn read(
    keys: &LaunchedKeys,
    socs: &[Soc],
    kernels: &KernelSources,
    report: &mut Diagnostics,
) -> Option<Vec<Operator>> {
    let (reading, socs) = (kernels.of_launched_folder(keys, socs, report)?, kernels.socs_of(socs));
    let is_wanted = |it: &Prototype| it.socs.is_empty() || it.socs.iter().any(|soc| socs.contains(soc));
    let mut prototypes = reading.prototypes(&socs, report)?;
    prototypes.retain(is_wanted);
    if prototypes.is_empty() {
        let message =
            format!("`{}` has no operator for {}", keys.source, listed(socs.iter().map(|soc| soc.name)));
        report.push(Diagnostic::new(Code::LeftOut, keys.source.span(), message));
    }
    let operator = |prototype: Prototype| {
        let entry = entry_for(&prototype, keys);
        let own =
            socs.iter().copied().filter(|soc| prototype.socs.is_empty() || prototype.socs.contains(soc));
        let (own, mut operator) = (own.collect(), of_prototype(&prototype, sources::folder(&entry, report)?));
        operator.accepted = KernelFault::accepted(keys.accept.as_ref());
        operator.sources = sources::read(&operator, &entry, reading, own, report)?;
        Some(operator)
    };
    every(prototypes.into_iter().map(operator))
}

/// The keys that an entry for the operator would have about its sources.
fn entry_for(prototype: &Prototype, keys: &LaunchedKeys) -> GenOperator {
    GenOperator {
        op_type: prototype.op_type.clone(),
        supports: Given { value: Entries::default(), span: keys.source.span() },
        attributes: Entries::default(),
        strided: None,
        language: Language::AscendC,
        source: Some(keys.source.clone()),
        shared_sources: keys.shared_sources.clone(),
        tiling: None,
        includes: None,
        defines: Default::default(),
        flags: Default::default(),
        accept: None,
        framework: None,
        origin_type: None,
        new_params: Entries::default(),
        outputs: Entries::default(),
    }
}

fn of_prototype(prototype: &Prototype, folder: String) -> Operator {
    let operand = |it: &prototype::Operand| Operand {
        name: it.name.to_string(),
        variable: it.name.to_string(),
        count: it.count,
        support: it.support.clone(),
        is_strided: it.is_strided,
        list: it.list,
    };
    let attribute = |it: &prototype::Attribute| Attribute {
        name: it.name.to_string(),
        variable: it.name.to_string(),
        kind: it.kind,
        is_required: it.is_required,
        default: it.default.clone(),
    };
    Operator {
        op_type: prototype.op_type.to_string(),
        language: Language::AscendC,
        origin: None,
        accepted: Vec::new(),
        inputs: prototype.inputs.iter().map(operand).collect(),
        attributes: prototype.attributes.iter().map(attribute).collect(),
        outputs: prototype.outputs.iter().map(operand).collect(),
        folder,
        sources: Vec::new(),
        has_gaps: false,
        is_launched_by_binding: true,
    }
}
