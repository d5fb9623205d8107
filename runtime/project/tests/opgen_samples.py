"""The tensors of a sample: how they are made, laid out on a device, and read back."""

from __future__ import annotations

import ctypes
import enum
import math
import os
from dataclasses import dataclass
from typing import Any, Callable

import torch
from torch.utils._pytree import tree_leaves

FRACTAL_NZ = 29
INTEGERS_BY_SIZE = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64}
# The positive values of a 4-bit float, in the order of their codes. The fourth bit is the sign.
FLOAT4_VALUES = (0, 0.5, 1, 1.5, 2, 3, 4, 6)
# By name, since an older torch lacks some of these dtypes.
OWN_BOUNDS = {"torch.bool": (0, 2), "torch.int4": (0, 8), "torch.float8_e8m0fnu": (0.25, 4)}


class Layout(enum.Enum):
    """How a check lays out the tensors for which the sample does not say."""

    PLAIN = "as the sample has them"
    OFFSET = "as slices that start past the start of their storage"
    GAPS = "with gaps between their elements"
    TRANSPOSED = "with their dimensions stored in reverse order"


@dataclass(frozen=True, repr=False)
class Random:
    """A tensor of random values, from the first bound to below the second, unless `elements` lists them."""

    dtype: torch.dtype
    shape: list[int]
    bounds: tuple[float, ...] = ()
    strides: list[int] | None = None
    on_cpu: bool = False
    nz: bool = False
    requires_grad: bool = False
    elements: list[float] | None = None

    def __repr__(self) -> str:
        """As a sample spells it."""
        words = [f"{str(self.dtype)[len('torch.') :]}{self.shape}"]
        words += ["in {}..{}".format(*self.bounds)] if self.bounds else []
        words += [f"= {self.elements}"] * (self.elements is not None)
        words += [f"strides {self.strides}"] * (self.strides is not None)
        return " ".join(words + ["on cpu"] * self.on_cpu + ["nz"] * self.nz + ["requires_grad"] * self.requires_grad)

    def stored_shape(self) -> list[int]:
        """With `strides`, the elements are all those of the storage, in one row."""
        return self.shape if self.strides is None else [span(self.shape, self.strides)]

    def make(self, generator: torch.Generator) -> torch.Tensor:
        """The elements, on the CPU."""
        if self.elements is not None:
            return torch.tensor(self.elements, dtype=self.dtype).reshape(self.shape)
        is_fraction = self.dtype.is_floating_point or self.dtype.is_complex
        low, high = self.bounds or OWN_BOUNDS.get(str(self.dtype), (-2, 2) if is_fraction else (0, 10))
        wide = torch.complex128 if self.dtype.is_complex else torch.float64

        def draw() -> torch.Tensor:
            return low + (high - low) * torch.rand(self.stored_shape(), dtype=wide, generator=generator)

        if not is_four_bit(self.dtype):
            return (draw() if is_fraction else draw().floor()).to(self.dtype)
        codes = float4_codes(draw()) | float4_codes(draw()) << 4 if is_fraction else draw().floor()
        return codes.to(torch.int64).to(torch.uint8).view(self.dtype)

    def place(self, elements: torch.Tensor, device: str, layout: Layout) -> torch.Tensor:
        """What `make` gave, as the op is to get it. Where values do not matter, any tensor on the device will do."""
        device = "cpu" if self.on_cpu else device
        keeps_strides = self.strides is not None or self.on_cpu
        is_fixed = self.nz or is_four_bit(self.dtype) or (keeps_strides and layout is not Layout.OFFSET)
        if self.nz and device == "npu":
            tensor = as_nz(elements)
        else:
            tensor = lay_out(elements, device, Layout.PLAIN if is_fixed else layout)
        if self.strides is not None:
            tensor = tensor.as_strided(self.shape, self.strides)
        tensor = tensor.detach().requires_grad_(self.requires_grad)
        if self.nz and device == "npu" and is_on_host():
            # The host runtime cannot read this format back for a `reference` that stands in for a kernel.
            tensor.opgen_on_cpu = elements
        return tensor


def drawing(seed: int = 0) -> Callable[[Random], torch.Tensor]:
    """Makes the elements of one call's tensors in turn. A seed gives the same ones in a test and in a trace."""
    # A graph keeps what it read from a CPU tensor when it was captured, so those ignore the seed.
    generator, cpu_generator = torch.Generator().manual_seed(seed), torch.Generator().manual_seed(2)
    return lambda random: random.make(cpu_generator if random.on_cpu else generator)


@dataclass(frozen=True)
class AbsentDtype:
    """Stands in a sample for a dtype that the installed torch lacks."""

    name: str


def newer_dtype(name: str) -> Any:
    return getattr(torch, name, AbsentDtype(name))


def absent_dtypes(sample: dict[str, Any]) -> str | None:
    """Says which of a sample's dtypes the installed torch lacks, if it lacks any."""
    named = [leaf.dtype if isinstance(leaf, Random) else leaf for leaf in tree_leaves(sample)]
    absent = sorted({dtype.name for dtype in named if isinstance(dtype, AbsentDtype)})
    return f"torch {torch.__version__} has no dtype {' or '.join(absent)}" if absent else None


def is_on_host() -> bool:
    return os.environ.get("OPGEN_HOST_RUNTIME") == "1"


def is_four_bit(dtype: torch.dtype) -> bool:
    return str(dtype) in ("torch.int4", "torch.uint4", "torch.float4_e2m1fn_x2")


def span(shape: list[int], strides: list[int]) -> int:
    """How many elements of storage a view reaches over."""
    return 0 if 0 in shape else 1 + sum((size - 1) * stride for size, stride in zip(shape, strides))


def float4_codes(values: torch.Tensor) -> torch.Tensor:
    """Rounds towards zero."""
    magnitudes = torch.bucketize(values.abs(), torch.tensor(FLOAT4_VALUES[1:], dtype=values.dtype), right=True)
    return magnitudes + 8 * (values < 0)


def lay_out(elements: torch.Tensor, device: str, layout: Layout) -> torch.Tensor:
    """Arranges on the CPU, so that the device needs no kernel for the dtype."""
    if layout is Layout.PLAIN:
        return elements.to(device)
    if layout in (Layout.OFFSET, Layout.GAPS):
        bits, dim = copyable(elements), 0 if layout is Layout.OFFSET else -1
        return torch.stack([torch.zeros_like(bits), bits], dim).view(elements.dtype).to(device).select(dim, 1)
    backwards = list(reversed(range(elements.dim())))
    return elements.permute(backwards).contiguous().to(device).permute(backwards)


def as_nz(elements: torch.Tensor) -> torch.Tensor:
    import torch_npu

    torch.npu.init()
    was_allowed = torch_npu._C._npu_getOption("ALLOW_INTERNAL_FORMAT") != b"disable"
    torch.npu.config.allow_internal_format = True
    try:
        if not is_on_host():
            return torch_npu.npu_format_cast(elements.npu(), FRACTAL_NZ)
        tensor = torch_npu.empty_with_format(elements.shape, dtype=elements.dtype, device="npu", acl_format=FRACTAL_NZ)
    finally:
        torch.npu.config.allow_internal_format = was_allowed
    # The host runtime has no kernel that converts, but its device memory is the CPU's.
    if elements.is_cpu:
        tiles = nz_tiles(copyable(elements))
        torch.npu.synchronize()
        ctypes.memmove(tensor.data_ptr(), tiles.data_ptr(), min(tiles.nbytes, tensor.untyped_storage().nbytes()))
    return tensor


def nz_tiles(elements: torch.Tensor) -> torch.Tensor:
    """FRACTAL_NZ cuts each matrix into strips of columns, whose rows are padded to a multiple of 16."""
    matrices = torch.atleast_2d(elements)
    rows, columns = matrices.shape[-2:]
    width = 32 if elements.element_size() == 1 else 16
    padded = torch.nn.functional.pad(matrices, (0, -columns % width, 0, -rows % 16))
    return padded.unflatten(-1, (math.ceil(columns / width), width)).transpose(-2, -3).contiguous()


def copyable(tensor: torch.Tensor) -> torch.Tensor:
    """The same memory, as integers if its dtype is one for which few kernels exist."""
    is_rare = tensor.element_size() == 1 or tensor.dtype in (torch.uint16, torch.uint32, torch.uint64)
    is_common = not is_rare or tensor.dtype in (torch.int8, torch.uint8, torch.bool)
    return tensor.detach() if is_common else tensor.detach().view(INTEGERS_BY_SIZE[tensor.element_size()])


def fetch(value: Any) -> Any:
    """A contiguous copy on the CPU, if this is a tensor."""
    if not isinstance(value, torch.Tensor):
        return value
    on_cpu = copyable(getattr(value, "opgen_on_cpu", value)).cpu()
    return on_cpu.clone(memory_format=torch.contiguous_format).view(value.dtype)


def bytes_of(tensor: torch.Tensor) -> torch.Tensor:
    """A view of a contiguous tensor, with a row of bytes for each element."""
    return tensor.as_strided([tensor.numel(), 1], [1, 1]).view(torch.uint8)


def storage_of(tensor: torch.Tensor) -> torch.Tensor:
    """A view of all that a tensor reaches over, which can be copied whatever its strides and dtype."""
    bits = copyable(tensor)
    return bits if bits.is_contiguous() else bits.as_strided([span(list(bits.shape), list(bits.stride()))], [1])
