"""The cockpit in Chromium. Each step waits for what the vehicle does, however long that takes."""

import json
import re
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from rigs import JOUNCE

import orchestrator
from orchestrator.cli import drive
from orchestrator.live.cockpit import Cockpit
from orchestrator.live.page import listen_only

ANGLE, BAR, GAIN = "chassis.steering_angle", "chassis.bar.front.rate", "damper.rl.gain"
WHEEL_AND_FEW_FRAMES = """
    window.wheel = {id: "Some wheel", mapping: "", connected: false, axes: [0, 0, 0], buttons: [{value: 0}]};
    navigator.getGamepads = () => [null, window.wheel];
    window.requestAnimationFrame = (draw) => setTimeout(() => draw(performance.now()), 300);
    window.cancelAnimationFrame = clearTimeout;
"""


def until(condition):
    end = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)


@pytest.fixture
def running(tmp_path, monkeypatch):
    """A drive in a thread: its cockpit, address and future result."""
    made, said = [], []

    class Known(Cockpit):
        def begin(self, system, panel, folder):
            super().begin(system, panel, folder)
            made.append((self, panel))

    monkeypatch.setattr(drive, "Cockpit", Known)
    monkeypatch.setattr(drive, "announce", said.append)
    changes = ["components.body=rigid", "initial.speed=10", "record.last=3600"]
    with ThreadPoolExecutor(1) as pool:
        b = ["components.damper.parameters.gain=1.5"]
        result = pool.submit(drive.run_drive, "test_track", changes, b, tmp_path / "run", 0, browser=False)
        while not made:
            assert not result.done(), result.exception()
            time.sleep(0.02)
        try:
            yield made[0][0], re.search(r"http://\S+", " ".join(said))[0], result
        finally:
            made[0][1].stop()


def test_a_drive_by_keys_pad_and_wheel_with_a_pit_stop_outlives_its_page_and_replays(browser, running, capsys):
    cockpit, address, future = running
    now, hands = cockpit.instruments.signal, cockpit.hands
    page = browser.open(address, WHEEL_AND_FEW_FRAMES)
    page.get_by_text(re.compile(r"Real-time index \d\.\d\d · \d+ missed deadlines")).wait_for()

    page.keyboard.down("ArrowLeft")
    until(lambda: hands.steering.is_held and now(ANGLE) > 1)
    page.keyboard.up("ArrowLeft")
    page.keyboard.down("s")
    until(lambda: now(ANGLE) == 0 and now("brakes.pedal") == 1)
    page.keyboard.up("s")
    page.get_by_label("I steer").uncheck()
    until(lambda: not hands.steering.is_held and hands.speed.is_held and now("brakes.pedal") == 0)

    page.locator("#jounce-cockpit .pad").hover(position={"x": 200, "y": 20})
    page.mouse.down()
    until(lambda: now(ANGLE) < -0.2 and now("chassis.wheel.rl.drive_torque") > 100)
    page.mouse.up()

    page.evaluate("wheel.connected = true")
    page.get_by_label("brake source").select_option("axis 2")
    page.get_by_label("brake inverted").check()
    page.evaluate("wheel.axes = [0.1, 0, -0.5]")
    until(lambda: now(ANGLE) == pytest.approx(np.radians(-45)) and now("brakes.pedal") == 0.75)

    page.get_by_role("tab", name="Pit stop").click()
    page.get_by_label("front bar").fill("9000")
    page.get_by_text("Not set: front bar goes from 0 to 5000").wait_for()
    page.get_by_label("front bar").fill("1400")
    until(lambda: (now(BAR), now(GAIN)) == (1400, 1))
    page.keyboard.press("f")
    until(lambda: (now(BAR), now(GAIN)) == (1000, 1.5))
    page.get_by_text("Variant B").wait_for()

    page.close()
    until(lambda: not hands.steering.is_held and not hands.speed.is_held and now("brakes.pedal") == 0)
    left = cockpit.instruments.time
    until(lambda: cockpit.instruments.time > left + 0.2)
    page = browser.open(address, WHEEL_AND_FEW_FRAMES)
    page.get_by_role("button", name="End the drive").click()
    page.close()
    result = future.result(300)
    assert result.status == "completed"
    assert "--set components.chassis.parameters.bar.front.rate=1400" in capsys.readouterr().out
    again = orchestrator.run(result.folder / "scenario.yaml")
    assert (again.folder / "signals.parquet").read_bytes() == (result.folder / "signals.parquet").read_bytes()


def test_ctrl_c_completes_the_folder(tmp_path):
    command = [*JOUNCE, "drive", "two_track", "--no-browser", "--port", "0", "--out", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = next(found[1] for line in process.stderr if (found := re.search(r"127\.0\.0\.1:(\d+)", line)))
            threading.Thread(target=listen_only, args=(int(port),), daemon=True).start()
            assert "A page is connected" in process.stderr.readline()
        finally:
            process.send_signal(signal.SIGINT)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert (process.returncode, summary["status"], summary["realtime"]) == (0, "completed", True)
    assert (tmp_path / "report.html").exists()
