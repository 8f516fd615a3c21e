"""What the fair review says of a player's games: a line for each, then a row of the manual's table.

\b
python scripts/measure_luck.py expert --seeds 1001-1100

The idle player only draws, through three passes.
"""

import math
from collections.abc import Sequence
from statistics import mean, stdev

import click

from solver import Position, Rules, deal, play, review_no_peek
from solver.game.deals import Seeds
from solver.game.moves import DRAW, REDEAL, Move


def moves_of(
    player: str, start: Position, rules: Rules, effort: int | None = None
) -> Sequence[Move]:
    if player != "idle":
        return play(start, rules, player=player, effort=effort).moves
    one_pass = [DRAW] * math.ceil(len(start.stock) / rules.draws[0])
    return [*one_pass, REDEAL, *one_pass, REDEAL, *one_pass]


def margin(sample: Sequence[float], errors: float = 1.96) -> float:
    return errors * stdev(sample) / math.sqrt(len(sample))


@click.command(help=__doc__)
@click.argument("player", type=click.Choice(["idle", "greedy", "expert"]))
@click.option("--seeds", required=True)
@click.option("--rules", "preset", default="whizz", show_default=True)
@click.option("--max-nodes", type=float, help="The default is the review's own.")
def main(player: str, seeds: str, preset: str, max_nodes: float | None) -> None:
    rules, rows = Rules.preset(preset), []
    click.echo("seed, luck, proved costs, other costs, mistakes, stretches of slips")
    for seed in Seeds(seeds):
        start = deal(seed, rules)
        review = review_no_peek(start, rules, moves_of(player, start, rules), max_nodes=max_nodes)
        charged = sum(d.cost for d in review.decisions if d.best != d.played)
        other = sum(d.cost for d in review.decisions) - charged
        points = [round(100 * part, 1) for part in (review.luck, charged, other)]
        rows.append([*points, len(review.mistakes), len(review.slips)])
        click.echo(", ".join(map(str, [seed, *rows[-1]])))
    luck, proved, rest, mistakes, slips = zip(*rows, strict=True)
    click.echo(
        f"| {player} | {len(rows)} | {mean(luck):+.1f} ± {margin(luck):.1f} | {mean(proved):.1f} "
        f"| {mean(map(abs, rest)):.1f} | {sum(map(bool, mistakes))} | {sum(map(bool, slips))} |"
    )


if __name__ == "__main__":
    main()
