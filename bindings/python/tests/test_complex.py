import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
import scipy.sparse.linalg as spla

import wavelane


def waves():
    return wavelane.load_problem("helmholtz2d:20").matrix


@pytest.mark.parametrize("form", [sp.csr_array, sp.csc_matrix, sp.coo_array, lambda A: A.toarray()])
def test_every_form_gives_superlus_answer(form):
    A = waves() + 0.3 * sp.eye(400, k=3)
    b = np.exp(1j * np.arange(800)).reshape(400, 2)
    np.testing.assert_allclose(wavelane.solve(form(A), b), spla.spsolve(A.tocsc(), b), atol=1e-6)


def test_either_side_may_be_real():
    A, b = waves(), np.arange(400.0)
    for matrix, rhs in ((A, b), (A.real, 1j * b), (A.astype(np.complex64), list(b))):
        expected = np.linalg.solve(matrix.toarray().astype(complex), rhs)
        np.testing.assert_allclose(wavelane.solve(matrix, rhs), expected, atol=1e-4)


def test_new_values_transposes_and_scipys_methods():
    A = sp.csr_array(waves() + 0.3j * sp.eye(400, k=1))
    b = np.exp(1j * np.arange(400))
    solver = wavelane.Solver(A, method="direct")
    solver.update_values(2 * A.data)
    np.testing.assert_allclose(2 * A.T @ solver.solve(b, transpose=True), b, atol=1e-8)
    np.testing.assert_allclose(2 * A @ (solver @ b), b, atol=1e-8)
    np.testing.assert_allclose(2 * A.conj().T @ solver.rmatvec(b), b, atol=1e-8)


def test_files(tmp_path):
    A = sp.coo_array(waves() + waves().conj().T + 1j * (sp.eye(400, k=1) - sp.eye(400, k=-1)))
    scipy.io.mmwrite(tmp_path / "a.mtx", A, symmetry="hermitian")
    assert abs(wavelane.load_problem(tmp_path / "a.mtx").matrix - A).max() < 1e-14
    np.save(tmp_path / "b.npy", np.array([1j, 2]))
    np.testing.assert_array_equal(wavelane.read_vectors(tmp_path / "b.npy"), [1j, 2])
