"""A run, as read from its folder."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from fmu_components.core.errors import InputError, Location, suggestion
from fmu_components.reading.options import at_option
from orchestrator.arguments import listed, path_of
from orchestrator.evaluation.signals import Series, SliceableSignals, VehicleSignals
from orchestrator.results.digest import run_display
from orchestrator.results.display import as_html, data_frame
from orchestrator.results.patterns import matching
from orchestrator.results.recording import FORMAT_VERSION, STREAM, as_numpy, read_unfinished

if TYPE_CHECKING:
    from pandas import DataFrame

_BATCH_VALUES = 1_000_000


class ColumnStore(SliceableSignals):
    """Columns by name, each read when it is asked for."""

    def __init__(self, path: Path, table: Any = None) -> None:
        """`table` stands for a file that is still being written, until `turn_to_file`."""
        self._path, stream = path, path.with_suffix(STREAM)
        self._file: Any = None
        if table is None and stream.exists() and not path.exists():
            table = read_unfinished(stream)
        self._unfinished = table
        self.schema = pq.read_schema(path) if self._unfinished is None else self._unfinished.schema
        self.units, self.descriptions = self._metadata(b"unit"), self._metadata(b"description")
        self._keys = self.units

    def turn_to_file(self) -> None:
        self._unfinished = None

    @contextmanager
    def held_open(self) -> Iterator[None]:
        """For reading many columns: opening the file takes twenty times as long as reading one."""
        with pq.ParquetFile(self._path) if self._unfinished is None else nullcontext() as self._file:
            try:
                yield
            finally:
                self._file = None

    def _metadata(self, key: bytes) -> dict[str, str]:
        return {field.name: (field.metadata or {}).get(key, b"").decode() for field in self.schema}

    def batches(self, names: list[str]) -> Iterator[Any]:
        """These columns as Arrow batches, from the first row to the last."""
        if self._unfinished is not None:
            yield from self._unfinished.select(names).to_batches()
            return
        with pq.ParquetFile(self._path, buffer_size=1 << 16, pre_buffer=False) as file:
            for batch in file.iter_batches(max(_BATCH_VALUES // len(names), 1), columns=names, use_threads=False):
                yield batch.select(names)

    def _opened(self) -> Any:
        return nullcontext(self._file) if self._file else pq.ParquetFile(self._path)

    def count_rows(self) -> int:
        if self._unfinished is not None:
            return len(self._unfinished)
        with self._opened() as file:
            return int(file.metadata.num_rows)

    def __getitem__(self, name: str) -> Series:
        return self.part(name, 0, sys.maxsize)

    def part(self, name: str, start: int, stop: int) -> Series:
        if name not in self.units:
            raise KeyError(f"there is no signal '{name}'; {suggestion(name, self.units)}")
        if self._unfinished is not None:
            return as_numpy(self._unfinished[name][start:stop])
        with self._opened() as file:
            values, first = np.empty(max(min(stop, file.metadata.num_rows) - start, 0)), -start
            for group in range(file.num_row_groups):
                end = first + file.metadata.row_group(group).num_rows
                if end > 0 and first < len(values):
                    column = as_numpy(file.read_row_group(group, [name], use_threads=False).column(0))
                    values[max(first, 0) : end] = column[max(-first, 0) : len(values) - first]
                first = end
        return values

    def get(self, name: str, default: Any = None) -> Any:
        """Spares the search for a similar name."""
        return self[name] if name in self.units else default


class Result:
    """`result["chassis.speed"]` is a signal, in SI, at the times `result["time"]`."""

    def __init__(self, folder: Path, summary: dict[str, Any], _tables: tuple[Any, Any] = (None, None)) -> None:
        self.folder = folder
        self.summary = summary
        """What summary.json holds."""
        self.signals = ColumnStore(folder.absolute() / "signals.parquet", _tables[0])
        self.step_times = ColumnStore(folder.absolute() / "timing.parquet", _tables[1])
        """Wall seconds of each macro step (`step`), and of each FMU within it."""

    def __getitem__(self, name: str) -> Series:
        return self.signals[name]

    def __repr__(self) -> str:
        return f"<Result of {self.summary.get('scenario', '?')}: {self.status}, {len(self.signals)} signals>"

    def _repr_html_(self) -> str:
        remarks = [self.summary.get("message", ""), *self.summary.get("notes", ())]
        return as_html(run_display(self.summary), filter(None, remarks))

    def to_pandas(self, signals: str | Iterable[str] = "*") -> "DataFrame":
        """A row for each recorded step, with `time` and the `signals`, whose names may hold a `*`. All is in SI."""
        patterns = listed(signals, "signals")
        names = matching([(each, at_option("signals")) for each in ("time", *patterns)], self.signals)
        with self.signals.held_open() if isinstance(self.signals, ColumnStore) else nullcontext():
            return data_frame({name: self.signals[name] for name in names}, self.units)

    @property
    def status(self) -> str:
        """`completed`, `failed` or `interrupted`."""
        return str(self.summary["status"])

    @property
    def metrics(self) -> dict[str, Any]:
        return dict(self.summary.get("metrics", {}))

    @property
    def units(self) -> dict[str, str]:
        return self.signals.units

    def export(self, path: str | os.PathLike[str]) -> Path:
        """Write the signals with their units to a new file, whose name ends in `.csv`, `.mat` or `.mf4`."""
        from orchestrator.results.formats import export

        return export(self, path_of(path, "path"))


class InMemoryResult(Result):
    """A result without a folder."""

    def __init__(self, signals: Any, summary: dict[str, Any]) -> None:
        self.signals, self.summary = signals, summary


def other_results(result: Result) -> dict[str, Result]:
    """By name, the signals and metrics of each further vehicle, as if it had run alone."""
    return {
        name: InMemoryResult(
            VehicleSignals(result.signals, f"{name}."), result.summary | {"others": {}, "couplings": {}} | own
        )
        for name, own in result.summary.get("others", {}).items()
    }


def load(folder: str | os.PathLike[str]) -> Result:
    """Open a run folder, even one whose run was killed."""
    path = path_of(folder, "folder")
    try:
        summary = json.loads((path / "summary.json").read_text(encoding="utf-8"))
        if (version := summary["format_version"]) != FORMAT_VERSION:
            raise InputError(f"has format version {version}, and this Jounce reads {FORMAT_VERSION}", Location(path))
        if "study" in summary:
            raise InputError("is a study, not a run; its cases.csv has a command that runs each case", Location(path))
        return Result(path, summary)
    except (OSError, ValueError, KeyError, TypeError, pa.ArrowException) as error:
        raise InputError(f"is not a readable run folder: {error}", Location(path), code="unreadable") from error
