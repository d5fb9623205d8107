//! The headers that declare each op's function in each backend's namespace.

use opgen_model::Backend;
use rayon::prelude::*;
use serde::Serialize;

use super::{Generator, Selected};
use crate::cpp::Signature;
use crate::fold::{Language, fold};
use crate::{File, Result};

pub(super) struct Header {
    pub path: &'static str,
    namespace: &'static str,
    /// The backend whose ops it declares; `None` for all ops.
    only: Option<Backend>,
    /// Whether it declares each op's ordinary function, and its sparse one.
    dense: bool,
    sparse: bool,
}

pub(super) const HEADERS: [Header; 5] = [
    Header { path: "op_plugin/OpInterface.h", namespace: "op_plugin", only: None, dense: true, sparse: true },
    Header {
        path: "op_plugin/OpApiInterface.h",
        namespace: "op_api",
        only: None,
        dense: true,
        sparse: false,
    },
    Header {
        path: "op_plugin/AclOpsInterface.h",
        namespace: "acl_op",
        only: None,
        dense: true,
        sparse: false,
    },
    Header {
        path: "op_plugin/SparseOpsInterface.h",
        namespace: "sparse",
        only: Some(Backend::Sparse),
        dense: false,
        sparse: true,
    },
    Header {
        path: "op_plugin/DvmOpsInterface.h",
        namespace: "lazy_fusion",
        only: Some(Backend::Dvm),
        dense: true,
        sparse: false,
    },
];

#[derive(Serialize)]
struct View<'a> {
    namespace: &'a str,
    guard: String,
    /// Each ends in a line break.
    declarations: String,
}

pub(super) fn files(generator: &Generator<'_>, ops: &[Selected<'_>]) -> Result<Vec<File>> {
    // Three headers declare every op, so each declaration is laid out once.
    let declare = |each: &&Selected<'_>| {
        let sparse = generator.runs_on(each.op, Backend::Sparse).then(|| declaration(each, "_sparse"));
        (declaration(each, ""), sparse)
    };
    let ops = generator.with_interface(ops);
    let texts: Vec<(String, Option<String>)> = ops.par_iter().map(declare).collect();
    let file = |header: &Header| {
        let mut declarations = Vec::with_capacity(texts.len());
        for (each, (dense, sparse)) in ops.iter().zip(&texts) {
            if header.only.is_none_or(|backend| generator.runs_on(each.op, backend)) {
                declarations.extend(header.dense.then_some(dense.as_str()));
                declarations.extend(sparse.as_deref().filter(|_| header.sparse));
            }
        }
        let guard = format!("OP_PLUGIN_{}_INTERFACE_H", header.namespace.to_uppercase());
        let view = View { namespace: header.namespace, guard, declarations: declarations.concat() };
        Ok(File::new(header.path, &generator.templates.render("op-plugin/interface.h.j2", &view)?))
    };
    let headers =
        HEADERS.par_iter().filter(|header| header.only != Some(Backend::Dvm) || generator.features.dvm);
    headers.map(file).collect::<Vec<_>>().into_iter().collect()
}

pub(super) fn declaration(Selected { signature, .. }: &Selected<'_>, suffix: &str) -> String {
    let Signature { returns, name, parameters_with_defaults, .. } = signature;
    let parts = ["OP_PLUGIN_HIDDEN ", returns, " ", name, suffix, "(", parameters_with_defaults, ");"];
    fold(&parts.concat(), Language::Cpp)
}
