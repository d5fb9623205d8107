//! Hand-written Meta functions.

use super::{META, expect, reports, spec};

fn meta(func: &str, keys: &str, parameters: &str, body: &str) -> String {
    let body = body.replace('\n', "\n    ");
    format!("{}{META}ONE = 1\n@impl(m, 'npu_f')\ndef f({parameters}):\n    {body}\n", spec(func, keys))
}

#[test]
fn parameters_are_bound_as_the_dispatcher_binds_them() {
    let func = "npu_f(Tensor self, Tensor y, int k=1, *, str mode='a', float p=1e-3) -> Tensor";
    for (parameters, expected) in [
        ("self, y, k=1, *, mode='a', p=0.001", ""),
        ("y, z, count: int = ONE, p=1e-3, mode=\"a\"", ""),
        ("*args, **kwargs", ""),
        ("self, y, k=True, *, mode='a', p=1e-3, spare=None", ""),
        ("self, y, k=1, *, mode='a'", "does not take `p`"),
        ("self, y, k=1, *, kind='a', p=1e-3", "does not take `mode`"),
        ("self, y, *, k=1, mode='a', p=1e-3", "does not take `k` by position"),
        ("self, k=1, *, mode='a', p=1e-3", "does not take `y`"),
        ("y, self, k=1, *, mode='a', p=1e-3", "`y` receives the argument `self`"),
        ("self, y, spare=0, k=1, *, mode='a', p=1e-3", "`spare` receives the argument `k`"),
        ("self, y, k=1, *, mode='a', p=1e-3, out", "requires `out`"),
        ("self, y, k, *, mode='a', p=1e-3", "has no default for `k`"),
        ("self, y, k=None, *, mode='a', p=1e-3", "`k` defaults to `None`"),
    ] {
        expect(&meta(func, "all_version", parameters, "return torch.empty(len(locals()))"), expected);
    }
}

#[test]
fn results_are_counted_where_they_can_be() {
    for (results, body, expected) in [
        ("(Tensor, Tensor)", "return x, x", ""),
        ("(Tensor, Tensor)", "return x.sort()", ""),
        ("(Tensor, Tensor)", "both = [x]\nboth.append(x)\nreturn tuple(both)", ""),
        ("(Tensor, Tensor)", "def inner():\n    return x\nreturn (*inner(), x, x)", ""),
        ("Tensor[]", "return [x, x, x]", ""),
        ("(Tensor, Tensor)", "if x.dim():\n    return x, x\nall = (x, x, x)\nreturn all", "returns 3 values"),
        ("(Tensor, Tensor)", "for _ in x:\n    return x.new_empty(1)\nreturn x, x", "returns 1 value,"),
    ] {
        expect(&meta(&format!("npu_f(Tensor x) -> {results}"), "all_version", "x", body), expected);
    }
}

#[test]
fn names_follow_pythons_scopes() {
    for (body, expected) in [
        ("import os.path as p, math\nreturn p.join(math.pi, key=[i for i in x if (n := i)], n=n)", ""),
        (
            "try:\n    a, (b, *c) = x\nexcept KeyError as e:\n    print(e, a, b, c, lambda v, w=x: v + w + ONE)",
            "",
        ),
        ("with x as (a, b):\n    x.field = a + b", ""),
        ("torch._check(True, lambda: f'{x.dim()} and {y.dim()}')", "reads `y`"),
        ("return input.new_empty(input.shape)", "reads `input`"),
        (
            "return helper(x)\n\rdef helper(v):\n    return helper(w)",
            "a helper of the Meta function of `npu_f` reads `w`",
        ),
        ("return y\n\rfrom shapes import *", ""),
    ] {
        expect(&meta("npu_f(Tensor x) -> Tensor", "all_version", "x", body).replace("    \r", ""), expected);
    }
}

#[test]
fn outputs_are_compared_with_the_spec() {
    let keys =
        "all_version\n    gen_opapi:\n      out: {size: '{x.size(0), 8}', dtype: x}\n      exec: aclnnF";
    for (body, expected) in [
        ("rows, _ = a.shape\nreturn a.new_empty(rows, 8)", ""),
        ("return a.new_empty((a.size(-2), 8))", ""),
        ("return a.new_empty((b.size(1), 8))", ""),
        ("size = [a.size(1), 8]\nsize[0] = a.size(0)\nreturn a.new_empty(size)", ""),
        ("size = [a.size(0)]\nfor _ in b:\n    size.append(8)\nreturn a.new_empty(size)", ""),
        ("n = a.size(1)\nif b.dim():\n    n = a.size(0)\nreturn a.new_empty([n, 8])", ""),
        (
            "return a.new_empty([a.shape[1], 8])",
            "`x.size(1)` in dimension 0, and the spec gives it `x.size(0)`",
        ),
        ("return a.new_empty([a.size(0), 8, 1])", "3 dimensions"),
        ("return torch.empty([a.size(0), 8], dtype=b.dtype)", "the dtype of `y`"),
        ("return a.new_empty([a.size(0), 8], dtype=torch.half)", "the dtype `float16`"),
        ("return a.new_empty([a.size(0) // 1, int(16 / 2)])", ""),
        ("import math\nreturn a.new_empty([int(math.ceil(a.size(0) / 1)), 8])", ""),
        ("n = a.size(0)\nreturn a.new_empty([int(n * 2 / 2), 8])", "casts it with `int`"),
        (
            "size = list(a.shape)\nif b.dim():\n    size[1] = size[1] / 2\nreturn a.new_empty(size)",
            "uses the float",
        ),
    ] {
        expect(&meta("npu_f(Tensor x, Tensor y) -> Tensor", keys, "a, b", body), expected);
    }
}

#[test]
fn registrations_count_in_the_versions_that_their_guards_allow() {
    let head = spec("npu_f(Tensor x) -> Tensor", "[v2.9, newest]\n    exposed: [v2.9, newest]") + META;
    let register = "    m.impl('npu_f', lambda x: x)\n";
    for (guard, expected) in [
        ("if torch.__version__ >= '2.9':", ""),
        ("if _is_pytorch_version_ge('2.9.0'):", ""),
        ("if hasattr(torch.ops.npu, 'npu_f'):", ""),
        ("if '2.7.' in torch.__version__:\n    pass\nelif not torch.__version__.startswith('2.8'):", ""),
        ("if torch.__version__ < '2.8.0':\n    pass\nelse:", "registered for v2.8, where"),
        ("if torch.__version__ >= '2.10':", "no Meta function for v2.9"),
        (&format!("if torch.__version__ >= '2.10':\n{register}elif torch.__version__ >= '2.9':"), ""),
    ] {
        expect(&format!("{head}{guard}\n{register}"), expected);
    }
    let unguarded = head + register.trim_start();
    expect(&unguarded, "registered for v2.7 to v2.8, where");
    assert_eq!((reports(&unguarded, "--torch 2.9").len(), reports(&unguarded, "--torch 2.8").len()), (0, 1));
}

#[test]
fn a_meta_is_missing_only_where_it_is_needed() {
    let exposed = "all_version\n    exposed: all_version";
    let listed = "#> /test/allowlist_for_publicAPI.json\n{\"torch_npu\": {\"all_version\": [\"npu_f\"]}}\n";
    let func = "npu_f(Tensor x) -> Tensor";
    expect(&(spec(func, "all_version") + META + "m.impl('_npu_format_cast', lambda x: x)\n"), "");
    expect(&(spec(func, "all_version") + META + listed), "missing-meta");
    expect(&(spec(func, &format!("{exposed}\n    meta:\n      y: {{size: x, dtype: x}}")) + META), "");
    expect(&(spec("npu_f(Tensor(a!) x) -> ()", exposed) + META), "");
}

#[test]
fn a_default_that_cannot_change_a_result_is_not_reported() {
    for (declared, written, body, is_reported) in [
        ("int k=1", "2", "return x.new_empty(1, k=3)", false),
        ("int k=1", "None", "if k is None:\n    k = 1\nreturn x.new_empty(k)", false),
        ("int? k=None", "1", "k = k if k is not None else 1\nreturn x.new_empty(k)", false),
        ("int k=1", "None", "if k is None:\n    k = 2\nreturn x.new_empty(k)", true),
        ("int k=1", "None", "n = k\nif k is None:\n    k = 1\nreturn x.new_empty(n)", true),
        ("int? k=None", "1", "return x.new_empty(size=[k])", true),
    ] {
        let func = format!("npu_f(Tensor x, {declared}) -> Tensor");
        let fixture = meta(&func, "all_version", &format!("x, k={written}"), body);
        expect(&fixture, if is_reported { "meta-default" } else { "" });
    }
}

#[test]
fn kept_strides_are_held_against_a_generated_adapter() {
    let keys = "all_version\n    gen_opapi:\n      out: {size: x, dtype: x}\n      exec: aclnnF";
    for (body, expected) in [
        ("return torch.empty_like(a)", "keeps the strides of `x`"),
        ("y = torch.zeros_like(a)\nreturn torch.empty_like(y)", "keeps the strides of `x`"),
        ("return torch.empty_like(a, memory_format=torch.contiguous_format)", ""),
        ("return torch.empty_like(a).contiguous()", ""),
        ("a = a.contiguous()\nreturn torch.empty_like(a)", ""),
        ("return torch.empty_like(a.new_empty(a.shape))", ""),
        ("assert a.is_contiguous()\nreturn torch.empty_like(a)", ""),
    ] {
        expect(&meta("npu_f(Tensor x) -> Tensor", keys, "a", body), expected);
    }
}

#[test]
fn kept_strides_are_held_against_a_hand_written_adapter() {
    let python = "return x.new_empty(1), torch.empty_like(x)";
    let fixture = meta("npu_f(Tensor x) -> (Tensor, Tensor)", "all_version", "x", python);
    for (body, is_reported) in [
        ("auto y = prep::apply_tensor(x); return std::make_tuple(std::move(n), std::move(y));", true),
        ("at::Tensor y; if (c) { y = at::empty(s, o); } else { y = at::zeros(s, o); } return {n, y};", true),
        ("auto y = prep::apply_tensor(x); return std::tuple<at::Tensor, at::Tensor>(y, n);", false),
        ("auto y = at::empty_like(x); return std::tie(n, y);", false),
        ("auto y = prep::apply_tensor(x).t(); return {n, y};", false),
        ("auto y = prep::apply_tensor(x); y = restride(y); return {n, y};", false),
        ("auto y = prep::apply_tensor(x); return finish(n, y);", false),
        ("TORCH_CHECK(x.is_contiguous()); auto y = prep::apply_tensor(x); return {n, y};", false),
    ] {
        let cpp = format!(
            "#> /op_plugin/F.cpp\nnamespace op_api {{ Pair npu_f(const at::Tensor& x) {{ {body} }} }}\n"
        );
        expect(&(fixture.clone() + &cpp), if is_reported { "meta-strides" } else { "" });
    }
}
