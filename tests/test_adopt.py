"""The hooks that `opgen adopt` leaves in a fork's Python, imported from where torch_npu packages them."""

import shutil
import subprocess
import sys

from conftest import package_folder

SCHEMA = "npu_halve(Tensor x) -> Tensor"

SPECS = f"""\
all_version: [v2.7]
custom:
  - func: {SCHEMA}
    op_api: all_version
    exposed: all_version
    doc: {{summary: Halves x.}}
    gen_opapi:
      out: {{size: x, dtype: x}}
      exec: aclnnHalve, x, out
"""

# As torch_npu does: it defines its ops, and then imports the two hand-written files.
PACKAGE = f"""\
import torch

library = torch.library.Library("npu", "DEF")
library.define("{SCHEMA}")
npu_halve = torch.ops.npu.npu_halve

from torch_npu.op_plugin.meta import _meta_registrations
from torch_npu import _op_plugin_docs
"""

USE = """\
import torch, torch_npu
print(torch_npu.npu_halve(torch.empty(2, 3, device="meta")).shape, torch_npu.npu_halve.__doc__)
"""


def test_importing_torch_npu_brings_in_generated_meta_and_docs(opgen, repo, tmp_path):
    package_folder("torch")
    fork, package = tmp_path / "fork", tmp_path / "torch_npu"
    specs = fork / "op_plugin/config"
    specs.mkdir(parents=True)
    (specs / "op_plugin_functions.yaml").write_text(SPECS)
    shutil.copy(repo / "crates/opgen-cli/tests/cli/fork/gencode.sh", fork)
    for command in (("adopt", fork), ("generate", specs)):
        done = opgen(*command)
        assert done.returncode == 0, done.stderr

    shutil.copytree(fork / "op_plugin/python", package / "op_plugin")
    shutil.copy(fork / "codegen/templates/_op_plugin_docs.py", package)
    (package / "__init__.py").write_text(PACKAGE)
    done = subprocess.run([sys.executable, "-c", USE], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert done.stdout.startswith("torch.Size([2, 3])") and "Halves x." in done.stdout, done.stderr
