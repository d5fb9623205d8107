"""What a batch found, and how it is shown: by kind, each with its shortest example."""

import textwrap
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import yaml

from .entries import entry
from .formulas import derivative_entry
from .ops import Op


@dataclass
class Finding:
    kind: str
    detail: str
    op: Op | None = None
    call: int | None = None

    def __str__(self):
        if not self.op:
            return self.detail
        replay = f"--op {self.op.name}" + f" --call {self.call}" * (self.call is not None)
        entries = [each for each in (entry(self.op), derivative_entry(self.op)) if each]
        return (
            f"{replay}\n{self.detail}\n{yaml.safe_dump(entries, sort_keys=False, default_flow_style=None, width=110)}"
        )


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    # How many calls ran in each mode, reached each stage, and came under each rule of the contract.
    counts: Counter = field(default_factory=Counter)

    def __str__(self):
        kinds = defaultdict(list)
        for finding in sorted(self.findings, key=lambda finding: finding.kind):
            kinds[finding.kind].append(finding)
        lines = [f"{kind}\n{textwrap.indent(min(map(str, found), key=len), '    ')}" for kind, found in kinds.items()]
        lines += [f"{count:5} {name}" for name, count in sorted(self.counts.items())]
        lines.append(f"\n{len(self.findings)} findings")
        lines += [f"{len(found):5} {kind}" for kind, found in kinds.items()]
        return "\n".join(lines)
