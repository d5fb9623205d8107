"""The outputs that an operator's ST cases expect, against what torch makes of the same expressions."""

import itertools
import json

import torch
import yaml

DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16", "float32", "float64"]
DTYPES += ["complex64", "complex128"]
CANN_NAMES = {"float": "float32", "double": "float64"}
SHAPES = [([3, 0, 5], [2]), ([3, 4, 5], []), ([], [2])]

# An output's size and dtype as a spec has them, and as torch works them out.
OUTPUTS = {
    "Bytes": ("{x.element_size(), 2}", "x", lambda x, y: ([x.element_size(), 2], x.dtype)),
    "Strides": (
        "{x.dim() > 0 ? x.stride(0) : 7, x.dim() > 0 ? x.stride(-1) : 7}",
        "static_cast<at::ScalarType>(code)",
        lambda x, y: ([x.stride(0), x.stride(-1)] if x.dim() else [7, 7], torch.float16),
    ),
    "Promoted": (
        "{1}",
        "c10::promoteTypes(x.scalar_type(), y.scalar_type())",
        lambda x, y: ([1], torch.promote_types(x.dtype, y.dtype)),
    ),
    "OfTensors": ("{1}", "at::result_type(x, y)", lambda x, y: ([1], torch.result_type(x, y))),
    "OfWhole": ("{1}", "at::result_type(x, whole)", lambda x, y: ([1], torch.result_type(x, 2))),
    "OfFraction": ("{1}", "at::result_type(x, fraction)", lambda x, y: ([1], torch.result_type(x, 0.5))),
}


def name_of(dtype):
    return str(dtype).removeprefix("torch.")


def test_each_sample_makes_a_case_with_torchs_size_and_dtype(opgen, tmp_path):
    calls = [
        [torch.empty(shape, dtype=getattr(torch, dtype)) for dtype, shape in zip(dtypes, shapes, strict=True)]
        for dtypes in itertools.product(DTYPES, repeat=2)
        for shapes in SHAPES
    ]
    entries, expected = [], {}
    for op_type, (size, dtype, in_torch) in OUTPUTS.items():
        results = [(x, y, *in_torch(x, y)) for x, y in calls]
        results = [result for result in results if name_of(result[3]) in DTYPES]
        expected[op_type] = [(shape, name_of(dtype)) for _, _, shape, dtype in results]
        combinations = sorted({(name_of(x.dtype), name_of(y.dtype), name_of(z)) for x, y, _, z in results})
        supports = dict(zip("xyz", map(list, zip(*combinations, strict=True)), strict=True))
        parameters = "Tensor x, Tensor y, int code=5, Scalar whole=2, Scalar fraction=0.5"
        entries.append(
            {
                "func": f"{op_type.lower()}({parameters}) -> Tensor",
                "op_api": "all_version",
                "gen_operator": {"type": op_type, "z": {"size": size, "dtype": dtype}, "supports": supports},
                "samples": [
                    {"x": f"{name_of(x.dtype)}{list(x.shape)}", "y": f"{name_of(y.dtype)}{list(y.shape)}"}
                    for x, y, _, _ in results
                ],
            }
        )
    (tmp_path / "specs").mkdir()
    functions = yaml.safe_dump({"all_version": ["v2.7"], "custom": entries}, sort_keys=False)
    (tmp_path / "specs/op_plugin_functions.yaml").write_text(functions)

    done = opgen("generate", tmp_path / "specs")
    assert done.returncode == 0 and "no ST case" not in done.stderr, done.stderr[-2000:]
    for op_type, outputs in expected.items():
        cases = json.loads((tmp_path / f"generated/cann/testcases/{op_type}_case.json").read_text())
        found = [
            (z["shape"], CANN_NAMES.get(z["type"][0], z["type"][0])) for case in cases for z in case["output_desc"]
        ]
        assert found == outputs, op_type
