"""Follows a page of the manual, as its reader would."""

import os
import re
import subprocess
from pathlib import Path

AUTHOR = {f"GIT_{role}_{key}": "opgen" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}


def follow(text, folder, opgen, python):
    """Saves each block whose first line names a file, runs each shell block, and returns what was printed."""
    for name, content in re.findall(r"```\w+\n(?:#|//) ((?:specs|op_plugin)/\S+)\n(.*?)```", text, re.S):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content, encoding="utf-8")
    return run_script("".join(re.findall(r"```sh\n(.*?)```", text, re.S)), folder, opgen, python)


def run_script(script, folder, opgen, python):
    path = os.pathsep.join([str(opgen.path.parent), str(Path(python).parent), os.environ["PATH"]])
    environment = {**os.environ, **AUTHOR, "PATH": path, "GIT_CONFIG_GLOBAL": os.devnull}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8", "timeout": 900}
    done = subprocess.run(["bash", "-ec", script], cwd=folder, env=environment, **options)
    assert done.returncode == 0, done.stdout[-8000:]
    # On a busy machine, torch_npu's queue sometimes logs a line while the process ends.
    return re.sub(r"^I\d{4} .*NPUQueue\.cpp.*\n", "", done.stdout, flags=re.M)


def assert_ends_as_promised(text, printed):
    promise = re.search(r"ends with\s`(.*?)`", text)[1]
    last_line = printed.splitlines()[-1]
    assert re.search(rf"\b{promise}\b", last_line), printed[-8000:]
    assert ("skipped" in last_line) == ("skipped" in promise), printed[-8000:]


def first_project(repo):
    return (repo / "README.md").read_text(encoding="utf-8").split("\n## Start a project\n")[1].split("\n## ")[0]
