"""Entries drawn from every schema type, from odd defaults, and from names that mean something else somewhere."""

import random

BASES = (
    "Tensor int SymInt float complex bool SymBool str Scalar ScalarType Layout Device DeviceIndex MemoryFormat "
    "QScheme Storage Stream Generator Dimname DimVector ConstQuantizerPtr"
).split()
NESTED = ["[]?", "?[]", "[][]", "[2]", "[2]?", "?[]?", "[2][]"]
TYPES = [base + suffix for base in BASES for suffix in ["", "?", "[]"]]
TYPES += [base + suffix for base in BASES[:4] + ["bool", "str", "Scalar", "ScalarType"] for suffix in NESTED]

NUMBERS = "0 -1 08 010 -007 1.5 .5 5. 1E5 1e400 1e-400 9007199254740993 99999999999999999999 -9223372036854775808"
WORDS = "None True Mean long float strided contiguous_format [] [1,2] [1.5] [True] [True,False,True] [float] [Mean]"
STRINGS = r""" "" "cpu" "npu:0" "banana" 'a"b' "a\\b" "a\rb" "a\nb" "??/" "*/" "形状" "{}" "%s" "${x}" """
DEFAULTS = f"{NUMBERS} {WORDS} {STRINGS}".split()

NAMES = (
    # Macros, and words of the compiler.
    "linux unix errno EOF NAN I M_PI st_atime stdin major alloca offsetof typeof _Bool __x __func__ CHECK BLOCK_SIZE "
    # What op-plugin's macros declare and call.
    "workspace_size executor acl_stream snapshot call hit_cache printf task_queue_enable stream_id isAclnnOnly "
    "opApiFuncAddr formatErrorCode ErrCode error_code "
    # Namespaces, types and helpers.
    "at c10 std torch opgen op_api op_plugin op_infer acl_op utils logging dispatch native detail npu_preparation "
    "Tensor Scalar Shape Signature size_t uint32_t SIZE N input_same_output_size maybe_multiply main time index "
    # What opgen makes up.
    "op guard backward results step launch library opgen_op x_base_format is_jit_disable x_contiguous x_cp x_scalar "
    "output_size_0 output_dtype_0 operand_2 operand_2_text saved_x x_ saved_x_ tensor_list "
    # What autograd provides.
    "grad grads grad_input_mask result result0 grad_out original_self retain_variables self "
    # Python's.
    "lambda lambda_ from async match print len list float kwargs args torch_ F math name overloads getattr _check "
    "_empty _LIBRARY Sequence overload str _opgen_torch"
).split()


class Entries:
    """Each is an entry of the functions file, and perhaps one of `derivatives.yaml`."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def entry(self, arguments, returns="Tensor", name=None, **keys):
        self.count += 1
        return {"func": f"{name or f'op{self.count}'}({arguments}) -> {returns}", "op_api": "all_version", **keys}

    def adapter(self, launched=None, out="out", size="x", **keys):
        exec_ = "aclnnOdd" if launched is None else f"aclnnOdd, x, {launched}, {out}"
        return {"gen_opapi": {**keys, out: {"size": size, "dtype": "x"}, "exec": exec_}}

    def of_types(self):
        for ty in TYPES:
            yield self.entry(f"Tensor x, {ty} v", **self.adapter(self.random.choice([None, "v"]))), None
            entry = self.entry(f"Tensor x, {ty} v", meta={"out": {"size": "x", "dtype": "x"}})
            yield entry, {"name": entry["func"], "x": "[&] { (void)v; return grad; }()"}
            yield self.entry("Tensor x", ty), None

    def of_defaults(self):
        for ty in TYPES:
            for default in DEFAULTS:
                star = self.random.choice(["", "*, "])
                yield self.entry(f"Tensor x, {star}{ty} v={default}", meta={"out": {"size": "x", "dtype": "x"}}), None

    def of_variables(self):
        for name in NAMES:
            other = self.random.choice(NAMES)
            ty = self.random.choice(["Tensor", "Tensor?", "int", "float", "str", "int[]", "Scalar"])
            star = self.random.choice(["", "*, "])
            yield self.entry(f"Tensor x, {star}{ty} {name}", **self.adapter(f'"mode", {name}'), reference="x"), None
            entry = self.entry(f"Tensor x, Tensor {name}, int {other}", "Tensor out", **self.adapter(contiguous="x"))
            # Whatever the op calls so, these are lists in a formula.
            tensor = "grad" if name in ("grads", "grad_input_mask") else name
            call = f"{entry['func'].split('(')[0]}(grad, {tensor}, 1)"
            yield entry, {"name": entry["func"], "x": f"{call} * x * {tensor}"}
            size = f"replace_dim(input_same_output_size(x), 0, {name})"
            checks = [{"that": f"{name} > 0"}]
            adapter = self.adapter(name, size=size, new_params={name: "x.size(0) + 1"})
            yield self.entry("Tensor x", checks=checks, **adapter), None
            size = f"c10::SmallVector<int64_t, {'SIZE' if len(name) % 2 else 'N'}>{{2}}"
            yield self.entry("Tensor x", **self.adapter("1", out=name, size=size)), None
            entry = self.entry("Tensor x", f"Tensor {name}", **self.adapter())
            yield entry, {"name": entry["func"], "x": f"grad * {tensor}"}

    def of_ops(self):
        for name in NAMES:
            entry = self.entry("Tensor x", name=name, exposed="all_version", reference="x", **self.adapter())
            yield entry, {"name": entry["func"], "x": f"{name}(grad)"}
            yield self.entry("Tensor x, int n", name=f"overloaded{self.count}.{name}", **self.adapter()), None
            yield self.entry("Tensor x, int n=1", impl_name=self.random.choice([name, "shared", "op1"])), None
