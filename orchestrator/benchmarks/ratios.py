"""The steps of the main scenarios against Exudyn's step on the bushing rig, which stands for the machine's speed."""

from collections.abc import Iterator

from orchestrator.benchmarks.comparison import EXUDYN, own_step_times, peer_step_times, rig_job, times_as_fast
from orchestrator.benchmarks.measurement import REPEATS, Measurement, timed_run

_TIMES_AS_FAST = {
    "abs_braking": 13.0,
    "abs_braking_full": 6.0,
    "abs_braking_flexible": 2.6,
    "two_track": 60.0,
    "bushing_rig": 26.0,
}


def ratios() -> Iterator[Measurement]:
    """Each round runs Exudyn and then every scenario, so that a ratio comes from an equally busy machine."""
    if not EXUDYN.is_installed():
        yield EXUDYN.missing()
        return
    job = rig_job()
    for scenario in _TIMES_AS_FAST:
        timed_run(scenario)  # fills the cache
    rounds = [(EXUDYN.run(job), {scenario: timed_run(scenario) for scenario in _TIMES_AS_FAST}) for _ in range(REPEATS)]
    peer = peer_step_times(EXUDYN.name, [result for result, _ in rounds], job)
    yield peer
    for scenario, target in _TIMES_AS_FAST.items():
        own = own_step_times([runs[scenario] for _, runs in rounds])
        yield own._replace(quantity=f"mean step, {scenario}")
        yield times_as_fast("Exudyn's rig", own, [peer], target)
