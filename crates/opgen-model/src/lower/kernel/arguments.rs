//! Matches what `launch` passes with what the kernel takes.

use opgen_syntax::schema::{BaseType, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, every, listed, plural};

use super::signature::{Parameter, Signature, Takes};
use crate::lower::steps;
use crate::shape::{Builtin, Expression, Place, Scope, Term, TermKind};
use crate::spec::kernel::GenKernel;
use crate::{
    Access, KernelArgument, KernelValue, Memory, Number, NumberKind, NumberType, Recipe, Role, Step,
};

pub(super) const TILING: &str = "tiling";
pub(super) const WORKSPACE: &str = "workspace";

pub(super) struct Matcher<'a> {
    pub keys: &'a GenKernel,
    pub recipe: &'a Recipe,
    pub scope: &'a Scope<'a>,
}

impl Matcher<'_> {
    pub fn arguments(
        &self,
        launch: &Text,
        passed: &[Text],
        signature: &Signature,
        report: &mut Diagnostics,
    ) -> Option<Vec<KernelArgument>> {
        let Signature { name, parameters, .. } = signature;
        if passed.len() != parameters.len() {
            let message = format!(
                "`{name}` takes {}, and is given {}",
                plural(parameters.len(), "argument"),
                passed.len()
            );
            let span = passed.get(parameters.len()).unwrap_or(launch).span();
            let help =
                format!("its parameters are {}", listed(parameters.iter().map(|parameter| &parameter.name)));
            return report.fail(
                Diagnostic::new(Code::LaunchMismatch, span, message)
                    .label(signature.span, "declared here")
                    .help(help),
            );
        }
        let argument = |(text, parameter): (&Text, &Parameter)| {
            Some(KernelArgument { name: parameter.name.clone(), value: self.value(text, parameter, report)? })
        };
        every(passed.iter().zip(parameters).map(argument))
    }

    fn value(&self, text: &Text, parameter: &Parameter, report: &mut Diagnostics) -> Option<KernelValue> {
        let is_tiling = text.as_str() == TILING && self.keys.tiling.is_some();
        let is_workspace = text.as_str() == WORKSPACE && self.keys.workspace.is_some();
        let unfit = |takes: &str| {
            mismatch(
                text.span(),
                parameter,
                format!("`{}` takes {takes}, and `{text}` is not one", parameter.name),
            )
        };
        match &parameter.takes {
            Takes::Other(ty) => report.fail(unknown_type(text.span(), parameter, ty)),
            Takes::Struct { ty, fields } if is_tiling => {
                Some(KernelValue::Struct { ty: ty.clone(), fields: self.fields(ty, fields, report)? })
            }
            Takes::Struct { ty, .. } => report
                .fail(unfit(&format!("a `{ty}`")).help("give its fields under `tiling`, and pass `tiling`")),
            Takes::Pointer { .. } if is_tiling => report.fail(
                unfit("a tensor")
                    .help("declare the parameter as the struct itself, which is passed by value"),
            ),
            Takes::Number(_) if is_tiling || is_workspace => report.fail(unfit("a number")),
            Takes::Number(ty) => {
                Some(KernelValue::Number(Box::new(self.number(text, parameter, *ty, report)?)))
            }
            Takes::Pointer { pointee, dtype, is_const } => {
                let memory = match text.as_str() {
                    _ if is_workspace => Memory::Workspace,
                    "nullptr" => Memory::Null,
                    _ => self.tensor(text, parameter, report)?,
                };
                if *is_const && matches!(memory, Memory::Tensor { access: Access::Writes, .. }) {
                    let message = format!(
                        "the kernel has to write `{text}`, but `{}` points to `const`",
                        parameter.name
                    );
                    return report.fail(mismatch(text.span(), parameter, message));
                }
                Some(KernelValue::Pointer { pointee: pointee.clone(), dtype: *dtype, memory })
            }
        }
    }

    fn read(&self, text: &Text, report: &mut Diagnostics) -> Option<Expression> {
        if [TILING, WORKSPACE].contains(&text.as_str()) && self.scope.place_of(text).is_none() {
            let message = format!("`launch` passes `{text}`, and `gen_kernel` has no such key");
            return report.fail(Diagnostic::new(Code::MissingKey, text.span(), message));
        }
        self.scope.read(text, &Place::Any, report)
    }

    fn tensor(&self, text: &Text, parameter: &Parameter, report: &mut Diagnostics) -> Option<Memory> {
        let value = self.read(text, report)?;
        if let Some(ty) = self.type_of(&value).filter(|ty| *ty.required() != Type::TENSOR) {
            let help = match ty.holds_tensors() {
                true => format!("pass its tensors one by one, as in `{text}[0]`"),
                false => "check the order of the arguments".to_owned(),
            };
            let message = format!("`{}` takes a tensor, but `{text}` is {}", parameter.name, described(&ty));
            return report.fail(mismatch(text.span(), parameter, message).help(help));
        }
        let access = self
            .origins(&value)
            .into_iter()
            .filter_map(|name| self.access(name))
            .next()
            .unwrap_or(Access::Reads);
        Some(Memory::Tensor { label: text.to_string(), value: Box::new(value), access })
    }

    /// It is also known of an argument that opgen does not compute with, and of another name for one.
    fn type_of(&self, value: &Expression) -> Option<Type> {
        if let Ok(term) = value.meaning() {
            return Some(term.ty.to_schema());
        }
        let mut name = value.as_name()?;
        for step in self.recipe.steps.iter().rev() {
            if matches!(step, Step::Let { name: local, .. } if local == name) {
                name = step.expression().as_name()?;
            }
        }
        Some(self.scope.schema.argument(name)?.ty.clone())
    }

    /// The arguments and outputs that a tensor may be, or be a view of.
    pub fn origins<'e>(&'e self, value: &'e Expression) -> Vec<&'e str> {
        let of = |value: &'e Expression| match value.meaning() {
            Ok(term) => term.heads(),
            Err(_) => value.names().into_iter().take(1).collect(),
        };
        steps::traced(of(value), &self.recipe.steps, of)
    }

    fn access(&self, name: &str) -> Option<Access> {
        match self.recipe.output(name) {
            Some(output)
                if output.fill.is_none() && !matches!(output.role, Role::Written | Role::Copy(_)) =>
            {
                Some(Access::Writes)
            }
            Some(_) => Some(Access::Updates),
            None => self
                .scope
                .schema
                .argument(name)
                .filter(|argument| argument.is_written())
                .map(|_| Access::Updates),
        }
    }

    fn number(
        &self,
        text: &Text,
        parameter: &Parameter,
        ty: NumberType,
        report: &mut Diagnostics,
    ) -> Option<Number> {
        let value = self.read(text, report)?;
        let Some(given) = self.type_of(&value) else { return Some(Number { ty, value }) };
        let takes = format!("`{}` takes a `{}`", parameter.name, ty.name);
        if let (Some(constant), NumberKind::Integer { bits, signed }) =
            (value.meaning().ok().and_then(constant), ty.kind)
        {
            let (low, high) = if signed { (-1_i128 << (bits - 1), 1 << (bits - 1)) } else { (0, 1 << bits) };
            if !(low..high).contains(&constant) {
                return report.fail(mismatch(
                    text.span(),
                    parameter,
                    format!("{takes}, which cannot hold {constant}"),
                ));
            }
        }
        use BaseType::*;
        let help = match (&given, ty.kind) {
            (Type::Base(Bool | SymBool), _)
            | (
                Type::Base(Int | Scalar | DeviceIndex | Layout | MemoryFormat | QScheme),
                NumberKind::Integer { .. },
            )
            | (Type::Base(Int | Float | Scalar), NumberKind::Real | NumberKind::ShortReal) => {
                return Some(Number { ty, value });
            }
            (Type::Base(Int | Float), NumberKind::Bool) => format!("compare it, as in `{text} != 0`"),
            (Type::Base(Float), _) => format!("to drop its fraction, write `static_cast<int64_t>({text})`"),
            (Type::Optional(inner), _) if matches!(**inner, Type::Base(Int | Float | Bool | Scalar)) => {
                format!("say what stands for `None`, as in `{text}.value_or(0)`")
            }
            (Type::Base(Str), _) => "turn it into a number with a `lookup` in `new_params`".to_owned(),
            (Type::Base(ScalarType), _) => format!("pass its code, as `static_cast<int64_t>({text})`"),
            _ => "check the order of the arguments".to_owned(),
        };
        report.fail(
            mismatch(text.span(), parameter, format!("{takes}, but `{text}` is {}", described(&given)))
                .help(help),
        )
    }

    fn fields(
        &self,
        ty: &str,
        declared: &[Parameter],
        report: &mut Diagnostics,
    ) -> Option<Vec<(String, Number)>> {
        let given = self.keys.tiling.as_ref()?;
        let leaves = leaves(declared, "", false);
        let field = |(name, text): &(Text, crate::spec::CppText)| match leaves
            .iter()
            .find(|(path, ..)| **path == **name)
        {
            Some((_, field @ Parameter { takes: Takes::Number(ty), .. }, _)) => {
                Some((name.to_string(), self.number(&text.0, field, *ty, report)?))
            }
            Some((_, field, _)) => report.fail(mismatch(
                name.span(),
                field,
                format!("`{name}` is not a number, and `tiling` gives only numbers"),
            )),
            None => {
                let unknown = Diagnostic::new(
                    Code::LaunchMismatch,
                    name.span(),
                    format!("`{ty}` has no field `{name}`"),
                );
                let known = leaves.iter().map(|(path, field, _)| (path.as_str(), field.span));
                report.fail(
                    unknown
                        .help(format!("its fields are {}", listed(known.clone().map(|(path, _)| path))))
                        .suggest_declared(name, known),
                )
            }
        };
        let fields = every(given.value.iter().map(field))?;
        let absent: Vec<_> = leaves
            .iter()
            .filter(|(path, _, has_default)| !has_default && !fields.iter().any(|(name, _)| name == path))
            .collect();
        if let Some((_, first, _)) = absent.first() {
            let message =
                format!("`tiling` gives no value for {}", listed(absent.iter().map(|(path, ..)| path)));
            return report.fail(
                mismatch(given.span, first, message)
                    .help("give each field a value here, or a default in the struct"),
            );
        }
        Some(fields)
    }
}

/// The fields of a struct and of those within it, each with its path and whether it may be left out.
fn leaves<'p>(
    fields: &'p [Parameter],
    prefix: &str,
    has_default: bool,
) -> Vec<(String, &'p Parameter, bool)> {
    let of = |field: &'p Parameter| {
        let (path, has_default) = (format!("{prefix}{}", field.name), has_default || field.has_default);
        match &field.takes {
            Takes::Struct { fields, .. } => leaves(fields, &format!("{path}."), has_default),
            _ => vec![(path, field, has_default)],
        }
    };
    fields.iter().flat_map(of).collect()
}

pub(super) fn constant(term: &Term) -> Option<i128> {
    match &term.kind {
        TermKind::Int(value) => Some((*value).into()),
        TermKind::Apply(Builtin::Negate, operand) => constant(operand.first()?).map(|value| -value),
        _ => None,
    }
}

fn described(ty: &Type) -> String {
    format!("{} `{ty}`", if ty.base() == BaseType::Int { "an" } else { "a" })
}

fn mismatch(span: Span, parameter: &Parameter, message: String) -> Diagnostic {
    Diagnostic::new(Code::LaunchMismatch, span, message).label(parameter.span, "declared here")
}

fn unknown_type(span: Span, parameter: &Parameter, ty: &str) -> Diagnostic {
    mismatch(span, parameter, format!("opgen cannot make a `{ty}` for `{}`", parameter.name))
        .help("a parameter is a pointer, a number, or a struct of numbers that is defined in `kernels/`")
}
