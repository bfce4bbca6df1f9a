"""Solves a problem on each device that is named, and checks the answer with SciPy.

Usage: solve_installed.py PROBLEM DEVICE...
"""

import sys

import numpy as np
import scipy.io

import wavelane

source, *devices = sys.argv[1:]
A = wavelane.load_problem(source).matrix
reference = scipy.io.mmread(source) if source.endswith(".mtx") else A
b = np.ones(A.shape[0])
for device in devices:
    solver = wavelane.Solver(A, device=device, method="cg")
    residual = np.linalg.norm(b - reference @ solver.solve(b)) / np.linalg.norm(b)
    print(f"{source} on {solver.setup.device}: a residual of {residual:.1e}")
    assert residual <= 1e-8 and device in ("auto", solver.setup.device)
