//! The workspace of a kernel that a binding starts by `ACLRT_LAUNCH_KERNEL`. CANN's CMake splits it in a wrapper if
//! `HAVE_WORKSPACE` is defined. bisheng alone writes no such wrapper, so the build's copy of the kernel does it.

use opgen_scan::kernel::Kernel;
use opgen_syntax::{Code, Diagnostic, Diagnostics};

use crate::{Amendment, Compilation};

const ASKS: [&str; 2] = ["GetUserWorkspace", "GetSysWorkSpacePtr"];
const SETS: [&str; 3] = ["SetSysWorkspace", "SetSysWorkspaceForce", "__kfc_workspace__"];

pub(super) fn split(
    compilation: &Compilation,
    kernel: &Kernel,
    report: &mut Diagnostics,
) -> Option<Amendment> {
    let defines = |name| compilation.options.defines.iter().any(|define| define.name == name);
    if !defines("HAVE_WORKSPACE") {
        report.extend(never_set(compilation, kernel));
        return None;
    }
    // The workspace is the last parameter, or the one before the tiling.
    let parameter = kernel.parameters.iter().nth_back(usize::from(defines("HAVE_TILING")))?.name.as_ref()?;
    let text = format!(
        "{{ AscendC::SetSysWorkspaceForce({parameter}); {parameter} = AscendC::GetUserWorkspace({parameter});"
    );
    compilation.amendment(&kernel.setup.brace, text).or_else(|| {
        let message = format!("opgen finds no place in `{}` to split its workspace", kernel.name);
        report.fail(Diagnostic::new(Code::KernelSource, kernel.span, message))
    })
}

/// Such a kernel often returns at once, and leaves its outputs unwritten.
fn never_set(compilation: &Compilation, kernel: &Kernel) -> Option<Diagnostic> {
    let mut names = kernel.parameters.iter().rev().take(2).map(|it| it.name.as_deref().unwrap_or_default());
    let from_end = names.position(|name| name.to_lowercase().contains("workspace"))?;
    let is_set = compilation.files.iter().any(|file| file.code.names_any(&SETS));
    (compilation.files[0].code.names_any(&ASKS) && !is_set).then(|| {
        let message = format!("`{}` asks for CANN's workspace, and nothing sets that", kernel.name);
        let macros = ["HAVE_WORKSPACE", "HAVE_TILING"][..=from_end].join(", ");
        Diagnostic::new(Code::KernelSource, kernel.span, message)
            .help(format!("give its source `defines: [{macros}]`, as the package's CMake does"))
    })
}
