"""Seeded mutations of an FMU's resource and of a serialized state: each gets an error status, and none a crash."""

import ctypes
import random
import struct
import subprocess
import sys
import zlib

import fmpy
import pytest
from fmpy.fmi1 import FMICallException
from rigs import write_fmu

from fmu_components.core.component import Prepared
from fmu_components.core.layout import offsets
from fmu_components.core.table import Knot
from fmu_components.damper.component import Damper, DamperData
from fmu_components.export.blueprint import blueprint_of
from fmu_components.export.package import write_archive
from fmu_components.export.python_flavour import python_fmu
from fmu_components.sensors.component import Sensors, WheelSensor

DAMPER = Prepared(Damper(), DamperData(curve=[Knot(-1.0, -900.0), Knot(0.0, 0.0), Knot(1.0, 2000.0)]))
SENSORS = Prepared(Sensors(wheel=[WheelSensor("a"), WheelSensor("b")]))
LENGTHS, BLOCKS, STATE_HEAD = 96, 144, 32
"""In bytes: the six lengths in model.bin, the blocks after them, and the slots in a state."""
WHEELS = 8 * offsets(Sensors)["wheel"]


def garbled(whole, seed, count):
    """Cut short, lengthened, or with one to three bytes changed."""
    chance = random.Random(seed)
    for _ in range(count):
        content = bytearray(whole)
        for place in chance.sample(range(len(whole)), chance.randint(1, 3)):
            content[place] ^= chance.randint(1, 255)
        yield chance.choice([bytes(content)] * 6 + [whole[: chance.randrange(len(whole))], whole + bytes(8)])


def added(whole, *changes):
    """With a number added to the 8 bytes at each place."""
    content = bytearray(whole)
    for place, number in changes:
        struct.pack_into("<Q", content, place, (struct.unpack_from("<Q", content, place)[0] + number) % 2**64)
    return bytes(content)


def wrong_lists(whole, place):
    return [added(whole, (place + at, by)) for at in (0, 8) for by in (1, -1, 1000, -1000, 2**40, 2**61, 2**63)]


def with_checksum(content, place):
    return content[:place] + struct.pack("<I", zlib.adler32(content[place + 4 :])) + content[place + 4 :]


class Native:
    def __init__(self, prepared, folder):
        self.description = fmpy.read_model_description(path := write_fmu(prepared, folder / "it.fmu"))
        self.fmu = fmpy.instantiate_fmu(fmpy.extract(path, folder / "it"), self.description)
        self.fmu.fmi2FreeInstance(self.fmu.component)
        self.file = folder / "it" / "resources" / "model.bin"
        self.whole = self.file.read_bytes()

    def loads(self, content):
        """What loads is also stepped and read."""
        self.file.write_bytes(content)
        try:
            self.fmu.instantiate()
        except Exception:
            return False
        try:
            self.fmu.enterInitializationMode()
            self.fmu.exitInitializationMode()
            self.fmu.doStep(0.0, 1e-300)
            self.fmu.getReal([each.valueReference for each in self.description.modelVariables])
        except FMICallException:
            pass
        self.fmu.fmi2FreeInstance(self.fmu.component)
        return True


@pytest.mark.parametrize("prepared", [DAMPER, SENSORS], ids=["damper", "sensors"])
def test_a_garbled_resource_is_refused_and_with_a_correct_checksum_does_not_crash(prepared, tmp_path):
    native = Native(prepared, tmp_path)
    assert native.loads(native.whole)
    assert not any(map(native.loads, garbled(native.whole, 1, 300)))
    assert {native.loads(with_checksum(each, 12)) for each in garbled(native.whole, 2, 600)} == {True, False}


@pytest.mark.parametrize("prepared", [DAMPER, SENSORS], ids=["damper", "sensors"])
def test_wrong_sizes_and_offsets_under_a_correct_checksum_are_refused(prepared, tmp_path, capfd):
    whole = (native := Native(prepared, tmp_path)).whole
    model, state, *_ = struct.unpack_from("<5Q", whole, LENGTHS)
    variable = BLOCKS + 8 * (model + state)
    wrong = [
        *(added(whole, (LENGTHS + 8 * section, 2**61)) for section in range(4)),  # the size in bytes wraps round
        *(added(whole, (LENGTHS, by), (LENGTHS + 8, -by)) for by in (1, -1, state, -model, 2**63)),
        added(whole, (LENGTHS + 16, 1), (LENGTHS + 32, -32)),
        added(whole, (LENGTHS + 24, 1), (LENGTHS + 32, -16)),
        added(whole, (variable + 16, state)),  # its slot
        added(whole, (variable + 16, 5 << 32)),  # its role
        added(whole, (variable + 24, len(whole))),  # its name
        whole[:-1] + b"x",
        whole[:88] + struct.pack("<d", -1.0) + whole[96:],  # the longest step
        *wrong_lists(whole, BLOCKS if prepared is DAMPER else BLOCKS + 8 * model + WHEELS),
    ]
    assert native.loads(with_checksum(whole, 12))
    assert [index for index, each in enumerate(wrong) if native.loads(with_checksum(each, 12))] == []
    assert capfd.readouterr().out.count("damaged") == len(wrong)


def test_a_garbled_state_is_refused_and_leaves_the_instance_as_it_was(rig):
    sensors = rig(SENSORS, wheel__a__hub__spin=50)
    sensors.step(5)
    fmu, before = sensors.fmu, sensors.read()
    whole = fmu.serializeFMUstate(fmu.getFMUstate())
    modes = (whole[:8] + struct.pack("<i", mode) + whole[12:] for mode in (0, 3, 32, -1))
    forged = [with_checksum(each, 0) for each in (*wrong_lists(whole, STATE_HEAD + WHEELS), *modes)]
    for content in *garbled(whole, 3, 300), *forged:
        with pytest.raises(FMICallException, match="fmi2DeSerializeFMUstate"):
            fmu.deSerializeFMUstate(content, ctypes.c_void_p())
    assert sensors.read() == before
    fmu.setFMUstate(fmu.deSerializeFMUstate(with_checksum(whole, 0), ctypes.c_void_p()))
    assert sensors.read() == before


PYTHON_HOST = """
import ctypes, os, pickle, sys, zlib, fmpy
from pathlib import Path
path, folder = sys.argv[1], Path(fmpy.extract(sys.argv[1], sys.argv[2]))
description = fmpy.read_model_description(path)
sys.path[:0] = sys.argv[3:]
from test_damage import WHEELS, garbled, wrong_lists

def steps(state=None):
    try:
        fmu = fmpy.instantiate_fmu(str(folder), description, debug_logging=True)
        fmu.enterInitializationMode()
        fmu.exitInitializationMode()
        if state is not None:
            fmu.setFMUstate(fmu.deSerializeFMUstate(state, ctypes.c_void_p()))
        fmu.doStep(0.0 if state is None else 0.001, 0.001)
    except Exception:
        return None
    return fmu

loaded = 0
for name in "model.json", "model.bin", "start.bin", "checksums.txt":
    whole = (file := folder / "resources" / name).read_bytes()
    for content in garbled(whole, 4, 8):
        file.write_bytes(content)
        loaded += bool(steps())
    file.write_bytes(whole)
whole = (fmu := steps()).serializeFMUstate(fmu.getFMUstate())
cut = [whole[:4], whole[:5], whole[:-8], whole + bytes(8)]
forged = [each[4:] for each in (*wrong_lists(whole, 4 + WHEELS), *cut)]
forged = [zlib.crc32(description.guid.encode() + each).to_bytes(4, "little") + each for each in forged]
loaded += sum(bool(steps(each)) for each in (*garbled(whole, 5, 20), *forged))
print("loaded", loaded, bool(steps(whole)), flush=True)
os._exit(0)
"""


def test_the_python_flavour_refuses_garbled_resources_and_states(tmp_path, request):
    write_archive(path := tmp_path / "it.fmu", python_fmu(blueprint_of(SENSORS), portable=False))
    command = [sys.executable, "-c", PYTHON_HOST, path, tmp_path / "it", *request.path.parents[:2]]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    assert (done.returncode, done.stdout.splitlines()[-1:]) == (0, ["loaded 0 True"]), done.stderr
    assert "truncated or damaged" in done.stdout
