//! Decides what each source's slices hold, from all the files that it can include.

use std::collections::HashSet;

use rayon::prelude::*;

use crate::graph::{File, FileId, Graph, Start, View};
use crate::macros::Macros;
use crate::mentions::{Mentions, Vocabulary};
use crate::text::{self, Target, Tokens};

/// A slice's text. An error means that the source gets the whole header, and gives the reason if the source includes
/// it.
pub type Slice = Result<String, Option<String>>;

pub struct Slicer<'a> {
    graph: &'a Graph,
    /// It is indexed by [`FileId`].
    readings: Vec<Reading>,
}

struct Reading {
    names: Vec<String>,
    exposed: Vec<String>,
    /// Why it may bring in more than can be seen.
    doubt: Option<String>,
}

impl<'a> Slicer<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let interfaces = || graph.files.iter().filter_map(|file| file.interface.as_ref()?.as_ref().ok());
        let known = Vocabulary {
            names: interfaces().flat_map(|interface| interface.names()).collect(),
            scopes: interfaces().flat_map(|interface| &interface.scopes).map(String::as_str).collect(),
        };
        // The code is read again later, since all of it at once would take much memory.
        let definitions: Vec<Vec<&str>> =
            graph.files.par_iter().flat_map_iter(|file| text::tokens(&file.text).definitions).collect();
        let macros =
            Macros::new(definitions.iter().map(Vec::as_slice), known.names.union(&known.scopes).copied());
        let read = |file: &File| {
            let tokens = text::tokens(&file.text);
            let Mentions { names, mut exposed } = Mentions::new(&tokens, file.is_library, &macros, &known);
            exposed.retain(|_| !matches!(file.interface, Some(Ok(_))));
            let owned = |words: Vec<&str>| words.into_iter().map(str::to_owned).collect();
            Reading { names: owned(names), exposed: owned(exposed), doubt: doubt(file, &tokens, &macros) }
        };
        Self { graph, readings: graph.files.par_iter().map(read).collect() }
    }

    /// Returns a slice for each of the build's headers.
    pub fn slices(&self, start: &Start) -> Vec<Slice> {
        let view = &self.graph.views[start.view];
        let files = self.reached(view, start);
        let path = |id: FileId| self.graph.files[id].path.display();
        let doubt = start.doubt.clone().or_else(|| {
            files.iter().find_map(|&id| {
                let missing = || {
                    view.edges(id).missing.as_ref().map(|name| format!("includes {name}, which is not there"))
                };
                Some(format!("{} {}", path(id), self.readings[id].doubt.clone().or_else(missing)?))
            })
        });
        let names = |is_library: bool| -> HashSet<&str> {
            let files = files.iter().filter(|&&id| self.graph.files[id].is_library == is_library);
            files.flat_map(|&id| &self.readings[id].names).map(String::as_str).collect()
        };
        let own_names = names(false);
        let library_names = std::cell::LazyCell::new(|| names(true));

        let slice = |header: &Option<FileId>| {
            if doubt.is_some() {
                return Err(doubt.clone());
            }
            let header = header.filter(|header| files.contains(header)).ok_or(None)?;
            if let Some(&includer) = files.iter().find(|&&id| view.edges(id).unsliceable.contains(&header)) {
                return Err(Some(format!(
                    "an #include in {} would miss the slice of {}",
                    path(includer),
                    path(header)
                )));
            }
            let interface =
                (self.graph.files[header].interface.as_ref().ok_or(None)?.as_ref()).map_err(|oddity| {
                    format!("{} has `{oddity}`, which is no plain declaration", path(header))
                })?;
            let mut exposed = files.iter().flat_map(|&id| &self.readings[id].exposed);
            let is_exposed = exposed.any(|scope| interface.scopes.contains(scope));
            Ok(interface.slice(|name| own_names.contains(name) || is_exposed && library_names.contains(name)))
        };
        view.headers.iter().map(slice).collect()
    }

    fn reached(&self, view: &View, start: &Start) -> Vec<FileId> {
        let mut is_reached = vec![false; self.graph.files.len()];
        let (mut reached, mut pending) = (Vec::new(), start.files.to_vec());
        while let Some(id) = pending.pop() {
            if !std::mem::replace(&mut is_reached[id], true) {
                reached.push(id);
                pending.extend(&view.edges(id).files);
            }
        }
        reached
    }
}

fn doubt(file: &File, tokens: &Tokens<'_>, macros: &Macros<'_>) -> Option<String> {
    let computed = file.includes.iter().find_map(|include| match &include.target {
        // If nothing defines the macro, the include is in an arm that is not compiled.
        Target::Macro(name) if macros.is_defined(name) => Some(format!("has `#include {name}`")),
        _ => None,
    });
    let mut parts = tokens.definitions.iter().chain([&tokens.code]);
    let has_digraph = parts.any(|code| code.windows(2).any(|pair| pair == ["%", ":"]));
    let built = file.is_built.then(|| "is made by the build".to_owned());
    computed.or(built).or(has_digraph.then(|| "spells `#` as `%:`".to_owned()))
}
