"""Makes the calls of `opgen trace`, and reports what each launched and returned."""

import sys
from pathlib import Path

# The helpers of generated tests lie side by side in a fork, and import each other by their bare names.
sys.path.insert(0, str(Path(__file__).parents[2] / "project" / "tests"))
