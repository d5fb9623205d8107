//! Ascend C kernels, for both targets: a launcher for each source, and the build that compiles the
//! two into a library which the adapter loads.

pub(crate) mod launcher;

use std::collections::BTreeMap;

use opgen_model::{KERNELS, KernelLaunch, Soc};
use serde::Serialize;

use crate::context::{Context, Selected};
use crate::embedded::runtime_file;
use crate::output::{Build, Output, Shares};
use crate::{File, Result, cmake, cpp};

pub(crate) const OUTPUT: Output = Output { part: Some("kernel launcher"), files, excerpts };

#[derive(Serialize)]
struct BuildView {
    socs: Vec<&'static str>,
    archs: Vec<(&'static str, u16)>,
    kernels: Vec<Library>,
}

#[derive(Serialize)]
struct Library {
    stem: String,
    /// None, if some op of it runs on every SoC.
    socs: Vec<&'static str>,
    /// CMake's quoted arguments.
    files: Vec<String>,
}

#[derive(Serialize)]
struct LaunchersView {
    source: String,
    launchers: Vec<String>,
}

fn launcher_path(root: &str, launch: &KernelLaunch) -> String {
    format!("{root}/{KERNELS}/launchers/{}.asc", launch.source().stem())
}

/// None, if no op has a kernel.
fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let Build { context, ops, .. } = build;
    let root = build.layout.root();
    let mut by_source: BTreeMap<String, Vec<(&Selected<'_>, &KernelLaunch)>> = BTreeMap::new();
    for (selected, launch) in ops.iter().filter_map(|selected| Some((*selected, selected.kernel()?))) {
        by_source.entry(launch.source().stem()).or_default().push((selected, launch));
    }
    if by_source.is_empty() {
        return Ok(Vec::new());
    }
    let in_kernels = |name: &str, text: &str| File::new(format!("{root}/{KERNELS}/{name}"), text);
    let mut files = Vec::new();
    let (mut copies, mut kernels) = (BTreeMap::new(), Vec::new());
    for (stem, ops) in by_source {
        // The ops of one source share its files.
        let launch = ops[0].1;
        let view = LaunchersView {
            source: cpp::string(&format!("../sources/{}", launch.source().path)),
            launchers: ops
                .iter()
                .map(|(selected, own)| launcher::render(context, selected, own))
                .collect::<Result<_>>()?,
        };
        files.push(File::new(
            launcher_path(root, launch),
            &context.templates.render("kernel/launchers.asc.j2", &view)?,
        ));
        copies.extend(launch.files.iter().map(|file| (&file.path, &file.bytes)));
        let is_narrow = ops.iter().all(|(selected, _)| !selected.op.socs.is_empty());
        kernels.push(Library {
            stem,
            socs: among(|soc| is_narrow && ops.iter().any(|(selected, _)| selected.op.socs.contains(soc))),
            files: launch.files.iter().map(|file| cmake::quoted(&format!("sources/{}", file.path))).collect(),
        });
    }
    files.extend(copies.into_iter().map(|(path, bytes)| {
        File::copy(format!("{root}/{KERNELS}/sources/{path}"), &format!("{KERNELS}/{path}"), bytes)
    }));
    let socs = context.socs();
    let view = BuildView {
        socs: among(|soc| socs.contains(soc)),
        archs: Soc::NAMED.iter().filter_map(|(name, soc)| Some((*name, soc.arch?))).collect(),
        kernels,
    };
    files.push(in_kernels("CMakeLists.txt", &context.templates.render("kernel/CMakeLists.txt.j2", &view)?));
    files.push(in_kernels("add_kernel.cmake", runtime_file("kernel/add_kernel.cmake")));
    Ok(files)
}

fn excerpts(build: &Build<'_, '_>, selected: &Selected<'_>) -> Result<Shares> {
    let share = |launch| {
        Ok((launcher_path(build.layout.root(), launch), launcher::render(build.context, selected, launch)?))
    };
    selected.kernel().map(share).into_iter().collect()
}

fn among(is_wanted: impl Fn(&Soc) -> bool) -> Vec<&'static str> {
    Soc::NAMED.iter().filter(|(_, soc)| soc.arch.is_some() && is_wanted(soc)).map(|(name, _)| *name).collect()
}

/// The Ascend C kernel that each launcher starts.
pub fn kernels_by_launcher(context: &Context<'_>) -> BTreeMap<String, String> {
    let ops = context.select();
    let calls = ops.iter().flat_map(|selected| {
        selected.kernel().into_iter().flat_map(|launch| &launch.calls).map(move |call| (selected, call))
    });
    calls.map(|(selected, call)| (launcher::name(&selected.stem, call), call.kernel.clone())).collect()
}
