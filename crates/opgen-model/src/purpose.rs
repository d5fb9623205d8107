//! What a caller asks of a folder, over its settings.

use crate::{TargetKind, Version};

/// What a folder is read for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Purpose {
    /// One listed torch version, in place of all of them.
    pub only: Option<Version>,
    /// A target, in place of the setting.
    pub target: Option<TargetKind>,
    /// The ops are built outside any fork, whatever the target, so they have none of its helpers.
    pub standalone: bool,
}
