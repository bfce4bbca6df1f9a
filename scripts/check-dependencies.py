#!/usr/bin/env python3
"""Checks that each folder includes only those that docs/architecture.md puts before it."""

import re
import sys
from pathlib import Path

LIBRARY = [
    "include/wavelane",
    "src/kernels",
    "src/device",
    "src/comm",
    "src/io",
    "src/generators",
    "src/linalg",
    "src/krylov",
    "src/precond",
    "src/direct",
    "src/amg",
    "src/solver",
    "src/workloads",
    "src/api",
    "bindings",
]
PROGRAM = [
    "include/wavelane",
    "tools/support",
    "tools/results",
    "tools/report",
    "tools/studies",
    "tools/estimate",
    "cli",
]
BACKENDS = ["include/wavelane", "src/kernels", "src/device", "src/comm", "backends"]
# A header that stands alone, so that the library and the program write files whole in one way.
SHARED = {"src/io/draft_file.hpp"}
INCLUDE_ROOTS = ["include", "src", "tools", "bindings", "cli", "backends"]
SUFFIXES = {".c", ".h", ".cpp", ".hpp", ".cu", ".cuh"}


def folder_of(path: str) -> str | None:
    return next(
        (name for name in LIBRARY + PROGRAM + BACKENDS if path.startswith(f"{name}/")), None
    )


def allowed_for(folder: str) -> list[str]:
    order = next(order for order in (LIBRARY, PROGRAM, BACKENDS) if folder in order)
    return order[: order.index(folder) + 1]


def faults_of(root: Path, file: Path) -> list[str]:
    name = file.relative_to(root).as_posix()
    folder = folder_of(name)
    if folder is None:
        return [f"{name} is in a folder that has no place in the order"]
    faults = []
    for header in re.findall(r'^#include "([^"]+)"', file.read_text(), re.MULTILINE):
        places = (file.parent, root / name.split("/")[0], *(root / top for top in INCLUDE_ROOTS))
        found = next((place / header for place in places if (place / header).is_file()), None)
        target = found.resolve().relative_to(root).as_posix() if found else None
        if target and target not in SHARED and folder_of(target) not in allowed_for(folder):
            faults.append(f"{name} includes {target}, which does not come before it")
    return faults


def main() -> None:
    root = Path(sys.argv[1] if len(sys.argv) > 1 else Path(__file__).parent.parent).resolve()
    files = [file for top in INCLUDE_ROOTS for file in sorted((root / top).rglob("*"))]
    faults = [fault for file in files if file.suffix in SUFFIXES for fault in faults_of(root, file)]
    if faults:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    main()
