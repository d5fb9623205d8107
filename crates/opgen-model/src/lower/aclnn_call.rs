//! Reads one aclnn call of `exec`: the kernel and its arguments.

use opgen_syntax::decode::Entries;
use opgen_syntax::expr::{self, ExprKind};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, every, is_identifier};

use super::dangling;
use crate::shape::{Place, Scope, Ty};
use crate::spec::body::OutputKeys;
use crate::{AclnnCall, Op, Operand, Output, Role, TargetKind, Wrapped};

/// What the parts of `exec` are read against.
pub(super) struct Reader<'a> {
    pub target: TargetKind,
    pub op: &'a Op,
    pub keys: &'a Entries<OutputKeys>,
    /// It is `None` if the outputs had a fault, and then only their names are relied on.
    pub outputs: Option<&'a [Output]>,
    pub scope: &'a Scope<'a>,
}

impl Reader<'_> {
    pub fn call(&self, text: &Text, report: &mut Diagnostics) -> Option<AclnnCall> {
        let parts = report.take(expr::parse_list(text))?;
        let (kernel, passed) = parts.split_first()?;
        let kernel = kernel_name(kernel, self.scope.place_of(kernel), report);
        let written = match passed {
            [] => self.implied()?,
            // An output with a misspelt name is probably passed under the right one.
            _ if self.outputs.is_none() && self.is_misnamed(passed) => return None,
            _ => passed.to_vec(),
        };
        let operands = every(written.iter().map(|text| self.operand(text, report)))?;
        Some(AclnnCall { kernel: kernel?, operands, written, text: text.clone(), conversions: Vec::new() })
    }

    /// Whether an output is declared that the call never names.
    fn is_misnamed(&self, passed: &[Text]) -> bool {
        self.keys.iter().any(|(name, _)| {
            !passed.contains(name)
                || self.op.schema.argument(name).is_some_and(|argument| !argument.is_written())
        })
    }

    /// Lists what is passed when `exec` names only the kernel: the op's arguments, and then its new outputs.
    fn implied(&self) -> Option<Vec<Text>> {
        let new = self
            .outputs?
            .iter()
            .filter(|output| matches!(output.role, Role::New(_) | Role::Copy(_)) && !output.is_on_cpu);
        let arguments = self.op.schema.declared().map(|(name, span)| Text::standing_for(name, span));
        Some(arguments.chain(new.map(|output| output.name.clone())).collect())
    }

    fn operand(&self, text: &Text, report: &mut Diagnostics) -> Option<Operand> {
        if let Some(index) = self.op.schema.arguments.iter().position(|argument| argument.name == **text) {
            return Some(Operand::Argument(index));
        }
        if self.scope.place_of(text).is_some() {
            return Some(Operand::Local(text.to_string()));
        }
        if let Some((name, _)) = self.keys.iter().find(|(name, _)| **name == **text) {
            let message = format!("`{text}` is worked out after the kernel, so it cannot be passed");
            let late = Diagnostic::new(Code::InvalidExec, text.span(), message)
                .label(name.span(), "it has a `value`");
            return report.fail(late.help("pass a `scratch` output, and read that in the `value`"));
        }
        let syntax = report.take(expr::parse(text))?;
        let (wrapper, parts) = match &syntax.kind {
            ExprKind::Braces(ty, parts) => (ty.as_deref(), &parts[..]),
            ExprKind::Call(callee, parts) => (callee.as_name(), &parts[..]),
            _ => (None, &[][..]),
        };
        if let Some(wrapper @ ("TensorWrapper" | "TensorListWrapper" | "make_wrapper")) = wrapper {
            let [tensors, dtype] = parts else {
                let message = format!("`{wrapper}` takes a tensor and a dtype");
                return report.fail(Diagnostic::new(Code::TypeMismatch, text.span(), message));
            };
            let [tensors, dtype] = [tensors, dtype].map(|part| text.slice(part.range.clone()));
            return self
                .wrapped(wrapper, &tensors, &dtype, report)
                .map(|wrapped| Operand::Wrapped(Box::new(wrapped)));
        }
        let value = self.scope.read(text, &Place::Any, report)?;
        dangling::check(&value, "exec", report);
        Some(Operand::Value(Box::new(value)))
    }

    fn wrapped(
        &self,
        wrapper: &str,
        tensors: &Text,
        dtype: &Text,
        report: &mut Diagnostics,
    ) -> Option<Wrapped> {
        let is_code = wrapper == "make_wrapper";
        let place = if is_code { Place::Any } else { Place::Typed(Ty::AclDtype) };
        let (value, code) =
            (self.scope.read(tensors, &Place::Any, report), self.scope.read(dtype, &place, report));
        let (value, code) = (value?, code?);
        let mismatch = |text: &Text, expected: &str, found: &Ty| {
            let message = format!("expected {expected}, but `{text}` has the type `{found}`");
            Diagnostic::new(Code::TypeMismatch, text.span(), message)
        };
        let is_list = match value.meaning().map(|term| (&term.ty, term.ty.to_schema())) {
            Ok((ty, schema)) if !schema.holds_tensors() => {
                return report.fail(mismatch(tensors, "a tensor", ty));
            }
            Ok((_, schema)) => schema.required().element().is_some(),
            Err(_) => wrapper == "TensorListWrapper",
        };
        if let Ok(term) = code.meaning()
            && is_code
            && term.ty != Ty::Int
            && term.ty != Ty::Optional(Box::new(Ty::Int))
        {
            let help = format!("an `aclDataType` is given as in `TensorWrapper{{{tensors}, ACL_HIFLOAT8}}`");
            return report.fail(mismatch(dtype, "an integer dtype code", &term.ty).help(help));
        }
        let code = match code.meaning() {
            Ok(term) if term.is_scoped() => self.scope.read(dtype, &Place::Typed(Ty::Int), report)?,
            _ => code,
        };
        Some(Wrapped { tensors: value, is_list, dtype: code, is_code })
    }
}

/// `declared` is where the op declares that name for something else.
pub(super) fn kernel_name(text: &Text, declared: Option<Span>, report: &mut Diagnostics) -> Option<Text> {
    // The kernel is looked up by name at run time, so nothing later would catch a wrong one.
    if is_identifier(text)
        && text.starts_with("aclnn")
        && declared.is_none()
        && !text.ends_with("GetWorkspaceSize")
    {
        return Some(text.clone());
    }
    let invalid = Diagnostic::new(
        Code::InvalidExec,
        text.span(),
        format!("`exec` starts with an aclnn kernel, and `{text}` is not one"),
    );
    report.fail(opgen_syntax::lookalike(text).unwrap_or_else(|| {
        invalid.help("write the kernel and then its arguments, as in `exec: aclnnAdd, x, y, alpha, out`")
    }))
}
