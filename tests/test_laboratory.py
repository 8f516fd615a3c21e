"""The laboratory's page works from top to bottom. The expert plays only a few of its deals."""

import doctest
import re
from pathlib import Path

import pytest

from tests.samples import run
from tests.test_manual import BLOCK, LOOSELY, page

PAGE = page("laboratory.md")


@pytest.fixture(autouse=True)
def with_the_pages_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _, title, body in BLOCK.findall(PAGE):
        if title:
            Path(title).write_text(body, encoding="utf-8")


def test_the_examples_print_what_the_page_shows():
    commands = [body for language, _, body in BLOCK.findall(PAGE) if language == "console"]
    assert len(commands) == 3
    for body in commands:
        line, _, expected = body.removeprefix("$ canfield-solve").partition("\n")
        shown = run(line.replace(",expert", "")).out
        expected = re.sub(r"(?m)^.*player=expert.*\n", "", expected)
        assert doctest.OutputChecker().check_output(expected, shown, LOOSELY), shown
    outcome = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(PAGE, {}, "", "", 0))
    assert outcome.attempted
    assert not outcome.failed


def test_the_study_puts_the_strategy_beside_the_expert_and_the_ceiling():
    line = re.search(r"\$ canfield-solve (study .*)", PAGE)[1]
    mine, expert, ceiling = run(f"{line} --seeds 1-3 --effort 100 --json").json["settings"]
    assert mine["name"] == "whizz player=mine.py:eager"
    assert expert["name"].startswith("whizz player=expert")
    assert ceiling["name"] == "whizz"
    assert max(mine["won"], expert["won"]) <= ceiling["won"]
    assert 0 < mine["low"] < mine["rate"] < mine["high"] < 1
