"""Which seeds still need work, and how much of a study is read to tell."""

import pytest

from solver.game.deals import Seeds
from solver.limits import Limits
from solver.studies.request import Method
from solver.studies.run import Pending
from solver.studies.store import Snapshot
from tests.studies.synthetic import CLASSIC, list_chunks, store_rows, verdicts


@pytest.mark.parametrize(
    ("seeds", "needed", "done", "left"),
    [
        ("1-3", {0}, 2, [2]),
        ("3-4", {0, 1}, 2, []),
        ("4-6", {1}, 2, [5]),
        ("9-11", {2}, 1, [10, 11]),
        ("10-11", set(), 0, [10, 11]),
    ],
)
def test_only_the_chunks_around_the_requested_seeds_are_read(tmp_path, seeds, needed, done, left):
    for first in (1, 4, 7):
        store_rows(tmp_path, "1-9", {CLASSIC: verdicts("w?l", first)})
    stored = Snapshot([tmp_path])
    for number, chunk in enumerate(list_chunks(tmp_path)):
        if number not in needed:
            chunk.unlink()
    pending = Pending(stored, [CLASSIC], Seeds(seeds), Method(Limits.of(10**6)))
    assert (pending.done, [seed for seed, _ in pending.jobs()]) == (done, left)
