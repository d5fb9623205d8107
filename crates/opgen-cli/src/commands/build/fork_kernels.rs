//! A fork's Ascend C kernels, on their own. All else of a fork is compiled by torch_npu's build.

use std::ffi::OsString;
use std::process::Command;

use opgen_emit::KERNEL_BUILD;
use opgen_model::Soc;

use super::succeed;
use crate::failure::Failure;
use crate::project::Project;
use crate::terminal;

pub fn build(project: &Project, soc: Option<Soc>) -> Result<(), Failure> {
    let source = project.out.join(KERNEL_BUILD);
    if !source.join("add_kernel.cmake").is_file() {
        let message = "torch_npu's own build compiles a fork's ops for an NPU; with --host, opgen builds them to run here";
        return Err(Failure::Trouble(message.to_owned()));
    }
    let (scratch, dist) = (project.out.join("build/opgen-kernels"), project.out.join("dist"));
    let mut destination = OsString::from("-DCMAKE_LIBRARY_OUTPUT_DIRECTORY=");
    destination.push(std::path::absolute(&dist).map_err(|error| Failure::unreadable(&dist, &error))?);
    let socs = format!("-DOPGEN_SOC={}", soc.map_or("", |soc| soc.name));
    let failure = "the kernels were not built; the reason is above";
    succeed(
        Command::new("cmake").arg("-S").arg(&source).arg("-B").arg(&scratch).arg(destination).arg(socs),
        failure,
    )?;
    succeed(Command::new("cmake").arg("--build").arg(&scratch).arg("--parallel"), failure)?;
    terminal::say(&format!("built the kernels in {}; they belong beside libtorch_npu.so", dist.display()));
    Ok(())
}
