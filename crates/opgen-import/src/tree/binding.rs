//! Finds a tree's binding, and follows each op's body, by names, to what it launches.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use opgen_scan::cpp;
use opgen_scan::kernel::Include;
use opgen_scan::piece::Piece;
use opgen_syntax::FileId;

use super::linking::{Needed, Offer, Offers};
use super::{Included, Tree};

const BLOCKS: [&str; 3] = ["TORCH_LIBRARY", "TORCH_LIBRARY_FRAGMENT", "TORCH_LIBRARY_IMPL"];
const ACLNN: &str = "aclnn";
const SIZE_FUNCTION: &str = "GetWorkspaceSize";

pub struct Binding {
    /// The files with a `TORCH_LIBRARY` block, and those that define what they declare.
    pub sources: Vec<String>,
    pub included: Included,
    /// The Ascend C sources that it calls.
    pub kernels: BTreeMap<String, Included>,
    /// The files that may have a schema.
    pub registering: Vec<FileId>,
    /// The namespace of the first schema, once macros are expanded.
    pub namespace: Option<String>,
    /// The schemas that a compiler sees, given no macros.
    live_schemas: BTreeSet<String>,
    /// Each header of the project's that is not in the tree, with a source that includes it.
    pub absent: BTreeMap<String, String>,
    /// The aclnn names in its strings. A body may get one through a variable.
    pub quoted_aclnn: BTreeSet<String>,
    /// By the op's name.
    pub bodies: HashMap<String, Body>,
}

#[derive(Default)]
pub struct Body {
    pub aclnn: BTreeSet<String>,
    /// Keys of [`Binding::kernels`].
    pub kernels: BTreeSet<String>,
    /// The file that registers its Meta.
    pub meta: Option<String>,
    /// Its words and the text of its strings, from which it may join a name.
    spelt: HashSet<String>,
}

impl Binding {
    /// What the compiler sees in the place of a schema that an `#if` leaves out, wholly or in part.
    pub fn compiled_schema(&self, written: &str) -> Option<String> {
        let name = |schema: &str| schema.split_once('(').map(|(name, _)| name.trim().to_owned());
        let others = self.live_schemas.iter().filter(|_| !self.live_schemas.contains(written));
        others.into_iter().find(|live| name(live).is_some() && name(live) == name(written)).cloned()
    }
}

impl Body {
    /// Whether it has both parts of an aclnn name, as in `"aclnn" + std::string("Foo")` or `aclnn##Foo`.
    pub fn joins(&self, name: &str) -> bool {
        let mut cuts = name.char_indices().skip(ACLNN.len()).map(|(at, _)| name.split_at(at));
        cuts.any(|(start, rest)| self.spelt.contains(start) && self.spelt.contains(rest))
    }

    /// Whether it looks an aclnn kernel up by its name.
    pub fn looks_up(&self) -> bool {
        self.spelt.contains(SIZE_FUNCTION) || self.builds_names()
    }

    /// Whether it puts something after `aclnn`, which only a call may tell.
    pub fn builds_names(&self) -> bool {
        self.spelt.contains(ACLNN)
    }
}

impl Tree<'_> {
    /// It is `None` if no source registers an op with torch.
    pub fn binding(&self, offers: &Offers) -> Option<Binding> {
        let opens_block = |path: &&String| {
            let text = self.text(path);
            text.contains(BLOCKS[0]) && cpp::tokens(text).iter().any(|word| word.starts_with(BLOCKS[0]))
        };
        let mut sources: Vec<String> = self.compiled().filter(opens_block).cloned().collect();
        sources.first()?;
        let mut included = self.included(sources.clone(), Vec::new());
        let Needed { plain, kernels } = self.link(
            &mut included,
            offers,
            |_, _| true,
            |path, offer, included| self.may_act(path, offer, included),
        );
        sources.extend(plain);
        let expanded: Vec<_> = sources.iter().map(|path| self.expanded(path, &included.folders)).collect();
        let live: Vec<_> = expanded.iter().flat_map(|it| cpp::registrations(&it.text)).collect();
        let registering = included.files.iter().filter(opens_block);
        Some(Binding {
            namespace: live.iter().find_map(|it| it.library.map(str::to_owned)),
            live_schemas: live.iter().map(|it| it.text()).collect(),
            absent: sources.iter().flat_map(|path| self.absent(path, &included.folders)).collect(),
            registering: registering.map(|path| self.code[path].id).collect(),
            quoted_aclnn: (included.files.iter().flat_map(|path| cpp::tokens(self.text(path))))
                .filter_map(|token| {
                    Some(token.strip_prefix('"')?.strip_suffix('"').filter(|it| is_aclnn(it))?.to_owned())
                })
                .collect(),
            bodies: self.bodies(&included.files, &kernels),
            kernels: kernels
                .into_keys()
                .map(|path| (path.clone(), self.included(vec![path], Vec::new())))
                .collect(),
            sources,
            included,
        })
    }

    /// CANN's and torch's headers are in a folder, or have `acl` in their names.
    fn absent(&self, path: &str, folders: &[String]) -> Vec<(String, String)> {
        let is_own = |it: &&Include| it.is_quoted && !it.name.contains('/') && !it.name.contains("acl");
        let own = self.code[path].includes.iter().filter(is_own);
        let absent = own.filter(|it| self.resolve(it, path, folders).is_none());
        absent.map(|it| (it.name.clone(), path.to_owned())).collect()
    }

    fn bodies(&self, paths: &BTreeSet<String>, kernels: &BTreeMap<String, &Offer>) -> HashMap<String, Body> {
        let pieces: Vec<Piece<'_>> = paths.iter().flat_map(|path| cpp::pieces(self.text(path))).collect();
        let mut by_name: HashMap<&str, Vec<&Piece<'_>>> = HashMap::new();
        // A block of registrations is vague, and would lead to every body.
        for piece in pieces.iter().filter(|piece| !piece.is_vague) {
            piece.defines.iter().for_each(|name| by_name.entry(name).or_default().push(piece));
        }
        let mut bodies: HashMap<String, Body> = HashMap::new();
        for path in paths {
            for found in cpp::implementations(self.text(path)) {
                let body = bodies.entry(found.op).or_default();
                if found.is_meta {
                    body.meta = Some(path.clone());
                    continue;
                }
                let (words, texts) = reach(found.words, &by_name);
                body.aclnn.extend(
                    words
                        .iter()
                        .filter(|word| is_aclnn(word))
                        .map(|it| it.trim_end_matches(SIZE_FUNCTION).to_owned()),
                );
                body.spelt.extend(words.iter().map(|&word| word.to_owned()).chain(texts));
                let calls = |name: &String| {
                    words.contains(name.strip_prefix("aclrtlaunch_").unwrap_or(name))
                        || words.contains(&**name)
                };
                let launched = kernels.iter().filter(|(_, offer)| offer.names.iter().any(calls));
                body.kernels.extend(launched.map(|(path, _)| path.clone()));
            }
        }
        bodies
    }
}

fn is_aclnn(word: &str) -> bool {
    word.strip_prefix(ACLNN).is_some_and(|name| name.starts_with(char::is_uppercase) && name != "Status")
}

/// The words of some functions and of all that they call, and the text between the placeholders of their strings. A name
/// may also be a string, or a constant that holds one.
fn reach<'a>(
    mut pending: Vec<&'a str>,
    by_name: &HashMap<&str, Vec<&Piece<'a>>>,
) -> (HashSet<&'a str>, HashSet<String>) {
    let (mut followed, mut words, mut texts) = (HashSet::new(), HashSet::new(), HashSet::new());
    while let Some(name) = pending.pop() {
        words.insert(name);
        for piece in by_name.get(name).filter(|_| followed.insert(name)).into_iter().flatten() {
            pending.extend(&piece.calls);
            words.extend(&piece.words);
            let named = piece.words.iter().filter_map(|word| by_name.get(word)).flatten();
            // A table of names is a constant too. It calls nothing, unlike a function with a variable's name.
            let constants = named.filter(|it| it.strings.len() == 1 || it.calls.is_empty());
            for text in constants.chain([piece]).flat_map(|it| &it.strings).map(|it| it.trim_matches('"')) {
                words.extend(Some(text).filter(|it| is_aclnn(it) && it.chars().all(char::is_alphanumeric)));
                texts.extend(text.split("%s").flat_map(|it| it.split("{}")).map(str::to_owned));
            }
        }
    }
    (words, texts)
}
