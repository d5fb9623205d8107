"""The extension target on real schemas and real derivatives."""

import json
import re
import shutil
import sys
from collections import Counter

import yaml
from conftest import package_folder


def write_specs(folder, entries, backward=()):
    folder.mkdir()
    files = {
        "opgen.yaml": {"target": "extension", "namespace": "corpus"},
        "op_plugin_functions.yaml": {"all_version": ["v2.10"], "custom": entries},
        "derivatives.yaml": {"backward": list(backward)},
    }
    for name, data in files.items():
        (folder / name).write_text(yaml.safe_dump(data, width=10_000, sort_keys=False), encoding="utf-8")


def test_real_schemas_pass_check_and_build_and_load(opgen, corpus, tmp_path):
    package_folder("torch_npu")
    lines = [line.strip() for path in sorted((corpus / "schemas").iterdir()) for line in path.read_text().splitlines()]
    schemas, seen = [], Counter()
    for name, rest in (line.split("(", 1) for line in lines if line):
        # The four packages have some names in common.
        seen[name] += 1
        schemas.append(f"{'again_' * (seen[name] - 1)}{name}({rest}")
    assert len(schemas) == 150
    specs, out = tmp_path / "specs", tmp_path / "generated"
    write_specs(specs, [{"func": schema, "op_api": "all_version"} for schema in schemas])

    def codes():
        done = opgen("check", specs, "--format", "json")
        assert done.returncode == 0, done.stdout
        return Counter(diagnostic["code"] for diagnostic in json.loads(done.stdout)["diagnostics"])

    def build():
        return opgen("build", specs, "--host", "--python", sys.executable, timeout=900)

    assert codes()["missing-body"] == 150
    done = build()
    assert done.returncode == 1
    assert "undefined reference to `corpus::npu_mla_process(" in done.stdout + done.stderr

    header = (out / "csrc/ops.h").read_text(encoding="utf-8")
    declarations = re.findall(r"^[\w:].*?\);$", header.split("checks of its entry.")[1], re.M | re.S)
    bodies = [
        re.sub(r' = (\{[^}]*\}|"[^"]*"|\w+<.*?\)|[^,)]+)', "", text)[:-1] + " { throw 0; }" for text in declarations
    ]
    (specs / "csrc").mkdir()
    (specs / "csrc/bodies.cpp").write_text('#include "ops.h"\nnamespace corpus {\n' + "\n".join(bodies) + "\n}\n")
    assert codes()["missing-body"] == 0
    done = build()
    assert done.returncode == 0, done.stdout + done.stderr

    shutil.unpack_archive(next((out / "dist").iterdir()), tmp_path / "site", "zip")
    script = """
import json, sys, torch, corpus
for text in json.load(sys.stdin):
    expected = torch._C.parse_schema("corpus::" + text)
    assert str(torch._C._get_schema(expected.name, expected.overload_name)) == str(expected), text
    print(expected.name)
"""
    command = ["host", "--python", sys.executable, "--", "python", "-c", script]
    done = opgen(*command, cwd=tmp_path / "site", input=json.dumps(schemas))
    assert (done.returncode, done.stdout.count("corpus::")) == (0, 150), done.stderr


def test_masters_custom_derivatives_compile(opgen, corpus, cxx, tmp_path):
    config = corpus / "op-plugin/master/op_plugin/config"
    assert opgen("generate", config, "--out", tmp_path / "fork", "--torch", "2.10").returncode == 0
    selected = tmp_path / "fork/op_plugin/config/v2r10"
    custom = yaml.safe_load((selected / "op_plugin_functions.yaml").read_bytes())["custom"]
    names = {entry["func"].split("(")[0] for entry in custom}
    backward = yaml.safe_load((selected / "derivatives.yaml").read_bytes())
    backward = [{**entry, "version": "all_version"} for entry in backward if entry["name"].split("(")[0] in names]
    write_specs(tmp_path / "specs", [{"func": entry["func"], "op_api": "all_version"} for entry in custom], backward)
    done = opgen("generate", tmp_path / "specs")
    assert done.returncode == 0, done.stderr

    folder, source = tmp_path / "generated/csrc", tmp_path / "parts.cpp"
    parts = [path.read_text(encoding="utf-8") for path in sorted(folder.glob("part_*/autograd.cpp"))]
    assert len(re.findall(r"decltype\(\w+_autograd\)", "".join(parts))) == len(backward) > 60
    # One translation unit reads torch's headers once. The parts' private names may clash, hence the namespaces.
    includes = dict.fromkeys(re.findall(r"^#include .*\n", "".join(parts), re.M))
    bodies = [f"namespace part_{number} {{\n{part}}}\n" for number, part in enumerate(parts)]
    source.write_text("".join([*includes, *bodies]), encoding="utf-8")
    cxx.run("-fsyntax-only", f"-I{folder}", *cxx.flags, source)
