#!/usr/bin/env python3
"""Times `auto` beside each method that could be named instead, on problems that its cost model was
not fitted to."""

import argparse
import json
import math
import statistics
import subprocess

PROBLEMS = [
    "convection2d:520",
    "convection3d:38",
    "stretched2d:450",
    "spline2d:220",
    "helmholtz2d:330",
    "helmholtz3d:36",
]
METHODS = [
    "--solver direct",
    "--solver cg --precond jacobi",
    "--solver cg --precond ilu",
    "--solver cg --coarsening aggregation",
    "--solver cg --coarsening classical",
    "--solver bicgstab --precond ilu",
    "--solver bicgstab --coarsening aggregation",
    "--solver bicgstab --coarsening classical",
    "--solver gmres --coarsening aggregation",
    "--solver gmres --coarsening classical",
]


def solve(command: list[str], limit: float | None) -> tuple[float, str]:
    """The seconds of set-up and solve, which are infinite for a failure, and the solver's tree."""
    try:
        run = subprocess.run([*command, "--json"], capture_output=True, timeout=limit, check=False)
    except subprocess.TimeoutExpired:
        return math.inf, "too slow"
    if run.returncode != 0:
        return math.inf, "failed"
    report = json.loads(run.stdout)
    return report["seconds"]["setup"] + report["seconds"]["solve"], report["specification"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="such as build/bin/wavelane")
    parser.add_argument("problems", nargs="*", default=PROBLEMS, help="generators or files")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", default="1")
    arguments = parser.parse_args()
    where = ["--device", arguments.device, "--threads", arguments.threads]

    print("| Problem | `auto` takes | Seconds | Best named method | Seconds |")
    print("|---|---|--:|---|--:|")
    ratios = []
    for problem in arguments.problems:
        command = [arguments.program, "solve", problem, "--rhs", "random", "--repeat", "3", *where]
        seconds, tree = solve(command, None)
        limit = 2 + 4 * seconds if math.isfinite(seconds) else None
        best, flags = min((solve(command + flags.split(), limit)[0], flags) for flags in METHODS)
        ratios.append(seconds / min(best, seconds))
        print(f"| `{problem}` | `{tree}` | {seconds:.2f} | `{flags}` | {best:.2f} |", flush=True)
    mean = statistics.geometric_mean(ratios)
    print(
        f"\n`auto` takes {mean:.2f}× the best time in geometric mean, {max(ratios):.2f}× at most."
    )


if __name__ == "__main__":
    main()
