//! What can still be said of a folder that the checks refuse, so that the change which mends it can
//! be reviewed.

use opgen_syntax::{Diagnostics, Severity, Sources};

use crate::folder::Decoded;
use crate::{Folder, Purpose, Spec, levels, lower};

/// The entries of `op_plugin_functions.yaml`, as far as they can be read.
pub struct Outline {
    /// Only each op's own keys can be trusted. Nothing may be generated from it.
    pub spec: Spec,
    /// The names of ops with an error, some of whose entries `spec` may lack.
    pub faulty: Vec<String>,
}

/// `None` if the list of entries cannot be read, or the settings that say whose ops they are.
pub fn outline(folder: &Folder, purpose: Purpose) -> Option<Outline> {
    let (mut sources, mut report) = (Sources::default(), Diagnostics::default());
    let Decoded { functions, settings, .. } = folder.decode(&mut sources, &mut report);
    let blank = Folder::default().decode(&mut sources, &mut Diagnostics::default());
    let files = Decoded { functions, settings, ..blank };
    let mut entries = lower::Entries::default();
    let spec = lower::spec(&files, purpose, &mut entries, &mut report)?;
    let faulty = levels::apply(None, &entries, report)
        .into_iter()
        .filter(|diagnostic| diagnostic.severity == Severity::Error)
        .filter_map(|diagnostic| diagnostic.op.map(String::from));
    Some(Outline { spec, faulty: faulty.collect() })
}
