"""A user's player is known by how it plays. These games run on the study's workers."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from solver.game.deals import seed_name
from solver.game.rules import PRESETS
from solver.player.guard import MOST_IDLE_MOVES, OverdueError
from solver.player.own import HOW_TO_REPEAT, PlayerError, changed, is_of_0_3, short_hash, spread
from solver.studies.settings import Setting
from solver.studies.store.folder import Snapshot, manifest_or_new
from solver.studies.store.rows import NONE

# For each setting and seed: the score, and how often the player was asked.
Outcomes = dict[tuple[Setting, int], tuple[int, int]]
Play = Callable[[Iterable[tuple[Setting, int]]], Outcomes]


def whole_hash(setting: Setting, folder: Path, play: Play, tell: Callable[[str], None]) -> str:
    """The hash for the rows of a player, whose setting has just that of its source."""
    if not (stored := _stored_games(folder, setting.player)):
        return f"{setting.player_hash}{_trial_hash(setting, play, tell)}"
    found = str(next(iter(stored))[0].player_hash)
    if not (is_of_0_3(found) or found.startswith(str(setting.player_hash))):
        raise changed(setting.player, folder)
    for (played, seed), (score, nodes) in (replayed := play(stored)).items():
        old_score, old_nodes = stored[played, seed]
        # 0.3.0 let a fruitless loop run on, in which cards may have gone up and down.
        if is_of_0_3(found) and MOST_IDLE_MOVES <= nodes < old_nodes:
            score, nodes = old_score if played.rules.from_foundations else score, old_nodes
        if (score, nodes) != (old_score, old_nodes):
            raise changed(setting.player, folder, seed_name(seed), play(stored) == replayed)
    return found


def _stored_games(folder: Path, player: str | None) -> Outcomes:
    settings, games = manifest_or_new(folder).settings, []
    is_its = np.array([setting.player == player for setting in settings])
    for block in Snapshot.of([folder]).blocks() if is_its.any() else ():
        for place, at in spread(np.argwhere(is_its[:, None] & (block.rows["verdict"] != NONE))):
            outcome = block.rows[["score", "nodes"]][place, at].item()
            games.append(((settings[place], int(block.seeds[at])), outcome))
    return dict(spread(games))


def _trial_hash(setting: Setting, play: Play, tell: Callable[[str], None]) -> str:
    """Of the same few games in every study, so that a report on several pools no two players."""
    for rules in dict.fromkeys([PRESETS["whizz"], setting.rules]):
        trial = replace(setting, rules=rules, dealer="solvitaire", player_seed=None)
        games = [(trial, seed) for seed in range(1, 9)]
        try:
            if (outcomes := play(games)) == play(games):
                return short_hash([outcomes[game] for game in games])
        except OverdueError:
            raise
        except PlayerError:
            # It may know only the study's own rules. If it fails under those, the study says so.
            continue
        tell(f"{setting.player} does not repeat its games, so it cannot resume. {HOW_TO_REPEAT}")
        break
    return short_hash([])
