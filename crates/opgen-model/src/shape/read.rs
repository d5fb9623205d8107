//! The way in from text to an [`Expression`]: a spec's text, and that of the rules which every spec has.

use std::sync::Arc;

use opgen_syntax::expr::{self, Expr, ExprKind};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, schema};

use super::known_rules::KnownRule;
use super::lower::{Lowering, Stop};
use super::namespaces::unqualified;
use super::{
    Cpp, Dtype, Expression, Parameter, Place, Rule, Rules, Scope, Term, Ty, functions, is_undeclared, lists,
};

impl Scope<'_> {
    /// Parses and checks an expression. `None` means that a fault was reported.
    pub fn read(&self, text: &Text, place: &Place, report: &mut Diagnostics) -> Option<Expression> {
        let syntax = report.take(expr::parse(text))?;
        report.unless_errors(|report| {
            self.check_names(text, &syntax, report);
            Some(())
        })?;
        // The meaning of a call of a broken rule is unknown, and the rule's fault has been reported.
        if first_callee(&syntax, |name| functions::may_be_broken(name, self.rules)).is_some() {
            return None;
        }
        let lowering = Lowering { scope: self, text };
        if let Some(comma) = lowering.stray_comma(&syntax, place) {
            return report.fail(comma);
        }
        let whole = lowering.span(&syntax);
        let is_own = |name: &str| functions::is_own(name, self.rules);
        match lowering.in_place(&syntax, place).map(|(term, method)| (term.within(whole), method)) {
            // As written, the sizes of a tensor that a call gives would outlive it.
            Ok((term, _)) if !term.compiles || (term.ty.is_shape() && term.calls_aten()) => {
                Some(Expression::Own(term))
            }
            Ok((term, implied_method)) => {
                Some(Expression::Understood(Cpp { text: text.clone(), syntax, implied_method }, term))
            }
            Err(Stop::Outside(outside)) => match first_callee(&syntax, is_own) {
                None => Some(Expression::Foreign(
                    Cpp { text: text.clone(), syntax, implied_method: None },
                    outside,
                )),
                Some(call) => {
                    report.fail(Diagnostic::new(Code::OutsideSubset, outside.span, outside.reason).label(
                        text.span_of(call.range.clone()),
                        "opgen has to translate the whole expression because of this",
                    ))
                }
            },
            Err(Stop::Invalid(diagnostic)) => report.fail(*diagnostic),
            Err(Stop::AlreadyReported) => None,
        }
    }

    /// Reads a key that may be absent. The outer `None` means that a fault was reported.
    pub fn read_optional(
        &self,
        key: Option<&Text>,
        place: &Place,
        report: &mut Diagnostics,
    ) -> Option<Option<Expression>> {
        key.map_or(Some(None), |text| self.read(text, place, report).map(Some))
    }

    /// Works like [`Scope::read`], but refuses text that opgen does not understand.
    pub fn understand(&self, text: &Text, place: &Place, report: &mut Diagnostics) -> Option<Term> {
        match self.read(text, place, report)? {
            Expression::Understood(_, term) | Expression::Own(term) => Some(term),
            Expression::Foreign(_, outside) => report.fail(outside.refusal()),
        }
    }

    /// These checks need no types, so they hold outside the subset too.
    fn check_names(&self, text: &Text, syntax: &Expr, report: &mut Diagnostics) {
        let mut items = Vec::new();
        syntax.walk(&mut |part| {
            items.extend(lists::bound_name(part));
            let span = text.span_of(part.range.clone());
            if let Some(target) = part.assigned() {
                let message = format!("this assigns to `{}`", &text[target.range.clone()]);
                report.push(Diagnostic::new(Code::Assignment, span, message).help("to compare, write `==`"));
            }
            match &part.kind {
                ExprKind::Name(name) if items.contains(&name.as_str()) => {}
                ExprKind::Name(name)
                    if is_undeclared(name, self.alike(name).map(|binding| binding.name.as_str())) =>
                {
                    report.push(self.unknown(name, span));
                }
                ExprKind::Call(callee, _) => {
                    if let Some((name, meant)) =
                        callee.as_name().and_then(|name| Some((name, functions::misspelt(name, self.rules)?)))
                    {
                        let short = callee.range.end - unqualified(name).len()..callee.range.end;
                        let message = format!("opgen does not know the helper `{name}`");
                        let misspelt = Diagnostic::new(
                            Code::MisspeltHelper,
                            text.span_of(callee.range.clone()),
                            message,
                        );
                        report.push(misspelt.did_you_mean_at(text.span_of(short), unqualified(name), meant));
                    }
                }
                _ => {}
            }
        });
    }

    fn unknown(&self, name: &str, span: Span) -> Diagnostic {
        let unknown = Diagnostic::new(
            self.unknown_name,
            span,
            format!("`{name}` is not an argument of `{}`", self.schema.name),
        );
        let declared = self.bindings.iter().map(|binding| (binding.name.as_str(), binding.span));
        match (name, Dtype::from_torch(name)) {
            (_, Some(dtype)) => unknown.help(format!("C++ spells this dtype `at::k{}`", dtype.scalar_type)),
            ("torch", _) => unknown.help("this is C++, not Python; a dtype is written as in `at::kFloat`"),
            ("True" | "False", _) => unknown.help(format!("C++ spells this `{}`", name.to_lowercase())),
            ("None", _) => unknown.help("test an optional with `.has_value()`"),
            _ => unknown
                .help(format!(
                    "the names here are {}",
                    opgen_syntax::listed(declared.clone().map(|(name, _)| name))
                ))
                .suggest_declared(name, declared),
        }
    }
}

/// Finds the first called name that `is_wanted`.
fn first_callee(syntax: &Expr, is_wanted: impl Fn(&str) -> bool) -> Option<&Expr> {
    syntax.parts().find_map(|part| match &part.kind {
        ExprKind::Call(callee, _) if callee.as_name().is_some_and(&is_wanted) => Some(&**callee),
        _ => None,
    })
}

impl Rules {
    /// Finds a rule that every spec has, and says whether it is the twin of a helper.
    pub(super) fn known(&self, name: &str) -> Option<(&Arc<Rule>, bool)> {
        let (known, rule) = self.known.iter().find(|(known, _)| known.name() == name)?;
        Some((rule.get_or_init(|| Arc::new(read(known, self.in_fork))), known.has_helper))
    }

    /// Yields the spec's own rules, and then those that every spec has.
    pub(super) fn all(&self) -> impl Iterator<Item = &Arc<Rule>> {
        let known = self.known.iter().filter_map(|(known, _)| Some(self.known(known.name())?.0));
        self.in_order.iter().chain(known)
    }
}

fn read(known: &KnownRule, in_fork: bool) -> Rule {
    let text = |written| Text::standing_for(written, Span::default());
    let mut report = Diagnostics::default();
    let mut rule = || {
        let schema = report.take(schema::parse(&text(known.signature)))?;
        let place = Place::of_result(Ty::of(&schema.returns.first()?.ty)?);
        Some(Rule {
            name: schema.name.clone(),
            span: Span::default(),
            parameters: schema.arguments.iter().map(Parameter::of).collect::<Option<_>>()?,
            body: Scope::of_arguments(&schema, &Rules::default()).understand(
                &text(known.body),
                &place,
                &mut report,
            )?,
            has_helper: known.has_helper && in_fork,
        })
    };
    rule().unwrap_or_else(|| unreachable!("{}: {:?}", known.name(), report.into_sorted()))
}

#[test]
fn every_known_rule_can_be_read() {
    let rules = Rules::new(&[].into(), true);
    assert_eq!(rules.all().count(), super::known_rules::KNOWN_RULES.len());
}
