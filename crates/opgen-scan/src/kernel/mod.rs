//! Finds what it takes to launch the Ascend C kernels of a source: their `__global__` signatures, and
//! the structs, enums, aliases and constants that those may name.

mod doubts;
mod file;
mod op_def;
mod operator;
mod preprocess;
mod setup;
#[cfg(test)]
mod tests;
mod variables;

use std::ops::Range;

pub use file::{CodeFile, Include, plain_path};
pub use op_def::{
    Argument, Call, Chain, Class, Declaration, Function, OpDef, Program, Site, Statement, Type, Unread,
};
pub use operator::{HostSide, KeyMacro, default_tiling, host_side};
use opgen_syntax::Span;
pub use preprocess::{Expanded, Invocation, preprocess};
pub use setup::Setup;
pub use variables::Variable;
use variables::{declarators, variables};

use crate::cpp::Walker;
use crate::cpp::tokens::{self, after_angles, after_group, is_word, outermost};
use crate::declared::Declared;

#[derive(Debug, Default)]
pub struct Declarations {
    pub kernels: Declared<Kernel>,
    pub types: Declared<NamedType>,
    /// The text of each `const` or `constexpr` variable's value.
    pub constants: Declared<String>,
    /// The includes, declarations and definitions that need torch, in order within each kind.
    pub torch_code: Vec<Span>,
    /// Whether blocks wait for each other through the hardware anywhere in it.
    pub has_hardware_barrier: bool,
}

#[derive(Debug)]
pub struct Kernel {
    pub name: String,
    pub span: Span,
    /// The named namespaces around it, joined with `::`.
    pub namespace: String,
    pub template_parameters: Vec<Variable>,
    pub parameters: Vec<Variable>,
    pub setup: Setup,
}

#[derive(Debug)]
pub struct NamedType {
    pub name: String,
    pub span: Span,
    pub namespace: String,
    pub meaning: Meaning,
}

#[derive(Debug)]
pub enum Meaning {
    Struct {
        bases: Vec<String>,
        fields: Vec<Variable>,
    },
    /// It holds the tokens of its underlying type, if it names one.
    Enum(Vec<String>),
    /// It comes from `using` or `typedef`.
    Alias(Vec<String>),
}

const TORCH_FOLDERS: [&str; 5] = ["torch/", "torch_npu/", "ATen/", "c10/", "pybind11/"];
const TORCH_NAMESPACES: [&str; 7] = ["at", "at_npu", "c10", "c10_npu", "torch", "torch_npu", "pybind11"];

struct Reader<'a> {
    source: &'a Expanded,
    /// The named namespaces around the current declaration, joined with `::`.
    namespace: String,
    includes_torch: bool,
    found: Declarations,
}

pub fn declarations(source: &Expanded) -> Declarations {
    let is_torch = |name: &str| TORCH_FOLDERS.iter().any(|folder| name.starts_with(folder));
    let torch_code: Vec<Span> =
        source.absent.iter().filter(|(name, _)| is_torch(name)).map(|(_, span)| *span).collect();
    let mut reader = Reader {
        source,
        namespace: String::new(),
        includes_torch: !torch_code.is_empty(),
        found: Declarations { torch_code, ..Declarations::default() },
    };
    let tokens = tokens::read(&source.text);
    reader.found.has_hardware_barrier = setup::has_hardware_barrier(&tokens);
    let mut walker = Walker::new(&tokens, |_, _| false);
    while let Some(Range { start, end }) = walker.next_head() {
        let named: Vec<&str> = walker.scope.iter().copied().filter(|name| !name.is_empty()).collect();
        reader.namespace = named.join("::");
        let (head, next) = (&tokens[start..end], after_group(&tokens, end));
        if tokens[end] == "{" {
            reader.definition(head, &tokens[end..next], &tokens[next..]);
            reader.note_torch(&tokens[start..next]);
        } else {
            reader.statement(head);
            reader.note_torch(head);
        }
    }
    reader.found
}

impl NamedType {
    /// Returns its name with its namespaces.
    pub fn path(&self) -> String {
        qualified(&self.namespace, &self.name)
    }
}

pub fn qualified(namespace: &str, name: &str) -> String {
    if namespace.is_empty() { name.to_owned() } else { format!("{namespace}::{name}") }
}

impl Reader<'_> {
    fn add_type(&mut self, name: &str, meaning: Meaning) {
        let span = self.source.used_at(self.source.range(&[name]));
        let ty = NamedType { name: name.to_owned(), span, namespace: self.namespace.clone(), meaning };
        self.found.types.push(name.to_owned(), ty);
    }

    fn note_torch(&mut self, item: &[&str]) {
        let needs_torch = |pair: &[&str]| match pair {
            [block, "("] => block.starts_with("TORCH_LIBRARY") || *block == "PYBIND11_MODULE",
            [name, "::"] | ["namespace", name] => self.includes_torch && TORCH_NAMESPACES.contains(name),
            _ => false,
        };
        if item.windows(2).any(needs_torch) {
            self.found.torch_code.push(self.source.used_at(self.source.range(item)));
        }
    }

    fn statement(&mut self, words: &[&str]) {
        let equals = words.iter().position(|&word| word == "=").unwrap_or(words.len());
        match words.split_at(equals) {
            ([.., "using", name], [_, ty @ ..]) => self.add_type(name, Meaning::Alias(owned(ty))),
            (["typedef", ty @ .., name], []) => self.add_type(name, Meaning::Alias(owned(ty))),
            ([ty @ .., name], [_, value @ ..]) if ty.iter().any(|word| word.starts_with("const")) => {
                let text = &self.source.text[self.source.range(value)];
                self.found.constants.push((*name).to_owned(), text.to_owned());
            }
            _ => {}
        }
    }

    fn definition(&mut self, head: &[&str], braces: &[&str], after: &[&str]) {
        if let Some(kernel) = self.kernel(head, braces) {
            return self.found.kernels.push(kernel.name.clone(), kernel);
        }
        let is_keyword = |&index: &usize| matches!(head[index], "struct" | "class" | "enum");
        let Some(keyword) = outermost(head).find(is_keyword) else { return };
        let colon = head.iter().rposition(|&word| word == ":").filter(|&colon| colon > keyword);
        let (named, bases) = head.split_at(colon.unwrap_or(head.len()));
        let bases = bases.get(1..).unwrap_or_default();
        let name = match (head[..keyword].last(), named) {
            (Some(&"typedef"), _) => after.first(),
            (_, [.., name, "final"] | [.., name]) => Some(name).filter(|_| named.len() > keyword + 1),
            _ => None,
        };
        let Some(name) = name.filter(|name| is_word(name)) else { return };
        let meaning = match head[keyword] {
            "enum" => Meaning::Enum(owned(bases)),
            _ => {
                let base = |words: &[&str]| words.strip_prefix(&["public"]).unwrap_or(words).concat();
                let bases = bases.split(|&word| word == ",").filter(|words| !words.is_empty()).map(base);
                let body = braces.get(1..braces.len() - 1).unwrap_or_default();
                Meaning::Struct { bases: bases.collect(), fields: self.fields(body) }
            }
        };
        self.add_type(name, meaning);
    }

    fn kernel(&self, head: &[&str], braces: &[&str]) -> Option<Kernel> {
        head.contains(&"__global__").then_some(())?;
        // Attributes such as `__mix__(1, 2)` have brackets too, and the parameters' come last.
        let open = outermost(head).filter(|&index| head[index] == "(").last()?;
        let name = head[..open].last().filter(|name| is_word(name))?;
        let template = head.windows(2).position(|pair| pair == ["template", "<"]);
        let template = template.and_then(|index| head.get(index + 2..after_angles(head, index + 1)? - 1));
        Some(Kernel {
            name: (*name).to_owned(),
            span: self.source.used_at(self.source.range(&[name])),
            namespace: self.namespace.clone(),
            template_parameters: variables(self.source, template.unwrap_or_default()),
            parameters: variables(self.source, head.get(open + 1..after_group(head, open) - 1)?),
            setup: setup::read(self.source, &head[..open - 1], braces)?,
        })
    }

    fn fields(&mut self, body: &[&str]) -> Vec<Variable> {
        let (mut fields, mut start) = (Vec::new(), 0);
        for index in outermost(body) {
            let member = &body[start.min(index)..index];
            let is_function =
                member.iter().take_while(|&&word| !matches!(word, "=" | "[")).any(|&word| word == "(");
            match (body[index], member) {
                (";", ["static" | "constexpr", ..]) => self.statement(member),
                (";", [] | ["using" | "typedef" | "enum", ..]) => {}
                (";", _) if !is_function => fields.extend(declarators(self.source, member)),
                (";", _) | (":", ["public" | "private" | "protected"]) => {}
                ("{", _) if is_function => {}
                _ => continue,
            }
            start = after_group(body, index);
        }
        fields
    }
}

fn owned(tokens: &[&str]) -> Vec<String> {
    tokens.iter().map(|&token| token.to_owned()).collect()
}
