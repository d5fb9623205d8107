"""The types that ATen's functions and a tensor's methods take and give, in the notation of opgen's table of them.

`python tests/formulas/aten.py INCLUDE_FOLDER...` adds those of other releases of torch to the table.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

TABLE = Path(__file__).parents[2] / "crates/opgen-model/src/shape/formula/aten.txt"
# Besides the ops, these have functions that are of use in a formula.
HEADERS = ["ATen/Functions.h", "ATen/ExpandUtils.h", "ATen/Context.h", "ATen/WrapDimUtils.h", "ATen/ScalarOps.h"]
HEADERS += ["ATen/TracerMode.h", "c10/core/ScalarType.h", "c10/core/TensorOptions.h", "c10/core/SymIntArrayRef.h"]
HEADERS += ["c10/core/WrapDimMinimal.h", "c10/core/DefaultDtype.h", "c10/util/accumulate.h"]
TYPES = {
    **{name: name for name in "Tensor Scalar SymInt ScalarType TypeMeta TensorOptions Device Layout".split()},
    **{name: name for name in "MemoryFormat Generator Dimname bool void".split()},
    **{
        "TensorBase": "Tensor",
        "int64_t": "int",
        "int": "int32",
        "size_t": "size_t",
        "double": "float",
        "string_view": "str",
    },
    **{"IntArrayRef": "int[]", "SymIntArrayRef": "SymInt[]", "TensorList": "Tensor[]", "ITensorListRef": "Tensor[]"},
    **{"DimnameList": "Dimname[]", "OptionalIntArrayRef": "int[]?", "OptionalSymIntArrayRef": "SymInt[]?"},
}
DECLARATION = r"((?:[\w:<>,&*]+ +)+[&*]?)(\w+)\(((?:[^()]|\([^()]*\))*)\)[ a-z&]*\s*[;{]"


def split(text: str) -> list[str]:
    """At the commas that are outside brackets."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter in "<({") - (letter in ">)}")
        if letter == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += letter
    return [part.strip() for part in parts if part.strip()]


def notation(cpp: str) -> str:
    cpp = re.sub(r"\b(const|inline|static|constexpr|\w+_API)\b|\w*::|[&\s]", "", cpp)
    template, _, inside = cpp.removesuffix(">").partition("<")
    items = [notation(item) for item in split(inside)]
    if template == "tuple":
        return f"({' '.join(items)})"
    if template == "array" and items[0] == "bool":
        return f"bool[{split(inside)[1]}]"
    suffix = {"optional": "?", "vector": "[]", "ArrayRef": "[]", "List": "[]"}.get(template)
    return items[0] + suffix if suffix and items[0] != "any" else TYPES.get(cpp, "any")


def parameter(cpp: str) -> str:
    declared, has_default, _ = cpp.partition("=")
    ty = re.sub(r"(?<=[\s&*])\w+$", "", declared.strip())
    is_written = re.fullmatch(r"(at::)?Tensor *&", ty.strip())
    return ("Tensor!" if is_written else notation(ty)) + has_default


def declarations(code: str, indent: str) -> list[tuple[str, str]]:
    code = re.sub(r"//.*|/\*[\s\S]*?\*/|\[\[\w+\]\] ", "", code)
    return [
        (name, f"{' '.join(map(parameter, split(parameters)))} -> {notation(result)}".strip())
        for result, name, parameters in re.findall(rf"^{indent}{DECLARATION}", code, re.M)
        # opgen does not judge calls of private functions and out forms.
        if name[0].islower() and not name.endswith(("_out", "_outf")) and not re.search(r"return|operator", result)
    ]


def declared(include: Path) -> set[tuple[str, str]]:
    """Each name, with a `.` before it for a method, and a signature of it."""
    ops = [
        path
        for path in (include / "ATen/ops").glob("[a-z]*.h")
        if not re.search(r"_(ops|native|dispatch|meta)$", path.stem)
    ]
    found = {
        pair for path in [*ops, *(include / name for name in HEADERS)] for pair in declarations(path.read_text(), "")
    }
    for header, name in [("TensorBody.h", "Tensor"), ("TensorBase.h", "TensorBase")]:
        code = (include / "ATen/core" / header).read_text()
        body = re.search(rf"^class TORCH_API {name}\b.*?^}};", code, re.M | re.S)
        assert body, header
        found |= {(f".{method}", signature) for method, signature in declarations(body[0], "  ")}
    return found


def listed() -> set[tuple[str, str]]:
    rows = [line.split(": ") for line in TABLE.read_text().splitlines() if not line.startswith("#")]
    return {(name, signature) for signature, names in rows for name in names.split()}


if __name__ == "__main__":
    names = defaultdict(list)
    for name, signature in sorted(listed().union(*(declared(Path(folder)) for folder in sys.argv[1:]))):
        names[signature].append(name)
    lines = [line for line in TABLE.read_text().splitlines() if line.startswith("#")]
    lines += [f"{signature}: {' '.join(names[signature])}" for signature in sorted(names)]
    TABLE.write_text("\n".join(lines) + "\n")
