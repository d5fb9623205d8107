//! `(2, 3)` is a tuple in Python. In C++ it compiles too, and is `3`.

use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::{Code, Diagnostic};

use super::Place;
use super::lower::Lowering;

impl Lowering<'_> {
    /// Specs use the comma operator in `new_params`, to call a helper for its effect. So where any
    /// type will do, it is a slip only after something that opgen knows to have no effect.
    pub fn stray_comma(&self, syntax: &Expr, place: &Place) -> Option<Diagnostic> {
        let first = syntax.parts().find(|part| match &part.kind {
            ExprKind::Binary(",", dropped, _) => !matches!(place, Place::Any) || self.lower(dropped).is_ok(),
            _ => false,
        })?;
        let help = match place {
            Place::Size | Place::Any => "a list has braces, and quotes for YAML: `'{2, 3}'`",
            Place::Dtype | Place::Format | Place::Typed(_) => {
                "write one value; conditions are joined with `&&`"
            }
        };
        let message = "C++ has no tuples in parentheses: this is only its last item";
        Some(self.fault(Code::TypeMismatch, first, message).help(help))
    }
}
