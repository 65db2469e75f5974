"""One run, from a scenario's name to its result."""

import logging
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from fmu_components.core.errors import JounceError
from fmu_components.core.layout import Block
from fmu_components.reading.document import Reference
from orchestrator.arguments import FileName
from orchestrator.composition.panel import Panel, Watcher
from orchestrator.composition.system import System, build_system
from orchestrator.evaluation.couplings import find_couplings
from orchestrator.master.can_gateway import open_gateways
from orchestrator.master.pacing import POLICIES, Pace
from orchestrator.master.plan import Outcome, Plan, RealtimeOptions
from orchestrator.master.ring import Batch
from orchestrator.master.supervisor import deferred_interrupts
from orchestrator.readying.setups import KeptSetup, Setup
from orchestrator.readying.standby import Station, station
from orchestrator.reports.report import write_report
from orchestrator.results.folder import claim, output_folder, refuse_used
from orchestrator.results.frames import frames_of
from orchestrator.results.journal import load_replay
from orchestrator.results.result import Result
from orchestrator.results.selection import Selection, keep_only, selection_of
from orchestrator.results.writer import RunWriter
from orchestrator.scenario.live import RealtimeSpec
from orchestrator.scenario.loading import Overrides, as_assignments, load_scenario

PROGRESS = logging.getLogger("orchestrator.progress")
"""Its records have the simulated time and the duration as their `args`."""


class SimulationError(JounceError):
    """The simulation failed. `result` holds the signals up to the failure."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.summary["message"])
        self.result = result

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.result,)


class RunInterrupted(KeyboardInterrupt):
    """Ctrl-C has ended a run. `result` holds the signals so far."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.summary["message"])
        self.result = result


def _pace(plan: Plan, spec: RealtimeSpec) -> None:
    policy, tolerance = POLICIES.index(spec.overrun), round(1e9 * spec.tolerance)
    plan.pace = Pace(paced=True, policy=policy, tolerance=tolerance, warm_up=spec.warm_up)
    plan.realtime_options = RealtimeOptions(spec.cpu, spec.priority, 1 if spec.lock_memory else None)


def complete(writer: RunWriter, outcome: Outcome, system: System, selection: Selection, *, report: bool) -> Result:
    """The rest of a run folder, once all rows are written. The report has all signals, whichever are then kept."""
    result = writer.finish(outcome)
    if report:
        with result.signals.held_open():
            write_report(result, writer.couplings, system.own_signals())
    result.signals.turn_to_file()
    result.step_times.turn_to_file()
    return keep_only(selection, result)


def _set_up(reference: Reference, assignments: list[str], realtime: bool, folder: Path) -> Setup:
    scenario = load_scenario(reference, assignments)
    system = build_system(scenario, folder, live=True)
    load_replay(system)
    plan, selection = system.plan, selection_of(system)
    plan.frames = frames_of(system.instances, plan.step, scenario.spec.duration)
    if realtime or (system.live.is_real_time and not plan.live.is_replay):
        _pace(plan, scenario.spec.realtime)
    return Setup(system, selection, find_couplings(system))


def _kept_setup(own: Station, reference: Reference, assignments: list[str], realtime: bool) -> KeptSetup:
    """That of the station's last run, if it still serves. Users' code gets a process in which nothing has run."""
    given = reference, assignments, realtime
    if not (own.last and own.last.serves(given)):
        own.last = KeptSetup(given, partial(_set_up, *given), own.supervisor.empty_folder(), uses_disk=own.uses_disk)
    if not (own.is_new or own.last.setup.leaves_no_trace):
        own.supervisor.renew()
    return own.last


def execute(
    reference: Reference,
    assignments: Iterable[str],
    out: Path | None,
    *,
    realtime: bool,
    report: bool = True,
    watcher: Watcher | None = None,
) -> Result:
    """Run into `out`, or into a new folder under runs/. A failure or Ctrl-C is only the result's `status`."""
    if out:
        refuse_used(out)
    with station() as own, ExitStack() as stack:
        kept = _kept_setup(own, reference, list(assignments), realtime)
        setup, supervisor = kept.setup, own.supervisor
        system, scenario, plan = setup.system, setup.system.scenario, setup.system.plan
        gateways = stack.enter_context(open_gateways(system.live.buses, plan))
        folder = claim(out or Path("runs", scenario.name), numbered=out is None)

        def connect(mailbox: Block) -> None:
            if watcher:
                watcher.begin(system, Panel(system, mailbox, interrupted), folder)

        def consume(batch: Batch) -> None:
            signals = writer.append(batch)
            PROGRESS.debug("Simulated %.2f s of %g s", writer.simulated_time, scenario.spec.duration)
            if watcher:
                watcher.watch(signals, batch.rows[:, signals.shape[1] :], batch.frames)

        try:
            with deferred_interrupts() as interrupted:
                writer = RunWriter(folder, system, setup.couplings, setup.resolved)
                outcome = supervisor.run(plan, consume, interrupted, connect)
                for gateway in gateways:
                    gateway.report(outcome)
                if outcome.status == "interrupted" and plan.is_endless and not outcome.is_stuck:  # its only way to end
                    outcome.status, outcome.message = "completed", ""
                own.may_wait = outcome.status == "completed" and setup.leaves_no_trace and not watcher
                if own.may_wait:
                    kept.keep(folder)
                return complete(writer, outcome, system, setup.selection, report=report)
        except OSError as error:
            remark = ". The signals so far are kept there." if (folder / "summary.json").exists() else ""
            raise JounceError(f"cannot write the run in {folder}: {error.strerror or error}{remark}") from error


def run(
    scenario: Reference,
    overrides: Overrides = None,
    *,
    out: FileName | None = None,
    realtime: bool = False,
) -> Result:
    """Run a scenario, given by name, by path or as a dictionary.

    `overrides` maps dotted keys to values. With `out` the run folder is kept there, report included;
    without, it is temporary and lasts as long as the result's signals are referenced. Raises InputError for bad
    input and SimulationError if the simulation fails. Ctrl-C completes the run folder and is then raised again.
    """
    with output_folder(out) as (folder, keep_for):
        result = execute(scenario, as_assignments(overrides), folder, realtime=realtime, report=bool(out))
        keep_for(result.signals)
    if result.status == "interrupted":
        raise RunInterrupted(result)
    if result.status == "failed":
        raise SimulationError(result)
    return result
