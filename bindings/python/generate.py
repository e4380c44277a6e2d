"""Writes the package's generated modules. Usage, from the project's root: python -m bindings.python.generate FOLDER"""

import sys
from pathlib import Path

from bindings.python import header, signatures

ROOT = Path(__file__).resolve().parents[2]


def read(path: str) -> str:
    return (ROOT / path).read_text(encoding="utf-8")


def main() -> None:
    modules = {
        "_header.py": header.translate(read("src/include/tuneblas.h")),
        "_arguments.py": read("bindings/arguments.py"),
        "_routines.py": read("bindings/routines.py").replace("from bindings.arguments ", "from ._arguments "),
        "blas.py": signatures.module(),
    }
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in modules.items():
        (folder / name).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
