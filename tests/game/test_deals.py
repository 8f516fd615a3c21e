from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from solver import InputError, Rules, deal, format_position
from solver.game.cards import RANK_NAMES, card_names
from solver.game.deals import DEALERS
from solver.game.rules import PRESETS
from solver.game.validation import check_position
from tests.samples import SEED_42


def test_seed_42_is_solvitaires():
    assert format_position(deal(42)) == SEED_42


def test_a_shuffle_that_has_to_draw_again_is_still_solvitaires():
    # The first such seed. The cards are from `solvitaire --type canfield --random 5257882`.
    position = deal(5257882)
    assert card_names(position.reserve) == "2C 5D 2D QS 7C 6D 7D JD 8C 3S 9D 8S JS"
    assert card_names(position.stock[:6]) == "4H KD QD 8D KS QC"
    assert card_names(position.foundation(2)) == "10S"


def test_a_seed_is_the_same_deal_under_every_rule_set_with_that_layout():
    layouts = {deal(9, rules) for rules in PRESETS.values()}
    assert len(layouts) == 4


@pytest.mark.parametrize("dealer", DEALERS)
@pytest.mark.parametrize(
    ("rules", "sizes"),
    [
        (PRESETS["whizz"], (1, 4, 13, 34)),
        (PRESETS["storehouse"], (4, 4, 13, 31)),
        (PRESETS["chameleon"], (1, 3, 12, 36)),
        (Rules.preset(columns=8, reserve_size=0), (1, 8, 0, 43)),
    ],
)
def test_a_deal_fits_its_layout(rules, sizes, dealer):
    for seed in (1, 42, 2**32 - 1):
        position = deal(seed, rules, dealer=dealer)
        check_position(position, rules)
        piles = position.columns, position.reserve, position.stock
        assert (position.score, *map(len, piles)) == sizes


def test_storehouse_deals_the_same_deck_without_its_twos():
    position = deal(42, PRESETS["storehouse"])
    assert card_names(position.stock[:4]) == "5D JC QD 3C"
    assert card_names(column[0] for column in position.columns) == "3S KC AD QC"


def test_threads_do_not_disturb_each_others_deals():
    seeds = range(4000)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(deal, seeds)) == list(map(deal, seeds))


def test_a_seed_from_a_dataframe_is_a_seed():
    assert deal(np.uint32(42)) == deal(42)


@pytest.mark.parametrize("seed", [-1, 2**32, "42", 4.5, None, True])
def test_a_seed_with_no_deal_is_refused(seed):
    with pytest.raises(InputError, match="from 0 to 4294967295"):
        deal(seed)


def test_an_unknown_dealer_or_rule_set_is_refused():
    with pytest.raises(InputError, match="unknown dealer"):
        deal(1, dealer="casino")
    with pytest.raises(InputError, match="expected Rules"):
        deal(1, "classic")


@pytest.mark.parametrize("dealer", ["solvitaire", "pysol"])
@pytest.mark.parametrize("rank", range(13))
def test_a_fixed_base_starts_all_four_of_its_cards(rank, dealer):
    rules = Rules.preset(base=RANK_NAMES[rank], columns=5, reserve_size=7)
    start = deal(42, rules, dealer=dealer)
    check_position(start, rules)
    assert (start.base, start.foundations, len(start.stock)) == (rank, (1, 1, 1, 1), 36)
    with pytest.raises(InputError, match="these rules start with all four"):
        check_position(start, rules.with_options(base=RANK_NAMES[rank - 1]))
