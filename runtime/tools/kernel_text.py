"""Turns a preprocessed kernel source into plain C++, for one side of a build that has two.

bisheng reads a kernel's type from words that the host's compiler lacks. Each kernel gets a first statement that tells
the machine instead; see emulator/ascendc/calls/teams.h.
"""

from __future__ import annotations

import re
from typing import Iterator, NamedTuple

# Brackets and semicolons, and the line markers and literals in which those mean nothing.
PUNCTUATION = re.compile(r"""^#.*|"(?:\\.|[^\\"\n])*"|(?<!\w)'(?:\\.|[^\\'\n])+'|[(){};]""", re.M)
TYPE_WORD = re.compile(
    r"\b__(?P<kind>cube|vector)__\b|\b__mix__\s*\((?P<ratio>[^()]*)\)"
    r"|\b__attribute__\s*\(\(\s*(?:(?P<old_kind>aic|aiv)|core_ratio\s*\((?P<old_ratio>[^()]*)\))\s*\)\)"
)
TASK_TYPE = re.compile(r"\bOPGEN_TASK_TYPE\(\s*([^;]*);\s*([^;]*);\s*\)")
WORKSPACE = re.compile(r"\b__kfc_workspace__\b[^,)]*?(\w+)\s*[,)]")
VECTORS_ALONE = re.compile(r"Team\{\s*0\b|KERNEL_TYPE_(AIV_ONLY|MIX_AIV_1_0)\b")
# bisheng's way of saying where a function may run.
PLACES = re.compile(r"\[\s*(host\s*,\s*aicore|aicore\s*,\s*host)\s*\]|(?<![\w\])])\[aicore\]")
# Within a class, catlass and its kin specialize a call operator for each side, and member classes. g++ allows neither.
SIDE_OPERATOR = re.compile(
    r"template\s*<\s*>([^;{}()]*?(?<![:\s])\s+operator\s*\(\s*\))\s*<\s*(?:AscendC::)?(AI[CV])\s*>"
)
STRUCT_FOR_TYPES = re.compile(r"template\s*<\s*>(\s*(?:struct|class)\s+(\w+)\s*<[^;{}]*?)>(?=\s*[:{](?!:))")
OPENS_NAMESPACE = re.compile(r'(\bnamespace\b[^;{}]*|\bextern\s*"[C+]+"\s*)$')


class Kernel(NamedTuple):
    """The places of its first word, of the brace that opens its body, and of the one that closes it."""

    start: int
    opening: int
    closing: int


class Side(NamedTuple):
    text: str
    may_use_cube: bool
    kernels: set[str]


def kernels_in(text: str) -> Iterator[Kernel]:
    for word in re.finditer(r"\b__global__\b", text):
        start = max(text.rfind(mark, 0, word.start()) for mark in ";{}") + 1
        depth, opening = 0, None
        for found in PUNCTUATION.finditer(text, word.end()):
            mark = found[0]
            if depth == 0 and mark == ";":
                break
            if depth == 0 and mark == "{":
                opening = found.start()
            depth += (mark in ("(", "{")) - (mark in (")", "}"))
            if depth == 0 and opening is not None:
                yield Kernel(start, opening, found.start())
                break


def are_in_classes(text: str, places: list[int]) -> list[bool]:
    """For places in ascending order, whether the innermost braces around each are other than a namespace's."""
    scopes, answers, start = [False], [], 0
    for place in places:
        for found in PUNCTUATION.finditer(text, start, place):
            if found[0] == "{":
                scopes.append(not OPENS_NAMESPACE.search(text, max(found.start() - 200, 0), found.start()))
            elif found[0] == "}" and len(scopes) > 1:
                scopes.pop()
        answers.append(scopes[-1])
        start = place
    return answers


def with_partial_members(text: str) -> str:
    """g++ lets a class specialize its member class only in part, so that gets one more parameter, to leave open."""
    found = list(STRUCT_FOR_TYPES.finditer(text))
    edits: dict[tuple[int, int], str] = {}
    for special, is_member in zip(found, are_in_classes(text, [each.start() for each in found])):
        primary = rf"template\s*<[^;{{}}]+(>)\s*(?:struct|class)\s+{special[2]}\s*[:;{{]"
        if is_member and (before := [*re.finditer(primary, text[: special.start()])]):
            edits[before[-1].span(1)] = ", typename = void>"
            edits[special.span()] = f"template <typename OpgenAny>{special[1]}, OpgenAny>"
    for (start, end), new in sorted(edits.items(), reverse=True):
        text = text[:start] + new + text[end:]
    return text


def team_of(head: str, defaults: set[str], is_only_kernel: bool) -> str:
    if word := TYPE_WORD.search(head):
        is_cube = (word["kind"] or word["old_kind"]) in ("cube", "aic")
        return f"Team{{{word['ratio'] or word['old_ratio'] or ('1, 0, false' if is_cube else '0, 1')}}}"
    if defaults:
        return f"team_of({min(defaults)})"
    # bisheng infers the type only of a file's one kernel.
    return "inferred_team()" if is_only_kernel else "Team{1, 2}"


def plain(text: str, is_cube: bool) -> Side:
    text = with_partial_members(text)
    kernels = list(kernels_in(text))
    shared = [
        (found[1], found[2])
        for found in TASK_TYPE.finditer(text)
        if not any(kernel.opening < found.start() < kernel.closing for kernel in kernels)
    ]
    may_use_cube, names = False, set()
    for start, opening, closing in reversed(kernels):
        head, types = text[start:opening], TASK_TYPE.findall(text, opening, closing) or shared
        names.update(re.findall(r"(\w+)\s*\(", head[head.index("__global__") :]))
        defaults = {kind.strip() for key, kind in types if not key}
        team = team_of(head, defaults, len(kernels) == 1)
        keyed = [f"{{{key}, {kind}}}" for key, kind in types if key]
        may_use_cube |= not all(map(VECTORS_ALONE.search, [team, *keyed]))
        first = f"if (::opgen::host::takes_other_cores(::opgen::host::{team}, {{{', '.join(keyed)}}})) return;"
        if len(defaults) > 1:
            first = 'static_assert(false, "opgen: not on the host: this kernel has several default types");'
        if workspace := WORKSPACE.search(head):
            first += f" ::opgen::host::split_workspace({workspace[1]});"
        text = f"{text[: opening + 1]} {first}{text[opening + 1 :]}"

    # A plain overload is preferred to the template that it specialized, and one that deduces nothing is never chosen.
    own = "AIC" if is_cube else "AIV"
    text = SIDE_OPERATOR.sub(lambda found: ("" if found[2] == own else "template <typename>") + found[1], text)
    text = TYPE_WORD.sub("", TASK_TYPE.sub(";", PLACES.sub(" ", text))).replace("__kfc_workspace__", "")
    return Side(re.sub(r"\b__global__\b", "", text), may_use_cube, names)
