"""The energy error of each force coupling.

A supplier's new load, taken back along its tangents to the motion that the chassis really reached, is the load that
should have acted at the end of the last step. The difference from the one that did act, times the velocity, is power
that the coupling made up. For a spring that gives a bare force this is the familiar k h v².
"""

from fmu_components.chassis.exchange import support_of
from fmu_components.chassis.variables import ChassisData, ChassisVariables
from fmu_components.core.kernel import kernel
from fmu_components.core.ports import LineLoad, Stroke
from fmu_components.core.vectors import cross, dot
from fmu_components.multibody.rotors import wheel_force


@kernel
def _line_force(load: LineLoad, stroke: Stroke) -> float:
    elastic = load.stiffness * (stroke.extension - load.position)
    return load.force - elastic - load.damping * (stroke.rate - load.velocity)


@kernel
def _meter_wheels(m: ChassisData, d: ChassisVariables, dt: float) -> None:
    for wheel, rotor, data in zip(d.wheel, d.mechanism.rotors, m.mechanism.rotors):
        carrier = d.mechanism.bodies[data.carrier]
        w_W = wheel.hub.angular_velocity + rotor.spin * (carrier.R @ data.axis)
        v_W = wheel.hub.velocity + cross(w_W, rotor.load.arm)
        acted = wheel_force(data, rotor.load, carrier, rotor.spin)
        due = wheel_force(data, wheel.load, carrier, rotor.spin) - wheel.load.anticipated
        excess_moment = rotor.load.moment - wheel.load.moment + wheel.load.anticipated_moment
        wheel.energy.error += dt * (dot(acted - due, v_W) + dot(excess_moment, w_W))
        vertical = acted.z * v_W.z
        wheel.energy.exchanged += dt * (abs(vertical) + abs(dot(acted, v_W) - vertical + dot(rotor.load.moment, w_W)))


@kernel
def _meter_dampers(m: ChassisData, d: ChassisVariables, dt: float) -> None:
    for damper, line in zip(d.damper, m.dampers):
        acted = _line_force(d.mechanism.lines[line].external, damper.stroke)
        due = _line_force(damper.load, damper.stroke) - damper.load.anticipated
        damper.energy.error += dt * (acted - due) * damper.stroke.rate
        damper.energy.exchanged += dt * abs(acted * damper.stroke.rate)


@kernel
def _meter_body(m: ChassisData, d: ChassisVariables) -> None:
    """Both sides see one force, but the chassis predicts each deflection without the other points' share in it."""
    error = exchanged = 0.0
    for attachment, data in zip(d.attachment, m.attachments):
        support = support_of(data, d.mechanism)
        force = 0.5 * (support.force + attachment.earlier_force) - attachment.start_force
        received = dot(force, attachment.motion.deflection - attachment.reported_deflection)
        error += received - dot(force, support.deflection - attachment.earlier_deflection)
        exchanged += abs(received)
        attachment.earlier_force, attachment.reported_deflection = support.force, attachment.motion.deflection
    d.flexing.energy.error += error
    d.flexing.energy.exchanged += exchanged


@kernel
def meter_couplings(m: ChassisData, d: ChassisVariables, dt: float) -> None:
    """To be called when the new inputs have arrived and the mechanism still holds the old."""
    if d.time > 0.0:
        _meter_wheels(m, d, dt)
        _meter_dampers(m, d, dt)
        _meter_body(m, d)
