//! Cuts a C++ file into its declarations, definitions and directives.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::tokens::{self, after_group, is_word, lexemes, outermost};
use super::walk::Walker;
use crate::piece::Piece;
use crate::range_in;

/// What these namespaces hold is not a project's own, though it may have the same name, as `at::sum` does.
const FOREIGN: [&str; 4] = ["at", "c10", "std", "torch"];
const TYPE_KEYS: [&str; 4] = ["class", "enum", "struct", "union"];
const NOT_NAMES: [&str; 5] = ["__attribute__", "alignas", "decltype", "final", "static_assert"];

struct Draft<'a> {
    piece: Piece<'a>,
    bytes: Range<usize>,
    hasher: DefaultHasher,
    tokens: Vec<&'a str>,
}

pub fn pieces(source: &str) -> Vec<Piece<'_>> {
    let mut drafts = drafts(source);
    let (mut found, mut next) = (Vec::new(), 0);
    // For each `#if` that is open, its directives so far.
    let mut conditions: Vec<Vec<Vec<&str>>> = Vec::new();
    for lexeme in lexemes(source) {
        let place = range_in(source, lexeme).start;
        next += drafts[next..].iter().take_while(|draft| draft.bytes.end <= place).count();
        let draft = drafts.get_mut(next).filter(|draft| draft.bytes.start <= place);
        let Some(directive) = lexeme.strip_prefix('#') else {
            if let Some(draft) = draft {
                (lexeme, &conditions).hash(&mut draft.hasher);
                draft.piece.words.extend(conditions.iter().flatten().flatten().filter(|word| is_word(word)));
                draft.tokens.push(lexeme);
            }
            continue;
        };
        // The lexer would take `#` and `##` in a macro for the start of another directive.
        let words: Vec<&str> = directive.split('#').flat_map(lexemes).collect();
        match words.first().copied().unwrap_or_default() {
            "if" | "ifdef" | "ifndef" => conditions.push(vec![words]),
            "endif" => _ = conditions.pop(),
            key if key.starts_with("el") => {
                conditions.last_mut().into_iter().for_each(|open| open.push(words.clone()))
            }
            _ => {
                let mut hasher = DefaultHasher::new();
                (&words, directive.matches('#').count(), &conditions).hash(&mut hasher);
                let mut piece = Piece { digest: hasher.finish(), ..of_directive(directive, &words) };
                piece.words.extend(conditions.iter().flatten().flatten().filter(|word| is_word(word)));
                found.push(piece);
            }
        }
    }
    found.extend(drafts.into_iter().map(|Draft { mut piece, hasher, tokens, .. }| {
        add_uses(&mut piece, &tokens);
        Piece { digest: hasher.finish(), ..piece }
    }));
    found
}

/// Finds the declarations and definitions, and their names.
fn drafts(source: &str) -> Vec<Draft<'_>> {
    let tokens = tokens::read(source);
    let (mut walker, mut drafts) = (Walker::new(&tokens, |name, _| name != "decltype"), Vec::new());
    let mut add = |piece, own: Range<usize>, scope: &[&str]| {
        // Of two arms of an `#if` that open one brace, the walker sees only the last. The other lies just before it.
        let start = own.start.checked_sub(1).map_or(0, |before| range_in(source, tokens[before]).end);
        let mut hasher = DefaultHasher::new();
        scope.hash(&mut hasher);
        let bytes = start..range_in(source, tokens[own.end - 1]).end;
        drafts.push(Draft { piece, bytes, hasher, tokens: Vec::new() });
    };
    let mut end = 0;
    loop {
        let head = walker.next_head();
        // The walker passes over a macro's call, which may define anything.
        let gap = end..head.as_ref().map_or(tokens.len(), |head| head.start);
        if tokens[gap.clone()].contains(&"(") {
            let given = tokens[gap.clone()].windows(3).filter(|around| {
                ["(", ","].contains(&around[0]) && is_word(around[1]) && [",", ")"].contains(&around[2])
            });
            let defines = given.map(|around| around[1]).collect();
            add(Piece { defines, is_vague: true, ..Piece::default() }, gap, &walker.scope);
        }
        let Some(head) = head else { return drafts };
        end = after_group(&tokens, head.end);
        if tokens[head.start] != ";" {
            let piece = named(&tokens[head.clone()], &tokens[head.end..end], &walker.scope);
            add(piece, head.start..end, &walker.scope);
        }
    }
}

fn named<'a>(head: &[&'a str], body: &[&'a str], scope: &[&str]) -> Piece<'a> {
    let outer: Vec<usize> = outermost(head).filter(|&index| head[index] != "<").collect();
    let plain: Vec<&str> = outer.iter().map(|&index| head[index]).collect();
    if plain.contains(&"operator") || plain.contains(&"namespace") && !plain.contains(&"=") {
        return Piece::default();
    }
    let (mut defines, mut is_shared) = (Vec::new(), false);
    for declarator in outer.split(|&index| head[index] == ",") {
        let after = |place: usize| declarator.get(place + 1).map_or(";", |&index| head[index]);
        let name = (0..declarator.len()).find(|&place| {
            let word = head[declarator[place]];
            is_word(word)
                && !NOT_NAMES.contains(&word)
                && ["(", "[", "=", ":", ";", "final"].contains(&after(place))
        });
        let Some(place) = name else { continue };
        let index = declarator[place];
        is_shared |= after(place) == "(" || head[..index].ends_with(&["::"]);
        defines.push(match head[index..] {
            [_, "(", "*" | "&", pointer, ")", ..] => pointer,
            _ => head[index],
        });
    }
    let is_type = plain.iter().any(|word| TYPE_KEYS.contains(word)) && !plain.contains(&"(");
    defines.retain(|name| !TYPE_KEYS.contains(name));
    if is_type && plain.contains(&"enum") {
        let values = body.windows(2).filter(|pair| ["{", ","].contains(&pair[0]) && is_word(pair[1]));
        defines.extend(values.map(|pair| pair[1]));
    }
    let is_private = !is_shared || plain.contains(&"static") || scope.contains(&"");
    Piece { defines, is_private, is_extern: plain.contains(&"extern"), ..Piece::default() }
}

fn of_directive<'a>(text: &'a str, words: &[&'a str]) -> Piece<'a> {
    let mut piece = Piece { is_private: true, ..Piece::default() };
    match words {
        ["define" | "undef", name, rest @ ..] => {
            piece.defines.push(name);
            add_uses(&mut piece, rest);
        }
        ["include", ..] => {
            let path = text.split(['"', '<', '>']).nth(1);
            piece.includes = path.and_then(|path| path.rsplit('/').next());
        }
        _ => {}
    }
    piece
}

/// A member is reached through its class, so what follows `.` or `->` does not count.
pub fn add_uses<'a>(piece: &mut Piece<'a>, tokens: &[&'a str]) {
    piece.strings.extend(tokens.iter().filter(|token| token.starts_with('"')));
    let mut root = "";
    for (index, &word) in tokens.iter().enumerate().filter(|(_, word)| is_word(word)) {
        let before = &tokens[..index];
        let is_qualified = matches!(before, [.., outer, "::"] if is_word(outer) && *outer != "return");
        root = if is_qualified { root } else { word };
        // `->` also leads to a function's result type, which is no call.
        let is_called = matches!(tokens.get(index + 1), Some(&("(" | "<")));
        let is_member = before.ends_with(&["."]) || before.ends_with(&["->"]) && is_called;
        if is_member || is_qualified && FOREIGN.contains(&root) {
            continue;
        }
        if is_called || is_qualified { &mut piece.calls } else { &mut piece.words }.insert(word);
    }
}
