//! `gen_opapi` and `meta`: the keys that describe what an op computes.

use opgen_derive::Decode;
use opgen_syntax::decode::{Decode, Entries, Given, OneOrMany, Shape};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Diagnostics, Span, Text};

use super::CppText;
use crate::{Absent, ErrorCode};

/// An adapter that allocates its outputs and calls aclnn kernels.
#[derive(Debug, Decode)]
#[key(table = "`gen_opapi`")]
pub struct GenOpapi {
    /// The kernel and its arguments: names, literals or expressions. A kernel alone is passed the op's
    /// arguments, and then its new outputs. Or a list of alternatives, of which the first whose `when` holds is taken.
    pub exec: Option<Exec>,
    /// `false` launches with `EXEC_NPU_NO_FORMAT_CHECK_CMD`, for a kernel that takes formats such as NZ.
    pub format_check: Option<bool>,
    /// In place of all other keys, the out op whose `gen_opapi` and `checks` this op shares. An in-place
    /// op calls it, with `self` as the out argument.
    pub structured_inherit: Option<Text>,
    /// Named values, in order, for `exec`, the outputs and `checks`.
    #[key(default)]
    pub new_params: Entries<Param>,
    /// Tensor arguments that the kernel needs contiguous. Those that it writes are copied back.
    pub contiguous: Option<OneOrMany<Text>>,
    /// Tensor arguments that are copied to the device when they are CPU scalars.
    pub cpu_scalar_h2d: Option<OneOrMany<Text>>,
    /// Other kernels, for when a tensor argument is a CPU scalar.
    #[key(default)]
    pub cpu_scalar_op: Vec<ScalarKernel>,
    /// A tensor argument for whose integer dtypes the op uses its `acl_op` implementation.
    pub integral_identity_tensor: Option<Text>,
    /// An output. New ones are returned under their names if the schema has names, and otherwise in order.
    #[key(rest, name = "OUTPUT")]
    pub outputs: Entries<OutputKeys>,
}

#[derive(Debug)]
pub enum Exec {
    Call(Text),
    Alternatives(Given<Vec<Given<AlternativeKeys>>>),
}

impl Exec {
    pub(crate) fn span(&self) -> Span {
        match self {
            Self::Call(text) => text.span(),
            Self::Alternatives(list) => list.span,
        }
    }
}

impl Decode for Exec {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        // A list of nothing but words is one call in brackets.
        match node.as_list().is_some_and(|items| items.iter().any(|item| item.as_map().is_some())) {
            true => Decode::decode(node, report).map(Self::Alternatives),
            false => Text::decode(node, report).map(Self::Call),
        }
    }

    fn shape() -> Shape {
        Shape::OneOf(vec![Text::shape(), Vec::<AlternativeKeys>::shape()])
    }
}

/// One way to carry out the op. Its keys run in this order.
#[derive(Debug, Decode)]
#[key(table = "an alternative")]
pub struct AlternativeKeys {
    /// The condition under which it is taken. The last alternative may have none.
    pub when: Option<CppText>,
    /// Conditions that only this alternative needs. Meta does not enforce them.
    #[key(default)]
    pub checks: Vec<Check>,
    /// A kernel and its arguments, or an ATen call such as `out.zero_()`; or a list of those, in order. `[]`
    /// launches nothing.
    pub call: Option<OneOrMany<Text>>,
    /// What the op returns in place of its outputs, with their sizes and dtypes. `acl_op` falls back to that
    /// implementation.
    #[key(name = "return")]
    pub result: Option<CppText>,
}

/// The outputs of a hand-written body; `meta: {}` suits an op that only writes its arguments. Beside `gen_opapi`,
/// the outputs, keys and `new_params` that Meta is to read in place of the adapter's.
#[derive(Debug, Decode)]
#[key(table = "`meta`")]
pub struct Meta {
    /// Named values, in order, for the outputs and `checks`.
    #[key(default)]
    pub new_params: Entries<Param>,
    /// An output, as in `gen_opapi`.
    #[key(rest, name = "OUTPUT")]
    pub outputs: Entries<OutputKeys>,
}

/// A tensor that the op writes. A new one needs `size` and `dtype`, or `copy_of`, or `value`; an out argument keeps what is not given.
#[derive(Clone, Debug, Decode)]
#[key(table = "an output")]
pub struct OutputKeys {
    /// Its shape, or a tensor whose shape it has.
    pub size: Option<CppText>,
    /// Its dtype, or a tensor whose dtype it has.
    pub dtype: Option<CppText>,
    /// The NPU format to allocate it in, such as `ACL_FORMAT_FRACTAL_NZ`, or a tensor whose format it has.
    pub format: Option<CppText>,
    /// Puts it on the CPU.
    pub device: Option<Given<Cpu>>,
    /// The tensor of which it starts as a clone, for a kernel that writes in place.
    pub copy_of: Option<CppText>,
    /// The tensor that it is, worked out after the kernel from the arguments and the other outputs.
    pub value: Option<CppText>,
    /// `NAME in LIST` makes it a list, with a tensor for each item. Its other keys can read `NAME`.
    #[key(name = "for")]
    pub each: Option<Text>,
    /// The tensors, separated by commas, whose dimension names it takes.
    pub name: Option<Text>,
    /// The number that it holds before the kernel runs.
    pub fill: Option<CppText>,
    /// The condition under which it exists.
    pub when: Option<CppText>,
    /// What stands in for it when it does not: `None` (`undefined`, the default), or a tensor of size `[0]`.
    pub otherwise: Option<Given<Absent>>,
    /// It is passed to the kernel, and not returned.
    #[key(default)]
    pub scratch: bool,
}

opgen_syntax::decode_choice!(Absent, &[("undefined", Absent::Undefined), ("empty", Absent::Empty)]);

/// The only device that an output can have other than the op's own.
#[derive(Clone, Copy, Debug)]
pub struct Cpu;

opgen_syntax::decode_choice!(Cpu, &[("at::kCPU", Cpu), ("cpu", Cpu)]);

/// The kernel to call when a tensor is a CPU scalar, which it gets as an `aclScalar`.
#[derive(Debug, Decode)]
#[key(table = "an item of `cpu_scalar_op`")]
pub struct ScalarKernel {
    /// The tensor argument.
    pub param: Text,
    /// The kernel.
    pub exec: Text,
}

/// The number that a string stands for. Without `default`, any other string raises an error that lists the choices.
#[derive(Clone, Debug, Decode)]
#[key(table = "a lookup")]
pub struct Lookup {
    /// The string.
    pub lookup: CppText,
    /// The number for each string.
    pub table: Given<Entries<i64>>,
    /// The number for any other string.
    pub default: Option<i64>,
}

#[derive(Clone, Debug)]
pub enum Param {
    Value(CppText),
    Lookup(Lookup),
}

impl Decode for Param {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        // An unquoted brace list is a mapping too, but one without values.
        match node.as_map().is_some_and(|entries| entries.iter().any(|(_, value)| !value.is_null())) {
            true => Lookup::decode(node, report).map(Self::Lookup),
            false => CppText::decode(node, report).map(Self::Value),
        }
    }

    fn shape() -> Shape {
        Shape::OneOf(vec![CppText::shape(), Lookup::shape()])
    }
}

/// A condition that a call has to meet. It can read the arguments and `new_params`.
#[derive(Debug, Decode)]
#[key(table = "a check")]
pub struct Check {
    /// The condition.
    pub that: CppText,
    /// The message of the `RuntimeError`, which otherwise quotes the condition. The values that it read follow.
    #[key(name = "else")]
    pub otherwise: Option<Text>,
    /// The `ErrCode` that ends the message, if not `PARAM`.
    pub code: Option<ErrorCode>,
}
