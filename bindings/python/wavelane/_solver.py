"""A x = b."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse.linalg import LinearOperator

from . import _arrays, _core
from ._devices import DeviceOptions
from ._errors import ConvergenceError, InputError, warn
from ._matrix import Csr, double_type, is_sparse, to_csr
from ._products import Products, is_operator
from ._reports import Level, SetupReport, SolveReport
from ._turns import Turns

Progress = Callable[[int, float], object]

if TYPE_CHECKING:
    RealOperator = LinearOperator[np.float64]
else:
    RealOperator = LinearOperator


class SolveOptions(TypedDict, total=False):
    """The keyword arguments that may differ from one `Solver.solve` to the next."""

    tolerance: float
    absolute_tolerance: float
    max_iterations: int
    time_limit: float
    transpose: bool


class SolverOptions(SolveOptions, DeviceOptions, total=False):
    """The keyword arguments of `solve` and `Solver`, which describes them."""

    method: Literal["auto", "cg", "gmres", "bicgstab", "minres", "direct"]
    preconditioner: Literal["auto", "amg", "jacobi", "ilu", "schur", "cpr", "lu", "none"]
    preconditioner_matrix: Any
    nullspace: ArrayLike | None
    fields: ArrayLike | None
    one_field: bool
    coarsening: Literal["auto", "aggregation", "classical"]
    smoother: Literal["auto", "chebyshev", "jacobi", "sgs", "ilu"]
    degree: int
    max_levels: int
    precision: Literal["mixed", "double"]
    restriction: Literal["stored", "transposed"]
    largest_eigenvalues: Sequence[float]
    eigenvalue_ratio: float
    block_size: int
    near_nullspace: ArrayLike | None
    coordinates: ArrayLike | None


class Solver(RealOperator):
    """Solves A x = b: set up once, then solve for any number of right-hand sides.

    As a LinearOperator it is its preconditioner, for ``M=`` in SciPy's iterative methods. Threads
    that share it take turns.

    Parameters
    ----------
    A
        A square matrix: any of SciPy's, a dense array, or CuPy's or PyTorch's sparse one.
        It is never changed. A real one on a GPU is used where it is; a complex one is copied. It
        may also be a real LinearOperator of SciPy or CuPy, whose products may change between
        solves.
    copy
        Keep a copy of a host matrix. Without one, and on a GPU, you must leave A's arrays as they
        are while the solver lives, but for values that you then give to `update_values`.
    tolerance
        For the true ‖b − Ax‖₂ / ‖b‖₂; 1e-8. The estimated error may be 100 times as large.
    absolute_tolerance
        Also accepts any x with ‖b − Ax‖₂ at most this, whatever its error.
    max_iterations, time_limit
        10,000, and no limit on a solve's seconds. A stall ends a solve sooner.
    transpose
        Solves Aᵀx = b. `Solver.solve` also takes these five, for one solve.
    method, preconditioner
        "cg", "gmres", "bicgstab", "minres" or "direct"; "amg", "jacobi", "ilu", "schur", "cpr",
        "lu" or "none". "auto" chooses from the matrix.
    preconditioner_matrix
        The matrix to build the preconditioner from. An operator has none without it.
    nullspace
        Columns that A annihilates to rounding.
    fields
        A whole number for the physical field of each unknown. Without it they are found from A.
    one_field
        Says that all unknowns are one quantity. That saves the time for values of x that are
        negligible beside its largest, as far from a local source.
    coarsening, smoother, degree, max_levels, precision
        Of multigrid: "aggregation" or "classical"; "chebyshev", "jacobi", "sgs" or "ilu"; its
        steps; the most levels; and "mixed" or "double".
    restriction, largest_eigenvalues, eigenvalue_ratio
        As the command line's ``--restriction``, ``--lambda-max`` and ``--eig-ratio``.
    block_size, near_nullspace, coordinates
        For systems such as elasticity: the unknowns to a mesh node, and the rigid-body modes as
        columns or the coordinates of the nodes, or of the unknowns, as rows.
    device, threads
        An id from `list_devices`, and the CPU's threads. "auto" takes the GPU that holds A, or one
        that A is large enough to repay.
    """

    def __init__(self, A: Any, *, copy: bool = True, **options: Unpack[SolverOptions]) -> None:
        keywords: dict[str, Any] = dict(options)
        matrix = Products(A) if is_operator(A) else self._to_csr(A, copy=copy)
        self._matrix = matrix if isinstance(matrix, Csr) else None
        self._separate = None
        if (separate := keywords.pop("preconditioner_matrix", None)) is not None:
            if is_operator(separate):
                raise InputError("preconditioner_matrix needs entries; give a matrix")
            self._separate = self._to_csr(separate, copy=copy)
        is_complex = self._matrix is not None and _arrays.is_complex(self._matrix.values)
        self._type = "complex128" if is_complex else "float64"
        super().__init__(self._type, (matrix.rows, matrix.rows))  # type: ignore[call-arg]
        self._copies = copy
        self._turns = Turns()
        self._of_thread = threading.local()
        self._warned: set[str] = set()
        for name in ("near_nullspace", "coordinates", "nullspace"):
            if keywords.get(name) is not None:
                keywords[name] = as_rows(_arrays.on_host(keywords[name], name), name)
        if keywords.get("fields") is not None:
            keywords["fields"] = as_fields(keywords["fields"])
        for name, part in (("A", matrix), ("preconditioner_matrix", self._separate)):
            if part is not None and part.gpu:
                if keywords.get("device") not in (None, "auto", "cuda", part.gpu):
                    wanted = keywords["device"]
                    raise InputError(f"{name} is on {part.gpu}; move it to solve on {wanted}")
                keywords["device"] = part.gpu
        if self._matrix and is_complex:
            self._matrix = self._matrix.as_complex()
        with _arrays.on_device_of(self._matrix and self._matrix.values):
            self._core = _core.Solver(
                self._matrix.arrays if self._matrix else matrix,
                self._separate and self._separate.arrays,
                keywords,
            )
        self._take_setup()

    @property
    def setup(self) -> SetupReport:
        """The device, the method and the hierarchy in use."""
        return self._setup

    @property
    def reports(self) -> tuple[SolveReport, ...]:
        """A report for each right-hand side of the calling thread's last solve."""
        return getattr(self._of_thread, "reports", ())

    @property
    def report(self) -> SolveReport:
        """That of `reports` with the largest residual."""
        if not self.reports:
            raise AttributeError("there is no report until this thread has finished a solve")
        return max(self.reports, key=lambda report: (not report.converged, report.residual))

    @overload
    def solve(
        self,
        b: NDArray[Any],
        x0: Any = None,
        *,
        on_progress: Progress | None = None,
        **options: Unpack[SolveOptions],
    ) -> NDArray[Any]: ...
    @overload
    def solve(
        self,
        b: Any,
        x0: Any = None,
        *,
        on_progress: Progress | None = None,
        **options: Unpack[SolveOptions],
    ) -> Any: ...
    def solve(
        self,
        b: Any,
        x0: Any = None,
        *,
        on_progress: Progress | None = None,
        **options: Unpack[SolveOptions],
    ) -> Any:
        """Returns x in doubles, complex if A is, with the shape and the kind of `b`.

        `b` is a vector, or has a column for each right-hand side. `x0` is a starting guess.
        `on_progress` gets the iterations so far and the estimated residual, and may raise to stop.

        `options` replace the solver's own for this solve.
        Raises ConvergenceError, which carries the best x, unless the stopping test is met.
        """
        self._of_thread.reports = ()
        given = self._vectors(b, "b")
        rows = as_rows(given, "b", self._type)
        if x0 is None:
            x = _arrays.zeros_like(rows)
        else:
            guess = self._vectors(x0, "x0")
            _arrays.require_shape(guess, "x0", *given.shape)
            if type(guess) is not type(given):
                raise InputError("x0 and b must be the same kind of array, in the same memory")
            x = as_rows(guess, "x0", self._type, copy=True)
        with self._turns.take(), _arrays.on_device_of(x):
            try:
                pairs = _arrays.as_pairs(rows), _arrays.as_pairs(x)
                reports = self._core.solve(*pairs, on_progress, dict(options))
            finally:
                self._take_setup()
        self._of_thread.reports = tuple(SolveReport(**fields) for fields in reports)
        answer = _arrays.same_kind(x[0] if given.ndim == 1 else x.T, b)
        if reports and not (worst := self.report).converged:
            which = f" of column {self.reports.index(worst)}" if len(reports) > 1 else ""
            raise ConvergenceError(
                f"the solve{which} did not converge ({worst.status}, with a residual of "
                f"{worst.residual:.1e} after {worst.iterations} iterations): {worst.diagnosis}",
                answer,
                worst,
            )
        return answer

    def update_values(self, values: Any) -> None:
        """Takes new values for the same pattern, and reuses what it can of the set-up.

        Give the whole matrix, with its entries in any order. If the solver was made from CSR with
        sorted columns and no repeats, an array in the order of that ``data`` also does; nothing can
        check its order. The values must be in the same memory as the first ones.
        """
        if self._matrix is None:
            raise InputError("A is an operator, which has no values; a solve notices a change")
        self._matrix = self._update(self._matrix, values, self._core.update_values)

    def update_preconditioner_values(self, values: Any) -> None:
        """The same for the ``preconditioner_matrix``."""
        if self._separate is None:
            raise InputError("the solver has no preconditioner_matrix; use update_values")
        update = self._core.update_preconditioner_values
        self._separate = self._update(self._separate, values, update)

    def _update(self, old: Csr, values: Any, update: Callable[[Any], None]) -> Csr:
        if is_sparse(values) or _arrays.checked(values, "values", or_complex=True).ndim != 1:
            new = self._to_csr(values, copy=self._copies)
        elif old.in_given_order:
            array = _arrays.checked(values, "values", or_complex=True)
            copy = self._copies and old.gpu is None
            new = replace(old, values=_arrays.cast(array, double_type(array), copy=copy))
        else:
            cause = "had unsorted or repeated columns" if old.was_sorted else "was not CSR"
            raise InputError(f"A {cause}, so its values were reordered; give the whole matrix")
        if _arrays.is_complex(old.values):
            new = new.as_complex()
        elif _arrays.is_complex(new.values):
            raise InputError(
                "the values must hold real numbers, as the first did; make a new Solver"
            )
        if new.gpu != old.gpu or type(new.values) is not type(old.values):
            raise InputError("the new values must be the same kind of array, in the same memory")
        with self._turns.take(), _arrays.on_device_of(new.values):
            if new.offsets is not old.offsets and not new.has_pattern_of(old):
                raise InputError(
                    "the new matrix has other entries than the first; make a new Solver"
                )
            update(_arrays.as_pairs(new.values))
            self._take_setup()
        return replace(old, values=new.values)

    def matvec(self, r: Any) -> Any:
        """Applies the preconditioner, such as one multigrid cycle, to a vector or to columns.

        This is what ``M=`` does. It only approximates A⁻¹ r; `solve` solves.
        """
        return self._precondition(r, transposed=False)

    _matvec = _matmat = matvec

    def _rmatvec(self, r: Any) -> Any:
        """The conjugate transpose of `matvec`, as bicg and qmr need it."""
        if self._type == "complex128":
            return self._precondition(r.conj(), transposed=True).conj()
        return self._precondition(r, transposed=True)

    def _precondition(self, r: Any, *, transposed: bool) -> Any:
        given = self._vectors(r, "r")
        rows = as_rows(given, "r", self._type)
        z = _arrays.zeros_like(rows)
        with self._turns.take(), _arrays.on_device_of(z):
            for k in range(len(rows)):
                self._core.precondition(
                    _arrays.as_pairs(rows[k]), _arrays.as_pairs(z[k]), transposed
                )
            self._take_setup()
        return _arrays.same_kind(z[0] if given.ndim == 1 else z.T, r)

    def __repr__(self) -> str:
        entries = f"{len(self._matrix.values):,} nonzeros" if self._matrix else "an operator"
        size = f"{self.shape[0]:,} rows and {entries}"
        return f"wavelane.Solver for {size}\n{self.setup}"

    def _to_csr(self, A: Any, *, copy: bool) -> Csr:
        return to_csr(A, copy=copy).canonical()

    def _vectors(self, value: Any, name: str) -> Any:
        if is_sparse(value) and not _arrays.is_tensor(value):
            value = value.toarray()
        array = _arrays.checked(value, name, or_complex=self._type == "complex128")
        rows = self.shape[0]
        if array.ndim not in (1, 2) or array.shape[0] != rows:
            raise InputError(
                f"{name} has the shape {tuple(array.shape)}; give ({rows},) or ({rows}, k)"
            )
        if (gpu := _arrays.gpu_of(array)) not in (None, self.setup.device):
            raise InputError(
                f"{name} is on {gpu} and the solver on {self.setup.device}; "
                f"make it with device='{gpu}'"
            )
        return array

    def _take_setup(self) -> None:
        fields = self._core.setup()
        fields["levels"] = tuple(Level(*level) for level in fields["levels"])
        if self._matrix and self._matrix.was_sorted:
            fields["warnings"] += (
                "the columns of a row do not ascend, so the matrix was copied and sorted",
            )
        self._setup = SetupReport(**fields)
        news = [line for line in self._setup.warnings if line not in self._warned]
        self._warned.update(news)
        if news:
            warn(*news)


class SingleUseSolver(Solver):
    """The caller cannot touch A before its only solve, so the library's own sorting is enough."""

    def _to_csr(self, A: Any, *, copy: bool) -> Csr:
        return A if isinstance(A, Csr) else to_csr(A, copy=copy)


def as_fields(given: Any) -> NDArray[np.int32]:
    numbers = _arrays.on_host(given, "fields")
    with np.errstate(invalid="ignore"):
        fields: NDArray[np.int32] = np.ascontiguousarray(numbers.real, np.int32)
    if numbers.ndim != 1 or not np.array_equal(fields, numbers):
        raise InputError("fields must be a vector with a whole number for each unknown")
    return fields


def as_rows(vectors: Any, name: str, dtype: str = "float64", *, copy: bool = False) -> Any:
    """A vector, or columns, as the contiguous rows of doubles that the library reads."""
    if vectors.ndim not in (1, 2):
        raise InputError(f"{name} has the shape {tuple(vectors.shape)}; give a vector or columns")
    return _arrays.cast(vectors[None] if vectors.ndim == 1 else vectors.T, dtype, copy=copy)


@overload
def solve(
    A: Any, b: NDArray[Any], x0: Any = None, **options: Unpack[SolverOptions]
) -> NDArray[Any]: ...
@overload
def solve(A: Any, b: Any, x0: Any = None, **options: Unpack[SolverOptions]) -> Any: ...
def solve(A: Any, b: Any, x0: Any = None, **options: Unpack[SolverOptions]) -> Any:
    """Solves A x = b with a method that suits the matrix, and returns x.

    `A` is a real or complex matrix of SciPy, CuPy or PyTorch, or a LinearOperator. `b` is a vector,
    or has a column for each right-hand side; x has its shape, and is the same kind of array. `x0`
    is a starting guess.
    None of them is changed. `Solver` describes the options, such as ``tolerance`` and ``device``.

    Raises ConvergenceError unless ‖b − Ax‖₂ / ‖b‖₂, recomputed from A, meets the tolerance, and
    the estimated error 100 times that.
    """
    if (gpu := _arrays.gpu_of(b)) and options.get("device") in (None, "auto", "cuda"):
        options["device"] = gpu
    if _arrays.is_complex(b) and not is_operator(A) and not _arrays.is_complex(A):
        real = to_csr(A, copy=False)
        A = replace(real, values=_arrays.cast(real.values, "complex128"))
    return SingleUseSolver(A, copy=False, **options).solve(b, x0)
