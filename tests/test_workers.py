import random
import sys
from types import SimpleNamespace

import psutil
import pytest

from solver import workers


def test_no_more_workers_run_than_fit_in_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(workers, "_CGROUPS", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=8 * 10**9))
    assert workers.workers_to_use(1000, 1000, 2 * 10**9, print) == 3
    assert workers.workers_to_use(1000, 1000, 20 * 10**9, print) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has control groups")
def test_a_containers_limits_outrank_the_machines_size(monkeypatch, tmp_path):
    monkeypatch.setattr(workers, "_CGROUPS", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10**12))
    (tmp_path / "memory.max").write_text("5000000000\n")
    assert workers.workers_to_use(1000, 1000, 2 * 10**9, print) == 2
    (tmp_path / "memory.max").write_text("max\n")
    assert workers.workers_to_use(1000, 1000, 2 * 10**9, print) == 454


def test_dask_sizes_its_messages_without_drawing_a_players_random_numbers():
    sizeof = pytest.importorskip("dask.sizeof").sizeof
    workers.keep_dask_off_the_global_generator()
    before = random.getstate()
    assert sizeof(dict.fromkeys(range(100), bytes(1000))) > 100_000
    assert random.getstate() == before
