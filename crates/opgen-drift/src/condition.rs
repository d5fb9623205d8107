//! The versions in which guarded code counts. A guard may test something other than the version, so
//! its value is `Option<bool>`, where `None` is "cannot tell".

use opgen_model::{Timeline, Version, VersionSet};

/// A fault in code is reported only for versions that surely compile it, and code is missing only from versions that
/// surely do not.
#[derive(Clone, Copy)]
pub struct Active {
    pub surely: VersionSet,
    pub maybe: VersionSet,
}

impl Active {
    pub fn when(timeline: &Timeline, holds: impl Fn(Version) -> Option<bool>) -> Self {
        Self {
            surely: timeline.select(|version| holds(version) == Some(true)),
            maybe: timeline.select(|version| holds(version) != Some(false)),
        }
    }
}

pub fn and(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    if left == Some(false) || right == Some(false) { Some(false) } else { left.and(right) }
}

pub fn or(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    not(and(not(left), not(right)))
}

pub fn not(value: Option<bool>) -> Option<bool> {
    value.map(|value| !value)
}

/// The comparisons that C++ and Python share.
pub fn compare<T: Ord>(left: T, operator: &str, right: T) -> Option<bool> {
    Some(match operator {
        "<" => left < right,
        "<=" => left <= right,
        ">" => left > right,
        ">=" => left >= right,
        "==" => left == right,
        "!=" => left != right,
        _ => return None,
    })
}
