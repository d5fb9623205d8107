"""What the host builds of an operator, and the layout that CANN's operator repositories have."""

import subprocess
import sys

import cann_ops  # noqa: F401
import pytest
import torch

ops, x = torch.ops.cann_ops, torch.tensor([[1.0, 2], [3, 4]])


def test_an_operator_is_built_only_for_its_own_chips():
    with pytest.raises(NotImplementedError, match="ascend950"):
        ops.for_another_chip(x.long().npu())


def test_of_many_combinations_only_those_of_the_samples_are_built():
    with pytest.raises(RuntimeError, match="add a sample with these dtypes"):
        ops.picked(x[0].half().npu(), torch.tensor([0]).npu())


def test_the_tiling_key_chooses_the_templates_arguments():
    for step in (2, 3, 4, 9, -2, -9):
        assert torch.equal(ops.stepped(x.npu(), step).cpu(), x + step)
    assert torch.equal(ops.stepped(x.int().npu(), 3).cpu(), x.int() + 3)
    assert ops.stepped(torch.tensor(1.0).npu(), 2).cpu() == 3


def test_a_tiling_function_says_why_it_refuses():
    with pytest.raises(RuntimeError, match="it would take 2 rounds"):
        ops.stepped(torch.ones(49).npu(), 2)


def test_a_key_that_is_not_selected():
    """A kernel's fault spoils its process."""
    script = "import cann_ops, torch; torch.ops.cann_ops.stepped(torch.ones(1).int().npu(), 4).cpu()"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert "gave the key 515, which ASCENDC_TPL_SEL does not select" in done.stderr


def test_a_tiling_function_has_the_helpers_of_high_level_calls():
    rows = torch.linspace(-3, 5, 48).view(3, 16)
    expected = torch.rms_norm(rows, [16], eps=0.5).softmax(-1)
    torch.testing.assert_close(ops.normed_shares(rows.npu()).cpu(), expected)


def test_a_strided_input_reaches_the_kernel_as_it_is():
    whole = torch.zeros(3, 8).npu()
    ops.marked_rows(whole[:, 2:4], whole.stride(0))
    assert whole.cpu().nonzero().tolist() == [[0, 2], [1, 2], [2, 2]]


def test_an_a2_gets_the_sources_outside_arch35():
    torch.testing.assert_close(ops.by_chip(torch.full([1], 2.0).npu()).item(), 2 * torch.pi + 13, rtol=1e-6, atol=0)


def test_tiling_and_the_kernel_both_read_a_list_that_is_an_input():
    numbers, kept = torch.arange(6.0).npu(), [True, False, True]
    assert ops.span_sums(numbers, [1, 3, 4, 6], None, kept).cpu().tolist() == [3, 0, 9]
    assert ops.span_sums(numbers, [0, 4], [7, 0.5], kept).cpu().tolist() == [3]
    with pytest.raises(RuntimeError, match="tiling function refuses"):
        ops.span_sums(numbers, [0, 7], None, kept)


def test_a_kernel_that_only_warns_gives_its_values():
    assert ops.direct_total(x.npu()).item() == 10
