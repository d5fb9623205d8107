//! Runs a project's own `InferShape` and `InferDataType` on symbols, to learn each output's `size` and `dtype`. An
//! expression holds for every call that the function accepts. Where it met code that it does not understand, and that
//! could matter, there is none.

mod context;
mod expressions;
mod number;
mod paths;
mod run;
mod shape;

use itertools::Itertools;
use opgen_scan::cpp;
use opgen_scan::kernel::{Expanded, Program, Site};

use super::prototype::{Inferred, Prototype};
use paths::{Budget, Paths, Stop, explore};
use run::{Frame, Run, Value};
use shape::{Dims, Shape};

/// Stands for the variable of a `map_dims`.
const COUNTER: &str = "$i$";
/// A longer expression is of no use to a reader.
const LONGEST: usize = 600;

/// `units` are the project's sources, each with its path from the project's folder.
pub(crate) fn read(prototype: &mut Prototype, units: &[(&str, &Expanded)]) {
    let units = units
        .iter()
        .filter(|(_, unit)| unit.text.contains("Infer") && unit.text.contains(&*prototype.op_type));
    let mut found: [Vec<Vec<Option<Inferred>>>; 2] = Default::default();
    for (path, unit) in units {
        let tokens = cpp::tokens(&unit.text);
        for (method, found) in ["InferShape", "InferDataType"].into_iter().zip(&mut found) {
            let program = Program::new(unit, &tokens);
            for (function, site) in program.registered(&prototype.op_type, method) {
                let paths = outputs(&program, prototype, (&function, site), method == "InferShape");
                let inferred = |index: usize| {
                    let dims = paths.as_ref()?.merge(&|outputs| outputs[index].clone(), &either_shape)?;
                    let (expression, function) = (dims.text(), function.clone());
                    (!program.is_in_doubt()).then(|| Inferred {
                        expression,
                        file: (*path).to_owned(),
                        function,
                    })
                };
                found.push((0..prototype.outputs.len()).map(inferred).collect());
            }
        }
    }
    for (index, output) in prototype.outputs.iter_mut().enumerate() {
        // A function may be registered twice, in the `OpDef` and apart from it.
        [output.size, output.dtype] = found.each_ref().map(|all| {
            let all = all.iter().map(|outputs| outputs[index].clone());
            all.unique_by(|it| it.as_ref().map(|it| it.expression.clone())).exactly_one().ok()?
        });
    }
}

/// Runs one function. A dtype is given as [`Dims::Other`].
fn outputs(
    program: &Program<'_>,
    prototype: &Prototype,
    (function, site): (&str, Site),
    is_shape: bool,
) -> Option<Paths<Vec<Option<Dims>>>> {
    let budget = Budget::default();
    let mut start = Run {
        program,
        prototype,
        budget: &budget,
        slots: Vec::new(),
        frame: Frame { site, ..Frame::default() },
        choices: Vec::new(),
        decided: Vec::new(),
        has_skipped: false,
        looping: None,
        depth: 0,
    };
    for _ in &prototype.outputs {
        let (value, ty) =
            if is_shape { (Value::Shape(Shape::untouched()), "Shape") } else { (Value::Unknown, "DataType") };
        start.allocate(value, expressions::type_of(ty));
    }
    let paths = explore(Vec::new(), &|choices| {
        let mut run = Run { choices, ..start.clone() };
        let status = run.function(function, vec![Value::Context])?;
        let holds =
            |condition: &str| run.decided.iter().any(|(known, is_true)| *is_true && known == condition);
        let output = |slot: &run::Slot| match &slot.value {
            Value::Shape(shape) => shape.dims(&holds),
            Value::Dtype(dtype) => Some(Dims::Other(dtype.clone())),
            _ => None,
        };
        match status.number().and_then(|status| status.as_constant()) {
            Some(0) if !run.has_skipped => {
                Ok(Some(run.slots[..prototype.outputs.len()].iter().map(output).collect()))
            }
            Some(1..) => Ok(None),
            _ => Err(Stop::Lost),
        }
    });
    paths.ok()
}

fn either(condition: &str, then: String, otherwise: String) -> Option<String> {
    let then = if then.contains('?') && !then.starts_with('{') { format!("({then})") } else { then };
    Some(format!("{condition} ? {then} : {otherwise}")).filter(|text| text.len() < LONGEST)
}

fn either_shape(condition: &str, then: Dims, otherwise: Dims) -> Option<Dims> {
    let list = |dims: Dims| match dims {
        Dims::Tensor(tensor) => format!("{tensor}.sizes()"),
        other => other.text(),
    };
    match (then, otherwise) {
        (Dims::Braces(then), Dims::Braces(otherwise)) if then.len() == otherwise.len() => {
            let dim = |(then, otherwise)| {
                if then == otherwise { Some(then) } else { either(condition, then, otherwise) }
            };
            then.into_iter().zip(otherwise).map(dim).collect::<Option<_>>().map(Dims::Braces)
        }
        (then, otherwise) => either(condition, list(then), list(otherwise)).map(Dims::Other),
    }
}
