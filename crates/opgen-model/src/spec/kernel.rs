//! `gen_kernel`: the keys that launch an Ascend C kernel.

use opgen_derive::Decode;
use opgen_syntax::decode::{Decode, Entries, Given, Shape};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Diagnostics, Text};

use super::CppText;
use super::body::{OutputKeys, Param};

/// An adapter that allocates its outputs and launches an Ascend C kernel from `kernels/`.
#[derive(Debug, Decode)]
#[key(record = "`gen_kernel`")]
pub struct GenKernel {
    /// The file that defines the kernel, as in `kernels/add.asc`.
    pub source: Text,
    /// The kernel and its arguments; or a mapping from dtypes, such as `float16`, to one of those each.
    pub launch: Launches,
    /// The tensor argument whose dtype chooses the launch, if it is not the first.
    pub dtype_of: Option<Text>,
    /// How many blocks run the kernel.
    pub blocks: CppText,
    /// A value for each field of a struct, which `launch` passes as `tiling`.
    pub tiling: Option<Given<Entries<CppText>>>,
    /// The size in bytes of scratch memory, which `launch` passes as `workspace`.
    pub workspace: Option<CppText>,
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
