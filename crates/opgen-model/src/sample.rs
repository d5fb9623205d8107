//! The calls that generated tests make.

use opgen_syntax::schema::Schema;

use crate::shape::evaluate::{self, Values};
use crate::shape::{Expression, SampleValue};
use crate::{Recipe, Step};

/// Arguments by name, in the schema's order.
#[derive(Clone, Debug)]
pub struct Sample(pub Vec<(String, SampleValue)>);

impl Sample {
    /// Whether it has tensors, and none of them has an element.
    pub fn is_empty(&self) -> bool {
        let shapes = self.shapes();
        !shapes.is_empty() && shapes.iter().all(|shape| shape.contains(&0))
    }

    /// The shape of each of its tensors.
    pub fn shapes(&self) -> Vec<&[u32]> {
        let (mut pending, mut shapes): (Vec<_>, Vec<_>) =
            (self.0.iter().map(|(_, value)| value).collect(), Vec::new());
        while let Some(value) = pending.pop() {
            match value {
                SampleValue::Tensor { shape, .. } => shapes.push(&shape[..]),
                SampleValue::List(items) => pending.extend(items),
                _ => {}
            }
        }
        shapes
    }
}

/// A sample with its defaults filled in, and the op's `new_params` worked out.
pub struct Call<'a>(Values<'a>);

impl<'a> Call<'a> {
    pub fn new(sample: &'a Sample, schema: &'a Schema, recipe: &'a Recipe) -> Self {
        let defaults = schema
            .arguments
            .iter()
            .filter_map(|argument| Some((argument.name.as_str(), SampleValue::default_of(argument)?)));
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
