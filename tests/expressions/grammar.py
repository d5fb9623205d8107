"""Random well-typed expressions. Brackets are only where C++ needs them, so precedence is tested too.

No expression fails at run time: divisors are not zero, indices exist, and optionals are tested first.
"""

import random
import re

PARAMETERS = (
    "Tensor x, Tensor y, Tensor z, Tensor? bias, Tensor[] parts, int k, int m, float f, bool flag, str mode, "
    "int[] dims, float[] scales, bool[2] mask, Scalar alpha, ScalarType kind, int? limit, float? gain, "
    "str? layout, int[]? axes, ScalarType? wanted, Scalar? beta"
)
# The `new_params` that expressions read, with their types as parameters of a rule. Their C++ types are all odd.
LOCALS = {
    "small": ("int", "100000"),
    "count": ("int", "dims.size()"),
    "rows": ("SymInt", "static_cast<int>(x.size(0))"),
    "half": ("SymInt", "concat_dims(x, y)[0] / 2"),
    "pair": ("SymInt[]", "{x.size(0), x.size(1)}"),
    "meta": ("ScalarType", "x.dtype()"),
    "word": ("str", '"sum"'),
    "code": ("int", {"lookup": "mode", "table": {"sum": 2, "mean": -1, "": 0}}),
}
RULES = [
    {"rule": "ceil_div(SymInt a, int b) -> int", "is": "(a + b - 1) / b"},
    {"rule": "halved(Tensor t, int dim) -> int[]", "is": "replace_dim(t, dim, ceil_div(t.size(dim), 2))"},
    {"rule": "both(Tensor t, SymInt[] other) -> int[][]", "is": "{t.sizes(), other}"},
    {"rule": "or_zero(int? n, Scalar s, str text) -> float", "is": 'text == "sum" ? n.value_or(0) : s.toDouble()'},
    {"rule": "squared(int n) -> int", "is": "n * n"},
]


def choices(text: str) -> list[str]:
    return [choice.strip() for choice in re.split(r"[;\n]", text) if choice.strip()]


# For each symbol: the choices that end a branch, and the others.
GRAMMAR = {
    "int": ("$sum", "$sum; $or ? $int : $int"),
    "sum": ("$product", "$product; $sum + $product; $sum - $product"),
    "product": ("$atom", "$atom; $product * $leaf; $product / $divisor; $product % $divisor"),
    "divisor": ("2; 3; -2; -7; k; x.size(0); -x.size(1); (m * 2 + 1)", ""),
    "leaf": ("0; 1; 5; -3; 010; 0x1f; 4L; 6LL; k; m; flag; x.size(0); x.size(-1); x.dim(); code; rows; half", ""),
    "atom": (
        """$leaf; $leaf; x.numel(); y.ndimension(); x.stride(0); x.sym_size(1); x.sym_numel(); x.element_size()
        dims[0]; dims.back(); dims.front(); dims.at(1); parts[1].size(0); parts.back().dim(); mask[1]
        at::Reduction::Mean; INT32_MAX % 9; INT64_MAX % 9; (static_cast<int64_t>(count) - 5)
        static_cast<int64_t>(small) * small % 7; 100000L * 100000 % 7; squared(100000) % 7; std::get<0>(mask)
        static_cast<int64_t>(dims.size() / 2); int64_t(parts.size() - 3); (bias ? bias->size(0) : -1)
        (limit.has_value() ? limit.value() : 4); (!limit ? m : *limit); dims[k * k % 2]; -(-k); !(!bias)""",
        """($int); -($int); +($int); ($bool); (int)($int); static_cast<int64_t>($float); (long)($float)
        int64_t{$float}; int64_t{$int}; int32_t($int); int64_t(static_cast<size_t>($int)); limit.value_or($int)
        std::min($int, $int); std::max($int, $int); std::min<int64_t>($int, $float); max($int, $int); std::abs($int)
        std::max(x.size(0), 2LL); std::min($bool, $bool); abs($int); int64_t(std::abs(dims.size()))
        ($filled)[0]; ($filled).back(); ($filled).front(); ($filled).at(0); std::get<0>($filled)
        int64_t(($shape).size()); int64_t(c10::elementSize($dtype)); ceil_div($int, 4); ($tensor).dim()""",
    ),
    "float": ("$factor", "$factor; $float + $factor; $float - $atom; $atom * $factor; $factor / $divisor"),
    "factor": (
        """0.5; -2.25; 1e1; f; scales[1]; alpha.toDouble(); gain.value_or(2); beta.value_or(3).toDouble()
        (flag ? scales : scales.vec()).back(); (flag ? scales : {0.5, 2})[1]""",
        """($float); -($float); static_cast<double>($int); double{$int}; std::ceil($float); std::floor($float)
        ceil($int); std::abs($float); std::min($float, $float); std::max($float, $int); ($or ? $float : $int)
        gain.value_or($float); or_zero(limit, 2, $str); or_zero(k, alpha, $str)""",
    ),
    "bool": ("$or", "$or; $or ? $bool : $bool"),
    "or": ("$and", "$and; $and; $or || $and"),
    "and": ("$test", "$test; $test; $and && $test"),
    "test": (
        """true; false; flag; !flag; mask.front(); x.defined(); x.is_contiguous(); bias.has_value(); !axes.has_value()
        (bias && bias->defined()); bool(gain); x.is_floating_point(); z.is_complex(); flag == true; parts.empty()
        std::isfinite(f * 1e308); std::isinf(std::floor(f * 1e308)); std::isnan(f * 1e308 - f * 1e308); std::isinf(k)
        isfinite(alpha.toDouble()); toupper("`az{ſß") == "`AZ{ſß"; tolower("@AZ[É") == "@az[É"
        is_transpose_last_two_dims(x); is_transpose_last_two_dims(x.transpose(-1, -2))""",
        """$sum < $sum; $sum <= $sum; $sum > $float; $float >= $sum; $sum == $sum; $sum != $sum; $float != $float
        $sum < $sum == flag; $sum > $sum > 0; !($bool); !($int); static_cast<bool>($float); ($bool) != ($bool)
        $str == $str; $str != $str; ($str).empty(); $dtype == $dtype; $dtype != $dtype; dims.size() > 2
        $shape == $shape; $shape != $shape; ($shape).equals($shape); ($shape).empty(); x.sizes() == {2, 3}
        at::isIntegralType($dtype, $bool); c10::isIntegralType($dtype); at::isFloatingType($dtype)
        isComplexType($dtype); limit == +($sum); +($sum) != limit; gain != 0.5; layout == $str; $dtype == wanted""",
    ),
    "str": (
        'mode; word; "sum"; "Sum"; ""; "a\\"b\\\\"',
        "($or ? $str : $str); layout.value_or($str); toupper($str); tolower($str)",
    ),
    "tensor": ("x; y; z; parts[0]", "($or ? $tensor : $tensor); bias.value_or($tensor)"),
    "dtype": (
        """kind; meta; x.scalar_type(); y.dtype(); at::kHalf; c10::ScalarType::Long; at::kFloat32; kBool; at::kBFloat16
        at::kComplexFloat; static_cast<at::ScalarType>(code + 3); c10::typeMetaToScalarType(z.dtype())
        x.dtype().toScalarType(); at::native::result_type(parts); at::result_type(parts)
        at::native::result_type({x, y, z})""",
        """($or ? $dtype : $dtype); wanted.value_or($dtype); at::promote_types($dtype, $dtype)
        c10::promoteTypes($dtype, $dtype); at::result_type($tensor, $tensor); at::result_type($tensor, alpha)
        at::native::result_type(2.5, $tensor); at::result_type(k, flag); c10::typeMetaToScalarType($dtype)""",
    ),
    # Lists with at least one item.
    "filled": (
        """dims; pair; x.sizes(); y.sym_sizes(); dims.vec(); x.sizes().slice(1); x.sizes().slice(0, x.dim() - 1)
        at::infer_size(x.sizes(), y.sizes()); infer_size(x, y); broadcast_ops_npu_output_size(x, y)
        op_infer::broadcast_ops_npu_output_size(x.sizes(), {1}); broadcast_ops_npu_output_size(x, y.sizes())
        input_same_output_size(x); op_plugin::utils::get_dimlist_for_tensor(x); axes.value_or({1, 2}); halved(x, -1)
        reduce_ops_npu_output_size(x, dims, true); reduce_ops_npu_output_size(x, -1, flag)""",
        """($or ? $filled : $filled); ($or ? $filled : $filled); ($or ? {$int, 2} : $filled); ($filled).vec()
        c10::SmallVector<int64_t, SIZE>{$int, $int}; std::vector<int64_t>{$int}; at::DimVector({$int, 1})
        at::IntArrayRef{$int, dims.size()}; c10::SmallVector<int64_t, 4>($filled); std::vector<int64_t>($filled)
        at::DimVector{$filled}; at::IntArrayRef($filled); array_to_small_vector($filled); axes.value_or($filled)
        concat_dims($shape, $filled); concat_dims($tensor, {$int}, $shape); replace_dim($filled, -1, $int)
        insert_dim($shape, -1, $int); insert_dim($filled, 1, $int); both(x, $filled)[1]""",
    ),
    "shape": (
        """$filled; z.sizes(); at::IntArrayRef{}; std::vector<int64_t>(); at::DimVector({})
        reduce_ops_npu_output_size(x, {}, flag); reduce_ops_npu_output_size(z, {0}, flag)""",
        """$filled; ($or ? $shape : $shape); ($filled).slice(1); slice_dims($shape, k, m); slice_dims(x, 0, -1)
        drop_dim($filled, -1); drop_dim(x, 0); repeat_dim($int, m % 4); reduce_ops_npu_output_size(x, dims, $bool)""",
    ),
}
CHOICES = {symbol: (choices(ends), choices(others)) for symbol, (ends, others) in GRAMMAR.items()}

# How a symbol becomes a whole expression, and that expression's type.
ROOTS = {
    **dict.fromkeys(["int", "sum", "product", "divisor", "leaf", "atom"], ("{}", "int")),
    **dict.fromkeys(["float", "factor"], ("static_cast<int64_t>(({}) * 64)", "int")),
    **dict.fromkeys(["bool", "or", "and", "test"], ("{}", "bool")),
    **dict.fromkeys(["filled", "shape"], ("{}", "int[]")),
    "str": ('{} == "sum"', "bool"),
    "tensor": ("({}).sizes()", "int[]"),
    "dtype": ("{}", "ScalarType"),
}


def expand(text: str, depth: int, rng: random.Random) -> str:
    def choose(match: re.Match[str]) -> str:
        ends, others = CHOICES[match[1]]
        choice = rng.choice(others if others and depth > 0 and rng.random() < 0.7 else ends)
        return expand(choice, depth - (not re.fullmatch(r"\$\w+", choice)), rng)

    return re.sub(r"\$(\w+)", choose, text)


def expressions(seed: int) -> dict[str, str]:
    """Expressions with their types. Every choice of the grammar is the outermost part of at least one."""
    rng, found = random.Random(seed), {}
    for symbol, (ends, others) in CHOICES.items():
        root, ty = ROOTS[symbol]
        for choice in ends + others:
            for depth in (0, 1, 2):
                text = root.format(expand(choice, depth, rng))
                # These may view a temporary, which `auto` must not keep.
                if ty == "int[]" and re.search(r"\?|ArrayRef|value_or|slice\(", text):
                    text = f"array_to_small_vector({text})"
                found[text] = ty
    return found
