from collections import Counter

import pytest

from solver.game.cards import DECK
from solver.game.referee import mix, shuffled


def test_mix_is_splitmix64():
    assert mix(0) == 0xE220A8397B1DCDAF
    assert mix(0x9E3779B97F4A7C15) == 0x6E789E6AA1B965F4


@pytest.mark.parametrize("seed", [0, 42, 2**64 - 1])
def test_each_redeal_sorts_by_the_documented_key(seed):
    for redeal in (*range(1, 60), 10**6):
        keys = [mix(mix(seed) + 64 * redeal + card) for card in DECK]
        assert shuffled(DECK, seed, redeal) == sorted(DECK, key=keys.__getitem__)


def test_playing_a_card_does_not_reroll_the_shuffle():
    order = shuffled(DECK, 42, 1)
    assert shuffled(DECK[:0:-1], 42, 1) == [card for card in order if card != DECK[0]]


def test_each_seed_and_each_redeal_has_its_own_order():
    orders = {
        tuple(shuffled(DECK, seed, redeal)) for seed in (0, 1, 2**64 - 1) for redeal in (1, 2)
    }
    assert len(orders) == 6


def test_every_order_is_about_as_likely():
    counts = Counter(tuple(shuffled(DECK[:3], seed, 1)) for seed in range(6000))
    assert len(counts) == 6
    assert all(900 < count < 1100 for count in counts.values())
