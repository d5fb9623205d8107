//! The readers on real specs, from the folder that `OPGEN_CORPUS` names.

#[expect(dead_code, reason = "it also serves the tests in main.rs")]
mod support;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use opgen_syntax::yaml::Node;
use opgen_syntax::{Diagnostic, Text, expr, schema};

use crate::support::{Document, assert_same_data};

type Test = (&'static str, fn(&Path));

const TESTS: [Test; 4] = [
    ("registered_schemas_round_trip", registered_schemas_round_trip),
    ("spec_schemas_round_trip", spec_schemas_round_trip),
    ("spec_expressions_parse", spec_expressions_parse),
    ("specs_read_as_serde_yaml_reads_them", specs_read_as_serde_yaml_reads_them),
];

/// Without the corpus, each test is reported as ignored.
fn main() -> ExitCode {
    let corpus = std::env::var_os("OPGEN_CORPUS").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let trial = |(name, test): Test| {
        let folder = corpus.clone().unwrap_or_default();
        let run = move || {
            test(&folder);
            Ok(())
        };
        Trial::test(format!("corpus::{name}"), run).with_ignored_flag(corpus.is_none())
    };
    libtest_mimic::run(&Arguments::from_args(), TESTS.map(trial).into()).exit_code()
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    entries.map(|entry| entry.unwrap().path())
}

fn spec_files(corpus: &Path) -> impl Iterator<Item = PathBuf> {
    let releases = children(&corpus.join("op-plugin")).filter(|release| release.is_dir());
    releases.flat_map(|release| children(&release.join("op_plugin/config")))
}

/// Tries `read` on each scalar of every spec, with the keys that lead to it. Returns how many of them
/// it took up, all of which must be sound.
fn count_sound(corpus: &Path, read: impl Fn(&[&str], &Text) -> Option<Result<(), Diagnostic>>) -> usize {
    fn visit<'a>(node: &'a Node, keys: &mut Vec<&'a str>, on_text: &mut impl FnMut(&[&str], &Text)) {
        node.as_text().into_iter().for_each(|text| on_text(keys, text));
        node.as_list().unwrap_or_default().iter().for_each(|item| visit(item, keys, on_text));
        for (key, value) in node.as_map().unwrap_or_default() {
            keys.push(key);
            visit(value, keys, on_text);
            keys.pop();
        }
    }
    let (mut sound, mut faults) = (0, Vec::new());
    for path in spec_files(corpus) {
        let document = Document::read(fs::read(&path).unwrap());
        visit(document.clean(), &mut Vec::new(), &mut |keys, text| match read(keys, text) {
            Some(Ok(())) => sound += 1,
            Some(Err(fault)) => faults.push(format!("{path:?}\n{}", fault.render(&document.sources, false))),
            None => {}
        });
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    sound
}

fn round_trip(text: &Text) -> Result<(), Diagnostic> {
    let parsed = schema::parse(text)?;
    let printed = parsed.to_string();
    assert_eq!(schema::parse(&printed.as_str().into()).unwrap(), parsed);
    let unspaced = |text: &str| text.replace(|c: char| c.is_whitespace() || "()".contains(c), "");
    assert_eq!(unspaced(&printed), unspaced(text));
    Ok(())
}

fn registered_schemas_round_trip(corpus: &Path) {
    let lists: Vec<_> =
        children(&corpus.join("schemas")).map(|path| fs::read_to_string(path).unwrap()).collect();
    let schemas: Vec<_> = lists.iter().flat_map(|list| list.lines()).collect();
    assert!(schemas.len() >= 150, "only {} schemas", schemas.len());
    for text in schemas {
        round_trip(&text.into()).unwrap_or_else(|fault| panic!("{text}: {}", fault.message));
    }
}

fn spec_schemas_round_trip(corpus: &Path) {
    let count = count_sound(corpus, |keys, text| {
        matches!(keys, [_, "func"] | ["backward", "name"]).then(|| round_trip(text))
    });
    assert!(count > 4000, "only {count} schemas");
}

fn spec_expressions_parse(corpus: &Path) {
    let count = count_sound(corpus, |keys, text| match keys {
        [_, "gen_opapi", .., "exec"] => Some(expr::parse_list(text).map(drop)),
        [_, "gen_opapi", "new_params", _] | [_, "gen_opapi", _, "size" | "dtype"] => {
            Some(expr::parse(text).map(drop))
        }
        ["backward", "name" | "version"] => None,
        ["backward", _] => Some(expr::parse(text).map(drop)),
        _ => None,
    });
    assert!(count > 3000, "only {count} expressions");
}

fn specs_read_as_serde_yaml_reads_them(corpus: &Path) {
    let files: Vec<_> = spec_files(corpus).collect();
    assert!(files.len() >= 12, "only {} files", files.len());
    for path in files {
        let text = fs::read_to_string(&path).unwrap();
        let theirs = serde_yaml::from_str(text.trim_start_matches('\u{feff}')).unwrap();
        assert_same_data(Document::read(&text).clean(), &theirs);
    }
}
