import io
import json
import random

from hypothesis import given, settings
from hypothesis import strategies as st

from solver import InputError, deal, format_position, parse_position, read_position
from solver.formats.deal_files import parse_partial_position
from solver.formats.deal_json import deal_record
from solver.game.referee import Game
from solver.game.rules import DEFAULT_RULES, PRESETS
from solver.game.validation import check_position
from tests.positions import random_position, random_rules
from tests.samples import DEALS, SEED_42

repeatable = settings(derandomize=True, deadline=None, database=None, max_examples=100)

SAMPLES = [path.read_text(encoding="utf-8") for path in sorted(DEALS.glob("*.*[tn]"))]
PIECES = [
    "",
    "\n",
    ":",
    "#",
    "??",
    "??x9",
    "AS",
    "10",
    "Column 0",
    "Base:",
    "(any order)",
    "[",
    '"',
]
KEYS = ["foundations", "tableau piles", "reserve", "stock", "waste", "redeals used", "deal"]
JSON = st.recursive(
    st.one_of(st.none(), st.booleans(), st.integers(), st.floats(), st.sampled_from(PIECES)),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=8,
)


def reads_or_is_refused(data):
    """A possible position or one line of error, and never any other exception."""
    try:
        position = read_position(io.BytesIO(data))
    except InputError as error:
        message = str(error)
    else:
        check_position(position, DEFAULT_RULES)
        return True
    return message.startswith("the file") and message.isprintable() and len(message) < 400


def test_any_position_comes_back_from_both_forms():
    rng = random.Random(5)
    for _ in range(100):
        rules = random_rules(rng, redeal_order="shuffled")
        position = random_position(rng, rules, rng.randint(0, 30))
        if not position.is_won:
            assert parse_position(json.dumps(deal_record(position, rules)), rules) == position
            text = format_position(position)
            assert parse_position(text, rules) == position
            assert parse_position(text.replace("Base:", "#"), rules) == position


def test_every_position_of_a_game_comes_back_from_its_text():
    rng = random.Random(6)
    for rules in PRESETS.values():
        game = Game(deal(3, rules), rules)
        for _ in range(40):
            assert parse_position(format_position(game.position()), rules) == game.position()
            if legal := game.legal_moves():
                game.play(rng.choice(legal))


@repeatable
@given(st.binary() | st.text().map(str.encode))
def test_any_bytes_give_a_position_or_a_clear_error(data):
    assert reads_or_is_refused(data)


@repeatable
@given(
    st.sampled_from(SAMPLES),
    st.lists(
        st.tuples(st.integers(0, 400), st.integers(0, 9), st.sampled_from(PIECES) | st.text()),
        max_size=3,
    ),
)
def test_a_damaged_file_gives_a_position_or_a_clear_error(text, edits):
    for start, length, new in edits:
        text = text[:start] + new + text[start + length :]
    assert reads_or_is_refused(text.encode())


@repeatable
@given(st.dictionaries(st.sampled_from(KEYS), JSON, max_size=2))
def test_json_of_any_shape_gives_a_position_or_a_clear_error(changes):
    assert reads_or_is_refused(json.dumps(deal_record(deal(42), DEFAULT_RULES) | changes).encode())


@repeatable
@given(st.sets(st.sampled_from(deal(42).stock + deal(42).reserve)))
def test_the_cards_behind_the_question_marks_are_the_unseen_ones(hidden):
    names = set(map(str, hidden))
    lines = [
        ["??" if word in names else word for word in line.split()] for line in SEED_42.split("\n")
    ]
    seen = parse_partial_position("\n".join(map(" ".join, lines)))
    assert set(seen.unseen) == hidden
