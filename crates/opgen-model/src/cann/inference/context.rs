//! The methods of CANN's contexts, shapes and attributes.

use opgen_scan::kernel::Type;
use opgen_syntax::schema::BaseType;

use super::expressions::{instance, integer_type, type_of};
use super::number::Number;
use super::paths::{Step, Stop};
use super::run::{Run, Value};
use super::shape::Shape;
use crate::cann::Count;

impl Run<'_> {
    pub fn method(&mut self, object: Value, written: &str, arguments: Vec<Value>) -> Step<Value> {
        let (name, given) = instance(written);
        let values: Vec<Value> = arguments.iter().map(|argument| self.load(argument.clone())).collect();
        let index = values.first().and_then(|first| usize::try_from(first.number()?.as_constant()?).ok());
        if let Value::Place(slot) = object
            && self.slots[slot].ty.name == "Shape"
            && let Some(result) = self.of_shape(slot, name, &values)?
        {
            return Ok(result);
        }
        Ok(match (self.load(object.clone()), name) {
            (Value::Context, "GetAttrs") => Value::Attributes,
            (Value::Context, "GetOutputShape") => Value::Pointer(self.output(index)?),
            (Value::Context, "SetOutputDataType") => {
                self.store(self.output(index)?, values.get(1).cloned().unwrap_or(Value::Unknown))?;
                Value::int(0)
            }
            (Value::Context, _) if name.starts_with("Get") && !name.contains("Output") => {
                self.of_input(name, index, values.len())?
            }
            (Value::Attributes, _) => self.attribute(name, given, index)?,
            (Value::Tensor(tensor), "GetDataType") => Value::Dtype(format!("{tensor}.scalar_type()")),
            (Value::Tensor(tensor), "GetOriginShape" | "GetStorageShape") => {
                Value::Place(self.fixed("Shape", Value::Shape(Shape::of(&tensor))))
            }
            (Value::List(list), "GetData") => Value::Items(list),
            (Value::List(list), "GetSize") => {
                Value::of(Number::natural(format!("int64_t({list}.size())")).to(64, true))
            }
            (Value::Str(text), "c_str") => Value::Chars(text),
            _ => self.escape(arguments.into_iter().chain([object]))?,
        })
    }

    fn fixed(&mut self, ty: &str, value: Value) -> usize {
        self.allocate(value, Type { is_const: true, ..type_of(ty) })
    }

    /// An index counts the tensors of a list one by one, so after a list it may be any output.
    fn output(&self, index: Option<usize>) -> Step<usize> {
        let outputs = index.and_then(|index| self.prototype.outputs.get(..=index)).ok_or(Stop::Lost)?;
        let is_certain = outputs.iter().all(|output| output.count != Count::Dynamic);
        if is_certain { Ok(outputs.len() - 1) } else { Err(Stop::Lost) }
    }

    /// Sets a dimension, or with no index appends one.
    pub fn write(&mut self, slot: usize, index: Option<Number>, dim: Option<Number>) -> Step<()> {
        if let Some((_, writes)) = self.looping.as_mut().filter(|_| slot < self.prototype.outputs.len()) {
            writes.push((slot, index, dim));
            return Ok(());
        }
        let changed = match (self.slots[slot].value.clone(), index) {
            (Value::Shape(shape), Some(index)) => shape.set(&index, dim),
            (Value::Shape(shape), None) => shape.append(dim),
            _ => None,
        };
        self.store(slot, changed.map_or(Value::Unknown, Value::Shape))
    }

    /// Returns `None` for a method that is not known.
    fn of_shape(&mut self, slot: usize, name: &str, values: &[Value]) -> Step<Option<Value>> {
        let shape =
            if let Value::Shape(shape) = &self.slots[slot].value { Some(shape.clone()) } else { None };
        let mut resize = |rank: Option<Number>| {
            let resized = shape.clone().zip(rank).map(|(shape, rank)| Value::Shape(shape.with_rank(rank)));
            self.store(slot, resized.unwrap_or(Value::Unknown)).map(|()| Value::Unknown)
        };
        Ok(Some(match (name, values) {
            ("SetDimNum", [rank]) => resize(rank.number())?,
            ("SetScalar", []) => resize(Some(Number::constant(0)))?,
            ("GetDim", [index]) => Value::of(shape.and_then(|shape| shape.get(&index.number()?))),
            ("GetDimNum", []) => Value::of(shape.and_then(|shape| shape.rank()?.to(64, true))),
            ("GetShapeSize", []) => Value::of(shape.and_then(|shape| shape.elements())),
            ("SetDim", [Value::Number(index), dim]) => {
                self.write(slot, Some(index.clone()), dim.number()).map(|()| Value::Unknown)?
            }
            ("AppendDim", [dim]) => self.write(slot, None, dim.number()).map(|()| Value::Place(slot))?,
            _ => return Ok(None),
        }))
    }

    fn of_input(&mut self, method: &str, index: Option<usize>, arguments: usize) -> Step<Value> {
        let inputs = &self.prototype.inputs;
        let (Some((side, part)), Some(index), 1) = (method.split_once("Input"), index, arguments) else {
            return Ok(Value::Unknown);
        };
        // A plain index counts only the tensors that are there, so it is certain only if no earlier one is absent.
        let is_plain = side == "Get";
        let counted = if is_plain { 0 } else { index }..=index;
        for position in counted {
            let Some(input) = inputs.get(position).filter(|input| input.count != Count::Dynamic) else {
                return Ok(Value::Unknown);
            };
            if input.count == Count::Optional && !self.decide(Some(format!("${position}$.has_value()")))? {
                let is_absent = position == index && (!is_plain || index + 1 == inputs.len());
                return Ok(if is_absent && part != "DataType" { Value::Null } else { Value::Unknown });
            }
        }
        let tensor =
            format!("${index}${}", if inputs[index].count == Count::Optional { ".value()" } else { "" });
        Ok(match part {
            _ if inputs[index].list.is_some() => Value::Unknown,
            "Shape" => Value::Pointer(self.fixed("Shape", Value::Shape(Shape::of(&tensor)))),
            "DataType" => Value::Dtype(format!("{tensor}.scalar_type()")),
            "Tensor" | "Desc" => Value::Tensor(tensor),
            _ => Value::Unknown,
        })
    }

    /// `given` is the type that `GetAttrPointer` reads it as. An adapter passes every attribute, so none is null.
    fn attribute(&mut self, method: &str, given: Option<&str>, index: Option<usize>) -> Step<Value> {
        let Some((index, attribute)) =
            index.and_then(|index| Some((index, self.prototype.attributes.get(index)?)))
        else {
            return Ok(Value::Unknown);
        };
        let variable = format!("${}$", self.prototype.inputs.len() + index);
        let ty = match (method, given) {
            ("GetAttrPointer", Some(given)) if given.ends_with("TypedContinuousVector<int64_t>") => {
                "ContinuousVector".to_owned()
            }
            ("GetAttrPointer", Some(given)) => type_of(given).name,
            ("GetInt", _) => "int64_t".to_owned(),
            ("GetBool", _) => "bool".to_owned(),
            ("GetStr", _) => "char".to_owned(),
            ("GetListInt", _) => "ContinuousVector".to_owned(),
            _ => return Ok(Value::Unknown),
        };
        let value = match (attribute.kind.base, attribute.kind.depth, ty.as_str(), integer_type(&ty)) {
            (BaseType::Str, 0, "char", _) => return Ok(Value::Chars(variable)),
            (BaseType::Int, 1, "ContinuousVector", _) => return Ok(Value::List(variable)),
            (BaseType::Bool, 0, "bool", _) => Value::int(self.decide(Some(variable))?.into()),
            // To read it as unsigned is to say that it is never negative.
            (BaseType::Int, 0, _, Some((bits, true))) => Value::of(Number::natural(variable).to(bits, true)),
            (BaseType::Int, 0, _, Some(_)) => Value::Number(Number::signed(variable)),
            _ => Value::Unknown,
        };
        Ok(Value::Pointer(self.fixed(&ty, value)))
    }
}
