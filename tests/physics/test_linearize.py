"""jounce linearize against textbook models and against the nonlinear simulation."""

import numpy as np
import pytest
import scipy.io
import scipy.signal
from rigs import CRUISE, G, jounce, mechanism_file, simulate


class Linear:
    def __init__(self, folder, scenario, *options):
        done = jounce("linearize", scenario, *options, "--out", folder / "model.mat")
        assert done.returncode == 0, done.stderr
        self.printed, self.file = done.stdout, scipy.io.loadmat(folder / "model.mat")
        self.eigenvalues, self.modes = self.file["eigenvalues"].ravel(), self.names("mode")

    def names(self, kind):
        return [str(cell[0][0]) for cell in self.file[f"{kind}_names"]]

    def channel(self, source, target):
        i, o = self.names("input").index(source), self.names("output").index(target)
        return self.file["A"], self.file["B"][:, [i]], self.file["C"][[o]], self.file["D"][[o]][:, [i]]

    def response(self, source, target, s):
        A, B, C, D = self.channel(source, target)
        return (C @ np.linalg.solve(s * np.eye(len(A)) - A, B) + D).item()


def test_an_inverted_pendulum_on_a_cart_has_the_textbook_transfer_functions(tmp_path):
    text = """
    bodies:
      cart: {mass: 0.5, centre: [0, 0, 0], inertia: [1, 1, 1]}
      pole: {mass: 0.2, centre: [0, 0, 0.3], inertia: [0.006, 0.006, 0.001]}
    joints:
      rail: {type: prismatic, bodies: [ground, cart], at: [0, 0, 0], axis: [1, 0, 0]}
      pivot: {type: revolute, bodies: [cart, pole], at: [0, 0, 0], axis: [0, 1, 0]}
    forces:
      push: {body: cart, direction: [1, 0, 0]}
    """
    model = Linear(tmp_path, mechanism_file(tmp_path, text))
    mass, stiffness = np.array([[0.7, 0.06], [0.06, 0.006 + 0.018]]), np.diag([0, -0.06 * G])
    assert model.file["A"].shape == (4, 4)
    assert "pole about y (unstable)" in model.printed
    for s in 1j, 10j, 2 + 3j:
        ours = [
            model.response("mechanism.force.push.input", f"mechanism.joint.{y}", s)
            for y in ("rail.travel", "pivot.angle")
        ]
        assert ours == pytest.approx(np.linalg.solve(mass * s**2 + stiffness, [1, 0]), rel=1e-4)


def test_a_double_pendulum_released_level_is_linearized_hanging_with_its_two_modes(tmp_path):
    """Oracle: equal point masses on equal rods have ω² = (2 ∓ √2) g / l, and the lower swings 1 ± √2 times as far."""
    text = """
    bodies: {upper: {mass: 1, centre: [1, 0, 0]}, lower: {mass: 1, centre: [2, 0, 0]}}
    joints:
      top: {type: revolute, bodies: [ground, upper], at: [0, 0, 0], axis: [0, 1, 0]}
      middle: {type: revolute, bodies: [upper, lower], at: [1, 0, 0], axis: [0, 1, 0]}
    """
    model = Linear(tmp_path, mechanism_file(tmp_path, text))
    assert model.eigenvalues == pytest.approx(1j * np.sqrt(G * np.array([2 - 2**0.5, 2 + 2**0.5])), rel=1e-4)
    upper, lower = (
        model.file["mode_shapes"][model.names("shape").index(f"mechanism.body.{name}.position.x")]
        for name in ("upper", "lower")
    )
    assert lower / upper == pytest.approx([1 + 2**0.5, 1 - 2**0.5], rel=1e-4)


def test_a_free_spin_is_not_taken_for_an_instability(tmp_path):
    model = Linear(tmp_path, "flyball_governor")
    assert "unstable" not in model.printed
    assert model.modes.count("free motion") == 2


def test_prescribed_motion_is_an_input(tmp_path):
    """Oracle: the transmissibility of a mass on a spring and damper. A prescribed joint lags by its damping time."""
    text = """
    bodies: {base: {mass: 5, centre: [0, 0, 0]}, load: {mass: 2, centre: [0, 0, 1]}}
    joints:
      shaker: {type: prismatic, bodies: [ground, base], at: [0, 0, 0]}
      guide: {type: prismatic, bodies: [ground, load], at: [0, 0, 1]}
    springs: {spring: {bodies: [base, load], points: [[0, 0, 0], [0, 0, 1]], rate: 800, damping: 10}}
    translations: {shaker: {joint: shaker}}
    """
    model = Linear(tmp_path, mechanism_file(tmp_path, text))
    assert model.modes == ["load along z"]
    for s in 0, 20j, 50j:
        ours = model.response("mechanism.translation.shaker.input", "mechanism.joint.guide.travel", s)
        assert ours == pytest.approx((10 * s + 800) / (2 * s**2 + 10 * s + 800) / (1 + 1e-4 * s), rel=1e-3)


@pytest.fixture(scope="module")
def car(tmp_path_factory):
    return Linear(tmp_path_factory.mktemp("car"), "abs_braking", "--set", "initial.speed=30")


def test_the_car_is_stable_and_its_modes_have_their_usual_names(car):
    frequency = {name: abs(value) / (2 * np.pi) for name, value in zip(car.modes[::-1], car.eigenvalues[::-1])}
    assert car.eigenvalues.real.max() <= 0
    assert np.linalg.eigvals(car.file["A"]).real.max() < 0.02
    assert 1 < frequency["body heave"] < 1.6
    assert {"body pitch", "body roll", "engine heave", "body elastic mode 1"} <= frequency.keys()
    assert any("fl.knuckle heave" in name and 10 < value < 15 for name, value in frequency.items())


def test_rings_change_the_slow_modes_little(tmp_path, car):
    """Oracle: the car without rings, whose tires have the same total stiffness."""
    ring = Linear(tmp_path, "abs_braking", "--set", "initial.speed=30", "--set", "components.tire.dynamics=rigid_ring")
    assert ring.eigenvalues.real.max() <= 0
    for value in car.eigenvalues[(np.abs(car.eigenvalues) < 15) & (car.eigenvalues.imag > 1)]:
        assert np.abs(ring.eigenvalues - value).min() < 0.03 * abs(value)


@pytest.mark.parametrize(
    ("table", "size", "source", "targets"),
    [
        ("steering", 0.005, "driver.steering_angle", ["chassis.yaw_rate", "chassis.roll", "chassis.acceleration.y"]),
        ("torque", 20.0, "driver.wheel.{}.drive_torque", ["chassis.speed", "tire.rl.slip_ratio"]),
    ],
)
def test_the_linear_car_follows_the_simulated_one(car, table, size, source, targets):
    """Within 3 % of the peak: the dampers have a kink at rest, which the linear model replaces by the mean slope."""
    settings = CRUISE | {"initial.speed": 30, "duration": 2, "components.driver.parameters.speed_gain": 0}
    result = simulate(settings | {f"driver.{table}": [[0.1, 0], [0.2, size]]})
    time, sources = result["time"], {source.format(corner) for corner in ("rl", "rr")}
    for target in targets:
        linear = sum(scipy.signal.lsim(car.channel(u, target), result[u] - result[u][0], time)[1] for u in sources)
        change = result[target] - result[target][0]
        assert np.abs(linear - change).max() < 0.03 * np.abs(change).max()


def test_lifting_the_road_under_all_wheels_lifts_the_car_as_far(car):
    lifts = [name for name in car.names("input") if name.endswith("ground.height")]
    assert sum(car.response(lift, "chassis.position.z", 0.05j) for lift in lifts) == pytest.approx(1, abs=0.005)


def test_an_earlier_file_is_not_overwritten(tmp_path):
    for _ in range(2):
        assert jounce("linearize", "pendulum", cwd=tmp_path).returncode == 0
    assert {path.name for path in tmp_path.iterdir()} == {"pendulum.mat", "pendulum-2.mat"}
    assert jounce("linearize", "pendulum", "--out", "pendulum.mat", cwd=tmp_path).returncode == 2
