import dataclasses
import pickle

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
import scipy.sparse.linalg as spla
from numpy.testing import assert_allclose, assert_array_equal

import wavelane

unsorted = pytest.mark.filterwarnings("ignore:the columns of a row do not ascend")


def residual(A, x, b):
    return np.max(np.linalg.norm(b - A @ x, axis=0) / np.linalg.norm(b, axis=0))


def random(*shape):
    return np.random.default_rng(1).standard_normal(shape)


def banded(n=60):
    return sp.csr_array(5 * np.eye(n) - np.eye(n, k=1) - 2 * np.eye(n, k=-3))


def scrambled(A):
    """Each entry twice, in halves, and in a random order within its row."""
    coo = A.tocoo()
    rows, columns, values = np.tile(coo.row, 2), np.tile(coo.col, 2), np.tile(coo.data / 2, 2)
    order = np.lexsort((random(len(rows)), rows))
    return sp.csr_array((values[order], columns[order], 2 * A.indptr), A.shape)


@pytest.mark.parametrize("kind", ["array", "matrix"])
@pytest.mark.parametrize("form", ["csr", "csc", "coo", "bsr", "dia", "lil", "dok"])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int8, np.longdouble])
def test_every_format_gives_the_dense_answer_and_is_left_alone(kind, form, dtype):
    A = getattr(sp, f"{form}_{kind}")(banded().astype(dtype))
    b = random(60)
    before = pickle.dumps((A, b))
    x = wavelane.solve(A, b, tolerance=1e-12)
    assert pickle.dumps((A, b)) == before
    assert_allclose(x, np.linalg.solve(banded().toarray(), b), atol=1e-11)


@pytest.mark.parametrize("index", [np.int32, np.int64, np.uint16, ">i4"])
def test_index_types(index):
    A = banded()
    A.indices, A.indptr = A.indices.astype(index), A.indptr.astype(index)
    assert residual(banded(), wavelane.solve(A, np.ones(60)), np.ones(60)) <= 1e-8


def test_dense_matrices_blocks_and_spare_room():
    A, b = banded(), random(60)
    roomy = A.copy()
    roomy.data, roomy.indices = np.append(A.data, np.nan), np.append(A.indices, -1)
    for given in (A.toarray(), A.toarray().tolist(), A.tobsr((2, 3)), roomy):
        assert residual(A, wavelane.solve(given, b), b) <= 1e-8


@unsorted
def test_unsorted_and_repeated_columns(medium):
    A, b = scrambled(medium), random(medium.shape[0])
    for given in (A, A.tocoo(), A.T):
        before = pickle.dumps(given)
        assert residual(medium, wavelane.solve(given, b), b) <= 1e-8
        assert pickle.dumps(given) == before


def test_repeated_entries_are_summed_in_double():
    A = sp.coo_array((np.array([100, 100], np.int8), ([0, 0], [0, 0])))
    assert_allclose(wavelane.solve(A, [400]), [2])


def test_any_layout_of_b(small):
    n = small.shape[0]
    b = np.arange(1.0, n + 1)
    frozen = b.copy()
    frozen.flags.writeable = False
    unaligned = np.frombuffer(b"x" + b.tobytes(), offset=1)
    strided = np.repeat(b, 2)[::2]
    for given in (b.tolist(), b.astype(">f4"), b.astype(int), frozen, unaligned, strided):
        assert_array_equal(wavelane.solve(small, given), wavelane.solve(small, b))
    assert wavelane.solve(small, sp.csc_array(b[:, None])).shape == (n, 1)


@pytest.mark.parametrize("count", [0, 1, 2, 11])
@pytest.mark.parametrize("order", "CF")
def test_several_right_hand_sides(medium, count, order):
    B = np.asarray(random(medium.shape[0], count), order=order)
    solver = wavelane.Solver(medium)
    X = solver.solve(B)
    assert X.shape == B.shape and len(solver.reports) == count
    for k, report in enumerate(solver.reports):
        assert report.residual == pytest.approx(residual(medium, X[:, k], B[:, k]), rel=1e-3)
        assert report.converged and report.residual <= 1e-8


def test_a_starting_guess_is_used_and_left_alone(medium):
    b = random(medium.shape[0])
    solver = wavelane.Solver(medium, preconditioner="amg")
    guess = wavelane.solve(medium, b, tolerance=1e-5)
    before = guess.copy()
    solver.solve(b)
    cold = solver.report.iterations
    assert residual(medium, solver.solve(b, guess), b) <= 1e-8
    assert solver.report.iterations < cold
    assert_array_equal(guess, before)


def test_an_unconverged_answer_is_raised(medium):
    b = random(medium.shape[0])
    with pytest.raises(wavelane.ConvergenceError, match="max-iterations") as caught:
        wavelane.solve(medium, b, max_iterations=2, preconditioner="amg")
    error = pickle.loads(pickle.dumps(caught.value))
    assert 1e-8 < error.report.residual == pytest.approx(residual(medium, error.result, b))
    with pytest.raises(wavelane.ConvergenceError, match="column 1"):
        wavelane.solve(sp.csr_array([[1.0, 2], [2, 4]]), [[0, 1], [0, 0]])


@pytest.mark.parametrize("form", ["csr", "csc", "coo"])
def test_new_values(medium, form):
    b = random(medium.shape[0])
    solver = wavelane.Solver(medium.asformat(form))
    stiffer = medium + 0.01 * sp.identity(medium.shape[0])
    solver.update_values(stiffer.asformat(form))
    assert residual(stiffer, solver.solve(b), b) <= 1e-8


@unsorted
@pytest.mark.parametrize("copy", [True, False])
@pytest.mark.parametrize("look", [None, spla.norm, sp.csr_array.max])
@pytest.mark.parametrize("repeats", [False, True])
def test_a_matrix_that_scipy_sorts_later(small, copy, look, repeats):
    rows, b = small.shape[0], random(small.shape[0])
    A = scrambled(small) if repeats else sp.csr_array(sp.diags(np.linspace(1, 2, rows))) @ small
    dense, columns = A.toarray(), A.indices.copy()
    with pytest.warns(wavelane.InputWarning, match="do not ascend"):
        solver = wavelane.Solver(A, copy=copy)
    if look:
        look(A)
    assert np.array_equal(A.indices, columns) == (look is None)
    assert residual(dense, solver.solve(b), b) <= 1e-8
    A.data *= 2
    with pytest.raises(wavelane.InputError, match=r"unsorted or repeated.*whole matrix"):
        solver.update_values(A.data)
    for new in (A, A + 0.1 * sp.identity(rows), A.tocsc(), scrambled(sp.csr_array(dense))):
        solver.update_values(new)
        assert residual(new, solver.solve(b), b) <= 1e-8


@pytest.mark.parametrize("copy", [True, False])
def test_an_unsorted_update_of_a_sorted_matrix(small, copy):
    solver, new, b = wavelane.Solver(small, copy=copy), scrambled(2 * small), random(144)
    before = pickle.dumps(new)
    solver.update_values(new)
    assert pickle.dumps(new) == before
    new.sum_duplicates()
    assert residual(2 * small, solver.solve(b), b) <= 1e-8
    solver.update_values(3 * small.data)
    assert residual(3 * small, solver.solve(b), b) <= 1e-8


@unsorted
def test_one_swap_is_found_though_the_flags_are_stale():
    for first in banded(8).indptr[:-1]:
        A = banded(8)
        assert A.has_canonical_format
        for part in (A.indices, A.data):
            part[[first, first + 1]] = part[[first + 1, first]]
        with pytest.raises(wavelane.InputError, match="whole matrix"):
            wavelane.Solver(A).update_values(A.data)


@pytest.mark.parametrize("copy", [True, False])
def test_values_changed_in_place(medium, copy):
    A, b = medium.copy(), random(medium.shape[0])
    solver = wavelane.Solver(A, copy=copy)
    A.data *= 3
    solver.update_values(A.data)
    assert residual(3 * medium, solver.solve(b), b) <= 1e-8


def test_refused_values_leave_the_old_ones(medium):
    solver = wavelane.Solver(medium)
    for values in (medium.data[1:], medium.data * np.nan, medium @ medium, medium.data * 1j, None):
        with pytest.raises(wavelane.InputError):
            solver.update_values(values)
    with pytest.raises(wavelane.InputError, match="whole matrix"):
        wavelane.Solver(medium.tocsc()).update_values(medium.data)
    b = random(medium.shape[0])
    assert residual(medium, solver.solve(b), b) <= 1e-8


@pytest.mark.parametrize("source", ["laplace2d:10", "laplace3d:56"])
def test_a_solver_does_not_depend_on_the_callers_arrays(source):
    original = wavelane.load_problem(source).matrix
    A, b = original.copy(), random(original.shape[0])
    solver = wavelane.Solver(A)
    A.data[:], A.indices[:], A.indptr[:] = np.nan, -1, -1
    assert residual(original, solver.solve(b), b) <= 1e-8


@pytest.mark.parametrize("method", ["cg", "gmres", "bicgstab", "bicg", "cgs", "lgmres", "gcrotmk"])
def test_as_scipys_preconditioner(medium, method):
    b = random(medium.shape[0])
    limit = {"maxiter": 20} if method.endswith(("cg", "cgs", "stab")) else {"maxiter": 3}
    x, info = getattr(spla, method)(medium, b, M=wavelane.Solver(medium), rtol=1e-8, **limit)
    assert info == 0 and residual(medium, x, b) <= 2e-8
    assert getattr(spla, method)(medium, b, rtol=1e-8, **limit)[1] > 0


def test_as_lobpcgs_preconditioner(medium):
    start = random(medium.shape[0], 1)
    values, _ = spla.lobpcg(medium, start, M=wavelane.Solver(medium), largest=False, tol=1e-7)
    assert values[0] == pytest.approx(4 - 4 * np.cos(np.pi / 121))


def test_as_bicgs_preconditioner_without_symmetry():
    x, info = spla.bicg(banded(), np.ones(60), M=wavelane.Solver(banded()), maxiter=60)
    assert info == 0
    np.testing.assert_allclose(x, np.linalg.solve(banded().toarray(), np.ones(60)), rtol=1e-4)


def test_options_reach_the_library_and_the_repr(medium):
    solver = wavelane.Solver(
        medium, method="gmres", preconditioner="amg", precision="double", max_levels=2, device="cpu"
    )
    assert dataclasses.astuple(solver.setup)[:5] == ("cpu", "gmres", "amg", "double", True)
    assert [level[:2] for level in solver.setup.levels[:-1]] == [(14400, medium.nnz)]
    assert "gmres with amg" in repr(solver) and repr(solver).count("14,400") == 2


def test_rigid_body_modes_help():
    problem = wavelane.load_problem("elasticity3d:8")
    iterations = []
    for modes in (None, problem.near_nullspace):
        solver = wavelane.Solver(
            problem.matrix, preconditioner="amg", block_size=3, near_nullspace=modes
        )
        solver.solve(np.ones(solver.shape[0]))
        iterations.append(solver.report.iterations)
    assert iterations[1] < iterations[0]


def test_files_and_their_warnings(tmp_path):
    path = tmp_path / "pattern.mtx"
    path.write_text("%%MatrixMarket matrix coordinate pattern general\n2 3 2\n1 1\n2 3\n")
    with pytest.warns(wavelane.InputWarning, match="pattern") as caught:
        assert_array_equal(wavelane.load_problem(path).matrix.toarray(), [[1, 0, 0], [0, 0, 1]])
    assert caught[0].filename == __file__
    np.save(tmp_path / "b.npy", random(5, 2))
    assert_array_equal(wavelane.read_vectors(tmp_path / "b.npy"), random(5, 2))
    (tmp_path / "cut.txt").write_text("5\n7.5")
    with pytest.warns(wavelane.InputWarning, match="no line break"):
        assert_array_equal(wavelane.read_vectors(tmp_path / "cut.txt"), [5, 7.5])
    assert wavelane.load_problem("groundwater:10").rhs.shape == (1000,)


def test_the_solvers_warnings(medium):
    with pytest.warns(wavelane.InputWarning) as caught:
        wavelane.Solver(sp.triu(medium))
    assert caught[0].filename == __file__


def test_1138_bus(data):
    path = data / "matrices/spd/1138_bus.mtx"
    A, b = wavelane.load_problem(path).matrix, np.ones(1138)
    assert (A != scipy.io.mmread(path, spmatrix=False)).nnz == 0
    assert residual(A, wavelane.solve(A, b), b) <= 1e-8


def test_each_device_solves_and_each_missing_one_says_why(small):
    devices, missing = wavelane.list_devices()
    b = random(small.shape[0])
    assert "cpu" in devices
    for device in devices:
        assert residual(small, wavelane.solve(small, b, device=device), b) <= 1e-8
    for backend in missing:
        with pytest.raises(wavelane.DeviceError, match="not available"):
            wavelane.solve(small, b, device=backend)
