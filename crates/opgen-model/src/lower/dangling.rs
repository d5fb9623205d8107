//! Finds a local that is a view of a temporary. The adapter keeps it with `auto` and reads it later, when the temporary
//! is gone.

use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::shape::Expression;

pub(super) fn check(expression: &Expression, name: &str, report: &mut Diagnostics) {
    let (Expression::Understood(cpp, _) | Expression::Foreign(cpp, _)) = expression else { return };
    if let Some(temporary) = viewed_temporary(&cpp.syntax) {
        let message = format!("`{name}` views this temporary, which is gone by the next statement");
        let help = "give the list a name of its own in `new_params`, as a `c10::SmallVector<int64_t, 8>`";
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
