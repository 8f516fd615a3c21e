"""`canfield-solve find`: winnable deals, of a chosen difficulty if asked."""

import sys
from collections import Counter
from dataclasses import asdict
from typing import Any

import click

from solver.analysis.grading import DIFFICULTIES, MAX_MISSES, NODES_PER_DEAL, Difficulty, find
from solver.cli.answer import Answer
from solver.cli.options import (
    COUNT,
    RuleChoice,
    budget_options,
    dealer_option,
    json_option,
    rule_options,
)
from solver.cli.questions import SolveQuestions
from solver.cli.terminal import (
    ANSWERED,
    UNDECIDED,
    compiling_notice,
    is_terminal,
    progress_bar,
    say,
    show,
    show_json,
)
from solver.formats.records import GameSoFar
from solver.game.deals import default_rules, parse_seed
from solver.limits import Limits
from solver.render.text import ran_out_text
from solver.result import Result
from solver.wording import counted


@click.command()
@click.option(
    "--difficulty",
    type=click.Choice(DIFFICULTIES, case_sensitive=False),
    help="How hard it is with the cards hidden (default: any).",
)
@click.option("--count", type=COUNT, default=5, help="How many deals (default: 5).")
@click.option("--from", "start", metavar="SEED", help="The first seed to try (default: random).")
@click.option("--short", is_flag=True, help="Shorten the moves in the JSON, as for one solve.")
@dealer_option
@rule_options
@budget_options("3M nodes")
@json_option
def command(
    difficulty: Difficulty | None,
    count: int,
    start: str | None,
    short: bool,
    dealer: str,
    rule_choice: RuleChoice,
    as_json: bool,
    **limits: Any,
) -> int:
    """List winnable deals, of a chosen difficulty if asked.

    Seeds are tried in order, and a deal that the budget leaves undecided is passed over.
    """
    rules = rule_choice.rules(default_rules(dealer))
    first = None if start is None else parse_seed(start, dealer)
    budget = Limits.of(**limits, default_nodes=NODES_PER_DEAL)
    limits = asdict(budget)
    questions = SolveQuestions(short=short and as_json, **limits)
    verdicts: Counter[str] = Counter()
    advice = set()
    found = 0

    def count_solve(result: Result) -> None:
        verdicts[result.verdict] += 1
        if result.ran_out:
            advice.add(ran_out_text(result.ran_out, budget))
        advance(found)

    deals = find(rules, difficulty, first, dealer=dealer, on_solve=count_solve, **limits)
    # On a terminal the lines themselves show progress.
    with compiling_notice(), progress_bar("deals", count, not is_terminal(sys.stdout)) as advance:
        for each in deals:
            if as_json:
                so_far = GameSoFar(
                    seed=each.seed,
                    dealer=dealer,
                    rules=rules,
                    deal=each.position,
                    position=each.position,
                )
                result = questions.shortened(so_far, each.result, each.result.seconds)
                answer = Answer(so_far, result, budget, graded=True, difficulty=each.difficulty)
                show_json(answer.record())
            else:
                show(f"Seed {each.seed}: {each.difficulty}")
            if (found := found + 1) == count:
                break
    if not as_json:
        say(f"{found:,} of {counted(verdicts.total(), 'deal')} tried under {rules.name}.")
        if rules.redeal_order == "shuffled" and rules.redeals not in (0, "unlimited"):
            say("Each win rests on our shuffles; --seed N shows the orders assumed.")
    if advice:
        say(f"Passed over {counted(verdicts['unknown'], 'undecided deal')}. {' '.join(advice)}")
    if found < count:
        wanted = difficulty or "won"
        say(f"Gave up: none of {MAX_MISSES:,} deals in a row was shown to be {wanted}.")
    return ANSWERED if found == count else UNDECIDED
