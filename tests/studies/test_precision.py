"""Studies that run until their answer is known well enough."""

import re
from dataclasses import replace

import numpy as np
import pytest

import measure_stopping
from solver import InputError, Rules, load_study, study, study_report
from solver.cli import terminal
from solver.game.deals import Seeds
from solver.studies import run as running
from solver.studies.precision import Stages
from solver.studies.reports.estimates import SettingSummary
from tests.samples import run
from tests.studies.processes import enter_shared_folder
from tests.studies.synthetic import CLASSIC, TWO, UNLIMITED, contents, store_rows, verdicts

QUICK = Rules.preset("classic", redeals=1)
OPTIONS = {"engine": "search", "max_nodes": 20_000, "workers": 1}
STUDY = "study --rules classic --redeals 0,1 --engine search --max-nodes 20k --workers 1"


@pytest.fixture(autouse=True)
def here(tmp_path_factory, monkeypatch):
    return enter_shared_folder(tmp_path_factory, monkeypatch)


def stages_over(folder, letters, points):
    """The sizes of the stages, and any shortfall, for verdicts that repeat as the letters do."""
    rows = {s: text * 3000 for s, text in letters.items()}
    stages, sizes = Stages(Seeds("1-3000"), [*rows], points), [0]
    while len(sizes) == 1 or stages.advance(folder):
        sizes.append(stages.seeds.count)
        new = {setting: text[slice(*sizes[-2:])] for setting, text in rows.items()}
        store_rows(folder, str(stages.seeds), {s: verdicts(new[s], sizes[-2] + 1) for s in new})
    return sizes[1:], stages.shortfall


@pytest.mark.parametrize(
    ("letters", "points", "deals"),
    [
        ({TWO: "wl"}, 2, 2400),
        ({TWO: "w"}, 2, 250),
        ({TWO: "l" * 199 + "w"}, 2, 1300),
        ({TWO: "wl", UNLIMITED: "wl"}, 2, 250),
        ({TWO: "w" * 9 + "l", UNLIMITED: "w"}, 2, 1100),
        ({UNLIMITED: "w", TWO: "w" * 9 + "l"}, 2, 1100),
        ({TWO: "wl", CLASSIC: "lw"}, 5, 1600),
        ({TWO: "wl" * 49 + "w?"}, 3, 1600),
    ],
)
def test_a_study_takes_the_deals_that_its_widest_interval_needs(here, letters, points, deals):
    sizes, shortfall = stages_over(here, letters, points)
    assert (sizes[-1], shortfall) == (deals, None)


def test_a_stage_sums_only_the_rows_that_it_added(here, monkeypatch):
    summed, add = [], SettingSummary.add

    def watched(entry, seeds, rows):
        summed.extend(seeds)
        add(entry, seeds, rows)

    monkeypatch.setattr(SettingSummary, "add", watched)
    sizes, _ = stages_over(here, {TWO: "wl"}, 2)
    assert len(sizes) > 5
    assert summed == [*range(1, sizes[-1] + 1)]


def test_many_undecided_deals_stop_a_study_early_and_one_does_not(here):
    sizes, shortfall = stages_over(here / "a", {TWO: "wwwl?"}, 0.5)
    assert sizes[-1] <= 100
    assert "out of reach, as undecided deals alone account for ±10.0" in shortfall
    assert "the seeds ran out" in stages_over(here / "b", {TWO: "?" + "wl" * 1500}, 0.1)[1]


@pytest.mark.parametrize("kind", measure_stopping.KINDS)
def test_the_interval_of_a_stopped_study_holds_the_truth_95_times_in_100(kind):
    stopped, _ = measure_stopping.coverage(kind, 2, studies=200)
    assert stopped.mean() > 0.95 - 3 * np.sqrt(0.95 * 0.05 / (200 * len(stopped)))


def test_the_simulation_stops_where_a_study_does(here):
    class Stored:
        """Deals out the verdicts of a stored study in place of random ones."""

        def multinomial(self, deals, _):
            return np.array(
                [[sum(next(wins) for _ in range(n)), 0, 0] for n in deals], int
            ).reshape(-1, 3)

    letters = "".join(np.random.default_rng(1).choice([*"wl"], 3000, p=[0.1, 0.9]))
    wins = (letter == "w" for letter in letters)
    found = measure_stopping.stopped(measure_stopping.rate, np.zeros((1, 3)), 0.02, Stored())
    assert found.deals[0] == stages_over(here, {TWO: letters}, 2)[0][-1] > 800


def test_the_seeds_are_the_same_with_any_workers_and_whatever_the_folder_holds():
    alone = study(rules=QUICK, precision=5, **OPTIONS)
    assert alone.seed.tolist() == [*range(1, len(alone) + 1)]
    (entry,) = study_report(alone)["settings"]
    assert max(entry["rate"] - entry["low"], entry["high"] - entry["rate"]) <= 0.05
    two = study(rules=QUICK, precision=5, **OPTIONS | {"workers": 2, "memory": 50e6})
    assert two.verdict.tolist() == alone.verdict.tolist()
    study("3,40-70,5001-5400", QUICK, out="runs", **OPTIONS)
    study("1-30", QUICK, out="runs", **OPTIONS | {"max_nodes": 1})
    held = study(rules=QUICK, precision=5, out="runs", **OPTIONS)
    assert held.verdict[held.seed < 5000].tolist() == alone.verdict.tolist()


def test_an_interrupted_study_resumes_and_a_finished_one_is_left_alone(here, monkeypatch):
    whole, rows = run(f"{STUDY} --precision 5 --json").json, running._Runner.rows

    def interrupted(*given):
        for batch in rows(*given):
            yield batch
            if max(batch[0], default=0) > 60:
                raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(running._Runner, "rows", interrupted)
        assert run(f"{STUDY} --precision 5 --out runs").status == 130
    resumed = run(f"{STUDY} --precision 5 --out runs --json")
    assert re.fullmatch(r"Resuming: \d+ seeds done, about \d+ to go.\n", resumed.err)
    assert (resumed.json["pairs"], resumed.json["finished"]) == (whole["pairs"], True)
    assert "taking seeds for a precision of ±5" in resumed.json["notes"][-1]
    before = contents(here)
    assert run(f"{STUDY} --precision 5 --out runs").err == ""
    assert contents(here) == before


def test_a_larger_budget_retries_every_seed_that_the_report_has():
    line = "study --rules classic --redeals 1 --engine search --workers 1 --out runs --json"
    before = run(f"{line} --seeds 1-400 --max-nodes 30").json["settings"][0]
    run(f"{line} --seeds 5001-5010")
    assert before["unknown"] > 40
    again = run(f"{line} --precision 10 --max-nodes 1M")
    (after,) = again.json["settings"]
    assert (after["deals"], after["unknown"]) == (410, 0)
    left = before["unknown"]
    assert again.err == f"Resuming: {400 - left} seeds done, about {left} to go.\n"


def test_the_seeds_that_an_interrupted_study_never_reached_are_not_taken(here):
    store_rows(here, "1-1000000", {TWO: verdicts("wl" * 200)})
    stages = Stages(Seeds("1-1000000"), [TWO], 10)
    while stages.advance(here):
        assert stages.seeds.count <= 400
    assert (stages.seeds.count, stages.shortfall) == (400, None)


def test_other_seeds_of_the_folder_that_spoil_the_precision_are_told():
    study("5001-5400", QUICK, out="runs", **OPTIONS | {"max_nodes": 1})
    with pytest.warns(UserWarning, match="with the folder's others it is ±"):
        (entry,) = study_report(study(rules=QUICK, precision=10, out="runs", **OPTIONS))["settings"]
    assert entry["high"] - entry["low"] > 0.2


def test_no_size_is_promised_where_undecided_deals_fill_the_precision(here):
    store_rows(here, "1-20", {TWO: verdicts("wwl?" * 5)})
    stages = Stages(Seeds("1-20"), [TWO], 10)
    assert not stages.advance(here)
    assert "the seeds ran out. Undecided deals alone account for ±12.5." in stages.shortfall


def test_the_bar_shows_the_interval_and_the_time_left(monkeypatch):
    monkeypatch.setattr(terminal, "is_terminal", lambda stream: True)
    monkeypatch.setattr(
        running, "progress_bar", lambda **style: running.tqdm(mininterval=0, **style)
    )
    shown = run(f"{STUDY} --precision 5").err
    assert re.search(r"<\d\d:\d\d, +[\d.]+ seeds/s, \+[\d.]+ to \+[\d.]+, ±[\d.]+\]", shown)


def test_seeds_that_run_out_are_said_to():
    done = run(f"{STUDY} --precision 1 --seeds 7,101-130 --out runs")
    assert done.status == 0
    assert re.fullmatch(r"Stopped after 31 seeds at .*: the seeds ran out\. .*\n", done.err)
    assert load_study("runs").seed.unique().tolist() == [7, *range(101, 131)]
    with pytest.warns(UserWarning, match="out of reach"):
        assert len(study(precision=1, **OPTIONS | {"max_nodes": 1})) == 25


@pytest.mark.parametrize("seeds", [None, "ms31990-ms40000"])
def test_players_are_compared_without_the_solver(seeds):
    def draws(seen, moves, rules):
        return next((move for move in moves if move.kind == "draw"), None)

    players = {"player": ["greedy", draws], "ceiling": False, "dealer": "pysol", "workers": 1}
    rows = study(seeds, replace(QUICK, redeals=0), precision=10, **players)
    report = study_report(rows)
    assert set(rows.task) == {"play"}
    assert report["pairs"][0]["high"] - report["pairs"][0]["low"] <= 0.2
    assert "solver" not in " ".join(report["notes"])


@pytest.mark.parametrize("points", [0, -1, 1e-9, 51, float("nan"), float("inf"), "1", True])
def test_a_precision_that_makes_no_sense_is_refused(here, points):
    with pytest.raises(InputError, match="a precision must be from"):
        study(precision=points, out="runs")
    assert not [*here.iterdir()]
