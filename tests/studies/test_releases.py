"""Studies that earlier releases wrote, against the CSV that each release made of its own."""

import csv

import pytest

from solver import load_study
from solver.cli import run
from tests.studies.synthetic import FORMAT_1, FORMAT_2, FORMAT_3

# As 0.2.0 has them. A program may read these by their places, so new ones go after them.
COLUMNS = (
    "seed,setting,verdict,nodes,seconds,score,optimal,inferred_from,ran_out,counted,draw,redeals,"
    "redeal_order,build,runs,spaces,last_on_base,open_stock,open_reserve,from_foundations,columns,"
    "reserve_size,base,dealer,task,player,player_seed,effort,engine,confirmed,in_doubt,cross_checked"
)
every_release = pytest.mark.parametrize(
    "folder", [FORMAT_1, FORMAT_2, FORMAT_3], ids=["0.1.0", "0.2.0", "0.3.0"]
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
