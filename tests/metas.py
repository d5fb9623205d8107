"""Generates a Meta file from spec entries, and loads it so that nothing is registered under `npu::`."""

import ast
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


def lint(repo: Path, out: Path) -> None:
    """Holds a Meta file to the rules for `generated/`, to Python 3.8's syntax, and to importing only torch."""
    tree = ast.parse((out / META).read_bytes(), feature_version=(3, 8))
    imports = [ast.unparse(node) for node in ast.walk(tree) if isinstance(node, ast.Import | ast.ImportFrom)]
    assert imports == ["import torch"]
    ruff = ["ruff", "check", "--no-cache", "--ignore", "E501", "--output-format", "concise"]
    mypy = ["mypy", "--allow-untyped-decorators", "--no-warn-return-any"]
    for tool in (ruff, mypy):
        done = subprocess.run([sys.executable, "-m", *tool, out / META], cwd=repo, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
