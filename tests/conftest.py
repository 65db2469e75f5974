import os
from pathlib import Path

import pytest
from hypothesis import settings
from rigs import Rig

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    if not (folder := os.environ.get("JOUNCE_SAMPLES")):
        pytest.skip("JOUNCE_SAMPLES does not name a folder of public sample files")
    return Path(folder)


@pytest.fixture
def rig(tmp_path):
    """Starts a prepared component as a native FMU."""
    made = []

    def start(prepared, **values):
        made.append(Rig(prepared, tmp_path / f"rig{len(made)}", values))
        return made[-1]

    yield start
    for each in made:
        each.fmu.freeInstance()
