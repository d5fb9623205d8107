//! The function that `gen_opapi` or `gen_kernel` stands for. It is the same for both targets.

mod operands;
mod passed;
mod view;

use opgen_model::{Backend, Body};
use serde::Serialize;

pub(crate) use passed::{Passed, Reads};

use crate::fold::{Language, fold};
use crate::{Generator, Result, Selected, cpp, kernel};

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

/// `None` for a hand-written body. Only `in_fork` is there an `acl_op` to fall back to.
pub(crate) fn render(
    generator: &Generator<'_>,
    each: &Selected<'_>,
    in_fork: bool,
) -> Result<Option<String>> {
    let Selected { op, variant, signature } = each;
    let text = match &variant.body {
        Body::HandWritten | Body::Described => return Ok(None),
        Body::Launch(launch) => generator.templates.render(
            "common/adapter.cpp.j2",
            &view::view(each, launch, in_fork && generator.runs_on(op, Backend::AclOp)),
        )?,
        Body::Kernel(launch) => {
            let names = cpp::Names::in_adapter(&op.schema, &variant.recipe);
            let (statements, deferred) = kernel::launch(generator, each, launch, &names)?;
            generator
                .templates
                .render("common/adapter.cpp.j2", &view::of_kernel(each, statements, &deferred))?
        }
        Body::Redirect(at) => {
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
                    generator.spec.package.as_ref().map_or("op_api", |package| &package.namespace),
                    generator.signature(&generator.spec.ops[*at]).name
                ),
                out: op.schema.arguments.first().map_or("", |first| &first.name),
            };
            generator.templates.render("common/redirect.cpp.j2", &view)?
        }
    };
    Ok(Some(fold(&text, Language::Cpp)))
}
