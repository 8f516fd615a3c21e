import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from random import Random

import pandas as pd
import pyarrow.parquet as pq
import pytest
from filelock import FileLock

import solver
from solver import InputError, Rules, deal, label, legal_moves, play, solve
from solver.game.observation import observe
from solver.game.referee import replay
from solver.limits import Limits
from solver.studies import labels
from solver.studies.labels import label_game
from tests.players.own_files import MADE_BY_0_3
from tests.positions import random_position, random_rules
from tests.samples import DEALS, run

CLASSIC = Rules.preset("classic")
QUICK = {"player": "greedy", "workers": 1}
COMMAND = "label --rules casino --player greedy --workers 1"
THREE_GAMES = """
import os
games = 0

class Mine:
    def __init__(self):
        global games
        games += 1
        print("a new game")
        if games == 4 and not os.path.exists("mended"):
            {trouble}

    def __call__(self, seen, moves, rules):
        return moves[-1] if len(seen.stock) > 30 else None
"""


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def seeds_in(file="x.parquet"):
    return pd.read_parquet(file).seed.unique().tolist()


def test_the_rows_are_the_players_game_with_what_it_saw():
    rows = label("1-2", CLASSIC, **QUICK)
    for seed, game_rows in rows.groupby("seed"):
        position = deal(seed, CLASSIC)
        game = play(position, CLASSIC, player="greedy")
        assert list(game_rows.played.dropna()) == [*map(str, game.moves)]
        for step, row in enumerate(game_rows.itertuples()):
            assert (row.step, row.outcome, row.final_score) == (step, game.verdict, game.score)
            assert solver.parse_position(row.position, CLASSIC) == position
            assert solver.parse_partial_position(row.seen, CLASSIC) == observe(position, CLASSIC)
            assert list(row.moves) == [*map(str, legal_moves(position, CLASSIC))]
            position = replay(position, CLASSIC, game.moves[step : step + 1])
    assert set(rows.explode(["moves", "verdicts"]).verdicts) == {"won", "lost"}


def test_each_verdict_is_what_a_search_of_its_own_finds():
    rng, kinds = Random(1), set()
    for _ in range(40):
        rules = random_rules(rng, from_foundations=rng.random() < 0.2)
        position = start = random_position(rng, rules, 16)
        moves = []
        while len(moves) < 8 and (legal := legal_moves(position, rules)):
            moves.append(rng.choice(legal))
            position = replay(position, rules, moves[-1:])
        for row in label_game(start, rules, moves, Limits.of(10**6, None, None)):
            position = replay(start, rules, moves[: row["step"]])
            after = [replay(position, rules, [move]) for move in legal_moves(position, rules)]
            assert row["verdict"] == solve(position, rules).verdict
            assert row["verdicts"] == [solve(reached, rules).verdict for reached in after]
            kinds.add(frozenset(row["verdicts"]))
    assert len(kinds) == 3


@pytest.mark.parametrize("budget", [{"max_nodes": 20}, {"timeout": 1e-9}])
def test_a_small_budget_leaves_verdicts_unknown_and_never_wrong(budget):
    full, short = (label("1-2", CLASSIC, **QUICK, **given) for given in ({}, budget))
    for column in ("verdict", "verdicts"):
        true, found = full[column].explode(), short[column].explode()
        assert ((found == true) | (found == "unknown")).all()
        assert (found == "unknown").any()


def test_a_game_that_was_won_proves_its_own_positions_without_a_search():
    moves = solve(deal(42)).moves
    rows = label_game(deal(42), Rules.preset(), moves, Limits.of(None, 1e-9, None))
    assert len(rows) == len(moves)
    assert {row["verdict"] for row in rows} == {"won"}
    assert {row["verdicts"][row["moves"].index(row["played"])] for row in rows} == {"won"}


def test_the_command_writes_what_the_function_gives_and_counts_it():
    done = run(f"{COMMAND} --seeds 1-3 --max-nodes 5 --out deep/x.parquet --json")
    rows = label("1-3", "casino", max_nodes=5, **QUICK)
    assert pd.read_parquet("deep/x.parquet").equals(rows)
    verdicts = [*rows.verdicts.explode()]
    counts = {name: verdicts.count(name) for name in ("won", "lost", "unknown")}
    counts |= {"games": 3, "positions": len(rows), "moves": len(verdicts)}
    assert done.status == 0
    assert done.json.items() >= counts.items()


def test_the_same_command_extends_a_file_on_any_number_of_workers():
    run(f"{COMMAND} --seeds 3,5 --out x.parquet")
    done = run(f"{COMMAND} --seeds 1-8 --out x.parquet --workers 2 --memory 50MB")
    assert "Resuming: 2 games done, 6 to go." in done.err
    assert "from 8 games under casino." in done.out
    assert pd.read_parquet("x.parquet").equals(label("1-8", "casino", **QUICK))


def test_a_file_of_the_first_format_is_extended_and_its_rows_stay():
    stored = DEALS.parent / "labels-1.parquet"
    Path("x.parquet").write_bytes(stored.read_bytes())
    rows = label("2-3", "casino", out="x.parquet", **QUICK)
    assert rows[rows.seed < 3].equals(pd.read_parquet(stored))
    assert seeds_in() == [1, 2, 3]


@pytest.mark.parametrize(
    ("file", "player", "rules"),
    [("labels.parquet", "mine.py:mine", "casino"), ("loop.parquet", "mine.py:looper", "classic")],
)
def test_labels_that_0_3_0_made_with_a_users_player_are_extended(file, player, rules):
    shutil.copytree(MADE_BY_0_3, ".", dirs_exist_ok=True)
    before = pd.read_parquet(file)
    for seed in (3, 4):
        rows = label(seed, rules, player=player, player_seed=3, max_nodes=100, out=file, workers=1)
    assert rows[rows.seed < 3].equals(before)
    assert seeds_in(file)[-2:] == [3, 4]


@pytest.mark.parametrize("out", ["labels.parquet", "new.parquet"])
def test_labels_refuse_a_player_whose_data_has_changed(out):
    shutil.copytree(MADE_BY_0_3, ".", dirs_exist_ok=True)
    options = {"player": "mine.py:mine", "max_nodes": 100, "out": out, "workers": 1}
    label("1-2", "casino", **options)
    before = Path(out).read_bytes()
    Path("kinds.json").write_text('["draw"]')
    with pytest.raises(InputError, match=r"mine\.py:mine has changed .* differently"):
        label("1-3", "casino", **options)
    assert Path(out).read_bytes() == before


def test_labels_of_a_random_player_resume_if_it_repeats():
    def choosing(dice):
        return lambda seen, moves, rules: dice.choice([*moves] * 9 + [None])

    options = {"max_nodes": 10, "out": "x.parquet", "workers": 1}
    for seeds in ("1-3", "1-4"):
        label(seeds, "casino", player=choosing(random), **options)
    with pytest.raises(InputError, match="differ in player seed"):
        label(5, "casino", player=choosing(random), player_seed=1, **options)
    with pytest.raises(InputError, match="does not repeat"):
        label(5, "casino", player=choosing(Random(1)), **options)


def test_pysol_games_keep_their_names():
    for seeds in ("ms100000,7", f"7,{10**19}"):
        rows = label(seeds, "casino", dealer="pysol", out="x.parquet", **QUICK)
    assert set(rows.seed) == {"ms100000", "7", str(10**19)}


def test_the_file_names_the_expert_that_played():
    label(1, "casino", out="x.parquet", effort=100, player_seed=3)
    recipe = json.loads(pq.read_schema("x.parquet").metadata[labels.METADATA_KEY])
    game = play(deal(1, rules := Rules.preset("casino")), rules, effort=100, player_seed=3)
    assert (recipe["player"], recipe["effort"], recipe["network"]) == ("expert", 100, game.network)
    assert list(pd.read_parquet("x.parquet").played.dropna()) == [*map(str, game.moves)]


@pytest.mark.parametrize(
    ("trouble", "status", "line"),
    [
        ("raise KeyboardInterrupt", 130, "Interrupted, with 3 games in x.parquet."),
        ("1 / 0", 2, "Error: seed 4, move 1: mine.py:Mine raised ZeroDivisionError"),
    ],
)
def test_finished_games_outlast_ctrl_c_and_a_players_failure(tmp_path, trouble, status, line):
    (tmp_path / "mine.py").write_text(THREE_GAMES.format(trouble=trouble))
    command = f"{COMMAND} --seeds 1-5 --player mine.py:Mine --out x.parquet"
    done = run(command)
    assert (done.status, done.out, seeds_in()) == (status, "", [1, 2, 3])
    assert done.err.splitlines()[-1].startswith(line)
    Path("mended").touch()
    assert (run(command).status, seeds_in()) == (0, [1, 2, 3, 4, 5])
    (tmp_path / "mine.py").write_text(THREE_GAMES.format(trouble="pass"))
    assert "differ in player hash" in run(command).err


def test_games_are_saved_while_the_run_goes_on(monkeypatch):
    monkeypatch.setattr(labels, "SAVE_SECONDS", 0)
    saved = []

    def watcher(seen, moves, rules):
        saved.append(pd.read_parquet("x.parquet").size > 0 if Path("x.parquet").exists() else None)

    label("1-2", "casino", player=watcher, out="x.parquet", workers=1)
    assert saved == [None, True]


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_a_real_ctrl_c_stops_the_workers_and_keeps_their_games(tmp_path):
    line = f"{COMMAND} --seeds 1-1000000 --out x.parquet --workers 2 --memory 50MB"
    command = [sys.executable, "-m", "solver", *line.split()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        while not (tmp_path / "x.parquet").exists() and process.poll() is None:
            time.sleep(0.1)
        os.killpg(process.pid, signal.SIGINT)
        said = process.communicate()[1].decode()
    assert process.returncode == 130
    assert f"with {len(seeds_in()):,} games" in said.splitlines()[-1]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("--redeals 1", "differ in rules"),
        ("--player expert", "differ in player"),
        ("--max-nodes 7", "differ in max nodes"),
        ("--dealer pysol", "differ in dealer"),
    ],
)
def test_labels_that_were_made_otherwise_are_not_mixed(tmp_path, change, cause):
    run(f"{COMMAND} --seeds 1 --out x.parquet")
    before = (tmp_path / "x.parquet").read_bytes()
    done = run(f"{COMMAND} --seeds 1-2 --out x.parquet {change}")
    assert (done.status, cause in done.err) == (2, True)
    assert (tmp_path / "x.parquet").read_bytes() == before


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.write_text("my notes"),
        lambda path: pd.DataFrame({"seed": [1]}).to_parquet(path),
        lambda path: path.write_bytes(path.read_bytes()[:-20]),
        lambda path: pq.write_table(pq.read_table(path).drop_columns("seen"), path),
    ],
    ids=["text", "other rows", "cut short", "edited"],
)
def test_no_other_file_is_written_over(tmp_path, make):
    run(f"{COMMAND} --seeds 1 --out x.parquet")
    make(path := tmp_path / "x.parquet")
    before = path.read_bytes()
    done = run(f"{COMMAND} --seeds 2 --out x.parquet")
    assert (done.status, path.read_bytes()) == (2, before)
    assert done.err.startswith("Error: x.parquet is damaged, or is not from `label`")


def test_labels_with_a_flipped_bit_are_refused_or_else_read_as_they_were():
    options = {"out": (path := Path("x.parquet")), "max_nodes": 100, **QUICK}
    good, rng, refused = label("1-2", "casino", **options), Random(1), 0
    whole = path.read_bytes()
    for place in rng.sample(range(len(whole)), 200):
        flipped = bytearray(whole)
        flipped[place] ^= 1 << rng.randrange(8)
        path.write_bytes(flipped)
        try:
            assert label(1, "casino", **options).equals(good)
        except InputError:
            refused += 1
        assert path.read_bytes() == flipped
    assert refused > 50


def test_labels_that_have_lost_rows_are_damaged_though_every_page_is_sound():
    label(1, "casino", out="x.parquet", **QUICK)
    pq.write_table(pq.read_table("x.parquet")[:-1], "x.parquet")
    with pytest.raises(InputError, match=r"x\.parquet is damaged"):
        label(2, "casino", out="x.parquet", **QUICK)


def test_two_runs_cannot_share_a_file():
    with FileLock(".x.parquet.lock"), pytest.raises(InputError, match="in use by another run"):
        label(1, "casino", out="x.parquet", **QUICK)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--out x.parquet", "--seeds"),
        ("--seeds 1", "--out"),
        ("--seeds 1 --out -", "a plain file"),
        ("--seeds 1 --out .", "a plain file"),
        ("--seeds 1 --out x.parquet --player nobody", "unknown player"),
        ("--seeds 1 --out x.parquet --goal score", "for the player expert"),
        ("--seeds 5-1 --out x.parquet", "runs backwards"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_file(tmp_path, line, cause):
    done = run(f"{COMMAND} {line}")
    assert (done.status, done.err.count("\n"), cause in done.err) == (2, 1, True)
    assert not [*tmp_path.iterdir()]
