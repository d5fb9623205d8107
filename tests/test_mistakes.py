"""Each ordinary slip in the corpus is reported where it stands, and each valid spelling is accepted."""

import subprocess
import sys


def test_every_mistake_is_handled(opgen, corpus):
    command = [sys.executable, corpus.parent / "tools/mistakes.py", opgen.path]
    done = subprocess.run(command, capture_output=True, text=True)

    assert (done.returncode, done.stdout) == (0, "52 of 52 mistakes handled\n"), done.stdout + done.stderr
