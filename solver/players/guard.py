"""A game by a user's player, who may raise, stall, go round in circles or return anything."""

import reprlib
import signal
import sys
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from solver.errors import InputError
from solver.formats.notation import parse_move
from solver.game.moves import Move
from solver.game.observation import observe
from solver.game.position import Position
from solver.game.referee import Game
from solver.game.rules import Rules
from solver.players.custom import CustomPlayer, PlayerError, described, own_line, seeded
from solver.wording import listed

# Twice what it takes to turn every card of the largest stock through 100 redeals.
MAX_MOVES = 10_000
# Time enough for shuffled redeals to bring every card of the largest stock to the top.
MAX_IDLE_MOVES = 1000
SECONDS_PER_MOVE = 60
_TICK_SECONDS = 1.0


class OverdueError(PlayerError):
    """A player took too long over one move."""


class _Stop(BaseException):
    """Not an Exception, which the player might catch."""


def play_out(
    player: CustomPlayer, position: Position, rules: Rules, player_seed: int
) -> tuple[list[Move], int]:
    """The player's moves, and how often it was asked. Raises PlayerError."""
    game = _GuardedGame(player, Game(position, rules))
    seen = observe(position, rules)
    # Only what the player sees goes into the seed, which therefore can give no card away.
    piles = seen.foundations, *seen.columns, seen.reserve, seen.stock, seen.waste
    start = [[card and int(card) for card in pile] for pile in piles]
    with player.importing(), seeded([player_seed, seen.base, start]):
        game.play_in_time()
    place = f"move {len(game.moves) + 1}: {player}"
    if game.overdue:
        line = own_line(traceback.extract_tb(getattr(game.error, "__traceback__", None)))
        raise OverdueError(f"{place} gave no move in {SECONDS_PER_MOVE} seconds{line}.")
    if game.fault:
        raise PlayerError(f"{place} {game.fault}.") from game.error
    return game.moves, game.asked


@contextmanager
def on_seed(seed: int | str | None) -> Iterator[None]:
    """Add the seed, which a game is never told, to the line about its failure."""
    try:
        yield
    except PlayerError as error:
        if seed is None:
            raise
        raise type(error)(f"seed {seed}, {error}") from error.__cause__


class _GuardedGame:
    """`fault` is what the player did wrong, to follow its name, and `error` what it raised."""

    def __init__(self, player: CustomPlayer, referee: Game) -> None:
        self._player, self._referee, self._over = player, referee, threading.Event()
        self.moves: list[Move] = []
        self.asked, self.overdue, self.fault = 0, False, ""
        self.error: BaseException | None = None

    def play_in_time(self) -> None:
        if sys.platform == "win32" or threading.current_thread() is not threading.main_thread():
            # No signal can reach this thread. The game gets its own, which can be left behind.
            threading.Thread(target=self._play, daemon=True).start()
            try:
                self._wait()
            finally:
                self._over.set()
        else:
            # SIGURG is ignored by default, and leaves alarms and timers to the player.
            before = signal.signal(signal.SIGURG, self._interrupt)
            try:
                threading.Thread(target=self._signal_when_overdue, daemon=True).start()
                with suppress(_Stop):
                    self._play()
            finally:
                self._over.set()
                signal.signal(signal.SIGURG, before or signal.SIG_DFL)
        if isinstance(self.error, KeyboardInterrupt):
            raise self.error

    def _wait(self) -> None:
        # Ticks, not the clock, so that a suspended process is not blamed for the time.
        asked, ticks = 0, 0
        while not (self.overdue or self._over.wait(_TICK_SECONDS)):
            asked, ticks = self.asked, ticks + 1 if self.asked == asked else 0
            self.overdue = ticks >= SECONDS_PER_MOVE

    def _signal_when_overdue(self) -> None:
        self._wait()
        while not self._over.is_set():
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGURG)
            self._over.wait(_TICK_SECONDS)

    def _interrupt(self, *_: object) -> None:
        if self.overdue and not (self.error or self._over.is_set()):
            raise _Stop

    def _play(self) -> None:
        try:
            self._make_moves()
        except BaseException as error:
            self.error = error
            self.fault = described(error)
        self._over.set()

    def _make_moves(self) -> None:
        code, referee, rules = self._player.code, self._referee, self._referee.rules
        choose = code() if isinstance(code, type) else code
        reached, useful = set(), 0
        while sum(referee.foundations) < 52 and (legal := referee.legal_moves()):
            seen = observe(referee, rules)
            # With no limit on redeals, turning the stock changes nothing for good.
            turned = rules.redeals != "unlimited" and (seen.redeals_used, len(seen.stock))
            layout = seen.foundations, frozenset(seen.columns), len(seen.reserve), turned
            if layout not in reached:
                reached.add(layout)
                useful = len(self.moves)
            if len(self.moves) in (useful + MAX_IDLE_MOVES, MAX_MOVES):
                del self.moves[useful:]
                return
            self.asked += 1
            answer = choose(seen, list(legal), rules)
            if answer is None or self.overdue or self._over.is_set():
                return
            if isinstance(answer, str):
                with suppress(InputError):
                    answer = parse_move(answer)
            if fault := _objection(answer, legal):
                self.fault = fault
                return
            referee.play(move := legal[legal.index(answer)])
            self.moves.append(move)


def _objection(answer: object, legal: list[Move]) -> str:
    """It must be a move that was offered. The referee would let it choose a redeal's order."""
    if not isinstance(answer, Move):
        shown = " ".join(reprlib.repr(answer).split())
        return f"returned {shown}, which is neither a move nor None"
    if answer not in legal:
        return f"chose {answer}, which is illegal; it had {listed(legal, 'or', most=8)}"
    return ""
