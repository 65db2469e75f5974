"""Steps four instances of a component in lanes, and each alone by its scalar kernel."""

import ctypes

import numpy as np

from fmu_components.core.cache import cached, digest
from fmu_components.core.layout import pack, variables
from fmu_components.export.native import component_kernels
from fmu_components.export.platforms import BASELINE, host
from fmu_components.export.tools import compile_c
from fmu_components.export.vectorizer import LANES, lanes_key, lanes_object

CALLERS = """
#include <stdint.h>
int32_t INITIALIZE(int64_t *, void **, void *, const void *), STEP(int64_t *, void **, void *, const void *, double);
void STEP_LANES(int64_t *, void *, const void *, double, int64_t);
int64_t initialize(void *state, const void *model) {
    int64_t status; void *exception;
    return INITIALIZE(&status, &exception, state, model) ? -1 : status;
}
int64_t step(void *state, const void *model, double dt) {
    int64_t status; void *exception;
    return STEP(&status, &exception, state, model, dt) ? -1 : status;
}
void step_lanes(int64_t *status, void *state, const void *model, double dt, int64_t active) {
    STEP_LANES(status, state, model, dt, active);
}
"""


def library_of(component, cpu, callers=CALLERS):
    kernels, target = component_kernels(component), host().targets[0]
    suffix = "" if cpu == BASELINE else "_tuned"

    def link(path):
        path.with_suffix(".c").write_text(callers)
        macros = [f"-D{name.upper()}={kernels.prefix}_{name}{suffix}" for name in ("initialize", "step", "step_lanes")]
        files = path.with_suffix(".c"), kernels.object_file(target, cpu), lanes_object(kernels, target, cpu)
        compile_c(["-shared", *macros, *map(str, files)], target, path)

    return ctypes.CDLL(str(cached(f"tests/{digest(lanes_key(kernels), cpu, callers)}{host().suffix}", link)))


def address(array):
    return ctypes.c_void_p(array.ctypes.data)


class SideBySide:
    """`alone` has a row for each instance, and `together` a column."""

    def __init__(self, component, data, cpu):
        self.library, self.model, start = library_of(type(component), cpu), pack(data), pack(component)
        self.library.step.restype = self.library.initialize.restype = ctypes.c_int64
        self.slots = {variable.name: variable.slot for variable in variables(component, start)}
        self.alone = np.tile(start, (LANES, 1))
        self.together = self.alone.T.copy()

    def __getitem__(self, name):
        return self.together[self.slots[name]].copy()

    def __setitem__(self, name, values):
        self.alone[:, self.slots[name]] = self.together[self.slots[name]] = values

    def initialize(self):
        assert not any(self.library.initialize(address(state), address(self.model)) for state in self.alone)
        self.together[:] = self.alone.T

    def step(self, dt, active=15):
        """Returns the statuses, once it has checked that both ways give the same ones, and the same bits."""
        statuses, model, dt = np.full(LANES, 99), address(self.model), ctypes.c_double(dt)
        self.library.step_lanes(address(statuses), address(self.together), model, dt, ctypes.c_int64(active))
        expected = [
            self.library.step(address(state), model, dt) if active >> lane & 1 else 0
            for lane, state in enumerate(self.alone)
        ]
        assert statuses.tolist() == expected
        assert np.argwhere(self.together.view(np.int64) != self.alone.T.view(np.int64)).tolist() == []
        return expected
