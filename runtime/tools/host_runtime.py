"""Compiles the libraries that stand in for CANN's, for this Python's torch, into FOLDER/lib.

Usage: host_runtime FOLDER COMPILER...
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ..project.build import find_torch
from ..project.build.dependencies import compiler_of, listed_in, recording

SOURCES = Path(__file__).resolve().parents[1] / "emulator/libraries"
# torch_npu links or opens these too. What it looks up in them it finds in their dependency, libascendcl.
EMPTY_LIBRARIES = ["hccl", "acl_op_compiler", "ge_runner", "graph", "acl_tdt_channel"]


def run(*command: str) -> str:
    try:
        done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error}")
    if done.returncode != 0:
        sys.exit(f"{' '.join(command)}\n{done.stdout}{done.stderr}")
    return done.stdout


def refusals(torch_npu: Path) -> str:
    """C++ for every CANN function that the wheel needs in order to load. Each is weak, and fails by name."""
    libraries = [*torch_npu.glob("lib/*.so"), *torch_npu.glob("_C*.so")]
    symbols = run("nm", "--dynamic", "--undefined-only", *map(str, libraries))
    names = sorted(set(re.findall(r" U ((?:acl|rt[A-Z]|Msprof|Hccl)\w+)", symbols)))
    return '#include "acl/runtime.h"\nusing namespace opgen_host;\n' + "".join(
        f'EXPORT __attribute__((weak)) Status {name}() {{ return unsupported("{name}"); }}\n' for name in names
    )


def kernel_names(torch_npu: Path) -> str:
    """C++ that names each aclnn kernel which the wheel may look for."""
    found = set(re.findall(rb"(aclnn[A-Za-z0-9_]+)\0", (torch_npu / "lib/libtorch_npu.so").read_bytes()))
    names = {name.decode().replace("GetWorkspaceSize", "") for name in found}
    names.discard("aclnnNpuFormatCastCalculateSizeAndFormat")  # dry/formats.cpp has it.
    return "".join(f"KERNEL({name})\n" for name in sorted(names))


def torch_libraries() -> list[str]:
    """The flags for linking against ATen."""
    folder = find_torch.folder_of("torch")
    libraries = [folder / "lib"]
    if root := find_torch.conda_root(folder):
        # conda keeps torch's dependencies here, and its libraries find them only when loaded from here too.
        libraries.insert(0, root / "lib")
    search = [flag for path in libraries for flag in (f"-L{path}", "-Xlinker", f"-rpath={path}")]
    return [*search, "-ltorch_cpu", "-lc10"]


def build(compiler: list[str]) -> None:
    torch_npu, found = find_torch.folder_of("torch_npu"), find_torch.variables()
    common = [*compiler, f"-std=c++{found['TORCH_CXX_STANDARD'][0]}", *found["TORCH_COMPILE_OPTIONS"]]
    common += ["-O0", "-fPIC", "-fvisibility=hidden", "-pthread", "-I.", f"-I{SOURCES}"]

    def compiled(source: Path, *flags: str) -> str:
        made = f"{source.parent.name}_{source.stem}.o"
        run(*common, *flags, "-MD", "-c", str(source), "-o", made)
        return made

    def objects_of(folder: str) -> list[str]:
        return [compiled(source) for source in sorted(SOURCES.glob(f"{folder}/*.cpp"))]

    def link(name: str, *inputs: str, folder: str = "lib") -> None:
        linking = [f"-Wl,-soname,lib{name}.so", "-Wl,-rpath,$ORIGIN", "-Wl,--no-as-needed", "-Llib"]
        run(*common, "-shared", "-o", f"{folder}/lib{name}.so", *linking, *inputs)

    # torch_npu checks that a CANN installation has the last three.
    for folder in ("lib", "dry", "runtime", "compiler", "opp"):
        Path(folder).mkdir(exist_ok=True)
    Path("refusals.cpp").write_text(refusals(torch_npu), "utf-8")
    headers = [f"-isystem{folder}" for folder in found["TORCH_INCLUDE_DIRS"]]
    with ThreadPoolExecutor() as pool:
        kernels = pool.submit(compiled, SOURCES / "opapi/opapi.cpp", *headers)
        print("  compiling devices, memory and streams", file=sys.stderr)
        link("ascendcl", *objects_of("acl"), compiled(Path("refusals.cpp")), "-ldl")
        link("nnopbase", *objects_of("nnopbase"), "-lascendcl")
        for name in EMPTY_LIBRARIES:
            link(name, "-lascendcl")
        Path("names.inc").write_text(kernel_names(torch_npu), "utf-8")
        link("opapi", *objects_of("dry"), "-ldl", folder="dry")
        link("opgen_packages", *objects_of("packages"), "dry/libopapi.so", "-lascendcl", folder="dry")
        Path("vendor/op_api/lib").mkdir(parents=True)
        Path("vendor/op_api/lib/libcust_opapi.so").symlink_to("../../../dry/libopapi.so")
        # Its calls have to be jumps. And it is loaded before torch, so it must not bring the system's C++ library.
        link("opgen_lookup", compiled(SOURCES / "lookup.cpp", "-O2", "-fno-exceptions"), "-Wl,--as-needed", "-ldl")
        print("  compiling kernels", file=sys.stderr)
        link("opapi", kernels.result(), "-lnnopbase", "-lascendcl", *torch_libraries())
    for made in Path().glob("*.o"):
        made.unlink()


def main(folder: str, *words: str) -> None:
    os.makedirs(folder, exist_ok=True)
    os.chdir(folder)
    # A package may be compiling beside this. Its steps wait on each other, so it needs a core more.
    os.nice(5)
    compiler = list(words)
    with recording(Path("runtime.inputs"), Path("lib/libopapi.so"), [compiler_of(compiler)], compiler) as inputs:
        build(compiler)
        # The files that were written here have relative paths, and the folder is about to be renamed.
        inputs += [path for depfile in Path().glob("*.d") for path in listed_in(depfile) if Path(path).is_absolute()]
        inputs.append(str(find_torch.folder_of("torch") / "version.py"))


if __name__ == "__main__":
    main(*sys.argv[1:])
