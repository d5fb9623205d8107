"""Reads from an object file which symbols each of its definitions refers to."""

from __future__ import annotations

import os
import re
import subprocess
from pathlib import Path

SYMBOL = re.compile(r"^[0-9a-f]+ (.)(.).{5} (\S+)\t[0-9a-f]+ +(?:\.hidden |\.protected )?(\S+)$", re.M)
RELOCATIONS = re.compile(r"^RELOCATION RECORDS FOR \[(.*)\]:\n.*\n((?:.+\n)*)", re.M)
TARGET = re.compile(r" ([^\s+-]+)\S*$", re.M)


def output_of(*command: str | Path, given: str = "") -> str:
    english = {**os.environ, "LC_ALL": "C"}
    return subprocess.run(command, input=given, env=english, stdout=subprocess.PIPE, text=True, check=True).stdout


def references(path: Path) -> dict[str, list[str]]:
    """For each definition that other files can use, the like definitions and the undefined symbols that it reaches
    through the file's static and inline functions. What the file's initializers reach counts for all."""
    listing = output_of("objdump", "--syms", "--reloc", path)
    sections, defined, undefined = {}, set(), set()
    for scope, _, section, name in SYMBOL.findall(listing):
        if section == "*UND*":
            undefined.add(name)
        else:
            sections[name] = section
            if scope == "g":
                defined.add(name)
    targets: dict[str, set[str]] = {}
    for section, lines in RELOCATIONS.findall(listing):
        targets.setdefault(section, set()).update(TARGET.findall(lines))

    def reached_from(start: str) -> set[str]:
        reached, seen, pending = set(), {start}, [start]
        while pending:
            for target in targets.get(pending.pop(), ()):
                if target in defined or target in undefined:
                    reached.add(target)
                elif (section := sections.get(target, target)) not in seen:
                    seen.add(section)
                    pending.append(section)
        return reached

    at_load = reached_from(".init_array")
    return {"": sorted(at_load), **{name: sorted(reached_from(sections[name]) | at_load) for name in defined}}


def plain_names(symbols: list[str]) -> dict[str, str]:
    """`op_api::npu_gelu` for the symbol of that function, whatever its parameters."""
    names = output_of("c++filt", "--no-params", given="\n".join(symbols)).splitlines()
    return {symbol: re.sub(r"\[abi:\w+\]|<.*>", "", name) for symbol, name in zip(symbols, names)}


def dynamic_symbols(library: Path) -> set[str]:
    """Those that it exports, and those that it imports, which are therefore there wherever it is loaded."""
    return {line.split()[-1].partition("@")[0] for line in output_of("nm", "--dynamic", library).splitlines()}
