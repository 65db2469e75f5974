"""Running cases: checked first, taken from the ledger where possible, and otherwise on this machine or a cluster."""

import pickle
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack, closing
from functools import cached_property
from pathlib import Path
from typing import Self

from orchestrator.arguments import core_count
from orchestrator.studies.case import Case, CaseResult
from orchestrator.studies.checking import check
from orchestrator.studies.cluster import Cluster
from orchestrator.studies.folder import LEDGER, refuse_foreign
from orchestrator.studies.job import Packer
from orchestrator.studies.ledger import Ledger
from orchestrator.studies.local import Local
from orchestrator.studies.progress import announce, counting

TIMEOUT = 600.0


class Session:
    """`timeout` is the wall time in seconds that one case may step for. The folder is made once the cases are sound."""

    def __init__(
        self, folder: Path, scheduler: str | None = None, workers: int | None = None, timeout: float = TIMEOUT
    ) -> None:
        refuse_foreign(folder)
        self.folder, self._scheduler, self._workers, self._timeout = folder, scheduler, workers, timeout
        self._packer, self._open = Packer(), ExitStack()
        self._has_resumed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    @cached_property
    def _ledger(self) -> Ledger:
        return self._open.enter_context(closing(Ledger(self.folder)))

    @cached_property
    def _machines(self) -> Local | Cluster:
        machines = Cluster(self._scheduler, announce) if self._scheduler else Local(self._workers or core_count())
        self._open.callback(machines.close)
        return machines

    def expect(self, case: Case) -> None:
        """One that is yet to come, so that a setting which acts in it is no mistake in the cases before."""
        self._packer.pack(case)

    def run(self, cases: Iterable[Case], verb: str = "Ran", typical: Iterable[Case] | None = None) -> list[CaseResult]:
        """The results in the order of the cases. Bad input raises InputError before any of them runs.

        Where nearly all cases differ in more than numbers, give some `typical` ones, and only those are wired first.
        """
        cases, keys, pending = list(cases), list[str](), dict[str, Case]()
        settled = self._ledger.settled if (self.folder / LEDGER).exists() else {}
        with tempfile.TemporaryFile() as spool:  # the jobs wait on disk, so that memory does not grow with them
            with counting("Checked", len(cases)) as count:
                for case in cases:
                    keys.append((job := self._packer.pack(case)).key)
                    if job.key not in settled and job.key not in pending:
                        pending[job.key] = case
                        pickle.dump(job, spool)
                    count(True)
            self._packer.tally.refuse_mistakes()
            check(pending.values() if typical is None or not pending else typical)
            results = {key: settled[key] for key in keys if key in settled}
            if (resumed := sum(key in settled for key in keys)) and not self._has_resumed:
                self._has_resumed = True
                announce(f"{resumed} of {len(cases)} cases are already done in {self.folder}.")
            if pending:
                spool.seek(0)
                machines, ledger, jobs = self._machines, self._ledger, (pickle.load(spool) for _ in pending)
                with counting(verb, len(pending)) as count:
                    for key, result in machines.run(jobs, self._packer.bundles, self._timeout):
                        ledger.add(key, result)
                        results[key] = result
                        count(result.status == "completed")
        return [results[key] for key in keys]
