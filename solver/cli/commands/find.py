"""`canfield-solve find`: winnable deals, of a chosen difficulty if asked."""

from collections import Counter
from typing import Any

import click

from solver.analysis.grading import DIFFICULTIES, MAX_MISSES, NODES_PER_DEAL, find
from solver.analysis.searches import time_left
from solver.cli import options
from solver.cli.commands.solve import shortened
from solver.cli.terminal import ANSWERED, UNDECIDED, say, searching, show, show_json
from solver.formats.records import GameSoFar
from solver.game.deals import default_rules, parse_seed
from solver.limits import Limit, Limits
from solver.render.answer import Answer, Questions
from solver.render.text import ran_out_text, shuffles_reminder
from solver.result import Result
from solver.wording import counted


@click.command()
@click.option("--difficulty", type=click.Choice(DIFFICULTIES), help="With the cards hidden.")
@click.option("--count", type=options.COUNT, default=5, help="How many deals (default: 5).")
@click.option("--from", "start", metavar="SEED", help="The first seed to try (default: random).")
@click.option("--short", is_flag=True, help="Shorten the moves in the JSON, as for one solve.")
@options.dealer_option()
@options.rule_options
@options.budget_options("3M nodes")
@options.json_option
def command(count: int, start: str | None, short: bool, as_json: bool, **given: Any) -> int:
    """List winnable deals, of a chosen difficulty if asked.

    Seeds are tried in order, and a deal that the budget leaves undecided is passed over.
    """
    dealer, difficulty = given.pop("dealer"), given.pop("difficulty")
    rules = given.pop("rule_choice")(default_rules(dealer))
    first = None if start is None else parse_seed(start, dealer)
    budget = Limits.of(**given, default_nodes=NODES_PER_DEAL)
    asked = Questions(budget, grade=True)
    tried: Counter[Limit | None] = Counter()  # by the limit that ran out, if any
    found = 0

    def count_solve(result: Result) -> None:
        tried[result.ran_out] += 1
        advance(found)

    deals = find(rules, difficulty, first, dealer=dealer, on_solve=count_solve, **given)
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
        say(f"{found:,} of {counted(tried.total(), 'deal')} tried under {rules.name}.")
        say(shuffles_reminder(rules))
    for limit in filter(None, tried):
        say(f"Passed over {counted(tried[limit], 'undecided deal')}. {ran_out_text(limit, budget)}")
    if found < count:
        wanted = difficulty or "won"
        say(f"Gave up: none of {MAX_MISSES:,} deals in a row was shown to be {wanted}.")
    return ANSWERED if found == count else UNDECIDED
