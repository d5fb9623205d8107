//! Finds the schemas that a C++ file gives to `torch::Library::def`.

use super::tokens;

pub struct Registration<'a> {
    /// The name in the `TORCH_LIBRARY` block around it, unless a macro supplies that name.
    pub library: Option<&'a str>,
    /// The adjacent string literals, as slices of the source. There is at least one token.
    pub literals: Vec<&'a str>,
    /// The argument is only those literals, with no macro or expression among them.
    pub is_whole: bool,
}

/// pybind11's `def` has the same name, so what lies in a `PYBIND11_MODULE` is passed over.
pub fn registrations(source: &str) -> Vec<Registration<'_>> {
    let tokens = tokens::read(source);
    let (mut found, mut library, mut is_pybind) = (Vec::new(), None, false);
    for index in 0..tokens.len() {
        let argument = match &tokens[index..] {
            [block, "(", name, next, ..]
                if block.contains("TORCH_LIBRARY") || *block == "PYBIND11_MODULE" =>
            {
                library = Some(*name)
                    .filter(|name| *next == "," && name.contains(|c: char| c.is_ascii_lowercase()));
                is_pybind = *block == "PYBIND11_MODULE";
                continue;
            }
            _ if is_pybind => continue,
            ["." | "->", "def", "(", "TORCH_SELECTIVE_SCHEMA", "(", rest @ ..]
            | ["." | "->", "def", "(", "torch", "::", "schema", "(", rest @ ..]
            | ["." | "->", "def", "(", rest @ ..] => rest,
            _ => continue,
        };
        let count = argument.iter().take_while(|token| token.ends_with('"')).count();
        let literals = argument.iter().take(count.max(1)).copied().collect::<Vec<_>>();
        let is_whole = count > 0 && matches!(argument.get(count), Some(&("," | ")")));
        found.extend((!literals.is_empty()).then_some(Registration { library, literals, is_whole }));
    }
    found
}

impl Registration<'_> {
    pub fn text(&self) -> String {
        self.literals.iter().map(|literal| value(literal)).collect()
    }
}

fn value(literal: &str) -> String {
    let (prefix, inside) = literal.split_once('"').unwrap_or_default();
    if prefix.ends_with('R') {
        let (delimiter, rest) = inside.split_once('(').unwrap_or_default();
        return rest.strip_suffix(&format!("){delimiter}\"")).unwrap_or(rest).to_owned();
    }
    let (mut characters, mut value) = (inside.strip_suffix('"').unwrap_or(inside).chars(), String::new());
    while let Some(c) = characters.next() {
        value.extend(match (c == '\\').then(|| characters.next()) {
            None => Some(c),
            Some(Some('n' | 't' | 'r')) => Some(' '),
            Some(escaped) => escaped.filter(|&c| c != '\n'),
        });
    }
    value
}
