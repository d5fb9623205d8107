"""Runs inside `opgen host`. It reads pickled calls from stdin, and writes a line for each to the file in argv."""

import importlib
import json
import pickle
import sys
from dataclasses import asdict

import torch
import torch_npu  # noqa: F401

from .batch import NAMESPACE
from .judge import judge, judge_tags


def main():
    importlib.import_module(NAMESPACE)
    with open(sys.argv[1], "w") as verdicts:
        for call in pickle.load(sys.stdin.buffer):
            packet, _, overload = call.op.name.partition(".")
            function = getattr(getattr(getattr(torch.ops, NAMESPACE), packet), overload or "default")
            verdict = judge(call, function, "npu")
            if call.index == 0:
                verdict.findings += judge_tags(call.op, function)
            print(json.dumps(asdict(verdict)), file=verdicts, flush=True)


if __name__ == "__main__":
    main()
