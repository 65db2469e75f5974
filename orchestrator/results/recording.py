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


def read_unfinished(stream: Path) -> Any:
    batches = list(_batches(stream))
    return pa.Table.from_batches(batches) if batches else pa.table({"time": pa.array([], pa.float64())})


def write_parquet(path: Path, schema: Any, batches: Iterable[Any]) -> None:
    """In groups of rows, so that memory stays bounded."""
    with pq.ParquetWriter(path, schema, use_dictionary=False, write_statistics=False) as parquet:
        group, size = [], 0
        for batch in batches:
            group.append(batch)
            if (size := size + batch.nbytes) > _GROUP_BYTES:
                parquet.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        parquet.write_table(pa.Table.from_batches(group, schema))


class TableWriter:
    """Each column's unit and description are in its field metadata."""

    def __init__(self, path: Path, columns: list[Signal], plan: Plan) -> None:
        self._path, self._plan, self.count = path, plan, 0
        self._pending: list[Block] = []
        self._schema = pa.schema(
            [
                pa.field(column.name, pa.float64(), metadata={"unit": column.unit, "description": column.description})
                for column in (_TIME, *columns)
            ],
            metadata={"format_version": str(FORMAT_VERSION)},
        )
        self._file = path.with_suffix(STREAM).open("xb", buffering=0)
        self._stream = pa.ipc.new_stream(self._file, self._schema)

    def append(self, rows: Block) -> None:
        self._pending.append(rows)
        self.count += len(rows)
        if sum(map(len, self._pending)) >= _CHUNK_ROWS:
            self._flush()

    def _flush(self) -> None:
        rows, self._pending = np.concatenate(self._pending), []
        time = np.round(self._plan.start_time + np.arange(self.count - len(rows), self.count) * self._plan.step, 12)
        values, count = as_arrow(np.vstack([time, rows.T]).ravel()), len(rows)
        columns = [values.slice(start, count) for start in range(0, len(values), count)]
        self._stream.write_batch(pa.record_batch(columns, schema=self._schema))

    def finish(self) -> None:
        if self._pending:
            self._flush()
        self._stream.close()
        self._file.close()
        write_parquet(self._path, self._schema, _batches(self._path.with_suffix(STREAM)))
        self._path.with_suffix(STREAM).unlink()
