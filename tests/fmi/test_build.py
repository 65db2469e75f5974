"""The native build of components declared outside the package."""

import pytest

from fmu_components.core.cache import source_digest
from fmu_components.core.errors import InputError
from fmu_components.core.scripts import load_script
from fmu_components.export.native import component_library
from fmu_components.export.platforms import host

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
    assert not library.is_built(host())


def test_the_cache_key_follows_edits_to_any_source_in_the_folder(tmp_path):
    for name, helper in (("a", "x = 1"), ("b", "x = 1"), ("c", "x = 2")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "kernel.py").write_text("import helper")
        (tmp_path / name / "helper.py").write_text(helper)
    assert source_digest(tmp_path / "a") == source_digest(tmp_path / "b") != source_digest(tmp_path / "c")
