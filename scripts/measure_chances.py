"""Whether stated chances are true: each fifth of the scale, against what the expert then wins.

\b
python scripts/measure_chances.py whizz-2 --seeds 5001-10000 --fit    # set the network's lift
python scripts/measure_chances.py whizz-2 --seeds 10001-15000         # measure on other seeds

A chance is worked out as a hint's is, at up to three points of each game.
"""

from dataclasses import replace
from itertools import cycle

import click
import numpy as np

from learn_networks import PLAN, rules_of
from solver.game.seeds import Seeds
from solver.player import prepare
from solver.player.chances import lifted
from solver.player.networks import FOLDER, read_network, shipped, write_network
from solver.training.api import threads
from solver.training.trials import expert_samples, fitted_lift


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(list(PLAN)), metavar="NETWORK")
@click.option("--seeds", required=True)
@click.option("--layouts", default=96, show_default=True)
@click.option("--fit", is_flag=True, help="Write the lift that fits into the shipped network.")
@click.option("--workers", type=click.IntRange(1), help="The default is one a core.")
def main(name: str, seeds: str, layouts: int, fit: bool, workers: int | None) -> None:
    network, trials = shipped(name), zip(cycle(rules_of(name)), Seeds(seeds))
    prepare()
    with threads(workers) as pool:
        games = [*pool.map(lambda one: expert_samples(one[0], network, one[1], layouts), trials)]
    lift = fitted_lift(games, network.lift) if fit else network.lift
    if fit:
        path = FOLDER / f"{name}.npz"
        write_network(path, replace(read_network(path), lift=lift))
    rows = [(number, *sample) for number, samples in enumerate(games) for sample in samples]
    game, share, to_play, won = np.array(rows, float).T
    chance = lifted(share, lift * to_play)
    click.echo(f"{network.name}, lift {lift}\nfifth  positions  stated    won  difference, 95%")
    for fifth in range(5):
        if (inside := np.minimum(5 * chance, 4).astype(int) == fifth).any():
            errors = (won - chance)[inside]
            # The positions of one game share its result.
            by_game = np.bincount(game[inside].astype(int), errors - errors.mean())
            margin = 1.96 * np.sqrt((by_game**2).sum()) / inside.sum()
            click.echo(
                f"{fifth + 1:5}  {inside.sum():9,}  {chance[inside].mean():6.1%} "
                f"{won[inside].mean():6.1%}  {100 * errors.mean():+.1f} ± {100 * margin:.1f}"
            )


if __name__ == "__main__":
    main()
