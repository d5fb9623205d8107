"""What the formulas of some corner ops have to give, in a package and in a fork."""

import math

import pytest
import torch

GIVEN = {"w": 3.0, "dims": [4, 6], "mode": "twice"}
# An op, the tensor whose gradient is asked for, the other arguments, and that gradient or the error.
CASES = [
    *(("optionals", name, GIVEN, value) for name, value in zip("abcdefghi", [5, 3, 3, 3, 1, 3, 2, 6, 2], strict=True)),
    *(("optionals", name, {}, value) for name, value in zip("abcefghi", [2, 1, 1, 1, 7, 5, 9, 1], strict=True)),
    ("optionals", "d", {}, "is needed, but it is None"),
    *(("quotients", name, {"parts": 2}, value) for name, value in zip("abcde", [3, 1, 3, 0.5, 0.5], strict=True)),
    *(("quotients", name, {"parts": 0}, "division by zero") for name in "abc"),
    *(("quotients", name, {"parts": 0}, math.inf) for name in "de"),
    *(("items", name, {"dims": [4, 6], "k": 0}, value) for name, value in zip("abcde", [4, 1, 6, 6, 1], strict=True)),
    *(("items", name, {"dims": [], "k": k}, "out of range") for name in "abcde" for k in (-1, 1)),
    *(("limits", name, {"dims": [4, 6], "k": 3}, value) for name, value in zip("abcde", [9, 4, -3, 4, 6], strict=True)),
    *(
        ("limits", name, {"dims": [], "k": k}, "overflows")
        for name, k in [("a", 2**32), ("b", 2**63 - 1), ("c", -(2**63))]
    ),
    *(("limits", name, {"dims": [], "k": 0}, "out of range") for name in "de"),
    *(
        ("looped", name, {"dims": [3, 5], "k": -1, "by": 1}, value)
        for name, value in zip("abcde", [750, 0, 1, 15, 8], strict=True)
    ),
    *(
        ("looped", name, {"dims": dims, "k": k, "by": by}, expected)
        for name, dims, k, by, expected in [
            ("a", [], 0, 1, "out of range"),
            ("a", [3], 0, 1, "out of range"),
            ("a", [2**62], 2, 1, "overflows"),
            ("a", [3, 1], -(2**63), 1, "overflows"),
            ("a", [3, 2**31], 0, 1, "overflows"),
            ("b", [], 7, 2, 12),
            ("b", [], 2**63 - 1, 1, "overflows"),
            ("b", [], 7, 0, "division by zero"),
            ("b", [], 7, None, "but it is None"),
            ("c", [], -(2**63), 1, "overflows"),
            ("d", [2**32, 2**32], 0, 1, "overflows"),
            ("e", [2**62, 2**62], 0, 1, "overflows"),
        ]
    ),
]


def check(ops, device, op, wanted, others, expected):
    names = "abcdefghi" if op == "optionals" else "abcde"
    tensors = {name: torch.ones(1).to(device).requires_grad_(name == wanted) for name in names}
    others = {name: torch.tensor([value]).to(device) if name == "w" else value for name, value in others.items()}
    result = getattr(ops, op)(**tensors, **others)
    if isinstance(expected, str):
        with pytest.raises(RuntimeError, match=expected):
            result.sum().backward()
    else:
        result.sum().backward()
        assert tensors[wanted].grad.tolist() == [expected]
