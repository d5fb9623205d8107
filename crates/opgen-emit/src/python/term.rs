//! Prints the typed tree as Python that means what the C++ does, and leaves symbolic sizes symbolic.
//! It calls the helpers at the top of the Meta file.

use std::cell::RefCell;
use std::collections::BTreeSet;

use opgen_model::shape::{AclDtype, Builtin, Operator, Rule, Term, TermKind, Ty};
use opgen_syntax::schema::Type;

use super::signature::{SHAPE, names_shape};
use super::{quoted_annotation, string, variable};
use crate::printing::{Printed, Strength, joined, symbol};

/// Python, with the names that it needs defined.
pub(crate) struct Code {
    pub text: String,
    pub needs: BTreeSet<String>,
}

#[derive(Default)]
pub(crate) struct Printer {
    needs: RefCell<BTreeSet<String>>,
}

impl Printer {
    /// Ends the printing. `text` is the code that was put together from all that this printer printed.
    pub fn finish(self, text: String) -> Code {
        Code { text, needs: self.needs.into_inner() }
    }

    /// Notes that `name` is needed. The names of helpers and of rules start with `_`.
    pub fn helper<'n>(&self, name: &'n str) -> &'n str {
        if name.starts_with('_') {
            self.needs.borrow_mut().insert(name.to_owned());
        }
        name
    }

    pub fn annotation(&self, ty: &Type) -> String {
        if names_shape(ty) {
            self.helper(SHAPE);
        }
        super::annotation(ty)
    }

    pub fn expression(&self, term: &Term) -> String {
        self.print(term).text
    }

    pub fn comparison(&self, operator: Operator, operands: &[Term; 2]) -> String {
        self.binary(operator, operands).text
    }

    /// Prints an expression so that it can stand between `if` and `else`.
    fn operand(&self, term: &Term) -> String {
        self.print(term).at_least(Strength::Or)
    }

    pub fn rule(&self, rule: &Rule) -> String {
        let annotated = |ty: &Ty| quoted_annotation(self.annotation(&ty.to_schema()));
        let parameters = joined(&rule.parameters, |parameter| {
            format!("{}: {}", variable(&parameter.name), annotated(&parameter.ty))
        });
        format!(
            "def _{}_rule({parameters}) -> {}:\n    return {}",
            rule.name,
            annotated(&rule.body.ty),
            self.expression(&rule.body)
        )
    }

    fn print(&self, term: &Term) -> Printed {
        match &term.kind {
            TermKind::Bool(value) => Printed::atom(if *value { "True" } else { "False" }.to_owned()),
            TermKind::Constant(value, _) if term.ty == Ty::AclDtype => {
                let name = AclDtype::ALL
                    .iter()
                    .find(|acl| acl.value == *value)
                    .map(|acl| format!("_ACL_{}", acl.name));
                Printed::number(self.helper(&name.unwrap_or_else(|| value.to_string())).to_owned())
            }
            TermKind::Int(value) | TermKind::Constant(value, _) => Printed::number(value.to_string()),
            TermKind::Float(value) => Printed::number(format!("{value:?}")),
            TermKind::Str(value) => Printed::atom(string(value)),
            TermKind::Dtype(dtype) => Printed::atom(format!("torch.{}", dtype.torch)),
            TermKind::Variable(name) => Printed::atom(variable(name)),
            TermKind::List(items) => {
                Printed::atom(format!("[{}]", joined(items, |term| self.expression(term))))
            }
            TermKind::Binary(operator, operands) => self.binary(*operator, operands),
            TermKind::If(parts) => {
                let [condition, then, otherwise] = &**parts;
                let then = match (&condition.kind, &then.kind) {
                    // This is `value_or`, whose value needs no second test.
                    (TermKind::Apply(Builtin::HasValue, tested), TermKind::Apply(Builtin::Value, taken))
                        if is_same(&tested[0], &taken[0]) =>
                    {
                        &taken[0]
                    }
                    _ => then,
                };
                let [condition, then, otherwise] =
                    [condition, then, otherwise].map(|part| self.operand(part));
                Printed::new(format!("{then} if {condition} else {otherwise}"), Strength::Conditional)
            }
            TermKind::Apply(builtin, arguments) => self.apply(*builtin, arguments),
            TermKind::Rule(rule, arguments) => self.call(&format!("_{}_rule", rule.name), arguments),
            TermKind::Lookup { key, what, table, default } => {
                let rows = joined(table, |(word, number)| format!("{}: {number}", string(word)));
                Printed::atom(match default {
                    Some(number) => format!("{{{rows}}}.get({}, {number})", self.expression(key)),
                    None => format!(
                        "{}({}, {}, {{{rows}}})",
                        self.helper("_lookup"),
                        string(what),
                        self.expression(key)
                    ),
                })
            }
            TermKind::Map(name, parts) => Printed::atom(format!(
                "[{} for {} in {}]",
                self.expression(&parts[1]),
                variable(name),
                self.operand(&parts[0])
            )),
        }
    }

    fn call(&self, function: &str, arguments: &[Term]) -> Printed {
        Printed::atom(format!(
            "{}({})",
            self.helper(function),
            joined(arguments, |term| self.expression(term))
        ))
    }

    fn binary(&self, operator: Operator, operands: &[Term; 2]) -> Printed {
        let [left, right] = operands;
        // Python rounds down and C++ toward zero, which is the same unless an operand is negative.
        let rounds_alike = left.non_negative && right.non_negative;
        let is_comparison = matches!(operator, Operator::Equal | Operator::NotEqual);
        let side = |term: &Term| match term.kind {
            TermKind::List(_) | TermKind::Bool(_) => self.print(term),
            // torch cannot compare symbolic booleans.
            _ if is_comparison && term.ty == Ty::Bool => self.call("bool", std::slice::from_ref(term)),
            // A `torch.Size` is never equal to a list.
            _ if term.ty.is_shape() => self.call("list", std::slice::from_ref(term)),
            _ => self.print(term),
        };
        let divisor = || {
            if right.is_nonzero_constant() {
                self.print(right)
            } else {
                self.call("_divisor", std::slice::from_ref(right))
            }
        };
        match operator {
            Operator::Divide if left.ty == Ty::Int && rounds_alike => {
                Printed::infix(self.print(left), operator, "//", divisor())
            }
            Operator::Divide if left.ty == Ty::Int => self.call("_quotient", operands),
            Operator::Remainder if !rounds_alike => self.call("_remainder", operands),
            Operator::Divide | Operator::Remainder => {
                Printed::infix(self.print(left), operator, symbol(operator), divisor())
            }
            _ => Printed::infix(side(left), operator, symbol(operator), side(right)),
        }
    }

    fn apply(&self, builtin: Builtin, arguments: &[Term]) -> Printed {
        let function = |name: &str| self.call(name, arguments);
        let first = |strength| {
            arguments.first().map(|first| self.print(first).at_least(strength)).unwrap_or_default()
        };
        let rest = |separator: &str| {
            arguments.iter().skip(1).map(|term| self.expression(term)).collect::<Vec<_>>().join(separator)
        };
        let suffixed = |suffix: &str| Printed::atom(first(Strength::Atom) + suffix);
        match builtin {
            Builtin::Not => match arguments.first().map(|first| &first.kind) {
                Some(TermKind::Apply(Builtin::HasValue, inner)) => Printed::new(
                    format!("{} is None", joined(inner, |term| self.print(term).at_least(Strength::Atom))),
                    Strength::Comparison,
                ),
                Some(TermKind::Apply(Builtin::Not, inner)) => self.print(&inner[0]),
                _ => Printed::new(format!("not {}", first(Strength::Atom)), Strength::Not),
            },
            // Linters take two minus signs for C's `--`.
            Builtin::Negate => match arguments.first().map(|first| &first.kind) {
                Some(TermKind::Apply(Builtin::Negate, inner)) => self.print(&inner[0]),
                Some(TermKind::Float(value)) => Printed::number(format!("{:?}", -value)),
                _ => Printed::new(format!("-{}", first(Strength::Atom)), Strength::Prefix),
            },
            Builtin::Abs => function("abs"),
            Builtin::Min => function("torch.sym_min"),
            Builtin::Max => function("torch.sym_max"),
            Builtin::Ceil => function("_ceil"),
            Builtin::Floor => function("_floor"),
            Builtin::Classify(name) => function(&format!("_{name}")),
            Builtin::IntToFloat => function("torch.sym_float"),
            Builtin::FloatToInt => function("torch.sym_int"),
            Builtin::IntToDtype => function("_dtype_of_code"),
            Builtin::ScalarToFloat => function("torch.sym_float"),
            Builtin::Plain | Builtin::IntToAcl => suffixed(""),
            Builtin::Sizes => suffixed(".shape"),
            Builtin::Size => suffixed(&format!(".size({})", rest(""))),
            Builtin::Stride => suffixed(&format!(".stride({})", rest(""))),
            Builtin::Dim => suffixed(".dim()"),
            Builtin::Numel => suffixed(".numel()"),
            Builtin::ScalarType => suffixed(".dtype"),
            Builtin::IsContiguous => suffixed(".is_contiguous()"),
            Builtin::RequiresGrad => suffixed(".requires_grad"),
            Builtin::Method(name @ ("unbind" | "chunk")) => {
                Printed::atom(format!("list({}.{name}({}))", first(Strength::Atom), rest(", ")))
            }
            Builtin::Method(name) => suffixed(&format!(".{name}({})", rest(", "))),
            Builtin::Function(name) => function(&format!("torch.{name}")),
            Builtin::Empty => function("_empty"),
            Builtin::Undefined => Printed::atom("None".to_owned()),
            Builtin::Defined => function("torch.is_tensor"),
            Builtin::HasValue => {
                Printed::new(format!("{} is not None", first(Strength::Atom)), Strength::Comparison)
            }
            Builtin::Value => function("_value"),
            Builtin::Upper => function("_toupper"),
            Builtin::Lower => function("_tolower"),
            Builtin::Length => function("len"),
            Builtin::Item => function("_item"),
            Builtin::LastItem => function("_last_item"),
            Builtin::Broadcast => function("_broadcast"),
            Builtin::Reduce => function("_reduce"),
            Builtin::AllDims => Printed::atom(format!("list(range({}.dim()))", first(Strength::Atom))),
            Builtin::Concat => Printed::atom(format!(
                "[{}]",
                joined(arguments, |part| format!("*{}", self.print(part).at_least(Strength::Atom)))
            )),
            Builtin::SliceDims => suffixed(&format!("[{}]", rest(" : "))),
            Builtin::DropDim => function("_drop_dim"),
            Builtin::ReplaceDim => function("_replace_dim"),
            Builtin::InsertDim => function("_insert_dim"),
            Builtin::RepeatDim => {
                Printed::atom(format!("[{} for _ in range({})]", first(Strength::Or), rest("")))
            }
            Builtin::DivideDim => function("_divide_dim"),
            Builtin::Range => Printed::atom(format!("list(range({}))", first(Strength::Conditional))),
            Builtin::Product => function("_product"),
            Builtin::Sum => function("_sum"),
            Builtin::IsIntegral => function("_is_integral"),
            Builtin::IsFloating => suffixed(".is_floating_point"),
            Builtin::IsComplex => suffixed(".is_complex"),
            Builtin::ElementSize => suffixed(".itemsize"),
            Builtin::PromoteTypes => function("torch.promote_types"),
            Builtin::ResultType => function("torch.result_type"),
            Builtin::ResultTypeOfList => function("_result_type"),
            Builtin::DtypeToInt => function("_code_of_dtype"),
            Builtin::AclOfCode => function("_acl_of_code"),
            Builtin::AclOfDtype => function("_acl_of_dtype"),
            Builtin::DtypeOfAcl => function("_dtype_of_acl"),
            // No Meta function asks about the machine. `diff` uses this text to compare the rules that do.
            Builtin::Ask(name) => function(&format!("_ask[{}]", string(name))),
            Builtin::CpuIntegers => function("_ask"),
        }
    }
}

fn is_same(one: &Term, other: &Term) -> bool {
    let printer = Printer::default();
    printer.expression(one) == printer.expression(other)
}
