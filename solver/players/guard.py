"""A game by a user's player, who may raise, stall, go round in circles or return anything."""

import reprlib
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from functools import partial

from solver.errors import InputError
from solver.formats.notation import parse_move
from solver.game.moves import Move
from solver.game.observation import observe
from solver.game.referee import Game
from solver.players.custom import CustomPlayer, PlayerError, blamed_on, own_line, seeded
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


def play_out(player: CustomPlayer, referee: Game, player_seed: int) -> tuple[list[Move], int]:
    """The player's moves, and how often it was asked. Raises PlayerError."""
    game, seen = _GuardedGame(player, referee), observe(referee, referee.rules)
    # Only what the player sees goes into the seed, which therefore can give no card away.
    piles = seen.foundations, *seen.columns, seen.reserve, seen.stock, seen.waste
    start = [[card and int(card) for card in pile] for pile in piles]
    files = player.files.importing() if player.files else nullcontext()
    with files, seeded([player_seed, seen.base, start]):
        game.play_in_time()
    place = f"move {len(game.moves) + 1}: {player}"
    if game.overdue:
        late = f"gave no move in {SECONDS_PER_MOVE} seconds"
        raise OverdueError(f"{place} {late}{own_line(game.error)}.")
    if game.error is not None:
        with blamed_on(place):
            raise game.error
    if game.fault:
        raise PlayerError(f"{place} {game.fault}.")
    return game.moves, game.asked


@contextmanager
def on_seed(seed: int | str | None) -> Iterator[None]:
    """Add the seed, which a game is never told, to the line about its failure."""
    try:
        yield
    except PlayerError as error:
        place = "" if seed is None else f"seed {seed}, "
        raise type(error)(f"{place}{error}") from error.__cause__


class _GuardedGame:
    """`fault` is what was wrong with the player's answer, and `error` what it raised."""

    def __init__(self, player: CustomPlayer, referee: Game) -> None:
        self._player, self._referee, self._over = player, referee, threading.Event()
        self.moves: list[Move] = []
        self.asked, self.overdue, self.fault = 0, False, ""
        self.error: BaseException | None = None

    def play_in_time(self) -> None:
        with ExitStack() as undo, suppress(_Stop):
            # If no signal can reach this thread, the game gets its own, which can be left behind.
            here, aside = partial(self._watch, self._over.set), partial(self._play)
            if hasattr(signal, "SIGURG") and threading.current_thread() is threading.main_thread():
                # SIGURG is ignored by default, and leaves alarms and timers to the player.
                before = signal.signal(signal.SIGURG, self._interrupt)
                undo.callback(signal.signal, signal.SIGURG, before or signal.SIG_DFL)
                stop = partial(signal.pthread_kill, threading.get_ident(), signal.SIGURG)
                here, aside = aside, partial(self._watch, stop)
            undo.callback(self._over.set)
            threading.Thread(target=aside, daemon=True).start()
            here()

    def _watch(self, stop: Callable[[], None]) -> None:
        # Ticks, not the clock, so that a suspended process is not blamed for the time.
        asked, ticks = 0, 0
        while not self._over.wait(_TICK_SECONDS):
            asked, ticks = self.asked, ticks + 1 if self.asked == asked else 0
            if ticks >= SECONDS_PER_MOVE:
                self.overdue = True
                stop()

    def _interrupt(self, *_: object) -> None:
        if self.overdue and not (self.error or self._over.is_set()):
            raise _Stop

    def _play(self) -> None:
        try:
            self.fault = self._make_moves()
        except BaseException as error:
            self.error = error
        self._over.set()

    def _make_moves(self) -> str:
        code, referee, rules = self._player.code, self._referee, self._referee.rules
        choose = code() if isinstance(code, type) else code
        reached, useful = set(), 0
        while sum(referee.foundations) < 52 and (legal := referee.legal_moves()):
            seen = observe(referee, rules)
            # With no limit on redeals, turning the stock changes nothing for good.
            is_free = rules.are_passes_free(seen.redeals_used)
            turned = not is_free and (seen.redeals_used, len(seen.stock))
            table = seen.foundations, frozenset(seen.columns), len(seen.reserve), turned
            if table not in reached:
                reached.add(table)
                useful = len(self.moves)
            if len(self.moves) in (useful + MAX_IDLE_MOVES, MAX_MOVES):
                del self.moves[useful:]
                break
            self.asked += 1
            answer = choose(seen, list(legal), rules)
            if answer is None or self.overdue or self._over.is_set():
                break
            if isinstance(answer, str):
                with suppress(InputError):
                    answer = parse_move(answer)
            if not isinstance(answer, Move):
                shown = " ".join(reprlib.repr(answer).split())
                return f"returned {shown}, which is neither a move nor None"
            # It must be one that was offered. The referee would let it choose a redeal's order.
            if answer not in legal:
                return f"chose {answer}, which is illegal; it had {listed(legal, 'or', most=8)}"
            referee.play(move := legal[legal.index(answer)])
            self.moves.append(move)
        return ""
