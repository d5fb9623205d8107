//! `rules.yaml`: each rule is a typed function that opgen understands in full.

use std::collections::HashMap;

use opgen_syntax::decode::Recovered;
use opgen_syntax::{Code, Diagnostic, Diagnostics, limits};

use super::{schema, schemaless};
use crate::Broken;
use crate::names::duplicate;
use crate::shape::{Parameter, Place, Rule, Rules, Scope, TermKind, Ty, is_built_in};
use crate::spec::side_files::{self, RuleEntry};

pub(crate) fn read(file: &Recovered<side_files::Rules>, in_fork: bool, report: &mut Diagnostics) -> Rules {
    let signatures = file.value.rules.iter().filter_map(|attempt| attempt.node.get("rule")?.as_text());
    let taken = signatures.filter_map(|signature| Some(signature.split('(').next()?.trim())).collect();
    let (mut rules, mut depths) = (Rules::new(&taken, in_fork), HashMap::new());
    if !file.lost.is_nothing() {
        rules.broken = Broken::anything();
    }
    for attempt in &file.value.rules {
        let read = report.unless_errors(|report| {
            let rule = read_rule(attempt.value.as_deref()?, &rules, report)?;
            Some((depth(&rule, &depths, report)?, rule))
        });
        match read {
            Some((depth, rule)) => {
                depths.insert(rule.name.clone(), depth);
                rules.push(rule);
            }
            None => {
                schemaless::parse_expressions::<RuleEntry>(&attempt.node, report);
                rules.broken.add_entry(&attempt.node, "rule");
            }
        }
    }
    rules
}

/// The longest chain of rules that starts with this one, given that of the `earlier` ones.
fn depth(rule: &Rule, earlier: &HashMap<String, usize>, report: &mut Diagnostics) -> Option<usize> {
    let mut below = 0;
    rule.body.walk(&mut |part| {
        if let TermKind::Rule(called, _) = &part.kind {
            below = below.max(earlier.get(&called.name).copied().unwrap_or(1));
        }
    });
    if below == limits::RULE_DEPTH {
        let message = format!("`{}` nests rules deeper than the limit of {below} levels", rule.name);
        return report.fail(Diagnostic::new(Code::LimitExceeded, rule.span, message));
    }
    Some(below + 1)
}

fn read_rule(entry: &RuleEntry, earlier: &Rules, report: &mut Diagnostics) -> Option<Rule> {
    let schema = schema::read(&entry.rule, report)?;
    let (name, span) = (&schema.name, schema.name_at.0);
    if let Some(first) = earlier.get(name) {
        return report.fail(duplicate(name, span, first.span));
    }
    if is_built_in(name) {
        return report.fail(Diagnostic::new(
            Code::DuplicateName,
            span,
            format!("`{name}` is already a function of opgen's expressions"),
        ));
    }
    let parameter = |argument: &opgen_syntax::schema::Argument| {
        let is_plain = argument.default.is_none() && argument.alias.is_none() && !argument.keyword_only;
        Parameter::of(argument).filter(|_| is_plain)
    };
    let parameters: Option<Vec<_>> = schema.arguments.iter().map(parameter).collect();
    let result = match &schema.returns[..] {
        [only] if schema.overload().is_none() && schema.namespace.is_none() => {
            Ty::of(&only.ty).filter(|_| !only.ty.holds_tensors() && !only.ty.is_optional())
        }
        _ => None,
    };
    let Some((parameters, result)) = parameters.zip(result) else {
        let help = "a rule has a plain name, parameters with no defaults, and one result: a number, a boolean, a dtype, `int[]` or `int[][]`";
        return report.fail(
            Diagnostic::new(
                Code::InvalidValue,
                span,
                format!("`{name}` does not have the signature of a rule"),
            )
            .help(help),
        );
    };
    let place = Place::of_result(result);
    let body = Scope::of_arguments(&schema, earlier).understand(&entry.is.0, &place, report)?;
    if let Some((_, span)) = body.read_on_cpu().next() {
        let unread = Diagnostic::new(Code::InvalidValue, span, "a rule cannot read a tensor's values");
        return report.fail(unread.help("call `ToIntArrayRef` in the entry, and pass the rule an `int[]`"));
    }
    Some(Rule { name: name.clone(), span, parameters, body, has_helper: entry.has_helper })
}
