//! What each operand of an aclnn launch has to become on the way. `EXEC_NPU_CMD` converts a few C++
//! types, and hands any other to the kernel as raw bytes, through a pointer that no compiler checks.

use std::collections::HashMap;

use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::schema::{Argument, BaseType, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Text};

use crate::shape::{Expression, Term, TermKind, Ty, Width};
use crate::{AclnnCall, Action, Conversion, Launch, Op, Operand, Recipe, Step, TargetKind};

/// Where a launch comes from.
pub(super) enum Source {
    Exec,
    /// It comes from `gen_operator`. Its author cannot change what is passed, and the operator is of use without an
    /// adapter.
    Operator,
}

/// Sets the launch's `conversions` and `has_parity`.
pub(super) fn decide(
    launch: &mut Launch,
    source: &Source,
    op: &Op,
    recipe: &Recipe,
    target: TargetKind,
    report: &mut Diagnostics,
) {
    let in_fork = target == TargetKind::OpPlugin;
    let mut passing = Passing {
        op,
        recipe,
        locals: recipe.locals(),
        in_fork,
        has_parity: true,
        contiguous: &launch.contiguous,
    };
    // An entry that needs a conversion differs from the output of op-plugin's generator in any case.
    passing.has_parity = in_fork
        && matches!(source, Source::Exec)
        && op.socs.is_empty()
        && suits_the_reference(launch, recipe)
        && !super::hazards::needs_guards(op, recipe)
        && launch
            .calls()
            .flat_map(|call| &call.operands)
            .all(|operand| matches!(passing.operand(operand), Ok(None)));
    for action in launch.alternatives.iter_mut().flat_map(|alternative| &mut alternative.actions) {
        let Action::Call(call) = action else { continue };
        let conversion = |(operand, text): (&Operand, &Text)| {
            passing.operand(operand).unwrap_or_else(|ty| {
                report.push(refusal(call, text, &ty, source));
                Some(Conversion::Impossible)
            })
        };
        call.conversions = call.operands.iter().zip(&call.written).map(conversion).collect();
    }
    launch.has_parity = passing.has_parity;
}

/// Whether op-plugin's generator knows every key and every expression of the body.
fn suits_the_reference(launch: &Launch, recipe: &Recipe) -> bool {
    launch.contiguous.is_empty()
        && !launch.skips_format_check
        && launch.only_call().is_some_and(|call| call.values().next().is_none())
        && !recipe.steps.iter().any(|step| matches!(step, Step::Check { .. }))
        && !recipe.expressions().any(|expression| matches!(expression, Expression::Own(_)))
        && recipe
            .outputs
            .iter()
            .all(|output| output.is_plain() && output.fill.is_none() && output.role.when().is_none())
        && recipe.visible_outputs().count() == recipe.outputs.len()
}

struct Passing<'a> {
    op: &'a Op,
    recipe: &'a Recipe,
    locals: HashMap<&'a str, &'a Expression>,
    in_fork: bool,
    has_parity: bool,
    contiguous: &'a [usize],
}

/// The error is a type that no kernel can be given.
type Decided = Result<Option<Conversion>, Type>;

impl Passing<'_> {
    fn operand(&self, operand: &Operand) -> Decided {
        let mut value = match operand {
            // A CANN operator takes an empty list, and not null, for a dynamic input with no tensors.
            Operand::Argument(index)
                if self.contiguous.contains(index)
                    && is_optional_list(&self.op.schema.arguments[*index].ty) =>
            {
                return Ok(Some(Conversion::List(BaseType::Tensor)));
            }
            Operand::Argument(index) => return self.argument(&self.op.schema.arguments[*index]),
            Operand::Local(name) => match self.locals.get(name.as_str()) {
                Some(value) => *value,
                None => {
                    let is_list = self.recipe.output(name).is_some_and(|output| output.each.is_some());
                    return Ok(is_list.then_some(Conversion::List(BaseType::Tensor)));
                }
            },
            Operand::Wrapped(_) => return Ok(None),
            Operand::Value(value) => value,
        };
        while let Some(name) = value.as_name() {
            match (self.locals.get(name), self.op.schema.argument(name)) {
                (Some(aliased), _) => value = aliased,
                (None, Some(argument)) => return self.argument(argument),
                (None, None) => break,
            }
        }
        match value {
            Expression::Understood(cpp, term) if term.ty == Ty::Int && is_cast(&cpp.syntax) => Ok(None),
            Expression::Understood(_, term) => self.term(term, term.has_usual_type()),
            Expression::Own(term) => self.term(term, !matches!(term.ty, Ty::List(_))),
            Expression::Foreign(cpp, _) if makes_sizes(&cpp.syntax) => {
                Ok(Some(Conversion::List(BaseType::Int)))
            }
            Expression::Foreign(cpp, _)
                if is_cast(&cpp.syntax) || cpp.syntax.as_name() == Some("nullptr") =>
            {
                Ok(None)
            }
            Expression::Foreign(cpp, _) => {
                Ok((!self.has_parity || self.has_minus(&cpp.syntax)).then_some(Conversion::Widened))
            }
        }
    }

    fn argument(&self, argument: &Argument) -> Decided {
        let takes_symbols = self.in_fork && !self.op.symint.is_empty();
        match argument.ty {
            Type::Base(BaseType::SymInt | BaseType::SymBool) if takes_symbols => {
                Ok(Some(Conversion::Concrete))
            }
            _ => self.of_type(&argument.ty),
        }
    }

    fn term(&self, term: &Term, has_usual_type: bool) -> Decided {
        let ty = term.ty.to_schema();
        match &term.ty {
            Ty::AclDtype => Ok(None),
            Ty::Int if term.is_scoped() => Ok((!self.has_parity).then_some(Conversion::Code)),
            Ty::Int => {
                let is_helpers = matches!(&term.kind, TermKind::Rule(rule, _) if rule.has_helper);
                let is_wrong = term.width == Width::Int32 && !term.non_negative;
                let may_be_another = term.width != Width::Int64 || is_helpers;
                Ok((is_wrong || (may_be_another && !self.has_parity)).then_some(Conversion::Integer))
            }
            // A string literal is a C string already.
            Ty::Str if !has_usual_type && self.has_parity => Ok(None),
            Ty::Dtype if !has_usual_type => Ok(Some(Conversion::Dtype)),
            Ty::List(_) if !has_usual_type => self.of_type(&ty).map(|_| Some(Conversion::List(ty.base()))),
            _ => self.of_type(&ty),
        }
    }

    /// Decides for a value that has the C++ type of an argument of the type `ty`.
    fn of_type(&self, ty: &Type) -> Decided {
        use BaseType::*;
        let (base, is_optional) = (ty.base(), ty.is_optional());
        let Type::List(item, size) = ty.required() else {
            return match base {
                Tensor | Scalar => Ok(None),
                Str => Ok(Some(Conversion::Text { is_optional })),
                Int | SymInt | Float | Bool | SymBool | ScalarType if !is_optional => Ok(None),
                DeviceIndex if !is_optional => Ok(Some(Conversion::Integer)),
                Layout | MemoryFormat | QScheme if !is_optional => Ok(Some(Conversion::Code)),
                _ => Err(ty.clone()),
            };
        };
        let is_flat = **item == Type::Base(base) || *item.required() == Type::TENSOR;
        match base {
            _ if !is_flat => Err(ty.clone()),
            Int | SymInt => Ok(None),
            // A package's own launch converts more than op-plugin's does.
            Tensor | Scalar | Bool | Float if !self.in_fork => Ok(None),
            Tensor => Ok((is_optional || item.is_optional()).then_some(Conversion::List(base))),
            Scalar if !is_optional => Ok(None),
            Bool if !is_optional => Ok(size.is_none().then_some(Conversion::List(base))),
            _ => Err(ty.clone()),
        }
    }

    /// Whether text that opgen cannot type shows that its value may be negative.
    fn has_minus(&self, syntax: &Expr) -> bool {
        let (mut pending, mut seen) = (vec![syntax], std::collections::HashSet::new());
        while let Some(part) = pending.pop() {
            match &part.kind {
                ExprKind::Unary("-" | "~", _) | ExprKind::Binary("-", ..) => return true,
                ExprKind::Unary("+", only) | ExprKind::Binary(",", _, only) => pending.push(only),
                ExprKind::Ternary(_, left, right) | ExprKind::Binary("+" | "*" | "/" | "%", left, right) => {
                    pending.extend([&**left, &**right])
                }
                ExprKind::Name(name) if seen.insert(name) => pending
                    .extend(self.locals.get(name.as_str()).and_then(|value| Some(&value.cpp()?.syntax))),
                _ => {}
            }
        }
        false
    }
}

fn is_optional_list(ty: &Type) -> bool {
    ty.is_optional() && ty.required().element().is_some()
}

/// Whether it constructs a list of integers that holds its own items.
fn makes_sizes(syntax: &Expr) -> bool {
    let ty = match &syntax.kind {
        ExprKind::Braces(ty, _) => ty.as_deref(),
        ExprKind::Call(callee, _) => callee.as_name(),
        _ => None,
    };
    ty.is_some_and(|ty| {
        ["SmallVector<int64_t", "vector<int64_t>", "DimVector"].iter().any(|owner| ty.contains(owner))
    })
}

/// Whether the author has said which type the kernel takes.
fn is_cast(syntax: &Expr) -> bool {
    let is_integer_type = |name: &str| {
        let bits = name.trim_start_matches("std::").trim_start_matches('u').strip_prefix("int");
        name == "short" || bits.is_some_and(|bits| ["", "8_t", "16_t", "32_t", "64_t"].contains(&bits))
    };
    match &syntax.kind {
        ExprKind::Cast(..) | ExprKind::Braces(Some(_), _) => true,
        ExprKind::Call(callee, _) => callee
            .as_name()
            .is_some_and(|name| is_integer_type(name) || matches!(name, "at::Scalar" | "at::Tensor")),
        _ => false,
    }
}

fn refusal(call: &AclnnCall, text: &Text, ty: &Type, source: &Source) -> Diagnostic {
    let is_list = ty.required().element().is_some();
    let advice = match ty.base() {
        BaseType::Float if is_list => {
            "op-plugin has no conversion for a list of floats, so pass its items one by one".to_owned()
        }
        BaseType::Bool | BaseType::Scalar if is_list && ty.is_optional() => {
            format!("check that it is there, and pass `{text}.value()`")
        }
        _ if is_list => "pass its items one by one".to_owned(),
        BaseType::Int | BaseType::SymInt | BaseType::Float | BaseType::DeviceIndex => {
            format!("say what stands for `None`, as in `{text}.value_or(0)`")
        }
        BaseType::Bool | BaseType::SymBool => {
            format!("say what stands for `None`, as in `{text}.value_or(false)`")
        }
        BaseType::ScalarType => format!("say what stands for `None`, as in `{text}.value_or(at::kFloat)`"),
        _ => "pass the numbers that the kernel needs from it, or leave it out".to_owned(),
    };
    let message = format!("`{text}` has the type `{ty}`, which cannot be passed to an aclnn kernel");
    let (code, help) = match source {
        Source::Exec if !call.text.contains(',') => {
            (Code::InvalidExec, format!("list the kernel's arguments in `exec`; {advice}"))
        }
        Source::Exec => (Code::InvalidExec, advice),
        Source::Operator => (
            Code::Unfinished,
            "op-plugin cannot convert it, so in a fork the op raises; in a package it works".to_owned(),
        ),
    };
    Diagnostic::new(code, text.span(), message).help(help)
}
