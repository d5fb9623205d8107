"""Makes seeded edits to a project, and after each requires that `opgen build` gives what a clean build would.

    python tests/stale_builds.py OPGEN [--kinds fork,host] [--seeds 5] [--rounds 2] [--clean]

Each source compiles a mark into its library: a string with every macro that reached it, from its own text, its
headers, its flags and its compiler. The state of the edits predicts those marks, so no clean build is needed.
--clean builds from nothing after each edit instead, which tests the predictions.
"""

import argparse
import itertools
import os
import random
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import zipfile
from contextlib import suppress
from pathlib import Path

HERE = Path(__file__).resolve().parent
# A package for the host and for a device, a fork's kernels, and a checkout's own files.
KINDS = ("host", "device", "fork", "checkout")
MARK = re.compile(rb"<<(\w+):([\d,]+)>>")
MACROS = ("OWN", "NEAR", "FAR", "DEFINED", "FLAG", "COMPILER", "BY_VARIABLE")
MARKED = """
#include "near.h"
#include "far.h"
#if __has_include("by_variable.h")
#include "by_variable.h"
#endif
#if __has_include("by_flag.h")
#include "by_flag.h"
#endif
#define OWN {own}
{defaults}
#define SPELL(x) #x
#define TEXT(x) SPELL(x)
extern "C" __attribute__((used, retain)) const char {name}_mark[] = "<<{name}:" {macros} ">>";
"""
KERNEL = """#include "kernel_operator.h"
{marked}
extern "C" __global__ __vector__ void fill(__gm__ float* y, uint32_t total)
{{
    for (uint32_t i = 0; i < total; ++i) y[i] = OWN;
}}
"""
ENTRY = """all_version: [v2.7, v2.10]
custom:
  - func: {op}(Tensor x) -> Tensor
    op_api: all_version
    checks: [{{that: x.dim() == 1, else: '<<entry:{entry}>>'}}]
    gen_kernel:
      y: {{size: '{{width(x.size(0))}}', dtype: x}}
      source: kernels/{source}.asc
      blocks: 1
      launch: fill, y, y.numel()
"""
OPERATOR = """
  - func: copied(Tensor x) -> Tensor
    op_api: all_version
    gen_operator: {type: Copied, y: {size: x, dtype: x}, supports: {x: float32, y: float32}}
"""
BY_HAND = "\n  - {func: by_hand(Tensor x) -> Tensor, op_api: all_version}\n"


def write(path, text):
    """A file that is the same is not touched, or it would hide a missed dependency."""
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


class Project:
    def __init__(self, opgen, root, kind, seed):
        self.opgen, self.root, self.kind, self.random = opgen, root, kind, random.Random(seed)
        self.fresh = itertools.count(2).__next__
        self.specs = root / ("op_plugin/config" if kind == "checkout" else "specs")
        self.out = root if kind == "checkout" else root / "generated"
        self.on_host = kind in ("host", "checkout")
        units = {"host": ["kernel", "body", "operator", "tiling"], "fork": ["kernel"]}.get(kind, ["kernel", "body"])
        self.own = dict.fromkeys(units, 1)
        self.near = self.entry = self.rule = 1
        self.defined = self.kernel_flag = self.cxx_flag = self.compiler = self.by_variable = 0
        # The value in each folder's far.h, in the order in which they are searched.
        self.far = {"first": None, "second": 1}
        self.op, self.source, self.cann_header, self.broken = "filled", "fill", "", None
        self.scaffolds, self.history = {}, []
        if kind == "host":
            self.save()
            assert subprocess.run([opgen, "generate", self.specs, "--scaffold"], capture_output=True).returncode == 0
            for path in (self.specs / "kernels/copied").glob("*.cpp"):
                self.scaffolds["tiling" if "tiling" in path.name else "operator"] = path, path.read_text()

    def marked(self, name):
        defaults = "\n".join(f"#ifndef {macro}\n#define {macro} 0\n#endif" for macro in MACROS)
        macros = ' "," '.join(f"TEXT({macro})" for macro in MACROS)
        return MARKED.format(name=name, own=self.own[name], defaults=defaults, macros=macros)

    def save(self):
        root, specs = self.root, self.specs
        flags = [f"-I{root}/{folder}" for folder in self.far] + [f"-I{root}/flag{self.kernel_flag}"]
        write(root / f"flag{self.kernel_flag}/by_flag.h", f"#define FLAG {self.kernel_flag}\n")
        target = "target: extension\nnamespace: edited\n" if self.kind in ("host", "device") else ""
        write(specs / "opgen.yaml", f"{target}kernel_flags: {flags}\nkernel_defines: DEFINED={self.defined}\n")
        entries = ENTRY.format(op=self.op, entry=self.entry, source=self.source)
        entries += {"host": OPERATOR, "checkout": BY_HAND}.get(self.kind, "")
        write(specs / "op_plugin_functions.yaml", entries + "  - func: (\n" * (self.broken == "spec"))
        write(specs / "rules.yaml", f"rules:\n  - rule: width(SymInt n) -> int\n    is: n + {self.rule}\n")
        kernel = KERNEL.format(marked=self.cann_header + self.marked("kernel"))
        write(specs / f"kernels/{self.source}.asc", kernel + "int broken = nothing;\n" * (self.broken == "kernel"))
        near = [specs / "kernels"]
        if self.kind == "checkout":
            write(root / "gencode.sh", "")
            near.append(root / "op_plugin/ops/opapi")
            body = "namespace op_api { at::Tensor by_hand(const at::Tensor& x) { return x; } }\n"
            write(near[-1] / "ByHand.cpp", '#include "op_plugin/OpApiInterface.h"\n' + self.marked("body") + body)
        elif "body" in self.own:
            near.append(specs / "csrc")
            write(near[-1] / "body.cpp", self.marked("body"))
        for name, (path, text) in self.scaffolds.items():
            write(path, text + self.marked(name))
        for folder in near:
            write(folder / "near.h", f"#define NEAR {self.near}\n")
        for folder, value in self.far.items():
            if value:
                write(root / folder / "far.h", f"#define FAR {value}\n" + "#error broken\n" * (self.broken == "header"))
            else:
                (root / folder / "far.h").unlink(missing_ok=True)
        write(root / f"variable{self.by_variable}/by_variable.h", f"#define BY_VARIABLE {self.by_variable}\n")
        for name, real in {"cxx": "g++", "bisheng": f"'{HERE}/bisheng'"}.items():
            passed = f'[ "$1" = --version ] && exec {real} --version\nexec {real} -DCOMPILER={self.compiler} "$@"'
            write(root / "bin" / name, f"#!/bin/sh\n{passed}\n")
            (root / "bin" / name).chmod(0o755)

    def environment(self):
        """What an edit has not set is left unset, so that torch's precompiled header is that of the other tests."""
        variables = {name: value for name, value in os.environ.items() if name not in ("CXX", "CPATH")}
        variables["PATH"] = f"{self.root}/bin:{Path(sys.executable).parent}:{os.environ['PATH']}"
        variables["ASCEND_HOME_PATH"] = ""
        flags = [f"-I{self.root}/{folder}" for folder in self.far] + [f"-DFLAG={self.cxx_flag}"] * bool(self.cxx_flag)
        variables["CXXFLAGS"] = " ".join(flags)
        if self.compiler:
            variables["CXX"] = f"{self.root}/bin/cxx"
        if self.by_variable:
            variables["CPATH"] = f"{self.root}/variable{self.by_variable}"
        return variables

    def start(self):
        command = [self.opgen, "build", self.specs, "--python", sys.executable, *["--host"] * self.on_host]
        command += ["--ops", f"{self.op},by_hand"] * (self.kind == "checkout")
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "errors": "replace"}
        return subprocess.Popen(command, env=self.environment(), start_new_session=True, **output)

    def predicted(self):
        far = next(filter(None, self.far.values()))
        marks = set() if self.kind == "fork" else {("entry", self.entry)}
        for name, own in self.own.items():
            flag = self.kernel_flag if name in ("kernel", "operator") else self.cxx_flag
            defined = 0 if name == "body" else self.defined
            marks.add((name, own, self.near, far, defined, flag, self.compiler, self.by_variable))
        return marks

    def products(self):
        """The content of each library in `dist`, by its name."""
        found = {path.name: path.read_bytes() for path in self.out.glob("dist/*.so")}
        for wheel in self.out.glob("dist/*.whl"):
            with zipfile.ZipFile(wheel) as archive:
                found |= {Path(name).name: archive.read(name) for name in archive.namelist() if name.endswith(".so")}
        return found

    def marks(self):
        found = (mark for library in self.products().values() for mark in MARK.findall(library))
        return {(name.decode(), *map(int, values.split(b","))) for name, values in found}

    def judge(self, builds=1):
        self.save()
        runs = [self.start() for _ in range(builds)]
        said = "".join(run.communicate()[0] for run in runs)
        context = f"after {self.history}:\n{said[-4000:]}"
        assert {run.returncode for run in runs} == {int(bool(self.broken))}, context
        if self.broken:
            # An error in a fork's specs comes before its libraries are looked at.
            assert not self.products() or (self.kind, self.broken) == ("fork", "spec"), f"old files stay {context}"
            return
        assert self.marks() == self.predicted(), f"{self.marks()} and not {self.predicted()} {context}"
        sources = {name.split(".")[0] for name in self.products() if name.startswith("libkernel_fill")}
        assert sources == {f"libkernel_{self.source}"}, f"{sources} {context}"

    def run_op(self):
        """A rule leaves no mark, so the op is run."""
        module, namespace = ("edited", "edited") if self.kind == "host" else ("opgen_host_ops", "npu")
        with tempfile.TemporaryDirectory() as site:
            shutil.unpack_archive(next(self.out.glob("dist/*.whl")), site, "zip")
            program = f"import torch, {module}; print(torch.ops.{namespace}.{self.op}(torch.ones(2).npu()).tolist())"
            command = [self.opgen, "host", "--python", sys.executable, "--", "python", "-c", program]
            done = subprocess.run(command, cwd=site, capture_output=True, text=True)
        assert done.stdout == f"{[float(self.own['kernel'])] * (2 + self.rule)}\n", f"{self.history}\n{done.stderr}"


def change(field):
    return lambda project: setattr(project, field, project.fresh())


def edit_source(project):
    project.own[project.random.choice(list(project.own))] = project.fresh()


def edit_kernel(project):
    project.own["kernel"] = project.fresh()


def edit_far_header(project):
    project.far["first" if project.far["first"] else "second"] = project.fresh()


def move_older_header_in(project):
    folder, older = "first" if project.far["first"] else "second", project.root / "older.h"
    project.far[folder] = project.fresh()
    older.write_text(f"#define FAR {project.far[folder]}\n")
    os.utime(older, (1e9, 1e9))
    older.replace(project.root / folder / "far.h")


def hide_or_reveal_header(project):
    project.far["first"] = None if project.far["first"] else project.fresh()


def include_a_header_of_cann(project):
    project.cann_header = f'#include "adv_api/math/call_{project.fresh()}.h"\n' * project.on_host


def rename_source(project):
    old, project.source = project.source, f"fill{project.fresh()}"
    (project.specs / f"kernels/{old}.asc").rename(project.specs / f"kernels/{project.source}.asc")


def rename_op(project):
    project.op = f"filled{project.fresh()}"


def fail(place):
    def edit(project):
        project.broken = place
        project.judge()
        project.broken = None

    return edit


def kill(project):
    """Stops opgen, or all of its process group, after some lines of output. Half the time the edit is then undone."""
    before = dict(project.own), dict(project.far)
    project.random.choice([edit_kernel, edit_far_header])(project)
    project.save()
    with project.start() as run:
        for _ in range(project.random.randint(1, 6)):
            run.stdout.readline()
        with suppress(ProcessLookupError):
            project.random.choice([os.kill, os.killpg])(run.pid, signal.SIGKILL)
    if project.random.random() < 0.5:
        project.own, project.far = before


def build_twice_at_once(project):
    edit_kernel(project)
    project.judge(builds=2)


EDITS = {
    "source": edit_source,
    "near header": change("near"),
    "far header": edit_far_header,
    "older header": move_older_header_in,
    "hiding header": hide_or_reveal_header,
    "CANN's header": include_a_header_of_cann,
    "kernel macro": change("defined"),
    "kernel flag": change("kernel_flag"),
    "entry": change("entry"),
    "rule": change("rule"),
    "source's name": rename_source,
    "op's name": rename_op,
    "CXXFLAGS": change("cxx_flag"),
    "CPATH": change("by_variable"),
    "compiler": change("compiler"),
    "broken spec": fail("spec"),
    "broken kernel": fail("kernel"),
    "broken header": fail("header"),
    "kill": kill,
    "two builds": build_twice_at_once,
}


def play(opgen, root, kind, seed, names, clean=False):
    """Makes the named edits in a seeded order."""
    project = Project(opgen, root, kind, seed)
    project.judge()
    for name in project.random.sample(names, len(names)):
        project.history.append(name)
        EDITS[name](project)
        if clean:
            for folder in ("build", "dist", ".opgen-host"):
                shutil.rmtree(project.out / folder, ignore_errors=True)
        project.judge()
        if name == "rule" and project.on_host:
            project.run_op()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("opgen", type=lambda path: Path(path).resolve())
    parser.add_argument("--kinds", default=",".join(KINDS))
    parser.add_argument("--edits", default=",".join(EDITS))
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=2, help="how often each edit is made")
    parser.add_argument("--clean", action="store_true")
    given = parser.parse_args()
    for seed, kind in itertools.product(range(1, given.seeds + 1), given.kinds.split(",")):
        names = given.edits.split(",") * given.rounds
        with tempfile.TemporaryDirectory() as root:
            play(given.opgen, Path(root), kind, seed, names, given.clean)
        print(f"{kind}, seed {seed}: {len(names)} edits", flush=True)


if __name__ == "__main__":
    main()
