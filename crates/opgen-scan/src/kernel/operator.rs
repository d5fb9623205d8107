//! What the host side of a CANN operator project declares: its `OpDef`s, and its tiling data.

use std::ops::Range;

use opgen_syntax::Text;

use super::Expanded;
use crate::cpp::tokens::{self, after_group, is_word, outermost};

#[derive(Debug, Default)]
pub struct HostSide {
    pub definitions: Vec<OpDef>,
    /// The op types whose tiling or inference is registered apart from their `OpDef`, by `IMPL_OP` and its kin.
    pub implemented: Vec<String>,
    /// Whether one of those registrations may be of tiling.
    pub implements_tiling: bool,
    /// From `ASCENDC_TPL_ARGS_DECL`: the kernel's template parameters.
    pub key_parameters: Vec<KeyMacro>,
    /// From each `ASCENDC_TPL_ARGS_SEL`: values of those, of which all combinations are compiled.
    pub key_selections: Vec<Vec<KeyMacro>>,
    /// From `BEGIN_TILING_DATA_DEF`.
    pub tiling_structs: Vec<TilingStruct>,
    /// From `REGISTER_TILING_DATA_CLASS`: an op type, and its struct.
    pub tiling_classes: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct OpDef {
    pub op_type: Text,
    /// Each statement of the constructor that starts at the definition itself, as in `Input("x").ParamType(REQUIRED)`.
    pub chains: Vec<Vec<Call>>,
}

#[derive(Debug)]
pub struct Call {
    pub method: Text,
    pub arguments: Vec<Argument>,
}

/// Each text is without its quotes, or its namespaces. A variable stands for the braces that it starts as.
#[derive(Debug)]
pub enum Argument {
    Quoted(Text),
    List(Vec<Text>),
    Other(Text),
}

#[derive(Debug)]
pub struct TilingStruct {
    pub name: String,
    /// The type, the name, and an array's length.
    pub fields: Vec<(String, String, Option<String>)>,
}

/// As in `ASCENDC_TPL_BOOL_SEL(is_split, 0, 1)`.
#[derive(Debug)]
pub struct KeyMacro {
    pub name: String,
    pub arguments: Vec<String>,
}

struct Reader<'a> {
    source: &'a Expanded,
    tokens: &'a [&'a str],
}

pub fn host_side(source: &Expanded) -> HostSide {
    let tokens = tokens::read(&source.text);
    let (reader, mut found) = (Reader { source, tokens: &tokens }, HostSide::default());
    for index in 0..tokens.len() {
        match &tokens[index..] {
            ["class" | "struct", _, ":", "public", "ops", "::", "OpDef", "{", ..] => {
                found.definitions.push(reader.definition(index + 1, index + 7));
            }
            ["class" | "struct", _, ":", "public", "OpDef", "{", ..] => {
                found.definitions.push(reader.definition(index + 1, index + 5));
            }
            [name, "(", ..] if name.starts_with("IMPL_OP") || name.contains("TILING_DATA_") => {
                found.add_macro(name, reader.words(index + 1));
            }
            ["ASCENDC_TPL_ARGS_DECL", "(", ..] => found.key_parameters = reader.key_macros(index + 1),
            ["ASCENDC_TPL_ARGS_SEL", "(", ..] => found.key_selections.push(reader.key_macros(index + 1)),
            _ => {}
        }
    }
    found
}

/// The type that a kernel gives to `REGISTER_TILING_DEFAULT`.
pub fn default_tiling(source: &Expanded) -> Option<String> {
    let (_, rest) = source.text.split_once("REGISTER_TILING_DEFAULT (")?;
    Some(rest.split_once(')')?.0.split_whitespace().collect())
}

impl HostSide {
    fn add_macro(&mut self, name: &str, words: Vec<String>) {
        let mut add_field = |ty: &String, name: &String, length: Option<&String>| {
            if let Some(open) = self.tiling_structs.last_mut() {
                open.fields.push((ty.clone(), name.clone(), length.cloned()));
            }
        };
        match (name, &words[..]) {
            ("TILING_DATA_FIELD_DEF" | "TILING_DATA_FIELD_DEF_STRUCT", [ty, name]) => {
                add_field(ty, name, None)
            }
            ("TILING_DATA_FIELD_DEF_ARR", [ty, length, name]) => add_field(ty, name, Some(length)),
            ("BEGIN_TILING_DATA_DEF", [name]) => {
                self.tiling_structs.push(TilingStruct { name: name.clone(), fields: Vec::new() });
            }
            ("REGISTER_TILING_DATA_CLASS", [op_type, class]) => {
                self.tiling_classes.push((op_type.clone(), class.clone()))
            }
            (_, [op_type]) if name.starts_with("IMPL_OP") => {
                self.implemented.push(op_type.clone());
                self.implements_tiling |= name != "IMPL_OP_INFERSHAPE";
            }
            _ => {}
        }
    }
}

impl Reader<'_> {
    fn text(&self, value: &str, tokens: Range<usize>) -> Text {
        Text::standing_for(value, self.source.spelt_at(self.source.range(&self.tokens[tokens])))
    }

    /// What stands between the commas, inside the brackets that open at `open`.
    fn items(&self, open: usize) -> impl Iterator<Item = Range<usize>> {
        let inside = self.tokens.get(open + 1..after_group(self.tokens, open) - 1).unwrap_or_default();
        let ends = outermost(inside).filter(|&index| inside[index] == ",").chain([inside.len()]);
        let mut start = open + 1;
        let items = ends.map(move |end| std::mem::replace(&mut start, open + end + 2)..open + end + 1);
        items.filter(|item| !item.is_empty())
    }

    fn words(&self, open: usize) -> Vec<String> {
        self.items(open)
            .map(|item| self.source.text[self.source.range(&self.tokens[item])].to_owned())
            .collect()
    }

    fn key_macros(&self, open: usize) -> Vec<KeyMacro> {
        let calls = self.items(open).filter(|item| matches!(self.tokens[item.clone()], [_, "(", ..]));
        let call = |item: Range<usize>| KeyMacro {
            name: self.tokens[item.start].to_owned(),
            arguments: self.words(item.start + 1),
        };
        calls.map(call).collect()
    }

    fn definition(&self, name: usize, open: usize) -> OpDef {
        let starts_chain = |&index: &usize| {
            matches!(self.tokens[index..], ["Input" | "Output" | "Attr" | "AICore", "(", ..])
                && matches!(self.tokens[..index], [.., "this", "->"] | [.., "{" | "}" | ";"])
        };
        let chains =
            (open..after_group(self.tokens, open)).filter(starts_chain).map(|index| self.chain(index));
        OpDef { op_type: self.text(self.tokens[name], name..name + 1), chains: chains.collect() }
    }

    fn chain(&self, mut index: usize) -> Vec<Call> {
        let mut calls = Vec::new();
        while let Some([method, "(", ..]) = self.tokens.get(index..) {
            let arguments = self.items(index + 1).map(|item| self.argument(item)).collect();
            calls.push(Call { method: self.text(method, index..index + 1), arguments });
            index = after_group(self.tokens, index + 1) + 1;
            if self.tokens.get(index - 1) != Some(&".") {
                break;
            }
        }
        calls
    }

    fn argument(&self, item: Range<usize>) -> Argument {
        let list = |open| Argument::List(self.items(open).map(|item| self.value(item)).collect());
        match self.tokens[item.clone()] {
            ["{", ..] => list(item.start),
            [literal] if literal.len() > 1 && literal.starts_with('"') && !literal.contains('\\') => {
                Argument::Quoted(self.text(&literal[1..literal.len() - 1], item))
            }
            [name] | [.., "::", name] if is_word(name) => {
                let start = |index: usize| match self.tokens[index..] {
                    [word, "{", ..] if word == name => Some(list(index + 1)),
                    [word, "=" | "(", "{", ..] if word == name => Some(list(index + 2)),
                    [word, "(", ..] if word == name => self.repeated(index + 1),
                    _ => None,
                };
                (0..item.start).rev().find_map(start).unwrap_or_else(|| Argument::Other(self.value(item)))
            }
            _ => Argument::Other(self.value(item)),
        }
    }

    /// The dtype or format in `vector(count, value)`. One item stands for a whole column.
    fn repeated(&self, open: usize) -> Option<Argument> {
        let [_, item] = &self.items(open).collect::<Vec<_>>()[..] else { return None };
        let value = self.value(item.clone());
        (value.starts_with("DT_") || value.starts_with("FORMAT_")).then(|| Argument::List(vec![value]))
    }

    fn value(&self, item: Range<usize>) -> Text {
        let words = &self.tokens[item.clone()];
        let is_path = words.iter().all(|word| is_word(word) || *word == "::");
        self.text(&words[if is_path { words.len() - 1 } else { 0 }..].concat(), item)
    }
}
