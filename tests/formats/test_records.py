import json
import random

import pytest

import solver
from solver import Hint, InputError, Position, Result, Rules
from solver.analysis.grading import find
from solver.analysis.short_wins import fewest_redeals
from solver.formats.records import from_dict, to_dict
from solver.game.observation import observe
from tests.positions import random_position, random_rules
from tests.samples import DEALS, run

WHIZZ = Rules.preset()
RESULT = {"verdict": "won", "moves": [], "nodes": 1, "seconds": 1}
POSITION = solver.read_position(DEALS / "too-early.txt")


def through_json(value, rules=WHIZZ):
    return from_dict(type(value), json.loads(json.dumps(to_dict(value))), rules)


def test_positions_and_rules_come_back_whole():
    rng, remembered = random.Random(1), 0
    for _ in range(40):
        rules = random_rules(rng)
        position = random_position(rng, rules, 20)
        seen = observe(position, rules)
        for value in rules, position, seen:
            assert through_json(value, rules) == value
        remembered += bool(seen.stock_any_order)
    assert remembered


@pytest.mark.parametrize(
    "ask",
    [
        lambda: solver.solve(POSITION, best_score=True),
        lambda: solver.hint(POSITION),
        lambda: solver.hint(solver.replay(POSITION, WHIZZ, "AS-F")),
        lambda: solver.review(POSITION, WHIZZ, "AS-F draw"),
        lambda: next(find(start=1)),
        lambda: fewest_redeals(POSITION),
        lambda: solver.shuffle_odds(POSITION),
        lambda: solver.play(POSITION, player="greedy"),
        lambda: solver.hint_no_peek(POSITION, max_nodes=100),
    ],
)
def test_an_answer_comes_back_whole(ask):
    answer = ask()
    assert through_json(answer) == answer


def test_a_commands_json_reads_as_its_functions_answer():
    record = run("hint --deal too-early.txt --json").json
    assert from_dict(Position, record) == POSITION
    assert from_dict(Hint, record).moves == solver.hint(POSITION).moves
    assert to_dict(from_dict(Hint, record)).items() <= record.items()


@pytest.mark.parametrize(
    ("kind", "record", "cause"),
    [
        (Position, [], "Position cannot be"),
        (Position, {"reserve": ["5S"]}, "no foundation"),
        (Position, {"reserve": {1, 2}}, "must list cards"),
        (Position, {1: []}, "not part of a deal"),
        (Rules, {1: 2}, "unknown rule option"),
        (Result, {"verdict": "won"}, "missing.*moves"),
        (Result, RESULT | {"verdict": "x"}, "verdict"),
        (Result, RESULT | {"nodes": 1.5}, "nodes"),
        (Result, RESULT | {"moves": [3]}, "moves"),
        (Hint, RESULT | {"moves": ["draw"], "best": None}, "moves"),
        (dict, {}, "expected a class"),
    ],
)
def test_a_bad_dict_is_refused_with_its_cause(kind, record, cause):
    with pytest.raises(InputError, match=cause):
        from_dict(kind, record)


def test_the_dict_of_a_shuffled_stock_is_a_deal_file():
    seen = observe(solver.replay(solver.deal(42), WHIZZ, "draw x34 redeal"), WHIZZ)
    record = to_dict(seen)
    assert len(record["stock any order"]) == 33
    assert solver.parse_partial_position(json.dumps(record)) == seen
    record["stock any order"].append(str(seen.unseen[0]))
    with pytest.raises(InputError, match=r"the stock has fewer \?\? than cards"):
        from_dict(type(seen), record)
