"""Edits of one key each, for any key of any spec file. The keys come from `opgen json-schema`."""

import copy
import re
from collections.abc import Iterator
from dataclasses import dataclass

# Stands for the value of a key that is deleted.
ABSENT = object()
# The name of the keys that the user names, such as outputs.
ANY = "*"
WORDS = ["other", "1", "-O1", "v2.10", "2.7", "kernels"]


@dataclass(frozen=True)
class Key:
    """A key of one record. The schema gives records no names, so one goes by the list of its keys."""

    record: str
    name: str


@dataclass(frozen=True)
class Place:
    """Where a key is, or could be, in a file."""

    key: Key
    path: tuple
    schema: dict
    value: object


def choices(schema: dict) -> list[dict]:
    return [inner for choice in schema["anyOf"] for inner in choices(choice)] if "anyOf" in schema else [schema]


def keys_in(schema: dict) -> set[Key]:
    keys = set()
    for choice in choices(schema):
        others = choice.get("additionalProperties")
        if "properties" in choice:
            keys |= {Key(record_of(choice), name) for name in [*choice["properties"], *([ANY] if others else [])]}
        for inner in [*choice.get("properties", {}).values(), choice.get("items"), others]:
            keys |= keys_in(inner) if inner else set()
    return keys


def record_of(schema: dict) -> str:
    return " ".join(schema["properties"])


def places(schema: dict, node, path=()) -> Iterator[Place]:
    for choice in choices(schema):
        if isinstance(node, list) and "items" in choice:
            for index, item in enumerate(node):
                yield from places(choice["items"], item, (*path, index))
        if isinstance(node, dict) and "additionalProperties" in choice:
            fixed = choice.get("properties", {})
            for name in {**node, **fixed}:
                inner = fixed.get(name, choice["additionalProperties"]) or {}
                value = node.get(name, ABSENT)
                if fixed:
                    yield Place(Key(record_of(choice), name if name in fixed else ANY), (*path, name), inner, value)
                yield from places(inner, value, (*path, name))


def made_up(schema: dict, words: list[str]) -> Iterator:
    """Values of the schema's shape. `words` are tried wherever it takes text."""
    for choice in choices(schema):
        if "enum" in choice:
            yield from choice["enum"]
        elif choice.get("type") == "boolean":
            yield from [True, False]
        elif choice.get("type") == "integer":
            yield 3
        elif "items" in choice:
            yield from ([item] for item in made_up(choice["items"], words))
        elif "properties" in choice:
            names = choice["required"] or list(choice["properties"])[:1]
            columns = [made_up(choice["properties"][name], words) for name in names]
            yield from (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=False))
        elif "additionalProperties" in choice:
            for value in made_up(choice["additionalProperties"], words[:1]):
                yield from ({word: value} for word in words)
        else:
            yield from words


def altered(value) -> Iterator:
    """Values that differ from `value` in one scalar, or lack one item."""
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, int | float):
        yield value + 1
    elif isinstance(value, str):
        yield re.sub(r"\b\d+\b", lambda number: str(int(number[0]) + 1), value, count=1)
        ends = [word.end() for word in re.finditer(r"\w+", value)]
        yield from (f"{value[:end]}x{value[end:]}" for end in sorted({*ends[:1], *ends[-3:]}))
        yield from [f"({value}) + 1", f"!({value})", f"{value}.clone()", value.rpartition(",")[0]]
    elif isinstance(value, list | dict):
        for index in list(value) if isinstance(value, dict) else range(len(value)):
            yield edited(value, (index,), ABSENT)
            yield from (edited(value, (index,), inner) for inner in altered(value[index]))


def edited(document, path: tuple, value):
    """A copy with another value at `path`. Only that path is copied, so what an alias shares stays as it is."""
    document = copy.copy(document)
    if len(path) > 1:
        document[path[0]] = edited(document[path[0]], path[1:], value)
    elif value is ABSENT:
        del document[path[0]]
    else:
        document[path[0]] = value
    return document


def values_for(place: Place, document, elsewhere: list) -> Iterator:
    """What to try at a place: its own value altered, those that the key has `elsewhere`, and made-up ones."""
    entry = document[place.path[0]][place.path[1]] if len(place.path) > 2 else {}
    arguments = re.findall(r"(\w+)(?:=[^,]*)?[,)]", entry.get("func", ""))[:3]
    if place.value is not ABSENT:
        yield from altered(place.value)
        yield ABSENT
    yield from elsewhere[:3]
    yield from made_up(place.schema, arguments + WORDS)
