//! The headers that declare each op's function in each backend's namespace.

use foldhash::HashSet;
use opgen_model::Backend;
use rayon::prelude::*;
use serde::Serialize;

use crate::context::Selected;
use crate::cpp::Signature;
use crate::fold::{Language, fold};
use crate::output::{Build, Output, Shares};
use crate::{File, Result};

pub(super) const OUTPUT: Output = Output { part: Some("declaration"), files, excerpts };

pub(super) struct Header {
    pub path: &'static str,
    namespace: &'static str,
    /// The header declares only this backend's ops. With `None` it declares all ops.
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
    /// Each declaration ends in a line break.
    declarations: String,
}

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let Build { context, .. } = build;
    // Three headers declare every op, so each declaration is laid out once.
    let declare = |selected: &&Selected<'_>| {
        let sparse = context.runs_on(selected.op, Backend::Sparse).then(|| declaration(selected, "_sparse"));
        (declaration(selected, ""), sparse)
    };
    let ops = with_functions(build);
    let texts: Vec<(String, Option<String>)> = ops.par_iter().map(declare).collect();
    let file = |header: &Header| {
        let mut declarations = Vec::with_capacity(texts.len());
        for (selected, (dense, sparse)) in ops.iter().zip(&texts) {
            if header.only.is_none_or(|backend| context.runs_on(selected.op, backend)) {
                declarations.extend(header.dense.then_some(dense.as_str()));
                declarations.extend(sparse.as_deref().filter(|_| header.sparse));
            }
        }
        let guard = format!("OP_PLUGIN_{}_INTERFACE_H", header.namespace.to_uppercase());
        let view = View { namespace: header.namespace, guard, declarations: declarations.concat() };
        Ok(File::new(header.path, &context.templates.render("op-plugin/interface.h.j2", &view)?))
    };
    let headers =
        HEADERS.par_iter().filter(|header| header.only != Some(Backend::Dvm) || context.features.dvm);
    headers.map(file).collect::<Vec<_>>().into_iter().collect()
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    let (context, op) = (build.context, selected.op);
    let is_dense = context.runs_on(op, Backend::OpApi) || context.runs_on(op, Backend::AclOp);
    let share = (HEADERS[0].path.to_owned(), declaration(selected, if is_dense { "" } else { "_sparse" }));
    Ok(context.authorship().has_interface(op).then_some(share).into_iter().collect())
}

fn declaration(Selected { signature, .. }: &Selected<'_>, suffix: &str) -> String {
    let Signature { returns, name, parameters_with_defaults, .. } = signature;
    let parts = ["OP_PLUGIN_HIDDEN ", returns, " ", name, suffix, "(", parameters_with_defaults, ");"];
    fold(&parts.concat(), Language::Cpp)
}

/// The ops that have C++ functions. Overloads that differ only where C++ does not, as `int` and
/// `SymInt` may, share one.
pub(super) fn with_functions<'s, 'a>(build: &Build<'s, 'a>) -> Vec<&'s Selected<'a>> {
    let (authorship, mut seen) = (build.context.authorship(), HashSet::default());
    let mut ops = build.ops.clone();
    ops.retain(|&Selected { op, signature, .. }| {
        authorship.has_interface(op) && seen.insert((&signature.name, &signature.types))
    });
    ops
}
