"""Each op of the example gives the same node as a converter that is written by hand."""

import cann_ops  # noqa: F401
import pytest
import torch
from opgen_graphs import described, exported

ops = torch.ops.cann_ops


def gated_halves(x, bias=None, scale=1.0):
    from torchair.ge import attr, custom_op

    return custom_op("GatedHalves", inputs={"x": x, "bias": bias}, attrs={"scale": attr.Float(scale)}, outputs=["y"])


def accumulate(total, terms, weights):
    from torchair.ge import attr, custom_op

    inputs = {"total": total, "terms": terms}
    custom_op("Accumulate", inputs=inputs, attrs={"weights": attr.ListFloat(weights)}, outputs=["total"])


def column_sums(x, scale=1.0):
    from torchair.ge import custom_op

    # In this form, torchair takes the names and the kinds from the operator that is registered.
    return custom_op("ColumnSums", x, scale)


@pytest.mark.parametrize(
    ("by_hand", "op_type", "call"),
    [
        (gated_halves, "GatedHalves", lambda x, y, z: ops.gated_halves(x)),
        (gated_halves, "GatedHalves", lambda x, y, z: ops.gated_halves(x, z, 0.5)),
        (accumulate, "Accumulate", lambda x, y, z: ops.accumulate(x, [y, y], [0.5, -2])),
        (column_sums, "ColumnSums", lambda x, y, z: ops.column_sums(x, 3)),
    ],
)
def test_the_same_node(by_hand, op_type, call, monkeypatch):
    tensors = [torch.ones(size).npu() for size in ([3, 4], [3, 4], [2])]
    generated = described(exported(lambda: call(*tensors)), op_type)

    import torchair

    op = getattr(ops, by_hand.__name__).default
    # This also puts the generated one back after the test.
    monkeypatch.setattr(op, "_ge_converter", None)
    torchair.register_fx_node_ge_converter(op)(by_hand)
    assert described(exported(lambda: call(*tensors)), op_type) == generated
