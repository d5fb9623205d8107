//! The two JSON files that op-plugin's compatibility test reads, for a fork that keeps none of its own.

use opgen_model::public_api::{self, ALLOWLIST, SCHEMAS};

use crate::context::Selected;
use crate::output::{Build, Output, Shares};
use crate::{File, Owner, Result};

pub(super) const OUTPUT: Output = Output { part: None, files, excerpts };

fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let spec = build.context.spec;
    let file = |path: &str, text| File { owner: Owner::Fork, ..File::bare(path.to_owned(), text) };
    Ok(vec![
        file(ALLOWLIST, public_api::whole_allowlist(spec)),
        file(SCHEMAS, public_api::whole_schemas(spec)),
    ])
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    let (context, op) = (build.context, selected.op);
    let listed = op
        .exposed
        .meets(context.version())
        .then(|| (ALLOWLIST.to_owned(), format!("\"{}\"\n", op.schema.base_name())));
    let recorded = (SCHEMAS.to_owned(), public_api::recorded_signature(op, &context.spec.timeline) + "\n");
    Ok(listed.into_iter().chain([recorded]).collect())
}
