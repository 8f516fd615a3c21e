"""Learn the networks that ship with the package, each from the one that it names. It resumes.

\b
python scripts/learn_networks.py                     # all of them, in order
python scripts/learn_networks.py general whizz-1     # only these

This does what `train` does, but it can start from nothing and mix rule sets. Self-play uses seeds
above 3,000,000,000 and trials those from 2,000,000,000; nothing that decides a move was tuned on
lower ones. `measure_chances.py fit` then refits each lift.
"""

import math
from random import Random

import click
import numpy as np

from solver.game.rules import PRESETS, Rules
from solver.hidden import network_files as net
from solver.hidden.network_files import FOLDER, GROUPS, Goal, Network, read_network, write_network
from solver.training.rounds import UNITS, TrainConfig
from solver.training.train import learn_network, threads

# The network that each starts from, its games, and whether that start is already good at its rules.
PLAN: dict[str, tuple[str | None, int, bool]] = {
    "whizz-2": (None, 450_000, False),
    "classic-unlimited": (None, 250_000, False),
    "whizz-unlimited": ("whizz-2", 100_000, False),
    "general": ("whizz-2", 80_000, False),
    "general-score": ("general", 30_000, False),
    "casino-score": ("whizz-2", 120_000, False),
    "whizz-score": ("whizz-2", 20_000, True),
    "whizz-3": ("whizz-2", 30_000, True),
    "whizz-1": ("whizz-2", 50_000, True),
    "whizz-0": ("whizz-1", 30_000, False),
    "classic-3": ("classic-unlimited", 150_000, False),
    "classic-2": ("classic-3", 250_000, False),
    "classic-1": ("classic-2", 40_000, True),
    "classic-0": ("classic-1", 10_000, True),
    "classic-score": ("classic-unlimited", 15_000, True),
    "pysol": ("classic-unlimited", 30_000, False),
    "strict": ("classic-unlimited", 15_000, True),
    "aisleriot": ("pysol", 15_000, True),
    "superior": ("general", 20_000, True),
    "rainfall": ("general", 30_000, False),
    "casino": ("general", 40_000, False),
    "rainbow": ("general", 30_000, False),
    "chameleon": ("rainbow", 30_000, False),
    "storehouse": ("general", 50_000, False),
    "acme": ("storehouse", 50_000, False),
    "rush": ("rainfall", 30_000, False),
}
# What the shipped `general` was learned on. Any change here gives another network.
MIXED_PRESETS = (
    *("whizz", "classic", "strict", "aisleriot", "pysol", "rainfall"),
    *("casino", "superior", "rainbow", "storehouse", "chameleon"),
)
VARIATIONS: dict[str, tuple[object, ...]] = {
    "draw": (1, 2, 3),
    "redeals": (0, 1, 2, 3, "unlimited"),
    "last_on_base": (False, True),
    "redeal_order": ("shuffled", "kept"),
    "build": ("alternate", "suit", "any"),
    "runs": ("any", "whole", "whole-or-top"),
    "spaces": ("waste", "any", "free"),
}


def fresh_weights() -> net.Weights:
    """Only the rules' features and the outputs start at random: any more would stay on as noise."""
    random, weights = np.random.RandomState(0), np.zeros(net.SHAPE)
    features, outputs = np.split(weights[: net.BIASES], [net.FEATURES])
    features[-math.prod(GROUPS["stock rules"]) :] = random.normal(0.05, 0.2, net.WIDTH)
    outputs[:] = np.resize([1, -1], net.WIDTH) * random.uniform(0.03, 0.15, net.WIDTH)
    fresh: net.Weights = np.rint(weights * UNITS).astype(np.int16)
    return fresh


def rules_of(name: str) -> list[Rules]:
    return [rules for (rules, _), file in net.SHIPPED.items() if file == name] or mixed_rules()


def mixed_rules() -> list[Rules]:
    """Each of those presets as it is, and three times as often with one option changed."""
    random, rule_sets = Random(0), [PRESETS[name] for name in MIXED_PRESETS] * 20
    for rules in 3 * rule_sets:
        option = random.choice([*VARIATIONS])
        rule_sets.append(rules.with_options(**{option: random.choice(VARIATIONS[option])}))
    random.shuffle(rule_sets)
    return rule_sets


def without_idle_rows(network: Network, rules: Rules) -> Network:
    """Zero the rows for passes that these rules never reach, so that the file is smaller."""
    weights = network.weights.copy()
    ends = np.cumsum([math.prod(shape) for shape in GROUPS.values()])
    groups = dict(zip(GROUPS, np.split(weights, ends), strict=False))
    passes = {3} if rules.redeals == "unlimited" else {*range(min(int(rules.redeals), 2) + 1)}
    idle = {"reserve top": {0, 1, 2, 3} - passes}
    idle |= dict.fromkeys(("card", "hand card", "twins"), {0, 1} - {int(not p) for p in passes})
    for group, unused in idle.items():
        groups[group].reshape(GROUPS[group][0], -1)[[*unused]] = 0
    return Network.of(weights, rules, network.goal, network.lift)


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(PLAN)), metavar="[NETWORK]...")
@click.option("--workers", type=click.IntRange(1), help="The default is one a core.")
def main(names: tuple[str, ...], workers: int | None) -> None:
    for name in names or PLAN:
        (earlier, games, refines), saved = PLAN[name], FOLDER / f"{name}.unfinished"
        goal: Goal = "score" if name.endswith("-score") else "win"
        start = Network.of(fresh_weights(), None, goal, 0.0)
        if earlier:
            start = read_network(FOLDER / f"{earlier}.npz")
        with threads(workers) as pool:
            network = learn_network(
                TrainConfig(rules_of(name), goal, start, games, refines), pool, saved, True
            )
        if name in PRESETS:
            network = without_idle_rows(network, PRESETS[name])
        write_network(FOLDER / f"{name}.npz", network)
        saved.unlink()
        click.echo(f"{name}-{network.name}, with a lift of {network.lift}")


if __name__ == "__main__":
    main()
