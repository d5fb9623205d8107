"""What each aclnn kernel computes, on the CPU, for the adapters that the tests run."""

import torch
from torch.nn import functional

calls = []


def aclnnAdd(x, y, alpha, out):
    write(out, x + alpha * y)


def aclnnInplaceAdd(x, y, alpha):
    write(x, x + alpha * y)


def aclnnMuls(x, factor, out):
    write(out, x * factor)


def aclnnTopk(x, k, dim, largest, is_sorted, values, indices):
    for out, value in zip((values, indices), x.topk(k, dim, largest, is_sorted), strict=True):
        write(out, value)


def aclnnLayerNorm(x, shape, weight, bias, eps, *outs):
    assert all(tensor is None or tensor.is_contiguous() for tensor in (x, weight, bias))
    for out, value in zip(outs, torch.native_layer_norm(x, shape, weight, bias, eps), strict=True):
        if out is not None:
            write(out, value)


def aclnnMseLoss(x, target, reduction, out):
    write(out, functional.mse_loss(*torch.broadcast_tensors(x, target), reduction=("none", "mean", "sum")[reduction]))


def aclnnBincount(values, weights, bins, out):
    out.add_(torch.bincount(values, weights, bins))


def aclnnRecord(*arguments):
    calls.append(arguments)


aclnnDynamicQuant = aclnnDynamicQuantV2 = aclnnRecord


def aclnnIncrement(*operands):
    calls.append(operands)
    for operand in operands:
        for tensor in operand if isinstance(operand, list) else [operand]:
            if isinstance(tensor, torch.Tensor):
                assert tensor.is_contiguous()
                tensor.add_(1)


def write(out, value):
    """A kernel neither resizes nor broadcasts into its output."""
    assert (out.shape, out.dtype) == (value.shape, value.dtype)
    out.copy_(value)
