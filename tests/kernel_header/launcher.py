"""Calls the kernels in library.cpp on torch tensors."""

import ctypes
from ctypes import c_uint64, c_void_p

import torch


class Launcher:
    def __init__(self, path: str) -> None:
        self.path = path
        self.library = ctypes.CDLL(path)

    def __call__(
        self,
        kernel: str,
        x: torch.Tensor,
        y: torch.Tensor,
        z: torch.Tensor,
        blocks: int = 1,
        stream: int | None = None,
        accept: str = "",
        auto_sync: bool = True,
        deterministic: bool = False,
    ) -> int:
        """Returns the status. With a stream, the launch goes through torch_npu's task queue."""
        memory = [part for tensor in (x, y, z) for part in (c_void_p(tensor.data_ptr()), c_uint64(tensor.nbytes))]
        queued = stream is not None
        settings = (accept.encode(), auto_sync, deterministic)
        return int(
            self.library.launch(kernel.encode(), blocks, c_void_p(stream), queued, *memory, x.numel(), *settings)
        )
