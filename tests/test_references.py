"""`check` and Python agree on which references are valid."""

import json
import random
import textwrap

SOUND = [
    "x * (x + 1) if n > 0 else -x",
    "torch.cat([*x.split(2, dim=-1), x[..., 1:]], 0), F.relu(x)",
    "x.sum(dim=n, keepdim=True)\n+ x.mean()  # both",
    "y = x * 10\nfor i in range(n):\n    if i % 2 == 0:\n        continue\n    y = y + f'{i}'.count('1')\nreturn y",
    "def twice(v):\n    return v * 2\nwith torch.no_grad() as mode:\n    y = twice(x)\nreturn(y)",
    "return (lambda v, k=1: v**k)(x, k=n), {'a': 1.5e3}['a']",
]
PIECES = [*"()[],:=*.'0", " ", "\n", "    ", " if ", "return ", " as ", "print ", "else", "，", "&&", "!", "n=1, "]


def slips(count):
    chooser = random.Random(1)
    for _ in range(count):
        text = chooser.choice(SOUND)
        start = chooser.randrange(len(text))
        yield (
            text[:start] + chooser.choice([chooser.choice(PIECES), ""]) + text[start + chooser.randrange(3) :]
        ).strip()


def compiles(source):
    try:
        compile(source, "reference", "exec")
    except SyntaxError:
        return False
    return True


def is_python(text):
    is_expression = compiles(f"_ = [{text}\n]") and compiles(f"_ = ({text}\n)")
    return is_expression or compiles("def f(x, n):\n" + textwrap.indent(text, "    "))


def test_check_refuses_what_python_does(opgen, tmp_path, recwarn):
    texts = [*SOUND, *slips(3000)]
    entries = [
        {"func": f"op{index}(Tensor(a!) x, int n) -> ()", "op_api": "v2.10", "reference": text}
        for index, text in enumerate(texts)
    ]
    lines = "".join(f"  - {json.dumps(entry, ensure_ascii=False)}\n" for entry in entries)
    (tmp_path / "op_plugin_functions.yaml").write_text(f"all_version: [v2.10]\ncustom:\n{lines}", encoding="utf-8")
    found = json.loads(opgen("check", tmp_path, "--format", "json").stdout)["diagnostics"]
    refused = {texts[each["line"] - 3] for each in found}
    invalid = {text for text in texts if not is_python(text)}
    assert 300 < len(invalid) < len(set(texts)) - 300
    # The grammar cannot spread a number, which Python compiles and then fails on.
    assert (sorted(invalid - refused), [text for text in refused - invalid if ", * 10" not in text]) == ([], [])
