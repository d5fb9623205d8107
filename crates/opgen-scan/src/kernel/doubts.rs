//! The places where a compiler may see another text than our preprocessor does, because an `#if` turns on what only
//! the compiler, the system's headers or CANN's can tell.

use std::collections::HashSet;
use std::ops::Range;

use opgen_syntax::Span;

use super::file::{CodeFile, Include};
use crate::cpp::tokens::{after_group, is_word, lexemes};
use crate::range_in;

/// How the macros of the compiler, the system and CANN start or end. Any other that is only tested for being defined
/// is taken for a switch of the project's build, which `defines` would name, though a header may define it too.
const FOREIGN_STARTS: [&str; 8] = ["_", "ACL_", "ASCEND", "CANN_", "GE_", "INC_", "METADEF_", "OP_ADD"];
const FOREIGN_ENDS: [&str; 3] = ["_MAX", "_MIN", "_VERSION"];

#[derive(Debug)]
pub(super) struct Doubt {
    /// The directive that cannot be decided, or the use of a macro that depends on one.
    pub cause: Span,
    pub text: Span,
    /// Whether the text is either all there or all absent, with no other arm in its place.
    pub is_only_arm: bool,
    /// The names that the text gives a value, in any arm.
    pub assigned: Vec<String>,
}

/// What the preprocessor came to know.
pub(super) struct Known<'a> {
    /// The files that it read, with their paths.
    pub files: Vec<(&'a str, &'a CodeFile)>,
    pub is_defined: &'a dyn Fn(&str) -> bool,
    /// Finds the project's file that an include refers to, given the path of the file that includes it.
    pub included: &'a dyn Fn(&Include, &str) -> Option<&'a CodeFile>,
}

/// A `#define` or an `#undef`.
struct Definition<'a> {
    span: Span,
    name: &'a str,
    /// The names in its body, but for its parameters.
    uses: Vec<&'a str>,
}

/// The lines from an `#if` to its `#endif`.
struct Group<'a> {
    file: (&'a str, &'a CodeFile),
    range: Range<usize>,
    /// The directive that starts each arm.
    arms: Vec<(Span, Vec<&'a str>)>,
}

struct Judge<'a> {
    known: &'a Known<'a>,
    definitions: Vec<Definition<'a>>,
    /// The macros whose definition depends on a condition that cannot be decided.
    unsure: HashSet<&'a str>,
    switches: Switches,
}

/// What is made of a macro that nothing in sight defines, and whose name does not look foreign.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Switches {
    Off,
    Unknown,
}

pub(super) fn find<'a>(known: &'a Known<'a>, switches: Switches) -> Vec<Doubt> {
    let mut judge = Judge { known, definitions: Vec::new(), unsure: HashSet::new(), switches };
    let groups: Vec<_> = known.files.iter().flat_map(|&file| judge.read(file)).collect();
    // A macro that is defined under one undecided condition can make another undecided, so this repeats.
    loop {
        let mut doubts: Vec<_> = groups.iter().flat_map(|group| judge.doubts(group)).collect();
        let is_unsure = |definition: &&Definition<'_>| {
            doubts.iter().any(|doubt| doubt.text.contains(definition.span))
                || definition.uses.iter().any(|name| judge.unsure.contains(name))
        };
        let unsure: HashSet<_> = judge.definitions.iter().filter(is_unsure).map(|it| it.name).collect();
        if unsure.len() == judge.unsure.len() {
            doubts.extend(known.files.iter().flat_map(|(_, file)| uses(file, &unsure)));
            return doubts;
        }
        judge.unsure = unsure;
    }
}

fn uses(file: &CodeFile, macros: &HashSet<&str>) -> Vec<Doubt> {
    let words = lexemes(file.text()).filter(|word| macros.contains(word));
    let places = words.map(|word| Span::new(file.id, range_in(file.text(), word)));
    places
        .map(|place| Doubt { cause: place, text: place, is_only_arm: false, assigned: Vec::new() })
        .collect()
}

impl<'a> Judge<'a> {
    fn read(&mut self, (path, file): (&'a str, &'a CodeFile)) -> Vec<Group<'a>> {
        let (mut open, mut closed) = (Vec::<Group<'a>>::new(), Vec::new());
        for directive in lexemes(file.text()).filter(|token| token.starts_with('#')) {
            let range = range_in(file.text(), directive);
            let (span, words) = (Span::new(file.id, range.clone()), Vec::from_iter(lexemes(&directive[1..])));
            match words[..] {
                ["if" | "ifdef" | "ifndef", ..] => {
                    open.push(Group { file: (path, file), range, arms: vec![(span, words)] })
                }
                ["elif" | "elifdef" | "elifndef" | "else", ..] => {
                    if let Some(group) = open.last_mut() {
                        group.arms.push((span, words));
                    }
                }
                ["endif", ..] => closed
                    .extend(open.pop().map(|group| Group { range: group.range.start..range.end, ..group })),
                ["define" | "undef", name, ..] => {
                    let has_parameters = directive[range_in(directive, name).end..].starts_with('(');
                    let (head, body) =
                        words.split_at(if has_parameters { after_group(&words, 2) } else { 2 });
                    let uses = body.iter().copied().filter(|word| is_word(word) && !head.contains(word));
                    self.definitions.push(Definition { span, name, uses: uses.collect() });
                }
                _ => {}
            }
        }
        closed
    }

    fn doubts(&self, group: &Group<'a>) -> Vec<Doubt> {
        let (path, file) = group.file;
        let Some((cause, _)) = group.arms.iter().find(|(_, words)| !self.decides(words, path)) else {
            return Vec::new();
        };
        let includes = file.includes.iter().filter(|include| group.range.contains(&include.range.start));
        let headers = includes.filter_map(|include| (self.known.included)(include, path));
        let doubt = |(file, range): (&CodeFile, Range<usize>)| {
            let words: Vec<_> = lexemes(file.text().get(range.clone()).unwrap_or_default()).collect();
            let assignments = words.windows(2).filter(|pair| matches!(pair[1], "=" | "{"));
            Doubt {
                cause: *cause,
                text: Span::new(file.id, range),
                is_only_arm: group.arms.len() == 1,
                assigned: assignments.map(|pair| pair[0].to_owned()).collect(),
            }
        };
        let texts = headers.map(|header| (header, 0..header.bytes.len()));
        texts.chain([(file, group.range.clone())]).map(doubt).collect()
    }

    fn decides(&self, directive: &[&'a str], path: &str) -> bool {
        let (mut rest, mut tested) = (directive, Vec::new());
        loop {
            rest = match rest {
                [] => return true,
                ["ifdef" | "ifndef" | "elifdef" | "elifndef" | "defined", name, after @ ..]
                | ["defined", "(", name, after @ ..]
                    if is_word(name) =>
                {
                    tested.push(*name);
                    if !self.knows_whether_defined(name) {
                        return false;
                    }
                    after
                }
                ["__has_include", "(", ..] => {
                    let (call, after) = rest.split_at(after_group(rest, 1));
                    let spelt = call[2..].concat();
                    let name = spelt.trim_matches(['"', '<', '>', ')']).to_owned();
                    let include = Include { name, range: 0..0, is_quoted: spelt.starts_with('"') };
                    if (self.known.included)(&include, path).is_none() {
                        return false;
                    }
                    after
                }
                ["if" | "elif" | "else", after @ ..] => after,
                [word, after @ ..] => {
                    // In `defined(A) && A > 1`, the value of an undefined `A` does not count.
                    let is_idle = tested.contains(word) && !(self.known.is_defined)(word);
                    if is_word(word) && !is_idle && !self.knows_value(word) {
                        return false;
                    }
                    after
                }
            };
        }
    }

    fn definitions_of(&self, name: &str) -> impl Iterator<Item = &Definition<'a>> {
        self.definitions.iter().filter(move |definition| definition.name == name)
    }

    /// The prelude's reserved names describe a kernel's compiler, and not the host's.
    fn is_given(&self, name: &str) -> bool {
        self.definitions_of(name).next().is_some()
            || (!name.starts_with('_') && (self.known.is_defined)(name))
    }

    fn knows_whether_defined(&self, name: &str) -> bool {
        let is_foreign = FOREIGN_STARTS.iter().any(|start| name.starts_with(start))
            || FOREIGN_ENDS.iter().any(|end| name.ends_with(end));
        let is_off = !is_foreign && self.switches == Switches::Off;
        !self.unsure.contains(name) && (name == "__cplusplus" || self.is_given(name) || is_off)
    }

    fn knows_value(&self, name: &'a str) -> bool {
        let (mut pending, mut seen) = (vec![name], HashSet::from(["true", "false", "defined"]));
        while let Some(name) = pending.pop() {
            if seen.insert(name) {
                if self.unsure.contains(name) || !self.is_given(name) {
                    return false;
                }
                pending.extend(self.definitions_of(name).flat_map(|definition| &definition.uses));
            }
        }
        true
    }
}
