"""All pruning against none, for far longer than the tests can wait. Exits with 1 if they differ.

python -m tests.engine.soak
"""

import itertools
import random
import sys
from collections import Counter

import click

from solver.engine.switches import DEFAULT_TUNING
from solver.game.deals import deal
from solver.game.rules import PRESETS
from tests import naive
from tests.engine.checks import EAGER, preset_games, small_game, solve_with
from tests.positions import random_rules


def small_position(seed):
    return small_game(seed, sizes=(8, 26))


def whole_deal(seed):
    rules = random_rules(random.Random(seed), columns=random.Random(-seed).choice([3, 4, 4]))
    return deal(seed, rules), rules


def compare(name, make_game, wanted, first_seed, max_nodes):
    """Try games until both searches have decided `wanted` of them. Returns how many differ."""
    tally = Counter()
    for seed in itertools.count(first_seed):
        if tally["won"] + tally["lost"] >= wanted:
            break
        position, rules = make_game(seed)
        best_score = seed % 2 == 0
        options = {"best_score": best_score, "nodes": max_nodes}
        plain, _ = solve_with(position, rules, DEFAULT_TUNING, switches=0, **options)
        if plain.ran_out:
            tally["undecided"] += 1
            continue
        pruned, _ = solve_with(position, rules, EAGER if seed % 3 else DEFAULT_TUNING, **options)
        if pruned.ran_out:
            tally["undecided"] += 1
            continue
        tally[plain.verdict] += 1
        if (plain.verdict, plain.score) != (pruned.verdict, pruned.score):
            tally["differing"] += 1
            print(f"{name}: seed {seed} differs under {rules.name}", flush=True)
    counts = (f"{tally[kind]:,} {kind}" for kind in ("won", "lost", "undecided", "differing"))
    print(f"{name}, seeds {first_seed:,} to {seed - 1:,}:", ", ".join(counts), flush=True)
    return tally["differing"]


def compare_with_naive(preset, wanted):
    tally = Counter()
    games = naive.with_best_scores(preset_games(preset, 2 * wanted))
    for position, rules, best in itertools.islice(games, wanted):
        verdict = solve_with(position, rules, EAGER)[0].verdict
        score = solve_with(position, rules, EAGER, best_score=True)[0].score
        tally[verdict] += 1
        tally["differing"] += (verdict == "won", score) != (best == 52, best)
    counts = (f"{tally[kind]:,} {kind}" for kind in ("won", "lost", "differing"))
    print(f"{preset} against the naive solver:", ", ".join(counts), flush=True)
    return tally["differing"]


@click.command(help=__doc__)
@click.option("--positions", default=100_000, show_default=True)
@click.option("--deals", default=5000, show_default=True)
@click.option("--per-preset", default=2000, show_default=True, help="Against the naive solver.")
@click.option("--first-seed", default=10**6, show_default=True, help="Raise it to carry on.")
@click.option("--max-nodes", default=30_000, show_default=True)
def main(positions, deals, per_preset, first_seed, max_nodes):
    differing = compare("small positions", small_position, positions, first_seed, max_nodes)
    differing += compare("whole deals", whole_deal, deals, first_seed, max_nodes)
    differing += sum(compare_with_naive(preset, per_preset) for preset in PRESETS)
    sys.exit(1 if differing else 0)


if __name__ == "__main__":
    main()
