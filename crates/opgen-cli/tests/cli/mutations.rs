//! Whatever is done to a spec, it is either refused with an error or generated, and nothing panics.

use opgen_emit::{Context, Templates};
use opgen_model::{Features, HandWritten};
use opgen_model::{Flavor, Folder, SpecFile};
use opgen_syntax::{Severity, Sources};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use crate::support::{BASE, EXTENSION};

const SCRAPS: &str =
    "||\n|\t|- |: |, |?|[]|(a!)|*|!|&a |'|\"|{|}|(|)|，|算|-1|9999999999999999999|None|Tensor|int|self|out|_";

/// A word is replaced by a scrap or by another word, or a line is dropped or copied.
fn mutate(text: &str, (kind, place, other, scrap): (u8, Index, Index, &str)) -> String {
    let mut parts: Vec<&str> = match kind {
        0 | 1 => text.split_inclusive('\n').collect(),
        _ => text
            .split_inclusive(|c: char| !c.is_alphanumeric() && c != '_')
            .flat_map(|part| {
                <[&str; 2]>::from(part.split_at(part.char_indices().last().map_or(0, |(offset, _)| offset)))
            })
            .filter(|part| !part.is_empty())
            .collect(),
    };
    let words: Vec<usize> =
        (0..parts.len()).filter(|&index| kind == 4 || parts[index].contains(char::is_alphanumeric)).collect();
    if !words.is_empty() {
        let (place, other) = (*place.get(&words), parts[*other.get(&words)]);
        match kind {
            0 => parts[place] = "",
            1 => parts.insert(place, other),
            2 => parts[place] = other,
            _ => parts[place] = scrap,
        }
    }
    parts.concat()
}

proptest! {
    #![proptest_config(Config { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_mutated_spec_is_refused_or_generated(
        files in select(vec![&BASE[..], &BASE[..], &EXTENSION[..]]),
        target in select(&[0, 0, 0, 0, 0, 1, 2, 3, 4usize][..]),
        edits in prop::collection::vec((0..5u8, any::<Index>(), any::<Index>(), select(SCRAPS.split('|').collect::<Vec<_>>())), 1..3),
    ) {
        let mut folder = Folder::default();
        for (index, (name, text)) in files.iter().copied().enumerate() {
            let text = edits.iter().filter(|_| index == target % files.len()).fold(text.to_owned(), |text, &edit| mutate(&text, edit));
            let file = SpecFile::ALL.into_iter().find(|file| file.name() == name).unwrap();
            folder.insert(file, name.to_owned(), text.into());
        }
        let mut sources = Sources::default();
        let loaded = opgen_model::load(&folder, opgen_model::Purpose::default(), &mut sources);
        for diagnostic in &loaded.diagnostics {
            prop_assert!(diagnostic.render(&sources, false).contains(diagnostic.code.name()));
        }
        let has_error = loaded.diagnostics.iter().any(|found| found.severity == Severity::Error);
        prop_assert_eq!(loaded.spec.is_err(), has_error);
        if let Ok(spec) = &loaded.spec {
            let features = &Features { shards: 1, ..Features::of(Flavor::Master, false) };
            let templates = &Templates::new(Vec::new(), &sources).unwrap();
            let context = Context { spec, torch: spec.timeline.newest(), features, hand_written: &HandWritten::default(), templates };
            prop_assert_eq!(opgen_emit::files(&context).err().map(|fault| fault.message), None);
        }
    }
}
