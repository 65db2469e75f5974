"""What the solvers cost, on a model-exchange FMU that does next to nothing. It is compiled from its sources."""

import re
from collections.abc import Iterator

from fmu_components.export.package import write_archive
from fmu_components.export.tools import fmi_headers
from orchestrator.benchmarks.measurement import REPEATS, Measurement, microseconds, timed_run, written

_MODEL = """
#include <string.h>
enum { X, V, FOOT, U = 6, LAG };
static double r[8] = {[X] = 1.0};

int fmi2GetDerivatives(void *c, double *rates, size_t n) {
    rates[X] = r[V], rates[V] = 100.0 * (r[FOOT] - r[X]), rates[FOOT] = (r[U] - r[FOOT]) / r[LAG];
    return 0;
}
void *fmi2Instantiate(void) { return r; }
int fmi2SetContinuousStates(void *c, const double *x, size_t n) { memcpy(r, x, n * sizeof *x); return 0; }
int fmi2GetContinuousStates(void *c, double *x, size_t n) { memcpy(x, r, n * sizeof *x); return 0; }
int fmi2GetNominalsOfContinuousStates(void *c, double *x, size_t n) { while (n--) x[n] = 1.0; return 0; }
int fmi2SetReal(void *c, const unsigned *at, size_t n, const double *v) { while (n--) r[at[n]] = v[n]; return 0; }
int fmi2GetReal(void *c, const unsigned *at, size_t n, double *v) { while (n--) v[n] = r[at[n]]; return 0; }
"""
_DESCRIPTION = """<fmiModelDescription fmiVersion="2.0" modelName="spring" guid="spring">
<ModelExchange modelIdentifier="spring"/><ModelVariables>
<ScalarVariable name="x" valueReference="0" causality="output" initial="exact"><Real start="1"/></ScalarVariable>
<ScalarVariable name="v" valueReference="1" initial="exact"><Real start="0"/></ScalarVariable>
<ScalarVariable name="foot" valueReference="2" initial="exact"><Real start="0"/></ScalarVariable>
<ScalarVariable name="der(x)" valueReference="3"><Real derivative="1"/></ScalarVariable>
<ScalarVariable name="der(v)" valueReference="4"><Real derivative="2"/></ScalarVariable>
<ScalarVariable name="der(foot)" valueReference="5"><Real derivative="3"/></ScalarVariable>
<ScalarVariable name="u" valueReference="6" causality="input"><Real start="0"/></ScalarVariable>
<ScalarVariable name="lag" valueReference="7" causality="parameter" variability="fixed"><Real start="1"/>
</ScalarVariable></ModelVariables><ModelStructure>
<Derivatives><Unknown index="4"/><Unknown index="5"/><Unknown index="6"/></Derivatives>
</ModelStructure></fmiModelDescription>"""
_CASES = {
    "fixed step": ("fixed_step", 0.1, "sin(3 * time)"),
    "not stiff": ("variable_step", 0.1, "sin(3 * time)"),
    "stiff, with a constant input": ("variable_step", 1e-6, "0.5"),
    "stiff, with an input that changes at every step": ("variable_step", 1e-6, "sin(3 * time)"),
}


def _members() -> dict[str, bytes]:
    functions = re.findall(r"fmi2FullName\((fmi2\w+)", (fmi_headers() / "fmi2Functions.h").read_text(encoding="utf-8"))
    idle = "".join(f"long {name}(void) {{ return 0; }}\n" for name in functions if f"{name}(" not in _MODEL)
    return {"modelDescription.xml": _DESCRIPTION.encode(), "sources/spring.c": (_MODEL + idle).encode()}


def model_exchange() -> Iterator[Measurement]:
    """A mass on a spring, whose foot follows the input with a lag of 0.1 s or 1 µs."""
    for name, (solver, lag, formula) in _CASES.items():
        slot = {"fmu": "spring.fmu", "solver": solver, "parameters": {"lag": lag}}
        with written({"duration": 10, "components": {"spring": slot}, "inputs": {"spring.u": formula}}) as path:
            write_archive(path.with_name("spring.fmu"), _members())
            times = [microseconds(timed_run(str(path)), "spring")[0] for _ in range(REPEATS)]
        yield Measurement(f"mean step, {name}", "µs", times)
