"""What a solver says of its set-up and of its solves."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ._arrays import Reals

Status = Literal["converged", "stalled", "max-iterations", "breakdown", "time-limit"]


class Level(NamedTuple):
    """A level of the multigrid hierarchy, and the device memory that it takes."""

    rows: int
    nonzeros: int
    bytes: int


@dataclass(frozen=True)
class SetupReport:
    """The method in use. A solve that has to move on to a safer method changes it."""

    device: str
    method: str
    preconditioner: str
    precision: str
    symmetric: bool
    reason: str
    """Why this method, in one line."""
    warnings: tuple[str, ...]
    levels: tuple[Level, ...]
    """Finest first; empty without multigrid."""
    upload_seconds: float
    setup_seconds: float
    specification: str
    """The solver's tree in one line."""
    structure: str
    """The fields, nodes and constraints that were found or given; empty if there are none."""
    fields: tuple[int, ...]
    """The unknowns of each field; empty for a single field."""

    def __str__(self) -> str:
        method = self.method
        if method != "direct" and self.preconditioner != "none":
            method += f" with {self.preconditioner}"
        lines = [f"{method} in {self.precision} precision on {self.device}: {self.reason}"]
        lines.append(self.specification)
        if self.structure:
            lines.append(self.structure)
        if self.levels:
            lines.append(f"{'level':>5} {'rows':>13} {'nonzeros':>15} {'MB':>9}")
            lines += [
                f"{number:5} {level.rows:13,} {level.nonzeros:15,} {level.bytes / 1e6:9.1f}"
                for number, level in enumerate(self.levels)
            ]
            grid = sum(level.rows for level in self.levels) / self.levels[0].rows
            operator = sum(level.nonzeros for level in self.levels) / self.levels[0].nonzeros
            lines.append(f"grid complexity {grid:.2f}, operator complexity {operator:.2f}")
        return "\n".join(lines)


@dataclass(frozen=True, eq=False)
class SolveReport:
    """How the solve for one right-hand side went."""

    status: Status
    iterations: int
    """Over all the methods tried."""
    residual: float
    """‖b − Ax‖₂ / ‖b‖₂, recomputed in double from the matrix."""
    error_estimate: float
    """The estimated largest error of x, over x's largest value; 1 if no digit is vouched for."""
    history: Reals = field(repr=False)
    """The prepared system's relative residuals, from iteration 0."""
    diagnosis: str
    """Why the solve did not converge; empty if it did."""
    note: str
    """Why a converged residual is above the tolerance, or that x is one of many; usually empty."""
    fallbacks: tuple[str, ...]
    """A line for each method that was given up."""
    transfer_seconds: float = field(repr=False)
    setup_seconds: float = field(repr=False)
    """Of the methods that were fallen back on."""
    solve_seconds: float

    @property
    def converged(self) -> bool:
        """Whether the residuals and the estimated error passed the stopping test."""
        return self.status == "converged"
