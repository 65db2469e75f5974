"""Many cars at once. The oracle is each car's own `Simulation`, to the last bit."""

import numpy as np
import pytest

from orchestrator import InputError, Simulation, VectorSimulation

COMMON = {"components.chassis": "two_track", "duration": 1.5}
OWN = [{"initial.speed": 4.0}, {"road.friction": "wet"}, {}, {}, {"duration": 0.7}]
OUTLETS, SPEED = "abs.wheel.*.valves.outlet", "chassis.speed"
READ = ["chassis.position.x", "sensors.wheel.*.sensed_speed"]
OPENINGS = np.random.default_rng(1).uniform(0.0, 0.05, (40, len(OWN), 4))


def many(**options):
    return VectorSimulation("abs_dry", COMMON, **{"cars": OWN, "without": ["abs"]} | options)


@pytest.fixture(scope="module")
def shared():
    with many(record=[SPEED], threads=3) as made:
        yield made


@pytest.fixture
def cars(shared):
    shared.reset()
    return shared


@pytest.fixture(scope="module")
def alone():
    """What each car reads after each call, and its result."""
    found = []
    for index, own in enumerate(OWN):
        with Simulation("abs_dry", COMMON | own, without=["abs"]) as car:
            rows = []
            for openings in OPENINGS:
                if not car.finished:
                    car[OUTLETS] = openings[index]
                    car.step(41)
                rows.append([*car[READ], car.time, car.finished])
            found.append((rows, car.result()))
    return np.swapaxes([rows for rows, _ in found], 0, 1), [result for _, result in found]


def driven(cars, columns=slice(None)):
    rows = []
    for openings in OPENINGS:
        if not cars.finished.all():
            cars[OUTLETS] = openings[columns]
            cars.step(41)
        rows.append(np.column_stack([cars[READ], cars.time, cars.finished]))
    return np.array(rows)


def test_each_car_has_the_bits_of_its_own_simulation(cars, alone):
    rows, results = alone
    assert np.array_equal(driven(cars), rows) and len(set(cars.time)) > 1 and not cars.failed.any()
    for index, result in enumerate(results):
        signals = cars.signals(index)
        assert list(signals) == ["time", SPEED] and all(np.array_equal(signals[n], result[n]) for n in signals)
    with pytest.raises(InputError, match="all cars have finished"):
        cars.step()
    with pytest.raises(InputError, match="record=True"):
        cars.result(0)


@pytest.mark.parametrize(("threads", "chosen", "record"), [(1, [4, 2], False), (2, [3, 0], True)])
def test_neither_the_other_cars_nor_threads_nor_recording_matter(alone, threads, chosen, record):
    with many(cars=[OWN[index] for index in chosen], threads=threads, record=record) as cars:
        assert np.array_equal(driven(cars, chosen), alone[0][:, chosen])
        if record:
            result, expected = cars.result(1), alone[1][0]
            assert result.metrics == expected.metrics
            assert all(np.array_equal(result[name], expected[name]) for name in expected.signals)
        else:
            with pytest.raises(InputError, match="nothing is recorded"):
                cars.signals(0)
    with pytest.raises(InputError, match="closed"):
        cars[READ]


def test_chosen_cars_step_reset_and_restore_and_leave_the_others(cars):
    cars.step(20)
    state, before = cars.save(), cars[READ]
    cars.step(30, cars=[1, 2])
    cars.reset({"chassis.initial_speed": [10.0, "54 km/h"]}, cars=[3, 0])
    assert list(cars["time"]) == [0.0, 0.05, 0.05, 0.0, 0.02] and np.array_equal(cars[READ][4], before[4])
    assert cars[SPEED][[3, 0]] == pytest.approx([10.0, 15.0]) == cars["chassis.initial_speed"][[3, 0]]
    cars.restore(state, cars=cars.time != 0.0)
    assert list(cars.time) == [0.0, 0.02, 0.02, 0.0, 0.02]
    cars.restore(state)
    assert np.array_equal(cars[READ], before)


def test_a_failure_ends_one_car_alone_until_it_is_reset():
    with VectorSimulation("two_track", cars=3, expose=["tire.fl.ground.height"], threads=2) as cars:
        cars["tire.fl.ground.height"] = [0.0, 1e300, 0.0]
        cars.step(200)
        assert list(cars.failed) == list(cars.finished) == [False, True, False]
        assert list(cars.failures) == [1] and "failed at t = " in cars.failures[1]
        sound = cars[READ][0]
        cars.reset(cars=cars.failed)
        cars.step(200, cars=1)
        assert not cars.failures and all(np.array_equal(row, sound) for row in cars[READ])


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (np.zeros(5), r"shape \(5,\) do not fit .* \(5, 4\)"),
        (np.zeros((4, 4)), "do not fit"),
        ([[0.1], [0.1], [0.1], [1.5], [0.1]], "car 3: abs.wheel.fl.valves.outlet"),
        ([0.1, np.nan, 0.1, 0.1], "not a finite number"),
        ([[0.1], [0.1, 0.2]], "differ in length"),
        ("3 bar", "car 0"),
    ],
)
def test_wrong_values_are_refused_and_change_nothing(cars, values, cause):
    cars[OUTLETS] = "20 %"
    with pytest.raises(InputError, match=cause):
        cars[OUTLETS] = values
    assert cars[OUTLETS].tolist() == [[0.2] * 4] * 5


@pytest.mark.parametrize("chosen", [[5], [1, 1], [True, False], 0.5, "all", [[0]]])
def test_a_wrong_choice_of_cars_is_refused(cars, chosen):
    with pytest.raises(InputError, match="a mask of 5 flags"):
        cars.reset(cars=chosen)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"cars": 0}, "cars"),
        ({"cars": [{}, {"road.frction": 1}]}, "car 1: .*friction"),
        ({"cars": [{}, {"step": 0.0005}]}, "car 1: its `step` differs"),
        ({"record": ["chassis.sped"]}, "chassis.speed"),
    ],
)
def test_wrong_arguments_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        many(**options)
