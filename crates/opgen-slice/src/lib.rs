//! Every source of torch_npu includes generated headers that declare every op, so a new op recompiles them
//! all. This gives each source a folder, first on its include path, of *slices*: copies of those headers with
//! only the names that the source can spell. C++ finds a function by its name alone, so a declaration whose
//! name is never spelt cannot change what is compiled.
//!
//! No `#if` is evaluated, and every guess about the project's code errs towards keeping more.
//!
//! The generated sources that have a share of every op are split too, as `split.rs` describes.

#![cfg(unix)]

mod build;
mod disk;
mod division;
mod graph;
mod interface;
mod macros;
mod mentions;
mod outline;
mod slicer;
mod split;
mod stamps;
mod text;

use std::fs::File;
use std::io;
use std::path::Path;

use build::Build;
use disk::{about, replace, replace_if_changed};
use graph::Graph;
use slicer::Slicer;
use stamps::Stamps;

#[derive(Default)]
pub struct Outcome {
    pub sources: usize,
    /// The sources with a slice that changed.
    pub changed: usize,
    /// Why a source gets a whole header, for each source that does.
    pub doubts: Vec<String>,
    /// Why a large generated source is compiled whole, for each that is.
    pub unsplit: Vec<String>,
}

/// Brings the slices in `folder`, which the CMake hook has prepared, and the split sources up to date. Gives `None`
/// if nothing that they depend on has changed. A file that stays the same keeps its time.
pub fn update(folder: &Path) -> io::Result<Option<Outcome>> {
    if Stamps::is_current(folder) {
        return Ok(None);
    }
    let lock = File::create(folder.join("lock")).map_err(about(folder))?;
    lock.lock().map_err(about(folder))?;
    if Stamps::is_current(folder) {
        return Ok(None);
    }

    let mut stamps = Stamps::start(folder)?;
    let build = Build::read(folder, &mut stamps)?;
    let unsplit = split::update(&build, &mut stamps)?;
    let graph = Graph::explore(&build, &mut stamps)?;
    let slicer = Slicer::new(&graph);
    let mut outcome = Outcome { sources: build.units.len(), unsplit, ..Outcome::default() };
    for (unit, start) in build.units.iter().zip(&graph.starts) {
        let (mut is_changed, mut doubt) = (false, None);
        for (name, slice) in build.headers.iter().zip(slicer.slices(start)) {
            let text = slice.unwrap_or_else(|reason| {
                doubt = doubt.take().or(reason);
                format!("#include_next <{name}>\n")
            });
            let path = unit.slices.join(name);
            is_changed |= replace_if_changed(&path, text.as_bytes())?;
            stamps.watch(&path);
        }
        outcome.changed += usize::from(is_changed);
        outcome.doubts.extend(doubt.map(|reason| format!("{}: {reason}", unit.source.display())));
    }
    replace(&Stamps::path(folder), &stamps.bytes()?)?;
    Ok(Some(outcome))
}
