//! An adapter as its template reads it: steps, in the order in which they run.

use serde::Serialize;

#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(super) enum Step<'a> {
    Statement {
        text: String,
    },
    /// Steps in braces. `head` is the line that opens them, and may close the block before.
    Block {
        head: String,
        steps: Vec<Step<'a>>,
        closes: bool,
    },
    /// Falls back to `acl_op` if CANN lacks this kernel.
    RequireKernel {
        kernel: &'a str,
    },
    DeviceCopy(DeviceCopy<'a>),
    NameGroup(NameGroup),
    /// `target` is what the new tensor is assigned to.
    Allocate {
        target: String,
        size: String,
        dtype: String,
        format: Option<String>,
    },
    Resize {
        name: &'a str,
        size: String,
        dtype: String,
    },
    /// `call` is an aclnn kernel and its arguments.
    Launch {
        call: String,
        checks_formats: bool,
    },
    /// The indented lines that launch an Ascend C kernel.
    KernelLaunch {
        text: String,
    },
    Return {
        value: Option<String>,
    },
}

#[derive(Clone, Serialize)]
pub(super) struct DeviceCopy<'a> {
    pub tensor: &'a str,
    pub copy: String,
    pub scalar: String,
    pub device: String,
}

/// The dimension names that several tensors have between them.
#[derive(Clone, Serialize)]
pub(super) struct NameGroup {
    pub list: String,
    pub tensors: String,
    pub names: String,
}

impl<'a> Step<'a> {
    pub fn statement(text: impl Into<String>) -> Self {
        Self::Statement { text: text.into() }
    }

    pub fn statements(texts: &[String]) -> impl Iterator<Item = Self> {
        texts.iter().map(Self::statement)
    }

    pub fn block(head: String, steps: Vec<Self>) -> Self {
        Self::Block { head, steps, closes: true }
    }

    /// The steps of the first branch whose condition holds. Only the last may have none.
    pub fn choice(branches: Vec<(Option<String>, Vec<Self>)>) -> Vec<Self> {
        let (count, mut chain) = (branches.len(), Vec::new());
        for (position, (condition, steps)) in branches.into_iter().enumerate() {
            let head = match (position, condition) {
                (0, None) => return steps,
                (0, Some(condition)) => format!("if ({condition}) {{"),
                (_, Some(condition)) => format!("}} else if ({condition}) {{"),
                (_, None) => "} else {".to_owned(),
            };
            chain.push(Self::Block { head, steps, closes: position + 1 == count });
        }
        chain
    }
}
