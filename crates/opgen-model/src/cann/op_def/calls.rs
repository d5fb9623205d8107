//! Sorts the calls of an `OpDef` by what they are made on. A call that is in no table here is reported.

use opgen_scan::kernel::{Argument, Call, Chain, OpDef, Unread};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text};

use super::{attribute_kind, unreadable};
use crate::Soc;

/// The calls on an operand that opgen reads.
const OF_OPERAND: [&str; 6] = ["ParamType", "DataType", "DataTypeList", "Format", "FormatList", "Follow"];

// opgen can ignore these, since the `OpDef` is built as it is and they still reach CANN. They are for graphs, for the
// kernel's build or for people, and change neither aclnn's arguments nor what the kernel is given. The adapter does
// what `AutoContiguous` asks for.
#[rustfmt::skip]
const IDLE_ON_OPERAND: [&str; 6] = [
    "AutoContiguous", "Comment", "DataTypeForBinQuery", "FormatForBinQuery", "UnknownShapeFormat",
    "UnknownShapeFormatList",
];
#[rustfmt::skip]
const IDLE_ON_DEFINITION: [&str; 6] = [
    "Comment", "EnableFallBack", "FormatMatchMode", "SetInferDataType", "SetInferShape", "SetInferShapeRange",
];
/// The host's `OpDef` acts on the first two itself.
#[rustfmt::skip]
const IDLE_ON_CORE: [&str; 7] = [
    "LaunchWithZeroEleOutputTensors", "SetTiling", "SetCheckSupport", "SetOpSelectFormat", "SetOpSpecInfo",
    "SetOpSupportInfo", "SetParamGeneralize",
];
#[rustfmt::skip]
const IDLE_ON_CONFIG: [&str; 6] = [
    "DynamicCompileStaticFlag", "DynamicFormatFlag", "DynamicRankSupportFlag", "DynamicShapeSupportFlag",
    "NeedCheckSupportFlag", "PrecisionReduceFlag",
];
#[rustfmt::skip]
const IDLE_SETTINGS: [&str; 7] = [
    "aclnnSupport.value", "coreType.value", "enableVectorCore.flag", "jitCompile.flag",
    "multiKernelSupportDynamicGraph.value", "prebuildPattern.value", "softsync.flag",
];
const IDLE_ON_MC2: [&str; 2] = ["HcclGroup", "HcclServerType"];

#[derive(Default)]
pub(super) struct Calls<'a> {
    pub inputs: Vec<Declared<'a>>,
    pub outputs: Vec<Declared<'a>>,
    pub attributes: Vec<Declared<'a>>,
    /// It is empty unless the name of every SoC can be read.
    pub socs: Vec<Soc>,
    pub kernel_file: Option<Text>,
}

/// An operand or an attribute, with the calls of every statement that names it.
pub(super) struct Declared<'a> {
    pub name: Text,
    pub calls: Vec<&'a Call>,
}

impl<'a> Calls<'a> {
    pub fn sort(definition: &'a OpDef, soc: Soc, report: &mut Diagnostics) -> Self {
        report.extend(definition.unread.iter().map(unread));
        report.extend(definition.undecided.iter().map(undecided));
        report.extend(definition.assumed.iter().map(assumed));
        let (mut sorted, mut configs) = (Self::default(), Vec::new());
        for chain in &definition.chains {
            let [first, rest @ ..] = after(&IDLE_ON_DEFINITION, chain) else { continue };
            match first.method.as_str() {
                "Input" | "Output" | "Attr" => sorted.declare(first, rest, report),
                "AICore" => {
                    let (added, others): (Vec<_>, Vec<_>) =
                        rest.iter().partition(|call| *call.method == *"AddConfig");
                    configs.extend(added);
                    report.extend(
                        others.into_iter().filter(|call| !is_among(&IDLE_ON_CORE, call)).map(unknown),
                    );
                }
                "MC2" => report.extend(after(&IDLE_ON_MC2, rest).first().map(unknown)),
                _ => report.push(unknown(first)),
            }
        }
        sorted.configure(&configs, soc, report);
        sorted
    }

    fn declare(&mut self, first: &'a Call, rest: &'a [Call], report: &mut Diagnostics) {
        let [Argument::Quoted(name)] = &first.arguments[..] else {
            return report.push(unreadable(first, "a name in quotes"));
        };
        for call in rest {
            let refused = |why: String| {
                Diagnostic::new(
                    Code::InvalidOperator,
                    call.method.span(),
                    format!("with `{}`, {why}", call.method),
                )
                .help("build this operator in its own project, and call it with `gen_opapi`")
            };
            match (first.method.as_str(), call.method.as_str()) {
                ("Attr", "AttrType" | "Comment")
                | ("Attr" | "Input", "Version")
                | ("Input", "ValueDepend")
                | ("Output", "InitValue") => {}
                ("Attr", method) if attribute_kind(method).is_some() => {}
                ("Attr", _) => report.push(unknown(call)),
                // aclnn ignores this call on an output.
                (_, "IgnoreContiguous") => {}
                (_, "Scalar" | "ScalarList") => {
                    return report.push(refused(format!("aclnn does not take `{name}` as a tensor")));
                }
                (_, "OutputShapeDependOnCompute") => {
                    return report.push(refused(format!("only the kernel knows the size of `{name}`")));
                }
                _ if is_among(&OF_OPERAND, call) || is_among(&IDLE_ON_OPERAND, call) => {}
                _ => report.push(unknown(call)),
            }
        }
        let all = match first.method.as_str() {
            "Input" => &mut self.inputs,
            "Output" => &mut self.outputs,
            _ => &mut self.attributes,
        };
        match all.iter_mut().find(|known| *known.name == **name) {
            Some(known) => known.calls.extend(rest),
            None => all.push(Declared { name: name.clone(), calls: rest.iter().collect() }),
        }
    }

    /// `configs` are the calls of `AddConfig`. Only the one for `soc` is applied.
    fn configure(&mut self, configs: &[&'a Call], soc: Soc, report: &mut Diagnostics) {
        let (mut names, mut own) = (Vec::new(), None);
        for &call in configs {
            match &call.arguments[..] {
                [Argument::Quoted(name), config @ ..] => {
                    names.push(name.as_str());
                    own = if **name == *soc.name { config.first().map(|config| (call, config)) } else { own };
                }
                _ => {
                    let message = "opgen cannot tell which SoC this is, so it does not hold the entry to the `OpDef`'s SoCs";
                    let help = "if the name is a macro of the project's build, add it to `defines`";
                    report.push(Diagnostic::new(Code::LeftOut, call.method.span(), message).help(help));
                }
            }
        }
        if names.len() == configs.len() {
            self.socs = Soc::all().filter(|soc| names.contains(&soc.name)).collect();
            if let Some(first) = configs.first().filter(|_| self.socs.is_empty()) {
                let message = "this operator is for no SoC that opgen builds for";
                report.push(Diagnostic::new(Code::InvalidOperator, first.method.span(), message));
            }
        }
        match own {
            Some((_, Argument::Config(chains))) => self.apply(chains, report),
            Some((call, _)) => {
                report.push(unreadable(call, "an `OpAICoreConfig` whose every statement it can read"))
            }
            None => {}
        }
    }

    fn apply(&mut self, config: &'a [Chain], report: &mut Diagnostics) {
        let mut changes = Self::default();
        for mut chain in config.iter().map(Vec::as_slice) {
            while let [call, rest @ ..] = after(&IDLE_ON_CONFIG, chain) {
                chain = rest;
                match (call.method.as_str(), &call.arguments[..]) {
                    ("Input" | "Output", _) => changes.declare(call, std::mem::take(&mut chain), report),
                    ("ExtendCfgInfo", [Argument::Quoted(key), _])
                        if IDLE_SETTINGS.contains(&key.as_str()) => {}
                    ("ExtendCfgInfo", [Argument::Quoted(key), Argument::Quoted(file)])
                        if **key == *"opFile.value" =>
                    {
                        self.kernel_file = Some(file.clone());
                    }
                    _ => report.push(unknown(call)),
                }
            }
        }
        for (all, changed) in [(&mut self.inputs, changes.inputs), (&mut self.outputs, changes.outputs)] {
            for change in changed {
                match all.iter_mut().find(|known| *known.name == *change.name) {
                    Some(known) => {
                        // CANN takes the count from the config even where that does not give one.
                        known.calls.retain(|call| *call.method != *"ParamType");
                        known.calls.extend(change.calls);
                    }
                    None => {
                        let message = format!("only this SoC has the operand `{}`", change.name);
                        report.push(Diagnostic::new(Code::InvalidOperator, change.name.span(), message));
                    }
                }
            }
        }
    }
}

fn is_among(methods: &[&str], call: &Call) -> bool {
    methods.contains(&call.method.as_str())
}

/// Skips the calls of `methods` at the start of a chain. Each of those returns what it is called on.
fn after<'c>(methods: &[&str], chain: &'c [Call]) -> &'c [Call] {
    &chain[chain.iter().take_while(|call| is_among(methods, call)).count()..]
}

fn unknown(call: &Call) -> Diagnostic {
    let message = format!("opgen does not know what this `{}` does", call.method);
    Diagnostic::new(Code::LeftOut, call.method.span(), message)
        .help("a device build has it, but the entry and the host take no account of it")
}

fn undecided(place: &Span) -> Diagnostic {
    let message = "the `OpDef` depends on a condition that only its compiler can decide";
    Diagnostic::new(Code::InvalidOperator, *place, message).help(
        "opgen lacks CANN's and the system's headers; give the macro a value in `defines`, or keep only the arm that holds",
    )
}

fn assumed(place: &Span) -> Diagnostic {
    let message = "the `OpDef` depends on a macro that opgen finds nowhere, and takes to be undefined";
    Diagnostic::new(Code::LeftOut, *place, message).help(
        "if a header of CANN's or the project's build defines it, add it to `defines`; if not, `#undef` it or allow this code",
    )
}

fn unread(statement: &Unread) -> Diagnostic {
    let (code, message) = match statement.reaches_definition {
        true => (Code::InvalidOperator, "opgen cannot follow this, and it may change the `OpDef`"),
        false => (Code::LeftOut, "opgen cannot follow this statement of the `OpDef`"),
    };
    Diagnostic::new(code, statement.span, message)
        .help("it reads one constructor of plain calls and declarations, with no branch or loop")
}
