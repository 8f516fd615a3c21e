"""Studies that earlier releases wrote, against the CSV that each release made of its own."""

import csv
import json
import shutil

import pandas as pd
import pytest

from solver import label, load_study, study, study_report
from solver.cli import run
from solver.studies.store import Manifest
from tests.studies.synthetic import FORMAT_1, FORMAT_2, FORMAT_3

RELEASED = FORMAT_1.with_name("released-studies")
BY_RELEASE = [RELEASED / f"0-{minor}-0" for minor in (1, 2, 3, 4)]

# As 0.2.0 has them. A program may read these by their places, so new ones go after them.
COLUMNS = (
    "seed,setting,verdict,nodes,seconds,score,optimal,inferred_from,ran_out,counted,draw,redeals,"
    "redeal_order,build,runs,spaces,last_on_base,open_stock,open_reserve,from_foundations,columns,"
    "reserve_size,base,dealer,task,player,player_seed,effort,engine,confirmed,in_doubt,cross_checked"
)
every_release = pytest.mark.parametrize(
    "folder", [FORMAT_1, FORMAT_2, FORMAT_3, *BY_RELEASE], ids=lambda folder: folder.name
)


def csv_lines(folder, capsys):
    assert run(["report", str(folder), "--csv", "-"]) == 0
    return capsys.readouterr().out.splitlines()


@every_release
def test_new_columns_go_last(folder, capsys):
    header = csv_lines(folder, capsys)[0]
    assert f"{header},".startswith(f"{COLUMNS},")
    assert ",".join(load_study(folder).columns) == header


@every_release
def test_every_value_that_a_release_read_from_its_study_is_still_read(folder, capsys):
    then = list(csv.DictReader(folder.with_suffix(".csv").read_text().splitlines()))
    now = csv.DictReader(csv_lines(folder, capsys))
    assert len(then) >= 8
    assert [{name: row[name] for name in then[0]} for row in now] == then


@every_release
def test_a_report_names_each_setting_as_its_release_did(folder):
    then = pd.read_csv(folder.with_suffix(".csv"))
    for source in (folder, then):
        report = study_report(source)
        deals = {entry["name"]: entry["deals"] for entry in report["settings"]}
        assert (deals, report["finished"]) == (then.setting.value_counts().to_dict(), True)


@pytest.mark.parametrize("folder", BY_RELEASE, ids=lambda folder: folder.name)
def test_a_releases_study_is_extended_and_keeps_its_rows(folder, tmp_path):
    copy, before = shutil.copytree(folder, tmp_path / "copy"), load_study(folder)
    options = {"dealer": "pysol", "best_score": True, "max_nodes": 300, "engine": "search"}
    after = study(2, "casino", out=copy, workers=1, **options)
    assert after[after.seed == 1].equals(before)
    assert after.setting[after.seed == 2].tolist() == ["casino"]


def test_a_manifest_of_0_4_0_is_written_again_as_it_was(tmp_path):
    Manifest.read(BY_RELEASE[-1]).write(tmp_path)
    now, then = (json.loads((at / "study.json").read_text()) for at in (tmp_path, BY_RELEASE[-1]))
    assert now | {"version": "0.4.0"} == then


@pytest.mark.parametrize("name", ["labels-0-3-0.parquet", "labels-0-4-0.parquet"])
def test_a_releases_labels_are_extended_and_keep_their_rows(name, tmp_path):
    copy = shutil.copy(RELEASED / name, tmp_path)
    rows = label("1-2", "casino", player="greedy", max_nodes=100, workers=1, out=copy)
    assert rows[rows.seed == 1].equals(pd.read_parquet(RELEASED / name))
    assert rows.seed.unique().tolist() == [1, 2]
