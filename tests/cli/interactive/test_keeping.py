"""No way of starting, leaving or killing the command loses a move."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from solver import Session
from solver.cli.interactive import autosaver
from solver.files import DRAFTS
from solver.session import saves
from tests.cli.interactive.running import process, replies
from tests.samples import DEALS, run

TWENTY = ["draw"] * 20
on_posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")
pytestmark = pytest.mark.usefixtures("own_folders")


def game(line, *lines):
    return run(f"game {line}", stdin="".join(f"{typed}\n" for typed in lines))


def saved_lengths():
    """The number of lines in each game saved, wherever that is."""
    return sorted(len(Session.load(file).history.steps) for file in Path().rglob("*.json"))


def test_a_file_that_mentions_the_game_is_not_saved_over():
    Path("aliases.sh").write_text(text := 'alias cg="canfield-solve game"\n')
    done = game("--seed 42 --save aliases.sh", "draw")
    assert (done.status, Path("aliases.sh").read_text()) == (2, text)
    assert "is not a saved game" in done.err


def test_a_deal_file_that_mentions_the_game_is_a_deal_file():
    comment = '# play this with "canfield-solve game"\n'
    Path("deal.txt").write_text(comment + (DEALS / "seed-42.txt").read_text())
    assert replies("--deal deal.txt")[0]["deal"] == replies("--seed 42")[0]["deal"]


@pytest.mark.parametrize("mode", ["", "--json"])
@pytest.mark.parametrize("way", ["new", "again"])
def test_another_game_on_the_same_file_moves_the_first_aside(mode, way):
    done = game(f"{mode} --seed 42 --save a.json", *TWENTY, *["new 7", "d"] * (way == "new"))
    if way == "again":
        done = game(f"{mode} --seed 7 --save a.json", "d")
    notice = f"The game that was in a.json is now in {Path('a.1.json').resolve()}."
    if mode:
        assert json.loads(done.out.splitlines()[-1])["notices"] == [notice]
    else:
        assert "The game that was in a.json is now in" in done.prose
    assert (done.status, Session.load("a.json").history.seed) == (0, 7)
    assert Session.load("a.1.json").send("cards")["history"] == TWENTY


@pytest.mark.parametrize("mode", ["", "--json"])
def test_a_game_with_no_move_leaves_no_file_and_moves_none_aside(mode):
    unnamed = replies("--seed 1 --no-save")[0]["deal"] | {"reserve": ["??"] * 13}
    looking = ["new 7", "hint", "new easy 1", *[f"new {json.dumps(unnamed)}"] * bool(mode)]
    assert game(f"{mode} --seed 42 --save a.json", *looking).err == ""
    assert saved_lengths() == []
    game(f"{mode} --seed 42 --save a.json", "draw", *looking)
    assert (saved_lengths(), Session.load("a.json").history.seed) == ([1], 42)


def test_a_file_that_took_the_name_before_the_first_move_is_left_alone():
    with process("--seed", "42") as (_, send):
        Path("kept.json").write_text("mine")
        assert "save_error" not in send("kc")
    assert Path("kept.json").read_text() == "mine"
    assert Session.load("kept.1.json").reply()["score"] == 2


def test_standard_error_does_not_grow_with_an_apps_games():
    lines = [line for seed in range(20) for line in (f"new {seed}", "draw")]
    done = game("--json --seed 42 --save a.json", *lines)
    assert (len(done.err.splitlines()), done.out.count('"notices"')) == (1, 19)
    assert saved_lengths() == [1] * 20


def test_a_save_of_a_later_version_is_moved_aside():
    replies("--seed 42 --save a.json", "draw")
    later = Path("a.json").read_text().replace('"version": 2', '"version": 3')
    Path("a.json").write_text(later)
    replies("--seed 42 --save a.json", "draw")
    assert Path("a.1.json").read_text() == later


def test_the_printed_advice_goes_on_with_the_game_each_time():
    done = game("--seed 42 --save 'my game.json'", "draw")
    for lines in TWENTY, ["draw"]:
        done = game(done.err.partition("To go on: canfield-solve game")[2], *lines)
    assert saved_lengths() == [22]


def test_only_a_kept_game_points_to_the_lessons():
    assert game("--seed 42", "draw").err.endswith("recent games: canfield-solve lessons\n")
    assert "lessons" not in game("--seed 42 --save a.json", "draw").err


def test_each_game_resumed_from_a_copy_is_kept():
    game("--seed 42", "save f.json")
    said = [game("--resume f.json", *lines).prose for lines in (TWENTY, ["draw"])]
    assert ["is taken" in text for text in said] == [False, True]
    assert saved_lengths() == [0, 1, 20]


def test_a_second_game_of_a_seed_is_kept_beside_the_first():
    first = game("--seed 42", *TWENTY).err.split()[2].rstrip(".")
    (notice,) = replies("--seed 42", "")[-1]["notices"]
    assert f"{first} is taken" in notice
    assert saved_lengths() == [1, 20]
    replies("--resume", "draw")
    replies(f"--resume {shlex.quote(first)}", "undo")
    assert saved_lengths() == [2, 19]
    assert len(replies("--resume", "cards")[1]["history"]) == 19


def test_two_games_at_once_on_one_file_both_survive():
    notices = []
    with process("--seed", "42") as (one, send), process("--seed", "7") as (other, send_other):
        for _ in range(3):
            last = [send("draw"), send_other("draw")]
            notices += last[0].get("notices", [])
        said = [each.communicate("quit\n")[1] for each in (one, other)]
    files = [text.partition("Saved to ")[2].partition(". To go")[0] for text in said]
    assert [Session.load(file).reply()["deal"] for file in files] == [r["deal"] for r in last]
    assert "kept.json is taken" in notices[0]
    assert saved_lengths() == [3, 3]


def test_a_file_put_in_the_games_place_is_left_alone():
    with process("--seed", "42") as (_, send):
        send("draw")
        Path("kept.json").write_text("mine")
        send("kc")
    assert Path("kept.json").read_text() == "mine"
    assert Session.load("kept.1.json").reply()["score"] == 2


@on_posix
@pytest.mark.parametrize(
    ("name", "status"),
    [("SIGINT", 130), ("SIGTERM", 143), ("SIGHUP", 129), ("SIGQUIT", 131), ("SIGKILL", -9)],
)
def test_a_game_ended_by_a_signal_is_saved(name, status):
    with process("--seed", "42") as (running, send):
        reply = send("kc")
        # Python misses a signal that comes just as it starts to read, until that read returns.
        while psutil.Process(running.pid).status() != psutil.STATUS_SLEEPING:
            time.sleep(0.01)
        running.send_signal(getattr(signal, name))
        assert running.wait(120) == status
        assert ("To go on:" in running.stderr.read()) == (name != "SIGKILL")
    assert Session.load("kept.json").reply()["deal"] == reply["deal"]


@on_posix
def test_a_save_that_fails_is_told_at_once_and_in_the_exit_status():
    import resource

    with process("--seed", "42") as (running, send):
        send("kc")
        before = Path("kept.json").read_text()
        if not hasattr(resource, "prlimit"):
            pytest.skip("needs a limit on another process's files")
        resource.prlimit(running.pid, resource.RLIMIT_FSIZE, (100, 100))
        reply = send("r")
        assert "File too large" in reply["save_error"]
        assert reply["notices"][0].startswith("Warning: cannot save to")
        assert "left unsaved" in running.communicate("quit\n")[1]
    assert (running.returncode, Path("kept.json").read_text()) == (2, before)
    assert not [*Path().glob(DRAFTS)]


def test_a_save_that_works_again_has_lost_nothing():
    Path("folder").mkdir()
    with process("--seed", "42", "--save", "folder/a.json") as (running, send):
        shutil.rmtree("folder")
        assert send("kc")["save_error"]
        Path("folder").mkdir()
        assert "save_error" not in send("cards")
    assert (running.returncode, saved_lengths()) == (0, [1])


def test_a_game_left_unsaved_by_new_changes_the_exit_status():
    Path("games").write_text("not a folder")
    done = game("--seed 42", "kc", "r", "new 7")
    assert (done.status, done.prose.count("Warning: cannot save")) == (2, 1)


def test_a_kept_game_that_is_cut_short_is_named_and_stops_no_save():
    replies("--seed 42", *TWENTY)
    (file := saves.latest()).write_text(cut := file.read_text()[:300])
    done = game("--resume")
    assert (done.status, file.name in done.err) == (2, True)
    replies("--seed 42", "kc")
    assert (replies("--resume")[0]["score"], file.read_text()) == (2, cut)


@on_posix
def test_being_killed_while_saving_leaves_the_game_and_one_draft():
    replies("--seed 42 --save a.json", *TWENTY)
    dying = "import os, solver.cli; os.fsync = lambda _: os.kill(os.getpid(), 9); solver.cli.main()"
    for seed in "12":
        command = [sys.executable, "-c", dying, "game", "--json", "--seed", seed, "--save=a.json"]
        assert subprocess.run(command, input=b"draw").returncode == -9
    assert len([*Path().glob(DRAFTS)]) == 1
    replies("--resume a.json --save a.json", "draw")
    assert (saved_lengths(), [*Path().glob(DRAFTS)]) == ([21], [])


def test_a_long_game_is_saved_less_often_but_whole_at_the_end(monkeypatch):
    monkeypatch.setattr(autosaver, "LONG_GAME", 10)
    sizes, write = [], saves.save_beside

    def noting(history, path):
        sizes.append(len(history.steps))
        return write(history, path)

    monkeypatch.setattr(saves, "save_beside", noting)
    replies("--seed 42 --rules classic --draw 34", *[""] * 301, "new 7")
    assert (sizes[:100], sizes[-1], saved_lengths()) == (list(range(1, 101)), 301, [301])
    assert len(sizes) < 200


def test_no_save_leaves_no_file():
    assert game("--seed 42 --no-save", "kc", "new 7", "draw").err == ""
    assert not list(Path().iterdir())


def test_the_kept_games_of_0_2_0_go_on_in_their_own_files():
    shutil.copytree(DEALS.parent / "saved-games-0.2.0" / "games", "games")
    before = saved_lengths()
    for file in sorted(Path("games").iterdir()):
        for other in Path("games").iterdir():
            os.utime(other, (1, 1 + (other == file)))
        lines = json.loads(file.read_text())["history"]
        assert replies("--resume", "cards")[1]["history"] == lines
    assert saved_lengths() == before == [0, 3, 4]
    replies("--seed 42", "draw")
    assert saved_lengths() == [0, 1, 3, 4]
