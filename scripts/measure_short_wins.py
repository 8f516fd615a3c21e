"""Print the median moves and redeals of wins, as solved and as shortened. Every line is replayed.

python scripts/measure_short_wins.py --wins 300
"""

import argparse
import itertools
import time
from statistics import median

from solver.analysis.short_wins import shorten
from solver.analysis.trimming import redeals_in
from solver.game.deals import deal
from solver.game.referee import replay
from solver.game.rules import Rules
from solver.solving import solve

SETTINGS = (Rules.preset(), Rules.preset(redeals="unlimited"), Rules.preset("classic"))
# Nothing was tuned on these deals.
FIRST_SEED = 3_100_000_000
NODES_A_SOLVE = 10**6


def measure(rules: Rules, wins: int, first_seed: int) -> str:
    as_solved, shortened, seconds = [], [], []
    for seed in itertools.count(first_seed):
        position = deal(seed, rules)
        result = solve(position, rules, max_nodes=NODES_A_SOLVE)
        if result.verdict == "won":
            started = time.process_time()
            moves = shorten(position, rules, result.moves)
            seconds.append(time.process_time() - started)
            if not replay(position, rules, moves).is_won:
                raise SystemExit(f"the short line for seed {seed} does not win")
            as_solved.append(result.moves)
            shortened.append(moves)
        if len(shortened) == wins:
            break
    cells = [
        f"{median(map(size, lines)):g}"
        for size in (len, redeals_in)
        for lines in (as_solved, shortened)
    ]
    return f"| `{rules.name}` | {' | '.join(cells)} | {median(seconds):.2f} | {max(seconds):.1f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--wins", type=int, default=300)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    given = parser.parse_args()
    if given.wins < 1:
        parser.error("--wins must be above 0")
    print("| rules | moves, solved | short | redeals, solved | short | median s | slowest s |")
    print("| --- |" + " ---: |" * 6)
    for rules in SETTINGS:
        print(measure(rules, given.wins, given.first_seed), flush=True)


if __name__ == "__main__":
    main()
