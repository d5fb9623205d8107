//! `gen_operator`: the keys that declare a CANN operator.

use opgen_derive::Decode;
use opgen_syntax::decode::{Decode, Entries, Given, OneOrMany, Shape};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Diagnostics, Text};

use super::body::{OutputKeys, Param};
use super::compiler::{Defines, Flags};
use crate::KernelFault;
use crate::cann::{Framework, Language};

/// A CANN operator, and an adapter that calls it. Its inputs are the op's tensors and its attributes the
/// other arguments, in the schema's order.
#[derive(Debug, Decode)]
#[key(table = "`gen_operator`")]
pub struct GenOperator {
    /// The op type, as in `AddCustom`.
    #[key(name = "type")]
    pub op_type: Text,
    /// For each input and output, its dtypes, or the keys of an operand. The same position in each list is
    /// one supported combination; a single dtype holds in all. A list of numbers named here is a `ValueDepend` input.
    pub supports: Given<Entries<Supported>>,
    /// What the schema does not say about attributes, by argument. A tensor named here is an attribute.
    #[key(default)]
    pub attributes: Entries<AttributeKeys>,
    /// Inputs to pass with their own strides, and not as contiguous copies: `IgnoreContiguous` in an `OpDef`.
    pub strided: Option<OneOrMany<Text>>,
    /// What it is written in. Only `ascendc`, the default, has an aclnn entry and gets an adapter.
    #[key(default)]
    pub language: Language,
    /// The folder of an Ascend C kernel and its tiling function, if it is not as in `kernels/add_custom`.
    pub source: Option<Text>,
    /// Sources outside that folder which the tiling function needs.
    pub shared_sources: Option<OneOrMany<Text>>,
    /// The tiling function's name, if several in that folder could be it.
    pub tiling: Option<Text>,
    /// Folders to look for headers in, before those of `kernel_includes`.
    pub includes: Option<OneOrMany<Text>>,
    /// Macros, each `NAME` or `NAME=VALUE`, beside those of `kernel_defines`.
    #[key(default)]
    pub defines: Defines,
    /// Flags for the kernel's compiler, after those of `kernel_flags`.
    #[key(default)]
    pub flags: Flags,
    /// Kinds of fault that a run on the host lets pass, such as `overlap`. A report ends with its kind.
    pub accept: Option<OneOrMany<KernelFault>>,
    /// The framework for whose graphs a plugin is made.
    pub framework: Option<Framework>,
    /// That framework's name for the op, if it is not `type`.
    pub origin_type: Option<Text>,
    /// Named values, in order, for the outputs and `checks`.
    #[key(default)]
    pub new_params: Entries<Param>,
    /// An output, as in `gen_opapi`, in the operator's order. Written arguments that are not listed come last.
    #[key(rest, name = "OUTPUT")]
    pub outputs: Entries<OutputKeys>,
}

/// An input or an output of the operator.
#[derive(Debug, Decode)]
#[key(table = "an operand")]
pub struct OperandKeys {
    /// A dtype for each combination, as torch or msopgen spells it.
    pub dtype: OneOrMany<Text>,
    /// A format for each combination, or one for all. The default is `ND`.
    pub format: Option<OneOrMany<Text>>,
    /// CANN's name for it, if that is another.
    pub name: Option<Text>,
    /// Whether it is optional as an output, which one with `when` is by default.
    pub optional: Option<bool>,
}

/// An attribute of the operator.
#[derive(Debug, Decode)]
#[key(table = "an attribute")]
pub struct AttributeKeys {
    /// CANN's name for it, if that is another.
    pub name: Option<Text>,
    /// Whether a graph has to give it. By default, one with no default is required.
    pub required: Option<bool>,
    /// A default that a schema cannot hold, such as a list of strings.
    pub default: Option<Node>,
}

/// An operand's keys, or only its dtypes.
#[derive(Debug)]
pub struct Supported(pub OperandKeys);

impl Decode for Supported {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        Some(Self(match node.as_map() {
            Some(_) => OperandKeys::decode(node, report)?,
            None => {
                OperandKeys { dtype: Decode::decode(node, report)?, format: None, name: None, optional: None }
            }
        }))
    }

    fn shape() -> Shape {
        Shape::OneOf(vec![OneOrMany::<Text>::shape(), OperandKeys::shape()])
    }
}
