"""Stiff and switching model-exchange FMUs, from tests/data/equations.c, against closed forms and SciPy's Radau."""

import re
import zipfile

import numpy as np
import pytest
from rigs import DATA
from scipy.integrate import solve_ivp
from scipy.linalg import expm
from strangers import built, scenario_file, stranger

import orchestrator
from fmu_components.export.platforms import host
from fmu_components.export.tools import fmi_headers
from orchestrator import InputError, Simulation
from orchestrator.master import cvode

# states, event indicators
SIZES = {"lags": (3, 0), "spring": (3, 0), "robertson": (3, 0), "van_der_pol": (2, 0), "ball": (2, 1), "switch": (1, 1)}
SIZES |= {"ripple": (1, 0), "square": (1, 0), "root": (1, 0), "wrap": (2, 0), "alarm": (0, 1)}
VARIABLES = [
    *((f"x{index}", 'causality="output" initial="exact"', 'start="0"') for index in range(3)),
    *((f"der(x{index})", "", f'derivative="{index + 1}"') for index in range(3)),
    ("u", 'causality="input"', 'start="0"'),
    *((name, 'causality="parameter" variability="fixed"', 'start="0"') for name in "ab"),
    *((name, 'causality="output"', "") for name in ("events", "event_time", "calls")),
    ("scale", 'causality="parameter" variability="fixed"', 'start="1"'),
]
FALL = np.sqrt(2 / 9.81)
"""Seconds, from 1 m."""


def scenario(folder, model, parameters, duration=0.1, slot="", more="", experiment=""):
    states, indicators = SIZES[model]
    variables = "".join(
        f'<ScalarVariable name="{name}" valueReference="{index}" {kind}><Real {real}/></ScalarVariable>'
        for index, (name, kind, real) in enumerate(VARIABLES)
    )
    derivatives = "".join(f'<Unknown index="{4 + index}"/>' for index in range(states))
    xml = f"""<fmiModelDescription fmiVersion="2.0" modelName="m" guid="{model}" numberOfEventIndicators="{indicators}">
        <ModelExchange modelIdentifier="m" canGetAndSetFMUstate="true" canSerializeFMUstate="true"/>
        <DefaultExperiment {experiment}/><ModelVariables>{variables}</ModelVariables>
        <ModelStructure><Derivatives>{derivatives}</Derivatives></ModelStructure></fmiModelDescription>"""
    with zipfile.ZipFile(folder / "m.fmu", "w") as archive:
        archive.writestr("modelDescription.xml", xml)
        archive.write(built("equations.c", host(), "-shared"), f"binaries/{host().folder}/m{host().suffix}")
    component = f"m: {{fmu: m.fmu, parameters: {{{parameters}}}, {slot}}}"
    return scenario_file(folder, f"duration: {duration}\nmatch_names: false\ncomponents:\n  {component}\n{more}")


def as_fmi3_sources(path, model):
    """Replaces the FMU by one of FMI 3.0 that has no binary."""
    states, indicators = SIZES[model]
    variables = '<Float64 name="time" valueReference="99" causality="independent"/>' + "".join(
        f'<Float64 name="{name}" valueReference="{index}" {kind} {real}/>'
        for index, (name, kind, real) in enumerate(VARIABLES)
    )
    variables = re.sub(r'derivative="(\d)"', lambda found: f'derivative="{int(found[1]) - 1}"', variables)
    structure = "".join(f'<ContinuousStateDerivative valueReference="{3 + index}"/>' for index in range(states))
    structure += indicators * '<EventIndicator valueReference="0"/>'
    xml = f"""<fmiModelDescription fmiVersion="3.0" modelName="m" instantiationToken="{model}">
        <ModelExchange modelIdentifier="m"/><ModelVariables>{variables}</ModelVariables>
        <ModelStructure>{structure}</ModelStructure></fmiModelDescription>"""
    build = """<fmiBuildDescription fmiVersion="3.0"><BuildConfiguration modelIdentifier="m">
        <SourceFileSet language="C99"><SourceFile name="equations3.c"/><SourceFile name="rest.c"/></SourceFileSet>
        </BuildConfiguration></fmiBuildDescription>"""
    functions = re.findall(r"fmi3FullName\((fmi3\w+)", (fmi_headers() / "fmi3Functions.h").read_text())
    defined = re.findall(r"fmi3\w+", (DATA / "equations3.c").read_text())
    rest = [f"int {name}(void) {{ return 0; }}" for name in functions if name not in defined]
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("modelDescription.xml", xml)
        archive.writestr("sources/buildDescription.xml", build)
        archive.writestr("sources/rest.c", "\n".join(rest))
        for name in "equations.c", "equations3.c":
            archive.write(DATA / name, f"sources/{name}")


def run(*arguments, **options):
    """In this process, where `solver` can take CVode away."""
    with Simulation(scenario(*arguments, **options)) as simulation:
        simulation.step(10**9)
        return simulation.result()


@pytest.fixture(params=["CVode", "no CVode"])
def solver(request, monkeypatch):
    if request.param == "no CVode":
        monkeypatch.setattr(cvode, "sundials_addresses", tuple)


def states(result, count=3):
    return np.array([result[f"m.x{index}"] for index in range(count)])


def held_response(matrix, start, inputs, step=1e-3):
    """The exact states of x' = matrix [x, u], with u held over each step."""
    transition, rows = expm(step * np.vstack([matrix, np.zeros(4)]))[:3], [np.array(start)]
    for held in inputs:
        rows.append(transition @ [*rows[-1], held])
    return np.transpose(rows)


def lags(fast, slow):
    return [[-1 / fast, 0, 0, 1 / fast], [1 / slow, -1 / slow, 0, 0], [0, 1, 0, 0]]


def error_by_peak(found, exact):
    return (np.abs(found - exact).max(axis=1) / np.abs(exact).max(axis=1)).max()


@pytest.mark.parametrize("seed", range(20))
def test_lags_of_any_speed_and_size_follow_an_input_that_jumps_at_every_step(tmp_path, seed):
    """The FMU fails at a negative pressure, which the stages of an unstable step would reach. It rests at first."""
    random = np.random.default_rng(seed)
    fast, slow, scale = 10.0 ** (-9 + seed / 2), 10.0 ** random.uniform(-4, 0), 10.0 ** random.uniform(-9, 7)
    inputs = scale * random.uniform(size=200) * (random.uniform(size=200) < 0.7) * (np.arange(200) > 20)
    path = scenario(tmp_path, "lags", f"a: {fast:.17e}, b: {slow:.17e}, scale: {scale:e}", 0.2)
    with Simulation(path, expose=["m.u"]) as simulation:
        for held in inputs:
            simulation["m.u"] = held
            simulation.step()
        exact = held_response(lags(fast, slow), [0, 0, 0], inputs)
        assert error_by_peak(states(simulation.result()), exact) < 1e-5


def spring_error(folder, lag, **options):
    result = run(folder, "spring", f"x0: 1, a: {lag}, b: 100", 10, more="inputs: {m.u: sin(3 * time)}", **options)
    matrix = [[0, 1, 0, 0], [-100, 0, 100, 0], [0, 0, -1 / lag, 1 / lag]]
    exact = held_response(matrix, [1, 0, 0], np.sin(3 * result["time"][:-1]))
    return error_by_peak(states(result), exact), result["m.calls"][-1] / 10_000


def test_ten_thousand_restarts_keep_a_free_oscillation(tmp_path):
    assert spring_error(tmp_path, 1e-6)[0] < 1e-4


def test_a_model_that_is_not_stiff_takes_seven_evaluations_a_step(tmp_path):
    error, calls = spring_error(tmp_path, 0.1)
    assert error < 1e-7
    assert calls == pytest.approx(7, rel=0.02)


def test_the_tolerance_is_the_scenarios_or_else_the_tighter_of_the_fmus_and_the_default(tmp_path):
    def error(**options):
        result = run(tmp_path, "lags", "x0: 1, a: 1e-6, b: 1e-3", **options)
        return np.abs(states(result) - held_response(lags(1e-6, 1e-3), [1, 0, 0], np.zeros(100))).max()

    default, tight = error(), error(slot="tolerance: 1e-9")
    assert tight < default / 30
    assert error(experiment='tolerance="1e-9"') == tight
    assert error(experiment='tolerance="1e-3"') == default
    assert error(experiment='tolerance="1e-9"', slot="tolerance: 1e-3") > 30 * default


@pytest.mark.usefixtures("solver")
@pytest.mark.parametrize("frequency", [300, 2000, 2000 * np.pi, 8000 * np.pi])
def test_a_source_that_is_quicker_than_the_step_is_resolved(tmp_path, frequency):
    """The last two have one and four periods in a step."""
    result = run(tmp_path, "ripple", f"a: {frequency}")
    assert result["m.x0"] == pytest.approx(
        result["time"] + 0.1 * np.sin(frequency * result["time"]) / frequency, abs=1e-6
    )


def radau(rates, start, times):
    return solve_ivp(rates, times[[0, -1]], start, "Radau", times, rtol=1e-9, atol=1e-13).y


@pytest.mark.usefixtures("solver")
def test_robertsons_reaction(tmp_path):
    def rates(_, y):
        first, third = -0.04 * y[0] + 1e4 * y[1] * y[2], 3e7 * y[1] ** 2
        return first, -first - third, third

    result = run(tmp_path, "robertson", "x0: 1", 40)
    assert error_by_peak(states(result), radau(rates, [1, 0, 0], result["time"])) < 1e-3
    assert states(result)[::2, -1] == pytest.approx([0.7158271, 0.2841637], rel=1e-5)


def test_van_der_pols_oscillator_at_mu_1000_has_its_period(tmp_path):
    """Oracle: Dorodnitsyn's series, T = (3 - 2 ln 2) mu + 7.0143 mu^(-1/3) - 2/3 ln(mu) / mu."""
    result = run(tmp_path, "van_der_pol", "x0: 2, a: 1000", 2500, more="step: 20 ms")
    jumps = result["time"][1:][np.diff(result["m.x0"] > 0)]
    assert jumps[2] - jumps[0] == pytest.approx((3 - 2 * np.log(2)) * 1000 + 0.70143 - 0.0046, abs=0.03)


@pytest.mark.usefixtures("solver")
@pytest.mark.parametrize("step", ["1 ms", "500 ms"])
def test_a_balls_bounces_are_located_until_it_rests(tmp_path, step):
    """The flights form a geometric series. The last ones take a quarter of a millisecond."""
    result = run(tmp_path, "ball", "x0: 1, a: 0.7, b: 0.001", 3, more=f"step: {step}")
    count = int(np.ceil(np.log(0.001 / (9.81 * FALL)) / np.log(0.7)))
    bounces = FALL * (1 + 2 * np.cumsum([0, *0.7 ** np.arange(1, count)]))
    assert np.array_equal(result["m.events"], np.searchsorted(bounces, result["time"]))
    assert result["m.event_time"] == pytest.approx(np.r_[0, bounces][result["m.events"].astype(int)], abs=2e-6)
    assert result["m.x0"].min() >= 0


@pytest.mark.parametrize(
    ("model", "parameters"),
    [("lags", "x0: 1e-6, a: 1e-6, b: 0.01, scale: 1e-6"), ("ball", "x0: 0.01, a: 0.5, b: 0.01"), ("wrap", "a: 1e-6")],
)
def test_fmi_3_sources_give_the_bits_of_the_fmi_2_binary(tmp_path, model, parameters):
    expected = run(tmp_path, model, parameters)
    as_fmi3_sources(tmp_path / "m.fmu", model)
    with Simulation(tmp_path / "mine.yaml") as simulation:
        simulation.step(100)
        assert np.array_equal(states(simulation.result()), states(expected))


def test_an_event_is_located_in_an_fmu_without_states(tmp_path):
    result = run(tmp_path, "alarm", "a: 0.01234")
    assert result["m.event_time"][12:14] == pytest.approx([0, 0.01234], abs=1e-12)


def test_step_events_are_met_within_a_step(tmp_path):
    """The angle gains 100 turns a second, and the FMU asks for an event to take each off."""
    result = run(tmp_path, "wrap", "a: 1e-6", 1)
    assert result["m.x1"].max() <= 1
    assert (result["m.events"] + result["m.x1"])[1:] == pytest.approx(100 * (result["time"][1:] - 1e-6), abs=1e-6)


@pytest.mark.usefixtures("solver")
@pytest.mark.parametrize("discards", [0, 1])
def test_a_trial_state_that_is_discarded_or_has_no_derivative_shortens_the_step(tmp_path, discards):
    result = run(tmp_path, "root", f"x0: 1, a: 1e-4, b: {discards}", 0.01)
    assert result["m.x0"][-1] == pytest.approx(1e-8, abs=1e-8)
    assert result["m.x0"][1] == pytest.approx(0.25, abs=1e-3)


@pytest.mark.parametrize(
    ("model", "parameters", "cause"),
    [
        ("switch", "x0: 0.0105", "at t = 0.01 s: it had 10000 events within one `step`"),
        ("ball", "x0: 0.001, a: 0.5", "at t = 0.042 s: it had 10000 events within one `step`"),
        ("square", "x0: 95", "at t = 0.01 s: the solver "),
        ("root", "x0: -1, b: 1", "It logged: the level is negative"),
        ("lags", "x0: -1, a: 1, b: 1", "at t = 0 s: the pressure is negative"),
    ],
)
def test_a_model_without_a_solution_ends_in_one_error(tmp_path, capfd, model, parameters, cause):
    with pytest.raises(orchestrator.JounceError, match=r"^m failed") as caught:
        run(tmp_path, model, parameters)
    assert cause in str(caught.value)
    assert capfd.readouterr() == ("", "")


def test_a_fixed_step_takes_four_evaluations_and_one_state_event(tmp_path):
    result = run(tmp_path, "switch", "x0: 0.0105", slot="solver: fixed_step")
    assert np.array_equal(result["m.calls"], 4 * np.arange(101))
    assert np.abs(result["m.x0"][10:]) == pytest.approx(0.0005)


@pytest.mark.parametrize(
    ("model", "parameters"), [("robertson", "x0: 1, x1: 0.001"), ("ball", "x0: 0.01, a: 0.9, b: 0.01")]
)
def test_a_restored_run_and_a_reset_one_repeat_to_the_bit(tmp_path, model, parameters):
    path = scenario(tmp_path, model, parameters, 0.3)
    with Simulation(path) as simulation:
        simulation.step(100)
        saved = simulation.save()
        simulation.step(200)
        first = states(simulation.result())
        simulation.reset()
        simulation.step(300)
        assert np.array_equal(states(simulation.result()), states(orchestrator.run(path)))
        assert states(simulation.result()) == pytest.approx(first, abs=1e-6)
        simulation.restore(saved)
        simulation.step(200)
        assert np.array_equal(states(simulation.result()), first)


@pytest.mark.parametrize(
    ("model", "slot", "cause"),
    [
        ("oscillator", "solver: fixed_step, tolerance: 1e-6", "has no `tolerance`"),
        ("oscillator", "tolerance: 0", "tolerance"),
        ("mass", "solver: fixed_step", "runs as co-simulation, with its own solver"),
    ],
)
def test_a_solver_setting_that_cannot_act_is_refused(tmp_path, model, slot, cause):
    stranger(tmp_path / "a.fmu", model)
    with pytest.raises(InputError, match=cause):
        orchestrator.run(scenario_file(tmp_path, f"duration: 1\ncomponents: {{a: {{fmu: a.fmu, {slot}}}}}"))
