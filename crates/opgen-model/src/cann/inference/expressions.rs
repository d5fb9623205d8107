//! What C++'s operators, conversions and calls do to the values of a run.

use opgen_scan::cpp;
use opgen_scan::kernel::Type;
use opgen_syntax::expr::{Expr, ExprKind};

use super::number::Number;
use super::paths::{Step, Stop};
use super::run::{FAILED, Frame, Run, Value};
use super::shape::Shape;
use crate::cann::DataType;
use crate::cann::op_def::integer;

/// Gives an integer type's width, and whether it is unsigned.
pub(super) fn integer_type(name: &str) -> Option<(u32, bool)> {
    Some(match name {
        "int" | "int32_t" => (32, false),
        "unsigned" | "unsigned int" | "uint32_t" | "graphStatus" => (32, true),
        "long" | "long long" | "int64_t" => (64, false),
        "unsigned long" | "size_t" | "uint64_t" => (64, true),
        _ => return None,
    })
}

pub(super) fn type_of(text: &str) -> Type {
    Type::new(&cpp::tokens(text))
}

/// Splits `name<arguments>`.
pub(super) fn instance(written: &str) -> (&str, Option<&str>) {
    let parts = written.strip_suffix('>').and_then(|rest| rest.split_once('<'));
    parts.map_or((written, None), |(name, arguments)| (name, Some(arguments)))
}

impl Run<'_> {
    pub fn type_name<'t>(&'t self, ty: &'t Type) -> &'t str {
        self.frame.types.iter().find(|(name, _)| *name == ty.name).map_or(&ty.name, |(_, meant)| meant)
    }

    pub fn is_deduced(&self, ty: &Type) -> bool {
        matches!(self.type_name(ty), "auto" | "")
    }

    pub fn convert(&mut self, value: Value, ty: &Type) -> Step<Value> {
        let name = self.type_name(ty).to_owned();
        Ok(match (name.as_str(), self.load(value)) {
            // A list's items are int64, and another type would split them.
            (name, Value::Items(_)) if !matches!(name, "int64_t" | "void" | "auto") => Value::Unknown,
            ("auto" | "", value) => value,
            (name, Value::Pointer(slot)) if ty.is_pointer => {
                let is_narrower = self.slots[slot].value.number().is_some()
                    && integer_type(name).is_none()
                    && name != self.slots[slot].ty.name;
                if is_narrower { self.escape([Value::Pointer(slot)])? } else { Value::Pointer(slot) }
            }
            (_, value) if ty.is_pointer => value,
            ("Shape", Value::Braces(items)) if !matches!(items[..], [Value::Shape(_) | Value::Unknown]) => {
                Value::Shape(Shape::listed(items.iter().map(Value::number).collect()))
            }
            (_, Value::Braces(mut only)) if only.len() == 1 => self.convert(only.remove(0), ty)?,
            ("bool", value) => Value::int(self.truth(value)?.into()),
            ("string", Value::Chars(text) | Value::Str(text)) => Value::Str(text),
            ("Shape", same @ Value::Shape(_)) | ("DataType", same @ Value::Dtype(_)) => same,
            (name, Value::Number(number)) => {
                Value::of(integer_type(name).and_then(|(bits, is_unsigned)| number.to(bits, is_unsigned)))
            }
            (_, other) => self.escape([other])?,
        })
    }

    pub fn value(&mut self, expression: &Expr) -> Step<Value> {
        self.evaluate(expression).map(|value| self.load(value))
    }

    pub fn holds(&mut self, condition: &Expr) -> Step<bool> {
        let value = self.value(condition)?;
        self.truth(value)
    }

    fn truth(&mut self, value: Value) -> Step<bool> {
        let zero = if value.number().is_some() { Value::int(0) } else { Value::Null };
        self.compare("==", value, zero).map(|is_zero| !is_zero)
    }

    /// `operator` is `==` or `<`.
    fn compare(&mut self, operator: &str, left: Value, right: Value) -> Step<bool> {
        let answer = match (operator, left, right) {
            (_, Value::Number(left), Value::Number(right)) => left.compare(operator, &right),
            ("==", Value::Null, other) | ("==", other, Value::Null) if !matches!(other, Value::Unknown) => {
                Ok(matches!(other, Value::Null))
            }
            ("==", Value::Str(left), Value::Str(right) | Value::Chars(right))
            | ("==", Value::Chars(right), Value::Str(left))
            | ("==", Value::Dtype(left), Value::Dtype(right)) => {
                let is_fixed = left == right || !(left.contains('$') || right.contains('$'));
                let (left, right) = if left.contains('$') { (left, right) } else { (right, left) };
                if is_fixed { Ok(left == right) } else { Err(Some(format!("{left} == {right}"))) }
            }
            _ => Err(None),
        };
        answer.or_else(|condition| self.decide(condition))
    }

    /// The result may be a place.
    pub fn evaluate(&mut self, expression: &Expr) -> Step<Value> {
        self.nested(|run| {
            Ok(match &expression.kind {
                ExprKind::Number(written) => {
                    let number = integer(written).map(Number::constant);
                    Value::of(if written.contains(['u', 'U']) {
                        number.and_then(|it| it.to(64, true))
                    } else {
                        number
                    })
                }
                ExprKind::Str(Some(text)) if text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') => {
                    Value::Chars(format!("\"{text}\""))
                }
                ExprKind::Str(_) => Value::Unknown,
                ExprKind::Name(name) => run.named(name)?,
                ExprKind::Braces(ty, items) => {
                    let items = Value::Braces(items.iter().map(|item| run.value(item)).collect::<Step<_>>()?);
                    run.convert(items, &type_of(ty.as_deref().unwrap_or("auto")))?
                }
                ExprKind::Cast(ty, operand) => match (type_of(ty), run.evaluate(operand)?) {
                    (ty, place) if ty.is_reference => run.escape([place])?,
                    (ty, _) if ty.name == "void" && !ty.is_pointer => Value::Unknown,
                    (ty, value) => run.convert(value, &ty)?,
                },
                ExprKind::Call(callee, arguments) => run.call(callee, arguments)?,
                ExprKind::Index(object, index) => match (run.evaluate(object)?, run.value(index)?.number()) {
                    (Value::Place(slot), Some(index))
                        if run.slots[slot].ty.name == "Shape" && !run.slots[slot].ty.is_pointer =>
                    {
                        Value::Dimension(slot, index)
                    }
                    (object, index) => match (run.load(object.clone()), index) {
                        (Value::Items(list), Some(index)) if !index.is_size => {
                            Value::Number(Number::signed(format!("{list}[{index}]")))
                        }
                        _ => run.escape([object])?,
                    },
                },
                ExprKind::Member { object, .. } => {
                    let object = run.evaluate(object)?;
                    run.escape([object])?
                }
                ExprKind::Unary(operator, operand) => run.unary(operator, operand)?,
                ExprKind::Binary(operator, left, right) if expression.assigned().is_some() => {
                    let (value, target) = (run.value(right)?, run.evaluate(left)?);
                    run.update(&operator[..operator.len() - 1], target, value)?
                }
                ExprKind::Binary(operator, left, right) => run.binary(operator, left, right)?,
                ExprKind::Ternary(condition, then, otherwise) => {
                    let chosen = if run.holds(condition)? { then } else { otherwise };
                    run.evaluate(chosen)?
                }
                ExprKind::Opaque => return Err(Stop::Lost),
            })
        })
    }

    fn named(&mut self, name: &str) -> Step<Value> {
        if let Some((_, slot)) = self.frame.names.iter().rfind(|(own, _)| own == name) {
            return Ok(Value::Place(*slot));
        }
        if let Some((constant, site)) = self.program.constant(name, &self.frame.site) {
            let outer = std::mem::replace(&mut self.frame, Frame { site, ..Frame::default() });
            let value = constant.value.as_ref().map_or(Ok(Value::Unknown), |value| self.evaluate(value));
            let value = value.and_then(|value| self.convert(value, &constant.ty));
            self.frame = outer;
            return value;
        }
        Ok(match name.rsplit("::").next().unwrap_or(name) {
            "nullptr" | "NULL" => Value::Null,
            "false" | "GRAPH_SUCCESS" => Value::int(0),
            "true" => Value::int(1),
            "GRAPH_FAILED" => Value::int(FAILED),
            "UNKNOWN_DIM" => Value::int(-1),
            "UNKNOWN_DIM_NUM" => Value::int(-2),
            dtype => {
                match DataType::named(dtype).filter(|_| dtype.starts_with("DT_")).and_then(DataType::torch) {
                    Some(dtype) => Value::Dtype(format!("at::k{}", dtype.scalar_type)),
                    None => Value::Unknown,
                }
            }
        })
    }

    fn unary(&mut self, operator: &str, operand: &Expr) -> Step<Value> {
        if operator == "!" {
            return Ok(Value::int((!self.holds(operand)?).into()));
        }
        let place = self.evaluate(operand)?;
        Ok(match (operator, &place, self.load(place.clone())) {
            // The tree does not say whether the old value or the new one is meant.
            ("++" | "--", ..) => self.update(&operator[1..], place, Value::int(1)).map(|_| Value::Unknown)?,
            ("&", Value::Place(slot), _) => Value::Pointer(*slot),
            ("*", _, Value::Pointer(slot)) => Value::Place(slot),
            ("-", _, Value::Number(number)) => Value::of(Number::constant(0).apply("-", &number)),
            _ => self.escape([place])?,
        })
    }

    /// `operator` is empty for a plain assignment.
    fn update(&mut self, operator: &str, target: Value, value: Value) -> Step<Value> {
        let operands = self.load(target.clone()).number().zip(value.number());
        let value = if operator.is_empty() {
            value
        } else {
            Value::of(operands.and_then(|(old, by)| old.apply(operator, &by)))
        };
        match &target {
            Value::Place(slot) => self.store(*slot, value)?,
            Value::Dimension(slot, index) => self.write(*slot, Some(index.clone()), value.number())?,
            _ => _ = self.escape([value])?,
        }
        Ok(target)
    }

    fn binary(&mut self, operator: &str, left: &Expr, right: &Expr) -> Step<Value> {
        let is_true = match operator {
            "&&" => self.holds(left)? && self.holds(right)?,
            "||" => self.holds(left)? || self.holds(right)?,
            "," => return self.evaluate(left).and_then(|_| self.evaluate(right)),
            // A stream writes to what follows it.
            ">>" => {
                let places = [self.value(left)?, self.evaluate(right)?];
                return self.escape(places);
            }
            _ => match (operator, self.value(left)?, self.value(right)?) {
                ("==" | "!=", left, right) => self.compare("==", left, right)? == (operator == "=="),
                ("<" | ">=", left, right) => self.compare("<", left, right)? == (operator == "<"),
                (">" | "<=", left, right) => self.compare("<", right, left)? == (operator == ">"),
                (_, Value::Number(left), Value::Number(right)) => {
                    let is_guarded =
                        operator == "-" && self.decided.contains(&(format!("{left} < {right}"), false));
                    let result = left.apply(operator, &right);
                    return Ok(Value::of(if is_guarded {
                        result.map(Number::found_natural)
                    } else {
                        result
                    }));
                }
                (_, left, right) => return self.escape([left, right]),
            },
        };
        Ok(Value::int(is_true.into()))
    }

    fn call(&mut self, callee: &Expr, arguments: &[Expr]) -> Step<Value> {
        let all = |run: &mut Self| {
            arguments.iter().map(|argument| run.evaluate(argument)).collect::<Step<Vec<_>>>()
        };
        match &callee.kind {
            ExprKind::Member { object, name, arrow, .. } => {
                let object = match if *arrow { self.value(object)? } else { self.evaluate(object)? } {
                    Value::Pointer(slot) => Value::Place(slot),
                    other => other,
                };
                let arguments = all(self)?;
                self.method(object, name, arguments)
            }
            ExprKind::Name(name) => all(self).and_then(|arguments| self.function(name, arguments)),
            _ => Err(Stop::Lost),
        }
    }

    pub fn function(&mut self, written: &str, arguments: Vec<Value>) -> Step<Value> {
        let (name, given) = instance(written);
        if let Some((_, slot)) = self.frame.names.iter().rfind(|(own, _)| own == name) {
            let Value::Lambda(function, frame) = self.slots[*slot].value.clone() else {
                return Err(Stop::Lost);
            };
            return self.invoke(&function, Frame { is_outermost: false, ..frame }, arguments);
        }
        let own = self.program.function(name, &self.frame.site);
        if let Some((function, site)) =
            own.filter(|(function, _)| function.parameters.len() >= arguments.len())
        {
            let mut frame = Frame { site, is_outermost: self.depth == 0, ..Frame::default() };
            let mut given = given.into_iter().flat_map(|list| list.split(','));
            for parameter in &function.template {
                let word = given.next();
                if matches!(parameter.ty.name.as_str(), "typename" | "class") {
                    let meant =
                        word.map_or("auto".to_owned(), |word| self.type_name(&type_of(word)).to_owned());
                    frame.types.push((parameter.name.clone(), meant));
                } else {
                    let word = word.ok_or(Stop::Lost)?;
                    let value =
                        integer(word).map_or_else(|| self.named(word), |number| Ok(Value::int(number)))?;
                    let value = self.convert(value, &parameter.ty)?;
                    frame.names.push((parameter.name.clone(), self.allocate(value, parameter.ty.clone())));
                }
            }
            return self.invoke(&function, frame, arguments);
        }
        let (ty, values) =
            (type_of(name), arguments.iter().map(|it| self.load(it.clone())).collect::<Vec<_>>());
        Ok(match (name, ty.name.as_str(), &values[..]) {
            (_, "Shape", []) => Value::Shape(Shape::listed(Vec::new())),
            (_, "Shape" | "string" | "bool", [only]) => self.convert(only.clone(), &ty)?,
            (_, integer, [only]) if integer_type(integer).is_some() => self.convert(only.clone(), &ty)?,
            ("std::min" | "std::max", _, [left, right]) => {
                let ty = type_of(given.unwrap_or("auto"));
                let both =
                    self.convert(left.clone(), &ty)?.number().zip(self.convert(right.clone(), &ty)?.number());
                Value::of(both.and_then(|(left, right)| left.extreme(name, &right)))
            }
            // An entry is never given a graph's unknown sizes.
            (_, "IsUnknownRank" | "IsUnknownShape", [Value::Shape(_) | Value::Pointer(_)]) => Value::int(0),
            (_, "__builtin_expect", [value, _]) => value.clone(),
            // It may be a macro, whose header is absent.
            _ if !name.contains(char::is_lowercase) => return Err(Stop::Lost),
            _ if self.program.only_reads(name)
                && !values.iter().any(|it| matches!(it, Value::Lambda(..))) =>
            {
                Value::Unknown
            }
            _ => self.escape(arguments)?,
        })
    }
}
