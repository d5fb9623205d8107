"""Stands for torch_npu's second stage."""

import os
import sys
from pathlib import Path

import yaml

print("the second stage runs")
with open(sys.argv[1]) as specs:
    names = {entry["func"].split("(")[0].split(".")[0] for entry in yaml.safe_load(specs)["custom"]}
names |= {path.stem for path in Path("torchnpugen").glob("*.op")}
if os.path.exists("torchnpugen/fail"):
    sys.exit("told to fail")
members = "".join(f"static int {name}({os.getenv('STUB_TYPE', 'int')} x);\n" for name in sorted(names))
text = f"#pragma once\nnamespace at_npu {{\nstruct NPUNativeFunctions {{\n{members}}};\n}}\n"
header = Path("torch_npu/csrc/aten/NPUNativeFunctions.h")
if not header.exists() or header.read_text() != text:
    header.write_text(text)
