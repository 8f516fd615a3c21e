"""A chance for each position of a game and a cost for each move, from what the player saw.

The ending is searched exactly, backwards, for as long as that works. Before it, the network
glances at every decision, and those where it would have done something else are played on. The
largest of many noisy costs is biased upwards, so a suspect is measured again on fresh layouts,
and only that counts.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from solver.analysis.allowance import Progress
from solver.budget import Budget
from solver.game.cards import Card
from solver.game.moves import Move
from solver.game.partial import PartialPosition
from solver.game.rules import Rules
from solver.planner.state import Records
from solver.player.chances import lifted, share_to_play
from solver.player.endings import Expectimax, has_few_arrangements
from solver.player.halving import Values
from solver.player.judging import Judge
from solver.player.networks import Network

DEFAULT_NODES = 8_000_000
# Each stage may spend this share of what is left. The chances get the rest.
EXACT_SHARE, SCREENING_SHARE, MEASURING_SHARE = 0.4, 0.3, 0.6
# Enough to see that a game is over or decided, however much of it is hidden.
NODES_WITH_MANY_HIDDEN = 20_000
# The most layouts for one question, with the default budget.
SCREENING_LAYOUTS, MEASURING_LAYOUTS, CHANCE_LAYOUTS = 64, 800, 320
SCREENING, MEASURING, CHANCES = range(3)
SUSPECT = 0.04
STANDARD_ERRORS = 3


class Assessment:
    """Move number `at` is made in position number `at`, from 0.

    `better` has a plan for each move with a cost. Chances are exact from position `exact_from` on.
    A margin is half of a 95% interval.
    """

    def __init__(
        self,
        seen: Sequence[PartialPosition],
        rules: Rules,
        moves: Sequence[Move],
        shown: Sequence[Sequence[Card]],
        budget: Budget,
        seed: int,
        network: Network,
        progress: Progress | None,
    ) -> None:
        self._seen, self._rules, self._moves, self._shown = seen, rules, moves, shown
        most = budget.max_nodes or DEFAULT_NODES
        self.judge = Judge(rules, network, seed, most, budget.timeout, progress)
        self._memory = budget.memory
        self._scale = max(self.judge.max_nodes / DEFAULT_NODES, 1)
        self.chances = [0.0] * len(seen)
        self.costs = [0.0] * len(moves)
        self.chance_margins = [0.0] * len(seen)
        self.cost_margins: dict[int, float] = {}
        self.better: dict[int, tuple[Move, ...]] = {}
        self.exact_from = len(seen)
        self.unjudged: list[int] = []

    def assess(self, choices: Sequence[int]) -> None:
        """`choices` are the moves that had an alternative."""
        self._search_the_ending()
        suspects = self._screen([at for at in choices if at < self.exact_from])
        last = self.judge.mark(MEASURING_SHARE)
        for done, at in enumerate(suspects):
            if self.judge.spent >= last:
                self.unjudged.append(at)
            else:
                spent = self.judge.spent
                self._measure(at, spent + (last - spent) / (len(suspects) - done))
        self._estimate_chances()

    def _search_the_ending(self) -> None:
        judge = self.judge
        most = EXACT_SHARE * judge.max_nodes
        search = Expectimax(
            self._rules,
            most,
            judge.started + EXACT_SHARE * judge.timeout,
            lambda nodes: judge.count(nodes - judge.nodes),
            self._memory,
        )
        for at in reversed(range(len(self._seen))):
            seen = self._seen[at]
            few = has_few_arrangements(seen, self._rules)
            search.max_nodes = most if few else min(most, search.nodes + NODES_WITH_MANY_HIDDEN)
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
                self.costs[at], self.better[at] = chance - after, (ending.best, *ending.then)
            self.chances[at], self.exact_from = chance, at

    def _screen(self, choices: Sequence[int]) -> list[int]:
        """The decisions that seem to have cost something, the worst first."""
        judge = self.judge
        differences = []
        last = judge.mark(1 - SCREENING_SHARE)
        for at in choices:
            if judge.spent >= last:
                self.unjudged.append(at)
                continue
            best, reached = judge.glance(judge.state(self._seen[at]))
            played, reached_after = judge.glance(self._after(at))
            if best != played:
                differences.append((best - played, at, [reached, reached_after]))
        last = judge.mark(SCREENING_SHARE)
        costs = {}
        for cost, at, states in sorted(differences, key=lambda found: -found[0]):
            costs[at] = cost
            if judge.spent < last:
                values = judge.play_on(states, SCREENING, self._layouts(SCREENING_LAYOUTS), last)
                costs[at] = (values[0] - values[1]).mean()
        return sorted((at for at in costs if costs[at] >= SUSPECT), key=lambda at: -costs[at])

    def _measure(self, at: int, until: float) -> None:
        """After the move, the player is credited with the expert's plan or their own."""
        judge = self.judge
        best, then, reached = judge.advice(self._seen[at])
        if best in (None, self._moves[at]._replace(order=None)):
            return
        end = next((end for end in range(at, len(self._moves)) if self._shown[end]), at)
        states = [reached, self._after(end)]
        if not (self._shown[at] or None in self._seen[at + 1].reserve[-1:]):
            states.append(judge.advice(self._seen[at + 1])[2])
        values = judge.play_on(states, MEASURING, self._layouts(MEASURING_LAYOUTS), until)
        leads = values[0] - values[1 + values[1:].mean(axis=1).argmax()]
        if best and leads.mean() > STANDARD_ERRORS * leads.std() / np.sqrt(len(leads)):
            self.costs[at], self.better[at] = float(leads.mean()), (best, *then)
            self.cost_margins[at] = _margin(leads)

    def _estimate_chances(self) -> None:
        """Between two cards coming into view there is no luck, so one chance fixes the others."""
        judge, chances, costs = self.judge, self.chances, self.costs
        margins = self.chance_margins
        starts = [0, *(at + 1 for at, cards in enumerate(self._shown) if cards)]
        stretches = [range(*ends) for ends in pairwise([*starts, len(chances)])]
        stretches = [stretch for stretch in stretches if stretch[0] < self.exact_from]
        for done, stretch in enumerate(stretches):
            if self.exact_from in stretch:
                for at in reversed(range(stretch[0], self.exact_from)):
                    costs[at] = min(costs[at], 1 - chances[at + 1])
                    chances[at] = chances[at + 1] + costs[at]
                    margins[at] = margins[at + 1] + self.cost_margins.get(at, 0)
                continue
            state, until = (
                judge.state(self._seen[stretch[0]]),
                judge.mark(1 / (len(stretches) - done)),
            )
            values = judge.play_on([state], CHANCES, self._layouts(CHANCE_LAYOUTS), until)
            lift = judge.network.lift * share_to_play(self._seen[stretch[0]])
            chance = float(lifted(values.mean(), lift))
            chance = min(max(chance, sum(costs[stretch[0] : stretch.stop])), 1.0)
            margin = _margin(values[0])
            for at in stretch:
                chances[at], margins[at] = chance, margin
                margin += self.cost_margins.get(at, 0)
                if at < len(costs):
                    costs[at] = min(costs[at], chance)
                    chance -= costs[at]

    def _after(self, at: int) -> Records:
        if self._shown[at] or at + 1 == len(self._moves):
            return self.judge.state(self._seen[at], self._moves[at])
        return self.judge.state(self._seen[at + 1])

    def _layouts(self, usual: int) -> int:
        return int(usual * self._scale)


def _margin(values: Values) -> float:
    """A win and a loss are added, so that values which happen to agree do not look exact."""
    return float(1.96 * np.append(values, [0, 1]).std() / np.sqrt(len(values)))
