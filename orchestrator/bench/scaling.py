"""How the cost grows with the size of a model and the length of a run."""

import json
import tempfile
from pathlib import Path

from orchestrator.bench.measurement import REPEATS, Measurement, timed_run


def _chain_scenario(links: int) -> str:
    """A hanging chain of ball-jointed links, pushed to and fro. JSON is YAML."""
    ends = [[0.0, 0.0, -0.1 * index] for index in range(links + 1)]
    names = ["ground", *(f"link{index}" for index in range(1, links + 1))]
    mechanism = {
        "bodies": {name: {"mass": 1.0, "rod": ends[i : i + 2]} for i, name in enumerate(names[1:])},
        "joints": {
            name: {"type": "spherical", "bodies": names[i : i + 2], "at": ends[i]} for i, name in enumerate(names[1:])
        },
        "forces": {
            "push": {"body": names[-1], "direction": [1, 1, 0], "sines": [{"amplitude": 5.0, "frequency": 1.0}]}
        },
    }
    return json.dumps({"duration": 2.0, "mechanism": mechanism})


def scaling() -> list[Measurement]:
    """The two lengths take turns, so that each ratio comes from runs on an equally busy machine."""
    times: dict[int, list[float]] = {30: [], 300: []}
    with tempfile.TemporaryDirectory(prefix="jounce-bench-") as scratch:
        for links in [*times] * REPEATS:
            (path := Path(scratch, "chain.yaml")).write_text(_chain_scenario(links), encoding="utf-8")
            times[links].append(1e6 * timed_run(str(path)).timing["step_median"])
    ratios = [long / 300 / (short / 30) for short, long in zip(*times.values())]
    steps = [Measurement(f"median step, {links} bodies", "µs", samples) for links, samples in times.items()]
    return [*steps, Measurement("cost per body, 300 over 30", "", ratios, 1.5)]
