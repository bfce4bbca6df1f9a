"""The charges on electrodes that are held at constant potentials."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _arrays, _core
from ._arrays import Reals
from ._errors import ConvergenceError, InputError, warn
from ._problem import Path
from ._reports import Status
from ._turns import Turns


@dataclass(frozen=True, eq=False, kw_only=True)
class ElectrodeSystem:
    """Electrode atoms with Gaussian charges, and an electrolyte of point charges, in e."""

    units: Literal["atomic", "angstrom-volt"]
    """Of lengths and potentials: bohr and hartree/e, or ångström and volt."""
    box: tuple[float, float, float]
    """The edges of an orthorhombic cell, which is always periodic in x and y."""
    potentials: ArrayLike
    """Of each electrode."""
    positions: ArrayLike = field(repr=False)
    """x, y and z of each electrode atom, in a row."""
    electrode: ArrayLike = field(repr=False)
    """Of each atom: its electrode's place in `potentials`."""
    eta: ArrayLike = field(repr=False)
    """An atom's charge is spread as exp(−η² r²). This and the next two are one number for all
    atoms, or one for each."""
    thomas_fermi_length: ArrayLike = field(default=0.0, repr=False)
    volume: ArrayLike = field(default=0.0, repr=False)
    """Of an atom; needed only with a Thomas-Fermi length."""
    electrolyte: ArrayLike = field(default=(), repr=False)
    """x, y and z of each point charge, in a row."""
    electrolyte_charges: ArrayLike = field(default=(), repr=False)
    periodic_z: bool = False
    finite_field: bool = False
    """Applies the voltage of two electrodes as a uniform field along a periodic z."""
    neutrality: Literal["none", "electrodes", "global"] = "electrodes"
    """The electrode charges add up to anything, to zero, or to minus the electrolyte's."""
    ewald: tuple[float, float, float] = (0, 0, 0)
    """MetalWalls' coulomb_rcut, coulomb_rtol and coulomb_ktol, for the methods "direct" and
    "matrix". Each 0 is chosen to suit the accuracy."""


@dataclass(frozen=True, eq=False)
class ElectrodeReport:
    """How the solve for one frame went."""

    status: Status
    iterations: int
    residual: float
    """‖b − Aq‖₂ / √N, recomputed in double; a potential."""
    diagnosis: str
    """Why the solve did not converge; empty if it did."""
    totals: Reals
    """The charge of each electrode."""
    seconds: float


def read_metalwalls(folder: Path) -> ElectrodeSystem:
    """Reads the cell of MetalWalls' runtime.inpt and data.inpt, in atomic units."""
    return system_from(_core.read_metalwalls(folder))


def read_lammps_data(
    path: Path, electrodes: Mapping[str, float], *, eta: float, periodic_z: bool = False
) -> ElectrodeSystem:
    """Reads a LAMMPS data file of atom style full or charge, in ångström and volt.

    `electrodes` has the potential for each selector, such as ``"type=6"``, ``"molecule=1,2"`` or
    ``"id=1-144"``. All other atoms are the electrolyte. Both lists of atoms ascend by id.
    """
    volts = {str(selector): float(value) for selector, value in electrodes.items()}
    return system_from(_core.read_lammps_data(path, volts, float(eta), bool(periodic_z)))


def system_from(fields: dict[str, Any]) -> ElectrodeSystem:
    warn(*fields.pop("warnings"))
    atoms = fields.pop("atoms").reshape(-1, 6)
    return ElectrodeSystem(
        positions=atoms[:, :3],
        eta=atoms[:, 3],
        thomas_fermi_length=atoms[:, 4],
        volume=atoms[:, 5],
        electrolyte=fields.pop("electrolyte").reshape(-1, 3),
        **fields,
    )


class ElectrodeSolver:
    """Set up once; then positions in, charges out. Threads that share it take turns.

    `method` "fast" takes near-linear time; "direct" iterates on MetalWalls' three sums, and
    "matrix" factors them. `accuracy` is the largest error of a charge, in e. The system is copied.
    """

    def __init__(
        self,
        system: ElectrodeSystem,
        *,
        method: Literal["fast", "direct", "matrix"] = "fast",
        accuracy: float = 1e-8,
        max_iterations: int = 1000,
        device: str = "auto",
        threads: int = 0,
    ) -> None:
        if system.units not in ("atomic", "angstrom-volt"):
            raise InputError(f"units is {system.units!r}; give 'atomic' or 'angstrom-volt'")
        positions = _arrays.reals(system.positions, "positions", None, 3)
        count = len(positions)
        widths = [
            _arrays.reals(getattr(system, name), name, count)
            for name in ("eta", "thomas_fermi_length", "volume")
        ]
        self._electrolyte = _arrays.reals(system.electrolyte, "electrolyte", None, 3).copy()
        cell = {
            "atomic": system.units == "atomic",
            "box": _arrays.reals(system.box, "box", 3).tolist(),
            "periodic_z": bool(system.periodic_z),
            "finite_field": bool(system.finite_field),
            "neutrality": system.neutrality,
            "potentials": _arrays.reals(system.potentials, "potentials", None),
            "atoms": np.ascontiguousarray(np.column_stack([positions, *widths])),
            "electrode": _arrays.indices(system.electrode, "electrode", count),
            "electrolyte": self._electrolyte,
            "electrolyte_charges": _arrays.reals(
                system.electrolyte_charges, "electrolyte_charges", len(self._electrolyte)
            ),
        }
        options = {
            "method": method,
            "accuracy": accuracy,
            "max_iterations": max_iterations,
            "ewald": system.ewald,
            "device": device,
            "threads": threads,
        }
        self._core = _core.ElectrodeSolver(cell, options)
        self._turns = Turns()
        self._of_thread = threading.local()
        warn(*self._core.warnings())

    @property
    def report(self) -> ElectrodeReport:
        """Of the calling thread's last solve."""
        report: ElectrodeReport | None = getattr(self._of_thread, "report", None)
        if report is None:
            raise AttributeError("there is no report until this thread has finished a solve")
        return report

    def solve(self, electrolyte: ArrayLike | None = None) -> Reals:
        """Returns the charge of each electrode atom, starting from those of the earlier frames.

        `electrolyte` has new positions for the point charges; without it they stay where they are.

        Raises ConvergenceError, which carries the best charges, unless the accuracy is met.
        """
        self._of_thread.report = None
        with self._turns.take():
            positions = self._electrolyte
            if electrolyte is not None:
                positions = _arrays.reals(electrolyte, "electrolyte", None, 3).copy()
            charges, fields = self._core.solve(positions)
            self._electrolyte = positions
        self._of_thread.report = report = ElectrodeReport(**fields)
        if report.status != "converged":
            message = f"the charges did not converge ({report.status}): {report.diagnosis}"
            raise ConvergenceError(message, charges, report)
        return charges

    def move_electrodes(self, positions: ArrayLike) -> None:
        """Takes new positions for all electrode atoms. It costs nothing if none has moved."""
        with self._turns.take():
            self._core.move_electrodes(_arrays.reals(positions, "positions", None, 3))

    def set_potentials(self, potentials: ArrayLike) -> None:
        """Takes a new potential for each electrode."""
        with self._turns.take():
            self._core.set_potentials(_arrays.reals(potentials, "potentials", None))

    def forget_charges(self) -> None:
        """Makes the next solve start from zero charges, as for an unrelated frame."""
        with self._turns.take():
            self._core.forget_charges()

    def capacitance(self, electrode: int = 0) -> float:
        """Of the cell without electrolyte: the charge on `electrode` when it is one unit of
        potential above all others, and the total is zero."""
        with self._turns.take():
            return self._core.capacitance(electrode)
