//! Finds the words that macros can bring into code. Those include words that `##` makes, which are written in no file.

use std::collections::{HashMap, HashSet};

use opgen_scan::cpp::after_group;

use crate::text::is_balanced;

/// Every `#define` of the build. One name has all its definitions at once, wherever they stand.
pub struct Macros<'a> {
    bodies: HashMap<&'a str, Vec<&'a str>>,
    /// The macros whose expansion can use `##`.
    pasting: HashSet<&'a str>,
    /// The macros whose expansion can have an unmatched parenthesis, and so take in the code around it.
    unbalanced: HashSet<&'a str>,
    /// The sorted names of macros and generated functions. Only these matter when `##` makes a word.
    goals: Vec<&'a str>,
}

/// `__LINE__` and `__COUNTER__` can be any number.
const DIGITS: [&str; 10] = ["0", "1", "2", "3", "4", "5", "6", "7", "8", "9"];

impl<'a> Macros<'a> {
    pub fn new(
        definitions: impl Iterator<Item = &'a [&'a str]>,
        names: impl Iterator<Item = &'a str>,
    ) -> Self {
        let mut bodies: HashMap<&str, Vec<&str>> = HashMap::new();
        let (mut pasting, mut unbalanced) = (Vec::new(), Vec::new());
        for (&name, body) in definitions.filter_map(<[_]>::split_first) {
            bodies.entry(name).or_default().extend(body.iter().filter(|token| is_piece(token)));
            // `, ## __VA_ARGS__` only drops a comma.
            pasting.extend(body.windows(2).any(|pair| pair[0] != "," && pair[1] == "##").then_some(name));
            unbalanced.extend((!is_balanced(body, "(", ")")).then_some(name));
        }
        let mut users: HashMap<&str, Vec<&str>> = HashMap::new();
        for (&name, body) in &mut bodies {
            body.sort_unstable();
            body.dedup();
            body.iter().for_each(|word| users.entry(word).or_default().push(name));
        }
        let mut goals: Vec<&str> = bodies.keys().copied().chain(names).collect();
        goals.sort_unstable();
        goals.dedup();
        Self { pasting: reach(&users, pasting), unbalanced: reach(&users, unbalanced), bodies, goals }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.bodies.contains_key(name)
    }

    /// The words of `code`, and of every macro that it can expand.
    pub fn expansion(&self, code: &[&'a str]) -> HashSet<&'a str> {
        reach(&self.bodies, code.iter().copied().filter(|token| is_piece(token)).collect())
    }

    /// Returns the tokens that can reach a `##`: each use of a macro, with its arguments, that involves a pasting
    /// macro.
    pub fn pasting_uses(&self, code: &[&'a str]) -> Vec<&'a str> {
        let pastes = |tokens: &[&str]| tokens.iter().any(|token| self.pasting.contains(token));
        if !pastes(code) {
            return Vec::new();
        }
        if !is_balanced(code, "(", ")") || code.iter().any(|token| self.unbalanced.contains(token)) {
            return code.to_vec();
        }
        let (mut uses, mut start) = (Vec::new(), 0);
        while let Some(token) = code.get(start) {
            let mut end = start + 1;
            // A macro can expand to the name of another, which takes the next arguments.
            while self.is_defined(token) && code.get(end) == Some(&"(") {
                end = after_group(code, end);
            }
            uses.extend(Some(&code[start..end]).filter(|tokens| pastes(tokens)).unwrap_or_default());
            start = end;
        }
        uses
    }

    /// Returns the goals that the words of `uses` can spell when joined in any order, and what those expand to.
    pub fn pasted(&self, mut uses: Vec<&'a str>) -> HashSet<&'a str> {
        let mut made = HashSet::new();
        while !uses.is_empty() {
            let words = self.expansion(&uses);
            let mut pieces: Vec<&str> = words.iter().copied().chain(DIGITS).collect();
            pieces.sort_unstable();
            let new: Vec<&str> =
                joined(&self.goals, &pieces).into_iter().filter(|goal| !words.contains(goal)).collect();
            if new.is_empty() {
                break;
            }
            made.extend(self.expansion(&new));
            uses.extend(new);
        }
        made
    }
}

/// Whether the token is a word or a number.
fn is_piece(token: &str) -> bool {
    token.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$')
}

fn reach<'a>(next: &HashMap<&'a str, Vec<&'a str>>, mut pending: Vec<&'a str>) -> HashSet<&'a str> {
    let mut reached = HashSet::new();
    while let Some(word) = pending.pop() {
        if reached.insert(word) {
            pending.extend(next.get(word).into_iter().flatten());
        }
    }
    reached
}

/// Finds the goals that can be made by joining pieces. Both lists are sorted, and are walked together as tries.
fn joined<'a>(goals: &[&'a str], pieces: &[&str]) -> Vec<&'a str> {
    let (mut found, mut joints) = (Vec::new(), HashSet::new());
    // The goals that share `depth` bytes, and the pieces that start with the last `length` of those.
    let mut pending = vec![(goals, 0, pieces, 0)];
    while let Some((goals, depth, open, length)) = pending.pop() {
        let mut rest = &open[open.partition_point(|piece| piece.len() == length)..];
        while let Some(byte) = rest.first().map(|piece| piece.as_bytes()[length]) {
            let (open, goals) = (with_byte(rest, length, byte), with_byte(goals, depth, byte));
            rest = &rest[open.len()..];
            let Some(&first) = goals.first() else { continue };
            pending.push((goals, depth + 1, open, length + 1));
            if open[0].len() == length + 1 && joints.insert(&first[..=depth]) {
                found.extend((first.len() == depth + 1).then_some(first));
                pending.push((goals, depth + 1, pieces, 0));
            }
        }
    }
    found
}

/// Selects the words that have `byte` at `offset`. They are sorted, and agree before `offset`.
fn with_byte<'s, 'a>(words: &'s [&'a str], offset: usize, byte: u8) -> &'s [&'a str] {
    let start = words.partition_point(|word| word.as_bytes().get(offset) < Some(&byte));
    &words[start..words.partition_point(|word| word.as_bytes().get(offset) <= Some(&byte))]
}
