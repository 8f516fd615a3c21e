import json
import re
from dataclasses import replace

import pytest

import solver
from solver import Result, Rules, deal, parse_moves, parse_position, replay
from solver.game.referee import replay as referee
from tests.samples import SEED_42, run

WHIZZ = Rules.preset()


def test_seed_42_shows_its_layout_and_moves_that_win_as_printed():
    shown = run("--seed 42")
    assert shown.status == 0
    assert "Reserve 5S 8C 10D 4S 8S 4H 2D 4D 10H 5C JS 9H 3H" in shown.prose
    assert "Verdict: won" in shown.out
    assert "\x1b" not in shown.out
    steps = re.findall(r"(?m)^ *(\d+)(?:-\d+)?\. (draw x\d+|\S+)", shown.out)
    moves = []
    for number, notation in steps:
        assert int(number) == len(moves) + 1
        moves += parse_moves(notation)
    assert referee(deal(42), WHIZZ, moves).is_won
    assert not re.search(r"\. draw .*\n *[\d-]+\. draw", shown.out)


def test_each_shuffled_redeal_shows_its_order():
    shown, answer = run("--seed 42 --no-short"), run("--seed 42 --no-short --json").json
    moves = parse_moves(json.dumps(answer))
    stops = [number for number, move in enumerate(moves, 1) if move.kind == "redeal"]
    orders = [list(map(str, replay(deal(42), WHIZZ, moves[:stop]).stock[::-1])) for stop in stops]
    assert orders
    assert orders == answer["assumed_shuffles"]
    assert all(f"(top card first): {' '.join(order)}" in shown.prose for order in orders)
    assert "rest on our shuffle" in shown.prose


def test_json_has_the_deal_the_rules_and_the_answer():
    answer = run("--seed 42 --redeals unlimited --no-short --json").json
    assert (answer["seed"], answer["dealer"], answer["verdict"]) == (42, "solvitaire", "won")
    assert answer["rules"] == Rules.preset(redeals="unlimited").to_dict()
    assert parse_position(json.dumps(answer["deal"])) == deal(42)
    assert answer["nodes"] > 0 < answer["seconds"]
    assert "score" not in answer


@pytest.mark.parametrize(
    ("arguments", "moves", "score"),
    [
        ("seed-42.txt", "", 52),
        ("out-of-redeals.txt", "", 15),
        ("out-of-redeals.txt --redeals 3", "", 52),
        ("too-early.txt", "", 52),
        ("too-early.txt", "AS-F", 35),
        ("safe-looking-waste-card.txt --rules classic", "", 52),
        ("safe-looking-waste-card.txt --rules classic", "3H-F", 13),
        ("partial-run.txt --rules classic", "", 52),
        ("partial-run.txt --rules classic --runs whole", "", 28),
        ("last-pass.txt --redeals 0", "", 52),
        ("covered-base.txt --rules classic --redeals 2 --last-on-base yes", "", 38),
        ("later-pass.txt --draw 3 --redeals 1 --last-on-base no", "", 52),
        ("shuffled-draw-3.txt --draw 3 --spaces any", "", 52),
        ("free-space.txt --rules superior", "", 52),
        ("twin-in-a-space.txt --redeals unlimited", "", 52),
        ("any-suit.txt --rules rainbow", "", 52),
        ("any-suit.txt --rules rainbow", "JH-F", 41),
    ],
)
def test_each_sample_has_its_brute_force_result(arguments, moves, score):
    command = f"--deal {arguments} --after - --json"
    verdict = "won" if score == 52 else "lost"
    assert run(command, "--no-short", stdin=moves).json["verdict"] == verdict
    best = run(command, "--best-score", "--no-short" if score == 52 else "--short", stdin=moves)
    assert (best.status, best.json["seed"], best.json["verdict"]) == (0, None, verdict)
    assert (best.json["score"], best.json["optimal"]) == (score, True)
    assert run("verify - --json", stdin=best.out).json["score"] == score


@pytest.mark.parametrize(
    "file", ["seed-42.txt", "seed-42-typed.txt", "seed-42-flat.json", "seed-42-nested.json"]
)
def test_each_form_of_seed_42_is_the_same_deal(file):
    assert run(f"deal --deal {file} --rules classic --shuffle-seed 42").out == SEED_42


def test_seed_42_is_lost_under_classic():
    shown = run("--deal seed-42-typed.txt --rules classic")
    assert (shown.status, "Verdict: lost" in shown.out, "shuffle" in shown.out) == (0, True, False)


def test_a_loss_that_rests_on_our_shuffle_says_so():
    shown = run("--deal covered-base.txt")
    assert "Verdict: lost" in shown.out
    assert "rests on our shuffle" in shown.prose
    for number, order in enumerate(run("--deal covered-base.txt --json").json["assumed_shuffles"]):
        assert f"Redeal {number + 1} {' '.join(order)}" in shown.prose
    assert "Redeal 2" in shown.out


def test_many_seeds_give_a_line_each_in_the_order_given():
    lines = run("--seeds 4,2-3,4").out.splitlines()
    assert [line.split(" in ")[0] for line in lines] == [f"Seed {n}: won" for n in (4, 2, 3)]
    answers = map(json.loads, run("--seeds 4,2-3 --json").out.splitlines())
    assert [answer["deal"]["shuffle seed"] for answer in answers] == [4, 2, 3]


@pytest.mark.parametrize("deals", ["--seed 42", "--seeds 42-43", "--seed 42 --json"])
def test_an_unknown_verdict_names_the_budget_and_its_flag(deals):
    shown = run(f"{deals} --max-nodes 1")
    assert shown.status == 3
    assert "unknown" in shown.out
    assert "limit of 1 node ran out; raise it, as with --max-nodes 10." in shown.out + shown.err


def test_a_best_score_cut_short_is_marked_as_not_proved():
    assert run("--seed 42 --best-score --max-nodes 2 --json").json["optimal"] is False
    assert "not proved" in run("--seed 42 --best-score --max-nodes 2").out


def test_the_shuffle_seed_can_be_chosen_for_one_deal():
    answer = run("--seed 2 --shuffle-seed 7 --no-short --json")
    assert answer.json["deal"]["shuffle seed"] == 7
    assert run("verify --seed 2 -", stdin=answer.out).status == 0


def test_after_a_real_shuffle_the_stock_is_in_its_order():
    order = sorted(map(str, deal(42).stock))
    answer = run(
        "--seed 42 --after - --max-nodes 1 --json", stdin=f"draw x34 redeal({' '.join(order)})"
    )
    assert answer.json["deal"]["stock"] == order[::-1]
    assert answer.json["deal"]["redeals used"] == 1


def test_shuffles_give_a_share_or_say_that_no_redeal_is_needed():
    command = "--deal out-of-redeals.txt --redeals 3 --shuffles 40 --no-short"
    share = run(command, "--json").json["shuffles"]
    assert share["low"] < share["rate"] == share["won"] / 40 < share["high"]
    assert f"{share['won']} of 40 random shuffles" in run(command).prose
    assert "won with no redeal at all" in run("--deal last-pass.txt --shuffles 40").prose
    assert "none can change" in run("--deal covered-base.txt --rules pysol --shuffles 9").prose


def test_a_pysol_game_is_played_by_pysol_rules_with_its_own_moves_marked():
    answer = run("--dealer pysol --seed 1 --no-short --json")
    assert (answer.json["dealer"], answer.json["rules"]) == (
        "pysol",
        Rules.preset("pysol").to_dict(),
    )
    assert (answer.json["moves"][0], answer.json["automatic"][0]) == ("draw", 1)
    shown = run("--dealer pysol --seed '#00001' --no-short").out
    assert shown.count("(automatic)") == len(answer.json["automatic"])
    assert run("verify -", stdin=answer.out).status == 0


def test_a_rules_file_is_a_preset_that_options_override(tmp_path):
    (tmp_path / "app.toml").write_text('preset = "classic"\ndraw = 2\ncolumns = 5\n')
    answer = run("--seed 3 --max-nodes 1 --json --draw 4 --rules", tmp_path / "app.toml").json
    assert answer["rules"] == Rules.preset("classic", draw=4, columns=5).to_dict()
    assert len(answer["deal"]["tableau piles"]) == 5


@pytest.mark.parametrize("engine", ["search", "sat"])
def test_either_engine_decides_alone_and_confirms_the_other(engine):
    command = f"--deal out-of-redeals.txt --engine {engine} --cross-check"
    answer = run(command, "--json").json
    assert (answer["verdict"], answer["engine"], answer["confirmed"]) == ("lost", engine, True)
    assert "Cross-check: loss confirmed." in run(command).out
    won = run(command, "--redeals", "3", "--shuffles", "2", "--json").json
    assert (won["verdict"], won["engine"], won["confirmed"]) == ("won", engine, None)


@pytest.mark.parametrize("deals", ["--seed 42", "--seeds 42-43", "--seed 42 --json"])
def test_a_contradiction_is_printed_and_exits_with_1(deals, monkeypatch):
    contradicted = Result(verdict="lost", moves=(), nodes=1, seconds=1, confirmed=False)
    monkeypatch.setattr(solver, "solve", lambda *_, **__: contradicted)
    shown = run(deals, "--cross-check")
    assert shown.status == 1
    assert "Contradiction: under whizz, one engine calls seed 42 lost" in shown.prose + shown.err


def test_the_cross_checks_of_many_deals_are_counted(monkeypatch):
    lost = Result(verdict="lost", moves=(), nodes=1, seconds=1)
    results = (replace(lost, confirmed=each) for each in (True, None, True))
    monkeypatch.setattr(solver, "solve", lambda *_, **__: next(results))
    shown = run("--seeds 1-3 --cross-check")
    assert (shown.status, "Seed 2: lost; cross-check: loss not confirmed" in shown.out) == (0, True)
    assert "3 lost, 0 unknown, 2 confirmed, 0 contradicted, 1 not confirmed." in shown.err


def test_the_second_engine_alone_says_when_the_rules_are_beyond_it(monkeypatch):
    undecided = Result(verdict="unknown", moves=(), nodes=1, seconds=1)
    monkeypatch.setattr(solver, "solve", lambda *_, **__: undecided)
    for deals in ("--seed 1", "--seeds 1", "--seed 1 --json"):
        shown = run(deals, "--engine", "sat")
        assert (shown.status, "use --engine auto" in shown.prose + shown.err) == (3, True)


def test_a_loss_gets_a_certificate_and_a_word_on_what_it_rests_on(tmp_path):
    folder = tmp_path / "my proof"
    shown = run("--deal out-of-redeals.txt --certificate", folder)
    assert f"canfield-solve verify '{folder}'" in shown.out
    assert "rests on our encoding" in shown.prose
    assert sorted(file.name for file in folder.iterdir()) == ["formula.cnf", "proof.drat"]
    assert run("--deal out-of-redeals.txt --json --certificate", folder).json["certificate"] is True


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("--deal last-pass.txt", "the moves are the proof"),
        ("--seed 42 --max-nodes 1", "no verdict"),
        ("--seed 42 --rules classic --memory 10MB", "memory"),
    ],
)
def test_where_no_certificate_is_written_the_reason_is_given(arguments, reason, tmp_path):
    answer = run(arguments, "--json", "--certificate", tmp_path / "proof")
    assert (answer.json["certificate"], reason in answer.err) == (False, True)
    assert not (tmp_path / "proof").exists()


@pytest.mark.parametrize(
    "flags", ["--seeds 1-2 --certificate x", "--seed 4 --certificate seed-42.txt"]
)
def test_a_certificate_needs_one_deal_and_a_folder(flags):
    refused = run(flags)
    assert (refused.status, refused.out, refused.err.count("\n")) == (2, "", 1)


def test_a_formula_past_its_fixed_size_asks_for_no_more_memory():
    game = "--seed 3 --draw 3 --redeals 100 --reserve-size 0 --engine sat --memory 8GB"
    shown = run(game)
    assert (shown.status, "fixed size" in shown.prose, "16GB" in shown.prose) == (3, True, False)
    assert run(game, "--json").json["ran_out"] == "formula_size"


def test_workers_give_the_same_lines_in_the_same_order():
    def records(flags):
        done = run(f"--seeds 90-130,7,3 --rules classic --max-nodes 5000 --json {flags}")
        lines = [json.loads(line) | {"seconds": 0} for line in done.out.splitlines()]
        return done.status, lines, done.err

    status, lines, advice = records("--workers 2")
    assert [line["seed"] for line in lines] == [*range(90, 131), 7, 3]
    assert (status, lines, advice) == records("")
    assert (status, "--max-nodes" in advice) == (3, True)


@pytest.mark.parametrize("flags", ["--seed 1 --workers 2", "--seeds 1-2 --workers 0"])
def test_workers_need_many_deals_and_a_count(flags):
    refused = run(flags)
    assert (refused.status, refused.out, refused.err.count("\n")) == (2, "", 1)
