"""Gives a library that was built against CANN what it needs in order to load without CANN.

Lazy binding would not do: Python asks for every symbol at once, and so does a hardened build. So before a library
loads, another is compiled that defines what it would miss.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, Iterator

CANN_LIBRARY = re.compile(
    r"lib(acl\w*|ascend\w*|\w*opapi\w*|nnopbase|runtime\w*|register|platform|tiling_api|\w*graph(_base)?|ge_\w+|hccl\w*"
    r"|hcomm|c_sec|mmpa|error_manager|profapi|msprofiler|unified_dlog|[as]log|metadef|(opp|rt2)_registry|atb|asdops)"
    r"\.so[.\d]*"
)
MENTION = re.compile(r"c10|torch|acl|ascend|opapi")
KERNEL = re.compile(r"(aclnn|aclrtlaunch_)\w+")
# A function whose address is taken is bound as a variable is, so only its name can show what it is.
FUNCTION = re.compile(r"(acl|rt[A-Z]|Hccl)\w+|.*\)( const)?")

PRELUDE = """
extern "C" void* opgenTraceKernel(const char*);
extern "C" void opgenTraceLaunch(const char*, const void*, unsigned long);
extern "C" void opgenTraceGiveUp(const char*);
"""
LAUNCHER = """extern "C" int {symbol}() {{ opgenTraceLaunch("{symbol}", nullptr, 0); return 0; }}\n"""
# The loader asks an ifunc for its address. A function that is no aclnn kernel ends the call that reaches it.
STUB = """
static void lack{index}() {{ opgenTraceGiveUp(R"name({name})name"); }}
extern "C" void* find{index}() {{ return opgenTraceKernel("{symbol}") ?: (void*)lack{index}; }}
void stub{index}() __asm__("{symbol}") __attribute__((ifunc("find{index}")));
"""


def output(*command: str) -> str:
    """What a tool prints. It prints nothing about a file that is no library, and the loader then says what is wrong."""
    environment = {**os.environ, "LC_ALL": "C"}
    return subprocess.run(command, capture_output=True, env=environment, check=False).stdout.decode(errors="replace")


def loaded(library: str) -> ctypes.CDLL | None:
    with contextlib.suppress(OSError):
        return ctypes.CDLL(library, os.RTLD_NOLOAD)
    return None


def symbols(file: str) -> list[tuple[str, str, str]]:
    """The kind, the symbol and the readable name of each. One with a version belongs to the system's libraries."""
    raw, readable = (
        re.findall(r"^[\da-f ]+ (\S) (.+)$", output("nm", "--dynamic", "--no-sort", *flags, file), re.M)
        for flags in ([], ["--demangle"])
    )
    return [
        (kind, symbol, name) for (kind, symbol), (_, name) in zip(raw, readable) if kind != "U" or "@" not in symbol
    ]


def unbound(files: list[str], libraries: list[ctypes.CDLL], earlier: list[Path]) -> dict[str, str]:
    """The readable name of each kernel that `files` name, and of each function that they call and nothing defines."""
    listed = [entry for file in files for entry in symbols(file)]
    defined = {symbol.partition("@")[0] for kind, symbol, _ in listed if kind not in "Uvw"}
    missing = {
        symbol: name
        for kind, symbol, name in listed
        if kind == "U" and symbol not in defined and not any(hasattr(library, symbol) for library in libraries)
    }
    # A build may leave a library unnamed, and count on its being in the process.
    for unnamed in ("libtorch_python.so", "libtorch_npu.so", *map(str, earlier)):
        library = loaded(unnamed)
        if found := {symbol for symbol in missing if library and hasattr(library, symbol)}:
            ctypes.CDLL(unnamed, os.RTLD_NOLOAD | os.RTLD_GLOBAL)
            missing = {symbol: name for symbol, name in missing.items() if symbol not in found}
    called = set(re.findall(r"JUMP_SLOT +(\w+)", output("objdump", "--dynamic-reloc", *files))) if missing else set()
    functions = {symbol: name for symbol, name in missing.items() if symbol in called or FUNCTION.fullmatch(name)}
    kernels = {symbol: name for kind, symbol, name in listed if kind in "UTw" and KERNEL.fullmatch(symbol)}
    return {symbol: name.partition("(")[0] for symbol, name in {**functions, **kernels}.items()}


class Linker:
    def __init__(self, dry_kernels: str, compiler: list[str]) -> None:
        """`lookup.cpp` has to have been preloaded."""
        self.compiler, self.process = compiler, ctypes.CDLL(None)
        stand_ins = str(Path(dry_kernels).with_name("libopgen_packages.so"))
        ctypes.CDLL(stand_ins, os.RTLD_GLOBAL)
        self.process.opgenTraceRedirect(os.fsencode(stand_ins))
        self.is_watching = False
        # The libraries that the package has loaded.
        self.files: list[Path] = []
        sys.addaudithook(self.hear)

    @contextlib.contextmanager
    def watching(self, is_on: bool = True) -> Iterator[None]:
        """Prepares for each library that Python is about to load, whoever asks for it."""
        was_on, self.is_watching = self.is_watching, is_on
        try:
            yield
        finally:
            self.is_watching = was_on

    def hear(self, event: str, details: tuple[Any, ...]) -> None:
        file = details[0] if event == "ctypes.dlopen" else details[1] if event == "import" else None
        if self.is_watching and file and os.path.isfile(file):
            with self.watching(False):
                self.prepare(path := os.path.abspath(os.fsdecode(file)))
                self.files.append(Path(path))

    def prepare(self, file: str) -> None:
        needed = dict(re.findall(r"^\t(\S+) => (.+?)(?: \(0x\w+\))?$", output("ldd", file), re.M))
        # Most of what a package imports has nothing to do with it, and may be large.
        if loaded(file) or not MENTION.search(output("nm", "--dynamic", "--undefined-only", file) + " ".join(needed)):
            return
        files, libraries = [file], [self.process]
        for name, path in needed.items():
            is_absent = path == "not found"
            # A real CANN's libraries, and the kernels that a package ships, would need a device.
            is_real = "opapi" in name or Path(path).with_name("libascendcl.so").exists()
            if library := loaded(name):
                libraries.append(library)
            elif CANN_LIBRARY.fullmatch(name) and (is_absent or is_real):
                self.load("", f"-Wl,-soname,{name}")
            elif not is_absent:
                files.append(path)
        if names := unbound(files, libraries, self.files):
            stubs = [
                (LAUNCHER if symbol.startswith("aclrtlaunch_") else STUB).format(index=index, symbol=symbol, name=name)
                for index, (symbol, name) in enumerate(names.items())
            ]
            self.load(PRELUDE + "".join(stubs), "-Wl,-Bsymbolic")

    def load(self, source: str, flag: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            library = os.path.join(folder, "stand_ins.so")
            command = [*self.compiler, "-shared", "-fPIC", "-nostdlib", flag, "-o", library, "-x", "c++", "-"]
            subprocess.run(command, input=source.encode(), check=True)
            ctypes.CDLL(library, os.RTLD_GLOBAL)
