//! The samples as cases for msopst, and the `reference` as the function that it compares with.

use opgen_model::cann::{Attribute, Count, DataType, Operand, Operator};
use opgen_model::{Call, Contents, Op, Recipe, Role, SampleValue, Variant};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Declared, path, prototype};
use crate::{File, Result, testing};

/// In these formats a tensor has the shape that its sample gives.
const PLAIN_FORMATS: [&str; 6] = ["ND", "NCHW", "NHWC", "NCDHW", "NDHWC", "HWCN"];

#[derive(Serialize)]
struct ExpectView<'a> {
    op_type: &'a str,
    parameters: String,
    body: String,
    /// CANN's name for each of the op's arguments.
    arguments: Vec<&'a str>,
    /// Each output's name, and its place among the results.
    outputs: Vec<(&'a str, usize)>,
}

pub(super) fn files(declared: Declared<'_, '_>) -> Result<Vec<File>> {
    let op_type = &declared.operator.op_type;
    let expect = expectation(declared);
    let case = |mut case: Value| {
        if expect.is_some() {
            case["calc_expect_func_file"] = json!(format!("{op_type}_expect.py:expect"));
        }
        case
    };
    let cases: Vec<Value> =
        cases(declared.selected.op, declared.selected.variant).flatten().map(case).collect();
    if cases.is_empty() {
        return Ok(Vec::new());
    }
    let mut files =
        vec![File::bare(path(&format!("testcases/{op_type}_case.json")), format!("{:#}\n", json!(cases)))];
    if let Some(view) = expect {
        // A reference is any Python, which is not safe to fold.
        let text = declared.context.templates.render("cann/expect.py.j2", &view)?;
        files.push(File::new(path(&format!("testcases/{op_type}_expect.py")), &text));
    }
    Ok(files)
}

/// A line for each sample that makes no case, with the reason.
pub(super) fn omissions(op: &Op, variant: &Variant) -> impl Iterator<Item = String> {
    let name = &op.schema.name;
    let omission = move |(case, number): (Case, usize)| {
        Some(format!("sample {number} of `{name}` makes no ST case: {}", case.err()?))
    };
    cases(op, variant).zip(1..).filter_map(omission)
}

/// What msopst reads, or why a sample has none.
type Case = std::result::Result<Value, String>;

fn cases(op: &Op, Variant { operator, recipe, .. }: &Variant) -> impl Iterator<Item = Case> {
    let case = |(index, sample)| {
        Some(case(operator.as_ref()?, recipe, &Call::new(sample, &op.schema, recipe), index))
    };
    op.samples.iter().enumerate().filter_map(case)
}

/// The combinations that an op's samples call.
pub(super) fn sampled(op: &Op, operator: &Operator, recipe: &Recipe) -> Vec<usize> {
    let of_sample = |sample| {
        let call = Call::new(sample, &op.schema, recipe);
        let values =
            operator.operands().map(|operand| value(operand, recipe, &call).unwrap_or(SampleValue::None));
        combination(operator, &values.collect::<Vec<_>>())
    };
    op.samples.iter().filter_map(of_sample).collect()
}

/// Finds the first combination that has the dtypes of `values` in a plain format. There is one value for each operand.
fn combination(operator: &Operator, values: &[SampleValue]) -> Option<usize> {
    (0..operator.combinations()).find(|combination| {
        operator.operands().zip(values).all(|(operand, value)| {
            let (ty, format) = operand.support.combinations[*combination];
            let has_type = |tensor: &&SampleValue| match tensor {
                SampleValue::Tensor { dtype, .. } => DataType::of(*dtype) == Some(ty),
                // aclnn makes an int64 tensor of a list of integers.
                SampleValue::Int(_) => matches!(ty.ge, "DT_INT64" | "DT_FLOAT"),
                _ => true,
            };
            PLAIN_FORMATS.contains(&format) && tensors(value).iter().all(has_type)
        })
    })
}

fn case(operator: &Operator, recipe: &Recipe, call: &Call<'_>, index: usize) -> Case {
    let unknown = |name: &str| match recipe.obstacle() {
        Some(outside) => outside.reason.clone(),
        None => format!("`{name}` cannot be worked out from its arguments"),
    };
    let operands = || operator.operands();
    let values =
        operands().map(|operand| value(operand, recipe, call).ok_or_else(|| unknown(&operand.variable)));
    let values = values.collect::<std::result::Result<Vec<_>, _>>()?;
    let is_listed =
        |tensor: &SampleValue| matches!(tensor, SampleValue::Tensor { contents: Contents::Listed(_), .. });
    let is_given_list =
        |(operand, value): (&Operand, &SampleValue)| operand.list.is_some() && *value != SampleValue::None;
    if values.iter().flat_map(tensors).any(is_listed) || operands().zip(&values).any(is_given_list) {
        return Err("it lists a tensor's elements, and a case's are random".to_owned());
    }
    let combination = combination(operator, &values).ok_or("`supports` has its dtypes in no plain format")?;
    let described = |side: std::ops::Range<usize>, is_input: bool| -> Vec<Value> {
        let pairs = operands().zip(&values).take(side.end).skip(side.start);
        pairs.flat_map(|(operand, value)| descriptions(operand, value, combination, is_input)).collect()
    };
    let attribute = |Attribute { name, variable, kind, .. }: &Attribute| {
        let kind = if kind.name == "type" { "data_type" } else { kind.name };
        let value = match call.get(variable).ok_or_else(|| unknown(variable))? {
            SampleValue::Int(number) if kind == "float" => json!(*number as f64),
            other => prototype::json(other),
        };
        Ok(json!({ "name": name, "type": kind, "value": value }))
    };
    let mut case = json!({
        "case_name": format!("Test_{}_{:03}", operator.op_type, index + 1),
        "op": operator.op_type,
        "input_desc": described(0..operator.inputs.len(), true),
        "output_desc": described(operator.inputs.len()..values.len(), false),
    });
    if !operator.attributes.is_empty() {
        case["attr"] = operator.attributes.iter().map(attribute).collect::<Case>()?;
    }
    Ok(case)
}

fn value(operand: &Operand, recipe: &Recipe, call: &Call<'_>) -> Option<SampleValue> {
    let output = recipe.output(&operand.variable);
    let Some((size, dtype, when)) = output.and_then(|output| output.role.shape()) else {
        return call.get(&operand.variable).cloned();
    };
    if let Some((condition, _)) = when
        && call.evaluate(condition)? == SampleValue::Bool(false)
    {
        return Some(SampleValue::None);
    }
    let SampleValue::Dtype(dtype) = call.evaluate(dtype)? else { return None };
    Some(SampleValue::Tensor {
        dtype,
        shape: call.shape(size)?,
        contents: Contents::Random,
        placement: Default::default(),
    })
}

fn tensors(value: &SampleValue) -> Vec<&SampleValue> {
    match value {
        SampleValue::List(items) => items.iter().collect(),
        other => vec![other],
    }
}

/// msopst numbers the tensors of a dynamic operand, and has `UNDEFINED` for an absent one.
fn descriptions(operand: &Operand, value: &SampleValue, combination: usize, is_input: bool) -> Vec<Value> {
    let (ty, format) = operand.support.combinations[combination];
    let describe = |(index, tensor): (usize, &SampleValue)| {
        let name = if operand.count == Count::Dynamic {
            format!("{}{index}", operand.name)
        } else {
            operand.name.clone()
        };
        let SampleValue::Tensor { dtype, shape, contents, .. } = tensor else {
            return json!({ "name": name, "format": ["UNDEFINED"], "type": ["UNDEFINED"], "shape": [] });
        };
        let mut description = json!({ "name": name, "format": [format], "type": [ty.name], "shape": shape });
        if is_input {
            let usual = if dtype.torch.contains("int") { (0.0, 10.0) } else { (-2.0, 2.0) };
            description["data_distribute"] = json!(["uniform"]);
            description["value_range"] =
                json!([if let Contents::Between(low, high) = *contents { (low, high) } else { usual }]);
        }
        description
    };
    tensors(value).into_iter().enumerate().map(describe).collect()
}

/// msopst hands over tensors one by one and by name, so a list or a written argument cannot reach the function.
fn expectation<'a>(Declared { selected, operator, .. }: Declared<'_, 'a>) -> Option<ExpectView<'a>> {
    let (reference, recipe) = (testing::reference(selected.op)?, &selected.variant.recipe);
    let inputs = operator
        .inputs
        .iter()
        .filter(|input| input.count != Count::Dynamic)
        .map(|input| (&input.variable, &input.name));
    let names: Vec<_> = inputs
        .chain(operator.attributes.iter().map(|attribute| (&attribute.variable, &attribute.name)))
        .collect();
    let argument = |name: &str| Some(names.iter().find(|(variable, _)| *variable == name)?.1.as_str());
    let output = |output: &'a Operand| {
        let is_new = recipe.outputs.iter().any(|described| {
            *described.name == *output.variable
                && matches!(&described.role, Role::New(new) if new.when.is_none())
        });
        Some((
            output.name.as_str(),
            recipe.returns.iter().position(|name| *name == output.variable).filter(|_| is_new)?,
        ))
    };
    Some(ExpectView {
        op_type: &operator.op_type,
        parameters: reference.parameters,
        body: reference.body,
        arguments: selected.op.schema.declared().map(|(name, _)| argument(name)).collect::<Option<_>>()?,
        outputs: operator.outputs.iter().map(output).collect::<Option<_>>()?,
    })
}
