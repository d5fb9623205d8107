"""Launches through torch_npu's task queue. test_kernel_header.py runs this file under `opgen host`."""

import ctypes
import os
from pathlib import Path

import pytest
import torch
import torch_npu
from launcher import Launcher

ctypes.CDLL(str(Path(torch_npu.__file__).parent / "lib/libtorch_npu.so"), ctypes.RTLD_GLOBAL)
launch = Launcher(os.environ["KERNEL_LIBRARY"])


def enqueue(kernel, x, y, z):
    launch(kernel, x, y, z, blocks=3, stream=torch.npu.current_stream().npu_stream)


def recent_error():
    message = ctypes.CDLL("libascendcl.so").aclGetRecentErrMsg
    message.restype = ctypes.c_char_p
    return message().decode()


def test_a_graph_runs_the_kernel_at_each_replay_and_not_at_capture():
    x, total = torch.ones(5).npu(), torch.zeros(5).npu()
    graph = torch.npu.NPUGraph()
    with torch.npu.graph(graph):
        enqueue("pipelined_float32", x, total, total)
    assert total.tolist() == [0] * 5
    graph.replay()
    x.fill_(10)
    graph.replay()
    assert total.tolist() == [39] * 5


def test_a_host_pointer_is_refused():
    on_device = torch.ones(5).npu()
    assert launch("pipelined_float32", on_device, torch.ones(5), on_device) != 0
    assert "`y` is not in device memory" in recent_error()


@pytest.mark.parametrize("index", [-1, 5, 100])
def test_a_bare_pointer_that_writes_beside_its_tensor_is_reported(index):
    _, z = torch.ones(5).npu(), torch.ones(5).npu()
    inside, outside = torch.tensor([4]).int().npu(), torch.tensor([index]).int().npu()
    torch.npu.synchronize()
    assert launch("stray_write", inside, inside, z) == 0
    assert launch("stray_write", outside, outside, z) != 0
    assert f"a bare pointer writes out of bounds: at byte {4 * index} of `z`, which has 20" in recent_error()


def test_memory_behind_a_table_of_addresses_is_checked_and_changed_once():
    target, unused = torch.zeros(32).npu(), torch.zeros(8).npu()
    inner = torch.tensor([target.data_ptr()]).npu()
    table = torch.tensor([inner.data_ptr()]).npu()
    torch.npu.synchronize()
    assert launch("through_a_table", table, unused, unused, blocks=2) == 0
    assert target.tolist() == ([1] + [0] * 15) * 2


def test_a_store_at_a_distance_from_an_argument_is_made_once():
    target, z = torch.zeros(1 << 20).npu(), torch.zeros(8).npu()
    distance = torch.tensor([target.data_ptr() - z.data_ptr()]).npu()
    torch.npu.synchronize()
    assert launch("through_a_distance", distance, distance, z) == 0
    assert target.cpu()[0] == z.cpu()[0] == 1


# Last, because torch_npu runs nothing more on a device after an error.
def test_a_fault_is_a_runtime_error():
    x, z = torch.ones(256).npu(), torch.ones(256).npu()
    with pytest.raises(RuntimeError, match=r"kernel read_past_end, block 0 of 3: DataCopy reads out of bounds.*`x`"):
        enqueue("read_past_end", x, x, z)
        z.cpu()
