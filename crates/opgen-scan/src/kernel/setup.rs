//! What a kernel says about how it is started: the cores that it runs on, and where CANN's workspace is.

use opgen_syntax::Text;

use super::Expanded;
use crate::cpp::tokens::{after_angles, after_group};

/// Each text is one token, at the place where it is spelt. That may be in a macro's definition.
#[derive(Debug)]
pub struct Setup {
    /// The attribute that names its type, or else the argument of its `KERNEL_TASK_TYPE_DEFAULT`.
    pub types: Vec<Text>,
    /// The last word of its return type.
    pub returns: Text,
    /// The brace that opens its body.
    pub brace: Text,
    /// The last word of what its body gives to `SetSysWorkspace`.
    pub sets_workspace: Option<String>,
    /// The last word of what its body gives to `GetUserWorkspace`.
    pub asks_workspace: Option<String>,
}

const TYPE_ATTRIBUTES: [&str; 6] = ["__vector__", "__cube__", "__mix__", "aiv", "aic", "core_ratio"];

/// `before` is all that stands before the kernel's name, and `body` has its braces.
pub(super) fn read(source: &Expanded, before: &[&str], body: &[&str]) -> Option<Setup> {
    let spelt = |token: &&str| source.placed(token, &[token]);
    let argument = |function: &str| {
        let open = body.windows(2).position(|pair| pair == [function, "("])? + 1;
        body[open..after_group(body, open)].iter().rfind(|token| **token != ")")
    };
    let attributes = before.iter().filter(|word| TYPE_ATTRIBUTES.contains(word));
    Some(Setup {
        types: attributes.chain(argument("KERNEL_TASK_TYPE_DEFAULT")).map(spelt).collect(),
        returns: spelt(before.iter().rfind(|word| **word == "void").or(before.last())?),
        brace: spelt(body.first()?),
        sets_workspace: argument("SetSysWorkspace").map(|word| (*word).to_owned()),
        asks_workspace: argument("GetUserWorkspace").map(|word| (*word).to_owned()),
    })
}

/// Whether blocks wait for each other through the hardware. A `SyncAll` with arguments polls memory instead.
pub(super) fn has_hardware_barrier(tokens: &[&str]) -> bool {
    (0..tokens.len()).any(|index| match tokens[index..] {
        ["CrossCoreSetFlag", ..] | ["SyncAll", "(", ")", ..] => true,
        ["SyncAll", "<", ..] => {
            after_angles(tokens, index + 1).is_some_and(|end| tokens[end..].starts_with(&["(", ")"]))
        }
        _ => false,
    })
}
