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
from solver.limits import Limits
from solver.result import ENGINE_CHOICES
from solver.studies.provenance import Method
from solver.studies.rows import LABELS, LIMITS, LOST, NONE, ROW, Run, is_final
from solver.studies.settings import Setting

FOLDER_NAME = "rows"
GROUP_ROWS = 2**16
_CHECKSUM_MARK = "-crc"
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


class Stored(NamedTuple):
    """Rows as they were stored, in no order and perhaps more than one for a seed and setting."""

    seeds: np.ndarray
    rows: np.ndarray
    searched: np.ndarray
    checked: np.ndarray
    in_format_1: np.ndarray


def write_chunk(
    study: Path, seeds: np.ndarray, rows: np.ndarray, settings: Sequence[Setting], run: Run
) -> None:
    order = np.argsort(seeds, kind="stable")
    seeds, rows = seeds[order], rows[order]
    columns = {
        "seed": to_arrow(seeds),
        **row_columns(rows, [setting.to_json() for setting in settings]),
        **{
            limit: to_arrow(np.full(len(rows), getattr(run.budget, limit) or NONE, dtype))
            for limit, dtype in _LIMIT_TYPES.items()
        },
        "solver_version": to_labels(np.zeros(len(rows)), [run.solver_version]),
        "engine_choice": to_labels(np.zeros(len(rows)), [run.engine]),
        "cross_check": pa.array(np.full(len(rows), run.cross_check)),
    }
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


def list_chunks(study: Path) -> list[Path]:
    """The study's chunks, oldest first."""
    folder = study / FOLDER_NAME
    # Not glob, which would find nothing in a folder that cannot be listed.
    paths = folder.iterdir() if folder.exists() else ()
    return sorted(path for path in paths if path.match("[!.]*.parquet"))


def list_groups(study: Path) -> Iterator[Group]:
    """The study's row groups, oldest first. No row is decoded."""
    for path in list_chunks(study):
        if _CHECKSUM_MARK in path.name and _checksum(path.read_bytes()) not in path.name:
            raise _damaged(path)
        with _opened(path) as chunk:
            place = chunk.schema_arrow.names.index("seed")
            for number in range(chunk.num_row_groups):
                if (group := chunk.metadata.row_group(number)).num_rows:
                    span = group.column(place).statistics
                    yield Group(int(span.min), int(span.max), path, number)


def read_group(
    group: Group, span: range, places: Mapping[Setting, int], run: Run | None
) -> tuple[list[Stored], int | None]:
    """The group's rows whose seeds lie in the span, and its least seed beyond the span, if any."""
    parts, later = [], []
    with _opened(group.path) as chunk:
        for batch in chunk.iter_batches(GROUP_ROWS, [group.number], use_threads=False):
            seeds = from_arrow(batch["seed"], np.int64)
            if (beyond := seeds >= span.stop).any():
                later.append(int(seeds[beyond].min()))
            if (inside := (seeds >= span.start) & ~beyond).any():
                stored = _stored(seeds, batch, places, run)
                inside &= stored.rows["setting"] != NONE
                parts.append(Stored(*(part[inside] for part in stored)))
    return parts, min(later, default=None)


def searches_in(group: Group) -> list[tuple[Setting, Method, int, int]]:
    """How the rows of each setting were searched for, with the first seed and the last."""
    with _opened(group.path) as chunk:
        known = ("setting", *LIMITS, "engine_choice", "cross_check")
        keys = [name for name in known if name in chunk.schema_arrow.names]
        table = chunk.read_row_group(group.number, [*keys, "seed", "inferred_from"], False)
        totals = [("seed", "min"), ("seed", "max"), ("inferred_from", "count")]
        found = []
        for row in table.group_by(keys, use_threads=False).aggregate(totals).to_pylist():
            row["engine"] = row.get("engine_choice") or "search"
            method = Method.from_dict(row)._replace(infer=row["inferred_from_count"] > 0)
            found.append(
                (_setting(row["setting"]), method, int(row["seed_min"]), int(row["seed_max"]))
            )
        return found


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    with path.open("rb") as file:
        try:
            yield pq.ParquetFile(
                file, read_dictionary=_TEXT_COLUMNS, page_checksum_verification=True
            )
        except (pa.ArrowException, OSError, ValueError, KeyError, TypeError, AttributeError):
            raise _damaged(path) from None


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged. Move it away, and the study will solve its deals again.")


def _stored(
    seeds: np.ndarray, batch: pa.RecordBatch, places: Mapping[Setting, int], run: Run | None
) -> Stored:
    """`run` is the one in hand, against which earlier tries are weighed."""
    for name, kind in _NEW_IN_FORMAT_2.items():
        if name not in batch.column_names:
            batch = batch.append_column(name, pa.nulls(batch.num_rows, kind))
    rows = np.zeros(batch.num_rows, ROW)
    for name in ("setting", "inferred_from"):
        rows[name] = from_labels(batch[name], lambda text: places.get(_setting(text), NONE))
    for name, labels in LABELS.items():
        rows[name] = from_labels(batch[name], labels.index)
    for name in ("score", "optimal", "nodes", "seconds", "confirmed"):
        rows[name] = from_arrow(batch[name], ROW[name])
    choices = from_labels(batch["engine_choice"], ENGINE_CHOICES.index)
    format_1 = choices == NONE
    as_much = np.ones(batch.num_rows, bool)
    if run is not None:
        choices[format_1] = ENGINE_CHOICES.index("search")
        as_much = _had_as_much(batch, rows["ran_out"], run.budget)
        as_much &= choices == ENGINE_CHOICES.index(run.engine)
    searched = (is_final(rows) | as_much) & (rows["inferred_from"] == NONE)
    tried = from_arrow(batch["cross_check"], np.int8) == 1
    checked = (rows["confirmed"] != NONE) | (tried & as_much)
    own_loss = (rows["verdict"] == LOST) & (rows["inferred_from"] == NONE)
    rows["cross_checked"] = (rows["confirmed"] != NONE) | (tried & own_loss)
    return Stored(seeds, rows, searched, checked, format_1)


@functools.lru_cache(maxsize=4096)
def _setting(identity: str) -> Setting:
    return Setting.from_dict(json.loads(identity))


def _had_as_much(batch: pa.RecordBatch, ran_out: np.ndarray, budget: Limits) -> np.ndarray:
    """Which tries had as much as the budget gives, of memory and of whatever may have run out."""
    enough = np.ones(batch.num_rows, bool)
    for code, limit in enumerate(LIMITS):
        had, given = from_arrow(batch[limit], np.float64), getattr(budget, limit) or np.inf
        matters = (ran_out == code) | (ran_out == NONE) | (limit == "memory")
        enough &= ~matters | (had == NONE) | (had >= given)
    return enough


# Columns between numpy and Arrow, with NONE for null.


def to_arrow(values: np.ndarray) -> pa.Array:
    return pa.array(values, _LONG_NUMBER if values.dtype == object else None, mask=values == NONE)


def to_labels(codes: np.ndarray, labels: Sequence[str]) -> pa.Array:
    """A column of text, in which each code is a place in `labels`."""
    indices = to_arrow(codes.astype(np.int32))
    return pa.DictionaryArray.from_arrays(indices, pa.array(labels, pa.string()))


def row_columns(rows: np.ndarray, settings: Sequence[str]) -> dict[str, pa.Array]:
    """The fields of rows that are stored. `settings` has the text for each setting."""
    return {
        **{name: to_labels(rows[name], settings) for name in ("setting", "inferred_from")},
        **{name: to_labels(rows[name], labels) for name, labels in LABELS.items()},
        **{name: to_arrow(rows[name]) for name in ("score", "nodes", "seconds")},
        **{name: to_arrow(rows[name]).cast(pa.bool_()) for name in ("optimal", "confirmed")},
    }


def from_arrow(column: pa.Array, dtype: Any) -> np.ndarray:
    if column.type == _LONG_NUMBER:
        return np.array([int(seed) for seed in column.to_pylist()], dtype=object)
    return np.asarray(column.cast(pa.from_numpy_dtype(dtype)).fill_null(NONE))


def from_labels(column: pa.Array, code: Callable[[str], int]) -> np.ndarray:
    """The code of each text in a dictionary column."""
    # NONE indexes the last entry.
    codes = np.array([*map(code, column.dictionary.to_pylist()), NONE])
    return np.take(codes, from_arrow(column.indices, np.int32))
