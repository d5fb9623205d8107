"""Finds the files that ops need as a linker would: it compiles one, and goes on to those that define what it uses."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

from .compiler import Compiler, Object
from .objects import plain_names

FORK_NAMESPACES = ("op_api::", "op_plugin::", "op_infer::", "acl_op::", "sparse::")
FALLBACK = "acl_op::"


@dataclass(frozen=True)
class Sources:
    # The files that may define each function, by its qualified name.
    definitions: dict[str, list[str]]
    hand_written: list[str]
    # Generated files that can be compiled with one another.
    units: set[str]
    # The function that registers an op, for each function that calls the op through the dispatcher.
    dispatches: dict[str, str]


@dataclass
class Reach:
    """All that some symbols lead to."""

    symbols: set[str] = field(default_factory=set)
    objects: dict[str, Object] = field(default_factory=dict)
    # Those that no object and no installed library defines.
    missing: set[str] = field(default_factory=set)


class Resolver:
    def __init__(self, compiler: Compiler, sources: Sources, is_installed: Callable[[str], bool]):
        self.compiler, self.sources = compiler, sources
        self.is_installed = functools.lru_cache(maxsize=None)(is_installed)
        self.definers: dict[str, Object] = {}
        self.names: dict[str, str] = {}
        self.faults: dict[str, str] = {}
        self.tried: set[str] = set()

    def add(self, paths: list[str]) -> None:
        """Compiles these files. Of two that define a symbol, the one that was added first counts."""
        units = self.sources.units
        self.compiler.compile([path for path in paths if path not in units], [path for path in paths if path in units])
        self.tried.update(paths)
        for made in filter(None, map(self.compiler.objects.get, paths)):
            self.faults.update(made.faults)
            for symbol in made.references:
                self.definers.setdefault(symbol, made)
            mentioned = {symbol for targets in made.references.values() for symbol in targets}.union(made.references)
            if unnamed := sorted(mentioned - self.names.keys() - {""}):
                self.names.update(plain_names(unnamed))

    def resolve(self, roots: list[str]) -> None:
        """Compiles until nothing that `roots` lead to can be found in a further file."""
        while True:
            missing = sorted(self.reach(roots).missing)
            untried = (next((path for path in self.candidates(s) if path not in self.tried), "") for s in missing)
            paths = list(filter(None, dict.fromkeys(untried)))
            if not paths:
                return
            self.add(paths)

    def reach(self, roots: list[str], with_fallbacks: bool = True) -> Reach:
        reach, pending = Reach(), list(roots)
        while pending:
            symbol = pending.pop()
            if symbol in reach.symbols or (self.name(symbol).startswith(FALLBACK) and not with_fallbacks):
                continue
            reach.symbols.add(symbol)
            if made := self.definers.get(symbol):
                reach.objects[made.path] = made
                pending += made.references[symbol]
                pending += filter(None, [self.sources.dispatches.get(self.name(symbol))])
            elif not self.is_installed(symbol):
                reach.missing.add(symbol)
        return reach

    def loose_symbols(self, objects: list[Object]) -> set[str]:
        """The functions and the type information that any part of the objects refers to, reached or not, and that
        neither they nor a library defines. A variable may be thread-local, and then no stub could take its place."""
        called = {symbol for made in objects for targets in made.references.values() for symbol in targets}
        loose = called.difference(*(made.references for made in objects))
        names = {symbol: self.name(symbol) for symbol in loose if not self.is_installed(symbol)}
        functions = {symbol for symbol, name in names.items() if name != symbol and not is_variable(symbol, name)}
        return functions | {symbol for symbol in names if symbol.startswith(("_ZTI", "_ZTV"))}

    def name(self, symbol: str) -> str:
        return self.names.get(symbol, symbol)

    def candidates(self, symbol: str) -> list[str]:
        name = self.name(symbol)
        if name in self.sources.definitions or not self.is_required(symbol):
            return self.sources.definitions.get(name, [])
        # A variable, or a function that a macro defines.
        *scopes, last = name.split("::")
        words = [re.compile(rb"\b%s\b" % re.escape(word.encode())) for word in (last, *scopes[:1])]
        return [path for path in self.sources.hand_written if all(word.search(read(path)) for word in words)]

    def is_required(self, symbol: str) -> bool:
        """Whether an op is refused without it. One of torch_npu's or CANN's functions can wait until it is called."""
        name = self.name(symbol)
        if name == symbol:
            return not re.match(r"acl|rt[A-Z]|Hccl", name)
        return name.startswith(FORK_NAMESPACES) or name in self.sources.definitions or is_variable(symbol, name)

    def why_missing(self, symbol: str) -> str:
        if symbol in self.faults:
            return self.faults[symbol]
        failures = filter(None, map(self.compiler.failures.get, self.candidates(symbol)))
        name = self.name(symbol)
        if name.startswith(FORK_NAMESPACES) or name in self.sources.definitions:
            return next(failures, f"no file of the checkout defines {name} as it is declared")
        return next(failures, f"{name} is neither in the checkout nor exported by the installed torch_npu")


def is_variable(symbol: str, name: str) -> bool:
    """A function's symbol goes on after its name, with its parameters."""
    scope, _, last = name.rpartition("::")
    endings = (f"{len(last)}{last}{tag}{'E' if scope else ''}" for tag in ("", "B5cxx11"))
    return symbol.startswith("_ZT") or symbol.endswith(tuple(endings))


@functools.lru_cache(maxsize=None)
def read(path: str) -> bytes:
    return Path(path).read_bytes()
