//! All the generated C++ of the ops of one name, in a file of its own, so that it is compiled only if
//! something calls them.

use std::collections::HashSet;

use opgen_model::Section;

use super::registration::Registered;
use crate::context::Selected;
use crate::output::Build;
use crate::{File, Result, op_plugin};

pub(super) struct Unit<'a> {
    pub name: String,
    pub path: String,
    /// The qualified names of its functions.
    pub defines: Vec<String>,
    /// Official ops are registered apart, and only if they are chosen.
    pub registered: Option<Registered<'a>>,
    /// The file at `path`, and that of the derivatives.
    pub files: Vec<File>,
}

impl<'a> Unit<'a> {
    /// `build` has all of the fork's ops, and `custom` those that can be registered. `dispatched` is
    /// what follows `custom_ops::` in the fork's sources.
    pub fn new(
        build: &Build<'_, 'a>,
        custom: &Build<'_, 'a>,
        name: &'a str,
        ops: &[&Selected<'a>],
        dispatched: &HashSet<&str>,
    ) -> Result<Self> {
        let own = Build { ops: ops.to_vec(), csrc: Vec::new(), guards_all: true, ..*build };
        let functions =
            |namespace: &str, selected: &Selected<'_>| format!("{namespace}::{}", selected.signature.name);
        let adapters = ops
            .iter()
            .filter(|selected| selected.has_adapter())
            .map(|selected| functions("op_api", selected));
        let mut defines: Vec<String> =
            adapters.chain(ops.iter().map(|selected| functions("op_plugin", selected))).collect();
        let (mut code, mut files) = (op_plugin::adapters_and_wrappers(&own)?, Vec::new());

        let ops: Vec<_> =
            ops.iter().copied().filter(|selected| selected.op.section == Section::Custom).collect();
        let registered = (!ops.is_empty()).then(|| Registered::new(custom, name, &ops, dispatched));
        let mut registered = registered.transpose()?;
        if let Some(registered) = &mut registered {
            code.text.push_str(&registered.code);
            defines.push(registered.entry.clone());
            defines.extend(registered.dispatched_by.iter().cloned());
            files.extend(registered.derivatives.take());
        }
        let path = format!("ops/{name}.cpp");
        files.push(File::of_code(&path, code));
        Ok(Self { name: name.to_owned(), path, defines, registered, files })
    }
}
