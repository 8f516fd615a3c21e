"""A game that is played or followed: what each line does, and that as the JSON an app reads."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from solver.analysis.fair_review import FairReview
from solver.analysis.grading import DIFFICULTIES
from solver.analysis.reviews import Review
from solver.analysis.searches import Progress
from solver.errors import IllegalMoveError, InputError
from solver.formats.records import ANY_ORDER, as_json, fields_of, position_from, to_dict
from solver.formats.text import clean_text, is_json, parse_json
from solver.game.deals import parse_seed
from solver.game.moves import DRAW, Move
from solver.game.position import PartialPosition, Position
from solver.game.rules import DEFAULT_RULES, Rules
from solver.hidden.network_files import NetworkSource, network_for, read_network
from solver.limits import Limits
from solver.result import Result
from solver.session import saves
from solver.session.autoplay import certain_win, finishing_helps, free_moves
from solver.session.coach import Coach, Prospect, Suggestion
from solver.session.commands import COMMANDS, Typed, all_raises, in_full, read_line, typed_moves
from solver.session.history import History, fix, parse_names
from solver.session.starts import DEFAULT_TIMEOUT, seeded_game, winnable_game
from solver.session.state import GameState, RefusalError, Trail, status
from solver.session.stats import stats
from solver.wording import listed, quoted

MAX_LINE = 10_000
_MOVING = ("move", "up", "yes", "finish", "saw")
_ADVICE = ("hint", "peek", "win", "solution", "review")
_SLOW = (*_ADVICE, "rewind", "yes", "finish")
_FRESH_DEAL = re.compile(rf"(?P<grade>{'|'.join(DIFFICULTIES)})(?:\s+(?P<number>[0-9]{{1,20}}))?|")
_SWITCH = {"on": True, "yes": True, "off": False, "no": False}


class Outcome(NamedTuple):
    """`command` is `move`, `error`, a name in COMMANDS, or empty for nothing.

    `answer` is a list of the moves made unasked, the coach's answer, or fields of the reply.
    """

    command: str = ""
    answer: object = None
    played: Trail = ()
    undone: Trail = ()


class Session:
    """The game of `canfield-solve game --json`. A PartialPosition starts one that is followed.

    With `peek`, hints are exact. `autoplay` fills spaces and raises safe cards; None does so
    unless the game is followed. The limits hold for each question, 10 seconds by default.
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
        self.limits = Limits.of(max_nodes, timeout, memory, default_timeout=DEFAULT_TIMEOUT)
        self.peek = peek
        self.autoplay = autoplay
        # A review ends by itself, and is repeatable unless a clock cuts it short.
        self._review_timeout = timeout and self.limits.timeout
        # The last hint, under the state that it was for.
        self.suggested: dict[GameState, Move | None] = {}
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
        history, state, outcome = self.history, self.state, outcome or Outcome()
        deal = to_dict(state.seen)
        deal.pop("shuffle seed", None)
        record = {
            "deal": deal,
            "stock_any_order": deal.pop(ANY_ORDER, []),
            "legal": as_json(state.legal),
            "score": state.score,
            "unnamed": len(state.unnamed),
            "error": None,
            "error_code": None,
            "status": status(state),
        }
        if outcome.played:
            record["played"] = [str(move) for _, move in outcome.played]
            record["moved"] = [_piles_moved(*made) for made in outcome.played]
        if outcome.undone:
            record["undone"] = [_piles_moved(*made) for made in reversed(outcome.undone)]
        if outcome.command in ("", "new", "load", "rules"):
            record |= {"seed": history.seed, "difficulty": history.difficulty}
            record["rules"] = state.rules.to_dict()
        match outcome.answer:
            case Review() as found:
                record["review"] = fields_of(found, without=["before"])
            case FairReview() as found:
                record["fair_review"] = to_dict(found)
            case Result(moves=moves, verdict=verdict, score=score):
                record |= {"solution": as_json(moves), "verdict": verdict, "best_score": score or 0}
            case Prospect() | dict() as found:
                record |= as_json(found)
        return record

    def execute(self, line: str) -> Outcome:
        name, history, before = "", self.history, self.state
        try:
            if len(line := clean_text(line, "the line").strip()) > MAX_LINE:
                raise InputError(f"a line may have at most {MAX_LINE:,} characters.")
            name, argument, names = read_line(before, line)
            if argument and name in COMMANDS and not COMMANDS[name].argument:
                raise InputError(f"nothing follows `{name}`, but {quoted(argument)} does.")
            with self.thinking() if name in _SLOW else nullcontext() as progress:
                if name in _MOVING:
                    named = [parse_names(names)] if names else []
                    history.play(in_full(before, [*self._typed(name, argument), *named]))
                    answer: object = self._autoplay()
                else:
                    answer = self._carry_out(name, argument, progress)
        except InputError as error:
            refusal = {"error": str(error), "error_code": _code_of(error, name)}
            return Outcome("error", refusal | ({"hint": None} if name in ("hint", "peek") else {}))
        if history is not self.history:
            return Outcome(name)
        history.hints += name in _ADVICE and status(before) == "playing"
        after = self.state
        return Outcome(name, answer, after.trail(before.moves_made), before.trail(after.moves_made))

    def suggest(self, exact: bool = False) -> Suggestion:
        peeks = exact or (self.peek and self.state.truth)
        found = self.coach.exact_hint() if peeks else self.coach.hint()
        self.suggested = {self.state: found.hint}
        return found

    def begin(self, history: History) -> None:
        self.coach = Coach(history, self.limits, network_for(history.start.rules, *self._expert))
        self.history = history
        if not history.steps and self._autoplay():
            history.opening = history.steps[0]

    def _autoplay(self) -> list[Move]:
        wanted = self.state.truth is not None if self.autoplay is None else self.autoplay
        if moves := free_moves(self.state) if wanted else []:
            self.history.play(moves, joined=bool(self.history.steps))
        return moves

    def _typed(self, name: str, argument: str) -> Sequence[Typed]:
        match name:
            case "saw":
                return [parse_names(argument)]
            case "up":
                return all_raises(self.state)
            case "yes":
                if self.state not in self.suggested:
                    self.history.hints += self.suggest().hint is not None
                if (move := self.suggested[self.state]) is None:
                    raise RefusalError("nothing_to_do", "there is no move to suggest.")
                return [move]
            case "finish":
                moves = certain_win(self.state, self.limits)
                self.history.hints += finishing_helps(self.state)
                return moves
        return typed_moves(self.state, argument)

    def _carry_out(self, name: str, argument: str, progress: Progress | None) -> object:
        history = self.history
        match name:
            case "fix":
                fix(history, argument)
            case "autoplay":
                if argument.lower() not in ("", *_SWITCH):
                    raise InputError(f"`autoplay` takes on or off, not {quoted(argument)}.")
                self.autoplay = _SWITCH.get(argument.lower(), True)
            case "stats":
                return {"stats": stats(self.state.rules)}
            case "cards":
                return {"history": [part for step in history.steps for part in step.parts]}
            case "help":
                return {"orders": {name: command.meaning for name, command in COMMANDS.items()}}
            case "undo":
                history.undo(_count(argument))
            case "redo":
                history.redo(_count(argument))
            case "restart":
                history.undo(len(history.steps))
            case "hint" | "peek":
                return self.suggest(exact=name == "peek")
            case "win":
                return self.coach.forecast()
            case "solution":
                return self.coach.solution()
            case "review" if not argument:
                return self.coach.fair_review(self._review_timeout, progress)
            case "review":
                if argument.lower() not in ("peek", "--peek"):
                    raise InputError(f"only `peek` may follow `review`, not {quoted(argument)}.")
                return self.coach.review()
            case "rewind":
                self._rewind()
            case "new":
                self.begin(self._new_game(argument))
            case "load":
                self.begin(saves.load(_file(name, argument)))
            case "save":
                aside = self.save(file := _file(name, argument))
                return {"saved": file} | ({"set_aside": str(aside)} if aside else {})
        return None

    def _rewind(self) -> None:
        found = self.coach.review()
        # Even a refusal to rewind tells whether the game can be won.
        self.history.hints += status(self.state) == "playing"
        if found.end_verdict == "won":
            raise RefusalError("nothing_to_do", "the game can still be won from here.")
        if found.start_verdict == "lost" and found.fatal_move is None:
            raise RefusalError("nothing_to_do", "this game could never be won.")
        if found.fatal_move is None:
            why = "the search could not tell in time which move lost the game."
            raise RefusalError("not_certain", why)
        made = [step.state.moves_made for step in self.history.steps]
        self.history.undo(sum(count >= found.fatal_move for count in made))

    def _new_game(self, argument: str) -> History:
        rules, dealer = self.state.rules, self.history.dealer
        if is_json(argument):
            position = position_from(parse_json(argument), rules)
            return History(start=GameState.initial(position, rules), dealer=dealer)
        if fresh := _FRESH_DEAL.fullmatch(argument.lower()):
            number = int(fresh["number"]) if fresh["number"] else None
            with self.thinking():
                return winnable_game(rules, dealer, fresh["grade"], self.limits, number)
        if re.fullmatch(r"\S*[0-9]\S*", argument):
            return seeded_game(parse_seed(argument, dealer), rules, dealer)
        kinds = f"a seed, a JSON deal, or {listed(DIFFICULTIES, 'or')} with up to 20 digits"
        raise InputError(f"`new` takes {kinds}, not {quoted(argument)}.")


def _code_of(error: InputError, command: str) -> str:
    if isinstance(error, RefusalError):
        return error.code
    if isinstance(error, IllegalMoveError):
        return "illegal_move"
    return "file" if command in ("save", "load", "stats") else "bad_line"


def _piles_moved(before: GameState, move: Move) -> dict[str, Any]:
    """The piles that a move takes cards from and to, and how many."""
    if move == DRAW:
        size = before.rules.draw_after(before.seen.redeals_used)
        source, target, cards = "stock", "waste", before.seen.stock[-size:]
    elif move.card is None:
        source, target, cards = "waste", "stock", before.seen.waste
    else:
        source, cards = before.locate(move.card)
        target = f"column {move.column}" if move.column else "foundation"
    return {"move": str(move), "source": source, "target": target, "count": len(cards)}


def _count(argument: str) -> int:
    if argument and not (argument.isdecimal() and len(argument) < 7 and int(argument)):
        raise InputError(f"{quoted(argument)} is not a number of steps.")
    return int(argument or 1)


def _file(command: str, argument: str) -> str:
    if not (name := argument.strip("'\"")):
        raise InputError(f"name a file, as in `{command} game.json`.")
    return name
