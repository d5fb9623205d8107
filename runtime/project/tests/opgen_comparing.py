"""Whether two results are the same, but for rounding."""

import pytest
import torch
from opgen_samples import copyable, fetch, is_four_bit
from torch.utils._pytree import tree_flatten, tree_map

# An NPU rounds otherwise than the CPU does, so these are wider than torch's own.
TOLERANCES = {torch.float16: 4e-3, torch.bfloat16: 3e-2, torch.float32: 1e-4}


def tensors_in(value):
    return [leaf for leaf in tree_flatten(value)[0] if isinstance(leaf, torch.Tensor)]


def has_gradient(tensor):
    return (tensor.is_floating_point() or tensor.is_complex()) and not is_narrow(tensor.dtype)


def is_narrow(dtype):
    return is_four_bit(dtype) or (dtype.is_floating_point and dtype.itemsize == 1)


def comparable(tensor):
    """A CPU tensor in a dtype that torch can compare, and its relative and absolute tolerance."""
    if is_narrow(tensor.dtype) and not is_four_bit(tensor.dtype):
        # Rounding may give the next 8-bit float. One that is all exponent has none near enough.
        limits = torch.finfo(tensor.dtype)
        step = limits.eps if limits.eps < 1 else 0
        return tensor.float(), step, step * limits.smallest_normal
    tolerance = TOLERANCES.get(tensor.dtype)
    return copyable(tensor), tolerance, tolerance


def differing(first, second):
    """Marks the elements that differ by more than rounding."""
    if first.shape != second.shape:
        return torch.ones(first.shape, dtype=torch.bool)
    (first, rtol, atol), (second, _, _) = comparable(first), comparable(second)
    if not (first.is_floating_point() or first.is_complex()):
        return first != second
    return ~torch.isclose(first, second, 1e-7 if rtol is None else rtol, 1e-7 if atol is None else atol, equal_nan=True)


def assert_same(actual, expected, what):
    assert len(actual) == len(expected), f"{len(actual)} {what}s, where {len(expected)} were expected"
    for at, pair in enumerate(zip(actual, expected)):
        ours, theirs = tree_map(fetch, pair)
        rtol = atol = None
        if isinstance(ours, torch.Tensor) and isinstance(theirs, torch.Tensor):
            assert ours.dtype == theirs.dtype, f"{what} {at}: the dtype is {ours.dtype}, and not {theirs.dtype}"
            (ours, _, _), (theirs, rtol, atol) = comparable(ours), comparable(theirs)
        torch.testing.assert_close(
            ours, theirs, rtol=rtol, atol=atol, equal_nan=True, msg=lambda text, at=at: f"{what} {at}: {text}"
        )


def skip_if_meaningless(expected, what):
    """Zeros would have passed for values that lie within the tolerance of zero, and any wrong function for NaNs."""
    for at, value in enumerate(map(fetch, tensors_in(expected))):
        if has_gradient(value) and value.any() and not differing(torch.zeros_like(value), value).any():
            pytest.skip(f"{what} {at} is too small to tell from zero; give the sample larger values")
        if has_gradient(value) and value.numel() and value.isnan().all():
            pytest.skip(f"{what} {at} is all NaN; give the sample values for which the op is defined")
