//! Reads what it can of a folder that has errors, so that the change which mends it can be reviewed.

use opgen_syntax::{Diagnostics, Sources};

use crate::folder::Decoded;
use crate::load::{analyze, faulty_ops};
use crate::lower::KernelSources;
use crate::places::Places;
use crate::{Folder, Model, Purpose};

/// The entries of `op_plugin_functions.yaml`, as far as they can be read.
pub struct Outline {
    /// Unlike the model that `load` gives, it keeps ops with errors. Only each op's own keys can be trusted.
    pub spec: Model,
    /// The names of ops with an error, some of whose entries `spec` may lack.
    pub faulty: Vec<String>,
}

/// Returns `None` if the entries cannot be read, or the settings that give their target and namespace.
pub fn outline(folder: &Folder, purpose: Purpose) -> Option<Outline> {
    let (mut sources, mut report) = (Sources::default(), Diagnostics::default());
    let Decoded { functions, settings, may_join_torch_npu, .. } = folder.decode(&mut sources, &mut report);
    let blank = Folder::default().decode(&mut sources, &mut Diagnostics::default());
    let files = Decoded { functions, settings, may_join_torch_npu, ..blank };
    let draft = analyze(&files, &KernelSources::default(), purpose, &mut report);
    let is_read =
        files.functions.lost.is_nothing() && files.settings.lost.is_nothing() && !draft.has_guessed_versions;
    let spec = draft.into_model();
    let is_named = spec.target.is_fork() || spec.settings.namespace.is_some();
    (is_read && is_named).then(|| Outline { spec, faulty: faulty_ops(&Places::of(&files).attribute(report)) })
}
