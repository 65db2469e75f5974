"""Running jobs on this machine's cores."""

from collections.abc import Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from orchestrator.studies.case import CaseResult
from orchestrator.studies.job import InputBundle, Job
from orchestrator.studies.process import Pool


class Local:
    def __init__(self, workers: int) -> None:
        self._workers, self._pool, self._threads = workers, Pool(), ThreadPoolExecutor(workers)

    def run(
        self, jobs: Iterator[Job], bundles: Mapping[str, InputBundle], timeout: float
    ) -> Iterator[tuple[str, CaseResult]]:
        """Each job's key and result, as they finish."""
        running: dict[Future[CaseResult], str] = {}
        finished: list[tuple[str, Future[CaseResult]]] = []
        while True:
            for job in islice(jobs, self._workers - len(running)):
                running[self._threads.submit(self._pool.run, job, bundles, timeout)] = job.key
            for key, future in finished:  # only now, so that no worker waits for the ledger
                yield key, future.result()
            if not running:
                return
            done = wait(running, 1.0, FIRST_COMPLETED).done  # on Windows, Ctrl-C cannot end an endless wait
            finished = [(running.pop(future), future) for future in done]

    def close(self) -> None:
        self._pool.close()
        self._threads.shutdown()
