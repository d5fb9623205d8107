"""What the tests that build and run a package share."""

import os
import re
import sys
from pathlib import Path

ON_HOST = ["--host", "--python", sys.executable]
PYTEST = ["python", "-m", "pytest", "--noconftest", "-q", "--tb=short", "-p", "no:cacheprovider"]
# The stand-in for bisheng is in this folder, and CMake beside the Python.
WITH_BISHENG = {
    "PATH": os.pathsep.join([str(Path(__file__).parent), str(Path(sys.executable).parent), os.environ["PATH"]])
}


def passed(done, skipped=0):
    """How many tests passed, in a run where none failed and just so many were skipped."""
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-6000:]
    assert sum(map(int, re.findall(r"(\d+) skipped", done.stdout))) == skipped, done.stdout
    return int(re.search(r"(\d+) passed", done.stdout)[1])
