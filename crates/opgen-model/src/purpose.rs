//! What a caller asks of a folder, over its settings.

use crate::{TargetKind, Version};

/// What a folder is read for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Purpose {
    /// It narrows the run to one listed torch version.
    pub only: Option<Version>,
    /// It overrides the `target` setting.
    pub target: Option<TargetKind>,
    /// The ops are built outside any fork, whatever the target, so they have none of its helpers.
    pub standalone: bool,
}
