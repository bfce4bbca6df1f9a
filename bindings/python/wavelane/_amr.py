"""A stencil on an adaptive mesh that follows moving objects, by the rules of miniAMR."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Unpack

from . import _core
from ._arrays import Indices, Reals
from ._devices import DeviceOptions
from ._errors import ConvergenceError, InputError
from ._problem import Path
from ._turns import Turns

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class AmrObject:
    """The mesh, of the unit cube, is refined where a block touches an object."""

    centre: Triple
    half_size: Triple
    velocity: Triple = (0, 0, 0)
    growth: Triple = (0, 0, 0)
    type: int = 2
    """miniAMR's number: 0 box, 2 ellipsoid, 4 to 14 half ellipsoids, 20 to 24 cylinders. These are
    surfaces; the next odd number is the solid."""
    bounce: int = 0
    """It turns back at the cube's boundary: 0 never, 1 when its centre arrives, 2 its edge."""


class AmrOptions(DeviceOptions, total=False):
    """The keyword arguments of `run_amr`. Names and defaults are those of miniAMR's flags, but
    `cells` is nx, ny and nz, `roots` is init_x, init_y and init_z, and `ranks` npx, npy and npz."""

    cells: tuple[int, int, int]
    roots: tuple[int, int, int]
    ranks: tuple[int, int, int]
    max_blocks: int
    num_refine: int
    block_change: int
    refine_freq: int
    uniform_refine: bool
    refine_ghost: bool
    num_vars: int
    stencil: int
    stages_per_ts: int
    num_tsteps: int
    time: float
    checksum_freq: int
    error_tol: int


@dataclass(frozen=True, eq=False)
class AmrResult:
    """The last mesh, and its values, which stay on the device until they are asked for."""

    levels: Indices = field(repr=False)
    """Of each block."""
    places: Indices = field(repr=False)
    """Along each axis, a block spans [place, place + 1] / (ranks * roots * 2**level)."""
    cells: tuple[int, int, int]
    """In a block."""
    regrids: dict[int, tuple[int, ...]]
    """The blocks at each level, by the step of each regrid."""
    steps: int
    updates: float
    """Cells times variables, over all stages."""
    largest_change: float
    """Of a variable's sum from one check to the next, relative to that sum."""
    seconds: float
    _fields: _core.AmrFields = field(repr=False)
    _turns: Turns = field(repr=False, default_factory=Turns)

    def values(self, variable: int = 0) -> Reals:
        """The amount in each cell, not a density, by block, x, y and z."""
        with self._turns.take():
            return self._fields.values(variable).reshape(-1, *self.cells)

    def write_vtk(self, path: Path) -> None:
        """Writes a hexahedron for each cell, with all variables, whole or not at all."""
        with self._turns.take():
            self._fields.write_vtk(path)


def run_amr(objects: Iterable[AmrObject] = (), **options: Unpack[AmrOptions]) -> AmrResult:
    """Runs miniAMR's problem with the options of `AmrOptions`.

    Raises ConvergenceError if a variable's sum changes by more than 10**-error_tol of itself.
    """
    listed = list(objects)
    if not all(isinstance(item, AmrObject) for item in listed):
        raise InputError("objects must be a list of AmrObject")
    parts = _core.run_amr(listed, dict(options))
    blocks, failure = parts.pop("blocks").reshape(-1, 4), parts.pop("failure")
    result = AmrResult(
        levels=blocks[:, 0],
        places=blocks[:, 1:],
        cells=tuple(parts.pop("cells")),
        _fields=parts.pop("fields"),
        **parts,
    )
    if failure:
        message = "the sum of variable {} changed by {:.1e} of itself in step {}".format(*failure)
        raise ConvergenceError(message, result)
    return result
