"""The manual's examples run, and print what it says they do."""

import doctest
import re
from pathlib import Path

import pytest

import solver
from solver.session import saves
from tests.samples import run

DOCS = Path(__file__).parent.parent / "docs"
BLOCK = re.compile(r'(?ms)^```(\w+)(?: title="(.+?)")?\n(.*?)^```$')
# In an example of a game, what the player types follows a prompt.
TYPED = re.compile(r"(?m)^> (.*)\n")
PAGES = ["game.md", "apps.md", "commands.md", "files.md", "rules.md", "answers.md", "players.md"]
PAGES += ["studies.md", pytest.param("../README.md", marks=pytest.mark.slow)]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


@pytest.mark.parametrize("name", PAGES)
def test_a_pages_commands_print_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(saves, "folder", lambda: tmp_path / "games")
    commands = 0
    for language, title, body in BLOCK.findall(page(name)):
        if title:
            Path(title).write_text(body, encoding="utf-8")
        for step in body.split("$ canfield-solve")[1:] if language == "console" else []:
            line, _, expected = step.partition("\n")
            arguments, _, target = line.partition(" > ")
            done = run(arguments, stdin="".join(f"{typed}\n" for typed in TYPED.findall(expected)))
            shown = done.err if done.status == 2 else done.out
            if target:
                Path(target).write_text(shown, encoding="utf-8")
            else:
                assert doctest.OutputChecker().check_output(
                    TYPED.sub("", expected), shown, LOOSELY
                ), shown
            commands += 1
    assert commands == page(name).count("$ canfield-solve") > 0


@pytest.mark.parametrize("name", ["python.md", "apps.md"])
def test_the_python_examples_run(name):
    outcome = doctest.testfile(str(DOCS / name), module_relative=False, encoding="utf-8")
    assert outcome.attempted
    assert not outcome.failed


@pytest.mark.parametrize("name", solver.__all__)
def test_each_public_name_exists_and_is_in_the_manual(name):
    assert getattr(solver, name).__name__ == name
    assert re.search(rf"`{name}\b", page("python.md"))


def test_a_name_that_is_not_public_is_not_there():
    with pytest.raises(AttributeError, match="slove"):
        _ = solver.slove
