"""Which studies are published: their settings, their sizes and their budgets."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from solver.game.rules import PRESETS, Rules

K, M = 10**3, 10**6
_QUICK_DEALS, _QUICK_BUDGETS = 4, (2 * K, 10 * K)


@dataclass(frozen=True)
class Batch:
    """Seeds 1 to `deals`. Each budget, in nodes, retries what the one before left undecided."""

    rules: tuple[Rules, ...]
    deals: int
    budgets: tuple[int, ...]
    best_score: bool = False
    players: tuple[str, ...] = ()

    def quick(self) -> "Batch":
        return replace(self, deals=_QUICK_DEALS, budgets=_QUICK_BUDGETS)


def presets(*names: str) -> tuple[Rules, ...]:
    return tuple(PRESETS[name] for name in names)


def varied(preset: str, **options: Iterable[Any]) -> tuple[Rules, ...]:
    """The preset with one option changed at a time."""
    return tuple(
        Rules.preset(preset, **{option: value})
        for option, values in options.items()
        for value in values
    )


WHIZZ_CHANGES = varied(
    "whizz",
    draw=[3],
    redeal_order=["kept"],
    last_on_base=[False],
    runs=["whole-or-top", "whole"],
    spaces=["any"],
)
CLASSIC_CHANGES = varied(
    "classic",
    draw=[1],
    redeal_order=["shuffled"],
    last_on_base=[True],
    runs=["whole-or-top", "whole"],
    spaces=["waste"],
)

STUDIES = {
    "whizz": [
        Batch(varied("whizz", redeals=[2, "unlimited"]), 100 * K, (300 * K, 2 * M)),
        Batch(varied("whizz", redeals=[0, 1, 3]), 5 * K, (300 * K, 2 * M)),
    ],
    "classic": [
        Batch(presets("classic"), 300 * K, (M, 10 * M)),
        Batch(varied("classic", redeals=[0, 1, 2]), 100 * K, (M, 10 * M)),
        Batch(varied("classic", redeals=[3]), 10 * K, (M, 10 * M)),
    ],
    "strict": [
        Batch(presets("strict"), 20 * K, (300 * K, 2 * M)),
        Batch(presets("strict"), K, (10 * M,)),
    ],
    "whizz-changes": [
        Batch(WHIZZ_CHANGES, 2 * K, (300 * K,)),
        # Retrying the two settings with real columns would cost far more.
        Batch(tuple(rules for rules in WHIZZ_CHANGES if rules.runs == "any"), 2 * K, (2 * M,)),
    ],
    "classic-changes": [Batch(CLASSIC_CHANGES, 2 * K, (300 * K, 3 * M))],
    "presets": [
        Batch(presets("pysol", "rainfall", "casino"), 2 * K, (300 * K, 2 * M)),
        Batch(presets("superior"), K, (300 * K, 10 * M)),
        Batch(presets("rainbow"), K, (100 * K, 500 * K)),
        Batch(presets("storehouse"), 10 * K, (300 * K,)),
        Batch(presets("chameleon"), K, (30 * K, 150 * K)),
        Batch(presets("pysol", "rainfall", "casino"), K, (10 * M,)),
    ],
    "scores": [
        Batch(presets("whizz", "classic", "casino"), 2 * K, (300 * K, 3 * M), best_score=True)
    ],
    "players": [
        Batch(presets("whizz", "classic"), 2 * K, (M, 100 * M), players=("greedy", "expert"))
    ],
}
