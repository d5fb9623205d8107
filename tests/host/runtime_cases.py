"""Devices, streams, graphs and torch's own tools. test_host.py runs this in each task queue mode, on three chips."""

import ctypes
import os

import pytest
import torch
import torch.nn.functional as F
from torch_npu.testing.testcase import TestCase

QUEUE = os.environ.get("TASK_QUEUE_ENABLE", "1")


def test_new_memory_is_poisoned():
    assert torch.empty(8 << 20, device="npu").cpu().isnan().all()


def test_too_much_memory_is_an_error():
    with pytest.raises(torch.OutOfMemoryError):
        torch.empty(1 << 44, dtype=torch.uint8, device="npu")


def test_an_adapter_may_ask_cann_what_torch_knows_of_the_device():
    def ask(attribute):
        value = ctypes.c_int64()
        assert ctypes.CDLL("libascendcl.so").aclrtGetDeviceInfo(0, attribute, ctypes.byref(value)) == 0
        return value.value

    known = torch.npu.get_device_properties(0)
    assert [ask(102), ask(201), ask(301)] == [known.cube_core_num, known.vector_core_num, known.total_memory]


def test_a_model_trains_as_on_the_cpu():
    def train(device):
        torch.manual_seed(0)
        model = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.SiLU(), torch.nn.Linear(8, 1)).to(device)
        x, target = torch.randn(16, 4).to(device), torch.randn(16, 1).to(device)
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1, foreach=False)
        for _ in range(3):
            optimizer.zero_grad()
            F.mse_loss(model(x), target).backward()
            optimizer.step()
        return [parameter.cpu() for parameter in model.parameters()]

    torch.testing.assert_close(train("npu"), train("cpu"))


@pytest.mark.parametrize("values", [[1.5, float("nan"), -2e-3], [1, 2], [True, False], [0.0], [0.25] * 2000])
def test_printing(values):
    printed = str(torch.tensor(values).npu())
    assert printed.split("]")[0] == str(torch.tensor(values)).split("]")[0] and "npu:0" in printed


def test_assert_close_finds_a_difference():
    x = torch.arange(6.0).npu().view(2, 3)
    torch.testing.assert_close(x, x + 1e-7)
    with pytest.raises(AssertionError, match=r"Greatest absolute difference: 5.0 at index \(1, 2\)"):
        torch.testing.assert_close(x, x * 2)


def test_autocast_and_inference_mode_stay_outside_kernels():
    x = torch.rand(4, 4)
    with torch.inference_mode(), torch.autocast("cpu"):
        product = x.npu() @ x.npu()
    torch.testing.assert_close(product.cpu(), x @ x)


def test_streams_and_events():
    side, start, end = torch.npu.Stream(), torch.npu.Event(enable_timing=True), torch.npu.Event(enable_timing=True)
    x = torch.ones(3).pin_memory().to("npu", non_blocking=True)
    start.record()
    side.wait_event(start)
    with torch.npu.stream(side):
        doubled = x * 2
        end.record()
    torch.npu.current_stream().wait_stream(side)
    result = (doubled + 1).to("cpu", non_blocking=True)
    torch.npu.synchronize()
    assert result.tolist() == [3, 3, 3] and end.query() and side.query() and start.elapsed_time(end) > 0


def test_a_device_and_a_stream_have_all_the_cores():
    cube, vector = (8, 7) if os.environ["OPGEN_HOST_SOC"] == "Ascend310P3" else (24, 48)
    cores = {"cube_core_num": cube, "vector_core_num": vector}
    assert torch.npu.get_device_limit(0) == torch.npu.get_stream_limit(torch.npu.Stream()) == cores


def test_two_devices():
    assert torch.npu.device_count() == 2 and torch.npu.get_device_name(1) == (
        os.environ["OPGEN_HOST_SOC"] or "Ascend910B1"
    )
    second = torch.arange(3.0).to("npu:0").to("npu:1") * 2
    assert second.device.index == 1 and torch.npu.current_device() == 0
    assert (second.to("npu:0") + 1).tolist() == [1, 3, 5]


@pytest.mark.skipif(QUEUE == "2", reason="torch_npu refuses to capture in this mode")
def test_a_graph_runs_at_replay_and_not_at_capture():
    x, total = torch.ones(3).npu(), torch.zeros(3).npu()
    graph, side = torch.npu.NPUGraph(), torch.npu.Stream()
    with torch.npu.graph(graph):
        doubled = x + x
        side.wait_stream(torch.npu.current_stream())
        with torch.npu.stream(side):
            total += doubled.clone()
        torch.npu.current_stream().wait_stream(side)
    assert total.tolist() == [0, 0, 0]
    graph.replay()
    x.fill_(10)
    graph.replay()
    assert total.tolist() == [22, 22, 22]


@pytest.mark.skipif(QUEUE != "1", reason="slow, and the same in every mode")
def test_opcheck_and_compile():
    @torch.library.custom_op("host_cases::square", mutates_args=())
    def square(x: torch.Tensor) -> torch.Tensor:
        return x * x

    square.register_fake(torch.empty_like)
    square.register_autograd(
        lambda ctx, grad: 2 * ctx.saved_tensors[0] * grad,
        setup_context=lambda ctx, inputs, output: ctx.save_for_backward(*inputs),
    )
    x = torch.rand(2, 3).npu().requires_grad_()
    checks = ("test_schema", "test_faketensor", "test_aot_dispatch_dynamic")
    assert torch.library.opcheck(square, (x,), test_utils=checks) == dict.fromkeys(checks, "SUCCESS")
    torch.compile(lambda x: square(x).sum(), backend="aot_eager", dynamic=True, fullgraph=True)(x).backward()
    torch.testing.assert_close(x.grad.cpu(), 2 * x.detach().cpu())


class TestWithTorchNpuHelpers(TestCase):
    def test_add(self):
        torch.npu.config.allow_internal_format = False
        torch.npu.set_compile_mode(jit_compile=False)
        x, y = torch.rand(2, 8, 2048, dtype=torch.float16)
        self.assertRtolEqual((x.npu() + y.npu()).cpu(), x + y)


# Last, because with the queue on, torch_npu runs nothing more on a device after an error.
def test_a_missing_op_fails_by_name_and_leaves_no_false_results():
    x = torch.ones(3).npu()
    with pytest.raises(RuntimeError, match="no kernel for the operator HardSwish"):
        F.hardswish(x).cpu()
    if QUEUE == "0":
        assert (x + 1).tolist() == [2, 2, 2]
        return
    # If the runtime was first to refuse, torch_npu's own error is still to come.
    with pytest.raises(RuntimeError, match="HardSwish"):
        (x + 1).cpu()
    for read in (torch.Tensor.cpu, lambda result: result.sum().item()):
        with pytest.raises(RuntimeError, match="earlier error in its task queue.*HardSwish"):
            read(x + 1)
