//! A derivative's formulas: they read known names, assign to nothing, and call ops as those are declared.

use opgen_syntax::expr::{self, Expr, ExprKind};
use opgen_syntax::schema::Type;
use opgen_syntax::{
    Code, Diagnostic, Diagnostics, Severity, Span, Text, has_same_digits, is_typo_of, plural,
};

use super::formula_scope::{Formulas, Purpose, Scope};
use crate::names::check_cpp_name;
use crate::shape::{Cpp, TypedFormula, Wanted, is_undeclared, type_formula};
use crate::{Formula, Op, Section};

impl Formulas<'_> {
    fn result_names(&self) -> Vec<String> {
        self.results.iter().map(|(name, _)| name.clone()).collect()
    }

    /// Gives the formula with its types, if it has no other error and gets compiled.
    pub fn check(&self, text: &Text, purpose: Purpose<'_>, report: &mut Diagnostics) -> Option<TypedFormula> {
        let syntax = report.take(expr::parse(text))?;
        let mut faults = Diagnostics::default();
        self.check_parts(text, &syntax, purpose, &mut faults);
        let is_sound = !faults.has_errors();
        report.extend(faults.into_sorted());

        let types: Vec<&Type>;
        let wanted = match purpose {
            Purpose::Backward(targets) => {
                types = targets
                    .iter()
                    .map(|name| Some(&self.schema.argument(name)?.ty))
                    .collect::<Option<_>>()?;
                Wanted::Gradients(&types)
            }
            Purpose::Forward if !self.is_in_fork() => return None,
            Purpose::Forward => Wanted::Tangent,
            Purpose::Condition => Wanted::Condition,
        };
        let cpp = Cpp { text: text.clone(), syntax, implied_method: None };
        is_sound.then(|| type_formula(cpp, &wanted, &Scope { formulas: self, purpose }, report))
    }

    fn check_parts(&self, text: &Text, syntax: &Expr, purpose: Purpose<'_>, report: &mut Diagnostics) {
        let targets = if let Purpose::Backward(targets) = purpose { targets.len() } else { 1 };
        let is_forward = matches!(purpose, Purpose::Forward);
        if matches!(syntax.kind, ExprKind::Binary(",", ..)) {
            let message = "C++ has no tuples in parentheses: this is only its last item";
            let comma = Diagnostic::new(Code::TypeMismatch, text.span(), message);
            return report
                .push(comma.help("give each argument a formula of its own, or call `std::make_tuple`"));
        }
        let known = self.names(is_forward);
        let mut assigned = Vec::new();
        syntax.walk(&mut |part| {
            let span = text.span_of(part.range.clone());
            if let Some(target) = part.assigned() {
                assigned.push(target.range.clone());
                let assigns = Diagnostic::new(
                    Code::Assignment,
                    span,
                    format!("this assigns to `{}`", &text[target.range.clone()]),
                );
                report.push(assigns.help("C++ has no keyword arguments; pass the value by position"));
            }
            match &part.kind {
                ExprKind::Name(name)
                    if is_undeclared(name, known.iter().map(String::as_str))
                        && !assigned.contains(&part.range) =>
                {
                    let message = format!(
                        "`{name}` is not an argument, a result or a gradient of `{}`",
                        self.schema.name
                    );
                    let help = format!("its results are {}", opgen_syntax::listed(self.result_names()));
                    report.push(
                        Diagnostic::new(Code::UnknownName, span, message)
                            .help(help)
                            .suggest(name, known.iter().map(String::as_str)),
                    );
                }
                ExprKind::Name(name)
                    if matches!(purpose, Purpose::Condition)
                        && known.contains(name)
                        && self.schema.argument(name).is_none() =>
                {
                    let message = format!("a condition can read only the arguments, and not `{name}`");
                    report.push(Diagnostic::new(Code::UnknownName, span, message));
                }
                ExprKind::Name(name) => {
                    self.check_gradient_exists(name, span, report);
                    self.check_meaning(name, span, report);
                }
                ExprKind::Index(list, index) => self.check_index(text, list, index, targets, report),
                ExprKind::Call(callee, arguments) => {
                    self.check_call(
                        text,
                        callee,
                        arguments.len(),
                        (std::ptr::eq(part, syntax) && !is_forward).then_some(targets),
                        report,
                    );
                }
                _ => {}
            }
        });
    }

    fn names(&self, is_forward: bool) -> Vec<String> {
        let arguments = self.schema.arguments.iter().map(|argument| argument.name.clone());
        let mut names: Vec<String> = arguments.chain(self.result_names()).collect();
        let fixed: &[&str] = if is_forward {
            let tangents: Vec<String> =
                names.iter().flat_map(|name| [format!("{name}_t"), format!("{name}_p")]).collect();
            names.extend(tangents);
            &["auto_linear", "auto_element_wise", "original_self_t", "original_self_p"]
        } else {
            names.extend(self.outcomes.iter().filter_map(|outcome| outcome.gradient_name.clone()));
            names.extend(self.schema.argument("self").map(|_| "original_self".to_owned()));
            &["grad", "grads", "grad_input_mask", "retain_variables", "non_differentiable"]
        };
        names.extend(fixed.iter().map(|name| (*name).to_owned()));
        names
    }

    fn check_gradient_exists(&self, name: &str, span: Span, report: &mut Diagnostics) {
        let named = self.outcomes.iter().find(|outcome| outcome.gradient_name.as_deref() == Some(name));
        if self.all_false.is_none()
            && !self.has_wrong_flags
            && named.is_some_and(|outcome| !outcome.is_taken())
        {
            let message =
                format!("there is no `{name}`, since its item of `output_differentiability` is `false`");
            return report.push(Diagnostic::new(Code::GradientCount, span, message));
        }
        let is_gradient = matches!(name, "grad" | "grads") || named.is_some();
        if let Some(flags) =
            self.all_false.filter(|_| is_gradient && !Formula::reads_argument(self.schema, name))
        {
            let message =
                format!("no result of `{}` is differentiable, so there is no `{name}`", self.schema.name);
            let absent = Diagnostic::new(Code::GradientCount, flags, message).label(span, "used here");
            report.push(absent.help("mark a result `true`, or write `non_differentiable` for the formula"));
        }
    }

    /// Checks that a name which a formula reads has one meaning, and is valid in C++.
    fn check_meaning(&self, name: &str, span: Span, report: &mut Diagnostics) {
        let Some(argument) = self.schema.argument(name) else {
            return if self.is_result(name) {
                check_cpp_name(name, span, report)
            };
        };
        let is_named_result =
            |name: &str| self.schema.returns.iter().any(|result| result.name.as_deref() == Some(name));
        let (code, message) = if !Formula::reads_argument(self.schema, name) {
            if !self.is_in_fork() {
                return;
            }
            (
                Code::DuplicateName,
                format!("`{name}` is autograd's here, and torch_npu's build also declares the argument"),
            )
        } else if (self.is_result(name) && !is_named_result(name))
            || name.strip_prefix("grad_").is_some_and(is_named_result)
        {
            (
                Code::AmbiguousName,
                format!(
                    "`{name}` is the argument here, and not autograd's name for a result or its gradient"
                ),
            )
        } else {
            return;
        };
        let twice = Diagnostic::new(code, span, message).label(argument.name_at.0, "the argument");
        report.push(twice.help("rename the argument"));
    }

    fn check_index(&self, text: &Text, list: &Expr, index: &Expr, targets: usize, report: &mut Diagnostics) {
        let (length, counted) = match list.as_name() {
            Some("grads") if self.all_false.is_none() => (self.gradients, "differentiable result"),
            Some("grad_input_mask") => (targets, "name in the formula's key"),
            _ => return,
        };
        if text[index.range.clone()].parse().is_ok_and(|position: usize| position >= length) {
            let message = format!(
                "`{}` has {}, one for each {counted}",
                &text[list.range.clone()],
                plural(length, "item")
            );
            report.push(Diagnostic::new(Code::GradientCount, text.span_of(index.range.clone()), message));
        }
    }

    /// `targets` is given for a call that is the whole formula.
    fn check_call(
        &self,
        text: &Text,
        callee: &Expr,
        given: usize,
        targets: Option<usize>,
        report: &mut Diagnostics,
    ) {
        let could_be_op = |name: &&str| !name.contains("::") && !self.lowered.index.is_broken(name);
        let Some(name) = callee.as_name().filter(could_be_op) else { return };
        let span = text.span_of(callee.range.clone());
        let overloads: Vec<&Op> =
            self.lowered.overloads(name).filter(|op| op.versions.meets(self.versions)).collect();
        let Some(first) = overloads.first() else { return self.check_absent_callee(name, span, report) };
        let counts = |op: &Op| op.schema.required_count()..=op.schema.arguments.len();
        let accepting: Vec<&Op> =
            overloads.iter().copied().filter(|op| counts(op).contains(&given)).collect();
        // The specs list only some overloads of torch's own ops.
        let in_package = !self.is_in_fork();
        let is_complete = first.section == Section::Custom || in_package;
        if accepting.is_empty() && is_complete {
            let (least, most) = counts(first).into_inner();
            let takes =
                if least == most { plural(most, "argument") } else { format!("{least} to {most} arguments") };
            let mut wrong = Diagnostic::new(
                Code::ArgumentCount,
                span,
                format!("`{name}` takes {takes}, but is given {given}"),
            );
            // In a package, no hand-written helper of this name can be meant.
            if in_package {
                wrong.severity = Severity::Error;
            }
            report.push(wrong.label(first.schema.name_at.0, "declared here"));
        } else if let (Some(targets), [only]) = (targets, &accepting[..])
            && is_complete
            && (only.schema.returns.len() < targets || (targets == 1 && only.schema.returns.len() > 1))
        {
            let message = format!(
                "the key names {}, but `{name}` returns {}",
                plural(targets, "argument"),
                plural(only.schema.returns.len(), "value")
            );
            report.push(
                Diagnostic::new(Code::GradientCount, span, message)
                    .label(only.schema.name_at.0, "declared here"),
            );
        }
    }

    /// A callee that is no op may be a hand-written helper, so only a likely slip is reported.
    fn check_absent_callee(&self, name: &str, span: Span, report: &mut Diagnostics) {
        let (lowered, is_custom) = (self.lowered, |op: &Op| op.section == Section::Custom);
        let is_slip = |known: &str| {
            is_typo_of(name, known)
                && lowered.overloads(known).any(is_custom)
                && has_same_digits(name, known)
                && name.trim_matches('_') != known.trim_matches('_')
        };
        let in_other_versions = lowered.overloads(name).next();
        if in_other_versions.map_or_else(|| lowered.index.base_names().any(is_slip), is_custom) {
            report.extend(lowered.absence(name, span, self.versions, Code::UnknownOp));
        }
    }
}
