"""The two engines on one position: the search first, then both in turn.

The search answers an easy deal sooner than a formula can be built, and its hard deals are no
harder than others for the SAT engine. Turns are counted in nodes, so every machine takes the same.
"""

import functools
from collections.abc import Callable
from dataclasses import replace

from solver.budget import MAX_NODES, Budget
from solver.engine.board.packing import pack
from solver.engine.lines.mover import NoPlaceError
from solver.engine.meter import Meter
from solver.engine.outcomes import Lead, Lost, Outcome, Paused, Reached, Unknown
from solver.engine.quest import Quest
from solver.engine.sat.encoding.events import SAT_SCOPE
from solver.engine.sat.question import LEAST_BYTES, MOST_BYTES
from solver.engine.sat.sat_engine import SatEngine
from solver.engine.search.exact import ExactSearch
from solver.engine.search.explorer import Explorer
from solver.engine.switches import TWINS
from solver.engine.tuning import Tuning
from solver.game.position import Position
from solver.game.referee import replay
from solver.game.rules import Rules
from solver.result import EngineChoice

# Takes its turn, given how many nodes the exact search has had.
Method = Callable[[int], Outcome]
Answer = Reached | Lost | Unknown
_FOLLOW_DIVISOR = 8
_sat_can_play = functools.lru_cache(maxsize=1024)(SAT_SCOPE.holds_for)


class Portfolio:
    """`best` is the highest score that has been found, and `fired` the shortcuts that have cut."""

    def __init__(
        self, position: Position, meter: Meter, tuning: Tuning, engine: EngineChoice
    ) -> None:
        self.position, self.meter, self.tuning, self.engine = position, meter, tuning, engine
        self.best = Reached([], position.score, "sat" if engine == "sat" else "search")
        self.fired = 0

    def pursue(self, rules: Rules, *, to_win: bool, keep_best: bool) -> Answer:
        """Look for a win, or for ever higher scores until the next is `Lost`."""
        if self.best.score == 52:
            return self.best
        quest = Quest(
            self.position, rules, self.meter, self.tuning, to_win, keep_best, self.best.score
        )
        try:
            return self._by_sat(quest) if self.engine == "sat" else self._in_turns(quest)
        except NoPlaceError:
            if not self.tuning.switches & TWINS:
                raise
            self.fired = 0
            self.tuning = replace(self.tuning, switches=self.tuning.switches & ~TWINS)
            return self.pursue(rules, to_win=to_win, keep_best=keep_best)
        except MemoryError:
            return Unknown("memory")

    def _by_sat(self, quest: Quest) -> Answer:
        sat = SatEngine(quest, self.meter.memory)
        try:
            return self._play_turn(quest, sat.take_turn, MAX_NODES) or Unknown()
        finally:
            sat.close()

    def _in_turns(self, quest: Quest) -> Answer:
        sat_memory = min(MOST_BYTES, 2 * self.meter.memory // 3)
        if self.engine == "search" or sat_memory < LEAST_BYTES or not _sat_can_play(quest.rules):
            sat_memory = 0
        packed = pack(self.position, quest.rules, self.tuning.switches)
        search = ExactSearch(quest, packed, self.meter.memory - sat_memory)
        sat, methods = SatEngine(quest, sat_memory), [search.take_turn]
        if search.spare_memory:
            methods.append(Explorer(quest, packed, search.spare_memory).take_turn)
        if sat_memory:
            methods.append(sat.take_turn)
        try:
            for searched in quest.turns.rounds():
                for method in methods.copy():
                    answer = self._play_turn(quest, method, searched)
                    # The exact search goes on without a helper that can go no further.
                    if isinstance(answer, Unknown) and method != search.take_turn:
                        methods.remove(method)
                    elif answer:
                        return answer
            return Unknown()
        finally:
            self.fired |= packed.fired
            sat.close()

    def _play_turn(self, quest: Quest, method: Method, searched: int) -> Answer | None:
        """None if the method has only paused."""
        while self.best.score < 52:
            match outcome := method(searched):
                case Reached():
                    self.best, quest.score = outcome, outcome.score
                case Lead():
                    self._follow(quest, outcome)
                case Paused():
                    return None
                case Lost() | Unknown():
                    return outcome
                case _:
                    return Unknown()
        return self.best

    def _follow(self, quest: Quest, lead: Lead) -> None:
        """The SAT engine's line has got past a hard part, so a short search may well finish it."""
        if not (lead.moves and quest.to_win and self.engine == "auto"):
            return
        share = max(self.meter.nodes // _FOLLOW_DIVISOR, self.tuning.follow_nodes)
        for quarters in (4, 3, 2) if lead.is_cut else (4,):
            if self.best.score < 52 and (nodes := min(self.meter.allowance(), share)):
                moves = lead.moves[: len(lead.moves) * quarters // 4]
                meter = Meter(Budget.of(nodes, None, self.meter.budget.memory))
                reached = replay(self.position, quest.rules, moves)
                rest = Portfolio(reached, meter, self.tuning, "search")
                rest.pursue(quest.rules, to_win=True, keep_best=False)
                self.meter.spend(meter.nodes, self.tuning.slice_nodes)
                if rest.best.score == 52:
                    self.best = Reached(moves + rest.best.moves, 52, "sat")
