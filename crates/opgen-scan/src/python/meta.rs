//! Recognises the ways in which PyTorch lets Python register a Meta kernel.

use std::collections::{HashMap, HashSet};

use super::Mention;
use super::calls::{self, Call};
use super::tokens::Token::{Mark, Word};
use super::tokens::{self, Token};

const FUNCTIONS: &[&str] = &["Library", "impl", "register_fake", "impl_abstract", "register_meta"];
const OP_KEYWORDS: &[&str] = &["op", "op_name", "name", "qualname"];

/// A `torch.library.Library`, which supplies the namespace and the dispatch key that a registration leaves out.
struct Library {
    is_npu: bool,
    is_meta: bool,
}

/// The `npu` ops that the file gives a Meta kernel, as `name` or `name.overload`: each once, in source
/// order. Names computed at run time are not seen.
pub fn meta_registrations(source: &str) -> Vec<String> {
    let mut seen = HashSet::new();
    meta_mentions(source).into_iter().map(|op| op.name).filter(|op| seen.insert(op.clone())).collect()
}

/// Every registration of a Meta kernel, by the place where it names its op.
pub fn meta_mentions(source: &str) -> Vec<Mention<'_>> {
    let tokens = tokens::read(source);
    // op-plugin calls its Meta library `m`, which a file may import rather than create.
    let mut libraries = HashMap::from([("m", Library { is_npu: true, is_meta: true })]);
    let mut ops = Vec::new();
    for call in calls::named(&tokens, FUNCTIONS) {
        match call.function {
            "Library" => {
                let is_npu = call.string(0, &["ns"]).is_some_and(|namespace| namespace == "npu");
                let is_meta = call.string(2, &["dispatch_key"]).is_some_and(|key| key == "Meta");
                libraries.extend(call.assigned_to().map(|variable| (variable, Library { is_npu, is_meta })));
            }
            "impl" => ops.extend(implemented(&call, &libraries).unwrap_or_default()),
            _ => ops.extend(call.argument(0, OP_KEYWORDS).map(|op| named_ops(op, false)).unwrap_or_default()),
        }
    }
    ops
}

/// `impl` serves every dispatch key, in three forms: `m.impl(op, f, key)`, `impl(m, op, key)` and
/// `impl(op, keys)`.
fn implemented<'a>(call: &Call<'_, 'a>, libraries: &HashMap<&str, Library>) -> Option<Vec<Mention<'a>>> {
    let receiver = call.receiver().and_then(|variable| libraries.get(variable));
    let (library, position) = match (receiver, call.argument(0, &["lib"])) {
        (Some(library), _) => (library, 0),
        (None, Some([Word(variable)])) => (libraries.get(variable)?, 1),
        (None, _) => {
            let is_meta = |key: &Token<'_>| matches!(key, Token::String("Meta" | "meta"));
            let op = call.argument(0, OP_KEYWORDS)?;
            return call.argument(1, &["types"])?.iter().any(is_meta).then(|| named_ops(op, false));
        }
    };
    let is_meta = call.string(2, &["dispatch_key"]).map_or(library.is_meta, |key| key == "Meta");
    let op = call.argument(position, OP_KEYWORDS)?;
    is_meta.then(|| named_ops(op, library.is_npu))
}

/// The `npu` ops that an argument names, alone or in a list.
fn named_ops<'a>(argument: &[Token<'a>], is_npu_implied: bool) -> Vec<Mention<'a>> {
    let list = match argument {
        [Mark('[' | '('), items @ .., Mark(']' | ')')] => items,
        _ => argument,
    };
    list.split(|token| *token == Mark(',')).filter_map(|item| named_op(item, is_npu_implied)).collect()
}

fn named_op<'a>(tokens: &[Token<'a>], is_npu_implied: bool) -> Option<Mention<'a>> {
    let name = match tokens {
        [.., Word("npu"), Mark('.'), Word(op)] => (*op).to_owned(),
        [.., Word("npu"), Mark('.'), Word(op), Mark('.'), Word(overload)] => format!("{op}.{overload}"),
        _ => {
            let text = calls::literal(tokens)?;
            text.strip_prefix("npu::").or(is_npu_implied.then_some(&text))?.to_owned()
        }
    };
    // This rules out other namespaces, and the placeholders of an f-string.
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '.');
    Mention::at_end_of(tokens, name.strip_suffix(".default").unwrap_or(&name)).filter(|_| is_plain)
}
