"""What CI makes of a skipped test. The release workflow runs with `CI` set, and with no corpus."""

import os
import shutil
import subprocess
import sys

import pytest

TESTS = """
import pytest

def test_with_the_corpus(corpus):
    assert corpus.is_dir()

def test_with_a_missing_tool():
    pytest.skip("no tool")
"""


@pytest.mark.parametrize(
    ("ci", "corpus_folder", "tally"),
    [("", "", "2 skipped"), ("true", "", "1 failed, 1 skipped"), ("true", ".", "1 failed, 1 passed")],
)
def test_ci_excuses_only_the_lack_of_a_corpus(repo, tmp_path, ci, corpus_folder, tally):
    shutil.copy(repo / "tests/conftest.py", tmp_path)
    (tmp_path / "test_sample.py").write_text(TESTS)
    environment = {**os.environ, "CI": ci, "OPGEN_CORPUS": corpus_folder}
    command = [sys.executable, "-m", "pytest", "--quiet", "-rf"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.stdout.splitlines()[-1].startswith(tally), done.stdout
    assert "test_with_the_corpus" not in done.stdout
