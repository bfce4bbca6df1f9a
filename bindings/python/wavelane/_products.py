"""A LinearOperator of SciPy or CuPy as the library's function."""

import ctypes
import sys
from typing import Any

import numpy as np
from scipy.sparse.linalg import LinearOperator

from . import _arrays
from ._errors import InputError


def is_on_gpu(operator: object) -> bool:
    return _arrays.is_instance(operator, "cupyx.scipy.sparse.linalg", "LinearOperator")


def is_operator(matrix: object) -> bool:
    return isinstance(matrix, LinearOperator) or is_on_gpu(matrix)


class Products:
    """What the extension calls. CuPy's operator works on the GPU that is current now."""

    def __init__(self, operator: Any) -> None:
        shape = tuple(operator.shape)
        if shape[0] != shape[1] or not 0 < shape[0] < 2**31:
            raise InputError(f"A has the shape {shape}; give a square operator with some rows")
        self._operator = operator
        self._device = sys.modules["cupy"].cuda.Device() if is_on_gpu(operator) else None
        self.rows = int(shape[0])
        self.gpu = None if self._device is None else f"cuda:{self._device.id}"

    def multiply(self, x: int, y: int, transposed: bool) -> None:
        """Takes the addresses of two vectors of doubles."""
        if self._device is None:
            self._fill(self._on_host(x), self._on_host(y), transposed)
        else:
            with self._device:
                self._fill(self._on_gpu(x), self._on_gpu(y), transposed)

    def _fill(self, x: Any, y: Any, transposed: bool) -> None:
        multiply = self._operator.rmatvec if transposed else self._operator.matvec
        try:
            # The operator may keep or change its argument.
            product = multiply(x.copy())
        except NotImplementedError as error:
            if not transposed:
                raise
            raise InputError("a transposed solve needs an operator with rmatvec") from error
        y[:] = _arrays.checked(product, "A's product").reshape(self.rows)

    def _on_host(self, address: int) -> Any:
        return np.ctypeslib.as_array((ctypes.c_double * self.rows).from_address(address))

    def _on_gpu(self, address: int) -> Any:
        cupy = sys.modules["cupy"]
        memory = cupy.cuda.UnownedMemory(address, 8 * self.rows, None)
        return cupy.ndarray(self.rows, cupy.float64, cupy.cuda.MemoryPointer(memory, 0))
