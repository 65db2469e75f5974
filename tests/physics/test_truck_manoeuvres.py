"""The trucks' manoeuvres against hand calculations. The data here are copied from the vehicle and tire files."""

import json
import re
from typing import NamedTuple

import numpy as np
import pytest
from rigs import G, simulate
from scipy.optimize import brentq, least_squares
from scipy.signal import lsim
from truck_data import CARGO, STILL_AIR, TRACTOR, TRAILER, TRUCK, combination_loads, moments

import orchestrator
from orchestrator.evaluation.layout import axles

TIRE_RATE, HALF_DUAL = 1e6, 0.175
TIRE_SHIFT = 0.538 * 0.05 / 30e3
"""In m/N, how far a side force moves the tire's load: R0 QSX3 / Fz0."""


def cornering_stiffness(load):
    return 9.7 * 30e3 * np.sin(2 * np.arctan(load / (2.6 * 30e3)))


def side_force(slip, load):
    """Of one tire, by the Magic Formula, with the sign of the slip."""
    extra = load / 30e3 - 1
    peak = (0.78 - 0.08 * extra) * load
    x = cornering_stiffness(load) / (1.42 * peak) * slip
    return peak * np.sin(1.42 * np.arctan(x + (0.5 + 0.2 * extra) * (x - np.arctan(x))))


def handling(scenario, changes=None):
    (metrics,) = simulate(changes, scenario).summary["handling"].values()
    return metrics


class Group(NamedTuple):
    load: float
    unsprung: float
    roll_centre: float
    roll_stiffness: float
    lateral_stiffness: float
    half_track: float
    tires: int
    """On one side."""
    half_dual: float = HALF_DUAL


def front_axle(load):
    return Group(load, 702, 0.6, 3e5 + 2 * 270e3 * 0.42**2, 1.2e7, 1.03, 1, 0.0)


def compliant_threshold(parts, nose, twist, groups):
    """The roll-plane model with several suspensions, for small angles. `nose` is what lies ahead of the frame's twist.

    The sprung weight W at the height e over the roll axis leans on the suspensions K with W e (a + φ), for a in g. An
    axle passes that on to its tires, with the moment of its load at the roll centre and of that load's lateral shift.
    Their moment grows with the axle's roll until one tire has it all. The threshold is the largest a over all φ.
    """
    load, unsprung, centre, stiffness, lateral, track, tires, dual = np.transpose(groups)
    carried = (load - G * unsprung) * centre + G * unsprung * 0.51
    nose_lever = G * (moments(nose)[2] - moments(nose)[0] * centre[0])
    rest_lever = G * moments(parts)[2] - carried.sum() - nose_lever

    def unbalance(unknown, roll):
        a, nose_roll, *axle_roll = unknown
        axle_roll = np.array(axle_roll)
        springs = stiffness * (np.array([nose_roll, *[roll] * (len(groups) - 1)]) - axle_roll)
        twisting, shift = twist * (roll - nose_roll), a * load * (TIRE_SHIFT / tires + 1 / lateral)
        rate = TIRE_RATE * tires * axle_roll
        ground = np.minimum(2 * rate * (track**2 + dual**2), load * track + np.minimum(rate * dual, load) * dual)
        return [
            nose_lever * (a + nose_roll) + twisting - springs[0],
            rest_lever * (a + roll) - twisting - springs[1:].sum(),
            *(springs + carried * (a + axle_roll) + load * shift - ground),
        ]

    guess, found = np.zeros(2 + len(groups)), []
    for roll in np.arange(0.005, 0.4, 0.005):
        guess = least_squares(unbalance, guess, args=[roll], method="lm").x
        assert np.abs(unbalance(guess, roll)).max() < 1
        found.append(guess[0])
    assert found[-1] < max(found)
    return max(found)


def test_the_combination_tips_at_the_compliant_estimate_and_its_trailer_lifts_first():
    """Oracle: `compliant_threshold`. The air springs share a circuit, and so add no steady roll stiffness."""
    parts, (front, tandem, tridem) = [*TRACTOR, *TRAILER, (24e3, -5, 2.0)], combination_loads(24e3)
    groups = [
        front_axle(front),
        Group(tandem, 2260, 0.86, 4 * 750e3 * 0.52**2, np.inf, 0.915, 4),
        Group(tridem, 2430, 0.6, 3 * 1.2e6, 4.5e7, 0.93, 6),
    ]
    found = handling("truck_rollover")
    assert found["threshold"] / G == pytest.approx(compliant_threshold(parts, TRACTOR[:3:2], 1.5e5, groups), rel=0.1)
    assert found["lift_off_axle"] in (4, 5, 6)
    assert 0.8 * found["threshold"] < found["lift_off"] < found["threshold"]


@pytest.mark.parametrize("way", [{}, {"parameters.first": "-80 deg"}], ids=["left", "right"])
def test_the_rigid_truck_tips_at_the_compliant_estimate(way):
    """Oracle: `compliant_threshold`, with the rear's helper springs engaged."""
    parts = [*TRUCK, (10e3, -4.1, 1.85)]
    mass, along, _ = moments(parts)
    rear = Group(-G * along / 5, 1150, 0.72, 5e5 + 2 * (350e3 + 450e3) * 0.5**2, 2e7, 0.915, 2)
    estimate = compliant_threshold(parts, TRUCK[:3:2], 3e5, [front_axle(G * mass - rear.load), rear])
    found = handling("truck_rollover", {"vehicle": "truck"} | way)
    assert found["threshold"] / G == pytest.approx(estimate, rel=0.1)
    assert found["lift_off_axle"] == 2


def test_a_curve_that_tips_nothing_has_no_threshold():
    found = handling("truck_lane_change", {"vehicle": "truck", "manoeuvre": "rollover", "duration": 2})
    assert found["threshold"] is found["lift_off"] is found["lift_off_axle"] is None


class Unit(NamedTuple):
    parts: list
    """Rows of mass and x, from the hitch or the front axle."""
    inertia: float
    """In yaw: the sum of the parts' own, and of the wheels' mass at half the track."""
    axles: list
    coupling: float = 0.0


def box(mass, length):
    return mass * (length**2 + 2.4**2) / 12


SEMITRAILER = Unit([*TRAILER, (24e3, -5)], 73e3 + box(24e3, 12.8) + 3 * 583 + 2430 * 1.14, [-6.39, -7.7, -9.01])
COMBINATIONS = {
    "tractor_semitrailer": [Unit(TRACTOR, 6050 + 500 + 2 * 617 + 2200 * 0.46, [0, -3.3, -4.65], -3.5), SEMITRAILER],
    "truck_and_trailer": [
        Unit([*TRUCK, (10e3, -4.1)], 15100 + box(10e3, 7) + 500 + 627, [0, -5], -6.9),
        Unit([(1100, -3), (810, -3), (810, -4.31)], 1550 + 2 * 583, [-3, -4.31], -3.6),
        SEMITRAILER,
    ],
}


def yaw_plane(train, loads, speed, time, steer):
    """The linear model in q = (y, each unit's heading), with tires that relax. Gives `place`, and q, q' and q''.

    A point's lateral position is place(unit, x) · q. An axle's force F acts a pneumatic trail behind it, and follows
    s / V F' + F = C (heading + steer - lateral velocity / V), with the relaxation length s.
    """
    size = 1 + len(train)
    heading = np.eye(size)[1:]

    def place(unit, x):
        return np.array([1, *(each.coupling for each in train[:unit]), x, *np.zeros(len(train) - unit - 1)])

    mass = np.diag([0, *(unit.inertia for unit in train)])
    for n, unit in enumerate(train):
        mass += sum(m * np.outer(place(n, x), place(n, x)) for m, x, *_ in unit.parts)
    spots = [(n, x) for n, unit in enumerate(train) for x in unit.axles]
    A, B = np.zeros((2 * size + len(spots),) * 2), np.zeros((2 * size + len(spots), 1))
    A[:size, size : 2 * size] = np.eye(size)
    for row, (n, x), load in zip(range(2 * size, len(A)), spots, loads, strict=True):
        tires = 2 if row == 2 * size else 4
        rate, trail = speed * tires * 280e3, 0.538 * load / tires / 30e3 * (0.111 - 0.018 * load / tires / 30e3)
        A[size : 2 * size, row] = np.linalg.solve(mass, place(n, x - trail))
        A[row, : 2 * size] = rate * np.concatenate([heading[n], -place(n, x) / speed])
        A[row, row], B[row] = -rate / (tires * cornering_stiffness(load / tires)), rate * (tires == 2)
    states = lsim((A, B, A[:1], 0), steer, time)[2].T
    return place, states[:size], states[size : 2 * size], A[size : 2 * size] @ states


def gentle(vehicle):
    low = {f"{CARGO}.at": [-5, 0, 0.6]}
    if vehicle == "truck_and_trailer":
        low["vehicle.payloads.cargo.at"] = [-4.1, 0, 0.7]
    return simulate({"vehicle": vehicle, "parameters.amplitude": "8 deg"} | low | STILL_AIR, "truck_lane_change")


@pytest.mark.parametrize("vehicle", COMBINATIONS)
def test_a_gentle_lane_change_matches_the_linear_yaw_plane_model(vehicle):
    """Oracle: `yaw_plane`, steered as the front wheels are. It has no roll, so the cargo lies on the roll axis."""
    result = gentle(vehicle)
    found, train = result.summary["handling"]["rearward_amplification"], COMBINATIONS[vehicle]
    with result.signals.held_open():
        every, time = axles(result.signals), result["time"]
        loads = [axle.by_wheel(result.signals, "force.z")[:, 0].sum() for axle in every]
    steer, speed = (result["chassis.wheel.fl.steer"] + result["chassis.wheel.fr.steer"]) / 2, 88 / 3.6
    place, q, rates, accelerations = yaw_plane(train, loads, speed, time, steer)
    last, hitch = len(train) - 1, sum(unit.coupling for unit in train)
    lead = np.abs(place(0, result["chassis.position.x"][0]) @ accelerations).max()
    trailer = np.abs(place(last, result["chassis.unit.trailer.position.x"][0] - hitch) @ accelerations).max()
    ahead = np.interp(time + (hitch - 9.01) / speed, time, q[0])
    assert found["lateral_acceleration"] == pytest.approx(lead, rel=0.05)
    assert found["yaw_rate"] == pytest.approx(np.abs(rates[1]).max(), rel=0.05)
    assert found["of_lateral_acceleration"]["trailer"] == pytest.approx(trailer / lead, rel=0.05)
    assert found["of_yaw_rate"]["trailer"] == pytest.approx(np.abs(rates[-1]).max() / np.abs(rates[1]).max(), rel=0.05)
    assert found["overshoot"] == pytest.approx((place(last, -9.01) @ q - ahead).max(), rel=0.05)


def test_a_trailer_on_a_dolly_amplifies_more_than_a_semitrailer():
    semi, full = (gentle(vehicle).summary["handling"]["rearward_amplification"] for vehicle in COMBINATIONS)
    for key in "of_lateral_acceleration", "of_yaw_rate":
        assert 1 < semi[key]["trailer"] < full[key]["dolly"] < full[key]["trailer"]


def equivalent_wheelbase(radius, places, load, outward):
    """How far behind its leading point, which runs at `radius`, a unit has no sideslip; and its tires' side force.

    An axle at x behind that point slips by atan((x - l) / R), with R² = radius² - l², and the moments about the point
    balance. `outward(R)` is that of other forces. With linear tires and without it, this is Winkler's
    l = L + Δ / L + (Cs / Ca) d² / (4 L), for axles at L on average, with the variance Δ, on duals spaced by d.
    """
    places, tires = np.array(places), 4 * len(places)

    def forces(length):
        return 4 * side_force(np.arctan((places - length) / np.sqrt(radius**2 - length**2)), load / tires)

    def moment(length):
        inner = np.sqrt(radius**2 - length**2)
        return forces(length) @ places + 14 * load * HALF_DUAL**2 / inner - outward(inner)

    length = brentq(moment, places.mean() - 1, places.mean() + 1)
    return length, forces(length).sum()


def test_the_combinations_off_tracking_follows_from_its_equivalent_wheelbases():
    """Oracle: Pythagoras with `equivalent_wheelbase`. The tridem scrubs at 11°, and pushes the kingpin outward."""
    found, (_, tandem, tridem) = handling("truck_off_tracking"), combination_loads(24e3)
    front, (mass, along, _) = found["radius"], moments([*TRAILER, (24e3, -5, 2.0)])
    squared, kingpin = (10 / 3.6 / front) ** 2, front
    tractor, push = 3.975, 0.0
    for _ in range(8):
        tractor, _ = equivalent_wheelbase(
            front, [3.3, 4.65], tandem, lambda R, push=push: 3.5 * push - moments(TRACTOR)[1] * squared * R
        )
        drive = np.sqrt(front**2 - tractor**2)
        kingpin = np.hypot(drive, tractor - 3.5)
        trailer, held = equivalent_wheelbase(kingpin, [6.39, 7.7, 9.01], tridem, lambda R: -along * squared * R)
        inner = np.sqrt(kingpin**2 - trailer**2)
        articulation = np.arctan(trailer / inner) - np.arctan((tractor - 3.5) / drive)
        pull = 0.0055 * tridem - squared * (mass * trailer + along)
        push = (mass * squared * inner - held) * np.cos(articulation) - pull * np.sin(articulation)
    radii = [*np.hypot(drive, tractor - np.array([3.3, 4.65])), *np.hypot(inner, trailer + np.array(SEMITRAILER.axles))]
    assert list(found["of"].values())[2:] == pytest.approx(front - np.array(radii[2:]), rel=0.02)
    assert found["articulation"]["trailer"] == pytest.approx(articulation, rel=0.02)
    assert found["swept_width"] == pytest.approx(np.hypot(drive + 1.275, tractor + 1.4) - inner + 1.275, rel=0.02)


def test_the_rigid_truck_at_walking_pace_tracks_by_winklers_wheelbase():
    """Oracle: l = L + (Cs / Ca) d² / (4 L), with Cs / Ca = 2. The truck turns right."""
    walking = {"parameters.speed": "4 km/h", "duration": 12, "driver.steering": [[0, 0], [1, -11]]}
    found = handling("truck_off_tracking", {"vehicle": "truck"} | walking)
    front, length = found["radius"], 5 + 2 * HALF_DUAL**2 / 5
    assert found["largest"] == pytest.approx(front - np.sqrt(front**2 - length**2), rel=0.02)


def test_a_turn_that_has_not_settled_gets_a_note():
    (note,) = simulate({"parameters.laps": 0.2}, "truck_off_tracking").summary["notes"]
    assert note.startswith("the turn has not settled")


def test_the_report_of_a_combination_has_units_axles_and_wheels_but_no_inner_tires(tmp_path):
    result = orchestrator.run("truck_lane_change", {"duration": 0.1, "manoeuvre": "none"}, out=tmp_path / "run")
    figures = json.loads(re.search(r"const figures = (.*);\n", (result.folder / "report.html").read_text("utf-8"))[1])
    data = {figure["title"]: figure["data"] for figure in figures}
    assert [each["name"] for each in data["Roll of each unit"]] == ["lead", "trailer"]
    weight = G * moments([*TRACTOR, *TRAILER, (24e3, 0, 0)])[0] / 1e3
    for title, curves in ("Axle load", 6), ("Vertical tire force", 12):
        assert len(data[title]) == curves
        assert sum(each["y"][0] for each in data[title]) == pytest.approx(weight, rel=0.002)
    assert "tire (22)" in data["Mean time per step of each FMU"][0]["x"]
