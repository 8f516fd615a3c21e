"""Asking for the face-up cards of a real game."""

from solver.cli.interactive.commentary import complaint
from solver.cli.interactive.screens import Screen
from solver.errors import InputError
from solver.game.cards import DECK
from solver.game.rules import Rules
from solver.session.commands import split_command
from solver.session.history import History
from solver.session.starts import interview
from solver.session.tabletop import Tabletop

_ANSWERS_SHOWN = 8


class Interview:
    """`history` is the game that the answers last led to."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.history: History | None = None
        self._answers: list[str] = []

    def ask(self, rules: Rules, last_only: bool = False) -> History:
        """Ask every question or, to mend a slip, the last again. Raises EOFError at `quit`."""
        answers, fault = self._answers, ""
        del answers[-1 if last_only else 0 :]
        while isinstance(question := interview(rules, answers), str):
            self.screen.show_lines([*self._so_far(rules), *filter(None, [fault]), question])
            answer, fault = self.screen.ask(choices=list(map(str, DECK))), ""
            is_queen = answer.lower() == "q" and "rank" in question
            command = None if is_queen else split_command(answer)[0]
            if command == "quit":
                raise EOFError
            if command == "undo":
                del answers[-1:]
                continue
            try:
                interview(rules, [*answers, answer])
                answers.append(answer)
            except InputError as error:
                fault = complaint(str(error))
        self.history = History(start=Tabletop.laid_out(question, rules))
        return self.history

    def _so_far(self, rules: Rules) -> list[str]:
        """A screen that is redrawn shows the earlier answers again."""
        if not self.screen.is_live:
            return []
        earlier = [
            f"{interview(rules, self._answers[:number])}\n  {answer}"
            for number, answer in enumerate(self._answers)
        ]
        title = f"Following your game under {rules.name}. `undo` takes back an answer."
        return [title, "", *earlier[-_ANSWERS_SHOWN:]]
