"""What a text suggests for an op's arguments: an error, one of its checks, or a line of its Meta or its docstring."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, Iterable

import torch
import torch_npu

# Other spellings of dtypes, in lower case, as C++ and error messages have them.
SPELLINGS = {
    "bf16": "bfloat16", "char": "int8", "byte": "uint8",
    "float8_e4m3": "float8_e4m3fn", "float8_e8m0": "float8_e8m0fnu", "float4_e2m1": "float4_e2m1fn_x2",
}  # fmt: skip
# A larger number is a limit, and would make a tensor too big to be worth trying.
LARGEST = 8192


@dataclass
class Hint:
    numbers: list[int] = field(default_factory=list)
    # Each is a dtype of torch's, or the code of one of torch_npu's own.
    dtypes: list[Any] = field(default_factory=list)
    # What stands in quotes.
    words: list[str] = field(default_factory=list)
    # The names of layouts, such as BNSD, often have no quotes.
    capitals: list[str] = field(default_factory=list)

    @staticmethod
    def read(text: str) -> Hint:
        numbers = [int(number) for number in re.findall(r"(?<![A-Za-z0-9_.])-?\d+(?![.\d])", text)]
        dtypes = map(dtype_named, re.findall(r"(?:torch_npu\.)?\w+", text, re.ASCII))
        quoted = re.findall(r"""["'`]([\w-]{1,24})["'`]""", text, re.ASCII)
        return Hint(
            distinct(number for number in numbers if abs(number) <= LARGEST),
            distinct(dtype for dtype in dtypes if dtype is not None),
            distinct(quoted),
            distinct(re.findall(r"\b[A-Z][A-Z_]+\b", text, re.ASCII)),
        )

    def __add__(self, other: Hint) -> Hint:
        return Hint(
            distinct(self.numbers + other.numbers),
            distinct(self.dtypes + other.dtypes),
            distinct(self.words + other.words),
            distinct(self.capitals + other.capitals),
        )

    def tensor_dtypes(self) -> list[torch.dtype]:
        return [dtype for dtype in self.dtypes if isinstance(dtype, torch.dtype)]


class Hints:
    """All that has been read about each argument of one op."""

    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.about: dict[str, Hint] = defaultdict(Hint)
        # An error may name what an argument must not be, so only a docstring's word is good enough for a first guess.
        self.documented: dict[str, Hint] = defaultdict(Hint)

    def named_in(self, text: str) -> list[str]:
        """In the text's order. C++ often spells `quant_mode` as `quantMode`, and `input` as `self` or `x`."""
        words = [plain(word) for word in re.findall(r"\w+", text, re.ASCII)]
        words += ["".join(pair) for pair in zip(words, words[1:])]
        words += ["input"] * bool({"self", "x"} & set(words) - set(self.names))
        return distinct(name for word in words for name in self.names if word == plain(name))

    def learn(self, text: str) -> None:
        for name in self.named_in(text):
            self.about[name] += Hint.read(text)

    def learn_docstring(self, docstring: str) -> None:
        """A line is about the argument that it starts with, though it may name others."""
        for name, text in re.findall(r"^\W*(\w+) ?[(（:：](.*)$", docstring, re.MULTILINE | re.ASCII):
            for known in self.named_in(name):
                self.about[known] += Hint.read(text)
                self.documented[known] += Hint.read(text)


def distinct(items: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(items))


@functools.lru_cache(maxsize=None)
def plain(word: str) -> str:
    return re.sub(r"_|(?<=.)(optional|opt|real|value|tensor)$", "", word.lower())


@functools.lru_cache(maxsize=None)
def dtype_named(word: str) -> Any:
    # In lower case, these are Python's own types.
    if word in ("int", "float", "bool"):
        return None
    module, _, word = word.rpartition(".")
    name = re.sub(r"^(k(?=[A-Z])|DT_|ACL_)", "", word).lower()
    name = re.sub(r"^fp(?=\d)", "float", name)
    name = SPELLINGS.get(name, name)
    # Both modules have some names, for which an op takes different codes.
    modules = (torch_npu, torch) if module else (torch, torch_npu)
    found = (vars(each).get(name) for each in modules)
    return next((dtype for dtype in found if isinstance(dtype, torch.dtype) or type(dtype) is int), None)
