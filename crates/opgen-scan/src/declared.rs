//! Declarations in the order of their file, which are found by name without a walk over the others.

use std::collections::HashMap;
use std::ops::Deref;

#[derive(Debug)]
pub struct Declared<T> {
    in_order: Vec<T>,
    places: HashMap<String, Vec<usize>>,
}

impl<T> Declared<T> {
    pub(crate) fn push(&mut self, name: String, declaration: T) {
        self.places.entry(name).or_default().push(self.in_order.len());
        self.in_order.push(declaration);
    }

    /// There may be several, each in another namespace.
    pub fn named<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a T> + use<'a, T> {
        self.places.get(name).into_iter().flatten().map(|&place| &self.in_order[place])
    }
}

impl<T> Default for Declared<T> {
    fn default() -> Self {
        Self { in_order: Vec::new(), places: HashMap::new() }
    }
}

impl<T> Deref for Declared<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.in_order
    }
}
