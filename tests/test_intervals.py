import functools

import numpy as np
import pytest
from scipy import optimize, stats

from solver import intervals
from solver.intervals import mcnemar, mean_interval, tango, wilson

share_gained = intervals.Paired.share_gained


def paired(
    deals,
    won_lost=0,
    lost_won=0,
    won_unknown=0,
    unknown_won=0,
    lost_unknown=0,
    unknown_lost=0,
    unknown_unknown=0,
):
    """The rest of the deals are won under both."""
    table = np.array(
        [
            [0, won_lost, won_unknown],
            [lost_won, 0, lost_unknown],
            [unknown_won, unknown_lost, unknown_unknown],
        ]
    )
    table[0, 0] = deals - table.sum()
    return intervals.Paired(table)


@pytest.mark.parametrize(
    ("won", "unknown", "published"),
    [(7_124_239, 520, (71_245, 31)), (6_755_771, 747, (67_562, 34))],
)
def test_the_counts_of_blake_and_gent_give_their_interval(won, unknown, published):
    """JAIR 85 (2026), arXiv 1906.12314. In thousandths of a point, the ends rounded outwards."""
    low, high = wilson(won, 10**7, unknown)
    low, high = np.floor(low * 10**5), np.ceil(high * 10**5)
    assert (np.ceil((low + high) / 2), np.ceil((high - low) / 2)) == published


def test_undecided_deals_raise_only_the_high_end():
    assert wilson(60, 100, 10) == (wilson(60, 100).low, wilson(70, 100).high)


def test_no_deals_say_nothing_about_the_rate():
    assert wilson(0, 0) == (0, 1)


@pytest.mark.parametrize(("deals", "losses", "gains"), [(21, 1, 7), (500, 60, 41), (40, 3, 3)])
def test_each_end_of_tangos_interval_is_where_the_score_test_rejects(deals, losses, gains):
    """Here the likeliest rates come from a numerical search, not from Tango's closed form."""
    ends = tango(paired(deals, won_lost=losses, lost_won=gains))
    for end, side in zip(ends, (1, -1), strict=True):

        def surprise(rate, end=end):
            shares = [rate, rate + end, 1 - 2 * rate - end]
            return -np.dot([losses, gains, deals - losses - gains], np.log(shares))

        bounds = max(0, -end), (1 - end) / 2
        rate = optimize.minimize_scalar(surprise, bounds=bounds, options={"xatol": 1e-12}).x
        score = (gains - losses - deals * end) / np.sqrt(deals * (2 * rate + end - end**2))
        assert score == pytest.approx(side * 1.959964, abs=1e-5)


@pytest.mark.parametrize("deals", [1, 2, 50, 10**7, 4 * 10**9])
def test_the_paired_interval_holds_its_estimate_in_the_extremes(deals):
    for losses, gains in [(0, 0), (deals, 0), (0, deals), (deals - 1, 1), (0, 1)]:
        low, high = tango(paired(deals, won_lost=losses, lost_won=gains))
        assert -1 <= low <= (gains - losses) / deals <= high <= 1
        assert low < high


def test_undecided_deals_count_for_the_worst_at_each_end_of_a_paired_interval():
    counts = paired(1000, 30, 50, 1, 2, 4, 8, 16)
    assert tango(counts).low == tango(paired(1000, 30 + 1 + 8 + 16, 50)).low
    assert tango(counts).high == tango(paired(1000, 30, 50 + 2 + 4 + 16)).high
    assert share_gained(paired(1000, 0, 50, 1, 2, 4, 8, 16)) == wilson(50, 1000, 2 + 4 + 16)


def test_mcnemars_test_is_exact():
    assert mcnemar(paired(21, won_lost=1, lost_won=7)) == pytest.approx(2 * (1 + 8) / 2**8)
    assert mcnemar(paired(21)) == 1


@pytest.mark.slow
@pytest.mark.parametrize("nested", [True, False])
def test_the_paired_interval_covers_the_true_difference_95_times_in_100(nested):
    """Each study has its own true rates. As in real ones, a few deals stay undecided, and those
    are not a fair sample: here all are deals that b would have gained.
    """
    random = np.random.default_rng(1)
    method = share_gained if nested else tango
    interval = functools.cache(lambda a, b, unknown: method(paired(300, a, b, 0, 0, unknown)))
    covered = {0: 0, 0.002: 0}
    studies = 10_000
    for undecided in covered:
        for _ in range(studies):
            loss, gain = 0 if nested else random.uniform(0.01, 0.1), random.uniform(0.01, 0.3)
            shares = [loss, gain - undecided, undecided, 1 - loss - gain]
            losses, gains, unknown, _ = random.multinomial(300, shares).tolist()
            low, high = interval(losses, gains, unknown)
            covered[undecided] += low <= gain - loss <= high
    # With every deal decided the rate is 95% itself, within the simulation's own error.
    assert covered[0] / studies == pytest.approx(0.95, abs=0.006)
    assert covered[0.002] / studies >= 0.95


@pytest.mark.parametrize("nested", [True, False])
def test_summed_over_every_outcome_the_paired_interval_covers_at_least_95_in_100(nested):
    """The same studies with every deal decided, and none of a simulation's error."""
    random = np.random.default_rng(1)
    losses, gains = np.arange(1 if nested else 70)[:, None], np.arange(140)
    interval = share_gained if nested else tango
    low, high = np.vectorize(lambda a, b: interval(paired(300, int(a), int(b))))(losses, gains)
    covered = []
    for _ in range(1000):
        loss, gain = 0 if nested else random.uniform(0.01, 0.1), random.uniform(0.01, 0.3)
        chances = stats.binom.pmf(losses, 300, loss)
        chances = chances * stats.binom.pmf(gains, 300 - losses, gain / (1 - loss))
        covered.append(chances[(low <= gain - loss) & (gain - loss <= high)].sum())
    assert np.mean(covered) >= 0.95


def test_a_mean_has_students_interval():
    scores = np.random.default_rng(2).integers(1, 53, 400)
    histogram = np.bincount(scores, minlength=53)
    expected = stats.ttest_1samp(scores, 0).confidence_interval()
    assert mean_interval(range(53), histogram, histogram) == pytest.approx(tuple(expected))


def test_ten_wins_in_ten_do_not_prove_a_mean_of_52():
    histogram = np.bincount([52] * 10)
    low, high = mean_interval(range(53), histogram, histogram)
    assert (low, high) == pytest.approx((52 * wilson(10, 10).low, 52))
