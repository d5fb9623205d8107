"""What exploring the installed torch-npu covers and costs, and which likely findings to read against the source.

Run this with a Python that has torch-npu 2.10.0.post7, after one trace has built the host runtime. It exits 1 if a
limit is passed.
"""

import argparse
import hashlib
import json
import resource
import subprocess
import sys
from typing import Any

# For each flag: the fewest ops that have to run and to be compared, and the most seconds of CPU.
LIMITS = {"--explore": (385, 235, 240), "--official": (880, 0, 180)}
DRAWN = 20


def name(finding: dict[str, Any]) -> str:
    return f"{finding['op']} {finding['kind']} {finding['result']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opgen")
    parser.add_argument("--official", dest="flag", action="store_const", const="--official", default="--explore")
    arguments = parser.parse_args()
    command = [arguments.opgen, "trace", "--installed", arguments.flag, "--python", sys.executable, "--format", "json"]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    coverage, likely = report["coverage"], [finding for finding in report["findings"] if finding["likely"]]
    others = [finding for finding in likely if finding["kind"] != "strides"]
    print(f"{coverage}, in {len(report['calls'])} calls and {seconds:.0f} s of CPU")
    for kind, findings in [("of strides", [found for found in likely if found not in others]), ("others", others)]:
        print(f"likely, {kind}: {len(findings)} in {len({finding['op'] for finding in findings})} ops")
    # Differences in strides are nearly always real, and would flatter the sample.
    for finding in sorted(others, key=lambda finding: hashlib.sha256(name(finding).encode()).digest())[:DRAWN]:
        print(f"{name(finding)}: {finding['message']}\n    {json.dumps(finding['with'])}")
    ran, compared, most_seconds = LIMITS[arguments.flag]
    sys.exit(coverage["ran"] < ran or coverage["compared"] < compared or seconds > most_seconds)


if __name__ == "__main__":
    main()
