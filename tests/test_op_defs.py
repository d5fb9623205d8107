"""Seeded `OpDef`s in many spellings. `import` reads what a C++ compiler makes of each, or gives a diagnostic."""

import json
import random
import re
import subprocess

import yaml

TYPES = {"DT_FLOAT16": "float16", "DT_FLOAT": "float", "DT_INT32": "int32", "DT_INT8": "int8"}
# It records the calls. As in CANN, a name that comes again means the same operand.
RECORDER = f"""
#include <cstdint>
#include <deque>
#include <iostream>
#include <string>
#include <vector>
namespace ge {{
using DataType = const char*;
{" ".join(f'DataType const {name} = "{dtype}";' for name, dtype in TYPES.items())}
}}
struct Part {{
    std::string name;
    std::vector<ge::DataType> types;
    bool is_strided = false;
    int64_t number = 0;
    Part& DataType(std::vector<ge::DataType> given) {{ return types = given, *this; }}
    Part& IgnoreContiguous() {{ return is_strided = true, *this; }}
    Part& AttrType(int) {{ return *this; }}
    Part& Int(int64_t given) {{ return number = given, *this; }}
}};
const int OPTIONAL = 1;
struct OpDef {{
    std::deque<Part> inputs;
    Part other;
    OpDef(const char*) {{}}
    Part& Output(const char*) {{ return other; }}
    Part& Attr(const char*) {{ return other; }}
    Part& Input(const char* name)
    {{
        for (Part& part : inputs) if (part.name == name) return part;
        return inputs.emplace_back(Part{{name}});
    }}
    ~OpDef()
    {{
        std::cout << "[" << other.number << ", [";
        for (Part& part : inputs) {{
            std::cout << (&part == &inputs[0] ? "[\\"" : ", [\\"") << part.name << "\\", " << part.is_strided;
            for (auto type : part.types) std::cout << ", \\"" << type << "\\"";
            std::cout << "]";
        }}
        std::cout << "]]\\n";
    }}
}};
"""
# Each is what stands before the class, in it, and in its constructor. `@` is the input's name, and A and B are dtypes.
READABLE = [
    ("", "", 'this->Input("@").DataType({A, B});'),
    ("", "", 'OpDef::Input("@").DataType({{A, B}});'),
    ("", "", 'Input("@").DataType({B, B}).IgnoreContiguous().DataType(LIST{A, B});'),
    ("", "", 'LIST @ = {A}; @.push_back(B); (*this).Input("@").DataType(@); @.push_back(A);'),
    ("", "", 'LIST @; @ = {A, B}; Input("@").DataType(@); Input("@").IgnoreContiguous();'),
    ("", "", 'auto& @ = this->Input("@"); @.DataType({A, B}); @.IgnoreContiguous();'),
    ("const LIST @ = {A, B}; namespace other { const LIST @ = {B, A}; }", "", 'Input("@").DataType(@);'),
    ("const LIST @ = {A, A}; namespace other { const LIST @{B, A}; }", "", 'Input("@").DataType(other::@);'),
    ("const LIST @ = {A, A}; void f@() { LIST @ = {B, B}; }", "", 'const auto& r@ = @; Input("@").DataType(r@);'),
    ("static LIST @() { return {A, B}; }", "", 'Input("@").DataType(@());'),
    ("const auto @ = A;", 'void Add@() { Input("@").DataType({@, B}); }', "Add@();"),
    ("const LIST @ = {A, A};", "const LIST @ = {B, A};", 'Input("@").DataType(@);'),
]
TRICKY = [
    ("", "", 'LIST @ = {A, A}; @[1] = B; Input("@").DataType(@);'),
    ("", "", 'LIST @ = {A}; auto& r@ = @; r@.push_back(B); Input("@").DataType(@);'),
    ("", "", 'LIST @(1, A); @.push_back(B); Input("@").DataType(@);'),
    ("", "", 'Input("@").DataType({A, B}); if (false) { Input("@").IgnoreContiguous(); }'),
    ("LIST @ = {A}; bool grown@ = (@.push_back(B), true);", "", 'Input("@").DataType(@);'),
    ('void Add@(OpDef& op) { op.Input("@").DataType({A, B}); }', "", "Add@(*this);"),
    ("", "", 'for (auto each : {"@"}) Input(each).DataType({A, B});'),
]
NUMBERS = ["7", "-12", "010", "0x1F", "0b101", "1'000", "5L", "INT64_MAX", "kNumber"]
TRICKY_NUMBERS = ["1 << 3", "-1u", "'a'", "2.5", "kWrapped"]


def definition(seed):
    """Its source, and whether opgen has to read all of it."""
    draw = random.Random(seed)
    forms, number = [READABLE[seed % len(READABLE)], *draw.choices(READABLE, k=2)], draw.choice(NUMBERS)
    if seed < len(TRICKY):
        forms[1] = TRICKY[seed]
    elif seed < len(TRICKY) + len(TRICKY_NUMBERS):
        number = TRICKY_NUMBERS[seed - len(TRICKY)]
    parts = ["", "", ""]
    for at, form in enumerate(forms):
        words = {"@": f"x{at}", "LIST": "std::vector<ge::DataType>"}
        words |= {letter: f"ge::{name}" for letter, name in zip("AB", draw.sample(sorted(TYPES), 2), strict=True)}
        for place, text in enumerate(form):
            parts[place] += re.sub(r"@|\b(LIST|A|B)\b", lambda found, words=words: words[found[0]], text) + "\n"
    outside, inside, body = parts
    body += f'Output("y").DataType({{ge::DT_FLOAT, ge::DT_FLOAT}}); Attr("n").AttrType(OPTIONAL).Int({number});'
    constructor = f"Op(const char* name) : OpDef(name) {{\n{body}\n}}"
    head = draw.choice(["class Op : public OpDef", "struct Op final : ::OpDef"])
    if draw.random() < 0.3:
        text = f"{head} {{ public: Op(const char* name); {inside} }};\nOp::{constructor}"
    else:
        text = f"{head} {{ public: explicit {constructor}\n{inside} }};"
    constants = "constexpr int kNumber = 017; constexpr uint32_t kWrapped = -1;"
    return f"namespace case{seed} {{ {constants}\n{outside}{text} }}\n", seed >= len(TRICKY) + len(TRICKY_NUMBERS)


def test_import_agrees_with_a_compiler_or_says_why_not(opgen, tmp_path):
    cases = [definition(seed) for seed in range(45)]
    calls = "".join(f'case{seed}::Op("");' for seed in range(len(cases)))
    (tmp_path / "all.cpp").write_text(RECORDER + "".join(text for text, _ in cases) + f"int main() {{ {calls} }}")
    subprocess.run(["g++", "-std=c++17", "-w", "all.cpp", "-o", "all"], cwd=tmp_path, check=True)
    compiled = subprocess.run([tmp_path / "all"], capture_output=True, text=True, check=True).stdout.splitlines()
    for seed, ((text, is_readable), line) in enumerate(zip(cases, compiled, strict=True)):
        folder = tmp_path / str(seed)
        (folder / "op").mkdir(parents=True)
        (folder / "op/host.cpp").write_text(text)
        (folder / "op/op.cpp").write_text(f"__global__ void op({', '.join(['GM_ADDR'] * 6)}) {{}}")
        done = opgen("import", "op", "--into", "specs", cwd=folder)
        if "op/host.cpp:" in done.stderr and not is_readable:
            continue
        assert done.returncode == 0 and "warning" not in done.stderr, text + done.stderr
        (entry,) = yaml.safe_load((folder / "specs/op_plugin_functions.yaml").read_text())["custom"]
        keys = entry["gen_operator"]
        inputs = [[name, name in keys.get("strided", []), *types] for name, types in keys["supports"].items()][:-1]
        assert [int(re.search(r"int n=(-?\d+)", entry["func"])[1]), inputs] == json.loads(line), text
