"""`canfield-solve study`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from solver.cli import options, terminal
from solver.cli.commands.report import output_options, show_report
from solver.studies.reports.outputs import Outputs


def _list_option(flag: str, item: str, text: str, kind: Any = click.STRING) -> options.Decorator:
    """It takes items split by commas, and may be given again."""

    def items(context: click.Context, option: click.Parameter, lists: list[str]) -> list[Any]:
        return [kind(one.strip(), option, context) for each in lists for one in each.split(",")]

    return click.option(flag, metavar=f"{item},...", multiple=True, callback=items, help=text)


@click.command()
@options.seeds_option()
@click.option("--precision", type=float, metavar="POINTS", help="How exact the answer must be.")
@options.dealer_option()
@options.rule_list_options
@options.budget_options(default="10M nodes")
@click.option("--best-score", is_flag=True, help="Find the most cards that can go up in each deal.")
@options.engine_option
@click.option("--cross-check", is_flag=True, help="Let the other engine try every loss too.")
@_list_option("--player", "NAME", f"These play too, seeing no hidden card: {options.PLAYER_NAMES}.")
@click.option("--no-ceiling", is_flag=True, help="With --player, leave out the solver.")
@options.player_seed_option
@_list_option("--effort", "N", "The expert plays at each, as for `play`.", options.COUNT)
@options.goal_option
@_list_option("--network", "FILE", "The expert plays with each that suits the rules, or `shipped`.")
@click.option("--out", metavar="DIR", help="Store the study here. The same command resumes it.")
@click.option("--no-infer", is_flag=True, help="Share no verdicts between numbers of redeals.")
@options.workers_option
@click.option("--scheduler", metavar="ADDRESS", help="Run on the dask cluster at tcp://HOST:PORT.")
@output_options
def command(
    out: str | None, baseline: str | None, outputs: Outputs, as_json: bool, **given: Any
) -> int:
    """Measure how often deals can be won, and compare rules.

    It solves every seed under every setting, and reports win rates with their intervals. --rules
    and each rule option take a list, and the settings are all the combinations. --precision
    takes seeds in order, from --seeds or from 1, until each difference, or the one rate, is known
    to within so many percentage points.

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

    who = map(given.pop, ("player", "player_seed", "effort", "goal", "network"))
    with terminal.printing_aside():
        players = player_specs(*who)
    given |= {name: not given.pop(f"no_{name}") for name in ("infer", "ceiling")}
    request = Request(given.pop("seeds"), given.pop("settings"), players=players, **given)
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
    messages = contradictions(summary) if request.method.cross_check else []
    terminal.say(shortfall or "", *messages)
    return terminal.NOT_VERIFIED if messages else terminal.ANSWERED
