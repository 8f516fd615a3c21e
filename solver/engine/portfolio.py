"""The two engines on one position: the search first, then both in turn.

The search answers an easy deal sooner than a formula can be built, and its hard deals are no
harder than others for the prover. Turns are counted in nodes, so every machine takes the same.
"""

from dataclasses import replace

from solver.budget import MAX_NODES, Budget
from solver.engine.lines.unfold import RingError, unfold
from solver.engine.meter import Meter
from solver.engine.sat.encoding.events import Goal
from solver.engine.sat.prover import LEAST_BYTES, MOST_BYTES, Prover, goals_of_a_win
from solver.engine.search.driver import Driver
from solver.engine.switches import TWINS, Tuning
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import replay
from solver.game.rules import Rules
from solver.result import Engine, EngineChoice

_SEARCH_ON_DIVISOR = 5


class Portfolio:
    """`moves` reach `score`, the best that has been found, and the referee has replayed them."""

    def __init__(
        self, position: Position, rules: Rules, meter: Meter, tuning: Tuning, engine: EngineChoice
    ) -> None:
        self.position, self.rules, self.meter, self.tuning = position, rules, meter, tuning
        self.moves: list[Move] = []
        self.score = position.score
        self.finder: Engine = "sat" if engine == "sat" else "search"
        self.fired = 0  # the search's shortcuts that have cut something
        self._prover_memory = {
            "auto": min(MOST_BYTES, 2 * meter.memory // 3),
            "search": 0,
            "sat": meter.memory,
        }[engine]
        self._uses_search = engine != "sat"
        self._prover: Prover | None = None
        self._prover_nodes = 0
        self._asked: set[tuple[Rules, Goal]] = set()
        self._to_win = True
        self._reserve_can_empty = False

    def pursue(self, *, to_win: bool, keep_best: bool) -> Engine | None:
        """Look for a win, or for ever higher scores. Gives the engine that settled it, if any."""
        self._prover_nodes, self._to_win = 0, to_win
        try:
            if self._uses_search:
                return self._take_turns(to_win, keep_best)
            return "sat" if self._prove(MAX_NODES) else None
        except RingError:
            self.fired = 0
            self.tuning = replace(self.tuning, switches=self.tuning.switches & ~TWINS)
            return self.pursue(to_win=to_win, keep_best=keep_best)
        except MemoryError:
            self.meter.ran_out = "memory"
            return None
        finally:
            self._drop_prover()

    def _take_turns(self, to_win: bool, keep_best: bool) -> Engine | None:
        has_prover = self._prover_memory >= LEAST_BYTES
        memory = self.meter.memory - self._prover_memory * has_prover
        driver = Driver(self.position, self.rules, self.meter, self.tuning, memory)
        driver.score, started = self.score, self.meter.nodes
        driver.pause_at = self.tuning.prove_after if has_prover else MAX_NODES
        settled: Engine | None = None
        try:
            for _ in driver.search(to_win=to_win, keep_best=keep_best):
                self._take_line(driver)
                self._reserve_can_empty |= driver.has_emptied_reserve
                driver.pause_at += driver.pause_at // 4 + 1
                try:
                    if self._prove(self.meter.nodes - started - self._prover_nodes):
                        settled = "sat"
                        break
                except MemoryError:
                    driver.pause_at = MAX_NODES
                driver.score = self.score
        finally:
            self.fired |= driver.fired
            self._take_line(driver)
        return settled or ("search" if self.score == 52 or not self.meter.ran_out else None)

    def _take_line(self, driver: Driver) -> None:
        if driver.score > self.score:
            moves = unfold(self.position, self.rules, driver.line, not driver.packed.endless)
            self._take(moves, "search")
            if self.score != driver.score:
                raise AssertionError("the referee does not confirm the search's line")

    def _take(self, moves: list[Move], finder: Engine) -> None:
        self.moves, self.finder = moves, finder
        self.score = replay(self.position, self.rules, moves).score

    def _prove(self, searched: int) -> bool:
        """Let the prover catch up. True if it has won, or shown that no higher score can be had."""
        while self.score < 52 and (question := self._question()):
            rules, goal = question
            if self._prover is None or (self._prover.rules, self._prover.goal) != question:
                self._drop_prover()
                self._prover = Prover(self.position, rules, goal, self.meter, self._prover_memory)
            prover, before = self._prover, self._prover.nodes
            prover.advance(self._due(goal, searched), self.tuning.slice_nodes)
            self._prover_nodes += prover.nodes - before
            if prover.status == "open":
                return False
            if prover.status == "refuted" and rules == self.rules:
                return True
            self._asked.add(question)
            if prover.status == "reached" and goal.score:
                self._take(prover.moves, "sat")
            elif prover.moves and self._to_win and self._uses_search:
                self._search_on(prover)
        return self.score == 52

    def _question(self) -> tuple[Rules, Goal] | None:
        """The first that is worth asking and has not been answered."""
        goals = goals_of_a_win(self.position) if self._to_win else [Goal(score=self.score + 1)]
        questions = [(self.rules, goal) for goal in goals[-1 if self._reserve_can_empty else 0 :]]
        if self.rules.runs == "whole-or-top" and not self.rules.from_foundations:
            # The formula for whole columns is exact, and what it reaches these rules reach too.
            questions.append((replace(self.rules, runs="whole"), goals[-1]))
        return next((question for question in questions if question not in self._asked), None)

    def _due(self, goal: Goal, searched: int) -> int:
        """The nodes that the prover may have for a goal. A whole game costs it ten reserves."""
        tuning = self.tuning
        if goal.leave_reserve:
            return tuning.reserve_share * searched
        return tuning.prover_share * (searched - tuning.prove_whole_after)

    def _search_on(self, prover: Prover) -> None:
        """The prover's line has got past a hard part, so a short search may well finish it."""
        share = max(prover.nodes // _SEARCH_ON_DIVISOR, self.tuning.search_on_nodes)
        for quarters in (4, 3, 2) if prover.status == "beyond" else (4,):
            if self.score < 52 and (nodes := min(self.meter.allowance(), share)):
                moves = prover.moves[: len(prover.moves) * quarters // 4]
                meter = Meter(Budget.of(nodes, None, self.meter.budget.memory))
                reached = replay(self.position, self.rules, moves)
                rest = Portfolio(reached, self.rules, meter, self.tuning, "search")
                rest.pursue(to_win=True, keep_best=False)
                self.meter.spend(meter.nodes, self.tuning.slice_nodes)
                if rest.score == 52:
                    self._take(moves + rest.moves, "sat")

    def _drop_prover(self) -> None:
        if self._prover:
            self._prover.close()
            self._prover = None
