"""Links a package's binding for the host. A function that only a device has becomes one that raises.

Usage: link_binding COMMAND...

The command links with `-o`. A kernel's library that it names is left out if it was not built.
"""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path

from .attempt import is_reason
from .trace.linking import output, symbols

PRELUDE = """\
#include <dlfcn.h>

#include <stdexcept>
#include <string>

[[noreturn]] static void lack(const char* name)
{
    if (void* const give_up = dlsym(RTLD_DEFAULT, "opgenTraceGiveUp")) reinterpret_cast<void (*)(const char*)>(give_up)(name);
    throw std::runtime_error(std::string("the host has no ") + name);
}
"""
# The loader asks an ifunc for its address. The host runtime has many of CANN's functions, and Python its own.
STUB = """
static void lack{index}() {{ lack(R"name({name})name"); }}
extern "C" [[gnu::visibility("hidden")]] void* find{index}() {{ return dlsym(RTLD_DEFAULT, "{symbol}") ?: (void*)lack{index}; }}
[[gnu::visibility("hidden"), gnu::ifunc("find{index}")]] void stub{index}() __asm__("{symbol}");
"""


def link(command: list[str]) -> None:
    if subprocess.run(command, check=False).returncode != 0:
        sys.exit(1)


def main(*words: str) -> None:
    command = [word for word in words if not is_reason(word)]
    library = command[command.index("-o") + 1]
    link(command)
    linked = [word for word in command if word.endswith(".so") and word != library]
    defined = set(output("nm", "--dynamic", "--defined-only", *linked).split())
    called = set(re.findall(r"JUMP_SLOT +(\w+)", output("objdump", "--dynamic-reloc", library))) - defined
    lacking = [(symbol, name) for kind, symbol, name in symbols(library) if kind == "U" and symbol in called]
    stubs = [
        STUB.format(index=index, symbol=symbol, name=name.partition("(")[0])
        for index, (symbol, name) in enumerate(lacking)
    ]
    source = Path(f"{library}.stubs.cpp")
    source.write_text(PRELUDE + "".join(stubs), "utf-8")
    # An ifunc may be asked before the table of calls is filled.
    link([*command, "-std=c++17", "-fPIC", "-fno-plt", str(source), "-ldl"])


if __name__ == "__main__":
    main(*sys.argv[1:])
