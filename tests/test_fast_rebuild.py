"""`opgen adopt --fast-rebuild`, on a small project with torch_npu's layout, judged by its build without the hooks."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import small_registrations
from small_registrations import Op

FORK = "third_party/op-plugin"
OPS = f"{FORK}/op_plugin/ops"
SPECS = f"{FORK}/op_plugin/config/op_plugin_functions.yaml"
STUBS = "torch_npu/csrc/aten/NPUNativeFunctions.h"
RAN = "the second stage runs"

# Like ccache with a base folder, it lists dependencies under other paths than CMake's.
LAUNCHER = """\
"$@" || exit
while [ "$1" != -MF ]; do shift; done
sed -i s,/build/,/link/, "$2"
"""


class Checkout:
    def __init__(self, root: Path, opgen: Path):
        self.root, self.opgen = root, opgen
        self.tool = "ninja"

    def run(self, *command, status=0, **variables) -> str:
        inherited = {name: value for name, value in os.environ.items() if name != "OPGEN_FAST_REBUILD"}
        environment = {**inherited, "OPGEN": str(self.opgen), "CCACHE_DISABLE": "1", **variables}
        done = subprocess.run(command, cwd=self.root, env=environment, capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def edit(self, path: str, old: str, new: str):
        text = (self.root / path).read_text()
        assert old in text
        (self.root / path).write_text(text.replace(old, new, 1))

    def generate(self, switch="1", **options) -> str:
        return self.run("bash", "generate_code.sh", sys.executable, "2.7.1", OPGEN_FAST_REBUILD=switch, **options)

    def add_op(self, schema: str):
        self.edit(SPECS, "custom:\n", f"custom:\n  - func: {schema}\n    op_api: all_version\n")
        self.generate()

    def configure(self, *flags: str) -> str:
        self.run("cmake", "-B", "plain", "-GNinja")
        generator = {"ninja": "Ninja", "make": "Unix Makefiles"}[self.tool]
        return self.run("cmake", "-B", "build", "-G", generator, *flags, OPGEN_FAST_REBUILD="1")

    def objects(self, folder: str) -> dict[str, Path]:
        return {path.name.removesuffix(".cpp.o"): path for path in (self.root / folder).rglob("*.cpp.o")}

    def build(self, *targets: str) -> set[str]:
        """Runs the bare build tool, holds each object against the plain build's, and gives those that it compiled."""
        before = {name: path.stat().st_mtime_ns for name, path in self.objects("build").items()}
        self.log = self.run(self.tool, "-C", "build", *targets)
        self.run("ninja", "-C", "plain")
        objects, plain = self.objects("build"), self.objects("plain")
        assert [name for name in plain if objects[name].read_bytes() != plain[name].read_bytes()] == []
        return {name for name, path in objects.items() if path.stat().st_mtime_ns != before.get(name)}

    def calls(self, source: str) -> str:
        return self.run("nm", "--demangle", "--undefined-only", self.objects("build")[source])

    def slice(self, source: str) -> Path:
        return self.root / f"build/opgen-slices/{OPS}/{source}.cpp/op_plugin/OpApiInterface.h"


@pytest.fixture
def checkout(opgen, repo, tmp_path) -> Checkout:
    checkout = Checkout(shutil.copytree(repo / "tests/small_torch_npu", tmp_path / "torch npu"), opgen.path)
    checkout.run(opgen.path, "adopt", FORK, "--fast-rebuild")
    assert RAN in checkout.generate()
    return checkout


@pytest.mark.parametrize("tool", ["ninja", "make"])
def test_a_bare_build_compiles_what_an_edit_concerns_and_no_more(checkout, tool):
    checkout.tool = tool
    (checkout.root / "launcher.sh").write_text(LAUNCHER)
    (checkout.root / "link").symlink_to("build")
    checkout.configure("-DCMAKE_CXX_COMPILER_LAUNCHER=sh;../launcher.sh")
    assert len(checkout.build()) == 6
    assert "relative.cpp would miss the slice" in checkout.log
    assert "npu_scale" not in checkout.slice("edited").read_text()
    assert all("op_api::npu_shift(" in checkout.calls(source) for source in ("pastes", "exposes"))
    assert checkout.build() == set()

    checkout.add_op("npu_new(int x) -> int")
    assert checkout.build() == {"relative"}

    checkout.add_op("npu_scale.whole(int x) -> int")
    assert checkout.build() == {"scales", "exposes", "relative"}
    assert "op_api::npu_scale(long)" in checkout.calls("scales")

    checkout.edit(f"{OPS}/edited.cpp", "return 0", "return npu_shift(1)")
    assert checkout.build() == {"edited"}
    assert "op_api::npu_shift(" in checkout.calls("edited")

    (checkout.root / OPS / "new.h").write_text("inline int64_t helper() { return 0; }\n")
    checkout.edit(
        f"{OPS}/edited.cpp", "int64_t edited() { return", '#include "new.h"\nint64_t edited() { return helper() +'
    )
    assert checkout.build() == {"edited"}
    checkout.edit(f"{OPS}/new.h", "return 0", "return npu_scale(1.0)")
    assert checkout.build() == {"edited"}
    assert "op_api::npu_scale(double)" in checkout.calls("edited")


def test_a_compile_that_bypasses_the_build_step_still_gets_current_slices(checkout):
    checkout.tool = "make"
    assert "with make, adding or removing a source" in checkout.configure()
    checkout.build()
    checkout.edit(f"{OPS}/edited.cpp", "return 0", "return npu_shift(1)")
    assert checkout.build("torch_npu/fast") == {"edited"}
    assert "op_api::npu_shift(" in checkout.calls("edited")


def test_torchs_headers_outside_its_package_do_not_count_as_the_forks(checkout):
    headers = checkout.root / "env/include"
    headers.mkdir(parents=True)
    (headers / "mentions.h").write_text("struct Options { int npu_scale; };\n")
    checkout.edit(f"{OPS}/edited.cpp", "namespace", "#include <env/include/mentions.h>\nnamespace")
    for known, is_kept in [("", True), (f"{headers}/torch/csrc/api/include", False)]:
        checkout.configure(f"-DTORCH_INCLUDE_DIRS={known}")
        checkout.build()
        assert ("npu_scale" in checkout.slice("edited").read_text()) == is_kept


def test_added_sources_and_damaged_slices(checkout):
    assert "BUILD_WITHOUT_SHA" in checkout.configure("-DTORCH_VERSION=2.7.1+git1234567")
    checkout.build()

    start = '#include "op_plugin/utils/calls.h"\nnamespace op_api {\n'
    (checkout.root / OPS / "shifts.inc").write_text("int64_t included() { return npu_shift(1); }\n")
    (checkout.root / OPS / "added.cpp").write_text(start + "int64_t added() { return npu_shift(1); } }\n")
    (checkout.root / OPS / "computed.cpp").write_text(start + '#define FILE "shifts.inc"\n#include FILE\n}\n')
    checkout.configure()
    assert checkout.build() == {"added", "computed"}
    assert "computed.cpp has `#include FILE`" in checkout.log

    # As a killed run leaves them: no record, one slice not yet replaced, and one half written beside its place.
    checkout.edit(f"{OPS}/edited.cpp", "return 0", "return npu_shift(1)")
    (checkout.root / "build/opgen-slices/record.json").unlink()
    checkout.slice("edited").with_suffix(".tmp").write_text("namespace op_")
    assert checkout.build() == {"edited"}

    checkout.slice("scales").write_text(checkout.slice("added").read_text())
    checkout.slice("pastes").unlink()
    assert checkout.build() == {"scales", "pastes"}

    # A header appears earlier on the include path than the one that was found, and the source is compiled again.
    (checkout.root / FORK / "found.h").touch()
    checkout.edit(f"{OPS}/added.cpp", "int64_t", "#include <found.h>\nint64_t")
    checkout.build()
    (checkout.root / "found.h").write_text("int64_t found() { return npu_scale(1.0); }\n")
    for folder in ("build", "plain"):
        checkout.objects(folder)["added"].unlink()
    checkout.build()
    assert "op_api::npu_scale(" in checkout.calls("added")

    checkout.edit(STUBS, "};", "static int line() { return __LINE__; }\n};")
    checkout.edit("torch_npu/csrc/aten/registers.cpp", "npu_halve(1)", "line()")
    checkout.build()
    assert "which is no plain declaration" in checkout.log

    # This is how a failed `gencode.sh` stops the build.
    (checkout.root / FORK / "op_plugin/OpApiInterface.h").unlink()
    checkout.configure()
    log = checkout.run("ninja", "-C", "build", f"CMakeFiles/torch_npu.dir/{OPS}/scales.cpp.o", status=1)
    assert "OpApiInterface.h: No such file" in log


class Library:
    """The checkout with generated sources like torch_npu's, and a program that prints what they do."""

    def __init__(self, checkout: Checkout, ops: list[Op]):
        self.checkout = checkout
        small_registrations.add_to(checkout.root)
        small_registrations.write(checkout.root, ops)
        checkout.configure()
        self.build()

    def build(self) -> set[str]:
        """Holds the program against that of the plain build, and gives the sources that were compiled."""
        checkout = self.checkout
        before = {name: path.stat().st_mtime_ns for name, path in checkout.objects("build").items()}
        self.log = checkout.run(checkout.tool, "-C", "build")
        checkout.run("ninja", "-C", "plain")
        for variables in ({}, {"COMPATIBLE": "1"}):
            # The sort is stable, so it keeps the order of an op's overloads.
            quick, plain = (
                sorted(checkout.run(f"{folder}/program", **variables).splitlines(), key=lambda line: line.split(".")[0])
                for folder in ("build", "plain")
            )
            assert quick == plain != []
        return {name for name, path in checkout.objects("build").items() if path.stat().st_mtime_ns != before.get(name)}

    def change_to(self, ops: list[Op]) -> set[str]:
        small_registrations.write(self.checkout.root, ops)
        return self.build()


OLD_OPS = [Op("old"), Op("old", "out", has_formula=True), Op("other", is_random=True, is_optional=True, calls="old")]


@pytest.mark.parametrize("tool", ["ninja", "make"])
def test_a_new_op_compiles_no_large_source(checkout, tool):
    checkout.tool = tool
    library = Library(checkout, OLD_OPS)
    assert "compiled whole" not in library.log
    joint = {"recent_RegisterNPU"}
    backward = {"recent_Functions", "recent_VariableType_0", "recent_python_functions_0"}
    assert library.change_to([Op("fresh"), *OLD_OPS]) == joint
    assert library.change_to([Op("fresh", value=2, has_formula=True, calls="old"), *OLD_OPS]) == joint | backward
    assert library.change_to(OLD_OPS) == joint | backward

    # Only the first edit of a settled op compiles the source that had it.
    assert library.change_to([Op("old", value=3), *OLD_OPS[1:]]) == joint | {"OpInterface_0"}
    assert library.change_to([Op("old", value=4), *OLD_OPS[1:]]) == joint


def test_a_source_that_does_not_fit_is_compiled_whole(checkout):
    library = Library(checkout, OLD_OPS)
    many = [Op(f"fresh{number}") for number in range(70)]
    assert "RegisterNPU" in library.change_to(OLD_OPS + many)
    assert (checkout.root / "build/opgen-split/recent_RegisterNPU.cpp").read_text() == ""

    library.change_to([*OLD_OPS, Op("fresh")])
    checkout.edit(
        f"{small_registrations.ATEN}/RegisterNPU.cpp", "namespace at", 'int said = puts("said");\nnamespace at'
    )
    library.build()
    assert "RegisterNPU.cpp is compiled whole, since it has `int said" in library.log

    library.change_to([*OLD_OPS, Op("fresh"), Op("later")])
    (checkout.root / "build/opgen-split/settled.json").write_text("{")
    (checkout.root / "build/opgen-split/recent_RegisterNPU.cpp").write_text("damaged")
    library.build()


def test_any_edits_give_the_library_of_a_plain_build(checkout):
    generator = random.Random(int(os.environ.get("OPGEN_SEED", "0")))
    ops = list(OLD_OPS)
    library = Library(checkout, ops)
    for _ in range(16):
        # There are few names, so most steps edit or remove an op, or add it again.
        name, overload = generator.choice(["old", "other", "a", "b"]), generator.choice(["", "", "out"])
        ops = [op for op in ops if (op.name, op.overload) != (name, overload)]
        if generator.random() < 0.7:
            flags = [generator.random() < 0.4 for _ in range(3)]
            op = Op(name, overload, generator.randrange(3), generator.choice([None, "old", "a"]), *flags)
            ops.insert(generator.randrange(len(ops) + 1), op)
        library.change_to(ops)


def test_without_the_variable_a_build_has_nothing_of_the_hooks(checkout):
    def commands():
        checkout.run("cmake", "-B", "build", "-GNinja")
        return checkout.run("ninja", "-C", "build", "-t", "commands")

    checkout.configure()
    assert "opgen-slices" in json.loads((checkout.root / "build/compile_commands.json").read_text())[0]["command"]
    hooked = commands()
    assert RAN in checkout.generate(switch="")
    checkout.run(checkout.opgen, "adopt", FORK, "--undo-fast-rebuild")
    assert hooked == commands()


def test_the_second_stage_is_skipped_only_while_all_that_it_touched_is_unchanged(checkout):
    stubs, docs = checkout.root / STUBS, checkout.root / "torch_npu/_op_plugin_docs.py"
    text = stubs.read_text()

    def runs_once(**variables) -> bool:
        return RAN in checkout.generate(**variables) and RAN not in checkout.generate(**variables)

    checkout.edit(SPECS, "size: x", "size: '{2}'")
    checkout.edit(f"{FORK}/codegen/templates/_op_plugin_docs.py", "The docstrings", "New docstrings")
    assert RAN not in checkout.generate()
    assert "New docstrings" in docs.read_text()

    stubs.unlink()
    assert runs_once() and stubs.read_text() == text
    checkout.edit(STUBS, "npu_scale", "npu_scalf")
    assert runs_once() and stubs.read_text() == text

    checkout.edit(SPECS, "npu_scale", "npu_stretch")
    assert runs_once() and "npu_stretch" in stubs.read_text()
    (checkout.root / "torchnpugen/npu_listed.op").touch()
    assert runs_once() and "npu_listed" in stubs.read_text()
    checkout.edit("torchnpugen/stubs.py", "static int", "static long")
    assert runs_once() and "static long" in stubs.read_text()
    assert runs_once(STUB_TYPE="char") and "(char x)" in stubs.read_text()

    (checkout.root / "torchnpugen/fail").touch()
    assert all("told to fail" in checkout.generate(status=1) for _ in range(2))


def test_a_generator_that_writes_a_set_keeps_its_order(checkout, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    checkout.edit("torchnpugen/stubs.py", "sorted(names)", "names | {f'op{number}' for number in range(20)}")
    texts = set()
    for _ in range(2):
        (checkout.root / STUBS).unlink()
        checkout.generate()
        texts.add((checkout.root / STUBS).read_text())
    assert len(texts) == 1


def test_a_generator_gets_torch_only_if_it_uses_it_and_is_never_skipped_if_it_starts_a_process(checkout):
    (checkout.root / "torch.py").write_text('print("torch loads")\nanswer = 42\n')
    checkout.edit("torchnpugen/stubs.py", "import yaml\n", "import torch\nimport yaml\n")
    assert "torch loads" not in checkout.generate()
    checkout.edit("torchnpugen/stubs.py", "print(", "print(torch.answer, ")
    assert f"torch loads\n42 {RAN}" in checkout.generate()
    checkout.edit("torch.py", "42", "43")
    assert f"43 {RAN}" in checkout.generate()

    checkout.edit("torchnpugen/stubs.py", "print(", "os.system('true')\nprint(")
    assert all(RAN in checkout.generate() for _ in range(2))
