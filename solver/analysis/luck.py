"""Luck: the value after the cards that came, less its mean over those that could have come.

It averages zero for any player, however poor the value is (Zare, "Hedging Toward Skill"). That
holds only while the real cards and the others are valued alike, so nothing here looks ahead in
the game that was played.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any

import numpy as np

from solver.game.cards import Card
from solver.game.moves import Move
from solver.game.partial import PartialPosition
from solver.player.chances import lifted, share_to_play
from solver.player.halving import Rollouts
from solver.player.judging import Judge

# Where several cards come at once, each card is tried so many times in each place.
ROUNDS = 4
LAYOUTS = 128
# Once the budget is spent, a sample of this size stands for all outcomes, or for all layouts.
FEW = 4
_HIDING_PLACES = ("reserve", "stock", "waste", "stock_any_order", "unseen")


def values_and_luck(
    judge: Judge,
    seen: Sequence[PartialPosition],
    moves: Sequence[Move],
    shown: Sequence[Sequence[Card]],
    until: float,
) -> tuple[list[float], list[float]]:
    """The network's chance for each position, and the luck of each move."""
    evaluator = _Evaluator(judge)
    values, luck = [evaluator.value(seen[0], LAYOUTS)], []
    for before, move, after, cards in zip(seen, moves, seen[1:], shown, strict=False):
        has_time = judge.spent < until
        layouts = LAYOUTS if has_time else FEW
        if None in after.reserve[-1:]:
            value = mean = evaluator.value(before, layouts, move)
        else:
            value = mean = evaluator.value(after, layouts)
            if cards and move.card is None and evaluator.is_surveying(before):
                mean = values[-1]
            elif cards:
                outcomes = other_outcomes(before, after, cards, judge.seed)
                others = islice(outcomes, None if has_time else FEW)
                mean = float(np.mean([evaluator.value(other, FEW) for other in others]))
        values.append(value)
        luck.append(value - mean)
    return values, luck


class _Evaluator:
    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._rollouts = Rollouts(judge.rules, judge.network)
        self._surveys: dict[tuple[bytes, int], float] = {}

    def is_surveying(self, seen: PartialPosition) -> bool:
        """With free redeals the network judges only once it has seen the whole stock.

        Until then a value is the mean over the stocks that there may be. So it is already the mean
        of the values after the next draw.
        """
        rules = self._judge.rules
        known = len(seen.stock_any_order) if rules.stock_at_will else 0
        return rules.redeals == "unlimited" and (seen.stock + seen.waste).count(None) > known

    def value(self, seen: PartialPosition, layouts: int, move: Move | None = None) -> float:
        judge = self._judge
        state, lift = judge.state(seen, move), judge.network.lift * share_to_play(seen)
        if not self.is_surveying(seen):
            return float(lifted(judge.glance(state)[0], lift))
        if (key := (state.tobytes(), layouts)) not in self._surveys:
            # One series for all positions would err the same way in every game.
            seed = judge.seed ^ Random(key[0]).getrandbits(62)
            self._rollouts.nodes = 0
            values = self._rollouts.play_round(state, 1, seed, 0, layouts)
            judge.count(self._rollouts.nodes)
            self._surveys[key] = float(lifted(values, lift).mean())
        return self._surveys[key]


def other_outcomes(
    before: PartialPosition, after: PartialPosition, shown: Sequence[Card], seed: int
) -> Iterator[PartialPosition]:
    """`after` with each card that could have come in place of `shown`, the real one included.

    They come in random order, so that the first few are a fair sample too.
    """
    is_new = shown[-1] in before.unseen
    known = before.stock_any_order or before.waste
    hidden = {*shown, *after.unseen, *after.stock_any_order}
    pool = sorted(hidden.intersection(before.unseen if is_new else known))
    came = [card for card in shown if card in pool]
    random = Random(f"{seed} {pool}")
    for _ in range(ROUNDS if came[1:] else 1):
        random.shuffle(pool)
        for first in range(len(pool)):
            yield _exchanged(after, came, (pool * 2)[first : first + len(came)])


def _exchanged(seen: PartialPosition, came: list[Card], others: list[Card]) -> PartialPosition:
    put_back = (card for card in came if card not in others)
    names = dict(zip(came, others, strict=True))
    names |= {card: next(put_back) for card in others if card not in came}
    piles: dict[str, Any] = {
        pile: tuple(names.get(card, card) for card in getattr(seen, pile))
        for pile in _HIDING_PLACES
    }
    return replace(seen, **piles)
