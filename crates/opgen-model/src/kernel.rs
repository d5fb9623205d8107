//! The launch of an Ascend C kernel, with each argument matched to the parameter that takes it.

use std::sync::Arc;

use crate::shape::{Dtype, Expression};

/// A file of the spec folder's `kernels/`.
#[derive(Debug)]
pub struct KernelFile {
    /// From `kernels/`, with `/`.
    pub path: String,
    pub text: String,
    /// As they are saved, which is how the build gets them.
    pub bytes: Vec<u8>,
}

#[derive(Debug)]
pub struct KernelLaunch {
    /// The source, and then the files of `kernels/` that it includes, directly or not.
    pub files: Vec<Arc<KernelFile>>,
    pub blocks: Expression,
    /// In bytes.
    pub workspace: Option<Expression>,
    /// The tensor argument whose dtype chooses among the calls. A check refuses any other dtype.
    pub selector: Option<String>,
    pub calls: Vec<KernelCall>,
}

#[derive(Debug)]
pub struct KernelCall {
    pub dtype: Option<Dtype>,
    /// The namespace around the kernel, in which the names of its types mean what they do in its signature.
    pub namespace: String,
    /// With its template arguments.
    pub kernel: String,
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
    /// Each field has its path from the struct, as in `tail.length`.
    Struct {
        ty: String,
        fields: Vec<(String, Number)>,
    },
}

#[derive(Debug)]
pub enum Memory {
    Tensor { label: String, value: Box<Expression>, access: Access },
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
    pub value: Expression,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NumberType {
    /// As Ascend C spells it.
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

impl KernelFile {
    /// What the file's library and launcher are named after.
    pub fn stem(&self) -> String {
        let stem = self.path.rsplit_once('.').map_or(&*self.path, |(stem, _)| stem);
        stem.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    }
}

impl KernelLaunch {
    pub fn source(&self) -> &KernelFile {
        &self.files[0]
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expression> {
        self.numbers().chain(self.tensors())
    }

    /// The counts of blocks and bytes, and the numbers that the kernel is given.
    pub fn numbers(&self) -> impl Iterator<Item = &Expression> {
        let of_arguments = self.values().flat_map(|value| match value {
            KernelValue::Pointer { .. } => Vec::new(),
            KernelValue::Number(number) => vec![&number.value],
            KernelValue::Struct { fields, .. } => fields.iter().map(|(_, number)| &number.value).collect(),
        });
        [&self.blocks].into_iter().chain(&self.workspace).chain(of_arguments)
    }

    pub fn tensors(&self) -> impl Iterator<Item = &Expression> {
        self.values().filter_map(|value| match value {
            KernelValue::Pointer { memory: Memory::Tensor { value, .. }, .. } => Some(&**value),
            _ => None,
        })
    }

    fn values(&self) -> impl Iterator<Item = &KernelValue> {
        self.calls.iter().flat_map(|call| &call.arguments).map(|argument| &argument.value)
    }
}
