//! The function that `gen_opapi` or `gen_kernel` stands for. It is the same for both targets. These modules build its
//! statements as a tree, which `cpp::Printer` then prints.

mod alternatives;
mod body;
mod kernel_call;
mod operands;
mod outputs;
mod passed;
mod results;

use opgen_model::{Backend, Body};

use body::Work;

use crate::context::Selected;
use crate::cpp::{Code, Printer, Statement, Value};
use crate::output::{Build, Layout};

/// Prints an op's adapter. An op with a hand-written body has none.
pub(crate) fn print(build: &Build<'_, '_>, selected: &Selected<'_>) -> Option<Code> {
    let Selected { op, variant, signature, .. } = selected;
    let (context, in_fork) = (build.context, matches!(build.layout, Layout::Fork));
    let statements = match &variant.body {
        Body::HandWritten | Body::Described | Body::Unfinished => return None,
        Body::Launch(launch) => {
            let falls_back = in_fork && context.runs_on(op, Backend::AclOp);
            body::statements(
                selected,
                Work::Aclnn { launch, in_fork, falls_back },
                build.guards_all || !in_fork,
            )
        }
        Body::Kernel(launch) => body::statements(selected, Work::Kernel(launch), true),
        Body::Redirect(out_form) => {
            let callee = context.signature(&context.spec.ops[*out_form]).name;
            let callee = format!("{}::{callee}", context.spec.target.cpp_namespace());
            // An in-place op gives its first argument to the out form, as the one to write.
            let call = Value::call(callee, selected.arguments().chain(selected.arguments().take(1)));
            let checks = variant.recipe.steps.iter().map(|step| Statement::of_step(step, Value::guarded));
            checks.chain([Statement::Return(Some(call))]).collect()
        }
    };
    Some(Printer::new(&op.schema, &variant.recipe, in_fork).function(signature, &statements).folded())
}
