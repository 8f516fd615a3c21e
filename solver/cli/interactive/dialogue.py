"""The back and forth with a person or a program."""

from dataclasses import replace
from itertools import groupby

from solver.cli.interactive import commentary
from solver.cli.interactive.autosaver import Autosaver
from solver.cli.interactive.commentary import complaint
from solver.cli.interactive.screen import Screen
from solver.cli.terminal import compiling_notice, show_json
from solver.errors import InputError
from solver.game.cards import DECK
from solver.game.moves import DRAW
from solver.game.rules import Rules
from solver.result import Result
from solver.session.commands import COMMANDS, split_command
from solver.session.history import History
from solver.session.session import Outcome, Session
from solver.session.starts import questions_about
from solver.session.state import GameState, status

_WATCH_KEYS = [("Enter", "next"), ("b", "back"), ("keep", "play on from here"), ("q", "my game")]


class Interview:
    """Asks for the face-up cards of a real game. `history` is what the answers last led to."""

    def __init__(self, screen: Screen) -> None:
        self.screen = screen
        self.history: History | None = None
        self._answers: list[str] = []

    def ask(self, rules: Rules, last_only: bool = False) -> History:
        """Ask every question or, to correct a slip, the last again. Raises EOFError at `quit`."""
        answers = self._answers
        fault: list[str] = []
        del answers[-1 if last_only else 0 :]
        while True:
            # Asking from the start each time is what lets an answer be taken back.
            questions = questions_about(rules)
            try:
                asked = [next(questions), *[questions.send(answer) for answer in answers]]
            except StopIteration as end:
                self.history = History(start=GameState.initial(end.value, rules))
                return self.history
            except InputError as error:
                fault = [complaint(str(error))]
                answers.pop()
                continue
            # A screen that is redrawn shows the earlier answers again.
            title = f"Following your game under {rules.name}. `undo` takes back an answer."
            earlier = map("{}\n  {}".format, asked, answers)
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


def serve(session: Session, screen: Screen, autosaver: Autosaver) -> None:
    """Answer each line with a line of JSON, until `quit`. Raises EOFError at the end of input."""
    if session.peek:
        with compiling_notice():
            pass
    outcome = Outcome()
    while True:
        autosaver.keep(session.history)
        # An app may never read standard error, and a full pipe would stop the game.
        more = {"save_error": autosaver.failure, "notices": autosaver.take_notices()}
        show_json(session.reply(outcome) | {key: value for key, value in more.items() if value})
        if outcome.command == "quit":
            return
        outcome = session.execute(screen.ask())


def converse(session: Session, interview: Interview, autosaver: Autosaver) -> None:
    """The same in words and pictures."""
    screen, outcome, was = interview.screen, Outcome("load"), "playing"
    while outcome.command != "quit":
        autosaver.keep(session.history)
        if page := commentary.page(session, outcome):
            screen.show_table(page)
            line = screen.is_live and screen.ask("Enter goes back ", _choices(session.state))
            outcome = _execute(session, interview, line) if line else Outcome()
            continue
        if screen.is_live and isinstance(outcome.answer, Result) and outcome.answer.moves:
            _watch(session, screen, outcome.answer)
            outcome = Outcome()
            continue
        said, state = commentary.answer(session, outcome), session.state
        said += commentary.shuffle_caveat(session.history, outcome.answer)
        said += commentary.prospects(session, outcome)
        is_another = outcome.command in ("new", "load")
        if status(state) != "playing" and (was == "playing" or is_another) and state.moves_made:
            if screen.is_live:
                screen.show(session.history, [*said, "Reviewing the game..."], [])
            said += commentary.answer(session, session.execute("review"))
        was = status(state)
        said, marked = autosaver.take_notices() + said, session.suggested.get(state) or DRAW
        screen.show(session.history, said, commentary.keys(state), marked)
        line = screen.ask("saw " if state.unnamed else "", _choices(state))
        outcome = _execute(session, interview, line)


def _execute(session: Session, interview: Interview, line: str) -> Outcome:
    """In a game that is followed, `new` and an `undo` past the start lead to the questions."""
    history, command = session.history, split_command(line)
    is_correcting = command == ("undo", "") and history is interview.history and not history.steps
    if not (is_correcting or (command == ("new", "") and not history.start.truth)):
        return session.execute(line)
    session.begin(interview.ask(history.start.rules, last_only=is_correcting))
    return Outcome("new")


def _choices(state: GameState) -> list[str]:
    """What Tab offers."""
    if state.unnamed:
        piles = {place.pile for place in state.unnamed}
        fits = [c for c in DECK if any(not state.why_cannot_name(pile, c) for pile in piles)]
        return [*map(str, fits), "undo", "fix"]
    return [*map(str, state.legal), *COMMANDS]


def _watch(session: Session, screen: Screen, found: Result) -> None:
    """Step through the solution on a copy of the game, a run of draws at a time."""
    history = session.history
    copy, first = replace(history, steps=list(history.steps), undone=[]), len(history.steps)
    runs = groupby(enumerate(found.moves), lambda step: -1 if step[1] == DRAW else step[0])
    steps = [[move for _, move in run] for _, run in runs]
    while True:
        done = len(copy.steps) - first
        move, news = DRAW, "That is the end of it."
        if done < len(steps):
            move, times = steps[done][0], len(steps[done])
            coming = f"Draw {times} times" if times > 1 else commentary.described(copy.state, move)
            news = f"Next: {coming}."
        screen.show(copy, [commentary.solved(found), news], _WATCH_KEYS, move)
        word = screen.ask("watching ").strip().lower()
        if not word and done < len(steps):
            copy.play(steps[done])
        elif word in ("b", "back", "u", "undo") and done:
            copy.undo(1)
        elif word == "keep":
            for moves in steps[:done]:
                history.play(moves)
            return
        elif word in ("", "q", "quit", "stop"):
            return
