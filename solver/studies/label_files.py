"""A Parquet file of labels. It holds whole games, and says how they were made."""

import json
import os
import time
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from solver.errors import InputError
from solver.files import atomic_write, locked
from solver.game.deals import check_seed, seed_name
from solver.game.rules import Rules
from solver.players.custom import is_of_0_3
from solver.players.playing import PlayResult
from solver.result import Verdict

FORMAT = 1
METADATA_KEY = b"canfield-solve labels"
CHECKSUM_KEY = b"canfield-solve checksum"
SAVE_SECONDS = 10


class Label(NamedTuple):
    step: int
    seen: str
    position: str
    verdict: Verdict
    moves: list[str]
    verdicts: list[Verdict]
    played: str | None


class Labels:
    """`recipe` is all that the labels depend on, with at least `dealer` and `player`."""

    def __init__(self, rules: Rules, recipe: dict[str, Any]) -> None:
        self._rules = rules
        self._recipe = {"format": FORMAT, "rules": rules.to_stored(), **recipe}
        # PySolFC has games such as ms100000, and numbers too large for an int64.
        self._seeds_are_text = recipe["dealer"] == "pysol"
        text, texts = pa.string(), pa.list_(pa.field("element", pa.string()))
        columns = {
            "seed": text if self._seeds_are_text else pa.int64(),
            "step": pa.int32(),
            **dict.fromkeys(["seen", "position", "verdict"], text),
            **dict.fromkeys(["moves", "verdicts"], texts),
            **dict.fromkeys(["played", "outcome"], text),
            "final_score": pa.int32(),
            **dict.fromkeys(["rules", "player"], text),
        }
        self._schema = pa.schema(columns, {METADATA_KEY: json.dumps(self._recipe)})
        self.games: dict[int, pa.Table] = {}
        self._path: Path | None = None
        self._saved = 0
        self._save_at = time.monotonic() + SAVE_SECONDS

    def add(self, seed: int, game: PlayResult, labels: Sequence[Label]) -> None:
        shared = {
            "seed": str(seed_name(seed)) if self._seeds_are_text else seed,
            "outcome": game.verdict,
            "final_score": game.score,
            "rules": self._rules.name,
            "player": self._recipe["player"],
        }
        rows = [label._asdict() | shared for label in labels]
        self.games[seed] = pa.Table.from_pylist(rows, self._schema)
        if (started := time.monotonic()) >= self._save_at:
            self._save()
            # Each save writes the whole file, so a large one is saved less often.
            self._save_at = started + max(SAVE_SECONDS, 20 * (time.monotonic() - started))

    def table(self) -> pa.Table:
        """By seed, and then by step."""
        games = [self.games[seed] for seed in sorted(self.games)]
        return pa.concat_tables([self._schema.empty_table(), *games])

    def moves(self, seed: int) -> list[str]:
        return list(self.games[seed]["played"].drop_null().to_pylist())

    def counts(self) -> dict[str, int]:
        table = self.table()
        verdicts = Counter[str]()
        for found in pc.value_counts(pc.list_flatten(table["verdicts"])).to_pylist():
            verdicts[found["values"]] = found["counts"]
        sizes = {"games": len(self.games), "positions": len(table), "moves": verdicts.total()}
        return sizes | {verdict: verdicts[verdict] for verdict in ("won", "lost", "unknown")}

    @contextmanager
    def kept_in(self, out: str | os.PathLike[str]) -> Iterator[None]:
        """Begin with the file's games, and leave all finished ones in it, however this ends."""
        if os.fspath(out) in ("", "-"):
            raise InputError("labels need a file with a name, such as labels.parquet.")
        path = Path(os.path.realpath(out))
        if path.exists() and not path.is_file():
            raise InputError(f"cannot write {out}: it is not a plain file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        refusal = f"{out} is in use by another run; wait for it, or give this one its own file."
        with locked(path.with_name(f".{path.name}.lock"), refusal):
            if path.exists() and path.stat().st_size:
                self._load(path, os.fspath(out))
            self._path, self._saved = path, len(self.games)
            try:
                yield
                self._save()
            finally:
                # Again, in case it was that save which was interrupted.
                self._save()

    def _save(self) -> None:
        if self._path and len(self.games) > self._saved:
            table = self.table()
            table = table.replace_schema_metadata(
                self._schema.metadata | {CHECKSUM_KEY: _checksum(table)}
            )
            with atomic_write(self._path) as file:
                pq.write_table(table, file, compression="zstd", write_page_checksum=True)
            self._saved = len(self.games)

    def _load(self, path: Path, name: str) -> None:
        foreign = InputError(
            f"cannot write {name}: it is there already, and `label` did not make it."
        )
        damaged = InputError(f"{name} is damaged. Move it away, or give these labels another file.")
        with path.open("rb") as file:
            fault = foreign
            try:
                stored = pq.ParquetFile(file, page_checksum_verification=True)
                metadata = stored.schema_arrow.metadata
                recipe = dict(json.loads(metadata[METADATA_KEY]))
                fault = damaged
                table = stored.read()
            except (pa.ArrowException, OSError, KeyError, TypeError, ValueError):
                raise fault from None
        if is_of_0_3(recipe.get("player_hash")):
            # The replay decides. Once games are added, the file has today's hash and seed.
            recipe |= {part: self._recipe.get(part) for part in ("player_hash", "player_seed")}
        for part, wanted in self._recipe.items():
            if recipe.get(part) != wanted:
                raise InputError(
                    f"{name} holds labels that differ in {part.replace('_', ' ')}; "
                    "give these a file of their own."
                )
        if table.schema != self._schema:
            raise foreign
        if CHECKSUM_KEY in metadata and metadata[CHECKSUM_KEY] != _checksum(table):
            raise damaged
        start = 0
        for seed, rows in groupby(table["seed"].to_pylist()):
            number = check_seed(int(seed) if str(seed).isdigit() else seed, recipe["dealer"])
            if number in self.games:
                raise foreign
            self.games[number] = table.slice(start, length := len([*rows]))
            start += length


def _checksum(table: pa.Table) -> bytes:
    """Of every value as text. Parquet's own checksums leave out its headers and its footer."""
    crc = 0
    for column in table.columns:
        texts = pc.binary_join(column, " ") if pa.types.is_list(column.type) else column
        for chunk in texts.cast(pa.string()).cast(pa.binary()).fill_null(b"-").chunks:
            crc = zlib.crc32(b"".join(text + b"\0" for text in chunk.to_pylist()), crc)
    return b"%08x" % crc
