"""The host's kernel_operator.h: its values against torch's, each fault that it reports, and what it refuses."""

import re
import subprocess
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from conftest import REPO
from kernel_header import programs, protocols, stages, sums
from kernel_header.expected import INDEX, VALUES, VALUES_ON_950, X, Y, Z
from kernel_header.launcher import Launcher

CASES = Path(__file__).parent / "kernel_header"
HOST = REPO / "runtime/emulator/ascendc"
# A kernel finds the support headers where a project has them, in `opgen/`.
PROJECT = tempfile.TemporaryDirectory()
Path(PROJECT.name, "opgen").symlink_to(REPO / "runtime/project/support")
FLAGS = ["-std=c++17", f"-I{HOST}", f"-I{PROJECT.name}", "-x", "c++"]
NONE, RINT, FLOOR, CEIL, ROUND, TRUNC, ODD = range(7)


@pytest.fixture(scope="module")
def build(cxx, machine, tmp_path_factory):
    def library_of(source, *flags):
        library = tmp_path_factory.mktemp("kernels") / "kernels.so"
        abi = [flag for flag in cxx.flags if "CXX11_ABI" in flag]
        warnings = ["-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter", "-Wno-unused-but-set-variable"]
        linking = ["-shared", "-fPIC", "-fvisibility=hidden", "-Wl,--no-undefined", *machine]
        cxx.run(*FLAGS, *flags, *abi, *warnings, CASES / source, "-o", library, *linking)
        return Launcher(str(library))

    return library_of


@pytest.fixture(scope="module")
def launch(build):
    return build("library.cpp")


@pytest.fixture(scope="module")
def launch_on_950(build):
    return build("ascend950.cpp", "-D__NPU_ARCH__=3510")


@pytest.fixture
def result(launch):
    def run(kernel, x=X, y=Y, z=Z, blocks=1):
        z = z.clone()
        assert launch(kernel, x, y, z, blocks) == 0
        return z

    return run


@pytest.mark.parametrize("kernel", VALUES)
def test_values(result, kernel):
    torch.testing.assert_close(result(kernel), VALUES[kernel], equal_nan=True)


@pytest.mark.parametrize("kernel", VALUES_ON_950)
def test_values_on_950(launch_on_950, kernel):
    z = Z.clone()
    assert launch_on_950(kernel, X, Y, z) == 0
    torch.testing.assert_close(z, VALUES_ON_950[kernel])


def test_a_count_of_scalar_atomics_can_be_read_at_any_time(launch_on_950, capfd):
    z = torch.zeros(8).int()
    assert launch_on_950("counted", X, Y, z, blocks=3) == 0 and z[0] == 3
    assert capfd.readouterr().err == ""


def test_a_lock_of_scalar_atomics_orders_blocks(launch_on_950, capfd):
    z = torch.zeros(32).int()
    assert launch_on_950("locked", X, Y, z, blocks=3) == 0 and z[16] == 3
    assert capfd.readouterr().err == ""
    assert launch_on_950("never_unlocked", X, Y, z, blocks=2) != 0
    assert "block 1 of 2: AtomicCas would wait for ever" in capfd.readouterr().err


def test_philox_gives_the_known_answers_of_random123(launch_on_950):
    z = torch.zeros(256, dtype=torch.uint32)
    assert launch_on_950("PhiloxRandom", X, Y, z) == 0
    assert z[:4].tolist() == [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0]
    assert z[12:16].tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert z.view(torch.float32)[16] == 0x27E8D5 / 2**23


@pytest.mark.parametrize(
    ("kernel", "blocks", "expected"),
    [
        ("hardware_barrier", 48, [*range(3, 48), 0, 1, 2]),
        *((kernel, 5, [3, 4, 0, 1, 2]) for kernel in ("software_barrier", "cross_core_flags")),
        *((kernel, 4, [4, 3, 2, 1]) for kernel in ("signals", "polls_an_element", "polls_a_copy", "polls_a_pointer")),
        ("in_order", 5, [12345]),
        ("groups", 4, [6, 6, 2, 3]),
        ("user_workspace", 1, [16 << 20, 16 << 20]),
        ("tiling", 1, [12]),
    ],
)
def test_blocks_and_their_launch(result, capfd, kernel, blocks, expected):
    z = result(kernel, x=torch.tensor([1, 2]).int(), z=torch.zeros(2048).int(), blocks=blocks)
    assert z[::16][: len(expected)].tolist() == expected
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("kernel", "blocks", "message"),
    [
        ("leaves_early", 3, " of 3: SyncAll would wait for ever for every block to get here ("),
        ("hardware_barrier", 49, "to get here: a chip runs at most 48 blocks at once"),
        ("polls_in_vain", 2, "GetValue would wait for ever for another block to change the global memory"),
        ("barrier_not_zeroed", 2, "block 1 of 2: SyncAll finds 7 in its workspace, which has to start as zeros"),
        ("signal_not_zeroed", 1, "IBSet finds 1 in its workspace"),
        ("workspace_not_set", 1, "GetUserWorkspace has no system workspace"),
        ("faults_while_others_wait", 3, "block 2 of 3: GetValue reads out of bounds"),
    ],
)
def test_an_endless_wait_or_an_unprepared_workspace_is_a_fault(launch, capfd, kernel, blocks, message):
    assert launch(kernel, X, Y, torch.zeros(2048), blocks) != 0
    assert message in capfd.readouterr().err


def test_a_kernels_part_of_the_workspace_starts_as_poison_and_has_its_own_bounds(launch, capfd):
    workspace = torch.ones((4 << 20) + 16).int()
    assert launch("workspace_at", torch.tensor([8]).int(), Y, workspace) == 0
    assert "bytes of `workspace` that nothing wrote" in capfd.readouterr().err
    assert launch("workspace_at", torch.tensor([-8]).int(), Y, workspace.zero_()) != 0
    assert "at byte -32 of `workspace`, which has 64; that is 32 before its start" in capfd.readouterr().err
    assert not workspace.any()


@pytest.mark.parametrize("dtype", ["float32", "float16", "int32"])
@pytest.mark.parametrize(("length", "blocks"), [(1, 8), (1000, 1), (4099, 7)])
def test_a_pipelined_kernel_takes_any_length(result, dtype, length, blocks):
    x, y, z = (torch.randn(3, length, generator=torch.Generator().manual_seed(1)) * 100).to(getattr(torch, dtype))
    assert torch.equal(result(f"pipelined_{dtype}", x, y, z, blocks), (x + y) * 3)


def test_integers(result):
    x, y, z = ((tensor * 4000).to(torch.int16) for tensor in (X, Y, Z))
    assert torch.equal(result("bitwise", x, y, z), ~(x & y) ^ (x >> 2) | y)
    assert torch.equal(result("wrapping", x, y, z), x * y * 2)
    assert torch.equal(result("Transpose", x, y, z), x.view(16, 16).T.flatten())
    x, y, z = x.int(), y.int(), z.int()
    assert torch.equal(result("wide_bitwise", x, y, z), torch.where(INDEX < 128, x & y, z))


def test_printing(result, capfd):
    result("printing", z=INDEX / 2)
    assert capfd.readouterr().out == "3 1.50\nDumpTensor: desc=4 [0, 0.5]\n"


@pytest.fixture
def cast(result):
    def run(values, dtype, mode):
        kernel = f"{values.dtype}_to_{dtype}".replace("torch.", "")
        parts = F.pad(values, (0, -len(values) % 32)).split(8192)
        modes = torch.full((8192 * 8,), mode, dtype=torch.uint8)
        return torch.cat([result(kernel, part, modes, part.to(dtype).zero_()) for part in parts])[: len(values)]

    return run


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_every_16_bit_float_and_every_tie_between_two(cast, dtype):
    every = torch.arange(-(2**15), 2**15).to(torch.int16).view(dtype)
    torch.testing.assert_close(cast(every, torch.float32, NONE), every.float(), rtol=0, atol=0, equal_nan=True)
    ties = ((every[1:].double() + every[:-1].double()) / 2).float()
    floats = torch.cat([every.float(), ties, ties.nextafter(ties * 2), X * 1e5, X * 1e38])
    rounded, expected = cast(floats.clone(), dtype, RINT), floats.to(dtype)
    assert torch.equal(rounded.isnan(), floats.isnan())
    assert torch.equal(rounded[~floats.isnan()].view(torch.int16), expected[~floats.isnan()].view(torch.int16))


@pytest.mark.parametrize(
    ("values", "source", "dtype", "mode", "expected"),
    [
        ([2.5, -2.5, 3.5, -0.6], torch.float32, torch.int32, RINT, [2, -2, 4, -1]),
        ([2.5, -2.5, 3.5, -0.6], torch.float32, torch.int32, FLOOR, [2, -3, 3, -1]),
        ([2.5, -2.5, 3.5, -0.6], torch.float32, torch.int32, CEIL, [3, -2, 4, 0]),
        ([2.5, -2.5, 3.5, -0.6], torch.float32, torch.int32, ROUND, [3, -3, 4, -1]),
        ([2.5, -2.5, 1e20, torch.nan], torch.float32, torch.int32, TRUNC, [2, -2, 2**31 - 1, 0]),
        ([2049, 2051, 2052, 1e6], torch.float32, torch.float16, ODD, [2050, 2050, 2052, 65504]),
        ([2049, -2049, 1e6, -1e6], torch.float32, torch.float16, CEIL, [2050, -2048, torch.inf, -65504]),
        ([300, -300, 1.5], torch.float16, torch.int8, NONE, [127, -128, 2]),
        ([2**60 + 1, -(2**60) - 1], torch.int64, torch.float32, CEIL, [2**60 + 2**37, -(2**60)]),
    ],
)
def test_rounding_modes(cast, values, source, dtype, mode, expected):
    assert cast(torch.tensor(values, dtype=source), dtype, mode).tolist() == expected


FAULTS = (CASES / "faults.asc").read_text()


@pytest.mark.parametrize(
    ("kernel", "message", "line"),
    [
        pytest.param(case[2], case[1], FAULTS.count("\n", 0, case.end()) + 1, id=case[2])
        for case in re.finditer(r"^// (.*)\n(?:FLOATS|QUEUED)\((\w+)", FAULTS, re.M)
    ],
)
def test_a_fault_is_reported_with_its_line(launch, capfd, kernel, message, line):
    assert launch(kernel, X.clone(), Y.clone(), Z.clone()) != 0
    report = next(line for line in capfd.readouterr().err.splitlines() if not line.startswith("warning"))
    assert report.startswith(f"kernel {kernel}, block 0 of 1: ") and message in report
    assert re.search(rf"faults.asc:{line}\)( \[\w+\])?$", report)


@pytest.mark.parametrize(
    ("kernel", "blocks", "message"),
    [
        ("write_input_directly", 1, "writes to `y`, which the op only reads"),
        ("Add", 0, "launched on 0 blocks"),
        ("wild_pointer", 2, "block 0 of 2: a bare pointer reaches memory that it was not given"),
        ("divides_by_zero", 2, "block 0 of 2: an integer division is by zero, or overflows, after SetValue ("),
        ("leaves_local_memory", 1, "reaches byte 196612 of the unified buffer, which has 196608, after LocalTensor"),
    ],
)
def test_faults_of_a_whole_launch(launch, capfd, kernel, blocks, message):
    assert launch(kernel, X, Y.clone(), Z.clone(), blocks) != 0
    assert message in capfd.readouterr().err


ORDER = (CASES / "order.asc").read_text()
WARNINGS = {"padding_read", "unwritten_read"}
UNCURED, CURED = torch.zeros(256, dtype=torch.uint8), torch.ones(256, dtype=torch.uint8)


@pytest.mark.parametrize(
    ("kernel", "blocks", "kind", "message", "line"),
    [
        pytest.param(case[4], int(case[1]), case[2], case[3], ORDER.count("\n", 0, case.end()) + 1, id=case[4])
        for case in re.finditer(r"^// (\d) (\w+): (.*)\n\w+\((\w+)", ORDER, re.M)
    ],
)
def test_a_missing_wait_is_reported_and_no_other(launch, capfd, kernel, blocks, kind, message, line):
    assert launch(kernel, X, CURED, Z.clone(), blocks) == 0
    assert launch(kernel, X, UNCURED, Z.clone(), blocks, accept=kind) == 0
    assert capfd.readouterr().err == ""
    assert (launch(kernel, X, UNCURED, Z.clone(), blocks) == 0) == (kind in WARNINGS)
    reports = capfd.readouterr().err.splitlines()
    assert message.replace("@", f"{CASES}/order.asc:{line}") in reports[0]
    assert all(
        report.endswith(f"[{kind}]") and report.startswith("warning") == (kind in WARNINGS) for report in reports
    )


def test_the_replay_that_proves_a_flag_leaves_no_trace(launch, capfd):
    z = torch.zeros(256).int()
    assert launch("counts_in_turn", X, Y, z, blocks=4) == 0
    assert z[0] == 4 and z[128::16].tolist() == [1, 1, 1, 1, 0, 0, 0, 0]
    assert tuple(capfd.readouterr()) == ("0 1 2 3 ", "")


@pytest.mark.parametrize(
    "kernel", ["bare_flag", "bare_setting", "bare_count", "poll_with_a_timeout", "two_stages_past_the_cache"]
)
def test_a_sound_protocol_gets_no_report(launch, capfd, kernel):
    assert launch(kernel, X, Y, torch.zeros(256), blocks=2) == 0
    assert capfd.readouterr().err == ""


FLAGS_ON_ANY, FLAGS_ON_950 = (CASES / "flags.asc").read_text().split("#if __NPU_ARCH__")


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize(
    ("chip", "kernel", "blocks", "message"),
    [
        pytest.param(chip, case[3], int(case[1]), case[2], id=case[3])
        for chip, source in [("launch", FLAGS_ON_ANY), ("launch_on_950", FLAGS_ON_950)]
        for case in re.finditer(r"^// (\d) (.*)\nTEAM\((\w+)", source, re.M)
    ],
)
def test_a_protocol_is_judged_in_whatever_order_its_blocks_run(
    request, capfd, chip, kernel, blocks, message, is_reversed
):
    def run(is_cured):
        settings = torch.tensor([is_cured, is_reversed], dtype=torch.uint8)
        status = request.getfixturevalue(chip)(kernel, X, settings, torch.zeros(1024).int(), blocks)
        return status, capfd.readouterr().err

    assert run(is_cured=True) == (0, "")
    if message != "sound":
        status, reports = run(is_cured=False)
        assert status != 0 and fnmatchcase(reports, f"*{message.replace('[', '[[]')}*")


def test_waits_for_too_little_are_those_that_a_search_of_all_orders_finds(launch):
    verdicts = []
    for seed in range(1000):
        steps = stages.generate(seed)
        verdicts.append(stages.has_race(steps))
        order = torch.tensor([0, seed % 2], dtype=torch.uint8)
        status = launch("stages", torch.tensor(steps).int(), order, torch.zeros(1024).int(), stages.BLOCKS)
        assert (status != 0) == verdicts[-1], seed
    assert 100 < sum(verdicts) < 900


def test_a_bare_store_writes_the_bytes_that_it_leaves_the_same(launch, capfd):
    assert launch("stores_part_of_poison", X, Y, torch.full((256,), -1).int()) == 0
    assert capfd.readouterr().err == ""


def test_without_auto_sync_a_kernel_needs_its_own_barriers(launch, capfd):
    assert launch("needs_auto_sync", X, UNCURED, Z.clone()) == 0
    assert launch("needs_auto_sync", X, CURED, Z.clone(), auto_sync=False) == 0
    assert launch("needs_auto_sync", X, UNCURED, Z.clone(), auto_sync=False) != 0
    assert re.findall("PIPE_V|V_S", capfd.readouterr().err) == ["PIPE_V", "V_S"]


def test_races_in_random_programs_are_those_that_a_judge_finds(launch):
    verdicts = []
    for seed in range(2000):
        steps = programs.generate(seed)
        status = launch("program", torch.tensor(steps).int(), Y, Z.clone(), accept="overlap", auto_sync=False)
        verdicts.append(programs.has_race(steps))
        assert (status != 0) == verdicts[-1], seed
    assert 400 < sum(verdicts) < 1600


def test_races_between_blocks_that_poll_are_those_that_a_judge_finds(launch):
    verdicts = []
    for seed in range(500):
        steps = protocols.generate(seed)
        verdicts.append(protocols.has_race(steps))
        status = launch("protocol", torch.tensor(steps).int(), Y, torch.zeros(256).int(), protocols.BLOCKS)
        assert (status != 0) == verdicts[-1], seed
    assert 50 < sum(verdicts) < 450


def test_deterministic_mode_reports_the_sums_that_another_order_changes(launch):
    verdicts = []
    for seed in range(1000):
        steps, rows, start = sums.generate(seed)
        program, total = torch.tensor(steps).int(), start.clone()
        possible = sums.results(steps, rows, start)
        assert launch("sums", program, rows, total, sums.BLOCKS) == 0
        assert total.numpy().tobytes() in possible
        verdicts.append(len(possible) > 1)
        assert (launch("sums", program, rows, start, sums.BLOCKS, deterministic=True) != 0) == verdicts[-1], seed
    assert 200 < sum(verdicts) < 800


@pytest.mark.parametrize(("block", "cure"), [(0, "PipeBarrier<PIPE_MTE3>"), (1, "SyncAll")])
def test_an_unordered_sum_names_both_terms_and_the_wait(launch, capfd, block, cure):
    program, rows = torch.tensor([[0, 0, sums.NOTHING], [block, 0, sums.NOTHING]]).int(), torch.zeros(2, sums.ROW)
    rows[:, 3] = torch.tensor([1e-9, -1])
    assert launch("sums", program, rows, torch.ones(sums.ROW), 2, deterministic=True, accept="unordered_sum") == 0
    assert launch("sums", program, rows, torch.ones(sums.ROW), 2, deterministic=True) != 0
    words = rf"adds to byte 1[2-5] of `z`, as block 0 does in DataCopy \(.*order.asc:\d+\).* put {cure} between them"
    assert re.search(words, capfd.readouterr().err)


def test_scalar_atomics_are_sums_too(launch_on_950):
    terms = torch.tensor([1, 1e-9, -1])
    assert launch_on_950("scalar_sum", terms, Y, torch.zeros(8), 2, deterministic=True) == 0
    assert launch_on_950("scalar_sum", terms, Y, torch.zeros(8), 3, deterministic=True) != 0


def test_each_distinct_fault_is_reported_once_and_accepting_them_gives_the_values(launch, capfd):
    z = Z.clone()
    for accepted, left in [("", ["out_of_bounds", "overlap"]), ("overlap", ["out_of_bounds"])]:
        assert launch("several_faults", X, Y, z, blocks=2, accept=accepted) != 0
        assert re.findall(r"\[(\w+)\]", capfd.readouterr().err) == left
    assert launch("several_faults", X, Y, z, accept="out_of_bounds overlap") == 0
    assert torch.equal(z[:16], X[240:]) and z[16:32].isnan().all()


def test_a_kernel_may_be_let_write_an_input(launch, capfd):
    x = X.clone()
    assert launch("write_input", x, Y, Z.clone(), accept="input_write") == 0
    assert not torch.equal(x[:8], X[:8]) and torch.equal(x[8:], X[8:])
    assert launch("write_input", x, Y, Z.clone(), blocks=2, accept="input_write") != 0
    assert re.search(r"`x`.*\[block_race\]", capfd.readouterr().err)


def test_a_read_into_padding_is_poison_and_warns_once_but_a_950_has_no_padding(launch, launch_on_950, capfd):
    z = Z.clone()
    assert launch("first_five", X[:5], Y, z) == 0 and launch("first_five", X[:5], Y, z) == 0
    assert torch.equal(z[:5], X[:5]) and z[5:8].isnan().all()
    (warning,) = capfd.readouterr().err.splitlines()
    assert "reads 12 bytes past the end of `x`, which are padding" in warning
    assert launch_on_950("read_past_end", X, Y, z) != 0
    assert "that is 4 past its end" in capfd.readouterr().err


def test_axpy_rounds_its_product(result):
    assert torch.equal(result("Axpy_by_a_third"), X * torch.tensor(1 / 3) + Z)


def test_exp_is_rounded_correctly(result):
    edges = torch.tensor([torch.inf, -torch.inf, torch.nan, 0, 88.72, 88.73, -103.9, -104, 1e30, -1e30])
    x = torch.cat([edges, torch.linspace(-105, 90, 8182)])
    torch.testing.assert_close(result("Exp", x, x, x), x.double().exp().float(), rtol=0, atol=0, equal_nan=True)


def test_a_kernel_at_a_models_size(build):
    x, y, z = torch.randn(3, 2048, 7168, dtype=torch.float16)
    assert build("gated.cpp", "-O1", "-ftree-vectorize")("gated", x, y, z, blocks=40) == 0
    gate = x.float()
    torch.testing.assert_close(z, (gate / ((gate * -1).exp() + 1) * y.float()).half())


def compile_errors(source, *flags):
    command = ["env", "LC_ALL=C", "g++", *FLAGS, *flags, "-fsyntax-only", "-"]
    return "\n".join(
        re.findall("error: .*", subprocess.run(command, input=source, capture_output=True, text=True).stderr)
    )


def test_what_is_outside_the_subset_does_not_compile():
    source = (CASES / "outside.asc").read_text()
    errors = compile_errors(source)
    expected = re.findall(r"  // (.*)", source)
    assert len(expected) > 10 and [words for words in expected if words not in errors] == []


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("__global__ __cube__ void kernel() { Unknown(); }", "needs a cube core"),
        ("__global__ __mix__(1, 2) void kernel() { Unknown(); }", "needs a cube core"),
        ("Unknown a; matmul::Matmul<MatmulType<TPosition::GM, CubeFormat::ND, half>> b;", "needs a cube core"),
        ("__simt_vf__ void threads() { Unknown(); }", "uses SIMT threads"),
        ('#include "lib/hccl/hccl.h"\nUnknown a;', "talks to other devices through HCCL"),
        ('#include "simt_api/asc_fp16.h"\nUnknown a;', "uses SIMT threads"),
        ('#include "tensor_api/tensor.h"\nUnknown a;', "uses the tensor API"),
        ("void kernel() { __VEC_SCOPE__ { Unknown(); } }", "uses the register API"),
    ],
)
def test_a_kernel_that_needs_a_device_gets_one_message(source, why):
    message, stop = compile_errors(f'#include "kernel_operator.h"\n{source}').splitlines()
    assert message == f"error: opgen: not on the host: this kernel {why}"
    assert "the rest of this kernel" in stop


def test_the_other_headers_of_a_vector_kernel_are_there():
    headers = [
        path
        for path in HOST.rglob("*.h")
        if not re.match("opgen_|calls|machine|checkers|cube|.*matmul", str(path.relative_to(HOST)))
    ]
    usable = [path for path in headers if "only a device has" not in path.read_text()]
    assert len(usable) > 15
    source = "".join(f'#include "{path.relative_to(HOST)}"\n' for path in usable)
    # Kernels call their own classes after instructions.
    assert compile_errors(source + "template <class> struct Add {}; Add<half> add;", "-D__NPU_ARCH__=2002") == ""


@pytest.mark.parametrize(("arch", "kibibytes", "has_bfloat16"), [(2002, 256, False), (3510, 248, True)])
def test_the_chip_sets_memory_and_dtypes(arch, kibibytes, has_bfloat16):
    source = f"""#include "kernel_operator.h"
        static_assert(AscendC::TOTAL_UB_SIZE == {kibibytes} * 1024);
        void twice(AscendC::LocalTensor<bfloat16_t> t) {{ Add(t, t, t, 16); }}"""
    errors = compile_errors(source, f"-D__NPU_ARCH__={arch}").splitlines()
    assert ["Add does not take this dtype" in error for error in errors] == ([] if has_bfloat16 else [True])


def test_a_950_can_do_without_the_parts_of_its_memory_that_it_keeps_back():
    source = '#include "kernel_operator.h"\nstatic_assert(AscendC::TOTAL_UB_SIZE == 254 * 1024);'
    assert compile_errors(source, "-D__NPU_ARCH__=3510", "-DOPGEN_RESERVES_STACK=0") == ""


def test_a_950_casts_only_between_some_integers():
    def cast_errors(to):
        source = (
            f"void f(LocalTensor<{to}> to, LocalTensor<int16_t> from) {{ Cast(to, from, RoundMode::CAST_NONE, 8); }}"
        )
        return compile_errors(
            f'#include "kernel_operator.h"\nusing namespace AscendC;\n{source}', "-D__NPU_ARCH__=3510"
        )

    assert cast_errors("uint8_t") == "" and "there is no Cast" in cast_errors("int8_t")


def test_launches_under_the_host_runtime(opgen, launch):
    command = ["python", "-m", "pytest", "--noconftest", "-q", "-p", "no:cacheprovider", CASES / "launch_cases.py"]
    env = {"KERNEL_LIBRARY": launch.path, "TASK_QUEUE_ENABLE": "1"}
    done = opgen("host", "--python", sys.executable, "--", *command, env=env)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_310p_has_no_padded_copy_and_a_launcher_rounds_as_a_kernel_does(machine, tmp_path):
    source = """
#include "kernel_operator.h"
#include "opgen_host_launch.h"
int main()
{
    for (uint64_t wide = 0; wide >> 32 == 0; wide += 0x4000) {
        const float value = opgen::host::same_bits<float>(uint32_t(wide));
        const float ours = opgen::to_bfloat16<bfloat16_t>(value), expected = bfloat16_t(value);
        if (ours != expected && !(ours != ours && value != value)) return 2;
    }
    AscendC::printf("before");
    return opgen::host::launch("padded", 1, nullptr, {}, [] {
        using namespace AscendC;
        DataCopyPad(GlobalTensor<float>(), LocalTensor<float>(), DataCopyExtParams{1, 4, 0, 0, 0});
    });
}
"""
    command = ["g++", *FLAGS, "-w", "-D__NPU_ARCH__=2002", "-", *machine, "-o", tmp_path / "padded"]
    subprocess.run(command, input=source, text=True, check=True)
    done = subprocess.run([tmp_path / "padded"], capture_output=True, text=True)
    assert done.returncode == 1 and "DataCopyPad would copy nothing" in done.stderr and done.stdout == "before"
