//! `gen_kernel`: the keys that launch an Ascend C kernel.

use opgen_derive::Decode;
use opgen_syntax::decode::{Decode, Entries, Given, OneOrMany, Shape};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Diagnostics, Text};

use super::CppText;
use super::body::{OutputKeys, Param};
use super::compiler::{Defines, Flags};
use crate::KernelFault;

/// An adapter that allocates its outputs and launches an Ascend C kernel from `kernels/`.
#[derive(Debug, Decode)]
#[key(table = "`gen_kernel`")]
pub struct GenKernel {
    /// The file that defines the kernel, as in `kernels/add.asc`.
    pub source: Text,
    /// The kernel and its arguments; or a mapping from dtypes, such as `float16`, to one of those each.
    pub launch: Launches,
    /// Arguments that follow each launch's own, so that the kernels for several dtypes share one list.
    pub arguments: Option<Text>,
    /// The tensor argument whose dtype chooses the launch, if it is not the first.
    pub dtype_of: Option<Text>,
    /// How many blocks run the kernel.
    pub blocks: CppText,
    /// A value for each field of a struct, which `launch` passes as `tiling`.
    pub tiling: Option<Given<Entries<FieldValue>>>,
    /// That struct's name, if the kernel takes it through device memory, as a `GM_ADDR`.
    pub tiling_type: Option<Text>,
    /// The size in bytes of scratch memory, which `launch` passes as `workspace`.
    pub workspace: Option<CppText>,
    /// Tensors to pass with their own strides, and not as contiguous copies.
    pub strided: Option<OneOrMany<Text>>,
    /// Tensors that the kernel takes in the internal format NZ. Any other format raises an error.
    pub nz: Option<OneOrMany<Text>>,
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
    /// Named values, in order, for the other keys and for `checks`.
    #[key(default)]
    pub new_params: Entries<Param>,
    /// An output, as in `gen_opapi`.
    #[key(rest, name = "OUTPUT")]
    pub outputs: Entries<OutputKeys>,
}

#[derive(Debug)]
pub enum Launches {
    One(Text),
    ByDtype(Given<Entries<Text>>),
}

impl Decode for Launches {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        match node.as_map() {
            Some(_) => Decode::decode(node, report).map(Self::ByDtype),
            None => Text::decode(node, report).map(Self::One),
        }
    }

    fn shape() -> Shape {
        Shape::OneOf(vec![Text::shape(), Entries::<Text>::shape()])
    }
}

/// An expression, or one for each of an array's first items.
#[derive(Debug)]
pub enum FieldValue {
    One(CppText),
    Items(Vec<CppText>),
}

impl Decode for FieldValue {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        match node.as_list() {
            Some(_) => Decode::decode(node, report).map(Self::Items),
            None => CppText::decode(node, report).map(Self::One),
        }
    }

    fn shape() -> Shape {
        Shape::OneOf(vec![CppText::shape(), Vec::<CppText>::shape()])
    }
}
