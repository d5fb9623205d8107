//! Names that a Meta function, or a helper that it calls, reads and nothing defines.

use std::collections::{HashMap, HashSet};

use opgen_syntax::{Code, Diagnostic, Diagnostics};
use tree_sitter::Node;

use crate::python::parameters::Parameters;
use crate::python::{Module, ancestors, descendants, scope};

/// `input` is left out, since no Meta function prompts, and many once had a parameter of that name.
const BUILT_IN: &str = "abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod \
    compile complex delattr dict dir divmod enumerate eval exec filter float format frozenset getattr globals \
    hasattr hash help hex id int isinstance issubclass iter len list locals map max memoryview min next object \
    oct open ord pow print property range repr reversed round set setattr slice sorted staticmethod str sum \
    super tuple type vars zip Ellipsis NotImplemented BaseException Exception ExceptionGroup GeneratorExit \
    KeyboardInterrupt StopIteration StopAsyncIteration SystemExit Warning BytesWarning DeprecationWarning \
    FutureWarning ImportWarning PendingDeprecationWarning ResourceWarning RuntimeWarning SyntaxWarning \
    UnicodeWarning UserWarning";

/// Python's other exceptions, each without its `Error`.
const ERRORS: &str = "Arithmetic Assertion Attribute Buffer Connection EOF Environment FileExists FileNotFound \
    FloatingPoint IO Import Index IsADirectory Key Lookup Memory ModuleNotFound Name NotADirectory \
    NotImplemented OS Overflow Permission Recursion Reference Runtime Syntax System Timeout Type UnboundLocal \
    Unicode UnicodeDecode UnicodeEncode Value ZeroDivision";

pub(super) struct Names<'a> {
    module: &'a Module<'a>,
    globals: &'a HashMap<&'a str, Node<'a>>,
    /// It is `None` after an `import *`, which may define anything.
    defined: Option<HashSet<&'a str>>,
    /// A helper's fault is reported for the first op that reaches it.
    checked: HashSet<Node<'a>>,
}

impl<'a> Names<'a> {
    pub fn new(module: &'a Module<'a>, globals: &'a HashMap<&'a str, Node<'a>>) -> Self {
        let mut defined = Some(scope::bound(module, module.root()));
        // Only statements matter here, and they are a small part of the tree.
        for node in
            descendants(module.root(), |node| !matches!(node.kind(), "expression_statement" | "parameters"))
        {
            match (node.kind(), &mut defined) {
                ("wildcard_import", _) => defined = None,
                ("global_statement", Some(defined)) => defined.extend(scope::bound(module, node)),
                _ => {}
            }
        }
        Self { module, globals, defined, checked: HashSet::new() }
    }

    pub fn check(&mut self, meta: Node<'a>, op: &str, report: &mut Diagnostics) {
        let (module, Some(defined)) = (self.module, &self.defined) else { return };
        let mut pending = vec![meta];
        while let Some(function) = pending.pop() {
            if !self.checked.insert(function) {
                continue;
            }
            let around: Vec<_> =
                ancestors(function).filter(|outer| outer.kind() == "function_definition").collect();
            let mut seen: HashSet<&str> = around.iter().flat_map(|&outer| locals(module, outer)).collect();
            for node in scope::free(module, function) {
                let name = module.text(node);
                if !seen.insert(name) {
                    continue;
                }
                pending
                    .extend(self.globals.get(name).filter(|helper| helper.kind() == "function_definition"));
                if !defined.contains(name) && !is_built_in(name) {
                    let reader =
                        if function == meta { "the Meta function" } else { "a helper of the Meta function" };
                    let message = format!("{reader} of `{op}` reads `{name}`, which is not defined");
                    let candidates = locals(module, function).into_iter().chain(defined.iter().copied());
                    let undefined = Diagnostic::new(Code::MetaUndefinedName, module.span(node), message);
                    report.push(undefined.suggest(name, candidates).about(op));
                }
            }
        }
    }
}

fn locals<'a>(module: &Module<'a>, function: Node<'a>) -> HashSet<&'a str> {
    let mut names = scope::bound(module, function);
    names.extend(Parameters::of(module, function).names());
    names
}

fn is_built_in(name: &str) -> bool {
    let (list, stem) = name.strip_suffix("Error").map_or((BUILT_IN, name), |stem| (ERRORS, stem));
    name.starts_with("__") || list.split(' ').any(|known| known == stem)
}
