"""Ops in the namespace `usual`, whose fakes have the mistakes that people make. Those named `right_*` have none."""

import torch
import torch_npu  # noqa: F401

LIBRARY = torch.library.Library("usual", "DEF")


def op(schema, adapter, fake):
    name = LIBRARY.define(schema)
    LIBRARY.impl(name, adapter, "PrivateUse1")
    torch.library.register_fake(f"usual::{name}", fake, lib=LIBRARY)


def new(x, shape, dtype=None):
    return x.new_empty(shape, dtype=dtype)


def reduce(x, how="rows"):
    torch._check(how in ("rows", "all"), lambda: "how has to be rows or all")
    return new(x, x.shape[:-1] if how == "rows" else [])


def resize(x, out):
    out.resize_([7])


def product_fake(a, b):
    torch._check(a.shape[-1] == b.shape[0], lambda: f"a has {a.shape[-1]} columns, and b {b.shape[0]} rows")
    return new(a, [*a.shape[:-1], *b.shape[1:]])


op(
    "ignores_dtype(Tensor x, ScalarType? dtype=None) -> Tensor",
    lambda x, dtype=None: new(x, x.shape, dtype),
    lambda x, dtype=None: new(x, x.shape),
)
op("needs_optional(Tensor x, Tensor? b) -> Tensor", lambda x, b: new(x, [1]), lambda x, b: new(b, [1], x.dtype))
op("returns_one(Tensor x) -> (Tensor, Tensor)", lambda x: (new(x, [1]), new(x, [1])), lambda x: new(x, [1]))
op("reads_values(Tensor x) -> Tensor", lambda x: new(x, [1]), lambda x: new(x, [len(x.numpy())]))
op("on_cpu(Tensor x) -> Tensor", lambda x: new(x, [1]), lambda x: torch.empty(1, dtype=x.dtype))
op('ignores_mode(Tensor x, str how="rows") -> Tensor', reduce, lambda x, how="rows": new(x, x.shape[:-1]))
op(
    "splits_otherwise(Tensor x) -> (Tensor[], Tensor[])",
    lambda x: ([new(x, [1]), new(x, [1])], [new(x, [1])]),
    lambda x: ([new(x, [1])], [new(x, [1]), new(x, [1])]),
)
op("does_not_resize(Tensor x, Tensor(a!) out) -> ()", resize, lambda x, out: None)
op("rounds_down(Tensor x) -> Tensor", lambda x: new(x, [(x.numel() + 7) // 8]), lambda x: new(x, [x.numel() // 8]))
op(
    "repeats_first(Tensor[] xs) -> Tensor[]",
    lambda xs: [new(x, x.shape) for x in xs],
    lambda xs: [new(x, xs[0].shape) for x in xs],
)
op(
    "promotes_nothing(Tensor x, Scalar by) -> Tensor",
    lambda x, by: new(x, x.shape, torch.result_type(x, by)),
    lambda x, by: new(x, x.shape),
)
op(
    "ignores_weight(Tensor x, Tensor? w=None) -> Tensor",
    lambda x, w=None: new(x, [1], None if w is None else w.dtype),
    lambda x, w=None: new(x, [1]),
)
op("returns_input(Tensor x) -> Tensor", lambda x: x, torch.empty_like)
op("right_for_matrices(Tensor x) -> Tensor", lambda x: new(x, x.shape[:1]), lambda x: new(x, x.shape[:-1]))
op("right_product(Tensor a, Tensor b) -> Tensor", lambda a, b: new(a, [a.shape[0], b.shape[-1]]), product_fake)


@torch.library.custom_op("usual::has_no_fake", mutates_args=())
def has_no_fake(x: torch.Tensor) -> torch.Tensor:
    return new(x, [1])
