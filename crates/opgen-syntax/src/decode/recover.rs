//! Decodes a struct without its faulty keys, so that one of them does not hide the others.

use super::KeyTable;
use crate::Diagnostics;
use crate::yaml::Node;

/// `#[derive(Decode)]` implements this too.
pub trait Recover: Sized {
    /// A key with a fault is read as an absent one. Returns `None` if the struct cannot do without it.
    fn recover(node: &Node, report: &mut Diagnostics) -> Option<Recovered<Self>>;
}

pub struct Recovered<T> {
    pub value: T,
    pub lost: Lost,
}

/// The keys that were written but had faults, and so are not in the value.
pub struct Lost {
    pub(super) keys: Vec<&'static str>,
    /// An unknown key was reported, and any key may have been meant by it.
    pub(super) has_stray: bool,
}

impl<T> Recovered<T> {
    /// Stands for a mapping that could not be read at all.
    pub fn nothing(table: &KeyTable) -> Self
    where
        T: Default,
    {
        let keys = table.keys.iter().map(|key| key.name).collect();
        Self { value: T::default(), lost: Lost { keys, has_stray: false } }
    }

    /// The value, if nothing is lost.
    pub fn whole(self) -> Option<T> {
        self.lost.is_nothing().then_some(self.value)
    }
}

impl Lost {
    /// `value` is `None` if the key had a fault.
    pub fn or_default<T: Default>(&mut self, key: &'static str, value: Option<T>) -> T {
        self.keys.extend(value.is_none().then_some(key));
        value.unwrap_or_default()
    }

    pub fn is_nothing(&self) -> bool {
        self.keys.is_empty() && !self.has_stray
    }

    pub fn has(&self, key: &str) -> bool {
        self.keys.contains(&key)
    }

    pub fn may_have(&self, key: &str) -> bool {
        self.has_stray || self.has(key)
    }
}
