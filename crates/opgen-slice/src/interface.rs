//! A generated header, taken apart into the declarations that a slice may leave out, and the frame around them.

use opgen_scan::cpp::{is_word, lexemes};
use opgen_scan::range_in;

use crate::outline::{self, Shape};
use crate::text::keyword;

pub struct Interface {
    pieces: Vec<Piece>,
    /// The namespaces and structs that directly hold its functions and backward nodes.
    pub scopes: Vec<String>,
}

struct Piece {
    text: String,
    /// The function that it declares or the node that it defines, or `None` for a part of the frame.
    name: Option<String>,
    /// The text of it that can name something else.
    code: String,
}

impl Interface {
    /// Anything but directives, scopes, plain declarations, types and inline functions could mean something else in a
    /// copy, or with its neighbours gone. The error is the start of the first such thing.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = without_windows(text);
        let mut interface = Self { pieces: Vec::new(), scopes: Vec::new() };
        // The keyword and the name of each open scope.
        let mut open: Vec<(&str, &str)> = Vec::new();
        let is_scope =
            |head: &[&str], body: &[&str]| matches!(head, ["struct", _]) && body.contains(&"static");
        for piece in outline::pieces(&text, is_scope)? {
            let is_free = open.last().is_some_and(|&(keyword, _)| keyword == "namespace");
            let is_copyable = is_free && !piece.words().any(|word| word == "static" || is_place(word));
            let name = match (piece.shape, piece.head()) {
                (Shape::Open, [keyword, .., scope]) => {
                    open.push((keyword, scope));
                    None
                }
                (Shape::Close, _) => open.pop().and(None),
                (Shape::Directive, _) | (Shape::Statement, [] | ["using", ..] | ["struct", _]) => None,
                (Shape::Function, ["inline", ..]) if is_copyable => None,
                // The types with a base are the backward nodes, of which there is one for each formula.
                (Shape::Type, head) if is_copyable => piece.type_name().filter(|_| head.contains(&":")),
                (Shape::Statement, head) if is_free || !open.is_empty() && head.contains(&"static") => {
                    Some(declared_name(head).ok_or_else(|| piece.start())?)
                }
                _ => return Err(piece.start()),
            };
            let code = match name {
                None => piece.text.to_owned(),
                Some(_) if piece.shape == Shape::Statement => String::new(),
                Some(name) => {
                    piece.words().filter(|word| *word != name).flat_map(|word| [word, " "]).collect()
                }
            };
            if let Some((_, scope)) = name.and(open.last())
                && !interface.scopes.iter().any(|known| known == scope)
            {
                interface.scopes.push((*scope).to_owned());
            }
            interface.pieces.push(Piece { text: piece.text.to_owned(), name: name.map(str::to_owned), code });
        }
        Ok(interface)
    }

    /// What a source that includes any slice of it may be reading.
    pub fn code(&self) -> String {
        self.pieces.iter().flat_map(|piece| [piece.code.as_str(), "\n"]).collect()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.pieces.iter().filter_map(|piece| piece.name.as_deref())
    }

    /// A slice has no line numbers or comments, since they would change with the declarations that it leaves out.
    pub fn slice(&self, keeps: impl Fn(&str) -> bool) -> String {
        let kept = self.pieces.iter().filter(|piece| piece.name.as_deref().is_none_or(&keeps));
        kept.flat_map(|piece| [piece.text.as_str(), "\n"]).collect()
    }
}

/// Leaves out the first arm of each `#ifdef _WIN32` with an `#else`. A backward node has a head in each arm, and only
/// one closing brace.
fn without_windows(text: &str) -> String {
    let directives: Vec<&str> = lexemes(text).filter(|lexeme| lexeme.starts_with('#')).collect();
    let (mut kept, mut from) = (String::new(), 0);
    for three in directives.windows(3) {
        if three[0].trim_end() == "#ifdef _WIN32"
            && [three[1], three[2]].map(keyword) == [Some("else"), Some("endif")]
        {
            let [start, middle, end] = [0, 1, 2].map(|index| range_in(text, three[index]));
            kept.extend([&text[from..start.start], &text[middle.end..end.start]]);
            from = end.end;
        }
    }
    kept + &text[from..]
}

fn is_place(word: &str) -> bool {
    matches!(word, "__LINE__" | "__FILE__")
}

/// The name in `TYPE NAME(PARAMETERS)`, where no parameter calls anything.
fn declared_name<'a>(head: &[&'a str]) -> Option<&'a str> {
    let open = head.iter().position(|&token| token == "(")?;
    let [.., before, name] = head[..open] else { return None };
    let is_odd = |token: &&str| {
        token.starts_with('#') || is_place(token) || matches!(*token, "operator" | "typedef" | "template")
    };
    let is_plain = is_word(name)
        && before != "::"
        && head.last() == Some(&")")
        && !head[open + 1..].contains(&"(")
        && !head[..open].contains(&"=")
        && !head.iter().any(is_odd);
    is_plain.then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slice_has_every_overload_of_a_name_however_it_is_laid_out() {
        let header = "#pragma once\nnamespace ops { int b(); API std::pair<int, int>\n  a(int x, // ;\n  L y = {});\n\
                      struct S { static int a(char c = ';'); static int c(); }; }";
        assert_eq!(
            Interface::parse(header).unwrap().slice(|name| name == "a"),
            "#pragma once\nnamespace ops {\nAPI std::pair<int, int>\n  a(int x, // ;\n  L y = {});\n\
             struct S {\nstatic int a(char c = ';');\n}\n;\n}\n"
        );
    }

    #[test]
    fn a_node_is_left_out_like_a_function_and_what_it_names_counts_as_named() {
        let header = "namespace ops {\nusing at::Tensor;\nstruct Size { int n; };\n#ifdef _WIN32\nstruct A : Node {\n\
                      #else\nstruct API A : Node {\n#endif\nvoid f() { g(); } };\nint g();\n}";
        let interface = Interface::parse(header).unwrap();
        assert_eq!(
            interface.slice(|_| false),
            "namespace ops {\nusing at::Tensor;\nstruct Size { int n; };\n}\n"
        );
        assert!(
            interface.slice(|name| name == "A").contains("struct API A : Node {\n\nvoid f() { g(); } };")
        );
        let code = interface.code();
        assert!(lexemes(&code).any(|word| word == "g") && !lexemes(&code).any(|word| word == "A"));
    }

    #[test]
    fn a_header_with_more_than_declarations_is_refused() {
        for inside in [
            "int a() { return 1; }",
            "inline int a() { return __LINE__; }",
            "int a(int x = b());",
            "int operator+(A a, A b);",
            "DECLARE(a);",
            "int x = a(1);",
            "struct S { virtual int a(); static int b(); };",
            "struct S : T { static inline int a = b(); };",
            "int a(\n#if X\nint x\n#endif\n);",
            "int\n#if X\nconst\n#endif\na();",
            "namespace { int a(); }",
        ] {
            assert!(Interface::parse(&format!("namespace ops {{\n{inside}\n}}")).is_err(), "{inside}");
        }
        assert!(Interface::parse("int a();").is_err());
    }
}
