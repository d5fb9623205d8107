//! What the host side of a CANN operator project declares: its `OpDef`s, and its tiling data.

use opgen_syntax::Text;

use super::Expanded;
use super::op_def::{self, Class, OpDef};
use crate::cpp::tokens::{self, items};

#[derive(Debug, Default)]
pub struct HostSide {
    pub definitions: Vec<OpDef>,
    /// The op types that `OP_ADD` registers.
    pub added: Vec<Text>,
    /// The op types to which `REGISTER_OP_AICORE_CONFIG` adds a SoC.
    pub configured: Vec<Text>,
    pub classes: Vec<Class>,
    /// The op types whose tiling or inference is registered apart from their `OpDef`, by `IMPL_OP` and its kin.
    pub implemented: Vec<String>,
    /// Whether one of those registrations may be of tiling.
    pub implements_tiling: bool,
    /// The kernel's template parameters, from `ASCENDC_TPL_ARGS_DECL`.
    pub key_parameters: Vec<KeyMacro>,
    /// The values that each `ASCENDC_TPL_ARGS_SEL` gives those parameters. All their combinations are compiled.
    pub key_selections: Vec<Vec<KeyMacro>>,
    /// The structs that `BEGIN_TILING_DATA_DEF` declares.
    pub tiling_structs: Vec<TilingStruct>,
    /// Each op type and its struct, from `REGISTER_TILING_DATA_CLASS`.
    pub tiling_classes: Vec<(String, String)>,
}

#[derive(Debug)]
pub struct TilingStruct {
    pub name: Text,
    /// The type, the name, and an array's length.
    pub fields: Vec<(String, String, Option<String>)>,
}

/// A call such as `ASCENDC_TPL_BOOL_SEL(is_split, 0, 1)`.
#[derive(Debug)]
pub struct KeyMacro {
    pub name: String,
    pub arguments: Vec<String>,
}

pub fn host_side(source: &Expanded) -> HostSide {
    let tokens = tokens::read(&source.text);
    let arguments = |open: usize| -> Vec<String> {
        items(&tokens, open).map(|item| source.text[source.range(&tokens[item])].to_owned()).collect()
    };
    let key_macros = |open: usize| {
        let calls = items(&tokens, open).filter(|item| matches!(tokens[item.clone()], [_, "(", ..]));
        calls
            .map(|call| KeyMacro {
                name: tokens[call.start].to_owned(),
                arguments: arguments(call.start + 1),
            })
            .collect()
    };
    let mut found = HostSide::default();
    // A kernel source has neither word, and outlining one would be wasted work.
    if tokens.iter().any(|token| matches!(*token, "OpDef" | "gert")) {
        (found.definitions, found.classes) = op_def::read(source, &tokens);
    }
    for index in 0..tokens.len() {
        match &tokens[index..] {
            ["OP_ADD", "(", name, ..] => found.added.push(source.placed(name, &[name])),
            ["REGISTER_OP_AICORE_CONFIG", "(", name, ..] => {
                found.configured.push(source.placed(name, &[name]));
            }
            ["BEGIN_TILING_DATA_DEF", "(", name, ..] => {
                let name = source.placed(name, &[name]);
                found.tiling_structs.push(TilingStruct { name, fields: Vec::new() });
            }
            [name, "(", ..] if name.starts_with("IMPL_OP") || name.contains("TILING_DATA_") => {
                found.add_macro(name, arguments(index + 1));
            }
            [")", ".", "Tiling" | "TilingParse", ..] => found.implements_tiling = true,
            ["ASCENDC_TPL_ARGS_DECL", "(", ..] => found.key_parameters = key_macros(index + 1),
            ["ASCENDC_TPL_ARGS_SEL", "(", ..] => found.key_selections.push(key_macros(index + 1)),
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
            ("REGISTER_TILING_DATA_CLASS", [op_type, class]) => {
                self.tiling_classes.push((op_type.clone(), class.clone()))
            }
            (_, [op_type]) if name.starts_with("IMPL_OP") => {
                self.implemented.push(op_type.clone());
                self.implements_tiling |= name == "IMPL_OP_OPTILING";
            }
            _ => {}
        }
    }
}
