"""The helpers of the generated tests, on their own: the encodings that they write, and what they compare."""

import runpy
import sys

import pytest
from conftest import package_folder


@pytest.fixture(scope="module")
def samples(repo):
    pytest.importorskip("torch")
    return runpy.run_path(str(repo / "runtime/project/tests/opgen_samples.py"))


def test_four_bit_floats_have_a_sign_two_bits_of_exponent_and_one_of_fraction(samples):
    import torch

    values = torch.tensor([0, 0.5, 1.4, 1.5, 3, 100, -0.5, -6])
    assert samples["float4_codes"](values).tolist() == [0b0000, 0b0001, 0b0010, 0b0011, 0b0101, 0b0111, 0b1001, 0b1111]


@pytest.mark.parametrize(("dtype", "width"), [("int16", 16), ("int8", 32)])
def test_nz_is_padded_strips_of_columns(samples, dtype, width):
    import torch

    matrix = (torch.arange(20 * 40) % 100 + 1).view(20, 40).to(getattr(torch, dtype))
    tiles = samples["nz_tiles"](matrix)
    assert tiles.shape == (-(-40 // width), 32, width)
    assert tiles[1, 19, 3] == matrix[19, width + 3]
    assert tiles.count_nonzero() == matrix.numel()


def test_a_dtype_that_torch_lacks_is_named(samples):
    known, absent = samples["newer_dtype"]("uint16"), samples["newer_dtype"]("float3")
    tensors = [samples["Random"](dtype, [2]) for dtype in (known, absent)]
    assert samples["absent_dtypes"]({"x": tensors[0], "dtype": known}) is None
    for sample in ({"xs": tensors}, {"dtype": absent}):
        assert samples["absent_dtypes"](sample).endswith(" has no dtype float3")


NUMBERS = """
import pytest, torch, torch_npu
from opgen_calls import Call
from opgen_checks import explored_meta, meta
from opgen_isolation import run_here, run_with
from opgen_samples import Random

library = torch.library.Library("numbers", "DEF")
REAL = (1 << 30, True, 0.1, [1, 2], None)


def verdict(name, predicted, tags=()):
    library.define(f"{name}(Tensor x) -> (Tensor, int, bool, float, int[], int?)", tags=tags)
    library.impl(name, lambda x: (x.new_empty([2]), *REAL), "PrivateUse1")
    library.impl(name, lambda x: (x.new_empty([2]), *predicted), "Meta")
    try:
        meta(Call(f"numbers::{name}", {"x": Random(torch.float32, [2])}))
    except AssertionError as error:
        return error
    return "agrees"


print(verdict("right", REAL))
CHANGES = [(2, 0.1 + 1e-9), (0, (1 << 30) + 1), (1, False), (2, 0.11), (3, [1, 3]), (3, [1]), (4, 0)]
for number, (at, value) in enumerate(CHANGES):
    print(verdict(f"changed_{number}", (*REAL[:at], value, *REAL[at + 1 :])))
print(verdict("drawn", (0, *REAL[1:]), [torch.Tag.nondeterministic_seeded]))


def explored(name, adapter, predict):
    library.define(f"{name}(Tensor x, Tensor? bias) -> Tensor")
    library.impl(name, adapter, "PrivateUse1")
    library.impl(name, predict, "Meta")
    try:
        call = Call(f"numbers::{name}", dict.fromkeys(["x", "bias"], Random(torch.float32, [2])))
        run_with(run_here, explored_meta, call)
    except (AssertionError, pytest.skip.Exception) as error:
        return str(error).splitlines()[0]
    return "agrees"


def plain(x, bias):
    return x.new_empty([2])


def picky(x, bias):
    torch._check(x.dtype == torch.float32 and bias is not None)
    return plain(x, bias)


print(explored("plain", plain, plain))
print(explored("picky", picky, plain))
print(explored("picky_meta", plain, picky))
print(explored("needs_bias", plain, lambda x, bias: x.new_empty(bias.shape)))
"""


def test_the_checks_of_meta_pass_only_on_what_they_compared(opgen, cxx, repo):
    package_folder("torch_npu")
    tests = {"PYTHONPATH": str(repo / "generated/test/test_generated_ops")}
    done = opgen("host", "--python", sys.executable, "--", "python", "-c", NUMBERS, env=tests, timeout=900)
    assert done.stdout.splitlines() == [
        "agrees",
        "agrees",
        "result 1: Meta gives 1073741825, but the op gives 1073741824",
        "result 2: Meta gives False, but the op gives True",
        "result 3: Meta gives 0.11, but the op gives 0.1",
        "result 5: Meta gives 3, but the op gives 2",
        "Meta gives 6 results, but the op gives 7",
        "result 6: Meta gives 0, but the op gives None",
        "agrees",
        "agrees",
        *["no call could be made up that both the op and its Meta take"] * 2,
        """Meta raises AttributeError("'NoneType' object has no attribute 'shape'")""",
    ], done.stderr
