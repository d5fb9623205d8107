//! Matches what `launch` passes with what the kernel takes.

use std::collections::HashMap;

use opgen_syntax::decode::OneOrMany;
use opgen_syntax::schema::{BaseType, Type};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, every, listed, plural};

use super::signature::Signature;
use super::types::{Parameter, Takes};
use crate::lower::steps;
use crate::shape::{Builtin, Expression, Place, Scope, Term, TermKind};
use crate::spec::kernel::GenKernel;
use crate::{
    Access, KernelArgument, KernelCall, KernelValue, Layout, Memory, Number, NumberKind, NumberType, Recipe,
    Role, Step,
};

pub(super) const TILING: &str = "tiling";
pub(super) const WORKSPACE: &str = "workspace";

pub(super) struct Matcher<'a> {
    pub keys: &'a GenKernel,
    pub recipe: &'a Recipe,
    pub locals: HashMap<&'a str, &'a Expression>,
    pub scope: &'a Scope<'a>,
}

impl Matcher<'_> {
    pub fn arguments(
        &self,
        launch: &Text,
        passed: &[Text],
        signature: &Signature<'_>,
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
            Some(KernelArgument {
                name: parameter.name.clone(),
                value: self.value(text, parameter, signature, report)?,
            })
        };
        every(passed.iter().zip(parameters).map(argument))
    }

    fn value(
        &self,
        text: &Text,
        parameter: &Parameter,
        signature: &Signature<'_>,
        report: &mut Diagnostics,
    ) -> Option<KernelValue> {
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
            Takes::Other(ty) => report.fail(signature.unit.explain(unknown_type(text.span(), parameter, ty))),
            Takes::Array(..) => report.fail(unknown_type(text.span(), parameter, "[]")),
            Takes::Struct { ty, fields } if is_tiling => {
                Some(KernelValue::Struct(self.tiling(ty, fields, report)?))
            }
            Takes::Struct { ty, .. } => report
                .fail(unfit(&format!("a `{ty}`")).help("give its fields under `tiling`, and pass `tiling`")),
            Takes::Number(..) if is_tiling || is_workspace => report.fail(unfit("a number")),
            Takes::Number(ty, enumeration) => {
                Some(KernelValue::Number(Box::new(self.number(text, parameter, *ty, enumeration, report)?)))
            }
            Takes::Pointer { pointee, dtype, is_const } => {
                let memory = match text.as_str() {
                    _ if is_workspace => Memory::Workspace,
                    _ if is_tiling => self.tiling_in_memory(text, pointee, parameter, signature, report)?,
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

    fn tiling_in_memory(
        &self,
        text: &Text,
        pointee: &str,
        parameter: &Parameter,
        signature: &Signature<'_>,
        report: &mut Diagnostics,
    ) -> Option<Memory> {
        match (
            signature.type_named(self.keys.tiling_type.as_deref().unwrap_or(pointee)),
            &self.keys.tiling_type,
        ) {
            (Takes::Struct { ty, fields }, _) => Some(Memory::Tiling(self.tiling(&ty, &fields, report)?)),
            (_, Some(name)) => {
                let message = format!("`{}` has no struct `{name}`", signature.unit.path);
                let types = signature.unit.declarations.types.iter().map(|ty| (ty.name.as_str(), ty.span));
                let absent = Diagnostic::new(Code::KernelSource, name.span(), message).help(
                    "the source defines it or includes it, or else just one header in `kernels/` has it",
                );
                report.fail(
                    signature
                        .unit
                        .explain(absent)
                        .suggest_declared(name, types)
                        .certain_only_if_reordered(name),
                )
            }
            (_, None) => {
                let message = format!("`{}` takes a tensor, and `{text}` is not one", parameter.name);
                let help = "to pass a struct through device memory, name it in `tiling_type`";
                report.fail(mismatch(text.span(), parameter, message).help(help))
            }
        }
    }

    pub fn read(&self, text: &Text, report: &mut Diagnostics) -> Option<Expression> {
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
        let origins = self.origins(&value);
        let access = origins.iter().find_map(|name| self.access(name)).unwrap_or(Access::Reads);
        let lists = |names: &Option<OneOrMany<Text>>| {
            names.iter().flat_map(|listed| &listed.0).any(|name| origins.contains(&name.as_str()))
        };
        let layout = match (lists(&self.keys.nz), lists(&self.keys.strided)) {
            (true, _) => Layout::Nz,
            (false, true) => Layout::Strided,
            (false, false) => Layout::Contiguous,
        };
        Some(Memory::Tensor { label: text.to_string(), value: Box::new(value), access, layout })
    }

    /// The type is also known for an argument that opgen does not compute with, and for a local that only renames one.
    pub fn type_of(&self, value: &Expression) -> Option<Type> {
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

    /// The origins of all the tensors that a call passes.
    pub fn passed<'e>(&'e self, call: &'e KernelCall) -> Vec<&'e str> {
        let tensors = call.arguments.iter().filter_map(|argument| argument.value.tensor());
        tensors.flat_map(|value| self.origins(value)).collect()
    }

    /// The arguments and outputs that a tensor may be, or be a view of.
    fn origins<'e>(&'e self, value: &'e Expression) -> Vec<&'e str> {
        let of = |value: &'e Expression| match value.meaning() {
            Ok(term) => term.heads(),
            Err(_) => value.names().into_iter().take(1).collect(),
        };
        steps::traced(of(value), &self.recipe.steps, of)
    }

    /// Whether it is a tensor that `new_params` allocates, such as the zeroed flags by which blocks wait for each other.
    fn is_scratch(&self, name: &str) -> bool {
        let allocates = |text: &str| {
            ["at::zeros", "at::ones", "at::full", "at::empty"].iter().any(|start| text.starts_with(start))
        };
        self.locals.get(name).and_then(|value| value.cpp()).is_some_and(|cpp| allocates(&cpp.text))
    }

    fn access(&self, name: &str) -> Option<Access> {
        match self.recipe.output(name) {
            Some(output)
                if output.fill.is_none() && !matches!(output.role, Role::Written | Role::Copy(_)) =>
            {
                Some(Access::Writes)
            }
            Some(_) => Some(Access::Updates),
            None if self.is_scratch(name) => Some(Access::Updates),
            None => self
                .scope
                .schema
                .argument(name)
                .filter(|argument| argument.is_written())
                .map(|_| Access::Updates),
        }
    }

    pub fn number(
        &self,
        text: &Text,
        parameter: &Parameter,
        ty: NumberType,
        enumeration: &Option<String>,
        report: &mut Diagnostics,
    ) -> Option<Number> {
        let value = self.read(text, report)?;
        let (given, number) = (self.type_of(&value), Number { ty, enumeration: enumeration.clone(), value });
        let Some(given) = given else { return Some(number) };
        let takes = format!("`{}` takes a `{}`", parameter.name, ty.name);
        if let (Some(constant), NumberKind::Integer { bits, signed }) =
            (number.value.meaning().ok().and_then(constant), ty.kind)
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
                return Some(number);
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
}

pub(super) fn constant(term: &Term) -> Option<i128> {
    match &term.kind {
        TermKind::Int(value) => Some((*value).into()),
        TermKind::Apply(Builtin::Negate, operand) => constant(operand.first()?).map(|value| -value),
        _ => None,
    }
}

pub(super) fn described(ty: &Type) -> String {
    format!("{} `{ty}`", if ty.base() == BaseType::Int { "an" } else { "a" })
}

pub(super) fn mismatch(span: Span, parameter: &Parameter, message: String) -> Diagnostic {
    Diagnostic::new(Code::LaunchMismatch, span, message).label(parameter.span, "declared here")
}

fn unknown_type(span: Span, parameter: &Parameter, ty: &str) -> Diagnostic {
    mismatch(span, parameter, format!("opgen cannot make a `{ty}` for `{}`", parameter.name))
        .help("a parameter is a pointer, a number, an enum, or a struct that the source defines or includes")
}
