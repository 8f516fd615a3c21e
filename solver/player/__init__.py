"""Play without seeing hidden cards. Only the expert imports numba, and only when it is used."""

from solver.player.playing import (
    DEFAULT_EFFORT,
    PLAYERS,
    PlayResult,
    check_player,
    find_player,
    play,
    prepare,
)

__all__ = [
    "DEFAULT_EFFORT",
    "PLAYERS",
    "PlayResult",
    "check_player",
    "find_player",
    "play",
    "prepare",
]
