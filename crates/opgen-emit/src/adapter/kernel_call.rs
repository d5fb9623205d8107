//! The statements with which an adapter hands its arguments to a launcher.

use std::collections::{BTreeSet, HashSet};

use opgen_model::shape::{Dtype, Expression};
use opgen_model::{
    Access, Field, KernelCall, KernelLaunch, KernelValue, Layout, Memory, Number, Recipe, Tiling,
};
use opgen_syntax::expr::ExprKind;

use super::passed::{Passed, Reads};
use crate::context::Selected;
use crate::cpp::{self, Init, Names, Spelling, Statement, Value};
use crate::kernel::launcher;

/// Builds the statements that launch the kernel. The `new_params` that they define themselves are added to `deferred`.
pub(super) fn statements<'a>(
    Selected { op, variant, stem, .. }: &Selected<'a>,
    launch: &'a KernelLaunch,
    names: &Names<'_>,
    deferred: &mut HashSet<&'a str>,
) -> Vec<Statement<'a>> {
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
    let spelling = Spelling::guarded().renaming(tensors.iter().enumerate().map(copy_name).collect());
    let mut passed = Passed::new(&variant.recipe, &reads, spelling, names);

    let library = Init::Arguments(vec![Value::text(op.schema.name.as_str()), Value::text(launch.library())]);
    let mut body = vec![Statement::construct("opgen::Launch", local, library)];
    body.extend(tensors.iter().filter(|text| passed.copies_read.contains(**text)).map(|text| {
        Statement::declare(
            "auto",
            passed.name(text),
            Value::variable(local).method("contiguous", [Value::Excerpt(text)]),
        )
    }));
    body.append(&mut passed.statements);
    let branch = |(position, call): (usize, &'a KernelCall)| {
        // The op has checked that the dtype is one of these, so the last needs no test.
        let choice = launch.selector.as_ref().zip(call.dtype).filter(|_| position + 1 < launch.calls.len());
        let condition = choice.map(|(tensor, dtype)| {
            Value::Infix("==", vec![Value::Excerpt(tensor).method("scalar_type", []), dtype_constant(dtype)])
        });
        let enqueue = Value::variable(local).method("enqueue", arguments(stem, launch, call, local, &passed));
        (condition, vec![Statement::Run(enqueue)])
    };
    body.extend(Statement::choice(launch.calls.iter().enumerate().map(branch).collect()));
    deferred.extend(passed.deferred);

    // If all that the kernel writes is empty, not even its arguments are worked out.
    match written(launch) {
        written if written.is_empty() => body,
        written => {
            let tensors = Value::braces(written.into_iter().map(Value::guarded));
            vec![Statement::when(Value::call("opgen::has_elements", [tensors]), body)]
        }
    }
}

fn written(launch: &KernelLaunch) -> Vec<&Expression> {
    let mut written: Vec<&Expression> = Vec::new();
    for argument in launch.calls.iter().flat_map(|call| &call.arguments) {
        if let KernelValue::Pointer { memory: Memory::Tensor { value, access, .. }, .. } = &argument.value
            && *access != Access::Reads
            && !written.iter().any(|other| cpp::is_same(other, value))
        {
            written.push(value);
        }
    }
    written
}

fn dtype_constant<'a>(dtype: Dtype) -> Value<'a> {
    Value::Constant(format!("at::k{}", dtype.scalar_type))
}

/// Finds the names and the pieces of C++ that stand for a tensor which may be copied.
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
        // A view has a layout of its own, so its whole text stands for it.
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

fn arguments<'a>(
    stem: &str,
    launch: &'a KernelLaunch,
    call: &'a KernelCall,
    local: &str,
    passed: &Passed<'a>,
) -> Vec<Value<'a>> {
    let method = |name: &str, arguments: Vec<Value<'a>>| Value::variable(local).method(name, arguments);
    let number = |name: &str, Number { ty, value, .. }: &'a Number| {
        method(&format!("number<{}>", launcher::passed_as(*ty)), vec![Value::text(name), passed.value(value)])
    };
    let fields = |name: &str, tiling: &'a Tiling| {
        let field =
            |Field { path, number: given, capacity }: &'a Field| match (format!("{name}.{path}"), capacity) {
                (name, None) => number(&name, given),
                (name, Some(capacity)) => method(
                    &format!("numbers<{}>", launcher::items_passed_as(given.ty)),
                    vec![
                        Value::text(name),
                        passed.value(&given.value),
                        Value::constant(capacity).labelled("capacity"),
                    ],
                ),
            };
        tiling.fields.iter().map(field).collect::<Vec<_>>()
    };
    let mut all =
        vec![Value::text(launcher::name(stem, call)), passed.value(&launch.blocks).labelled("blocks")];
    for argument in &call.arguments {
        match &argument.value {
            KernelValue::Pointer {
                memory: Memory::Tensor { label, value, access, layout }, dtype, ..
            } => {
                let name = match access {
                    Access::Reads => "reads",
                    Access::Updates => "updates",
                    Access::Writes => "writes",
                };
                let (mut given, dtype) =
                    (vec![Value::text(label), Value::guarded(value)], dtype.map(dtype_constant));
                match layout {
                    Layout::Contiguous => given.extend(dtype),
                    Layout::Strided | Layout::Nz => given.extend([
                        dtype.unwrap_or(Value::constant("c10::nullopt")),
                        Value::Constant(format!("opgen::Layout::k{layout:?}")),
                    ]),
                }
                all.push(method(name, given));
            }
            KernelValue::Pointer { memory: Memory::Tiling(tiling), .. } => {
                let packer = vec![Value::text(launcher::packer_name(stem, call))];
                all.push(method("tiling", [packer, fields("tiling", tiling)].concat()));
            }
            KernelValue::Pointer { memory: Memory::Workspace, .. } => {
                all.extend(launch.workspace.iter().map(|bytes| {
                    let system =
                        launch.has_system_workspace.then(|| Value::call("opgen::system_workspace_size", []));
                    method("workspace", [passed.value(bytes)].into_iter().chain(system).collect())
                }));
            }
            KernelValue::Pointer { memory: Memory::Null, .. } => {
                all.push(method("reads", vec![Value::text(&argument.name), Value::constant("c10::nullopt")]));
            }
            KernelValue::Number(value) => all.push(number(&argument.name, value)),
            KernelValue::Struct(tiling) => all.extend(fields(&argument.name, tiling)),
        }
    }
    all
}
