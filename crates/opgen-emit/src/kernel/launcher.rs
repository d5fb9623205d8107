//! The C function around a `<<<>>>` launch. It takes only memory and numbers, so that the adapter
//! needs none of the kernel's types and the kernel none of torch's.

use opgen_model::{
    Field, KernelArgument, KernelCall, KernelFault, KernelLaunch, KernelValue, Memory, Number, NumberKind,
    NumberType, Tiling,
};
use serde::Serialize;

use crate::Result;
use crate::context::{Context, Selected};
use crate::cpp::Names;
use crate::fold::{Language, fold};

#[derive(Serialize)]
struct View<'a> {
    namespace: &'a str,
    name: String,
    parameters: String,
    /// The statements that fill each struct.
    structs: Vec<String>,
    kernel: &'a str,
    arguments: String,
    /// The memory arguments, against which the host runtime checks accesses.
    memory: String,
    blocks: String,
    stream: String,
    call: String,
    accepted: String,
}

#[derive(Serialize)]
struct PackerView<'a> {
    name: String,
    parameters: String,
    ty: &'a str,
    statements: Vec<String>,
}

pub(crate) fn name(stem: &str, call: &KernelCall) -> String {
    symbol("launch", stem, call)
}

fn symbol(kind: &str, stem: &str, call: &KernelCall) -> String {
    let dtype = call.dtype.map(|dtype| format!("_{}", dtype.torch)).unwrap_or_default();
    format!("opgen_{kind}{}{stem}{dtype}", if stem.starts_with('_') { "_0" } else { "_" })
}

/// The name of the function that lays out a tiling struct for device memory. Only the kernel's compiler knows that
/// layout.
pub(crate) fn packer_name(stem: &str, call: &KernelCall) -> String {
    symbol("tiling", stem, call)
}

/// The type in which a number goes from the adapter to the launcher.
pub(crate) fn passed_as(ty: NumberType) -> &'static str {
    if ty.kind == NumberKind::ShortReal { "float" } else { ty.name }
}

/// The type in which an array's items go to the launcher, inside a `std::vector`.
pub(crate) fn items_passed_as(ty: NumberType) -> &'static str {
    if ty.kind == NumberKind::Bool { "uint8_t" } else { passed_as(ty) }
}

/// Renders an op's launcher, or one launcher for each dtype.
pub(super) fn render(
    context: &Context<'_>,
    selected: &Selected<'_>,
    launch: &KernelLaunch,
) -> Result<String> {
    let mut texts = Vec::new();
    for call in &launch.calls {
        let in_memory = call.arguments.iter().find_map(|argument| match &argument.value {
            KernelValue::Pointer { memory: Memory::Tiling(tiling), .. } => Some(tiling),
            _ => None,
        });
        if let Some(tiling) = in_memory {
            texts.push(
                context.templates.render("kernel/packer.asc.j2", &packer(&selected.stem, call, tiling))?,
            );
        }
        texts.push(context.templates.render("kernel/launcher.asc.j2", &view(&selected.stem, launch, call))?);
    }
    Ok(fold(&texts.join("\n"), Language::Cpp))
}

fn packer<'a>(stem: &str, call: &KernelCall, tiling: &'a Tiling) -> PackerView<'a> {
    let mut function = Function { names: Names::new([]), parameters: vec!["void* bytes".to_owned()] };
    let statements = function.fill("tiling", tiling);
    PackerView {
        name: packer_name(stem, call),
        parameters: function.parameters.join(", "),
        ty: &tiling.ty,
        statements,
    }
}

fn view<'a>(stem: &str, launch: &KernelLaunch, call: &'a KernelCall) -> View<'a> {
    let kernel = call.kernel.split('<').next().unwrap_or_default();
    let names = Names::new(call.arguments.iter().map(|argument| argument.name.as_str()).chain([kernel]));
    let [blocks, stream, closure] = ["blocks", "stream", "call"].map(|name| names.fresh(name));
    let mut function =
        Function { names, parameters: vec![format!("uint32_t {blocks}"), format!("void* {stream}")] };
    let (mut structs, mut arguments, mut memory) = (Vec::new(), Vec::new(), Vec::new());
    for KernelArgument { name, value } in &call.arguments {
        // A parameter with the kernel's own name would hide the kernel, so it is renamed.
        let name = &if name == kernel { function.names.fresh(name) } else { name.clone() };
        arguments.push(match value {
            KernelValue::Pointer { pointee, .. } => {
                function.parameters.push(format!("opgen::Memory {name}"));
                memory.push(name.clone());
                format!("static_cast<{pointee}*>({name}.data)")
            }
            KernelValue::Number(number) => function.number(name, number),
            KernelValue::Struct(tiling) => {
                structs.push(format!("{} {name}{{}};", tiling.ty));
                structs.extend(function.fill(name, tiling));
                name.clone()
            }
        });
    }
    View {
        namespace: &call.namespace,
        name: name(stem, call),
        parameters: function.parameters.join(", "),
        structs,
        kernel: &call.kernel,
        arguments: arguments.join(", "),
        memory: memory.join(", "),
        blocks,
        stream,
        call: closure,
        accepted: KernelFault::names(&launch.accepted),
    }
}

/// A function that gains a parameter for each value that its body needs.
struct Function<'a> {
    names: Names<'a>,
    parameters: Vec<String>,
}

impl Function<'_> {
    fn number(&mut self, name: &str, number: &Number) -> String {
        self.parameters.push(format!("{} {name}", passed_as(number.ty)));
        converted(name, passed_as(number.ty), number)
    }

    /// The statements that give the fields of `variable` their values.
    fn fill(&mut self, variable: &str, tiling: &Tiling) -> Vec<String> {
        let statement = |Field { path, number, capacity }: &Field| {
            let name =
                self.names.fresh(format!("{variable}_{}", path.replace(['.', '['], "_").replace(']', "")));
            if capacity.is_none() {
                return format!("{variable}.{path} = {};", self.number(&name, number));
            }
            let (item, index) = (items_passed_as(number.ty), self.names.fresh("index"));
            self.parameters.push(format!("opgen::Numbers<{item}> {name}"));
            let value = converted(&format!("{name}.items[{index}]"), item, number);
            format!(
                "for (uint64_t {index} = 0; {index} < {name}.count; ++{index}) {variable}.{path}[{index}] = {value};"
            )
        };
        tiling.fields.iter().map(statement).collect()
    }
}

fn converted(value: &str, from: &str, to: &Number) -> String {
    match to.enumeration.as_deref().unwrap_or(to.ty.name) {
        ty if ty == from => value.to_owned(),
        "bfloat16_t" => format!("opgen::to_bfloat16<bfloat16_t>({value})"),
        ty => format!("static_cast<{ty}>({value})"),
    }
}
