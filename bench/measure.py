"""The time and memory of one command, free of those of the Python process that starts it."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


class Meter:
    def __init__(self, folder: Path) -> None:
        """Builds meter.cpp into `folder`."""
        self.program = folder / "meter"
        subprocess.run(["g++", "-O1", "-o", self.program, Path(__file__).with_name("meter.cpp")], check=True)

    def measure(self, command: list[str]) -> Cost:
        """Exits with status 2 if the command fails."""
        done = subprocess.run([self.program, *command], capture_output=True, text=True)
        if done.returncode != 0:
            print(f"{done.stderr[-4000:]}\n{command[0]} exited with {done.returncode}", file=sys.stderr)
            sys.exit(2)
        seconds, kibibytes = done.stdout.split()
        return Cost(float(seconds), int(kibibytes) * 1024 / 1e6)
