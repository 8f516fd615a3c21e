"""What a report says in sentences: its warnings, and what its figures assume."""

from solver.formats.quantities import count_text, size_text
from solver.intervals import Interval
from solver.studies.reports.comparisons import MOST_FULLY_PAIRED
from solver.studies.reports.summary import CASINO_PAY, CASINO_STAKE, Mean, Summary
from solver.studies.store import stale
from solver.studies.store.manifest import Run
from solver.wording import counted, listed

_UNTIL_SOLVED = "Until then, each interval allows for their being wins."


def points(share: float, deals: int, sign: str = "") -> str:
    """A share in hundredths, to the digits that so many deals can support."""
    digits = 1 if deals < 5000 else 2 if deals < 10**6 else 3
    return f"{share * 100:{sign}z.{digits}f}"


def points_span(interval: Interval, deals: int, unit: str = "", sign: str = "") -> str:
    return " to ".join(points(end, deals, sign) + unit for end in interval)


def mean_span(mean: Mean, sign: str = "") -> str:
    return " to ".join(f"{end:{sign}z.2f}" for end in mean.interval)


def contradictions(summary: Summary) -> list[str]:
    return [
        f"The engines contradict each other under {entry.name}, on "
        f"{'seeds' if len(seeds) > 1 else 'seed'} {listed(seeds, most=10)}: one found a loss and "
        "the other a win. That is a bug in canfield-solve; please report it."
        for entry in summary.settings
        if (seeds := entry.tally.contradicted)
    ]


def warnings(summary: Summary) -> list[str]:
    """What a reader must know before the tables."""
    said = contradictions(summary)
    if not summary.finished:
        rows = sum(entry.tally.deals for entry in summary.settings)
        asked = sum(entry.asked for entry in summary.settings)
        text = f"This study is unfinished: the figures rest on {rows:,} of its {asked:,} rows."
        if set_aside := sum(entry.tally.set_aside for entry in summary.settings):
            text += (
                f" They leave out {counted(set_aside, 'row')} stored after a seed that has none "
                "yet, so as not to favour deals that finish fast."
            )
        said.append(text)
    if counts := [f"{n:,} under {e.name}" for e in summary.settings if (n := e.tally.in_doubt)]:
        said.append(f"{stale.WARNING.format(listed(counts, most=5))} {_UNTIL_SOLVED}")
    said += [
        f"{pair.a.name} and {pair.b.name} contradict each other on "
        f"{counted(pair.contradictions, 'deal')}: a win under one holds under the other, which "
        "is stored as lost. The rows are damaged or the solver has a bug."
        for pair in summary.pairs
        if pair.contradictions
    ]
    return said


def notes(summary: Summary) -> list[str]:
    """What the figures assume, and how they were made."""
    tallies = [entry.tally for entry in summary.settings]
    tasks = {entry.setting.task for entry in summary.settings}
    said = [
        "The solver sees all cards and shuffles, so its win rate is a ceiling for a real player.",
        "A player sees no hidden card, and may get stuck in a deal that can be won."
        if "play" in tasks
        else "To measure what a real player wins, or gains from a rule, add --player expert to "
        "the study.",
    ]
    if any(tally.unknown for tally in tallies):
        said.append(
            "Undecided deals count for the worst at each end of an interval. The same study with "
            "a larger budget retries only those."
        )
    if any(pair.counts.unknown_won or pair.counts.won_unknown for pair in summary.shown):
        said.append(
            "A deal won on one side and undecided on the other counts in a difference, though not "
            "as gained or lost. If it can be won on both, the true difference is smaller."
        )
    if len(summary.settings) > MOST_FULLY_PAIRED:
        said.append(
            f"With over {MOST_FULLY_PAIRED} settings, each is compared only with the baseline, "
            f"{summary.baseline.name}."
        )
    elif len(summary.settings) > 2:
        said.append(f"The baseline is {summary.baseline.label}.")
    if any(tally.unproved for tally in tallies):
        said.append(
            "A score that is not proved is the best found: the mean and the histogram use it, and "
            "so are lower bounds, while the interval's high end takes the most it could be."
        )
    if summary.at_casino:
        said.append(f"The casino takes a stake of {CASINO_STAKE} and pays {CASINO_PAY} a card.")
    if any(entry.is_casino and entry.setting.task == "verdict" for entry in summary.settings):
        said.append("The casino is played for money; --best-score gives the solver's return.")
    if tried := sum(tally.cross_checked for tally in tallies):
        confirmed = sum(tally.confirmed for tally in tallies)
        lost = sum(entry.tally.lost for entry in summary.settings if not entry.setting.player)
        text = f"The other engine confirmed {confirmed:,} of the {tried:,} loss{'es' * (tried > 1)}"
        text += f" that it tried, out of {lost:,}." if tried < lost else "."
        if by_sat := sum(tally.sat_cross_checked for tally in tallies):
            borne_out = sum(tally.sat_confirmed for tally in tallies)
            text += f" Of the {by_sat:,} that the SAT engine found, it confirmed {borne_out:,}."
        said.append(text)
    if inferred := sum(tally.inferred for tally in tallies):
        said.append(
            f"{counted(inferred, 'row')} came from the same deal with other redeals: a win "
            "carries to more, and a loss to fewer."
        )
    for dealer, seeds in summary.seeds.items():
        kind = "PySolFC game numbers" if dealer == "pysol" else "Seeds"
        said.append(f"{kind}: {seeds if len(seeds.ranges) < 6 else f'{seeds.count:,} in all'}.")
    if summary.runs:
        said.append(f"Made by {'; '.join(dict.fromkeys(map(_run_text, summary.runs)))}.")
    return said


def _run_text(run: Run) -> str:
    budget = run.budget
    limits = [
        budget.max_nodes and f"{count_text(budget.max_nodes)} nodes",
        budget.timeout and f"{budget.timeout:g} s",
        size_text(budget.memory),
    ]
    version = "".join(filter(str.isprintable, run.solver_version))
    if run.engine != "auto":
        version += f" (engine {run.engine})"
    return f"canfield-solve {version} with {listed([*filter(None, limits)])} a deal"
