//! What torch accepts in a schema, but what then goes wrong in torch_npu's build or under `torch.compile`.

use opgen_syntax::schema::{Alias, Argument, BaseType, Kind, Literal, Schema, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, keywords};

use crate::lower::Lowered;
use crate::names::unusable;
use crate::{Op, TargetKind, reserved};

pub(super) fn check(lowered: &Lowered<'_>, report: &mut Diagnostics) {
    for op in lowered.custom() {
        match lowered.target {
            TargetKind::OpPlugin => {
                check_grammar(&op.schema, report);
                report.extend(unlisted_symint(op));
            }
            TargetKind::Extension => check_returns(&op.schema, report),
        }
        check_mutation(&op.schema, report);
        check_keywords(&op.schema, report);
    }
}

/// torch_npu's generator passes a custom op's `SymInt` on as it is, whatever its C++ takes.
fn unlisted_symint(op: &Op) -> Option<Diagnostic> {
    let unlisted = op.versions - op.symint;
    let argument = op
        .schema
        .arguments
        .iter()
        .find(|it| it.ty.base() == BaseType::SymInt)
        .filter(|_| !unlisted.is_empty())?;
    let message = format!(
        "torch_npu does not compile with `{}` a `SymInt`, unless the op is also under `symint`",
        argument.name
    );
    let help = "repeat the entry's `func` and versions in that section";
    Some(Diagnostic::new(Code::TorchgenRejects, argument.name_at.0, message).help(help).during(unlisted))
}

fn check_returns(schema: &Schema, report: &mut Diagnostics) {
    let returned = schema.returns.iter().find_map(|result| {
        // A bare `!` names no set, so it may be any written argument.
        let is_bare = result.alias.as_ref().is_some_and(|alias| alias.sets.is_empty());
        let argument = match is_bare {
            true => schema.arguments.iter().find(|argument| argument.is_written()),
            false => schema.aliased_by(result).filter(|argument| argument.is_written()),
        };
        Some((result, argument?))
    });
    if let Some((result, argument)) = returned {
        let message = format!(
            "`{}` returns `{}`, which it writes, so `torch.compile` cannot functionalize it",
            schema.name, argument.name
        );
        report.push(
            Diagnostic::new(Code::ReturnsArgument, result.place.0, message)
                .label(argument.name_at.0, "written here")
                .help("return `()`, or only new tensors; the caller already has the argument"),
        );
    }
}

fn check_keywords(schema: &Schema, report: &mut Diagnostics) {
    let is_functionalized = schema.arguments.iter().any(Argument::is_written)
        && schema.returns.iter().all(|result| result.alias.is_none());
    for argument in
        schema.arguments.iter().filter(|it| is_functionalized && keywords::is_of_functionalization(&it.name))
    {
        let message = format!(
            "`torch.compile` fails on an op that writes a tensor and has an argument named `{}`",
            argument.name
        );
        let taken = Diagnostic::new(Code::AmbiguousName, argument.name_at.0, message);
        report.push(taken.help("rename the argument, since torch's own code has a parameter of that name"));
    }
}

fn check_grammar(schema: &Schema, report: &mut Diagnostics) {
    if reserved::is_needed_by_fork(schema.base_name()) {
        let message = format!("op-plugin's headers need `{}`, which this op would hide", schema.base_name());
        report.push(unusable(schema.name_at.0, message));
    }
    let mut reject = |span, what: &str, help: &str| {
        report.push(
            Diagnostic::new(Code::TorchgenRejects, span, format!("torch_npu's build does not accept {what}"))
                .help(help),
        );
    };
    if schema.base_name().ends_with("_out") {
        reject(schema.name_at.0, "a name that ends in `_out`", "use an overload: `name.out`");
    }
    if schema.kind() == Kind::InPlace && !has_in_place_form(schema) {
        let help =
            "write `(Tensor(a!) self, ...) -> Tensor(a!)` or `(Tensor(a!)[] self, ...) -> ()`, or rename it";
        reject(schema.name_at.0, "an in-place name with this signature", help);
    }
    let is_unusual = |alias: &Alias| alias.sets.is_empty() || alias.position > 0;
    let mut after_out = false;
    for argument in &schema.arguments {
        let span = argument.name_at.0;
        if argument.alias.as_deref().is_some_and(is_unusual) {
            reject(
                span,
                "this form of alias annotation",
                "name an alias set, right after `Tensor`: `Tensor(a!)`",
            );
        } else if matches!(&argument.default, Some((Literal::Str { written, .. }, _)) if written.contains(", "))
        {
            reject(span, "a default with `, ` in it", "leave out the space");
        } else if defaults_to_npu(argument) {
            reject(
                span,
                "an NPU as a default, since its ops are defined before torch knows the name `npu`",
                "write `Device? device=None`, or `\"privateuseone\"` in the place of `\"npu\"`",
            );
        } else if after_out && !argument.is_out() {
            reject(span, "an argument after the out arguments", "move it before them");
        }
        after_out |= argument.is_out();
    }
}

/// It writes `self`, and returns that if it is one tensor, and otherwise nothing.
fn has_in_place_form(schema: &Schema) -> bool {
    let written = schema.arguments.iter().find(|argument| argument.name == "self" && argument.is_written());
    written.is_some_and(|written| match schema.returns.as_slice() {
        [] => written.ty != Type::TENSOR,
        [only] => written.ty == Type::TENSOR && only.alias == written.alias,
        _ => false,
    })
}

fn defaults_to_npu(argument: &Argument) -> bool {
    argument.ty.base() == BaseType::Device
        && matches!(&argument.default, Some((Literal::Str { value, .. }, _)) if value.starts_with("npu"))
}

fn check_mutation(schema: &Schema, report: &mut Diagnostics) {
    let undeclared = |span, message: String| Diagnostic::new(Code::UndeclaredMutation, span, message);
    let writes = schema.arguments.iter().any(|argument| argument.is_written());
    let takes_tensors = schema.arguments.iter().any(|argument| argument.ty.holds_tensors());
    let help = "mark each argument that it writes, as in `Tensor(a!) self`";
    if !writes && schema.kind() == Kind::InPlace {
        report.push(
            undeclared(
                schema.name_at.0,
                format!("`{}` is named as an in-place op, but writes no argument", schema.name),
            )
            .help(help),
        );
    } else if !writes && takes_tensors && schema.returns.is_empty() {
        report.push(
            undeclared(schema.name_at.0, format!("`{}` returns nothing and writes no argument", schema.name))
                .help(format!("{help}; if it has only side effects, allow this code for it in `opgen.yaml`")),
        );
    } else {
        let is_stray = |result: &&opgen_syntax::schema::Return| {
            let names_a_set = result.alias.as_ref().is_some_and(|alias| !alias.sets.is_empty());
            names_a_set
                && schema
                    .aliased_by(result)
                    .is_none_or(|argument| result.is_written() && !argument.is_written())
        };
        if let Some(result) = schema.returns.iter().find(is_stray) {
            report.push(
                undeclared(result.place.0, format!("no argument is annotated as this `{result}` is"))
                    .help(help),
            );
        }
    }
}
