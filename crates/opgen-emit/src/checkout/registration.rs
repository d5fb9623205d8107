//! What torch_npu's own build makes of a fork's op: its schema, its kernel for the dispatcher,
//! and its function in `custom_ops`.

use std::collections::{BTreeSet, HashSet};

use opgen_model::Backend;
use opgen_syntax::schema::{Argument, Kind, Return, Schema, Type};
use opgen_syntax::yaml::Node;
use serde::Serialize;

use crate::context::Selected;
use crate::cpp::{Signature, Style};
use crate::fold::{Language, fold};
use crate::output::Build;
use crate::printing::joined;
use crate::{File, Result, extension};

/// This namespace stands in for `at_npu::native::custom_ops`.
const CUSTOM_OPS: &str = "at_npu::native::opgen_custom_ops";

/// The registration of all ops of one name. The builder, and the package that it makes, read the serialized fields.
#[derive(Default, Serialize)]
pub(super) struct Registered<'a> {
    /// The C function that registers their kernels.
    pub entry: String,
    /// Each overload's schema, and its tags. An official op has none here, since ATen has defined it.
    schemas: Vec<(String, Vec<&'a str>)>,
    /// The functions of `custom_ops` that call them.
    pub dispatched_by: Vec<String>,
    /// The ops have no `op_api` function, so `acl_op` is more than a fallback.
    is_acl_op: bool,
    has_kernel: bool,
    /// The path of the `derivatives` file. `formulas_call` has the ops that its formulas call.
    backward: Option<String>,
    formulas_call: BTreeSet<&'a str>,
    #[serde(skip)]
    pub derivatives: Option<File>,
    #[serde(skip)]
    pub code: String,
    #[serde(skip)]
    declarations: Vec<String>,
}

#[derive(Serialize)]
struct View<'a> {
    namespace: &'a str,
    name: &'a str,
    entry: &'a str,
    stub_namespace: &'a str,
    stubs: &'a [Stub<'a>],
    kernels: Vec<Kernel<'a>>,
}

/// A function of `custom_ops`.
#[derive(Serialize)]
struct Stub<'a> {
    returns: String,
    name: String,
    parameters: String,
    declaration: String,
    overload: &'a str,
    /// The names of the arguments, each with a comma before it.
    arguments: String,
    /// The arguments that it returns, if it returns references.
    returned: Option<String>,
}

#[derive(Serialize)]
struct Kernel<'a> {
    op: &'a str,
    returns: String,
    name: String,
    parameters: String,
    arguments: String,
    wrapper: &'a str,
    key: &'static str,
    checks_devices: bool,
    listed_outs: usize,
}

#[derive(Serialize)]
struct HeaderView<'a> {
    namespace: &'a str,
    declarations: Vec<&'a String>,
}

impl<'a> Registered<'a> {
    pub fn new(
        build: &Build<'_, 'a>,
        name: &str,
        ops: &[&Selected<'a>],
        dispatched: &HashSet<&str>,
    ) -> Result<Self> {
        let stubs = ops.iter().filter_map(|selected| stub(&selected.op.schema));
        let stubs: Vec<Stub<'_>> = stubs.filter(|stub| dispatched.contains(stub.name.as_str())).collect();
        let entry = format!("opgen_register_{name}");
        let view = View {
            namespace: build.layout.namespace(),
            name,
            entry: &entry,
            stub_namespace: CUSTOM_OPS,
            stubs: &stubs,
            kernels: ops.iter().map(|selected| kernel(build, selected)).collect(),
        };
        let code = fold(&build.render("checkout/registration.cpp.j2", &view)?, Language::Cpp);
        let derivatives = extension::autograd_code(build, ops)?;
        let derivatives = derivatives.map(|code| File::new(format!("backward/{name}.cpp"), &code.text));
        let is_op = |name: &&str| build.ops.iter().any(|other| other.op.schema.base_name() == *name);
        let called =
            ops.iter().filter_map(|selected| selected.derivative).flat_map(extension::called_by_formulas);
        let has_kernel = |selected: &&Selected<'_>| {
            selected.kernel().is_some() || selected.operator().is_some_and(|operator| operator.is_packaged())
        };
        let schema = |selected: &&Selected<'a>| {
            (registered_schema(&selected.op.schema).to_string(), selected.tags.clone())
        };
        Ok(Self {
            schemas: ops.iter().map(schema).collect(),
            dispatched_by: stubs.iter().map(|stub| format!("{CUSTOM_OPS}::{}", stub.name)).collect(),
            is_acl_op: !ops.iter().any(|selected| build.context.runs_on(selected.op, Backend::OpApi)),
            has_kernel: ops.iter().any(has_kernel),
            backward: derivatives.as_ref().map(|file| file.path.clone()),
            formulas_call: called.filter(is_op).collect(),
            declarations: stubs.into_iter().map(|stub| stub.declaration).collect(),
            entry,
            derivatives,
            code,
        })
    }

    pub fn of_official(build: &Build<'_, 'a>, selected: &Selected<'a>) -> Result<Self> {
        let entry = format!("opgen_override_{}", selected.stem);
        // Whether ATen's op checks devices is not in the specs.
        let kernel =
            Kernel { key: "PrivateUse1", checks_devices: false, listed_outs: 0, ..kernel(build, selected) };
        let view = View {
            namespace: "aten",
            name: selected.op.schema.base_name(),
            entry: &entry,
            stub_namespace: CUSTOM_OPS,
            stubs: &[],
            kernels: vec![kernel],
        };
        let code = fold(&build.render("checkout/registration.cpp.j2", &view)?, Language::Cpp);
        let is_acl_op = !build.context.runs_on(selected.op, Backend::OpApi);
        Ok(Self { entry, code, is_acl_op, ..Self::default() })
    }
}

/// The header that declares the stubs. Every source reads it, so it has only those that some source names.
pub(super) fn custom_ops<'a>(
    build: &Build<'_, '_>,
    registered: impl Iterator<Item = &'a Registered<'a>>,
) -> Result<File> {
    let declarations = registered.flat_map(|registered| &registered.declarations).collect();
    let text =
        build.render("checkout/custom_ops.h.j2", &HeaderView { namespace: CUSTOM_OPS, declarations })?;
    Ok(File::new("custom_ops.h", &fold(&text, Language::Cpp)))
}

/// How many out arguments torch_npu gathers into one list. It leaves a single one alone.
fn listed_outs(schema: &Schema) -> usize {
    Some(schema.arguments.iter().filter(|argument| argument.is_out()).count())
        .filter(|&count| count > 1)
        .unwrap_or(0)
}

/// The schema as torch_npu registers it: `self` is renamed to `input`, and several out arguments become one list.
fn registered_schema(schema: &Schema) -> Schema {
    let mut registered = extension::registered_schema(schema, &schema.name, true);
    let outs = registered.arguments.split_off(schema.arguments.len() - listed_outs(schema));
    if let Some(first) = outs.first() {
        let ty = Type::List(Box::new(Type::TENSOR), None);
        registered.arguments.push(Argument { name: "out".to_owned(), ty, alias: None, ..first.clone() });
        let result = Return { name: None, place: first.name_at, ty: Type::TENSOR, alias: None };
        registered.returns = vec![result; outs.len()];
    }
    registered
}

fn forwarded<'a>(selected: &Selected<'a>, key: &str) -> Option<&'a Node> {
    selected.op.forwarded.iter().find(|(name, _)| name.as_str() == key).map(|(_, value)| value)
}

fn kernel<'s>(build: &Build<'_, '_>, selected: &'s Selected<'_>) -> Kernel<'s> {
    const ANY_DEVICE: &str = "CompositeExplicitAutograd";
    let schema = &selected.op.schema;
    let Signature { returns, name, parameters, arguments, .. } = extension::npu_signature(build, selected);
    let is_composite = forwarded(selected, "dispatch").is_some_and(|keys| keys.get(ANY_DEVICE).is_some());
    let device_check = forwarded(selected, "device_check").and_then(Node::as_text);
    Kernel {
        op: &schema.name,
        returns,
        name,
        parameters,
        arguments,
        wrapper: &selected.signature.name,
        key: if is_composite || !selected.op.has_device() { ANY_DEVICE } else { "PrivateUse1" },
        checks_devices: device_check.is_none_or(|check| check.as_str() != "NoCheck"),
        listed_outs: listed_outs(schema),
    }
}

fn stub(schema: &Schema) -> Option<Stub<'_>> {
    let name = [schema.base_name(), if schema.kind() == Kind::Out { "_out" } else { "" }].concat();
    let Signature { returns, name, parameters, parameters_with_defaults, .. } =
        Signature::new(name, schema, Style::default());
    let written = schema.returns.iter().filter(|result| result.is_written());
    let returned: Vec<&Argument> = written.filter_map(|result| schema.aliased_by(result)).collect();
    (listed_outs(schema) == 0).then(|| Stub {
        declaration: format!("{returns} {name}({parameters_with_defaults});"),
        overload: schema.overload().unwrap_or_default(),
        arguments: schema.arguments.iter().flat_map(|argument| [", ", &argument.name]).collect(),
        returned: match &returned[..] {
            [] => None,
            [only] => Some(only.name.clone()),
            several => Some(format!("{{{}}}", joined(several, |argument| argument.name.clone()))),
        },
        returns,
        name,
        parameters,
    })
}
