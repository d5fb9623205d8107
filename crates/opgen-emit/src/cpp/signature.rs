//! The C++ function that a schema stands for.

use opgen_syntax::schema::{Argument, BaseType, Kind, Schema, Type};

use super::types::{self, Style};

#[derive(Default)]
pub(crate) struct Signature {
    pub name: String,
    pub returns: String,
    /// For example, `const at::Tensor& x, double p`.
    pub parameters: String,
    /// For example, `const at::Tensor& x, double p = 0.5`.
    pub parameters_with_defaults: String,
    /// For example, `x, p`.
    pub arguments: String,
    /// The types tell overloads apart. For example, `const at::Tensor&, double`.
    pub types: String,
    /// The type and the name of each parameter.
    pub list: Vec<(String, String)>,
}

impl Signature {
    pub fn new(name: String, schema: &Schema, style: Style) -> Self {
        let is_out = schema.kind() == Kind::Out;
        let results: Vec<String> = schema
            .returns
            .iter()
            .map(|result| types::result(&result.ty, result.is_written(), style))
            .collect();
        let returns = match &results[..] {
            [] => "void".to_owned(),
            [only] => only.clone(),
            several => format!("::std::tuple<{}>", several.join(", ")),
        };
        let mut signature = Self { name, returns, ..Self::default() };
        let options = if style.registered { 0..0 } else { tensor_options(&schema.arguments) };
        let has_default = |index: usize| {
            let argument = &schema.arguments[index];
            // No default binds to a mutable reference.
            let is_mutable = argument.is_written()
                && *argument.ty.required() == Type::TENSOR
                && !style.const_mutable_tensors
                && !style.by_value;
            !is_out && !is_mutable && (options.contains(&index) || argument.default.is_some())
        };
        // C++ allows defaults only at the end, where a schema can have a required keyword after one.
        let first_default =
            (0..schema.arguments.len()).rfind(|&index| !has_default(index)).map_or(0, |index| index + 1);
        for (index, argument) in schema.arguments.iter().enumerate() {
            let is_option = options.contains(&index);
            let ty = match is_option {
                true => {
                    types::parameter(&Type::Optional(Box::new(argument.ty.required().clone())), false, style)
                }
                false => types::parameter(&argument.ty, argument.is_written(), style),
            };
            let default = match &argument.default {
                _ if index < first_default => String::new(),
                Some((literal, _)) if !is_option => {
                    [" = ", &types::default(literal, &argument.ty, style)].concat()
                }
                _ => " = {}".to_owned(),
            };
            let comma = if index == 0 { "" } else { ", " };
            signature.parameters.extend([comma, &ty, " ", &argument.name]);
            signature.parameters_with_defaults.extend([comma, &ty, " ", &argument.name, &default]);
            signature.arguments.extend([comma, &argument.name]);
            signature.types.extend([comma, &ty]);
            signature.list.push((ty, argument.name.clone()));
        }
        signature
    }
}

/// Finds the four optional keywords that torchgen treats as one `TensorOptions`.
fn tensor_options(arguments: &[Argument]) -> std::ops::Range<usize> {
    const OPTIONS: [(&str, BaseType); 4] = [
        ("dtype", BaseType::ScalarType),
        ("layout", BaseType::Layout),
        ("device", BaseType::Device),
        ("pin_memory", BaseType::Bool),
    ];
    let is_option = |(argument, (name, base)): (&Argument, (&str, BaseType))| {
        argument.keyword_only && argument.name == name && *argument.ty.required() == Type::Base(base)
    };
    arguments
        .windows(OPTIONS.len())
        .position(|four| four.iter().zip(OPTIONS).all(is_option))
        .map_or(0..0, |index| index..index + OPTIONS.len())
}
