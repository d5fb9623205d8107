//! YAML as a tree with spans. Scalars stay text, so that `2.10` and `y` mean what was written;
//! aliases and merge keys are already resolved.

mod explain;
mod layout;
mod read;
mod write;

use std::sync::Arc;

pub use read::{read, read_text};
pub use write::{scalar, write_entry};

use crate::{Span, Text};

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    /// A `plain` scalar had no quotes, so other readers may take it for a number, a boolean or null.
    Scalar {
        text: Text,
        plain: bool,
    },
    List(Arc<[Node]>),
    Map(Arc<[(Text, Node)]>),
}

impl Node {
    pub fn is_null(&self) -> bool {
        matches!(&self.value, Value::Scalar { text, plain: true } if matches!(&**text, "" | "~" | "null" | "Null" | "NULL"))
    }

    pub fn as_text(&self) -> Option<&Text> {
        match &self.value {
            Value::Scalar { text, .. } if !self.is_null() => Some(text),
            _ => None,
        }
    }

    /// The boolean that PyYAML, and so torch_npu's build, would read here.
    pub fn as_bool(&self) -> Option<bool> {
        match &self.value {
            Value::Scalar { text, plain: true } => boolean(text),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&[(Text, Node)]> {
        match &self.value {
            Value::Map(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        self.as_map()?.iter().find(|(name, _)| name.as_str() == key).map(|(_, value)| value)
    }

    /// Describes the node for a message such as "expected a list, found ...".
    pub fn describe(&self) -> String {
        match &self.value {
            _ if self.is_null() => "nothing".to_owned(),
            Value::Scalar { text, .. } if text.len() <= 40 && !text.contains('\n') => format!("`{text}`"),
            Value::Scalar { .. } => "text".to_owned(),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a mapping".to_owned(),
        }
    }
}

fn boolean(plain: &str) -> Option<bool> {
    match plain {
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => Some(true),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => Some(false),
        _ => None,
    }
}
