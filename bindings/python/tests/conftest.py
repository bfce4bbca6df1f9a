import os
from pathlib import Path

import pytest

import wavelane


@pytest.fixture
def data():
    if "WAVELANE_REFERENCE_DATA" not in os.environ:
        pytest.skip("WAVELANE_REFERENCE_DATA is not set")
    return Path(os.environ["WAVELANE_REFERENCE_DATA"])


@pytest.fixture
def small():
    return wavelane.load_problem("fem2d:12").matrix


@pytest.fixture
def medium():
    return wavelane.load_problem("laplace2d:120").matrix
