//! The order of an adapter: it checks, returns early, falls back, allocates, launches and returns.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::LazyLock;

use opgen_model::shape::Expression;
use opgen_model::{Alternative, KernelLaunch, Launch, Recipe, Step};
use opgen_syntax::schema::{Argument, Schema, Type};

use super::alternatives::{Exec, fallback, require_kernel};
use super::kernel_call;
use super::outputs::{self, Anchors};
use super::results::Results;
use crate::context::Selected;
use crate::cpp::{Names, Spelling, Statement, Value};

/// What does the adapter's work.
pub(super) enum Work<'a> {
    /// Only a fork has `acl_op` functions. `falls_back` tells whether this op has one.
    Aclnn {
        launch: &'a Launch,
        in_fork: bool,
        falls_back: bool,
    },
    Kernel(&'a KernelLaunch),
}

/// With `guards_all`, an entry that keeps op-plugin's text gets guards too.
pub(super) fn statements<'a>(
    selected: &'a Selected<'a>,
    work: Work<'a>,
    guards_all: bool,
) -> Vec<Statement<'a>> {
    static NO_LAUNCH: LazyLock<Launch> = LazyLock::new(Launch::default);
    let (schema, recipe) = (&selected.op.schema, &selected.variant.recipe);
    let (launch, in_fork, falls_back) = match work {
        Work::Aclnn { launch, in_fork, falls_back } => (launch, in_fork, falls_back),
        Work::Kernel(_) => (&*NO_LAUNCH, false, false),
    };
    let names = Names::in_adapter(schema, recipe);
    let argument = |index: usize| schema.arguments[index].name.as_str();
    let copy = |&index: &usize| (argument(index), names.fresh(format!("{}_cp", argument(index))));
    let copies: Vec<(&str, String)> = launch.copied_to_device.iter().map(copy).collect();
    let renamed = copies.iter().map(|(name, copy)| (name.to_string(), copy.clone())).collect();
    let has_parity = launch.has_parity;
    let on_device = Rc::new(Spelling { renamed, has_parity, is_guarded: guards_all || !has_parity });

    let results = Results::new(selected, &names);
    let mut exec = Exec {
        selected,
        launch,
        in_fork,
        falls_back,
        on_device: &on_device,
        names: &names,
        results: &results,
        result: result(schema, recipe),
        deferred: HashSet::new(),
    };
    let (exits, rest) = exec.split();
    // If there is only one alternative, its kernels are looked up before anything is allocated.
    let sole = if let [only @ Alternative { when: None, .. }] = rest { Some(only) } else { None };
    let launching = match work {
        Work::Kernel(launch) => kernel_call::statements(selected, launch, &names, &mut exec.deferred),
        Work::Aclnn { .. } => exec.choice(rest, sole.is_none()),
    };
    let [mut body, new_params] = prologue(recipe, exits, &exec.deferred, on_device.renaming(HashMap::new()));

    body.extend(exec.exits(exits));
    if falls_back {
        body.extend(fallbacks(selected, launch, sole));
    }
    body.extend(new_params);
    body.extend(copies.iter().flat_map(|(tensor, copy)| device_copy(tensor, copy, schema, &copies, &names)));
    body.extend(outputs::around(
        launching,
        &recipe.outputs,
        &results,
        anchors(schema, &on_device),
        &on_device,
        &names,
    ));
    if !matches!(body.last(), Some(Statement::Return(_))) {
        body.push(Statement::Return(exec.result));
    }
    body
}

/// Splits the checks and `new_params` in two. The first part ends with the last step that a check or one of the `exits`
/// needs.
fn prologue<'a>(
    recipe: &'a Recipe,
    exits: &[Alternative],
    deferred: &HashSet<&str>,
    spelling: Spelling,
) -> [Vec<Statement<'a>>; 2] {
    let read: HashSet<&str> =
        exits.iter().flat_map(Alternative::other_expressions).flat_map(Expression::names).collect();
    let is_early = |step: &Step| match step {
        Step::Check { .. } => true,
        Step::Let { name, .. } => read.contains(name.as_str()),
    };
    let spelling = Rc::new(spelling);
    let (early, late) =
        recipe.steps.split_at(recipe.steps.iter().rposition(is_early).map_or(0, |last| last + 1));
    [early, late].map(|steps| {
        let kept = steps
            .iter()
            .filter(|step| !matches!(step, Step::Let { name, .. } if deferred.contains(name.as_str())));
        kept.map(|step| Statement::of_step(step, |value| Value::Written(value, spelling.clone()))).collect()
    })
}

/// The cases in which the op's `acl_op` runs in its place.
fn fallbacks<'a>(selected: &Selected<'a>, launch: &Launch, sole: Option<&Alternative>) -> Vec<Statement<'a>> {
    let integral = launch.integral_identity.map(|index| {
        let dtype =
            Value::variable(selected.op.schema.arguments[index].name.as_str()).method("scalar_type", []);
        let is_integral =
            Value::call("at::isIntegralType", [dtype, Value::constant(false).labelled("includeBool")]);
        Statement::when(is_integral, vec![Statement::Return(Some(fallback(selected)))])
    });
    let kernels = sole.into_iter().flat_map(Alternative::calls).map(|call| &call.kernel);
    let kernels = kernels.chain(launch.scalar_kernels.iter().map(|(_, kernel)| kernel));
    let mut seen = HashSet::new();
    let required =
        kernels.filter(|kernel| seen.insert(kernel.as_str())).map(|kernel| require_kernel(kernel, selected));
    integral.into_iter().chain(required).collect()
}

fn anchors<'a>(schema: &'a Schema, on_device: &Spelling) -> Anchors<'a> {
    let tensor = |argument| first_tensor(argument, on_device);
    let first = schema.arguments.iter().find(|argument| tensor(argument).is_some());
    Anchors {
        first: first.map(|argument| argument.name.as_str()),
        inputs: schema.arguments.iter().filter(|argument| !argument.is_out()).filter_map(tensor).collect(),
        options: match first.and_then(tensor) {
            Some(first) => first.method("options", []),
            None => Value::call("at::TensorOptions", [Value::constant("c10::DeviceType::PrivateUse1")]),
        },
    }
}

/// The tensor that stands for an argument, if it always has one.
fn first_tensor<'a>(Argument { name, ty, .. }: &Argument, on_device: &Spelling) -> Option<Value<'a>> {
    let variable = Value::variable(on_device.renamed.get(name).unwrap_or(name));
    match ty {
        Type::List(item, _) if **item == Type::TENSOR => Some(match on_device {
            Spelling { has_parity: false, .. } => Value::call("opgen::first_tensor", [variable]),
            Spelling { is_guarded: true, .. } => {
                Value::call("opgen::element", [variable, Value::constant(0)])
            }
            _ => Value::First(Box::new(variable)),
        }),
        _ => (*ty == Type::TENSOR).then_some(variable),
    }
}

/// Copies a CPU scalar to the device. The device is taken from a tensor that cannot be a CPU scalar, or else from any
/// other tensor.
fn device_copy<'a>(
    name: &str,
    copy: &str,
    schema: &Schema,
    copies: &[(&str, String)],
    names: &Names<'_>,
) -> [Statement<'a>; 2] {
    let is_copied = |name: &&str| copies.iter().any(|(copied, _)| copied == name);
    let tensors = schema.arguments.iter().filter(|argument| argument.ty == Type::TENSOR);
    let others = tensors.map(|argument| argument.name.as_str()).filter(|name| !is_copied(name));
    let device = match others.chain(copies.iter().map(|(name, _)| *name)).find(|other| *other != name) {
        Some(witness) => Value::variable(witness).method("device", []),
        None => Value::call("c10::Device", [Value::constant("c10::DeviceType::PrivateUse1")]),
    };
    let (tensor, scalar) = (|| Value::variable(name), names.fresh(format!("{name}_scalar")));
    let arguments = [Value::variable(&scalar), tensor().method("scalar_type", []), device];
    let copying = vec![
        Statement::declare("at::Scalar", &scalar, tensor().method("item", [])),
        Statement::Assign(
            Value::variable(copy),
            Value::call("npu_preparation::copy_scalar_to_device", arguments),
        ),
    ];
    [
        Statement::declare("at::Tensor", copy, tensor()),
        Statement::when(Value::call("npu_preparation::IsCPUScalar", [tensor()]), copying),
    ]
}

fn result<'a>(schema: &Schema, recipe: &Recipe) -> Option<Value<'a>> {
    let is_argument = |name: &String| schema.argument(name).is_some();
    let item =
        |name| Value::call(if is_argument(name) { "std::ref" } else { "std::move" }, [Value::variable(name)]);
    Some(match &recipe.returns[..] {
        [] => return None,
        [only] => Value::variable(only),
        several if several.iter().all(is_argument) => {
            Value::call("std::forward_as_tuple", several.iter().map(Value::variable))
        }
        several => Value::call("std::make_tuple", several.iter().map(item)),
    })
}
