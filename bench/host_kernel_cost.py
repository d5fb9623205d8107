"""What Ascend C kernels cost on the host at a model's size, with every check on, beside the same steps in torch.

Both are CPU time on one thread. Run this with a Python that has torch, torch-npu, scikit-build-core, cmake and ninja.
It exits 1 if the vector kernel takes over 1.5 times as long, or the cube kernel over 5 times a product in float32.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

TIMING = """
import sys, time
import torch, torch_npu, host_kernel

def best(run):
    times = []
    for _ in range(5):
        start = time.process_time()
        result = run()
        times.append(time.process_time() - start)
    return min(times), result

def steps():
    gate = x.float()
    return (gate / ((gate * -1).exp() + 1) * y.float()).half()

def ratio(name, kernel, in_torch, **tolerance):
    (ours, found), (theirs, expected) = best(lambda: kernel().cpu()), best(in_torch)
    torch.testing.assert_close(found, expected.half(), **tolerance)
    print(f"{name}: the host takes {ours:.3f} s and torch {theirs:.3f} s, which is {ours / theirs:.2f} times")
    return ours / theirs

torch.set_num_threads(1)
x, y = torch.randn(2, 2048, 7168).half()
a, b = torch.randn(2, 1024, 1024).half().float()
rows, squares = (x.npu(), y.npu()), (a.half().npu(), b.half().npu())
vector = ratio("gated", lambda: host_kernel.gated(*rows), steps)
cube = ratio("product", lambda: host_kernel.product(*squares), lambda: a @ b, atol=1e-3, rtol=1e-3)
sys.exit(vector > 1.5 or cube > 5)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opgen", type=Path)
    opgen, python = parser.parse_args().opgen.resolve(), ["--python", sys.executable]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        specs = shutil.copytree(Path(__file__).with_name("host_kernel"), folder / "specs")
        subprocess.run([opgen, "build", specs, "--host", *python, "--out", folder / "out"], check=True)
        zipfile.ZipFile(next(folder.glob("out/dist/*.whl"))).extractall(folder / "site")
        command: list[str | Path] = [opgen, "host", *python, "--", sys.executable, "-c", TIMING]
        sys.exit(subprocess.run(command, env={**os.environ, "PYTHONPATH": str(folder / "site")}).returncode)


if __name__ == "__main__":
    main()
