//! The files that stand beside the ops and say more about them.

use opgen_derive::Decode;
use opgen_syntax::Text;
use opgen_syntax::decode::{Attempt, Entries, Given};
use opgen_syntax::yaml::Node;

use super::{AllVersion, CppText, Versions};

/// Backward formulas, which torch_npu's build turns into autograd functions.
#[derive(Debug, Decode, Default)]
#[key(table = "`derivatives.yaml`")]
pub struct Derivatives {
    /// The torch versions, if not those of `op_plugin_functions.yaml`.
    pub all_version: Option<AllVersion>,
    /// The derivatives.
    #[key(default)]
    pub backward: Vec<Attempt<DerivativeEntry>>,
}

/// The gradients of one op, in the format of PyTorch's own `derivatives.yaml`.
#[derive(Debug, Decode)]
#[key(table = "a derivative")]
pub struct DerivativeEntry {
    /// The op's whole schema.
    pub name: Text,
    /// The versions in which the formulas hold, as in `[v2.1, newest]`.
    pub version: Versions,
    /// For each result, whether it has a gradient: a boolean, or a C++ condition. In a package, one may follow for
    /// each argument that the op writes and does not return.
    pub output_differentiability: Option<Given<Vec<CppText>>>,
    /// Formulas by autograd dispatch key, as in torchgen.
    pub dispatch: Option<Entries<Entries<Node>>>,
    /// The gradients of these tensor arguments, separated by commas, or `non_differentiable`. Under a
    /// result's name, its forward-mode formula.
    #[key(rest, name = "ARGUMENTS")]
    pub formulas: Entries<CppText>,
}

/// Ops that warn, once, when they are called.
#[derive(Debug, Decode, Default)]
#[key(table = "`deprecated.yaml`")]
pub struct Deprecated {
    /// The ops.
    #[key(default)]
    pub deprecated: Vec<Attempt<DeprecatedEntry>>,
}

/// One deprecated op.
#[derive(Debug, Decode)]
#[key(table = "a deprecation")]
pub struct DeprecatedEntry {
    /// The op's name, with its overload.
    pub name: Text,
    /// What to use instead.
    pub replace: Option<Text>,
}

/// Public C++ names for the functions in a checkout's `op_plugin/ops/atb`.
#[derive(Debug, Decode, Default)]
#[key(table = "`atb_ops.yaml`")]
pub struct AtbOps {
    /// The functions.
    #[key(default)]
    pub functions: Vec<Attempt<AtbEntry>>,
}

/// One ATB function.
#[derive(Debug, Decode)]
#[key(table = "an ATB function")]
pub struct AtbEntry {
    /// The public name, in `at_npu::native::atb`.
    pub cpp_name: Text,
    /// The function that it calls, in `atb`.
    pub impl_name: Text,
}

/// Named shape rules, which any expression can call.
#[derive(Debug, Decode, Default)]
#[key(table = "`rules.yaml`")]
pub struct Rules {
    /// The rules. Each can call those above it.
    #[key(default)]
    pub rules: Vec<Attempt<RuleEntry>>,
}

/// A function that opgen can translate.
#[derive(Debug, Decode)]
#[key(table = "a rule")]
pub struct RuleEntry {
    /// Its signature, as in `halved(Tensor x, int dim) -> int[]`. A parameter that may be given a
    /// tensor's size is a `SymInt`.
    pub rule: Text,
    /// Its value.
    pub is: CppText,
    /// The fork has a C++ helper of this name. Adapters go on calling it, and the rule is its twin for Meta.
    #[key(default)]
    pub has_helper: bool,
}
