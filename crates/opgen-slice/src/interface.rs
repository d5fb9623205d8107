//! A generated header, taken apart into the declarations that a slice may leave out, and the frame around them.

use opgen_scan::cpp::{after_group, is_word, lexemes};
use opgen_scan::range_in;

pub struct Interface {
    pieces: Vec<Piece>,
    /// The namespaces and structs that directly hold its functions.
    pub scopes: Vec<String>,
}

struct Piece {
    text: String,
    /// The function that it declares, or `None` for a part of the frame.
    name: Option<String>,
}

impl Interface {
    /// Anything but directives, scopes and plain declarations could mean something else in a copy, or with its
    /// neighbours gone. The error is the start of the first such thing.
    pub fn parse(text: &str) -> Result<Self, String> {
        let tokens: Vec<&str> = lexemes(text).collect();
        let mut interface = Self { pieces: Vec::new(), scopes: Vec::new() };
        // The keyword and the name of each open scope.
        let mut open: Vec<(&str, &str)> = Vec::new();
        let (mut start, mut index) = (0, 0);
        while let Some(&token) = tokens.get(index) {
            if !token.starts_with('#') && !matches!(token, "{" | "}" | ";") {
                index = after_group(&tokens, index);
                continue;
            }
            let piece = &text[range_in(text, tokens[start]).start..range_in(text, token).end];
            let refusal = || piece.lines().next().unwrap_or_default().chars().take(80).collect::<String>();
            let mut name = None;
            match (&tokens[start..index], token) {
                ([keyword @ "namespace", .., scope] | [keyword @ "struct", scope], "{") => {
                    open.push((keyword, scope))
                }
                ([], "}") => _ = open.pop(),
                ([], _) if token != "{" => {}
                (head, ";") => {
                    let &(keyword, scope) = open.last().ok_or_else(refusal)?;
                    let is_free = keyword == "namespace" || head.contains(&"static");
                    name = Some(declared_name(head).filter(|_| is_free).ok_or_else(refusal)?.to_owned());
                    if !interface.scopes.iter().any(|known| known == scope) {
                        interface.scopes.push(scope.to_owned());
                    }
                }
                _ => return Err(refusal()),
            }
            interface.pieces.push(Piece { text: piece.to_owned(), name });
            index += 1;
            start = index;
        }
        tokens.get(start).map_or(Ok(interface), |unfinished| Err((*unfinished).to_owned()))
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

/// The name in `TYPE NAME(PARAMETERS)`, where no parameter calls anything.
fn declared_name<'a>(head: &[&'a str]) -> Option<&'a str> {
    let open = head.iter().position(|&token| token == "(")?;
    let [.., before, name] = head[..open] else { return None };
    let is_odd = |token: &&str| {
        token.starts_with('#')
            || matches!(*token, "operator" | "typedef" | "using" | "template" | "__LINE__" | "__FILE__")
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
    fn a_header_with_more_than_declarations_is_refused() {
        for inside in [
            "inline int a() { return 1; }",
            "int a(int x = b());",
            "int operator+(A a, A b);",
            "DECLARE(a);",
            "int x = a(1);",
            "struct S { virtual int a(); };",
            "int a(\n#if X\nint x\n#endif\n);",
            "int\n#if X\nconst\n#endif\na();",
            "namespace { int a(); }",
        ] {
            assert!(Interface::parse(&format!("namespace ops {{\n{inside}\n}}")).is_err(), "{inside}");
        }
        assert!(Interface::parse("int a();").is_err());
    }
}
