//! Finds which generated functions one file can refer to.

use std::collections::HashSet;

use crate::macros::Macros;
use crate::text::{INCLUDE, Tokens, is_balanced};

pub struct Mentions<'a> {
    /// The functions that it can name.
    pub names: Vec<&'a str>,
    /// The scopes that it can open to a library's code, which otherwise has no way to name their functions.
    pub exposed: Vec<&'a str>,
}

/// The names of the generated functions, and of their scopes.
pub struct Vocabulary<'a> {
    pub names: HashSet<&'a str>,
    pub scopes: HashSet<&'a str>,
}

impl<'a> Mentions<'a> {
    /// Macro bodies count as code, since a library's header may be what expands them.
    pub fn new(tokens: &Tokens<'a>, is_library: bool, macros: &Macros<'a>, known: &Vocabulary<'a>) -> Self {
        let bodies = || tokens.definitions.iter().filter_map(|definition| definition.get(1..));
        let all: Vec<&str> = tokens.definitions.iter().flatten().chain(&tokens.code).copied().collect();
        let words = macros.expansion(&all);
        let uses = bodies().chain([&tokens.code[..]]).flat_map(|code| macros.pasting_uses(code));
        // What a library pastes from its own words is its own, and torch has enough of them to spell nearly any op.
        let pasted = if is_library { HashSet::new() } else { macros.pasted(uses.collect()) };

        let exposes = |scope: &&str| {
            let stands_alone = |body: &[&str]| (0..body.len()).any(|index| is_alone(body, index, scope));
            pasted.contains(scope)
                || words.contains(scope)
                    && (is_library || bodies().any(stands_alone) || opens(&tokens.code, scope))
        };
        Self {
            names: words.union(&pasted).copied().filter(|word| known.names.contains(word)).collect(),
            exposed: known.scopes.iter().copied().filter(exposes).collect(),
        }
    }
}

/// Whether `scope` stands at `index`, with no member after it.
fn is_alone(code: &[&str], index: usize, scope: &str) -> bool {
    code[index] == scope && code.get(index + 1) != Some(&"::")
}

/// Whether the code has `scope` in a `using namespace`, an alias or a template's arguments, includes a file
/// inside it, or declares a type in it, through which argument-dependent lookup leads there.
fn opens(code: &[&str], scope: &str) -> bool {
    if !is_balanced(code, "{", "}") {
        return true;
    }
    // For each open brace, the name of its namespace, if it starts one.
    let mut braces: Vec<Option<&[&str]>> = Vec::new();
    let mut head: Option<usize> = None;
    for (index, &token) in code.iter().enumerate() {
        match token {
            "namespace" => head = Some(index + 1),
            ";" | "=" => head = None,
            "{" => braces.push(head.take().map(|start| &code[start..index])),
            "}" => _ = braces.pop(),
            INCLUDE if braces.iter().flatten().any(|path| path.contains(&scope)) => return true,
            "struct" | "class" | "union" | "enum"
                if braces.iter().flatten().next_back().is_some_and(|path| path.last() == Some(&scope)) =>
            {
                return true;
            }
            _ if is_alone(code, index, scope) && !(head.is_some() && code.get(index + 1) == Some(&"{")) => {
                return true;
            }
            _ => {}
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::{spliced, tokens};

    const LIBRARY: &str = "#define CAT_(a, b) a ## b\n#define CAT(a, b) CAT_(a, b)\n#define SAME(x) x\n\
                           #define EACH(f) f(npu_, scale)\n#define PICK_ONE npu_shift\n#define OPEN CAT(npu_,\n\
                           #define LOG(text, ...) log(text, ##__VA_ARGS__)\n";

    fn mentions(source: &str) -> (String, bool) {
        mentions_in(source, false)
    }

    fn mentions_in(source: &str, is_library: bool) -> (String, bool) {
        let text = spliced(source.as_bytes());
        let (library, source) = (tokens(LIBRARY), tokens(&text));
        let known = Vocabulary { names: ["npu_scale", "npu_shift", "conv2d"].into(), scopes: ["ops"].into() };
        let definitions = library.definitions.iter().chain(&source.definitions).map(Vec::as_slice);
        let macros = Macros::new(definitions, known.names.union(&known.scopes).copied());
        let mut found = Mentions::new(&source, is_library, &macros, &known);
        found.names.sort_unstable();
        (found.names.join(" "), !found.exposed.is_empty())
    }

    #[test]
    fn a_name_is_found_however_it_is_spelt() {
        for (source, names) in [
            ("// npu_scale\nf(\"npu_shift\");", ""),
            ("#if 0\nnpu_scale(x);\n#endif", "npu_scale"),
            ("npu_sc\\\r\nale(x);", "npu_scale"),
            ("PICK_ONE(x);", "npu_shift"),
            ("#define npu_scale renamed\nrenamed(x);", "npu_scale"),
            ("#define CALL(op) npu_##op(x)\nCALL(scale); shift(x);", "npu_scale"),
            ("CAT(CAT(npu, _), shift)(x);", "npu_shift"),
            ("CAT(conv, 2d)(x);", "conv2d"),
            ("CAT(CAT(conv, __LINE__), d)(x);", "conv2d"),
            ("SAME(CAT)(npu_, scale)(x);", "npu_scale"),
            ("EACH(CAT);", "npu_scale"),
            ("CAT(PICK_, ONE)(x);", "npu_shift"),
            ("OPEN scale)(x);", "npu_scale"),
            ("LOG(npu_, scale); CAT(a, b); f(npu_, shift);", ""),
        ] {
            assert_eq!(mentions(source).0, names, "{source}");
        }
    }

    #[test]
    fn a_scope_is_exposed_when_a_library_could_look_into_it() {
        for (source, is_exposed) in [
            ("#include <ops/a.h>\nnamespace ops { int f() { return ops::g(); } }", false),
            ("namespace ops { namespace inner { struct A {}; } }", false),
            ("using namespace ops;", true),
            ("namespace mine = ops;", true),
            ("run<ops>();", true),
            ("struct Mine : ops {};", true),
            ("namespace a::ops { enum E { e }; }", true),
            ("namespace ops {\n#include <a.h>\n}", true),
            ("#define BEGIN namespace ops {", true),
            ("using namespace CAT(o, ps);", true),
        ] {
            assert_eq!(mentions(source).1, is_exposed, "{source}");
        }
    }

    #[test]
    fn a_library_mentions_only_what_it_spells() {
        assert_eq!(mentions_in("CAT(o, ps); CAT(npu_, scale);", true), (String::new(), false));
        assert_eq!(mentions_in("using namespace ops; npu_scale(x);", true), ("npu_scale".to_owned(), true));
    }
}
