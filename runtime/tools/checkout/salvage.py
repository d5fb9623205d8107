"""Takes the functions that do not compile out of a source, so that each costs only the ops that call it.

A checkout may be older or newer than the installed torch_npu, and one file of helpers serves hundreds of ops.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from ...project.build.dependencies import digest_of

# Braces in comments, directives and literals do not count.
TOKEN = re.compile(
    r"""//(?:\\\r?\n|.)* | /\*[\s\S]*?\*/ | ^[ \t]*\#(?:\\\r?\n|.)*
      | "(?:\\[\s\S]|[^"\\\n])*" | '(?:\\.|[^'\\\n])+' | \w+ | \S""",
    re.M | re.X,
)
AFTER_PARAMETERS = ("const", "noexcept", "override")
# A fault in a macro or a template is in a header, and then the compiler says which line led there.
BLAMES = "error|in expansion of|required from|requested here"


def bodies(text: str) -> Iterator[tuple[int, int]]:
    """The start and the end of each function's body, with its braces."""
    depth, start, before = 0, 0, ""
    for token in TOKEN.finditer(text):
        word = token[0].lstrip()
        if word == "{" and (depth or before == ")"):
            start, depth = start if depth else token.start(), depth + 1
        elif word == "}" and depth:
            depth -= 1
            if not depth:
                yield start, token.end()
        if word not in AFTER_PARAMETERS and not word.startswith(("//", "/*", "#")):
            before = word


def without_faults(path: str, text: str, messages: str) -> tuple[str, dict[str, str]]:
    """Each function that the compiler's `messages` blame only calls a symbol of its own, which nothing defines.
    Gives the new text, and the message for each such symbol."""
    blamed = [*re.finditer(rf"^{re.escape(path)}:(\d+):.*(?:{BLAMES}).*", messages, re.M)]
    faults: dict[str, str] = {}
    for start, end in reversed([*bodies(text)]):
        first, breaks = text.count("\n", 0, start) + 1, text.count("\n", start, end)
        if message := next((found[0] for found in blamed if first <= int(found[1]) <= first + breaks), None):
            symbol = f"opgen_fault_{digest_of(path, start)}"
            faults[symbol] = message
            text = text[:start] + f"{{ {symbol}(); }}" + "\n" * breaks + text[end:]
    declarations = "".join(f'extern "C" [[noreturn]] void {symbol}();\n' for symbol in faults)
    return f"{declarations}#line 1 {json.dumps(path, ensure_ascii=False)}\n{text}", faults
