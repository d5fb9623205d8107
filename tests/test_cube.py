"""Cube and mixed kernels on the host: their values against torch's, each fault that is reported, and their build."""

import random
import re
import subprocess
import sys
from dataclasses import astuple, dataclass
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from conftest import REPO
from kernel_header.launcher import Launcher

CASES = Path(__file__).parent / "cube"
HOST = REPO / "runtime/emulator/ascendc"
PLAIN, TO_HALF, TO_BFLOAT, DEQUANTIZE, DEQUANTIZE_EACH, QUANTIZE, QUANTIZE_EACH, REQUANTIZE, REQUANTIZE_EACH = range(9)
NOTHING = torch.zeros(8, dtype=torch.int32)


@pytest.fixture(scope="module")
def build(machine, tmp_path_factory):
    """Compiles as a project's build does. What it returns is a library, or text that says why there is none."""
    folder = tmp_path_factory.mktemp("cube")
    (folder / "opgen").symlink_to(REPO / "runtime/project/support")

    def library_of(source, *flags, arch=2201):
        library = folder / f"{source.stem}.so"
        command = [
            "g++",
            "-x",
            "c++",
            "-std=c++17",
            "-shared",
            "-fPIC",
            "-fvisibility=hidden",
            f"-D__NPU_ARCH__={arch}",
        ]
        command += [f"-I{HOST}", f"-I{folder}", *flags, source, "-o", library, "-MD", "-MF", folder / "library.d"]
        step = [sys.executable, "-B", REPO / "runtime", "host_kernel", folder, library, "--"]
        subprocess.run([*step, *command, *machine, "-Wl,--no-undefined"], check=True)
        return library

    return library_of


@pytest.fixture(scope="module")
def launch(build):
    library = build(CASES / "library.cpp", "-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter")
    assert library.read_bytes().startswith(b"\x7fELF"), library.read_text()
    return Launcher(str(library))


@pytest.fixture
def result(launch, capfd):
    def run(kernel, x, y, z, blocks=1):
        status = launch(kernel, x.contiguous(), y.contiguous(), z, blocks)
        assert (status, capfd.readouterr().err) == (0, "")
        return z

    return run


@dataclass
class Case:
    m: int
    n: int
    k: int
    a_turned: bool = False
    b_turned: bool = False
    unfolds: bool = False
    bias: bool = False
    twice: bool = False
    mode: int = PLAIN
    relu: bool = False
    # 1 keeps NZ, and 2 also splits its channels.
    nz: int = 0
    unit_flag: bool = False
    by_copy: bool = False
    through_l1: bool = False
    hf32: bool = False


def drawn_case(dtype, draw):
    is_whole, even = dtype.startswith("int"), 2 if dtype == "int4" else 1
    sizes = [draw.randint(1, 90 // even) * even for _ in range(2)]
    case = Case(*sizes, draw.randint(1, 70) * even, *(draw.random() < 0.5 for _ in range(5)))
    case.a_turned &= dtype != "int4"
    whole_modes = [DEQUANTIZE, DEQUANTIZE_EACH, REQUANTIZE, REQUANTIZE_EACH]
    case.mode = draw.choice([PLAIN, *(whole_modes if is_whole else [TO_HALF, TO_BFLOAT, QUANTIZE, QUANTIZE_EACH])])
    case.relu, case.nz, case.unit_flag, case.by_copy = (draw.random() < 0.4 for _ in range(4))
    if case.nz:
        case.n, case.m = draw.choice([16, 32, 48, 80]), case.m + case.m % 2
        case.through_l1 = case.mode != PLAIN and draw.random() < 0.5
        case.nz += case.mode == PLAIN and not is_whole and not case.unit_flag and draw.random() < 0.7
    return case


def stored(matrix, dtype):
    if dtype != "int4":
        return matrix.to(getattr(torch, dtype)).contiguous().view(-1).view(torch.uint8)
    nibbles = matrix.long().flatten() & 15
    return (nibbles[::2] | nibbles[1::2] << 4).to(torch.uint8)


def converted(sums, case, scales, offsets, is_signed):
    sums = sums.relu() if case.relu else sums
    if case.mode < DEQUANTIZE:
        return sums.to([sums.dtype, torch.float16, torch.bfloat16][case.mode])
    columns = slice(case.n if case.mode % 2 == 0 else 1)
    scaled = sums.float() * scales[columns]
    if case.mode < QUANTIZE:
        return scaled.half()
    whole = scaled.clamp(-256, 255).round() + offsets[columns]
    return whole.clamp(-128, 127).to(torch.int8) if is_signed else whole.clamp(0, 255).to(torch.uint8)


def judge(result, dtype, case, a, b, generator=None):
    """The operands are whole numbers, so every order of summing gives the same bits."""
    sum_dtype = torch.int32 if dtype.startswith("int") else torch.float32
    bias, offsets = torch.randint(-99, 99, (2, 128), generator=generator)
    scales, is_signed = torch.randint(1, 2048, (128,), generator=generator) / 4096, bias[-1] % 2
    # The last 13 bits of a scale do not count.
    quantizers = scales.view(torch.int32).long() | 0x1FFF | (offsets & 511) << 37 | is_signed << 46
    parts = [stored(a.T if case.a_turned else a, dtype), stored(b if case.b_turned else b.T, dtype)]
    parts += [bias.to(sum_dtype).view(torch.uint8), quantizers.view(torch.uint8)]
    parts = [F.pad(part, (0, -len(part) % 32)) for part in parts]
    settings = [*astuple(case), *torch.tensor([len(part) for part in parts]).cumsum(0)[:3].tolist()]

    sums = (a.double() @ b.double()) * (1 + case.twice) + bias[: case.n] * case.bias
    expected = converted(sums.to(sum_dtype), case, scales, offsets, is_signed)
    if case.nz:
        width = 8 if case.nz == 2 else 32 if expected.itemsize == 1 else 16
        expected = torch.cat([column.flatten() for column in expected.split(width, 1)])
    got = result(dtype, torch.cat(parts), torch.tensor(settings).int(), torch.full_like(expected, 77))
    assert torch.equal(got, expected), case


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "int8", "int4"])
def test_random_products_are_torchs(result, dtype):
    for seed in range(300):
        case, generator = drawn_case(dtype, random.Random(seed)), torch.Generator().manual_seed(seed)
        a, b = (torch.randint(-8, 8, shape, generator=generator) for shape in [(case.m, case.k), (case.k, case.n)])
        judge(result, dtype, case, a, b, generator)


def test_integer_sums_are_exact_beyond_what_a_float_holds(result):
    a, b = torch.randint(120, 128, (2, 32, 2047), generator=torch.Generator().manual_seed(0))
    assert (a @ b.T).min() > 2**24
    judge(result, "int8", Case(32, 32, 2047), a, b.T)


def test_hf32_rounds_the_operands_to_eleven_bits(result):
    a = 1 + torch.arange(16.0) / 2**13
    x = torch.cat([a, torch.ones(1024)])
    for hf32, expected in [(False, a), (True, (a * 2**11).round() / 2**11)]:
        settings = torch.tensor([*astuple(Case(16, 1, 1, hf32=hf32)), 64, 64, 64]).int()
        assert torch.equal(result("float32", x, settings, torch.empty(16)), expected)


def whole_numbers(*shape):
    return torch.randint(-4, 5, shape, generator=torch.Generator().manual_seed(sum(shape))).float()


def test_one_row_is_a_plain_vector(result):
    x, bias = whole_numbers(256), whole_numbers(32)
    assert torch.equal(result("one_row", x.half(), bias.half(), torch.empty(32)), 2 * x.sum() + bias)


def test_an_unfolded_image_gives_a_convolution(result):
    image, filters = whole_numbers(32, 9, 8), whole_numbers(16, 32, 3, 2)
    expected = F.conv2d(F.pad(image, (2, 0, 1, 1), value=1), filters, stride=(2, 1), dilation=(1, 2))
    fractals = filters.view(16, 2, 16, 6).permute(1, 3, 0, 2)
    got = result("convolution", image.permute(1, 2, 0).half(), fractals.half(), torch.empty(40, 16))
    assert torch.equal(got, expected.flatten(1).T)


def test_a_sparse_matrix_keeps_two_of_four(result):
    a, kept = whole_numbers(16, 64), whole_numbers(16, 16, 2)
    places = torch.rand(16, 16, 4, generator=torch.Generator().manual_seed(0)).argsort()[..., :2].sort().values
    fields = (places - torch.tensor([0, 1])).reshape(-1, 4) << torch.tensor([0, 2, 4, 6])
    y = torch.cat([kept.flatten().to(torch.int8), fields.sum(1).to(torch.int8)])
    b = torch.zeros(16, 16, 4).scatter(2, places, kept).flatten(1)
    assert torch.equal(result("sparse", a.to(torch.int8), y, torch.empty(16, 16).int()), (a @ b.T).int())


def test_blocks_share_a_product_and_order_it_with_queues(result):
    x, y, z = torch.randn(3, 512, 512, generator=torch.Generator().manual_seed(0)).half()
    expected = (x.float() @ y.float()).half()
    torch.testing.assert_close(result("queued", x, y, z, blocks=3), expected, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize(
    ("kernel", "second_block"),
    [
        ("vector", [0, 1001, 0]),
        ("cube", [101, 0, 0]),
        *((kernel, [101, 1001, 0]) for kernel in ("one_to_one", "by_key")),
        *((kernel, [101, 2002, 2003]) for kernel in ("one_to_two", "unmarked", "template", "static")),
    ],
)
def test_a_kernels_type_gives_its_cores_and_each_has_its_own_macros(result, kernel, second_block):
    assert result(kernel, NOTHING, NOTHING, torch.zeros(2, 3, 16).int(), blocks=2)[1, :, 0].tolist() == second_block


def test_blocks_beyond_the_cube_cores_wait_their_turn(result, launch, capfd):
    z = result("ping_pong", NOTHING, NOTHING, torch.zeros(30, 3, 16).int(), blocks=30)
    assert z[29, :, 0].tolist() == [129, 2058, 2059]
    assert launch("ping_pong", NOTHING, NOTHING + 1, z, 25) != 0
    assert "a chip runs at most 24 blocks at once" in capfd.readouterr().err


MATRICES = whole_numbers(3, 16, 16)
MISTAKES = re.findall(r'RIGHT\((\d+), "(.*?)"\)', (CASES / "mixed.asc").read_text())


def test_cores_pass_results_on_through_flags_in_each_mode(result):
    assert torch.equal(result("relay", MATRICES.half(), NOTHING, torch.zeros(3, 16, 16), 3), MATRICES @ MATRICES * 31)


@pytest.mark.parametrize(("number", "report"), MISTAKES)
def test_a_mistake_is_reported(launch, capfd, number, report):
    assert launch("relay", MATRICES.half(), NOTHING + int(number), torch.zeros(3, 16, 16), 3) != 0
    errors = [line for line in capfd.readouterr().err.splitlines() if not line.startswith("warning")]
    # Cores that wait for each other in vain are all reported, in any order.
    error = next(filter(lambda error: report in error or "would wait for ever for" not in error, errors))
    assert report in error and re.search(r"(mixed.asc|cases.h):\d+\)( \[\w+\])?$", error)


def test_a_flag_may_change_its_mode_once_it_has_been_waited_for(result):
    result("modes_in_turn", NOTHING, NOTHING, NOTHING.clone(), blocks=2)


@pytest.mark.parametrize(("left_out", "core"), [(1, "vector core"), (2, "vector core"), (3, "the cube core")])
def test_a_flag_in_two_modes_at_once_is_reported(launch, capfd, left_out, core):
    assert launch("modes_in_turn", NOTHING, NOTHING + left_out, NOTHING.clone(), 2) != 0
    assert f"uses flag 0 in a second mode, and {core}" in capfd.readouterr().err


def test_a_tensor_that_a_kernel_places_ends_at_the_next(result, launch, capfd):
    result("placed", NOTHING, NOTHING + 2, NOTHING.clone())
    for way in (3, 4):
        assert launch("placed", MATRICES, NOTHING + way, NOTHING.clone()) != 0
        assert "[local_overrun]" in capfd.readouterr().err


def test_cube_cores_meet_only_in_a_mixed_kernel(result, launch, capfd):
    result("mixed_cubes_meet", NOTHING, NOTHING, NOTHING.clone(), blocks=2)
    assert launch("cubes_meet", NOTHING, NOTHING, NOTHING.clone(), 2) != 0
    assert "CrossCoreSetFlag needs a mixed kernel" in capfd.readouterr().err


def test_a_cube_call_in_a_vector_kernel_is_a_fault(launch, capfd):
    assert launch("no_cube_core", NOTHING, NOTHING, NOTHING.clone()) != 0
    assert "Fill does nothing, since the kernel's type gives it no cube core" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("body", "arch", "start"),
    [
        (
            "\n#ifdef __DAV_C220_CUBE__\nAscendC::LoadImageToLocal(1);\n#endif\n",
            2201,
            "this kernel uses LoadImageToLocal, wh",
        ),
        ("copy_gm_to_ubuf(0);", 2201, "this kernel uses copy_gm_to_ubuf, which the host lacks\n"),
        ("AscendC::MmadParams sizes;", 3510, "this kernel needs a cube core of a chip other than A2 and A3\n"),
        ("\n#if TILING_KEY_VAR == 1\n#endif\n", 2201, "this kernel tests TILING_KEY_VAR in an #if"),
        ("AscendC::Mmadd(1);", 2201, None),
    ],
)
def test_a_missing_call_is_named_and_a_slip_is_an_error(build, tmp_path, body, arch, start):
    source = tmp_path / "lacking.asc"
    source.write_text(f'#include "kernel_operator.h"\n__global__ __aicore__ void kernel() {{ {body} }}\n')
    expected = f"opgen: not on the host: {start}" if start else "opgen: did not build"
    assert build(source, arch=arch).read_text().startswith(expected)


def test_no_name_counts_as_lacking_that_the_host_has():
    lacking = re.compile("|".join(re.sub("#.*", "", (HOST / "lacking.txt").read_text()).split()))
    texts = (path.read_text() for folder in ("calls", "cube") for path in (HOST / folder).glob("*.h"))
    names = {name for text in texts for name in re.findall(r"\w+", re.sub(r'//.*|".*"', "", text))}
    assert sorted(filter(lacking.fullmatch, names)) == []
