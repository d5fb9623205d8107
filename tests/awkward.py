"""Entries drawn from every schema type, odd defaults, names with another meaning, and each way to shape a result."""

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
    "out_size out_dtype one mode_value_text saved_x x_ saved_x_ tensor_list "
    # What autograd provides.
    "grad grads grad_input_mask result result0 grad_out original_self retain_variables self "
    # Python's.
    "lambda lambda_ from async match print len list float kwargs args torch_ F math name overloads getattr _check "
    "_empty _LIBRARY Sequence overload str _opgen_torch"
).split()

SHAPED = "Tensor x, Tensor y, Tensor? w, Tensor[] parts, int k, int[] dims, bool flag, ScalarType? kind"
SIZES = (
    "x; y; w.value_or(y); parts[0]; dims; {k}; {}; {x.size(k), y.numel()}; {x.numel() / k, x.dim() % k}; {dims[k]}; "
    "{x.stride(0)}; {w->dim()}; flag ? x.sizes() : y.sizes(); broadcast_ops_npu_output_size(x, y); "
    "reduce_ops_npu_output_size(x, dims, flag); concat_dims(x, dims); slice_dims(x, k, -1); drop_dim(x, k); "
    "replace_dim(x, k, dims.back()); insert_dim(y, k, 3); repeat_dim(2, k); divide_dim(x, -1, k); irange(k); "
    "map_dims(x, d, (d - k) / 2); {multiply_integers(dims)}; x.sizes().slice(k); {CeilDiv(x.size(0), k)}; "
    "{x.is_contiguous() ? 1 : 2}; {std::max(k, y.dim())}; drop_dim(x, y); {x.size(0) * 1.5}"
).split("; ")
DTYPES = (
    "x; y; at::kLong; kind.value_or(at::kHalf); at::result_type(x, y); promoteTypes(x.scalar_type(), at::kInt); "
    "x.is_floating_point() ? x.scalar_type() : at::kFloat; at::native::result_type(parts); w.value_or(x)"
).split("; ")
CONDITIONS = (
    "flag; w.has_value(); k >= 0; x.dim() > 1; x.sizes() == y.sizes() || flag; !dims.empty() && dims[0] < x.dim(); "
    "x.size(-1) % 2 == 0; x.scalar_type() == y.scalar_type()"
).split("; ")
VALUES = (
    "first.t(); first.transpose(0, k); first.to(y.scalar_type()); first.flatten(); first.unsqueeze(k); "
    "first.select(0, k); first.permute(dims); first.reshape({-1, 2}); first.expand(y.sizes()); x; y.contiguous(); "
    "x.transpose(0, -1).clone()"
).split("; ")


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

    def of_shapes(self):
        choice = self.random.choice

        def new(**keys):
            return {"size": choice(SIZES), "dtype": choice(DTYPES), **keys}

        for _ in range(40):
            when, checks = choice(CONDITIONS), choice([{}, {"checks": [{"that": choice(CONDITIONS)}]}])
            optional = {"when": when, **choice([{}, {"otherwise": "empty"}])}
            listed = new(**{"for": choice(["t in parts", "i in irange(k)"])}, **choice([{}, {"when": when}]))
            value = {"value": choice(VALUES), **choice([{}, {"when": when}])}
            scratch = new(scratch=True)
            # Meta does not size working memory that no result comes from, so a fault there is the adapter's alone.
            scratch |= {} if "first" in value["value"] else {"size": "x", "dtype": "x"}
            for arguments, returns, first, second in [
                ("", "(Tensor, Tensor)", new(), new(**choice([{}, {"fill": 0}]))),
                ("", "(Tensor, Tensor)", new(when=when), new(**optional)),
                ("", "(Tensor, Tensor[])", {"copy_of": choice("xy"), **choice([{}, {"when": when}])}, listed),
                ("", "Tensor", scratch, value),
                (
                    ", *, Tensor(a!) first, Tensor(b!) second",
                    "(Tensor(a!), Tensor(b!))",
                    new(),
                    {"size": choice(SIZES)},
                ),
            ]:
                copies = choice([{}, {"contiguous": ["x", "w", "parts"]}])
                body = {"first": first, "second": second, **copies, "exec": "aclnnOdd, x, w, parts, -1, true, first"}
                yield self.entry(SHAPED + arguments, returns, gen_opapi=body, **checks), None
