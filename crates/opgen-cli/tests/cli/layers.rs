//! In every crate, the top-level modules can be read in an order: none leads back to itself through its
//! imports. Below them, no two files import each other, but for a module and one within it. Unit tests may import
//! what they like.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};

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

#[test]
fn two_files_that_import_each_other_are_seen_at_any_depth() {
    let files = [
        ("lib.rs", "mod a;"),
        ("a/mod.rs", "mod b; mod c; mod d; pub use c::{C as Renamed}; fn f() { b::g(); d::h() }"),
        ("a/b.rs", "use super::{Renamed, f}; use crate::a; fn g() { a::d::h() }"),
        ("a/c.rs", "mod inner { use super::super::b::{self, g}; }"),
        ("a/d.rs", "use super::{c, f};"),
    ];
    let files = files.map(|(path, text)| (path.to_owned(), text.to_owned())).into();
    assert_eq!(circular_imports(&files), ["a/b.rs uses a::c", "a/c.rs uses a::b"]);
}

/// The names that lead to a module from the crate's root, or the steps of a path.
type Steps = Vec<String>;

/// A file, with each path in it and the name that a `use` of that path brings in.
struct Module<'a> {
    file: &'a str,
    paths: Vec<(Steps, String)>,
    imported: BTreeMap<String, Steps>,
}

fn circular_imports(files: &Files) -> Vec<String> {
    let modules: BTreeMap<Steps, Module<'_>> =
        files.iter().filter_map(|(file, text)| module(file, text)).collect();
    let mut imports = BTreeSet::new();
    for (user, module) in &modules {
        let used = module.paths.iter().map(|(path, _)| home(&modules, user.clone(), path));
        let apart = used.filter(|used| !used.starts_with(user) && !user.starts_with(used));
        imports.extend(apart.map(|used| (user.clone(), used)));
    }
    let at_top = imports.iter().map(|(user, used)| (&user[0], &used[0]));
    let at_top: BTreeSet<_> = at_top.filter(|(user, used)| user != used).collect();
    let leads_to = |start: &String, goal: &String| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(module) = pending.pop() {
            let next = at_top.iter().filter(|(user, used)| *user == module && seen.insert(*used));
            pending.extend(next.map(|(_, used)| *used));
        }
        seen.contains(goal)
    };
    let circular = imports.iter().filter(|(user, used)| {
        imports.contains(&(used.clone(), user.clone()))
            || (user[0] != used[0] && leads_to(&used[0], &user[0]))
    });
    circular.map(|(user, used)| format!("{} uses {}", modules[user].file, used.join("::"))).collect()
}

fn module<'a>(file: &'a str, text: &str) -> Option<(Steps, Module<'a>)> {
    let stem = file.strip_suffix(".rs")?.trim_end_matches("/mod");
    let place: Steps =
        stem.split('/').filter(|_| !["lib", "main"].contains(&stem)).map(str::to_owned).collect();
    let code = trees(text.parse().unwrap());
    let uses = code.split(|tree| is(tree, ";")).filter_map(|statement| {
        Some(paths(&statement[statement.iter().position(|tree| is(tree, "use"))? + 1..], &[]))
    });
    // A path that starts with the name that it brings in is another crate's, or a child's.
    let imported = uses.flatten().filter(|(path, name)| path[0] != *name).map(|(path, name)| (name, path));
    let module = Module { file, paths: paths(&code, &[]), imported: imported.collect() };
    let has_glob = code.windows(2).any(|pair| {
        is(&pair[0], "mod") && module.paths.contains(&(vec![pair[1].to_string(), "*".into()], "*".into()))
    });
    assert!(!has_glob, "a glob in {file} hides which module a name is from");
    (!place.iter().any(|name| name == "tests")).then_some((place, module))
}

/// The module that defines what `path` names in the module `place`.
fn home(modules: &BTreeMap<Steps, Module<'_>>, mut place: Steps, path: &[String]) -> Steps {
    for (index, step) in path.iter().enumerate() {
        let child = [&place[..], std::slice::from_ref(step)].concat();
        match (step.as_str(), modules[&place].imported.get(step)) {
            ("crate", _) => place.clear(),
            ("super", _) => _ = place.pop(),
            ("self", _) => {}
            _ if modules.contains_key(&child) => place = child,
            (_, Some(source)) => return home(modules, place, &[source, &path[index + 1..]].concat()),
            (_, None) => break,
        }
    }
    place
}

/// Each path of two steps or more, with its last step or the name after its `as`. All start with `prefix`.
fn paths(mut code: &[TokenTree], prefix: &[String]) -> Vec<(Steps, String)> {
    let (mut found, mut path) = (Vec::<(Steps, String)>::new(), prefix.to_vec());
    while let [tree, rest @ ..] = code {
        code = rest;
        match (tree, rest) {
            (TokenTree::Ident(step), [first, second, after @ ..]) if is(first, ":") && is(second, ":") => {
                path.push(step.to_string());
                code = after;
                continue;
            }
            (_, [name, TokenTree::Group(body), after @ ..]) if is(tree, "mod") => {
                let outward = paths(&trees(body.stream()), &[]).into_iter().filter(|_| !is(name, "tests"));
                found.extend(
                    outward.map(|(path, name)| (path[usize::from(path[0] == "super")..].to_vec(), name)),
                );
                code = after;
            }
            (TokenTree::Group(group), _) => found.extend(paths(&trees(group.stream()), &path)),
            _ if path.is_empty() || !(is(tree, "*") || matches!(tree, TokenTree::Ident(_))) => {}
            _ => {
                path.extend((!is(tree, "self")).then(|| tree.to_string()));
                let mut name = path[path.len() - 1].clone();
                if let [word, alias, after @ ..] = rest
                    && is(word, "as")
                {
                    (name, code) = (alias.to_string(), after);
                }
                found.push((path, name));
            }
        }
        path = prefix.to_vec();
    }
    found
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
