//! `opgen adopt`.

use std::path::{Path, PathBuf};

use clap::Args;
use opgen_model::Target;
use opgen_project::Result;
use opgen_project::adopt::{self, Adoption, Edits};
use opgen_project::output::Mode;
use opgen_project::source::Disk;
use opgen_syntax::plural;

use crate::args::environment;
use crate::terminal;

#[derive(Args)]
pub struct Adopt {
    /// The root of the checkout, which holds gencode.sh; or of a project that holds npu_custom.yaml
    pub fork: PathBuf,
    /// Write nothing; print the edits as a diff
    #[arg(long)]
    pub dry_run: bool,
    /// Also add hooks that keep torch_npu's rebuilds small, in builds that set OPGEN_FAST_REBUILD=1
    #[arg(long)]
    pub fast_rebuild: bool,
    /// Take those hooks out again, and change nothing else
    #[arg(long, conflicts_with = "fast_rebuild")]
    pub undo_fast_rebuild: bool,
}

const FAST_REBUILD: &str = "\
Fast rebuilds are off until you turn them on, so a release build is as it was. In the shell that you develop in:
  export OPGEN_FAST_REBUILD=1 BUILD_WITHOUT_SHA=1
The first build after that compiles everything. So does each of these:
  - a commit to torch_npu without BUILD_WITHOUT_SHA, since the git SHA is in every compile command;
  - running CMake with OPGEN_FAST_REBUILD changed or unset;
  - op-plugin's ci/build.sh, which copies the tree afresh (build in torch_npu's checkout);
  - adding a source, if the build uses make and not ninja;
  - editing a header that most sources include, such as KernelNpuOutputSize.h.
`opgen adopt --undo-fast-rebuild` takes the hooks out.";

const OUTSIDE_TORCH_NPU: &str = "\
note: this fork is not the third_party/op-plugin of a torch_npu checkout, so torch_npu's generators will still
run in full. Run this command on that folder too, and it adds a hook to torch_npu's generate_code.sh.";

pub fn run(arguments: &Adopt) -> Result<()> {
    let root = &arguments.fork;
    let mode = if arguments.dry_run { Mode::Check } else { Mode::Write };
    if arguments.undo_fast_rebuild {
        return undo_fast_rebuild(root, mode);
    }
    let Adoption { project, specs, fork, torch_npu } =
        adopt::plan(&Disk, root, environment(), mode, arguments.fast_rebuild)?;
    let is_in_torch_npu = torch_npu.is_some();
    let paths = make([fork].into_iter().chain(torch_npu), root, mode)?;

    let fork = match &project.spec.target {
        Target::Fork => format!("{} (flavor {})", root.display(), project.flavor_name()),
        Target::Package(package) => format!("{} (package {})", root.display(), package.name),
    };
    let files = plural(paths.len(), "file");
    terminal::say(&match (paths.is_empty(), arguments.dry_run) {
        (true, _) => format!("{fork} is already adopted"),
        (false, true) => format!("adopting {fork} would change {files}; nothing was written"),
        (false, false) => format!(
            "adopted {fork}. Review and commit {files}:\n  {}\n`opgen check {}` shows where hand-written code \
             has drifted from the specs",
            paths.join("\n  "),
            specs.display()
        ),
    });
    if arguments.fast_rebuild {
        terminal::say(&format!("\n{FAST_REBUILD}"));
        if !is_in_torch_npu {
            terminal::say(&format!("\n{OUTSIDE_TORCH_NPU}"));
        }
    }
    Ok(())
}

fn undo_fast_rebuild(root: &Path, mode: Mode) -> Result<()> {
    let paths = make(adopt::plan_undoing_fast_rebuild(&Disk, root, mode)?, root, mode)?;
    let files = plural(paths.len(), "file");
    terminal::say(&match (paths.is_empty(), mode) {
        (true, _) => format!("{} has no hooks for a fast rebuild", root.display()),
        (false, Mode::Check) => format!("taking the hooks out would change {files}; nothing was written"),
        (false, Mode::Write) => format!("took the hooks out of {files}:\n  {}", paths.join("\n  ")),
    });
    Ok(())
}

/// Makes the edits, or prints them, and returns the files that change. Files of the `fork` are named by their paths
/// within it.
fn make(checkouts: impl IntoIterator<Item = Edits>, fork: &Path, mode: Mode) -> Result<Vec<String>> {
    let mut changed = Vec::new();
    for Edits { root, paths, plan } in checkouts {
        if mode == Mode::Check {
            terminal::print(&plan.diff())?;
        }
        plan.apply()?;
        let base = if root == fork { Path::new("") } else { &root };
        changed.extend(paths.iter().map(|path| base.join(path).display().to_string()));
    }
    Ok(changed)
}
