"""`opgen trace --library` and `--import`, on a package in `trace_library/` that was built without opgen."""

import json
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "trace_library/library.cpp"
# It starts the NPU, names its own kernels and loads its library, as real packages do, and has a Meta in Python.
MODULE = """
import os, torch, torch_npu
torch_npu.npu.get_soc_version()
os.environ["ASCEND_CUSTOM_OPP_PATH"] = os.path.abspath("vendor") + ":" + os.environ["ASCEND_CUSTOM_OPP_PATH"]
torch.ops.load_library("libown.so")

@torch.library.register_fake("own::by_vendor")
def wrong(x):
    return x.new_empty(3, *x.shape)
"""


def line_of(text):
    [line] = [number for number, line in enumerate(SOURCE.read_text("utf-8").splitlines(), 1) if text in line]
    return line


@pytest.fixture(scope="module")
def folder(cxx, tmp_path_factory):
    """libown.so is hardened, and needs libraries of CANN's that are gone. libodd.so needs one that is not CANN's."""
    folder = tmp_path_factory.mktemp("library")
    shipped = folder / "vendor/op_api/lib"
    shipped.mkdir(parents=True)
    gone = ["libtiling_api.so", "libplatform.so", "libelse.so"]

    def link(name, *flags, source=""):
        cxx.run("-shared", "-fPIC", "-o", name, "-xc", "-", "-xnone", "-L.", *flags, input=source, cwd=folder)

    for name in gone:
        link(name)
    link(shipped / "libcust_opapi.so", source="__attribute__((constructor)) void needs_npu() { __builtin_trap(); }")
    link("libodd.so", "-Wl,--no-as-needed", "-lelse", "-lplatform")
    needed = [
        "-Wl,--no-as-needed",
        "-ltiling_api",
        "-lplatform",
        f"-L{shipped}",
        f"-Wl,-rpath,{shipped}",
        "-lcust_opapi",
    ]
    link("libown.so", *cxx.flags, "-O0", SOURCE, "-Wl,-z,now", *needed, *cxx.link_flags)
    link("libfirst.so", source="int from_first(void) { return 5; }")
    for name in gone:
        (folder / name).unlink()
    (folder / "own_ops.py").write_text(MODULE, "utf-8")
    return folder


@pytest.fixture(scope="module")
def trace(opgen, folder):
    return lambda *flags: opgen("trace", *flags, "--python", sys.executable, cwd=folder)


def report(done):
    assert done.returncode == 1, done.stdout[-3000:] + done.stderr[-6000:]
    return json.loads(done.stdout)


@pytest.fixture(scope="module")
def written(trace, folder):
    ops = "by_torch_npu by_opapi by_vendor by_link by_runtime "
    ops += "undefined undefined_in_meta refused stray_copy crash cpu_only"
    calls = [{"op": op, "with": {"x": "float32[2, 3]"}} for op in ops.split()]
    (folder / "calls.yaml").write_text(json.dumps({"calls": calls}), "utf-8")
    libraries = ["--library", "libfirst.so", "--library", "libown.so"]
    traced = report(trace(*libraries, "--namespace", "own", "--calls", "calls.yaml", "--format", "json"))
    return {**traced, "calls": {call["op"]: call for call in traced["calls"]}}


@pytest.mark.parametrize(
    ("op", "name"),
    [("by_torch_npu", "Asked"), ("by_opapi", "Opened"), ("by_vendor", "OfVendor"), ("by_link", "Linked")],
)
def test_any_kernel_stands_in_however_it_is_looked_for(written, op, name):
    [kernel] = written["calls"][op]["kernels"]
    x, number, out = kernel["arguments"]
    assert (kernel["name"], x["of"], x["size"], number["value"]) == (f"aclnn{name}", "x", [2, 3], 7)
    assert out["of"] == "result 0"


def test_the_runtime_launches_kernels_and_describes_the_chip(written):
    call = written["calls"]["by_runtime"]
    assert [kernel["name"] for kernel in call["kernels"]] == ["aclrtlaunch_own_kernel", "from_binary"]
    assert call["results"][0]["size"] == [24, 48, 5]


@pytest.mark.parametrize(
    ("op", "reason"),
    [
        ("undefined", "the adapter reaches launch_from_nowhere, which has no stand-in"),
        ("undefined_in_meta", "Meta reaches launch_from_nowhere, which has no stand-in"),
        ("refused", "the adapter reaches aclmdlInitDump, which has no stand-in"),
        ("stray_copy", "the adapter refused the call with RuntimeError: the copy failed"),
        ("cpu_only", "the op has no adapter for the NPU"),
    ],
)
def test_what_the_host_cannot_do_is_not_checked(written, op, reason):
    assert (written["calls"][op]["verdict"], written["calls"][op]["reason"]) == ("not-checked", reason)


def test_only_the_packages_own_crash_is_a_finding(written):
    assert [(found["op"], found["kind"]) for found in written["findings"]] == [("crash", "crash")]
    [crash] = [found for found in written["diagnostics"] if found["code"] == "call-crashes"]
    assert (crash["file"], crash["line"]) == (str(SOURCE), line_of('m.impl("crash"'))


def test_a_meta_for_no_op_is_reported_at_its_line(written):
    orphans = [found for found in written["diagnostics"] if found["code"] == "orphan-meta"]
    assert [found["line"] for found in orphans] == [line_of("(other, Meta"), line_of("by_runtme")]
    assert "`other::by_vendor`" in orphans[0]["message"] and "`own::by_vendor`" in orphans[0]["message"]
    assert "did you mean `own::by_runtime`" in orphans[1]["message"]


def test_a_module_in_the_current_folder_is_explored(trace):
    ops = "pooled,by_vendor,by_opapi,undefined"
    traced = report(trace("--import", "own_ops", "--namespace", "own", "--explore", "--ops", ops, "--format", "json"))
    likely = {(found["op"], found["kind"]) for found in traced["findings"] if found["likely"]}
    assert likely == {("pooled", "size"), ("by_vendor", "size")}
    assert traced["coverage"] == {"ops": 4, "ran": 3, "compared": 3}
    assert "has no stand-in" in next(call["reason"] for call in traced["calls"] if call["op"] == "undefined")
    places = {(Path(found["file"]).name, found["line"]) for found in traced["diagnostics"]}
    assert {("own_ops.py", 8), ("library.cpp", line_of("pooled_meta);"))} <= places


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--library", "libodd.so", "--namespace", "own"], "libelse.so: cannot open shared object file"),
        (["--library", "libnone.so", "--namespace", "own"], "libnone.so, which is not a file"),
    ],
)
def test_a_package_that_cannot_be_traced_says_why(trace, flags, said):
    done = trace(*flags, "--explore")
    assert done.returncode == 2 and said in done.stderr and "Traceback" not in done.stderr, done.stderr
