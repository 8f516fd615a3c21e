import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solver import InputError
from solver.game.deals import Seeds

SPANS = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 8)), min_size=1, max_size=8)


@settings(derandomize=True, deadline=None, database=None)
@given(SPANS)
def test_seeds_behave_as_the_set_they_spell(spans):
    written = [seed for start, more in spans for seed in range(start, start + more + 1)]
    seeds = Seeds(",".join(f"{start}-{start + more}" for start, more in spans))
    assert list(seeds) == sorted(set(written))
    assert list(seeds.as_given()) == list(dict.fromkeys(written))
    assert len(seeds) == len(set(written))
    assert seeds == Seeds(str(seeds)) == Seeds(written)


def test_a_range_is_never_expanded():
    seeds = Seeds("5, 1-99999999999999999999", "pysol")
    assert seeds.ranges == (range(1, 10**20),)
    assert seeds.count == 10**20 - 1
    assert len(Seeds(range(2**32))) == 2**32


@pytest.mark.parametrize("text", ["1-3,7", " 1 - 3, 7,", "1\u20133 7", "7,3,2,001"])
def test_seeds_read_as_people_type_them(text):
    assert str(Seeds(text)) == "1-3,7"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no seeds"),
        ("9-3", "runs backwards"),
        ("-5", "not '-5'"),
        ("1-", "not a range"),
        ("1-2-3", "not a range"),
        ("1.5", "not '1.5'"),
        ("1-4294967296", "not 4294967296"),
        ("9" * 5000, "from 0 to"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_seeds_are_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        Seeds(text)


def test_ms_games_are_seeds_of_their_own_that_never_change():
    seeds = Seeds("#ms24, ms31999-ms32001, 32000, ms100000-100001", "pysol")
    assert str(seeds) == "ms32000-ms32001,ms100000-ms100001,24,31999-32000"
    assert seeds == Seeds(str(seeds), "pysol") == Seeds(list(seeds), "pysol")
    assert list(Seeds(["ms100000"], "pysol")) == [-9_999_900_000]


@pytest.mark.parametrize(
    ("seeds", "dealer", "cause"),
    [
        ("ms24", "solvitaire", "add --dealer pysol"),
        ("ms0", "pysol", "ms1 to ms8589934591"),
        ("ms8589934592", "pysol", "ms1 to ms8589934591"),
        ("40000-ms50000", "pysol", "ms at both ends"),
        ("ms40000-ms5", "pysol", "runs backwards"),
        ("-9999900000", "pysol", "must be a whole number"),
        (range(-9_999_900_000, 5), "pysol", "must be a whole number"),
    ],
)
def test_bad_ms_numbers_are_refused(seeds, dealer, cause):
    with pytest.raises(InputError, match=cause):
        Seeds(seeds, dealer)


def test_a_seed_is_found_among_billions_without_listing_them():
    seeds = Seeds("7,100-4000000000")
    found = [seed in seeds for seed in (6, 7, 8, 100, 4 * 10**9, 4 * 10**9 + 1)]
    assert found == [False, True, False, True, True, False]
