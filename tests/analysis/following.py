"""Playing a game by taking each hint's best move."""

from solver import hint, replay


def follow_hints(position, rules, **budget):
    """The position where hints run out, and how many were taken. Fails on a repeated position."""
    seen = set()
    while best := (found := hint(position, rules, **budget)).best:
        assert found.moves[best] == "won"
        # Under unlimited redeals that keep their order, the count of them is no progress.
        endless = (rules.redeals, rules.redeal_order) == ("unlimited", "kept")
        piles = position.columns, position.reserve, position.stock, position.waste
        state = piles if endless else position
        assert state not in seen
        assert len(seen) < 5000
        seen.add(state)
        position = replay(position, rules, [best])
    return position, len(seen)
