#!/usr/bin/env python3
"""Counts each workload's lines that all devices share, and those that are particular to one."""

import argparse
import re
import sys
from collections import Counter
from pathlib import Path

SOLVER_MODULES = ("linalg", "refinement", "cg", "krylov", "precond", "direct", "amg", "fields")
# A workload's folders under src/, and how the names of its files in backends/ begin.
WORKLOADS = {
    "Sparse solver": (
        (*SOLVER_MODULES, "solver"),
        (
            *SOLVER_MODULES,
            "sparse",
            "solve",
            "rows",
            "galerkin",
            "block_galerkin",
            "slicing",
            "prolongator",
            "permute",
            "ranks",
            "wide",
        ),
    ),
    "HPCG": (("hpcg",), ("hpcg",)),
    "Heat": (("heat",), ("heat", "window", "line_buffer")),
    "AMR": (("amr",), ("amr", "blocks")),
    "Electrodes": (("electrode",), ("electrode", "pairs")),
}
COMMON = "Common to all"
SHARED = ("Shared host code", "Shared kernels")
DEVICES = {"cpu": "CPU", "cuda": "CUDA", "sycl": "SYCL", "fpga": "FPGA"}
TABLE = re.compile(r"^\| Workload \| Shared host code .*\n(?:\|.*\n)+", re.MULTILINE)

# By workload, column and whether the code is tuned.
Counts = Counter[tuple[str, str, bool]]


def code_lines(file: Path) -> int:
    lines = (line.strip() for line in file.read_text(encoding="utf-8").splitlines())
    return sum(1 for line in lines if line and not line.startswith("//"))


def place_of(path: Path) -> tuple[str, str, bool] | None:
    """Nothing for the code that no device runs or starts, such as file formats and MPI."""
    top, folder, *_ = path.parts
    if top == "src":
        kernels = folder == "kernels"
        own = path.parts[2] if kernels or folder == "workloads" else folder
        names = [name for name, (folders, _) in WORKLOADS.items() if own in folders]
        if not names and folder not in ("kernels", "device"):
            return None
        column = SHARED[kernels]
    elif folder in DEVICES:
        names = [name for name, (_, stems) in WORKLOADS.items() if path.stem.startswith(stems)]
        for_fpga = "fpga" in path.parts or path.stem == "single_task"
        column = DEVICES["fpga" if for_fpga else folder]
    else:
        return None
    return names[0] if names else COMMON, column, "tuned" in path.parts


def count(root: Path) -> Counts:
    counts: Counts = Counter()
    for file in (*root.glob("src/*/**/*"), *root.glob("backends/*/**/*")):
        if file.suffix in (".cpp", ".hpp", ".cu", ".cuh"):
            if place := place_of(file.relative_to(root)):
                counts[place] += code_lines(file)
    return counts


def row(counts: Counts, title: str, names: list[str]) -> str:
    def lines(column: str, tuned: bool = False) -> int:
        return sum(counts[name, column, tuned] for name in names)

    cells = [f"{lines(column):,}" for column in SHARED]
    for device in DEVICES.values():
        tuned = lines(device, tuned=True)
        cells.append(f"{lines(device):,}" + (f" + {tuned:,}" if tuned else ""))
    everything = sum(number for (name, _, _), number in counts.items() if name in names)
    share = sum(lines(column) for column in SHARED) / max(everything, 1)
    return f"| {title} | {' | '.join(cells)} | {100 * share:.0f} % |\n"


def table(counts: Counts) -> str:
    columns = [*SHARED, *DEVICES.values(), "Shared"]
    names = [*WORKLOADS, COMMON]
    return (
        f"| Workload | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}\n"
        + "".join(row(counts, name, [name]) for name in names)
        + row(counts, "Total", names)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[1])
    parser.add_argument("--write", action="store_true", help="update docs/architecture.md too")
    arguments = parser.parse_args()
    counts = count(arguments.root)
    if not counts:
        sys.exit(f"{arguments.root} has no sources in src/ or backends/")
    text = table(counts)
    print(text, end="")
    if arguments.write:
        page = arguments.root / "docs/architecture.md"
        rewritten, found = TABLE.subn(text, page.read_text(encoding="utf-8"))
        if found != 1:
            sys.exit(f"{page} must have one such table, and has {found}")
        page.write_text(rewritten, encoding="utf-8")


if __name__ == "__main__":
    main()
