"""Growing a study, and leaving it as it is committed: with one small chunk a million seeds.

A million that gains no row keeps its file, so git holds each large file once.
"""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from publishing.plan import Batch, M
from solver.files import atomic_write
from solver.studies.chunks import FOLDER_NAME, GROUP_ROWS, list_groups
from solver.studies.run import run_study
from solver.studies.store import LOCK_NAME

_ENCODINGS = {"seed": "DELTA_BINARY_PACKED", "nodes": "BYTE_STREAM_SPLIT"}


def grow(study: Path, batches: Iterable[Batch], workers: int | None) -> None:
    for batch in batches:
        for request in batch.requests(workers):
            run_study(study, request, progress=True)
    compact(study)
    (study / LOCK_NAME).unlink(missing_ok=True)


def compact(study: Path) -> None:
    chunks_of: dict[int, set[Path]] = {}
    for group in list_groups(study):
        for million in range((group.first - 1) // M, (group.last - 1) // M + 1):
            chunks_of.setdefault(million, set()).add(group.path)
    wholes = {
        million: study / FOLDER_NAME / f"{f'after-{million}M' if million else 'all'}.parquet"
        for million in chunks_of
    }
    for million, chunks in chunks_of.items():
        if chunks != {wholes[million]}:
            _merge(sorted(chunks), million, wholes[million])
    for chunk in set().union(*chunks_of.values()) - set(wholes.values()):
        chunk.unlink()


def _merge(chunks: list[Path], million: int, whole: Path) -> None:
    within = (pc.field("seed") > million * M) & (pc.field("seed") <= (million + 1) * M)
    tables = (pq.read_table(chunk, filters=within) for chunk in chunks)
    rows = pa.concat_tables(tables, promote_options="default").unify_dictionaries().sort_by("seed")
    # Exact times would be most of the file, and ten million fit only as whole milliseconds.
    seconds = pc.round(rows["seconds"], 3 if million else 4)
    with atomic_write(whole) as file:
        pq.write_table(
            rows.set_column(rows.column_names.index("seconds"), "seconds", seconds),
            file,
            row_group_size=GROUP_ROWS,
            compression="brotli",
            compression_level=11,
            use_dictionary=[name for name in rows.column_names if name not in _ENCODINGS],
            column_encoding=_ENCODINGS,
            write_page_checksum=True,
        )
