"""The Parquet files that hold a study's rows. The manual describes the columns."""

import functools
import io
import json
import uuid
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from solver.errors import InputError
from solver.files import atomic_write
from solver.result import ENGINE_CHOICES
from solver.studies.request import Method, Run
from solver.studies.rows import LABELS, LIMITS, LOST, NONE, ROW, is_final, missing_rows
from solver.studies.settings import Setting

FOLDER_NAME = "rows"
GROUP_ROWS = 2**16
_CHECKSUM_MARK = "-crc"
_DAMAGED = "is damaged. Move it away, and the study will solve its deals again."
_LONG_NUMBER = pa.decimal128(20, 0)
_TEXT_COLUMNS = ["setting", "verdict", "ran_out", "inferred_from", "solver_version"]
_NEW_IN_FORMAT_2 = {
    **dict.fromkeys(["engine", "engine_choice"], pa.dictionary(pa.int32(), pa.string())),
    **dict.fromkeys(["confirmed", "cross_check"], pa.bool_()),
}
_LIMIT_TYPES = dict(zip(LIMITS, (np.int64, np.float64, np.int64), strict=True))


class Group(NamedTuple):
    """A row group of a chunk, with the span of its seeds."""

    first: int
    last: int
    path: Path
    number: int


def write_chunk(
    study: Path, seeds: np.ndarray, rows: np.ndarray, settings: Sequence[Setting], run: Run
) -> None:
    order = np.argsort(seeds, kind="stable")
    seeds, rows = seeds[order], rows[order]
    method = run.method
    columns = {"seed": to_arrow(seeds), **row_columns(rows, [s.to_json() for s in settings])}
    for limit, dtype in _LIMIT_TYPES.items():
        columns[limit] = to_arrow(np.full(len(rows), getattr(method.budget, limit) or NONE, dtype))
    columns["solver_version"] = _to_labels(np.zeros(len(rows)), [run.solver_version])
    columns["engine_choice"] = _to_labels(np.zeros(len(rows)), [method.engine])
    columns["cross_check"] = pa.array(np.full(len(rows), method.cross_check))
    pq.write_table(
        pa.table(columns),
        packed := io.BytesIO(),
        row_group_size=GROUP_ROWS,
        compression="zstd",
        use_dictionary=[name for name in columns if name not in ("seed", "seconds")],
        write_page_checksum=True,
    )
    data = packed.getvalue()
    # Names sort by time, and differ even between copies of one study.
    name = f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{uuid.uuid4().hex[:8]}{_checksum(data)}.parquet"
    (study / FOLDER_NAME).mkdir(exist_ok=True)
    with atomic_write(study / FOLDER_NAME / name) as file:
        file.write(data)


def _checksum(data: bytes) -> str:
    """Parquet's own checksums leave out its headers and its footer, so a name has one of all."""
    return f"{_CHECKSUM_MARK}{zlib.crc32(data):08x}"


def list_groups(study: Path) -> Iterator[Group]:
    """The study's row groups, oldest first. No row is decoded."""
    folder = study / FOLDER_NAME
    # Not glob, which would find nothing in a folder that cannot be listed.
    paths = folder.iterdir() if folder.exists() else ()
    for path in sorted(path for path in paths if path.match("[!.]*.parquet")):
        if _CHECKSUM_MARK in path.name and _checksum(path.read_bytes()) not in path.name:
            raise InputError(f"{path} {_DAMAGED}")
        with _opened(path) as chunk:
            place = chunk.schema_arrow.names.index("seed")
            for number in range(chunk.num_row_groups):
                if (group := chunk.metadata.row_group(number)).num_rows:
                    span = group.column(place).statistics
                    yield Group(int(span.min), int(span.max), path, number)


def read_group(
    group: Group, places: Mapping[Setting, int], method: Method | None
) -> tuple[np.ndarray, np.ndarray]:
    """Its seeds and its marked rows. Each try is weighed against the method in hand, if any."""
    with _opened(group.path) as chunk:
        table = _read(chunk, group)
        rows = missing_rows(len(table))
        for name in ("setting", "inferred_from"):
            rows[name] = _from_labels(table[name], lambda text: places.get(_setting(text), NONE))
        for name, labels in LABELS.items():
            rows[name] = _from_labels(table[name], labels.index)
        for name in ("score", "optimal", "nodes", "seconds", "confirmed"):
            rows[name] = _from_arrow(table[name], ROW[name])
        rows["in_format_1"] = table["engine_choice"].is_null()
        is_own, is_told = rows["inferred_from"] == NONE, rows["confirmed"] != NONE
        tried = _from_arrow(table["cross_check"], np.int8) == 1
        rows["cross_checked"] = is_told | (tried & is_own & (rows["verdict"] == LOST))
        if method:
            as_much = _had_as_much(table, rows["ran_out"], method)
            rows["searched"] = is_own & (is_final(rows) | as_much)
            rows["checked"] = is_told | (tried & as_much)
        return _from_arrow(table["seed"], np.int64), rows


def searches_in(group: Group) -> Iterator[tuple[Setting, Method, int, int]]:
    """How the rows of each setting were searched for, with the first seed and the last."""
    keys = ["setting", *LIMITS, "engine_choice", "cross_check"]
    totals = [("seed", "min"), ("seed", "max"), ("inferred_from", "count")]
    with _opened(group.path) as chunk:
        table = _read(chunk, group, [*keys, "seed", "inferred_from"])
        for row in table.group_by(keys, use_threads=False).aggregate(totals).to_pylist():
            row |= {"engine": row["engine_choice"] or "search", "infer": row["inferred_from_count"]}
            span = int(row["seed_min"]), int(row["seed_max"])
            yield _setting(row["setting"]), Method.from_dict(row), *span


def _read(chunk: pq.ParquetFile, group: Group, columns: list[str] | None = None) -> pa.Table:
    table = chunk.read_row_group(group.number, columns, use_threads=False)
    for name, kind in _NEW_IN_FORMAT_2.items():
        if name not in table.column_names:
            table = table.append_column(name, pa.nulls(len(table), kind))
    return table


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    with path.open("rb") as file:
        try:
            yield pq.ParquetFile(
                file, read_dictionary=_TEXT_COLUMNS, page_checksum_verification=True
            )
        except (pa.ArrowException, OSError, ValueError, KeyError, TypeError, AttributeError):
            raise InputError(f"{path} {_DAMAGED}") from None


@functools.lru_cache(maxsize=4096)
def _setting(identity: str) -> Setting:
    return Setting.from_dict(json.loads(identity))


def _had_as_much(table: pa.Table, ran_out: np.ndarray, method: Method) -> np.ndarray:
    """Which tries had the method's engine, and as much of memory and of whatever ran out."""
    engines = _from_labels(table["engine_choice"], ENGINE_CHOICES.index)
    enough: np.ndarray = engines == ENGINE_CHOICES.index(method.engine)
    for code, limit in enumerate(LIMITS):
        had, given = _from_arrow(table[limit], np.float64), getattr(method.budget, limit) or np.inf
        matters = (ran_out == code) | (ran_out == NONE) | (limit == "memory")
        enough &= ~matters | (had == NONE) | (had >= given)
    return enough


# Columns between numpy and Arrow, with NONE for null.


def to_arrow(values: np.ndarray) -> pa.Array:
    return pa.array(values, _LONG_NUMBER if values.dtype == object else None, mask=values == NONE)


def _to_labels(codes: np.ndarray, labels: Sequence[str]) -> pa.Array:
    """A column of text, in which each code is a place in `labels`."""
    indices = to_arrow(codes.astype(np.int32))
    return pa.DictionaryArray.from_arrays(indices, pa.array(labels, pa.string()))


def row_columns(rows: np.ndarray, settings: Sequence[str]) -> dict[str, pa.Array]:
    """The fields of rows that are stored. `settings` has the text for each setting."""
    return {
        **{name: _to_labels(rows[name], settings) for name in ("setting", "inferred_from")},
        **{name: _to_labels(rows[name], labels) for name, labels in LABELS.items()},
        **{name: to_arrow(rows[name]) for name in ("score", "nodes", "seconds")},
        **{name: to_arrow(rows[name]).cast(pa.bool_()) for name in ("optimal", "confirmed")},
    }


def _from_arrow(column: pa.Array, dtype: Any) -> np.ndarray:
    if column.type == _LONG_NUMBER:
        return np.array([int(seed) for seed in column.to_pylist()], dtype=object)
    return np.asarray(column.cast(pa.from_numpy_dtype(dtype)).fill_null(NONE))


def _from_labels(column: pa.ChunkedArray, code: Callable[[str], int]) -> np.ndarray:
    """The code of each text in a dictionary column."""
    texts = column.combine_chunks()
    # NONE indexes the last entry.
    codes = np.array([*map(code, texts.dictionary.to_pylist()), NONE])
    return np.take(codes, _from_arrow(texts.indices, np.int32))
