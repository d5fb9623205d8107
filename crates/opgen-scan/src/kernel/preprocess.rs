//! A source as its compiler sees it: with its headers, its macros expanded, and one arm of each `#if`.
//! CANN's own headers are absent, so their macros stay as they are written.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use opgen_syntax::{Span, Text, limits};
use rucc_base::Interner;
use rucc_diag::{SourceBytes, SourceMap};
use rucc_lex::TokenFlags;
use rucc_pp::{Builtin, Context, Preprocessor, Tok};
use rucc_session::{FileSystem, SearchPath};

use super::doubts::{self, Doubt, Known, Switches};
use super::file::{CodeFile, Include, plain_path};

/// The preprocessor's code for an include that it finds nowhere.
const NOT_FOUND: &str = "E0341";
/// Its code for includes that are nested more deeply than compilers allow.
const TOO_DEEP: &str = "E0342";

/// The preprocessor recurses on nested brackets. Only the pages that it touches cost memory.
const STACK_BYTES: usize = 1 << 28;

/// What a compiler's command line would say.
pub struct Invocation<'a> {
    /// Directives that come before the sources.
    pub prelude: &'a str,
    pub sources: &'a [String],
    pub include_folders: &'a [String],
}

#[derive(Debug, Default)]
pub struct Expanded {
    pub text: String,
    origins: Vec<Origin>,
    /// Each path that was looked at, whether or not a file is there.
    pub sought: Vec<String>,
    /// The includes that were found nowhere.
    pub absent: Vec<(String, Span)>,
    /// The preprocessor's other errors. Some may arise only because CANN's headers are absent.
    pub faults: Vec<(String, Span)>,
    /// The include at which a limit was passed. There is then no text.
    pub past_limit: Option<Span>,
    /// Only a source with an `OpDef` or inference is searched for these.
    pub(super) doubts: Vec<Doubt>,
    /// The same, with those that come of taking an unknown macro to be undefined.
    pub(super) assumptions: Vec<Doubt>,
}

#[derive(Debug)]
struct Origin {
    offset: usize,
    /// Where the token is spelt, which may be in a macro's definition.
    spelt: Span,
    /// The outermost use of a macro that produced the token. Outside a macro it is the same as `spelt`.
    used: Span,
}

#[derive(Debug)]
struct Tree<'a> {
    files: &'a BTreeMap<String, Arc<CodeFile>>,
    reads: Mutex<Reads>,
}

#[derive(Debug, Default)]
struct Reads {
    sought: Vec<String>,
    /// The preprocessor at once drops a header that its guard skips, so an entry's reference count tells how often the
    /// header was really read.
    lent: HashMap<String, Arc<Arc<[u8]>>>,
    /// The last part of the path at which a limit was passed. From then on no file is found.
    refused: Option<String>,
}

struct Loan(Arc<Arc<[u8]>>);

impl AsRef<[u8]> for Loan {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl FileSystem for Tree<'_> {
    fn read(&self, path: &Path) -> io::Result<SourceBytes> {
        let path = plain_path(&path.to_string_lossy());
        let reads = &mut *self.reads.lock().map_err(|_| io::ErrorKind::Other)?;
        reads.sought.push(path.clone());
        let file =
            self.files.get(&path).filter(|_| reads.refused.is_none()).ok_or(io::ErrorKind::NotFound)?;
        let lent = reads.lent.entry(path.clone()).or_insert_with(|| Arc::new(file.bytes.clone()));
        // This table holds one reference, and the first reading another.
        let reread = Arc::strong_count(lent).saturating_sub(2) * lent.len();
        if reread > limits::REREAD_BYTES || reads.sought.len() > limits::INCLUDES {
            reads.refused = path.rsplit('/').next().map(str::to_owned);
            return Err(io::ErrorKind::NotFound.into());
        }
        Ok(SourceBytes::new(Loan(lent.clone())))
    }

    fn identity(&self, path: &Path) -> PathBuf {
        plain_path(&path.to_string_lossy()).into()
    }
}

/// The keys of `files` are [plain paths](plain_path).
pub fn preprocess(invocation: &Invocation<'_>, files: &BTreeMap<String, Arc<CodeFile>>) -> Expanded {
    let on_own_stack = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        thread.spawn_scoped(scope, || run(invocation, files)).ok()?.join().ok()
    });
    on_own_stack.unwrap_or_else(|| run(invocation, files))
}

fn run(invocation: &Invocation<'_>, files: &BTreeMap<String, Arc<CodeFile>>) -> Expanded {
    let (mut interner, mut map, mut search) = (Interner::new(), SourceMap::new(), SearchPath::new());
    invocation.include_folders.iter().for_each(|folder| search.push_bracket(folder));
    let mut preprocessor = Preprocessor::new();
    for (name, builtin) in Builtin::ALL {
        preprocessor.macros_mut().define_builtin(interner.intern(name), builtin, rucc_diag::Span::DUMMY);
    }
    let tree = Tree { files, reads: Mutex::default() };
    let mut context = Context::new(&mut interner, &mut map, &tree, &search);
    let prelude = ("<command line>", Arc::from(invocation.prelude.as_bytes()));
    let sources =
        invocation.sources.iter().filter_map(|path| Some((&**path, files.get(path)?.bytes.clone())));
    let mut tokens = Vec::new();
    for (name, bytes) in [prelude].into_iter().chain(sources) {
        if let Ok(file) = context.sources.add(name, bytes) {
            tokens.extend(preprocessor.run(file, &mut context));
        }
    }

    let ids: Vec<_> = map.files().iter().map(|file| Some(files.get(&plain_path(&file.name))?.id)).collect();
    let place = |span: rucc_diag::Span| {
        let file = map.file(map.lookup_file(span.lo).filter(|_| !span.is_dummy())?);
        let range = (span.lo - file.start) as usize..(span.hi.clamp(span.lo, file.end) - file.start) as usize;
        Some(Span::new(ids[file.id.index()]?, range))
    };
    let Reads { sought, refused, .. } = tree.reads.into_inner().unwrap_or_default();
    let mut expanded = Expanded { sought, ..Expanded::default() };
    for fault in preprocessor.diagnostics().iter().filter(|fault| fault.severity.is_fatal()) {
        let Some(span) = place(fault.span) else { continue };
        let absent = fault.message.split('`').nth(1).filter(|_| fault.code == Some(NOT_FOUND));
        let is_refused = absent.zip(refused.as_ref()).is_some_and(|(name, refused)| name.ends_with(refused));
        if is_refused || fault.code == Some(TOO_DEEP) {
            return Expanded { past_limit: Some(span), ..expanded };
        }
        match absent {
            Some(name) => expanded.absent.push((name.to_owned(), span)),
            None => expanded.faults.push((fault.message.clone(), span)),
        }
    }
    for token in tokens {
        let used = place(token.report_span()).unwrap_or_default();
        expanded.push(&token, &interner, place(token.span).unwrap_or(used), used);
    }
    if ["OpDef", "InferShapeContext", "InferDataTypeContext"].iter().any(|word| expanded.text.contains(word))
    {
        let paths: BTreeSet<_> = map.files().iter().map(|file| plain_path(&file.name)).collect();
        let macros = preprocessor.macros().sorted();
        let defined: BTreeSet<_> = macros.iter().map(|it| interner.resolve(it.name)).collect();
        let included = |include: &Include, path: &str| {
            include.places(path, invocation.include_folders).find_map(|place| Some(&**files.get(&place)?))
        };
        let known = Known {
            files: paths.iter().filter_map(|path| Some((&**path, &**files.get(path)?))).collect(),
            is_defined: &|name| defined.contains(name),
            included: &included,
        };
        expanded.doubts = doubts::find(&known, Switches::Off);
        expanded.assumptions = doubts::find(&known, Switches::Unknown);
    }
    expanded
}

impl Expanded {
    fn push(&mut self, token: &Tok, interner: &Interner, spelt: Span, used: Span) {
        // A `#pragma` is passed on, and ends with its line.
        self.text.push(if token.flags.has(TokenFlags::START_OF_LINE) { '\n' } else { ' ' });
        self.origins.push(Origin { offset: self.text.len(), spelt, used });
        let word = token.value.map(|symbol| interner.resolve(symbol));
        self.text.push_str(token.punct().map(|mark| mark.as_str()).or(word).unwrap_or_default());
    }

    /// Gives `value` the place at which `tokens` are written.
    pub(super) fn placed(&self, value: &str, tokens: &[&str]) -> Text {
        Text::standing_for(value, self.spelt_at(self.range(tokens)))
    }

    /// Finds where a part of the text is written, which may be in a macro's definition. If its tokens come from
    /// different places, this gives the last token's.
    pub fn spelt_at(&self, range: Range<usize>) -> Span {
        let Some((first, last)) = self.ends(range) else { return Span::default() };
        let is_one_place = first.spelt.file == last.spelt.file
            && first.spelt <= last.spelt
            && first.used.contains(first.spelt) == last.used.contains(last.spelt);
        if is_one_place { first.spelt.to(last.spelt) } else { last.spelt }
    }

    /// Finds where a part of the text is used. What a macro produced is placed at the use of that macro.
    pub fn used_at(&self, range: Range<usize>) -> Span {
        let Some((first, last)) = self.ends(range) else { return Span::default() };
        if first.used.file == last.used.file { first.used.to(last.used) } else { last.used }
    }

    fn ends(&self, range: Range<usize>) -> Option<(&Origin, &Origin)> {
        let holding = |offset: usize| {
            self.origins.get(self.origins.partition_point(|origin| origin.offset <= offset).checked_sub(1)?)
        };
        holding(range.start).zip(holding(range.end.saturating_sub(1)))
    }

    /// The range of some adjacent tokens, which are slices of the text.
    pub(super) fn range(&self, tokens: &[&str]) -> Range<usize> {
        let ends = tokens.first().zip(tokens.last());
        let of = |token| crate::range_in(&self.text, token);
        ends.map_or(0..0, |(first, last)| of(first).start..of(last).end)
    }
}
