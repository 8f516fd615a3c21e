"""The slow, obviously right solver: every legal move of the plain engine, with no pruning."""

from contextlib import suppress
from dataclasses import replace

from solver.game.referee import legal_moves, replay


class TooLargeError(Exception):
    """The position has more continuations than the caller will wait for."""


def best_score(position, rules, limit=20_000):
    """The most cards that can be up at any moment, which is 52 if the position can be won."""
    seen = {_key(position)}
    waiting = [position]
    best = position.score
    while waiting and best < 52:
        for after in _successors(waiting.pop(), rules):
            if (key := _key(after)) not in seen:
                seen.add(key)
                waiting.append(after)
                best = max(best, after.score)
        if len(seen) > limit:
            raise TooLargeError
    return best


def with_best_scores(games, limit=1500):
    """Each (position, rules) that is small enough, with its best score."""
    for position, rules in games:
        with suppress(TooLargeError):
            best = best_score(position, rules, limit)
            yield position, rules, best


def uncounted(position, rules):
    """With unlimited redeals, their count matters only until the draw stops changing."""
    if rules.redeals != "unlimited":
        return position
    return replace(position, redeals_used=min(position.redeals_used, len(rules.draws) - 1))


def _successors(position, rules):
    # Last in is first out, so foundation moves are tried first and wins come sooner.
    for move in reversed(legal_moves(position, rules)):
        if move.kind != "redeal" or rules.redeals != "unlimited":
            yield replay(position, rules, [move])
        elif rules.redeal_order == "kept":
            yield uncounted(replay(position, rules, [move]), rules)
        else:
            # Endless shuffles bring up every order. Those that show each card at the first
            # draw are enough, since another shuffle can always follow.
            for card in position.waste:
                order = sorted(other for other in position.waste if other != card)
                order.insert(rules.draw_after(position.redeals_used + 1) - 1, card)
                after = replay(position, rules, [move._replace(order=tuple(order))])
                yield uncounted(after, rules)


def _key(position):
    columns = tuple(sorted(position.columns))
    return columns, position.reserve, position.stock, position.waste, position.redeals_used
