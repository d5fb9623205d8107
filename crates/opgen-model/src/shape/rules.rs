//! The rules that an expression can call: the spec's own, and those that every spec has.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use opgen_syntax::schema::{self, Argument, BaseType};
use opgen_syntax::{Diagnostics, Span, Text};

use super::known_rules::{KNOWN_RULES, KnownRule};
use super::{Parameter, Place, Rule, Scope, Ty};
use crate::Broken;

#[derive(Default)]
pub(crate) struct Rules {
    /// They are in the order written, so each comes after those that it calls.
    in_order: Vec<Arc<Rule>>,
    by_name: HashMap<String, Arc<Rule>>,
    /// Each is read when it is first called, so that a project holds only those that it needs.
    known: Vec<(&'static KnownRule, OnceLock<Arc<Rule>>)>,
    in_fork: bool,
    pub broken: Broken,
}

impl Rules {
    /// Starts with the known rules whose names the spec has not `taken`. Only in a fork can a rule have a C++ helper.
    pub fn new(taken: &HashSet<&str>, in_fork: bool) -> Self {
        let free = KNOWN_RULES.iter().filter(|rule| !taken.contains(rule.name()));
        Self { known: free.map(|rule| (rule, OnceLock::new())).collect(), in_fork, ..Self::default() }
    }

    pub fn push(&mut self, rule: Rule) {
        let rule = Arc::new(Rule { has_helper: rule.has_helper && self.in_fork, ..rule });
        self.by_name.insert(rule.name.clone(), rule.clone());
        self.in_order.push(rule);
    }

    /// Finds one of the spec's own rules.
    pub fn get(&self, name: &str) -> Option<&Arc<Rule>> {
        self.by_name.get(name)
    }

    /// Finds a rule that every spec has, and says whether it is the twin of a helper.
    pub(super) fn known(&self, name: &str) -> Option<(&Arc<Rule>, bool)> {
        let (known, rule) = self.known.iter().find(|(known, _)| known.name() == name)?;
        Some((rule.get_or_init(|| Arc::new(read(known, self.in_fork))), known.has_helper))
    }

    /// The known rules that exist only once opgen has printed them.
    pub(super) fn own_known_names(&self) -> impl Iterator<Item = &'static str> {
        self.known.iter().filter(|(known, _)| !known.has_helper).map(|(known, _)| known.name())
    }

    /// Yields the spec's own rules, and then those that every spec has.
    pub(super) fn all(&self) -> impl Iterator<Item = &Arc<Rule>> {
        let known = self.known.iter().filter_map(|(known, _)| Some(self.known(known.name())?.0));
        self.in_order.iter().chain(known)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.in_order.iter().map(|rule| rule.name.as_str())
    }

    pub fn into_list(self) -> Vec<Arc<Rule>> {
        self.known.into_iter().filter_map(|(_, rule)| rule.into_inner()).chain(self.in_order).collect()
    }
}

impl Parameter {
    /// Returns `None` if opgen does not compute with the argument's type.
    pub(crate) fn of(argument: &Argument) -> Option<Self> {
        let symbolic = argument.ty.base() == BaseType::SymInt;
        Some(Self { name: argument.name.clone(), ty: Ty::of(&argument.ty)?, symbolic })
    }
}

impl Place {
    pub fn of_result(ty: Ty) -> Self {
        match ty {
            Ty::Dtype => Self::Dtype,
            _ if ty.is_shape() => Self::Size,
            _ => Self::Typed(ty),
        }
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
    let rules = Rules::new(&HashSet::new(), true);
    KNOWN_RULES.iter().for_each(|known| _ = rules.known(known.name()));
    assert_eq!(rules.into_list().len(), KNOWN_RULES.len());
}
