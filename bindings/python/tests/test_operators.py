"""Operators, separate preconditioners, transposes, null spaces and a solve's own options."""

import numpy as np
import pytest
import scipy.sparse as sp
import scipy.sparse.linalg as spla

import wavelane


def with_flow(A, wind):
    return (A + wind * (sp.eye(A.shape[0]) - sp.eye(A.shape[0], k=-1))).tocsr()


def expect_finds(solver, A, **options):
    exact = np.random.default_rng(1).standard_normal(A.shape[0])
    error = abs(solver.solve(A @ exact, **options) - exact).max() / abs(exact).max()
    assert error <= min(1e-5, 100 * solver.report.error_estimate + 1e-12)
    assert solver.report.error_estimate <= 1e-6
    return solver.report.iterations


@pytest.mark.parametrize("method", ["bicgstab", "minres"])
def test_the_methods(medium, method):
    solver = wavelane.Solver(medium, method=method)
    assert expect_finds(solver, medium) < 25
    assert solver.setup.specification.startswith(f"{method}(amg(")


def test_an_operator_is_never_expanded(medium):
    A = with_flow(medium, 0.01)
    calls = []
    operator = spla.LinearOperator(
        A.shape, lambda x: calls.append(x) or A @ x, lambda x: A.T @ x, dtype=float
    )
    solver = wavelane.Solver(operator, preconditioner_matrix=medium)
    assert expect_finds(solver, A) < 30
    assert len(calls) < 100
    solver.update_preconditioner_values(2 * medium)
    assert expect_finds(solver, A.T, transpose=True) < 30
    with pytest.raises(wavelane.InputError, match="no values"):
        solver.update_values(A)


def test_an_operators_faults_reach_the_caller(small):
    def solve(multiply, **options):
        operator = spla.LinearOperator(small.shape, multiply, dtype=float)
        return wavelane.solve(operator, np.ones(144), **options)

    with pytest.raises(ZeroDivisionError):
        solve(lambda x: 1 / 0)
    with pytest.raises(wavelane.InputError, match="real numbers"):
        solve(lambda x: 1j * x)
    with pytest.raises(wavelane.InputError, match="rmatvec"):
        solve(small.dot, transpose=True)


def test_a_solves_own_options(medium):
    solver = wavelane.Solver(medium)
    usual = expect_finds(solver, medium)
    b = np.ones(medium.shape[0])
    for options in ({"tolerance": 1e-2}, {"absolute_tolerance": 1.0}):
        x = solver.solve(b, **options)
        assert solver.report.iterations < usual
        assert np.linalg.norm(b - medium @ x) <= 1.2
    with pytest.raises(wavelane.ConvergenceError, match="time-limit"):
        solver.solve(b, time_limit=1e-12)
    with pytest.raises(TypeError, match="no option 'method'"):
        solver.solve(b, method="cg")
    assert expect_finds(solver, medium) == usual


def test_a_null_space_gives_the_shortest_solution():
    rng = np.random.default_rng(2)
    factor = rng.standard_normal((20, 17))
    A, null = factor @ factor.T, np.linalg.svd(factor.T)[2][17:].T
    b = A @ rng.standard_normal(20)
    x = wavelane.solve(A, b, nullspace=null)
    np.testing.assert_allclose(x, np.linalg.pinv(A, 1e-12) @ b, atol=1e-6)


def test_each_field_of_a_saddle_point_is_right():
    A = wavelane.load_problem("darcy3d:5").matrix
    is_pressure = np.arange(500) % 4 == 3
    exact = np.random.default_rng(3).standard_normal(500) * np.where(is_pressure, 1e-3, 1)
    for fields in (None, is_pressure.astype(int)):
        solver = wavelane.Solver(A, preconditioner="schur", fields=fields)
        x = solver.solve(A @ exact)
        np.testing.assert_allclose(x[is_pressure], exact[is_pressure], atol=1e-8)
        assert solver.setup.fields == (375, 125)
        assert "saddle point" in solver.setup.structure
    with pytest.raises(wavelane.InputError, match="whole number"):
        wavelane.Solver(A, fields=is_pressure / 2)
