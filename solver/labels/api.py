"""What the `label` command does."""

import os
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Any

import loky
import pandas as pd
from tqdm import tqdm

from solver import solving
from solver.budget import Budget
from solver.errors import InputError
from solver.formats.rule_text import named_rules
from solver.game.deals import DEFAULT_DEALER, deal, default_rules, seed_name
from solver.game.rules import Rules, check_rules
from solver.game.seeds import Seeds
from solver.labels.judging import Label
from solver.labels.running import Played, label_games
from solver.labels.store import Labels
from solver.player import check_player, find_player, play, prepare
from solver.player.guard import MOST_IDLE_MOVES, on_seed
from solver.player.networks import NetworkSource, network_for
from solver.player.own import OwnPlayer, changed, spread
from solver.player.playing import PlayerSource, check_expert_plays
from solver.studies.running.pool import workers_that_fit
from solver.wording import counted

# A game takes hundreds of searches, so each gets less than a study's deal does.
DEFAULT_MAX_NODES = 10**6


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
        label_budget(max_nodes, timeout, memory),
        player=player,
        player_seed=player_seed,
        effort=effort,
        goal=goal,
        network=network,
    )
    labeller.run(Seeds(seeds, dealer), out, workers, progress)
    frame: pd.DataFrame = labeller.labels.table().to_pandas()
    return frame


def label_budget(max_nodes: float | None, timeout: float | None, memory: float | None) -> Budget:
    if max_nodes is None and timeout is None:
        max_nodes = DEFAULT_MAX_NODES
    return Budget.of(max_nodes, timeout, memory)


class Labeller:
    """One player's games under one rule set and budget. `labels` has those finished so far."""

    def __init__(
        self,
        rules: Rules,
        dealer: str,
        budget: Budget,
        *,
        player: PlayerSource,
        player_seed: int,
        effort: int | None,
        goal: str | None,
        network: NetworkSource,
    ) -> None:
        check_rules(rules)
        self._rules, self._dealer, self._budget = rules, dealer, budget
        player = find_player(player)
        effort = check_player(player, player_seed, effort)
        check_expert_plays([player], goal, network)
        recipe: dict[str, Any] = {"dealer": dealer, "player": str(player)}
        self._who: dict[str, Any] = {"player": player}
        if isinstance(player, OwnPlayer):
            self._who["player_seed"] = int(player_seed)
            recipe |= {"player_hash": player.hash(), "player_seed": int(player_seed)}
        elif player == "expert":
            found = network_for(rules, goal, network)
            own = {"player_seed": int(player_seed), "effort": effort, "goal": found.goal}
            self._who |= own | {"network": found}
            recipe |= own | {"network": found.name}
            prepare(rules)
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
        if workers is not None and not (type(workers) is int and workers > 0):
            raise InputError(f"workers must be a whole number above 0, not {workers!r}.")
        labels = self.labels
        with nullcontext() if out is None else labels.kept_in(out):
            if isinstance(self._who["player"], OwnPlayer):
                self._replay_stored_games(out)
            done = sum(seed in seeds for seed in labels.games)
            if not (left := seeds.count - done):
                return
            if done:
                tell(f"Resuming: {counted(done, 'game')} done, {left:,} to go.")
            workers = min(workers or loky.cpu_count(), left)
            if (fit := workers_that_fit(self._budget.memory)) < workers:
                tell(
                    f"Using {counted(fit, 'worker')}, not {workers}; a lower --memory allows more."
                )
            games = (self._play(seed) for seed in seeds if seed not in labels.games)
            look: dict[str, Any] = {"unit": " games", "smoothing": 0, "dynamic_ncols": True}
            with tqdm(
                total=seeds.count, initial=done, leave=False, disable=not progress, **look
            ) as bar:

                def receive(game: Played, found: list[Label]) -> None:
                    labels.add(game.seed, game.result, found)
                    bar.update()

                label_games(games, self._rules, self._budget, min(workers, fit), receive)

    def _replay_stored_games(self, out: object) -> None:
        """Raise InputError unless the user's player still plays a spread of them as stored."""
        for seed in spread(sorted(self.labels.games)):
            game, stored = self._play(seed).result, self.labels.moves(seed)
            # 0.3.0 stored a fruitless loop, which is now left out of a game.
            if game.nodes > len(game.moves) + 1 and len(stored) > MOST_IDLE_MOVES:
                stored = stored[: len(game.moves)]
            if [*map(str, game.moves)] != stored:
                repeats = all(self._play(seed).result.moves == game.moves for _ in range(3))
                raise changed(self._who["player"], out, seed_name(seed), repeats)

    def _play(self, seed: int) -> Played:
        start = deal(seed, self._rules, dealer=self._dealer)
        with on_seed(seed_name(seed)):
            return Played(seed, start, play(start, self._rules, **self._who))
