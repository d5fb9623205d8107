//! The header behind opgen's own expressions and keys, with the spec's rules.

use serde::Serialize;

use crate::cpp::{Need, Needs};
use crate::fold::{Language, fold};
use crate::output::{Build, Layout};
use crate::{File, Result, cpp};

#[derive(Serialize)]
struct View {
    rules: Vec<String>,
}

/// Renders the header. It includes only the headers that `code` needs, since each takes seconds to compile.
pub(crate) fn header(build: &Build<'_, '_>, path: &str, code: &[File]) -> Result<File> {
    let (rules, in_fork) = (&build.context.spec.rules, matches!(build.layout, Layout::Fork));
    let mut needs = Needs::default();
    code.iter().for_each(|file| needs.merge(&file.needs));
    rules.iter().for_each(|rule| needs.add_term(&rule.body));
    let headers = Needs::including([
        ("cpu_tensors.h", needs.has(Need::CpuTensors)),
        ("fork_calls.h", !matches!(build.layout, Layout::Package(_))),
        (if in_fork { "fork_npu.h" } else { "npu.h" }, needs.has(Need::Npu)),
        ("letters.h", needs.has(Need::Letters)),
        ("random.h", needs.has(Need::Random)),
        ("resources.h", needs.has(Need::Resources)),
        ("shape_functions.h", true),
        (if in_fork { "fork_npu.h" } else { "transposed.h" }, needs.has(Need::Transposed)),
    ]);
    let rules = rules.iter().map(|rule| fold(&cpp::rule(rule), Language::Cpp)).collect();
    Ok(File::of_code(path, build.context.templates.code("common/shapes.h.j2", &View { rules }, headers)?))
}
