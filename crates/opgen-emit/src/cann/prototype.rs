//! msopgen's prototype of an operator.

use opgen_model::SampleValue;
use opgen_model::cann::{Attribute, Language, Operand, Operator};
use serde_json::{Value, json};

use crate::File;

pub(super) fn file(operator: &Operator) -> File {
    let operand = |Operand { name, count, support, .. }: &Operand| {
        let (types, formats): (Vec<&str>, Vec<&str>) =
            support.written.iter().map(|(ty, format)| (ty.as_str(), *format)).unzip();
        json!({ "name": name, "param_type": count.name(), "format": formats, "type": types })
    };
    let attribute = |Attribute { name, kind, is_required, default, .. }: &Attribute| {
        let mut attribute = json!({ "name": name, "param_type": if *is_required { "required" } else { "optional" }, "type": kind.name });
        default.iter().for_each(|value| attribute["default_value"] = self::json(value));
        attribute
    };
    let mut prototype = json!({ "op": operator.op_type });
    if operator.language == Language::AscendC {
        prototype["language"] = json!("cpp");
    }
    prototype["input_desc"] = operator.inputs.iter().map(operand).collect();
    prototype["output_desc"] = operator.outputs.iter().map(operand).collect();
    if !operator.attributes.is_empty() {
        prototype["attr"] = operator.attributes.iter().map(attribute).collect();
    }
    File::bare(
        super::path(&format!("prototypes/{}.json", operator.op_type)),
        format!("{:#}\n", json!([prototype])),
    )
}

/// The value of an attribute.
pub(super) fn json(value: &SampleValue) -> Value {
    match value {
        SampleValue::Bool(flag) => json!(flag),
        SampleValue::Int(number) => json!(number),
        SampleValue::Float(number) => json!(number),
        SampleValue::Str(text) => json!(text),
        SampleValue::Dtype(dtype) => json!(dtype.torch),
        SampleValue::List(items) => items.iter().map(json).collect(),
        SampleValue::None | SampleValue::Tensor { .. } => Value::Null,
    }
}
