//! The kind of each thing that `exec` passes.

use std::collections::HashMap;

use opgen_model::aclnn::Kind;
use opgen_model::shape::{Expression, Term, TermKind, Ty, Width};
use opgen_model::{AclnnCall, Conversion, Operand, Recipe, Step};
use opgen_syntax::Text;
use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::schema::Schema;

pub struct Passed {
    /// Its text in `exec`, or its declaration if `exec` lists no arguments.
    pub text: Text,
    pub kind: Option<Kind>,
    /// The largest magnitude that it can have, if it is one of some integers that the spec spells out.
    pub bound: Option<u64>,
}

struct Scope<'a> {
    schema: &'a Schema,
    /// The kind of each of `new_params`.
    locals: HashMap<&'a str, Option<Kind>>,
}

/// `scalar` is the tensor argument, if any, that this launch passes as a scalar.
pub fn passed(schema: &Schema, call: &AclnnCall, recipe: &Recipe, scalar: Option<usize>) -> Vec<Passed> {
    let mut scope = Scope { schema, locals: HashMap::new() };
    for step in &recipe.steps {
        if let Step::Let { name, value } = step {
            scope.locals.insert(name, scope.of_expression(value));
        }
    }
    let locals = recipe.locals();
    let tensors = |is_list| if is_list { Kind::Tensors } else { Kind::Tensor };
    let passed = call.operands.iter().enumerate().map(|(position, operand)| {
        let kind = match operand {
            Operand::Argument(index) if scalar == Some(*index) => Some(Kind::Scalar),
            Operand::Argument(index) => Kind::of_schema(&schema.arguments[*index].ty),
            Operand::Local(name) => match recipe.output(name) {
                Some(output) => Some(tensors(output.each.is_some())),
                None => scope.of_name(name),
            },
            Operand::Wrapped(wrapped) => Some(tensors(wrapped.is_list)),
            Operand::Value(value) => scope.of_expression(value),
        };
        let kind = match call.conversions[position] {
            Some(Conversion::Integer | Conversion::Code) => Some(Kind::INT64),
            Some(Conversion::Widened) if matches!(kind, Some(Kind::Integer(_))) => Some(Kind::INT64),
            _ => kind,
        };
        let value = match operand {
            Operand::Argument(_) | Operand::Wrapped(_) => None,
            Operand::Local(name) => locals.get(name.as_str()).copied(),
            Operand::Value(value) => Some(&**value),
        };
        Passed {
            text: call.written[position].clone(),
            kind,
            bound: value.and_then(|value| bound(value.meaning().ok()?)),
        }
    });
    passed.collect()
}

fn bound(term: &Term) -> Option<u64> {
    match &term.kind {
        TermKind::Int(value) | TermKind::Constant(value, _) => Some(value.unsigned_abs()),
        TermKind::If(parts) => Some(bound(&parts[1])?.max(bound(&parts[2])?)),
        TermKind::Lookup { table, default, .. } => {
            table.iter().map(|(_, number)| number).chain(default).map(|number| number.unsigned_abs()).max()
        }
        _ => (term.width == Width::Int32).then_some(i32::MAX.unsigned_abs().into()),
    }
}

impl Scope<'_> {
    fn of_name(&self, name: &str) -> Option<Kind> {
        match self.locals.get(name) {
            Some(kind) => *kind,
            None => Kind::of_schema(&self.schema.argument(name)?.ty),
        }
    }

    fn of_expression(&self, expression: &Expression) -> Option<Kind> {
        match expression {
            // The typed tree has one floating type, so only the text can tell `float` from `double`.
            Expression::Understood(cpp, term) if term.ty == Ty::Float => self.of_syntax(&cpp.syntax),
            Expression::Understood(_, term) | Expression::Own(term) if term.ty == Ty::AclDtype => {
                Some(Kind::Dtype)
            }
            Expression::Understood(_, Term { ty: Ty::Int, kind: TermKind::Rule(..), .. }) => {
                Some(Kind::Integer(None))
            }
            Expression::Understood(_, Term { ty: Ty::Int, width: Width::Int32, .. }) => {
                Some(Kind::Integer(Some(32)))
            }
            Expression::Understood(_, term) | Expression::Own(term) => Kind::of_schema(&term.ty.to_schema()),
            Expression::Foreign(cpp, _) => self.of_syntax(&cpp.syntax),
        }
    }

    fn of_syntax(&self, syntax: &Expr) -> Option<Kind> {
        match &syntax.kind {
            ExprKind::Cast(ty, _) | ExprKind::Braces(Some(ty), _) if !ty.contains('<') => {
                Kind::of_parameter(ty)
            }
            ExprKind::Number(number) if number.starts_with("0x") || !number.contains(['.', 'e', 'E']) => {
                Some(Kind::Integer(None))
            }
            ExprKind::Number(number) => {
                Some(if number.ends_with(['f', 'F']) { Kind::Float } else { Kind::Double })
            }
            ExprKind::Name(name) => self.of_name(name),
            ExprKind::Unary("-" | "+", operand) | ExprKind::Binary(",", _, operand) => {
                self.of_syntax(operand)
            }
            ExprKind::Binary("+" | "-" | "*" | "/", left, right) | ExprKind::Ternary(_, left, right) => {
                let kinds = [self.of_syntax(left)?, self.of_syntax(right)?];
                [Kind::Double, Kind::Float]
                    .into_iter()
                    .find(|widest| kinds.contains(widest))
                    .filter(|_| !kinds.contains(&Kind::Tensor))
            }
            ExprKind::Call(callee, _) => match &callee.kind {
                ExprKind::Name(ty) if !ty.contains('<') => Kind::of_parameter(ty),
                ExprKind::Member { object, name, .. } => match name.as_str() {
                    "value" | "value_or" => self.of_syntax(object),
                    "toDouble" => Some(Kind::Double),
                    "toFloat" => Some(Kind::Float),
                    "size" | "dim" | "numel" => Some(Kind::INT64),
                    _ => None,
                },
                _ => None,
            },
            _ => None,
        }
    }
}
