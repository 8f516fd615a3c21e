"""Estimates of a chance within one budget, and the luck that they measure.

Luck is the value after the cards that came, less its mean over those that could have come. It
averages zero for any player, however poor the value is (Zare, "Hedging Toward Skill"). That holds
only while the real cards and the others are valued alike, so nothing here looks ahead in the game
that was played.

Two values serve. The network's can be had for every card that could have come, but it misses much.
The share of games that the network wins when it plays to the end misses nothing, but is noisy for
one card. Over many cards that noise cancels, so it gives the sum, which is then shared out.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, pairwise
from random import Random
from typing import Any, NamedTuple

import numpy as np

from solver.analysis.searches import Progress
from solver.game.cards import Card
from solver.game.moves import Move
from solver.game.position import PartialPosition
from solver.game.rules import Rules
from solver.hidden.plan_search import CARD_VALUES, ENOUGH, MARGIN, encode_state, search
from solver.hidden.rollouts import TO_THE_END, Rollouts, Values
from solver.limits import MAX_NODES, Limits, Meter
from solver.players.advice import lifted, share_to_play
from solver.players.expert import Planner
from solver.players.playing import PlayerSpec
from solver.structs import Records

LAYOUTS_PER_ROUND = 16
# After so many chance steps the network judges a game. The end is far noisier for its cost.
CHANCE_STEPS = 20
# With unlimited redeals a chance step turns a reserve card, not just one of the stock.
LONG_CHANCE_STEPS = 6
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


class Evaluator:
    """A chance, from the network's own value to many rollouts, all charged to one meter.

    Each state is an array of one, as the planner has them.
    """

    def __init__(
        self, rules: Rules, expert: PlayerSpec, budget: Limits, progress: Progress | None = None
    ) -> None:
        self.rules, self.seed, self._effort = rules, expert.seed, expert.effort
        self.network = expert.prepared(rules).network_for(rules)
        self.meter = Meter(budget, progress)
        self.max_nodes, self.timeout = budget.max_nodes or MAX_NODES, budget.timeout or math.inf
        self._rollouts = Rollouts(rules, self.network)
        self._static_evals: dict[bytes, tuple[float, Records]] = {}
        self._surveys: dict[tuple[bytes, int, int], float] = {}

    @property
    def spent(self) -> float:
        """The share of the budget that is gone."""
        return max(self.meter.nodes / self.max_nodes, self.meter.seconds / self.timeout)

    def mark(self, share: float) -> float:
        """What `spent` will be once this share of what is left is gone."""
        return self.spent + share * (1 - self.spent)

    def lift(self, seen: PartialPosition) -> float:
        return self.network.lift * share_to_play(seen)

    def state(self, seen: PartialPosition, move: Move | None = None) -> Records:
        return encode_state(seen, self.rules, move)

    def static_eval(self, state: Records) -> tuple[float, Records]:
        """The network's value for its favourite plan, and where that leads."""
        if known := self._static_evals.get(key := state.tobytes()):
            return known
        nodes = self._rollouts.tree.nodes
        nodes[0] = state[0]
        end, size = search(self._rollouts.tree, ENOUGH, MARGIN)
        self.meter.spend(size, 0)
        score = int(nodes["up"][end]).bit_count()
        goes_on = score < 52 and (nodes["exposed"][end] or (end and size == len(nodes)))
        value = (1 + math.tanh(nodes["logit"][end] / 2)) / 2 if goes_on else float(score == 52)
        return self._static_evals.setdefault(key, (value, nodes[end : end + 1].copy()))

    def advice(self, seen: PartialPosition) -> tuple[Move | None, tuple[Move, ...], Records]:
        """The expert's move, the rest of its plan, and where that leads."""
        expert = Planner(self.rules, self.seed, self._effort, self.network)
        best = expert.choose(seen)
        self.meter.spend(expert.nodes, 0)
        return best, expert.intentions(seen.base), expert.destination

    def is_surveying(self, seen: PartialPosition) -> bool:
        """With free redeals the network judges only once it has seen the whole stock.

        Until then a value is the mean over the stocks that there may be. So it is already the mean
        of the values after the next draw.
        """
        known = len(seen.stock_any_order) if self.rules.stock_at_will else 0
        is_free = self.rules.are_passes_free(seen.redeals_used)
        return is_free and (seen.stock + seen.waste).count(None) > known

    def value(self, seen: PartialPosition, layouts: int, move: Move | None = None) -> float:
        """The expert's chance, by the network's value alone."""
        state, lift = self.state(seen, move), self.lift(seen)
        if not self.is_surveying(seen):
            return float(lifted(self.static_eval(state)[0], lift))
        if (key := (state.tobytes(), layouts, self.seed)) not in self._surveys:
            self._surveys[key] = float(lifted(self._sample([state], 1, layouts), lift).mean())
        return self._surveys[key]

    def wins(self, states: Sequence[Records], layouts: int) -> list[float]:
        """The share of games that the network wins from each state."""
        return [float(np.mean(row == 1)) for row in self._sample(states, TO_THE_END, layouts)]

    def rounds(
        self, states: Sequence[Records], chance_steps: int, series: int, layouts: int, until: float
    ) -> Values:
        """A value for each state on each layout of a series, until so much has been `spent`."""
        stack, seed, rounds = np.concatenate(states), self.seed ^ series, []
        for first in range(0, layouts, LAYOUTS_PER_ROUND):
            rounds.append(self._roll_out(stack, chance_steps, seed, first, LAYOUTS_PER_ROUND))
            if self.spent >= until:
                break
        return np.hstack(rounds)

    def play_on(self, states: Sequence[Records], series: int, layouts: int, until: float) -> Values:
        """The same as chances, though a value has a little credit for each card up in a loss."""
        chance_steps = LONG_CHANCE_STEPS if self.rules.redeals == "unlimited" else CHANCE_STEPS
        values = self.rounds(states, chance_steps, series, layouts, until)
        credit = CARD_VALUES["win"] * int(states[0]["up"][0]).bit_count()
        lost = np.isin(values, np.arange(52) * CARD_VALUES["win"]) | (values < credit)
        return np.where(lost, 0, (values - credit) / (1 - credit))

    def _sample(self, states: Sequence[Records], steps: int, layouts: int) -> Values:
        """On a series of their own, as one for all would err the same way in every game."""
        seed = self.seed ^ Random(states[0].tobytes()).getrandbits(62)
        return self._roll_out(np.concatenate(states), steps, seed, 0, layouts)

    def _roll_out(self, states: Records, steps: int, seed: int, first: int, layouts: int) -> Values:
        self._rollouts.nodes = 0
        values = self._rollouts.play_round(states, steps, seed, first, layouts)
        self.meter.spend(self._rollouts.nodes, 0)
        return values


class Estimate(NamedTuple):
    mean: float
    variance: float


def rough_variance(chance: float, error: float) -> float:
    """`error` is for an even game. It is less where a game is all but decided."""
    return error**2 * (0.01 + 4 * chance * (1 - chance))


def smoothed(chances: Mapping[int, Estimate], changes: Sequence[Estimate]) -> list[float]:
    """One curve from rough chances and changes, by the Rauch-Tung-Striebel (Kalman) smoother.

    It has a chance for before each change and after the last. `chances` must have the first.
    """
    filtered = [chances[0]]
    for at, change in enumerate(changes, 1):
        mean, variance = filtered[-1].mean + change.mean, filtered[-1].variance + change.variance
        if found := chances.get(at):
            trust = variance / (variance + found.variance)
            mean, variance = mean + trust * (found.mean - mean), trust * found.variance
        filtered.append(Estimate(mean, variance))
    curve = [_clipped(filtered.pop().mean)]
    for (mean, variance), change in zip(reversed(filtered), reversed(changes), strict=True):
        trust = variance / (variance + change.variance)
        curve.append(_clipped(mean + trust * (curve[-1] - change.mean - mean)))
    return curve[::-1]


def _clipped(chance: float) -> float:
    return min(max(round(chance, 12), 0.0), 1.0)


class SeenGame(NamedTuple):
    """What was `seen` before each move and after the last, and the cards that each has `shown`."""

    seen: Sequence[PartialPosition]
    moves: Sequence[Move]
    shown: Sequence[tuple[Card, ...]]


def values_and_luck(
    evaluator: Evaluator, game: SeenGame, until: float
) -> tuple[list[float], list[float]]:
    """The network's chance for each position, and the luck of each move."""
    seen, moves, shown = game
    values, luck = [evaluator.value(seen[0], LAYOUTS)], []
    for before, move, after, cards in zip(seen, moves, seen[1:], shown, strict=False):
        has_time = evaluator.spent < until
        layouts = LAYOUTS if has_time else FEW
        if None in after.reserve[-1:]:
            value = mean = evaluator.value(before, layouts, move)
        else:
            value = mean = evaluator.value(after, layouts)
            if cards and move.card is None and evaluator.is_surveying(before):
                mean = values[-1]
            elif cards:
                outcomes = other_outcomes(before, after, cards, evaluator.seed)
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


def total_luck(evaluator: Evaluator, game: SeenGame, nodes: float) -> Total:
    """The luck of as many moves as the nodes allow, by games that the network plays to the end.

    The mean over the next card is the value before it. Where the player did as the network would,
    that is also the value after the card before, so the two cancel. What is left is the last value,
    less the first, plus the cost of each difference.
    """
    seen, moves, shown = game
    usual = NODES_WITH_FREE_REDEALS if evaluator.rules.redeals == "unlimited" else USUAL_NODES
    scale = (nodes / usual) ** 0.5
    starts = [0, *(at + 1 for at, cards in enumerate(shown) if cards)] if scale >= 0.1 else []
    stop, last_node, costs = 0, evaluator.meter.nodes + nodes, {}
    for start, end in pairwise(starts):
        states = [evaluator.state(seen[start]), evaluator.state(seen[end - 1], moves[end - 1])]
        differs = evaluator.static_eval(states[0])[0] != evaluator.static_eval(states[1])[0]
        if evaluator.spent >= 1 or (differs and evaluator.meter.nodes >= last_node):
            break
        stop, costs[range(start, end)] = end, 0.0
        if differs:
            planned, played = evaluator.wins(states, int(DIFFERENCE_LAYOUTS * scale))
            costs[range(start, end)] = planned - played
    if not stop:
        return Total(0.0, {})
    ends = [evaluator.state(seen[0]), evaluator.state(seen[stop])]
    first, last = evaluator.wins(ends, int(END_LAYOUTS * scale))
    return Total(last - first + sum(costs.values()), costs)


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
