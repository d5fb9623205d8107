//! The ops of a package that is already built, and has no specs.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use opgen_build::Python;
use opgen_model::Soc;
use opgen_project::source::Disk;
use opgen_project::trace::Machine;
use opgen_project::{Error, Report, Result};
use serde_json::json;

use super::tracer::{Ops, Tracer};
use super::{Run, Trace};

#[derive(Args)]
#[group(skip)]
#[command(group(
    ArgGroup::new("package")
        .args(["library", "import"])
        .multiple(true)
        .requires("what_to_call")
        .conflicts_with_all(["specs", "installed", "compare", "out", "torch", "target", "flavor"])
))]
pub struct Package {
    /// Trace the ops of this built library, with no specs; repeat it to load several, in order
    #[arg(long, value_name = "FILE")]
    library: Vec<PathBuf>,
    /// Trace the ops that importing this Python module registers, after any --library
    #[arg(long, value_name = "MODULE")]
    import: Vec<String>,
    /// The namespace of those ops, as in torch.ops.NS
    #[arg(long, value_name = "NS", requires = "package")]
    namespace: Option<String>,
}

impl Package {
    pub(super) fn is_given(&self) -> bool {
        !self.library.is_empty() || !self.import.is_empty()
    }
}

impl Trace {
    pub(super) fn of_package(&self) -> Result<(Run, Report)> {
        let Package { library, import, namespace } = &self.package;
        if let Some(path) = library.iter().find(|path| !path.is_file()) {
            return Err(Error::CannotRun(format!("--library names {}, which is not a file", path.display())));
        }
        let mut report = Report::default();
        let listed = self.listed_calls(&mut report)?;
        let python = Python::find(self.python.as_deref())?;
        let tracer = Tracer::new(&python, self.timeout)?;
        let libraries: Vec<_> = library.iter().map(|path| path.to_string_lossy()).collect();
        let contents =
            json!({ "libraries": libraries, "modules": import, "folder": "", "compiler": python.compiler });
        let ops = Ops::of_package(&contents, namespace.as_deref().unwrap_or_default());
        let registry =
            tracer.registry(&ops, &Machine::new(self.soc.unwrap_or(Soc::DEFAULT), self.cann.as_deref()))?;
        registry.require(namespace.as_deref())?;

        let schemas: Vec<_> = registry.ops.iter().map(|op| (op.name.clone(), op.schema.clone())).collect();
        let obstacle = |name: &str| {
            let is_elsewhere = registry.ops.iter().any(|op| op.name == name && !op.runs_on_npu);
            is_elsewhere.then(|| "the op has no adapter for the NPU".to_owned())
        };
        let calls = self.calls_of_built(&tracer, &ops, &schemas, listed.as_deref(), obstacle, &mut report)?;
        let (places, orphans) = registry.locate(&Disk, &mut report.sources);
        report.diagnostics.extend(orphans);
        Ok((Run { calls, uncalled: Vec::new(), places }, report))
    }
}
