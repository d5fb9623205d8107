//! Follows changed pieces of hand-written code back to the ops that reach them. Names are matched as words, so this
//! may find an op too many, and should never find one too few.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use opgen_emit::Excerpt;
use opgen_scan::piece::Piece;
use opgen_scan::{cpp, python};
use rayon::prelude::*;

use super::sources::Texts;

/// Where the pieces of `rules.yaml` are said to be.
const RULES: &str = "the rules";

struct Node<'a> {
    /// It is empty for an op.
    file: &'a str,
    piece: Piece<'a>,
}

/// One side's code.
pub struct Graph<'a> {
    nodes: Vec<Node<'a>>,
    /// The node of each op, in the order in which they were given.
    first_op: usize,
    /// The nodes that use each name, in C++ and in Python.
    users: [HashMap<&'a str, Vec<usize>>; 2],
    by_file: HashMap<&'a str, Vec<usize>>,
}

/// An op, from which hand-written code is reached.
pub struct Root<'a> {
    /// It has no overload.
    pub name: &'a str,
    /// What C++ calls it.
    pub function: &'a str,
    pub generated: &'a [Excerpt],
}

/// What the changes of one side lead to.
pub struct Reached<'a> {
    /// For each op, a changed piece that it reaches.
    pub causes: Vec<Option<String>>,
    /// The files with a change, and whether an op reaches any of their changes.
    pub files: BTreeMap<&'a str, bool>,
}

fn is_python(file: &str) -> bool {
    file.ends_with(".py")
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Generated Python calls the rule `x` as `_x_rule`.
fn rules_called(code: &str) -> impl Iterator<Item = &str> {
    cpp::lexemes(code).filter_map(|word| word.strip_prefix('_')?.strip_suffix("_rule"))
}

impl<'a> Graph<'a> {
    pub fn new(texts: &'a Texts, rules: &'a BTreeMap<String, String>, ops: &[Root<'a>]) -> Self {
        let read = |(file, text): (&'a String, &'a String)| {
            let pieces = if is_python(file) { python::pieces(text) } else { cpp::pieces(text) };
            pieces.into_iter().map(move |piece| Node { file, piece })
        };
        let mut nodes: Vec<Node<'a>> = texts.par_iter().flat_map_iter(read).collect();
        share_names(&mut nodes);
        let op_names: HashSet<&str> = ops.iter().map(|op| op.name).collect();
        for Node { piece, .. } in &mut nodes {
            piece.defines.extend(piece.registers.iter().filter(|name| op_names.contains(*name)));
        }
        nodes.extend(rules.iter().map(|(name, code)| {
            let (digest, calls) = (xxhash_rust::xxh3::xxh3_64(code.as_bytes()), rules_called(code).collect());
            Node { file: RULES, piece: Piece { digest, calls, defines: vec![name], ..Piece::default() } }
        }));
        let first_op = nodes.len();
        nodes.par_extend(ops.par_iter().map(|op| Node { file: "", piece: of_op(op) }));

        let (mut users, mut by_file) = ([HashMap::new(), HashMap::new()], HashMap::new());
        let mut add = |is_python: bool, name, index| {
            users[usize::from(is_python)].entry(name).or_insert_with(Vec::new).push(index);
        };
        for (index, Node { file, piece }) in nodes.iter().enumerate() {
            by_file.entry(*file).or_insert_with(Vec::new).push(index);
            // Many a variable has an op's name, such as `index` or `mean`.
            let words = piece.words.iter().filter(|word| is_python(file) || !op_names.contains(*word));
            words.chain(&piece.calls).for_each(|name| add(is_python(file), *name, index));
        }
        ops.iter().zip(first_op..).for_each(|(op, index)| add(true, op.name, index));
        Self { nodes, first_op, users, by_file }
    }

    /// Follows the pieces that `other` lacks, and the generated code of the ops for which `has_changed` holds.
    pub fn changes(&self, other: &Self, has_changed: impl Fn(usize) -> bool) -> Reached<'a> {
        let kept: HashSet<_> = other.nodes.iter().map(|node| (node.file, node.piece.digest)).collect();
        let is_new = |index: &usize| match index.checked_sub(self.first_op) {
            Some(op) => has_changed(op),
            None => !kept.contains(&(self.nodes[*index].file, self.nodes[*index].piece.digest)),
        };
        let mut by_file: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
        (0..self.nodes.len())
            .filter(is_new)
            .for_each(|index| by_file.entry(self.nodes[index].file).or_default().push(index));

        let mut reached =
            Reached { causes: vec![None; self.nodes.len() - self.first_op], files: BTreeMap::new() };
        for (file, changed) in by_file {
            let origins = self.spread(&changed);
            let ops = &origins[self.first_op..];
            reached.files.insert(file, ops.iter().any(Option::is_some));
            for (cause, origin) in reached.causes.iter_mut().zip(ops) {
                *cause = cause.take().or_else(|| origin.map(|origin| self.describe(origin)));
            }
        }
        reached.files.remove("");
        reached
    }

    /// For each node, the nearest of the `changed` ones that it depends on.
    fn spread(&self, changed: &[usize]) -> Vec<Option<usize>> {
        let mut origins = vec![None; self.nodes.len()];
        changed.iter().for_each(|&index| origins[index] = Some(index));
        let mut pending = VecDeque::from(changed.to_vec());
        while let Some(index) = pending.pop_front() {
            for user in self.dependents(index) {
                if origins[user].is_none() {
                    origins[user] = origins[index];
                    // Adapters that call an op never run its Meta.
                    let is_meta = user >= self.first_op && is_python(self.nodes[index].file);
                    pending.extend((!is_meta).then_some(user));
                }
            }
        }
        origins
    }

    fn dependents(&self, index: usize) -> impl Iterator<Item = usize> {
        let Node { file, piece } = &self.nodes[index];
        let users =
            piece.defines.iter().filter_map(|name| self.users[usize::from(is_python(file))].get(name));
        let users = users.flatten().filter(move |&&user| !piece.is_private || self.nodes[user].file == *file);
        let is_vague = piece.is_vague || piece.defines.is_empty() && piece.includes.is_none();
        users.chain(self.by_file.get(file).filter(|_| is_vague).into_iter().flatten()).copied()
    }

    fn describe(&self, index: usize) -> String {
        let Node { file, piece } = &self.nodes[index];
        match (piece.includes, piece.defines.first()) {
            (Some(header), _) => format!("the `#include` of `{header}` in `{file}`"),
            (_, Some(name)) if file.is_empty() => format!("the entry of `{name}`"),
            (_, Some(name)) if *file == RULES => format!("the rule `{name}`"),
            (_, Some(name)) if !piece.is_vague => format!("`{name}` in `{file}`"),
            _ => format!("`{file}`"),
        }
    }
}

/// Makes public what a header holds or declares `extern`. An `#include` stands for the names of its header.
fn share_names(nodes: &mut [Node<'_>]) {
    let included: HashSet<&str> = nodes.iter().filter_map(|node| node.piece.includes).collect();
    let (mut of_headers, mut declared) = (HashMap::<&str, BTreeSet<&str>>::new(), HashSet::new());
    for Node { file, piece } in &*nodes {
        if included.contains(file_name(file)) || file.ends_with(".h") {
            of_headers.entry(file_name(file)).or_default().extend(&piece.defines);
        }
        declared.extend(piece.defines.iter().copied().filter(|_| piece.is_extern));
    }
    for Node { file, piece } in nodes {
        let is_declared = piece.defines.iter().any(|name| declared.contains(name));
        piece.is_private &= !of_headers.contains_key(file_name(file)) && !is_declared;
        piece.defines.extend(piece.includes.and_then(|header| of_headers.get(header)).into_iter().flatten());
    }
}

fn of_op<'a>(op: &Root<'a>) -> Piece<'a> {
    let mut piece = Piece { defines: vec![op.function], calls: [op.function].into(), ..Piece::default() };
    for Excerpt { path, text, .. } in op.generated {
        if is_python(path) {
            piece.calls.extend(rules_called(text));
        } else {
            cpp::add_uses(&mut piece, &cpp::tokens(text));
        }
    }
    piece
}
