"""A damper's compiled FMU on a dyno, driven through a recorded stroke."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from fmpy import instantiate_fmu

from fmu_components.core.component import Prepared
from fmu_components.damper_network.log import Series
from fmu_components.export.blueprint import blueprint_of
from fmu_components.export.package import native_fmu, write_archive
from fmu_components.export.platforms import this_machine
from orchestrator.master.fmu import Fmu


def free_run(prepared: Prepared, extension: Series, rate: Series, dt: float) -> Series:
    """The tension that a chassis would feel from the compiled FMU: each step's load, along its tangents."""
    tension = np.zeros(len(rate))
    with tempfile.TemporaryDirectory(prefix="jounce-", ignore_cleanup_errors=True) as scratch, ExitStack() as stack:
        write_archive(path := Path(scratch, "damper.fmu"), native_fmu(blueprint_of(prepared), [this_machine()]))
        fmu = Fmu(path, Path(scratch, "damper"))
        slave = instantiate_fmu(fmu.folder, fmu.description)
        stack.callback(slave.freeInstance)
        references = {each.name: each.valueReference for each in fmu.description.modelVariables}
        inputs = [references[f"stroke.{name}"] for name in ("extension", "rate")]
        outputs = [references[f"load.{name}"] for name in ("force", "stiffness", "damping", "position", "velocity")]
        slave.setReal(inputs, [extension[0], rate[0]])
        slave.enterInitializationMode()
        slave.exitInitializationMode()
        for index, (x, v) in enumerate(zip(extension, rate)):
            force, stiffness, damping, position, velocity = slave.getReal(outputs)
            tension[index] = stiffness * (x - position) + damping * (v - velocity) - force
            slave.setReal(inputs, [x, v])
            slave.doStep(index * dt, dt)
    return tension
