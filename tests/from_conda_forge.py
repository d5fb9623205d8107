"""Makes an environment of conda-forge's packages, with no conda on the machine.

Usage: from_conda_forge.py FOLDER PACKAGE...
"""

import asyncio
import os
import sys

import rattler


async def create(folder, *packages):
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, folder, execute_link_scripts=False, show_progress=False)


if __name__ == "__main__":
    asyncio.run(create(*sys.argv[1:]))
    # A thread of rattler's may still be calling into Python, and would abort the process during an orderly exit.
    os._exit(0)
