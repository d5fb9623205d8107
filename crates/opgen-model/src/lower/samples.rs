//! `samples`: each is a call that the op's schema accepts.

use opgen_syntax::decode::{Entries, Given};
use opgen_syntax::schema::{BaseType, Schema, Type};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Code, Diagnostic, Diagnostics, listed, lookalike, plural};

use crate::names::check_argument_keys;
use crate::shape::Dtype;
use crate::spec::functions::OpEntry;
use crate::{Contents, Placement, Sample, SampleValue};

pub(super) fn read(entry: &OpEntry, schema: &Schema, report: &mut Diagnostics) -> Vec<Sample> {
    entry
        .samples
        .iter()
        .filter_map(|sample| report.unless_errors(|report| read_sample(sample, schema, report)))
        .collect()
}

pub(crate) fn read_sample(
    sample: &Given<Entries<Node>>,
    schema: &Schema,
    report: &mut Diagnostics,
) -> Option<Sample> {
    let has_stray = !check_argument_keys(&sample.value, schema, report);
    let (mut values, mut missing) = (Vec::new(), Vec::new());
    for argument in &schema.arguments {
        match sample.value.iter().find(|(name, _)| **name == argument.name) {
            Some((_, node)) => {
                // torch passes the number in `x + 2` to `add.Tensor`, where it promotes less than any tensor.
                let may_be_number = schema.is_of_aten() && argument.ty == Type::TENSOR;
                let number = || value(node, &Type::Base(BaseType::Scalar)).ok().filter(|_| may_be_number);
                let read = value(node, &argument.ty).or_else(|fault| number().ok_or(fault));
                values.extend(report.take(read).map(|value| (argument.name.clone(), value)));
            }
            None => missing.extend(argument.default.is_none().then_some(&argument.name)),
        }
    }
    if !missing.is_empty() && !has_stray {
        return report.fail(Diagnostic::new(
            Code::InvalidSample,
            sample.span,
            format!("this sample lacks {}", listed(missing)),
        ));
    }
    Some(Sample(values))
}

fn value(node: &Node, ty: &Type) -> Result<SampleValue, Diagnostic> {
    let text = node.as_text().map_or("", |text| text.as_str());
    let int = || text.parse().ok().map(SampleValue::Int);
    // YAML's `.inf` is Python's `inf`.
    let float = || text.replace(".inf", "inf").replace(".nan", "nan").parse().ok().map(SampleValue::Float);
    let value = match (ty, node.as_list()) {
        (Type::Optional(_), _) if node.is_null() || text == "None" => Some(SampleValue::None),
        (Type::Optional(inner), _) => return value(node, inner),
        (Type::List(item, _), Some(items)) => {
            return items
                .iter()
                .map(|element| value(element, item))
                .collect::<Result<_, _>>()
                .map(SampleValue::List);
        }
        (Type::Base(BaseType::Tensor), _) => tensor(text)
            .transpose()
            .map_err(|message| Diagnostic::new(Code::InvalidSample, node.span, message))?,
        // Many of op-plugin's ops take a dtype as an `int`.
        (Type::Base(BaseType::Int | BaseType::SymInt), _) => {
            int().or_else(|| Some(SampleValue::Int(dtype(text)?.code.into())))
        }
        (Type::Base(BaseType::Layout | BaseType::MemoryFormat | BaseType::DeviceIndex), _) => int(),
        (Type::Base(BaseType::Float), _) => float(),
        (Type::Base(BaseType::Scalar), _) => {
            int().or_else(float).or_else(|| node.as_bool().map(SampleValue::Bool))
        }
        (Type::Base(BaseType::Bool | BaseType::SymBool), _) => node.as_bool().map(SampleValue::Bool),
        (Type::Base(BaseType::Str | BaseType::Device), _) => {
            node.as_text().map(|text| SampleValue::Str(text.to_string()))
        }
        (Type::Base(BaseType::ScalarType), _) => dtype(text).map(SampleValue::Dtype).or_else(int),
        _ => None,
    };
    value.ok_or_else(|| {
        let wrong = Diagnostic::new(Code::InvalidSample, node.span, format!("expected a value of the type `{ty}`, found {}", node.describe()));
        let help = "a tensor is written as in `float16[8, 2048]` or `int64[8] in 0..4`, and in quotes inside `[]` or `{}`";
        node.as_text().and_then(lookalike).unwrap_or(if ty.holds_tensors() { wrong.help(help) } else { wrong })
    })
}

/// Reads a value that needs no type to be told from others: a tensor, a dtype or a real number.
pub fn read_spelt(text: &str) -> Option<SampleValue> {
    let tensor = || tensor(text)?.ok();
    tensor()
        .or_else(|| dtype(text).map(SampleValue::Dtype))
        .or_else(|| text.parse().ok().map(SampleValue::Float))
}

fn dtype(name: &str) -> Option<Dtype> {
    let name = name.trim().trim_start_matches("torch.");
    Dtype::from_torch(name).or_else(|| Dtype::NEWER.iter().find(|dtype| dtype.torch == name).copied())
}

/// Reads `float16[8, 4]`, and then any of `in 0..4`, `= [0, 2]`, `strides [1, 8]`, `on cpu`, `nz` and `requires_grad`.
fn tensor(text: &str) -> Option<Result<SampleValue, String>> {
    let (dtype, (shape, mut rest)) = (dtype(text.split_once('[')?.0)?, numbers(&text[text.find('[')?..])?);
    let (mut range, mut listed, mut placement) = (None, None, Placement::default());
    while !rest.is_empty() {
        let (word, after) = rest.split_at(rest.find([' ', '[']).unwrap_or(rest.len()));
        rest = after.trim_start();
        match word {
            "in" => {
                let (low, after) = rest.split_once("..")?;
                let (high, after) = after.trim_start().split_once(' ').unwrap_or((after, ""));
                let (low, high): (f64, f64) = (low.trim().parse().ok()?, high.trim().parse().ok()?);
                (range, rest) =
                    (Some((low < high && (high - low).is_finite()).then_some((low, high))?), after);
            }
            "=" => {
                let (items, after) = items(rest)?;
                (listed, rest) = (Some(items), after);
            }
            "strides" => {
                let (strides, after) = numbers(rest).filter(|(strides, _)| strides.len() == shape.len())?;
                (placement.strides, rest) = (Some(strides), after);
            }
            "on" => (placement.on_cpu, rest) = (true, rest.strip_prefix("cpu")?),
            "nz" => placement.is_nz = true,
            "requires_grad" if dtype.torch.contains("float") || dtype.torch.starts_with("complex") => {
                placement.requires_grad = true
            }
            _ => return None,
        }
        rest = rest.trim_start();
    }
    let is_possible = !placement.is_nz || (!placement.on_cpu && placement.strides.is_none());
    let contents = match (listed, range) {
        (None, None) => Ok(Contents::Random),
        (None, Some((low, high))) => Ok(Contents::Between(low, high)),
        (Some(items), None) if placement.strides.is_none() => elements(&items, dtype, &shape),
        (Some(_), _) => Err("a tensor whose elements are listed takes neither `in` nor `strides`".to_owned()),
    };
    is_possible.then(|| Ok(SampleValue::Tensor { dtype, shape, contents: contents?, placement }))
}

fn elements(items: &[&str], dtype: Dtype, shape: &[u32]) -> Result<Contents, String> {
    let name = dtype.torch;
    let count = shape.iter().fold(1, |count: usize, size| count.saturating_mul(*size as usize));
    if items.len() != count {
        return Err(format!(
            "`{name}{shape:?}` has {}, and the list {}",
            plural(count, "element"),
            items.len()
        ));
    } else if name.ends_with("int4") || name.starts_with("float4") {
        return Err(format!("the elements of `{name}` are packed, and cannot be listed"));
    }
    let bits = name.split_once("int").and_then(|(sign, bits)| Some((sign, bits.parse::<u32>().ok()?)));
    let read = |item: &str| match bits {
        Some((sign, bits)) => {
            let low = if sign.ends_with('u') { 0 } else { -(1 << (bits - 1)) };
            let fits = |number: &i64| (low..low + (1 << bits)).contains(&i128::from(*number));
            item.parse().ok().filter(fits).map(SampleValue::Int)
        }
        None if name == "bool" => item.to_lowercase().parse().ok().map(SampleValue::Bool),
        None => item.parse().ok().map(SampleValue::Float),
    };
    let element = |item: &&str| read(item).ok_or_else(|| format!("`{item}` is not a value of `{name}`"));
    items.iter().map(element).collect::<Result<_, _>>().map(Contents::Listed)
}

/// A list in brackets, and what follows it.
fn items(text: &str) -> Option<(Vec<&str>, &str)> {
    let (items, rest) = text.strip_prefix('[')?.split_once(']')?;
    Some((items.split(',').filter(|_| !items.trim().is_empty()).map(str::trim).collect(), rest.trim()))
}

fn numbers(text: &str) -> Option<(Vec<u32>, &str)> {
    let (items, rest) = items(text)?;
    Some((items.iter().map(|item| item.parse().ok()).collect::<Option<_>>()?, rest))
}
