"""Labels: the solver's verdict on each legal move of a player's games."""

import os
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing, nullcontext
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import pandas as pd
from tqdm import tqdm

from solver import solving
from solver.analysis.searches import Oracle
from solver.formats.deal_text import format_position
from solver.formats.rule_files import named_rules
from solver.game.deals import DEFAULT_DEALER, Seeds, deal, default_rules, seed_name
from solver.game.moves import Move
from solver.game.observation import observe
from solver.game.position import Position
from solver.game.referee import legal_moves, replay
from solver.game.rules import Rules, check_rules
from solver.hidden.network_files import NetworkSource
from solver.limits import Limits
from solver.parallel import JobLoop
from solver.players.custom import CustomPlayer, changed_error, spread
from solver.players.guard import MAX_IDLE_MOVES, on_seed
from solver.players.playing import PlayerSource, PlayerSpec, PlayResult
from solver.result import Verdict
from solver.studies.label_files import Label, Labels
from solver.wording import counted
from solver.workers import check_workers, local_workers, workers_to_use

# The verdicts along one game.

Options = dict[Move, Position]


def label_game(start: Position, rules: Rules, moves: Sequence[Move], budget: Limits) -> list[Label]:
    """A label for each position of the game that has a legal move."""
    oracle = Oracle(rules, budget, None)
    steps: list[tuple[Position, Options, Move | None]] = []
    position = start
    for played in (*moves, None):
        options = {move: replay(position, rules, [move]) for move in legal_moves(position, rules)}
        _judge(oracle, position, options)
        steps.append((position, options, played))
        if played:
            position = replay(position, rules, [played])

    def known(position: Position) -> Verdict:
        return "won" if position.is_won else oracle.known.get(oracle.key(position), "unknown")

    # A later position is easier, and may decide one that the budget left open.
    for position, options, _ in reversed(steps):
        found = {*map(known, options.values())}
        if known(position) == "unknown" and ("won" in found or "unknown" not in found):
            oracle.settle([position], "won" if "won" in found else "lost")
    return [
        Label(
            step=step,
            seen=format_position(observe(position, rules)),
            position=format_position(position),
            verdict=known(position),
            moves=[*map(str, options)],
            verdicts=[*map(known, options.values())],
            played=str(played) if played else None,
        )
        for step, (position, options, played) in enumerate(steps)
        if options
    ]


def _judge(oracle: Oracle, position: Position, options: Options) -> None:
    """The timeout is for one position, and each of its searches gets a fair share."""
    oracle.restart_clock()
    if oracle.verdict(position) == "lost":
        oracle.settle(options.values(), "lost")
    for done, after in enumerate(options.values()):
        oracle.verdict(after, share=1 / (len(options) - done))


# What the `label` command does.

# A game takes hundreds of searches, so each gets less than a study's deal does.
DEFAULT_NODES = 10**6


class Played(NamedTuple):
    seed: int
    start: Position
    result: PlayResult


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
    if rules is None:
        rules = default_rules(dealer)
    labeller = Labeller(
        named_rules(rules) if isinstance(rules, str) else rules,
        dealer,
        Limits.of(max_nodes, timeout, memory, DEFAULT_NODES),
        PlayerSpec.of(player, player_seed, effort, goal, network),
    )
    labeller.run(Seeds(seeds, dealer), out, workers, progress)
    frame: pd.DataFrame = labeller.labels.table().to_pandas()
    return frame


class Labeller:
    """One player's games under one rule set and budget. `labels` has those finished so far."""

    def __init__(self, rules: Rules, dealer: str, budget: Limits, spec: PlayerSpec) -> None:
        check_rules(rules)
        self._rules, self._dealer, self._budget = rules, dealer, budget
        self._spec = spec.prepared(rules)
        recipe = {"dealer": dealer, **self._spec.identity(rules)}
        recipe |= {"max_nodes": budget.max_nodes, "timeout": budget.timeout}
        self.labels = Labels(rules, recipe)
        solving.prepare(sat=True)  # or every worker would compile it

    def run(
        self,
        seeds: Seeds,
        out: str | os.PathLike[str] | None,
        workers: int | None,
        progress: bool,
        tell: Callable[[str], None] = lambda message: None,
    ) -> None:
        """Label each seed's game, unless the file has it. `tell` gets any messages."""
        check_workers(workers)
        labels = self.labels
        with nullcontext() if out is None else labels.kept_in(out):
            if isinstance(self._spec.player, CustomPlayer):
                self._replay_stored_games(out)
            done = sum(seed in seeds for seed in labels.games)
            if not (left := seeds.count - done):
                return
            if done:
                tell(f"Resuming: {counted(done, 'game')} done, {left:,} to go.")
            count = workers_to_use(workers, left, self._budget.memory, tell)
            # Playing costs far less than labelling, so it is done here and no player has to travel.
            games = (self._play(seed) for seed in seeds if seed not in labels.games)
            look: dict[str, Any] = {"unit": " games", "smoothing": 0, "dynamic_ncols": True}
            with (
                tqdm(
                    total=seeds.count, initial=done, leave=False, disable=not progress, **look
                ) as bar,
                closing(self._labelled(games, left, count)) as labelled,
            ):
                for game, found in labelled:
                    labels.add(game.seed, game.result, found)
                    bar.update()

    def _labelled(
        self, games: Iterable[Played], count: int, workers: int
    ) -> Generator[tuple[Played, list[Label]], None, None]:
        work = partial(_labels, self._rules, self._budget)
        if workers == 1:
            yield from ((game, work(game)) for game in games)
            return
        with local_workers(workers) as pool:
            loop = JobLoop(pool, work, games, count, lambda game: f"seed {seed_name(game.seed)}", 1)
            yield from chain.from_iterable(loop)

    def _replay_stored_games(self, out: object) -> None:
        """Raise InputError unless the user's player still plays a spread of them as stored."""
        for seed in spread(sorted(self.labels.games)):
            game, stored = self._play(seed).result, self.labels.moves(seed)
            # 0.3.0 stored a fruitless loop, which is now left out of a game.
            if game.nodes > len(game.moves) + 1 and len(stored) > MAX_IDLE_MOVES:
                stored = stored[: len(game.moves)]
            if [*map(str, game.moves)] != stored:
                repeats = all(self._play(seed).result.moves == game.moves for _ in range(3))
                raise changed_error(self._spec.player, out, seed_name(seed), repeats)

    def _play(self, seed: int) -> Played:
        start = deal(seed, self._rules, dealer=self._dealer)
        with on_seed(seed_name(seed)):
            return Played(seed, start, self._spec.play(start, self._rules))


def _labels(rules: Rules, budget: Limits, game: Played) -> list[Label]:
    return label_game(game.start, rules, game.result.moves, budget)
