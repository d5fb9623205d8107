"""What each kernel that computes a value must leave in `z`, as torch computes it."""

import torch
import torch.nn.functional as F

X, Y, Z = torch.randn(3, 256, generator=torch.Generator().manual_seed(0)) * 2
INDEX = torch.arange(256)


def put(*pieces):
    """Z, with each piece's values from its index on."""
    z = Z.clone()
    for start, values in pieces:
        values = torch.as_tensor(values).flatten()
        z[start : start + len(values)] = values
    return z


SAME_NAME = """Abs Relu Exp Sqrt Rsqrt Reciprocal Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh
    Log Log2 Log10 Erf Erfc Lgamma Floor Ceil Trunc Round Frac Sign Sigmoid Digamma"""
VALUES = {
    **{name: getattr(torch, name.lower())(X) for name in SAME_NAME.split()},
    **{name: getattr(torch, name.lower())(X, Y) for name in ("Add", "Sub", "Mul", "Div", "Max", "Min", "Fmod")},
    "Ln": X.log(),
    "Rint": X.round(),
    "Silu": F.silu(X),
    "Gelu": F.gelu(X, approximate="tanh"),
    "FasterGelu": X * (1.702 * X).sigmoid(),
    "Swish": X * (2 * X).sigmoid(),
    "Power": X**Y,
    "AddRelu": (X + Y).relu(),
    "SubRelu": (X - Y).relu(),
    "MulAddDst": X * Y + Z,
    "FusedMulAdd": X * Z + Y,
    "FusedMulAddRelu": (X * Z + Y).relu(),
    "Adds": X + 0.25,
    "Muls": X * 0.25,
    "Maxs": X.clamp(min=0.25),
    "Mins": X.clamp(max=0.25),
    "ClampMin": X.clamp(min=0.25),
    "ClampMax": X.clamp(max=0.25),
    "LeakyRelu": F.leaky_relu(X, 0.25),
    "Axpy": X * 0.25 + Z,
    "with_tmp": 2 ** X.sin().cos().tanh(),
    "spoiled_temporaries": put(
        (0, [torch.nan] * 16), (64, X[:16].sigmoid()), (128, [X.max()] + [torch.nan] * 7), (192, X.sum())
    ),
    "Duplicate": put((8, [7, 7, 7])),
    "CreateVecIndex": INDEX + 5.0,
    "fresh_memory": torch.full_like(Z, torch.nan),
    "elements": put((1, [X[2] + Y[3], Y[9], 248])),
    "strided_add": put((0, X[:8] + Y[:8]), (16, X[8:12] + Y[:4]), (64, X[32:40] + Y[8:16]), (80, X[40:44] + Y[8:12])),
    "converted_in_place": Z.half().float(),
    "accumulated": put((0, X.view(4, 64).amax(0).maximum(Z[:64]))),
    "copied_downwards": put((0, Z[8:])),
    "bit_mask": torch.where(INDEX % 2 == 1, X.abs(), Z),
    "counter_mask": put((0, X[:100] + 1)),
    "select_tensors": X.minimum(Y),
    "select_scalar": torch.where(X >= 0.5, Y, 9),
    "Gather": X.flip(0),
    "Brcb": X[:32].repeat_interleave(8),
    "Copy": X[:64].repeat(4),
    "ReduceSum": put((1, X[:201].sum())),
    "ReduceMin": put((0, X.view(4, 64)[:, :10].min())),
    "ReduceMax": put((0, X.max()), (1, X.argmax())),
    "WholeReduceSum": put(*((2 * row, X.view(4, 64)[row, :50].sum()) for row in range(4))),
    "WholeReduceMax": put((0, X.view(4, 64).amax(1))),
    "half_index_only": put((0, X.half().view(2, 128).argmax(1))),
    "masked_blocks": put((0, X[:16].view(2, 8).amax(1))),
    "BlockReduceMin": put((0, X.view(32, 8).amin(1))),
    "PairReduceSum": put((0, X.view(128, 2).sum(1))),
    "strided_copy": put((0, X[:8]), (16, X[24:32])),
    "padded_copy": put((0, F.pad(X[1:4], (1, 4), value=7)), (16, F.pad(X[5:8], (1, 4), value=7))),
    "enhanced_copy": put((0, X[8:16])),
    "unpadded_copy": put((0, X[:3]), (3, X[0].repeat(5))),
    "rows_out": put((1, X[:3]), (5, X[16:19])),
    "atomic_add": put((0, Z + X), (0, Y[:8])),
    "flags": put((0, 10)),
    "Hypot": X.hypot(Y),
    "GeGLU": X * F.gelu(Y, approximate="tanh"),
    "ReGlu": X * Y.relu(),
    "SwiGLU": X * Y * (2 * Y).sigmoid(),
    "without_a_namespace": put((0, X.sum())),
    "count_resets_the_mask": put((0, X[:64] + 1)),
    "count_without_a_mask": put((0, X[:3] + 1)),
    "compare_ignores_its_mask": X.minimum(Y),
    "compare_register": put((0, X.maximum(Y)[:64])),
    "sum_register": put((0, X.sum())),
    "operators": X * Y - X,
    "half_products": X.half().float() ** 2 + Z,
    "nibbles": put((0, (X[128:].half() * 4).floor().clamp(-8, 7))),
    "CastDeq": put((0, [13, 127, -1])),
    "scalars": put((0, [5, 3, 63, 65504, X[1]])),
    "built_in_scalars": put((0, [torch.pi, 12])),
    "left_held": Z,
    "shared_pools": put((0, X.abs()), (0, 187 * 256)),
}

ROWS, OTHER_ROWS = X.view(8, 32), Y.view(8, 32)
VALUES |= {
    "GatherMask": put((0, X[1::2]), (255, 128)),
    "gather_by_bits": put((0, X[:200][X[:200] > 0])),
    "Gatherb": put((0, X[:64].view(8, 8).flip(0))),
    "counted_copy": put((0, X.view(32, 8)[0:18:2]), (72, X.view(32, 8)[1:19:2])),
    "channels_last": X.view(2, 4, 32).mT.flatten(),
    "TransDataTo5HD": X.view(16, 16).T.flatten(),
    "sliced_copy": put((0, X.view(4, 64)[1::2, [*range(3, 11), *range(13, 21)]])),
    "to_nz": F.pad(X.view(16, 16)[:, :14], (0, 2)).view(16, 2, 8).transpose(0, 1).flatten(),
    "from_nz": X.view(2, 8, 16).transpose(0, 1).flatten(),
    "pad_value": put((0, F.pad(X[:3], (0, 5), value=5))),
    "InitOutput": put((0, 4), (3, [0, 0])),
    "Sort": X.sort(descending=True).values,
    "sorted_indices": X.argsort(descending=True).float(),
    "MrgSort": X.view(2, 128).sort(descending=True).values.flatten(),
    "TopK": put(*((8 * index, row[:30].topk(3).values) for index, row in enumerate(ROWS))),
    "ReduceRepeat": put((0, X.view(4, 64).sum(1)), (4, X.sum())),
    "ReduceDataBlock": put((0, X.view(32, 8).amax(1))),
    "sum_of_rows": put((0, ROWS[:, :30].sum(1))),
    "max_of_columns": put((0, ROWS[:, :30].amax(0))),
    "Mean": put((0, ROWS[:, :30].mean(1)), (8, ROWS[:, :30].sum(1))),
    "CumSum": ROWS.cumsum(1).flatten(),
    "last_row": put((0, ROWS.sum(0))),
    "Broadcast": (X[:32, None] + X[:8]).flatten(),
    "DropOut": torch.where(Y > 0, 2 * X, 0),
    "select_by_bytes": torch.where(INDEX % 2 == 1, 3, X),
    "SoftMax": put(*((32 * index, row[:30].softmax(0)) for index, row in enumerate(ROWS))),
    "SimpleSoftMax": ROWS.softmax(1).flatten(),
    "SoftmaxFlashV2": torch.cat([OTHER_ROWS, ROWS], 1).softmax(1)[:, 32:].flatten(),
    "SoftmaxGrad": torch._softmax_backward_data(OTHER_ROWS, ROWS, 1, torch.float32).flatten(),
    "RmsNorm": F.rms_norm(ROWS, [32], Y[:32], 0.5).flatten(),
    "LayerNorm": F.layer_norm(ROWS, [32], Y[:32], Y[32:64], 0.5).flatten(),
    "quantized": ((X.half() * 4).round().float() + 1) / 4,
    "AscendDequant": (INDEX.view(8, 32) * Y[:32]).flatten(),
}


def moments(values):
    """What WelfordFinalize leaves: a block for the mean, and one for the variance."""
    return put((0, [0] * 16), (0, values.mean()), (8, values.var(correction=0)))


def layer_norm_gradients():
    inputs = [tensor.clone().requires_grad_() for tensor in (ROWS[:4], Y[:32], Y[:32])]
    gradients = torch.autograd.grad(F.layer_norm(inputs[0], [32], *inputs[1:], 0.5), inputs, ROWS[4:])
    return put(*zip((0, 128, 160), gradients, strict=True))


NORMED, MEANS, RSTDS = torch.native_layer_norm(ROWS[:7, :30], [30], Y[:30], Y[32:62], 0.5)
GIVEN_RSTDS, SUMS = (Y[8:15, None].abs() + 0.5).rsqrt(), 3 * ROWS[:4] + ROWS[4:]
VALUES |= {
    "layer_norm_with_rstd": put(
        *((32 * index, row) for index, row in enumerate(NORMED)), (224, Y[64:80]), (224, MEANS), (232, RSTDS)
    ),
    "Normalize": put((0, (ROWS[:7] - Y[:7, None].abs()) * GIVEN_RSTDS * Y[32:64]), (224, GIVEN_RSTDS)),
    "DeepNorm": put(
        (0, F.layer_norm(SUMS, [32], Y[:32], Y[32:64], 0.5)), (128, SUMS.mean(1)), (136, SUMS.var(1, correction=0))
    ),
    "LayerNormGrad": layer_norm_gradients(),
    "welford": moments(X),
    "welford_with_a_tail": moments(X[:200]),
    "welford_with_counts": moments(X[:200]),
    "Pad": put((0, F.pad(X[:104].view(8, 13), (1, 2), value=7))),
    "pad_whole_rows": torch.where((INDEX % 32 == 29) | (INDEX % 32 == 30), 7, X),
    "UnPad": put((0, ROWS[:, :29])),
}

VALUES_ON_950 = {
    "chosen_algorithms": X.fmod(Y).sin().abs(),
    "masked_blocks": put((0, [-torch.inf] * 8 + [0] * 8), (0, X[:16].view(2, 8).amax(1)), (8, X[:8].sum())),
    "repeated_row": put((0, X[:8].repeat(3))),
    "Where": torch.where(Y > 0, X, 9),
    "corrected_variance": put((0, X.mean()), (8, X.var())),
    "any_scalar": Y[3] / (1 - 2 * X),
    "Interleave": torch.stack([X[:128], Y[:128]], 1).flatten(),
    "DeInterleave": X.view(128, 2).T.flatten(),
    "Scatter": X.flip(0),
    "Clamp": X.clamp(min=-1).minimum(Y),
    "AtomicAdd": put((0, [Z[0] + 2, 7])),
    "padded_with_a_value": put((0, F.pad(X[:3], (0, 5), value=7))),
    "looped_copy": put((0, X[:4]), (4, X[5:9]), (8, X[16:20]), (12, X[21:25])),
    "strided_copy": F.pad(X.view(16, 16)[:15].T, (1, 0), value=9).flatten(),
}
