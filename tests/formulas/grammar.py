"""Seeded formulas. Some are well typed, and in the others a value has been put where another type belongs."""

import random
import re

from formulas.aten import listed

PARAMETERS = (
    "Tensor x, Tensor raw, Tensor? w, Tensor[] xs, Tensor?[] holes, int k, SymInt n, float p, bool flag, Scalar alpha, "
    "int[] dims, SymInt[] shape, str layout_name, ScalarType kind, int? limit, float? gain, "
    "int[]? axes, SymInt[]? extent, str? mode, Scalar? beta"
)
CALLEES = [
    "scale_by(Tensor x, Tensor? bias=None, float factor=1.0) -> Tensor",
    "spread(Tensor x, int[] dims, int[]? axes=None, str? mode=None) -> (Tensor, Tensor)",
    "gather_up(Tensor[] xs, Tensor?[] holes, SymInt n, Scalar alpha) -> Tensor",
]
# For each type, its values and then the ways to build one. `<int>` stands for an expression of that type.
FORMS = {
    "Tensor": (
        "grad; x; raw; w; result; w.value(); *w; xs[0]; at::Tensor{}; at::zeros_like(x); at::zeros_like(w)",
        "<Tensor> + <Tensor>; <Tensor> * <int>; <float> * <Tensor>; <Tensor> / <Scalar>; -<Tensor>; <Tensor> > <float>;"
        "<bool> ? <Tensor> : <Tensor>; <Tensor>.sum(<int[]>, <bool>); <Tensor>.to(<ScalarType>); <Tensor> % <int>;"
        "<Tensor>.reshape_symint(<SymInt[]>); <Tensor>.view(<int[]>); <Tensor>.unsqueeze(<int>); <Tensor> * <SymInt>;"
        "<Tensor?>.value_or(<Tensor>); <Tensor?>->t(); <Tensor[]>[<int>]; at::cat(<Tensor[]>, <int>); <Tensor>[<int>];"
        "at::zeros(<int[]>, <Tensor>.options()); at::where(<Tensor>, <Tensor>, <Tensor>); <Tensor>.pow(<Scalar>);"
        "at::linear(<Tensor>, <Tensor>, <Tensor?>); maybe_multiply(<Tensor>, <Scalar>); <Tensor>.view({<int>, -1});"
        "scale_by(<Tensor>, <Tensor?>, <float>); scale_by(<Tensor>, <Tensor>); std::get<0>(<Tensor>.max(<int>));"
        "std::get<1>(spread(<Tensor>, <int[]>, <int[]?>, <str?>)); std::get<0>(spread(<Tensor>, {<int>}, <int[]>));"
        "gather_up(<Tensor[]>, holes, <SymInt>, <Scalar>); gather_up({<Tensor>, grad}, {w, x}, <int>, <float>)",
    ),
    "int": (
        "k; 2; -k; x.dim(); raw.dim(); w.dim(); x.size(0); w.numel(); *limit; dims[0]",
        "<int> + <int>; <int> / <int>; <int> % <int>; <Tensor>.size(<int>); <int[]>.back(); <int?>.value_or(<int>);"
        "<bool> ? <int> : <int>; std::max<int64_t>(<int>, <int>); static_cast<int64_t>(<float>); <Scalar>.toLong();"
        "<SymInt>.expect_int(); <int[]>[<int>]; <int?>.value(); int64_t(<Tensor[]>.size()); std::abs(<int>)",
    ),
    "SymInt": (
        "n; x.sym_size(0); w.sym_numel(); raw.sym_size(-1); shape[0]",
        "<SymInt> * <int>; <SymInt> / <SymInt>; <int> % <SymInt>; <SymInt[]>[<int>]; <Tensor>.sym_size(<int>);"
        "c10::SymInt(<int>); <bool> ? <SymInt> : <SymInt>; <SymInt>.max(<int>)",
    ),
    "float": (
        "p; 0.5; gain.value(); M_PI",
        "<float> * <int>; <int> / <float>; std::sqrt(<float>); std::pow(<float>, <int>); <Scalar>.toDouble();"
        "<float?>.value_or(<float>); <bool> ? <float> : <int>; double(<int>); <Tensor>.item<double>()",
    ),
    "bool": (
        "flag; true; w.defined(); w.has_value(); !w; !axes; w != c10::nullopt; beta.has_value()",
        "<int> < <int>; <SymInt> == <int>; <float> >= <int>; <bool> && <bool>; !<bool>; <str> == <str>;"
        "<ScalarType> == <ScalarType>; <Tensor?>.has_value(); <int[]?>.has_value(); <str?>.has_value();"
        "<int[]>.empty(); <int[]> == <int[]>;"
        "<int?> == <int>; <int[]?> == c10::nullopt; <Tensor>.defined(); <Tensor?> && <bool>",
    ),
    "Scalar": ("alpha; *beta; at::Scalar(2)", "at::Scalar(<float>); <Tensor>.item(); -<Scalar>; beta.value_or(<int>)"),
    "int[]": (
        "dims; x.sizes(); w.strides(); *axes; dims.vec()",
        "at::IntArrayRef{<int>, 1}; <int[]>.slice(1); <int[]?>.value(); <int[]?>.value_or(<int[]>); <Tensor>.sizes();"
        "<bool> ? <int[]> : <int[]>; std::vector<int64_t>{<int>, 1}",
    ),
    "SymInt[]": ("shape; x.sym_sizes(); w->sym_sizes(); x.sym_strides(); extent.value()", "<SymInt[]>.slice(1)"),
    "Tensor[]": ("xs", "<Tensor>.unbind(<int>); <Tensor[]>.slice(1); std::vector<at::Tensor>{<Tensor>, grad}"),
    "ScalarType": (
        "kind; at::kFloat; x.scalar_type(); w.scalar_type()",
        "<Tensor>.scalar_type(); at::promote_types(<ScalarType>, <ScalarType>); <bool> ? <ScalarType> : <ScalarType>",
    ),
    "str": ('layout_name; *mode; mode.value_or("sum")', "<str?>.value()"),
    "Tensor?": ("w; holes[0]", "<bool> ? w : c10::nullopt; c10::optional<at::Tensor>(<Tensor>); <bool> ? w : w"),
    "int?": ("limit", "<bool> ? <int?> : c10::nullopt; c10::optional<int64_t>(<int>)"),
    "float?": ("gain", "<bool> ? <float?> : <float?>"),
    "int[]?": ("axes", "<bool> ? <int[]?> : c10::nullopt"),
    "str?": ("mode", "<bool> ? <str?> : <str?>"),
}
STRAYS = ['"sum"', "{}", "{1, 2}", "c10::nullopt", "x.shape", "x.dtype()", "x.options()", "-1", "holes", "x.sizes"]
HOLE = re.compile(f"(?<![\\w])<({'|'.join(map(re.escape, FORMS))})>")


def aten_forms(known: set[tuple[str, str]]) -> list[str]:
    """A call of each function and method that gives a tensor, with its arguments that have no default."""
    forms = []
    for name, signature in sorted(known & listed()):
        parameters, _, result = signature.partition("-> ")
        types = [ty for ty in parameters.split() if not ty.endswith("=")]
        if result == "Tensor" and all(ty in FORMS for ty in types):
            callee = f"<Tensor>{name}" if name.startswith(".") else f"at::{name}"
            forms.append(f"{callee}({', '.join(f'<{ty}>' for ty in types)})")
    return forms


def formulas(seed: int, count: int, of_aten: list[str]) -> list[tuple[str, bool]]:
    """Each formula, and whether it was built to be well typed."""
    rng = random.Random(seed)

    def fill(form, depth, slips):
        def hole(match):
            if rng.random() < slips:
                text = rng.choice(STRAYS) if rng.random() < 0.2 else build(rng.choice(list(FORMS)), depth - 1, 0)
            else:
                text = build(match[1], depth - 1, slips)
            is_argument = re.search(r"(\(|\{|, )$", form[: match.start()]) and form[match.end()] in ",)}"
            return text if is_argument or re.fullmatch(r"[\w.:]+(\(\w*\))?|\{.*\}", text) else f"({text})"

        return HOLE.sub(hole, form)

    def build(ty, depth, slips):
        forms = FORMS[ty][depth > 0 and rng.random() < 0.7]
        return fill(rng.choice(forms.split(";")).strip(), depth, slips)

    def formula(place):
        slips = 0.25 * (place % 3 > 0)
        if place % 4 == 0:
            # Which overload C++ takes for these is not known here, so none counts as well typed.
            return fill(rng.choice(of_aten), 1, slips), False
        root = rng.choice(["<Tensor>", "grad * <int>", "grad * <float>", "<bool> ? grad : x", "grad.view(<int[]>)"])
        return fill(root, 3 if slips else 4, slips), slips == 0

    return [formula(place) for place in range(count)]
