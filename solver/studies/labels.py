"""Labels: the solver's verdict on each legal move of a player's games, and their Parquet file."""

import json
import os
import time
import zlib
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain, groupby, zip_longest
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from solver import solving
from solver.analysis.searches import Oracle
from solver.errors import InputError
from solver.files import atomic_write, locked
from solver.formats.deal_text import format_position
from solver.formats.rule_files import named_rules
from solver.game.deals import DEFAULT_DEALER, Seeds, check_seed, deal, default_rules, seed_name
from solver.game.lines import positions_along
from solver.game.moves import Move
from solver.game.observation import observe
from solver.game.position import Position
from solver.game.referee import legal_moves, replay
from solver.game.rules import Rules, check_rules
from solver.hidden.network_files import NetworkSource
from solver.limits import Limits
from solver.parallel import JobLoop
from solver.players.custom import CustomPlayer, changed_error, is_of_0_3, spread
from solver.players.guard import MAX_IDLE_MOVES, on_seed
from solver.players.playing import PlayerSource, PlayerSpec, PlayResult
from solver.result import Verdict
from solver.studies.run import Tell, progress_bar
from solver.wording import counted
from solver.workers import check_workers, local_workers, workers_to_use

# A game takes hundreds of searches, so each gets less than a study's deal does.
DEFAULT_NODES = 10**6
FORMAT = 1
METADATA_KEY = b"canfield-solve labels"
CHECKSUM_KEY = b"canfield-solve checksum"
SAVE_SECONDS = 10

# A seed, and the player's game on its deal.
Played = tuple[int, PlayResult]
# A row of the file, by column.
Label = dict[str, object]


def label(
    seeds: str | int | Iterable[int],
    rules: Rules | str | None = None,
    *,
    player: PlayerSource = "expert",
    out: str | os.PathLike[str] | None = None,
    dealer: str = DEFAULT_DEALER,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    player_seed: int = 0,
    effort: int | None = None,
    goal: str | None = None,
    network: NetworkSource = None,
    workers: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """A row for each position of a player's games, with the solver's verdict on each legal move.

    With `out`, rows are kept in that Parquet file, the same call resumes, and the result is all
    that the file holds. `max_nodes` limits each search, to 1M unless `timeout` is given, and
    `timeout` limits each position. docs/laboratory.md has the columns.
    """
    rules = default_rules(dealer) if rules is None else rules
    budget = Limits.of(max_nodes, timeout, memory, DEFAULT_NODES)
    spec = PlayerSpec.of(player, player_seed, effort, goal, network)
    labels = Labels(named_rules(rules) if isinstance(rules, str) else rules, dealer, budget, spec)
    labels.extend(Seeds(seeds, dealer), out, workers, progress)
    frame: pd.DataFrame = labels.table().to_pandas()
    return frame


class Labels:
    """One player's games under one rule set and budget. `games` has those finished so far."""

    def __init__(self, rules: Rules, dealer: str, budget: Limits, spec: PlayerSpec) -> None:
        check_rules(rules)
        self._rules, self._dealer, self._budget = rules, dealer, budget
        self._spec = spec.prepared(rules)
        solving.prepare(sat=True)  # or every worker would compile it
        # All that the labels depend on.
        self._recipe = {"format": FORMAT, "rules": rules.to_stored(), "dealer": dealer}
        self._recipe |= self._spec.identity(rules)
        self._recipe |= {"max_nodes": budget.max_nodes, "timeout": budget.timeout}
        text, texts = pa.string(), pa.list_(pa.field("element", pa.string()))
        columns = {
            # PySolFC has games such as ms100000, and numbers too large for an int64.
            "seed": text if dealer == "pysol" else pa.int64(),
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

    def extend(
        self,
        seeds: Seeds,
        out: str | os.PathLike[str] | None,
        workers: int | None,
        progress: bool,
        tell: Tell = lambda message: None,
    ) -> None:
        """Label each seed's game, unless the file has it. `tell` gets any messages."""
        check_workers(workers)
        work = partial(_labelled, self._rules, self._dealer, self._budget, str(self._spec.player))
        with ExitStack() as stack:
            if out is not None:
                self._keep_in(os.fspath(out), stack)
            if isinstance(self._spec.player, CustomPlayer):
                self._replay_stored_games(out)
            done = sum(seed in seeds for seed in self.games)
            if not (left := seeds.count - done):
                return
            if done:
                tell(f"Resuming: {counted(done, 'game')} done, {left:,} to go.")
            # Playing costs far less than labelling, so it is done here and no player has to travel.
            games = ((seed, self._play(seed)) for seed in seeds if seed not in self.games)
            labelled: Iterable[tuple[Played, list[Label]]] = ((game, work(game)) for game in games)
            if (count := workers_to_use(workers, left, self._budget.memory, tell)) > 1:
                pool = stack.enter_context(local_workers(count))
                loop = JobLoop(pool, work, games, left, lambda g: f"seed {seed_name(g[0])}", 1)
                labelled = chain.from_iterable(loop)
            bar = progress_bar(total=seeds.count, initial=done, unit=" games", disable=not progress)
            stack.enter_context(bar)
            save_at = time.monotonic() + SAVE_SECONDS
            for (seed, _), rows in labelled:
                self.games[seed] = pa.Table.from_pylist(rows, self._schema)
                bar.update()
                if (started := time.monotonic()) >= save_at:
                    self._save()
                    # Each save writes the whole file, so a large one is saved less often.
                    save_at = started + max(SAVE_SECONDS, 20 * (time.monotonic() - started))

    def table(self) -> pa.Table:
        """By seed, and then by step."""
        games = [self.games[seed] for seed in sorted(self.games)]
        return pa.concat_tables([self._schema.empty_table(), *games])

    def counts(self) -> dict[str, int]:
        table = self.table()
        verdicts = pc.list_flatten(table["verdicts"])
        found = {row["values"]: row["counts"] for row in pc.value_counts(verdicts).to_pylist()}
        sizes = {"games": len(self.games), "positions": len(table), "moves": len(verdicts)}
        return sizes | {verdict: found.get(verdict, 0) for verdict in ("won", "lost", "unknown")}

    def _play(self, seed: int) -> PlayResult:
        with on_seed(seed_name(seed)):
            return self._spec.play(deal(seed, self._rules, dealer=self._dealer), self._rules)

    def _replay_stored_games(self, out: object) -> None:
        """Raise InputError unless the user's player still plays a spread of them as stored."""
        for seed in spread(sorted(self.games)):
            game = self._play(seed)
            stored = self.games[seed]["played"].drop_null().to_pylist()
            # 0.3.0 stored a fruitless loop, which is now left out of a game.
            if game.nodes > len(game.moves) + 1 and len(stored) > MAX_IDLE_MOVES:
                stored = stored[: len(game.moves)]
            if [*map(str, game.moves)] != stored:
                repeats = all(self._play(seed).moves == game.moves for _ in range(3))
                raise changed_error(self._spec.player, out, seed_name(seed), repeats)

    def _keep_in(self, out: str, stack: ExitStack) -> None:
        """Begin with the file's games, and leave all finished ones in it when the stack ends."""
        path = Path(os.path.realpath(out))
        if out == "-" or (path.exists() and not path.is_file()):
            raise InputError(f"labels need a plain file, such as labels.parquet, not '{out}'.")
        path.parent.mkdir(parents=True, exist_ok=True)
        refusal = f"{out} is in use by another run; wait for it, or give this one its own file."
        stack.enter_context(locked(path.with_name(f".{path.name}.lock"), refusal))
        if path.exists() and path.stat().st_size:
            self._load(path, out)
        self._path, self._saved = path, len(self.games)
        # Twice, in case it is the last save which is interrupted.
        stack.callback(self._save)
        stack.callback(self._save)

    def _save(self) -> None:
        if self._path and len(self.games) > self._saved:
            table = self.table()
            metadata = self._schema.metadata | {CHECKSUM_KEY: _checksum(table)}
            table = table.replace_schema_metadata(metadata)
            with atomic_write(self._path) as file:
                pq.write_table(table, file, compression="zstd", write_page_checksum=True)
            self._saved = len(self.games)

    def _load(self, path: Path, name: str) -> None:
        refusal = InputError(f"{name} is damaged, or is not from `label`; give another --out.")
        with path.open("rb") as file:
            try:
                stored = pq.ParquetFile(file, page_checksum_verification=True)
                metadata = stored.schema_arrow.metadata
                recipe = dict(json.loads(metadata[METADATA_KEY]))
                table = stored.read()
            except (pa.ArrowException, OSError, KeyError, TypeError, ValueError):
                raise refusal from None
        if is_of_0_3(recipe.get("player_hash")):
            # The replay decides. Once games are added, the file has today's hash and seed.
            recipe |= {part: self._recipe.get(part) for part in ("player_hash", "player_seed")}
        for part, wanted in self._recipe.items():
            if recipe.get(part) != wanted:
                raise InputError(
                    f"{name} holds labels that differ in {part.replace('_', ' ')}; "
                    "give these a file of their own."
                )
        checksum = metadata.get(CHECKSUM_KEY)
        if table.schema != self._schema or (checksum is not None and checksum != _checksum(table)):
            raise refusal
        start = 0
        for seed, rows in groupby(table["seed"].to_pylist()):
            number = check_seed(int(seed) if str(seed).isdigit() else seed, recipe["dealer"])
            if number in self.games:
                raise refusal
            self.games[number] = table.slice(start, length := len([*rows]))
            start += length


def _labelled(rules: Rules, dealer: str, budget: Limits, who: str, played: Played) -> list[Label]:
    seed, game = played
    shared = {
        "seed": str(seed_name(seed)) if dealer == "pysol" else seed,
        "outcome": game.verdict,
        "final_score": game.score,
        "rules": rules.name,
        "player": who,
    }
    labels = label_game(deal(seed, rules, dealer=dealer), rules, game.moves, budget)
    return [label | shared for label in labels]


def label_game(start: Position, rules: Rules, moves: Sequence[Move], budget: Limits) -> list[Label]:
    """A label for each position of the game that has a legal move."""
    oracle, steps = Oracle(rules, budget, None), []
    for position, played in zip_longest(positions_along(start, rules, moves), moves):
        options = {move: replay(position, rules, [move]) for move in legal_moves(position, rules)}
        # The timeout is for one position, and each of its searches gets a fair share.
        oracle.restart_clock()
        if oracle.verdict(position) == "lost":
            oracle.settle(options.values(), "lost")
        for done, after in enumerate(options.values()):
            oracle.verdict(after, share=1 / (len(options) - done))
        steps.append((position, options, played))

    def known(position: Position) -> Verdict:
        return "won" if position.is_won else oracle.known.get(oracle.key(position), "unknown")

    # A later position is easier, and may decide one that the budget left open.
    for position, options, _ in reversed(steps):
        found = {*map(known, options.values())}
        if known(position) == "unknown" and ("won" in found or "unknown" not in found):
            oracle.settle([position], "won" if "won" in found else "lost")
    return [
        {
            "step": step,
            "seen": format_position(observe(position, rules)),
            "position": format_position(position),
            "verdict": known(position),
            "moves": [*map(str, options)],
            "verdicts": [*map(known, options.values())],
            "played": str(played) if played else None,
        }
        for step, (position, options, played) in enumerate(steps)
        if options
    ]


def _checksum(table: pa.Table) -> bytes:
    """Of every value as text. Parquet's own checksums leave out its headers and its footer."""
    crc = 0
    for column in table.columns:
        texts = pc.binary_join(column, " ") if pa.types.is_list(column.type) else column
        for chunk in texts.cast(pa.string()).cast(pa.binary()).fill_null(b"-").chunks:
            crc = zlib.crc32(b"".join(text + b"\0" for text in chunk.to_pylist()), crc)
    return b"%08x" % crc
