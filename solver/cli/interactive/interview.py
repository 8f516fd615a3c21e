"""Asking for the face-up cards of a real game."""

from solver.cli.interactive.commentary import complaint
from solver.cli.interactive.screens import Screen
from solver.errors import InputError
from solver.game.cards import DECK
from solver.game.rules import Rules
from solver.session.commands import split_command
from solver.session.history import History
from solver.session.starts import questions_about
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
        answers = self._answers
        fault: list[str] = []
        del answers[-1 if last_only else 0 :]
        while True:
            # Asking from the start each time is what lets an answer be taken back.
            questions = questions_about(rules)
            try:
                asked = [next(questions), *[questions.send(answer) for answer in answers]]
            except StopIteration as end:
                self.history = History(start=Tabletop.laid_out(end.value, rules))
                return self.history
            except InputError as error:
                fault = [complaint(str(error))]
                answers.pop()
                continue
            # A screen that is redrawn shows the earlier answers again.
            title = f"Following your game under {rules.name}. `undo` takes back an answer."
            earlier = list(map("{}\n  {}".format, asked, answers))[-_ANSWERS_SHOWN:]
            above = [title, "", *earlier] if self.screen.is_live else []
            self.screen.show_lines([*above, *fault, asked[-1]])
            answer, fault = self.screen.ask(choices=list(map(str, DECK))).strip(), []
            is_queen = answer.lower() == "q" and "rank" in asked[-1]
            if (command := split_command(answer)[0]) == "quit" and not is_queen:
                raise EOFError
            if command == "undo":
                del answers[-1:]
            else:
                answers.append(answer)
