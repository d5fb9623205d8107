//! A fork's Ascend C kernels and CANN operators, on their own. All else of a fork is compiled by
//! torch_npu's build.

use std::ffi::{OsStr, OsString};
use std::process::{Command, Stdio};

use opgen_emit::{KERNEL_BUILD, OPERATOR_BUILD};
use opgen_model::Soc;
use opgen_project::{Error, Project, Result};

use crate::turn::Turn;

/// Each CMake project, what it builds, and what to do with that.
const PROJECTS: [(&str, &str, &str); 2] = [
    (KERNEL_BUILD, "kernels", "they belong beside libtorch_npu.so"),
    (OPERATOR_BUILD, "operators", "run a .run file to install it into CANN"),
];

pub fn build(project: &Project, soc: Option<Soc>, turn: &Turn) -> Result<()> {
    let present: Vec<_> = PROJECTS
        .iter()
        .filter(|(folder, ..)| project.out.join(folder).join("CMakeLists.txt").is_file())
        .collect();
    if present.is_empty() {
        let message = "torch_npu's own build compiles a fork's ops for an NPU; with --host, opgen builds them to run here";
        return Err(Error::CannotRun(message.to_owned()));
    }
    let dist = project.out.join("dist");
    let mut destination = OsString::from("-DCMAKE_LIBRARY_OUTPUT_DIRECTORY=");
    destination.push(std::path::absolute(&dist).map_err(|error| Error::unreadable(&dist, &error))?);
    let socs = format!("-DOPGEN_SOC={}", soc.map_or("", |soc| soc.name));
    for (folder, what, advice) in present {
        let (source, scratch) = (project.out.join(folder), project.out.join(format!("build/opgen-{what}")));
        let failure = format!("the {what} were not built; the reason is above");
        let cmake = |arguments: &[&OsStr]| {
            turn.run(Command::new("cmake").args(arguments).stdout(Stdio::inherit()), &failure)
        };
        cmake(&[
            "-S".as_ref(),
            source.as_ref(),
            "-B".as_ref(),
            scratch.as_ref(),
            &destination,
            socs.as_ref(),
        ])?;
        cmake(&["--build".as_ref(), scratch.as_ref(), "--parallel".as_ref()])?;
        log::info!("built the {what} in {}; {advice}", dist.display());
    }
    Ok(())
}
