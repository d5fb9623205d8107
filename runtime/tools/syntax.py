"""Fails at the first syntax error in a folder's Python files.

Usage: syntax FOLDER
"""

import ast
import sys
from pathlib import Path

if __name__ == "__main__":
    for path in sorted(Path(sys.argv[1]).glob("*.py")):
        try:
            ast.parse(path.read_bytes())
        except SyntaxError as error:
            sys.exit(f"{path}:{error.lineno}: SyntaxError: {error.msg}")
