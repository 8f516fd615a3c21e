"""The back and forth with a person, or with a program. Each ends at `quit` or raises EOFError."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from solver.cli.game import commentary
from solver.cli.game.screens import Screen
from solver.errors import InputError
from solver.game.cards import DECK, Card
from solver.game.moves import DRAW, Move
from solver.game.partial import PartialPosition
from solver.game.rules import Rules
from solver.session.coach import Solution
from solver.session.game import Outcome, Session
from solver.session.orders import ORDERS, split_order
from solver.session.starts import interview
from solver.session.table import Table

_SECONDS_A_STEP = 0.4
_WATCH_KEYS = [
    ("Enter", "next"),
    ("b", "back"),
    ("go", "run to the end"),
    ("keep", "play on from here"),
    ("q", "my game"),
]


def converse(session: Session, screen: Screen, keep: Callable[[], None]) -> None:
    """`keep` saves the game."""
    outcome = Outcome("load")
    while outcome.order != "quit" or outcome.error:
        if page := commentary.page(session, outcome):
            screen.show_lines(page)
            if screen.is_live and (line := screen.ask("Enter goes back ", _choices(session.table))):
                outcome = session.obey(line)
            else:
                outcome = Outcome()
            continue
        if screen.is_live and isinstance(outcome.answer, Solution) and outcome.answer.solution:
            _watch(session, screen, outcome.answer)
            outcome = Outcome()
        keep()
        said = commentary.answer(session, outcome)
        prospects, suggestion = commentary.prospects(session, outcome)
        table = session.table
        marked: list[Card | None] = [None] if table.unnamed else []
        if suggestion and suggestion.hint and suggestion.hint.card is not None:
            marked.append(suggestion.hint.card)
        screen.show(session.history, said + prospects, commentary.keys(table), marked)
        outcome = session.obey(screen.ask("saw " if table.unnamed else "", _choices(table)))


def ask_about_table(rules: Rules, screen: Screen) -> PartialPosition:
    """The face-up cards of a real game."""
    asked: list[str] = []
    answers: list[str] = []
    fault: list[str] = []
    while isinstance(question := interview(rules, answers), str):
        asked[len(answers) :] = [question]
        lines = [*fault, question]
        if screen.is_live:
            earlier = [f"{text}\n  {answer}" for text, answer in zip(asked, answers, strict=False)]
            title = f"Following your game under {rules.name}. undo takes back an answer."
            lines = [title, "", *earlier[-8:], *lines]
        screen.show_lines(lines)
        answer, fault = screen.ask(choices=list(map(str, DECK))), []
        # Q is also a rank.
        match None if answer.lower() == "q" and "rank" in question else split_order(answer)[0]:
            case "quit":
                raise EOFError
            case "undo":
                del answers[-1:]
            case _:
                try:
                    interview(rules, [*answers, answer])
                    answers.append(answer)
                except InputError as error:
                    fault = [commentary.complaint(str(error))]
    return question


def _choices(table: Table) -> list[str]:
    """What Tab offers."""
    if table.unnamed:
        piles = {place.pile for place in table.unnamed}
        fits = [c for c in DECK if any(not table.objection_to_naming(pile, c) for pile in piles)]
        return [*map(str, fits), "undo"]
    return [*map(str, table.legal), *ORDERS]


def _watch(session: Session, screen: Screen, found: Solution) -> None:
    """Step through the solution on a copy of the game, a run of draws at a time."""
    history = session.history
    copy, first = replace(history, steps=list(history.steps), undone=[]), len(history.steps)
    steps, running = _runs(found.solution), False
    while True:
        done = len(copy.steps) - first
        said = [commentary.solved(found), "That is the end of it."]
        marked = []
        if done < len(steps):
            said[1] = f"Next: {commentary.coming(copy.table, steps[done])}."
            marked = [move.card for move in steps[done] if move.card is not None]
        screen.show(copy, said, commentary.key_line(_WATCH_KEYS), marked)
        word = "go" if running and done < len(steps) else screen.ask("watching ").strip().lower()
        running = False
        if word in ("", "go") and done < len(steps):
            with suppress(KeyboardInterrupt):
                time.sleep(_SECONDS_A_STEP if word else 0)
                running = word == "go"
            copy.play(steps[done])
        elif word in ("b", "back", "u", "undo") and done:
            copy.undo(1)
        elif word == "keep":
            for moves in steps[:done]:
                history.play(moves)
            return
        elif word in ("", "q", "quit", "stop"):
            return


def _runs(moves: Sequence[Move]) -> list[list[Move]]:
    runs = groupby(enumerate(moves), lambda step: -1 if step[1] == DRAW else step[0])
    return [[move for _, move in run] for _, run in runs]
