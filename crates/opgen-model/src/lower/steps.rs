//! `new_params` and `checks`, put in the order in which they run.

use std::collections::{HashMap, HashSet};

use opgen_syntax::expr::{self, Expr, ExprKind};
use opgen_syntax::schema::{Literal, Schema};
use opgen_syntax::{Code, Diagnostic, Diagnostics, Span, Text, every};

use super::dangling;
use crate::names::{check_cpp_name, duplicate};
use crate::shape::{Builtin, Dtype, Expression, Place, Scope, Term, TermKind, Ty};
use crate::spec::body::{Check, Lookup, Param};
use crate::{ErrorCode, Step};

/// Defines the parameters in `scope`. Each check runs as early as it can, so that it guards the
/// parameters that it does not need.
pub(super) fn read(
    params: &[(Text, Param)],
    checks: &[Check],
    scope: &mut Scope<'_>,
    report: &mut Diagnostics,
) -> Option<Vec<Step>> {
    let mut lets = Vec::new();
    for (name, param) in params {
        check_cpp_name(name, name.span(), report);
        let value = match param {
            Param::Value(text) => scope.read(&text.0, &Place::Any, report),
            Param::Lookup(lookup) => read_lookup(lookup, &lets, scope, report),
        };
        value.iter().for_each(|value| dangling::check(value, name, report));
        match scope.place_of(name) {
            Some(first) => report.push(duplicate(name, name.span(), first)),
            None => scope.define(name, value.as_ref()),
        }
        lets.push(value.map(|value| Step::Let { name: name.to_string(), value }));
    }
    let checks: Vec<_> = checks.iter().flat_map(|check| read_in_parts(check, scope, report)).collect();
    let mut lets = lets.into_iter().enumerate().peekable();
    let places: HashMap<&str, usize> = params.iter().map(|(name, _)| name.as_str()).zip(0..).collect();
    let mut steps = Vec::new();
    for check in checks {
        let check = check?;
        let last_needed =
            check.expression().names().into_iter().filter_map(|name| places.get(name)).max().copied();
        while let Some((_, step)) = lets.next_if(|(position, _)| Some(*position) <= last_needed) {
            steps.push(step?);
        }
        steps.push(check);
    }
    steps.into_iter().map(Some).chain(lets.map(|(_, step)| step)).collect()
}

/// Adds to `names` the names that the locals among them are computed from. `sources` gives those of one value.
pub(super) fn traced<'a>(
    mut names: Vec<&'a str>,
    steps: &'a [Step],
    sources: impl Fn(&'a Expression) -> Vec<&'a str>,
) -> Vec<&'a str> {
    let mut seen: HashSet<&str> = names.iter().copied().collect();
    for step in steps.iter().rev() {
        if let Step::Let { name, value } = step
            && seen.contains(name.as_str())
        {
            names.extend(sources(value).into_iter().filter(|source| seen.insert(source)));
        }
    }
    names
}

/// Builds the check that a tensor has one of `dtypes`. As a check, it holds for Meta and for empty tensors too.
pub(super) fn dtype_check(
    selector: &Text,
    dtypes: impl Iterator<Item = Dtype>,
    scope: &Scope<'_>,
    report: &mut Diagnostics,
) -> Option<Step> {
    let (tests, names): (Vec<_>, Vec<_>) = dtypes
        .map(|dtype| (format!("{selector}.scalar_type() == at::k{}", dtype.scalar_type), dtype.torch))
        .unzip();
    let condition = Text::standing_for(&tests.join(" || "), selector.span());
    check(&condition, format!("{selector} has to be {}", names.join(" or ")), ErrorCode::PARAM, scope, report)
}

pub(super) fn read_check(keys: &Check, scope: &Scope<'_>, report: &mut Diagnostics) -> Option<Step> {
    let quoted = || format!("expected {}", keys.that.0.trim());
    let message = keys.otherwise.as_ref().map_or_else(quoted, |text| text.trim().to_owned());
    check(&keys.that.0, message, keys.code.unwrap_or(ErrorCode::PARAM), scope, report)
}

/// Meta leaves out a check that it cannot work out. So such a check is split at `&&`, and Meta keeps the other parts.
fn read_in_parts(keys: &Check, scope: &Scope<'_>, report: &mut Diagnostics) -> Vec<Option<Step>> {
    let (whole, text) = (read_check(keys, scope, report), &keys.that.0);
    let Some(Step::Check { condition, message, code, .. }) = &whole else { return vec![whole] };
    let Some(syntax) = condition.obstacle().and_then(|_| expr::parse(text).ok()) else { return vec![whole] };
    let (mut parts, mut pending) = (Vec::new(), vec![&syntax]);
    while let Some(part) = pending.pop() {
        match &part.kind {
            ExprKind::Binary("&&", left, right) => pending.extend([&**right, &**left]),
            // Any fault was already reported for the whole condition.
            _ => parts.push(check(
                &text.slice(part.range.clone()),
                message.clone(),
                *code,
                scope,
                &mut Diagnostics::default(),
            )),
        }
    }
    if parts.iter().all(Option::is_some) { parts } else { vec![whole] }
}

fn check(
    text: &Text,
    message: String,
    code: ErrorCode,
    scope: &Scope<'_>,
    report: &mut Diagnostics,
) -> Option<Step> {
    let condition = scope.read(text, &Place::Typed(Ty::Bool), report)?;
    Some(Step::Check { condition, message, code, readings: scope.readings(text) })
}

fn read_lookup(
    lookup: &Lookup,
    earlier: &[Option<Step>],
    scope: &Scope<'_>,
    report: &mut Diagnostics,
) -> Option<Expression> {
    let text = &lookup.lookup.0;
    let key = scope.understand(text, &Place::Typed(Ty::Str), report)?;
    if lookup.table.value.is_empty() && lookup.default.is_none() {
        return report.fail(Diagnostic::new(
            Code::InvalidValue,
            lookup.table.span,
            "this table is empty, so every call would fail",
        ));
    }
    let (syntax, case) = (expr::parse(text).ok()?, case_of(&key, earlier));
    if let Some(case) = case {
        every(lookup.table.value.iter().map(|(word, _)| check_case(word, case, report)))?;
    }
    for (word, span) in default_keys(&syntax, text, scope.schema) {
        let word = case.map_or_else(|| word.to_owned(), |case| case(word));
        let words = || lookup.table.value.iter().map(|(word, _)| word.as_str());
        if lookup.default.is_none() && !words().any(|listed| listed == word) {
            let message =
                format!("this table lacks `{word}`, so a call that relies on the default would fail");
            let lacking = Diagnostic::new(Code::InvalidValue, lookup.table.span, message);
            return report.fail(lacking.label(span, "the default").help("add it, or change the default"));
        }
    }
    // The error names the argument, also where the key is `mode.value_or("none")`.
    let mut names = syntax.parts().filter_map(Expr::as_name);
    let what = names.find(|name| scope.place_of(name).is_some()).unwrap_or(text).to_owned();
    let table = lookup.table.value.iter().map(|(word, number)| (word.to_string(), *number)).collect();
    let kind = TermKind::Lookup { key: Box::new(key), what, table, default: lookup.default };
    Some(Expression::Own(Term::new(kind, Ty::Int).placed(text.span())))
}

/// What `toupper` or `tolower` does to a string.
type Case = fn(&str) -> String;

/// The case that a lookup's key is always in, if there is one. The key may be one of the `earlier` locals.
fn case_of(key: &Term, earlier: &[Option<Step>]) -> Option<Case> {
    match &key.kind {
        TermKind::Apply(Builtin::Upper, _) => Some(str::to_ascii_uppercase),
        TermKind::Apply(Builtin::Lower, _) => Some(str::to_ascii_lowercase),
        TermKind::Variable(local) => {
            let place = earlier
                .iter()
                .position(|step| matches!(step, Some(Step::Let { name, .. }) if name == local))?;
            case_of(earlier[place].as_ref()?.expression().meaning().ok()?, &earlier[..place])
        }
        _ => None,
    }
}

/// A word of the table has to be found however a caller spells it.
fn check_case(word: &Text, case: Case, report: &mut Diagnostics) -> Option<()> {
    let invalid = |message| Diagnostic::new(Code::InvalidValue, word.span(), message);
    if let Some(letter) = word.chars().find(|c| !c.is_ascii() && (c.is_lowercase() || c.is_uppercase())) {
        return report
            .fail(invalid(format!("only ASCII letters change their case, and `{letter}` is not one")));
    }
    match case(word) {
        meant if meant == **word => Some(()),
        meant => report.fail(
            invalid(format!("`{word}` is never found, since the key is in another case"))
                .did_you_mean(word, &meant),
        ),
    }
}

/// The strings that a lookup's key can be when the caller gives none.
fn default_keys<'a>(key: &'a Expr, text: &Text, schema: &'a Schema) -> Vec<(&'a str, Span)> {
    match &key.kind {
        ExprKind::Str(Some(word)) => vec![(word, text.span_of(key.range.clone()))],
        ExprKind::Name(name) => match schema.argument(name).and_then(|argument| argument.default.as_ref()) {
            Some((Literal::Str { value, .. }, place)) => vec![(value, place.0)],
            _ => Vec::new(),
        },
        ExprKind::Call(callee, arguments) => match &callee.kind {
            ExprKind::Member { object, name, .. } if name == "value" || name == "value_or" => arguments
                .iter()
                .chain([&**object])
                .flat_map(|part| default_keys(part, text, schema))
                .collect(),
            ExprKind::Name(name) if name == "toupper" || name == "tolower" => {
                arguments.iter().flat_map(|part| default_keys(part, text, schema)).collect()
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}
