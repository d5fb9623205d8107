//! A CANN operator: what msopgen's prototype says, and where its kernel and tiling function are.

mod attribute;
mod graph;
pub(crate) mod inference;
pub(crate) mod op_def;
pub mod prototype;
mod support;

use std::sync::Arc;

use opgen_scan::kernel::Class;
use opgen_syntax::{Span, Text};

pub use attribute::AttributeKind;
pub use support::{DataType, Support};

use crate::{Compilation, KernelFault, Recipe, SampleValue, Soc, reserved};

/// Marks what a prototype could not say, in an entry and in a starting file.
pub const GAP: &str = "TODO";

#[derive(Debug)]
pub struct Operator {
    /// A name such as `AddCustom`.
    pub op_type: String,
    pub language: Language,
    /// The framework whose graphs it is mapped from, and what that calls it.
    pub origin: Option<(Framework, String)>,
    /// The faults that pass on the host.
    pub accepted: Vec<KernelFault>,
    pub inputs: Vec<Operand>,
    pub attributes: Vec<Attribute>,
    /// An output that is written in place has the name of its input.
    pub outputs: Vec<Operand>,
    /// An Ascend C operator's folder, from the spec folder.
    pub folder: String,
    /// There are none until that folder has the kernel and the tiling function, and several if SoCs have their own.
    pub sources: Vec<Sources>,
    /// Some output still has a [`GAP`], so the op has no recipe.
    pub has_gaps: bool,
    /// No adapter of opgen's calls it, so it keeps an aclnn entry of its own.
    pub is_launched_by_binding: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    AscendC,
    TbeDsl,
    Tik,
    AiCpu,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framework {
    TensorFlow,
    Onnx,
    Caffe,
}

#[derive(Clone, Debug)]
pub struct Operand {
    /// CANN's name for it.
    pub name: String,
    /// The entry's name for it.
    pub variable: String,
    pub count: Count,
    pub support: Support,
    /// The kernel takes this input with its own strides.
    pub is_strided: bool,
    /// The tiling function reads this input's values, so aclnn takes a list of numbers for it.
    pub list: Option<AttributeKind>,
}

/// How many tensors an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    Required,
    Optional,
    Dynamic,
}

#[derive(Debug)]
pub struct Attribute {
    pub name: String,
    pub variable: String,
    pub kind: AttributeKind,
    pub is_required: bool,
    /// A dtype is the string that names it, or its number in `ge::DataType`.
    pub default: Option<SampleValue>,
}

#[derive(Debug)]
pub struct Sources {
    pub socs: Vec<Soc>,
    /// The files of the folder, and those that they include.
    pub compilation: Arc<Compilation>,
    /// This path starts at the spec folder, as the host's paths do.
    pub kernel_path: String,
    pub host: HostCode,
    /// Where the kernel is defined, and where the tiling function or the `OpDef` is.
    pub kernel_at: Span,
    pub host_at: Span,
    /// What CANN's build declares for the kernel, from the host's `BEGIN_TILING_DATA_DEF`.
    pub tiling_structs: Vec<TilingStruct>,
    /// The type of `GET_TILING_DATA`.
    pub tiling_type: Option<String>,
    /// It is `None` unless the kernel is a template.
    pub keys: Option<TilingKeys>,
    /// The host's sources that only register inference, which only a graph needs.
    pub inference_paths: Vec<String>,
    /// The sources outside its folder that its host side needs.
    pub shared_paths: Vec<String>,
    /// The sources of its own aclnn entry, if that is used.
    pub entry_paths: Vec<String>,
    /// The classes that the host's sources define.
    pub classes: Vec<Class>,
    /// The highest `Version` in its own `OpDef`, or 0.
    pub version: u32,
    /// The outputs that its own `OpDef` gives an `InitValue`.
    pub filled: Vec<String>,
}

/// The instances of a kernel that `ASCENDC_TPL_SEL` asks for. All the text is C++.
#[derive(Debug)]
pub struct TilingKeys {
    /// Each parameter's `ASCENDC_TPL_..._DECL(...)`, and whether the kernel takes it as a type.
    pub parameters: Vec<(String, bool)>,
    /// Each instance has a value for each parameter. The list is empty if opgen cannot work it out, which matters only
    /// on the host.
    pub instances: Vec<Vec<String>>,
}

#[derive(Debug, PartialEq)]
pub enum HostCode {
    /// opgen writes the `OpDef` around this function, which is named with its namespace.
    Tiling { path: String, function: String },
    /// The sources of an `OpDef` and all that it needs.
    Own(Vec<String>),
}

#[derive(Debug)]
pub struct TilingStruct {
    pub name: Text,
    pub fields: Vec<TilingField>,
}

#[derive(Debug, PartialEq)]
pub struct TilingField {
    pub ty: String,
    pub name: String,
    /// It is `None` unless the field is an array.
    pub length: Option<u64>,
}

impl HostCode {
    pub fn paths(&self) -> &[String] {
        match self {
            Self::Tiling { path, .. } => std::slice::from_ref(path),
            Self::Own(paths) => paths,
        }
    }
}

impl Language {
    pub const NAMED: &[(&str, Self)] =
        &[("ascendc", Self::AscendC), ("tbe-dsl", Self::TbeDsl), ("tik", Self::Tik), ("aicpu", Self::AiCpu)];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

opgen_syntax::decode_choice!(Language, Language::NAMED);
opgen_syntax::decode_choice!(
    Framework,
    &[("tensorflow", Framework::TensorFlow), ("onnx", Framework::Onnx), ("caffe", Framework::Caffe)]
);

impl Count {
    pub const NAMED: &[(&str, Self)] =
        &[("required", Self::Required), ("optional", Self::Optional), ("dynamic", Self::Dynamic)];

    pub fn name(self) -> &'static str {
        Self::NAMED[self as usize].0
    }
}

impl Operator {
    /// The file that a host build makes of its host side.
    pub fn host_library(&self) -> String {
        format!("liboperator_{}.so", self.stem())
    }

    /// What its files and its kernel are named after.
    pub fn stem(&self) -> String {
        snake_case(&self.op_type)
    }

    /// Whether C's library, which a kernel sees only on the host, has something of the kernel's name.
    pub fn is_named_like_c(&self) -> bool {
        reserved::GLOBALS.has(&self.stem())
    }

    /// Names the aclnn function that takes all its arguments. CANN makes one for each `Version`, and the earlier ones
    /// lack the later arguments.
    pub fn aclnn_name(&self) -> String {
        match self.sources.first().map_or(0, |sources| sources.version) {
            0 => format!("aclnn{}", self.op_type),
            version => format!("aclnn{}V{version}", self.op_type),
        }
    }

    /// The name that the entry which is made from the `OpDef` gets. An entry of the operator's own may call it.
    pub fn generated_aclnn_name(&self) -> String {
        let has_own = self.sources.iter().any(|sources| !sources.entry_paths.is_empty());
        self.aclnn_name().replacen("aclnn", if has_own { "aclnnInner" } else { "aclnn" }, 1)
    }

    pub fn is_in_place(&self, output: &Operand) -> bool {
        self.inputs.iter().any(|input| input.name == output.name)
    }

    /// The outputs that aclnn takes after the attributes. One that is written in place is passed once.
    pub fn separate_outputs(&self) -> impl Iterator<Item = &Operand> + Clone {
        self.outputs.iter().filter(|output| !self.is_in_place(output))
    }

    /// The outputs that its op returns, in the schema's order.
    pub fn returned<'s>(&'s self, recipe: &'s Recipe) -> impl Iterator<Item = &'s Operand> {
        recipe.returns.iter().filter_map(|name| self.outputs.iter().find(|output| output.variable == *name))
    }

    pub fn operands(&self) -> impl Iterator<Item = &Operand> {
        self.inputs.iter().chain(&self.outputs)
    }

    /// How many combinations of dtypes and formats it supports.
    pub fn combinations(&self) -> usize {
        self.operands().next().map_or(0, |operand| operand.support.combinations.len())
    }

    /// Why CANN makes no aclnn entry for it, and so opgen no adapter.
    pub fn lacks_aclnn(&self) -> Option<String> {
        if self.language != Language::AscendC {
            return Some(format!("CANN makes no aclnn entry for a `{}` operator", self.language.name()));
        }
        let Attribute { name, kind, .. } =
            self.attributes.iter().find(|attribute| !attribute.kind.suits_aclnn())?;
        Some(format!("aclnn cannot pass `{name}`, an attribute of the type `{}`", kind.name))
    }

    /// Whether its folder has its `OpDef`, which opgen then does not write.
    pub fn has_own_definition(&self) -> bool {
        self.sources.first().is_some_and(|sources| matches!(sources.host, HostCode::Own(_)))
    }

    /// Whether some of its SoCs have other sources than the rest.
    pub fn differs_by_soc(&self) -> bool {
        self.sources.len() > 1
    }

    /// Whether the `npu_op_*` project builds it.
    pub fn is_packaged(&self) -> bool {
        !self.sources.is_empty() && self.lacks_aclnn().is_none()
    }
}

/// Follows CANN's rule, under which `Conv2DCustom` is `conv2_d_custom` and `GRUCell` is `gru_cell`.
pub fn snake_case(op_type: &str) -> String {
    let (letters, mut out) = (op_type.as_bytes(), String::new());
    for (index, letter) in letters.iter().enumerate() {
        let starts_word = index > 0
            && letter.is_ascii_uppercase()
            && letters[index - 1] != b'_'
            && (!letters[index - 1].is_ascii_uppercase()
                || letters.get(index + 1).is_some_and(u8::is_ascii_lowercase));
        out.extend(starts_word.then_some('_'));
        out.push(letter.to_ascii_lowercase().into());
    }
    out
}

#[test]
fn files_are_named_as_cann_names_them() {
    let names = ["AddCustom", "Conv2DCustom", "GRUCell", "AddDSL", "Add_Custom", "X"].map(snake_case);
    assert_eq!(names, ["add_custom", "conv2_d_custom", "gru_cell", "add_dsl", "add_custom", "x"]);
}
