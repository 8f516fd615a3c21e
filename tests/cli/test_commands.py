import json

import click
import pytest

from solver.cli.options import dealer_option, rule_list_options
from solver.game.rules import PRESETS
from tests.samples import DEALS, SEED_42, run


def test_deal_prints_a_deal_file():
    assert run("deal --seed 42") == (0, SEED_42, "")


def test_a_json_deal_has_only_solvitaires_keys_unless_the_rules_need_ours():
    flat = json.loads((DEALS / "seed-42-flat.json").read_text()) | {"waste": []}
    assert run("deal --seed 42 --rules classic --json").json == flat
    assert run("deal --seed 42 --json").json == flat | {"shuffle seed": 42}


def test_verify_accepts_what_a_solve_printed_with_or_without_the_deal():
    answer = run("--seed 3 --rules classic --no-short --json")
    assert run("verify -", stdin=answer.out).status == 0
    assert run("verify --seed 3 -", stdin=answer.out).status == 0
    assert run("verify --seed 4 -", stdin=answer.out).status == 1
    assert run("verify --rules whizz -", stdin=answer.out).status == 1
    bare = "\n".join(answer.json["moves"])
    assert "score 52" in run("verify --seed 3 --rules classic -", stdin=bare).out


def test_verify_accepts_an_answer_from_mid_game_with_or_without_the_deal():
    answer = run("--seed 42 --after - --no-short --json", stdin="KC-F")
    assert (answer.json["after"], answer.json["verdict"]) == (["KC-F"], "won")
    assert run("verify -", stdin=answer.out).status == 0
    assert run("verify --seed 42 -", stdin=answer.out).status == 0


def test_verify_names_the_first_illegal_move_and_why():
    shown = run("verify --seed 42 -", stdin="KC-F 5S-3 8C-1 AS-F")
    assert shown.status == 1
    assert "move 3 (8C-1): 8C cannot lie on 10S; columns build down by one rank." in shown.out
    record = run("verify --seed 42 --json -", stdin="KC-F 5S-3 8C-1").json
    assert (record["legal"], record["illegal_move"], record["score"]) == (False, 3, 2)


def test_verify_gives_the_score_of_an_unfinished_game():
    assert run("verify --seed 42 -", stdin="KC-F") == (
        1,
        "No win: 1 legal move, score 2 of 52.\n",
        "",
    )


def test_the_layout_options_deal_a_file_that_reads_back_under_them():
    options = "--base k --columns 6 --reserve-size 5"
    printed = run(f"deal --seed 42 {options}").out
    assert printed.startswith("Foundations: KC KH KS KD")
    assert printed.count("Column") == 6
    assert run(f"deal --deal - {options}", stdin=printed) == (0, printed, "")


def test_a_choice_may_be_typed_in_any_case():
    assert run("deal --seed 1 --dealer PySol") == run("deal --seed 1 --dealer pysol")


def test_rules_lists_every_preset():
    rows = [line.split() for line in run("rules").out.splitlines()[1 : len(PRESETS) + 1]]
    assert [row[0] for row in rows] == list(PRESETS)
    assert rows[1] == ["classic", "3", "unlimited", "kept", "alternate", "any", "any", "no"]
    assert run("rules --json").json["chameleon"]["columns"] == 3


def test_hint_lists_each_move_and_says_that_it_peeks():
    record = run("hint --deal too-early.txt --json").json
    assert record["verdict"] == "won"
    assert {"move": "AS-F", "verdict": "lost"} in record["moves"]
    assert {"move": record["best"], "verdict": "won"} in record["moves"]
    shown = run("hint --deal too-early.txt").prose
    assert "AS-F loses AS from the stock to its foundation" in shown
    assert f"Best: {record['best']}" in shown
    assert "hidden cards" in shown
    assert run("hint --deal too-early.txt --after - --json", stdin="AS-F").json["best"] is None


def test_review_names_the_fatal_move_and_says_that_it_peeks():
    record = run("review --deal too-early.txt - --json", stdin="3C-4 3C-1 AS-F draw").json
    assert (record["start_verdict"], record["end_verdict"]) == ("won", "lost")
    assert record["fatal_move"] == 3
    kept = run("--deal too-early.txt --after - --json", stdin=record["better"])
    assert kept.json["verdict"] == "won"
    shown = run("review --deal too-early.txt -", stdin="3C-4 3C-1 AS-F draw").prose
    assert "Move 3 threw the game away: AS-F" in shown
    assert "hidden cards" in shown


def test_review_blames_no_move_for_a_game_lost_from_the_start_or_still_won():
    assert "lost from the start" in run("review --deal out-of-redeals.txt -", stdin="draw").prose
    assert "win is still there" in run("review --deal too-early.txt -", stdin="AS-1").prose


@pytest.mark.parametrize("command", ["hint", "review -"])
def test_a_hint_or_review_that_runs_out_says_so(command):
    shown = run(f"{command} --seed 42 --max-nodes 1", stdin="draw")
    assert shown.status == 3
    assert "--max-nodes 10" in shown.prose


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("", ["whizz"]),
        ("--dealer pysol", ["pysol"]),
        ("--redeals 2,0,2 --redeals 1", ["whizz", "whizz redeals=0", "whizz redeals=1"]),
        ("--redeals 1-2,unlimited", ["whizz redeals=1", "whizz", "whizz redeals=unlimited"]),
        ("--base dealt,a,9-10", ["whizz", "whizz base=A", "whizz base=9", "whizz base=10"]),
        (
            "--columns 3-4 --reserve-size 7",
            ["whizz columns=3 reserve-size=7", "whizz reserve-size=7"],
        ),
        (
            "--draw 1,3 --rules whizz,classic",
            ["whizz", "classic draw=1", "whizz draw=3", "classic"],
        ),
    ],
)
def test_lists_of_rule_options_give_each_combination_once_in_the_order_typed(line, names):
    @click.command()
    @dealer_option()
    @rule_list_options
    def command(dealer, settings):
        return [rules.name for rules in settings]

    assert command(line.split(), standalone_mode=False) == names


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "no deal is named"),
        ("--seed -1", "from 0 to 4294967295, not '-1'"),
        ("--seed 4294967296", "from 0 to 4294967295"),
        ("--seed abc", "not 'abc'"),
        ("--seed 1-5", "use --seeds"),
        ("--seed", "requires an argument"),
        ("--seeds 9-3", "runs backwards"),
        ("--seed 1 --seeds 2", "--seed and --seeds"),
        ("--seed 1 --deal seed-42.txt", "--seed and --deal"),
        ("--seeds 1-2 --shuffle-seed 3", "--shuffle-seed would tie"),
        ("--seeds 1-2 --after -", "one deal"),
        ("--seed 1 --shuffle-seed -3", "'--shuffle-seed': -3 is not in the range"),
        ("--seed 1 --rules clasic", "Did you mean classic?"),
        ("--seed 1 --rules absent.toml", "absent.toml: cannot be read"),
        ("--seed 1 --draw 3 --open-stock yes", "open stock needs a draw of 1"),
        ("--seed 1 --redeals 1,2", "only `study` takes a list"),
        ("--seed 1 --base 15", "base must be dealt or a rank"),
        ("--seed 1 --columns 9", "columns must be a whole number from 1 to 8"),
        ("study --seeds 1 --redeals 3-0", "runs backwards"),
        ("study --seeds 1 --redeals 0-999999999", "from 0 to 100 or unlimited, not 101"),
        ("study --seeds 1 --draw 1-34 --redeals 0-100 --columns 1-8 --base 2-10", "not 247,248"),
        ("--seed 1 --last-on-base maybe", "yes or no"),
        ("--seed 1 --max-nodes 0", "--max-nodes: '0'"),
        ("--seed 1 --timeout nan", "--timeout: 'nan'"),
        ("--seed 1 --memory 512", "--memory: '512'"),
        ("--seed 1 --shuffles 0", "--shuffles: '0'"),
        ("--seed 1 --html --why", "write --html=--why"),
        ("verify --shuffle-seed 0 .", "drop --shuffle-seed"),
        ("--sede 1", "No such option"),
        ("hnit", "Did you mean hint?"),
        ("hint --seed 1 --effort 5", "only with --no-peek"),
        ("42", "after --seed"),
        ("--seed 1 hint", "the command comes first"),
        ("verify --seed 1", "MOVES_FILE"),
        ("verify -", "no deal is named"),
        ("verify --deal - -", "standard input"),
        ("verify --seed 1 seed-42.txt", "line 1: 'Foundations:' is not a move"),
        ("--seed 1 --after -", "standard input: move 1 (redeal): the stock is not empty"),
        ("review --seed 1 -", "standard input: move 1 (redeal)"),
        ("--deal absent.txt", "absent.txt: cannot be read"),
        ("--deal bad-duplicate.txt", "line 7: 7H is there twice, and 7D is missing."),
        ("--deal bad-short.txt", "5D is missing"),
        ("--deal bad-card.txt", "line 7: '9X' is not a card"),
        ("--deal bad-column.txt", "line 4: in column 3, 5D cannot lie on KC"),
        ("--deal bad-empty.txt", "no deal in the file"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(line, cause):
    shown = run(line, stdin="redeal")
    assert (shown.status, shown.out, shown.err.count("\n")) == (2, "", 1)
    assert shown.err.startswith("Error: ")
    assert cause in shown.err


@pytest.mark.parametrize("command", ["", "deal", "hint"])
def test_unknown_cards_are_refused_with_a_pointer(command):
    shown = run(f"{command} --deal -", stdin=SEED_42.replace("8C", "??"))
    assert shown.status == 2
    assert "hint --no-peek" in shown.err
