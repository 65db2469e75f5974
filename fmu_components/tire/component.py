"""The tire FMU without belt mass: Magic Formula or table forces, steady or with relaxation.

A step receives the hub's motion at its start. It first redoes the previous step's relaxation, whose end is now known,
then predicts the load at its own end for unchanged velocities, with the tangents that correct for the rest.
"""

from fmu_components.core.component import OK, Component
from fmu_components.core.kernel import kernel
from fmu_components.core.vectors import Vec3, combine, dot
from fmu_components.tire.coefficients import Coefficients
from fmu_components.tire.contact import (
    AT_WALL,
    FAILURES,
    closing_speed,
    pitching_slip,
    rim_ahead,
    sense_road,
    slip_velocities,
    update_contact,
)
from fmu_components.tire.loose import build_wedge
from fmu_components.tire.parking import twist_patch
from fmu_components.tire.relaxation import weights
from fmu_components.tire.rolling import resist_rolling
from fmu_components.tire.slips import damped, evaluate, held_share, publish, roll_steadily
from fmu_components.tire.variables import Relaxation, TireData, TireVariables


class Tire(TireVariables, Component):
    """Magic Formula or table tire, steady or transient; the road is part of its data."""

    identifier = "tire"
    failures = FAILURES

    @kernel
    def initialize(self, m: TireData) -> int:
        roll_steadily(self, m)
        return OK

    @kernel
    def step(self, m: TireData, dt: float) -> int:
        _catch_up(self, m.coefficients)
        twist_patch(self, dt)
        build_wedge(self, m.coefficients, dt)
        spin = self.hub.spin + dot(self.hub.angular_velocity, self.contact.axle)
        rolling_speed = spin * self.contact.effective_radius
        resist_rolling(self, m, rolling_speed, rolling_speed, dt)
        predict_load(self, m, dt)
        self.last_step = dt
        return AT_WALL if self.is_at_wall else OK

    @kernel
    def derive(self, m: TireData) -> int:
        along_x = along_y = 0.0
        for _ in range(3):  # the vertical force depends a little on the other two
            along_x, along_y = predict_load(self, m, 0.0)
        for state, velocity in (self.longitudinal, along_x), (self.lateral, along_y):
            state.slip_rate = (velocity - abs(self.speed) * state.slip) / state.length
        return OK


@kernel
def predict_load(d: Tire, m: TireData, dt: float) -> tuple[float, float]:
    """Returns the slip velocities."""
    c, rim = m.coefficients, rim_ahead(d.hub, dt)
    earlier_pitching = pitching_slip(d)
    sense_road(d, m, rim, dt)
    elastic, stiffness = update_contact(d, c, rim, d.plane)
    d.longitudinal.velocity += pitching_slip(d) - earlier_pitching  # a mean over this step, so it holds at both ends
    vertical_damping = c.VERTICAL_DAMPING if elastic > 0.0 else 0.0
    Fz = max(elastic + vertical_damping * closing_speed(d, rim.velocity), 0.0)

    along_x, along_y = slip_velocities(d, rim.velocity, rim.turning)
    kappa, kappa_gain = _predicted(d.longitudinal, along_x, abs(d.speed), dt)
    lateral, lateral_gain = _predicted(d.lateral, along_y, abs(d.speed), dt)
    held = held_share(d, c, kappa, lateral)
    relaxed_x, relaxed_y = held * kappa - d.longitudinal.slip, held * lateral - d.lateral.slip
    kappa, kept_x, lead_x = damped(d, m, d.longitudinal, held * kappa, along_x - pitching_slip(d), c.PKX1)
    lateral, kept_y, lead_y = damped(d, m, d.lateral, held * lateral, along_y, c.PKY1)
    result = evaluate(d, m, Fz, kappa, lateral)

    damping_x = max(result.x.slope, 0.0) * (kept_x * kappa_gain + lead_x)
    damping_y = max(-result.y.slope, 0.0) * (kept_y * lateral_gain + lead_y)
    publish(d, rim, stiffness if Fz > 0.0 else 0.0, Vec3(damping_x, damping_y, vertical_damping))
    d.load.anticipated = combine(Vec3(result.x.slope * relaxed_x, result.y.slope * relaxed_y, 0.0), d.contact.axes)
    return along_x, along_y


@kernel
def _redo(state: Relaxation, velocity: float, speed: float, dt: float) -> None:
    decay, early, late = weights(0.5 * (state.length + state.earlier_length), speed, dt)
    state.slip = decay * state.slip + early * state.velocity + late * velocity
    state.velocity, state.earlier_length = velocity, state.length


@kernel
def _catch_up(d: Tire, c: Coefficients) -> None:
    """Bring the slips to the start of this step, with the velocities the hub really reached."""
    along_x, along_y = slip_velocities(d, d.hub.velocity, d.hub.angular_velocity + d.hub.spin * d.contact.axle)
    _redo(d.longitudinal, along_x, abs(d.speed), d.last_step)
    _redo(d.lateral, along_y, abs(d.speed), d.last_step)
    held = held_share(d, c, d.longitudinal.slip, d.lateral.slip)
    d.longitudinal.slip *= held
    d.lateral.slip *= held


@kernel
def _predicted(state: Relaxation, velocity: float, speed: float, dt: float) -> tuple[float, float]:
    """The slip at the end of the step, and its change per slip velocity there."""
    decay, early, late = weights(state.length, speed, dt)
    return decay * state.slip + early * state.velocity + late * velocity, late
