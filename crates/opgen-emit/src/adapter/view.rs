//! The view of one adapter: what it checks, allocates, launches and returns.

use std::collections::HashSet;
use std::sync::LazyLock;

use opgen_model::shape::Expression;
use opgen_model::{Absent, Launch, Output, Recipe, Role, Step};
use opgen_syntax::schema::{Argument, Schema, Type};
use serde::Serialize;

use super::operands::Operands;
use crate::context::Selected;
use crate::cpp::{self, Names, Spelling};
use crate::printing::joined;

#[derive(Serialize)]
pub(super) struct View<'a> {
    returns: &'a str,
    name: &'a str,
    parameters: &'a str,
    arguments: &'a str,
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
    /// The input tensors, against which an out argument is checked for overlap.
    inputs: String,
    /// The options that a new output starts from.
    options: String,
    call: Operands<'a>,
    /// The statements that launch an Ascend C kernel, in place of `EXEC_NPU_CMD`.
    kernel_launch: Option<String>,
    result: Option<String>,
}

#[derive(Serialize)]
struct DeviceCopy<'a> {
    tensor: &'a str,
    copy: String,
    scalar: String,
    device: String,
}

/// The dimension names that several tensors have between them.
#[derive(Serialize)]
struct NameGroup {
    list: String,
    tensors: String,
    names: String,
}

#[derive(Default, Serialize)]
struct OutputView<'a> {
    name: &'a str,
    /// `new`, `resized` or `written`.
    role: &'static str,
    size: String,
    dtype: String,
    when: Option<String>,
    empty_if_absent: bool,
    fill: Option<String>,
    /// The one tensor whose dimension names it takes, or the `names` of a group.
    names_from: Option<&'a str>,
    name_group: Option<String>,
}

pub(super) fn view<'a>(selected: &'a Selected<'_>, launch: &'a Launch, falls_back: bool) -> View<'a> {
    without_params(selected, launch, falls_back, &HashSet::new())
}

/// `deferred` are the `new_params` that a kernel's launch defines.
fn without_params<'a>(
    selected: &'a Selected<'_>,
    launch: &'a Launch,
    falls_back: bool,
    deferred: &HashSet<&str>,
) -> View<'a> {
    let Selected { op, variant, signature, .. } = selected;
    let (schema, recipe) = (&op.schema, &variant.recipe);
    let names = Names::in_adapter(schema, recipe);
    let argument = |index: usize| schema.arguments[index].name.as_str();
    let copies: Vec<(&str, String)> = launch
        .copied_to_device
        .iter()
        .map(|&index| (argument(index), names.fresh(format!("{}_cp", argument(index)))))
        .collect();
    let is_guarded = !launch.has_parity;
    let renamed = copies.iter().map(|(name, copy)| (name.to_string(), copy.clone())).collect();
    let (as_given, on_device) =
        (Spelling { is_guarded, ..Spelling::default() }, Spelling { renamed, is_guarded });
    let tensor = |Argument { name, ty, .. }: &Argument| match ty {
        Type::List(item, _) if **item == Type::TENSOR && is_guarded => {
            Some(format!("opgen::first_tensor({name})"))
        }
        Type::List(item, _) if **item == Type::TENSOR => Some(format!("{name}[0]")),
        _ => (*ty == Type::TENSOR).then(|| on_device.renamed.get(name).unwrap_or(name).clone()),
    };

    let call = Operands::new(schema, recipe, launch, &on_device, &names);
    let is_deferred = |name: &str| deferred.contains(name) || call.deferred.contains(name);
    let statements = |steps: &[Step]| {
        steps
            .iter()
            .filter(|step| !matches!(step, Step::Let { name, .. } if is_deferred(name)))
            .map(|step| cpp::statement(step, &schema.name, |value| cpp::concrete(value, &as_given)))
            .collect()
    };
    let checked =
        recipe.steps.iter().rposition(|step| matches!(step, Step::Check { .. })).map_or(0, |index| index + 1);
    let mut required_kernels = Vec::new();
    if falls_back {
        let others =
            launch.scalar_kernels.iter().map(|(_, kernel)| kernel).filter(|kernel| **kernel != launch.kernel);
        required_kernels.extend([&launch.kernel].into_iter().chain(others).map(|kernel| kernel.as_str()));
    }
    let mut outputs = Outputs {
        names: &names,
        spelling: &on_device,
        sizes: Vec::new(),
        dtypes: Vec::new(),
        name_groups: Vec::new(),
    };
    let output_views = recipe.outputs.iter().map(|output| outputs.view(output)).collect();
    let anchor = schema.arguments.iter().find_map(tensor);
    View {
        returns: &signature.returns,
        name: &signature.name,
        parameters: &signature.parameters,
        arguments: &signature.arguments,
        checks: statements(&recipe.steps[..checked]),
        integral_identity: launch.integral_identity.filter(|_| falls_back).map(argument),
        required_kernels,
        new_params: statements(&recipe.steps[checked..]),
        device_copies: copies
            .iter()
            .map(|(tensor, copy)| device_copy(tensor, copy, schema, &copies, &names))
            .collect(),
        name_groups: outputs.name_groups,
        locals: [outputs.sizes, outputs.dtypes].concat(),
        outputs: output_views,
        inputs: joined(
            schema.arguments.iter().filter(|argument| !argument.is_out()).filter_map(tensor),
            |input| input,
        ),
        options: anchor.map_or_else(
            || "at::TensorOptions(c10::DeviceType::PrivateUse1)".to_owned(),
            |anchor| format!("{anchor}.options()"),
        ),
        call,
        kernel_launch: None,
        result: result(schema, recipe),
    }
}

/// An Ascend C kernel's adapter is one whose aclnn call passes nothing, and is replaced.
pub(super) fn of_kernel<'a>(
    selected: &'a Selected<'_>,
    statements: String,
    deferred: &HashSet<&str>,
) -> View<'a> {
    static NO_CALL: LazyLock<Launch> = LazyLock::new(Launch::default);
    View { kernel_launch: Some(statements), ..without_params(selected, &NO_CALL, false, deferred) }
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

/// Gathers the locals that outputs share.
struct Outputs<'a> {
    names: &'a Names<'a>,
    spelling: &'a Spelling,
    sizes: Vec<(String, String)>,
    dtypes: Vec<(String, String)>,
    name_groups: Vec<NameGroup>,
}

impl Outputs<'_> {
    fn view<'o>(&mut self, output: &'o Output) -> OutputView<'o> {
        let print = |expression: &Expression| cpp::concrete(expression, self.spelling);
        let mut view =
            OutputView { name: &output.name, fill: output.fill.as_ref().map(print), ..OutputView::default() };
        let (size, dtype);
        (view.role, size, dtype) = match &output.role {
            Role::New(new) => ("new", Some(print(&new.size)), Some(print(&new.dtype))),
            Role::Resized { size, dtype } => ("resized", Some(print(size)), Some(print(dtype))),
            Role::Written => ("written", None, None),
        };
        if let Role::New(new) = &output.role
            && let Some((when, absent)) = &new.when
        {
            // Its size may only make sense when it exists, so it is not worked out before.
            (view.when, view.empty_if_absent) = (Some(print(when)), *absent == Absent::Empty);
            (view.size, view.dtype) = (size.unwrap_or_default(), dtype.unwrap_or_default());
        } else if let Some((size, dtype)) = size.zip(dtype) {
            view.size = local(&mut self.sizes, "output_size", size, self.names);
            view.dtype = local(&mut self.dtypes, "output_dtype", dtype, self.names);
        }
        match &output.names_from[..] {
            [] => {}
            [only] => view.names_from = Some(only),
            several => view.name_group = Some(self.name_group(several.join(", "))),
        }
        view
    }

    fn name_group(&mut self, tensors: String) -> String {
        if let Some(group) = self.name_groups.iter().find(|group| group.tensors == tensors) {
            return group.names.clone();
        }
        let suffix =
            if self.name_groups.is_empty() { String::new() } else { format!("_{}", self.name_groups.len()) };
        let [list, names] =
            ["tensor_list", "maybe_names"].map(|stem| self.names.fresh(format!("{stem}{suffix}")));
        self.name_groups.push(NameGroup { list, tensors, names: names.clone() });
        names
    }
}

/// The local that holds `value`, which is added if there is none yet.
fn local(locals: &mut Vec<(String, String)>, stem: &str, value: String, names: &Names<'_>) -> String {
    let index = locals.iter().position(|(_, held)| *held == value).unwrap_or_else(|| {
        locals.push((names.fresh(format!("{stem}_{}", locals.len())), value));
        locals.len() - 1
    });
    locals[index].0.clone()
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
