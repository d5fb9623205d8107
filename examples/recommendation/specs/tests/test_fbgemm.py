"""A batch of real sequences, under the name that a model written for fbgemm calls."""

import rec_ops  # noqa: F401
import torch


def test_forward_and_backward():
    lengths = [3, 0, 700, 1]
    on_cpu = torch.randn(sum(lengths), 7, requires_grad=True)
    expected = torch.nn.utils.rnn.pad_sequence(on_cpu.split(lengths), batch_first=True, padding_value=-1)[:, :600]
    values = on_cpu.detach().npu().requires_grad_()
    offsets = torch.tensor([0, *lengths]).cumsum(0).npu()

    dense = torch.ops.fbgemm.jagged_to_dense(values, offsets, 600, -1.0)
    torch.testing.assert_close(dense.detach().cpu(), expected.detach())

    weights = torch.randn(expected.shape)
    expected.backward(weights)
    dense.backward(weights.npu())
    torch.testing.assert_close(values.grad.cpu(), on_cpu.grad)
