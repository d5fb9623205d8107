"""On op-plugin's real specs, opgen's output matches that of the reference generator."""

import os
import re
import subprocess
import sys

import pytest
import yaml


@pytest.mark.parametrize(
    ("flavor", "env"),
    [("26.0", {}), ("26.1", {}), ("26.1", {"_TORCH_NPU_ENABLE_DVM": "1"}), ("master", {})],
    ids=["26.0", "26.1", "26.1-dvm", "master"],
)
def test_output_matches_the_reference(opgen, corpus, flavor, env):
    specs = corpus / "op-plugin" / flavor / "op_plugin/config"
    listed = yaml.safe_load((specs / "op_plugin_functions.yaml").read_bytes())["all_version"]
    versions = [f"{version.removeprefix('v')}.0" for version in (listed[0], listed[len(listed) // 2], listed[-1])]

    tool = corpus.parent / "tools/parity.py"
    command = [sys.executable, tool, opgen.path, specs, "--flavor", flavor, "--torch", *versions]
    done = subprocess.run(command, env={**os.environ, **env}, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r": 0 differences in [1-9]\d* items over 3 torch versions$", done.stdout), done.stdout
