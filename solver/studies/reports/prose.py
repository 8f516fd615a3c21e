"""What a report says in sentences: its findings, its warnings and what it assumes."""

import solver
from solver.formats.notation import count_text, size_text
from solver.game.rules import PAY, STAKE
from solver.intervals import Interval
from solver.studies.provenance import UNKNOWN_FILE
from solver.studies.reports.estimates import Mean, PairSummary, SettingSummary
from solver.studies.reports.summary import Summary
from solver.studies.request import Run
from solver.studies.settings import MAX_FULLY_PAIRED, without
from solver.wording import counted, listed

# Beyond this share, the estimate alone would mislead.
_MANY_UNDECIDED = 0.05
_MAX_COMPARED = 3
_MAX_RETURNS = 6
_KNOWN = "with every card known"
_CEILING = "The solver sees all cards and shuffles, so its win rate is a ceiling for a real player."
_PLAYERS = "A player sees no hidden card, and may get stuck in a deal that can be won."
_NO_PLAYERS = (
    "To measure what a real player wins, or gains from a rule, add --player expert to the study."
)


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
        if (seeds := entry.contradicted)
    ]


def warnings(summary: Summary) -> list[str]:
    """What a reader must know before the tables."""
    said = contradictions(summary)
    rows = sum(entry.deals for entry in summary.settings)
    if rows != (asked := sum(entry.asked for entry in summary.settings)):
        text = f"This study is unfinished: the figures rest on {rows:,} of its {asked:,} rows."
        if set_aside := sum(entry.set_aside for entry in summary.settings):
            text += (
                f" They leave out {counted(set_aside, 'row')} stored after a seed that has none "
                "yet, so as not to favour deals that finish fast."
            )
        said.append(text)
    if counts := [f"{n:,} under {e.name}" for e in summary.settings if (n := e.in_doubt)]:
        said.append(
            f"Some losses are stale, with any best scores of theirs: {listed(counts, most=5)}. "
            "They come from canfield-solve 0.1.0, which could miss a win under such rules, and "
            "count here as stored. Run the study's command again, with the same --out, and it "
            "solves them again. Until then, each interval allows for their being wins."
        )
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
    entries, said = summary.settings, []
    if any(not entry.setting.player for entry in entries):
        said.append(_CEILING)
    said.append(_PLAYERS if any(entry.setting.player for entry in entries) else _NO_PLAYERS)
    named = dict.fromkeys(filter(None, (entry.setting.rules.named for entry in summary.ordered)))
    # Rules that shared a name have new ones, which spell them out.
    said += [f"{name} stands for {rules.name}." for name, rules in named if name in summary.names]
    if any(entry.unknown for entry in entries):
        said.append(
            "Undecided deals count for the worst at each end of an interval. One that is won on "
            "the other side counts in a difference, though not as gained or lost. The same study "
            "with a larger budget, or another engine, retries only those."
        )
    if len(entries) > MAX_FULLY_PAIRED:
        said.append(f"Each setting is compared only with the baseline, {summary.baseline.label}.")
    elif len(entries) > 2:
        said.append(f"The baseline is {summary.baseline.label}.")
    if any(entry.unproved for entry in entries):
        said.append(
            "A score that is not proved is the best found: the mean and the histogram use it, and "
            "so are lower bounds, while the interval's high end takes the most it could be."
        )
    if summary.at_casino:
        said.append(f"The casino takes a stake of {STAKE} and pays {PAY} a card.")
    if any(entry.is_casino and entry.setting.task == "verdict" for entry in entries):
        said.append("The casino is played for money; --best-score gives the solver's return.")
    if tried := sum(entry.cross_checked for entry in entries):
        confirmed = sum(entry.confirmed for entry in entries)
        lost = sum(entry.lost for entry in entries if not entry.setting.player)
        share = f"{tried:,} of the {lost:,} lost deals"
        said.append(f"The other engine tried {share}, and confirmed {confirmed:,}.")
    if inferred := sum(entry.inferred for entry in entries):
        said.append(f"{counted(inferred, 'row')} came from the same deal with other redeals.")
    for dealer, seeds in summary.manifest.seeds_by_dealer().items():
        kind = "PySolFC game numbers" if dealer == "pysol" else "Seeds"
        said.append(f"{kind}: {seeds if len(seeds.ranges) < 6 else f'{seeds.count:,} in all'}.")
    if runs := summary.manifest.runs:
        said.append(f"Made by {'; '.join(dict.fromkeys(map(_run_text, runs)))}.")
    return said


def _run_text(run: Run) -> str:
    budget, engine = run.method.budget, run.method.engine
    limits = [
        budget.max_nodes and f"{count_text(budget.max_nodes)} nodes",
        budget.timeout and f"{budget.timeout:g} s",
        size_text(budget.memory),
    ]
    version = "".join(filter(str.isprintable, run.solver_version))
    if engine != "auto":
        version += f" (engine {engine})"
    aim = f", taking seeds for a precision of ±{run.precision:g}" if run.precision else ""
    return f"canfield-solve {version} with {listed([*filter(None, limits)])} a deal{aim}"


def remaking(summary: Summary) -> str:
    """What stands above the command."""
    ours = f"canfield-solve {solver.__version__}"
    if not summary.command:
        return f"Reported by {ours}, from rows that do not say what command made them."
    text = f"To make this study again, with {ours}"
    if {run.solver_version for run in summary.manifest.runs} - {solver.__version__}:
        text += ", whose search and expert may differ from those that made it"
    if f"{UNKNOWN_FILE}." in summary.command:
        text += f" ({UNKNOWN_FILE} stands for a file that the study has no name for)"
    return f"{text}:"


def findings(summary: Summary) -> list[str]:
    """What the study found, in a few sentences. Money comes first, where it is at stake."""
    near = [entry for entry in summary.at_casino if summary.leads(entry)]
    said = [_money_finding(entry) for entry in (near or summary.at_casino)[:_MAX_RETURNS]]
    pairs = _main_pairs(summary)
    if not pairs and len(pairs := _baseline_pairs(summary)) > _MAX_COMPARED:
        name = summary.baseline.label
        said.append(f"Of {len(pairs):,} comparisons with {name}, this one differs most.")
        pairs = [max(pairs, key=_size)]
    for pair in pairs:
        said += [_money_gap(pair), pair_finding(pair)] if pair.profit else [pair_finding(pair)]
    if not pairs:
        entries = [entry for entry in (summary.baseline, *summary.ordered) if entry.deals]
        said.append(_setting_finding(entries[0]) if entries else "No deal has been finished yet.")
    return list(dict.fromkeys(said))


def return_text(entry: SettingSummary) -> str:
    """Such as `loses 7.25 a game (95%: -7.90 to -6.60)`, for a setting with scores."""
    profit = entry.profit
    bound = ("at most " if profit.value < 0 else "at least ") * bool(entry.unproved)
    verb = "loses" if profit.value < 0 else "makes"
    return f"{verb} {bound}{abs(profit.value):.2f} a game (95%: {mean_span(profit, '+')})"


def house_wins(entry: SettingSummary) -> bool | None:
    """Against a setting with scores. None if its interval takes in breaking even."""
    low, high = entry.profit.interval
    return None if low <= 0 <= high else high < 0


def _money_finding(entry: SettingSummary) -> str:
    outcome = {True: "the house wins", False: "the house loses", None: "too close to call"}
    name = entry.setting.rules.title
    return f"Under {name}, {_who(entry)} {return_text(entry)}: {outcome[house_wins(entry)]}."


def _main_pairs(summary: Summary) -> list[PairSummary]:
    """2 redeals against unlimited ones, under the rules nearest the baseline, the solver first."""
    main = [pair for pair in summary.shown if pair.is_main_question]
    leading = [pair for pair in main if summary.leads(pair.a)]
    main = leading or [pair for pair in main if pair.a.setting.rules == main[0].a.setting.rules]
    return sorted(main, key=lambda pair: pair.a.setting.player is not None)


def _baseline_pairs(summary: Summary) -> list[PairSummary]:
    """The baseline against the rest, or against those that differ in one thing if any do."""
    base = summary.baseline
    pairs = [pair for pair in summary.pairs if pair.deals and base in (pair.a, pair.b)]
    pairs = [pair if pair.a is base else pair.flipped() for pair in pairs]
    return [pair for pair in pairs if pair.changed] or pairs


def _size(pair: PairSummary) -> tuple[float, float]:
    return abs(pair.profit.value) if pair.profit else 0, abs(pair.difference or 0)


def _money_gap(pair: PairSummary) -> str:
    profit = pair.profit
    assert profit
    if profit.interval.high < 0:
        return _money_gap(pair.flipped())
    under, a, b = _sides(pair)
    claim = f"{b} gets {profit.value:.2f} more money a game than {a}"
    if profit.interval.low <= 0:
        claim = f"there is no clear difference in money a game from {a} to {b}"
    return f"{under}, {claim} (95%: {mean_span(profit, '+')})."


def pair_finding(pair: PairSummary) -> str:
    """Compares the wins."""
    if pair.interval.high < 0:
        return pair_finding(pair.flipped())
    a, b, counts, deals = pair.a.setting, pair.b.setting, pair.counts, pair.deals
    under, loser, winner = _sides(pair)
    if pair.interval.low <= 0:
        text = f"{under}, there is no clear difference in win rate from {loser} to {winner}"
        span = points_span(pair.interval, deals, sign="+")
        return _ended(f"{text} (95%: {span} points)", counts.undecided, deals)
    more = f"{points(pair.difference or 0, deals)} points more"
    if pair.is_main_question and b.passes > a.passes:
        under = f"Under {without(a.rules.title, 'redeals')}"
        games = f"{a.who} wins {more} games with unlimited redeals than with 2"
        winnable = f"{_KNOWN}, unlimited redeals make {more} deals winnable than 2"
    else:
        games = f"{winner} wins {more} games than {loser}"
        winnable = f"{more} deals are winnable under {winner} than under {loser}"
    claim, span = games if a.player or b.player else winnable, points_span(pair.interval, deals)
    text = _ended(f"{under}, {claim} (95%: {span})", counts.undecided, deals)
    if float(open_share := points(counts.unknown_won / deals, deals)):
        text += (
            f" Of that, {open_share} points are deals still undecided under {pair.a.label}, "
            "so the true gap may be smaller."
        )
    return text


def _sides(pair: PairSummary) -> tuple[str, str, str]:
    """The opening of a sentence on the pair, and what to call a and b in it."""
    a, b = pair.a, pair.b
    if not (a.setting.player or b.setting.player):
        return _KNOWN.capitalize(), a.label, b.label
    if a.setting.rules == b.setting.rules:
        return f"Under {a.setting.rules.title}", _who(a), _who(b)
    rules = [side.label.replace(f" player={side.setting.who}", "") for side in (a, b)]
    return "On the same deals", f"{_who(a)} under {rules[0]}", f"{_who(b)} under {rules[1]}"


def _who(entry: SettingSummary) -> str:
    return entry.setting.who if entry.setting.player else "a solver that sees every card"


def _ended(text: str, undecided: int, deals: int) -> str:
    if undecided > deals * _MANY_UNDECIDED:
        text += f", but {points(undecided / deals, deals)}% of the deals are undecided"
    return text + "."


def _setting_finding(entry: SettingSummary) -> str:
    deals, setting = entry.deals, entry.setting
    rate, span = points(entry.rate or 0, deals), points_span(entry.interval, deals, "%")
    if setting.task == "play":
        claim = f"{setting.who} wins {rate}% of games"
    else:
        claim = f"{_KNOWN}, {rate}% of deals are winnable"
    return _ended(f"Under {setting.rules.title}, {claim} (95%: {span})", entry.unknown, deals)
