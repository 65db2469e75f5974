"""The native build of components declared outside the package."""

import importlib
import subprocess
import sys
from pathlib import Path

import pytest

from fmu_components.core.cache import imported_files, source_digest
from fmu_components.core.errors import InputError
from fmu_components.core.scripts import load_script
from fmu_components.export.native import component_library
from fmu_components.export.platforms import this_machine

TEMPLATE = """
import numpy
from fmu_components import Component, Output, Struct, kernel

class Sample(Component):
    identifier = "sample"
    force: float = Output(0.0, "N", "A force")

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        {body}
        return 0
"""


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("self.froce = dt", "(?s)Sample.step does not compile.*no field 'froce'; did you mean 'force'.*line 11"),
        ("self.force = numpy.zeros(int(dt) + 3).sum()", "(?s)Sample.step does not compile.*array"),
        ("print(dt)", "Sample.step.* needs '.*', which is not in the C runtime|Sample.step does not compile"),
    ],
    ids=["misspelt field", "allocation", "output"],
)
def test_a_kernel_that_is_unfit_for_real_time_does_not_build(tmp_path, monkeypatch, body, message):
    (tmp_path / "sample_component.py").write_text(TEMPLATE.format(body=body))
    monkeypatch.setenv("JOUNCE_CACHE", str(tmp_path / "cache"))
    library = component_library(load_script(tmp_path / "sample_component.py").module.Sample)
    with pytest.raises(InputError, match=message):
        library.path()
    assert not library.is_built(this_machine())


def test_the_build_stops_if_numba_has_lost_a_method_that_it_replaces():
    lost = "from fmu_components.export import trimming as t; del t.JITCPUCodegen.set_env; t.trim_numba()"
    done = subprocess.run([sys.executable, "-c", lost], capture_output=True, text=True)
    assert done.returncode == 1
    assert "has no JITCPUCodegen.set_env" in done.stderr


@pytest.mark.parametrize("module", ["fmu_components.chassis.component", "orchestrator.master.loop"])
def test_the_cache_key_covers_every_file_that_python_imports_for_a_kernel(module):
    listing = f"import sys, {module}; print(*(getattr(each, '__file__', '') for each in sys.modules.values()), sep='|')"
    loaded = subprocess.run([sys.executable, "-c", listing], capture_output=True, text=True, check=True).stdout
    own = Path(importlib.import_module(module).__file__)
    ours = {file for file in map(Path, loaded.strip().split("|")) if own.parents[2] in file.parents[1:3]}
    assert len(ours) > 10
    assert ours - {own, own.parents[2] / "orchestrator" / "__init__.py"} <= set(imported_files(own))


def test_the_cache_key_follows_an_edit_to_a_users_file(tmp_path):
    keys = []
    for text in "x = 1", "x = 2", "x = 1":
        (tmp_path / "mine.py").write_text(text)
        keys.append(source_digest(tmp_path / "mine.py"))
    assert keys[0] == keys[2] != keys[1]


@pytest.mark.parametrize(
    "names", ["\\\n    delay", " (  # (all of it)\n    table,\n    delay)", "table, \\\r\n    delay"]
)
def test_the_cache_sees_an_import_however_it_is_laid_out(names, tmp_path):
    (script := tmp_path / "own.py").write_bytes(f"from fmu_components.core  import {names}\n".encode())
    (bare := tmp_path / "bare.py").write_text("import fmu_components.core\n")
    assert "delay.py" in {file.name for file in {*imported_files(script)} - {*imported_files(bare)}}
