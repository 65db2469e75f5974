"""The ABS FMU. It keeps its own clock, so it samples at the same instants whatever the communication step."""

from fmu_components.abs_controller.cycle import PASSIVE, Channel, Shaking, Thresholds, Timing, run_cycle
from fmu_components.abs_controller.reference import Reference, start_reference, update_reference
from fmu_components.core.component import OK, Component
from fmu_components.core.declaration import Parameter, Struct
from fmu_components.core.kernel import kernel


class AbsController(Component):
    """Threshold ABS that sees only wheel-speed sensors and controls each wheel singly."""

    identifier = "abs_controller"
    max_step = 0.001

    sample_time: float = Parameter(0.005, "s", "Controller period", minimum=0.001, maximum=0.1, tunable=False)
    rolling_radius: float = Parameter(0.3, "m", "Nominal radius that turns wheel speed into road speed", above=0.0)
    filter_time: float = Parameter(0.006, "s", "Time constant of the wheel acceleration filter", minimum=0.0)
    slip_filter_time: float = Parameter(0.004, "s", "Time constant of the slip filter", minimum=0.0)
    cutoff_speed: float = Parameter(2.2, "m/s", "Reference speed below which braking is plain", minimum=0.0)
    threshold: Thresholds
    timing: Timing
    shaking: Shaking
    reference: Reference
    wheel: list[Channel]
    until_sample: float

    @kernel
    def initialize(self, m: Struct) -> int:
        fastest = 0.0
        for wheel in self.wheel:
            wheel.speed = self.rolling_radius * wheel.sensed_speed
            fastest = max(fastest, wheel.speed)
        start_reference(self.reference, fastest)
        return OK

    @kernel
    def step(self, m: Struct, dt: float) -> int:
        if self.until_sample < 0.5 * dt:
            self.until_sample += self.sample_time
            _sample(self, self.sample_time)
        self.until_sample -= dt
        return OK


@kernel
def _sample(d: AbsController, dt: float) -> None:
    fastest, its_acceleration, controlling = 0.0, 0.0, False
    for wheel in d.wheel:
        speed = d.rolling_radius * wheel.sensed_speed
        wheel.acceleration += dt / (dt + d.filter_time) * ((speed - wheel.speed) / dt - wheel.acceleration)
        wheel.speed = speed
        controlling = controlling or wheel.phase != PASSIVE
        trusted = speed - d.shaking.distrust * wheel.tolerance
        if trusted > fastest:
            fastest, its_acceleration = trusted, wheel.acceleration
    update_reference(d.reference, fastest, its_acceleration, controlling, dt)
    reference = d.reference.speed
    for wheel in d.wheel:
        wheel.deficit += dt / (dt + d.slip_filter_time) * (reference - wheel.speed - wheel.deficit)
        wheel.estimated_slip = wheel.deficit / max(reference, 0.1)
        run_cycle(wheel, d.threshold, d.timing, d.shaking, reference, reference > d.cutoff_speed, dt)
