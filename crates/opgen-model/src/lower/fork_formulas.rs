//! What torch_npu's build refuses in a derivative, though it is good C++. That build uses PyTorch's generator.

use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::schema::{BaseType, Schema, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Severity, Span};

use crate::shape::Cpp;
use crate::{Derivative, Formula};

pub(super) fn check(derivative: &Derivative, report: &mut Diagnostics) {
    let mut reject = |span: Span, fault: &str, help: &str| {
        let message = format!("torch_npu's build {fault}");
        let mut rejected = Diagnostic::new(Code::TorchgenRejects, span, message).help(help);
        rejected.severity = Severity::Error;
        report.push(rejected);
    };
    let schema = &derivative.schema;
    let flags = derivative.differentiable.as_deref().unwrap_or_default();
    let is_condition =
        |flag: &&Cpp| !flag.text.eq_ignore_ascii_case("true") && !flag.text.eq_ignore_ascii_case("false");
    if let Some(condition) = flags.iter().find(is_condition).filter(|_| flags.len() > 1) {
        reject(
            condition.text.span(),
            "takes a condition only for an op with one result",
            "write `true` or `false`",
        );
    }
    let outcomes = derivative.outcomes(schema);
    let is_named = |name: &str| outcomes.iter().any(|outcome| outcome.gradient_name.as_deref() == Some(name));
    // Each use of a gradient, with the way in which it is spelt.
    let mut gradients: Vec<(&str, Span)> = Vec::new();
    let mut uses_of_first = 0;
    for formula in &derivative.formulas {
        let Some(Cpp { text, syntax, .. }) = &formula.gradient else { continue };
        let is_first =
            |list: &Expr, index: &Expr| list.as_name() == Some("grads") && &text[index.range.clone()] == "0";
        syntax.walk(&mut |part| {
            let span = text.span_of(part.range.clone());
            match &part.kind {
                ExprKind::Index(list, index) if is_first(list, index) => uses_of_first += 1,
                ExprKind::Name(name) if name == "grad" || name == "grads" => gradients.push((name, span)),
                ExprKind::Name(name) if is_named(name) => gradients.push(("grad_NAME", span)),
                ExprKind::Name(name) => {
                    if let Some((fault, help)) = unreadable(name, schema, formula) {
                        reject(span, &fault, &help);
                    }
                }
                _ => {}
            }
        });
    }
    let Some(&(first, place)) = gradients.first() else { return };
    if let Some((other, span)) = gradients.iter().find(|(spelling, _)| *spelling != first) {
        reject(*span, &format!("does not take `{other}` beside `{first}`"), "name all gradients in one way");
    } else if uses_of_first == gradients.len() {
        reject(place, "does not take `grads[0]` as the only gradient", "write `grad`");
    }
}

/// Why the formula cannot read `name`, and what to do.
fn unreadable(name: &str, schema: &Schema, formula: &Formula) -> Option<(String, String)> {
    if name == "grad_input_mask" {
        let fault = "gives `grad_input_mask` only to a formula for several arguments";
        return (formula.arguments.len() == 1).then(|| (fault.to_owned(), "write `{true}`".to_owned()));
    }
    let unsaved = |ty: &Type, what: &str| {
        (
            format!("cannot save {what} of the type `{ty}`"),
            "write this op's autograd function by hand".to_owned(),
        )
    };
    if let Some(argument) = schema.argument(name) {
        return (!is_savable(&argument.ty)).then(|| unsaved(&argument.ty, "an argument"));
    }
    let numbered = name
        .strip_prefix("result")
        .and_then(|place| if place.is_empty() { Some(0) } else { place.parse().ok() });
    let named = schema.returns.iter().find(|result| result.name.as_deref() == Some(name));
    let result = named.or_else(|| schema.returns.get(numbered?))?;
    match result.name.as_deref() {
        _ if result.ty.element() == Some(&Type::TENSOR) => Some(unsaved(&result.ty, "a result")),
        Some(own) if own != name && schema.argument(own).is_none() => {
            Some(("knows a named result only by its name".to_owned(), format!("write `{own}`")))
        }
        _ => None,
    }
}

fn is_savable(ty: &Type) -> bool {
    let Type::List(item, _) = ty.required() else { return true };
    match &**item {
        Type::Base(BaseType::Int | BaseType::SymInt) => true,
        Type::Base(BaseType::Float) => ty.is_optional(),
        item => {
            !ty.is_optional() && matches!(item.required(), Type::Base(BaseType::Tensor | BaseType::Scalar))
        }
    }
}
