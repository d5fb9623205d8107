"""Makes a wheel of a package that build_ops.py has built.

Usage: pack_wheel.py PACKAGE FOLDER

It prints the wheel's path.
"""

import sys
import sysconfig
import zipfile
from pathlib import Path


def main(package: Path, folder: Path) -> None:
    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_")
    # The build tag keeps a host wheel apart by name.
    build = "-0host" if (package / "_host.py").exists() else ""
    path, about = folder / f"{package.name}-0{build}-{tag}.whl", f"{package.name}-0.dist-info"
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for file in sorted(filter(Path.is_file, package.rglob("*"))):
            wheel.write(file, file.relative_to(package.parent))
        wheel.writestr(f"{about}/METADATA", f"Metadata-Version: 2.1\nName: {package.name}\nVersion: 0\n")
        wheel.writestr(f"{about}/WHEEL", f"Wheel-Version: 1.0\nGenerator: opgen\nRoot-Is-Purelib: false\nTag: {tag}\n")
        wheel.writestr(f"{about}/RECORD", "".join(f"{name},,\n" for name in [*wheel.namelist(), f"{about}/RECORD"]))
    print(path)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
