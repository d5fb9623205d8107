"""Runs one of the modules in `tools` as a script.

Usage: python THIS_FOLDER TOOL ARGUMENT...

`python -m` would put the current folder on the path, where a checkout of torch_npu would hide the installed one.
"""

import os
import runpy
import sys

# Without this, importing torch loads torch_npu, which needs CANN.
os.environ["TORCH_DEVICE_BACKEND_AUTOLOAD"] = "0"
sys.path[0], package = os.path.split(os.path.dirname(os.path.abspath(__file__)))
runpy.run_module(f"{package}.tools.{sys.argv.pop(1)}", run_name="__main__", alter_sys=True)
