import itertools

import pytest

from solver import Rules, deal
from solver.studies.api import deal_features


@pytest.mark.parametrize("preset", ["whizz", "storehouse", "chameleon"])
def test_features_are_what_one_counts_by_hand(preset):
    for row in deal_features("1-20", preset).itertuples():
        position = deal(row.seed, Rules.preset(preset))
        top_first = [
            ((card.rank - position.base) % 13, card.suit) for card in position.reserve[::-1]
        ]
        heights = [height for height, _ in top_first]
        assert row[2:] == (
            heights.count(0),
            max((depth for depth, height in enumerate(heights, 1) if height == 0), default=0),
            sum(height < 4 for height in heights),
            heights.count(12),
            sum(a[1] == b[1] and a > b for a, b in itertools.combinations(top_first, 2)),
            sum(column[0].rank == position.base for column in position.columns),
        )


def test_a_single_seed_and_an_empty_reserve_have_features():
    assert deal_features(42).base_cards_in_reserve.tolist() == [
        sum(card.rank == deal(42).base for card in deal(42).reserve)
    ]
    assert deal_features(42, Rules.preset(reserve_size=0)).blocking_pairs.tolist() == [0]


def test_ms_games_are_named_as_in_a_studys_rows():
    found = deal_features("7,ms40000", dealer="pysol")
    assert found.seed.tolist() == ["ms40000", "7"]
    assert deal_features(found.seed, dealer="pysol").equals(found)
