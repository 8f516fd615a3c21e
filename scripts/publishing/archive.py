"""A study in the form that is committed: the same format, with all its rows in one small chunk."""

import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from solver.studies.store.chunks import FOLDER_NAME, GROUP_ROWS, list_chunks
from solver.studies.store.files import written_whole
from solver.studies.store.manifest import FILE_NAME

# Times at full precision would be most of the file.
_SECONDS_DIGITS = 4
# Later seeds keep their verdicts alone, so that ten million of them fit.
_LAST_SEED_WITH_COSTS = 10**6


def every_try(study: Path) -> pa.Table:
    """All the stored rows, oldest first. A retried deal has one from each budget."""
    chunks = map(pq.read_table, list_chunks(study))
    return pa.concat_tables(chunks, promote_options="default").unify_dictionaries().combine_chunks()


def archive(study: Path, target: Path) -> None:
    rows = every_try(study).sort_by("seed")
    early = pc.less_equal(rows["seed"], _LAST_SEED_WITH_COSTS)
    costs = {"nodes": rows["nodes"], "seconds": pc.round(rows["seconds"], _SECONDS_DIGITS)}
    for name, column in costs.items():
        rows = rows.set_column(rows.column_names.index(name), name, pc.if_else(early, column, None))
    (target / FOLDER_NAME).mkdir(parents=True, exist_ok=True)
    with written_whole(target / FOLDER_NAME / "all.parquet") as file:
        pq.write_table(
            rows,
            file,
            row_group_size=GROUP_ROWS,
            compression="zstd",
            compression_level=15,
            use_dictionary=[name for name in rows.column_names if name != "seed"],
            column_encoding={"seed": "DELTA_BINARY_PACKED"},
            write_page_checksum=True,
        )
    shutil.copyfile(study / FILE_NAME, target / FILE_NAME)
