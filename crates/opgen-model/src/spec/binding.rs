//! `binding` and `from_binding`: the keys for C++ that registers its ops with torch by itself.

use opgen_derive::Decode;
use opgen_syntax::decode::{Decode, OneOrMany, Shape};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Diagnostics, Text};

use super::compiler::{Defines, Flags};
use crate::KernelFault;

/// C++ with `TORCH_LIBRARY` blocks, which is built as it is.
#[derive(Clone, Debug, Decode)]
#[key(table = "`binding`")]
pub struct BindingKeys {
    /// The files to compile.
    pub sources: OneOrMany<Text>,
    /// As in `gen_kernel`.
    pub includes: Option<OneOrMany<Text>>,
    /// As in `gen_kernel`.
    #[key(default)]
    pub defines: Defines,
}

/// What the op's body launches, which is built with it.
#[derive(Debug, Decode)]
#[key(table = "`from_binding`")]
pub struct FromBinding {
    /// Folders with an `OpDef`. Each is a path, or has the keys below.
    #[key(default)]
    pub operators: Vec<Launched>,
    /// Ascend C sources, in the same form.
    #[key(default)]
    pub kernels: Vec<Launched>,
}

/// A folder or a source, with what its compiler is told.
#[derive(Debug, Decode)]
#[key(table = "a launched part")]
pub struct LaunchedKeys {
    /// The path.
    pub source: Text,
    /// As in `gen_operator`.
    pub shared_sources: Option<OneOrMany<Text>>,
    /// As in `gen_kernel`.
    pub includes: Option<OneOrMany<Text>>,
    /// As in `gen_kernel`.
    #[key(default)]
    pub defines: Defines,
    /// As in `gen_kernel`.
    #[key(default)]
    pub flags: Flags,
    /// As in `gen_kernel`.
    pub accept: Option<OneOrMany<KernelFault>>,
}

/// Those keys, or only the path.
#[derive(Debug)]
pub struct Launched(pub LaunchedKeys);

impl Decode for Launched {
    fn decode(node: &Node, report: &mut Diagnostics) -> Option<Self> {
        Some(Self(match node.as_map() {
            Some(_) => LaunchedKeys::decode(node, report)?,
            None => LaunchedKeys {
                source: Text::decode(node, report)?,
                shared_sources: None,
                includes: None,
                defines: Defines::default(),
                flags: Flags::default(),
                accept: None,
            },
        }))
    }

    fn shape() -> Shape {
        Shape::OneOf(vec![Text::shape(), LaunchedKeys::shape()])
    }
}
