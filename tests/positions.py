"""Small random late-game positions under random rules, many of them lost or barely won."""

import copy
import random

from solver.game.cards import DECK, RANK_NAMES
from solver.game.position import Position
from solver.game.referee import why_cannot_build
from solver.game.rules import MAX_COLUMNS, MAX_DRAW, Rules

DRAW_LISTS = [
    (3, 2, 1),
    (3, 2, 1),
    (2, 1),
    (3, 2),
    (2, 3),
    (1, 3),
    (1, 2, 3),
    (3, 1, 2),
    (3, 3, 2, 1),
]


def random_rules(rng, **fixed):
    options = {
        "draw": rng.choice([1, 1, 1, 2, 3, 3, 3, 4]),
        "redeals": rng.choice([0, 0, 1, 1, 2, 3, "unlimited", "unlimited"]),
        "redeal_order": rng.choice(["kept", "shuffled"]),
        "build": rng.choice(["alternate"] * 4 + ["suit", "any"]),
        "runs": rng.choice(["any"] * 4 + ["whole", "whole-or-top"]),
        "spaces": rng.choice(["waste", "waste", "any", "any", "free"]),
        "last_on_base": rng.random() < 0.5,
        # Few columns make a small position as cramped as a whole deal.
        "columns": rng.choice([1, 2, 2, 3, 3, 4]),
    }
    if rng.random() < 0.1:
        options["draw"] = rng.choice([5, 6, 7, 11, MAX_DRAW])
    if rng.random() < 0.05:
        options["columns"] = rng.randint(5, MAX_COLUMNS)
    # From a stream of their own, so that the other games keep their stored answers.
    aside = random.Random(copy.copy(rng).getrandbits(64))
    if aside.random() < 0.1:
        options["runs"] = "top"
    if aside.random() < 0.15:
        options["draw"] = aside.choice(DRAW_LISTS)
    return Rules.preset("classic", **(options | fixed))


def random_position(rng, rules, size):
    """A position with about `size` cards still to go up."""
    base = rng.randrange(13) if rules.base == "dealt" else RANK_NAMES.index(rules.base)
    foundations = [13] * 4
    # One long suit brings base cards into play; four short ones bring twins and runs.
    suits = rng.choice([[0, 1, 2, 3], [0, 1, 2, 3], [0, 1, 2], [0, 1], [0] * 12 + [1, 3]])
    turn = rng.randrange(4)
    for _ in range(size):
        suit = (rng.choice(suits) + turn) % 4
        foundations[suit] = max(foundations[suit] - 1, int(rules.base != "dealt"))
    cards = [
        DECK[(base + height) % 13 * 4 + suit]
        for suit in range(4)
        for height in range(foundations[suit], 13)
    ]
    rng.shuffle(cards)
    columns = [_random_run(rng, cards, base, rules) for _ in range(rules.columns)]
    reserve_size = min(rng.randint(0, len(cards) * 2 // 3), rules.reserve_size)
    reserve, stock = cards[:reserve_size], cards[reserve_size:]
    waste_size = rng.choice([0, rng.randint(0, len(stock))])
    max_redeals = 2 if rules.redeals == "unlimited" else rules.redeals
    return Position(
        base=base,
        foundations=tuple(foundations),
        columns=tuple(columns),
        reserve=tuple(reserve),
        stock=tuple(stock[waste_size:]),
        waste=tuple(stock[:waste_size]),
        redeals_used=rng.choice([0, rng.randint(0, max_redeals)]),
        shuffle_seed=rng.randrange(1000),
    )


def _random_run(rng, cards, base, rules):
    """Take a column out of `cards`."""
    run = [cards.pop()] if cards and rng.random() < 0.95 else []
    while run and rng.random() < 0.3:
        fitting = [card for card in cards if not why_cannot_build(card, run[-1], base, rules)]
        if not fitting:
            break
        run.append(fitting[0])
        cards.remove(fitting[0])
    return tuple(run)
