"""The host's tiling of products, against the rules that CANN's reference gives for a valid TCubeTiling."""

import ctypes
import random
import re
from math import ceil
from pathlib import Path
from types import SimpleNamespace

import pytest
from conftest import REPO, package_folder

EMULATOR = REPO / "runtime/emulator"
FIELDS = re.findall(r" X\((\w+)\)", (EMULATOR / "ascendc/kernel_tiling/kernel_tiling.h").read_text())
# By matmul_tiling's DataType.
BITS = {0: 32, 1: 16, 27: 16, 2: 8, 29: 4}
INNER, OUTER, N_BUFFER = range(3)
USUAL = dict(
    m=64, n=64, k=64, cores=1, dtype=1, transposes_a=0, transposes_b=0, has_bias=0, is_local=0, splits_k=0,
    schedule=INNER, traverse=0, base_m=-1, base_n=-1, align_m=-1, align_n=-1, l1=512 << 10, l0c=128 << 10,
    a_in_l1=0, b_in_l1=0,
)  # fmt: skip


@pytest.fixture(scope="module")
def tile(cxx, tmp_path_factory):
    path = tmp_path_factory.mktemp("tiling") / "tiling.so"
    folders = [
        EMULATOR / "operators",
        EMULATOR / "ascendc",
        package_folder("torch_npu") / "include/third_party/acl/inc",
    ]
    source = Path(__file__).parent / "kernel_header/matmul_tiling.cpp"
    cxx.run("-std=c++17", "-shared", "-fPIC", *(f"-I{folder}" for folder in folders), source, "-o", path)
    library = ctypes.CDLL(str(path))

    def run(**changes):
        """The tiling, or else the status."""
        asked, tiling = (ctypes.c_int32 * len(USUAL))(*{**USUAL, **changes}.values()), (ctypes.c_int32 * len(FIELDS))()
        return library.tile(asked, tiling) or SimpleNamespace(**dict(zip(FIELDS, tiling, strict=True)))

    return run


def broken_rules(t, asked):
    a = SimpleNamespace(**{**USUAL, **asked})
    size, block = BITS[a.dtype] / 8, 256 // BITS[a.dtype]
    steps = [ceil(t.singleCoreK / (t.baseK * step)) for step in (t.stepKa, t.stepKb)]
    in_l1 = (t.depthA1 * t.baseM + t.depthB1 * t.baseN) * t.baseK * size + a.has_bias * t.baseN * 4
    cuts = ceil(a.m / t.singleCoreM) * ceil(a.n / t.singleCoreN) * ceil(a.k / t.singleCoreK)
    rules = {
        "the shape": (t.M, t.N, t.Ka, t.Kb, t.isBias) == (a.m, a.n, a.k, a.k, a.has_bias),
        "cores": t.usedCoreNum == cuts <= a.cores,
        "shares": t.singleCoreM <= a.m and t.singleCoreN <= a.n and (t.singleCoreK == a.k or a.splits_k),
        "aligned shares": all(
            share == whole or share % max(unit, 16) == share % 16 == 0
            for share, whole, unit in [(t.singleCoreM, a.m, a.align_m), (t.singleCoreN, a.n, a.align_n)]
        ),
        "fractals": t.baseM % 16 == t.baseN % 16 == t.baseK % block == 0 and (t.baseK % 16 == 0 or a.transposes_b),
        "fixed tiles": a.base_m in (-1, t.baseM) and a.base_n in (-1, t.baseN),
        "double buffers": {t.dbL0A, t.dbL0B, t.dbL0C} <= {1, 2},
        "L0A": t.baseM * t.baseK * size * t.dbL0A <= 64 << 10,
        "L0B": t.baseN * t.baseK * size * t.dbL0B <= 64 << 10,
        "L0C": t.baseM * t.baseN * 4 * t.dbL0C <= a.l0c,
        "the bias table": t.baseN * 4 * a.has_bias <= 1 << 10,
        "L1": in_l1 <= a.l1,
        "depths": {t.depthA1 / (t.stepM * t.stepKa), t.depthB1 / (t.stepN * t.stepKb)} <= {1, 2},
        "steps along M and N": (steps[0] == 1 or t.stepM == 1) and (steps[1] == 1 or t.stepN == 1),
        "steps along K": max(steps) % min(steps) == 0,
        "the order": t.iterateOrder == (a.traverse == 2),
        "an outer product": a.schedule != OUTER or (t.stepM if t.iterateOrder else t.stepN) > 1,
        "three buffers": a.schedule != N_BUFFER
        or (steps == [1, 1] and t.stepKa <= 3 and t.singleCoreM <= t.stepM * t.baseM <= 3 * t.baseM),
    }
    return [name for name, holds in rules.items() if not holds]


def test_seeded_shapes_get_valid_tilings(tile):
    rng = random.Random(30)
    for _ in range(3000):
        schedule = rng.choice([INNER] * 4 + [OUTER, N_BUFFER])
        # The other schedules keep all of K in L1.
        most = 20000 if schedule == INNER else 128
        asked = {axis: rng.choice([rng.randint(1, 40), rng.randint(1, most), 2 ** rng.randint(4, 7)]) for axis in "mnk"}
        asked |= {
            flag: rng.randint(0, 1) for flag in ("transposes_a", "transposes_b", "has_bias", "is_local", "splits_k")
        }
        asked |= {"schedule": schedule, "dtype": rng.choice([*BITS]), "traverse": rng.randint(0, 2)}
        asked |= {
            "cores": rng.choice([1, 2, 20, 24, 48]),
            "align_m": rng.choice([-1, 64]),
            "align_n": rng.choice([-1, 32]),
        }
        if schedule == INNER:
            asked |= {"base_m": rng.choice([-1, -1, 16, 80, 128]), "base_n": rng.choice([-1, -1, 48, 128])}
            asked |= {"l1": rng.choice([24, 100, 512]) << 10, "l0c": rng.choice([64, 128]) << 10}
        tiling = tile(**asked)
        assert tiling != -1 and broken_rules(tiling, asked) == [], (asked, tiling)


def test_an_operand_that_the_kernel_keeps_in_l1_is_not_cut(tile):
    shares = [tile(cores=24, splits_k=1, **{name: 1}) for name in ("a_in_l1", "b_in_l1")]
    assert [(t.singleCoreM, t.singleCoreN, t.singleCoreK) for t in shares] == [(64, 16, 64), (16, 64, 64)]


@pytest.mark.parametrize(
    ("asked", "marks"),
    [
        ({"dtype": 1, "transposes_b": 1}, 0),
        ({"dtype": 0, "transposes_b": 1}, 3),
        ({"dtype": 2, "transposes_a": 1}, 0),
        ({"dtype": 2, "transposes_b": 1, "base_m": 64, "base_n": 48}, 2),
    ],
)
def test_a_tiling_marks_the_operands_whose_tiles_hang_on_its_transposition(tile, asked, marks):
    assert tile(**asked).mxTypePara == marks


def test_a_large_product_has_the_advised_tile_and_every_core(tile):
    t = tile(m=3072, n=4096, k=1024, cores=24)
    assert (t.usedCoreNum, t.baseM, t.baseN, t.baseK, t.dbL0A, t.dbL0B) == (24, 128, 256, 64, 2, 2)


@pytest.mark.parametrize(
    ("asked", "status"),
    [
        ({"m": 0}, -1),
        ({"cores": 0}, -1),
        ({"base_m": 256, "base_n": 256}, -1),
        ({"base_n": 512, "has_bias": 1}, -1),
        ({"l1": 512}, -1),
        ({"schedule": N_BUFFER, "k": 8192}, -1),
        ({"base_m": 24}, -2),
        ({"l0c": 256 << 10}, -2),
    ],
)
def test_what_cannot_be_tiled_fails(tile, asked, status):
    assert tile(**asked) == status
