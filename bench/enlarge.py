"""Makes a large spec folder from a real one, by copying every entry under new names."""

import re
import shutil
from pathlib import Path
from typing import Any

import yaml

FUNCTIONS = "op_plugin_functions.yaml"
FILES = (FUNCTIONS, "derivatives.yaml", "deprecated.yaml")
NAMING_KEYS = ("func", "name", "structured_delegate")
# A call of a free function, such as `npu_x_backward(` or `npu_x_symint(`, and not of a method.
CALL = re.compile(r"(?<![\w.:>])(\w+?)(?=(?:_symint|_out)?\s*\()")

Entry = dict[str, Any]


def base_name(text: str) -> str:
    return re.split(r"[.(\s]", text, maxsplit=1)[0]


def renamed(text: str, copy: int) -> str:
    """Renames the op that `text` starts with. A prefix leaves `add`, `add_` and `add.out` a family."""
    base = base_name(text)
    if operator := re.fullmatch(r"__(i(?=add|sub|mul|div|mod|pow|[lr]shift|and|x?or))?(\w+)__", base):
        # `__ior__` is in-place by its name, so its copy needs the ordinary ending for that.
        return f"copy{copy}_operator_{operator[2]}{'_' if operator[1] else ''}{text[len(base) :]}"
    return f"copy{copy}_{text}"


def copy_entry(entry: Entry, copy: int, ops: set[str]) -> Entry:
    def follow(call: re.Match[str]) -> str:
        return renamed(call[1], copy) if call[1] in ops else call[1]

    result = dict(entry)
    for key, value in entry.items():
        if key in NAMING_KEYS:
            result[key] = renamed(value, copy)
        elif key == "gen_opapi" and "structured_inherit" in value:
            result[key] = {**value, "structured_inherit": renamed(value["structured_inherit"], copy)}
        elif "name" in entry and isinstance(value, str):
            result[key] = CALL.sub(follow, value)
    return result


def sections(document: dict[str, Any]) -> list[list[Entry]]:
    lists = (value for value in document.values() if isinstance(value, list))
    return [items for items in lists if items and isinstance(items[0], dict)]


class Dumper(yaml.SafeDumper):
    """Writes shared values out in full: aliases would spare opgen the work of reading them."""

    def ignore_aliases(self, data: Any) -> bool:
        return True


def enlarge(specs: Path, out: Path, factor: int) -> int:
    """Writes `specs` to `out` with each entry `factor` times. Returns the number of entries written."""
    shutil.copytree(specs, out, ignore=shutil.ignore_patterns(*FILES), copy_function=shutil.copyfile)
    out.chmod(0o700)
    documents = {name: yaml.safe_load((specs / name).read_bytes()) or {} for name in FILES if (specs / name).exists()}
    ops = {base_name(entry["func"]) for section in sections(documents[FUNCTIONS]) for entry in section}
    for name, document in documents.items():
        for section in sections(document):
            section += [copy_entry(entry, copy, ops) for copy in range(1, factor) for entry in section]
        text = yaml.dump(document, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=1 << 20)
        (out / name).write_text(text, encoding="utf-8")
    return sum(len(section) for document in documents.values() for section in sections(document))
