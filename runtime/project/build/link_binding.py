"""Links a package's binding. A function that is not in this build becomes one that raises: on the host that may be one
of CANN's, and anywhere the launcher of a kernel whose op is left out or has another body.

Usage: link_binding.py COMMAND...

The command links with `-o`. A kernel's library that it names is left out if it was not built.
"""

from __future__ import annotations

import re
import subprocess
import sys
from pathlib import Path

# Starts the text that stands in for what only a device can run.
REFUSED = "opgen: not on the host: "
PRELUDE = """\
#include <dlfcn.h>

#include <stdexcept>
#include <string>

[[noreturn]] static void lack(const char* name)
{
    if (void* const give_up = dlsym(RTLD_DEFAULT, "opgenTraceGiveUp")) {
        reinterpret_cast<void (*)(const char*)>(give_up)(name);
    }
    throw std::runtime_error(std::string("this build has no ") + name + kLeftOut);
}
"""
# The loader asks an ifunc for its address. A library that is loaded by then may have the function, as Python does.
STUB = """
static void lack{index}() {{ lack(R"name({name})name"); }}
extern "C" [[gnu::visibility("hidden")]] void* find{index}()
{{
    return dlsym(RTLD_DEFAULT, "{symbol}") ?: (void*)lack{index};
}}
[[gnu::visibility("hidden"), gnu::ifunc("find{index}")]] void stub{index}() __asm__("{symbol}");
"""


def link(command: list[str]) -> None:
    if subprocess.run(command, check=False).returncode != 0:
        sys.exit(1)


def output(*command: str) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def is_unbuilt(word: str) -> bool:
    return Path(word).match("libkernel_*.so") and not Path(word).read_bytes().startswith(b"\x7fELF")


def refusals(words: tuple[str, ...]) -> str:
    """C++ for why the host cannot run some kernels."""
    texts = {Path(word).name: Path(word).read_text("utf-8") for word in words if is_unbuilt(word)}
    reasons = "".join(
        f"\n{text.strip()}, so {name} is left out" for name, text in texts.items() if text.startswith(REFUSED)
    )
    return f'static const char kLeftOut[] = R"reasons({reasons})reasons";\n'


def main(*words: str) -> None:
    command = [word for word in words if not is_unbuilt(word)]
    library = command[command.index("-o") + 1]
    link(command)
    libraries = [word for word in command if word.endswith(".so")]
    defined = set(output("nm", "--dynamic", "--defined-only", *libraries).split())
    # A symbol with a version belongs to the system's libraries, and a weak one may stay undefined.
    strong = re.findall(r" U (\w+)$", output("nm", "--dynamic", library), re.M)
    called = set(re.findall(r"JUMP_SLOT +(\w+)", output("objdump", "--dynamic-reloc", library))) - defined
    lacking = [symbol for symbol in strong if symbol in called]
    names = output("c++filt", *lacking).splitlines() if lacking else []
    stubs = [
        STUB.format(index=index, symbol=symbol, name=name.partition("(")[0])
        for index, (symbol, name) in enumerate(zip(lacking, names))
    ]
    source = Path(f"{library}.stubs.cpp")
    source.write_text(refusals(words) + PRELUDE + "".join(stubs), "utf-8")
    # An ifunc may be asked before the table of calls is filled.
    link([*command, "-std=c++17", "-fPIC", "-fno-plt", str(source), "-ldl"])


if __name__ == "__main__":
    main(*sys.argv[1:])
