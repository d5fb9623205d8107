//! `op_plugin_functions.yaml`.

use opgen_derive::Decode;
use opgen_syntax::Text;
use opgen_syntax::decode::{Attempt, Entries, Given, OneOrMany};
use opgen_syntax::yaml::Node;

use super::binding::FromBinding;
use super::body::{Check, GenOpapi, Meta};
use super::kernel::GenKernel;
use super::operator::GenOperator;
use super::{AllVersion, Versions};
use crate::Soc;

/// The ops. This is the only file that a spec folder needs.
#[derive(Debug, Decode, Default)]
#[key(table = "`op_plugin_functions.yaml`")]
pub struct Functions {
    /// The torch versions that the specs serve, oldest first, as in `[v2.6, v2.7]`.
    #[key(required)]
    pub all_version: Option<AllVersion>,
    /// NPU implementations of PyTorch's own ops.
    #[key(default)]
    pub official: Vec<Attempt<OpEntry>>,
    /// New ops, in `torch.ops.npu`.
    #[key(default)]
    pub custom: Vec<Attempt<OpEntry>>,
    /// Ops of the other sections whose C++ takes `c10::SymInt` where the schema has `SymInt`.
    #[key(default)]
    pub symint: Vec<Attempt<OpEntry>>,
    /// Implementations for quantized tensors, from torch 2.2.
    #[key(default)]
    pub quant: Vec<Attempt<OpEntry>>,
    /// Official ops whose NPU implementation takes care of autograd itself.
    #[key(default)]
    pub autograd: Vec<Attempt<OpEntry>>,
    /// For torch before 2.1; ignored.
    pub tocpu: Option<Node>,
    /// For torch before 2.1; ignored.
    pub unsupported: Option<Node>,
}

impl Functions {
    /// The sections come in the order of [`Section::ALL`](crate::Section::ALL).
    pub(crate) fn sections(&self) -> [&[Attempt<OpEntry>]; 5] {
        [&self.official, &self.custom, &self.symint, &self.quant, &self.autograd]
    }
}

/// One op, in some versions. Keys that are passed on go to the per-version YAML as they are.
#[derive(Debug, Decode)]
#[key(table = "an op's entry")]
pub struct OpEntry {
    /// The schema, as in `npu_scale(Tensor x, float factor=1.0) -> Tensor`.
    pub func: Text,
    /// Where the op has an aclnn implementation, in `namespace op_api`.
    pub op_api: Option<Versions>,
    /// Where it has a graph-compiled implementation, in `namespace acl_op`.
    pub acl_op: Option<Versions>,
    /// Where it has an implementation for sparse tensors, in `namespace sparse`.
    pub sparse: Option<Versions>,
    /// Where DVM can fuse it, through `namespace lazy_fusion`.
    pub dvm: Option<Versions>,
    /// Where its aclnn implementation accepts the NPU's internal formats, such as NZ.
    pub internal_format_opapi: Option<Versions>,
    /// Where it is public, as `torch_npu.NAME`.
    pub exposed: Option<Versions>,
    /// Generates the adapter, and the Meta function of a custom op.
    pub gen_opapi: Option<Attempt<GenOpapi>>,
    /// As `gen_opapi`, for an Ascend C kernel that is launched directly.
    pub gen_kernel: Option<Attempt<GenKernel>>,
    /// As `gen_opapi`, for a CANN operator of your own, whose project is generated too.
    pub gen_operator: Option<Attempt<GenOperator>>,
    /// In an extension, the op's body and Meta are those that the `binding` registers.
    pub from_binding: Option<Attempt<FromBinding>>,
    /// The only SoCs on which the op runs. On any other chip it raises an error.
    pub soc: Option<Given<OneOrMany<Soc>>>,
    /// Generates the Meta function of an op whose body is hand-written, or whose outputs opgen cannot derive.
    pub meta: Option<Attempt<Meta>>,
    /// Conditions on the arguments, which the C++ and the Meta function both enforce.
    pub checks: Option<Given<Vec<Check>>>,
    /// The prose of the docstring.
    pub doc: Option<Box<Doc>>,
    /// Python that computes the op on CPU tensors: an expression, or statements that end in `return`.
    pub reference: Option<Text>,
    /// Calls for the generated tests. Each gives arguments by name; a tensor is `float16[8, 2048]`.
    #[key(default)]
    pub samples: Vec<Given<Entries<Node>>>,
    /// In an extension, further names under which the op is registered.
    pub bind: Option<OneOrMany<Bind>>,
    /// In an extension, how `torch.autocast` treats the op: one of PyTorch's policies.
    pub autocast: Option<Given<Autocast>>,
    /// The C++ function that implements the op, if it is not named after it.
    #[key(forwarded)]
    pub impl_name: Option<Text>,
    /// torch's own structured kernel sizes the outputs, so `gen_opapi` describes none.
    #[key(default, forwarded)]
    pub structured: bool,
    /// The structured out op that implements this one.
    #[key(forwarded)]
    pub structured_delegate: Option<Text>,
    /// Written tensors are passed as `const at::Tensor&`.
    #[key(default, forwarded)]
    pub use_const_ref_for_mutable_tensors: bool,
    /// torch's tags, such as `pointwise`. An op that draws random numbers gets `nondeterministic_seeded` by itself.
    #[key(forwarded)]
    pub tags: Option<OneOrMany<Text>>,
    /// C++ functions for further dispatch keys.
    #[key(forwarded)]
    pub dispatch: Option<Entries<Text>>,
    /// `NoCheck` lets the op's tensors be on different devices, such as some on the CPU.
    #[key(forwarded)]
    pub device_check: Option<DeviceCheck>,
    /// As in torchgen.
    #[key(forwarded)]
    pub device_guard: Option<bool>,
    /// As in torchgen.
    #[key(forwarded)]
    pub structured_inherits: Option<Text>,
    /// As in torchgen.
    #[key(forwarded)]
    pub precomputed: Option<Vec<Text>>,
    /// As in torchgen.
    #[key(forwarded)]
    pub variants: Option<Text>,
    /// As in torchgen.
    #[key(forwarded)]
    pub autogen: Option<Text>,
    /// As in torchgen.
    #[key(forwarded)]
    pub python_module: Option<Text>,
    /// As in torchgen.
    #[key(forwarded)]
    pub category_override: Option<Text>,
    /// As in torchgen.
    #[key(forwarded)]
    pub cpp_no_default_args: Option<Vec<Text>>,
    /// As in torchgen.
    #[key(forwarded)]
    pub manual_cpp_binding: Option<bool>,
    /// As in torchgen.
    #[key(forwarded)]
    pub manual_kernel_registration: Option<bool>,
    /// As in torchgen.
    #[key(forwarded)]
    pub ufunc_inner_loop: Option<Entries<Text>>,
}

impl OpEntry {
    pub(crate) fn version_fields(&self) -> [Option<&Versions>; 6] {
        [&self.acl_op, &self.op_api, &self.sparse, &self.dvm, &self.internal_format_opapi, &self.exposed]
            .map(Option::as_ref)
    }

    pub(crate) fn adapter_keys(&self) -> Option<&GenOpapi> {
        self.gen_opapi.as_ref()?.value.as_deref()
    }

    pub(crate) fn kernel_keys(&self) -> Option<&GenKernel> {
        self.gen_kernel.as_ref()?.value.as_deref()
    }

    pub(crate) fn operator_keys(&self) -> Option<&GenOperator> {
        self.gen_operator.as_ref()?.value.as_deref()
    }

    pub(crate) fn binding_keys(&self) -> Option<&FromBinding> {
        self.from_binding.as_ref()?.value.as_deref()
    }

    pub(crate) fn has_adapter(&self) -> bool {
        self.gen_opapi.is_some() || self.gen_kernel.is_some() || self.gen_operator.is_some()
    }
}

/// A name in another library, such as `fbgemm`.
#[derive(Debug, Decode)]
#[key(table = "a second name")]
pub struct Bind {
    /// `library::name`, with an overload if it has one; or only `library`, to keep the op's name.
    pub name: Text,
    /// Define the op there too. Otherwise that library defines it, and only NPU kernels are added.
    #[key(default)]
    pub define: bool,
}

/// torch's `at::autocast::CastPolicy`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Autocast {
    LowerPrecisionFp,
    Fp32,
    Fp32SetOptDtype,
    Fp32AppendDtype,
    Promote,
}

impl Autocast {
    const NAMED: &[(&str, Self)] = &[
        ("lower_precision_fp", Self::LowerPrecisionFp),
        ("fp32", Self::Fp32),
        ("fp32_set_opt_dtype", Self::Fp32SetOptDtype),
        ("fp32_append_dtype", Self::Fp32AppendDtype),
        ("promote", Self::Promote),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

opgen_syntax::decode_choice!(Autocast, Autocast::NAMED);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeviceCheck {
    NoCheck,
    ExactSame,
}

opgen_syntax::decode_choice!(
    DeviceCheck,
    &[("NoCheck", DeviceCheck::NoCheck), ("ExactSame", DeviceCheck::ExactSame)]
);

/// What a docstring says below the signature line, which comes from the schema.
#[derive(Clone, Debug, Decode)]
#[key(table = "`doc`")]
pub struct Doc {
    /// What the op does.
    pub summary: Option<Text>,
    /// A description for each argument, by name.
    #[key(default)]
    pub args: Entries<Text>,
    /// What it returns.
    pub returns: Option<Text>,
    /// A Python session.
    pub example: Option<Text>,
}
