"""The master loop as plain Python, with a simulated clock and FMUs that only take time."""

import pytest

from fmu_components.network.stepping import Link, Network, Traffic
from orchestrator.master import loop, slave


class Bench:
    def __init__(self, monkeypatch, step_costs):
        self.now, self.calls, self.costs = 0, [], iter(step_costs)
        self.on_nap = lambda: None
        monkeypatch.setattr(loop, "clock_ns", self.clock)
        monkeypatch.setattr(slave, "call_do_step", self.do_step)
        monkeypatch.setattr(slave, "call_with_reals", self.transfer)
        monkeypatch.setattr(loop, "publish", lambda counters, index, value: counters.__setitem__(index, value))
        monkeypatch.setattr(loop, "observe", lambda counters, index: counters[index])
        monkeypatch.setattr(loop, "nap", lambda: self.on_nap())

    def clock(self):
        self.now += 1000
        return self.now

    def do_step(self, _, instance, time, step):
        self.calls.append(("step", instance, time, step, self.now / 1e6))
        self.now += int(next(self.costs, 0) * 1e6)
        return 0

    def transfer(self, function, instance, *_):
        self.calls.append(("set" if function else "get", instance))
        return 0

    def run(self, ticks, paced=False, every=(1,), capacity=100):
        pins = {"inputs": slave.Pins(function=1, count=1), "outputs": slave.Pins(count=1)}
        slaves = [slave.Slave(instance=index, do_step=1, **pins) for index in range(len(every))]
        network = Network(step=0.001, links=[Link(every=rate, step=0.001 * rate) for rate in every])
        width = 2 + len(slaves)
        self.ring = loop.Ring(counters=[0] * 4, capacity=capacity, width=width, rows=[0.0] * capacity * width)
        outcome = loop.run(
            loop.Loop(network=network, traffic=Traffic(bus=[0.0]), ticks=ticks, paced=paced, slaves=slaves), self.ring
        )
        self.seconds, self.overruns = (self.ring.rows[column::width][1 : ticks + 1] for column in (0, 1))
        self.starts = [call[4] for call in self.calls if call[0] == "step"]
        return outcome


def test_paced_steps_keep_to_absolute_deadlines_and_catch_up(monkeypatch):
    bench = Bench(monkeypatch, [0.2, 2.5, 0.2, 0.2, 0.2, 0.2])
    assert bench.run(6, paced=True) == 0
    assert bench.starts == pytest.approx([0, 1, 3.5, 3.7, 4, 5], abs=0.02)
    assert bench.overruns == [0, 1, 1, 0, 0, 0]
    assert bench.seconds == pytest.approx([0.0002, 0.0025, 0.0002, 0.0002, 0.0002, 0.0002], abs=1e-5)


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
    bench.on_nap = lambda: bench.ring.counters.__setitem__(loop.STOP, 1)
    assert bench.run(50, capacity=8) == loop.INTERRUPTED
    assert bench.ring.counters[loop.WRITTEN] == 8
