//! Finds a local that is a view of a temporary. The adapter keeps it with `auto` and reads it later, when the temporary
//! is gone.

use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::shape::Expression;

const VIEWS_OF_TENSORS: [&str; 4] = ["sizes", "sym_sizes", "strides", "sym_strides"];

pub(super) fn check(expression: &Expression, name: &str, report: &mut Diagnostics) {
    let Some(cpp) = expression.cpp() else { return };
    if let Some(temporary) = viewed_temporary(&cpp.syntax) {
        let message = format!("`{name}` views this temporary, which is gone by the next statement");
        let help = match owns(temporary) || matches!(temporary.kind, ExprKind::Braces(..)) {
            true => "give the list a name of its own in `new_params`, as a `c10::SmallVector<int64_t, 8>`",
            false => "give the tensor a name of its own in `new_params`",
        };
        report.push(
            Diagnostic::new(Code::DanglingList, cpp.text.span_of(temporary.range.clone()), message)
                .help(help),
        );
    }
}

fn viewed_temporary(syntax: &Expr) -> Option<&Expr> {
    match &syntax.kind {
        ExprKind::Braces(Some(ty), items) if is_view_type(ty) && !items.is_empty() => Some(syntax),
        ExprKind::Call(callee, arguments) => match (&callee.kind, &arguments[..]) {
            (ExprKind::Name(ty), [only]) if is_view_type(ty) => owns(only).then_some(only),
            (ExprKind::Member { name, .. }, [only]) if name == "value_or" => {
                viewed_temporary(only).or(owns(only).then_some(only))
            }
            (ExprKind::Member { object, name, .. }, []) if VIEWS_OF_TENSORS.contains(&name.as_str()) => {
                makes_tensor(object).then_some(object)
            }
            (ExprKind::Member { object, name, .. }, _) if name == "slice" => viewed_temporary(object),
            _ => None,
        },
        // Where one branch is a view, C++ turns the other into one too.
        ExprKind::Ternary(_, then, otherwise) => {
            [(then, otherwise), (otherwise, then)].into_iter().find_map(|(one, other)| {
                viewed_temporary(one).or((owns(one) && is_view(other)).then_some(&**one))
            })
        }
        _ => None,
    }
}

/// As opposed to naming one, or taking one out of a list or an optional.
fn makes_tensor(syntax: &Expr) -> bool {
    match &syntax.kind {
        ExprKind::Call(callee, arguments) => match &callee.kind {
            ExprKind::Member { object, name, .. }
                if ["value", "value_or", "at", "get", "front", "back"].contains(&name.as_str()) =>
            {
                makes_tensor(object) || (name == "value_or" && arguments.iter().any(makes_tensor))
            }
            ExprKind::Name(name) if name.starts_with("std::get<") || name.ends_with("Tensor") => {
                arguments.iter().any(makes_tensor)
            }
            _ => true,
        },
        ExprKind::Index(list, _) => makes_tensor(list),
        ExprKind::Ternary(_, then, otherwise) => makes_tensor(then) || makes_tensor(otherwise),
        ExprKind::Binary(operator, ..) => *operator != ",",
        _ => false,
    }
}

fn is_view_type(name: &str) -> bool {
    name.contains("ArrayRef") || name.ends_with("TensorList")
}

fn is_view(syntax: &Expr) -> bool {
    match &syntax.kind {
        ExprKind::Braces(Some(ty), _) => is_view_type(ty),
        ExprKind::Call(callee, _) => match &callee.kind {
            ExprKind::Member { name, .. } => name == "sizes",
            _ => callee.as_name().is_some_and(is_view_type),
        },
        _ => false,
    }
}

/// Whether this makes a list that holds its own items.
fn owns(syntax: &Expr) -> bool {
    const OWNERS: [&str; 6] = [
        "Vector",
        "vector<",
        "broadcast_ops_npu_output_size",
        "reduce_ops_npu_output_size",
        "infer_size",
        "array_to_small_vector",
    ];
    let is_owner = |name: &str| OWNERS.iter().any(|owner| name.contains(owner));
    match &syntax.kind {
        ExprKind::Braces(ty, items) => !items.is_empty() && ty.as_deref().is_none_or(is_owner),
        ExprKind::Call(callee, arguments) => match &callee.kind {
            ExprKind::Member { name, .. } => name == "vec",
            _ => !arguments.is_empty() && callee.as_name().is_some_and(is_owner),
        },
        _ => false,
    }
}
