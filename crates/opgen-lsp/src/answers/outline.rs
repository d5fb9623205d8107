//! The outline: a file's top-level keys, and the entries under each.

use gen_lsp_types::{
    BaseSymbolInformation, DocumentSymbol, DocumentSymbolResponse, Location, SymbolInformation, SymbolKind,
};

use crate::client::Client;
use crate::spec::{Node, Spec, Tree};

pub fn outline(spec: &Spec<'_>, client: Client) -> DocumentSymbolResponse {
    let tree = Tree::new(spec.text());
    let symbol = |name: &str, kind, node: Node<'_>, name_range| {
        let [range, selection] = [node.extent(), name_range].map(|bytes| spec.buffer.range(bytes));
        DocumentSymbol::new(name.to_owned(), None, kind, None, None, range, selection, None)
    };
    let of_entry = |entry| {
        let title = spec.title(entry).filter(|title| !title.name().is_empty())?;
        let detail = Some(title.signature().trim_start_matches(title.name()).to_owned());
        Some(DocumentSymbol {
            detail,
            ..symbol(title.name(), SymbolKind::Function, entry, title.name_range())
        })
    };
    let sections = tree.root().keys().filter(|section| !section.key().is_empty()).map(|section| {
        let entries: Vec<_> = section.items().filter_map(of_entry).collect();
        let kind = if entries.is_empty() { SymbolKind::Property } else { SymbolKind::Namespace };
        DocumentSymbol {
            children: Some(entries),
            ..symbol(section.key(), kind, section, section.key_range())
        }
    });
    if client.nests_symbols {
        return sections.collect::<Vec<_>>().into();
    }
    let flat = |symbol: &DocumentSymbol, container| {
        let base = BaseSymbolInformation::new(symbol.name.clone(), symbol.kind, None, container);
        SymbolInformation::new(None, Location::new(spec.workspace.uri(&spec.path), symbol.range), base)
    };
    let mut symbols = Vec::new();
    for section in sections {
        symbols.push(flat(&section, None));
        symbols
            .extend(section.children.iter().flatten().map(|entry| flat(entry, Some(section.name.clone()))));
    }
    symbols.into()
}
