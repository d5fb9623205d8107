"""Each tutorial, followed from its page in an empty folder."""

import re
import sys

import pytest
import tutorials
from conftest import package_folder
from tutorials import assert_ends_as_promised

TUTORIAL = "## From an empty folder to a passing test\n"


@pytest.fixture
def follow(opgen, tmp_path):
    return lambda text: tutorials.follow(text, tmp_path, opgen, sys.executable)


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
    text = tutorials.first_project(repo)
    assert_ends_as_promised(text, follow(text))
