"""On op-plugin's real specs, opgen's output matches that of the reference generator."""

import os
import re
import runpy
import subprocess
import sys

import pytest
import yaml


@pytest.mark.parametrize(
    ("flavor", "env"),
    [("26.0", {}), ("26.1", {}), ("26.1", {"_TORCH_NPU_ENABLE_DVM": "1"}), ("master", {})],
    ids=["26.0", "26.1", "26.1-dvm", "master"],
)
def test_output_matches_the_reference(opgen, repo, corpus, flavor, env):
    specs = corpus / "op-plugin" / flavor / "op_plugin/config"
    listed = yaml.safe_load((specs / "op_plugin_functions.yaml").read_bytes())["all_version"]
    versions = [f"{version.removeprefix('v')}.0" for version in (listed[0], listed[len(listed) // 2], listed[-1])]

    command = [sys.executable, repo / "tools/parity.py", opgen.path, specs, "--flavor", flavor, "--torch", *versions]
    done = subprocess.run(command, env={**os.environ, **env}, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r": 0 differences in [1-9]\d* items over 3 torch versions$", done.stdout), done.stdout


CPP, YAML = "op_plugin/OpInterface_0.cpp", "op_plugin/config/v2r7/derivatives.yaml"
OUTPUT = {
    CPP: '#include "a.h"\nnamespace op { int f(int x) { TORCH_WARN_ONCE("old"); return x + 1; } }\n',
    YAML: "backward: [{name: f}]\n",
}


@pytest.mark.parametrize(
    ("path", "old", "new", "differences"),
    [
        (CPP, "x + 1", "x+1 /* one more */", 0),
        (CPP, '"old"', '"deprecated"', 0),
        (YAML, "[{name: f}]", "\n- name: f", 0),
        (CPP, "x + 1", "x - 1", 2),
        (CPP, "namespace op", "namespace other", 2),
        (CPP, "a.h", "b.h", 1),
        (YAML, "name: f", "name: g", 1),
    ],
)
def test_the_tool_overlooks_only_layout_and_wording(repo, tmp_path, path, old, new, differences):
    for side, files in [("theirs", OUTPUT), ("ours", {**OUTPUT, path: OUTPUT[path].replace(old, new)})]:
        for name, text in files.items():
            (tmp_path / side / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / side / name).write_text(text)
    items, found = runpy.run_path(str(repo / "tools/parity.py"))["compare"](tmp_path / "theirs", tmp_path / "ours")
    assert (items, len(found)) == (2, differences), found
