//! What the builder is told: which file may define each function, how each op is registered, and which
//! ops are wanted.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use opgen_model::Version;
use opgen_scan::cpp;
use rayon::prelude::*;
use serde_json::json;

use super::unit::Unit;
use crate::context::Context;
use crate::embedded::runtime_folder;
use crate::file::File;
use crate::output::{HOST_PACKAGE, Layout};

/// A hand-written C++ source.
pub struct ForkSource {
    /// The path from the checkout's root, with `/` as its separator.
    pub path: String,
    pub text: String,
}

/// The names that follow `custom_ops::`.
pub(super) fn dispatched_in(sources: &[ForkSource]) -> HashSet<&str> {
    let after = sources.iter().flat_map(|source| source.text.split("custom_ops::").skip(1));
    after
        .filter_map(|rest| rest.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next())
        .collect()
}

pub(super) fn file(
    context: &Context<'_>,
    chosen: &BTreeSet<String>,
    units: &[Unit<'_>],
    sources: &[ForkSource],
) -> File {
    let own = runtime_folder("emulator/torch_npu").into_iter().filter(|(name, _)| name.ends_with(".cpp"));
    let shared = ["aclnn", "backward", "npu_dtypes", "npu_errors", "npu_machine"]
        .map(|name| format!("op_plugin/opgen/{name}.cpp"));
    let runtime = own.map(|(name, _)| format!("fork/{name}")).chain(shared);
    let ops = units.iter().filter_map(|unit| Some((&unit.name, unit.registered.as_ref()?)));
    let name = |torch: &Version| format!("V{}R{}", torch.major, torch.minor);
    let plan = json!({
        "package": HOST_PACKAGE,
        "namespace": Layout::StandIn.namespace(),
        "version": name(&context.torch),
        "listed_versions": context.spec.timeline.versions().iter().map(name).collect::<Vec<_>>(),
        "metas": "op_plugin/python/meta",
        "chosen": chosen,
        "ops": ops.collect::<BTreeMap<_, _>>(),
        "runtime": runtime.collect::<Vec<_>>(),
        "units": units.iter().map(|unit| (&unit.path, &unit.defines)).collect::<Vec<_>>(),
        "hand_written": sources.par_iter().map(|source| (&source.path, defined_in(&source.text))).collect::<Vec<_>>(),
    });
    File::bare("plan.json".to_owned(), format!("{plan}\n"))
}

fn defined_in(text: &str) -> BTreeSet<String> {
    let qualified = |function: cpp::Function<'_>| match function.scope.as_str() {
        "" => function.name.to_owned(),
        scope => format!("{scope}::{}", function.name),
    };
    cpp::defined(text).into_iter().map(qualified).collect()
}
