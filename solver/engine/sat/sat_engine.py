"""The SAT engine on a quest: the questions worth asking, one after another."""

from dataclasses import replace

from solver.engine.outcomes import PAUSE, Lead, Lost, Outcome, Reached
from solver.engine.quest import Quest
from solver.engine.sat.encoding.events import Goal
from solver.engine.sat.question import Question, goals_of_a_win
from solver.game.rules import Rules


class SatEngine:
    def __init__(self, quest: Quest, memory: int) -> None:
        self.quest, self.memory = quest, memory
        self._question: Question | None = None
        self._answered: set[tuple[Rules, Goal]] = set()

    def close(self) -> None:
        if self._question:
            self._question.close()

    def take_turn(self, searched: int) -> Outcome:
        """Catch up with a search that has used so many nodes."""
        quest, turns = self.quest, self.quest.turns
        reserve_nodes, game_nodes = turns.reserve_nodes(searched), turns.game_nodes(searched)
        while (reserve_nodes or game_nodes) and (question := self._next_question()):
            due = reserve_nodes if question.goal.leave_reserve else game_nodes
            outcome = question.advance(due, quest.tuning.slice_nodes)
            if isinstance(outcome, Reached | Lead | Lost):
                self._answered.add((question.rules, question.goal))
            match outcome:
                case Lost() if question.rules != quest.rules:
                    continue
                case Reached(moves) if question.goal.leave_reserve:
                    return Lead(moves, is_cut=False)
            return outcome
        return PAUSE

    def _next_question(self) -> Question | None:
        """The first that is worth asking and has not been answered."""
        quest, rules = self.quest, self.quest.rules
        goals = goals_of_a_win(quest.position) if quest.to_win else [Goal(score=quest.score + 1)]
        wanted = [(rules, goal) for goal in goals[-1 if quest.reserve_can_empty else 0 :]]
        if rules.runs == "whole-or-top" and not rules.from_foundations:
            # The formula for whole columns is exact, and what it reaches these rules reach too.
            wanted.append((replace(rules, runs="whole"), goals[-1]))
        if not (wanted := [asked for asked in wanted if asked not in self._answered]):
            return None
        if not self._question or (self._question.rules, self._question.goal) != wanted[0]:
            self.close()
            self._question = Question(quest.position, *wanted[0], quest.meter, self.memory)
            self._question.tidy = quest.tuning.tidy
        return self._question
