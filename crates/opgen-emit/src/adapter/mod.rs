//! The function that `gen_opapi` or `gen_kernel` stands for. It is the same for both targets.

mod kernel_call;
mod operands;
mod passed;
mod view;

use opgen_model::{Backend, Body};
use serde::Serialize;

use passed::{Passed, Reads};

use crate::context::Selected;
use crate::fold::{Language, fold};
use crate::output::{Build, Layout};
use crate::{Result, cpp};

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
    // Only in a fork is there an `acl_op` to fall back to.
    let falls_back = matches!(build.layout, Layout::Fork) && context.runs_on(op, Backend::AclOp);
    let text = match &variant.body {
        Body::HandWritten | Body::Described => return Ok(None),
        Body::Launch(launch) => {
            context.templates.render("common/adapter.cpp.j2", &view::view(selected, launch, falls_back))?
        }
        Body::Kernel(launch) => {
            let names = cpp::Names::in_adapter(&op.schema, &variant.recipe);
            let (statements, deferred) = kernel_call::render(context, selected, launch, &names)?;
            context
                .templates
                .render("common/adapter.cpp.j2", &view::of_kernel(selected, statements, &deferred))?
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
