"""A package with a binding of its own: the manual's guide, and then one change after another to what that imported."""

import json
import re
import shutil
import sys

import pytest
import tutorials
from conftest import package_folder
from extensions import ON_HOST, WITH_BISHENG

CALLS = """
import custom_tools, json, torch
x = torch.tensor([4.0, 0.25]).npu()
def outcome(call):
    try:
        return eval(call, {**vars(custom_tools), "x": x, "torch": torch}).tolist()
    except RuntimeError as error:
        return str(error)
print(json.dumps([outcome(call) for call in %r]))
"""


@pytest.fixture(scope="module")
def specs(opgen, repo, tmp_path_factory):
    package_folder("torch_npu")
    folder = tmp_path_factory.mktemp("moved")
    shutil.copytree(repo / "examples/own-binding/csrc", folder / "csrc")
    text = (repo / "docs/moving.md").read_text(encoding="utf-8").split("\n## Afterwards")[0]
    printed = tutorials.follow(text, folder, opgen, sys.executable)
    tutorials.assert_ends_as_promised(text, printed)
    table, entry = (re.search(rf"```{language}\n(.*?)```", text, re.S)[1] for language in ("text", "yaml"))
    assert table in printed and entry in (folder / "specs/op_plugin_functions.yaml").read_text()
    return folder / "specs"


@pytest.fixture
def edit(specs):
    originals = {}

    def replace(name, old, new):
        text = (specs / name).read_text()
        assert old in text
        originals.setdefault(name, text)
        (specs / name).write_text(text.replace(old, new, 1))

    yield replace
    for name, text in originals.items():
        (specs / name).write_text(text)


@pytest.fixture
def call(opgen, specs):
    def run(*calls):
        command = ["host", "--python", sys.executable, "--", "python", "-c", CALLS % (calls,)]
        done = opgen(*command, cwd=specs.parent / "generated/build/host/site")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])

    return run


def test_each_way_of_launching_runs(call):
    *values, refused = call("root(x)", "flipped(x)", "negated(x[1:])", "bounded(x, 2)", "bounded(x, -1)")
    assert values == [[2, 0.5], [0.25, 4], [-0.25], [2, 0.25]]
    # Only the operator's own aclnn entry refuses that.
    assert "aclnnBounded refuses the call" in refused


def test_a_trace_shows_the_kernels_and_compares_the_bindings_metas(opgen, specs, tmp_path):
    calls = [{"op": op, "with": {"x": "float32[2, 3]"}} for op in ("bounded", "root", "negated", "flipped")]
    (tmp_path / "calls.yaml").write_text(json.dumps({"calls": calls}))
    done = opgen("trace", specs, "--calls", tmp_path / "calls.yaml", "--format", "json", "--python", sys.executable)
    traced = [([kernel["name"] for kernel in it["kernels"]], it["verdict"]) for it in json.loads(done.stdout)["calls"]]
    assert traced == [
        (["aclnnBounded"], "passed"),
        (["aclnnSqrt"], "passed"),
        (["negate"], "passed"),
        (["aclrtlaunch_flip"], "not-checked"),
    ], done.stderr


def test_an_entry_replaces_parts_of_the_binding(opgen, specs, edit, call):
    entries = "op_plugin_functions.yaml"
    launches = re.search(r"from_binding:\n.*\n.*flip.cpp\n.*", (specs / entries).read_text())[0]
    edit(entries, launches, "gen_opapi: {y: {size: x, dtype: x}, exec: 'aclnnNeg, x, y'}")
    for name in (entries, "kernels/csrc/binding.cpp"):
        edit(name, "float limit=1.0", "float limit=3.0")
    edit(entries, "from_binding: {}", "from_binding: {}\n    meta: {y: {size: '{3}', dtype: x}}")
    formula = "backward:\n  - {name: negated(Tensor x) -> Tensor, x: negated(grad), version: all_version}\n"
    (specs / "derivatives.yaml").write_text(formula)
    built = opgen("build", specs, *ON_HOST, timeout=900)
    (specs / "derivatives.yaml").unlink()
    assert built.returncode == 0, built.stderr
    gradient = "torch.autograd.grad(negated(x.requires_grad_()).sum(), x)[0]"
    results = call("flipped(x)", "bounded(x)", "torch.tensor(root(x.to('meta')).shape)", gradient)
    assert results == [[-4, -0.25], [3, 0.25], [3], [-1, -1]]


def test_an_output_starts_at_its_initial_value_and_a_strided_input_is_gathered(opgen, specs, edit, call):
    host = "kernels/csrc/bounded/op_host/bounded.cpp"
    edit(host, 'Input("x")', 'Input("x").AutoContiguous()')
    edit("kernels/csrc/binding.cpp", "floats(x), limit", "x, limit")
    edit(host, 'Follow("x")', 'Follow("x").InitValue({ScalarType::FLOAT32, -7.5})')
    edit(host, "    return context", "    context->SetNeedAtomic(count == 2);\n    return context")
    edit("kernels/csrc/bounded/op_kernel/bounded.cpp", "i = 0", "i = 1")
    built = opgen("build", specs, *ON_HOST, timeout=900)
    assert built.returncode == 0, built.stderr
    strided = "bounded(torch.arange(12.0).npu().view(3, 4).T[1::2], 10).flatten()[1:]"
    asked, unasked, gathered = call("bounded(x)", "bounded(x.repeat(256))", strided)
    assert gathered == [5, 9, 3, 7, 10]
    assert asked == [-7.5, 0.25] and unasked[0] != -7.5


def test_an_optional_attribute_that_is_null_has_its_default(opgen, specs, edit, call):
    host, entry = (f"kernels/csrc/bounded/op_host/{name}.cpp" for name in ("bounded", "op_api/aclnn_bounded"))
    added = 'Attr("scales").AttrType(OPTIONAL).ListFloat({3}); Attr("mode").AttrType(OPTIONAL).String("2");'
    edit(host, "AICore()", f"{added} AICore()")
    scale = "context->GetAttrs()->GetListFloat(1)->GetData()[0] / (*context->GetAttrs()->GetStr(2) - '0')"
    edit(host, "GetFloat(0)", f"GetFloat(0) * {scale}")
    edit(entry, "double, const", "double, const aclFloatArray*, char*, const")
    edit(entry, "(x, limit, y", "(x, limit, nullptr, nullptr, y")
    built = opgen("build", specs, *ON_HOST, timeout=900)
    assert built.returncode == 0, built.stderr
    assert call("bounded(x, 2)") == [[3, 0.25]]


def test_a_bindings_kernels_may_have_a_cube_core(opgen, specs, edit, call):
    """Neither names its type, so each library has to find for itself that it has a product."""
    product = "Mmad(AscendC::LocalTensor<float>(), AscendC::LocalTensor<half>(), AscendC::LocalTensor<half>(), {});"
    for name in ("flip", "negate"):
        edit(f"kernels/csrc/kernels/{name}.cpp", "    for (", f"    if (count == 0) AscendC::{product}\n    for (")
    edit("kernels/csrc/kernels/flip.cpp", "i < count", "i < count * (g_coreType == AscendC::AIC)")
    edit("kernels/csrc/kernels/flip.cpp", "- 1 - i)", "- 1 - i) + 10")
    edit("kernels/csrc/kernels/negate.cpp", "i < count", "i < count * (AscendC::GetBlockIdx() == 1)")
    built = opgen("build", specs, *ON_HOST, timeout=900)
    assert built.returncode == 0, built.stderr
    assert call("flipped(x)", "negated(x)") == [[10.25, 14], [-4, -0.25]]


def test_a_kernels_workspace_is_split_as_in_canns_cmake(opgen, specs, edit, call):
    kernel, entries = "kernels/csrc/kernels/flip.cpp", "op_plugin_functions.yaml"
    edit(kernel, "GM_ADDR y,", "GM_ADDR y, GM_ADDR workspace,")
    edit(kernel, "- 1 - i)", "- 1 - i) + (workspace - AscendC::GetSysWorkSpacePtr()) / (1 << 20)")
    scratch = "at::empty({5 << 20}, y.options()).data_ptr()"
    launch = "(flip)(1, c10_npu::getCurrentNPUStream().stream(), from.data_ptr(), y.data_ptr(),"
    edit("kernels/csrc/binding.cpp", launch, f"{launch} {scratch},")
    refused = opgen("check", specs)
    assert refused.returncode == 1 and "`defines: [HAVE_WORKSPACE, HAVE_TILING]`" in refused.stderr
    source = re.search(rf"source: {kernel}\n( *)", (specs / entries).read_text())
    edit(entries, source[0], f"{source[0]}defines: [HAVE_WORKSPACE, HAVE_TILING]\n{source[1]}")
    built = opgen("build", specs, *ON_HOST, timeout=900)
    assert built.returncode == 0, built.stderr
    assert call("flipped(x)") == [[16.25, 20]]


def test_a_launched_kernel_or_operator_can_accept_a_fault(opgen, specs, edit, call):
    entries = "op_plugin_functions.yaml"
    for source in ("kernels/flip.cpp", "kernels/negate.cpp", "bounded/op_kernel/bounded.cpp"):
        edit(f"kernels/csrc/{source}", "    for (", "    AscendC::SetFlag<AscendC::HardEvent::V_S>(0);\n    for (")
    for part in ("kernels/flip.cpp", "bounded"):
        source = re.search(rf"source: kernels/csrc/{part}\n( *)", (specs / entries).read_text())
        edit(entries, source[0], f"{source[0]}accept: unbalanced\n{source[1]}")
    built = opgen("build", specs, *ON_HOST, timeout=900)
    assert built.returncode == 0, built.stderr
    *accepted, refused = call("flipped(x)", "bounded(x)", "negated(x)")
    assert accepted == [[0.25, 4], [1, 0.25]] and "[unbalanced]" in refused


def test_a_crash_in_tiling_and_a_write_that_a_flag_of_bishengs_loses_are_errors(opgen, specs, edit, call):
    edit(
        "kernels/csrc/bounded/op_host/bounded.cpp",
        "SetBlockDim(1)",
        "SetBlockDim(*static_cast<volatile int*>(nullptr))",
    )
    source = re.search(r"source: kernels/csrc/kernels/flip.cpp\n( *)", (specs / "op_plugin_functions.yaml").read_text())
    edit("op_plugin_functions.yaml", source[0], f"{source[0]}flags: --cce-no-dcache-flush\n{source[1]}")
    built = opgen("build", specs, *ON_HOST, timeout=900)
    assert built.returncode == 0, built.stderr
    crashed, kept, lost = call("bounded(x)", "negated(x)", "flipped(x)")
    assert "aclnnBounded refuses the call" in crashed and kept == [-4, -0.25]
    assert "SetValue is lost as its block ends" in lost


def test_a_launched_kernel_is_held_to_the_ops_tensors_and_to_deterministic_mode(opgen, specs, edit, call):
    edit("kernels/csrc/kernels/flip.cpp", "count - 1 - i", "count == 2 ? 10 : 0")
    edit("kernels/csrc/kernels/negate.cpp", "SetValue(i,", "SetValue(i + (count == 2),")
    function = """struct Negated : torch::autograd::Function<Negated> {
        static at::Tensor forward(torch::autograd::AutogradContext*, at::Tensor x) { return negated(x); }
        static torch::autograd::variable_list backward(void*, torch::autograd::variable_list grads) {
            return {negated(grads[0].narrow(0, 0, 2))};
        }
    };
    TORCH_LIBRARY_IMPL(_C_tools, AutogradPrivateUse1, m) {
        m.impl("negated", [](const at::Tensor& x) { return Negated::apply(x); });
    }
    TORCH_LIBRARY("""
    edit("kernels/csrc/binding.cpp", "TORCH_LIBRARY(", f"#include <torch/csrc/autograd/custom_function.h>\n{function}")
    sums = """using namespace AscendC;
    if (const LocalTensor<float> terms(TPosition::VECCALC, 0, 24); count == 24) {
        DataCopy(terms, floats(x), 24), PipeBarrier<PIPE_ALL>();
        DataCopy(floats(y), terms, 8), PipeBarrier<PIPE_ALL>(), SetAtomicAdd<float>();
        return DataCopy(floats(y), terms[8], 8), DataCopy(floats(y), terms[16], 8);
    }
    for ("""
    edit("kernels/csrc/kernels/flip.cpp", "for (", sums)
    built = opgen("build", specs, *ON_HOST, timeout=900)
    assert built.returncode == 0, built.stderr
    assert "reads out of bounds: 4 bytes at byte 40 of `x`, which has 8" in call("flipped(x)")[0]
    assert "at byte 40 of `x`, which has 8" in call("flipped(x.repeat(16)[4:6])")[0]
    for overrun in ("negated(x)", "negated(x.repeat(2).requires_grad_()).sum().backward()"):
        assert "writes out of bounds: 4 bytes at byte 8 of `parameter 2`, which has 8" in call(overrun)[0]
    rows = "flipped(torch.tensor([1, 1e-9, -1]).repeat_interleave(8).npu())[:1]"
    unchecked, checked = call(rows, f"torch.use_deterministic_algorithms(True) or {rows}")
    assert unchecked == [0] and "[unordered_sum]" in checked


def test_a_launched_kernel_that_needs_a_device_says_why(opgen, specs, edit, call):
    edit("kernels/csrc/kernels/flip.cpp", "    for (", "    AscendC::Conv2dParams unused;\n    for (")
    assert opgen("build", specs, *ON_HOST, timeout=900).returncode == 0
    assert "this kernel uses Conv2dParams, which the host lacks" in call("flipped(x)")[0]


def test_what_does_not_build_is_named_and_stops_nothing_else(opgen, specs, edit, call):
    edit("kernels/csrc/bounded/op_host/bounded.cpp", "SetBlockDim(1)", "SetBlockDim(misspelt)")
    edit("kernels/csrc/kernels/flip.cpp", "count - 1", "cuont - 1")
    edit("kernels/csrc/kernels/negate.cpp", "i < count", "i <= count << 24")
    # The host runtime has an `aclnnNeg` too, which must not answer for this one.
    own = shutil.copytree(
        specs / "kernels/csrc/bounded", specs / "kernels/own", ignore=shutil.ignore_patterns("op_api")
    )
    for path in own.rglob("*.*"):
        path.write_text(path.read_text().replace("Bounded", "Neg").replace("void bounded", "void neg"))
    item = "{source: kernels/own, includes: kernels/csrc/common}"
    edit("op_plugin_functions.yaml", "operators:", f"operators:\n        - {item}")
    done = opgen("test", specs, *ON_HOST, timeout=900)
    shutil.rmtree(own)
    assert done.returncode == 1 and not list((specs.parent / "generated/dist").glob("*.whl"))
    unbuilt = re.findall(r"`(\w+)` was not built.*?error: \W(\w+)", done.stderr, re.S)
    assert unbuilt == [("bounded", "misspelt"), ("flipped", "cuont")], done.stderr
    root, bounded, flipped, hidden, negated = call("root(x)", "bounded(x)", "flipped(x)", "-x", "negated(x)")
    assert root == [2, 0.5] and "there is no aclnnBounded" in bounded and "build has no aclrtlaunch_flip" in flipped
    assert "aclnnNeg: the package has its own" in hidden
    assert "kernel negate" in negated and "[out_of_bounds]" in negated


def test_a_build_for_a_device_links_the_kernels(opgen, specs, tmp_path):
    done = opgen("build", specs, "--ops", "flipped", "--python", sys.executable, env=WITH_BISHENG, timeout=900)
    assert done.returncode == 0, done.stderr
    (wheel,) = (path for path in (specs.parent / "generated/dist").glob("*.whl") if "0host" not in path.name)
    shutil.unpack_archive(wheel, tmp_path, "zip")
    calls = ["flipped(x)", "torch.ops._C_tools.negated(x)"]
    command = ["host", "--python", sys.executable, "--", "python", "-c", CALLS % (calls,)]
    done = opgen(*command, cwd=tmp_path)
    assert done.stdout.endswith('[[0.25, 4.0], "this build has no launch_negate"]\n'), done.stderr


def test_a_schema_that_only_the_compiler_sees_has_to_be_the_entrys(opgen, specs, edit):
    line = '    m.def("root(Tensor x) -> Tensor");\n'
    edit("kernels/csrc/binding.cpp", line, f"#if __has_include(<ATen/ATen.h>)\n{line.replace('x', 'y')}#endif\n")
    done = opgen("test", specs, *ON_HOST, timeout=900)
    assert done.returncode != 0 and "the binding defines root(Tensor y)" in done.stdout + done.stderr
