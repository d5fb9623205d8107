"""Writes wheels. The `wheel` package would do it, but a Python that has torch need not have that.

Usage: wheel PACKAGE FOLDER    packs a package into FOLDER, and prints the wheel's path
"""

from __future__ import annotations

import base64
import csv
import hashlib
import io
import sys
import sysconfig
import zipfile
from pathlib import Path


def digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()


def write(wheel: Path, site: Path, metadata: dict[str, bytes]) -> None:
    """Packs the files under `site`, and `metadata`, which is by path. It writes the RECORD itself."""
    record = next(iter(metadata)).partition("/")[0] + "/RECORD"
    unfinished, rows = wheel.with_suffix(".unfinished"), io.StringIO()
    with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as new:
        for path in sorted(filter(Path.is_file, site.rglob("*"))):
            new.write(path, path.relative_to(site))
        for name in sorted(metadata.keys() - {record}):
            new.writestr(name, metadata[name])
        listed = [(item.filename, f"sha256={digest(new.read(item))}", item.file_size) for item in new.infolist()]
        csv.writer(rows).writerows([*listed, (record, "", "")])
        new.writestr(record, rows.getvalue())
    unfinished.replace(wheel)


def pack(package: Path, folder: Path) -> Path:
    """Makes a wheel of a package that has no project of its own."""
    tag = "py3-none-" + sysconfig.get_platform().replace("-", "_")
    # The build tag keeps a host wheel apart by name.
    build = "-0host" if (package / "_host.py").exists() else ""
    wheel = folder / f"{package.name}-0{build}-{tag}.whl"
    metadata = {
        "METADATA": f"Metadata-Version: 2.1\nName: {package.name}\nVersion: 0\n",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: opgen\nRoot-Is-Purelib: false\nTag: {tag}\n",
    }
    folder.mkdir(parents=True, exist_ok=True)
    about = f"{package.name}-0.dist-info"
    write(wheel, package.parent, {f"{about}/{name}": text.encode() for name, text in metadata.items()})
    return wheel


if __name__ == "__main__":
    print(pack(*map(Path, sys.argv[1:])))
