"""A call of an ATen op, for which the CPU takes the place of Meta."""

from __future__ import annotations

from typing import Any

import torch

from ..official import cpu
from .calls import Call, describe, first_line
from .launches import Json


class AtenCall(Call):
    def results(self, arguments: Json) -> list[Any]:
        # Above autograd, torch_npu has kernels of its own, which could keep the call from a checkout's adapter.
        with torch._C._AutoDispatchBelowAutograd():
            return cpu.results(self.op, arguments)

    def run_meta(self, in_full: bool) -> Json:
        try:
            return {"meta": [self.predicted(result) for result in cpu.run(self.op, self.values)]}
        except Exception as raised:
            return {"meta": None, "meta_error": first_line(raised)}

    def predicted(self, result: Any) -> Any:
        """A device is free to choose strides, and a number that an op returns comes from its kernel."""
        described = describe(result)
        if described is None or "value" in described:
            return described and {"value": None}
        size = [None] * result.dim() if cpu.is_sized_by_data(self.op, self.values) else described["size"]
        return {**described, "size": size, "stride": None}
