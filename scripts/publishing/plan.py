"""Which studies are published: their settings, their sizes and their budgets."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from solver.game.deals import DEFAULT_DEALER, Seeds
from solver.game.rules import PRESETS, Rules
from solver.studies.request import Request, player_specs

K, M = 10**3, 10**6
MAIN_PRESETS = ("whizz", "classic")
_REDEALS = (0, 1, 2, 3, "unlimited")
PLAYERS = ("greedy", "expert")
# Bytes that a worker may use, so that a search of 100M nodes keeps all its positions.
_LARGE_TABLE = 8000 * M


@dataclass(frozen=True)
class Batch:
    """Seeds 1 to `deals`. Each budget, in nodes, retries what the one before left undecided."""

    rules: tuple[Rules, ...]
    deals: int
    budgets: tuple[int, ...] = (10 * M, 100 * M)
    best_score: bool = False
    players: tuple[str, ...] = ()
    cross_check: bool = False
    memory: int | None = None
    goal: str | None = None
    solved: bool = True

    def requests(self, workers: int | None = None) -> Iterator[Request]:
        seeds, players = Seeds(range(1, self.deals + 1)), player_specs(self.players, goal=self.goal)
        options: dict[str, Any] = {"cross_check": self.cross_check, "workers": workers}
        for nodes in self.budgets:
            yield Request(
                seeds,
                self.rules,
                DEFAULT_DEALER,
                players,
                self.best_score,
                nodes,
                None,
                self.memory,
                ceiling=self.solved,
                **options,
            )


def presets(*names: str) -> tuple[Rules, ...]:
    return tuple(PRESETS[name] for name in names)


def varied(preset: str, **options: Iterable[Any]) -> tuple[Rules, ...]:
    """The preset with one option changed at a time."""
    return tuple(
        Rules.preset(preset, **{option: value})
        for option, values in options.items()
        for value in values
    )


BY_REDEALS = [rules for name in MAIN_PRESETS for rules in varied(name, redeals=_REDEALS)]
_OPTIONS: dict[str, list[Any]] = {
    "draw": [1, 3],
    "redeal_order": ["kept", "shuffled"],
    "last_on_base": [False, True],
    "runs": ["whole-or-top", "whole"],
    "spaces": ["any", "waste"],
    "from_foundations": [True],
}
CHANGES = {
    name: tuple(rules for rules in varied(name, **_OPTIONS) if rules != PRESETS[name])
    for name in MAIN_PRESETS
}


def _changes(preset: str) -> list[Batch]:
    """The preset is solved beside its changes, so that each has its baseline on the same seeds."""
    # The SAT engine has only a relaxation for this, so the hard deals need a large table.
    hard = tuple(rules for rules in CHANGES[preset] if rules.runs == "whole-or-top")
    others = tuple(rules for rules in CHANGES[preset] if rules not in hard)
    return [Batch(presets(preset) + others, 5 * K), Batch(hard, 5 * K, memory=_LARGE_TABLE)]


def _checked(preset: str, deals: dict[Any, int]) -> list[Batch]:
    """For each number of redeals, enough deals to confirm 2,000 losses, or all that it has.

    The small budget confirms nineteen in twenty; the rest would cost more than all of those.
    """
    return [
        Batch(varied(preset, redeals=[redeals]), size, (M,), cross_check=True)
        for redeals, size in deals.items()
    ]


def _played(deals: int, *redeals: int | str) -> list[Batch]:
    return [Batch(varied(name, redeals=redeals), deals, players=PLAYERS) for name in MAIN_PRESETS]


STUDIES = {
    "whizz": [
        Batch(varied("whizz", redeals=[2, "unlimited"]), 200 * K),
        Batch(varied("whizz", redeals=[0, 1, 3]), 50 * K),
        *_checked("whizz", {0: 2100, 1: 5 * K, 2: 53 * K, 3: 50 * K, "unlimited": 500 * K}),
        # This has fewer than 2,000 losses, so the hard ones are worth a larger budget.
        Batch(varied("whizz", redeals=[3]), 50 * K, (10 * M,), cross_check=True),
    ],
    "classic": [
        # Most deals are lost with few redeals, so the most go first and hand their losses down.
        Batch(presets("classic"), 10 * M),
        *(Batch(varied("classic", redeals=some), M) for some in ([3], [2], [0, 1])),
        *_checked("classic", {0: 2100, 1: 2100, 2: 2400, 3: 3300, "unlimited": 18 * K}),
    ],
    "strict": [Batch(presets("strict"), 300 * K), *_checked("strict", {"unlimited": 16 * K})],
    "whizz-changes": [
        *_changes("whizz"),
        # The SAT engine has only a relaxation here, and one deal in 5,000 outlasts 100M nodes.
        Batch(varied("whizz", from_foundations=[True]), 5 * K, (1000 * M,), memory=14000 * M),
    ],
    "classic-changes": _changes("classic"),
    "presets": [
        Batch(presets("pysol", "rainfall", "casino", "superior"), 2 * K, memory=_LARGE_TABLE),
        Batch(presets("storehouse"), 100 * K),
        # So many of these outlast 10M nodes that a larger budget would cost hours.
        Batch(presets("rainbow", "chameleon"), K, (10 * M,)),
        Batch(presets("pysol", "rainfall", "casino", "acme", "rush", "superior"), 5 * K, (10 * M,)),
    ],
    "aisleriot": [Batch(presets("aisleriot"), 5 * K, (10 * M,))],
    "presets-played": [
        Batch(presets(*names), deals, players=PLAYERS, solved=False)
        for names, deals in (
            (("casino", "storehouse", "acme"), 5 * K),
            (("strict", "aisleriot", "pysol", "rainfall", "superior", "rush"), 5 * K),
            (("rainbow", "chameleon"), K),
        )
    ],
    "scores": [Batch(presets("whizz", "classic", "casino"), 2 * K, (10 * M,), True)],
    # Here a player seldom falls short of the best score, which is the hard case for an interval.
    "rare-gaps": [Batch(presets("storehouse"), K, (10 * M,), True, PLAYERS)],
    "players": _played(20 * K, 2, "unlimited"),
    "players-0-1-3": _played(5 * K, 0, 1, 3),
    # The expert's games under the preset itself are in `players`.
    "players-last-on-base": [
        Batch(varied("whizz", last_on_base=[False]), 1500, players=("expert",), solved=False)
    ],
    # The solver's best scores are in `scores`.
    "casino": [Batch(presets("casino"), 20 * K, players=PLAYERS, goal="score", solved=False)],
}
