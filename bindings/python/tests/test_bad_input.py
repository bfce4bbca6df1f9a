import contextlib

import numpy as np
import pytest
import scipy.sparse as sp

import wavelane


def put(array, place, value):
    array = array.astype(np.result_type(array, np.array(value)))
    array[place] = value
    return array


DAMAGE = {
    "offsets from one": ("indptr", lambda a: a + 1),
    "falling offsets": ("indptr", lambda a: put(a, 3, 0)),
    "a huge offset": ("indptr", lambda a: put(a, 3, 2**40)),
    "a negative last offset": ("indptr", lambda a: put(a, -1, -1)),
    "a zero last offset": ("indptr", lambda a: put(a, -1, 0)),
    "too few offsets": ("indptr", lambda a: a[:-1]),
    "real offsets": ("indptr", lambda a: a + 0.5),
    "a negative index": ("indices", lambda a: put(a, 5, np.int32(-1))),
    "an index past the end": ("indices", lambda a: put(a, 5, np.int32(144))),
    "an index that wraps": ("indices", lambda a: put(a, 5, 2**32 + 1)),
    "too few indices": ("indices", lambda a: a[:-1]),
    "no indices": ("indices", lambda a: None),
    "too few values": ("data", lambda a: a[:-1]),
    "NaN": ("data", lambda a: put(a, 5, np.nan)),
    "infinity": ("data", lambda a: put(a, 5, np.inf)),
    "an infinite imaginary part": ("data", lambda a: a + complex(0, np.inf)),
}


@pytest.mark.parametrize("form", ["csr", "csc", "bsr"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_compressed_matrices(small, form, damage):
    A = small.asformat(form)
    name, change = DAMAGE[damage]
    setattr(A, name, change(getattr(A, name)))
    with pytest.raises(wavelane.InputError):
        wavelane.solve(A, np.ones(144))
    with pytest.raises(wavelane.InputError):
        wavelane.Solver(A)


def test_a_matrix_without_rows():
    for A in (sp.csr_array((0, 0)), sp.coo_array((0, 0)), np.empty((0, 0))):
        with pytest.raises(wavelane.InputError, match=r"shape \(0, 0\).*at least one row"):
            wavelane.solve(A, [])


def test_damaged_matrices_of_other_formats(small):
    coo, lil, far, dia = small.tocoo(), small.tolil(), small.tolil(), sp.identity(144, format="dia")
    coo.row[3] = 10**9
    lil.data[-1] += [1.0] * 10_000
    far.rows[3][0] = 2**40
    dia.offsets = np.arange(5)
    for A in (coo, lil, far, dia):
        with pytest.raises(wavelane.InputError):
            wavelane.solve(A, np.ones(144))


@pytest.mark.filterwarnings("ignore::wavelane.InputWarning")
@pytest.mark.parametrize("form", ["csr", "csc"])
def test_random_damage_is_refused_or_solved(small, form):
    generator = np.random.default_rng(7)
    solved = 0
    for _ in range(100):
        A = small.asformat(form, copy=True)
        array = (A.indptr, A.indices)[generator.integers(2)]
        array[generator.integers(len(array))] += generator.integers(-60, 60)
        with contextlib.suppress(wavelane.InputError, wavelane.ConvergenceError):
            x = wavelane.solve(A, np.ones(144))
            assert np.linalg.norm(1 - A @ x) <= 12e-8
            solved += 1
    assert 0 < solved < 100


@pytest.mark.parametrize(
    "A",
    [None, "a.mtx", 3, {}, [[1, 2], [3]], np.ones(3), sp.eye(3, 4), sp.csr_array((0, 0))]
    + [np.full((3, 3), complex(1, np.nan)), sp.linalg.aslinearoperator(np.eye(3, 4))],
    ids=lambda A: type(A).__name__,
)
def test_what_is_no_square_matrix(A):
    with pytest.raises(wavelane.InputError):
        wavelane.solve(A, np.ones(3))


@pytest.mark.parametrize(
    "vector",
    [1.0, "abc", [1, 2], [1, None, 3], [1, np.nan, 3], [1, np.inf, 3], [1j, 2, 3], np.ones((1, 3))]
    + [np.ones((3, 1, 1)), np.ma.array([1, 2, 3], mask=[0, 1, 0]), np.full((3, 4), np.nan)],
    ids=str,
)
def test_bad_vectors_leave_the_solver_usable(vector):
    solver = wavelane.Solver(2 * sp.eye(3))
    for call in (solver.solve, solver.matvec, lambda x0: solver.solve(np.ones(3), x0)):
        with pytest.raises(wavelane.InputError):
            call(vector)
    with pytest.raises(wavelane.InputError, match="b is None"):
        solver.solve(None)
    assert solver.solve([2, 4, 6]) == pytest.approx([1, 2, 3])


@pytest.mark.parametrize(
    "name, value, words",
    [
        ("tolerance", -1, "tolerance"),
        ("tolerance", np.nan, "tolerance"),
        ("tolerance", "small", "tolerance cannot be 'small'"),
        ("max_iterations", 2**40, "max_iterations"),
        ("method", "lu", "auto, cg, gmres, bicgstab, minres, direct"),
        ("device", "gpu", "names no device"),
        ("threads", -1, "threads"),
        ("block_size", 7, "block"),
        ("near_nullspace", np.ones((5, 2)), "5"),
        ("coordinates", np.full((144, 2), np.nan), "finite"),
    ],
)
def test_bad_options(small, name, value, words):
    with pytest.raises(wavelane.InputError, match=words):
        wavelane.Solver(small, **{name: value})


def test_a_misspelt_option_lists_the_real_ones(small):
    with pytest.raises(TypeError, match="no option 'tol'; the options are ") as caught:
        wavelane.solve(small, np.ones(144), tol=1e-3)
    listed = str(caught.value).partition(" are ")[2].split(", ")
    assert set(listed) == wavelane.SolverOptions.__optional_keys__


def test_bad_files(tmp_path):
    path = tmp_path / "bad.mtx"
    with pytest.raises(wavelane.InputError, match="bad.mtx"):
        wavelane.load_problem(path)
    path.write_bytes(b"%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 \xff\xfe\n")
    with pytest.raises(wavelane.InputError, match="line 3"):
        wavelane.load_problem(path)
