//! What a package that has no specs has registered with torch's dispatcher, and where.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use itertools::Itertools;
use opgen_syntax::{Code, Diagnostic, Diagnostics, FileId, Sources, Span, closest, did_you_mean};
use serde::Deserialize;

use super::diagnostic::Places;
use super::outcome::Place;
use crate::error::{Error, Result};
use crate::source::SpecSource;

#[derive(Deserialize)]
pub struct Registry {
    /// The full name of each op that the package defines, in any namespace.
    defined: Vec<String>,
    /// Its ops in the namespace that was asked for.
    pub ops: Vec<Registered>,
    /// The full names under which it has a Meta and there is no op.
    orphans: BTreeMap<String, Option<Place>>,
}

#[derive(Deserialize)]
pub struct Registered {
    pub name: String,
    pub schema: String,
    pub runs_on_npu: bool,
    adapter: Option<Place>,
    meta: Option<Place>,
}

impl Registry {
    /// Fails unless the package has ops in `namespace`, and then says where it has them.
    pub fn require(&self, namespace: Option<&str>) -> Result<()> {
        if !self.ops.is_empty() {
            return Ok(());
        }
        let counts: BTreeMap<&str, usize> =
            self.defined.iter().filter_map(|op| Some(op.split_once("::")?.0)).counts().into_iter().collect();
        let listed = counts.iter().map(|(name, count)| format!("`{name}` ({count})")).join(", ");
        let hint = did_you_mean(namespace.and_then(|name| closest(name, counts.keys().copied())));
        Err(Error::CannotRun(match namespace {
            _ if counts.is_empty() => {
                "the package defines no op with torch, and only those can be traced; a function that it binds with \
                 pybind11 has no schema and no Meta"
                    .to_owned()
            }
            Some(name) => format!("the package has no op in `{name}`; it has ops in {listed}{hint}"),
            None => format!("choose the package's ops with --namespace; it has ops in {listed}"),
        }))
    }

    /// Gives the places of the ops, and a diagnostic for each Meta that has no op.
    pub fn locate(&self, source: &dyn SpecSource, sources: &mut Sources) -> (Places, Vec<Diagnostic>) {
        let mut lines = Lines { source, sources, files: HashMap::new() };
        let mut places = Places::default();
        for Registered { name, adapter, meta, .. } in &self.ops {
            places.adapters.extend(adapter.iter().map(|place| (name.clone(), vec![lines.at(place)])));
            places.metas.extend(meta.iter().map(|place| (name.clone(), lines.at(place))));
        }
        let orphan = |(name, place): (&String, &Option<Place>)| {
            let span = match place {
                Some(place) => lines.at(place),
                None => lines.absent("the package", 1),
            };
            let (_, bare) = name.split_once("::").unwrap_or_default();
            let defined = || self.defined.iter().map(String::as_str);
            let namesake = defined().find(|op| op.split_once("::").is_some_and(|(_, own)| own == bare));
            let hint = did_you_mean(namesake.or_else(|| closest(name, defined())));
            let message = format!("a Meta is registered for `{name}`, and there is no such op{hint}");
            Diagnostic::new(Code::OrphanMeta, span, message).about(bare)
        };
        (places, self.orphans.iter().map(orphan).collect())
    }
}

struct Lines<'a> {
    source: &'a dyn SpecSource,
    sources: &'a mut Sources,
    files: HashMap<String, Option<FileId>>,
}

impl Lines<'_> {
    fn at(&mut self, Place { path, line }: &Place) -> Span {
        let file = *self.files.entry(path.clone()).or_insert_with(|| {
            self.sources.add_code(
                path,
                &self.source.read(Path::new(path)).ok()??,
                &mut Diagnostics::default(),
            )
        });
        let found = file.and_then(|file| {
            let mut lines = self.sources.text(file).split_inclusive('\n');
            let before: usize = lines.by_ref().take(line.saturating_sub(1)).map(str::len).sum();
            let text = lines.next()?.trim_end();
            Some(Span::new(file, before + text.len() - text.trim_start().len()..before + text.len()))
        });
        found.unwrap_or_else(|| self.absent(path, *line))
    }

    /// A package is often built on another machine. The place still has its name and its line.
    fn absent(&mut self, path: &str, line: usize) -> Span {
        let start = line.saturating_sub(1);
        let text = "\n".repeat(start) + "(the source is not at hand)";
        let range = start..text.len();
        Span::new(self.sources.add(path, text), range)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::source::Disk;

    fn registry(defined: &[&str], orphans: &serde_json::Value) -> Registry {
        serde_json::from_value(json!({ "defined": defined, "ops": [], "orphans": orphans })).unwrap()
    }

    #[test]
    fn a_wrong_namespace_is_told_the_right_ones() {
        let said = |defined| registry(defined, &json!({})).require(Some("mxrek")).unwrap_err().to_string();
        assert_eq!(
            said(&["mxrec::a", "fbgemm::a", "mxrec::b"]),
            "the package has no op in `mxrek`; it has ops in `fbgemm` (1), `mxrec` (2); did you mean `mxrec`?"
        );
        let unnamed = registry(&["own::a"], &json!({})).require(None).unwrap_err().to_string();
        assert!(unnamed.ends_with("with --namespace; it has ops in `own` (1)"));
        assert!(said(&[]).starts_with("the package defines no op"));
    }

    #[test]
    fn a_place_keeps_its_line_without_its_source() {
        let orphans = json!({ "own::a": { "path": "/elsewhere/meta.cpp", "line": 12 } });
        let mut sources = Sources::default();
        let (_, found) = registry(&[], &orphans).locate(&Disk, &mut sources);
        assert_eq!(sources.name(found[0].span.file), "/elsewhere/meta.cpp");
        assert_eq!(sources.position(found[0].span).line, 12);
    }
}
