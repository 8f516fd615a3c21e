"""How much a position's verdict depends on the shuffles to come."""

import numbers
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from solver.analysis.searches import Progress, with_redeals_left
from solver.errors import InputError
from solver.game.cards import Pile
from solver.game.lines import positions_along
from solver.game.moves import Move
from solver.game.position import Position
from solver.game.referee import shuffled
from solver.game.rules import DEFAULT_RULES, Rules
from solver.game.validation import check_position
from solver.limits import Limit, Limits, Meter
from solver.result import EngineChoice, Result, Verdict


@dataclass(frozen=True, slots=True, kw_only=True)
class ShuffleOdds:
    """Under how many random shuffles a position can be won, by a player who knows each of them.

    `rate` is won / shuffles, and `low` and `high` are its 95% Wilson interval. `certain` means
    that no shuffle can change the verdict, so none was sampled. `without_redeal` is a win that
    needs no redeal at all, if one was found.
    """

    shuffles: int
    won: int
    lost: int
    unknown: int
    rate: float
    low: float
    high: float
    certain: bool
    without_redeal: tuple[Move, ...] | None
    nodes: int
    seconds: float
    ran_out: Limit | None


def shuffle_odds(
    position: Position,
    rules: Rules = DEFAULT_RULES,
    shuffles: int = 100,
    *,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    engine: EngineChoice = "auto",
    progress: Progress | None = None,
) -> ShuffleOdds:
    """Solve the position under random shuffles, which its shuffle seed picks so that they repeat.

    The budget holds for each shuffle. `progress` is called with the number done.
    """
    check_position(position, rules)
    if not isinstance(shuffles, numbers.Integral) or shuffles < 1:
        raise InputError(f"shuffles must be a whole number above 0, not {shuffles!r}.")
    from solver.solving import solve

    meter = Meter(Limits.of(max_nodes, timeout, memory))
    verdicts: Counter[Verdict] = Counter()
    ran_out: Limit | None = None

    def search(position: Position, rules: Rules) -> Result:
        result = solve(position, rules, engine=engine, **asdict(meter.budget))
        meter.spend(result.nodes, 0)
        return result

    last_pass = search(*with_redeals_left(position, rules, 0))
    certain = last_pass.verdict == "won" or not shuffles_matter(position, rules)
    if certain:
        settled = last_pass.verdict == "won" or position.redeals_used == rules.redeals
        result = last_pass if settled else search(position, rules)
        verdicts[result.verdict], ran_out = shuffles, result.ran_out
        low, high = float(result.verdict == "won"), float(result.verdict != "lost")
    else:
        from solver.intervals import wilson

        seeds = random.Random(position.shuffle_seed)
        for done in range(1, shuffles + 1):
            result = search(replace(position, shuffle_seed=seeds.getrandbits(64)), rules)
            verdicts[result.verdict] += 1
            ran_out = result.ran_out or ran_out
            if progress:
                progress(done)
        low, high = wilson(verdicts["won"], shuffles, verdicts["unknown"])
    return ShuffleOdds(
        shuffles=shuffles,
        won=verdicts["won"],
        lost=verdicts["lost"],
        unknown=verdicts["unknown"],
        rate=verdicts["won"] / shuffles,
        low=low,
        high=high,
        certain=certain,
        without_redeal=last_pass.moves if last_pass.verdict == "won" else None,
        nodes=meter.nodes,
        seconds=meter.seconds,
        ran_out=ran_out,
    )


def shuffles_matter(position: Position, rules: Rules) -> bool:
    """True if a shuffle to come could change the verdict. Endless shuffles show every card."""
    return (
        rules.redeal_order == "shuffled"
        and rules.redeals != "unlimited"
        and position.redeals_used < rules.redeals
        and len(position.stock) + len(position.waste) > 1
    )


def orders_to_come(position: Position, rules: Rules) -> list[Pile]:
    """Our order for each redeal that a verdict rests on, before any card is played from it."""
    if not shuffles_matter(position, rules):
        return []
    redeals = range(position.redeals_used + 1, int(rules.redeals) + 1)
    cards = position.stock + position.waste
    return [tuple(shuffled(cards, position.shuffle_seed, redeal)) for redeal in redeals]


def orders_used(position: Position, rules: Rules, moves: Sequence[Move]) -> list[Pile]:
    """Our order at each shuffled redeal in a line of play."""
    _, *reached = positions_along(position, rules, moves)
    redealt = (after for move, after in zip(moves, reached, strict=True) if move.kind == "redeal")
    return [after.stock[::-1] for after in redealt if rules.redeal_order == "shuffled"]
