"""Runs either search in slices against a budget. The size of a slice changes no result."""

from solver.engine.lines.unfold import unfold
from solver.engine.outcomes import PAUSE, Lost, Outcome, Reached, Unknown
from solver.engine.quest import Quest
from solver.engine.search.depth_first import EXHAUSTED, FOUND, PAUSED
from solver.engine.search.frontier import Frontier
from solver.engine.search.workspace import OUT_OF_MEMORY, Workspace


def advance(space: Workspace | Frontier, quest: Quest, until_nodes: int) -> Outcome:
    """Search until there is an answer, or the space has so many nodes."""
    meter, line, score = quest.meter, None, quest.score
    slice_nodes = max(quest.tuning.slice_nodes // space.packed.passes_open**2, 1)
    while score < 52:
        before, allowed = space.nodes, meter.allowance()
        status = space.advance(
            min(allowed, slice_nodes, until_nodes - before),
            goal=52 if quest.to_win else score + 1,
            incumbent=score if quest.keep_best else 51,
        )
        meter.spend(space.nodes - before, slice_nodes)
        if status == FOUND:
            line, score = space.line(), space.score()
        elif status != PAUSED or space.nodes >= until_nodes or not allowed:
            break
    # Only the last line is worth unfolding. The next call gives the status that followed it.
    if line is not None:
        mover = unfold(quest.position, quest.rules, line, not space.packed.endless)
        moves, end = mover.finish(tidied=quest.tuning.tidy)
        if end.score != score:
            raise AssertionError("the referee does not confirm the search's line")
        return Reached(moves, score, "search")
    # The best-first search may find a line, and never proves a loss.
    if status == EXHAUSTED and isinstance(space, Workspace):
        return Lost("exhausted")
    if status == PAUSED:
        return PAUSE if space.nodes >= until_nodes else Unknown(meter.limit_reached)
    return Unknown("memory" if status == OUT_OF_MEMORY else None)
