//! What a directly launched kernel needs on a device and may not say: its type, and where CANN's workspace is.
//! The build adds both to its copy of the source, which the host compiles too.

use std::collections::HashMap;

use opgen_scan::kernel::Kernel;
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text};

use crate::lower::sources::{Reading, Unit};
use crate::{Amendment, KernelCall, KernelValue, Memory};

/// Only code for a cube core has these names.
#[rustfmt::skip]
const CUBE_WORDS: [&str; 26] = [
    "__cube__", "Mmad", "MmadParams", "MatmulType", "MatmulImpl", "REGIST_MATMUL_OBJ", "Fixpipe", "FixpipeParamsV220",
    "LoadData2DParams", "LoadData2dParams", "LoadData2DParamsV2", "LoadData3DParamsV2", "BroadCastVecToMM", "__cbuf__",
    "__ca__", "__cb__", "__cc__", "ffts_cross_core_sync", "wait_flag_dev", "Catlass", "ConvType", "CO1",
    "KERNEL_TYPE_AIC_ONLY", "KERNEL_TYPE_MIX_AIC_1_0", "KERNEL_TYPE_MIX_AIC_1_1", "KERNEL_TYPE_MIX_AIC_1_2",
];

/// The vector cores alone, with the hardware's barrier set up.
const WITH_BARRIER: &str = "__mix__(0, 1)";

/// A token, and the text that takes its place.
type Edit<'a> = (&'a Text, String);

#[derive(Default)]
pub(super) struct Amended {
    pub amendments: Vec<Amendment>,
    pub has_open_type: bool,
}

pub(super) fn read(reading: &Reading, calls: &[KernelCall], report: &mut Diagnostics) -> Amended {
    let names_cube = reading.compilation.files.iter().any(|file| file.code.names_any(&CUBE_WORDS));
    let has_barrier = reading.units.iter().any(|unit| unit.declarations.has_hardware_barrier);
    let mut amended = Amended::default();
    let mut by_place: HashMap<Span, Vec<&Kernel>> = HashMap::new();
    for kernel in reading.units.iter().flat_map(|unit| unit.declarations.kernels.iter()) {
        let setup = &kernel.setup;
        for token in setup.types.iter().chain([&setup.returns, &setup.brace]) {
            by_place.entry(token.span()).or_default().push(kernel);
        }
    }
    // A macro may produce a token for several kernels, and the edit then has to suit them all.
    let mut amend = |(token, text): Edit<'_>, suits: &dyn Fn(&Kernel) -> bool| {
        let suits_all = by_place.get(&token.span()).into_iter().flatten().all(|other| suits(other));
        amended.amendments.push(reading.compilation.amendment(token, text).filter(|_| suits_all)?);
        Some(())
    };
    for (unit, call) in reading.units.iter().flat_map(|unit| calls.iter().map(move |call| (unit, call))) {
        let name = call.kernel.split('<').next().unwrap_or_default();
        let Some(kernel) = unit.declarations.kernels.named(name).find(|it| it.namespace == call.namespace)
        else {
            continue;
        };
        let unsaid = |what: &str, help: String| {
            let message = format!("`{name}` does not {what}, and opgen finds no place in it to do so");
            Diagnostic::new(Code::KernelSource, kernel.span, message).help(help)
        };
        if kernel.setup.types.is_empty() && names_cube {
            amended.has_open_type = true;
        } else if !is_left_to_bisheng(kernel, unit, has_barrier) {
            for edit in type_edits(kernel, has_barrier) {
                let suits = |other: &Kernel| type_edits(other, has_barrier).contains(&edit);
                if amend(edit.clone(), &suits).is_none() {
                    let attribute = if has_barrier { WITH_BARRIER } else { "__vector__" };
                    report.push(unsaid("name the type that it needs", format!("mark it `{attribute}`")));
                }
            }
        }
        if let Some(parameter) = workspace_parameter(kernel, call).filter(|_| unit.has_system_workspace) {
            let statement = format!("AscendC::SetSysWorkspaceForce((GM_ADDR){parameter});");
            let suits =
                |other: &Kernel| other.parameters.iter().any(|it| it.name.as_deref() == Some(parameter));
            if amend((&kernel.setup.brace, format!("{{ {statement}")), &suits).is_none() {
                report.push(unsaid(
                    "set the workspace of `GetUserWorkspace`",
                    format!("start it with `{statement}`"),
                ));
            }
        }
    }
    amended
}

/// On an A2 or an A3, bisheng infers the type of a file's only kernel. It also sees the headers that opgen does not.
fn is_left_to_bisheng(kernel: &Kernel, unit: &Unit, has_barrier: bool) -> bool {
    let is_inferred = unit.declarations.kernels.len() == 1 && unit.soc.arch == Some(2201);
    is_inferred && kernel.setup.types.is_empty() && !has_barrier && unit.absent_headers().next().is_some()
}

/// With no type, a kernel gets a cube core and two vector cores for each block, and `GetBlockIdx` counts twice as far.
/// And a device sets up the hardware's barrier only for a mixed type.
fn type_edits(kernel: &Kernel, has_barrier: bool) -> Vec<Edit<'_>> {
    let setup = &kernel.setup;
    if setup.types.is_empty() {
        let attribute = if has_barrier { WITH_BARRIER } else { "__vector__" };
        return vec![(&setup.returns, format!("{attribute} {}", setup.returns))];
    }
    let mixed = |token: &Text| match token.as_str() {
        "__vector__" => Some(WITH_BARRIER.to_owned()),
        "aiv" => Some("core_ratio(0, 1)".to_owned()),
        "KERNEL_TYPE_AIV_ONLY" => Some("KERNEL_TYPE_MIX_AIV_1_0".to_owned()),
        _ => None,
    };
    setup.types.iter().filter(|_| has_barrier).filter_map(|token| Some((token, mixed(token)?))).collect()
}

/// `GetUserWorkspace` ignores its argument, and some releases of CANN also lose that of `SetSysWorkspace`.
fn workspace_parameter<'k>(kernel: &'k Kernel, call: &KernelCall) -> Option<&'k str> {
    // With this attribute, bisheng's own code takes charge of the parameter.
    if kernel.parameters.iter().any(|it| it.ty.iter().any(|word| word == "__kfc_workspace__")) {
        return None;
    }
    let pointers = || {
        kernel.parameters.iter().zip(&call.arguments).filter_map(|(parameter, argument)| {
            match &argument.value {
                KernelValue::Pointer { memory, .. } => Some((parameter.name.as_deref()?, memory)),
                _ => None,
            }
        })
    };
    let named = |wanted: &Option<String>| pointers().find(|(name, _)| Some(*name) == wanted.as_deref());
    let allocated = || pointers().find(|(_, memory)| matches!(memory, Memory::Workspace));
    let found = named(&kernel.setup.sets_workspace)
        .or_else(allocated)
        .or_else(|| named(&kernel.setup.asks_workspace));
    found.map(|(name, _)| name)
}

#[test]
fn what_the_host_refuses_as_cube_code_is_never_marked_as_vector_code() {
    let header = include_str!("../../../../../runtime/emulator/ascendc/opgen_unsupported.h");
    let refused =
        header.lines().filter_map(|line| line.strip_prefix("#define ")?.strip_suffix(" OPGEN_CUBE"));
    let missing: Vec<&str> = refused.filter(|word| !CUBE_WORDS.contains(word)).collect();
    // `__mix__` names its kernel's type.
    assert_eq!(missing, ["OPGEN_MIX_1"]);
}
