//! `gen_opapi` and `meta`: the keys that describe what an op computes.

use opgen_derive::Decode;
use opgen_syntax::decode::{Decode, Entries, Given, OneOrMany, Shape};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Diagnostics, Text};

use super::CppText;
use crate::Absent;

/// An adapter that allocates its outputs and calls one aclnn kernel.
#[derive(Debug, Decode)]
#[key(record = "`gen_opapi`")]
pub struct GenOpapi {
    /// The kernel and its arguments: names, literals or expressions. A kernel alone is passed the op's
    /// arguments, and then its new outputs.
    pub exec: Option<Text>,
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

/// The outputs of a hand-written body. `meta: {}` suits an op that only writes its arguments.
#[derive(Debug, Decode)]
#[key(record = "`meta`")]
pub struct Meta {
    /// Named values, in order, for the outputs and `checks`.
    #[key(default)]
    pub new_params: Entries<Param>,
    /// An output, as in `gen_opapi`.
    #[key(rest, name = "OUTPUT")]
    pub outputs: Entries<OutputKeys>,
}

/// A tensor that the op writes. A new one needs `size` and `dtype`; an out argument keeps what is not given.
#[derive(Clone, Debug, Decode)]
#[key(record = "an output")]
pub struct OutputKeys {
    /// Its shape, or a tensor whose shape it has.
    pub size: Option<CppText>,
    /// Its dtype, or a tensor whose dtype it has.
    pub dtype: Option<CppText>,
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

/// The kernel to call when a tensor is a CPU scalar, which it gets as an `aclScalar`.
#[derive(Debug, Decode)]
#[key(record = "an item of `cpu_scalar_op`")]
pub struct ScalarKernel {
    /// The tensor argument.
    pub param: Text,
    /// The kernel.
    pub exec: Text,
}

/// The number that a string stands for. Any other string raises an error that lists the choices.
#[derive(Debug, Decode)]
#[key(record = "a lookup")]
pub struct Lookup {
    /// The string.
    pub lookup: CppText,
    /// The number for each string.
    pub table: Given<Entries<i64>>,
}

#[derive(Debug)]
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
