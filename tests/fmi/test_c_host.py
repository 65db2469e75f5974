"""Native FMUs in a plain C program with no Python in it: on Linux, under Wine, and on emulated processors."""

import os
import re
import shutil
import struct
import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.parse import quote

import fmpy
import numpy as np
import pytest
from rigs import export
from strangers import built, program

from fmu_components.export.platforms import PLATFORMS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the host measures itself through /proc")
SIGNALS = ("chassis.distance", "chassis.speed", "chassis.acceleration.z", "tire.fl.force.x", "brakes.wheel.rr.pressure")


class Host:
    """An FMU, unpacked, with the C host for a platform."""

    def __init__(self, fmu, folder, platform="linux64", through=()):
        self.folder, description = Path(fmpy.extract(fmu, folder)), fmpy.read_model_description(fmu)
        self.references = {each.name: each.valueReference for each in description.modelVariables}
        self.library = f"binaries/{platform}/{description.coSimulation.modelIdentifier}{PLATFORMS[platform].suffix}"
        self.command, self.guid = [*through, built("host.c", PLATFORMS[platform])], description.guid
        self.environment = {}

    def __call__(self, *arguments, uri=None):
        uri = (self.folder / "resources").as_uri() if uri is None else uri
        command = [*self.command, self.library, self.guid, *map(str, arguments)]
        options = {"cwd": self.folder, "env": self.environment, "encoding": "utf-8", "errors": "replace"}
        for _ in range(3):  # about one start in a thousand under Wine ends with 1, which the host gives before loading
            done = subprocess.run(command, input=uri + "\n", capture_output=True, check=False, **options)
            if done.returncode != 1 or done.stdout or "WINEPREFIX" not in self.environment:
                break
        return done

    def trace(self, steps, step, names=SIGNALS, **options):
        done = self("run", steps, step, *(self.references[name] for name in names), **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return np.loadtxt(done.stdout.splitlines())

    def move_resources(self, place):
        """Away from the binary, so that only the URI leads to them."""
        place.parent.mkdir(parents=True)
        return shutil.move(self.folder / "resources", place)


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    """Wine can fail to fill a new prefix, before anything of ours has run. It then gets another."""
    environment = os.environ | {"WINEDEBUG": "-all", "LC_ALL": "C.UTF-8", "WINEDLLOVERRIDES": "mscoree,mshtml="}
    command, server = program("wine"), program("wineserver")
    quiet = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "check": False}
    for _ in range(3):
        environment["WINEPREFIX"] = str(prefix := tmp_path_factory.mktemp("wine"))
        subprocess.run([server, "-p"], **quiet)
        subprocess.run([command, "wineboot"], **quiet)
        if (prefix / "drive_c/windows/system32/kernel32.dll").exists():
            break
        subprocess.run([server, "-k"], **quiet)
    else:
        pytest.fail("Wine could not set up a prefix")

    def host(fmu, folder):
        made = Host(fmu, folder, "win64", [command])
        made.environment = environment
        return made

    yield host
    subprocess.run([server, "-k"], **quiet)


def test_windows_gives_the_numbers_of_linux(cross_plant, wine, tmp_path):
    """A locked-wheel stop. The two C libraries may round sin, atan and exp differently in the last bit."""
    linux = Host(cross_plant, tmp_path / "linux").trace(65, 0.1)
    windows = wine(cross_plant, tmp_path / "Fenêtres 窓").trace(65, 0.1, uri="-")
    assert linux[0, 1] > 27 > 1 > linux[-1, 1]
    assert np.abs(windows - linux).max(axis=0) / np.abs(linux).max(axis=0) == pytest.approx(0, abs=1e-6)


def test_each_component_runs_on_windows_as_on_linux(cross_dist, wine, tmp_path):
    for fmu in cross_dist.iterdir():
        names = [each.name for each in fmpy.read_model_description(fmu).modelVariables if each.causality == "output"]
        linux = Host(fmu, tmp_path / fmu.stem).trace(20, 0.001, names)
        windows = wine(fmu, tmp_path / fmu.stem).trace(20, 0.001, names, uri="-")
        assert windows == pytest.approx(linux, rel=1e-7, abs=1e-6)


def test_the_windows_binary_needs_only_what_windows_has(cross_plant):
    names = set(re.findall(rb"[\w-]+\.dll", zipfile.ZipFile(cross_plant).read("binaries/win64/plant.dll")))
    imported = {name.lower() for name in names if not re.match(rb"[0-9a-f]{32}-", name)}  # its own name
    assert {name for name in imported if not name.startswith(b"api-ms-win-crt-")} == {b"kernel32.dll"}


def test_the_macos_binary_holds_intel_and_signed_arm_code(cross_plant):
    archive = zipfile.ZipFile(cross_plant)
    binary = archive.read("binaries/darwin64/plant.dylib")
    assert archive.read("binaries/aarch64-darwin/plant.dylib") == binary
    assert struct.unpack_from(">II", binary) == (0xCAFEBABE, 2)
    slices = {}
    for index in range(2):
        cpu, _, offset, size, alignment = struct.unpack_from(">5I", binary, 8 + 20 * index)
        slices[cpu] = binary[offset : offset + size]
        assert offset % (1 << alignment) == 0
        assert struct.unpack_from("<II", slices[cpu]) == (0xFEEDFACF, cpu)
        assert set(re.findall(rb"/[\w/.]+\.dylib", slices[cpu])) == {b"/usr/lib/libSystem.B.dylib"}
    assert slices.keys() == {0x01000007, 0x0100000C}
    assert b"\xfa\xde\x0c\xc0" in slices[0x0100000C]  # a code signature, without which Apple Silicon loads nothing
    assert fmpy.supported_platforms(cross_plant) == ["darwin64", "linux64", "win64"]


@pytest.mark.tools
def test_the_first_64_bit_processor_meets_no_illegal_instruction(plant, tmp_path):
    """An Opteron of 2003 has SSE2 and nothing later."""
    old = Host(plant, tmp_path / "old", through=[program("qemu-x86_64"), "-cpu", "Opteron_G1"])
    assert old.trace(29, 0.1) == pytest.approx(Host(plant, tmp_path / "new").trace(29, 0.1), rel=1e-6, abs=1e-6)


def test_the_binary_for_64_bit_arm_gives_the_numbers_of_x86_64(cross_plant, tmp_path):
    """A locked-wheel stop."""
    libraries = Path(
        subprocess.check_output([program("aarch64-linux-gnu-gcc"), "-print-file-name=libc.so.6"], text=True)
    )
    arm = Host(
        cross_plant, tmp_path / "arm", "aarch64-linux", [program("qemu-aarch64"), "-L", libraries.resolve().parents[1]]
    )
    ours, theirs = arm.trace(65, 0.1), Host(cross_plant, tmp_path / "x86").trace(65, 0.1)
    assert ours[0, 1] > 27 > 1 > ours[-1, 1]
    assert np.abs(ours - theirs).max(axis=0) / np.abs(theirs).max(axis=0) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(("cycles", "growth"), [(700, 1), pytest.param(5000, 8, marks=pytest.mark.long)])
def test_cycles_of_load_run_and_unload_leave_memory_and_files_flat(tmp_path, cycles, growth):
    """Of the whole vehicle. The smooth road keeps its data, and so each cycle, short.

    The growth, in pages of 4 kB, is less than the smallest block that malloc could leak in each cycle.
    """
    fmu = export(tmp_path / "smooth.fmu", "--set", "road.roughness=none")
    done = Host(fmu, tmp_path / "fmu")("cycle", cycles)
    assert done.returncode == 0
    pages, files = np.loadtxt(done.stdout.splitlines()).T
    assert len(pages) == cycles // 100
    assert pages[-1] - pages[1] <= growth  # the heap may still settle in the first 200
    assert np.ptp(files) == 0


@pytest.mark.parametrize("name", ["plant", "tire", "plant with a supplier"])
@pytest.mark.tools
def test_valgrind_finds_nothing(plant, dist, tmp_path, name):
    if "supplier" in name:
        supplier = f"components.damper.fl.fmu={dist / 'damper.fmu'}"
        plant = export(tmp_path / "plant.fmu", "--without", "abs", "--set", supplier)
    checked = [program("valgrind"), "-q", "--error-exitcode=9", "--leak-check=full", "--errors-for-leak-kinds=all"]
    host = Host(dist / "tire.fmu" if name == "tire" else plant, tmp_path, through=checked)
    pins = ("hub.spin", "force.x") if name == "tire" else ("abs.wheel.fl.valves.inlet", "chassis.speed")
    runs = [host("cycle", 2), host("abuse", *map(host.references.get, pins))]
    assert [(done.returncode, done.stderr) for done in runs] == [(0, "")] * 2


@pytest.mark.parametrize("platform", ["linux64", pytest.param("win64", marks=pytest.mark.tools)])
def test_every_wrong_call_is_an_error_with_a_logged_reason(plant, request, tmp_path, platform):
    if platform == "linux64":
        host = Host(plant, tmp_path)
    else:
        host = request.getfixturevalue("wine")(request.getfixturevalue("cross_plant"), tmp_path)
    done = host("abuse", host.references["abs.wheel.fl.valves.inlet"], host.references["chassis.speed"], uri="-")
    lines = done.stdout.splitlines()
    assert (done.returncode, len(lines)) == (0, 2 * 21)
    assert all(log.startswith("log ") and status.startswith("status 3") for log, status in zip(lines[::2], lines[1::2]))
    assert "log abs.wheel.fl.valves.inlet cannot be nan" in lines
    assert "log fmi2DoStep may not be called after fmi2Terminate" in lines


def test_a_truncated_damaged_or_missing_resource_is_refused(plant, tmp_path):
    host = Host(plant, tmp_path)
    resource = tmp_path / "resources" / "model.bin"
    whole = resource.read_bytes()
    flipped = whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]
    for content in b"", whole[:7], whole[:100], whole[:200], whole[:-1], whole + b"\0", flipped, None:
        resource.unlink() if content is None else resource.write_bytes(content)
        done = host("cycle", 1)
        assert (done.returncode, "model.bin" in done.stdout) == (3, True)


AWKWARD = "a b/{é} 100%20"


def test_every_form_of_resource_uri_is_understood(dist, tmp_path):
    host = Host(dist / "damper.fmu", tmp_path / "fmu")
    assert [host("cycle", 1, uri=uri).returncode for uri in ("-", "", "file:///nowhere")] == [0, 0, 0]
    raw = str(host.move_resources(tmp_path / AWKWARD / "resources"))
    for start in "file://", "file:", "file:///", "file://localhost", "FILE://", "":
        for path in quote(raw), quote(raw) + "/", raw, raw[0] + raw[1:].replace("/", "\\"):
            assert host("cycle", 1, uri=start + path).returncode == 0, start + path
    for wrong in "-", "file://" + quote(quote(raw)), "file:///" + "x" * 4000:
        assert host("cycle", 1, uri=wrong).returncode == 3


def test_every_windows_form_of_resource_uri_is_understood(cross_dist, wine, tmp_path):
    host = wine(cross_dist / "damper.fmu", tmp_path / "fmu")
    raw = "Z:" + str(host.move_resources(tmp_path / AWKWARD / "resources"))
    encoded = quote(raw, safe="/:")
    forms = [f"file:///{encoded}", f"file:/{encoded}/", f"file://{encoded}", f"file://localhost/{encoded}"]
    forms += [f"file:///{quote(raw)}", f"file:///{raw}", raw.replace("/", "\\")]
    assert [host("cycle", 1, uri=uri).returncode for uri in (*forms, "-")] == [0] * len(forms) + [3]


@pytest.mark.tools
def test_under_wine_a_supplier_inside_is_found_and_gives_the_same_stop(cross_dist, tmp_path, wine):
    options = "--set", f"components.brakes.fmu={cross_dist / 'brakes.fmu'}", "--platform", "linux64,win64"
    fmu = export(tmp_path / "car.fmu", *options)
    linux, windows = Host(fmu, tmp_path / "linux"), wine(fmu, tmp_path / "ä b")
    assert windows.trace(400, 0.01) == pytest.approx(linux.trace(400, 0.01), rel=1e-6, abs=1e-6)
