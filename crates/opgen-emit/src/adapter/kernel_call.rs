//! The statements with which an adapter hands its arguments to a launcher.

use std::collections::{BTreeSet, HashSet};

use opgen_model::shape::Expression;
use opgen_model::{
    Access, Field, KernelCall, KernelLaunch, KernelValue, Layout, Memory, Number, Recipe, Tiling,
};
use opgen_syntax::expr::ExprKind;
use serde::Serialize;

use super::{Passed, Reads};
use crate::Result;
use crate::context::{Context, Selected};
use crate::cpp::{self, Names, Spelling};
use crate::kernel::launcher;

#[derive(Serialize)]
struct View<'a> {
    op: &'a str,
    source: String,
    /// The tensors that the kernel writes. If they are all empty, not even its arguments are worked out.
    written: String,
    local: &'a str,
    /// Defines what the arguments read of the tensors as they are passed.
    preparations: Vec<String>,
    calls: Vec<Call>,
}

#[derive(Serialize)]
struct Call {
    condition: Option<String>,
    arguments: String,
}

/// The statements, and the `new_params` that they define in the adapter's place.
pub(super) fn render<'a>(
    context: &Context<'_>,
    Selected { op, variant, stem, .. }: &Selected<'a>,
    launch: &'a KernelLaunch,
    names: &Names<'_>,
) -> Result<(String, HashSet<&'a str>)> {
    let mut written = Vec::new();
    for argument in launch.calls.iter().flat_map(|call| &call.arguments) {
        if let KernelValue::Pointer { memory: Memory::Tensor { value, access, .. }, .. } = &argument.value {
            written.extend(
                Some(cpp::concrete(value, &Spelling::guarded()))
                    .filter(|tensor| *access != Access::Reads && !written.contains(tensor)),
            );
        }
    }
    let local = &names.fresh("launch");
    let reads = Reads {
        values: launch.numbers().collect(),
        locals: Vec::new(),
        originals: launch.tensors().collect(),
    };
    let tensors = sources(launch, &variant.recipe);
    let copy_name = |(position, text): (usize, &&str)| {
        let stem =
            if opgen_syntax::is_identifier(text) { text.to_string() } else { format!("tensor_{position}") };
        (text.to_string(), names.fresh(format!("{stem}_contiguous")))
    };
    let spelling =
        Spelling { renamed: tensors.iter().enumerate().map(copy_name).collect(), is_guarded: true };
    let passed = Passed::new(&variant.recipe, &reads, spelling, names);
    let copies = tensors.iter().filter(|text| passed.copies_read.contains(**text));
    let copies = copies
        .map(|text| format!("auto {} = {local}.contiguous({});", passed.name(text), cpp::on_one_line(text)));
    let call = |call: &KernelCall| Call {
        condition: launch
            .selector
            .as_ref()
            .zip(call.dtype)
            .map(|(tensor, dtype)| format!("{tensor}.scalar_type() == at::k{}", dtype.scalar_type)),
        arguments: arguments(stem, launch, call, local, &passed).join(", "),
    };
    let view = View {
        op: &op.schema.name,
        source: launch.library(),
        written: written.join(", "),
        local,
        preparations: copies.chain(passed.statements.iter().cloned()).collect(),
        calls: launch.calls.iter().map(call).collect(),
    };
    Ok((context.templates.render("kernel/launch.cpp.j2", &view)?, passed.deferred))
}

/// The names, and the texts that opgen does not understand, which stand for a tensor that may be copied.
fn sources<'a>(launch: &'a KernelLaunch, recipe: &'a Recipe) -> BTreeSet<&'a str> {
    let (locals, mut found) = (recipe.locals(), BTreeSet::new());
    let copied = launch.values().filter_map(|value| match value {
        KernelValue::Pointer { memory: Memory::Tensor { value, layout: Layout::Contiguous, .. }, .. } => {
            Some(&**value)
        }
        _ => None,
    });
    let mut pending: Vec<&Expression> = copied.collect();
    while let Some(value) = pending.pop() {
        // A view has a layout of its own, so it is its text that stands for it.
        let term = value.meaning().ok().filter(|term| !term.calls_aten());
        let mut heads = term.map(|term| term.heads()).unwrap_or_default();
        if let (None, Some(cpp)) = (term, value.cpp()) {
            let mut branches = vec![&cpp.syntax];
            while let Some(part) = branches.pop() {
                match &part.kind {
                    ExprKind::Ternary(_, then, otherwise) => branches.extend([&**then, &**otherwise]),
                    _ => heads.push(&cpp.text[part.range.clone()]),
                }
            }
        }
        pending
            .extend(heads.into_iter().filter(|head| found.insert(*head)).filter_map(|head| locals.get(head)));
    }
    found
}

fn arguments(
    stem: &str,
    launch: &KernelLaunch,
    call: &KernelCall,
    local: &str,
    described: &Passed<'_>,
) -> Vec<String> {
    let print = |value| described.value(value);
    let number = |name: &str, Number { ty, value, .. }: &Number| {
        format!(
            "{local}.number<{}>({}, {})",
            launcher::passed_as(*ty),
            cpp::string(name),
            described.value(value)
        )
    };
    let fields = |name: &str, tiling: &Tiling| {
        let field =
            |Field { path, number: given, capacity }: &Field| match (format!("{name}.{path}"), capacity) {
                (name, None) => number(&name, given),
                (name, Some(capacity)) => {
                    let (ty, name) = (launcher::items_passed_as(given.ty), cpp::string(&name));
                    format!(
                        "{local}.numbers<{ty}>({name}, {}, /*capacity=*/{capacity})",
                        described.value(&given.value)
                    )
                }
            };
        tiling.fields.iter().map(field).collect::<Vec<_>>()
    };
    let mut passed =
        vec![cpp::string(&launcher::name(stem, call)), format!("/*blocks=*/{}", print(&launch.blocks))];
    for argument in &call.arguments {
        match &argument.value {
            KernelValue::Pointer {
                memory: Memory::Tensor { label, value, access, layout }, dtype, ..
            } => {
                let method = match access {
                    Access::Reads => "reads",
                    Access::Updates => "updates",
                    Access::Writes => "writes",
                };
                let dtype = dtype.map(|dtype| format!(", at::k{}", dtype.scalar_type));
                let demands = match layout {
                    Layout::Contiguous => dtype.unwrap_or_default(),
                    Layout::Strided | Layout::Nz => {
                        format!(
                            "{}, opgen::Layout::k{layout:?}",
                            dtype.as_deref().unwrap_or(", c10::nullopt")
                        )
                    }
                };
                let tensor = cpp::concrete(value, &Spelling::guarded());
                passed.push(format!("{local}.{method}({}, {tensor}{demands})", cpp::string(label)));
            }
            KernelValue::Pointer { memory: Memory::Tiling(tiling), .. } => {
                let arguments =
                    [vec![cpp::string(&launcher::packer_name(stem, call))], fields("tiling", tiling)];
                passed.push(format!("{local}.tiling({})", arguments.concat().join(", ")));
            }
            KernelValue::Pointer { memory: Memory::Workspace, .. } => {
                let system =
                    if launch.has_system_workspace { ", opgen::system_workspace_size()" } else { "" };
                passed.extend(
                    launch
                        .workspace
                        .iter()
                        .map(|bytes| format!("{local}.workspace({}{system})", print(bytes))),
                );
            }
            KernelValue::Pointer { memory: Memory::Null, .. } => {
                passed.push(format!("{local}.reads({}, c10::nullopt)", cpp::string(&argument.name)))
            }
            KernelValue::Number(value) => passed.push(number(&argument.name, value)),
            KernelValue::Struct(tiling) => passed.extend(fields(&argument.name, tiling)),
        }
    }
    passed
}
