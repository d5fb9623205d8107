"""Under `opgen test`, a hang in one of the user's own tests fails."""

import os
import subprocess
import sys

import pytest

IN_PYTHON = "def test_hangs():\n    time.sleep(60)\n\ndef test_next():\n    pass"
IN_A_FIXTURE = "@pytest.fixture\ndef slow():\n    yield\n    time.sleep(60)\n\ndef test_hangs(slow):\n    pass"
# No handler of Python's runs while the signal is blocked, as none does in native code.
OUT_OF_REACH = "def test_hangs():\n    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])\n    time.sleep(60)"
IN_A_THREAD = "def test_leaves():\n    threading.Thread(target=time.sleep, args=[60]).start()"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (IN_PYTHON, ["test_hangs hung: it did not end in 1 s", "1 failed, 1 passed"]),
        (IN_A_FIXTURE, ["test_hangs hung", "1 error"]),
        (OUT_OF_REACH, ["Timeout", "in test_hangs"]),
        (IN_A_THREAD, ["Timeout"]),
    ],
    ids=["python", "fixture", "native", "thread"],
)
def test_a_hang_fails(repo, tmp_path, text, said):
    (tmp_path / "test_own.py").write_text(f"import signal, threading, time, pytest\n\n{text}\n")
    variables = {"PYTHONPATH": str(repo), "OPGEN_UNFINISHED": str(tmp_path), "OPGEN_TEST_TIMEOUT": "1"}
    environment = {**os.environ, **variables, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-p", "runtime.tools.verdicts"]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=50)
    assert done.returncode == 1 and all(words in done.stdout + done.stderr for words in said), done
