"""A game by a user's player, who may raise, stall, go round in circles or return anything."""

import ctypes
import reprlib
import threading
from collections.abc import Iterator, Sized
from contextlib import contextmanager, suppress

from solver.errors import InputError
from solver.formats.notation import parse_move
from solver.game.moves import Move
from solver.game.referee import Game
from solver.player.observation import observe
from solver.player.own import OwnPlayer
from solver.player.own.faults import PlayerError, described, place_of
from solver.wording import listed

# Twice what it takes to turn every card of the largest stock through 100 redeals.
MOST_MOVES = 10_000
SECONDS_A_MOVE = 60
_TICK_SECONDS = 1.0


class _Overdue(BaseException):
    """Not an Exception, which the player might catch."""


class _Refused(Exception):  # noqa: N818
    """What the player did wrong, to follow its name."""


def play_out(player: OwnPlayer, referee: Game) -> tuple[list[Move], int]:
    """Its moves, made on the referee's game, and how often it was asked. Raises PlayerError."""
    moves: list[Move] = []
    try:
        with _watched(moves):
            choose = player.code() if isinstance(player.code, type) else player.code
            while sum(referee.foundations) < 52 and (legal := referee.legal_moves()):
                answer = choose(observe(referee, referee.rules), list(legal), referee.rules)
                if answer is None:
                    return moves, len(moves) + 1
                move = _checked(answer, legal)
                if len(moves) == MOST_MOVES:
                    raise _Refused(
                        f"would never end, and is still playing {moves[-1]} and {move}; "
                        "return None to stop a game"
                    )
                referee.play(move)
                moves.append(move)
    except KeyboardInterrupt:
        raise
    except _Refused as fault:
        raise PlayerError(f"move {len(moves) + 1}: {player} {fault}.") from None
    except BaseException as error:
        overdue = f"gave no move in {SECONDS_A_MOVE} seconds{place_of(error)}"
        what = overdue if isinstance(error, _Overdue) else described(error)
        raise PlayerError(f"move {len(moves) + 1}: {player} {what}.") from error
    return moves, len(moves)


def _checked(answer: object, legal: list[Move]) -> Move:
    """One of the moves offered. The referee alone would let a player choose a redeal's order."""
    if isinstance(answer, str):
        with suppress(InputError):
            answer = parse_move(answer)
    if not isinstance(answer, Move):
        shown = " ".join(reprlib.repr(answer).split())
        raise _Refused(f"returned {shown}, which is neither a move nor None")
    if answer not in legal:
        raise _Refused(f"chose {answer}, which is illegal; it had {listed(legal, 'or', most=8)}")
    return legal[legal.index(answer)]


@contextmanager
def _watched(moves: Sized) -> Iterator[None]:
    """Raise _Overdue in this thread if `moves` stops growing. A signal needs the main thread."""
    thread, over = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        # Ticks, not the clock, so that a suspended process is not blamed for the time.
        made, ticks = 0, 0
        while not over.wait(_TICK_SECONDS):
            made, ticks = len(moves), ticks + 1 if len(moves) == made else 0
            if ticks >= SECONDS_A_MOVE:
                ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Overdue))
                return

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()
