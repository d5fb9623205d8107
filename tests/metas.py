"""Generates a Meta file from spec entries, and loads it so that nothing is registered under `npu::`."""

import ast
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import torch
import yaml

META = "op_plugin/python/meta/_generated_meta_registrations.py"
TORCH = "2.10"


def write_specs(folder: Path, custom: list[dict], rules: list[dict] | None = None) -> Path:
    folder.mkdir()
    functions = {"all_version": [f"v{TORCH}"], "custom": [{"op_api": "all_version", **entry} for entry in custom]}
    (folder / "op_plugin_functions.yaml").write_text(yaml.safe_dump(functions, sort_keys=False))
    (folder / "rules.yaml").write_text(yaml.safe_dump({"rules": rules or []}, sort_keys=False))
    return folder


def generate(opgen, specs: Path, out: Path) -> Path:
    done = opgen("generate", specs, "--out", out, "--torch", TORCH)
    assert done.returncode == 0, done.stdout + done.stderr
    return out


def load(out: Path, namespace: str, schemas: list[str]) -> SimpleNamespace:
    """Defines the ops in `namespace`, and runs the Meta file with that in the place of `npu`."""
    library = torch.library.Library(namespace, "DEF")
    for schema in schemas:
        library.define(schema)
    source = (out / META).read_text(encoding="utf-8")
    assert source.count('Library("npu", ') == 1
    names = {"library": library}
    exec(compile(source.replace('Library("npu", ', f'Library("{namespace}", '), out / META, "exec"), names)
    return SimpleNamespace(**names)


def overload(namespace: str, name: str):
    base, _, variant = name.partition(".")
    return getattr(getattr(getattr(torch.ops, namespace), base), variant or "default")


def described(result) -> list[tuple[list[int], torch.dtype] | None]:
    """The shape and dtype of each tensor that an op returned."""
    tensors = result if isinstance(result, tuple) else () if result is None else (result,)
    return [None if tensor is None else (list(tensor.shape), tensor.dtype) for tensor in tensors]


TENSOR = re.compile(
    r"(\w+)(\[[\d, ]*\])(?: in \S+?(?=[ ,\]]|$))?(?: strides (\[[\d, ]*\]))?( on cpu)?( nz)?( requires_grad)?"
)


def _meta_tensor(dtype: str, size: list[int], strides: list[int] | None, requires_grad: bool) -> torch.Tensor:
    tensor = torch.empty(size, dtype=getattr(torch, dtype), device="meta")
    tensor = tensor if strides is None else torch.empty_strided(size, strides, dtype=tensor.dtype, device="meta")
    return tensor.requires_grad_(requires_grad)


def replay(namespace: str, call: dict) -> list[dict | None]:
    """Makes a call of a trace on meta tensors, and describes its results as the trace does."""
    op = overload(namespace, call["op"])
    formals = [formal.name for formal in op._schema.arguments]
    names = {**vars(torch), "true": True, "false": False, "inf": torch.inf, "_tensor": _meta_tensor}
    given = {}
    for name, text in call["with"].items():
        code = TENSOR.sub(lambda found: f"_tensor({found[1]!r}, {found[2]}, {found[3]}, {bool(found[6])})", text)
        value = eval(code, names)
        # torch_npu calls `self` `input`, and takes several out arguments as one list.
        if name == "out" and name not in formals:
            given.update(zip(formals[-len(value) :], value, strict=True))
        else:
            given[name if name in formals else "self"] = value
    # Python cannot pass `self` by keyword.
    first = [given.pop(name) for name in formals[: formals.index("self") + 1]] if "self" in formals else []
    with torch.no_grad():
        result = op(*first, **given)
    results = torch.utils._pytree.tree_leaves(result) if op._schema.returns else []
    return [
        None
        if tensor is None
        else {"size": [*tensor.shape], "dtype": str(tensor.dtype).removeprefix("torch."), "stride": [*tensor.stride()]}
        for tensor in results
    ]


def lint(repo: Path, out: Path) -> None:
    """Holds a Meta file to the rules for `generated/`, to Python 3.8's syntax, and to needing only torch."""
    tree = ast.parse((out / META).read_bytes(), feature_version=(3, 8))
    imports = [ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert [line for line in imports if not line.startswith(("from torch.", "import sys"))] == ["import torch"]
    assert not any(isinstance(node, ast.ImportFrom) for node in tree.body), "a helper imports what it needs itself"
    ruff = ["ruff", "check", "--no-cache", "--ignore", "E501", "--output-format", "concise"]
    mypy = ["mypy", "--allow-untyped-decorators", "--no-warn-return-any"]
    for tool in (ruff, mypy):
        done = subprocess.run([sys.executable, "-m", *tool, out / META], cwd=repo, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
