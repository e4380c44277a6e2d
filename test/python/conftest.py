"""Fixtures for the tests of the installed package. `make test-python` runs them."""

import os
import zlib

import numpy as np
import pytest


@pytest.fixture
def random(request):
    """Seeded by the test's name, so that a test draws the same numbers whichever others run."""
    return np.random.default_rng([zlib.crc32(request.node.name.encode()), int(os.environ.get("TEST_SEED", 0))])


@pytest.fixture(scope="session")
def cl():
    module = pytest.importorskip("pyopencl")
    import pyopencl.array  # noqa: F401

    return module


@pytest.fixture(scope="session")
def queue(cl):
    import tuneblas

    return tuneblas.get_queue()


@pytest.fixture
def calls(monkeypatch):
    """The names of the C functions that routines enqueue from now on."""
    from tuneblas._call import Call

    names, enqueue = [], Call.enqueue

    def noting(self, function, *arguments):
        names.append(function.__name__)
        return enqueue(self, function, *arguments)

    monkeypatch.setattr(Call, "enqueue", noting)
    return names
