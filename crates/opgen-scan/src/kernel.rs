//! Finds what it takes to launch the Ascend C kernels of a file: their `__global__` signatures, the
//! structs and type aliases that those may name, and the headers in which to look for more.

use std::ops::Range;

use crate::cpp::tokens::{self, after_angles, after_group, is_word, outermost};
use crate::declared::Declared;

#[derive(Debug, Default)]
pub struct Declarations {
    /// What stands between the quotes of each `#include "..."`.
    pub includes: Vec<String>,
    pub kernels: Declared<Kernel>,
    pub structs: Declared<Struct>,
    /// From `using` and `typedef`: the type that each name stands for.
    pub aliases: Declared<Vec<String>>,
}

#[derive(Debug)]
pub struct Kernel {
    pub name: String,
    pub range: Range<usize>,
    /// The named namespaces around it, joined with `::`.
    pub namespace: String,
    pub template_parameters: Vec<Variable>,
    pub parameters: Vec<Variable>,
}

#[derive(Debug)]
pub struct Struct {
    pub name: String,
    pub fields: Vec<Variable>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Option<String>,
    /// Its type's tokens. An array's end in `[`.
    pub ty: Vec<String>,
    pub range: Range<usize>,
    pub has_default: bool,
}

pub fn declarations(source: &str) -> Declarations {
    let tokens = tokens::read(source);
    let mut found = Declarations { includes: includes(source), ..Declarations::default() };
    // What each open brace adds to the namespace. `extern "C" {` and `namespace {` add nothing.
    let mut scopes: Vec<String> = Vec::new();
    let (mut start, mut index) = (0, 0);
    while let Some(&token) = tokens.get(index) {
        let head = &tokens[start..index];
        let next = after_group(&tokens, index);
        match (token, head) {
            ("{", [.., "extern", _]) => scopes.push(String::new()),
            ("{", _) if head.contains(&"namespace") => {
                scopes.push(head.rsplit(|&word| word == "namespace").next().unwrap_or_default().concat());
            }
            ("{", _) => {
                let body = tokens.get(index + 1..next - 1).unwrap_or_default();
                let named: Vec<&str> =
                    scopes.iter().map(String::as_str).filter(|name| !name.is_empty()).collect();
                if let Some(kernel) = kernel(source, head, named.join("::")) {
                    found.kernels.push(kernel.name.clone(), kernel);
                }
                if let Some(record) = record(source, head, body, &tokens[next..]) {
                    found.structs.push(record.name.clone(), record);
                }
                (start, index) = (next, next);
                continue;
            }
            ("}", _) => _ = scopes.pop(),
            (";", [.., "using", name, "=", _]) | (";", ["using", name, "=", ..]) => {
                let ty = head.rsplit(|&word| word == "=").next().unwrap_or_default();
                found.aliases.push((*name).to_owned(), owned(ty));
            }
            (";", ["typedef", ty @ .., name]) => found.aliases.push((*name).to_owned(), owned(ty)),
            (";", _) => {}
            _ => {
                index = next;
                continue;
            }
        }
        (start, index) = (index + 1, index + 1);
    }
    found
}

fn includes(source: &str) -> Vec<String> {
    let included = |line: &str| {
        let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
        Some(rest.trim_start().strip_prefix('"')?.split_once('"')?.0.to_owned())
    };
    source.lines().filter_map(included).collect()
}

fn kernel(source: &str, head: &[&str], namespace: String) -> Option<Kernel> {
    head.contains(&"__global__").then_some(())?;
    // Attributes such as `__mix__(1, 2)` have brackets too, and the parameters' come last.
    let open = outermost(head).filter(|&index| head[index] == "(").last()?;
    let name = head[..open].last().filter(|name| is_word(name))?;
    let template = head.windows(2).position(|pair| pair == ["template", "<"]);
    let template = template.and_then(|index| head.get(index + 2..after_angles(head, index + 1)? - 1));
    Some(Kernel {
        name: (*name).to_owned(),
        range: range(source, &[name]),
        namespace,
        template_parameters: variables(source, template.unwrap_or_default()),
        parameters: variables(source, head.get(open + 1..after_group(head, open) - 1)?),
    })
}

fn record(source: &str, head: &[&str], body: &[&str], after: &[&str]) -> Option<Struct> {
    let name = match (head, after) {
        ([.., "typedef", "struct"] | [.., "typedef", "struct", _], [name, ..]) => name,
        ([.., "struct" | "class", name] | [.., "struct" | "class", _, "(", _, ")", name], _) => name,
        _ => return None,
    };
    let mut fields = Vec::new();
    let mut start = 0;
    for index in outermost(body) {
        let member = &body[start.min(index)..index];
        let is_function = member.iter().take_while(|&&word| word != "=").any(|&word| word == "(");
        match body[index] {
            ";" if !is_function && !matches!(member, [] | ["static" | "using" | "typedef" | "enum", ..]) => {
                fields.extend(declarators(source, member));
            }
            "{" if is_function => {}
            ":" if matches!(member, ["public" | "private" | "protected"]) => {}
            ";" => {}
            _ => continue,
        }
        start = after_group(body, index);
    }
    Some(Struct { name: (*name).to_owned(), fields })
}

/// In `uint32_t rows, columns`, the second has the type of the first.
fn declarators(source: &str, member: &[&str]) -> Vec<Variable> {
    let mut all = variables(source, member);
    for index in 1..all.len() {
        let shared = all[0].ty.iter().filter(|word| !matches!(word.as_str(), "*" | "[")).cloned();
        let (mut own, name): (Vec<String>, Vec<String>) =
            all[index].ty.iter().cloned().partition(|word| !is_word(word));
        own.splice(..0, shared);
        all[index].ty = own;
        all[index].name = all[index].name.take().or(name.into_iter().next());
    }
    all
}

fn variables(source: &str, list: &[&str]) -> Vec<Variable> {
    if matches!(list, [] | ["void"]) {
        return Vec::new();
    }
    let mut start = 0;
    let ends = outermost(list).filter(|&index| list[index] == ",").chain([list.len()]);
    ends.map(|end| variable(source, &list[std::mem::replace(&mut start, end + 1)..end])).collect()
}

fn variable(source: &str, tokens: &[&str]) -> Variable {
    let end =
        |of: &[&str]| outermost(tokens).find(|&index| of.contains(&tokens[index])).unwrap_or(tokens.len());
    let (declared, default) = (end(&["=", "{", "["]), end(&["=", "{"]));
    let is_type = |word: &&str| !word.starts_with("__") && !matches!(*word, "const" | "volatile" | "struct");
    let (name, ty) = match &tokens[..declared] {
        [.., "::", _] | [.., "int" | "long" | "short" | "char"] => (None, &tokens[..declared]),
        [ty @ .., name] if is_word(name) && ty.iter().any(is_type) => (Some((*name).to_owned()), ty),
        unnamed => (None, unnamed),
    };
    let mut ty = owned(ty);
    ty.extend((declared < default).then(|| "[".to_owned()));
    Variable { name, ty, range: range(source, &tokens[..default]), has_default: default < tokens.len() }
}

/// Tokens are slices of the source, so their addresses give their places.
fn range(source: &str, tokens: &[&str]) -> Range<usize> {
    let offset = |token: &str| token.as_ptr().addr() - source.as_ptr().addr();
    tokens.first().zip(tokens.last()).map_or(0..0, |(first, last)| offset(first)..offset(last) + last.len())
}

fn owned(tokens: &[&str]) -> Vec<String> {
    tokens.iter().map(|&token| token.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = r#"
        #include "kernel_operator.h"
        # include "common/tiling.h" // shared
        using Index = uint32_t;
        typedef unsigned long long Wide;
        // __global__ void commented(GM_ADDR x) {}
        extern "C" __global__ __aicore__ void declared_only(GM_ADDR x);
        namespace outer { namespace {
        struct alignas(8) Tiling {
        public:
            uint32_t rows, columns = 4;
            static constexpr int kTile = 8;
            __aicore__ int Size() const { return rows * columns; }
            float scale{1};
            int64_t shape[4];
        };
        template <typename T, int N = 2>
        __global__ __mix__(1, 2) void scale(const __gm__ T* x, GM_ADDR, unsigned int, Tiling tiling) { if (x) { } }
        } }
        extern "C" { __global__ __aicore__ void empty(void) {} }
    "#;

    fn spelt(variables: &[Variable]) -> Vec<String> {
        let spell = |variable: &Variable| {
            let default = if variable.has_default { "=" } else { "" };
            format!("{}|{}{default}", variable.ty.join(" "), variable.name.as_deref().unwrap_or_default())
        };
        variables.iter().map(spell).collect()
    }

    #[test]
    fn finds_kernels_and_the_types_that_they_name() {
        let found = declarations(SOURCE);
        assert_eq!(found.includes, ["kernel_operator.h", "common/tiling.h"]);
        let aliases = ["Index", "Wide"].map(|name| found.aliases.named(name).next().unwrap().join(" "));
        assert_eq!(
            (aliases, found.aliases.len()),
            (["uint32_t", "unsigned long long"].map(str::to_owned), 2)
        );
        assert_eq!(
            spelt(&found.structs[0].fields),
            ["uint32_t|rows", "uint32_t|columns=", "float|scale=", "int64_t [|shape"]
        );
        let [scale, empty] = &found.kernels[..] else { panic!("{:?}", found.kernels) };
        assert_eq!((&*scale.namespace, &SOURCE[scale.range.clone()]), ("outer", "scale"));
        assert_eq!(spelt(&scale.template_parameters), ["typename|T", "int|N="]);
        assert_eq!(
            spelt(&scale.parameters),
            ["const __gm__ T *|x", "GM_ADDR|", "unsigned int|", "Tiling|tiling"]
        );
        assert_eq!(&SOURCE[scale.parameters[0].range.clone()], "const __gm__ T* x");
        assert!(empty.namespace.is_empty() && empty.parameters.is_empty());
    }

    #[test]
    fn a_file_that_is_cut_anywhere_is_read() {
        let counts = (0..=SOURCE.len())
            .flat_map(|end| [&SOURCE[..end], &SOURCE[end..]])
            .map(|part| declarations(part).kernels.len());
        assert_eq!(counts.min(), Some(0));
    }
}
