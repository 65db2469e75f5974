"""Tables on disk. Rows go to an Arrow stream, which stays readable if the writer is killed, and end as Parquet."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from fmu_components.core.layout import Block
from orchestrator.master.plan import Plan, Signal

FORMAT_VERSION = 1
STREAM = ".arrows"
_EARLIER = ".earlier"
_TIME = Signal("time", "s", "Simulated time")
_GROUP_BYTES = 32_000_000
_CHUNK_ROWS = 500


def _batches(stream: Path) -> Iterator[Any]:
    """The complete batches of a stream."""
    with pa.OSFile(str(stream)) as file:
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


def _all_batches(stream: Path) -> Iterator[Any]:
    for part in stream.with_suffix(_EARLIER), stream:
        yield from _batches(part) if part.exists() else ()


def _skipping(batches: Iterable[Any], count: int) -> Iterator[Any]:
    for batch in batches:
        if count < len(batch):
            yield batch.slice(max(count, 0))
        count -= len(batch)


def read_unfinished(stream: Path) -> Any:
    batches = list(_all_batches(stream))
    return pa.Table.from_batches(batches) if batches else pa.table({"time": pa.array([], pa.float64())})


def write_parquet(path: Path, schema: Any, batches: Iterable[Any]) -> None:
    """In groups of a fixed number of rows, so that memory stays bounded and equal rows give equal bytes."""
    rows = max(_GROUP_BYTES // (8 * len(schema)), 1)
    with pq.ParquetWriter(path, schema, use_dictionary=False, write_statistics=False) as parquet:
        group: list[Any] = []
        for batch in batches:
            group.append(batch)
            while sum(map(len, group)) > rows:
                table = pa.Table.from_batches(group)
                parquet.write_table(table.slice(0, rows).combine_chunks())
                group = table.slice(rows).to_batches()
        parquet.write_table(pa.Table.from_batches(group, schema).combine_chunks())


class TableWriter:
    """Each column's unit and description are in its field metadata."""

    def __init__(
        self, path: Path, columns: list[Signal], plan: Plan, every: int = 1, last: float | None = None
    ) -> None:
        """A row comes once in `every` steps. With `last`, so many seconds are kept, in two streams in turn."""
        self._path, self._plan, self._every, self.count = path, plan, every, 0
        self._kept = None if last is None else round(last / (every * plan.step)) + 1
        self._firsts = [0, 0]
        """The first rows of the earlier stream and of the present one."""
        self._pending: list[Block] = []
        self._schema = pa.schema(
            [
                pa.field(column.name, pa.float64(), metadata={"unit": column.unit, "description": column.description})
                for column in (_TIME, *columns)
            ],
            metadata={"format_version": str(FORMAT_VERSION)},
        )
        self._open()

    def _open(self) -> None:
        self._file = self._path.with_suffix(STREAM).open("xb", buffering=0)
        self._stream = pa.ipc.new_stream(self._file, self._schema)

    def _close(self) -> None:
        self._stream.close()
        self._file.close()

    def append(self, rows: Block) -> None:
        self._pending += [rows] if len(rows) else []
        self.count += len(rows)
        if sum(map(len, self._pending)) >= max(_CHUNK_ROWS // self._every, 50):
            self._flush()

    def _flush(self) -> None:
        rows, self._pending = np.concatenate(self._pending), []
        first = self.count - len(rows)
        if self._kept and first - self._firsts[1] >= self._kept:
            self._close()
            self._path.with_suffix(STREAM).replace(self._path.with_suffix(_EARLIER))
            self._firsts = [self._firsts[1], first]
            self._open()
        time = np.round(self._plan.start_time + np.arange(first, self.count) * self._every * self._plan.step, 12)
        values, count = as_arrow(np.vstack([time, rows.T]).ravel()), len(rows)
        columns = [values.slice(start, count) for start in range(0, len(values), count)]
        self._stream.write_batch(pa.record_batch(columns, schema=self._schema))

    def finish(self) -> None:
        if self._pending:
            self._flush()
        self._close()
        surplus = self.count - self._firsts[0] - self._kept if self._kept else 0
        write_parquet(self._path, self._schema, _skipping(_all_batches(self._path.with_suffix(STREAM)), surplus))
        self._path.with_suffix(STREAM).unlink()
        self._path.with_suffix(_EARLIER).unlink(missing_ok=True)
