"""Hand-written tests beside the specs. `opgen test` runs them after the generated ones."""

import torch
import torch_npu


def test_add_custom_adds():
    x, y = torch.rand(2, 8, 2048, dtype=torch.float16)
    torch.testing.assert_close(torch_npu.npu_add_custom(x.npu(), y.npu()).cpu(), x + y)


def test_add_custom_backward_passes_the_gradient_to_both():
    grad = torch.rand(8, 2048, dtype=torch.float16)
    grad_x, grad_y = torch_npu.npu_add_custom_backward(grad.npu())
    torch.testing.assert_close((grad_x.cpu(), grad_y.cpu()), (grad, grad))
