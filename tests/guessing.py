from dataclasses import replace

from solver.game.observation import filled_in


def guessed(seen, rng):
    """A random position that fits what is seen, with random shuffles to come."""

    def mixed(cards):
        return tuple(rng.sample(cards, len(cards)))

    seen = replace(seen, unseen=mixed(seen.unseen), stock_any_order=mixed(seen.stock_any_order))
    return replace(filled_in(seen), shuffle_seed=rng.getrandbits(64))
