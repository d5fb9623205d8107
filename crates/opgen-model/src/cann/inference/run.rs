//! One path through an inference function: its variables, its statements, and the choices that it makes.

use std::rc::Rc;

use opgen_scan::kernel::{Declaration, Function, Program, Site, Statement, Type};
use opgen_syntax::expr::{Expr, ExprKind};

use super::COUNTER;
use super::number::Number;
use super::paths::{Budget, Step, Stop, explore};
use super::shape::{Dims, Shape};
use crate::cann::prototype::Prototype;

pub(super) const FAILED: i64 = 0xFFFF_FFFF;
const MOST_NESTING: usize = 96;

#[derive(Clone)]
pub(super) enum Value {
    /// It is not understood. It never leads to a variable that is.
    Unknown,
    Null,
    /// A `bool` is 0 or 1, since a path has chosen it.
    Number(Number),
    /// A `char*` and a `std::string`, which differ in what `==` compares.
    Chars(String),
    Str(String),
    Dtype(String),
    Shape(Shape),
    Braces(Vec<Value>),
    Context,
    Attributes,
    /// What describes an input.
    Tensor(String),
    /// An attribute that is a list of integers, and a pointer to its items.
    List(String),
    Items(String),
    Lambda(Rc<Function>, Frame),
    /// These hold the index of a slot. A place and a dimension can be assigned to.
    Pointer(usize),
    Place(usize),
    Dimension(usize, Number),
}

#[derive(Clone)]
pub(super) struct Slot {
    pub value: Value,
    pub ty: Type,
    /// Code that is not understood has had it, and may change it at any time.
    pub has_escaped: bool,
}

#[derive(Clone, Default)]
pub(super) struct Frame {
    pub site: Site,
    pub names: Vec<(String, usize)>,
    /// What each of a template's type parameters stands for.
    pub types: Vec<(String, String)>,
    /// It is the inference function's own, so what it returns is the verdict.
    pub is_outermost: bool,
}

/// What the body of a loop does to an output: its slot, the index unless it appends, and the dimension.
pub(super) type Write = (usize, Option<Number>, Option<Number>);

#[derive(Clone)]
pub(super) struct Run<'r> {
    pub program: &'r Program<'r>,
    pub prototype: &'r Prototype,
    pub budget: &'r Budget,
    /// The outputs come first.
    pub slots: Vec<Slot>,
    pub frame: Frame,
    /// The answers to the questions that are still to come, last first.
    pub choices: Vec<bool>,
    pub decided: Vec<(String, bool)>,
    /// It passed over statements that lead only to a failure, so it must not succeed.
    pub has_skipped: bool,
    /// In a loop whose count is a symbol, this has the number of slots that are older than it, and what it has written.
    pub looping: Option<(usize, Vec<Write>)>,
    pub depth: usize,
}

impl Value {
    pub fn int(value: i64) -> Self {
        Self::Number(Number::constant(value))
    }

    pub fn of(number: Option<Number>) -> Self {
        number.map_or(Self::Unknown, Self::Number)
    }

    pub fn number(&self) -> Option<Number> {
        if let Self::Number(number) = self { Some(number.clone()) } else { None }
    }
}

impl Run<'_> {
    /// Takes the path's answer to a question. One with no text cannot be written in an entry.
    pub fn decide(&mut self, condition: Option<String>) -> Step<bool> {
        if let Some((_, answer)) = self.decided.iter().find(|(known, _)| Some(known) == condition.as_ref()) {
            return Ok(*answer);
        }
        // What equals one literal equals no other.
        fn subject(condition: &str) -> Option<&str> {
            let (left, right) = condition.rsplit_once(" == ")?;
            (!right.contains('$')).then_some(left)
        }
        if let Some(own) = condition.as_deref().and_then(subject)
            && self.decided.iter().any(|(known, is_true)| *is_true && subject(known) == Some(own))
        {
            return Ok(false);
        }
        let Some(answer) = self.choices.pop() else { return Err(Stop::Ask(condition)) };
        self.decided.extend(condition.map(|condition| (condition, answer)));
        Ok(answer)
    }

    pub fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        self.budget.spend()?;
        self.depth += 1;
        let result = if self.depth < MOST_NESTING { inner(self) } else { Err(Stop::Lost) };
        self.depth -= 1;
        result
    }

    pub fn allocate(&mut self, value: Value, ty: Type) -> usize {
        self.slots.push(Slot { value, ty, has_escaped: false });
        self.slots.len() - 1
    }

    pub fn load(&self, value: Value) -> Value {
        match value {
            Value::Place(slot) => self.slots[slot].value.clone(),
            Value::Dimension(slot, index) => match &self.slots[slot].value {
                Value::Shape(shape) => Value::of(shape.get(&index)),
                _ => Value::Unknown,
            },
            other => other,
        }
    }

    pub fn store(&mut self, slot: usize, value: Value) -> Step<()> {
        if self.looping.as_ref().is_some_and(|(older, _)| slot < *older) {
            return Err(Stop::Lost);
        }
        if !self.slots[slot].has_escaped {
            self.slots[slot].value = self.convert(value, &self.slots[slot].ty.clone())?;
        }
        Ok(())
    }

    /// Gives some values to code that is not understood, and so forgets all that they can change.
    pub fn escape(&mut self, values: impl IntoIterator<Item = Value>) -> Step<Value> {
        for value in values {
            match value {
                Value::Context | Value::Lambda(..) => return Err(Stop::Lost),
                Value::Braces(items) => _ = self.escape(items)?,
                Value::Pointer(slot) | Value::Place(slot) | Value::Dimension(slot, _) => {
                    let held = self.slots[slot].value.clone();
                    if !self.slots[slot].ty.is_const {
                        self.store(slot, Value::Unknown)?;
                        self.slots[slot].has_escaped = true;
                    }
                    self.nested(|run| run.escape([held]))?;
                }
                _ => {}
            }
        }
        Ok(Value::Unknown)
    }

    pub fn bind(&mut self, Declaration { ty, name, .. }: &Declaration, value: Value) -> Step<()> {
        let is_same = |slot: usize| {
            !ty.is_const
                || self.slots[slot].value.number().is_none()
                || self.is_deduced(ty)
                || self.slots[slot].ty.name == ty.name
        };
        let slot = match value {
            Value::Place(slot) if ty.is_reference && is_same(slot) => slot,
            Value::Dimension(..) if ty.is_reference => return Err(Stop::Lost),
            value => {
                let value = self.convert(value, ty)?;
                // A later assignment converts to the type that `auto` stood for.
                let name = match &value {
                    Value::Number(number) if self.is_deduced(ty) => number.type_name(),
                    Value::Shape(_) => "Shape",
                    _ => self.type_name(ty),
                };
                let name = name.to_owned();
                self.allocate(value, Type { name, ..ty.clone() })
            }
        };
        self.frame.names.push((name.clone(), slot));
        Ok(())
    }

    pub fn invoke(&mut self, function: &Function, frame: Frame, arguments: Vec<Value>) -> Step<Value> {
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = self.nested(|run| {
            let mut arguments = arguments.into_iter();
            for parameter in &function.parameters {
                let value = match arguments.next() {
                    Some(given) => given,
                    None => run.evaluate(parameter.value.as_ref().ok_or(Stop::Lost)?)?,
                };
                run.bind(parameter, value)?;
            }
            // The function that was meant is then another one, of the same name.
            arguments.next().map_or(Ok(()), |_| Err(Stop::Lost))?;
            let result = run.execute(&function.body)?.unwrap_or(Value::Unknown);
            if function.returns.is_reference { Ok(result) } else { run.convert(result, &function.returns) }
        });
        self.frame = outer;
        result
    }

    /// Gives what the statement returns, if it does.
    fn execute(&mut self, statement: &Statement) -> Step<Option<Value>> {
        self.nested(|run| match statement {
            Statement::Block(statements) => run.scoped(|run| run.sequence(statements)),
            Statement::Declare(declarations) => {
                for declaration in declarations {
                    let value = match &declaration.value {
                        Some(value) => run.evaluate(value)?,
                        None if declaration.ty.name == "Shape" && !declaration.ty.is_pointer => {
                            Value::Braces(Vec::new())
                        }
                        None => Value::Unknown,
                    };
                    run.bind(declaration, value)?;
                }
                Ok(None)
            }
            Statement::Lambda(name, captures, function) => {
                let lambda = Value::Lambda(function.clone(), run.captured(captures)?);
                let slot = run.allocate(lambda, Type::default());
                run.frame.names.push((name.clone(), slot));
                Ok(None)
            }
            Statement::Evaluate(expression) => run.evaluate(expression).map(|_| None),
            Statement::If(condition, branches) => {
                let branch = &branches[usize::from(!run.holds(condition)?)];
                run.scoped(|run| run.execute(branch))
            }
            Statement::For(start, condition, step, body) => {
                run.scoped(|run| run.repeat(start, condition, step, body))
            }
            Statement::Return(None) => Ok(Some(Value::Unknown)),
            Statement::Return(Some(value)) => run.evaluate(value).map(Some),
            Statement::Refuse(statements) => {
                // A failure's message is often built by code that is not understood.
                match run.scoped(|run| run.sequence(statements)) {
                    Err(Stop::Lost) => run.has_skipped = true,
                    other => _ = other?,
                }
                Ok(Some(Value::int(FAILED)))
            }
            Statement::Unread => Err(Stop::Lost),
        })
    }

    fn sequence(&mut self, statements: &[Statement]) -> Step<Option<Value>> {
        statements.iter().find_map(|statement| self.execute(statement).transpose()).transpose()
    }

    fn scoped<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.frame.names.len();
        let result = inner(self);
        self.frame.names.truncate(count);
        result
    }

    fn captured(&mut self, captures: &[String]) -> Step<Frame> {
        if captures.iter().any(|capture| capture.len() > 1 && capture.contains('=')) {
            return Err(Stop::Lost);
        }
        let (mut frame, has) =
            (self.frame.clone(), |text: &str| captures.iter().any(|capture| capture == text));
        for (name, slot) in &mut frame.names {
            if !has(&format!("&{name}")) && (has(name) || has("=")) {
                self.slots.push(self.slots[*slot].clone());
                *slot = self.slots.len() - 1;
            }
        }
        Ok(frame)
    }

    fn repeat(
        &mut self,
        start: &Statement,
        condition: &Expr,
        step: &Expr,
        body: &Statement,
    ) -> Step<Option<Value>> {
        self.execute(start)?;
        if let (
            Statement::Declare(declared),
            ExprKind::Binary("<", left, bound),
            ExprKind::Unary("++", stepped),
        ) = (start, &condition.kind, &step.kind)
            && let [counter] = &declared[..]
            && [left, stepped].iter().all(|side| side.as_name() == Some(&counter.name))
            && !bound.parts().any(|part| part.assigned().is_some() || part.as_name() == Some(&counter.name))
            && let Some(end) = self.value(bound)?.number().filter(|end| end.as_constant().is_none())
        {
            return self.summarize(&end, bound, body).map(|()| None);
        }
        while self.holds(condition)? {
            if let Some(result) = self.scoped(|run| run.execute(body))? {
                return Ok(Some(result));
            }
            self.evaluate(step)?;
        }
        Ok(None)
    }

    /// Runs a loop up to a symbol, by running its body once for any value of its counter, the newest variable. The body
    /// may only check something, or give an output one dimension.
    fn summarize(&mut self, end: &Number, bound: &Expr, body: &Statement) -> Step<()> {
        let slot = self.frame.names.last().ok_or(Stop::Lost)?.1;
        let first = self.slots[slot].value.number().and_then(|first| first.as_constant());
        let first =
            first.filter(|first| *first >= 0 && self.looping.is_none() && !end.is_size).ok_or(Stop::Lost)?;
        let counter =
            Number::natural(COUNTER.to_owned()).apply("+", &Number::constant(first)).ok_or(Stop::Lost)?;
        let mut inner = Self { looping: Some((self.slots.len(), Vec::new())), ..self.clone() };
        inner.slots[slot].value = inner.convert(Value::Number(counter.clone()), &self.slots[slot].ty)?;
        // An earlier round may have changed an output, and with it the bound.
        inner.slots[..self.prototype.outputs.len()]
            .iter_mut()
            .for_each(|output| output.value = Value::Unknown);
        let rounds = explore(Vec::new(), &|choices| {
            let mut run = Self { choices, ..inner.clone() };
            run.value(bound)?.number().ok_or(Stop::Lost)?;
            match run.execute(body)? {
                None if !run.has_skipped => Ok(run.looping.take().map(|(_, writes)| writes)),
                Some(status)
                    if run.load(status.clone()).number() == Some(Number::constant(FAILED))
                        && run.frame.is_outermost =>
                {
                    Ok(None)
                }
                _ => Err(Stop::Lost),
            }
        })?;
        let is_counter = |index: &Number| first == 0 && index.beyond(&counter) == Some(0);
        let target = |writes: &Vec<Write>| match &writes[..] {
            [] => Some(None),
            [(slot, index, _)] if index.as_ref().is_none_or(is_counter) => {
                Some(Some((*slot, index.is_none())))
            }
            _ => None,
        };
        let Some((slot, appends)) = rounds.merge(&target, &|_, _, _| None).ok_or(Stop::Lost)? else {
            return Ok(());
        };
        let dim = rounds.merge(&|writes| Some(writes.first()?.2.as_ref()?.to_string()), &super::either);
        let count = end.apply("-", &Number::constant(first)).ok_or(Stop::Lost)?;
        let filled = dim.and_then(|dim| {
            let copied =
                dim.strip_suffix(&format!(".size({counter})")).filter(|tensor| !tensor.contains(' '));
            let from_end = copied.and_then(|tensor| end.beyond(Shape::of(tensor).rank()?));
            let dims = match copied.zip(from_end) {
                Some((tensor, 0)) if first == 0 => Dims::Tensor(tensor.to_owned()),
                Some((tensor, ..0)) => Dims::Other(format!("slice_dims({tensor}, {first}, {})", from_end?)),
                Some((tensor, 0)) => Dims::Other(format!("slice_dims({tensor}, {first}, {end})")),
                _ => Dims::Other(format!("map_dims(irange({count}), {COUNTER}, {dim})")),
            };
            let Value::Shape(shape) = self.slots[slot].value.clone() else { return None };
            if appends { shape.extended(dims, count) } else { shape.with_head(dims, count) }
        });
        self.store(slot, filled.map_or(Value::Unknown, Value::Shape))
    }
}
