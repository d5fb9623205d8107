//! An operator as each of its templates sees it.

use opgen_model::SampleValue;
use opgen_model::cann::{Attribute, Count, DataType, Framework, HostCode, Operand};
use opgen_syntax::keywords;
use opgen_syntax::schema::BaseType;
use serde::Serialize;

use super::{Declared, inference, package, prototype};
use crate::printing::joined;
use crate::{Result, cpp};

#[derive(Serialize)]
pub(super) struct View<'a> {
    op_type: &'a str,
    stem: String,
    language: &'static str,
    socs: Vec<&'static str>,
    inputs: Vec<OperandView<'a>>,
    outputs: Vec<OperandView<'a>>,
    attributes: Vec<AttributeView<'a>>,
    /// The function that infers the outputs, or why there is none.
    pub rule: Option<String>,
    no_rule: Option<String>,
    /// The path of the tiling source, as a C++ string literal.
    tiling_path: Option<String>,
    tiling_function: Option<&'a str>,
    framework: Option<&'static str>,
    /// The operator's name in the other framework, as a C++ string literal.
    origin_type: Option<String>,
}

#[derive(Serialize)]
struct OperandView<'a> {
    name: &'a str,
    /// Its name in a starting file, in C++ or Python.
    parameter: String,
    count: &'static str,
    /// `types` are spelt like `DT_FLOAT16`, and `type_names` like `float16`.
    types: Vec<&'static str>,
    type_names: Vec<&'static str>,
    distinct_types: Vec<&'static str>,
    formats: Vec<&'static str>,
    is_strided: bool,
    is_list: bool,
    /// Its constant in TBE's `para_check`.
    check: String,
}

#[derive(Serialize)]
struct AttributeView<'a> {
    name: &'a str,
    parameter: String,
    count: &'static str,
    /// `kind` is spelt like `ListInt`, and `info_kind` like `listInt`.
    kind: String,
    info_kind: String,
    default: Option<String>,
    info_default: Option<String>,
    /// The value given to `ATTR`, which needs a default even where the operator has none.
    blank: &'static str,
    check: String,
}

impl<'a> View<'a> {
    pub fn new(declared: Declared<'_, 'a>) -> Result<Self> {
        let operator = declared.operator;
        let mut taken =
            ["workspace", "tiling", "plan", "kernel_name", "dsl", "tvm", "tik"].map(str::to_owned).to_vec();
        let mut parameter = |name: String| {
            let name = cpp::Names::new(taken.iter().map(String::as_str))
                .fresh(if keywords::is_cpp(&name) || keywords::is_python(&name) { name + "_" } else { name });
            taken.push(name.clone());
            name
        };
        let inputs = operator
            .inputs
            .iter()
            .map(|selected| operand(selected, parameter(selected.name.clone()), "INPUT"))
            .collect();
        let output = |selected: &'a Operand| {
            let suffix = if operator.is_in_place(selected) { "_ref" } else { "" };
            operand(selected, parameter(format!("{}{suffix}", selected.name)), "OUTPUT")
        };
        let outputs = operator.outputs.iter().map(output).collect();
        let rule = inference::render(declared)?;
        let tiling = operator.sources.first().and_then(|sources| match &sources.host {
            HostCode::Tiling { path, function } => {
                Some((package::copies(operator, sources).place(path), function))
            }
            HostCode::Own(_) => None,
        });
        Ok(Self {
            op_type: &operator.op_type,
            stem: operator.stem(),
            language: operator.language.name(),
            socs: declared.socs().iter().map(|soc| soc.name).collect(),
            inputs,
            outputs,
            attributes: operator
                .attributes
                .iter()
                .map(|selected| attribute(selected, parameter(selected.name.clone())))
                .collect(),
            no_rule: rule.as_ref().err().map(|reason| cpp::on_one_line(reason)),
            rule: rule.ok(),
            tiling_path: tiling.as_ref().map(|(place, _)| cpp::string(&format!("../op_kernel/{place}"))),
            tiling_function: tiling.map(|(_, function)| function.as_str()),
            framework: operator.origin.as_ref().map(|(framework, _)| match framework {
                Framework::TensorFlow => "TENSORFLOW",
                Framework::Onnx => "ONNX",
                Framework::Caffe => "CAFFE",
            }),
            origin_type: operator.origin.as_ref().map(|(_, name)| cpp::string(name)),
        })
    }
}

fn operand<'a>(operand: &'a Operand, parameter: String, side: &str) -> OperandView<'a> {
    let combinations = || operand.support.combinations.iter();
    OperandView {
        name: &operand.name,
        parameter,
        count: operand.count.name(),
        types: combinations().map(|(ty, _)| ty.ge).collect(),
        type_names: combinations().map(|(ty, _)| ty.name).collect(),
        distinct_types: operand.support.distinct_types().iter().map(|ty| ty.ge).collect(),
        formats: combinations().map(|(_, format)| *format).collect(),
        is_strided: operand.is_strided,
        is_list: operand.list.is_some(),
        check: format!("{}_{side}", checked(operand.count)),
    }
}

fn attribute(attribute: &Attribute, parameter: String) -> AttributeView<'_> {
    let Attribute { name, kind, default, .. } = attribute;
    let count = if attribute.is_required { Count::Required } else { Count::Optional };
    let camel: String =
        kind.name.split('_').flat_map(|word| [word[..1].to_uppercase(), word[1..].to_owned()]).collect();
    let info_default = |value: &SampleValue| match value {
        SampleValue::Str(text) => cpp::on_one_line(text),
        other => prototype::json(other).to_string(),
    };
    AttributeView {
        name,
        parameter,
        count: count.name(),
        info_kind: (camel[..1].to_lowercase() + &camel[1..]).replace("tring", "tr"),
        kind: camel,
        default: default.as_ref().map(|value| constant(value, kind.base)),
        info_default: default.as_ref().map(info_default),
        blank: match (kind.depth, kind.base) {
            (1.., _) => "{}",
            (_, BaseType::Str) => "\"\"",
            (_, BaseType::ScalarType) => "DT_UNDEFINED",
            (_, BaseType::Tensor) => "Tensor()",
            (_, BaseType::Bool) => "false",
            _ => "0",
        },
        check: format!("{}_ATTR_{}", checked(count), kind.name.replace("string", "str").to_uppercase()),
    }
}

fn checked(count: Count) -> &'static str {
    match count {
        Count::Required => "REQUIRED",
        Count::Optional => "OPTION",
        Count::Dynamic => "DYNAMIC",
    }
}

fn constant(value: &SampleValue, base: BaseType) -> String {
    match value {
        SampleValue::List(items) => format!("{{{}}}", joined(items, |item| constant(item, base))),
        SampleValue::Str(name) if base == BaseType::ScalarType => {
            DataType::named(name).map_or("DT_UNDEFINED", |ty| ty.ge).to_owned()
        }
        SampleValue::Int(code) if base == BaseType::ScalarType => format!("static_cast<DataType>({code})"),
        SampleValue::Str(text) => cpp::string(text),
        SampleValue::Float(number) => format!("{:?}f", number.clamp(f32::MIN.into(), f32::MAX.into())),
        other => prototype::json(other).to_string(),
    }
}
