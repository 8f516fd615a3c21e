"""`canfield-solve find`: winnable deals, of a chosen difficulty if asked."""

from collections import Counter
from typing import Any

import click

from solver.analysis.grading import DIFFICULTIES, MAX_MISSES, NODES_PER_DEAL, Difficulty, find
from solver.analysis.searches import time_left
from solver.cli import options
from solver.cli.commands.solve import shortened
from solver.cli.terminal import ANSWERED, UNDECIDED, say, searching, show, show_json
from solver.formats.records import GameSoFar
from solver.game.deals import default_rules, parse_seed
from solver.limits import Limits
from solver.render.answer import Answer, Questions
from solver.render.text import ran_out_text, shuffles_reminder
from solver.result import Result
from solver.wording import counted


@click.command()
@click.option(
    "--difficulty",
    type=click.Choice(DIFFICULTIES, case_sensitive=False),
    help="How hard it is with the cards hidden (default: any).",
)
@click.option("--count", type=options.COUNT, default=5, help="How many deals (default: 5).")
@click.option("--from", "start", metavar="SEED", help="The first seed to try (default: random).")
@click.option("--short", is_flag=True, help="Shorten the moves in the JSON, as for one solve.")
@options.dealer_option
@options.rule_options
@options.budget_options("3M nodes")
@options.json_option
def command(
    difficulty: Difficulty | None,
    count: int,
    start: str | None,
    short: bool,
    dealer: str,
    rule_choice: options.RuleChoice,
    as_json: bool,
    **limits: Any,
) -> int:
    """List winnable deals, of a chosen difficulty if asked.

    Seeds are tried in order, and a deal that the budget leaves undecided is passed over.
    """
    rules = rule_choice.rules(default_rules(dealer))
    first = None if start is None else parse_seed(start, dealer)
    budget = Limits.of(**limits, default_nodes=NODES_PER_DEAL)
    asked = Questions(budget=budget, grade=True)
    verdicts: Counter[str] = Counter()
    advice = set()
    found = 0

    def count_solve(result: Result) -> None:
        verdicts[result.verdict] += 1
        if result.ran_out:
            advice.add(ran_out_text(result.ran_out, budget))
        advance(found)

    deals = find(rules, difficulty, first, dealer=dealer, on_solve=count_solve, **limits)
    with searching("deals", count) as advance:
        for each in deals:
            if as_json:
                position, result = each.position, each.result
                so_far = GameSoFar(
                    seed=each.seed, dealer=dealer, rules=rules, deal=position, position=position
                )
                if short:
                    result = shortened(so_far, result, time_left(budget, result.seconds))
                show_json(Answer(asked, so_far, result, each.difficulty).record())
            else:
                show(f"Seed {each.seed}: {each.difficulty}")
            if (found := found + 1) == count:
                break
    if not as_json:
        say(f"{found:,} of {counted(verdicts.total(), 'deal')} tried under {rules.name}.")
        if reminder := shuffles_reminder(rules):
            say(reminder)
    if advice:
        say(f"Passed over {counted(verdicts['unknown'], 'undecided deal')}. {' '.join(advice)}")
    if found < count:
        wanted = difficulty or "won"
        say(f"Gave up: none of {MAX_MISSES:,} deals in a row was shown to be {wanted}.")
    return ANSWERED if found == count else UNDECIDED
