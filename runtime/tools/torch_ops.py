"""Prints this Python's ATen ops as JSON. It needs torch, and not torch-npu."""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path


def main() -> None:
    try:
        import torch
        import torchgen
    except ImportError as error:
        sys.exit(f"it cannot import torch: {error}")
    # This is the table that torch_npu's build reads. The dispatcher spells defaults otherwise.
    table = Path(torchgen.__file__).with_name("packaged") / "ATen/native/native_functions.yaml"
    text = table.read_text("utf-8")
    listed = {func.partition("(")[0]: func.strip() for func in re.findall(r"^- func: ([^#\n]*)", text, re.M)}
    derived = re.findall(r"[\w.]+", " ".join(re.findall(r"^  autogen: ([^#\n]*)", text, re.M)))
    # torch does not make every overload that the table asks for.
    made, ops = set(torch._C._dispatch_get_all_op_names()), []
    for name in [*listed, *(name for name in derived if f"aten::{name}" in made)]:
        function, _, overload = f"aten::{name}".partition(".")
        func = listed.get(name) or str(torch._C._get_schema(function, overload))[len("aten::") :]
        # torch_npu's build tells a composite op in this way.
        keys = re.findall(r"^(\w+)\[alias\]", torch._C._dispatch_dump(f"aten::{name}"), re.M)
        is_composite = "CompositeImplicitAutograd" in keys and "Autograd" not in keys
        ops.append({"name": name, "func": func, "is_composite": is_composite, "is_derived": name not in listed})
    print(json.dumps({"version": torch.__version__, "ops": ops}))


if __name__ == "__main__":
    main()
