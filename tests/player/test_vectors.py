"""Each vector instruction does what its plain twin does."""

import numba
import numpy as np

from solver.planner import vectors
from solver.planner.inputs import WIDTH
from solver.planner.vectors import add_to_rows, mark, sum_rows


def test_they_equal_plain_loops():
    random = np.random.RandomState(0)
    rows, cards = random.randint(0, 9, 30).astype(np.int16), 0x7123456789ABCDEF

    def arrays():
        table = np.random.RandomState(1).randint(-99, 99, (10, WIDTH))
        return np.arange(64, dtype=np.int8), table.astype(np.int16), table.astype(np.float32)

    @numba.njit
    def compiled(labels, integers, floats):
        mark(labels, cards, 77)
        sum_rows(integers[9], integers, rows, 20)
        add_to_rows(floats[9], floats, rows, 20)

    compiled(*(found := arrays()))
    labels, integers, floats = wanted = arrays()
    vectors._mark_plainly(labels, cards, 77)
    vectors._sum_rows_plainly(integers[9], integers, rows, 20)
    vectors._add_to_rows_plainly(floats[9], floats, rows, 20)
    for one, other, before in zip(found, wanted, arrays(), strict=True):
        assert (one == other).all()
        assert (one != before).any()
