"""Steps a second of the Gymnasium environment, as `gymnasium.make` wraps it.

python scripts/benchmark_gym.py --rules whizz,classic
"""

import random
import time

import click
import gymnasium

from solver.wording import table_lines


def steps_a_second(rules: str, steps: int) -> float:
    """Random legal actions. The CPU time includes choosing them, and every reset."""
    env = gymnasium.make("solver.gym:Canfield-v0", rules=rules)
    rng = random.Random(1)
    _, info = env.reset(seed=1)
    started = time.process_time()
    for _ in range(steps):
        _, _, terminated, truncated, info = env.step(rng.choice(info["action_mask"].nonzero()[0]))
        if terminated or truncated:
            _, info = env.reset()
    return steps / (time.process_time() - started)


@click.command()
@click.option("--rules", default="whizz,classic,casino,aisleriot", show_default=True)
@click.option("--steps", type=click.IntRange(1), default=50_000, show_default=True)
def main(rules: str, steps: int) -> None:
    rows = [[name, f"{steps_a_second(name, steps):,.0f}"] for name in rules.split(",")]
    print(*table_lines([["rules", "steps a second"], *rows], align="<>"), sep="\n")


if __name__ == "__main__":
    main()
