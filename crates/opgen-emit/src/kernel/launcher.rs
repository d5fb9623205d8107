//! The C function around a `<<<>>>` launch. It takes only memory and numbers, so that the adapter
//! needs none of the kernel's types and the kernel none of torch's.

use opgen_model::{KernelArgument, KernelCall, KernelLaunch, KernelValue, NumberKind, NumberType};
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
    /// What the host runtime checks accesses against.
    memory: String,
    blocks: String,
    stream: String,
    call: String,
}

pub(crate) fn name(stem: &str, call: &KernelCall) -> String {
    let dtype = call.dtype.map(|dtype| format!("_{}", dtype.torch)).unwrap_or_default();
    format!("opgen_launch{}{stem}{dtype}", if stem.starts_with('_') { "_0" } else { "_" })
}

/// The type in which a number goes from the adapter to the launcher.
pub(crate) fn passed_as(ty: NumberType) -> &'static str {
    if ty.kind == NumberKind::ShortReal { "float" } else { ty.name }
}

/// An op's launchers: one, or one for each dtype.
pub(super) fn render(
    context: &Context<'_>,
    selected: &Selected<'_>,
    launch: &KernelLaunch,
) -> Result<String> {
    let texts = launch
        .calls
        .iter()
        .map(|call| context.templates.render("kernel/launcher.asc.j2", &view(&selected.stem, call)));
    Ok(fold(&texts.collect::<Result<Vec<_>>>()?.join("\n"), Language::Cpp))
}

fn view<'a>(stem: &str, call: &'a KernelCall) -> View<'a> {
    let function = call.kernel.split('<').next().unwrap_or_default();
    let names = Names::new(call.arguments.iter().map(|argument| argument.name.as_str()).chain([function]));
    let [blocks, stream, closure] = ["blocks", "stream", "call"].map(|name| names.fresh(name));
    let mut parameters = vec![format!("uint32_t {blocks}"), format!("void* {stream}")];
    let (mut structs, mut arguments, mut memory) = (Vec::new(), Vec::new(), Vec::new());
    let number = |parameters: &mut Vec<String>, ty: NumberType, name: &str| {
        parameters.push(format!("{} {name}", passed_as(ty)));
        if passed_as(ty) == ty.name { name.to_owned() } else { format!("static_cast<{}>({name})", ty.name) }
    };
    for KernelArgument { name, value } in &call.arguments {
        // A parameter may have its kernel's name, which here it would hide.
        let name = &if name == function { names.fresh(name) } else { name.clone() };
        arguments.push(match value {
            KernelValue::Pointer { pointee, .. } => {
                parameters.push(format!("opgen::Memory {name}"));
                memory.push(name.clone());
                format!("static_cast<{pointee}*>({name}.data)")
            }
            KernelValue::Number(value) => number(&mut parameters, value.ty, name),
            KernelValue::Struct { ty, fields } => {
                structs.push(format!("{ty} {name}{{}};"));
                for (path, value) in fields {
                    let passed = number(
                        &mut parameters,
                        value.ty,
                        &names.fresh(format!("{name}_{}", path.replace('.', "_"))),
                    );
                    structs.push(format!("{name}.{path} = {passed};"));
                }
                name.clone()
            }
        });
    }
    View {
        namespace: &call.namespace,
        name: name(stem, call),
        parameters: parameters.join(", "),
        structs,
        kernel: &call.kernel,
        arguments: arguments.join(", "),
        memory: memory.join(", "),
        blocks,
        stream,
        call: closure,
    }
}
