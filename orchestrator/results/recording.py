"""Tables on disk. Rows go to an Arrow stream, which stays readable if the writer is killed, and end as Parquet."""

import contextlib
import io
import itertools
import mmap
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from fmu_components.core.layout import Block
from orchestrator.master.plan import Plan, SignalInfo
from orchestrator.results.saving import replacing

FORMAT_VERSION = 1
STREAM = ".arrows"
_EARLIER = ".earlier"
_TIME = SignalInfo("time", "s", "Simulated time")
_GROUP_ROWS = 120_000
"""Whoever opens a Parquet file holds an entry for each column of each group, so the groups must be few."""
_BLOCK_BYTES = 8_000_000
_PAGE_BYTES = 64_000
_LARGE_BYTES = 500_000_000
_CHUNK_ROWS = 500
_SHORT_BYTES = 24_000_000
"""A table up to this size also stays in memory until it is finished."""
_OPTIONS = {"use_dictionary": False, "write_statistics": False, "data_page_size": _PAGE_BYTES}


def _batches(stream: Path, opener: Any) -> Iterator[Any]:
    """The complete batches of a stream."""
    with opener(str(stream)) as file:
        try:
            yield from pa.ipc.open_stream(file)
        except (pa.ArrowInvalid, OSError):
            return


def as_arrow(values: NDArray[Any]) -> Any:
    """Of a contiguous array. pyarrow's own conversions import pandas, if it is there, which takes half a second."""
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, pa.py_buffer(values)])


def as_numpy(column: Any) -> Block:
    """A copy of a chunked column, likewise without pandas."""
    if column.type != pa.float64() or column.null_count:
        return np.array(column)
    parts = (np.frombuffer(each.buffers()[1], float, len(each), 8 * each.offset) for each in column.chunks if len(each))
    return np.concatenate([np.zeros(0), *parts])


def _all_batches(stream: Path, opener: Any = pa.OSFile) -> Iterator[Any]:
    for part in stream.with_suffix(_EARLIER), stream:
        yield from _batches(part, opener) if part.exists() else ()


def _skipping(batches: Iterable[Any], count: int) -> Iterator[Any]:
    for batch in batches:
        if count < len(batch):
            yield batch.slice(max(count, 0))
        count -= len(batch)


def read_unfinished(stream: Path) -> Any:
    """A large one is mapped. A small one is copied, since Windows would not let its run delete a mapped file."""
    batches = list(_all_batches(stream, pa.memory_map if stream.stat().st_size > _LARGE_BYTES else pa.OSFile))
    return pa.Table.from_batches(batches) if batches else pa.table({"time": pa.array([], pa.float64())})


def _as_batch(values: Block, schema: Any) -> Any:
    """From one column after another, without a copy."""
    array, count = as_arrow(values), len(values) // len(schema)
    return pa.record_batch([array.slice(start, count) for start in range(0, len(array), count)], schema=schema)


def _blocks(batches: Iterable[Any], width: int, rows: int) -> Iterator[Block]:
    """The same numbers, by column and row, with `rows` in each but the last. One array serves for all."""
    block, filled = np.empty((width, rows)), 0
    for batch in batches:
        values = np.asarray(batch.to_tensor(null_to_nan=True, row_major=False)).T if len(batch) else block[:, :0]
        while taken := min(values.shape[1], rows - filled):
            block[:, filled : filled + taken], values = values[:, :taken], values[:, taken:]
            if not (filled := (filled + taken) % rows):
                yield block
    if filled:
        yield np.ascontiguousarray(block[:, :filled])


class _Sink(io.BufferedWriter):
    """A file that, with each write, gives back the pages of a large `source` that have been read so far."""

    source: mmap.mmap | None = None

    def write(self, data: Any) -> int:
        if sys.platform != "win32" and self.source and len(self.source) > 6 * _BLOCK_BYTES:
            self.source.madvise(mmap.MADV_DONTNEED)
        return super().write(data)


def write_parquet(path: Path, schema: Any, batches: Iterable[Any]) -> None:
    """Whole or not at all, and equal rows give equal bytes. A group is too large for memory, so it waits in a file."""
    rows = min(max(_BLOCK_BYTES // (8 * len(schema)), 1), _GROUP_ROWS)
    blocks = _blocks(batches, len(schema), rows)
    with (
        replacing(path) as scratch,
        _Sink(io.FileIO(scratch, "w")) as sink,
        pq.ParquetWriter(sink, schema, **_OPTIONS) as parquet,
    ):
        for first in blocks:
            with tempfile.TemporaryFile(dir=path.parent) as spool:
                for block in itertools.chain([first], itertools.islice(blocks, _GROUP_ROWS // rows - 1)):
                    spool.write(block.data)
                spool.flush()
                sink.source = mmap.mmap(spool.fileno(), 0, access=mmap.ACCESS_READ)
                values, size = np.frombuffer(sink.source), rows * len(schema)
                group = [_as_batch(values[start : start + size], schema) for start in range(0, len(values), size)]
                parquet.write_table(pa.Table.from_batches(group))
                sink.source = None
                del values, group
    pa.default_memory_pool().release_unused()


def _write_short(path: Path, table: Any) -> None:
    """With no call back into Python, so that another thread can work meanwhile."""
    try:
        with (
            replacing(path) as scratch,
            pa.output_stream(str(scratch), compression=None, buffer_size=4 * _PAGE_BYTES) as sink,
            pq.ParquetWriter(sink, table.schema, **_OPTIONS) as parquet,
        ):
            parquet.write_table(table, row_group_size=_GROUP_ROWS)
    except OSError as error:
        if error.errno:
            error.strerror = os.strerror(error.errno)
        raise


class TableWriter:
    """Each column's unit and description are in its field metadata."""

    def __init__(
        self, path: Path, columns: list[SignalInfo], plan: Plan, every: int = 1, last: float | None = None
    ) -> None:
        """A row comes once in `every` steps. With `last`, so many seconds are kept, in two streams in turn."""
        self._path, self._plan, self._every, self.count = path, plan, every, 0
        self._kept = None if last is None else round(last / (every * plan.step)) + 1
        self._firsts = [0, 0]
        """The first rows of the earlier stream and of the present one."""
        self._pending: list[Block] = []
        self._chunk_rows = max(_CHUNK_ROWS // every, 50)
        self._chunks: list[Any] | None = [] if last is None else None
        """All batches, while the table is short."""
        self._schema = pa.schema(
            [
                pa.field(column.name, pa.float64(), metadata={"unit": column.unit, "description": column.description})
                for column in (_TIME, *columns)
            ],
            metadata={"format_version": str(FORMAT_VERSION)},
        )
        self._open()

    def _open(self) -> None:
        self._file = self._path.with_suffix(STREAM).open("xb")
        self._stream = pa.ipc.new_stream(self._file, self._schema)

    def _close(self) -> None:
        self._stream.close()
        self._file.close()

    def skip(self, rows: int) -> None:
        """At the start, for rows that are not kept."""
        self.count, self._firsts = rows, [rows, rows]

    def append(self, rows: Block) -> None:
        self._pending += [rows] if len(rows) else []
        self.count += len(rows)
        if sum(map(len, self._pending)) < self._chunk_rows:
            return
        rows = np.concatenate(self._pending)
        while len(rows) >= self._chunk_rows:  # of one length, so that equal rows give equal bytes
            self._write(rows[: self._chunk_rows], self.count - len(rows))
            rows = rows[self._chunk_rows :]
        self._pending = [rows] if len(rows) else []

    def _write(self, rows: Block, first: int) -> None:
        if self._kept and first - self._firsts[1] >= self._kept:
            self._close()
            self._path.with_suffix(STREAM).replace(self._path.with_suffix(_EARLIER))
            self._firsts = [self._firsts[1], first]
            self._open()
        columns = np.empty((len(self._schema), len(rows)))
        numbers = np.arange(first, first + len(rows))
        columns[0], columns[1:] = np.round(self._plan.start_time + numbers * self._every * self._plan.step, 12), rows.T
        self._stream.write_batch(batch := _as_batch(columns.ravel(), self._schema))
        self._file.flush()
        if self._chunks is not None and 8 * len(self._schema) * self.count <= _SHORT_BYTES:
            self._chunks.append(batch)
        else:
            self._chunks = None

    def close(self) -> Any:
        """Ends the stream. Returns the table if it is short, or else None."""
        if self._pending:
            rows = np.concatenate(self._pending)
            self._write(rows, self.count - len(rows))
        self._close()
        return pa.Table.from_batches(self._chunks) if self._chunks else None

    def finish(self) -> None:
        """Turns the closed stream into Parquet."""
        if self._chunks:
            _write_short(self._path, pa.Table.from_batches(self._chunks))
            self._chunks = None
        else:
            surplus = self.count - self._firsts[0] - self._kept if self._kept else 0
            write_parquet(self._path, self._schema, _skipping(_all_batches(self._path.with_suffix(STREAM)), surplus))
        for suffix in STREAM, _EARLIER:
            with contextlib.suppress(FileNotFoundError, PermissionError):  # on Windows, if somebody is reading it
                self._path.with_suffix(suffix).unlink()
