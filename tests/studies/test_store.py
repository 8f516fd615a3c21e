import errno
import json
import os
import random
import shutil
import tracemalloc
from contextlib import suppress

import numpy as np
import pyarrow.parquet as pq
import pytest

from solver import load_study
from solver.errors import InputError
from solver.game.deals import Seeds
from solver.studies import chunks, store
from solver.studies.request import Method, Run
from solver.studies.rows import ENGINES, NONE, ROW, VERDICTS, Row
from solver.studies.settings import Setting
from solver.studies.store import Manifest, Snapshot
from tests.studies.synthetic import (
    BEST,
    CLASSIC,
    FORMAT_1,
    FORMAT_2,
    GREEDY,
    TWO,
    UNLIMITED,
    contents,
    row,
    store_rows,
    verdicts,
)


def read(*folders, only_counted=False):
    """{(seed, setting): Row}"""
    stored = Snapshot(folders)
    found = {}
    for block in stored.blocks():
        present = block.rows["counted"] if only_counted else block.rows["verdict"] != NONE
        for place, column in zip(*np.nonzero(present), strict=True):
            key = int(block.seeds[column]), stored.manifest.settings[place]
            assert key not in found
            found[key] = Row(*block.rows[[*Row._fields]][place, column].tolist())
    return found


def test_a_study_in_format_1_opens():
    rows = read(FORMAT_1, only_counted=True)
    facts = json.loads((FORMAT_1.parent / "study-format-1.json").read_text())
    names = {setting: setting.name for setting in Manifest.read(FORMAT_1).settings}
    found = [
        [seed, names[setting], setting.dealer, setting.task, VERDICTS[made.verdict], made.score]
        for (seed, setting), made in rows.items()
    ]
    assert sorted(found) == sorted(facts)
    assert any(made.inferred_from != NONE for made in rows.values())


def test_a_study_in_format_2_opens():
    rows = read(FORMAT_2, only_counted=True)
    assert {setting.rules.from_foundations for _, setting in rows} == {False, True}
    found = [rows[seed, CLASSIC] for seed in (1, 2, 3, 42)]
    assert [VERDICTS[made.verdict] for made in found] == ["won", "won", "won", "lost"]
    assert (ENGINES[found[-1].engine], found[-1].confirmed, len(rows)) == ("search", 1, 8)


def test_an_older_studys_rows_are_read_for_its_command_only_when_that_is_wanted(monkeypatch):
    groups, searches_in = [], chunks.searches_in
    monkeypatch.setattr(chunks, "searches_in", lambda one: groups.append(one) or searches_in(one))
    stored = Snapshot([FORMAT_2])
    assert [*stored.blocks()]
    assert not groups
    for _ in range(2):
        assert stored.command.startswith("canfield-solve study")
        assert groups == stored.groups


def test_every_field_of_a_row_comes_back(tmp_path):
    made = row("unknown", score=17, optimal=0, nodes=10**12, seconds=0.125, ran_out=1)
    made = made._replace(engine=1, confirmed=1)
    inferred = Row(NONE, 0, 52, 1, inferred_from=0)
    store_rows(tmp_path, "0,4294967295", {BEST: {0: made}, TWO: {2**32 - 1: inferred}})
    assert read(tmp_path) == {
        (0, BEST): made._replace(setting=0),
        (2**32 - 1, TWO): inferred._replace(setting=1),
    }
    assert load_study(tmp_path).cross_checked.tolist() == [True, False]


def test_any_parquet_reader_finds_the_rules_dealer_budget_and_version(tmp_path):
    store_rows(tmp_path, "7", {TWO: {7: "won"}}, max_nodes=5000)
    (stored,) = pq.read_table(tmp_path / "rows").to_pylist()
    identity = {"dealer": "solvitaire", "rules": TWO.rules.to_stored(), "task": "verdict"}
    assert json.loads(stored.pop("setting")) == identity
    assert stored == {
        **dict.fromkeys(["score", "optimal", "ran_out", "inferred_from", "timeout"]),
        **{"engine": None, "confirmed": None, "engine_choice": "auto", "cross_check": False},
        **{"seed": 7, "verdict": "won", "nodes": 100, "seconds": 0.5},
        **{"max_nodes": 5000, "memory": 2 * 10**9, "solver_version": "0.2.0"},
    }


def test_twenty_digit_game_numbers_share_a_study_with_small_seeds(tmp_path):
    pysol, last = Setting(CLASSIC.rules, "pysol"), 10**20 - 1
    store_rows(tmp_path, "0-1", {CLASSIC: verdicts("wl", 0)})
    store_rows(tmp_path, f"1,{last - 1}-{last}", {pysol: {1: "won"} | verdicts("lw", last - 1)})
    assert set(read(tmp_path, only_counted=True)) == {
        *[(0, CLASSIC), (1, CLASSIC)],
        *[(1, pysol), (last - 1, pysol), (last, pysol)],
    }


def test_chunks_never_change(tmp_path):
    before = contents(store_rows(tmp_path, "1-2", {TWO: verdicts("w?")}) / "rows")
    after = contents(store_rows(tmp_path, "1-3", {TWO: verdicts(" lw")}) / "rows")
    assert len(after) == 2
    assert before.items() <= after.items()


@pytest.mark.parametrize(
    ("setting", "worse", "better"),
    [
        (TWO, row("unknown", nodes=10**6), row("lost")),
        (TWO, row("unknown", nodes=10), row("unknown", nodes=20)),
        (TWO, Row(NONE, 0, inferred_from=0), row("won")),
        (BEST, row("lost", score=9, optimal=0, nodes=999), row("lost", score=9, optimal=1)),
        (BEST, row("unknown", score=9, optimal=0), row("unknown", score=10, optimal=0)),
    ],
)
def test_of_two_rows_for_a_seed_the_more_telling_counts(tmp_path, setting, worse, better):
    folders = [
        store_rows(tmp_path / name, "1", {setting: {1: made}})
        for name, made in (("worse", worse), ("better", better))
    ]
    for order in (folders, folders[::-1]):
        assert read(*order) == {(1, setting): better._replace(setting=0)}


def test_a_player_is_not_given_the_better_of_two_games(tmp_path):
    store_rows(tmp_path, "1", {GREEDY: {1: row("stuck", score=5)}})
    store_rows(tmp_path, "1", {GREEDY: {1: row("won", score=52)}})
    assert read(tmp_path)[1, GREEDY].score == 5


def test_a_seed_that_is_both_won_and_lost_is_an_error(tmp_path):
    store_rows(tmp_path / "a", "1-2", {TWO: verdicts("wl")})
    store_rows(tmp_path / "b", "1-2", {TWO: verdicts("ww")})
    with pytest.raises(InputError, match="seed 2 is stored as both won and lost under whizz"):
        read(tmp_path / "a", tmp_path / "b")


def test_rows_beyond_a_gap_are_kept_but_not_counted(tmp_path):
    store_rows(tmp_path / "a", "1-8", {TWO: verdicts("wl www"), CLASSIC: verdicts("llll")})
    store_rows(tmp_path / "b", "11-14", {TWO: verdicts("w w", 11)})
    counted = read(tmp_path / "a", tmp_path / "b", only_counted=True)
    assert [seed for seed, setting in counted if setting == TWO] == [1, 2, 11]
    assert [seed for seed, setting in counted if setting == CLASSIC] == [1, 2, 3, 4]
    assert len(read(tmp_path / "a", tmp_path / "b")) == 11


@pytest.mark.parametrize("block_rows", [1, 7, 64])
def test_the_size_of_a_block_changes_nothing(tmp_path, monkeypatch, block_rows):
    chance = random.Random(block_rows)
    seeds = Seeds([*range(60), *chance.sample(range(2**32), 30)])
    for _ in range(4):
        rows = {
            setting: dict.fromkeys(
                chance.sample(list(seeds), 50), chance.choice(["won", "unknown"])
            )
            for setting in (TWO, CLASSIC)
        }
        store_rows(tmp_path, seeds, rows)
    whole = read(tmp_path), read(tmp_path, only_counted=True)
    monkeypatch.setattr(store, "BLOCK_ROWS", block_rows)
    assert (read(tmp_path), read(tmp_path, only_counted=True)) == whole
    assert 0 < len(whole[1]) < len(whole[0])


def test_reading_ten_times_the_rows_takes_no_more_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "BLOCK_ROWS", 4000)
    peaks = []
    for count in (2, 20):
        for start in range(0, count * 4000, 4000):
            rows = dict.fromkeys(range(start, start + 4000), row("won"))
            store_rows(tmp_path / str(count), "0-4294967295", {TWO: rows})
        stored = Snapshot([tmp_path / str(count)])
        tracemalloc.start()
        assert sum(int(block.rows["counted"].sum()) for block in stored.blocks()) == count * 4000
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]


def test_settings_keep_the_order_in_which_they_were_last_given(tmp_path):
    for settings in ([UNLIMITED], [CLASSIC], [TWO, UNLIMITED], [CLASSIC]):
        store_rows(tmp_path, "1", {setting: {} for setting in settings})
    assert Manifest.read(tmp_path).settings == [TWO, CLASSIC, UNLIMITED]


def edited(**changes):
    return json.dumps(json.loads((FORMAT_1 / "study.json").read_text()) | changes)


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("thesis.tex", "", "is not a study"),
        ("study.json", "{", "is not JSON"),
        ("study.json", "[]", "another program"),
        ("study.json", edited(format_version=4, settings=None), "newer format"),
        ("study.json", edited(format_version="1"), "damaged"),
        ("study.json", edited(settings=[{}]), "damaged"),
        ("study.json", edited(settings=[]), "damaged"),
    ],
    ids=lambda value: value[:14],
)
def test_a_folder_that_is_no_study_of_ours_is_refused_untouched(tmp_path, name, text, complaint):
    (tmp_path / name).write_text(text)
    before = contents(tmp_path), tmp_path.stat().st_mtime_ns
    with pytest.raises(InputError, match=complaint):
        store_rows(tmp_path, "1", {TWO: {1: "won"}})
    with pytest.raises(InputError, match=complaint):
        read(tmp_path)
    assert (contents(tmp_path), tmp_path.stat().st_mtime_ns) == before


def test_a_study_saved_again_by_a_windows_editor_opens(tmp_path):
    copy = shutil.copytree(FORMAT_1, tmp_path / "copy")
    (copy / "study.json").write_text(edited(), encoding="utf-8-sig", newline="\r\n")
    assert read(copy) == read(FORMAT_1)


def test_a_folder_in_use_is_refused(tmp_path):
    with store.opened(tmp_path, [TWO], Run("0.2.0", Method())) as writer:
        writer.ask([TWO], Seeds(1))
        with pytest.raises(InputError, match="in use by another run"):
            store_rows(tmp_path, "2", {CLASSIC: {2: "won"}})
        assert Snapshot([tmp_path]).manifest.settings == [TWO]


def test_a_chunk_that_a_crash_left_half_written_is_passed_over_and_cleared(tmp_path):
    store_rows(tmp_path, "1-2", {TWO: verdicts("w")})
    (draft := tmp_path / "rows" / ".draft-0").write_bytes(b"PAR1")
    assert len(read(tmp_path)) == 1
    store_rows(tmp_path, "1-2", {TWO: verdicts(" l")})
    assert not draft.exists()


def test_a_full_disk_costs_no_stored_row(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = contents(store_rows(tmp_path, "1-2", {TWO: verdicts("w")}))
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space left.*rows stored so far are safe"):
        store_rows(tmp_path, "1-2", {TWO: verdicts(" l")})
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "damage", [lambda data: data[:200], lambda data: data[:30] + b"?" + data[31:]]
)
def test_a_damaged_chunk_is_named(tmp_path, damage):
    store_rows(tmp_path, "1-300", {TWO: verdicts("wl" * 150)})
    (chunk,) = (tmp_path / "rows").iterdir()
    chunk.write_bytes(damage(chunk.read_bytes()))
    with pytest.raises(InputError, match=f"{chunk.name} is damaged"):
        read(tmp_path)


@pytest.mark.parametrize("name", ["rows/*.parquet", "study.json"])
def test_a_study_with_a_flipped_bit_never_reads_as_another(tmp_path, name):
    store_rows(tmp_path, "1-30", {TWO: verdicts("wl?" * 10)})
    (file,) = tmp_path.glob(name)
    whole, good = file.read_bytes(), (Manifest.read(tmp_path), read(tmp_path))
    rng = random.Random(1)
    for place in rng.sample(range(len(whole)), 500):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << rng.randrange(8)
        file.write_bytes(flipped)
        with suppress(InputError):
            assert (Manifest.read(tmp_path), read(tmp_path)) == good


def test_rows_that_cannot_be_listed_give_the_systems_error(tmp_path):
    store_rows(tmp_path, "1", {TWO: {}})
    (tmp_path / "rows").write_text("")
    with pytest.raises(NotADirectoryError):
        read(tmp_path)


@pytest.mark.parametrize("delete", [shutil.rmtree, lambda folder: (folder / "study.json").unlink()])
def test_a_study_deleted_during_a_run_is_not_said_to_be_safe(tmp_path, delete):
    folder = store_rows(tmp_path / "study", "1-2", {TWO: verdicts("w")})
    manifest = Manifest.read(folder)
    writer = store.Writer(folder, manifest, manifest.runs[0])
    writer.ask([TWO], Seeds(2))
    writer.add([2], np.array([row("won")._replace(setting=0)], ROW))
    delete(folder)
    with pytest.raises(InputError, match="was deleted or moved during the run"):
        writer.flush()
