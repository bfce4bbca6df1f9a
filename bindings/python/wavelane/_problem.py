"""Matrices and vectors from files and generators."""

from dataclasses import dataclass
from os import PathLike

import numpy as np
import scipy.sparse

from . import _core
from ._arrays import Reals
from ._errors import warn

Path = str | PathLike[str]


@dataclass(frozen=True, eq=False)
class Problem:
    """A matrix and whatever came with it."""

    matrix: "scipy.sparse.csr_array[np.float64]"
    rhs: Reals | None
    """A vector, or a column for each of several."""
    near_nullspace: Reals | None
    """Such as the rigid-body modes of an elasticity problem, in columns."""
    block_size: int
    """Unknowns to a mesh node."""


def squeezed(columns: Reals) -> Reals:
    return columns[:, 0] if columns.shape[1] == 1 else columns


def load_problem(source: Path) -> Problem:
    """Reads a Matrix Market, Harwell-Boeing or PETSc file, gzipped or not, or runs a generator
    such as ``"laplace3d:128"``."""
    parts = _core.load_problem(source)
    warn(*parts["warnings"])
    offsets = parts["offsets"]
    if offsets[-1] < 2**31:  # Or SciPy would widen the columns to match.
        offsets = offsets.astype(np.int32)
    shape: tuple[int, int] = parts["shape"]
    matrix = scipy.sparse.csr_array((parts["values"], parts["columns"], offsets), shape)
    rhs = None if parts["rhs"] is None else squeezed(parts["rhs"])
    return Problem(matrix, rhs, parts["near_nullspace"], parts["block_size"])


def read_vectors(source: Path) -> Reals:
    """Reads a vector, or several as columns, from a Matrix Market, NumPy, PETSc or text file."""
    columns, warnings = _core.read_vectors(source)
    warn(*warnings)
    return squeezed(columns)
