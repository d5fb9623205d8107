"""CANN operators: what is generated compiles, infers what Meta does, and is built by the documented calls."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import metas
import pytest
import torch
import yaml
from extensions import WITH_BISHENG

HERE = Path(__file__).parent / "operators"
STRICT = ["-std=c++11", "-Wall", "-Wextra", "-Werror", "-Wno-unused-parameter"]


def system_headers(cxx):
    return [flag for flag in cxx.flags if flag.startswith("-isystem")]


def test_prototypes_compile_against_the_real_operator_reg(opgen, cxx, tmp_path):
    assert opgen("import", HERE / "every_kind.json", "--into", tmp_path / "specs", "--language", "tik").returncode == 0
    functions = tmp_path / "specs/op_plugin_functions.yaml"
    rule = "size: 'concat_dims(x, {x.size(0) * (dtype == at::kHalf ? 1 : 2)})'"
    functions.write_text(functions.read_text().replace("y: {size: TODO", "y: {" + rule).replace("TODO", "x"))
    assert opgen("generate", tmp_path / "specs").returncode == 0
    cann = tmp_path / "generated/cann"
    sources = sorted((cann / "op_proto").glob("*.cc"))
    assert ["IMPLEMT_VERIFIER" in source.read_text() for source in sources] == [False, True]
    cxx.run("-fsyntax-only", *STRICT, *system_headers(cxx), *sources)


@pytest.mark.parametrize("language", ["tbe-dsl", "tik"])
def test_starting_files_are_sound_python(opgen, tmp_path, language):
    opgen("import", HERE / "every_kind.json", "--into", tmp_path / "specs", "--language", language)
    assert opgen("generate", tmp_path / "specs").returncode == 0
    implementations = list((tmp_path / "generated/cann/tbe/impl").iterdir())
    assert len(implementations) == 2
    subprocess.run(
        [sys.executable, "-m", "ruff", "check", "--no-cache", "--select", "F,E9", *implementations], check=True
    )


ARGUMENTS = "Tensor x, Tensor y, Tensor? b, Tensor[] ts"
ARGUMENTS += ", int n=-7, float f=1.5, bool keep=True, str mode='sum', int[] dims=[0,-1]"
# Each size, and what it is in a graph that does not know x.size(0).
SIZES = {
    "x": [-1, 3, 4],
    "broadcast_ops_npu_output_size(x, y)": [-1, 3, 4],
    "reduce_ops_npu_output_size(x, dims, keep)": [1, 3, 1],
    "reduce_ops_npu_output_size(x, get_dimlist_for_tensor(y), !keep)": [4],
    "concat_dims(slice_dims(x, 0, -1), repeat_dim(2, y.dim()), ts[1])": [-1, 3, 2, 2, 3, 1],
    "insert_dim(drop_dim(x, 1), -1, x.numel())": [-1, 4, -1],
    "replace_dim(x, 1, x.size(0) * 2 + 1)": [-1, -1, 4],
    "{-(n / 2), -(n % 4), std::abs(n), std::min<int64_t>(x.size(0), 9), std::max<int64_t>(x.size(1), 9)}": [
        3,
        3,
        7,
        -1,
        9,
    ],
    "{int64_t(std::ceil(x.size(1) * f)), int64_t(std::floor(f)), 100000 * 100000L / 5000000000}": [5, 1, 2],
    "{b.has_value() ? b->size(0) : 5, int64_t(ts.size()), dims.back() + 3, code, halve(x.size(2))}": [5, 2, 2, 6, 2],
    '{mode == "sum" && x.is_floating_point() && !isIntegralType(y.scalar_type(), true) ? 1 : 2}': [1],
    "concat_dims(map_dims(x, d, d * 2), map_dims(ts, t, t.dim()), map_dims(irange(2), i, 7))": [-1, 6, 8, 2, 2, 7, 7],
    "{multiply_integers(x), sum_integers(y), CeilDiv(x.size(1), 2), divide_dim(x, -1, 2)[2], other}": [-1, 4, 2, 2, 9],
    '{tolower(toupper(mode)) == "sum", toupper(mode) == "SUM", std::isfinite(f), std::isnan(f) + 2}': [1, 1, 1, 2],
    "x.size(0) > 1 ? x.sizes() : y.sizes()": [-2],
}
# With n = -7, each of these overflows or leaves a remainder.
LEAST = "(n - 9223372036854775801)"
REFUSED = ["{n * 2000000000000000000 % 2 + 2}", "{(n - 9223372036854775807) % 2 + 2}", "divide_dim(x, 1, 2)"]
REFUSED += [f"{{-{LEAST} % 2}}", f"{{{LEAST} % (n + 6)}}", "{(9223372036854775807 + -n) % 2 + 2}"]
DTYPES = ["x", "y", "keep ? at::kHalf : x.scalar_type()", "at::promoteTypes(y.scalar_type(), at::kFloat)"]


def test_inference_and_test_cases_agree_with_meta(opgen, repo, cxx, tmp_path):
    entries, specs = [], tmp_path / "specs"
    for at, size in enumerate([*SIZES, *REFUSED]):
        outputs = {"out": {"size": size, "dtype": DTYPES[at % len(DTYPES)]}}
        supports = {"x": "float32", "y": "float16", "b": "float32", "ts": "float16", "out": ["float16", "float32"]}
        code = {"code": {"lookup": "mode", "table": {"mean": 5, "sum": 6}}}
        code["other"] = {"lookup": "mode", "table": {"mean": 5}, "default": 9}
        entries.append(
            {
                "func": f"infer{at}({ARGUMENTS}) -> Tensor",
                "op_api": "all_version",
                "checks": [{"that": "x.size(0) < 3"}, *[{"that": "!is_transpose_last_two_dims(x)"}] * (at == 0)],
                "gen_operator": {"type": f"Infer{at}", "new_params": code, **outputs, "supports": supports},
                "samples": [{"x": "float32[2, 3, 4]", "y": "float16[3, 1]", "b": None, "ts": ["float16[3, 1]"] * 2}],
            }
        )
    specs.mkdir()
    (specs / "op_plugin_functions.yaml").write_text(yaml.safe_dump({"all_version": ["v2.7"], "custom": entries}))
    (specs / "rules.yaml").write_text("rules:\n  - rule: halve(SymInt a) -> int\n    is: (a + 1) / 2\n")
    done = opgen("generate", specs, "--scaffold")
    assert done.returncode == 0, done.stderr
    cann = tmp_path / "generated/cann"

    # Each definition has functions of the same names, as it has a translation unit of its own in CANN's build.
    lines = ['#include "register/op_def_registry.h"', '#include "generated/cann/opgen/context_nodes.h"']
    for at in range(len(entries)):
        names = ["opgen_rule", "opgen_infer_shape", "opgen_infer_data_type", "halve_rule"]
        lines += [f"#undef {name}\n#define {name} {name}{at}" for name in names]
        lines.append(f'#include "generated/cann/op_host/infer{at}.cpp"')
    lines.append("#define PRINT_ALL " + " ".join(f'print(ops::Infer{at}(""));' for at in range(len(entries))))
    (tmp_path / "operators.h").write_text("\n".join(lines) + "\n")
    folders = [f"-I{tmp_path}", f"-I{repo}/runtime/emulator/operators", *system_headers(cxx)]
    cxx.run(*STRICT, "-std=c++17", *folders, HERE / "infer.cpp", "-o", tmp_path / "infer")
    inferred = subprocess.run([tmp_path / "infer"], capture_output=True, text=True, check=True).stdout.splitlines()
    inferred, refusals = inferred[: len(SIZES)], inferred[len(SIZES) :]
    assert [line.partition(";")[0] for line in refusals] == ["refused"] * len(REFUSED)

    loaded = metas.load(tmp_path / "generated", "operators", [entry["func"] for entry in entries])
    x, y = torch.empty(2, 3, 4, device="meta"), torch.empty(3, 1, dtype=torch.float16, device="meta")
    for at, (line, (size, without_batch)) in enumerate(zip(inferred, SIZES.items(), strict=True)):
        result = metas.overload(loaded.library.ns, f"infer{at}")(x, y, None, [y, y])
        dtype = str(result.dtype).removeprefix("torch.")
        known, unknown_size, unknown_rank, _ = (part.split() for part in line.split(";"))
        assert known == [dtype, *map(str, result.shape)], size
        assert unknown_size == [dtype, *map(str, without_batch)], size
        assert unknown_rank[0] == dtype, size
        if "promoteTypes" not in entries[at]["gen_operator"]["out"]["dtype"]:
            (case,) = json.loads((cann / f"testcases/Infer{at}_case.json").read_text())
            assert case["output_desc"] == [
                {"name": "out", "format": ["ND"], "type": [dtype], "shape": [*result.shape]}
            ], size
            assert [each["name"] for each in case["input_desc"]] == ["x", "y", "b", "ts0", "ts1"]


@pytest.fixture
def fork(opgen, repo, tmp_path):
    """The example's operators in a fork, and a build of them against the stand-in for CANN's CMake package."""
    shutil.copytree(repo / "examples/cann-operator/specs", tmp_path / "specs")
    (tmp_path / "specs/opgen.yaml").write_text("soc: [ascend910b, ascend950]")

    def build(packages=HERE, **variables):
        log = tmp_path / "log"
        log.write_text("")
        environment = {**WITH_BISHENG, "ASC_LOG": str(log), "CMAKE_PREFIX_PATH": str(packages), "ASCEND_HOME_PATH": ""}
        return opgen("build", "specs", cwd=tmp_path, env=environment | variables), [
            line.split(";") for line in log.read_text().splitlines()
        ]

    return build


def test_each_soc_gets_a_package(fork, tmp_path):
    done, calls = fork()
    assert done.returncode == 0, done.stdout + done.stderr
    assert sorted(os.listdir(tmp_path / "generated/dist")) == ["customize_ascend910b.run", "customize_ascend950.run"]
    assert sorted(call[1:5] for call in calls if call[0] == "npu_op_package") == [
        ["customize", soc, "TYPE", "RUN"] for soc in ("ascend910b", "ascend950")
    ]
    kernel = [
        "ascendc_kernels",
        "OP_TYPE",
        "GatedHalves",
        "KERNEL_DIR",
        "gated_halves",
        "KERNEL_FILE",
        "gated_halves.cpp",
    ]
    assert calls.count(["npu_op_kernel_sources", *kernel]) == 2
    assert all(
        Path(word.removeprefix("-I")).exists()
        for call in calls
        for word in call
        if "/op_host/" in word or word.endswith("/op_kernel")
    )

    # As an extension's build installs them into its wheel.
    cmake, build = Path(sys.executable).with_name("cmake"), tmp_path / "generated/build/opgen-operators"
    for arguments in ([build, "-DOPGEN_KERNEL_INSTALL=package"], ["--install", build, "--prefix", tmp_path]):
        subprocess.run([cmake, *arguments], env={**os.environ, **WITH_BISHENG}, check=True)
    assert (tmp_path / "package/cann/ascend950/vendors/customize/soc").read_text() == "ascend950\n"

    assert fork()[1] == []
    with (tmp_path / "specs/kernels/tile_buffer.h").open("a") as header:
        header.write("// edited\n")
    (tmp_path / "log.fail").touch()
    done, _ = fork()
    assert done.returncode == 1 and "The operators were not built for ascend9" in done.stderr


def test_a_package_is_built_again_for_what_lies_outside_the_specs(fork, tmp_path):
    def is_built(**variables):
        done, calls = fork(**variables)
        assert done.returncode == 0, done.stdout + done.stderr
        return bool(calls)

    (tmp_path / "specs/opgen.yaml").write_text("soc: ascend910b")
    assert [is_built(), is_built(), is_built(CXXFLAGS="-g"), is_built(CXXFLAGS="-g")] == [True, False, True, False]
    (tmp_path / "bisheng").write_text("#!/bin/sh\n")
    (tmp_path / "bisheng").chmod(0o755)
    assert is_built(CXXFLAGS="-g", PATH=f"{tmp_path}:{WITH_BISHENG['PATH']}")
    # CANN does not say which of that folder's headers a kernel read.
    (tmp_path / "specs/opgen.yaml").write_text(f"soc: ascend910b\nkernel_flags: -I{tmp_path}")
    assert [is_built(), is_built()] == [True, True]


def test_a_missing_cann_is_explained(fork, tmp_path):
    done, _ = fork(packages=tmp_path)
    assert done.returncode == 1 and "Cannot find CANN's CMake package ASC" in done.stderr


def test_each_soc_gets_the_sources_of_its_architecture(opgen, fork, tmp_path):
    shutil.copytree(HERE / "for_a_device/kernels/hypot", tmp_path / "specs/kernels/hypot")
    (entry,) = (it for it in (HERE / "for_a_device/entries.yaml").read_text().split("\n\n") if "Hypot" in it)
    with (tmp_path / "specs/op_plugin_functions.yaml").open("a") as functions:
        functions.write(entry)
    done, calls = fork()
    assert done.returncode == 0, done.stdout + done.stderr
    kernels = [call[-1] for call in calls if call[0] == "npu_op_kernel_sources" and "Hypot" in call]
    assert sorted(kernels) == ["op_kernel/arch35/hypot.cpp", "op_kernel/hypot.cpp"]
    hosts = [[word.rpartition("hypot/")[2] for word in call if "/hypot/" in word] for call in calls if "SRC" in call]
    assert sorted(hosts) == [["op_host/arch35/hypot.cpp"], ["op_host/hypot.cpp"]]
