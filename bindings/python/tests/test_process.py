"""Threads, signals, forks and memory."""

import ctypes
import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import wavelane


@contextmanager
def interrupted():
    """The signal comes from a thread, which runs only if the work releases the GIL."""
    timer = threading.Timer(0.15, os.kill, (os.getpid(), signal.SIGINT))
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)


def test_ctrl_c_stops_a_solve_and_leaves_the_solver_usable(medium):
    solver = wavelane.Solver(medium, method="cg", preconditioner="none")
    b = np.ones(medium.shape[0])
    expected = solver.solve(b)
    # A callback that is not Python code runs no signal handlers itself.
    many = np.ones((medium.shape[0], 400), order="F")
    progress = []
    whole = solver.report.iterations * 400
    with interrupted():
        solver.solve(many, on_progress=progress.insert)
    assert len(progress) < whole / 2
    assert_array_equal(solver.solve(b), expected)


def test_ctrl_c_stops_work_that_would_take_hours():
    with interrupted():
        wavelane.heat_grid(500, steps=10**9, r=0.25, device="cpu")
    with interrupted():
        wavelane.run_amr(num_tsteps=10**7, device="cpu")


def test_ctrl_c_leaves_an_electrode_solver_usable():
    sites = 2.0 * np.array([(i, j, 10 * k) for k in (0, 1) for i in range(12) for j in range(12)])
    cell = wavelane.ElectrodeSystem(
        units="angstrom-volt",
        box=(24, 24, 20),
        potentials=[0, 1],
        positions=sites,
        electrode=(sites[:, 2] > 0).astype(int),
        eta=1.8,
    )
    solver = wavelane.ElectrodeSolver(cell, method="direct")
    expected = solver.solve()
    with interrupted():
        while True:
            solver.forget_charges()
            solver.solve()
    assert_allclose(solver.solve(), expected, atol=2e-8, rtol=0)


@pytest.mark.parametrize("count", [1, 8])
def test_a_callback_can_stop_a_solve_at_any_iteration(medium, count):
    solver = wavelane.Solver(medium, preconditioner="amg")
    B = np.random.default_rng(2).random((medium.shape[0], count))
    seen = []
    expected = solver.solve(B, on_progress=lambda iterations, _: seen.append(iterations))
    assert seen[:3] == [1, 2, 3]
    for last in set(seen):
        with pytest.raises(ZeroDivisionError):
            solver.solve(B, on_progress=lambda iterations, _, last=last: 1 / (iterations - last))
        assert_array_equal(solver.solve(B), expected)
    with pytest.raises(wavelane.Error, match="own callback"):
        solver.solve(B, on_progress=lambda *_: solver.solve(B))


@pytest.mark.parametrize("shared", [False, True])
def test_threads_get_the_answers_and_reports_of_one(medium, shared):
    common = wavelane.Solver(medium, preconditioner="amg")

    def work(seed):
        solver = common if shared else wavelane.Solver(medium, preconditioner="amg")
        x = solver.solve(np.random.default_rng(seed).random(medium.shape[0]))
        time.sleep(0.002)
        return x.tobytes(), solver.report.residual

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(24))) == list(map(work, range(24)))


def solve_with_threads():
    A = wavelane.load_problem("laplace3d:50").matrix
    wavelane.solve(A, np.ones(A.shape[0]), threads=2, device="cpu")


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_solve():
    solve_with_threads()
    child = multiprocessing.get_context("fork").Process(target=solve_with_threads)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


class MallocInfo(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in "a b c d mapped e f used g h".split()]


def held():
    gc.collect()
    mallinfo = ctypes.CDLL(None).mallinfo2
    mallinfo.restype = MallocInfo
    files = len(os.listdir("/proc/self/fd"))
    return np.array([mallinfo().used + mallinfo().mapped, sys.getallocatedblocks(), files])


def test_a_thousand_solvers_leak_nothing():
    A = wavelane.load_problem("laplace2d:20").matrix
    b = np.ones(400)

    def use(rounds):
        for _ in range(rounds):
            solver = wavelane.Solver(A, copy=False, preconditioner="amg", device="cpu")
            solver.update_values(A.data)
            solver.matvec(solver.solve(b))
            with suppress(wavelane.InputError):
                solver.solve(b * np.nan)
            with suppress(ZeroDivisionError):
                solver.solve(b, on_progress=lambda *_: 1 / 0)

    use(100)
    before, references = held(), (sys.getrefcount(b), sys.getrefcount(A.data))
    use(1000)
    # The smallest allocation of each round would be 32,000 bytes, or 1,000 objects.
    assert (held() - before < [24_000, 500, 1]).all()
    assert (sys.getrefcount(b), sys.getrefcount(A.data)) == references


def test_the_package_needs_only_what_every_linux_has():
    """Each library beside the extension is the one that was loaded."""
    # With no diagonal, the factors need pivoting, which loads MUMPS and its libraries.
    A = wavelane.load_problem("laplace2d:80").matrix[np.roll(np.arange(6400), 2)]
    x = wavelane.solve(A, A @ np.ones(6400), method="direct", device="cpu")
    np.testing.assert_allclose(x, 1, rtol=1e-8)
    loaded = Path("/proc/self/maps").read_text()
    bundled = list((Path(wavelane.__file__).parent / "lib").glob("*.wl*"))
    assert any("klu" in path.name for path in bundled)
    assert all(str(path.resolve()) in loaded for path in bundled)
