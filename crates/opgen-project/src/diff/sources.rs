//! The hand-written files that belong to the specs: kernels and their headers, bodies, tests and templates.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use opgen_model::{Body, Compilation, KERNELS, Model, Variant};
use opgen_syntax::EncodedText;

use super::change::{Change, Patch, Subject, fate};
use crate::error::Result;
use crate::project::is_cpp;
use crate::source::SpecSource;
use crate::spec_layout::SpecLayout;

/// Each file's text, by its path from the spec folder.
pub type Texts = BTreeMap<String, String>;

/// The files of both sides.
pub struct HandWritten {
    pub old: Texts,
    pub new: Texts,
}

/// Without the `spec`, these are only the files in the usual folders.
pub fn read(source: &dyn SpecSource, specs: &Path, spec: Option<&Model>) -> Result<Texts> {
    let (mut texts, layout) = (Texts::new(), SpecLayout::of(source, specs));
    let variants = spec.iter().flat_map(|spec| &spec.ops).flat_map(|op| &op.variants);
    let all = spec.iter().flat_map(|spec| variants.clone().flat_map(|variant| compilations(spec, variant)));
    for file in all.flat_map(|compilation| &compilation.files) {
        texts.entry(file.path.clone()).or_insert_with(|| text_of(&file.bytes));
    }
    type IsWanted = fn(&str) -> bool;
    let folders: [(Option<&str>, IsWanted); 4] = [
        (Some(KERNELS), is_cpp),
        (Some(layout.bodies()), is_cpp),
        (Some("tests"), |name| name.ends_with(".py")),
        (spec.and_then(|spec| spec.settings.templates.as_deref()), |_| true),
    ];
    for (folder, is_wanted) in folders {
        let Some(folder) = folder else { continue };
        for name in source.files_in(&specs.join(folder))?.unwrap_or_default() {
            let path = format!("{}/{name}", folder.trim_end_matches('/'));
            if is_wanted(&name) && !texts.contains_key(&path) && !layout.is_generators(&name) {
                let text = text_of(&source.read_listed(&specs.join(&path))?);
                texts.insert(path, text);
            }
        }
    }
    Ok(texts)
}

/// All that is compiled for an op beside its generated code and `csrc/`.
pub fn compilations<'a>(spec: &'a Model, variant: &'a Variant) -> Vec<&'a Compilation> {
    let kernel = if let Body::Kernel(launch) = &variant.body { Some(&launch.compilation) } else { None };
    let operators = variant.operators().filter_map(|operator| Some(&operator.sources.first()?.compilation));
    let launched = variant.launched_sources().map(|source| &source.compilation);
    let binding =
        variant.from_binding.as_ref().and(spec.target.binding()).map(|binding| &binding.compilation);
    kernel.into_iter().chain(operators).chain(launched).chain(binding).map(|it| &**it).collect()
}

/// git may give a file other line ends in the work tree than it has in a revision.
pub fn text_of(bytes: &[u8]) -> String {
    EncodedText::read(bytes).text().replace("\r\n", "\n")
}

impl HandWritten {
    pub fn has_changed(&self, path: &str) -> bool {
        self.old.get(path) != self.new.get(path)
    }

    pub fn compare(&self) -> Subject {
        let mut found = Subject::default();
        let paths: BTreeSet<&String> = self.old.keys().chain(self.new.keys()).collect();
        for path in paths.into_iter().filter(|path| self.has_changed(path)) {
            let [was, is] = [&self.old, &self.new].map(|texts| texts.get(path).map(String::as_str));
            found.changes.push(Change::new(false, format!("`{path}` {}", fate(was, is))));
            found.patches.push(Patch::new(path, path, was.unwrap_or_default(), is.unwrap_or_default()));
        }
        found
    }
}
