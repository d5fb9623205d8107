//! Ascend C kernels, for both targets: a launcher for each source, and the build that compiles the
//! two into a library which the adapter loads.

pub(crate) mod launcher;

use std::collections::{BTreeMap, BTreeSet};

use opgen_model::{Amendment, KERNELS, KernelLaunch, Soc};
use serde::Serialize;

use crate::context::{Context, Selected};
use crate::copies::Copies;
use crate::cpp::Needs;
use crate::embedded::runtime_file;
use crate::output::{Build, Output, Shares};
use crate::{File, Result, cmake, cpp};

pub(crate) const OUTPUT: Output = Output { part: Some("kernel launcher"), files, excerpts };

const SOURCES: &str = "sources";

#[derive(Serialize)]
struct BuildView {
    socs: Vec<&'static str>,
    archs: Vec<(&'static str, u16)>,
    kernels: Vec<Library>,
}

#[derive(Serialize)]
struct Library {
    stem: String,
    /// This is empty if one of the library's ops runs on every SoC.
    socs: Vec<&'static str>,
    /// These three lists are quoted for CMake.
    files: Vec<String>,
    includes: Vec<String>,
    flags: Vec<String>,
}

#[derive(Serialize)]
struct LaunchersView {
    defines: String,
    default_tiling: Option<String>,
    source: String,
    /// The headers of tiling structs that the source does not include itself.
    headers: BTreeSet<String>,
    has_open_type: bool,
    launchers: Vec<String>,
}

fn launcher_path(root: &str, launch: &KernelLaunch) -> String {
    format!("{root}/{KERNELS}/launchers/{}.asc", launch.library())
}

/// A library gets its own copies if it may find other headers under the same names, through options of its own, or if
/// it amends a file that `is_shared` with another.
fn copies<'a>(
    launch: &'a KernelLaunch,
    amendments: &'a [Amendment],
    is_shared: impl Fn(&str) -> bool,
) -> Copies<'a> {
    let compilation = &*launch.compilation;
    let is_apart =
        compilation.mark.is_some() || amendments.iter().any(|amendment| is_shared(&amendment.path));
    let root = if is_apart { format!("{SOURCES}/{}", launch.library()) } else { SOURCES.to_owned() };
    Copies { compilation, home: KERNELS, root, amendments }
}

/// There are no files if no op has a kernel.
fn files(build: &Build<'_, '_>) -> Result<Vec<File>> {
    let Build { context, ops, .. } = build;
    let root = build.layout.root();
    let mut by_source: BTreeMap<String, Vec<(&Selected<'_>, &KernelLaunch)>> = BTreeMap::new();
    for (selected, launch) in ops.iter().filter_map(|selected| Some((*selected, selected.kernel()?))) {
        by_source.entry(launch.library()).or_default().push((selected, launch));
    }
    if by_source.is_empty() {
        return Ok(Vec::new());
    }
    let in_kernels = |name: &str, text: &str| File::new(format!("{root}/{KERNELS}/{name}"), text);
    let mut files = Vec::new();
    let (folder, mut copied, mut kernels) = (format!("{root}/{KERNELS}"), BTreeMap::new(), Vec::new());
    let mut users: BTreeMap<&str, BTreeSet<String>> = BTreeMap::new();
    for (stem, ops) in &by_source {
        for file in ops.iter().flat_map(|(_, own)| &own.compilation.files) {
            users.entry(&file.path).or_default().insert(stem.clone());
        }
    }
    let is_shared = |path: &str| users.get(path).is_some_and(|libraries| libraries.len() > 1);
    for (stem, ops) in by_source {
        // The ops of one library have the same source and options.
        let launch = ops[0].1;
        let amendments: Vec<Amendment> = ops.iter().flat_map(|(_, own)| own.amendments.clone()).collect();
        let (tree, options) = (copies(launch, &amendments, is_shared), &launch.compilation.options);
        let include = |path: &str| cpp::string(&format!("../{}", tree.place(path)));
        let view = LaunchersView {
            defines: options.directives(),
            default_tiling: launch.default_tiling.clone(),
            source: include(&launch.source().path),
            headers: ops.iter().filter_map(|(_, own)| own.tiling_header.as_deref()).map(include).collect(),
            has_open_type: ops.iter().any(|(_, own)| own.has_open_type),
            launchers: ops
                .iter()
                .map(|(selected, own)| launcher::render(context, selected, own))
                .collect::<Result<_>>()?,
        };
        let code = context.templates.code(
            "kernel/launchers.asc.j2",
            &view,
            Needs::including([("memory.h", true)]),
        )?;
        files.push(File::of_code(launcher_path(root, launch), code));
        let mut needed = Vec::new();
        for (own, file) in
            ops.iter().flat_map(|(_, own)| own.compilation.files.iter().map(move |file| (own, file)))
        {
            let place = tree.place(&file.path);
            needed.extend(Some(cmake::quoted(&place)).filter(|place| !needed.contains(place)));
            copied
                .entry(place)
                .or_insert_with(|| copies(own, &amendments, is_shared).file(&folder, file, ""));
        }
        let folders =
            options.include_folders.iter().map(|path| tree.place(path)).filter(|place| place != SOURCES);
        let is_narrow = ops.iter().all(|(selected, _)| !selected.op.socs.is_empty());
        kernels.push(Library {
            stem,
            socs: among(|soc| is_narrow && ops.iter().any(|(selected, _)| selected.op.socs.contains(soc))),
            files: needed,
            includes: folders.map(|place| cmake::quoted(&place)).collect(),
            flags: options.flags.iter().map(|flag| cmake::quoted(flag)).collect(),
        });
    }
    files.extend(copied.into_values());
    let socs = context.socs();
    let view = BuildView {
        socs: among(|soc| socs.contains(soc)),
        archs: Soc::NAMED.iter().filter_map(|(name, soc)| Some((*name, soc.arch?))).collect(),
        kernels,
    };
    files.push(in_kernels("CMakeLists.txt", &context.templates.render("kernel/CMakeLists.txt.j2", &view)?));
    files.push(in_kernels("add_kernel.cmake", runtime_file("project/build/add_kernel.cmake")));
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
