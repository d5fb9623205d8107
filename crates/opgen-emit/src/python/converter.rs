//! An op's converter, which tells torchair how a call becomes its operator's node in a graph for GE.

use opgen_model::cann::{Attribute, AttributeKind, Operand, Operator};
use opgen_syntax::schema::BaseType;
use serde::Serialize;

use super::term::{Code, Printer};
use super::{string, variable};
use crate::Result;
use crate::context::Selected;
use crate::fold::{Language, fold};
use crate::output::{Build, Shares};
use crate::printing::joined;

/// The name under which `opgen diff` reports a change to a converter.
pub(crate) const PART: &str = "graph converter";

#[derive(Serialize)]
struct View {
    ops: String,
    name: String,
    parameters: String,
    call: String,
}

/// Renders a converter for each op that has an operator.
pub(crate) fn functions(build: &Build<'_, '_>) -> Result<Vec<Code>> {
    build.ops.iter().filter_map(|selected| function(build, selected)).collect()
}

/// One op's share of the module at `path`.
pub(crate) fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>, path: &str) -> Result<Shares> {
    function(build, selected).into_iter().map(|code| Ok((path.to_owned(), code?.text))).collect()
}

fn function(build: &Build<'_, '_>, selected: &Selected<'_>) -> Option<Result<Code>> {
    let (operator, schema) = (selected.converted_operator()?, &selected.op.schema);
    let printer = Printer::default();
    let obstacles = operator.obstacles(schema, &selected.variant.recipe);
    let call = match obstacles.iter().find(|obstacle| obstacle.stops_every_call) {
        Some(obstacle) => format!("{}({})", printer.helper("_refuse"), string(&obstacle.reason)),
        None => node(operator, selected, &printer),
    };
    let view = View {
        ops: joined(build.names(selected), |(namespace, name, _)| string(&format!("{namespace}::{name}"))),
        name: schema.flat_name(),
        parameters: joined(&schema.arguments, |argument| variable(&argument.name)),
        call,
    };
    // The template calls it.
    printer.helper("_converts");
    let text = build.render("common/converter.py.j2", &view);
    Some(text.map(|text| printer.finish(fold(&text, Language::Python))))
}

fn node(operator: &Operator, selected: &Selected<'_>, printer: &Printer) -> String {
    let input = |input: &Operand| {
        let mut value = variable(&input.variable);
        if let Some(list) = input.list {
            value = format!("{}({value}, \"{}\")", printer.helper("_numbers"), dtype_of(list));
        }
        let argument = selected.op.schema.argument(&input.variable);
        let may_lack_target = argument.is_some_and(|it| it.is_written() && it.ty.is_optional());
        for (guard, applies) in [("_present", may_lack_target), ("_contiguous", input.is_strided)] {
            if applies {
                value = format!("{}({}, {value})", printer.helper(guard), string(&input.variable));
            }
        }
        format!("{}: {value}", string(&input.name))
    };
    let attribute = |it: &Attribute| {
        format!("{}: (\"{}\", {})", string(&it.name), class_of(it.kind), variable(&it.variable))
    };
    let name = |output: &Operand| string(&output.name);
    format!(
        "{}({}, inputs={{{}}}, attrs={{{}}}, outputs=[{}], results=[{}])",
        printer.helper("_node"),
        string(&operator.op_type),
        joined(&operator.inputs, input),
        joined(&operator.attributes, attribute),
        joined(&operator.outputs, name),
        joined(operator.returned(&selected.variant.recipe), name),
    )
}

/// The class in `torchair.ge.attr` for an attribute that holds no tensor.
fn class_of(kind: AttributeKind) -> String {
    let item = match kind.base {
        BaseType::Float => "Float",
        BaseType::Bool => "Bool",
        BaseType::Str => "Str",
        BaseType::ScalarType => "DataType",
        _ => "Int",
    };
    "List".repeat(kind.depth) + item
}

/// The dtype of the tensor that aclnn makes of a list, so that a graph runs the same kernel.
fn dtype_of(list: AttributeKind) -> &'static str {
    match list.base {
        BaseType::Float => "DT_FLOAT",
        BaseType::Bool => "DT_BOOL",
        _ => "DT_INT64",
    }
}
