"""Seeded operators, each with a call and the node that the call has to become. None of it comes from opgen."""

import keyword
import random
import struct
from dataclasses import dataclass, field

import torch

# Python's keywords, and names that the generated module or torchair uses.
NAMES = "x y lambda from yield kwargs list torch len ge named given inputs attrs results op converter w0 w1 w2".split()
TEXT = 'a "b" \\ {c} \'d\' %s\n算")  # '
# Each type in a schema, its type in a prototype, its default, and two values with what a node holds for them.
# The first value is the default, if there is one.
ATTRIBUTES = [
    ("int", "int", "-3", [(-3, -3), (2**62, 2**62)]),
    ("float", "float", "1", [(1.0, 1.0), (0.1, 0.10000000149011612)]),
    ("Scalar", "float", "2", [(2, 2.0), (True, 1.0)]),
    ("bool", "bool", "True", [(True, True), (False, False)]),
    ("str", "string", "'a, \"b\"'", [('a, "b"', b'a, "b"'), (TEXT, TEXT.encode())]),
    ("int[2]", "list_int", "4", [([4, 4], [4, 4]), ([0, -1], [0, -1])]),
    ("float[]", "list_float", None, [([], []), ([0.5, -2], [0.5, -2.0])]),
    ("bool[]", "list_bool", None, [([], []), ([True, False], [True, False])]),
]
# aclnn cannot pass these. GE numbers float32 as 0, float16 as 1, int64 as 9 and bfloat16 as 27.
FOR_GRAPHS = [
    ("ScalarType", "type", "long", [(torch.int64, 9), (torch.bfloat16, 27)]),
    ("ScalarType[]", "list_type", None, [([], []), ([torch.float32, torch.float16], [0, 1])]),
    ("str[]", "list_string", None, [([], []), (["", TEXT], [b"", TEXT.encode()])]),
    ("int[][]", "list_list_int", None, [([[1], []], [[1], []]), ([[1, 2], [3, 4]], [[1, 2], [3, 4]])]),
]
# Each `ValueDepend` list, its dtypes, a value, its format for `struct`, and its dtype's number in a GE file.
LISTS = [
    ("int[]", ["int32", "int64"], [5, -(2**40)], "q", 8),
    ("int[]", "int64", [], "q", 8),
    ("float[]", "float32", [0.1, 2], "f", 1),
    ("bool[]", "bool", [True, False], "?", 11),
]


@dataclass
class Case:
    entry: dict
    # A tensor is given as its size, in a tuple.
    positional: list = field(default_factory=list)
    keywords: dict = field(default_factory=dict)
    node: dict = field(default_factory=lambda: {"inputs": [], "attributes": {}, "outputs": [], "results": []})


def case(seed, number):
    draw = random.Random(f"{seed} {number}")
    names, is_for_graphs = draw.sample(NAMES, len(NAMES)), number % 3 == 0
    supports, keys, arguments, written = {}, {"type": f"Seeded{number}"}, [], []
    made = Case({"op_api": "all_version", "gen_operator": keys})
    tensors = iter(f"tensor {index}" for index in range(99))

    def declare(name, dtype="float32"):
        supports[name] = {"dtype": dtype, "name": draw.choice([name, f"cann_{name}"])}
        return supports[name]["name"]

    kinds = ["Tensor", "Tensor?", "Tensor[]", "written", *([] if is_for_graphs else ["list", "list?"])]
    for kind in ["Tensor", *draw.choices(kinds, k=draw.randint(1, 4))]:
        name, is_absent = names.pop(), kind.endswith("?") and draw.random() < 0.5
        if kind.startswith("list"):
            ty, dtype, value, letter, code = draw.choice(LISTS)
            data = struct.pack(f"{len(value)}{letter}", *value).hex(" ")
            kind, fed = ty + kind[4:], [(declare(name, dtype), f"constant of dtype {code}: {data}")]
        elif kind == "Tensor[]":
            own, value = declare(name), [(3,)] * draw.randint(0, 3)
            fed = [(f"{own}{index}", next(tensors)) for index in range(len(value))]
        else:
            value, fed = (2, 3), [(declare(name), None if is_absent else next(tensors))]
        if kind == "written":
            kind = f"Tensor(a{len(written)}!)"
            written.append(fed[0][0])
        arguments.append((f"{kind} {name}", name))
        made.positional.append(None if is_absent else value)
        made.node["inputs"] += [(fed[0][0], None)] if is_absent else fed

    pool = draw.sample(ATTRIBUTES, 4) + (FOR_GRAPHS if is_for_graphs else [])
    for at, (ty, kind, default, values) in enumerate(draw.sample(pool, len(pool))):
        name, choice = names.pop(), draw.randrange(2)
        own = keys.setdefault("attributes", {}).setdefault(name, {"name": draw.choice([name, f"cann_{name}"])})["name"]
        made.node["attributes"][own] = kind, values[choice][1]
        # torch cannot compile a call with a keyword argument that Python reserves.
        is_keyword = at > 0 and not keyword.iskeyword(name)
        if is_keyword and (choice or not default):
            made.keywords[name] = values[choice][0]
        elif not is_keyword:
            made.positional.append(values[choice][0])
        arguments.append(
            (f"{ty} {name}{f'={default}' if default and is_keyword else ''}", None if is_keyword else name)
        )

    results = []
    for kind in draw.choices(["plain", "plain", "scratch", "absent", "present"], k=draw.randrange(3)) + ["plain"] * (
        not written
    ):
        name = f"out{len(made.node['outputs'])}"
        more = {"scratch": {"scratch": True}, "absent": {"when": "1 > 2"}, "present": {"when": "2 > 1"}}
        keys[name] = {"size": arguments[0][1], "dtype": "at::kFloat", **more.get(kind, {})}
        made.node["outputs"].append(declare(name))
        if kind != "scratch":
            results.append((name, kind))
    draw.shuffle(results)
    made.node["outputs"] += written
    made.node["results"] = [supports[name]["name"] for name, kind in results if kind != "absent"]

    before, after = ([text for text, name in arguments if bool(name) == wanted] for wanted in (True, False))
    returns = ", ".join(f"Tensor {name}" for name, _ in results)
    made.entry["func"] = f"seeded{number}({', '.join(before + ['*'] * bool(after) + after)}) -> ({returns})"
    keys.update(supports=supports, language="tik" if is_for_graphs else "ascendc")
    return made


def cases(seed, count):
    return [case(seed, number) for number in range(count)]
