"""The two-track chassis FMU, with the multibody chassis's ports for tires, dampers, brakes, drive and steering."""

from typing import ClassVar

from fmu_components.core.component import OK, Component
from fmu_components.core.kernel import kernel
from fmu_components.core.lanes import simd_range
from fmu_components.core.vectors import ZERO, dot
from fmu_components.multibody.blocks import ZERO6, dot6
from fmu_components.multibody.bodies import (
    Scheme,
    Weights,
    correct_body,
    generalized_alpha,
    predict_body,
    step_weights,
)
from fmu_components.multibody.engine import LARGEST_CORRECTION, largest_change
from fmu_components.multibody.rotors import correct_rotor, predict_rotor, spin_change
from fmu_components.two_track.dynamics import assemble, solve
from fmu_components.two_track.equilibrium import find_equilibrium
from fmu_components.two_track.exchange import apply_inputs, read_steering, report, show_derivatives, take_coordinates
from fmu_components.two_track.kinematics import deflecting_load, place_carriers, spread
from fmu_components.two_track.variables import (
    BODY,
    DIVERGED,
    FIRST_CARRIER,
    NO_EQUILIBRIUM,
    TwoTrackData,
    TwoTrackVariables,
)
from fmu_components.two_track.wheel_modes import move_modes
from fmu_components.vehicle.energy_error import update_damper_error, update_wheel_errors
from fmu_components.vehicle.steering import derive_hand_wheel, turn_hand_wheel
from fmu_components.vehicle.wheels import take_wheel_states


class TwoTrack(TwoTrackVariables, Component):
    """Two-track chassis: a rigid body on wheels that follow tables of kinematics and compliance."""

    identifier = "two_track"
    max_step = 0.0025
    failures: ClassVar[dict[int, str]] = {
        DIVERGED: "the motion diverged; try a shorter step, and check the loads and the ends of the tables",
        NO_EQUILIBRIUM: "there is no static equilibrium; check that the springs carry the body and hold it in roll",
    }

    @kernel
    def initialize(self, m: TwoTrackData) -> int:
        for index, payload in enumerate(self.payload):
            self.mechanism.bodies[FIRST_CARRIER + len(self.wheel) + index].mass = payload.mass
        turn_hand_wheel(m.steering, self.steering, self.steering_angle, 0.0, 0.0, 0.0)
        self.steering.rack = self.steering.grip = self.steering.torque = 0.0
        self.speed = abs(self.initial_speed)
        apply_inputs(m, self)
        status = find_equilibrium(m, self)
        report(m, self)
        return status

    @kernel
    def step(self, m: TwoTrackData, dt: float) -> int:
        scheme, speed = generalized_alpha(m.mechanism.spectral_radius, dt), self.speed
        if self.time > 0.0:
            _update_energy_errors(m, self, dt)
        self.time += dt
        turn_hand_wheel(m.steering, self.steering, self.steering_angle, self.steering_torque, self.time, dt)
        apply_inputs(m, self)
        _predict(m, self, scheme)
        place_carriers(m, self)
        move_modes(m, self, dt)
        assemble(m, self, step_weights(scheme))
        solve(self)
        _correct(m, self, scheme)
        report(m, self)
        self.distance += 0.5 * dt * (speed + self.speed)
        correction = step_weights(scheme).stiffness * largest_change(self.mechanism.system)[0]
        for corner in self.corner:
            if abs(corner.travel) > 2.0 * m.rolling_radius:  # far past the ends of any tables
                return DIVERGED
        return OK if correction < LARGEST_CORRECTION else DIVERGED

    @kernel
    def derive(self, m: TwoTrackData) -> int:
        take_coordinates(self)
        turn_hand_wheel(m.steering, self.steering, self.steering_angle, 0.0, max(self.time, 1e-12), 0.0)
        read_steering(m, self)
        derive_hand_wheel(m.steering, self.steering, self.steering_torque)
        apply_inputs(m, self)
        take_wheel_states(self.wheel, self.mechanism.rotors)
        place_unaccelerated(m, self)
        move_modes(m, self, 0.0)
        assemble(m, self, Weights(1.0, 0.0, 0.0))
        solve(self)
        for index, rotor in enumerate(self.mechanism.rotors):
            change = self.mechanism.system.rhs[FIRST_CARRIER + index]
            self.wheel[index].spin_acceleration = spin_change(rotor, change)
            if rotor.stuck:
                rotor.brake = dot6(rotor.coupling, change) - rotor.residual
        take_accelerations(m, self)
        report(m, self)
        return OK


@kernel
def place_unaccelerated(m: TwoTrackData, d: TwoTrack) -> None:
    """So that the solution is the accelerations themselves."""
    d.mechanism.bodies[BODY].acceleration = ZERO6
    for axle in d.axle:
        axle.acceleration = ZERO
    place_carriers(m, d)


@kernel
def take_accelerations(m: TwoTrackData, d: TwoTrack) -> None:
    """From that solution, with the rates of all states but the wheels' spins."""
    solution = d.mechanism.system.rhs
    d.mechanism.bodies[BODY].acceleration = solution[BODY]
    for axle in d.axle:
        axle.acceleration = axle.change
    for index in simd_range(len(d.corner)):
        corner, row = d.corner[index], m.mechanism.rotors[index].carrier
        d.mechanism.bodies[row].acceleration += solution[row]
        force, moment = deflecting_load(m, d, index)
        corner.force_rate = 1.0 / m.compliance_lag * (force - corner.force)
        corner.moment_rate = 1.0 / m.compliance_lag * (moment - corner.moment)
    show_derivatives(d)


@kernel
def _update_energy_errors(m: TwoTrackData, d: TwoTrack, dt: float) -> None:
    update_wheel_errors(m.mechanism, d.mechanism, d, dt)
    for data, corner in zip(m.corners, d.corner):
        if data.damper >= 0:
            update_damper_error(d.damper[data.damper], corner.damper, dt)


@kernel
def _predict(m: TwoTrackData, d: TwoTrack, scheme: Scheme) -> None:
    h = scheme.dt
    predict_body(d.mechanism.bodies[BODY], scheme)
    for axle in d.axle:
        old = axle.filtered
        axle.filtered = 1.0 / (1.0 - scheme.alpha_m) * (axle.acceleration - scheme.alpha_m * old)
        axle.position += h * axle.velocity + h * h * ((0.5 - scheme.beta) * old + scheme.beta * axle.filtered)
        axle.velocity += h * ((1.0 - scheme.gamma) * old + scheme.gamma * axle.filtered)
    for data, rotor in zip(m.mechanism.rotors, d.mechanism.rotors):
        predict_rotor(data, rotor, scheme)


@kernel
def _correct(m: TwoTrackData, d: TwoTrack, scheme: Scheme) -> None:
    """The correction is small, so the wheels follow it along their tangents, without a second look-up."""
    weights, bodies, solution = step_weights(scheme), d.mechanism.bodies, d.mechanism.system.rhs
    correct_body(bodies[BODY], scheme, solution[BODY])
    for axle in d.axle:
        axle.acceleration += axle.change
        axle.filtered += scheme.gain * axle.change
        axle.velocity += weights.damping * axle.change
        axle.position += weights.stiffness * axle.change
    for index, (corner, rotor) in enumerate(zip(d.corner, d.mechanism.rotors)):
        shift = weights.stiffness * d.axle[index >> 1].change
        corner.pose += spread(shift, corner.slopes)
        corner.extension += dot(shift, corner.stroke_slopes)
        correct_rotor(rotor, scheme, solution[FIRST_CARRIER + index])
    share = scheme.dt / (m.compliance_lag + scheme.dt)
    for place in simd_range(len(d.corner)):
        row, lagged = m.mechanism.rotors[place].carrier, d.corner[place]
        correct_body(bodies[row], scheme, solution[row])
        force, moment = deflecting_load(m, d, place)
        lagged.force += share * (force - lagged.force)
        lagged.moment += share * (moment - lagged.moment)
