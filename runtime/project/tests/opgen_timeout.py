"""How long a test may take before it counts as hung."""

import os

SECONDS = int(os.environ.get("OPGEN_TEST_TIMEOUT") or 120)
OVERRUN = f"did not end in {SECONDS} s. OPGEN_TEST_TIMEOUT sets that limit."
# Importing torch takes its time, however short the limit is.
IMPORT_SECONDS = SECONDS and SECONDS + 60
