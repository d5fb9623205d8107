//! The functions that an expression can call: general helpers of torch and op-plugin, opgen's own
//! shape functions, and the spec's rules.

use std::sync::Arc;

use opgen_syntax::expr::{Expr, ExprKind};
use opgen_syntax::{Code, has_same_digits, is_one_slip, is_typo_of, plural};

use super::lower::{Lowered, Lowering, Stop, list_of, sizes_of};
use super::namespaces::{is_of_torch, unqualified};
use super::{Builtin, Form, Parameter, Rule, Rules, Term, TermKind, Ty, Width, acl, casts, lists, machine};

/// Functions that exist in C++, with their parameters.
pub(super) const HELPERS: &[(&str, &str)] = &[
    ("broadcast_ops_npu_output_size", "a, b"),
    ("infer_size", "a, b"),
    ("reduce_ops_npu_output_size", "tensor, dims, keepdim"),
    ("input_same_output_size", "tensor"),
    ("array_to_small_vector", "shape"),
    ("get_dimlist_for_tensor", "tensor"),
    ("result_type", "a, b"),
    ("promoteTypes", "a, b"),
    ("promote_types", "a, b"),
    ("isIntegralType", "dtype, include_bool"),
    ("isFloatingType", "dtype"),
    ("isComplexType", "dtype"),
    ("elementSize", "dtype"),
    ("typeMetaToScalarType", "dtype"),
];

/// The functions of `std` on numbers.
pub(super) const NUMERIC: &[(&str, &str)] = &[
    ("min", "a, b"),
    ("max", "a, b"),
    ("abs", "number"),
    ("ceil", "number"),
    ("floor", "number"),
    ("isfinite", "number"),
    ("isinf", "number"),
    ("isnan", "number"),
];

/// Functions that exist only once opgen has printed them. Each `shape` may be given as a tensor.
pub(super) const OWN: &[(&str, &str)] = &[
    ("concat_dims", "shape, shape, ..."),
    ("slice_dims", "shape, from, to"),
    ("drop_dim", "shape, dim"),
    ("replace_dim", "shape, dim, size"),
    ("insert_dim", "shape, dim, size"),
    ("repeat_dim", "size, count"),
];

fn built_in(name: &str) -> Option<&'static (&'static str, &'static str)> {
    HELPERS.iter().chain(NUMERIC).chain(OWN).find(|(known, _)| *known == name)
}

pub(crate) fn is_built_in(name: &str) -> bool {
    built_in(name).is_some()
}

pub(super) fn is_own(name: &str, rules: &Rules) -> bool {
    match rules.get(name) {
        Some(rule) => !rule.has_helper,
        None => {
            OWN.iter().any(|(own, _)| *own == name)
                || lists::is_own(name)
                || rules.own_known_names().any(|own| own == name)
        }
    }
}

/// Whether a name may be that of a rule which had a fault.
pub(super) fn may_be_broken(written: &str, rules: &Rules) -> bool {
    let name = unqualified(written);
    let is_known = || {
        is_built_in(name.split('<').next().unwrap_or(name))
            || casts::is_type(written)
            || rules.get(name).is_some()
    };
    rules.broken.has(name) || (rules.broken.may_have(name) && !is_known())
}

/// The known function that an unknown name is a slip for.
pub(super) fn misspelt<'a>(written: &str, rules: &'a Rules) -> Option<&'a str> {
    let name = unqualified(written);
    if is_built_in(name) || casts::is_type(written) || may_be_broken(written, rules) {
        return None;
    }
    let is_slip = |known: &&str| match known.len() {
        8.. => is_typo_of(name, known),
        // Short names are much alike, so one with a namespace is taken to be a library's.
        _ => name == written && is_one_slip(name, known),
    };
    let tabled =
        HELPERS.iter().chain(OWN).chain(acl::CONVERSIONS).chain(lists::FUNCTIONS).map(|(known, _)| *known);
    let mut known: Vec<&str> = tabled.chain(machine::names()).chain(rules.own_known_names()).collect();
    known.extend(rules.names());
    if known.contains(&name) {
        return None;
    }
    known.into_iter().filter(is_slip).find(|known| has_same_digits(name, known))
}

/// Whether an adapter finds the function `short` under the name `written`.
fn is_declared(written: &str, short: &str, count: usize) -> bool {
    let written = written.trim_start_matches("::");
    match short {
        // Without `std::`, the first two do not exist, and the third may be C's, which takes an `int`.
        "min" | "max" | "abs" => written.starts_with("std::"),
        "isfinite" | "isinf" | "isnan" => written.starts_with("std::"),
        "result_type" if count == 1 => written.starts_with("at::native::"),
        "infer_size" | "promote_types" => is_of_torch(written) && !written.starts_with("c10::"),
        _ => true,
    }
}

impl Lowering<'_> {
    pub fn function(&self, name: &str, callee: &Expr, arguments: &[Expr], syntax: &Expr) -> Lowered {
        let short = unqualified(name);
        if let Some(rule) = self.scope.rules.get(short) {
            return self.rule(rule, arguments, syntax);
        }
        if let Some((rule, is_twin)) = self.scope.rules.known(short).filter(|_| !machine::is_asked_by(name)) {
            return match self.rule(rule, arguments, syntax) {
                // Another release's helper may take other arguments.
                Err(Stop::Invalid(_)) if is_twin => {
                    Err(self.outside(callee, "is not called as opgen knows it"))
                }
                call => call,
            };
        }
        let of_other_tables = (self.acl_function(name, arguments, syntax))
            .or_else(|| self.question(name, arguments, syntax))
            .or_else(|| self.list_function(name, arguments, syntax))
            .or_else(|| self.aten_function(name, arguments));
        if let Some(call) = of_other_tables {
            return call;
        }
        if casts::is_type(name) {
            return self.construct(name, arguments, false, syntax);
        }
        // The name may have template arguments, as `std::get<0>` and `std::min<int64_t>` do.
        let (short, template) =
            short.strip_suffix('>').and_then(|name| name.split_once('<')).unwrap_or((short, ""));
        if let ("get", Ok(index), [list]) = (short, template.parse(), arguments) {
            return self.item(self.lower(list)?, list, Term::int(index), "get");
        }
        // `at::min` and `at::abs` work on tensors, and other templates convert their arguments.
        let is_numeric = NUMERIC.iter().any(|(known, _)| *known == short);
        let is_another = (is_numeric && name.contains("::") && !name.contains("std::"))
            || !matches!(template, "" | "int64_t");
        let Some((short, parameters)) = built_in(short).filter(|_| !is_another) else {
            return Err(self.outside(callee, "is not a function that opgen knows"));
        };
        let term = match is_own(short, &Rules::default()) {
            true => self.own(short, arguments)?.map(|term| Term { compiles: false, ..term }),
            false if is_numeric => self.numeric(short, template, arguments, syntax)?,
            false => self.helper(short, arguments)?,
        };
        let term = term.ok_or_else(|| self.wrong_count(short, parameters, arguments, syntax))?;
        Ok(term.compiling_if(is_declared(name, short, arguments.len())))
    }

    fn helper(&self, name: &str, arguments: &[Expr]) -> Result<Option<Term>, Stop> {
        let dtype = |syntax| self.typed(syntax, &Ty::Dtype);
        let tensor = |syntax| self.typed(syntax, &Ty::Tensor);
        Ok(Some(match (name, arguments) {
            ("broadcast_ops_npu_output_size" | "infer_size", [a, b]) => {
                let ((a, a_is_tensor), (b, b_is_tensor)) = (self.shape(a)?, self.shape(b)?);
                let compiles = a_is_tensor == b_is_tensor && !(a_is_tensor && name == "infer_size");
                let form = if name == "infer_size" { Form::Vector } else { Form::SIZES };
                Term::apply(Builtin::Broadcast, [a, b], Ty::shape())
                    .sized()
                    .in_form(form)
                    .compiling_if(compiles)
            }
            ("reduce_ops_npu_output_size", [input, dims, keepdim]) => {
                let list = match dims.kind {
                    ExprKind::Braces(None, _) => self.typed(dims, &Ty::shape())?,
                    // An `IntArrayRef` can be made from one integer.
                    _ => match self.lower(dims)? {
                        only if only.ty == Ty::Int => list_of(vec![only], Ty::Int),
                        other => self.convert(other, &Ty::shape(), dims)?,
                    },
                };
                let arguments =
                    [sizes_of(tensor(input)?), self.concrete(list, dims)?, self.typed(keepdim, &Ty::Bool)?];
                Term::apply(Builtin::Reduce, arguments, Ty::shape()).sized().in_form(Form::SIZES)
            }
            ("input_same_output_size", [input]) => sizes_of(tensor(input)?),
            ("array_to_small_vector", [shape]) => self.typed(shape, &Ty::shape())?.in_form(Form::SIZES),
            ("get_dimlist_for_tensor", [input]) => {
                Term::apply(Builtin::AllDims, [tensor(input)?], Ty::shape()).counting().in_form(Form::DIMS)
            }
            ("result_type", [list]) => {
                Term::apply(Builtin::ResultTypeOfList, [self.typed(list, &Ty::tensors())?], Ty::Dtype)
            }
            ("result_type", [a, b]) => {
                let operand = |syntax| {
                    self.lower(syntax).and_then(|term| {
                        if term.ty == Ty::Tensor { Ok(term) } else { self.convert(term, &Ty::Scalar, syntax) }
                    })
                };
                Term::apply(Builtin::ResultType, [operand(a)?, operand(b)?], Ty::Dtype)
            }
            ("promoteTypes" | "promote_types", [a, b]) => {
                Term::apply(Builtin::PromoteTypes, [dtype(a)?, dtype(b)?], Ty::Dtype)
            }
            ("isIntegralType", [of, include_bool]) => {
                Term::apply(Builtin::IsIntegral, [dtype(of)?, self.typed(include_bool, &Ty::Bool)?], Ty::Bool)
            }
            ("isIntegralType", [of]) => Term::apply(
                Builtin::IsIntegral,
                [dtype(of)?, Term::new(TermKind::Bool(false), Ty::Bool)],
                Ty::Bool,
            ),
            ("isFloatingType", [of]) => Term::apply(Builtin::IsFloating, [dtype(of)?], Ty::Bool),
            ("isComplexType", [of]) => Term::apply(Builtin::IsComplex, [dtype(of)?], Ty::Bool),
            ("elementSize", [of]) => Term {
                width: Width::Unsigned,
                ..Term::apply(Builtin::ElementSize, [dtype(of)?], Ty::Int).counting()
            },
            ("typeMetaToScalarType", [of]) => match self.lower(of)? {
                meta if meta.form == Form::TypeMeta => meta.in_form(Form::Usual),
                other => self.convert(other, &Ty::Dtype, of)?.compiling_if(false),
            },
            _ => return Ok(None),
        }))
    }

    fn numeric(
        &self,
        name: &'static str,
        template: &str,
        arguments: &[Expr],
        syntax: &Expr,
    ) -> Result<Option<Term>, Stop> {
        Ok(Some(match (name, arguments) {
            ("min" | "max", [a, b]) => {
                let terms = match template {
                    "" => [self.lower(a)?, self.lower(b)?],
                    _ => [self.cast(template, a, syntax)?, self.cast(template, b, syntax)?],
                };
                // `std::min` deduces nothing from an `int` and an `int64_t`.
                let is_deducible =
                    terms[0].ty == terms[1].ty && terms[0].width == terms[1].width && terms[0].ty != Ty::Bool;
                let [a, b] = self.ordered(self.numbers(terms, [a, b])?, syntax)?;
                let (builtin, non_negative) = match name {
                    "min" => (Builtin::Min, a.non_negative && b.non_negative),
                    _ => (Builtin::Max, a.non_negative || b.non_negative),
                };
                let (ty, width) = (a.ty.clone(), a.width.max(b.width));
                let term = Term::apply(builtin, [a, b], ty);
                Term { non_negative, width, compiles: term.compiles && is_deducible, ..term }
            }
            ("min" | "max", [_]) => return Err(self.unsupported(syntax)),
            ("abs", [number]) => {
                let number = self.signed(self.number(self.lower(number)?, number)?, number)?;
                let (ty, width) = (number.ty.clone(), number.width);
                Term { non_negative: true, width, ..Term::apply(Builtin::Abs, [number], ty) }
                    .compiling_if(width != Width::Unsigned)
            }
            ("ceil", [number]) => Term::apply(Builtin::Ceil, [self.typed(number, &Ty::Float)?], Ty::Float),
            ("floor", [number]) => Term::apply(Builtin::Floor, [self.typed(number, &Ty::Float)?], Ty::Float),
            ("isfinite" | "isinf" | "isnan", [number]) => {
                let real = self.convert(self.number(self.lower(number)?, number)?, &Ty::Float, number)?;
                Term::apply(Builtin::Classify(name), [self.concrete(real, number)?], Ty::Bool)
            }
            _ => return Ok(None),
        }))
    }

    fn own(&self, name: &str, arguments: &[Expr]) -> Result<Option<Term>, Stop> {
        let shape = |syntax| self.shape(syntax).map(|(term, _)| term);
        let size = |syntax| self.typed(syntax, &Ty::Int);
        let (builtin, arguments) = match (name, arguments) {
            ("concat_dims", [_, _, ..]) => {
                (Builtin::Concat, arguments.iter().map(shape).collect::<Result<_, _>>()?)
            }
            ("slice_dims", [of, from, to]) => {
                (Builtin::SliceDims, vec![shape(of)?, self.index(from)?, self.index(to)?])
            }
            ("drop_dim", [of, dim]) => (Builtin::DropDim, vec![shape(of)?, self.index(dim)?]),
            ("replace_dim", [of, dim, new]) => {
                (Builtin::ReplaceDim, vec![shape(of)?, self.index(dim)?, size(new)?])
            }
            ("insert_dim", [of, dim, new]) => {
                (Builtin::InsertDim, vec![shape(of)?, self.index(dim)?, size(new)?])
            }
            ("repeat_dim", [repeated, count]) => {
                (Builtin::RepeatDim, vec![size(repeated)?, self.index(count)?])
            }
            _ => return Ok(None),
        };
        Ok(Some(Term::new(TermKind::Apply(builtin, arguments), Ty::shape())))
    }

    fn rule(&self, rule: &Arc<Rule>, arguments: &[Expr], syntax: &Expr) -> Lowered {
        if arguments.len() != rule.parameters.len() {
            return Err(self.wrong_count(&rule.name, &rule.parameter_list(), arguments, syntax));
        }
        let argument = |(syntax, parameter): (&Expr, &Parameter)| {
            let term = match parameter.ty.is_shape() && !rule.has_helper {
                true => self.shape(syntax)?.0,
                false => self.typed(syntax, &parameter.ty)?,
            };
            if parameter.symbolic { Ok(term) } else { self.concrete(term, syntax) }
        };
        let arguments = arguments.iter().zip(&rule.parameters).map(argument).collect::<Result<_, _>>()?;
        let call = Term::new(TermKind::Rule(rule.clone(), arguments), rule.body.ty.clone());
        let form = if matches!(call.ty, Ty::List(_)) { Form::Unknown } else { Form::Usual };
        let (symbolic, non_negative) = (rule.body.symbolic, rule.body.non_negative);
        let question = call.question.or(rule.body.question.map(|_| self.span(syntax)));
        Ok(Term { symbolic, non_negative, form, question, ..call }.compiling_if(rule.has_helper))
    }

    /// Lowers a list of sizes, and says whether it was given as a tensor.
    pub fn shape(&self, syntax: &Expr) -> Result<(Term, bool), Stop> {
        if matches!(syntax.kind, ExprKind::Braces(None, _)) {
            return Ok((self.typed(syntax, &Ty::shape())?, false));
        }
        match self.lower(syntax)? {
            tensor if tensor.ty == Ty::Tensor => Ok((sizes_of(tensor), true)),
            other => Ok((self.convert(other, &Ty::shape(), syntax)?, false)),
        }
    }

    pub fn wrong_count(&self, name: &str, parameters: &str, arguments: &[Expr], syntax: &Expr) -> Stop {
        let message = format!("`{name}` does not take {}", plural(arguments.len(), "argument"));
        self.fault(Code::TypeMismatch, syntax, message)
            .help(format!("it is called as `{name}({parameters})`"))
            .into()
    }
}
