"""The laboratory's page works from top to bottom. The expert plays only a few of its deals."""

import doctest
import re
from contextlib import chdir
from pathlib import Path

import pytest

from tests.samples import run
from tests.test_manual import BLOCK, LOOSELY, page

PAGE = page("laboratory.md")


@pytest.fixture(scope="module", autouse=True)
def with_the_pages_files(tmp_path_factory):
    """In one folder, as a reader would be."""
    with chdir(tmp_path_factory.mktemp("laboratory")):
        for _, title, body in BLOCK.findall(PAGE):
            if title:
                Path(title).write_text(body, encoding="utf-8")
        yield


@pytest.mark.parametrize("name", [pytest.param("study", marks=pytest.mark.slow), "label"])
def test_a_command_prints_what_the_page_shows(name):
    commands = [body for language, _, body in BLOCK.findall(PAGE) if language == "console"]
    assert len(commands) == 2
    (body,) = (body for body in commands if body.startswith(f"$ canfield-solve {name} "))
    line, _, expected = body.removeprefix("$ canfield-solve").partition("\n")
    shown = run(line.replace(",expert", "") + " --workers 1" * (name == "label")).out
    expected = re.sub(r"(?m)^.*player=expert.*\n", "", expected)
    assert doctest.OutputChecker().check_output(expected, shown, LOOSELY), shown


def test_the_strategy_plays_the_game_that_the_page_names():
    line = re.search(r"`canfield-solve (play .*?)`", PAGE)[1]
    assert "Result: stuck with 27 cards up after 82 moves" in run(line).out


def test_the_python_examples_print_what_the_page_shows():
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(PAGE, {}, "", "", 0))
    assert outcome.attempted
    assert not outcome.failed


def test_the_study_puts_the_strategy_beside_the_expert_and_the_ceiling():
    line = re.search(r"\$ canfield-solve (study .*)", PAGE)[1]
    mine, expert, ceiling = run(
        f"{line} --out few --seeds 1-3 --effort 100 --max-nodes 10k --workers 1 --json"
    ).json["settings"]
    assert mine["name"] == "whizz player=mine.py:eager"
    assert expert["name"].startswith("whizz player=expert")
    assert ceiling["name"] == "whizz"
    assert max(mine["won"], expert["won"]) <= ceiling["won"]
    assert 0 < mine["low"] < mine["rate"] < mine["high"] < 1
