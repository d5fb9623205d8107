//! The calls that generated tests make.

use crate::shape::Dtype;

/// Arguments by name, in the schema's order.
#[derive(Debug)]
pub struct Sample(pub Vec<(String, SampleValue)>);

#[derive(Debug)]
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
