"""The heat equation, on a square grid or on a mesh."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core
from ._arrays import Reals
from ._errors import ConvergenceError, InputError, warn
from ._problem import Path

ByGroup = Mapping[str, float] | Mapping[int, float] | Mapping[str | int, float]


@dataclass(frozen=True, eq=False)
class HeatResult:
    """The final temperatures, and how they were reached."""

    field: Reals
    """A square array for a grid; a value for each node of a mesh."""
    error_l2: float | None
    """‖u − exact‖₂, unscaled, on a grid that started from the sine mode."""
    steps: int
    step_length: float
    stable_steps: int
    """Explicit steps that are sure to be stable over the same time."""
    iterations: int
    """Of the solver, over all implicit steps."""
    setup_seconds: float
    solve_seconds: float


@dataclass(frozen=True, eq=False)
class MeshGroup:
    """Nodes that can be held at a temperature, or cells of one material; counted from zero."""

    name: str
    nodes: ArrayLike = ()
    cells: ArrayLike = ()
    tag: int = 0
    """Gmsh's number, which also names the group."""
    dimension: int = 0


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles or tetrahedra."""

    points: Reals
    """x, y and perhaps z of each node, in a row."""
    cells: np.ndarray[Any, np.dtype[np.integer[Any]]]
    """The three or four nodes of each cell, in a row."""
    groups: Sequence[MeshGroup] = ()


def read_gmsh(source: Path) -> Mesh:
    """Reads Gmsh's formats 2.2 and 4.1, as text or binary. Nodes keep the file's order."""
    dimension, points, cells, groups = _core.read_gmsh(source)
    return Mesh(
        points.reshape(-1, 3),
        cells.reshape(-1, dimension + 1),
        tuple(MeshGroup(*group) for group in groups),
    )


def heat_grid(
    initial: ArrayLike | int,
    *,
    steps: int = 10,
    end_time: float = 0.5,
    r: float | None = None,
    implicit: bool = False,
    device: str = "auto",
    threads: int = 0,
) -> HeatResult:
    """Solves u_t = 0.1 ∇²u on a square of side 1000, with u = 0 on its boundary.

    `initial` is a square array of the interior values, or their count along a side to start from
    the slowest sine mode. `r` is α dt / dx², in place of `end_time`. Explicit steps are stable for
    r ≤ 0.25, and `implicit` ones always.

    Raises ConvergenceError if explicit steps are above the stability limit, the field overflows,
    or an implicit step cannot be solved.
    """
    values = _arrays.on_host(initial, "initial")
    if values.ndim == 0:
        side, start = values.item(), np.empty(0)
    else:
        side = len(values)
        start = _arrays.reals(values, "initial", side, side)
    keywords = {"side": side, "end_time": end_time, "r": r}
    fields = _core.heat_grid(start, keywords | stepping(steps, implicit, device, threads))
    fields["field"] = fields["field"].reshape(side, side)
    return finished(fields)


def heat_mesh(
    mesh: Mesh,
    *,
    initial: ArrayLike = 0.0,
    fixed: ByGroup | None = None,
    conductivity: ByGroup | float = 1.0,
    capacity: ByGroup | float = 1.0,
    end_time: float = 1.0,
    steps: int | None = None,
    implicit: bool = False,
    device: str = "auto",
    threads: int = 0,
) -> HeatResult:
    """Solves c u_t = div(k grad u) in linear elements, with k `conductivity` and c `capacity`.

    Each of those is a number, or a number for each group's name or tag. `fixed` gives the groups
    whose nodes keep a temperature; other boundaries are insulated. `initial` is one temperature, or
    one for each node. The default is 100 `implicit` steps, or twice the explicit ones that
    stability needs.

    Raises ConvergenceError if explicit steps are above the stability limit, the field overflows,
    or an implicit step cannot be solved.
    """
    points = _arrays.reals(mesh.points, "points", None, None)
    if points.shape[1] == 2:
        points = np.pad(points, ((0, 0), (0, 1)))
    points = _arrays.reals(points, "points", None, 3)
    cells = _arrays.indices(mesh.cells, "cells", None, None)
    if cells.shape[1] not in (3, 4):
        raise InputError(f"cells has the shape {cells.shape}; give 3 or 4 nodes in each row")
    keywords = {
        "points": points,
        "cells": cells,
        "dimension": cells.shape[1] - 1,
        "groups": [
            (
                str(group.name),
                int(group.tag),
                int(group.dimension),
                _arrays.indices(group.nodes, f"the nodes of {group.name!r}", None),
                _arrays.indices(group.cells, f"the cells of {group.name!r}", None),
            )
            for group in mesh.groups
        ],
        "conductivity": by_group(conductivity),
        "capacity": by_group(capacity),
        "fixed": by_group({} if fixed is None else fixed),
        "end_time": end_time,
    }
    start = _arrays.reals(initial, "initial", len(points))
    return finished(_core.heat_mesh(start, keywords | stepping(steps, implicit, device, threads)))


def by_group(values: ByGroup | float) -> list[tuple[str, float]]:
    if isinstance(values, Mapping):
        return [(str(group), float(value)) for group, value in values.items()]
    return [("", float(values))]


def stepping(steps: int | None, implicit: bool, device: str, threads: int) -> dict[str, Any]:
    if steps is not None and steps < 1:  # The library would take 0 for its default.
        raise InputError(f"steps is {steps}; give 1 or more")
    return dict(steps=steps, implicit=bool(implicit), device=device, threads=threads, warn=warn)


def finished(fields: dict[str, Any]) -> HeatResult:
    failure = fields.pop("failure")
    result = HeatResult(**fields)
    if failure:
        raise ConvergenceError(failure, result)
    return result
