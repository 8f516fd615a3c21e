"""Luck: the value after the cards that came, less its mean over those that could have come.

It averages zero for any player, however poor the value is (Zare, "Hedging Toward Skill"). That
holds only while the real cards and the others are valued alike, so nothing here looks ahead in
the game that was played.

Two values serve. The network's can be had for every card that could have come, but it misses much.
The share of games that the network wins when it plays to the end misses nothing, but is noisy for
one card. Over many cards that noise cancels, so it gives the sum, which is then shared out.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from random import Random
from typing import Any, NamedTuple

import numpy as np

from solver.analysis.smoothing import Estimate, rough_variance, smoothed
from solver.game.cards import Card
from solver.game.moves import Move
from solver.game.partial import PartialPosition
from solver.planner.state import Records
from solver.player.chances import lifted, share_to_play
from solver.player.halving import TO_THE_END, Rollouts, Values
from solver.player.judging import Judge

# Where several cards come at once, each card is tried so many times in each place.
ROUNDS = 4
LAYOUTS = 128
# Once the budget is spent, a sample of this size stands for all outcomes, or for all layouts.
FEW = 4
# Games played to the end, from each end of a sum and for each difference within it. These are for
# so many nodes, and go with their root. Under a tenth as many games give no sum worth having.
END_LAYOUTS, DIFFERENCE_LAYOUTS = 500, 128
USUAL_NODES, NODES_WITH_FREE_REDEALS = 1_200_000, 3_600_000
# How far the network misjudges a card that it finds neither good nor bad, in an even game.
LUCK_ERROR = 0.02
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


class Total(NamedTuple):
    """The luck of the first stretches of moves, and the cost of each. One ends with a new card."""

    luck: float
    costs: dict[range, float]

    def shared_out(
        self, rough: Sequence[float], chances: Mapping[int, Estimate]
    ) -> dict[int, float]:
        """Each card's share. What its `rough` luck missed goes to where the chances moved."""
        ends, changes = [chances[0]], []
        for stretch, cost in self.costs.items():
            luck, before = rough[stretch[-1]], ends[-1].mean
            changes.append(Estimate(luck - cost, rough_variance(before, LUCK_ERROR) + luck**2))
            ends.append(chances[stretch.stop])
        shares = np.diff(smoothed(dict(enumerate(ends)), changes)) + list(self.costs.values())
        sizes = abs(shares) + 1e-9
        shares += (self.luck - shares.sum()) * sizes / sizes.sum()
        return dict(zip((stretch[-1] for stretch in self.costs), shares.tolist(), strict=True))


def total_luck(
    judge: Judge,
    seen: Sequence[PartialPosition],
    moves: Sequence[Move],
    shown: Sequence[Sequence[Card]],
    nodes: float,
) -> Total:
    """The luck of as many moves as the nodes allow, by games that the network plays to the end.

    The mean over the next card is the value before it. Where the player did as the network would,
    that is also the value after the card before, so the two cancel. What is left is the last value,
    less the first, plus the cost of each difference.
    """
    usual = NODES_WITH_FREE_REDEALS if judge.rules.redeals == "unlimited" else USUAL_NODES
    evaluator, scale = _Evaluator(judge), (nodes / usual) ** 0.5
    starts = [0, *(at + 1 for at, cards in enumerate(shown) if cards)] if scale >= 0.1 else []
    stop, last_node, costs = 0, judge.nodes + nodes, {}
    for start, end in pairwise(starts):
        states = [judge.state(seen[start]), judge.state(seen[end - 1], moves[end - 1])]
        differs = judge.glance(states[0])[0] != judge.glance(states[1])[0]
        if judge.spent >= 1 or (differs and judge.nodes >= last_node):
            break
        stop, costs[range(start, end)] = end, 0.0
        if differs:
            planned, played = evaluator.wins(states, int(DIFFERENCE_LAYOUTS * scale))
            costs[range(start, end)] = planned - played
    if not stop:
        return Total(0.0, {})
    ends = [judge.state(seen[0]), judge.state(seen[stop])]
    first, last = evaluator.wins(ends, int(END_LAYOUTS * scale))
    return Total(last - first + sum(costs.values()), costs)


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
            self._surveys[key] = float(lifted(self._play(state, 1, layouts), lift).mean())
        return self._surveys[key]

    def wins(self, states: Sequence[Records], layouts: int) -> list[float]:
        values = self._play(np.concatenate(states), TO_THE_END, layouts)
        return [float(np.mean(row == 1)) for row in values]

    def _play(self, states: Records, beats: int, layouts: int) -> Values:
        # One series for all positions would err the same way in every game.
        seed = self._judge.seed ^ Random(states[:1].tobytes()).getrandbits(62)
        self._rollouts.nodes = 0
        values = self._rollouts.play_round(states, beats, seed, 0, layouts)
        self._judge.count(self._rollouts.nodes)
        return values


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
