"""The verdicts along one game."""

from collections.abc import Sequence
from typing import NamedTuple

from solver.analysis.oracle import Oracle
from solver.budget import Budget
from solver.formats.deal_files import format_position
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import legal_moves, replay
from solver.game.rules import Rules
from solver.player.observation import observe
from solver.result import Verdict

Options = dict[Move, Position]


class Label(NamedTuple):
    step: int
    seen: str
    position: str
    verdict: Verdict
    moves: list[str]
    verdicts: list[Verdict]
    played: str | None


def label_game(start: Position, rules: Rules, moves: Sequence[Move], budget: Budget) -> list[Label]:
    """A label for each position of the game that has a legal move."""
    oracle = Oracle(rules, budget, None)
    steps: list[tuple[Position, Options, Move | None]] = []
    position = start
    for played in (*moves, None):
        options = {move: replay(position, rules, [move]) for move in legal_moves(position, rules)}
        _judge(oracle, position, options)
        steps.append((position, options, played))
        if played:
            position = replay(position, rules, [played])

    def known(position: Position) -> Verdict:
        return "won" if position.is_won else oracle.known.get(oracle.key(position), "unknown")

    # A later position is easier, and may decide one that the budget left open.
    for position, options, _ in reversed(steps):
        found = {*map(known, options.values())}
        if known(position) == "unknown" and ("won" in found or "unknown" not in found):
            oracle.settle([position], "won" if "won" in found else "lost")
    return [
        Label(
            step=step,
            seen=format_position(observe(position, rules)),
            position=format_position(position),
            verdict=known(position),
            moves=[*map(str, options)],
            verdicts=[*map(known, options.values())],
            played=str(played) if played else None,
        )
        for step, (position, options, played) in enumerate(steps)
        if options
    ]


def _judge(oracle: Oracle, position: Position, options: Options) -> None:
    """The timeout is for one position, and each of its searches gets a fair share."""
    oracle.restart_clock()
    if oracle.verdict(position) == "lost":
        oracle.settle(options.values(), "lost")
    for done, after in enumerate(options.values()):
        oracle.verdict(after, share=1 / (len(options) - done))
