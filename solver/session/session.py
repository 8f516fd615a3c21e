"""A game that is played or followed, one line at a time."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from solver.analysis.grading import DIFFICULTIES
from solver.analysis.reviews import Review
from solver.budget import Budget
from solver.errors import InputError
from solver.formats.sources import clean_text, is_json, parse_json
from solver.game.moves import Move
from solver.game.partial import PartialPosition
from solver.game.position import Position
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.seeds import parse_seed
from solver.session import saves
from solver.session.coach import Coach, Prospect, Solution, Suggestion
from solver.session.commands import COMMANDS, split_command
from solver.session.history import History
from solver.session.records import ANY_ORDER, as_json, fields_of, position_from, to_dict
from solver.session.shorthand import cards_up, typed_moves
from solver.session.starts import DEFAULT_TIMEOUT, seeded_game, winnable_game
from solver.session.tabletop import Tabletop
from solver.wording import listed, quoted

MAX_LINE = 10_000


class Outcome(NamedTuple):
    """What a line did. `command` is `move`, a name in COMMANDS, or empty for nothing.

    `answer` has the moves made, the lines taken back, the files written, or the coach's answer.
    """

    command: str = ""
    answer: object = None
    error: str | None = None


class Session:
    """The game of `canfield-solve game --json`. A PartialPosition starts one that is followed.

    With `peek`, hints are exact. The budget holds for each question, 10 seconds by default.
    """

    def __init__(
        self,
        position: Position | PartialPosition | History,
        rules: Rules = DEFAULT_RULES,
        *,
        peek: bool = False,
        max_nodes: float | None = None,
        timeout: float | None = None,
        memory: float | None = None,
    ) -> None:
        self.budget = budget_for(max_nodes, timeout, memory)
        self.peek = peek
        self._suggested: tuple[Tabletop, Suggestion] | None = None
        # Entered around whatever may take a while, so that a screen can say so.
        self.thinking: Callable[[], AbstractContextManager[Any]] = nullcontext
        if not isinstance(position, History):
            position = History(start=Tabletop.laid_out(position, rules))
        self.begin(position)

    @staticmethod
    def load(file: str | os.PathLike[str], **options: Any) -> "Session":
        """Go on with a saved game. The options are those of a new Session."""
        return Session(saves.load(file), **options)

    def save(self, file: str | os.PathLike[str]) -> Path | None:
        """If the file held another game, that is moved to a numbered one, which is returned."""
        return saves.save(self.history, file)

    @property
    def table(self) -> Tabletop:
        return self.history.table

    def send(self, line: str) -> dict[str, Any]:
        """Carry out one line, and give the reply. A bad line changes nothing and sets `error`."""
        return self.reply(self.obey(line))

    def reply(self, outcome: Outcome | None = None) -> dict[str, Any]:
        """The game as it stands, with what the last line led to."""
        outcome, table = outcome or Outcome(), self.table
        deal = to_dict(table.seen)
        deal.pop("shuffle seed", None)
        record = {
            "deal": deal,
            "stock_any_order": deal.pop(ANY_ORDER, []),
            "legal": as_json(table.legal),
            "score": table.score,
            "unnamed": len(table.unnamed),
            "error": outcome.error,
        }
        match outcome.command, outcome.answer:
            case "hint" | "peek", None:
                record["hint"] = None
            case "move" | "up" | "yes", list(moves):
                record["played"] = as_json(moves)
            case _, Review() as found:
                record["review"] = fields_of(found, without=["before"])
            case _, Prospect() | Solution() as found:
                record |= to_dict(found)
            case "save", (_, Path() as aside):
                record["set_aside"] = str(aside)
            case "cards", _:
                record["history"] = [step.line for step in self.history.steps]
            case "help", _:
                record["orders"] = {name: command.meaning for name, command in COMMANDS.items()}
            case "" | "new" | "load" | "rules", _ if not outcome.error:
                record |= {name: getattr(self.history, name) for name in ("seed", "difficulty")}
                record["rules"] = table.rules.to_dict()
        return record

    def obey(self, line: str) -> Outcome:
        name = ""
        try:
            if len(line := clean_text(line, "the line").strip()) > MAX_LINE:
                raise InputError(f"a line may have at most {MAX_LINE:,} characters.")
            name, argument = split_command(line, is_naming=bool(self.table.unnamed))
            if argument and name in COMMANDS and not COMMANDS[name].argument:
                raise InputError(f"nothing follows `{name}`, but {quoted(argument)} does.")
            return Outcome(name, self._carry_out(name, argument))
        except InputError as error:
            return Outcome(name, error=str(error))

    def suggest(self, exact: bool = False) -> Suggestion:
        with self.thinking():
            if exact or (self.peek and self.table.truth):
                found = self.coach.exact_hint(self.table)
            else:
                found = self.coach.advice(self.table)
        self._suggested = self.table, found
        return found

    def begin(self, history: History) -> None:
        self.history = history
        self.coach = Coach(history.start.rules, self.budget)

    def _carry_out(self, name: str, argument: str) -> object:
        history, table = self.history, self.table
        match name:
            case "move":
                return history.play(typed_moves(table, argument))
            case "up":
                return history.play(cards_up(table))
            case "yes":
                return history.play([self._suggested_move()])
            case "saw":
                history.saw(argument)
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
                with self.thinking():
                    return self.coach.forecast(table)
            case "solution":
                history.hints += table.truth is not None
                with self.thinking():
                    return self.coach.solution(table)
            case "review" | "rewind":
                with self.thinking():
                    review = self.coach.review(history.start, table)
                return review if name == "review" else self._rewind(review)
            case "new":
                self.begin(self._new_game(argument))
            case "load":
                self.begin(saves.load(_file(name, argument)))
            case "save":
                file = _file(name, argument)
                return file, self.save(file)
        return None

    def _rewind(self, found: Review) -> list[str]:
        if found.end_verdict == "won":
            raise InputError("the game can still be won from here.")
        if found.start_verdict == "lost" and found.fatal_move is None:
            raise InputError("this game could never be won.")
        if found.fatal_move is None:
            raise InputError("the search could not tell in time which move lost the game.")
        made = [step.table.moves_made for step in self.history.steps]
        return self.history.undo(sum(count >= found.fatal_move for count in made))

    def _suggested_move(self) -> Move:
        if self._suggested and self._suggested[0] is self.table:
            found = self._suggested[1]
        else:
            found = self.suggest()
            self.history.hints += found.hint is not None
        if found.hint is None:
            raise InputError("there is no move to suggest.")
        return found.hint

    def _new_game(self, argument: str) -> History:
        rules, dealer = self.table.rules, self.history.dealer
        if is_json(argument):
            position = position_from(parse_json(argument), rules)
            return History(start=Tabletop.laid_out(position, rules), dealer=dealer)
        if any(map(str.isdigit, argument)):
            return seeded_game(parse_seed(argument, dealer), rules, dealer)
        if argument.lower() not in ("", *DIFFICULTIES):
            kinds = listed(["a seed", "a JSON deal", *DIFFICULTIES], "or")
            raise InputError(f"`new` takes {kinds}, not {quoted(argument)}.")
        with self.thinking():
            return winnable_game(rules, dealer, argument.lower() or None, self.budget)


def budget_for(max_nodes: float | None, timeout: float | None, memory: float | None) -> Budget:
    if max_nodes is None and timeout is None:
        timeout = DEFAULT_TIMEOUT
    return Budget.of(max_nodes, timeout, memory)


def _count(argument: str) -> int:
    if argument and not (argument.isdecimal() and len(argument) < 7 and int(argument)):
        raise InputError(f"{quoted(argument)} is not a number of steps.")
    return int(argument or 1)


def _file(command: str, argument: str) -> str:
    if not (name := argument.strip("'\"")):
        raise InputError(f"name a file, as in `{command} game.json`.")
    return name
