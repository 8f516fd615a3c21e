"""Whether stated chances are true, and the lifts that make them so. Fit and measure on other seeds.

\b
python scripts/measure_chances.py fit whizz-2 strict --seeds 1-1000
python scripts/measure_chances.py bands --seeds 30001-30300
python scripts/measure_chances.py low --seeds 40001-40300

A chance is that of the expert's move, worked out as a hint's is but on fewer layouts. Positions
that a short search settles are left out, since the hint is exact there.

The table in docs/players.md is from `bands`, with a `--rules` for each setting: the three main ones
on seeds 30001-30800, and the other presets on 30001-30150.

The shipped lifts were fitted on seeds 6101-10000 for `whizz-2`, 1-2000 for `classic-2` and both
with unlimited redeals, and 1-1000 for the other numbers of redeals; on 1-400 for `casino`,
`storehouse`, `chameleon` and `acme`, 1-100 for the other presets, and 1-300 for the rest.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

import click
import numpy as np

from learn_networks import PLAN, rules_of
from solver import parse_moves
from solver.files import atomic_write
from solver.game.deals import Seeds, deal
from solver.game.moves import Move
from solver.game.observation import filled_in, observe
from solver.game.position import PartialPosition, Position
from solver.game.referee import Game
from solver.game.rules import PRESETS, Rules
from solver.hidden.endings import Expectimax, nodes_worth_trying
from solver.hidden.network_files import (
    FOLDER,
    Network,
    network_for,
    read_network,
    shipped,
    write_network,
)
from solver.intervals import wilson
from solver.players.advice import Chance, Estimator, share_to_play
from solver.players.playing import DEFAULT_EFFORT, PlayerSpec, play
from solver.training.train import fitted_lift, samples_of, threads

RULE_SETS = {
    rules.name: rules for rules in (*PRESETS.values(), Rules.preset("whizz", redeals="unlimited"))
}
BANDS = ("under 20%", "to 40%", "to 60%", "to 80%", "above")
# A band may be off by so much beyond its sampling error.
TOLERANCE = 0.04
SHORT_SEARCH = 200_000
# Seeds take these in turn. None looks at how the game went on.
MID_GAME: tuple[Callable[[PartialPosition], bool], ...] = (
    lambda seen: seen.redeals_used > 0 or share_to_play(seen) <= 0.9,
    lambda seen: share_to_play(seen) <= 0.8,
    lambda seen: share_to_play(seen) <= 0.6,
)

seeds_option = click.option("--seeds", required=True, type=Seeds)
rules_option = click.option(
    "--rules", "names", multiple=True, type=click.Choice([*RULE_SETS]), default=[*RULE_SETS]
)
workers_option = click.option("--workers", type=click.IntRange(1), help="Default: one a core.")
games_option = click.option(
    "--games",
    "folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder that keeps the expert's games for later runs.",
)


class Outcome(NamedTuple):
    rules: str
    seed: int
    stage: str
    band: int
    stated: float
    won: bool


@click.group(help=__doc__)
def main() -> None:
    PlayerSpec().prepared(PRESETS["whizz"])


@main.command()
@click.argument("names", nargs=-1, type=click.Choice([*PLAN]), required=True)
@seeds_option
@games_option
@workers_option
def fit(names: Sequence[str], seeds: Seeds, folder: Path | None, workers: int | None) -> None:
    """Write each shipped network's lift into its file."""
    for name in names:
        lift = lift_of(shipped(name), rules_of(name), seeds, folder, workers)
        path = FOLDER / f"{name}.npz"
        write_network(path, replace(read_network(path), lift=lift))
        click.echo(f"{name}: {lift}")


@main.command()
@seeds_option
@rules_option
@click.option("--layouts", default=72, show_default=True)
@games_option
@workers_option
def bands(
    seeds: Seeds, names: Sequence[str], layouts: int, folder: Path | None, workers: int | None
) -> None:
    """The share that the expert won less the chance stated, in each fifth of the scale.

    Half of the layouts pick a position's band, and the others give its chance. Were they the same,
    the outer bands would collect the noise of having fewer layouts than a hint has.
    """

    def outcomes(rules: Rules, seed: int) -> list[Outcome]:
        moves = experts_moves(rules, network_for(rules), seed, folder)
        game = Game(deal(seed, rules), rules)
        stages = {"start": observe(game, rules), "mid-game": mid_game(rules, seed, moves)}
        for move in moves:
            game.play(move)
        won = game.position().is_won
        return [
            Outcome(rules.name, seed, stage, min(int(5 * first.chance), 4), second.chance, won)
            for stage, seen in stages.items()
            if seen and (halves := stated(seen, rules, layouts, seed, parts=2))
            for first, second in [halves]
        ]

    click.echo(f"| rules | stage | positions | {' | '.join(BANDS)} |")
    every: list[Outcome] = []
    with threads(workers) as pool:
        for rules in (RULE_SETS[name] for name in names):
            found = [one for game in pool.map(outcomes, cycle([rules]), seeds) for one in game]
            show_bands(f"`{rules.name}`", found)
            every += found
    show_bands("all", every)
    click.echo(f"A band that is off by over {TOLERANCE:.0%} beyond its margin is marked with `!`.")


@main.command()
@seeds_option
@rules_option
@click.option("--positions", default=5, show_default=True, help="The most for each rule set.")
@click.option("--layouts", default=30, show_default=True, help="The expert's, for each position.")
@click.option("--under", default=0.1, show_default=True, help="The chance that counts as low.")
@workers_option
def low(
    seeds: Seeds,
    names: Sequence[str],
    positions: int,
    layouts: int,
    under: float,
    workers: int | None,
) -> None:
    """Let the expert play out positions of `greedy`'s games that are given a low chance."""
    rows = []
    with threads(workers) as pool:
        for rules in (RULE_SETS[name] for name in names):
            for seed, seen, found in islice(low_positions(rules, seeds, under), positions):
                guesses = [guessed(seen, Random(f"{seed} {number}")) for number in range(layouts)]
                won = sum(game.score == 52 for game in pool.map(play, guesses, cycle([rules])))
                least, most = wilson(won, layouts)
                rows.append((found.chance, won / layouts, least > found.high or most < found.low))
                click.echo(
                    f"{rules.name}, seed {seed}: stated {found.chance:.1%} "
                    f"({found.low:.1%} to {found.high:.1%}), won {won} of {layouts}"
                )
    if len(rows) < 2:
        raise click.ClickException("too few positions have so low a chance; give more seeds.")
    chances, shares, outside = np.array(rows).T
    margin = 1.96 * (shares - chances).std(ddof=1) / np.sqrt(len(rows))
    click.echo(
        f"{len(rows)} positions: stated {chances.mean():.1%}, won {shares.mean():.1%} "
        f"± {margin:.1%}; {outside.sum():.0f} clearly outside their intervals"
    )


def lift_of(
    network: Network, rule_sets: list[Rules], seeds: Seeds, folder: Path | None, workers: int | None
) -> float:
    with threads(workers) as pool:
        games = pool.map(
            lambda rules, seed: samples_of(
                rules, network, seed, experts_moves(rules, network, seed, folder)
            ),
            cycle(rule_sets),
            seeds,
        )
        return fitted_lift(games, network.lift)


def experts_moves(rules: Rules, network: Network, seed: int, folder: Path | None) -> Sequence[Move]:
    path = folder and folder / f"{rules.name}-{network.name}-{seed}.txt"
    if path and path.exists():
        return parse_moves(path.read_text())
    moves = play(deal(seed, rules), rules, network=network).moves
    if path:
        with atomic_write(path) as file:
            file.write(" ".join(map(str, moves)).encode())
    return moves


def mid_game(rules: Rules, seed: int, moves: Sequence[Move]) -> PartialPosition | None:
    game = Game(deal(seed, rules), rules)
    for move in moves:
        game.play(move)
        if MID_GAME[seed % len(MID_GAME)](seen := observe(game, rules)):
            return seen
    return None


def stated(
    seen: PartialPosition, rules: Rules, layouts: int, seed: int, parts: int = 1
) -> list[Chance]:
    """A chance from each part of the layouts, or none if the hint would need none."""
    if Expectimax(rules, nodes_worth_trying(seen, rules, SHORT_SEARCH)).ending(seen):
        return []
    estimator = Estimator(seen, rules, network_for(rules), seed, DEFAULT_EFFORT)
    if not estimator.add_experts_move():
        return []
    values = estimator.play_on(layouts)[0]
    split = [values] * parts if estimator.is_all_known else np.array_split(values, parts)
    return [estimator.chance(part) for part in split]


def low_positions(
    rules: Rules, seeds: Seeds, under: float
) -> Iterator[tuple[int, PartialPosition, Chance]]:
    """A few layouts pick out the likely ones, and others then give the chance."""
    for seed in seeds:
        seen = mid_game(rules, seed, play(deal(seed, rules), rules, player="greedy").moves)
        if seen and seen.unseen and any(c.chance < under for c in stated(seen, rules, 12, seed)):
            yield from ((seed, seen, c) for c in stated(seen, rules, 240, 0) if c.chance < under)


def guessed(seen: PartialPosition, random: Random) -> Position:
    unseen, loose = (tuple(random.sample(c, len(c))) for c in (seen.unseen, seen.stock_any_order))
    position = filled_in(replace(seen, unseen=unseen, stock_any_order=loose))
    return replace(position, shuffle_seed=random.getrandbits(63))


def show_bands(name: str, outcomes: Sequence[Outcome]) -> None:
    for stage in ("start", "mid-game"):
        chosen = [one for one in outcomes if one.stage == stage]
        cells = [
            band_text([one for one in chosen if one.band == band]) for band in range(len(BANDS))
        ]
        click.echo(f"| {name} | {stage} | {len(chosen):,} | {' | '.join(cells)} |")


def band_text(outcomes: Sequence[Outcome]) -> str:
    """The margin is what luck alone would give at 95%, if the stated chances were true.

    Rule sets share a seed's luck, so for several it comes from the spread between seeds.
    """
    if not outcomes:
        return ""
    error = fmean(one.won - one.stated for one in outcomes)
    variance = sum(one.stated * (1 - one.stated) for one in outcomes)
    if len({one.rules for one in outcomes}) > 1:
        by_seed: defaultdict[int, float] = defaultdict(float)
        for one in outcomes:
            by_seed[one.seed] += one.won - one.stated - error
        variance = sum(total**2 for total in by_seed.values())
    margin = 1.96 * variance**0.5 / len(outcomes)
    mark = " !" * bool(abs(error) > margin + TOLERANCE)
    return f"{100 * error:+z.0f} ± {100 * margin:.0f} ({len(outcomes)}){mark}"


if __name__ == "__main__":
    main()
