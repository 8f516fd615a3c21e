"""`canfield-solve label`: a player's positions, with the solver's verdict on each legal move."""

import sys
from typing import Any

import click

from solver.cli import options, terminal
from solver.game.deals import Seeds, default_rules
from solver.limits import Limits
from solver.players.playing import PlayerSpec
from solver.wording import counted


@click.command()
@options.seeds_option(required=True)
@click.option("--out", required=True, metavar="FILE", help="The Parquet file to write or resume.")
@options.player_option
@options.effort_options
@options.expert_options
@options.dealer_option()
@options.rule_options
@options.budget_options(default="1M nodes a search")
@options.workers_option
@options.json_option
def command(
    seeds: str,
    out: str,
    dealer: str,
    rule_choice: options.RuleChoice,
    max_nodes: int | None,
    timeout: float | None,
    memory: int | None,
    workers: int | None,
    as_json: bool,
    **who: Any,
) -> int | None:
    """Write a player's positions, with a verdict on each legal move.

    The file is Parquet. Here --max-nodes limits each search, and --timeout each position.

    \b
      canfield-solve label --seeds 1-100 --player greedy --out labels.parquet
    """
    asked, rules = Seeds(seeds, dealer), rule_choice(default_rules(dealer))

    from solver.studies.labels import DEFAULT_NODES, Labels

    budget = Limits.of(max_nodes, timeout, memory, DEFAULT_NODES)
    with terminal.printing_aside():
        spec = PlayerSpec.of(**who)
        # Ctrl-C while compiling cleans nothing up, so that comes before any game.
        with terminal.compiling_notice():
            labels = Labels(rules, dealer, budget, spec)
        try:
            labels.extend(asked, out, workers, terminal.is_terminal(sys.stderr), terminal.say)
        except KeyboardInterrupt:
            kept = counted(len(labels.games), "game")
            terminal.say(f"Interrupted, with {kept} in {out}. The same command resumes it.")
            return terminal.INTERRUPTED
    counts = labels.counts()
    if as_json:
        terminal.show_json({"out": out, "dealer": dealer, "rules": rules.to_dict(), **counts})
    else:
        terminal.show(
            f"{out} holds {counted(counts['positions'], 'position')} from "
            f"{counted(counts['games'], 'game')} under {rules.name}.\n"
            f"Verdicts on their {counted(counts['moves'], 'legal move')}: {counts['won']:,} won, "
            f"{counts['lost']:,} lost, {counts['unknown']:,} unknown."
        )
    return None
