"""A session with `opgen lsp`, through pytest-lsp's client. Places are given as text with `‸` at the cursor."""

import asyncio
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlparse

from lsprotocol import types
from pytest_lsp import LanguageClient

CURSOR = "‸"
CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
# Only a server that hangs takes this long.
PATIENCE = 60


def path_of(uri):
    return Path(unquote(urlparse(uri).path))


@dataclass
class Editor:
    client: LanguageClient
    root: Path
    encoding: str
    # Every `publishDiagnostics`, in order.
    published: list
    # The patterns of the files that the server wants to hear of.
    watched: list
    texts: dict = field(default_factory=dict)
    version: int = 0

    def document(self, path):
        return types.TextDocumentIdentifier(path.as_uri())

    def text(self, path):
        return self.texts[path] if path in self.texts else path.read_text(encoding="utf-8")

    def position(self, text, offset):
        *above, before = text[:offset].split("\n")
        codec, unit = CODECS[self.encoding]
        return types.Position(len(above), len(before.encode(codec)) // unit)

    def offset(self, text, position):
        lines = text.split("\n")
        codec, unit = CODECS[self.encoding]
        before = lines[position.line].encode(codec)[: position.character * unit].decode(codec)
        return sum(len(line) + 1 for line in lines[: position.line]) + len(before)

    def cursor(self, path, marked):
        text = self.text(path)
        return self.position(text, text.index(marked.replace(CURSOR, "")) + marked.index(CURSOR))

    def covered(self, path, span):
        text = self.text(path)
        return text[self.offset(text, span.start) : self.offset(text, span.end)]

    def edited(self, path, edit):
        text = self.text(path)
        return text[: self.offset(text, edit.range.start)] + edit.new_text + text[self.offset(text, edit.range.end) :]

    def open(self, path, text=None):
        self.version += 1
        self.texts[path] = self.text(path) if text is None else text
        item = types.TextDocumentItem(path.as_uri(), "yaml", self.version, self.texts[path])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def close(self, path):
        del self.texts[path]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(path)))

    def replace(self, path, old, new):
        """Gives the position of the cursor, if `new` has one."""
        text = self.texts[path]
        start, written = text.index(old), new.replace(CURSOR, "")
        span = types.Range(self.position(text, start), self.position(text, start + len(old)))
        self.version += 1
        self.texts[path] = text.replace(old, written, 1)
        document = types.VersionedTextDocumentIdentifier(version=self.version, uri=path.as_uri())
        change = types.TextDocumentContentChangePartial(span, written)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        return self.position(self.texts[path], start + new.index(CURSOR)) if CURSOR in new else None

    async def until(self, holds):
        async def poll():
            while not (result := holds()):
                await asyncio.sleep(0.005)
            return result

        return await asyncio.wait_for(poll(), PATIENCE)

    def shown(self, path):
        reports = [report for report in self.published if path_of(report.uri) == path]
        return list(reports[-1].diagnostics) if reports else []

    async def diagnostics(self):
        """The first that answer the last edit."""
        reports = await self.until(lambda: [report for report in self.published if report.version == self.version])
        return list(reports[0].diagnostics)

    async def drift(self, path):
        """Waits for the warning that only the check of hand-written code gives."""
        return (await self.until(lambda: [found for found in self.shown(path) if found.code == "missing-body"]))[0]

    async def complete(self, path, old, new):
        """The items by label, once `old` has become `new`."""
        position = self.replace(path, old, new)
        found = await self.client.text_document_completion_async(types.CompletionParams(self.document(path), position))
        return {item.label: item for item in found.items}

    async def hover(self, path, marked):
        found = await self.client.text_document_hover_async(
            types.HoverParams(self.document(path), self.cursor(path, marked))
        )
        return found and (found.contents.value, self.covered(path, found.range))

    async def definitions(self, path, marked):
        """Each as its file from `op_plugin`, its line from one, and its text."""
        found = await self.client.text_document_definition_async(
            types.DefinitionParams(self.document(path), self.cursor(path, marked))
        )
        places = [(path_of(location.uri), location.range) for location in found or []]
        return [
            (str(file.relative_to(self.root / "op_plugin")), span.start.line + 1, self.covered(file, span))
            for file, span in places
        ]

    async def outline(self, path):
        return await self.client.text_document_document_symbol_async(types.DocumentSymbolParams(self.document(path)))

    async def fixes(self, path, span, only=None):
        context = types.CodeActionContext([], only=only)
        return await self.client.text_document_code_action_async(
            types.CodeActionParams(self.document(path), span, context)
        )
