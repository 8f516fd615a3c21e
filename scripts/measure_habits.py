"""Print the table of docs/habits.md. It takes about ten minutes.

    python scripts/measure_habits.py

A habit is worth the games that `habits` loses when it drops that one alone. The wins of `greedy`
and `expert` on the same deals are read from results/. No habit was tuned on these seeds.
"""

import argparse
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from tqdm import tqdm

import solver
from solver.intervals import Paired, tango, wilson
from solver.players import habits
from solver.players.habits import Step, column_of, is_kept

Wins = NDArray[np.bool_]

PLAYED = Path(__file__).parent.parent / "results" / "studies" / "players"
# Each rule set, its number of deals, and the habits that apply under it.
SETTINGS = (
    (solver.Rules.preset("whizz"), 5000, (1, 2)),
    (solver.Rules.preset("whizz", redeals="unlimited"), 1000, (1, 2, 3)),
    (solver.Rules.preset("classic"), 2000, (1, 2, 3, 4, 5)),
)
# What takes the place of a habit's function.
WITHOUT = {
    1: {"is_kept": lambda card, *view: not column_of(card, view[0]) and is_kept(card, *view)},
    2: {"is_kept": lambda card, *view: bool(column_of(card, view[0])) and is_kept(card, *view)},
    3: {"bridge_length": lambda *_: 0},
    4: {"space_step": lambda plan: Step.SPLIT if len(plan) > 1 else Step.EARLY_UP},
    5: {"risk": lambda *_: 0},
}


def habits_wins(rules: solver.Rules, deals: int, dropped: int | None = None) -> Wins:
    seeds = tqdm(range(1, deals + 1), rules.name, disable=None, leave=False)
    with mock.patch.dict(vars(habits), WITHOUT[dropped] if dropped else {}):
        games = [solver.play(solver.deal(seed, rules), rules, player="habits") for seed in seeds]
    return np.array([game.verdict == "won" for game in games])


def published_wins(played: pd.DataFrame, rules: solver.Rules, deals: int, player: str) -> Wins:
    rows = played[(played.setting == f"{rules.name} player={player}") & (played.seed <= deals)]
    assert len(rows) == deals
    return np.array(rows.sort_values("seed").verdict == "won")


def rate(wins: Wins) -> str:
    low, high = wilson(int(wins.sum()), len(wins))
    return f"{100 * wins.mean():.1f} ({100 * low:.1f} to {100 * high:.1f})"


def gain(before: Wins, after: Wins) -> str:
    low, high = tango(Paired(np.zeros((3, 3), int)).plus(1 - before, 1 - after))
    return f"{100 * (after.mean() - before.mean()):.1f} ({100 * low:.1f} to {100 * high:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--deals", type=int, help="fewer of them, for a quick look")
    most, played = parser.parse_args().deals, solver.load_study(PLAYED)
    totals: dict[str, list[str]] = {}
    worth: dict[str, list[str]] = {}
    for rules, size, applying in SETTINGS:
        deals = min(size, most or size)
        wins = habits_wins(rules, deals)
        greedy, expert = (published_wins(played, rules, deals, n) for n in ("greedy", "expert"))
        column = {
            "deals": f"{deals:,}",
            "playing every card (`greedy`)": rate(greedy),
            "with the habits": rate(wins),
            "gained by the habits": gain(greedy, wins),
            "the expert's further lead": gain(wins, expert),
        }
        for row, cell in column.items():
            totals.setdefault(row, []).append(cell)
        for habit in WITHOUT:
            cell = gain(habits_wins(rules, deals, habit), wins) if habit in applying else ""
            worth.setdefault(f"habit {habit}", []).append(cell)
    print("| games in 100 |", " | ".join(f"`{rules.name}`" for rules, *_ in SETTINGS), "|")
    print("| --- |" + " ---: |" * len(SETTINGS))
    for row, cells in (totals | worth).items():
        print(f"| {row} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
