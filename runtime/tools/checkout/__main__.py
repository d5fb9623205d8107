"""Builds some ops of a checkout into a Python package, from the fork's files where they are.

Usage: checkout CHECKOUT FOLDER forward|backward SOC COMPILER...

FOLDER is called `host` or `device`, for what is built in it. Beside it lies `generated`, whose `plan.json` says what
there is and what is wanted. The package goes into FOLDER/site.
The last line of standard output is JSON: each op that was asked for and not built, with the reason.
"""

from __future__ import annotations

import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from ...project.build import find_torch
from ...project.build.dependencies import digest_of, forget_compiler
from .compiler import Compiler, Refused, run, say
from .resolver import Resolver, Sources
from .toolchain import Toolchain

RUNTIME = Path(__file__).resolve().parents[2]
GENERATED = Path(sys.argv[2]).resolve().with_name("generated")
PLAN = json.loads((GENERATED / "plan.json").read_text("utf-8"))
OPS: dict[str, Any] = PLAN["ops"]
OPTION_READER = "opgen_read_options_with"


def sources_of(checkout: Path) -> Sources:
    definitions: dict[str, list[str]] = {}
    for root, files in ((GENERATED, PLAN["units"]), (checkout, PLAN["hand_written"])):
        for path, names in files:
            for name in names:
                definitions.setdefault(name, []).append(str(root / path))
    return Sources(
        definitions,
        hand_written=[str(checkout / path) for path, _ in PLAN["hand_written"]],
        units={str(GENERATED / path) for path in [*PLAN["runtime"], *(path for path, _ in PLAN["units"])]},
        dispatches={name: op["entry"] for op in OPS.values() for name in op["dispatched_by"]},
    )


def obstacle(resolver: Resolver, op: Any) -> str | None:
    """A fallback that cannot be built does not count. It raises if it is ever taken."""
    missing = resolver.reach([op["entry"]], with_fallbacks=op["is_acl_op"]).missing
    return next((resolver.why_missing(symbol) for symbol in sorted(missing) if resolver.is_required(symbol)), None)


def with_formula_ops(names: list[str]) -> list[str]:
    called = {called for name in names for called in OPS[name]["formulas_call"]} - set(names)
    return with_formula_ops(names + sorted(called)) if called else names


def reached_ops(resolver: Resolver, names: list[str]) -> list[str]:
    """These ops, and those that they call through the dispatcher."""
    symbols = resolver.reach([OPS[name]["entry"] for name in names]).symbols
    return [name for name, op in OPS.items() if op["entry"] in symbols]


def compile_ops(resolver: Resolver, names: list[str], with_backward: bool) -> list[str]:
    """Returns all the ops that `names` need."""
    while True:
        names = with_formula_ops(names) if with_backward else names
        resolver.resolve([OPS[name]["entry"] for name in names])
        reached = reached_ops(resolver, names)
        if len(reached) == len(names):
            return reached
        names = reached


def compile_backward(resolver: Resolver, names: list[str]) -> tuple[list[str], list[str], dict[str, str]]:
    """The objects of the ops' derivatives, the symbols that those need, and why an op's is not among them."""
    paths = {name: str(GENERATED / OPS[name]["backward"]) for name in names if OPS[name]["backward"]}
    resolver.add(list(paths.values()))
    made = [resolver.compiler.objects[path] for path in paths.values() if path in resolver.compiler.objects]
    roots = [symbol for derivative in made for symbol in derivative.references[""]]
    resolver.resolve(roots)
    failures = resolver.compiler.failures
    broken = {name: failures[path] for name, path in paths.items() if path in failures}
    return [derivative.path for derivative in made], roots, broken


def build_kernels(toolchain: Toolchain, folder: Path, site: Path, for_host: bool, soc: str) -> str | None:
    """Ascend C kernels and operators have a CMake project. Returns why it failed."""
    say("  building the Ascend C kernels")
    settings = {"OPGEN_HOST": int(for_host), "OPGEN_SOC": soc, "TORCH_INCLUDE_DIRS": ";".join(toolchain.torch_includes)}
    settings.update({"Python_EXECUTABLE": sys.executable, "OPGEN_RUNTIME": str(RUNTIME)})
    forget_compiler(folder)
    try:
        run("cmake", "-S", GENERATED, "-B", folder, *(f"-D{name}={value}" for name, value in settings.items()))
        run("cmake", "--build", folder, "--parallel", str(len(os.sched_getaffinity(0))))
        run("cmake", "--install", folder, "--prefix", site)
    except Refused as refusal:
        say(str(refusal))
        return f"the Ascend C kernels do not build: {refusal.first_error()}"
    return None


def link(toolchain: Toolchain, resolver: Resolver, library: Path, first: list[str], roots: list[str]) -> None:
    """Does nothing if `library` was linked from the same."""
    reach = resolver.reach(roots)
    objects = list(dict.fromkeys([*first, *sorted(reach.objects)]))
    exported = [OPTION_READER, *(op["entry"] for op in OPS.values() if op["entry"] in roots)]
    unavailable = {symbol: resolver.why_missing(symbol) for symbol in sorted(reach.missing)}
    by_path = {made.path: made for made in resolver.compiler.objects.values()}
    linked = [by_path[path] for path in objects]
    # The linker keeps a function that no op reaches if torch_npu exports one like it, and so needs what it calls.
    for symbol in sorted(resolver.loose_symbols(linked)):
        unavailable.setdefault(symbol, f"{resolver.name(symbol)} was not built")
    digest, record = digest_of([made.digest for made in linked], exported, unavailable), library.with_suffix(".key")
    if not (library.is_file() and record.is_file() and record.read_text() == digest):
        say("  linking")
        record.unlink(missing_ok=True)
        toolchain.link(library, objects, exported, unavailable)
        record.write_text(digest)


def version_macros() -> list[str]:
    """For `prelude.h`, which makes op-plugin's CURRENT_VERSION of them."""
    installed = "V" + find_torch.minor_release().replace(".", "R")
    unlisted = [] if installed in PLAN["listed_versions"] else [f"OPGEN_UNLISTED_VERSION={installed}"]
    return [f"OPGEN_SPECS_VERSION={PLAN['version']}", *unlisted]


def build(checkout: Path, folder: Path, with_backward: bool, soc: str, cxx: list[str]) -> dict[str, str]:
    for_host = folder.name == "host"
    cache, package = folder / "cache", folder / "site" / PLAN["package"]
    cache.mkdir(exist_ok=True)
    shutil.rmtree(package.parent, ignore_errors=True)
    shutil.copytree(RUNTIME / "emulator/fork_package", package, ignore=shutil.ignore_patterns("__pycache__"))
    if for_host:
        shutil.copy(RUNTIME / "emulator/_host.py", package)
        shutil.copy(GENERATED / "build/host/generated/opgen_references.py", package)

    includes = [GENERATED, GENERATED / "op_plugin", checkout, RUNTIME / "emulator/support"]
    toolchain = Toolchain(cxx, includes, version_macros(), for_host)
    compiler = Compiler(toolchain.command, "#include <fork/prelude.h>\n", GENERATED / "custom_ops.h", cache, checkout)
    resolver = Resolver(compiler, sources_of(checkout), toolchain.is_installed)
    runtime = [str(GENERATED / path) for path in PLAN["runtime"]]
    resolver.add(runtime)
    if compiler.failures:
        raise Refused("opgen's runtime does not compile with this checkout and the installed torch_npu")

    needed = compile_ops(resolver, PLAN["chosen"], with_backward)
    unbuilt = {name: reason for name in needed if (reason := obstacle(resolver, OPS[name]))}
    with_kernels = [name for name in needed if OPS[name]["has_kernel"] and name not in unbuilt]
    if with_kernels and (reason := build_kernels(toolchain, folder / "kernels", package.parent, for_host, soc)):
        unbuilt.update(dict.fromkeys(with_kernels, reason))
    built = [name for name in needed if name not in unbuilt]
    derivatives, roots, broken = compile_backward(resolver, built if with_backward else [])

    library = cache / "ops.so"
    roots += [OPTION_READER, "opgen_unavailable", *(OPS[name]["entry"] for name in built)]
    link(toolchain, resolver, library, [*(compiler.objects[path].path for path in runtime), *derivatives], roots)
    shutil.copy(library, package)
    contents = {
        "namespace": PLAN["namespace"],
        "built": {name: OPS[name] for name in built},
        "unbuilt": unbuilt,
        "without_backward": broken,
        "meta_folders": [str(root / PLAN["metas"]) for root in (GENERATED, checkout)],
    }
    (package / "contents.json").write_text(json.dumps(contents))
    return {name: unbuilt[name] for name in PLAN["chosen"] if name in unbuilt}


def main(checkout: str, folder: str, direction: str, soc: str, *cxx: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    try:
        roots = Path(checkout).resolve(), Path(folder).resolve()
        print(json.dumps(build(*roots, direction == "backward", soc, list(cxx))))
    except (Refused, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(*sys.argv[1:])
