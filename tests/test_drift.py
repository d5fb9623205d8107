"""`opgen check` on the Meta functions and docstrings of the torch-npu wheel, against Python's own reading."""

import ast
import builtins
import inspect
import json
import shutil
import symtable

import pytest
import torch
import yaml
from conftest import package_folder

METAS = "op_plugin/python/meta/_meta_registrations.py"


@pytest.fixture(scope="module")
def schemas():
    """The wheel's custom ops."""
    path = package_folder("torch_npu") / "csrc/aten/npu_native_functions_by_codegen.yaml"
    entries = yaml.load(path.read_bytes(), yaml.CSafeLoader)["custom"]
    return {entry["func"].split("(")[0]: entry["func"] for entry in entries}


@pytest.fixture(scope="module")
def fork(schemas, tmp_path_factory):
    root, wheel = tmp_path_factory.mktemp("fork"), package_folder("torch_npu")
    shutil.copytree(wheel / "op_plugin/meta", root / "op_plugin/python/meta")
    for folder in ("codegen/templates", "op_plugin/config"):
        (root / folder).mkdir(parents=True)
    shutil.copy(wheel / "_op_plugin_docs.py", root / "codegen/templates")
    (root / "gencode.sh").touch()
    spec = {"all_version": ["v2.10"], "custom": [{"func": func, "op_api": "all_version"} for func in schemas.values()]}
    (root / "op_plugin/config/op_plugin_functions.yaml").write_text(yaml.safe_dump(spec, width=10_000))
    return root


@pytest.fixture(scope="module")
def reports(opgen, fork):
    done = opgen("check", "op_plugin/config", "--format", "json", cwd=fork)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)["diagnostics"]


def meta_signatures(source):
    """The signature of each function that is registered unconditionally, with every default made `None`."""
    for function in ast.parse(source).body:
        for decorator in getattr(function, "decorator_list", []):
            if ast.unparse(decorator).startswith("impl(m, "):
                arguments = function.args
                arguments.defaults = [ast.Constant(None) for _ in arguments.defaults]
                arguments.kw_defaults = [default and ast.Constant(None) for default in arguments.kw_defaults]
                for argument in arguments.args + arguments.kwonlyargs:
                    argument.annotation = None
                yield decorator.args[1].value, inspect.signature(eval(f"lambda {ast.unparse(arguments)}: None"))


def takes_every_call(signature, schema):
    """Tries the longest and the shortest call that the dispatcher makes."""
    every = torch._C.parse_schema(schema).arguments
    for given in (every, [argument for argument in every if not argument.has_default_value()]):
        positions = [None for argument in given if not argument.kwarg_only]
        try:
            signature.bind(*positions, **{argument.name: None for argument in given if argument.kwarg_only})
        except TypeError:
            return False
    return True


def test_reported_signatures_are_those_that_python_refuses(fork, schemas, reports):
    metas = {op: found for op, found in meta_signatures((fork / METAS).read_bytes()) if op in schemas}
    refused = {op for op, signature in metas.items() if not takes_every_call(signature, schemas[op])}
    faults = [found for found in reports if found["code"] == "meta-signature" and found["op"] in metas]
    assert len(metas) > 150 and refused
    assert {found["op"] for found in faults if " receives " not in found["message"]} == refused


def test_undefined_names_are_those_that_python_cannot_resolve(fork, reports):
    tree = ast.parse((fork / METAS).read_bytes())
    # The annotation of a local is never evaluated.
    for node in ast.walk(tree):
        if isinstance(node, ast.AnnAssign):
            node.annotation = ast.Constant(None)
    module = symtable.symtable(ast.unparse(tree), METAS, "exec")
    defined = {symbol.get_name() for symbol in module.get_symbols() if symbol.is_local()} | set(dir(builtins))
    read, scopes = set(), module.get_children()
    for scope in scopes:
        scopes.extend(scope.get_children())
        read |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
    reported = {found["message"].split("`")[3] for found in reports if found["code"] == "meta-undefined-name"}
    assert reported == read - defined != set()


def test_docstring_reports_point_at_what_they_quote(fork, reports):
    lines = (fork / "codegen/templates/_op_plugin_docs.py").read_text(encoding="utf-8").split("\n")
    defaults = [
        found for found in reports if found["code"] == "docstring-signature" and "the default" in found["message"]
    ]
    assert defaults
    for found in defaults:
        quoted = found["message"].split("`")[5]
        assert lines[found["line"] - 1][found["column"] - 1 :].startswith(quoted)
