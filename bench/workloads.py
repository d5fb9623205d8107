"""Spec folders that are large in one way each, for growth.py."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

FUNCTIONS = "specs/op_plugin_functions.yaml"
SCHEMAS = "out/test/core_tests/torch_npu_OpApi_schema_all.json"
ALLOWLIST = "out/test/allowlist_for_publicAPI.json"
LEDGER = "out/op_plugin/config/opgen_public_api.txt"
EXTENSION = {"specs/opgen.yaml": "target: extension\nnamespace: grown\n"}
# Under opgen's limit on rules that call rules.
RULE_DEPTH = 200

Files = dict[str, str]


@dataclass(frozen=True)
class Workload:
    files: Files
    # What is generated once, unmeasured, before `files` are written over it.
    earlier: Files = field(default_factory=dict)
    status: int = 0


def functions(entries: Iterable[str]) -> Files:
    return {FUNCTIONS: "all_version: [v2.7, v2.8, v2.9]\ncustom:\n" + "".join(entries)}


def entry(name: str, keys: str = "", arguments: str = "Tensor x") -> str:
    return f"  - func: {name}({arguments}) -> Tensor\n    op_api: all_version\n{keys}"


def adapter(size: str) -> str:
    return f"    gen_opapi:\n      y: {{size: '{size}', dtype: x}}\n      exec: aclnnGrown\n"


def exposed(count: int, arguments: str = "Tensor x") -> Files:
    """In an order that is not the names' own."""
    names = (f"npu_op{number:06}" for number in reversed(range(count)))
    return functions(entry(name, "    exposed: [v2.8, newest]\n", arguments) for name in names)


def adopted_fork(recorded: list[str]) -> Files:
    schemas = {f"func: {name}(Tensor x) -> Tensor": {"version": ["all_version"]} for name in recorded}
    allowlist = {"torch_npu": {"v2.8": recorded, "all_version": []}}
    return {SCHEMAS: json.dumps(schemas, indent=2), ALLOWLIST: json.dumps(allowlist, indent=2), LEDGER: ""}


def merge_new(count: int) -> Workload:
    return Workload(exposed(count) | adopted_fork(["b", "a", "c"]))


def merge_into_sorted(count: int) -> Workload:
    return Workload(exposed(count) | adopted_fork(["a", "b", "c"]))


def merge_changed(count: int) -> Workload:
    return Workload(exposed(count, "Tensor x, int added=0"), earlier=merge_new(count).files)


def merge_removed(count: int) -> Workload:
    return Workload(exposed(1), earlier=merge_new(count).files)


def chain(count: int, first: str, following: str) -> str:
    """`new_params` from `p0` to `pCOUNT`. In `following`, `{}` is the one before."""
    links = (f"        p{number + 1}: {following.format(f'p{number}')}\n" for number in range(count))
    return f"      new_params:\n        p0: {first}\n{''.join(links)}"


def params_in_adapter(count: int) -> Workload:
    return Workload(functions([entry("npu_op", adapter(f"{{p{count}}}") + chain(count, "x.size(0)", "{} + 1"))]))


def params_with_checks(count: int) -> Workload:
    checks = "".join(f"      - that: p{number} > 0\n" for number in range(count))
    keys = adapter(f"{{p{count}}}") + chain(count, "x.size(0)", "{} + 1") + f"    checks:\n{checks}"
    return Workload(functions([entry("npu_op", keys)]) | EXTENSION)


def params_passed(count: int) -> Workload:
    keys = adapter("x").replace("aclnnGrown", f"aclnnGrown, p{count}, y") + chain(count, "x", "{}")
    return Workload(functions([entry("npu_op", keys)]))


def launch(kernel: str, tensor: str = "x") -> str:
    keys = ["y: {size: x, dtype: x}", "source: kernels/all.asc", "blocks: 1", f"launch: {kernel}, {tensor}, y, 1"]
    return "    gen_kernel:\n" + "".join(f"      {key}\n" for key in keys)


def kernels(count: int) -> Files:
    source = "using Count{0} = int64_t;\n__global__ void kernel{0}(GM_ADDR x, GM_ADDR y, Count{0} count) {{}}\n"
    return {"specs/kernels/all.asc": "".join(map(source.format, range(count)))}


def params_launched(count: int) -> Workload:
    return Workload(functions([entry("npu_op", launch("kernel0", f"p{count}") + chain(count, "x", "{}"))]) | kernels(1))


def operator(size: str) -> str:
    keys = ["type: Grown", f"y: {{size: '{size}', dtype: x}}", "supports: {x: [float16], y: [float16]}"]
    return "    samples:\n      - x: float16[4]\n    gen_operator:\n" + "".join(f"      {key}\n" for key in keys)


def params_in_operator(count: int) -> Workload:
    return Workload(functions([entry("npu_op", operator(f"{{p{count}}}") + chain(count, "x.size(0)", "{} + 1"))]))


def rules(count: int, depth: int, calling: str) -> Files:
    """Each rule calls the one before it, as `calling` says, but for every `depth`th."""
    bodies = (calling.format(f"rule{number - 1}") if number % depth else "n" for number in range(count))
    entries = (f"  - rule: rule{number}(SymInt n) -> int\n    is: {body}\n" for number, body in enumerate(bodies))
    return {"specs/rules.yaml": "rules:\n" + "".join(entries)}


def rules_nested(count: int) -> Workload:
    callers = (entry(f"npu_op{number}", adapter(f"{{rule{number}(x.size(0))}}")) for number in range(count))
    return Workload(functions(callers) | rules(count, RULE_DEPTH, "{}(n) + 1"))


def rules_doubling(count: int) -> Workload:
    caller = entry("npu_op", operator(f"{{rule{count - 1}(x.size(0))}}"))
    return Workload(functions([caller]) | rules(count, RULE_DEPTH, "{0}(n) - {0}(n + 1)"))


def rules_past_the_limit(count: int) -> Workload:
    return Workload(exposed(1) | rules(count + 2 * RULE_DEPTH, count + 2 * RULE_DEPTH, "{}(n) + 1"), status=1)


def kernels_in_fork(count: int) -> Workload:
    return Workload(
        functions(entry(f"op{number}", launch(f"kernel{number}")) for number in range(count)) | kernels(count)
    )


def kernels_in_extension(count: int) -> Workload:
    return Workload(kernels_in_fork(count).files | EXTENSION)


def duplicates_of_one(count: int) -> Workload:
    return Workload(functions([entry("npu_op", adapter("x"))] * (count + 1)), status=1)


def duplicates_in_extension(count: int) -> Workload:
    return Workload(duplicates_of_one(count).files | EXTENSION, status=1)


def duplicates_of_each(count: int) -> Workload:
    return Workload(functions([entry(f"npu_op{number}") for number in range(count)] * 2), status=1)


def duplicates_in_side_files(count: int) -> Workload:
    derivative = "  - name: npu_op(Tensor x) -> Tensor\n    x: npu_op(grad)\n    version: all_version\n"
    side_files = {
        "specs/derivatives.yaml": "backward:\n" + derivative * (count + 1),
        "specs/deprecated.yaml": "deprecated:\n" + "  - name: npu_op\n" * count,
        "specs/rules.yaml": "rules:\n" + "  - rule: same(int n) -> int\n    is: n\n" * count,
    }
    return Workload(functions([entry("npu_op")]) | side_files, status=1)


def overloads(count: int) -> Workload:
    """All are one C++ function, which they may share, since it is hand-written."""
    entries = [entry(f"npu_op.form{number}") for number in range(count)]
    return Workload(functions([*entries, "symint:\n", *entries]))


ALL: list[Callable[[int], Workload]] = [
    merge_new,
    merge_into_sorted,
    merge_changed,
    merge_removed,
    params_in_adapter,
    params_with_checks,
    params_passed,
    params_launched,
    params_in_operator,
    rules_nested,
    rules_doubling,
    rules_past_the_limit,
    kernels_in_fork,
    kernels_in_extension,
    duplicates_of_one,
    duplicates_in_extension,
    duplicates_of_each,
    duplicates_in_side_files,
    overloads,
]
