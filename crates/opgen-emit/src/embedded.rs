//! `templates/` and `runtime/`, which are part of the binary so that it is all that a user installs.

use include_dir::{Dir, DirEntry, include_dir};

static TEMPLATES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../templates");
static RUNTIME: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../runtime");

/// A file's path, and its text.
pub type Embedded = (&'static str, &'static str);

pub(crate) fn template(name: &str) -> Option<&'static str> {
    TEMPLATES.get_file(name)?.contents_utf8()
}

/// The files at any depth under a folder of `runtime/`, in order, with paths from that folder.
pub fn runtime_folder(folder: &str) -> Vec<Embedded> {
    let found =
        if folder.is_empty() { &RUNTIME } else { RUNTIME.get_dir(folder).expect("a folder of runtime/") };
    files_under(found)
        .into_iter()
        .map(|(path, text)| (path[folder.len()..].trim_start_matches('/'), text))
        .collect()
}

pub fn runtime_file(path: &str) -> &'static str {
    RUNTIME.get_file(path).and_then(|file| file.contents_utf8()).expect("a file of runtime/")
}

/// Lists the files under a folder. Hidden files and those that are not text are left out, since tools leave such files
/// in a checkout.
fn files_under(folder: &'static Dir<'static>) -> Vec<Embedded> {
    let is_shown = |entry: &&DirEntry<'_>| {
        !entry.path().file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
    };
    let files = folder.entries().iter().filter(is_shown).flat_map(|entry| match entry {
        DirEntry::Dir(inner) => files_under(inner),
        DirEntry::File(file) => file.path().to_str().zip(file.contents_utf8()).into_iter().collect(),
    });
    let mut files: Vec<Embedded> = files.collect();
    files.sort_unstable();
    files
}
