"""The time and memory of one command, free of those of the Python process that starts it."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

# Ten times the input may cost twelve times as much.
FACTOR = 10
RATIO_LIMIT = 12


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    cpu_seconds: float = 0.0


class Meter:
    def __init__(self, folder: Path) -> None:
        """Builds meter.cpp into `folder`."""
        self.program = folder / "meter"
        subprocess.run(["g++", "-O1", "-o", self.program, Path(__file__).with_name("meter.cpp")], check=True)

    def measure(self, command: list[str], status: int = 0) -> Cost:
        """Exits with status 2 unless the command exits with `status`."""
        done = subprocess.run([self.program, *command], capture_output=True, text=True)
        if done.returncode != status:
            print(f"{done.stderr[-4000:]}\n{command[0]} exited with {done.returncode}", file=sys.stderr)
            sys.exit(2)
        seconds, cpu_seconds, kibibytes = done.stdout.split()
        return Cost(float(seconds), int(kibibytes) * 1024 / 1e6, float(cpu_seconds))
