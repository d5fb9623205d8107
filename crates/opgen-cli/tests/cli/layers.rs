//! In every crate, the top-level modules can be read in an order: none leads back to itself through its
//! imports. Unit tests may import what they like.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::support::{Files, files_under};

#[test]
fn no_crate_has_an_import_circle() {
    let mut found = Vec::new();
    for folder in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..")).unwrap() {
        let folder = folder.unwrap();
        let imports = circular_imports(&files_under(&folder.path().join("src")));
        found.extend(imports.iter().map(|import| format!("{}: {import}", folder.file_name().display())));
    }
    assert!(found.is_empty(), "these imports are part of a circle:\n{}", found.join("\n"));
}

#[test]
fn a_circle_is_seen_through_re_exports_groups_and_super() {
    let files = [
        ("lib.rs", "mod a; mod b; mod c; mod d; pub use b::{Inner as Outer};"),
        ("a.rs", "use crate::{d::D, Outer};"),
        ("b/mod.rs", "mod inner; use super::d;"),
        ("b/inner.rs", "use super::a; fn f() { super::super::c::g() }"),
        ("c.rs", "use super::a::A;"),
        ("d.rs", "// crate::a\n mod tests { use crate::a; }"),
    ];
    let files = files.map(|(path, text)| (path.to_owned(), text.to_owned())).into();
    assert_eq!(circular_imports(&files), ["a.rs uses b", "b/inner.rs uses c", "c.rs uses a"]);
}

fn circular_imports(files: &Files) -> Vec<String> {
    let is_root = |path: &str| path == "lib.rs" || path == "main.rs";
    let root = files.iter().find(|(path, _)| is_root(path)).unwrap().1;
    let homes = homes(&trees(root.parse().unwrap()));

    let mut imports = BTreeSet::new();
    for (path, text) in files.iter().filter(|(path, _)| !is_root(path)) {
        let Some(stem) = path.strip_suffix(".rs") else { continue };
        let modules: Vec<&str> = stem.trim_end_matches("/mod").split('/').collect();
        if !modules.contains(&"tests") {
            let names = names_from_root(&trees(text.parse().unwrap()), modules.len());
            let used = names.iter().filter_map(|name| homes.get(name)).filter(|used| *used != modules[0]);
            imports.extend(used.map(|used| (path, modules[0], used.as_str())));
        }
    }
    let leads_to = |start: &str, goal: &str| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(module) = pending.pop() {
            let next = imports.iter().filter(|(_, user, used)| *user == module && seen.insert(*used));
            pending.extend(next.map(|(.., used)| *used));
        }
        seen.contains(goal)
    };
    let circular = imports.iter().filter(|(_, user, used)| leads_to(used, user));
    circular.map(|(path, _, used)| format!("{path} uses {used}")).collect()
}

/// For each module that the crate's root declares, and each name that it takes from one, that module.
fn homes(root: &[TokenTree]) -> BTreeMap<String, String> {
    let declared = root.windows(2).filter(|pair| is(&pair[0], "mod"));
    let modules: BTreeSet<String> = declared.map(|pair| pair[1].to_string()).collect();
    let mut homes = BTreeMap::new();
    for statement in root.split(|tree| is(tree, ";")) {
        let Some(start) = statement.iter().position(|tree| is(tree, "use")) else { continue };
        let path = &statement[start..];
        if let Some(module) = path.iter().map(TokenTree::to_string).find(|name| modules.contains(name)) {
            homes.extend(bound_names(path).into_iter().map(|name| (name, module.clone())));
        }
    }
    homes.extend(modules.into_iter().map(|module| (module.clone(), module)));
    homes
}

/// The names that a `use` brings in.
fn bound_names(path: &[TokenTree]) -> Vec<String> {
    let bound = |last: &TokenTree| match last {
        TokenTree::Group(group) => bound_names(&trees(group.stream())),
        TokenTree::Ident(name) => vec![name.to_string()],
        _ => panic!("a glob in a crate's root hides which module a name is from"),
    };
    path.split(|tree| is(tree, ",")).filter_map(<[_]>::last).flat_map(bound).collect()
}

/// What follows `crate::`, or as many `super::` as lead to the root from `depth` modules down.
fn names_from_root(code: &[TokenTree], depth: usize) -> Vec<String> {
    let mut names = Vec::new();
    for (index, tree) in code.iter().enumerate() {
        let before = &code[..index];
        let steps = || before.rchunks_exact(3).take_while(|step| is(&step[1], ":") && is(&step[2], ":"));
        let is_from_root = steps().next().is_some_and(|step| is(&step[0], "crate"))
            || steps().take_while(|step| is(&step[0], "super")).count() == depth;
        match (tree, before) {
            (TokenTree::Ident(name), _) if is_from_root => names.push(name.to_string()),
            (TokenTree::Group(group), _) if is_from_root && group.delimiter() == Delimiter::Brace => {
                let paths = trees(group.stream());
                names.extend(
                    paths.split(|tree| is(tree, ",")).filter_map(<[_]>::first).map(TokenTree::to_string),
                );
            }
            (_, [.., keyword, module]) if is(keyword, "mod") && is(module, "tests") => {}
            (TokenTree::Group(group), [.., keyword, _]) if is(keyword, "mod") => {
                names.extend(names_from_root(&trees(group.stream()), depth + 1));
            }
            (TokenTree::Group(group), _) => names.extend(names_from_root(&trees(group.stream()), depth)),
            _ => {}
        }
    }
    names
}

fn trees(stream: TokenStream) -> Vec<TokenTree> {
    stream.into_iter().collect()
}

fn is(tree: &TokenTree, text: &str) -> bool {
    match tree {
        TokenTree::Ident(name) => name == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        TokenTree::Group(_) | TokenTree::Literal(_) => false,
    }
}
