"""Finds the elements of a result that no kernel wrote.

A call is made twice: once with all free device memory set to ones, and once with it set to zeros. No right
answer is both. The adapter takes no part in this, so it is the same one that ships.
"""

from __future__ import annotations

import ctypes
from typing import Any, Callable

import torch
from opgen_samples import bytes_of, fetch
from torch.utils._python_dispatch import TorchDispatchMode

ONES, ZEROS = 0xFF, 0x00


def fill_free_memory(byte: int) -> None:
    """Reaches every block that the caching allocator may hand out next, by whichever way it is asked."""
    memset = ctypes.CDLL("libascendcl.so").aclrtMemset
    memset.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int32, ctypes.c_size_t]
    # A kernel in the queue may still be using a block that is already free.
    torch.npu.synchronize()
    for segment in torch.npu.memory_snapshot():
        address = segment["address"]
        for block in segment["blocks"]:
            if block["state"] == "inactive" and segment["device"] == torch.npu.current_device():
                status = memset(address, block["size"], byte, block["size"])
                if status != 0:
                    raise RuntimeError(f"aclrtMemset could not poison free memory: error {status}")
            address += block["size"]


class Poisoned(TorchDispatchMode):
    """Poisons before every op, since a backward formula frees one op's result and allocates the next."""

    def __init__(self, byte: int) -> None:
        super().__init__()
        self.byte = byte

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        fill_free_memory(self.byte)
        return op(*args, **(kwargs or {}))


def fully_written(run: Callable[[int], list[Any]], what: str, differing: Callable[..., torch.Tensor]) -> list[Any]:
    """The results of `run`, on the CPU, unless they hold the poison or were computed from it.

    `run` takes the poison's byte. `differing` marks the elements in which two tensors differ by more than rounding.
    """

    def results(byte: int) -> list[Any]:
        torch.manual_seed(0)
        return [fetch(result) for result in run(byte)]

    # The first run leaves the allocator with all the blocks that the others need. They could not be poisoned yet.
    results(ONES)
    on_zeros, on_ones = results(ZEROS), results(ONES)
    for index, (zeros, ones) in enumerate(zip(on_zeros, on_ones)):
        if not isinstance(ones, torch.Tensor) or ones.shape != zeros.shape:
            continue
        untouched = holds(ones, ONES) & holds(zeros, ZEROS)
        if untouched.any():
            raise AssertionError(f"{what} {index}: {describe(untouched, 'were never written')}")
        tainted = differing(ones, zeros)
        # A result that changes from run to run anyway says nothing about the poison.
        if tainted.any() and not any(
            differing(earlier, results(byte)[index]).any() for byte, earlier in [(ONES, ones), (ZEROS, zeros)] * 4
        ):
            raise AssertionError(f"{what} {index}: {describe(tainted, 'come from memory that was never written')}")
    return on_ones


def holds(tensor: torch.Tensor, byte: int) -> torch.Tensor:
    """Marks the elements that are made of this byte. A bool keeps only its truth when it is copied."""
    if tensor.dtype == torch.bool:
        return tensor == bool(byte)
    return (bytes_of(tensor) == byte).all(1).view(tensor.shape)


def describe(marked: torch.Tensor, fault: str) -> str:
    return f"{int(marked.sum())} of {marked.numel()} elements {fault}; the first is at {marked.nonzero()[0].tolist()}"
