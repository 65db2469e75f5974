"""The master loop as plain Python, with a simulated clock and FMUs that only take time."""

import pytest

from fmu_components.network.stepping import BusState, Network, ScheduleEntry
from orchestrator.master import handle, loop, pacing, shared


class Bench:
    def __init__(self, monkeypatch, step_costs):
        self.now, self.calls, self.costs = 0, [], iter(step_costs)
        self.on_nap = lambda: None
        for module in loop, pacing:
            monkeypatch.setattr(module, "clock_ns", self.clock)
        monkeypatch.setattr(loop, "clock_cycles", lambda: 3 * self.now)
        monkeypatch.setattr(handle, "call_do_step", self.do_step)
        monkeypatch.setattr(handle, "call_set", self.transfer)
        monkeypatch.setattr(handle, "call_get", self.transfer)
        monkeypatch.setattr(loop, "publish", lambda counters, index, value: counters.__setitem__(index, value))
        monkeypatch.setattr(loop, "observe", lambda counters, index: counters[index])
        monkeypatch.setattr(loop, "sleep_ns", lambda _: self.on_nap())

    def clock(self):
        self.now += 1000
        return self.now

    def do_step(self, _, instance, time, step, end):
        self.calls.append(("step", instance, time, step, self.now / 1e6))
        self.now += int(next(self.costs, 0) * 1e6)
        return 0

    def transfer(self, function, instance, *_):
        self.calls.append(("set" if function else "get", instance))
        return 0

    def run(self, ticks, paced=False, every=(1,), capacity=100, **pace):
        references = {"inputs": [handle.Transfer(function=1)], "outputs": [handle.Transfer()]}
        stepper = handle.Stepper(do_step=1)
        handles = [handle.InstanceHandle(instance=index, stepper=stepper, **references) for index in range(len(every))]
        network = Network(step=0.001, entries=[ScheduleEntry(every=rate, step=0.001 * rate) for rate in every])
        width = 3 + len(handles)
        rows = shared.Queue(capacity=capacity, width=width, values=[0.0] * capacity * width)
        self.ring, self.pace = shared.Ring(counters=[0] * 7, rows=rows), pacing.Pace(paced=paced, **pace)
        outcome = loop.run(
            loop.Loop(network=network, bus_state=BusState(bus=[0.0]), ticks=ticks, pace=self.pace, handles=handles),
            self.ring,
        )
        self.seconds, self.overruns = (rows.values[column::width][1 : ticks + 1] for column in (0, 1))
        self.starts = [call[4] for call in self.calls if call[0] == "step"]
        return outcome


def test_paced_steps_keep_to_absolute_deadlines_and_catch_up(monkeypatch):
    bench = Bench(monkeypatch, [0.2, 2.5, 0.2, 0.2, 0.2, 0.2])
    assert bench.run(6, paced=True) == 0
    assert bench.starts == pytest.approx([0, 1, 3.5, 3.7, 4, 5], abs=0.02)
    assert bench.overruns == [0, 1, 1, 0, 0, 0]
    assert bench.seconds == pytest.approx([0.0002, 0.0025, 0.0002, 0.0002, 0.0002, 0.0002], abs=1e-5)


def test_each_fmu_gets_its_share_of_the_step_without_the_wait(monkeypatch):
    bench = Bench(monkeypatch, [0.1, 0.3, 0.2, 0.4, 0.1])
    bench.run(3, paced=True, every=(2, 1))
    shares = [bench.ring.rows.values[5 * row + column] for row in (1, 2, 3) for column in (3, 4)]
    assert shares == pytest.approx([0.0001, 0.0003, 0.0, 0.0002, 0.0004, 0.0001], abs=2e-6)


def test_unpaced_steps_do_not_wait_and_only_long_ones_are_overruns(monkeypatch):
    bench = Bench(monkeypatch, [0.2, 2.5, 0.2])
    bench.run(3)
    assert bench.starts == pytest.approx([0, 0.2, 2.7], abs=0.02)
    assert bench.overruns == [0, 1, 0]


def test_fmus_step_in_order_at_their_rates_and_no_get_follows_a_set(monkeypatch):
    bench = Bench(monkeypatch, [])
    bench.run(3, every=(2, 1))
    steps = [call[1:4] for call in bench.calls if call[0] == "step"]
    assert steps == [(0, 0, 0.002), (1, 0, 0.001), (1, 0.001, 0.001), (0, 0.002, 0.002), (1, 0.002, 0.001)]
    assert [call[0] for call in bench.calls] == ["set", "step", "get"] * 5


def test_a_full_ring_holds_the_loop_rather_than_lose_a_row(monkeypatch):
    bench = Bench(monkeypatch, [])
    bench.on_nap = lambda: bench.ring.counters.__setitem__(shared.STOP, 1)
    assert bench.run(50, capacity=8) == shared.INTERRUPTED
    assert bench.ring.counters[shared.WRITTEN] == 8


def test_a_paced_loop_ends_rather_than_wait_for_a_full_ring(monkeypatch):
    assert Bench(monkeypatch, []).run(50, paced=True, capacity=8) == shared.BACKLOG


def test_dropping_moves_the_later_deadlines(monkeypatch):
    bench = Bench(monkeypatch, [0.2, 2.5, 0.2, 0.2, 0.2])
    bench.run(5, paced=True, policy=pacing.DROP)
    assert bench.starts == pytest.approx([0, 1, 3.5, 4.5, 5.5], abs=0.02)
    assert bench.overruns == [0, 1, 0, 0, 0]
    assert bench.pace.dropped == pytest.approx(1.5e6, rel=0.01)


def test_stopping_lets_the_tolerance_pass(monkeypatch):
    bench = Bench(monkeypatch, [1.4, 0.2, 1.6, 0.2])
    assert bench.run(4, paced=True, policy=pacing.STOP_LATE, tolerance=500_000) == shared.OVERRUN
    assert bench.overruns == [1, 0, 1, 0]
    assert len(bench.starts) == 3


def test_the_clock_starts_after_the_warm_up(monkeypatch):
    bench = Bench(monkeypatch, [5.0, 0.1, 0.2, 0.2, 0.2])
    bench.run(5, paced=True, warm_up=2)
    assert bench.starts == pytest.approx([0, 5, 5.1, 6.1, 7.1], abs=0.02)
    assert bench.overruns == [0] * 5
