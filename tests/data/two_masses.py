"""Two masses on springs, which pythonfmu3 makes into an FMU of FMI 3.0 for co-simulation and model exchange."""

import numpy as np
from pythonfmu3 import (
    Boolean,
    Dimension,
    Float64,
    Fmi3Causality,
    Fmi3Initial,
    Fmi3Slave,
    Fmi3StepResult,
    Fmi3Variability,
    Int32,
    ModelExchange,
    String,
    UInt64,
)

INPUT, OUTPUT = {"causality": Fmi3Causality.input}, {"causality": Fmi3Causality.output}
PARAMETER = {"causality": Fmi3Causality.parameter, "variability": Fmi3Variability.fixed}
DISCRETE = {"variability": Fmi3Variability.discrete}


class TwoMasses(Fmi3Slave, ModelExchange):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)
        self.time, self.steps, self.is_ahead, self.last_step, self.label, self.letters = 0.0, 0, False, 10**6, "a", 1
        self.stiffness, self.force = np.array([[200.0, -100.0], [-100.0, 100.0]]), np.zeros(2)
        self.register_variable(Float64("time", causality=Fmi3Causality.independent))
        self.add_array("stiffness", **PARAMETER)
        self.add_array("force", **INPUT)
        self.x1, self.x2, self.v1, self.v2 = 0.1, 0.0, 0.0, 0.0
        continuous = {"variability": Fmi3Variability.continuous}
        for name in "x1", "x2", "v1", "v2":
            self.register_variable(Float64(name, initial=Fmi3Initial.exact, **continuous, **OUTPUT))
        for index in range(4):
            rate = Float64(f"rate{index}", derivative=3 + index, getter=lambda i=index: self.rates()[i], **continuous)
            self.register_variable(rate)
        spring = Float64("spring", dimensions=[Dimension(start="2")], getter=lambda: list(self.springs()), **OUTPUT)
        self.register_variable(spring)
        self.register_variable(UInt64("steps", **OUTPUT, **DISCRETE))
        self.register_variable(Boolean("is_ahead", getter=lambda: self.x2 > self.x1, **OUTPUT, **DISCRETE))
        self.register_variable(Int32("last_step", **PARAMETER))
        self.register_variable(String("label", **PARAMETER))
        self.register_variable(Int32("letters", getter=lambda: len(self.label), **OUTPUT, **DISCRETE))

    def add_array(self, name, **options):
        shape = getattr(self, name).shape
        dimensions = [Dimension(start=str(size)) for size in shape]
        self.register_variable(
            Float64(name, dimensions=dimensions, setter=lambda v: setattr(self, name, np.reshape(v, shape)), **options)
        )

    def springs(self):
        return -self.stiffness @ [self.x1, self.x2]

    def rates(self):
        return [self.v1, self.v2, *map(float, self.springs() + self.force)]

    def get_continuous_state_derivatives(self):
        return self.rates()

    def do_step(self, current_time, step_size):
        if self.label == "broken":
            raise ValueError("the spring has snapped")
        self.v1, self.v2 = np.array([self.v1, self.v2]) + step_size * np.array(self.rates()[2:])
        self.x1, self.x2 = self.x1 + step_size * self.v1, self.x2 + step_size * self.v2
        self.steps += 1
        return Fmi3StepResult(terminateSimulation=self.steps >= self.last_step)
