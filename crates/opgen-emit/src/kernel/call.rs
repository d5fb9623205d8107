//! The statements with which an adapter hands its arguments to a launcher.

use opgen_model::{Access, KernelCall, KernelLaunch, KernelValue, Memory, Number, Op};
use serde::Serialize;

use super::launcher;
use crate::cpp::{self, Names};
use crate::{Generator, Result};

#[derive(Serialize)]
struct View<'a> {
    op: &'a str,
    source: String,
    /// The tensors that the kernel writes. If they are all empty, not even its arguments are worked out.
    written: String,
    local: &'a str,
    calls: Vec<Call>,
}

#[derive(Serialize)]
struct Call {
    condition: Option<String>,
    arguments: String,
}

pub(crate) fn render(
    generator: &Generator<'_>,
    op: &Op,
    launch: &KernelLaunch,
    names: &Names<'_>,
) -> Result<String> {
    let mut written = Vec::new();
    for argument in launch.calls.iter().flat_map(|call| &call.arguments) {
        if let KernelValue::Pointer { memory: Memory::Tensor { value, access, .. }, .. } = &argument.value {
            written.extend(
                Some(cpp::concrete(value, &[]))
                    .filter(|tensor| *access != Access::Reads && !written.contains(tensor)),
            );
        }
    }
    let local = &names.fresh("launch");
    let call = |call: &KernelCall| Call {
        condition: launch
            .selector
            .as_ref()
            .zip(call.dtype)
            .map(|(tensor, dtype)| format!("{tensor}.scalar_type() == at::k{}", dtype.scalar_type)),
        arguments: arguments(op, launch, call, local).join(", "),
    };
    let view = View {
        op: &op.schema.name,
        source: launch.source().stem(),
        written: written.join(", "),
        local,
        calls: launch.calls.iter().map(call).collect(),
    };
    generator.templates.render("kernel/launch.cpp.j2", &view)
}

fn arguments(op: &Op, launch: &KernelLaunch, call: &KernelCall, local: &str) -> Vec<String> {
    let print = |value| cpp::concrete(value, &[]);
    let number = |name: &str, Number { ty, value }: &Number| {
        format!(
            "{local}.number<{}>({}, {})",
            launcher::passed_as(*ty),
            cpp::string(name),
            cpp::concrete(value, &[])
        )
    };
    let mut passed =
        vec![cpp::string(&launcher::name(op, call)), format!("/*blocks=*/{}", print(&launch.blocks))];
    for argument in &call.arguments {
        match &argument.value {
            KernelValue::Pointer { memory: Memory::Tensor { label, value, access }, dtype, .. } => {
                let method = match access {
                    Access::Reads => "reads",
                    Access::Updates => "updates",
                    Access::Writes => "writes",
                };
                let dtype = dtype.map(|dtype| format!(", at::k{}", dtype.scalar_type)).unwrap_or_default();
                passed.push(format!("{local}.{method}({}, {}{dtype})", cpp::string(label), print(value)));
            }
            KernelValue::Pointer { memory: Memory::Workspace, .. } => {
                passed.extend(
                    launch.workspace.iter().map(|bytes| format!("{local}.workspace({})", print(bytes))),
                );
            }
            KernelValue::Pointer { memory: Memory::Null, .. } => {
                passed.push(format!("{local}.reads({}, c10::nullopt)", cpp::string(&argument.name)))
            }
            KernelValue::Number(value) => passed.push(number(&argument.name, value)),
            KernelValue::Struct { fields, .. } => passed.extend(
                fields.iter().map(|(path, value)| number(&format!("{}.{path}", argument.name), value)),
            ),
        }
    }
    passed
}
