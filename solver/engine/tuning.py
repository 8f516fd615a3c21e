"""Private settings, for tests and the benchmark. None changes a verdict."""

from dataclasses import dataclass

from solver.engine.turns import Turns


@dataclass(frozen=True, slots=True, kw_only=True)
class Tuning:
    """Counts are in nodes."""

    switches: int = -1  # the search's shortcuts, as bits: all of them
    slice_nodes: int = 50_000
    first_slots: int = 2048
    most_slots: int = 2**31
    first_frames: int = 256
    relax_after: int = 100
    relax_growth: int = 3
    prefix_step: int = 6
    relax_from_redeals: int = 7  # with a draw above 1
    restart_after: int = 300
    turns: Turns | None = None  # in place of those for the rules
    follow_nodes: int = 5000
    tidy: bool = True  # take the pointless moves out of a line
    plain_first: bool = True  # where cards may come back, look first for a win without that


DEFAULT_TUNING = Tuning()
