//! Ascend C kernels, for both targets: a launcher for each source, and the build that compiles the
//! two into a library which the adapter loads.

mod call;
mod launcher;

use std::collections::BTreeMap;

use opgen_model::{Body, KERNELS, KernelLaunch, Soc};
use serde::Serialize;

pub(crate) use call::render as launch;
pub(crate) use launcher::render as launchers;

use crate::file::embed;
use crate::{File, Generator, Result, Selected, cmake, cpp};

const LAUNCH_HEADER: &str = include_str!("../../../../templates/kernel/opgen/launch.h");
const MEMORY_HEADER: &str = include_str!("../../../../templates/kernel/opgen/memory.h");
const SOC_HEADER: &str = include_str!("../../../../templates/kernel/opgen/soc.h");
const ADD_KERNEL: &str = include_str!("../../../../templates/kernel/add_kernel.cmake");
const HOST: &[(&str, &str)] = embed!("kernel/host":
    "kernel_operator.h",
    "opgen_arithmetic.h",
    "opgen_cast.h",
    "opgen_copies.h",
    "opgen_core.h",
    "opgen_host_launch.h",
    "opgen_lanes.h",
    "opgen_math.h",
    "opgen_numbers.h",
    "opgen_pipes.h",
    "opgen_reduce.h",
    "opgen_select.h",
    "opgen_system.h",
    "opgen_tensors.h",
    "opgen_unsupported.h",
);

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

/// `root` is the folder of the target's C++, here and below.
pub(crate) fn soc_header(root: &str) -> File {
    File::new(format!("{root}/opgen/soc.h"), SOC_HEADER)
}

pub(crate) fn memory_header(root: &str) -> File {
    File::new(format!("{root}/opgen/memory.h"), MEMORY_HEADER)
}

pub(crate) fn launcher_path(root: &str, launch: &KernelLaunch) -> String {
    format!("{root}/{KERNELS}/launchers/{}.asc", launch.source().stem())
}

/// None, if no op has a kernel.
pub(crate) fn files(generator: &Generator<'_>, ops: &[&Selected<'_>], root: &str) -> Result<Vec<File>> {
    let mut by_source: BTreeMap<String, Vec<(&Selected<'_>, &KernelLaunch)>> = BTreeMap::new();
    for (each, launch) in ops.iter().filter_map(|each| Some((*each, each.kernel()?))) {
        by_source.entry(launch.source().stem()).or_default().push((each, launch));
    }
    if by_source.is_empty() {
        return Ok(Vec::new());
    }
    let in_kernels = |name: &str, text: &str| File::new(format!("{root}/{KERNELS}/{name}"), text);
    let mut files = vec![File::new(format!("{root}/opgen/launch.h"), LAUNCH_HEADER)];
    let (mut copies, mut kernels) = (BTreeMap::new(), Vec::new());
    for (stem, ops) in by_source {
        // The ops of one source share its files.
        let launch = ops[0].1;
        let view = LaunchersView {
            source: cpp::string(&format!("../sources/{}", launch.source().path)),
            launchers: ops
                .iter()
                .map(|(each, own)| launchers(generator, each, own))
                .collect::<Result<_>>()?,
        };
        files.push(File::new(
            launcher_path(root, launch),
            &generator.templates.render("kernel/launchers.asc.j2", &view)?,
        ));
        copies.extend(launch.files.iter().map(|file| (&file.path, &file.bytes)));
        let is_narrow = ops.iter().all(|(each, _)| !each.op.socs.is_empty());
        kernels.push(Library {
            stem,
            socs: among(|soc| is_narrow && ops.iter().any(|(each, _)| each.op.socs.contains(soc))),
            files: launch.files.iter().map(|file| cmake::quoted(&format!("sources/{}", file.path))).collect(),
        });
    }
    files.extend(copies.into_iter().map(|(path, bytes)| {
        File::copy(format!("{root}/{KERNELS}/sources/{path}"), &format!("{KERNELS}/{path}"), bytes)
    }));
    let socs = generator.socs();
    let view = BuildView {
        socs: among(|soc| socs.contains(soc)),
        archs: Soc::NAMED.iter().filter_map(|(name, soc)| Some((*name, soc.arch?))).collect(),
        kernels,
    };
    files.push(in_kernels("CMakeLists.txt", &generator.templates.render("kernel/CMakeLists.txt.j2", &view)?));
    files.push(in_kernels("add_kernel.cmake", ADD_KERNEL));
    Ok(files)
}

/// What the kernels are compiled against to run on the CPU.
pub(crate) fn host_files(root: &str) -> impl Iterator<Item = File> {
    HOST.iter().map(move |(name, text)| File::new(format!("{root}/{KERNELS}/host/{name}"), text))
}

fn among(is_wanted: impl Fn(&Soc) -> bool) -> Vec<&'static str> {
    Soc::NAMED.iter().filter(|(_, soc)| soc.arch.is_some() && is_wanted(soc)).map(|(name, _)| *name).collect()
}

impl Generator<'_> {
    /// The SoCs that kernels are built for: the setting, or else those that the ops name.
    pub fn socs(&self) -> Vec<Soc> {
        let listed = self.spec.settings.socs();
        if !listed.is_empty() {
            return listed;
        }
        let has_kernel = |op: &&opgen_model::Op| {
            op.variant(self.version())
                .is_some_and(|variant| matches!(variant.body, Body::Kernel(_)) || variant.operator.is_some())
        };
        let named: Vec<Soc> = self
            .spec
            .ops
            .iter()
            .filter(has_kernel)
            .flat_map(|op| if op.socs.is_empty() { &[Soc::DEFAULT] } else { &op.socs[..] })
            .copied()
            .collect();
        Soc::NAMED.iter().map(|(_, soc)| *soc).filter(|soc| named.contains(soc)).collect()
    }
}
