"""A package orders CANN's versions as the installed torch-npu does."""

import json
import subprocess
import sys

from conftest import package_folder

OLD = "8.1.RC1 8.2.RC1 8.2.RC2 8.2.rc1.alpha001 8.2.RC1.alpha002 8.2.T3 8.2.0 8.2.0.alpha001 8.2.0.alpha002 8.3.RC1"
NEW = "8.5.0.alpha002 8.5.0.alpha003 8.5.0-beta.1 8.5.0 8.5.1 9.0.0.alpha001 9.0.0-beta 9.0.0-beta.2 9.0.0.rc1 9.0.0"
VERSIONS = [*OLD.split(), *NEW.split(), "9.1.0", "10.0.0", "8.5.RC1", "9.0.0.gamma", "9.0"]
# torch_npu asks once for the version of each part of CANN, so each part here stands for another installation.
PARTS = """acl_extend aoe asc-devkit ascendnpu-ir asc-tools bisheng-compiler dflow-executor dvpp ge-compiler ge-executor
graph_autofusion hixl metadef ncs oam_tools opbase ops_cv ops_legacy ops_math ops_nn ops_transformer pto_isa pyACL
tbe-tik test-ops""".split()  # noqa: SIM905
THEIRS = f"""
import json, os, torch, torch_npu
from torch_npu.npu.utils import _is_gte_cann_version
rows = []
for installed, part in zip({VERSIONS}, {PARTS}, strict=True):
    os.environ["OPGEN_HOST_CANN"] = installed
    rows.append([_is_gte_cann_version(wanted, part) for wanted in {VERSIONS}])
print(json.dumps(rows))
"""
OURS = """
#include <cstdio>
#include "cann_version.h"
int main(int count, char** words)
{
    using opgen::CannVersion;
    for (int i = 1; i < count; ++i, std::puts(""))
        for (int j = 1; j < count; ++j) std::printf("%d", CannVersion(words[i]).is_at_least(CannVersion(words[j])));
}
"""


def test_each_pair_of_versions(opgen, repo, tmp_path):
    package_folder("torch_npu")
    done = opgen("host", "--python", sys.executable, "--", "python", "-c", THEIRS)
    assert done.returncode == 0, done.stderr
    command = [
        "g++",
        "-x",
        "c++",
        "-std=c++17",
        "-Wall",
        "-Werror",
        f"-I{repo}/runtime/project/support",
        "-",
        "-o",
        tmp_path / "order",
    ]
    subprocess.run(command, input=OURS, text=True, check=True)
    ours = subprocess.run([tmp_path / "order", *VERSIONS], capture_output=True, text=True, check=True).stdout.split()
    theirs = ["".join(str(int(holds)) for holds in row) for row in json.loads(done.stdout)]
    assert dict(zip(VERSIONS, ours, strict=True)) == dict(zip(VERSIONS, theirs, strict=True))
