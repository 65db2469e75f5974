"""The energy error of the couplings with tires and dampers.

A supplier's new load, taken back along its tangents to the motion that the chassis really reached, is the load that
should have acted at the end of the last step. The difference from the one that did act, times the velocity, is power
that the coupling made up. For a spring that gives a bare force this is the familiar k h v².

The energy exchanged leaves out the work of the standing load and of rolling resistance. They take no part in a
vibration, and would hide its error.
"""

from fmu_components.core.kernel import kernel
from fmu_components.core.lanes import simd_range, where
from fmu_components.core.ports import LineLoad, WheelLoad
from fmu_components.core.vectors import cross, dot
from fmu_components.multibody.bodies import Body
from fmu_components.multibody.model import Mechanism, MechanismData
from fmu_components.multibody.rotors import Rotor, RotorData, wheel_force
from fmu_components.vehicle.duals import join_duals, load_on
from fmu_components.vehicle.variables import CouplingEnergy, DamperMount, VehicleVariables, Wheel


@kernel
def line_force(load: LineLoad, extension: float, rate: float) -> float:
    return load.force - load.stiffness * (extension - load.position) - load.damping * (rate - load.velocity)


@kernel
def _since_start(energy: CouplingEnergy, force: float) -> float:
    start_force = energy.start_force = where(energy.started > 0.0, energy.start_force, force)
    energy.started = 1.0
    return force - start_force


@kernel
def _update_wheel_error(wheel: Wheel, load: WheelLoad, data: RotorData, rotor: Rotor, carrier: Body, dt: float) -> None:
    w_W = wheel.hub.angular_velocity + rotor.spin * (carrier.R @ data.axis)
    v_W = wheel.hub.velocity + cross(w_W, rotor.load.arm)
    acted = wheel_force(data, rotor.load, carrier, rotor.spin)
    due = wheel_force(data, load, carrier, rotor.spin) - load.anticipated
    excess_moment = rotor.load.moment - load.moment + load.anticipated_moment
    in_plane = acted.x * v_W.x + acted.y * v_W.y + dot(rotor.load.moment, wheel.hub.angular_velocity)
    wheel.energy.error += dt * (dot(acted - due, v_W) + dot(excess_moment, w_W))
    vertical = _since_start(wheel.energy, acted.z) * v_W.z
    wheel.energy.exchanged += dt * (abs(vertical) + abs(in_plane))


@kernel
def update_wheel_errors(m: MechanismData, d: Mechanism, vehicle: VehicleVariables, dt: float) -> None:
    """To be called when the new inputs have arrived and the rotors still hold the old."""
    if len(vehicle.inner):
        join_duals(vehicle)
        for wheel, rotor, data in zip(vehicle.wheel, d.rotors, m.rotors):
            _update_wheel_error(wheel, load_on(vehicle, wheel), data, rotor, d.bodies[data.carrier], dt)
        return
    for index in simd_range(len(d.rotors)):
        single, carrier = vehicle.wheel[index], d.bodies[m.rotors[index].carrier]
        _update_wheel_error(single, single.load, m.rotors[index], d.rotors[index], carrier, dt)


@kernel
def update_damper_error(damper: DamperMount, old: LineLoad, dt: float) -> None:
    extension, rate = damper.stroke.extension, damper.stroke.rate
    acted = line_force(old, extension, rate)
    due = line_force(damper.load, extension, rate) - damper.load.anticipated
    damper.energy.error += dt * (acted - due) * rate
    damper.energy.exchanged += dt * abs(_since_start(damper.energy, acted) * rate)
