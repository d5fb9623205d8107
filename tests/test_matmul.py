"""The host's Matmul class: its values against torch's, and the faults that it reports."""

import ctypes
import random
import subprocess
import sys
from math import ceil
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from conftest import REPO
from test_matmul_tiling import FIELDS

ALL, TILES, IN_ORDER, TWICE, LATER, LOCAL, LOCAL_LATER, NO_WAIT, IDLE_WAIT, LATE_SHAPE, LEAVES, FLAG = range(12)
PLAN = [*FIELDS, *"way m n k transposes_a transposes_b has_bias atomic quantizers hf32 of_a of_b loops".split()]
WORKSPACE = torch.zeros((16 << 20) + (1 << 18), dtype=torch.uint8)
HALF, FLOAT, INT8, INT32 = torch.half, torch.float, torch.int8, torch.int32


@pytest.fixture(scope="module")
def launch(machine, tmp_path_factory):
    folder, runtime = tmp_path_factory.mktemp("matmul"), REPO / "runtime"
    library, source = folder / "matmul.so", Path(__file__).parent / "kernel_header/matmul.cpp"
    command = ["g++", "-std=c++17", "-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter", "-shared", "-fPIC"]
    command += ["-D__NPU_ARCH__=2201", f"-I{runtime}/emulator/ascendc", f"-I{runtime}/emulator/support", source]
    command += ["-o", library, "-MD", "-MF", folder / "matmul.d", *machine]
    subprocess.run([sys.executable, "-B", runtime, "host_kernel", folder, library, "--", *command], check=True)
    loaded = ctypes.CDLL(str(library))

    def run(kernel, a, b, c, m, n, k, bias=None, scales=None, blocks=1, workspace=WORKSPACE, **fields):
        """Returns the status. The tiling is for one core and tiles of 16, except where `fields` say otherwise."""
        plan = dict(M=m, N=n, Ka=k, Kb=k, singleCoreM=m, singleCoreN=n, singleCoreK=k, m=m, n=n, k=k)
        plan |= dict(baseM=16, baseN=16, baseK=16, stepM=1, stepN=1, depthA1=1, depthB1=1)
        plan |= dict.fromkeys(["isBias", "has_bias"], bias is not None) | fields
        assert set(plan) <= set(PLAN)
        tensors = [torch.tensor([plan.get(name, 0) for name in PLAN], dtype=INT32), a, b, bias, scales, c, workspace]
        data = (ctypes.c_void_p * 7)(*(None if each is None else each.data_ptr() for each in tensors))
        sizes = (ctypes.c_uint64 * 7)(*(0 if each is None else each.nbytes for each in tensors))
        return loaded.launch(kernel.encode(), blocks, data, sizes)

    torch.manual_seed(30)
    return run


@pytest.fixture
def result(launch, capfd):
    def run(kernel, a, b, c, *sizes, **options):
        status, said = launch(kernel, a, b, c, *sizes, **options), capfd.readouterr().err
        assert not status and not said, said
        return c

    return run


def small(*shape, dtype=HALF):
    """Whole numbers, whose sums are exact in any order. None is -1, which as an integer looks like poison."""
    return torch.tensor([-4, -3, -2, 0, 1, 2, 3, 4], dtype=dtype)[torch.randint(8, shape)]


def nz(matrix, strip):
    rows, columns = matrix.shape
    padded = F.pad(matrix, (0, -columns % strip, 0, -rows % 16))
    return padded.unflatten(1, (-1, strip)).transpose(0, 1).contiguous()


def nibbles(values):
    return (values[..., ::2] & 15 | values[..., 1::2] << 4).contiguous()


# For each kernel, the dtypes of the operands, the bias and the result, and how A, B and C are stored.
ND = torch.Tensor.contiguous
FORMS = {
    "half": (HALF, FLOAT, FLOAT, ND, ND, ND),
    "alone": (HALF, FLOAT, FLOAT, ND, ND, ND),
    "half_to_half": (HALF, HALF, HALF, ND, ND, ND),
    "float": (FLOAT, FLOAT, FLOAT, ND, ND, ND),
    "bfloat16": (torch.bfloat16, FLOAT, torch.bfloat16, ND, ND, ND),
    "int8_to_half": (INT8, INT32, HALF, ND, ND, ND),
    "half_nz": (HALF, FLOAT, FLOAT, *[lambda x: nz(x, 16)] * 3),
    "split_channels": (HALF, FLOAT, FLOAT, ND, ND, lambda x: nz(x, 8)),
    "half_aligned": (HALF, FLOAT, FLOAT, ND, ND, lambda x: F.pad(x, (0, -x.size(1) % 8))),
    "int8_nz": (INT8, INT32, INT32, ND, lambda x: nz(x, 32), ND),
    "int4": (INT8, INT32, INT32, nibbles, lambda x: nibbles(nz(x, 64)), ND),
}


@pytest.mark.parametrize("kernel", FORMS)
def test_seeded_products(result, kernel):
    dtype, bias_dtype, result_dtype, store_a, store_b, store_c = FORMS[kernel]
    rng = random.Random(kernel)
    for _ in range(25):
        m, n, k = (rng.choice([1, 16, 64, rng.randint(1, 100)]) * (2 if kernel == "int4" else 1) for _ in "mnk")
        # The operands are corners of larger matrices.
        M, N, Ka, Kb = (size + rng.choice([0, 6]) for size in (m, n, k, k))
        M += -M % 16 * (kernel == "half_nz")
        a, b, c = small(M, Ka, dtype=dtype), small(Kb, N, dtype=dtype), torch.zeros(M, N, dtype=result_dtype)
        bias = rng.choice([None, small(n, dtype=bias_dtype)])
        plan = dict(M=M, N=N, Ka=Ka, Kb=Kb, baseM=rng.choice([16, 48]), baseN=rng.choice([16, 64]), baseK=64)
        plan |= {name: rng.randint(0, 1) for name in ("transposes_a", "transposes_b", "iterateOrder")}
        # Every operand is typed as transposed, so an upright B of integers needs whole blocks.
        plan |= {"baseN": 64} if dtype == INT8 and not plan["transposes_b"] else {}
        plan |= dict(stepM=rng.randint(1, 3), stepN=rng.randint(1, 3))
        expected = a[:m, :k].float() @ b[:k, :n].float() + (0 if bias is None else bias)
        if kernel != "alone":
            plan |= dict(way=rng.choice([ALL, TILES, LATER]), atomic=rng.randint(0, 3))
        if kernel != "alone" and store_a is store_b is store_c is ND:
            plan |= dict(singleCoreM=rng.randint(ceil(m / 3), m), singleCoreN=rng.randint(ceil(n / 2), n), blocks=3)
        if kernel == "int8_to_half":
            scales = 2.0 ** torch.randint(-3, 2, (n,))
            plan |= dict(quantizers=rng.randint(1, 2), scales=scales.view(INT32).long())
            expected *= scales if plan["quantizers"] == 2 else scales[0]
        c[:m, :n] = small(m, n)
        after, combine = c.clone(), [lambda _, new: new, torch.add, torch.maximum, torch.minimum][plan.get("atomic", 0)]
        after[:m, :n] = combine(c[:m, :n], expected.to(result_dtype))
        a, b = store_a(a.T if plan["transposes_a"] else a), store_b(b.T if plan["transposes_b"] else b)
        assert torch.equal(result(kernel, a, b, store_c(c), m, n, k, bias=bias, **plan), store_c(after)), (
            m,
            n,
            k,
            plan,
        )


@pytest.mark.parametrize("way", [IN_ORDER, LOCAL, LOCAL_LATER])
@pytest.mark.parametrize(
    ("plan", "places"),
    [
        ({}, "00 10 20 01 11 21 02 12 22"),
        ({"iterateOrder": 1}, "00 01 02 10 11 12 20 21 22"),
        ({"stepN": 2, "stepM": 2}, "00 01 10 11 20 21 02 12 22"),
        ({"iterateOrder": 1, "stepM": 2}, "00 10 01 11 02 12 20 21 22"),
    ],
)
def test_tiles_come_in_the_order_of_the_tiling(result, way, plan, places):
    a, b = small(35, 20), small(20, 40)
    tiles = result("half", a, b, torch.zeros(9, 256), 35, 40, 20, way=way, **plan)
    for tile, (row, column) in zip(tiles, places.split(), strict=True):
        expected = (a.float() @ b.float())[16 * int(row) :, 16 * int(column) :][:16, :16].flatten()
        assert torch.equal(tile[: len(expected)], expected)
        # A local tensor is filled to its end.
        assert way == IN_ORDER or tile[len(expected) :].isnan().all()


def test_partial_output_gives_a_tile_for_each_part_of_k(result):
    a, b = small(16, 40), small(40, 16)
    parts = [left.float() @ right.float() for left, right in zip(a.split(16, 1), b.split(16), strict=True)]
    assert torch.equal(result("partial", a, b, torch.zeros(3, 16, 16), 16, 16, 40, way=IN_ORDER), torch.stack(parts))


@pytest.mark.parametrize(("kernel", "products", "biases"), [("half", 3, 1), ("alone", 2, 2)])
def test_only_a_cube_cores_own_bias_outlasts_a_product(result, kernel, products, biases):
    a, b, bias = small(16, 20), small(20, 16), small(16, dtype=FLOAT)
    c = result(kernel, a, b, torch.zeros(16, 16), 16, 16, 20, bias=bias, way=TWICE)
    assert torch.equal(c, products * a.float() @ b.float() + biases * bias)


@pytest.mark.parametrize(("kernel", "kept"), [("upper", torch.triu), ("lower", torch.tril)])
def test_a_triangle_leaves_out_whole_tiles(result, kernel, kept):
    a, b = small(40, 8), small(8, 40)
    mask = torch.kron(kept(torch.ones(3, 3)).contiguous(), torch.ones(16, 16))[:40, :40]
    assert torch.equal(result(kernel, a, b, torch.zeros(40, 40), 40, 40, 8), a.float() @ b.float() * mask)


@pytest.mark.parametrize(
    ("kernel", "m", "store_a", "times", "plan"),
    [
        ("vector", 1, ND, 1, {}),
        ("fixed", 20, ND, 1, {"baseM": 0}),
        ("from_ub", 16, ND, 1, {}),
        ("from_tscm", 32, lambda a: nz(a, 16), 1, {}),
        ("own_buffers", 32, lambda a: nz(a, 16), 2, {"baseM": 32, "baseN": 48}),
        ("own_copy", 20, lambda a: F.pad(a, (0, 0, 1, 0)), 1, {}),
        # With an atomic sum, a product for each vector core would show.
        ("shared", 20, ND, 1, {"atomic": 1, "blocks": 2, "singleCoreM": 10}),
        ("two_masters", 20, ND, 1, {"atomic": 1, "blocks": 2, "singleCoreM": 10, "way": LATER}),
    ],
)
def test_other_ways_to_one_product(result, kernel, m, store_a, times, plan):
    a, b = small(m, 32), small(32, 48)
    assert torch.equal(
        result(kernel, store_a(a), b, torch.zeros(m, 48), m, 48, 32, **plan), times * a.float() @ b.float()
    )


@pytest.mark.parametrize(
    ("kernel", "way", "ends"), [("two_owners", ALL, 1), ("two_clients", TILES, 1), ("two_clients", ALL, 0)]
)
def test_objects_take_turns_after_an_end_or_a_served_product(result, kernel, way, ends):
    a, b = small(20, 32), small(32, 48)
    c = result(kernel, a, b, torch.zeros(20, 48), 20, 48, 32, way=way, loops=ends)
    assert torch.equal(c, 2 * a.float() @ b.float())


def test_hf32_drops_the_low_bits_of_floats(result):
    a, b = torch.full((1, 1), 1 + 2**-14), torch.ones(1, 1)
    assert [result("float", a, b, torch.zeros(1), 1, 1, 1, hf32=on).item() for on in (0, 1)] == [1 + 2**-14, 1]


def layouts(a, b, c):
    """The fields of a tiling for the axes B, S, N, G and D of each matrix."""
    names = [f"{x}LayoutInfo{axis}" for x in "AB" for axis in "BSNGD"] + [
        f"CLayoutInfo{axis}" for axis in ("B", "S1", "N", "G", "S2")
    ]
    return dict(zip(names, (*a, *b, *c), strict=True))


@pytest.mark.parametrize(
    ("kernel", "stored", "written"),
    [("BSNGD", "bsngd", "bsngd"), ("SBNGD", "sbngd", "bngsd"), ("BNGS1S2", "bngsd", "sbngd")],
)
@pytest.mark.parametrize(("batches", "loops", "groups_of_b"), [(1, 0, 3), (1, 0, 1), (2, 4, 3), (2, 2, 1)])
def test_batches_in_each_layout(result, kernel, stored, written, batches, loops, groups_of_b):
    a, b, bias = (
        small(batches, 20, 2, 3, 24),
        small(batches, 18, 2, groups_of_b, 24),
        small(batches, 1, 2, 3, 18, dtype=FLOAT),
    )
    expected = torch.einsum("bsngd,btngd->bsngt", a.float(), b.float()) + bias
    plan = layouts(a.shape, b.shape, expected.shape)
    plan |= dict(of_a=6 * batches // max(loops, 1), of_b=2 * groups_of_b * batches // max(loops, 1), loops=loops)
    a, b, expected = (
        torch.einsum(f"bsngd->{order}", x).contiguous() for x, order in [(a, stored), (b, stored), (expected, written)]
    )
    assert torch.equal(result(kernel, a, b, torch.zeros_like(expected), 20, 18, 24, bias=bias, **plan), expected)


def test_a_cube_cores_own_batch_repeats_the_smaller_operand(result):
    a, b = small(2, 20, 24), small(4, 24, 18)
    c = result("batch_alone", a, b, torch.zeros(4, 20, 18), 20, 18, 24, of_a=2, of_b=4)
    assert torch.equal(c, a.repeat_interleave(2, 0).float() @ b.float())


@pytest.mark.parametrize(
    ("kernel", "plan", "message"),
    [
        ("half", {"Ka": 40}, "IterateAll reads out of bounds"),
        ("alone", {"N": 64, "transposes_b": 1}, "IterateAll writes out of bounds"),
        ("half", {"way": NO_WAIT}, "race]"),
        ("half", {"way": IDLE_WAIT}, "WaitIterateAll would wait for ever: no call has asked"),
        ("half", {"way": LEAVES}, "REGIST_MATMUL_OBJ would wait for ever for a vector core"),
        ("half", {"way": FLAG}, "uses flag 1, through which a Matmul still expects an answer"),
        ("half", {"way": LATE_SHAPE}, "IterateAll needs a SetTensorA or SetTensorB after"),
        ("half", {"way": TWICE, "baseM": 24}, "which are not whole fractals"),
        ("half", {"workspace": None}, "REGIST_MATMUL_OBJ has no system workspace"),
        ("half", {"has_bias": 1}, "its tiling was made without EnableBias"),
        ("half", {"baseM": 128, "baseK": 512}, "baseM and baseK need 131072 bytes of L0A, which has 65536"),
        ("alone", {"baseM": 256, "baseN": 256}, "baseM and baseN need 262144 bytes of L0C"),
        ("alone", {"depthB1": 1024}, "depthA1 and depthB1 need 524800 bytes of L1"),
        ("alone", {"n": 0}, "has a shape of 32 by 0 by 32"),
        ("alone", {"Ka": 70000}, "its config needs intrinsicsCheck"),
        ("fixed", {"m": 33}, "has a singleCoreM of 33, but its config fixes that at 32"),
        ("vector", {"transposes_a": 1}, "SetTensorA is asked to transpose, but its MatmulType has isTrans false"),
        ("upright", {"transposes_b": 1}, "SetTensorB is asked to transpose, but its MatmulType has isTrans false"),
        ("int8_to_half", {"baseK": 32, "baseN": 32}, "needs a SetQuantScalar or SetQuantVector"),
        ("int8_to_half", {"baseK": 32}, "has another isTrans in SetTensorB than in its MatmulType"),
        ("float", {"baseK": 8}, "has another isTrans in SetTensorB than in its MatmulType"),
        ("float", {"mxTypePara": 1}, "has another isTrans for A than its tiling's SetAType"),
        ("float", {"mxTypePara": 2}, "has another isTrans for B than its tiling's SetBType"),
        ("two_owners", {}, "IterateAll starts while another Matmul has had no End since IterateAll"),
        ("two_clients", {"way": LATER, "loops": 1}, "GetTensorC takes a tile that another Matmul's Iterate"),
        ("two_clients", {"way": TILES}, "Iterate starts while another Matmul has had no End since Iterate"),
        ("own_buffers", {"way": NO_WAIT, "baseM": 32, "baseN": 32}, "HardEvent::MTE2_MTE1"),
        ("two_masters", {"way": TILES}, "Iterate cannot be used with enableMixDualMaster"),
        ("relu", {}, "IterateAll is not on the host: enableRelu"),
    ],
)
def test_faults(launch, capfd, kernel, plan, message):
    assert launch(kernel, small(32, 32), small(32, 32), torch.zeros(32, 32), **{"m": 32, "n": 32, "k": 32, **plan}) != 0
    assert message in capfd.readouterr().err
