"""Calls of the ops for which OpInfo has no sample."""

from __future__ import annotations

from typing import Any, Callable

import torch
from torch.nn import functional
from torch.nn.utils import rnn

aten = torch.ops.aten


def calls(new: Callable[..., Any]) -> list[Callable[[], Any]]:
    """`new` makes a float tensor of the given sizes."""

    def packed() -> Any:
        return rnn.pack_padded_sequence(new(5, 3, 4), [5, 3, 2])

    def lists(count: int) -> list[Any]:
        return [[new(3, 4), new(5)] for _ in range(count)]

    sgd = {"weight_decay": 0.0, "momentum": 0.9, "dampening": 0.0, "nesterov": False, "maximize": False}
    adam = {"beta1": 0.9, "beta2": 0.99, "weight_decay": 0.0, "eps": 1e-8, "amsgrad": False, "maximize": False}
    return [
        lambda: aten.__lshift__(new(3, 4).int(), new(3, 4).int()),
        lambda: aten.__rshift__(new(3, 4).int(), new(3, 4).int()),
        lambda: aten._add_relu(new(3, 4), new(3, 4)),
        lambda: aten._aminmax(new(3, 4)),
        lambda: aten._aminmax(new(3, 4), 1),
        lambda: aten._aminmax(new(3, 4), 0, True),
        lambda: aten._amp_foreach_non_finite_check_and_unscale_(lists(1)[0], new(1), new(1)),
        lambda: aten._amp_update_scale_(new(1), new(1).int(), new(1), 2.0, 0.5, 10),
        lambda: aten._fused_adamw_(*lists(4), [], [new(), new()], lr=0.1, **adam),
        lambda: aten._fused_sgd_(*lists(3), lr=0.1, is_first_step=False, **sgd),
        lambda: aten._masked_softmax(new(2, 3, 4, 4), new(2, 3, 4, 4) > 0.5, 3, 2),
        lambda: aten._native_multi_head_attention(*[new(2, 3, 8)] * 3, 8, 2, new(24, 8), new(24), new(8, 8), new(8)),
        lambda: aten._transform_bias_rescale_qkv(new(2, 3, 24), new(24), 2),
        lambda: aten._upsample_bicubic2d_aa(new(2, 3, 4, 5), [6, 7], False),
        lambda: aten._weight_norm(new(3, 4), new(3, 1)),
        lambda: aten.conv_tbc(new(5, 2, 3), new(3, 3, 4), new(4), 1),
        lambda: aten.fill_diagonal_(new(3, 4).clone(), 2.0),
        lambda: aten.inverse(new(2, 3, 3)),
        lambda: aten.native_dropout(new(3, 4), 0.3, True),
        lambda: aten.native_dropout(new(3, 4), 0.3, False),
        lambda: aten.randperm(7),
        lambda: aten.range(1, 7, 2),
        lambda: aten.slogdet(new(2, 3, 3)),
        lambda: functional.affine_grid(new(2, 2, 3), [2, 3, 4, 5], False),
        lambda: functional.affine_grid(new(2, 3, 4), [2, 3, 4, 5, 6], True),
        lambda: functional.embedding_bag(torch.tensor([0, 2, 1, 3]), new(5, 4), torch.tensor([0, 2])),
        lambda: rnn.pad_packed_sequence(packed()),
        lambda: torch.nn.GRU(4, 6)(new(5, 3, 4)),
        lambda: torch.nn.GRU(4, 6, 2, batch_first=True, bidirectional=True)(new(5, 3, 4)),
        lambda: torch.nn.LSTM(4, 6)(new(5, 3, 4)),
        lambda: torch.nn.LSTM(4, 6)(packed()),
        lambda: torch.nn.LSTM(4, 6, 2, batch_first=True, bidirectional=True)(new(5, 3, 4)),
        lambda: torch.nn.LSTMCell(4, 6)(new(3, 4)),
    ]
