//! The rules that an expression can call: the spec's own, and those that every spec has.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use opgen_syntax::schema::{Argument, BaseType};

use super::known_rules::{KNOWN_RULES, KnownRule};
use super::{Parameter, Rule, Ty};
use crate::Broken;

#[derive(Default)]
pub(crate) struct Rules {
    /// They are in the order written, so each comes after those that it calls.
    pub(super) in_order: Vec<Arc<Rule>>,
    by_name: HashMap<String, Arc<Rule>>,
    /// Each is read when it is first called, so that a project holds only those that it needs.
    pub(super) known: Vec<(&'static KnownRule, OnceLock<Arc<Rule>>)>,
    pub(super) in_fork: bool,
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

    /// The known rules that exist only once opgen has printed them.
    pub(super) fn own_known_names(&self) -> impl Iterator<Item = &'static str> {
        self.known.iter().filter(|(known, _)| !known.has_helper).map(|(known, _)| known.name())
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
