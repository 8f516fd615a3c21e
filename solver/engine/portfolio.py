"""The two engines on one position: the search first, then both in turn.

The search answers an easy deal sooner than a formula can be built, and its hard deals are no
harder than others for the prover. Turns are counted in nodes, so every machine takes the same.
"""

from dataclasses import replace

from solver.budget import MAX_NODES
from solver.engine.lines.unfold import RingError, unfold
from solver.engine.meter import Meter
from solver.engine.sat.encoding.events import Goal, is_exact
from solver.engine.sat.prover import LEAST_BYTES, MOST_BYTES, Prover
from solver.engine.search.driver import Driver
from solver.engine.switches import TWINS, Tuning
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import replay
from solver.game.rules import Rules
from solver.result import Engine, EngineChoice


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

    def pursue(self, *, to_win: bool, keep_best: bool) -> Engine | None:
        """Look for a win, or for ever higher scores. Gives the engine that settled it, if any."""
        self._prover_nodes = 0
        try:
            if self._uses_search:
                return self._take_turns(to_win, keep_best)
            return "sat" if self._prove(to_win, MAX_NODES, False) else None
        except RingError:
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
        driver.pause_at = self._first_turn(driver) if has_prover else MAX_NODES
        settled: Engine | None = None
        try:
            for _ in driver.search(to_win=to_win, keep_best=keep_best):
                self._take_line(driver)
                searched = self.meter.nodes - started - self._prover_nodes
                if self._prove(to_win, self._share(searched), driver.has_emptied_reserve):
                    settled = "sat"
                    break
                driver.score = self.score
                driver.pause_at += driver.pause_at // 2 + 1
        finally:
            self.fired = driver.fired
            self._take_line(driver)
        return settled or ("search" if self.score == 52 or not self.meter.ran_out else None)

    def _first_turn(self, driver: Driver) -> int:
        return self.tuning.prove_after

    def _share(self, searched: int) -> int:
        """The nodes that the prover is due in all."""
        return searched * (self.tuning.prover_share if is_exact(self.rules) else 1)

    def _take_line(self, driver: Driver) -> None:
        if driver.score > self.score:
            moves = unfold(self.position, self.rules, driver.line, not driver.packed.endless)
            self._take(moves, "search")
            if self.score != driver.score:
                raise AssertionError("the referee does not confirm the search's line")

    def _take(self, moves: list[Move], finder: Engine) -> None:
        self.moves, self.finder = moves, finder
        self.score = replay(self.position, self.rules, moves).score

    def _prove(self, to_win: bool, due: int, reserve_can_empty: bool) -> bool:
        """Let the prover catch up. True if it has won, or shown that no higher score can be had."""
        while self.score < 52:
            goal = Goal(score=52 if to_win else self.score + 1)
            if self._prover is None or self._prover.goal != goal:
                self._drop_prover()
                self._prover = Prover(
                    self.position, self.rules, goal, self.meter, self._prover_memory
                )
            prover, before = self._prover, self._prover.nodes
            prover.reserve_can_empty |= reserve_can_empty
            prover.advance(before + due - self._prover_nodes, self.tuning.slice_nodes)
            self._prover_nodes += prover.nodes - before
            if prover.status != "reached":
                return prover.status == "refuted"
            self._take(prover.moves, "sat")
        return True

    def _drop_prover(self) -> None:
        if self._prover:
            self._prover.close()
            self._prover = None
