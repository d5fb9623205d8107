//! The ops of a host build that are unfinished, or whose kernels or operators did not compile. `attempt.py` leaves the
//! reason in the place of such a library.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use itertools::Itertools;
use opgen_emit::Context;
use opgen_model::Op;

const FAILED: &str = "opgen: did not build:\n";
const MOST_LINES: usize = 40;

/// Each of the `chosen` ops, or of all if none is, with the reason.
pub(crate) fn ops(context: &Context<'_>, site: &Path, chosen: &[String]) -> Vec<(String, String)> {
    let (module, _) = opgen_emit::python_names(context);
    let failed = opgen_emit::host_libraries(context).into_iter().filter_map(|(op, library)| {
        let messages = failure(&site.join(module).join(&library))?;
        let name = library.rsplit('/').next().unwrap_or_default();
        let first = messages.lines().take(MOST_LINES).join("\n");
        Some((op, format!("{name} did not compile for the host:\n{first}")))
    });
    let unfinished = opgen_emit::unfinished(context).into_iter();
    let unfinished =
        unfinished.map(|op| (op, "its entry is unfinished; `opgen check` says where".to_owned()));
    let is_chosen = |op: &Op| chosen.is_empty() || chosen.iter().any(|name| op.schema.is_called(name));
    let all = failed.chain(unfinished).filter(|(op, _)| is_chosen(op));
    all.map(|(op, reason)| (op.schema.name.clone(), reason)).unique_by(|(op, _)| op.clone()).collect()
}

fn failure(library: &Path) -> Option<String> {
    let (mut file, mut start, mut rest) = (File::open(library).ok()?, [0; FAILED.len()], String::new());
    file.read_exact(&mut start).ok().filter(|()| start == FAILED.as_bytes())?;
    file.read_to_string(&mut rest).ok().map(|_| rest)
}
