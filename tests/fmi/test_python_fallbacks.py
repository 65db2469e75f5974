"""The Python flavour with inputs unconnected, or stepped at the wrong time. The oracle is the native flavour."""

from dataclasses import replace

import numpy as np
import pytest
from fmpy.fmi1 import FMICallException

from fmu_components.brakes.component import Brakes
from fmu_components.export.blueprint import blueprint_of
from fmu_components.export.package import native_fmu, write_archive
from fmu_components.export.platforms import host
from fmu_components.export.python_flavour import python_fmu
from fmu_components.export.unconnected import Fallback, of_component
from orchestrator.composition.components import prepare_parts
from orchestrator.scenario.loading import load_scenario


@pytest.fixture(scope="module")
def brakes(tmp_path_factory):
    """Of both flavours, with two wheels by wire, and with a rule of the kind that bridges a component."""
    parts = prepare_parts(load_scenario("two_track", ["vehicle=table_car"]))
    (prepared,) = (part.source for part in parts if isinstance(part.source.component, Brakes))
    blueprint = blueprint_of(prepared).with_starts({f"wheel.{c}.pressure_command_connected": 1 for c in ("rl", "rr")})
    named, folder = {each.name: each for each in blueprint.variables}, tmp_path_factory.mktemp("flavours")
    parking, pedal = named["parking_brake"], named["pedal"].slot
    bridge = Fallback(parking, "bridge", parking.slot, 0.5, pedal, waits=True, gate=pedal, window=0.1, idle=0.25)
    blueprint = replace(blueprint, fallbacks=[*of_component(blueprint.variables), bridge])
    write_archive(folder / "native.fmu", native_fmu(blueprint, [host()]))
    write_archive(folder / "python.fmu", python_fmu(blueprint, portable=False))
    return folder / "native.fmu", folder / "python.fmu"


def started(rig, path, **values):
    fmu = rig(path, **values)
    fmu.fmu.setDebugLogging(True, [])
    return fmu


@pytest.mark.parametrize("seed", range(8))
def test_both_flavours_treat_random_wiring_alike(brakes, rig, seed, capfd):
    random = np.random.default_rng(seed)
    scales = {f"wheel.{c}.valves.{valve}": 1.0 for c in ("fl", "rl") for valve in ("inlet", "outlet")}
    scales |= {"wheel.rl.pressure_command": 50e5, "wheel.rr.pressure_command": 50e5}
    first = dict.fromkeys(scales, 0.0) if seed % 4 else {}
    wired_from = {name: random.choice([0, 2, 10, 30, 99, 99]) for name in scales}
    rows = [
        {name: random.choice([0.0, scales[name]]) for name, start in wired_from.items() if step >= start}
        | {"pedal": 0.6 * (step > seed)}
        for step in range(70)
    ]
    traces, warnings = [], []
    for path in brakes:
        fmu, trace = started(rig, path, parking_brake=0.25, **first), []
        for step, row in enumerate(rows):
            if step == 5:
                fmu.fmu.setFMUstate(fmu.fmu.getFMUstate())
            fmu.step(dt=0.01, **row)
            trace.append([*fmu.read().values(), *(fmu[name] for name in scales)])
        traces.append(np.array(trace))
        warnings.append(
            [line.partition("] ")[2] for line in capfd.readouterr().out.splitlines() if "only ever" in line]
        )
    assert traces[1] == pytest.approx(traces[0], rel=1e-7, abs=1e-6)
    assert warnings[1] == warnings[0]
    assert len(warnings[0]) == 1


def test_with_its_valves_unconnected_it_brakes(brakes, rig):
    fmu = rig(brakes[1], wheel__fl__valves__inlet=0.0)
    fmu.step(100, dt=0.01, pedal=0.5)
    assert fmu["wheel.fl.pressure"] == pytest.approx(80e5, rel=1e-3)


@pytest.mark.parametrize("time", [0.5, 0.009, np.nan])
def test_a_step_at_another_time_is_refused(brakes, rig, time, capfd):
    fmu = started(rig, brakes[1])
    fmu.step(10)
    with pytest.raises(FMICallException):
        fmu.fmu.doStep(time, 0.001)
    assert "since the FMU is at 0.01 s" in capfd.readouterr().out


def test_it_starts_at_the_time_of_its_experiment(brakes, rig):
    fmu = rig(brakes[1])
    fmu.fmu.reset()
    fmu.fmu.setupExperiment(startTime=3000.0)
    fmu.start(pedal=1.0)
    for count in range(20):
        fmu.fmu.doStep(float(np.float32(3000.0 + 0.001 * count)), 0.001)
    assert fmu["master_pressure"] > 1e5
