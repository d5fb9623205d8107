"""How to compile and link a checkout's files against the installed torch and torch-npu."""

from __future__ import annotations

import ctypes
import os
import re
import shlex
from itertools import permutations
from pathlib import Path

from ...project.build import find_torch
from .compiler import run
from .objects import dynamic_symbols

# What the linker or a static part of the C and C++ libraries provides.
BUILT_IN = re.compile(r"_[^Z]|_ZNK?St|_ZSt|(atexit|[fl]?stat(64)?)$")
# torch_npu renamed this chip, and a checkout may be from before that or after.
CHIP_NAMES = ("Ascend910_95", "Ascend950")


def chip_aliases(includes: list[str]) -> list[str]:
    """Macros that turn the name that the installed torch_npu lacks into the one that it has."""
    headers = (Path(folder, "torch_npu/csrc/core/npu/NpuVariables.h") for folder in includes)
    words = {word for header in headers if header.is_file() for word in re.findall(r"\w+", header.read_text("latin-1"))}
    return [f"{name}={other}" for name, other in permutations(CHIP_NAMES) if name not in words and other in words]


class Toolchain:
    def __init__(self, compiler: list[str], includes: list[Path], defines: list[str], for_host: bool):
        found = find_torch.variables()
        self.compiler, self.torch_includes = compiler, found["TORCH_INCLUDE_DIRS"]
        self.libraries = [Path(path) for path in found["TORCH_LIBRARIES"]]
        self.command = [*compiler, f"-std=c++{found['TORCH_CXX_STANDARD'][0]}", "-fPIC", "-fvisibility=hidden", "-w"]
        # With a section each, a function that no op reaches needs nothing.
        self.command += ["-ffunction-sections", "-fdata-sections", *(["-O0", "-DOPGEN_HOST"] if for_host else ["-O2"])]
        self.command += [f"-D{define}" for define in [*defines, *chip_aliases(self.torch_includes)]]
        self.command += [f"-I{folder}" for folder in includes]
        self.command += [f"-isystem{folder}" for folder in self.torch_includes] + found["TORCH_COMPILE_OPTIONS"]
        self.command += shlex.split(os.getenv("CXXFLAGS", ""))
        # torch_npu cannot be loaded without CANN. Through torch, the C and C++ libraries are searched too.
        self._npu_symbols, self._torch = dynamic_symbols(self.libraries[0]), ctypes.CDLL(str(self.libraries[1]))

    def is_installed(self, symbol: str) -> bool:
        return symbol in self._npu_symbols or bool(BUILT_IN.match(symbol)) or hasattr(self._torch, symbol)

    def link(self, library: Path, objects: list[str], exported: list[str], unavailable: dict[str, str]) -> None:
        """Each symbol of `unavailable` becomes a function that raises, with the reason that is given."""
        stubs, exports = library.with_name("unavailable.cpp"), library.with_name("exports.map")
        lines = ['extern "C" void opgen_unavailable(const char*);']
        for number, (symbol, reason) in enumerate(unavailable.items()):
            literal = "".join(f"\\{byte:03o}" for byte in reason.encode(errors="replace"))
            lines.append(f'void stub_{number}() __asm__("{symbol}");')
            lines.append(f'void stub_{number}() {{ opgen_unavailable("{literal}"); }}')
        stubs.write_text("\n".join(lines) + "\n")
        exports.write_text(f"{{ global: {'; '.join(exported)}; local: *; }};\n")
        # opgen's definitions come first, and replace those of op_api_common.cpp if that is needed for another.
        options = ["--gc-sections", "--allow-multiple-definition", f"--version-script={exports}"]
        flags = [flag for option in options for flag in ("-Xlinker", option)]
        run(*self.compiler, "-shared", "-fPIC", *flags, *objects, stubs, *self.libraries, "-ldl", "-o", library)
