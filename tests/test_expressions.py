"""Random expressions have one value: as written and compiled by g++, as printed C++, and as printed Python."""

import os
import re
from types import SimpleNamespace

import metas
import pytest
import torch
from expressions.grammar import LOCALS, PARAMETERS, RULES, expressions
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv

EXPRESSIONS = expressions(seed=int(os.environ.get("OPGEN_SEED", "1")))
NAMES = [parameter.split()[-1] for parameter in PARAMETERS.split(",")]
SCHEMA = f"npu_all({PARAMETERS}) -> Tensor"
CALLER = f"npu_caller({PARAMETERS}) -> Tensor"


def inputs():
    def tensor(dtype, *shape):
        return torch.zeros(shape, dtype=dtype)

    absent = dict.fromkeys(["bias", "limit", "gain", "layout", "axes", "wanted", "beta"])
    first = {
        **{"x": tensor(torch.half, 37, 53, 71), "y": tensor(torch.int32, 53, 1), "z": tensor(torch.double)},
        **{"parts": [tensor(torch.int8, 43), tensor(torch.long, 47, 59), tensor(torch.double)]},
        **{"k": 3, "m": -5, "f": 1.75, "flag": True, "mode": "sum", "dims": [0, -1], "scales": [0.5, -1.5]},
        **{"mask": [True, False], "alpha": 2, "kind": torch.bfloat16, "bias": tensor(torch.float, 61), "limit": -9},
        **{"gain": -0.25, "layout": "", "axes": [4, -6], "wanted": torch.uint8, "beta": 0.5},
    }
    second = {
        **first,
        **absent,
        **{"x": tensor(torch.long, 3, 2).t(), "y": tensor(torch.bool, 4, 1, 3), "z": tensor(torch.cfloat)},
        **{"k": -4, "m": 7, "f": -3.5, "flag": False, "mode": "mean", "dims": [1, 0], "alpha": -1.5},
    }
    third = {
        **second,
        **{"x": tensor(torch.uint8, 1, 5, 0, 2), "y": tensor(torch.float, 1), "z": tensor(torch.int16)},
        **{"parts": [tensor(torch.half), tensor(torch.bool, 0)], "mask": [False, True], "limit": 0, "layout": "sum"},
        **{"k": -1, "m": 0, "f": 0.0, "flag": True, "mode": "", "dims": [-2, 3, 0], "alpha": True, "kind": torch.bool},
    }
    return [[case[name] for name in NAMES] for case in (first, second, third, {**first, "k": -2, "flag": False})]


@pytest.fixture(scope="module")
def generated(opgen, tmp_path_factory):
    """Each expression is a rule, and also one of the `new_params` of an adapter."""
    folder = tmp_path_factory.mktemp("expressions")
    declared = dict(zip(NAMES, PARAMETERS.split(", "), strict=True))
    declared |= {name: f"{ty} {name}" for name, (ty, _) in LOCALS.items()}
    reads = [[name for name in declared if re.search(rf"\b{name}\b", text)] for text in EXPRESSIONS]
    rules = [
        {"rule": f"e{at}({', '.join(declared[name] for name in reads[at])}) -> {ty}", "is": text}
        for at, (text, ty) in enumerate(EXPRESSIONS.items())
    ]
    values = {name: value for name, (_, value) in LOCALS.items()}
    body = {"new_params": values, "out": {"size": "{code + 1}", "dtype": "x"}, "exec": "aclnnAll, x, out"}
    written = {**body, "new_params": values | {f"v{at}": text for at, text in enumerate(EXPRESSIONS)}}
    # A Meta module has only the rules that it calls, so a second op calls them all.
    calls = [
        f"e{at}({', '.join(reads[at])})" + ".size()" * (ty == "int[]") for at, ty in enumerate(EXPRESSIONS.values())
    ]
    checks = [{"that": f"{call} == {call}"} for call in calls]
    entries = [{"func": SCHEMA, "gen_opapi": written}, {"func": CALLER, "checks": checks, "gen_opapi": body}]
    specs = metas.write_specs(folder / "specs", entries, RULES + rules)
    out = metas.generate(opgen, specs, folder / "out")
    adapter = "".join(path.read_text() for path in (out / "op_plugin/ops/opapi").glob("*.cpp"))
    return SimpleNamespace(out=out, reads=reads, values=dict(re.findall(r"auto (\w+) =\s+([^;]+);", adapter)))


@pytest.fixture(scope="module")
def compiled(generated, cxx, repo):
    out, values = generated.out, generated.values
    adapter = [f"auto {name} = {values[name]};" for name in LOCALS]
    printed = [
        "int64_t small = 100000, count = dims.size();",
        "c10::SymInt rows = x.sym_size(0), half = rows / 2;",
        "opgen::Shape pair{rows, x.sym_size(1)};",
        'auto meta = x.scalar_type(); auto word = "sum";',
        f"auto code = {values['code']};",
    ]
    for at, reads in enumerate(generated.reads):
        adapter.append(f"if (which == {at}) return [&] {{ auto v = {values[f'v{at}']}; return numbers(v); }}();")
        printed.append(
            f"if (which == {at}) return [&] {{ return numbers(opgen::rules::e{at}({', '.join(reads)})); }}();"
        )
    (out / "adapter.inc").write_text("\n".join(adapter))
    (out / "printed.inc").write_text("\n".join(printed))
    (out / "signature.inc").write_text(f'"(int which, {PARAMETERS}) -> SymInt[]"')
    source, library = repo / "tests/expressions/harness.cpp", out / "expressions.so"
    cxx.run(*cxx.flags, "-Werror=narrowing", "-shared", "-fPIC", f"-I{out}", source, "-o", library, *cxx.link_flags)
    torch.ops.load_library(library)
    return torch.ops.expressions


@pytest.fixture(scope="module")
def module(generated):
    return metas.load(generated.out, "expression_metas", [SCHEMA, CALLER])


@pytest.fixture(scope="module")
def python(generated, module):
    # An op returns a dtype as its code in C++.
    dtypes = [value for value in vars(torch).values() if isinstance(value, torch.dtype)]
    codes = {dtype: torch.ops.aten.promote_types(dtype, dtype) for dtype in dtypes}

    def run(at, *arguments):
        names = dict(zip(NAMES, arguments, strict=True))
        x, code = names["x"], LOCALS["code"][1]["table"][names["mode"]]
        names |= {"small": 100000, "count": len(names["dims"]), "rows": x.size(0), "half": x.size(0) // 2}
        names |= {"pair": x.shape[:2], "meta": x.dtype, "word": "sum", "code": code}
        value = getattr(module, f"_e{at}_rule")(*(names[name] for name in generated.reads[at]))
        if isinstance(value, bool | torch.SymBool):
            return [1 if value else 0]
        return (
            list(value) if isinstance(value, list | tuple) else [codes[value] if type(value) is torch.dtype else value]
        )

    return run


def test_much_of_the_text_reaches_the_compiler_as_written(generated):
    """Otherwise the tests below would compare opgen with nothing but itself."""

    def without_guards(text):
        guards = "plus|minus|times|divide|modulo|element|nonempty|present|within_int|negatable|product|sum"
        return re.sub(rf"opgen::({guards})|(\w+::)?\w+_integers|\.at\b|[\s()\[\],/%*+-]", "", text)

    values = generated.values
    kept = sum(without_guards(values[f"v{at}"]) == without_guards(text) for at, text in enumerate(EXPRESSIONS))
    print(f"{len(EXPRESSIONS)} expressions, {kept} as written")
    assert kept >= 250 and len(EXPRESSIONS) - kept >= 100


def test_all_three_agree(compiled, python):
    differences = []
    for arguments in inputs():
        for at, text in enumerate(EXPRESSIONS):
            values = [run(at, *arguments) for run in (compiled.adapter, compiled.printed, python)]
            if values != values[:1] * 3 or not all(type(number) is int for number in values[2]):
                differences.append(f"{text}: adapter, printed C++ and Python give {values}")
    assert not differences, "\n".join(differences)


@pytest.mark.parametrize("language", ["C++", "Python"])
def test_symbolic_sizes_stay_symbolic(compiled, python, language):
    run, arguments = compiled.printed if language == "C++" else python, inputs()[0]
    faults, symbolic_results = [], 0
    for at, text in enumerate(EXPRESSIONS):
        mode = FakeTensorMode(shape_env=ShapeEnv())
        x, y = (mode.from_tensor(tensor, static_shapes=False) for tensor in arguments[:2])
        values = run(at, x, y, *arguments[2:])
        symbolic_results += any(isinstance(value, torch.SymInt) for value in values)
        if any(size.node.expr.is_number for size in x.shape):
            faults.append(f"{text}: x became {x.shape}")
        # The formula is evaluated, since the hint that torch keeps beside it could be right by itself.
        sizes = mode.shape_env.var_to_val
        values = [
            int(value.node.expr.xreplace(sizes)) if isinstance(value, torch.SymInt) else value for value in values
        ]
        if values != compiled.adapter(at, *arguments):
            faults.append(f"{text}: {values}, not {compiled.adapter(at, *arguments)}")
    assert not faults, "\n".join(faults)
    assert symbolic_results >= 80


def test_a_lookup_gives_the_same_number_or_lists_the_choices(compiled, module):
    at, arguments = list(EXPRESSIONS).index("code"), inputs()[0]
    meta = torch.ops.expression_metas.npu_all.default
    arguments[0] = arguments[0].to("meta")
    for mode in ("sum", "mean", ""):
        arguments[NAMES.index("mode")] = mode
        assert [meta(*arguments).size(0) - 1] == compiled.adapter(at, *arguments)
    arguments[NAMES.index("mode")] = "max"
    for call in (meta, lambda *given: compiled.adapter(at, *given)):
        with pytest.raises(RuntimeError, match="mode has to be one of sum, mean, , but is max"):
            call(*arguments)


def test_the_python_passes_the_linters(generated, repo):
    metas.lint(repo, generated.out)
