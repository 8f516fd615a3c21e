"""Which studies are published: their settings, their sizes and their budgets."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from solver.game.deals import DEFAULT_DEALER
from solver.game.rules import PRESETS, Rules
from solver.studies.running.request import study_settings
from solver.studies.settings import Setting

K, M = 10**3, 10**6
MAIN_PRESETS = ("whizz", "classic")
REDEALS = (0, 1, 2, 3, "unlimited")
PLAYERS = ("greedy", "expert")
# A batch grows through these sizes, so that there is always something whole to publish.
_SIZES = (200, 500, K, 2 * K, 5 * K, 10 * K, 20 * K, 50 * K, 100 * K, 300 * K, M, 2 * M, 5 * M)
# Bytes that a worker may use, so that a search of 100M nodes keeps all its positions.
_LARGE_TABLE = 8000 * M


@dataclass(frozen=True)
class Batch:
    """Seeds 1 to `deals`. Each budget, in nodes, retries what the one before left undecided.

    `cost` is a guess at the milliseconds that a seed takes. It only sets the order of work.
    """

    rules: tuple[Rules, ...]
    deals: int
    cost: float
    budgets: tuple[int, ...] = (10 * M, 100 * M)
    best_score: bool = False
    players: tuple[str, ...] = ()
    cross_check: bool = False
    memory: int | None = None

    @property
    def settings(self) -> list[Setting]:
        return study_settings(
            self.rules, DEFAULT_DEALER, best_score=self.best_score, players=self.players
        )


def steps(names: Iterable[str], most_deals: int | None = None) -> list[tuple[str, Batch]]:
    """Every size of every batch of those studies, with its study's name, the largest last."""
    every = []
    for name in names:
        for batch in STUDIES[name]:
            last = min(batch.deals, most_deals or batch.deals)
            sizes = [size for size in _SIZES if size < last and size * batch.cost >= 10 * K]
            every += [(name, replace(batch, deals=size)) for size in (*sizes, last)]
    return sorted(every, key=lambda step: step[1].deals * step[1].cost)


def planned_deals(name: str) -> dict[Setting, int]:
    batches = sorted(STUDIES[name], key=lambda batch: batch.deals)
    return {setting: batch.deals for batch in batches for setting in batch.settings}


def presets(*names: str) -> tuple[Rules, ...]:
    return tuple(PRESETS[name] for name in names)


def varied(preset: str, **options: Iterable[Any]) -> tuple[Rules, ...]:
    """The preset with one option changed at a time."""
    return tuple(
        Rules.preset(preset, **{option: value})
        for option, values in options.items()
        for value in values
    )


CHANGES = {
    "whizz": varied(
        "whizz",
        draw=[3],
        redeal_order=["kept"],
        last_on_base=[False],
        runs=["whole-or-top", "whole"],
        spaces=["any"],
        from_foundations=[True],
    ),
    "classic": varied(
        "classic",
        draw=[1],
        redeal_order=["shuffled"],
        last_on_base=[True],
        runs=["whole-or-top", "whole"],
        spaces=["waste"],
        from_foundations=[True],
    ),
}


def _changes(preset: str, cost: float) -> list[Batch]:
    """The preset is solved beside its changes, so that each has its baseline on the same seeds."""
    # The prover has only a relaxation for this, so the hard deals need a large table.
    hard = tuple(rules for rules in CHANGES[preset] if rules.runs == "whole-or-top")
    others = tuple(rules for rules in CHANGES[preset] if rules not in hard)
    return [
        Batch(presets(preset) + others, 5 * K, cost),
        Batch(hard, 5 * K, 3 * cost, memory=_LARGE_TABLE),
    ]


def _checked(preset: str, deals: dict[Any, int]) -> list[Batch]:
    """For each number of redeals, enough deals to confirm 2,000 losses, or all that it has.

    The small budget confirms nineteen in twenty; the rest would cost more than all of those.
    """
    return [
        Batch(varied(preset, redeals=[redeals]), size, 100 * K / size, (M,), cross_check=True)
        for redeals, size in deals.items()
    ]


def _played(*rules: Rules) -> list[Batch]:
    return [Batch(rules, 2 * K, 150 * len(rules), players=PLAYERS)]


STUDIES = {
    "whizz": [
        Batch(varied("whizz", redeals=[2, "unlimited"]), 200 * K, 15),
        Batch(varied("whizz", redeals=[0, 1, 3]), 50 * K, 40),
        *_checked("whizz", {0: 2100, 1: 5 * K, 2: 53 * K, 3: 50 * K, "unlimited": 500 * K}),
        # This has fewer than 2,000 losses, so the hard ones are worth a larger budget.
        Batch(varied("whizz", redeals=[3]), 50 * K, 10, (10 * M,), cross_check=True),
    ],
    "classic": [
        # Most deals are lost with few redeals, so the most go first and hand their losses down.
        Batch(presets("classic"), 10 * M, 2),
        *(Batch(varied("classic", redeals=some), M, 2) for some in ([3], [2], [0, 1])),
        *_checked("classic", {0: 2100, 1: 2100, 2: 2400, 3: 3300, "unlimited": 18 * K}),
    ],
    "strict": [Batch(presets("strict"), 300 * K, 6), *_checked("strict", {"unlimited": 16 * K})],
    "whizz-changes": [
        *_changes("whizz", 100),
        # The prover has only a relaxation here, and one deal in 5,000 outlasts 100M nodes.
        Batch(varied("whizz", from_foundations=[True]), 5 * K, 100, (1000 * M,), memory=14000 * M),
    ],
    "classic-changes": _changes("classic", 25),
    "presets": [
        Batch(presets("pysol", "rainfall", "casino", "superior"), 2 * K, 200, memory=_LARGE_TABLE),
        Batch(presets("storehouse"), 100 * K, 1),
        # So many of these outlast 10M nodes that a larger budget would cost hours.
        Batch(presets("rainbow", "chameleon"), 500, 4000, (10 * M,)),
    ],
    "aisleriot": [Batch(presets("aisleriot"), 2 * K, 100, (10 * M,))],
    "scores": [Batch(presets("whizz", "classic", "casino"), 2 * K, 200, (10 * M,), True)],
    # Here a player seldom falls short of the best score, which is the hard case for an interval.
    "rare-gaps": [Batch(presets("storehouse"), K, 50, (10 * M,), True, PLAYERS)],
    "players": _played(*presets(*MAIN_PRESETS)),
    "players-2-unlimited": _played(
        *varied("whizz", redeals=["unlimited"]), *varied("classic", redeals=[2])
    ),
    "players-0-1-3": _played(
        *varied("whizz", redeals=[0, 1, 3]), *varied("classic", redeals=[0, 1, 3])
    ),
}
