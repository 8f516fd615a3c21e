"""`canfield-solve study`."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from solver.cli import options, terminal
from solver.cli.commands.report import output_options, show_report
from solver.formats.notation import parse_count
from solver.game.rules import Rules
from solver.studies.reports.outputs import Outputs


@click.command()
@options.seeds_option()
@click.option(
    "--precision",
    type=float,
    metavar="POINTS",
    help="Take seeds in order, from --seeds or from 1, until each difference (or the one rate) is "
    "known to within so many percentage points.",
)
@options.dealer_option
@options.rule_list_options
@options.budget_options(default="10M nodes")
@click.option("--best-score", is_flag=True, help="Find the most cards that can go up in each deal.")
@options.engine_option
@click.option("--cross-check", is_flag=True, help="Let the other engine try every loss too.")
@click.option(
    "--player",
    metavar="NAME,...",
    multiple=True,
    help=f"Also let these play without seeing hidden cards: {options.PLAYER_NAMES}.",
)
@click.option("--no-ceiling", is_flag=True, help="With --player, leave out the solver.")
@click.option("--player-seed", type=int, metavar="N", help="Seeds the players' own random numbers.")
@click.option(
    "--effort",
    type=options.Parsed("n,...", lambda text: [*map(parse_count, text.split(","))]),
    multiple=True,
    help="How hard the expert thinks, as for `play`. It plays at each.",
)
@options.goal_option
@click.option(
    "--network",
    metavar="FILE,...",
    multiple=True,
    help="The expert plays with each, under the rules it was learned for. `shipped` is its own.",
)
@click.option("--out", metavar="DIR", help="Store the study here. The same command resumes it.")
@click.option("--no-infer", is_flag=True, help="Share no verdicts between numbers of redeals.")
@options.workers_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on the dask cluster at tcp://HOST:PORT.")
@output_options
def command(
    seeds: str | None,
    dealer: str,
    settings: list[Rules],
    out: str | None,
    baseline: str | None,
    outputs: Outputs,
    as_json: bool,
    **given: Any,
) -> int | None:
    """Measure how often deals can be won, and compare rules.

    It solves every seed under every setting, and reports win rates with their intervals. --rules
    and each rule option take a list, and the settings are all the combinations:

    \b
      canfield-solve study --seeds 1-10000 --redeals 2,unlimited --out runs/redeals
    """
    if out:
        outputs.check_apart_from(out)

    from solver.studies.reports.prose import contradictions
    from solver.studies.reports.summary import find_baseline
    from solver.studies.request import Request, player_specs
    from solver.studies.run import compile_for, run_study
    from solver.studies.store import folder_or_scratch, manifest_or_new

    with terminal.printing_aside():
        players = player_specs(
            _items(given.pop("player")),
            given.pop("player_seed") or 0,
            [effort for efforts in given.pop("effort") for effort in efforts],
            given.pop("goal"),
            _items(given.pop("network")),
        )
    given |= {name: not given.pop(f"no_{name}") for name in ("infer", "ceiling")}
    request = Request.of(seeds, settings, dealer, players, **given)
    # Now, and not after compiling or hours of solving.
    stored = manifest_or_new(Path(out)).settings if out else []
    # A user's player gets its whole hash only once it has played.
    unhashed = (replace(setting, player_hash=None) for setting in (*stored, *request.settings))
    find_baseline(list(dict.fromkeys(unhashed)), baseline)
    if not request.scheduler:
        # Ctrl-C while compiling cleans nothing up, so that comes before any scratch folder.
        with terminal.compiling_notice():
            compile_for(request)
    with terminal.signals_as_exits(), folder_or_scratch(out) as folder:
        try:
            progress = terminal.is_terminal(sys.stderr)
            shortfall = run_study(folder, request, progress=progress, tell=terminal.say)
        except KeyboardInterrupt:
            advice = "With --out DIR, a study keeps its rows and can be resumed"
            advice = f"The same command resumes the study in {out}" if out else advice
            terminal.say(f"Interrupted. {advice}.")
            return terminal.INTERRUPTED
        summary = show_report([folder], baseline, outputs, as_json)
    if shortfall:
        terminal.say(shortfall)
    if request.cross_check and (messages := contradictions(summary)):
        terminal.say("\n".join(messages))
        return terminal.NOT_VERIFIED
    return None


def _items(lists: Iterable[str]) -> list[str]:
    return [item.strip() for text in lists for item in text.split(",")]
