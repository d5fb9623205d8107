//! One file as it is written: what it includes in any arm of an `#if`, and where it launches a kernel.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use opgen_syntax::FileId;
use rucc_base::Interner;
use rucc_lex::{Options, PpToken, TokenFlags, tokenize};

use crate::cpp::tokens;
use crate::range_in;

#[derive(Debug)]
pub struct CodeFile {
    pub id: FileId,
    pub includes: Vec<Include>,
    /// Each range runs from a `<<<` to the end of its `>>>`.
    pub launches: Vec<Range<usize>>,
    /// Its identifiers, in any arm of an `#if`.
    names: HashSet<String>,
    /// The text as the preprocessor gets it, with the same offsets.
    pub(super) bytes: Arc<[u8]>,
}

#[derive(Debug)]
pub struct Include {
    pub name: String,
    /// It includes the quotes or the angle brackets.
    pub range: Range<usize>,
    pub is_quoted: bool,
}

impl CodeFile {
    pub fn new(id: FileId, text: &str) -> Self {
        let bytes = without_raw_strings(text);
        let (lexed, _) = tokenize(&bytes, 0, Options::new(), &mut Interner::new());
        let spelt = |token: &PpToken| text.get(token.span.lo as usize..token.span.hi as usize).unwrap_or("");
        let include = |line: &[PpToken]| match line {
            [hash, word, name] if hash.flags.has(TokenFlags::START_OF_LINE) => ([spelt(hash), spelt(word)]
                == ["#", "include"])
            .then(|| include(text, name.span.lo as usize))?,
            _ => None,
        };
        let includes = lexed.windows(3).filter_map(include).collect();
        let words: Vec<&str> = lexed.iter().map(spelt).collect();
        let names: HashSet<&str> = words.iter().copied().filter(|word| tokens::is_word(word)).collect();
        let names = names.into_iter().map(str::to_owned).collect();
        Self { id, includes, launches: launches(text, &words), names, bytes: bytes.into() }
    }

    pub(super) fn text(&self) -> &str {
        str::from_utf8(&self.bytes).unwrap_or_default()
    }

    /// Comments and strings do not count.
    pub fn names_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.names.contains(*name))
    }
}

/// The preprocessor is C's, which has no raw strings. Each becomes an ordinary string of the same value, or
/// a lone escape, which no reader takes for a value.
fn without_raw_strings(text: &str) -> Vec<u8> {
    let mut bytes = text.as_bytes().to_vec();
    let candidates = if text.contains("R\"") { tokens::read(text) } else { Vec::new() };
    for token in candidates {
        if token.split_once('"').is_some_and(|(prefix, _)| prefix.ends_with('R')) {
            let held = token.strip_prefix("R\"").and_then(|rest| rest.split_once('(')?.1.rsplit_once(')'));
            let plain = held.map(|(held, _)| held).filter(|held| !held.contains(['"', '\\', '\n', '\r']));
            let ordinary = format!("\"{}\"", plain.unwrap_or("\\?"));
            let place = &mut bytes[range_in(text, token)];
            place.fill(b' ');
            if let Some(start) = place.get_mut(..ordinary.len()) {
                start.copy_from_slice(ordinary.as_bytes());
            }
        }
    }
    bytes
}

fn include(text: &str, start: usize) -> Option<Include> {
    let line = text.get(start..)?.lines().next()?;
    let quoted = line.strip_prefix('"').and_then(|rest| rest.split_once('"'));
    let (name, _) = quoted.or_else(|| line.strip_prefix('<')?.split_once('>'))?;
    Some(Include { name: name.to_owned(), range: start..start + name.len() + 2, is_quoted: quoted.is_some() })
}

fn launches(text: &str, words: &[&str]) -> Vec<Range<usize>> {
    let (mut found, mut open) = (Vec::new(), None);
    for window in words.windows(3) {
        match window {
            [kernel, chevron @ "<<", "<"] if *kernel != "operator" => {
                open = Some(range_in(text, chevron).start)
            }
            [">>", chevron @ ">", "("] => {
                found.extend(open.take().map(|start| start..range_in(text, chevron).end))
            }
            _ => {}
        }
    }
    found
}

/// Removes `.` and `..` from a path as far as its text allows, and joins its parts with `/`.
pub fn plain_path(path: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            "" | "." => {}
            _ => parts.push(part),
        }
    }
    [if path.starts_with('/') { "/" } else { "" }, &parts.join("/")].concat()
}

impl Include {
    /// The kernel, if this is the header that CANN's build writes for `ACLRT_LAUNCH_KERNEL`.
    pub fn launched(&self) -> Option<&str> {
        let name = self.name.rsplit('/').next()?.strip_prefix("aclrtlaunch_")?.strip_suffix(".h")?;
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_').then_some(name)
    }

    /// Where a compiler looks for it, in order, if the file at `includer` names it.
    pub fn places<'a>(&'a self, includer: &str, folders: &'a [String]) -> impl Iterator<Item = String> + 'a {
        let beside = self.is_quoted.then(|| format!("{includer}/.."));
        let place = |folder: String| plain_path(&Path::new(&folder).join(&self.name).to_string_lossy());
        beside.into_iter().chain(folders.iter().cloned()).map(place)
    }
}
