"""Each tutorial, followed from its page in an empty folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import package_folder

TUTORIAL = "## From an empty folder to a passing test\n"
AUTHOR = {f"GIT_{role}_{key}": "opgen" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


@pytest.fixture
def follow(opgen, tmp_path):
    """Saves each block whose first line names a file, runs each shell block, and returns what was printed."""
    path = os.pathsep.join([str(opgen.path.parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, **AUTHOR, "PATH": path, "GIT_CONFIG_GLOBAL": os.devnull}

    def run(text):
        for name, content in re.findall(r"```\w+\n(?:#|//) ((?:specs|op_plugin)/\S+)\n(.*?)```", text, re.S):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content, encoding="utf-8")
        script = "".join(re.findall(r"```sh\n(.*?)```", text, re.S))
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8", "timeout": 900}
        done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=environment, **options)
        assert done.returncode == 0, done.stdout[-8000:]
        return done.stdout

    return run


def assert_ends_as_promised(text, printed):
    promise = re.search(r"ends with\s`(.*?)`", text)[1]
    last_line = printed.splitlines()[-1]
    assert re.search(rf"\b{promise}\b", last_line) and "skipped" not in last_line, printed[-8000:]


@pytest.mark.parametrize("page", ["forks", "extension", "kernels"])
def test_tutorial(follow, repo, page):
    package_folder("torch_npu")
    text = (repo / f"docs/{page}.md").read_text(encoding="utf-8").split(TUTORIAL)[1].split("\n## ")[0]
    assert_ends_as_promised(text, follow(text))


def test_a_hand_written_op_of_a_checkout(follow, repo):
    package_folder("torch_npu")
    page = (repo / "docs/forks.md").read_text(encoding="utf-8")
    text = page.split("\n## Running hand-written ops with no NPU\n")[1].split("\n### ")[0]
    assert_ends_as_promised(text, follow(text))


def test_importing(follow, repo, tmp_path):
    text = (repo / "docs/import.md").read_text(encoding="utf-8").split("\n## ")[0]
    assert_ends_as_promised(text, follow(text))
    entry = re.search(r"```yaml\n(.*?)```", text, re.S)[1]
    assert (tmp_path / "specs/op_plugin_functions.yaml").read_text(encoding="utf-8").endswith(entry)


def test_the_readmes_first_project(follow, repo):
    package_folder("torch_npu")
    text = (repo / "README.md").read_text(encoding="utf-8").split("\n## Start a project\n")[1].split("\n## ")[0]
    assert_ends_as_promised(text, follow(text))
