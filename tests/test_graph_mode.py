"""Generated converters, in the real torchair on the host runtime. No op is compiled: a graph needs only its Meta.

OPGEN_SEED draws other operators, and OPGEN_COUNT more of them.
"""

import os
import shutil
import sys
from pathlib import Path

import metas
import yaml
from conftest import package_folder
from extensions import PYTEST, passed
from graph_mode import seeded

HERE = Path(__file__).parent / "graph_mode"
SEED, COUNT = os.environ.get("OPGEN_SEED", "1"), os.environ.get("OPGEN_COUNT", "18")


def test_converters(opgen, repo, tmp_path):
    package_folder("torch_npu")
    written = yaml.safe_load((HERE / "entries.yaml").read_text())
    unbound = [{key: value for key, value in entry.items() if key != "bind"} for entry in written]
    for name, entries, settings in [
        ("fork", [case.entry for case in seeded.cases(SEED, int(COUNT))] + unbound, "target: op-plugin"),
        ("package", written, "{target: extension, namespace: own}"),
    ]:
        (tmp_path / name).mkdir()
        specs = metas.write_specs(tmp_path / name / "specs", entries)
        (specs / "opgen.yaml").write_text(settings)
        metas.generate(opgen, specs, tmp_path / name / "generated")

    # These two files are what a build for the host adds to a package.
    helpers = tmp_path / "fork/generated/test/test_generated_ops"
    (tmp_path / "host_package").mkdir()
    for path in (repo / "runtime/emulator/_host.py", helpers / "opgen_references.py"):
        shutil.copy(path, tmp_path / "host_package")
    environment = {"PYTHONPATH": str(helpers), "OPGEN_SEED": SEED, "OPGEN_COUNT": COUNT}
    pytest = [*PYTEST, "--show-capture=no", HERE / "cases.py"]
    done = opgen("host", "--python", sys.executable, "--", *pytest, cwd=tmp_path, env=environment)
    assert passed(done) == int(COUNT) + 13
