"""The corner ops, installed from a plain `pip wheel`. test_extension.py runs this under `opgen host`."""

import gc
import weakref
from pathlib import Path

import corner_ops
import pytest
import torch
from torch._dynamo.testing import CompileCounterWithBackend

ops = torch.ops.corner
THEIRS = torch.library.Library("theirs", "FRAGMENT")
THEIRS.define("defined_by_them(Tensor x, Tensor y, Scalar alpha=2) -> Tensor")


def leaf(*shape, device="npu"):
    return torch.randn(shape).to(device).requires_grad_()


def close(actual, expected):
    torch.testing.assert_close(actual.detach().cpu(), expected.detach().cpu())


def test_the_package_documents_and_exports_its_ops():
    assert corner_ops.__all__ == ["sound"]
    lines = [line.strip() for line in corner_ops.sound.__doc__.strip().splitlines()]
    assert lines == ["corner_ops.sound(x, y, alpha=2) -> Tensor", "", 'Says """so""" \\n 算子"']
    folder = Path(corner_ops.__file__).parent
    assert (
        "def negate(x: torch.Tensor, *, out: torch.Tensor) -> torch.Tensor: ..."
        in (folder / "__init__.pyi").read_text()
    )
    assert not (folder / "_host.py").exists()


def test_the_op_runs_on_the_device_of_its_tensors():
    x = torch.ones(3, device="npu:1")
    result = corner_ops.sound(x, x)
    assert (result.device, torch.npu.current_device(), result.tolist()) == (x.device, 0, [-1, -1, -1])


def test_tensors_on_other_devices_are_refused():
    x = torch.ones(3, device="npu:0")
    with pytest.raises(RuntimeError, match="sound: x is on npu:0, but y is on npu:1"):
        ops.sound(x, x.to("npu:1"))
    with pytest.raises(RuntimeError, match="sound: expected y on an NPU, but it is on cpu"):
        ops.sound(x, x.cpu())


def test_a_refused_plan_raises_with_the_kernels_message_and_harms_nothing():
    x, y = torch.ones(1, 4).npu(), torch.ones(3, 4).npu()
    with pytest.raises(RuntimeError, match=r"(?s)aclnnSub refused the call with status \d+: .*\[3, 4\]"):
        ops.wrong_size(x, y)
    close(ops.sound(x, y), -y)


def test_a_kernel_beside_the_package_is_found():
    with pytest.raises(RuntimeError, match="aclnnBundled refused the call with status 1005"):
        ops.bundled(torch.ones(1).npu(), "12345")


def test_negative_integers_arrive_whole():
    with pytest.raises(RuntimeError, match="aclnnIntegers refused the call with status 11234570:"):
        ops.integers(torch.ones(1).npu(), True, -7, torch.strided)


def test_lists_arrive_and_absent_ones_are_null():
    x = torch.ones(2, 2).npu().t()
    with pytest.raises(RuntimeError, match="aclnnPresent refused the call with status 1111001:"):
        ops.lists(x, [0.5], [True], [x, None], [1], None, None)
    with pytest.raises(RuntimeError, match="aclnnPresent refused the call with status 1111111:"):
        ops.lists(x, [0.5], [True], [x], [1], [x], [1.5])


@pytest.mark.parametrize(
    ("change", "message", "devices"),
    [
        ({"parts": 0}, "division by zero", ["npu", "meta"]),
        ({"parts": 1}, "division by zero", ["npu", "meta"]),
        ({"parts": 2**62}, "on 4 and 4611686018427387904 overflows", ["npu", "meta"]),
        ({"parts": 2**61 - 1}, "overflows", ["npu", "meta"]),
        ({"parts": -(2**63)}, "and 1 overflows", ["npu", "meta"]),
        ({"scale": 0.0}, "division by zero", ["npu", "meta"]),
        ({"dims": [1]}, "index 1 is out of range for 1 items", ["npu", "meta"]),
        ({"dims": [1, 1]}, "index 2 is out of range for 2 items", ["npu", "meta"]),
        ({"limit": None}, "optional", ["npu", "meta"]),
        ({"like": None}, "optional", ["npu", "meta"]),
        ({"limit": 2**32 + 7}, "4294967303 does not fit in an int", ["npu"]),
        # Only the kernel's argument, which opgen does not understand, goes wrong.
        ({"parts": 3}, "division by zero", ["npu"]),
        ({"dims": [1, 1, 1]}, "index 1 is out of range for 1 items", ["npu"]),
    ],
)
def test_what_would_crash_raises(change, message, devices):
    for device in devices:
        x = torch.ones(4, device=device)
        sound = {"xs": [], "x": x, "parts": 2, "dims": [1, 3, 5, 0], "limit": 7, "like": x}
        assert ops.faulty(**sound).shape == (2, 3, 5, 7, 1, 2)
        with pytest.raises(RuntimeError, match=message):
            ops.faulty(**sound | change)


def test_no_kind_of_arithmetic_wraps_around():
    changes = [{"negated": -(2**63)}, {"signed_": -(2**63)}, {"factors": [2**32, 2**32 + 1]}, {"terms": [2**62] * 3}]
    for device in ["npu", "meta"]:
        x = torch.ones(1, 1, 1, device=device)
        sound = {"x": x, "negated": 1 - 2**63, "signed_": 1 - 2**63, "factors": [2**31] * 2, "terms": [2**61] * 3}
        assert ops.overflowing(**sound).shape == (1,)
        for change in [*changes, {"x": x[:0].expand(0, 2**32, 2**32 + 1)}]:
            with pytest.raises(RuntimeError, match="integer arithmetic on .* overflows"):
                ops.overflowing(**sound | change)


def test_a_missing_kernel_lists_the_paths_tried(monkeypatch):
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", "/set/after/import")
    with pytest.raises(RuntimeError, match="cannot find the kernel aclnnSoftplus") as raised:
        ops.absent(torch.ones(1).npu())
    for_this_soc, bundled, from_variable, cann = str(raised.value).splitlines()[1:5]
    assert "corner_ops/cann/ascend910b/vendors/*/op_api/lib/libcust_opapi.so: cannot open" in for_this_soc
    assert "corner_ops/vendors/ours/op_api/lib/libcust_opapi.so: it has no such kernel" in bundled
    assert "/set/after/import/op_api/lib/libcust_opapi.so" in from_variable
    assert "libopapi.so" in cann


def test_launches_keep_their_place_in_the_queue():
    x, zero = torch.ones(4096).npu(), torch.zeros(4096).npu()
    for _ in range(20):
        x = ops.sound(x.mul_(2), zero).mul_(0.5).add_(1)
    assert x.cpu().unique().tolist() == [21]


def test_backward_without_a_formula_raises():
    with pytest.raises(RuntimeError, match="derivative for corner::no_formula is not implemented"):
        ops.no_formula(leaf(2), leaf(2)).sum().backward()
    written = leaf(2).clone()
    ops.double_(written)
    with pytest.raises(RuntimeError, match="derivative for corner::double_ is not implemented"):
        written.sum().backward()
    with pytest.raises(RuntimeError, match="no formula for the argument y of corner::half_a_formula"):
        ops.half_a_formula(leaf(2), leaf(2)).sum().backward()
    x = leaf(2)
    ops.half_a_formula(x, leaf(2).detach()).sum().backward()
    assert x.grad.tolist() == [1, 1]


def test_a_formula_raises_where_it_would_crash():
    x = leaf(2)
    assert torch.autograd.grad(ops.faulty_formula(x, 1, [0, 5]).sum(), x)[0].tolist() == [30, 30]
    for parts, factors, message in ((0, [0, 5], "division by zero"), (1, [0], "index 1 is out of range")):
        with pytest.raises(RuntimeError, match=message):
            ops.faulty_formula(x, parts, factors).sum().backward()


def test_double_backward():
    x = leaf(5)
    for op, second in ((ops.square, torch.full([5], 2.0)), (ops.exponential, x.exp())):
        (first,) = torch.autograd.grad(op(x).sum(), x, create_graph=True)
        close(torch.autograd.grad(first.sum(), x)[0], second)


def test_only_what_a_formula_reads_is_saved():
    saved = []
    x = leaf(2, 3)
    with torch.autograd.graph.saved_tensors_hooks(lambda tensor: saved.append(tensor.shape) or tensor, lambda t: t):
        total = ops.total(x, [1])
        assert saved == []
        ops.square(x)
        assert saved == [(2, 3)]
    total.sum().backward()
    close(x.grad, torch.ones(2, 3))


def test_a_saved_result_does_not_keep_itself_alive():
    gc.disable()
    result = ops.exponential(leaf(3))
    storage = weakref.ref(result.untyped_storage())
    del result
    gc.enable()
    assert storage() is None


def test_a_write_is_noticed_by_autograd():
    x = leaf(3)
    factor = torch.ones(3).npu()
    product = x * factor
    ops.double_(factor)
    assert factor.tolist() == [2, 2, 2]
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        product.sum().backward()


def test_out_overloads_and_ops_with_no_tensor():
    out = torch.empty(0).npu()
    assert corner_ops.negate(corner_ops.sevens(2), out=out) is out
    assert (out.tolist(), corner_ops.negate(out).tolist()) == ([-7, -7], [7, 7])


def test_bound_names():
    for op in (torch.ops.theirs.defined_by_us.v1, torch.ops.theirs.defined_by_them, torch.ops.hazard.by_value):
        x, y = leaf(3), leaf(3)
        result = op(x, y)
        close(result, x - 2 * y)
        close(torch.autograd.grad(result.sum(), y)[0], torch.full([3], -2.0))


def test_three_batch_sizes_compile_once():
    counter = CompileCounterWithBackend("aot_eager")
    compiled = torch.compile(
        lambda x, y: ops.total(corner_ops.sound(x, y), [1]), backend=counter, dynamic=True, fullgraph=True
    )
    for batch in (3, 5, 9):
        x, y = leaf(batch, 4), leaf(4)
        result = compiled(x, y)
        close(result, (x - 2 * y).sum(1, keepdim=True))
        close(torch.autograd.grad(result.sum(), y)[0], torch.full([4], -2.0 * batch))
    assert counter.frame_count == 1
