"""The encodings that the generated tests write themselves, since torch's CPU has no cast to them."""

import runpy

import pytest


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
    assert samples["absent_dtypes"]({"x": tensors[0], "dtype": known}) == []
    assert samples["absent_dtypes"]({"xs": tensors}) == samples["absent_dtypes"]({"dtype": absent}) == ["float3"]
