//! A formula as torch_npu's build gets it. A formula that needs no guard keeps its text.

use opgen_model::shape::{Adjustment, TypedFormula};
use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::schema::{BaseType, Schema, Type};

use super::lambdas::{self, lambda};
use crate::cpp::guards::{self, Edit, Guard, Origin};

/// The methods whose answers PyTorch's generator saves in the place of the tensor.
const SAVED_ANSWERS: [&str; 10] = [
    "sym_sizes",
    "sym_size",
    "sym_strides",
    "sym_numel",
    "numel",
    "dim",
    "scalar_type",
    "options",
    "layout",
    "is_conj",
];

/// op-plugin's own formulas for torch's ops have to keep their text, so only a custom op's get every guard.
pub(super) fn text(formula: &TypedFormula, schema: &Schema, is_custom: bool) -> String {
    let (text, mut edits, mut hidden) = (&formula.cpp.text, Vec::<Edit<'_>>::new(), Vec::new());
    formula.cpp.syntax.walk(&mut |part| {
        hidden.extend(misread_in(part, schema).into_iter().map(|within| within.range.clone()));
        for adjustment in formula.adjustments(&part.range) {
            if is_custom || !matches!(adjustment, Adjustment::Nonempty | Adjustment::Arithmetic) {
                edits.extend(adjusted(text, part, adjustment));
            }
        }
        // Typing says nothing of what a lambda or a function does.
        if matches!(part.kind, ExprKind::Opaque | ExprKind::Call(..)) {
            edits.extend(guards::edits(text, part, Origin::Formula, lambdas::opener));
        }
        if hidden.contains(&part.range) {
            edits.extend(guards::call_on(part, "(".into()));
        }
    });
    guards::apply(text, edits)
}

fn adjusted(text: &str, part: &Expr, adjustment: Adjustment) -> Vec<Edit<'static>> {
    let opener = match (adjustment, &part.kind) {
        (Adjustment::Arithmetic, _) => return guards::against_overflow(text, part, lambdas::opener),
        (Adjustment::UnknownDivision, ExprKind::Binary(symbol, ..)) => {
            return guards::call_on_operands(text, part, lambdas::opener(Guard::Infix(symbol)).into());
        }
        (Adjustment::UnknownDivision, _) => return Vec::new(),
        (Adjustment::Item, _) => {
            return guards::call_on_index(text, part, lambdas::opener(Guard::Element).into());
        }
        (Adjustment::Present, _) => lambdas::opener(Guard::Present),
        (Adjustment::Nonempty, _) => lambdas::opener(Guard::Nonempty),
        (Adjustment::Divisor, _) => {
            lambda("(auto opgen_x)", &format!("{} return opgen_x;", lambdas::NONZERO))
        }
        (Adjustment::IfDefined, _) => lambda(
            "(const std::optional<at::Tensor>& opgen_x)",
            "return opgen_x && opgen_x->defined() ? opgen_x : std::nullopt;",
        ),
        (Adjustment::IfGiven, _) => "std::optional<at::TensorList>(".to_owned(),
        (Adjustment::View(item), _) => format!("at::ArrayRef<{item}>("),
        (Adjustment::OptionalView(item), _) => lambda(
            &format!("(c10::OptionalArrayRef<{item}> opgen_x)"),
            "return opgen_x ? std::make_optional(*opgen_x) : std::nullopt;",
        ),
        // torch_npu's build takes a view as well as a vector.
        (Adjustment::Copied, _) => "(".to_owned(),
        (Adjustment::FirstOrder, _) => lambda(
            "(auto opgen_x)",
            r#"TORCH_CHECK(!at::GradMode::is_enabled(), "no second derivative is implemented"); return opgen_x;"#,
        ),
    };
    guards::call_on(part, opener.into())
}

/// PyTorch's generator rewrites formulas with regular expressions. These are the children of `part` that it would
/// refuse or garble, and that parentheses hide from it.
fn misread_in<'e>(part: &'e Expr, schema: &Schema) -> Vec<&'e Expr> {
    let type_of = |syntax: &Expr| Some(&schema.argument(syntax.as_name()?)?.ty);
    let ExprKind::Call(callee, arguments) = &part.kind else {
        // The generator replaces an optional string by a conditional with no parentheses.
        let is_string = |ty: &Type| ty.is_optional() && *ty.required() == Type::Base(BaseType::Str);
        return part.kind.children().filter(|child| type_of(child).is_some_and(is_string)).collect();
    };
    match (&callee.kind, &arguments[..]) {
        (ExprKind::Name(name), [tensor]) if name.ends_with("zeros_like") => {
            let is_misread = |ty: &Type| name != "zeros_like" || *ty != Type::TENSOR;
            let is_value = tensor.as_name().is_some_and(|name| !name.starts_with("grad"));
            (is_value && is_misread(type_of(tensor).unwrap_or(&Type::TENSOR)))
                .then_some(tensor)
                .into_iter()
                .collect()
        }
        (ExprKind::Member { object, name, .. }, _) => {
            let is_number =
                |index: &Expr| matches!(index.kind, ExprKind::Number(_)) || index.is_nonzero_number();
            let is_refused = match name.as_str() {
                "sizes" | "strides" | "sym_strides" => true,
                "size" => arguments.first().is_some_and(is_number),
                _ => false,
            };
            // The generator mistakes `raw.dim()` for a call on an argument `w`, and calls a method on an optional as if
            // it were a tensor.
            let is_garbled = |object: &str| {
                let is_tensor = schema.argument(object).is_none_or(|argument| argument.ty == Type::TENSOR);
                let results = schema.returns.iter().filter_map(|result| result.name.as_deref());
                let mut names = schema.declared().map(|(name, _)| name).chain(results).chain(["result"]);
                !is_tensor || names.any(|name| name != object && object.ends_with(name))
            };
            let is_saved = SAVED_ANSWERS.contains(&name.as_str());
            let is_misread = is_refused || (is_saved && object.as_name().is_some_and(is_garbled));
            is_misread.then_some(&**callee).into_iter().collect()
        }
        _ => Vec::new(),
    }
}
