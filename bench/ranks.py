#!/usr/bin/env python3
"""Measures what ranks cost: each workload on two ranks of one thread against one rank of two
threads, and the peak memory of the largest of eight ranks against that of one process.

The two kinds of run take turns, and each one's fastest counts. Times are those that the program
reports, without reading, writing and start-up. A run that fails its own checks ends the benchmark.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
from typing import Any

Report = dict[str, Any]

# As in a container: root, and cores that may be hardware threads. Placed as threads are.
MPIRUN = "mpirun --allow-run-as-root --use-hwthread-cpus --bind-to none".split()
OVERSUBSCRIBED = "--oversubscribe --mca mpi_yield_when_idle 1".split()

SPHERE = "--num_objects 1 --object 2 0 0.41 0.47 0.56 0.023 -0.017 0.011 0.31 0.23 0.27 0 0 0"
# Each case's arguments, and those for --quick.
CASES = [
    ("solve laplace3d:128", "solve laplace3d:20"),
    ("solve elasticity3d:32", "solve elasticity3d:8"),
    ("solve fem3d:64", "solve fem3d:16"),
    ("hpcg --nx 64 --rt 0", "hpcg --nx 16 --rt 0"),
    ("heat 8000 200", "heat 200 20"),
    ("heat 2000 200 --grid unstructured", "heat 100 20 --grid unstructured"),
    (
        f"amr --num_refine 4 --max_blocks 1400 --num_tsteps 5 {SPHERE}",
        f"amr --num_refine 2 --num_tsteps 1 {SPHERE}",
    ),
]
MEMORY_CASE = ("solve laplace3d:200", "solve laplace3d:40")

TIMED_PHASES = {
    "solve": ["upload", "setup", "solve"],
    "heat": ["setup", "solve"],
    "amr": ["total"],
    "electrode": ["setup", "rhs", "solve"],
}


def run(
    launcher: list[str], program: str, arguments: list[str], threads: int
) -> tuple[Report, int]:
    """Returns the report, and the peak resident bytes of the largest process."""
    common = ["--device", "cpu", "--threads", str(threads), "--json"]
    command = [*launcher, program, *arguments, *common]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"ranks.py: '{shlex.join(command)}' failed")
    return json.loads(output), usage.ru_maxrss * 1024


def cost(workload: str, report: Report) -> float:
    if workload == "hpcg":
        return 1 / float(report["gflops"])
    return sum(float(report["seconds"][phase]) for phase in TIMED_PHASES[workload])


def compare_times(program: str, arguments: list[str], repeats: int) -> None:
    workload = arguments[0]
    on_ranks = on_threads = float("inf")
    for _ in range(repeats):
        report, _ = run([*MPIRUN, "-np", "2"], program, arguments, 1)
        on_ranks = min(on_ranks, cost(workload, report))
        whole = arguments
        if workload == "hpcg":
            # Its sizes are each rank's, so one rank takes the grid of both.
            whole = ["hpcg", *map(str, report["grid"]), "--rt", "0"]
        on_threads = min(on_threads, cost(workload, run([], program, whole, 2)[0]))
    unit = "s/GFLOP" if workload == "hpcg" else "s"
    print(
        f"{' '.join(arguments):<40.40} {on_threads:>10.4f} {on_ranks:>10.4f} {unit:<8}"
        f"{on_ranks / on_threads:>6.2f}",
        flush=True,
    )


def compare_memory(program: str, arguments: list[str]) -> None:
    _, alone = run([], program, arguments, 2)
    _, shared = run([*MPIRUN, *OVERSUBSCRIBED, "-np", "8"], program, arguments, 1)
    print(
        f"Peak memory of {' '.join(arguments)}: {alone / 1e6:.0f} MB on one process, "
        f"{shared / 1e6:.0f} MB on the largest of 8 ranks, ratio {shared / alone:.3f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the path of wavelane")
    parser.add_argument("--only", nargs="+", choices=[*TIMED_PHASES, "hpcg", "memory"])
    parser.add_argument(
        "--case",
        action="append",
        default=[],
        metavar="ARGUMENTS",
        help="one more to time, such as 'electrode my-run/ --tile 2 2'; electrode has no other",
    )
    parser.add_argument("--repeat", type=int, default=3, help="runs of each kind (default: 3)")
    parser.add_argument("--quick", action="store_true", help="sizes too small to mean anything")
    flags = parser.parse_args()
    if flags.repeat < 1:
        parser.error("--repeat must be 1 or more")

    def wanted(name: str) -> bool:
        return flags.only is None or name in flags.only

    given = [shlex.split(case) for case in flags.case]
    if not all(case and case[0] in [*TIMED_PHASES, "hpcg"] for case in given):
        parser.error("a --case begins with solve, hpcg, heat, amr or electrode")
    cases = [shlex.split(case[flags.quick]) for case in CASES]
    cases = [case for case in cases if wanted(case[0])] + given
    if cases:
        print(f"{'case':<40} {'2 threads':>10} {'2 ranks':>10} {'':<8}{'ratio':>6}", flush=True)
    for arguments in cases:
        compare_times(flags.program, arguments, flags.repeat)
    if wanted("memory"):
        compare_memory(flags.program, shlex.split(MEMORY_CASE[flags.quick]))


if __name__ == "__main__":
    main()
