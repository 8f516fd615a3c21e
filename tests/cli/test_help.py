import pkgutil
import re
import shlex

import pytest

from solver.cli import commands
from solver.cli.commands import NAMES, TOPICS, load_command
from solver.players.playing import PLAYERS
from tests.samples import run


def examples(text):
    return re.findall(r"(?m)^    canfield-solve (.*)", text)


def section(text, title):
    return text.partition(f"\n{title}:\n")[2].partition("\n\n")[0]


def test_the_first_screen_has_the_main_jobs_and_how_to_play(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    screen = "\n".join(run("--help").out.splitlines()[:24])
    solve, study, compare, game = examples(screen)
    assert (solve.split()[0], study.split()[0], game.split()[0]) == ("--seed", "study", "game")
    assert "--redeals 2,unlimited" in compare
    assert "Solitaire Whizz" in screen


def test_each_command_is_listed_once_for_players_or_for_researchers():
    shown = run("--help").out
    players, researchers = (
        re.findall(r"(?m)^  (\w+)", section(shown, f"Commands for {readers}"))
        for readers in ("players", "researchers")
    )
    files = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    assert sorted(players + researchers) == sorted(files)
    assert (players[0], researchers[0]) == ("game", "study")


@pytest.mark.parametrize("name", NAMES)
def test_a_commands_help_has_each_option_once_and_examples_that_parse(name):
    shown = run(f"{name} -h").out
    flags = [each.opts[0] for each in load_command(name).params if each.opts[0].startswith("-")]
    assert sorted(re.findall(r"(?m)^  (-[\w-]+)(?:  |,| [A-Z\[/]|$)", shown)) == sorted(flags)
    for words in map(shlex.split, examples(shown)):
        command = load_command(words.pop(0) if words[0] in NAMES else "solve")
        assert not command.make_context("example", words).args


def test_options_are_grouped_by_topic_and_no_topic_names_one_that_is_gone():
    shown = run("help study").out
    assert "--redeals" in section(shown, "The rules")
    assert "--max-nodes" in section(shown, "The budget")
    flags = {each.opts[0] for name in NAMES for each in load_command(name).params}
    assert {f"--{name}" for names in TOPICS.values() for name in names.split()} <= flags


@pytest.mark.parametrize("name", ["play", "study", "label"])
def test_help_names_every_built_in_player(name):
    assert ", ".join(PLAYERS) in run(f"{name} --help").prose
