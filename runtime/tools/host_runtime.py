"""Compiles the libraries that stand in for CANN's, for this Python's torch, into FOLDER/lib.

Usage: host_runtime FOLDER OBJECTS PURPOSE COMPILER...

PURPOSE is `running`, or `tracing` for the empty kernels in FOLDER/dry as well.
OBJECTS keeps what was compiled, since little of it changes when a fork of torch_npu is linked again.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..project.build import find_torch
from ..project.build.dependencies import Survey, compiler_of, digest_of, record_of, recording, run_compiler, search_path

SOURCES = Path(__file__).resolve().parents[1] / "emulator/libraries"
# torch_npu and torchair link or open these too. What they look up in them they find in their dependency, libascendcl.
EMPTY_LIBRARIES = ["hccl", "acl_op_compiler", "ge_runner", "graph", "acl_tdt_channel", "fmk_parser"]


def run(*command: str, runner: Callable[..., subprocess.CompletedProcess[str]] = subprocess.run) -> str:
    try:
        done = runner(list(command), capture_output=True, encoding="utf-8", errors="replace")
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error}")
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)}\n{done.stdout}{done.stderr}")
    return done.stdout


def needed(pattern: str, torch_npu: Path) -> list[str]:
    """The functions that the wheel needs in order to load, and whose symbols match."""
    libraries = [path for glob in ("lib/*.so", "_C*.so", "dynamo/torchair/core/*.so") for path in torch_npu.glob(glob)]
    symbols = run("nm", "--dynamic", "--undefined-only", *map(str, libraries))
    return sorted(set(re.findall(rf" U ((?:{pattern})\w+)", symbols)))


def refusals(torch_npu: Path) -> str:
    """C++ for each of CANN's C functions. Each is weak, and fails by name."""
    return '#include "acl/runtime.h"\nusing namespace opgen_host;\n' + "".join(
        f'EXPORT __attribute__((weak)) Status {name}() {{ return unsupported("{name}"); }}\n'
        for name in needed("acl|rt[A-Z]|Msprof|Hccl", torch_npu)
    )


def graph_refusals(torch_npu: Path) -> str:
    """C++ for each of GE's functions, which throws."""
    return 'extern "C" void opgenRefuseGraph(const char*);\n' + "".join(
        f'extern "C" void {name}() {{ opgenRefuseGraph("{name}"); }}\n' for name in needed("_ZNK?2ge", torch_npu)
    )


def kernel_names(torch_npu: Path) -> str:
    """C++ for an empty kernel by each aclnn name that the wheel may look for."""
    found = set(re.findall(rb"(aclnn[A-Za-z0-9_]+)\0", (torch_npu / "lib/libtorch_npu.so").read_bytes()))
    names = {name.decode().replace("GetWorkspaceSize", "") for name in found}
    names.discard("aclnnNpuFormatCastCalculateSizeAndFormat")  # dry/formats.cpp has it.
    kernels = "".join(f"KERNEL({name})\n" for name in sorted(names))
    return f"{including('dry/kernels.cpp')}namespace opgen_host::dry {{\n{kernels}}}\n"


def including(*patterns: str) -> str:
    """C++ that joins sources into one unit, in which the standard headers are read once."""
    paths = sorted(path for pattern in patterns for path in SOURCES.glob(pattern))
    return "".join(f'#include "{path.relative_to(SOURCES)}"\n' for path in paths)


def operator_headers(folders: list[str]) -> str:
    """C++ that declares each of ATen's functions that the kernels name. All of them would take seconds more."""
    words = {word for path in SOURCES.glob("opapi/*") for word in re.findall(r"\w+", path.read_text("utf-8"))}
    known = {path.stem for folder in folders for path in Path(folder, "ATen/ops").glob("*.h")}
    return "#define AT_PER_OPERATOR_HEADERS\n" + "".join(
        f"#include <ATen/ops/{name}.h>\n" for name in sorted(words & known)
    )


def torch_libraries() -> list[str]:
    """The flags for linking against ATen."""
    folder = find_torch.folder_of("torch")
    libraries = [folder / "lib"]
    if root := find_torch.conda_root(folder):
        # conda keeps torch's dependencies here, and its libraries find them only when loaded from here too.
        libraries.insert(0, root / "lib")
    search = [flag for path in libraries for flag in (f"-L{path}", "-Xlinker", f"-rpath={path}")]
    return [*search, "-ltorch_cpu", "-lc10"]


def build(compiler: list[str], objects: Path, is_for_tracing: bool) -> dict[str, str]:
    """Returns the record of each object, with its digest."""
    torch_npu, found = find_torch.folder_of("torch_npu"), find_torch.variables()
    common = [*compiler, f"-std=c++{found['TORCH_CXX_STANDARD'][0]}", *found["TORCH_COMPILE_OPTIONS"]]
    common += ["-O0", "-fPIC", "-fvisibility=hidden", "-pthread", f"-I{SOURCES}"]
    records = {}

    def compiled(name: str, text: str, *flags: str) -> str:
        source, made, depfile = (objects / f"{name}_unit.{suffix}" for suffix in ("cpp", "o", "d"))
        command, record = (
            [*common, *flags, "-MD", "-MF", str(depfile), "-c", str(source), "-o", str(made)],
            record_of(depfile),
        )
        source.write_text(f"// {digest_of(command)}\n{text}", "utf-8")
        if not (digest := made.exists() and Survey().current(record)):
            run(*command, runner=run_compiler)
        records[str(record)] = digest or Survey().current(record) or ""
        return str(made)

    def link(name: str, *inputs: str, folder: str = "lib") -> None:
        linking = [f"-Wl,-soname,lib{name}.so", "-Wl,-rpath,$ORIGIN", "-Wl,--no-as-needed", "-Llib"]
        run(*common, "-shared", "-o", f"{folder}/lib{name}.so", *linking, *inputs)

    def link_for_tracing() -> None:
        dry = compiled("dry", including("dry/formats.cpp", "dry/handles.cpp", "dry/operators.cpp", "dry/record.cpp"))
        link("opapi", dry, compiled("names", kernel_names(torch_npu)), "-ldl", folder="dry")
        # It has an ABI of its own.
        platform = compiled("platform", including("packages/platform.cpp"))
        services = compiled("services", including("packages/launches.cpp", "packages/services.cpp"))
        link("opgen_packages", platform, services, "dry/libopapi.so", "-lascendcl", folder="dry")
        Path("vendor/op_api/lib").mkdir(parents=True)
        Path("vendor/op_api/lib/libcust_opapi.so").symlink_to("../../../dry/libopapi.so")
        # Its calls have to be jumps. And it is loaded before torch, so it must not bring the system's C++ library.
        lookup = compiled("lookup", including("lookup.cpp"), "-O2", "-fno-exceptions")
        link("opgen_lookup", lookup, "-Wl,--as-needed", "-ldl")

    # torch_npu checks that a CANN installation has the last three.
    for folder in ("lib", "dry", "runtime", "compiler", "opp"):
        Path(folder).mkdir(exist_ok=True)
    headers = [f"-isystem{folder}" for folder in found["TORCH_INCLUDE_DIRS"]]
    folders = search_path([*headers, *common])
    with ThreadPoolExecutor() as pool:
        kernels = pool.submit(compiled, "opapi", operator_headers(folders) + including("opapi/*.cpp"), *headers)
        print("  compiling devices, memory and streams", file=sys.stderr)
        link("ascendcl", compiled("acl", including("acl/*.cpp")), compiled("refusals", refusals(torch_npu)), "-ldl")
        link("nnopbase", compiled("nnopbase", including("nnopbase/*.cpp")), "-lascendcl")
        for name in EMPTY_LIBRARIES:
            link(name, "-lascendcl")
        # Only torchair links this one, and after libascendcl, so that the few real functions there come first.
        link("ascend_protobuf", compiled("graphs", graph_refusals(torch_npu), "-fvisibility=default"), "-lascendcl")
        if is_for_tracing:
            link_for_tracing()
        print("  compiling kernels", file=sys.stderr)
        link("opapi", kernels.result(), "-lnnopbase", "-lascendcl", *torch_libraries())
    return records


def main(folder: str, objects: str, purpose: str, *words: str) -> None:
    kept, compiler = Path(objects).absolute(), list(words)
    kept.mkdir(parents=True, exist_ok=True)
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    # A package may be compiling beside this. Its steps wait on each other, so it needs a core more.
    os.nice(5)
    records: dict[str, str] = {}
    with recording(Path("runtime.inputs"), Path("lib/libopapi.so"), [compiler_of(compiler)], compiler, records) as read:
        records.update(build(compiler, kept, purpose == "tracing"))
        read.append(str(find_torch.folder_of("torch") / "version.py"))


if __name__ == "__main__":
    main(*sys.argv[1:])
