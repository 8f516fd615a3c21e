"""A chance for each position of a game, and luck and a cost for each move, from what was seen.

Luck is measured, and a cost is the rest of a move's change, so costs take the estimates' errors.
Blame needs more. The ending is searched exactly, backwards, for as long as that works. Before it,
the network values every decision, and those where it would have done something else are played on.
The largest of many noisy costs is biased upwards, so a suspect is measured again on fresh layouts,
and only that counts. Slips too small to prove one by one are proved by their sum.
"""

import functools
from collections.abc import Iterator, Sequence

import numpy as np

from solver.analysis import luck
from solver.analysis.luck import Estimate, Evaluator, SeenGame, Total, rough_variance
from solver.game.deals import is_forced_fill
from solver.game.moves import Move
from solver.game.observation import filled_in
from solver.game.referee import Game
from solver.hidden.endings import EXACT_NODES, Expectimax, nodes_worth_trying
from solver.hidden.rollouts import Values
from solver.limits import REVIEW_NODES, clock
from solver.players.advice import interval, lifted
from solver.structs import Records

# These stages may spend so much of the whole budget,
LUCK_SHARE, EXACT_SHARE = 0.15, EXACT_NODES / REVIEW_NODES
# and these so much of what is left. The chances get the rest.
SLIPS_SHARE, SCREENING_SHARE, MEASURING_SHARE = 0.3, 0.3, 0.6
# The most layouts for one question, with the default budget.
SCREENING_LAYOUTS, MEASURING_LAYOUTS, CHANCE_LAYOUTS = 64, 800, 320
SLIP_LAYOUTS = 96
# Each stage has its own series of layouts.
SCREENING, MEASURING, CHANCES, SLIPS = (stage << 32 for stage in range(4))
# A slip is played on only briefly, since each chance step adds more noise than a slip is worth.
SLIP_STEPS, LONG_SLIP_STEPS = 6, 2
SUSPECT = 0.04
SLIGHT = 0.003
STANDARD_ERRORS = 3
# How far the network is off in an even game. These only weigh it against the rollouts.
CHANCE_ERROR, COST_ERROR = 0.1, 0.01
# Variances for what must not bend. The start gives way only if nothing else can.
FIRM, RIGID = 1e-12, 1e-24

Plan = tuple[Move, ...]


class Assessment:
    """Move number `at` is made in position number `at`, from 0.

    `better` has a plan for each move whose cost is proved, and `slips` for those whose sum is.
    All is exact from position `exact_from` on. A margin is half of a 95% interval.
    """

    def __init__(self, evaluator: Evaluator, game: SeenGame) -> None:
        self.evaluator, self._game = evaluator, game
        self._seen, self._moves, self._shown = game
        self._advice = functools.cache(lambda at: evaluator.advice(game.seen[at]))
        self.chances, self.luck = luck.values_and_luck(evaluator, game, LUCK_SHARE)
        self.costs = [self._fall(at) for at in range(len(game.moves))]
        self.chance_margins = [0.0] * len(game.seen)
        self.cost_margins: dict[int, float] = {}
        self.better: dict[int, Plan] = {}
        self.slips: dict[int, Plan] = {}
        self.exact_from = len(game.seen)
        self.unjudged: list[int] = []

    def assess(self, choices: Sequence[int]) -> None:
        """`choices` are the moves that had an alternative."""
        evaluator = self.evaluator
        self._search_the_ending()
        estimated = self._game._replace(shown=self._shown[: self.exact_from])
        total = luck.total_luck(evaluator, estimated, LUCK_SHARE * evaluator.max_nodes)
        doubts = self._doubts([at for at in choices if at < self.exact_from])
        slight = [at for lead, at, _ in doubts if max(lead, self.costs[at]) >= SLIGHT]
        slips = self._measure_slips([at for at in slight if not self._is_before_a_late_fill(at)])
        self._prove_costs(self._screen(doubts))
        self._prove_slips(slips)
        if self.exact_from:
            self._fit(set(choices), total)

    def _is_before_a_late_fill(self, at: int) -> bool:
        """An app fills a space by itself, and its player may enter that only after some draws."""
        game = Game(filled_in(self._seen[at]), self.evaluator.rules)
        move, *later = self._moves[at:]
        return move.card is None and any(is_forced_fill(game, other) for other in later)

    def _in_turn(self, moves: Sequence[int], share: float) -> Iterator[tuple[int, float | None]]:
        """Each move, and until when it may use a fair part of the share. None once that is gone."""
        last = self.evaluator.mark(share)
        for done, at in enumerate(moves):
            spent = self.evaluator.spent
            yield at, spent + (last - spent) / (len(moves) - done) if spent < last else None

    def _fall(self, at: int) -> float:
        """What the move took from the chance, luck aside."""
        return round(self.chances[at] - self.chances[at + 1] + self.luck[at], 10) + 0.0

    def _search_the_ending(self) -> None:
        evaluator, meter, used = self.evaluator, self.evaluator.meter, self.evaluator.meter.nodes
        most = EXACT_SHARE * evaluator.max_nodes
        search = Expectimax(
            evaluator.rules,
            most,
            clock() + EXACT_SHARE * evaluator.timeout,
            lambda nodes: meter.spend(used + nodes - meter.nodes, 0),
            meter.budget.memory,
        )
        for at in reversed(range(len(self._seen))):
            seen = self._seen[at]
            worth = nodes_worth_trying(seen, evaluator.rules, most)
            search.max_nodes = min(most, search.nodes + worth)
            if at == len(self._moves):
                chance = after = search.chance(seen)
            else:
                move = self._moves[at]
                after = search.chance(seen, move) if self._shown[at] else self.chances[at + 1]
                chance = after if after in (None, 1) else search.chance(seen)
            if chance is None or after is None:
                return
            if chance > after + 1e-9:
                if not ((ending := search.ending(seen)) and ending.best):
                    return
                self.better[at] = (ending.best, *ending.then)
            self.chances[at], self.exact_from = chance, at
            if at < len(self._moves):
                self.costs[at] = chance - after if at in self.better else 0.0
                self.luck[at] = self.chances[at + 1] - after

    def _doubts(self, choices: Sequence[int]) -> list[tuple[float, int, list[Records]]]:
        """Where the network differs, the worst first: its lead, and where each plan ends."""
        evaluator = self.evaluator
        differences = []
        last = evaluator.mark(1 - SCREENING_SHARE)
        for at in choices:
            if evaluator.spent >= last:
                self.unjudged.append(at)
                continue
            best, reached = evaluator.static_eval(evaluator.state(self._seen[at]))
            played, reached_after = evaluator.static_eval(self._after(at))
            if best != played:
                differences.append((best - played, at, [reached, reached_after]))
        return sorted(differences, key=lambda found: -found[0])

    def _screen(self, doubts: Sequence[tuple[float, int, list[Records]]]) -> list[int]:
        """The decisions that seem to have cost something, the worst first."""
        evaluator = self.evaluator
        last = evaluator.mark(SCREENING_SHARE)
        costs, layouts = {}, self._layouts(SCREENING_LAYOUTS)
        for cost, at, states in doubts:
            costs[at] = cost
            if evaluator.spent < last:
                values = evaluator.play_on(states, SCREENING, layouts, last)
                costs[at] = (values[0] - values[1]).mean()
        return sorted((at for at in costs if costs[at] >= SUSPECT), key=lambda at: -costs[at])

    def _rivals(self, at: int) -> tuple[Plan, list[Records]] | None:
        """The expert's plan, unless it starts with the move played, and the states to compare.

        Its end is the first. After the move, the player is credited with the expert's plan or
        their own.
        """
        best, then, reached = self._advice(at)
        if best is None or best == self._moves[at]._replace(order=None):
            return None
        end = next((end for end in range(at, len(self._moves)) if self._shown[end]), at)
        states = [reached, self._after(end)]
        if not (self._shown[at] or None in self._seen[at + 1].reserve[-1:]):
            states.append(self._advice(at + 1)[2])
        return (best, *then), states

    def _prove_costs(self, suspects: Sequence[int]) -> None:
        layouts = self._layouts(MEASURING_LAYOUTS)
        for at, until in self._in_turn(suspects, MEASURING_SHARE):
            if until is None:
                self.unjudged.append(at)
            elif rivals := self._rivals(at):
                plan, states = rivals
                leads = _leads(self.evaluator.play_on(states, MEASURING, layouts, until))
                if leads.mean() > STANDARD_ERRORS * leads.std() / np.sqrt(len(leads)):
                    self.costs[at], self.better[at] = float(leads.mean()), plan
                    self.cost_margins[at] = _margin(leads)

    def _measure_slips(self, doubts: Sequence[int]) -> dict[int, tuple[Plan, Values]]:
        """Each has layouts of its own, so that their errors are independent."""
        steps = LONG_SLIP_STEPS if self.evaluator.rules.redeals == "unlimited" else SLIP_STEPS
        found, layouts = {}, self._layouts(SLIP_LAYOUTS)
        for at, until in self._in_turn(doubts, SLIPS_SHARE):
            if until is not None and (rivals := self._rivals(at)):
                plan, states = rivals
                values = self.evaluator.rounds(states, steps, SLIPS ^ at, layouts, until)
                found[at] = plan, _leads(values)
        return found

    def _prove_slips(self, measured: dict[int, tuple[Plan, Values]]) -> None:
        found = {at: one for at, one in measured.items() if at not in self.better}
        total = sum(leads.mean() for _, leads in found.values())
        variance = sum(leads.var(ddof=1) / len(leads) for _, leads in found.values())
        if total > STANDARD_ERRORS * np.sqrt(variance):
            for at, (plan, leads) in found.items():
                self.costs[at], self.slips[at] = float(leads.mean()), plan
                self.cost_margins[at] = _margin(leads)

    def _fit(self, choices: set[int], total: Total) -> None:
        """Make chances, luck and costs add up, first by moving luck and then by moving costs."""
        last = min(self.exact_from, len(self._moves))
        estimates = self._estimate_chances()
        estimates[0] = Estimate(estimates[0].mean, FIRM)
        if last == self.exact_from:
            estimates[last] = Estimate(self.chances[last], 0.0)
        for at, share in total.shared_out(self.luck, estimates).items():
            self.luck[at] = share
        for stretch, cost in total.costs.items():
            made = choices.intersection(stretch)
            for at in made.difference(self.better, self.slips):
                self.costs[at] = cost / len(made)
        changes = [self._change(at, at in choices) for at in range(last)]
        self.chances[: last + 1] = luck.smoothed(estimates, changes)
        if not choices:
            self.luck[:last] = np.diff(self.chances[: last + 1]).tolist()
        self.costs[:last] = map(self._fall, range(last))

    def _change(self, at: int, is_choice: bool) -> Estimate:
        """Luck and proved costs stay as they are. The other decisions take what does not fit."""
        cost = self.costs[at] if is_choice else 0.0
        if at in self.better or not is_choice:
            variance = RIGID
        elif at in self.slips:
            variance = (self.cost_margins[at] / 1.96) ** 2 / 4
        else:
            variance = rough_variance(self.chances[at], COST_ERROR) + cost**2
        return Estimate(self.luck[at] - cost, variance)

    def _estimate_chances(self) -> dict[int, Estimate]:
        """One for the start and for each card that came into view, with every position's margin."""
        evaluator = self.evaluator
        starts = [at for at in range(self.exact_from) if not at or self._shown[at - 1]]
        # The first and the last are told in words, so they are always played on.
        ends = starts[:1] + starts[1:][-1:] * (self.exact_from == len(self._seen))
        estimates, layouts = {}, self._layouts(CHANCE_LAYOUTS)
        for done, at in enumerate(dict.fromkeys(ends + starts)):
            chance = self.chances[at]
            estimates[at] = Estimate(chance, rough_variance(chance, CHANCE_ERROR))
            if at in ends or evaluator.spent < 1:
                parts = min(len(starts) - done, 5 if at in ends else len(starts))
                state = evaluator.state(self._seen[at])
                (values,) = evaluator.play_on([state], CHANCES, layouts, evaluator.mark(1 / parts))
                chance = float(lifted(values.mean(), evaluator.lift(self._seen[at])))
                estimates[at] = Estimate(chance, (_margin(values) / 1.96) ** 2)
        margin = 0.0
        for at in range(self.exact_from):
            if at in estimates:
                margin = _chance_margin(estimates[at], evaluator.network.doubt)
            self.chance_margins[at] = margin
            margin += self.cost_margins.get(at, 0)
        return estimates

    def _after(self, at: int) -> Records:
        if self._shown[at] or at + 1 == len(self._moves):
            return self.evaluator.state(self._seen[at], self._moves[at])
        return self.evaluator.state(self._seen[at + 1])

    def _layouts(self, usual: int) -> int:
        return int(usual * max(self.evaluator.max_nodes / REVIEW_NODES, 1))


def _leads(values: Values) -> Values:
    """The first row's, over the best of the others."""
    leads: Values = values[0] - values[1 + values[1:].mean(axis=1).argmax()]
    return leads


def _chance_margin(estimate: Estimate, doubt: float) -> float:
    """The longer side of the interval that a hint would give."""
    chance, sampling = estimate.mean, 1.96 * estimate.variance**0.5
    low, high = interval(chance, chance - sampling, chance + sampling, doubt)
    return float(max(chance - low, high - chance))


def _margin(values: Values) -> float:
    """A win and a loss are added, so that values which happen to agree do not look exact."""
    return float(1.96 * np.append(values, [0, 1]).std() / np.sqrt(len(values)))
