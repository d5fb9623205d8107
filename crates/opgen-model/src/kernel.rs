//! The launch of an Ascend C kernel, with each argument matched to the parameter that takes it.

use std::sync::Arc;

use opgen_syntax::Span;

use crate::shape::{Dtype, Expression};
use crate::{Amendment, Compilation, KernelFault, KernelFile, within_kernels};

#[derive(Debug)]
pub struct KernelLaunch {
    /// The first file is the source.
    pub compilation: Arc<Compilation>,
    /// The header that defines the tiling struct, if the source does not include it.
    pub tiling_header: Option<String>,
    /// What the source gives to `REGISTER_TILING_DEFAULT`.
    pub default_tiling: Option<String>,
    pub blocks: Expression,
    /// Its size in bytes.
    pub workspace: Option<Expression>,
    /// Whether CANN's own part comes before those bytes.
    pub has_system_workspace: bool,
    /// The tensor argument whose dtype chooses among the calls. A check refuses any other dtype.
    pub selector: Option<String>,
    pub calls: Vec<KernelCall>,
    pub amendments: Vec<Amendment>,
    /// A kernel names no type, and the source has code for a cube core, so a device may start one of those too.
    pub has_open_type: bool,
    /// The faults that pass on the host.
    pub accepted: Vec<KernelFault>,
}

#[derive(Debug)]
pub struct KernelCall {
    pub dtype: Option<Dtype>,
    /// The namespace around the kernel, in which the names of its types mean what they do in its signature.
    pub namespace: String,
    /// The kernel's name, with its template arguments.
    pub kernel: String,
    pub defined_at: Span,
    pub arguments: Vec<KernelArgument>,
}

#[derive(Debug)]
pub struct KernelArgument {
    /// The kernel's name for it.
    pub name: String,
    pub value: KernelValue,
}

#[derive(Debug)]
pub enum KernelValue {
    /// `pointee` is a C++ type, and `dtype` what a tensor has to have to be one of those.
    Pointer {
        pointee: String,
        dtype: Option<Dtype>,
        memory: Memory,
    },
    Number(Box<Number>),
    Struct(Tiling),
}

#[derive(Debug)]
pub struct Tiling {
    pub ty: String,
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub struct Field {
    /// Its path within the struct, such as `tail.length` or `shape[1]`.
    pub path: String,
    pub number: Number,
    /// The length of an array that is filled from a list. The number's value is then that list.
    pub capacity: Option<u64>,
}

/// How the items of a tensor lie in the memory that a kernel gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// They follow each other with no gap, in a copy if need be.
    Contiguous,
    Strided,
    Nz,
}

#[derive(Debug)]
pub enum Memory {
    Tensor { label: String, value: Box<Expression>, access: Access, layout: Layout },
    Tiling(Tiling),
    Workspace,
    Null,
}

/// What a kernel does with a tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Reads,
    /// The tensor holds a valid result even if the kernel never runs.
    Updates,
    Writes,
}

#[derive(Debug)]
pub struct Number {
    pub ty: NumberType,
    /// The enum that the kernel takes it as.
    pub enumeration: Option<String>,
    pub value: Expression,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NumberType {
    /// Its name in Ascend C.
    pub name: &'static str,
    pub kind: NumberKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberKind {
    Bool,
    Integer {
        bits: u8,
        signed: bool,
    },
    Real,
    /// `half` or `bfloat16_t`, which only Ascend C has. They reach the launcher as a `float`.
    ShortReal,
}

impl KernelValue {
    pub fn tensor(&self) -> Option<&Expression> {
        match self {
            Self::Pointer { memory: Memory::Tensor { value, .. }, .. } => Some(value),
            _ => None,
        }
    }

    /// Returns the tiling struct, whether it is passed by value or through device memory.
    pub fn tiling(&self) -> Option<&Tiling> {
        match self {
            Self::Struct(tiling) | Self::Pointer { memory: Memory::Tiling(tiling), .. } => Some(tiling),
            _ => None,
        }
    }
}

impl KernelCall {
    pub fn numbers(&self) -> impl Iterator<Item = &Expression> {
        self.arguments.iter().flat_map(|argument| match &argument.value {
            KernelValue::Number(number) => vec![&number.value],
            value => {
                let fields = value.tiling().into_iter().flat_map(|tiling| &tiling.fields);
                fields.map(|field| &field.number.value).collect()
            }
        })
    }
}

impl KernelLaunch {
    pub fn source(&self) -> &KernelFile {
        &self.compilation.files[0]
    }

    /// What the source's library and launchers are named after.
    pub fn library(&self) -> String {
        let path = within_kernels(&self.source().path).unwrap_or_default();
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        let mark = self.compilation.mark.as_ref().map(|mark| format!("_{mark}")).unwrap_or_default();
        stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_") + &mark
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.numbers().chain(self.tensors())
    }

    /// The counts of blocks and bytes, and the numbers that the kernel is given.
    pub fn numbers(&self) -> impl Iterator<Item = &Expression> {
        let of_arguments = self.calls.iter().flat_map(KernelCall::numbers);
        [&self.blocks].into_iter().chain(&self.workspace).chain(of_arguments)
    }

    pub fn tensors(&self) -> impl Iterator<Item = &Expression> {
        self.values().filter_map(KernelValue::tensor)
    }

    pub fn values(&self) -> impl Iterator<Item = &KernelValue> {
        self.calls.iter().flat_map(|call| &call.arguments).map(|argument| &argument.value)
    }
}
