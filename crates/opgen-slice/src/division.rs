//! Divides a generated source into two that, linked together, do what it does.
//!
//! Its *roots* are what has an effect outside it: functions that other sources can call, and registrations. Each goes
//! to exactly one side. Its *helpers*, such as the functions of an anonymous namespace, go to each side that names
//! them. Both sides get its directives and `using` lines, and keep its order, so a root is compiled as it was.

use std::collections::{BTreeMap, HashMap};

use opgen_scan::cpp::{after_group, is_word};
use opgen_scan::range_in;
use xxhash_rust::xxh3::Xxh3;

use crate::outline::{self, Piece, Shape};
use crate::text;

pub struct Source<'a> {
    pieces: Vec<(Piece<'a>, Role<'a>)>,
    /// The roots that share a key stay together, since torch tries an op's overloads in the order of their registration.
    roots: BTreeMap<&'a str, Vec<usize>>,
    /// The helpers and functions that a word can refer to.
    named: HashMap<&'a str, Vec<usize>>,
}

#[derive(Clone, Copy)]
enum Role<'a> {
    /// Both sides get it.
    Frame,
    Open(Scope),
    Close,
    /// A `;` on its own.
    Nothing,
    Helper {
        name: &'a str,
        has_state: bool,
    },
    Root {
        key: &'a str,
        /// Whether it is a function that the other side can declare by its head.
        is_declarable: bool,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Namespace,
    Anonymous,
    /// The `TORCH_LIBRARY` block, of which a namespace of ops has only one.
    Owner,
    /// Any other block of registrations.
    Library,
    /// The function that gives each backward node its Python class.
    Classes,
    /// An `if` around registrations, which each side that has some of them asks again.
    Condition,
}

/// The pieces of one side by their index, and whether each is there whole or is only declared.
type Side = BTreeMap<usize, bool>;

impl<'a> Source<'a> {
    /// The error is the start of the first piece that is none of the above.
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let mut source = Self { pieces: Vec::new(), roots: BTreeMap::new(), named: HashMap::new() };
        let mut open = Vec::new();
        for (index, piece) in outline::pieces(text, |head, _| block(head).is_some())?.into_iter().enumerate()
        {
            let role = role(&piece, &open).ok_or_else(|| piece.start())?;
            let is_helper = |&index: &usize| matches!(source.pieces[index].1, Role::Helper { .. });
            match role {
                // Nothing would bring a helper that only a scope's head names.
                Role::Open(_)
                    if piece.words().filter_map(|word| source.named.get(word)).flatten().any(is_helper) =>
                {
                    return Err(piece.start());
                }
                Role::Open(scope) => open.push(scope),
                Role::Close => _ = open.pop(),
                Role::Helper { name, .. } => source.named.entry(name).or_default().push(index),
                Role::Root { key, is_declarable } => {
                    source.roots.entry(key).or_default().push(index);
                    source.named.entry(key).or_default().extend(is_declarable.then_some(index));
                }
                Role::Frame | Role::Nothing => {}
            }
            source.pieces.push((piece, role));
        }
        Ok(source)
    }

    /// Each key, with a hash of its roots and of all that they need.
    pub fn fingerprints(&self) -> impl Iterator<Item = (&'a str, u64)> {
        self.roots.iter().map(|(&key, roots)| {
            let mut hash = Xxh3::new();
            for (index, is_whole) in self.with_needs(roots.iter().copied()) {
                hash.update(self.text(index, is_whole).as_bytes());
            }
            (key, hash.digest())
        })
    }

    /// The source without the roots of `keys`, and the source with only those. The error is the start of a helper
    /// with state that both sides or neither would have.
    pub fn divide(&self, keys: &[&str]) -> Result<[String; 2], String> {
        let side = |is_moved: bool| {
            let own = self.pieces.iter().enumerate().filter(|(_, (_, role))| match role {
                Role::Root { key, .. } => keys.contains(key) == is_moved,
                role => matches!(role, Role::Frame) && !(is_moved && keys.is_empty()),
            });
            self.with_needs(own.map(|(index, _)| index))
        };
        let (rest, moved) = (side(false), side(true));
        for (index, (piece, role)) in self.pieces.iter().enumerate() {
            if matches!(role, Role::Helper { has_state: true, .. })
                && rest.contains_key(&index) == moved.contains_key(&index)
            {
                return Err(piece.start());
            }
        }
        Ok([self.print(&rest, false), self.print(&moved, true)])
    }

    fn with_needs(&self, own: impl Iterator<Item = usize>) -> Side {
        let mut side: Side = own.map(|index| (index, true)).collect();
        let mut pending: Vec<usize> = side.keys().copied().collect();
        while let Some(index) = pending.pop() {
            let piece = &self.pieces[index].0;
            let tokens = if side[&index] { &piece.tokens } else { piece.head() };
            for &needed in tokens.iter().filter_map(|token| self.named.get(token)).flatten() {
                side.entry(needed).or_insert_with(|| {
                    pending.push(needed);
                    matches!(self.pieces[needed].1, Role::Helper { .. })
                });
            }
        }
        side
    }

    fn text(&self, index: usize, is_whole: bool) -> String {
        let piece = &self.pieces[index].0;
        if is_whole { piece.text.to_owned() } else { format!("{};", head_text(piece)) }
    }

    /// A scope with nothing in it is left out, since a new op often brings one of its own, unless it has to exist.
    fn print(&self, side: &Side, is_moved: bool) -> String {
        let mut lines = Vec::new();
        // The head of each open scope, until it is printed.
        let mut open: Vec<Option<String>> = Vec::new();
        for (index, (piece, role)) in self.pieces.iter().enumerate() {
            match *role {
                Role::Open(scope) => open.push(Some(opening(piece, scope, is_moved))),
                Role::Close => lines.extend(open.pop().flatten().is_none().then(|| "}".to_owned())),
                _ => {}
            }
            if side.contains_key(&index)
                || !is_moved && matches!(role, Role::Open(Scope::Owner | Scope::Classes))
            {
                lines.extend(open.iter_mut().filter_map(Option::take));
            }
            lines.extend(side.get(&index).map(|&is_whole| self.text(index, is_whole)));
        }
        lines.iter().flat_map(|line| [line, "\n"]).collect()
    }
}

fn head_text<'a>(piece: &Piece<'a>) -> &'a str {
    &piece.text[..piece.head().last().map_or(0, |last| range_in(piece.text, last).end)]
}

fn opening(piece: &Piece<'_>, scope: Scope, is_moved: bool) -> String {
    match (scope, piece.head()) {
        (Scope::Owner, [owner, ..]) if is_moved => piece.text.replacen(owner, "TORCH_LIBRARY_FRAGMENT", 1),
        // The moved side's function is weak, so that this side is the same whether or not there is one.
        (Scope::Classes, [_, name, .., parameter, _]) => {
            let moved = format!("{name}_moved");
            let head = head_text(piece).replacen(name, &moved, 1);
            if is_moved {
                format!("{head} {{")
            } else {
                format!("__attribute__((weak)) {head};\n{}\nif ({moved}) {moved}({parameter});", piece.text)
            }
        }
        _ => piece.text.to_owned(),
    }
}

fn block(head: &[&str]) -> Option<Scope> {
    match head {
        ["TORCH_LIBRARY", "(", .., ")"] => Some(Scope::Owner),
        ["TORCH_LIBRARY_FRAGMENT" | "TORCH_LIBRARY_IMPL", "(", .., ")"] => Some(Scope::Library),
        ["void", name, "(", "PyObject", "*", _, ")"]
            if name.starts_with("initialize_autogenerated_functions") =>
        {
            Some(Scope::Classes)
        }
        ["if", "(", "std", "::", "getenv", .., ")"] => Some(Scope::Condition),
        _ => None,
    }
}

fn role<'a>(piece: &Piece<'a>, open: &[Scope]) -> Option<Role<'a>> {
    let (head, is_anonymous) = (piece.head(), open.contains(&Scope::Anonymous));
    let is_in_block = open.last().is_some_and(|scope| !matches!(scope, Scope::Namespace | Scope::Anonymous));
    let helper =
        |name| Some(Role::Helper { name, has_state: piece.tokens[head.len()..].contains(&"static") });
    match (piece.shape, head) {
        // A macro could name a helper unseen, and a file that is included inside a scope could define a root.
        (Shape::Directive, _) => match text::keyword(piece.text) {
            Some("define") if text::tokens(piece.text).definitions[0].len() > 1 => None,
            Some("include") if !open.is_empty() => None,
            _ => Some(Role::Frame),
        },
        (Shape::Close, _) => Some(Role::Close),
        (Shape::Statement, []) => Some(Role::Nothing),
        (Shape::Statement, ["using", ..]) => Some(Role::Frame),
        (Shape::Statement, [_, ".", "def" | "impl", "(", schema, ..]) if is_in_block => {
            let key = schema.strip_prefix('"')?.split(['.', '(', '"']).next()?.rsplit(':').next()?;
            Some(Role::Root { key, is_declarable: false })
        }
        (Shape::Statement, ["addClass", "<", key, ">", "(", ..]) if is_in_block => {
            Some(Role::Root { key, is_declarable: false })
        }
        (Shape::Statement, [first @ ("static" | "const" | "constexpr"), ..]) => {
            let is_constant = *first == "constexpr" || is_in_block && *first == "const";
            Some(Role::Helper { name: variable_name(head)?, has_state: !is_constant })
        }
        (Shape::Open, ["if", ..]) => Some(Role::Open(Scope::Condition)),
        _ if is_in_block => None,
        (Shape::Open, ["namespace"]) => Some(Role::Open(Scope::Anonymous)),
        (Shape::Open, _) => Some(Role::Open(block(head).unwrap_or(Scope::Namespace))),
        (Shape::Type, _) => helper(piece.type_name()?),
        (Shape::Function, _) => {
            let (name, is_member) = function_name(head)?;
            if is_anonymous
                || head.iter().any(|&word| matches!(word, "static" | "inline" | "constexpr" | "template"))
            {
                helper(name)
            } else {
                Some(Role::Root { key: name, is_declarable: !is_member })
            }
        }
        (Shape::Statement, _) => None,
    }
}

/// The name in `TYPE NAME[SIZE] = VALUE`, where the size and the value may be missing.
fn variable_name<'a>(head: &[&'a str]) -> Option<&'a str> {
    let declared = head.split(|&token| matches!(token, "=" | "[")).next()?;
    declared.last().copied().filter(|name| is_word(name) && !declared.contains(&"("))
}

/// The name in `TYPE NAME(PARAMETERS)`, or the class in `TYPE CLASS::NAME(PARAMETERS)`, and whether it is the latter.
fn function_name<'a>(head: &[&'a str]) -> Option<(&'a str, bool)> {
    let open = head.iter().position(|&token| token == "(")?;
    let ends_plainly =
        head[after_group(head, open)..].iter().all(|&word| matches!(word, "const" | "noexcept"));
    // An operator or a `gnu::constructor` is called without being named, and an `auto` cannot be declared.
    let is_plain =
        ends_plainly && !head[..open].iter().any(|&word| matches!(word, "operator" | "gnu" | "auto"));
    match head[..open] {
        [.., class, "::", _] => Some((class, true)),
        [.., _, name] => Some((name, false)),
        _ => None,
    }
    .filter(|(name, _)| is_plain && is_word(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn divided(text: &str, keys: &[&str]) -> Result<[String; 2], String> {
        Ok(Source::parse(text)?.divide(keys)?.map(|side| side.replace('\n', " ")))
    }

    #[test]
    fn each_side_has_its_roots_and_what_they_name() {
        let text = "#include <a.h>\nnamespace { int shared() { return 1; } } // a comment\n\
                    namespace { int of_b() { return shared(); } }\nint a(int x = 2) { return shared(); }\n\
                    TORCH_LIBRARY(npu, m) { const int tag = 1; m.def(\"a()\", tag); m.def(\"b.out()\", a);\n\
                    m.impl(\"npu::b\", of_b);; }";
        assert_eq!(
            divided(text, &["b"]).unwrap(),
            [
                "#include <a.h> namespace { int shared() { return 1; } } int a(int x = 2) { return shared(); } \
                 TORCH_LIBRARY(npu, m) { const int tag = 1; m.def(\"a()\", tag); } ",
                "#include <a.h> namespace { int shared() { return 1; } } namespace { int of_b() { return shared(); } } \
                 int a(int x = 2); TORCH_LIBRARY_FRAGMENT(npu, m) { m.def(\"b.out()\", a); m.impl(\"npu::b\", of_b); } "
            ]
        );
        assert_eq!(divided(text, &[]).unwrap()[1], "");
    }

    #[test]
    fn state_is_neither_copied_nor_lost() {
        for state in
            ["static int n = 0;", "static int n() { static int m; return ++m; }", "const int n = f();"]
        {
            let text =
                format!("{state}\nint a() {{ return n; }} int b() {{ return n; }} int c() {{ return 0; }}");
            assert!(divided(&text, &["c"]).is_ok() && divided(&text, &["a", "b"]).is_ok(), "{state}");
            assert_eq!(divided(&text, &["a"]), Err(state.to_owned()));
            assert_eq!(divided(state, &[]), Err(state.to_owned()));
        }
    }

    #[test]
    fn what_could_mean_something_else_on_one_side_is_refused() {
        for text in [
            "int counter;",
            "static int declared();",
            "static Registrar registrar(1);",
            "REGISTER(a);",
            "REGISTER(a) { f(); }",
            "REGISTER(a) int f() { return 1; }",
            "static bool operator==(A a, A b) { return true; }",
            "template <> int f<int>() { return 1; }",
            "[[gnu::constructor]] static void f() {}",
            "auto f() { return 1; }",
            "extern \"C\" { int f() { return 1; } }",
            "#define CALL(op) wrapper_##op()",
            "namespace a {\n#include \"more.inc\"\n}",
            "int f() {\n#define A\n}",
            "#if A\nint f() {\n#else\nint f(int) {\n#endif\n}",
            "TORCH_LIBRARY(npu, m) { m.set_python_module(\"a\"); }",
            "TORCH_LIBRARY(npu, m) { if (a) { m.def(\"a()\"); } }",
            "TORCH_LIBRARY(npu, m) { if (std::getenv(\"A\")) { m.def(\"a()\"); } else { m.def(\"b()\"); } }",
            "static int f() { return 1; } TORCH_LIBRARY(npu, m) { if (std::getenv(f())) { m.def(\"a()\"); } }",
            "TORCH_LIBRARY(npu, m) { m.def(schema); }",
            "namespace a {",
            "}",
        ] {
            assert!(Source::parse(text).is_err(), "{text}");
        }
    }
}
