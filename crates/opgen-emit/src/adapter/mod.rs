//! The function that `gen_opapi` or `gen_kernel` stands for. It is the same for both targets.

mod alternatives;
mod kernel_call;
mod operands;
mod outputs;
mod passed;
mod results;
mod steps;
mod view;

use opgen_model::{Backend, Body};
use serde::Serialize;

use passed::{Passed, Reads};
use view::Work;

use crate::context::Selected;
use crate::fold::{Language, fold};
use crate::output::{Build, Layout};
use crate::{Result, cpp};

const TEMPLATE: &str = "common/adapter.cpp.j2";

#[derive(Serialize)]
struct RedirectView<'a> {
    returns: &'a str,
    name: &'a str,
    parameters: &'a str,
    arguments: &'a str,
    checks: Vec<String>,
    /// The out op's function, and what it is given as its out argument.
    callee: String,
    out: &'a str,
}

/// `None` for a hand-written body.
pub(crate) fn render(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Option<String>> {
    let context = build.context;
    let Selected { op, variant, signature, .. } = selected;
    let of_work = |work| {
        let view = view::view(selected, work);
        if let Some(what) = view.needs_steps_for {
            context.templates.require(TEMPLATE, "steps", &op.schema, what)?;
        }
        context.templates.render(TEMPLATE, &view)
    };
    let text = match &variant.body {
        Body::HandWritten | Body::Described | Body::Unfinished => return Ok(None),
        Body::Launch(launch) => {
            let in_fork = matches!(build.layout, Layout::Fork);
            of_work(Work::Aclnn {
                launch,
                in_fork,
                falls_back: in_fork && context.runs_on(op, Backend::AclOp),
            })?
        }
        Body::Kernel(launch) => {
            let names = cpp::Names::in_adapter(&op.schema, &variant.recipe);
            let (statements, deferred) = kernel_call::render(context, selected, launch, &names)?;
            of_work(Work::Kernel(statements, deferred))?
        }
        Body::Redirect(index) => {
            let view = RedirectView {
                returns: &signature.returns,
                name: &signature.name,
                parameters: &signature.parameters,
                arguments: &signature.arguments,
                checks: variant
                    .recipe
                    .steps
                    .iter()
                    .map(|step| {
                        cpp::statement(step, &op.schema.name, |value| {
                            cpp::concrete(value, &cpp::Spelling::guarded())
                        })
                    })
                    .collect(),
                callee: format!(
                    "{}::{}",
                    context.spec.target.cpp_namespace(),
                    context.signature(&context.spec.ops[*index]).name
                ),
                out: op.schema.arguments.first().map_or("", |first| &first.name),
            };
            context.templates.render("common/redirect.cpp.j2", &view)?
        }
    };
    Ok(Some(fold(&text, Language::Cpp)))
}
