//! A record without its faulty keys, so that one of them does not hide the others.

use super::KeyTable;
use crate::Diagnostics;
use crate::yaml::Node;

/// Comes with `#[derive(Decode)]`.
pub trait Recover: Sized {
    /// A key with a fault is read as an absent one. `None` if the record cannot do without it.
    fn recover(node: &Node, report: &mut Diagnostics) -> Option<Recovered<Self>>;
}

pub struct Recovered<T> {
    pub value: T,
    pub lost: Lost,
}

/// What was written, and reported, and is not in the value.
pub struct Lost {
    pub(super) keys: Vec<&'static str>,
    /// A key could not be placed, and may have been meant for any.
    pub(super) has_stray: bool,
}

impl<T> Recovered<T> {
    /// For a record that could not be read at all.
    pub fn nothing(record: &KeyTable) -> Self
    where
        T: Default,
    {
        let keys = record.keys.iter().map(|key| key.name).collect();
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
