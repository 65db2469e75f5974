"""The `record` section: which signals and rows a finished run keeps.

They are picked out last, so that the summary and the report see every signal at every step.
"""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from fmu_components.core.errors import InputError, Location, refuse_together, suggestion
from orchestrator.composition.system import System
from orchestrator.results.recording import as_arrow, write_parquet
from orchestrator.results.result import Result
from orchestrator.scenario.schema import RecordSpec


class Selection(NamedTuple):
    names: list[str]
    every: int
    """In steps."""


def matching(patterns: list[tuple[str, Location | None]], names: Collection[str]) -> list[str]:
    """The names that any pattern matches, in their own order. Only `*` is special, and each pattern must match."""
    chosen, problems = set(), []
    for pattern, where in patterns:
        parts = re.split(r"\*+", pattern)
        middle = "".join(f"(?>.*?{re.escape(part)})" for part in parts[1:-1])
        expression = re.escape(parts[0]) + (f"{middle}.*{re.escape(parts[-1])}" if len(parts) > 1 else "")
        chosen.update(found := [name for name in names if re.fullmatch(expression, name, re.IGNORECASE)])
        if not found:
            problems.append(InputError(f"no signal matches '{pattern[:100]}'; {_hint(pattern, names)}", where))
    refuse_together(problems)
    return [name for name in names if name in chosen]


def _hint(pattern: str, names: Collection[str]) -> str:
    """The nearest name, or the nearest pattern that stands for one part of a name or for all that follows it."""
    options = list(names)
    for parts in (name.split(".") for name in names):
        options += [".".join([*parts[:place], "*"]) for place in range(1, len(parts))]
        if "*" in pattern:
            options += [".".join([*parts[:place], "*", *parts[place + 1 :]]) for place in range(len(parts))]
            options.append(f"*.{parts[-1]}")
    ending = [(name.count("."), name) for name in names if name.lower().endswith(f".{pattern.lower()}")]
    return f"did you mean '{min(ending)[1]}'?" if ending else suggestion(pattern[:100], options)


def _every(record: RecordSpec, step: float) -> int:
    if record.rate and record.interval:
        raise record.error("record: give `rate` or `interval`, and leave the other out or set it to none", "rate")
    key, interval = ("rate", 1.0 / record.rate) if record.rate else ("interval", record.interval or step)
    if abs((every := max(round(interval / step), 1)) * step - interval) > 1e-5 * interval:
        nearest = f"{1.0 / (every * step):g} Hz" if record.rate else f"{every * step:g} s"
        cause = f"{interval:g} s between rows is no whole number of steps of {step:g} s; the nearest is {nearest}"
        raise record.error(f"record.{key}: {cause}", key)
    return every


def selection_of(system: System) -> Selection:
    record = system.scenario.spec.record
    names = ["time", *(each.signal.name for each in system.plan.schedule.recorded)]
    patterns = [(pattern, record.where("signals", index)) for index, pattern in enumerate(record.signals)]
    return Selection(matching([("time", None), *patterns], names), _every(record, system.plan.step))


def _sampled(batches: Iterator[Any], every: int) -> Iterator[Any]:
    count = 0
    for batch in batches:
        yield batch.take(as_arrow(np.arange(-count % every, len(batch), every)))
        count += len(batch)


def keep_only(selection: Selection, result: Result) -> Result:
    """Replaces signals.parquet in one step, so that a kill leaves either file whole."""
    whole = result.signals
    if selection == (list(whole), 1):
        return result
    schema = pa.schema([whole.schema.field(name) for name in selection.names], whole.schema.metadata)
    write_parquet(result.folder / "signals.parquet", schema, _sampled(whole.batches(selection.names), selection.every))
    return Result(result.folder, result.summary)
