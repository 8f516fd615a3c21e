import sys
from types import SimpleNamespace

import psutil
import pytest

from solver.studies.running import pool


def test_no_more_workers_run_than_fit_in_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(pool, "_CGROUPS", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=8 * 10**9))
    assert pool.workers_that_fit(2 * 10**9) == 3
    assert pool.workers_that_fit(20 * 10**9) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has control groups")
def test_a_containers_limits_outrank_the_machines_size(monkeypatch, tmp_path):
    monkeypatch.setattr(pool, "_CGROUPS", tmp_path)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=10**12))
    (tmp_path / "memory.max").write_text("5000000000\n")
    assert pool.workers_that_fit(2 * 10**9) == 2
    (tmp_path / "memory.max").write_text("max\n")
    assert pool.workers_that_fit(2 * 10**9) == 454
