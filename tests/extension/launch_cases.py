"""The corner ops' kernel, from a device build whose bisheng was the stand-in. It runs under `opgen host`."""

import ctypes
import faulthandler
import os
from pathlib import Path

import corner_ops
import pytest
import torch

ops = torch.ops.corner
HAS_QUEUE = os.environ["TASK_QUEUE_ENABLE"] != "0"


def numbers(*shape):
    return torch.arange(float(torch.Size(shape).numel())).view(shape).npu()


def multiply_add_multiply(add):
    # torch_npu waits for the first task of a queue, which therefore must not be the gate.
    x, y = numbers(64), numbers(64) * 1
    torch.npu.synchronize()
    if HAS_QUEUE:
        torch.ops.hazard.hold_queue()
    try:
        x *= 2
        x = add(x, y, 0)
        x *= 2
    finally:
        torch.ops.hazard.release_queue()
    return x.cpu()


def test_a_launch_keeps_its_place_and_an_unqueued_one_does_not():
    values = torch.arange(64.0)
    assert torch.equal(multiply_add_multiply(ops.shifted), (values * 2 + values) * 2)
    overtaken = (values + values) * 2 if HAS_QUEUE else (values * 2 + values) * 2
    assert torch.equal(multiply_add_multiply(torch.ops.hazard.unqueued), overtaken)


def test_strided_tensors_are_copied_in_and_back():
    x, whole = numbers(4, 3).t(), torch.zeros(3, 8).npu()
    ops.shift(x, None, whole[:, ::2], 5)
    assert torch.equal(whole[:, ::2].cpu(), x.cpu() + 5) and not whole[:, 1::2].cpu().any()
    assert ops.shifted(x, x, 1).is_contiguous()


def test_a_tensor_is_copied_once_under_all_its_names():
    for add in (ops.add_twice_, lambda a: ops.add_to_both(a, a), lambda a: ops.add_to_both(a, a.detach())):
        strided = torch.zeros(3, 4).npu().t()
        add(strided)
        assert strided.cpu().unique().tolist() == [11]
    whole = torch.zeros(2, 2).npu()
    ops.add_to_first(whole[:, 0], whole[:, 1], 1)
    assert whole.tolist() == [[1, 10], [0, 0]]


def test_strides_describe_what_the_kernel_is_given():
    x = numbers(3, 4)
    assert ops.first_column([x.t()]).tolist() == [0, 1, 2, 3, 1, True, 1]
    # Here the transpose is passed, and x is not.
    assert ops.first_row(x).tolist() == [0, 1, 2, 3, 4, True, 1]
    with pytest.raises(RuntimeError, match="index 0 is out of range for 0 items"):
        ops.first_column.default.redispatch(torch._C.DispatchKeySet(torch._C.DispatchKey.PrivateUse1), [])


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_a_kernel_as_written_gets_its_tiling_and_its_strides(dtype):
    whole = torch.arange(24, dtype=dtype).view(4, 6)
    x, expected = whole.npu().t()[1::2], whole.t()[1::2].float()
    # The third weight is left out, and so is zero.
    assert torch.equal(ops.weigh(x, [2, 0.5], True).cpu(), 100 - expected * torch.tensor([[2], [0.5], [0]]))


def test_a_graph_keeps_the_tiling_that_it_captured():
    if os.environ["TASK_QUEUE_ENABLE"] == "2":
        return  # torch_npu has no graphs in that mode.
    x, graph = numbers(2, 3), torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        y = ops.weigh(x, [1, 2])
    for weight in range(8):
        ops.weigh(numbers(3, 2), [weight] * 3)
    x += 1
    graph.replay()
    assert y.tolist() == [[101, 102, 103], [108, 110, 112]]


def test_a_launch_knows_the_chip_and_reserves_the_systems_workspace():
    import torch_npu

    matrix = torch_npu.empty_with_format([16, 16], dtype=torch.float16, device="npu", acl_format=29)
    assert ops.resources(matrix).tolist() == [48, 24, 192 << 10, 7]


def test_the_queue_holds_no_tensor():
    x = numbers(64) * 1
    torch.npu.synchronize()
    before = torch.npu.memory_allocated()
    if HAS_QUEUE:
        torch.ops.hazard.hold_queue()
    try:
        ops.shifted(ops.shifted(x, None, 1), None, 1)
        ops.with_workspace(x)
        during = torch.npu.memory_allocated()
    finally:
        torch.ops.hazard.release_queue()
    assert during == before


def test_waiting_for_the_queue_with_the_gil_held_does_not_hang():
    x = numbers(60000)
    faulthandler.dump_traceback_later(60, exit=True)
    for _ in range(10):
        result = ops.shifted(ops.shifted(x, None, 1), None, 1)
        torch.npu.empty_cache()
    faulthandler.cancel_dump_traceback_later()
    assert torch.equal(result.cpu(), x.cpu() + 2)


def test_the_second_device_is_made_current():
    x = numbers(5).to("npu:1")
    result = ops.shifted(x, None, 1)
    assert result.device == x.device and torch.equal(result.cpu(), x.cpu() + 1)


def test_an_empty_launch_is_skipped():
    assert ops.shifted(numbers(0, 3), None, 1, blocks=-1).shape == (0, 3)
    out = torch.zeros(3).npu()
    ops.shift(numbers(3), None, out, 1, blocks=0)
    assert not out.cpu().any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ops.shifted(numbers(65536), None, 0), "shifted: the kernel's length cannot hold 65536"),
        (lambda: ops.shifted(numbers(2), None, -129), "the kernel's by cannot hold -129"),
        (lambda: ops.shift(numbers(2), None, numbers(2), 0.5), "the kernel's by cannot hold 0.5"),
        (lambda: ops.shifted(numbers(2), None, 0, blocks=0), "1 to 65535 blocks, and not on 0"),
        (lambda: ops.shifted(numbers(2).half(), None, 0), "expected (x|out) of dtype Float, but got Half"),
        (lambda: ops.shifted(numbers(2), torch.ones(2), 0), "expected y on an NPU"),
        (lambda: ops.shift(numbers(2), None, numbers(1).expand(2), 0), "single memory location"),
        (lambda: ops.weigh(numbers(2, 2), [1] * 5), "tiling.weights holds 4 items, and is given 5"),
        (lambda: ops.resources(numbers(16, 16)), "expected matrix in the format NZ"),
        (lambda: ops.only_on_310p(numbers(2)), r"does not run on this chip, Ascend910B1 .* only for ascend310p"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(RuntimeError, match=message):
        call()


def seen_by_the_kernel(name, kind=ctypes.c_uint32):
    torch.npu.synchronize()
    vendor = ctypes.CDLL(Path(corner_ops.__file__).parent / "vendors/ours/op_api/lib/libcust_opapi.so")
    return kind.in_dll(vendor, name).value


def test_deterministic_mode_reaches_cann():
    x = numbers(2)
    for is_on in (True, False):
        torch.use_deterministic_algorithms(is_on)
        ops.with_workspace(x)
        assert seen_by_the_kernel("deterministic_level", ctypes.c_int64) == is_on


def test_a_streams_core_limits_hold_for_plan_and_launch():
    x, limited = numbers(2), torch.npu.Stream()
    torch.npu.set_stream_limit(limited, 3, 6)
    for stream, cores in [(limited, 6), (torch.npu.default_stream(), 48), (limited, 6)]:
        with torch.npu.stream(stream):
            ops.with_workspace(x)
        assert (seen_by_the_kernel("cores_when_planned"), seen_by_the_kernel("cores_when_launched")) == (cores, cores)


def test_a_plan_is_reused_until_something_that_it_depends_on_changes(monkeypatch):
    count = ctypes.CDLL("libopapi.so").opgenHostCacheHits

    def is_reused(op, *arguments, expected):
        torch.npu.synchronize()
        before = count()
        with monkeypatch.context() as patch:
            patch.setenv("OPGEN_HOST_CACHE", "1")
            result = op(*arguments)
            torch.npu.synchronize()
        assert result.tolist() == expected
        return count() > before

    x, y, square = numbers(2), numbers(2) + 5, numbers(2, 2)
    assert not is_reused(ops.sound, x, y, 2, expected=[-10, -11])
    assert is_reused(ops.sound, y, x, 2, expected=[5, 4])
    assert not is_reused(ops.sound, y, x, 3, expected=[5, 3])
    assert not is_reused(ops.total, square, [0], expected=[[2, 4]])
    assert not is_reused(ops.total, square.t(), [0], expected=[[1, 5]])
    assert not is_reused(ops.total, square, [-2], expected=[[2, 4]])
    assert is_reused(ops.total, square + 1, [0], expected=[[4, 6]])
    torch.use_deterministic_algorithms(True)
    try:
        assert not is_reused(ops.sound, y, x, 2, expected=[5, 4])
    finally:
        torch.use_deterministic_algorithms(False)
    stream = torch.npu.Stream()
    for cores in (2, 4):
        torch.npu.set_stream_limit(stream, 1, cores)
        with torch.npu.stream(stream):
            assert [is_reused(ops.sound, y, x, 2, expected=[5, 4]) for _ in range(2)] == [False, True]


# Last, since torch_npu drops all work after an error in its queue.
def test_a_kernels_fault_reaches_python():
    with pytest.raises(RuntimeError, match=r"kernel shift, block \d of 2: .*`out`"):
        ops.shift(numbers(8), None, numbers(4), 0)
        torch.npu.synchronize()
