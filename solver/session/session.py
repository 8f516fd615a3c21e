"""A game that is played or followed, one line at a time."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from solver.analysis.fair_review import FairReview
from solver.analysis.grading import DIFFICULTIES
from solver.analysis.reviews import Review
from solver.analysis.searches import Progress
from solver.errors import InputError
from solver.formats.records import position_from
from solver.formats.text import clean_text, is_json, parse_json
from solver.game.deals import parse_seed
from solver.game.moves import Move
from solver.game.position import PartialPosition, Position
from solver.game.rules import DEFAULT_RULES, Rules
from solver.hidden.network_files import NetworkSource, read_network
from solver.limits import Limits
from solver.session import saves
from solver.session.autoplay import certain_win, finishing_helps, free_moves
from solver.session.coach import Coach, Suggestion
from solver.session.commands import COMMANDS, cards_up, split_command, split_names, typed_moves
from solver.session.history import History, fix
from solver.session.replies import Outcome, reply
from solver.session.starts import DEFAULT_TIMEOUT, seeded_game, winnable_game
from solver.session.state import GameState, RefusalError, code_of, status
from solver.session.stats import stats
from solver.wording import listed, quoted

MAX_LINE = 10_000
_SWITCH = {"on": True, "yes": True, "off": False, "no": False}


class Session:
    """The game of `canfield-solve game --json`. A PartialPosition starts one that is followed.

    With `peek`, hints are exact. `autoplay` fills spaces and raises safe cards; None does so
    unless the game is followed. The budget holds for each question, 10 seconds by default.
    `goal` and `network` are the expert's, as for `play`.
    """

    def __init__(
        self,
        position: Position | PartialPosition | History,
        rules: Rules = DEFAULT_RULES,
        *,
        peek: bool = False,
        autoplay: bool | None = False,
        max_nodes: float | None = None,
        timeout: float | None = None,
        memory: float | None = None,
        goal: str | None = None,
        network: NetworkSource = None,
    ) -> None:
        self._expert = goal, None if network is None else read_network(network)
        self.budget = Limits.of(max_nodes, timeout, memory, default_timeout=DEFAULT_TIMEOUT)
        self.peek = peek
        self.autoplay = autoplay
        # A review ends by itself, and is repeatable unless a clock cuts it short.
        self._review_timeout = timeout and self.budget.timeout
        self._suggested: tuple[GameState, Suggestion] | None = None
        # Entered around whatever may take a while, so that a screen can say so.
        self.thinking: Callable[[], AbstractContextManager[Progress | None]] = nullcontext
        if not isinstance(position, History):
            position = History(start=GameState.initial(position, rules))
        self.begin(position)

    @staticmethod
    def load(file: str | os.PathLike[str], **options: Any) -> "Session":
        """Go on with a saved game. The options are those of a new Session."""
        return Session(saves.load(file), **options)

    def save(self, file: str | os.PathLike[str]) -> Path | None:
        """If the file held another game, that is moved to a numbered one, which is returned."""
        return saves.save(self.history, file)

    @property
    def state(self) -> GameState:
        return self.history.state

    def send(self, line: str) -> dict[str, Any]:
        """Carry out one line, and give the reply. A bad line changes nothing and sets `error`."""
        return self.reply(self.execute(line))

    def reply(self, outcome: Outcome | None = None) -> dict[str, Any]:
        """The game as it stands, with what the last line led to."""
        return reply(self.history, outcome or Outcome())

    def execute(self, line: str) -> Outcome:
        name, names, history, before = "", "", self.history, self.state
        try:
            if len(line := clean_text(line, "the line").strip()) > MAX_LINE:
                raise InputError(f"a line may have at most {MAX_LINE:,} characters.")
            if not (before.truth or before.unnamed):
                line, names = split_names(line)
            name, argument = split_command(line, is_naming=bool(before.unnamed))
            if argument and name in COMMANDS and not COMMANDS[name].argument:
                raise InputError(f"nothing follows `{name}`, but {quoted(argument)} does.")
            if name in ("move", "up", "yes", "finish", "saw"):
                moves = self._moves_meant(name, argument)
                history.play(moves, argument if name == "saw" else names)
                answer: object = self._autoplay()
            else:
                answer = self._carry_out(name, argument)
        except InputError as error:
            return Outcome(name, error=str(error), code=code_of(error, name))
        if history is not self.history:
            return Outcome(name)
        after = self.state
        return Outcome(name, answer, after.trail(before.moves_made), before.trail(after.moves_made))

    def suggest(self, exact: bool = False) -> Suggestion:
        with self.thinking():
            if exact or (self.peek and self.state.truth):
                found = self.coach.exact_hint(self.state)
            else:
                found = self.coach.advice(self.state)
        self._suggested = self.state, found
        return found

    def begin(self, history: History) -> None:
        self.coach = Coach(history.start.rules, self.budget, *self._expert)
        self.history = history
        if not history.steps and self._autoplay():
            history.opening = history.steps[0]

    def _autoplay(self) -> list[Move]:
        history = self.history
        wanted = self.state.truth is not None if self.autoplay is None else self.autoplay
        if moves := free_moves(self.state) if wanted else []:
            history.play(moves, joined=bool(history.steps))
        return moves

    def _moves_meant(self, name: str, argument: str) -> list[Move]:
        state = self.state
        match name:
            case "move":
                return typed_moves(state, argument)
            case "up":
                return cards_up(state)
            case "yes":
                return [self._suggested_move()]
            case "finish":
                with self.thinking():
                    moves = certain_win(state, self.budget)
                self.history.hints += finishing_helps(state)
                return moves
        return []

    def _carry_out(self, name: str, argument: str) -> object:
        history, state = self.history, self.state
        match name:
            case "fix":
                return fix(history, argument)
            case "autoplay":
                if argument.lower() not in ("", *_SWITCH):
                    raise InputError(f"`autoplay` takes on or off, not {quoted(argument)}.")
                self.autoplay = _SWITCH.get(argument.lower(), True)
            case "stats":
                return stats(state.rules)
            case "undo":
                return history.undo(_count(argument))
            case "redo":
                return history.redo(_count(argument))
            case "restart":
                return history.undo(len(history.steps))
            case "hint" | "peek":
                found = self.suggest(exact=name == "peek")
                history.hints += 1
                return found
            case "win":
                history.hints += state.truth is not None and status(state) == "playing"
                with self.thinking():
                    return self.coach.forecast(state)
            case "solution":
                history.hints += state.truth is not None
                with self.thinking():
                    return self.coach.solution(state)
            case "review":
                if argument.lower() not in ("", "peek", "--peek"):
                    raise InputError(f"only `peek` may follow `review`, not {quoted(argument)}.")
                found_out = self._review() if argument else self.fair_review()
                history.hints += status(state) == "playing"
                return found_out
            case "rewind":
                reviewed = self._review()
                # Even a refusal tells whether the game can be won.
                history.hints += status(state) == "playing"
                return self._rewind(reviewed)
            case "new":
                self.begin(self._new_game(argument))
            case "load":
                self.begin(saves.load(_file(name, argument)))
            case "save":
                file = _file(name, argument)
                return file, self.save(file)
        return None

    def fair_review(self) -> FairReview:
        with self.thinking() as progress:
            return self.coach.fair_review(self.state, self._review_timeout, progress)

    def _review(self) -> Review:
        with self.thinking():
            return self.coach.review(self.history.start, self.state)

    def _rewind(self, found: Review) -> list[str]:
        if found.end_verdict == "won":
            raise RefusalError("nothing_to_do", "the game can still be won from here.")
        if found.start_verdict == "lost" and found.fatal_move is None:
            raise RefusalError("nothing_to_do", "this game could never be won.")
        if found.fatal_move is None:
            why = "the search could not tell in time which move lost the game."
            raise RefusalError("not_certain", why)
        made = [step.state.moves_made for step in self.history.steps]
        return self.history.undo(sum(count >= found.fatal_move for count in made))

    def _suggested_move(self) -> Move:
        if self._suggested and self._suggested[0] is self.state:
            found = self._suggested[1]
        else:
            found = self.suggest()
            self.history.hints += found.hint is not None
        if found.hint is None:
            raise RefusalError("nothing_to_do", "there is no move to suggest.")
        return found.hint

    def _new_game(self, argument: str) -> History:
        rules, dealer = self.state.rules, self.history.dealer
        if is_json(argument):
            position = position_from(parse_json(argument), rules)
            return History(start=GameState.initial(position, rules), dealer=dealer)
        grade, _, number = " ".join(argument.lower().split()).partition(" ")
        if grade not in DIFFICULTIES and any(map(str.isdigit, argument)):
            return seeded_game(parse_seed(argument, dealer), rules, dealer)
        if grade not in ("", *DIFFICULTIES):
            kinds = listed(["a seed", "a JSON deal", *DIFFICULTIES], "or")
            raise InputError(f"`new` takes {kinds}, not {quoted(argument)}.")
        if number and not (number.isdecimal() and len(number) <= 20):
            raise InputError(
                f"a number of up to 20 digits may follow {grade}, not {quoted(number)}."
            )
        with self.thinking():
            wanted = int(number) if number else None
            return winnable_game(rules, dealer, grade or None, self.budget, wanted)


def _count(argument: str) -> int:
    if argument and not (argument.isdecimal() and len(argument) < 7 and int(argument)):
        raise InputError(f"{quoted(argument)} is not a number of steps.")
    return int(argument or 1)


def _file(command: str, argument: str) -> str:
    if not (name := argument.strip("'\"")):
        raise InputError(f"name a file, as in `{command} game.json`.")
    return name
