//! A formula as torch_npu's build gets it. The file that it ends up in has no header of opgen's, so each guard is
//! written out as a lambda. A formula that needs none keeps its text.

use opgen_model::shape::{Adjustment, TypedFormula};
use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::schema::{BaseType, Schema, Type};

use crate::cpp::guards::{self, Edit};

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
            let opener = opener(adjustment, part).into();
            edits.extend(match (adjustment, &part.kind) {
                (Adjustment::Nonempty | Adjustment::Arithmetic, _) if !is_custom => continue,
                (Adjustment::Arithmetic, _) if !guards::may_overflow(part) => continue,
                (Adjustment::Arithmetic, ExprKind::Unary(_, negated)) => guards::call_on(negated, opener),
                (Adjustment::Arithmetic | Adjustment::UnknownDivision, _) => {
                    guards::call_on_operands(text, part, opener)
                }
                (Adjustment::Item, _) => guards::call_on_index(text, part, opener),
                _ => guards::call_on(part, opener),
            });
        }
        if hidden.contains(&part.range) {
            edits.extend(guards::call_on(part, "(".into()));
        }
    });
    guards::apply(text, edits)
}

/// PyTorch's generator saves any argument whose name is a word of the formula, so the lambdas keep to words that no
/// argument is likely to have.
fn opener(adjustment: Adjustment, part: &Expr) -> String {
    const NONZERO: &str = r#"TORCH_CHECK(opgen_x != 0, "division by zero");"#;
    // A bare lambda would start an attribute in `list[[]...`, and a declarator in `double([]...`.
    let lambda = |parameter: &str, body: &str| format!("std::invoke([]({parameter} opgen_x) {{ {body} }}, ");
    let [left, right] = ["opgen_y", "opgen_x"].map(|name| {
        format!("(std::is_integral_v<decltype({name})> || std::is_same_v<decltype({name}), c10::SymInt>)")
    });
    let infix = |operator: &str, guard: &str| {
        let body =
            format!("if constexpr ({left} && {right}) {{ {guard} }} return opgen_y {operator} opgen_x;");
        lambda("auto opgen_y, auto", &body)
    };
    match adjustment {
        Adjustment::IfDefined => lambda(
            "const std::optional<at::Tensor>&",
            "return opgen_x && opgen_x->defined() ? opgen_x : std::nullopt;",
        ),
        Adjustment::IfGiven => "std::optional<at::TensorList>(".to_owned(),
        Adjustment::View(item) => format!("at::ArrayRef<{item}>("),
        Adjustment::OptionalView(item) => lambda(
            &format!("c10::OptionalArrayRef<{item}>"),
            "return opgen_x ? std::make_optional(*opgen_x) : std::nullopt;",
        ),
        // torch_npu's build takes a view as well as a vector.
        Adjustment::Copied => "(".to_owned(),
        Adjustment::Present => lambda(
            "auto",
            r#"TORCH_CHECK(opgen_x.has_value(), "an optional argument is needed, but it is None"); return opgen_x;"#,
        ),
        Adjustment::Item => lambda(
            "const auto& opgen_y, std::size_t",
            r#"TORCH_CHECK(opgen_x < opgen_y.size(), "a subscript is out of range"); return opgen_y[opgen_x];"#,
        ),
        Adjustment::Divisor => lambda("auto", &format!("{NONZERO} return opgen_x;")),
        Adjustment::FirstOrder => lambda(
            "auto",
            r#"TORCH_CHECK(!at::GradMode::is_enabled(), "no second derivative is implemented"); return opgen_x;"#,
        ),
        Adjustment::Nonempty => {
            lambda("auto", r#"TORCH_CHECK(!opgen_x.empty(), "a subscript is out of range"); return opgen_x;"#)
        }
        Adjustment::UnknownDivision | Adjustment::Arithmetic => match part.kind {
            ExprKind::Binary(operator @ ("/" | "%"), ..) => infix(operator, NONZERO),
            ExprKind::Binary(operator, ..) => infix(operator, &within_range(operator)),
            _ => lambda(
                "auto",
                &format!(
                    "if constexpr {right} {{ decltype(opgen_x) opgen_y = 0; {} }} return opgen_x;",
                    within_range("-")
                ),
            ),
        },
    }
}

/// Statements that raise if `opgen_y OPERATOR opgen_x` overflows. A symbolic size has no limit.
fn within_range(operator: &str) -> String {
    let operation = match operator {
        "+" => "add",
        "-" => "sub",
        _ => "mul",
    };
    format!(
        "auto opgen_a = c10::SymInt(opgen_y).maybe_as_int(), opgen_b = c10::SymInt(opgen_x).maybe_as_int(); \
         std::conditional_t<std::is_same_v<decltype(opgen_y + opgen_x), int>, int, int64_t> opgen_c; \
         TORCH_CHECK(!opgen_a || !opgen_b || !__builtin_{operation}_overflow(*opgen_a, *opgen_b, &opgen_c), \
         \"integer arithmetic overflows\");"
    )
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
