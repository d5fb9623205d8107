//! Finds where code that opgen does not write has drifted from the specs: a fork's Meta functions,
//! docstrings, JSON lists and C++ bodies, API pages, torch's own ops and CANN's aclnn headers. A check stays
//! silent where it cannot tell, since a report that may be false is soon ignored with all the others.

mod aclnn;
mod bodies;
mod condition;
mod defaults;
mod docs;
mod lists;
mod meta;
mod official;
mod ops;
mod python;

use opgen_model::{Authorship, Target};
use opgen_syntax::{Diagnostic, Diagnostics, FileId, Sources};

pub use aclnn::{Coverage, Kernels, check_kernels};
pub use bodies::bodies_of;
pub use docs::pages::functions_in as functions_in_page;
pub use lists::List;
pub use official::{TorchOp, TorchOps};
use ops::Ops;

/// The hand-written files of a checkout. What a checkout has no file for is not checked.
#[derive(Debug, Default)]
pub struct Fork {
    /// A package may have these too.
    pub pages: Vec<FileId>,
    pub metas: Vec<FileId>,
    pub docs: Option<FileId>,
    pub allowlist: Option<List>,
    pub schemas: Option<List>,
    pub cpp: Vec<FileId>,
}

/// Checks every version of the spec at once. Nothing is said of an op that has an error in the specs.
/// `allow` and `deny` are the caller's to apply.
pub fn check(
    authorship: Authorship<'_>,
    fork: &Fork,
    torch: Option<&TorchOps>,
    sources: &Sources,
) -> Vec<Diagnostic> {
    let ops = Ops::new(authorship);
    let (bodies, (mut report, kept_strides)) = rayon::join(
        || bodies::read(&fork.cpp, ops.timeline, sources),
        || {
            let mut report = Diagnostics::default();
            let allowlist = fork
                .allowlist
                .and_then(|file| lists::Allowlist::read(file, ops.timeline, sources, &mut report));
            allowlist.iter().for_each(|allowlist| allowlist.check(&ops, &mut report));
            fork.schemas.into_iter().for_each(|file| lists::check_schemas(&ops, file, sources, &mut report));
            fork.docs.into_iter().for_each(|file| docs::docstrings::check(&ops, file, sources, &mut report));
            let module = match &authorship.spec.target {
                Target::Fork => "torch_npu",
                Target::Package(package) => &package.name,
            };
            report
                .extend(fork.pages.iter().flat_map(|&file| docs::pages::check(&ops, module, file, sources)));
            let kept_strides = meta::check(&ops, &fork.metas, allowlist.as_ref(), sources, &mut report);
            (report, kept_strides)
        },
    );
    if !fork.cpp.is_empty() {
        report.extend(bodies::check(&ops, &bodies));
    }
    report.extend(torch.into_iter().flat_map(|torch| official::check(authorship.spec, torch, &bodies)));
    report.extend(kept_strides.iter().filter_map(|kept| kept.against_adapter(&ops, &bodies, sources)));
    let mut found = report.into_sorted();
    found.retain(|found| !found.op.as_ref().is_some_and(|op| authorship.spec.may_lack(op)));
    found
}

/// The place of a slice of a file's text.
fn span_of(sources: &Sources, file: FileId, slice: &str) -> opgen_syntax::Span {
    opgen_syntax::Span::new(file, opgen_scan::range_in(sources.text(file), slice))
}
