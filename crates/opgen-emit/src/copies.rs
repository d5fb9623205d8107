//! Copies of a compilation's files, in a folder that holds all that they include. Each include of the
//! project's own is made to lead to its copy, so the folder compiles wherever it is moved, with no `-I`.

use std::ops::Range;

use opgen_model::{Amendment, Compilation, CsrcFile, KernelFile};
use opgen_scan::kernel::{Include, plain_path};

use crate::File;

/// g++ cannot parse a `<<<>>>` launch. Unless a binding calls the source's own launchers, on the host it is left out.
const LAUNCH_MACRO: &str = "\
#if defined(OPGEN_LAUNCH)
#elif defined(OPGEN_HOST)
#define OPGEN_LAUNCH(...) OPGEN_NO_ARGUMENTS
#define OPGEN_NO_ARGUMENTS(...)
#else
#define OPGEN_LAUNCH(...) <<<__VA_ARGS__>>>
#endif
";

pub(crate) struct Copies<'a> {
    pub compilation: &'a Compilation,
    /// Files in this folder, given from the spec folder, keep their places. All others go under `_shared`.
    pub home: &'a str,
    /// Where that folder's copy is.
    pub root: String,
    pub amendments: &'a [Amendment],
}

impl Copies<'_> {
    /// Where the copy of a file or a folder is.
    pub fn place(&self, path: &str) -> String {
        if let Some(rest) =
            path.strip_prefix(self.home).filter(|rest| rest.is_empty() || rest.starts_with('/'))
        {
            return [&self.root, rest].concat();
        }
        let parts = path.split_terminator('/').map(|part| match part {
            ".." => "_up",
            "" => "_root",
            _ => part,
        });
        [&self.root, "_shared"].into_iter().chain(parts).collect::<Vec<_>>().join("/")
    }

    /// Makes the copy of one file. `output` is the folder that [`Copies::root`] starts at, and `directives` come before
    /// the file's own text.
    pub fn file(&self, output: &str, file: &KernelFile, directives: &str) -> File {
        let place = self.place(&file.path);
        let redirected = |include: &Include| {
            let target = self.place(&self.compilation.included(file, include)?.path);
            let leads_there = include.places(&place, &[]).next().is_some_and(|beside| beside == target);
            (!leads_there).then(|| (include.range.clone(), format!("\"{}\"", relative(&place, &target))))
        };
        let launches = file.code.launches.iter().flat_map(|launch| {
            [(launch.start..launch.start + 3, " OPGEN_LAUNCH("), (launch.end - 3..launch.end, ")")]
        });
        let mut edits: Vec<_> = file.code.includes.iter().filter_map(redirected).collect();
        edits.extend(launches.map(|(range, text)| (range, text.to_owned())));
        let amendments = self.amendments.iter().filter(|amendment| amendment.path == file.path);
        edits.extend(amendments.map(|amendment| (amendment.range.clone(), amendment.text.clone())));
        let edited = (!edits.is_empty()).then(|| edited(&file.text, edits));
        let prelude = [directives, if file.code.launches.is_empty() { "" } else { LAUNCH_MACRO }].concat();
        let bytes = edited.as_ref().map_or(&file.bytes[..], String::as_bytes);
        File::copy_after(&prelude, format!("{output}/{place}"), &file.path, bytes)
    }
}

/// Where a package has what its hand-written files include from outside their folder.
pub(crate) const OUTSIDE_CSRC: &str = "csrc/hand_written/_up/";

pub(crate) fn of_hand_written(file: &CsrcFile) -> File {
    let place = |path: &str| match path.strip_prefix("../") {
        Some(rest) => [OUTSIDE_CSRC, &rest.replace("../", "_up/")].concat(),
        None => format!("csrc/hand_written/{path}"),
    };
    let own = place(&file.path);
    let leaves = |written: &str| own.starts_with(OUTSIDE_CSRC) || written.contains("../");
    let leaving = file.includes.iter().filter(|(range, _)| leaves(&file.text[range.clone()]));
    let edits: Vec<_> = leaving
        .map(|(range, path)| (range.clone(), format!("\"{}\"", relative(&own, &place(path)))))
        .collect();
    let edited = (!edits.is_empty()).then(|| edited(&file.text, edits));
    let original = plain_path(&format!("{}/{}", file.folder, file.path));
    File::copy(own, &original, edited.as_ref().map_or(&file.bytes[..], String::as_bytes))
}

/// The path to `target` from the folder of the file at `from`.
fn relative(from: &str, target: &str) -> String {
    let (mut from, target): (Vec<&str>, Vec<&str>) = (from.split('/').collect(), target.split('/').collect());
    from.pop();
    let shared = from.iter().zip(&target).take_while(|(ours, theirs)| ours == theirs).count();
    "../".repeat(from.len() - shared) + &target[shared..].join("/")
}

/// Applies edits to a text. If two overlap, only the first is made.
fn edited(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(range, _)| range.start);
    let (mut out, mut done) = (String::with_capacity(text.len()), 0);
    for (range, new) in edits {
        if let Some(kept) = text.get(done..range.start) {
            out.extend([kept, &new]);
            done = range.end;
        }
    }
    out + &text[done..]
}
