import io
import itertools

import pandas as pd
import pytest

from solver import InputError, Rules, deal, deal_features, load_study
from solver.game.deals import Seeds
from solver.studies.settings import Setting
from tests.studies.synthetic import store_rows, verdicts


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


@pytest.fixture
def mixed_rows(tmp_path):
    """Three layouts and two dealers, with seeds in common."""
    layouts = [Rules.preset(), Rules.preset(reserve_size=7), Rules.preset("storehouse")]
    store_rows(tmp_path, "1-9", {Setting(rules): verdicts("w" * 9) for rules in layouts})
    games = Seeds(f"1-9,ms40000,{10**20 - 1}", "pysol")
    store_rows(tmp_path, str(games), {Setting(layouts[0], "pysol"): dict.fromkeys(games, "won")})
    return load_study(tmp_path)


@pytest.mark.parametrize(
    "handed_back",
    [
        lambda rows: rows,
        lambda rows: pd.read_csv(io.StringIO(rows.to_csv(index=False))),
        lambda rows: pd.concat([rows[::-2], rows[::3]]),
    ],
)
def test_each_row_gets_the_features_of_its_own_layout_and_dealer(mixed_rows, handed_back):
    rows = handed_back(mixed_rows)
    joined = deal_features(rows)
    pd.testing.assert_frame_equal(joined[rows.columns], rows)
    for row in joined.itertuples():
        rules = Rules.preset(row.setting.split()[0], reserve_size=row.reserve_size)
        (alone,) = deal_features(row.seed, rules, dealer=row.dealer).itertuples()
        assert row[-6:] == alone[-6:]
    assert joined[joined.reserve_size == 7].deepest_base_card.max() <= 7
    assert joined.deepest_base_card.max() > 7


def test_no_rows_get_empty_features(mixed_rows):
    assert deal_features(mixed_rows[:0]).shape == (0, mixed_rows.shape[1] + 6)


def test_rows_that_do_not_say_what_their_deal_is_are_refused(mixed_rows):
    with pytest.raises(InputError, match="no column 'reserve_size'"):
        deal_features(mixed_rows.drop(columns="reserve_size"))
    with pytest.raises(InputError, match="no value for 'dealer'"):
        deal_features(mixed_rows.assign(dealer=None))
    with pytest.raises(InputError, match="name their own rules"):
        deal_features(mixed_rows, "classic")
