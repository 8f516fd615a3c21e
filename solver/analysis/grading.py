"""How hard a winnable deal is for someone who sees no hidden card, and deals by difficulty."""

import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from typing import Literal

from solver.errors import InputError
from solver.game.deals import DEFAULT_DEALER, MAX_SEED, MS_SEEDS, SEEDS, check_seed, deal, seed_name
from solver.game.position import Position
from solver.game.rules import DEFAULT_RULES, Rules, check_rules
from solver.limits import Limits
from solver.players.playing import play_with
from solver.result import Result
from solver.wording import listed

Difficulty = Literal["easy", "medium", "hard", "expert"]

# The fewest of the panel's ten players who win a deal of each grade.
FEWEST_WINS: dict[Difficulty, int] = {"easy": 7, "medium": 4, "hard": 1, "expert": 0}
DIFFICULTIES: tuple[Difficulty, ...] = tuple(FEWEST_WINS)
NODES_PER_DEAL = 3_000_000
# Some rules have no easy deal, and some no winnable one.
MAX_MISSES = 10_000


@dataclass(frozen=True, slots=True, kw_only=True)
class GradedDeal:
    """A winnable deal. `result` is its solve, with the moves that win."""

    seed: int | str
    position: Position
    result: Result
    difficulty: Difficulty


def grade(
    position: Position,
    rules: Rules = DEFAULT_RULES,
    *,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
) -> Difficulty | None:
    """The difficulty, or None unless a solve with this budget wins the position.

    Ten programs play it without seeing hidden cards; the fewer win, the harder it is.
    """
    from solver.solving import solve

    result = solve(position, rules, max_nodes=max_nodes, timeout=timeout, memory=memory)
    return grade_winnable(position, rules) if result.verdict == "won" else None


def grade_winnable(
    position: Position, rules: Rules, wanted: Difficulty | None = None
) -> Difficulty | None:
    """Play only until the grade is settled, or give None as soon as it cannot be `wanted`."""
    from solver.analysis.panel import SIZE, panel

    wins = 0
    for played, player in enumerate(panel(rules), 1):
        wins += play_with(player, position, rules).verdict == "won"
        possible = {_difficulty(wins + more) for more in range(SIZE - played + 1)}
        if wanted and wanted not in possible:
            return None
        if len(possible) == 1:
            break
    return _difficulty(wins)


def find(
    rules: Rules = DEFAULT_RULES,
    difficulty: Difficulty | None = None,
    start: int | str | None = None,
    *,
    dealer: str = DEFAULT_DEALER,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    on_solve: Callable[[Result], None] | None = None,
) -> Iterator[GradedDeal]:
    """The winnable deals of that difficulty, or of any, in order from seed `start` or a random one.

    A deal that the budget (3M nodes by default) leaves undecided is passed over. `on_solve` is
    given the result of every deal tried. It ends once 10,000 deals in a row have not fitted.
    """
    check_rules(rules)
    if difficulty is not None and difficulty not in DIFFICULTIES:
        raise InputError(f"difficulty must be {listed(DIFFICULTIES, 'or')}, not {difficulty!r}.")
    start = random.SystemRandom().randint(1, MAX_SEED) if start is None else start
    first = check_seed(start, dealer)
    limits = asdict(Limits.of(max_nodes, timeout, memory, NODES_PER_DEAL))

    # A generator of its own, so that bad arguments are refused at the call.
    def deals() -> Iterator[GradedDeal]:
        from solver.solving import solve

        seeds, misses = MS_SEEDS if first < 0 else SEEDS[dealer], 0
        for seed in itertools.chain(range(first, seeds.stop), range(seeds.start, first)):
            position = deal(seed, rules, dealer=dealer)
            result = solve(position, rules, **limits)
            if on_solve:
                on_solve(result)
            if result.verdict == "won" and (found := grade_winnable(position, rules, difficulty)):
                misses = 0
                yield GradedDeal(
                    seed=seed_name(seed), position=position, result=result, difficulty=found
                )
            elif (misses := misses + 1) == MAX_MISSES:
                return

    return deals()


def _difficulty(wins: int) -> Difficulty:
    return next(name for name, fewest in FEWEST_WINS.items() if wins >= fewest)
