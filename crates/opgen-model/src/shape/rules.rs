//! The rules that an expression can call.

use std::collections::HashMap;
use std::sync::Arc;

use super::Rule;
use crate::Broken;

#[derive(Default)]
pub(crate) struct Rules {
    /// As they are written, so each comes after those that it calls.
    in_order: Vec<Arc<Rule>>,
    by_name: HashMap<String, Arc<Rule>>,
    pub broken: Broken,
}

impl Rules {
    pub fn push(&mut self, rule: Rule) {
        let rule = Arc::new(rule);
        self.by_name.insert(rule.name.clone(), rule.clone());
        self.in_order.push(rule);
    }

    pub fn get(&self, name: &str) -> Option<&Arc<Rule>> {
        self.by_name.get(name)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.in_order.iter().map(|rule| rule.name.as_str())
    }

    pub fn into_list(self) -> Vec<Arc<Rule>> {
        self.in_order
    }
}
