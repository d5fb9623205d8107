//! The calls that generated tests make.

use opgen_syntax::schema::{Argument, BaseType, Literal, Schema, Type};

use crate::shape::evaluate::{self, Values};
use crate::shape::{Dtype, Expression};
use crate::{Recipe, Step};

/// Arguments by name, in the schema's order.
#[derive(Debug)]
pub struct Sample(pub Vec<(String, SampleValue)>);

#[derive(Clone, Debug, PartialEq)]
pub enum SampleValue {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(String),
    Dtype(Dtype),
    /// Random values, from the first bound of `range` to below the second.
    Tensor {
        dtype: Dtype,
        shape: Vec<u32>,
        range: Option<(f64, f64)>,
    },
    List(Vec<SampleValue>),
}

/// A sample with its defaults filled in, and the op's `new_params` worked out.
pub struct Call<'a>(Values<'a>);

impl SampleValue {
    pub(crate) fn default_of(argument: &Argument) -> Option<Self> {
        Self::of_literal(&argument.default.as_ref()?.0, &argument.ty)
    }

    fn of_literal(literal: &Literal, ty: &Type) -> Option<Self> {
        Some(match (literal, ty.required()) {
            (Literal::None, _) => Self::None,
            (Literal::List(items), Type::List(item, _)) => {
                Self::List(items.iter().map(|each| Self::of_literal(each, item)).collect::<Option<_>>()?)
            }
            (_, Type::List(item, Some(count @ ..=64))) => {
                Self::List(vec![Self::of_literal(literal, item)?; *count as usize])
            }
            (Literal::Bool(flag), _) => Self::Bool(*flag),
            (Literal::Str { value, .. }, _) => Self::Str(value.clone()),
            (Literal::Number(written) | Literal::Constant(written), Type::Base(base)) => match base {
                BaseType::ScalarType => Self::Dtype(Dtype::of_default(written)?),
                // A whole number promotes no tensor to a floating dtype.
                BaseType::Scalar => {
                    written.parse().map(Self::Int).or(written.parse().map(Self::Float)).ok()?
                }
                BaseType::Float => Self::Float(written.parse().ok()?),
                _ if written == "Mean" => Self::Int(1),
                _ => Self::Int(written.parse().ok()?),
            },
            _ => return None,
        })
    }
}

impl<'a> Call<'a> {
    pub fn new(sample: &'a Sample, schema: &'a Schema, recipe: &'a Recipe) -> Self {
        let defaults = schema
            .arguments
            .iter()
            .filter_map(|each| Some((each.name.as_str(), SampleValue::default_of(each)?)));
        let mut call = Self(
            defaults.chain(sample.0.iter().map(|(name, value)| (name.as_str(), value.clone()))).collect(),
        );
        for step in &recipe.steps {
            if let Step::Let { name, value } = step {
                let value = call.evaluate(value);
                call.0.extend(value.map(|value| (name.as_str(), value)));
            }
        }
        call
    }

    pub fn get(&self, name: &str) -> Option<&SampleValue> {
        self.0.get(name)
    }

    pub fn evaluate(&self, expression: &Expression) -> Option<SampleValue> {
        evaluate::value(expression.meaning().ok()?, &self.0)
    }

    pub fn shape(&self, size: &Expression) -> Option<Vec<u32>> {
        evaluate::sizes(&self.evaluate(size)?)?.into_iter().map(|size| size.try_into().ok()).collect()
    }
}
