//! The view of one adapter: what it checks, allocates, launches and returns.

use std::collections::HashSet;
use std::sync::LazyLock;

use opgen_model::shape::Expression;
use opgen_model::{Alternative, Launch, Recipe};
use opgen_syntax::schema::{Argument, Schema, Type};
use serde::Serialize;

use super::alternatives::{Exec, fallback};
use super::operands::Operands;
use super::outputs::{OutputView, Outputs};
use super::results::Results;
use super::steps::{DeviceCopy, NameGroup, Step};
use crate::context::Selected;
use crate::cpp::{self, Names, Spelling};
use crate::printing::joined;

#[derive(Serialize)]
pub(super) struct View<'a> {
    returns: &'a str,
    name: &'a str,
    parameters: &'a str,
    arguments: &'a str,
    /// The input tensors, against which an out argument is checked for overlap.
    inputs: String,
    /// The options that a new output starts from.
    options: String,
    steps: Vec<Step<'a>>,
    #[serde(flatten)]
    stages: Stages<'a>,
    /// What the entry has that only `steps` can say.
    #[serde(skip)]
    pub needs_steps_for: Option<&'static str>,
}

/// The same adapter by stage, as a template that does not read `steps` has it. This suits one kernel and plain outputs.
#[derive(Serialize)]
struct Stages<'a> {
    /// The checks, and the `new_params` before the last of them. They come before any fallback.
    checks: Vec<String>,
    integral_identity: Option<&'a str>,
    /// The kernels without which the op falls back to `acl_op`.
    required_kernels: Vec<&'a str>,
    new_params: Vec<String>,
    device_copies: Vec<DeviceCopy<'a>>,
    name_groups: Vec<NameGroup>,
    /// Each distinct size and dtype, as a local's name and its value.
    locals: Vec<(String, String)>,
    outputs: Vec<OutputView<'a>>,
    call: Operands<'a>,
    /// The statements that launch an Ascend C kernel, in place of `EXEC_NPU_CMD`.
    kernel_launch: Option<String>,
    result: Option<String>,
}

/// What does the adapter's work.
pub(super) enum Work<'a> {
    /// Only in a fork is there an `acl_op`, and the op `falls_back` if it has one itself.
    Aclnn { launch: &'a Launch, in_fork: bool, falls_back: bool },
    /// The statements that launch an Ascend C kernel, and the `new_params` that they define.
    Kernel(String, HashSet<&'a str>),
}

pub(super) fn view<'a>(selected: &'a Selected<'a>, work: Work<'a>) -> View<'a> {
    static NO_LAUNCH: LazyLock<Launch> = LazyLock::new(Launch::default);
    let Selected { op, variant, signature, .. } = selected;
    let (schema, recipe) = (&op.schema, &variant.recipe);
    let (launch, in_fork, falls_back, kernel_launch, deferred) = match work {
        Work::Aclnn { launch, in_fork, falls_back } => (launch, in_fork, falls_back, None, HashSet::new()),
        Work::Kernel(statements, deferred) => (&*NO_LAUNCH, false, false, Some(statements), deferred),
    };
    let names = Names::in_adapter(schema, recipe);
    let argument = |index: usize| schema.arguments[index].name.as_str();
    let copy = |&index: &usize| (argument(index), names.fresh(format!("{}_cp", argument(index))));
    let copies: Vec<(&str, String)> = launch.copied_to_device.iter().map(copy).collect();
    let renamed = copies.iter().map(|(name, copy)| (name.to_string(), copy.clone())).collect();
    let on_device = Spelling { renamed, is_guarded: !launch.has_parity };

    let result = result(schema, recipe);
    let results = Results::new(selected, &names);
    let mut exec = Exec {
        selected,
        launch,
        in_fork,
        falls_back,
        on_device: &on_device,
        names: &names,
        results: &results,
        result: result.clone(),
        deferred,
    };
    let (exits, rest) = exec.split();
    // One call's kernels are asked for before anything is allocated.
    let sole = if let [Alternative { when: None, .. }] = rest { rest.first() } else { None };
    let work = match &kernel_launch {
        Some(text) => vec![Step::KernelLaunch { text: text.clone() }],
        None => exec.choice(rest, sole.is_none()),
    };
    let kernels = sole.into_iter().flat_map(Alternative::calls).map(|call| &call.kernel);
    let kernels =
        kernels.chain(launch.scalar_kernels.iter().map(|(_, kernel)| kernel)).filter(|_| falls_back);
    let mut seen = HashSet::new();
    let [checks, new_params] = prologue(selected, exits, &exec.deferred, on_device.is_guarded);
    let outputs = Outputs::new(&recipe.outputs, &results, &on_device, &names);
    let stages = Stages {
        checks,
        integral_identity: launch.integral_identity.filter(|_| falls_back).map(argument),
        required_kernels: kernels
            .map(|kernel| kernel.as_str())
            .filter(|kernel| seen.insert(*kernel))
            .collect(),
        new_params,
        device_copies: copies
            .iter()
            .map(|(tensor, copy)| device_copy(tensor, copy, schema, &copies, &names))
            .collect(),
        name_groups: outputs.name_groups,
        locals: [outputs.sizes, outputs.dtypes].concat(),
        outputs: outputs.views,
        call: launch.only_call().map(|call| exec.operands(call)).unwrap_or_default(),
        kernel_launch,
        result,
    };
    let steps = stages.steps(
        fallback(selected),
        exec.exits(exits),
        [outputs.before_kernel, work, outputs.after_kernel],
    );
    let tensor = |argument| first_tensor(argument, &on_device);
    View {
        returns: &signature.returns,
        name: &signature.name,
        parameters: &signature.parameters,
        arguments: &signature.arguments,
        inputs: joined(
            schema.arguments.iter().filter(|argument| !argument.is_out()).filter_map(tensor),
            |input| input,
        ),
        options: schema.arguments.iter().find_map(tensor).map_or_else(
            || "at::TensorOptions(c10::DeviceType::PrivateUse1)".to_owned(),
            |anchor| format!("{anchor}.options()"),
        ),
        steps,
        needs_steps_for: beyond_stages(launch, recipe),
        stages,
    }
}

impl<'a> Stages<'a> {
    /// Everything in order. `main` makes the outputs, launches, and finishes the outputs.
    fn steps(&self, fallback: String, exits: Vec<Step<'a>>, main: [Vec<Step<'a>>; 3]) -> Vec<Step<'a>> {
        let mut steps: Vec<Step<'a>> = Step::statements(&self.checks).chain(exits).collect();
        steps.extend(self.integral_identity.map(|tensor| {
            let head = format!("if (at::isIntegralType({tensor}.scalar_type(), /*includeBool=*/false)) {{");
            Step::block(head, vec![Step::Return { value: Some(fallback) }])
        }));
        steps.extend(self.required_kernels.iter().map(|kernel| Step::RequireKernel { kernel }));
        steps.extend(Step::statements(&self.new_params));
        steps.extend(self.device_copies.iter().cloned().map(Step::DeviceCopy));
        steps.extend(self.name_groups.iter().cloned().map(Step::NameGroup));
        steps.extend(
            self.locals.iter().map(|(local, value)| Step::statement(format!("auto {local} = {value};"))),
        );
        steps.extend(main.into_iter().flatten());
        if !matches!(steps.last(), Some(Step::Return { .. })) {
            steps.push(Step::Return { value: self.result.clone() });
        }
        steps
    }
}

fn beyond_stages(launch: &Launch, recipe: &Recipe) -> Option<&'static str> {
    let needs = [
        (!launch.alternatives.is_empty() && launch.only_call().is_none(), "alternatives in `exec`"),
        (launch.skips_format_check, "`format_check: false`"),
        (
            !recipe.outputs.iter().all(|output| output.is_plain()),
            "an output with `copy_of`, `value`, `format` or `for`",
        ),
    ];
    needs.into_iter().find_map(|(has, what)| has.then_some(what))
}

/// The checks and `new_params`: those up to the last that a check or one of the `exits` needs, and the rest.
fn prologue(
    Selected { op, variant, .. }: &Selected<'_>,
    exits: &[Alternative],
    deferred: &HashSet<&str>,
    is_guarded: bool,
) -> [Vec<String>; 2] {
    use opgen_model::Step::{Check, Let};
    let read: HashSet<&str> =
        exits.iter().flat_map(Alternative::other_expressions).flat_map(Expression::names).collect();
    let is_early = |step: &opgen_model::Step| match step {
        Check { .. } => true,
        Let { name, .. } => read.contains(name.as_str()),
    };
    let steps = &variant.recipe.steps;
    let spelling = Spelling { is_guarded, ..Spelling::default() };
    <[_; 2]>::from(steps.split_at(steps.iter().rposition(is_early).map_or(0, |last| last + 1))).map(|steps| {
        let kept =
            steps.iter().filter(|step| !matches!(step, Let { name, .. } if deferred.contains(name.as_str())));
        kept.map(|step| cpp::statement(step, &op.schema.name, |value| cpp::concrete(value, &spelling)))
            .collect()
    })
}

/// The tensor that stands for an argument, if it always has one.
fn first_tensor(Argument { name, ty, .. }: &Argument, on_device: &Spelling) -> Option<String> {
    match ty {
        Type::List(item, _) if **item == Type::TENSOR && on_device.is_guarded => {
            Some(format!("opgen::first_tensor({name})"))
        }
        Type::List(item, _) if **item == Type::TENSOR => Some(format!("{name}[0]")),
        _ => (*ty == Type::TENSOR).then(|| on_device.renamed.get(name).unwrap_or(name).clone()),
    }
}

/// A CPU scalar goes to the device of a tensor that cannot be one, or else of one that may not be.
fn device_copy<'a>(
    tensor: &'a str,
    copy: &str,
    schema: &Schema,
    copies: &[(&str, String)],
    names: &Names<'_>,
) -> DeviceCopy<'a> {
    let is_copied = |name: &&str| copies.iter().any(|(copied, _)| copied == name);
    let tensors = schema
        .arguments
        .iter()
        .filter(|argument| argument.ty == Type::TENSOR)
        .map(|argument| argument.name.as_str());
    let witness = tensors
        .filter(|name| !is_copied(name))
        .chain(copies.iter().map(|(name, _)| *name))
        .find(|name| *name != tensor);
    let device = witness.map_or_else(
        || "c10::Device(c10::DeviceType::PrivateUse1)".to_owned(),
        |witness| format!("{witness}.device()"),
    );
    DeviceCopy { tensor, copy: copy.to_owned(), scalar: names.fresh(format!("{tensor}_scalar")), device }
}

fn result(schema: &Schema, recipe: &Recipe) -> Option<String> {
    let is_argument = |name: &String| schema.argument(name).is_some();
    Some(match &recipe.returns[..] {
        [] => return None,
        [only] => only.clone(),
        several if several.iter().all(is_argument) => {
            format!("std::forward_as_tuple({})", several.join(", "))
        }
        several => format!(
            "std::make_tuple({})",
            joined(several, |name| format!(
                "std::{}({name})",
                if is_argument(name) { "ref" } else { "move" }
            ))
        ),
    })
}
