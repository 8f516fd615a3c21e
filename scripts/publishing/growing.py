"""Growing a study, and leaving it as it is committed: with all its rows in one small chunk."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from publishing.plan import Batch
from solver.formats.whole_files import written_whole
from solver.studies.running.run import run_study
from solver.studies.store.chunks import FOLDER_NAME, GROUP_ROWS, list_chunks
from solver.studies.store.folder import LOCK_NAME

# Times at full precision would be most of the file.
_SECONDS_DIGITS = 4


def grow(study: Path, batches: Iterable[Batch], workers: int | None) -> None:
    for batch in batches:
        for request in batch.requests(workers):
            run_study(study, request, progress=True)
    compact(study)
    (study / LOCK_NAME).unlink(missing_ok=True)


def compact(study: Path) -> None:
    whole, chunks = study / FOLDER_NAME / "all.parquet", list_chunks(study)
    if chunks == [whole]:
        return
    rows = pa.concat_tables(map(pq.read_table, chunks), promote_options="default")
    rows = rows.unify_dictionaries().sort_by("seed")
    seconds = pc.round(rows["seconds"], _SECONDS_DIGITS)
    with written_whole(whole) as file:
        pq.write_table(
            rows.set_column(rows.column_names.index("seconds"), "seconds", seconds),
            file,
            row_group_size=GROUP_ROWS,
            compression="zstd",
            compression_level=15,
            use_dictionary=[name for name in rows.column_names if name != "seed"],
            column_encoding={"seed": "DELTA_BINARY_PACKED"},
            write_page_checksum=True,
        )
    for chunk in set(chunks) - {whole}:
        chunk.unlink()
