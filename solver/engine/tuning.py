"""Private settings, for tests and the benchmark. None changes a verdict."""

from dataclasses import dataclass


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
    explore_after: int = 1000
    sat_after: int = 10_000
    whole_game_after: int = 60_000  # until then it asks only if the reserve can be emptied
    reserve_share: int = 2  # the SAT engine's nodes for each of the search's
    sat_share: int = 10
    follow_nodes: int = 5000
    plain_first: bool = True  # where cards may come back, look first for a win without that


DEFAULT_TUNING = Tuning()
