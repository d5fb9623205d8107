"""Every built-in kernel against the CPU. test_host.py runs this file on the host runtime."""

import ctypes

import pytest
import torch
import torch.nn.functional as F
import torch_npu

UNARY = "neg sqrt rsqrt reciprocal exp log sin cos tan tanh erf ceil floor abs sign sigmoid relu".split()
BINARY = "add sub mul div pow".split()
COMPARISONS = "eq ne lt le gt ge".split()

# Python over x and y (3 by 4; y is strided), row (4) and index (3 by 2). All but index are positive.
DIFFERENTIABLE = [
    *(f"x.{name}()" for name in UNARY),
    *(f"(x * 1).{name}_()" for name in UNARY),
    *(f"x.{name}({other})" for name in BINARY for other in ("y", "row", "1.5")),
    *(f"(x * 1).{name}_({other})" for name in BINARY for other in ("y", "1.5")),
    *(f"{name}(x - y)" for name in ("torch.abs", "torch.sign", "F.relu", "F.gelu", "F.silu")),
    *(f"x.{name}({dims})" for name in ("sum", "mean", "amax", "amin") for dims in ("", "1", "(0, 1), True")),
    *(f"x.{name}({dims})" for name in ("max", "min") for dims in ("", "1", "0, True", "y")),
    *(f"x.{name}({bound})" for name in ("clamp_min", "clamp_max") for bound in ("1.0", "y")),
    *(f"(x * 1).{name}_({bound})" for name in ("clamp_min", "clamp_max") for bound in ("1.0", "y")),
    "x.add(y, alpha=3), x.sub(y, alpha=3), x.add(2, alpha=3), x.sub(2, alpha=3)",
    "torch.rsub(x, y, alpha=3), torch.rsub(x, 2, alpha=3), 2 / x, 2**x",
    "x.addcmul(y, row, value=3), x.addcdiv(y, row, value=3)",
    "(x * 1).addcmul_(y, row, value=3), (x * 1).addcdiv_(y, row, value=3)",
    "x.clamp(0.8, 1.2), x.clamp(max=1.2), x.clamp(y, row + 1)",
    "torch.where(x > y, x, row), torch.where(x > y, x, 0.0)",
    "x.masked_fill(x > y, 2.0), x.masked_fill(x > y, row[0])",
    "x @ y.t(), x.mm(y.t()), x.mv(row), row.dot(row), F.linear(x, y, row[:3])",
    "x[None].bmm(y.t()[None]), x.expand(2, 3, 4) @ y.t()",
    "torch.cat([x, y], 1), torch.stack([x, y], 2), x.repeat(2, 1), x.flip(1)",
    "x.t().contiguous(), x[1:, ::2] * 2, x[:0] + row, x[:0].sum(0)",
    "x.softmax(0), x.log_softmax(1)",
    "x.topk(2), x.topk(1, 0, largest=False)",
    "x.gather(1, index), x.scatter(1, index, y[:, :2]), x.scatter_add(1, index, y[:, :2])",
    "x[x > y], x[:, index], x[index[0, :1], index[1]], x[:, index[0, :0]], x[index[0, :0], index[1, :0]]",
    "x.index_put((index[0, :1], index[1]), row[:2]), x.index_put((x > y,), row[0], accumulate=True)",
    "F.layer_norm(x, [4]), F.layer_norm(x, [4], row, row * 2, 0.1)",
    *(f"F.mse_loss(x, y, reduction='{reduction}')" for reduction in ("none", "mean", "sum")),
    "rms_norm(x, row)",
]
FORWARD_ONLY = [
    *(f"x.{name}(x.maximum(y)), x.floor().{name}(1)" for name in COMPARISONS),
    *(f"x.clone().{name}_(x.maximum(y)), x.floor().{name}_(1)" for name in COMPARISONS),
    *(f"(x > 1).logical_{name}(y > 1), (x > 1).logical_{name}_(y > 1)" for name in ("and", "or", "xor")),
    *(f"index {sign} 2, index {sign} index.flip(0)" for sign in "&|^"),
    *(f"(x > 0.6).{name}(), (x > 1).{name}(1), (x > 1).{name}(0, True)" for name in ("all", "any")),
    *(f"x.to(torch.{name}) * 2" for name in ("float16", "bfloat16", "int32", "int64", "uint8", "bool")),
    *(f"(x - y).div({by}, rounding_mode='{mode}')" for by in ("row / 9", "0.1") for mode in ("trunc", "floor")),
    *(f"((x - y) / (x > 1)).{name}()" for name in ("isfinite", "isinf", "isposinf", "isneginf")),
    "(x - y).log().isnan(), x.isclose(y, rtol=0.3), torch.tensor([x.equal(y), x.equal(x + 0)])",
    "(x > 1).logical_not(), (x > 1).logical_not_(), ~index",
    "index // 2, index // (index + 1), index % 2, 7 % (index + 1), index / 2, index + x[:, :2], index.sum()",
    "index[:, index[1, 1:]], index[index > 1]",
    "x.argmax(), x.argmin(1), x.masked_select(x > y), (x > y).nonzero(), x.index_select(1, index[0])",
    "x.clone().zero_(), x.clone().fill_(3), x.clone().fill_(row[1]), torch.ones_like(x), x.new_ones(2)",
    "x.clone().t()[1:].copy_(row[:3]), x.clone().scatter_(1, index, y)",
    "torch.arange(5, device=x.device), torch.arange(1, 2, 0.25, device=x.device)",
    "index.flatten().bincount(), index.flatten().bincount(x.flatten()[:6], minlength=7)",
    "x.half() @ y.half().t(), x.half().softmax(1), x.bfloat16().sum(1), F.layer_norm(x.half(), [4])",
]


def rms_norm(x, gamma):
    return torch_npu.npu_rms_norm(x, gamma, 0.1)[0] if x.is_npu else F.rms_norm(x, gamma.shape, gamma, 0.1)


def evaluate(expression, device, backward):
    random = torch.Generator().manual_seed(0)
    shapes = [(3, 4), (4, 3), (4,)]
    leaves = [(torch.rand(shape, generator=random) + 0.5).to(device).requires_grad_(backward) for shape in shapes]
    index = torch.tensor([[0, 3], [2, 1], [3, 2]]).to(device)
    results = eval(expression, globals(), {"x": leaves[0], "y": leaves[1].t(), "row": leaves[2], "index": index})
    results = flatten(results)
    if backward:
        tracked = [result for result in results if result.requires_grad]
        weights = [torch.rand(result.shape, generator=random).to(device) for result in tracked]
        results += torch.autograd.grad(tracked, leaves, weights, allow_unused=True)
    return [None if result is None else result.detach().cpu() for result in results]


def flatten(results):
    return [results] if torch.is_tensor(results) else [tensor for result in results for tensor in flatten(result)]


@pytest.mark.parametrize("expression", DIFFERENTIABLE + FORWARD_ONLY, ids=str)
def test_matches_the_cpu(expression):
    backward = expression in DIFFERENTIABLE
    torch.testing.assert_close(evaluate(expression, "npu", backward), evaluate(expression, "cpu", backward))


@pytest.mark.parametrize(
    ("draw", "mean", "deviation"),
    [
        (lambda: torch.empty(20000, device="npu").normal_(3, 2), 3, 2),
        (lambda: torch.normal(3.0, 2.0, (20000,), device="npu"), 3, 2),
        (lambda: torch.empty(20000, device="npu").uniform_(1, 7), 4, 3**0.5),
        (lambda: torch.randint(2, 4, (20000,), device="npu").float(), 2.5, 0.5),
    ],
)
def test_random_numbers_follow_their_distribution_and_the_seed(draw, mean, deviation):
    torch.manual_seed(1)
    first, second = draw().cpu(), draw().cpu()
    torch.manual_seed(1)
    assert draw().cpu().equal(first) and not second.equal(first)
    assert (first.mean().item(), first.std().item()) == pytest.approx((mean, deviation), abs=0.06)


class Aclnn:
    """Calls libopapi as an extension does, which lets a test make the mistakes that torch_npu does not."""

    def __init__(self):
        self.library = ctypes.CDLL("libopapi.so")
        self.library.aclGetRecentErrMsg.restype = ctypes.c_char_p
        self.library.aclCreateTensor.restype = self.library.aclCreateScalar.restype = ctypes.c_void_p
        self.size, self.executor = ctypes.c_uint64(), ctypes.c_void_p()

    def handle(self, value):
        if value is None:
            return None
        if isinstance(value, float):
            return ctypes.c_void_p(self.library.aclCreateScalar(ctypes.byref(ctypes.c_float(value)), 0))
        sizes, strides = ((ctypes.c_int64 * value.dim())(*numbers) for numbers in (value.shape, value.stride()))
        dtype, rank = {torch.float32: 0, torch.int32: 3}[value.dtype], ctypes.c_uint64(value.dim())
        data = ctypes.c_void_p(value.data_ptr())
        return ctypes.c_void_p(
            self.library.aclCreateTensor(sizes, rank, dtype, strides, ctypes.c_int64(0), 2, sizes, rank, data)
        )

    def outcome(self, status):
        return status, (self.library.aclGetRecentErrMsg() or b"").decode()

    def plan_add(self, *arguments):
        torch.npu.synchronize()
        results = ctypes.byref(self.size), ctypes.byref(self.executor)
        return self.outcome(self.library.aclnnAddGetWorkspaceSize(*map(self.handle, arguments), *results))

    def launch_add(self, workspace):
        return self.outcome(self.library.aclnnAdd(ctypes.c_void_p(workspace), self.size, self.executor, None))


@pytest.mark.parametrize(
    ("other", "out", "status", "message"),
    [
        ("None", "x", 161001, "argument 2 is null"),
        ("x.cpu()", "x", 161002, "argument 2 is not in device memory"),
        ("x.t()", "x", 161002, "must match the size"),
        ("x", "x.new_empty(2, 2, 3)", 161002, "has the shape [2, 2, 3], but its result has [2, 3]"),
        ("x", "x.new_empty(0)", 161002, "has the shape [0], but its result has [2, 3]"),
        ("x", "x.int()", 161002, "dtype Int cannot hold a result of dtype Float"),
    ],
)
def test_planning_refuses_bad_arguments(other, out, status, message):
    x = torch.ones(2, 3).npu()
    found, said = Aclnn().plan_add(x, eval(other), 1.0, eval(out))
    assert found == status and "aclnnAdd: " in said and message in said


def test_a_launch_needs_its_workspace():
    aclnn, x, out = Aclnn(), torch.ones(3).npu(), torch.zeros(3).npu()
    assert aclnn.plan_add(x, x, 2.0, out) == (0, "")
    status, message = aclnn.launch_add(None)
    assert status == 161002 and "needs a workspace" in message and out.tolist() == [0, 0, 0]
    workspace = torch.empty(aclnn.size.value, dtype=torch.uint8, device="npu")
    assert aclnn.plan_add(x, x, 2.0, out) == aclnn.launch_add(workspace.data_ptr()) == (0, "")
    assert out.tolist() == [3, 3, 3]


def test_a_missing_kernel_is_an_absent_symbol():
    library = Aclnn().library
    assert [hasattr(library, f"aclnn{name}") for name in ("Silu", "Hardswish", "Softplus")] == [True, False, False]
