"""What a report says in sentences: its findings, its warnings and what it assumes."""

from solver.formats.notation import count_text, size_text
from solver.intervals import Interval
from solver.studies.reports.summary import (
    CASINO_PAY,
    CASINO_STAKE,
    MAX_FULLY_PAIRED,
    Mean,
    PairSummary,
    SettingSummary,
    Summary,
    is_main_question,
    one_difference,
)
from solver.studies.rows import Run
from solver.studies.settings import Setting, without
from solver.wording import counted, listed

# Beyond this share, the estimate alone would mislead.
_MANY_UNDECIDED = 0.05
_MAX_COMPARED = 3
_MAX_RETURNS = 6
_KNOWN = "with every card known"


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
    if len(summary.settings) > MAX_FULLY_PAIRED:
        said.append(
            f"With over {MAX_FULLY_PAIRED} settings, each is compared only with the baseline, "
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


def findings(summary: Summary) -> list[str]:
    """What the study found, in a few sentences. Money comes first, where it is at stake."""
    near = [entry for entry in summary.at_casino if summary.leads(entry.setting)]
    money = [_money_finding(entry) for entry in (near or summary.at_casino)[:_MAX_RETURNS]]
    return money + _comparisons(summary)


def return_text(entry: SettingSummary) -> str:
    """Such as `loses 7.25 a game (95%: -7.90 to -6.60)`, for a setting with scores."""
    profit = entry.profit
    bound = ("at most " if profit.value < 0 else "at least ") * bool(entry.tally.unproved)
    verb = "loses" if profit.value < 0 else "makes"
    return f"{verb} {bound}{abs(profit.value):.2f} a game (95%: {mean_span(profit, '+')})"


def house_wins(entry: SettingSummary) -> bool | None:
    """Against a setting with scores. None if its interval takes in breaking even."""
    low, high = entry.profit.interval
    return None if low <= 0 <= high else high < 0


def _money_finding(entry: SettingSummary) -> str:
    setting, who = entry.setting, _who(entry.setting)
    outcome = {True: "the house wins", False: "the house loses", None: "too close to call"}
    return f"Under {setting.rules.name}, {who} {return_text(entry)}: {outcome[house_wins(entry)]}."


def _comparisons(summary: Summary) -> list[str]:
    """2 redeals against unlimited ones where both are there, and otherwise the baseline."""
    main = [pair for pair in summary.shown if is_main_question(pair.a.setting, pair.b.setting)]
    leading = [pair for pair in main if summary.leads(pair.a.setting)]
    main = leading or [pair for pair in main if pair.a.setting.rules == main[0].a.setting.rules]
    main.sort(key=lambda pair: pair.a.setting.player is not None)
    said = [text for pair in main for text in _pair_findings(pair)]
    if not main or summary.baseline_chosen:
        said += _baseline_findings(summary)
    if said:
        return list(dict.fromkeys(said))
    entries = [entry for entry in (summary.baseline, *summary.ordered) if entry.tally.deals]
    return [_setting_finding(entries[0]) if entries else "No deal has been finished yet."]


def _pair_findings(pair: PairSummary) -> list[str]:
    if not (profit := pair.profit):
        return [pair_finding(pair)]
    if profit.interval.high < 0:
        return _pair_findings(pair.flipped())
    under, a, b = _sides(pair)
    if profit.interval.low > 0:
        text = f"{b} gets {profit.value:.2f} more money a game than {a} (95%: {mean_span(profit)})"
    else:
        text = f"there is no clear difference in money from {a} to {b}"
        text += f" (95%: {mean_span(profit, '+')} a game)"
    return [_ended(f"{under}, {text}"), pair_finding(pair)]


def pair_finding(pair: PairSummary) -> str:
    """Compares the wins."""
    counts = pair.counts
    if pair.interval.low <= 0 <= pair.interval.high:
        span = points_span(pair.interval, counts.deals, sign="+")
        a, b = pair.a.setting, pair.b.setting
        under, first, second = _sides(pair)
        if one_difference(a, b) == "redeals":
            who = f"for {a.who}" if a.player else _KNOWN
            under = f"Under {without(a.rules.name, 'redeals')}, {who}"
            first, second = str(a.rules.redeals), f"{b.rules.redeals} redeals"
        text = f"{under}, there is no clear difference in win rate from {first} to {second}"
        return _ended(f"{text} (95%: {span} points)", counts.undecided, counts.deals)
    if pair.interval.high < 0:
        pair = pair.flipped()
    text = _ended(_gain(pair), counts.undecided, counts.deals)
    open_share = points(pair.counts.unknown_won / counts.deals, counts.deals)
    if float(open_share):
        text += (
            f" Of that, {open_share} points are deals still undecided under {pair.a.label}, "
            "so the true gap may be smaller."
        )
    return text


def _baseline_findings(summary: Summary) -> list[str]:
    pairs = [
        pair if pair.a is summary.baseline else pair.flipped()
        for pair in summary.pairs
        if pair.counts.deals and (pair.a is summary.baseline or pair.b is summary.baseline)
    ]
    pairs = [pair for pair in pairs if one_difference(pair.a.setting, pair.b.setting)] or pairs
    if len(pairs) <= _MAX_COMPARED:
        return [text for pair in pairs for text in _pair_findings(pair)]
    largest = max(
        pairs, key=lambda p: (abs(p.profit.value) if p.profit else 0, abs(p.difference or 0))
    )
    return [
        f"Of {len(pairs):,} comparisons with {summary.baseline.label}, this one differs most.",
        *_pair_findings(largest),
    ]


def _who(setting: Setting) -> str:
    return setting.who if setting.player else "the solver, which sees every card,"


def _sides(pair: PairSummary) -> tuple[str, str, str]:
    """The opening of a sentence on the pair, and what to call a and b in it."""
    a, b = pair.a.setting, pair.b.setting
    if not (a.player or b.player):
        return _KNOWN.capitalize(), pair.a.label, pair.b.label
    if a.rules == b.rules:
        return f"Under {a.rules.name}", _who(a), _who(b)
    first, second = (f"{_who(side)} under {side.rules.name}" for side in (a, b))
    return "On the same deals", first, second


def _ended(text: str, undecided: int = 0, deals: int = 1) -> str:
    # The solver's name ends in a comma, which only the middle of a sentence needs.
    text = text.replace(", (95%", " (95%")
    if undecided > deals * _MANY_UNDECIDED:
        text += f", but {points(undecided / deals, deals)}% of the deals are undecided"
    return text + "."


def _setting_finding(entry: SettingSummary) -> str:
    deals, setting = entry.tally.deals, entry.setting
    rate, span = points(entry.rate or 0, deals), points_span(entry.interval, deals, "%")
    if setting.task == "play":
        claim = f"{setting.who} wins {rate}% of games"
    else:
        claim = f"{_KNOWN}, {rate}% of deals are winnable"
    text = f"Under {setting.rules.name}, {claim} (95%: {span})"
    if entry.score:
        kind = "score" if setting.task == "play" else "best score"
        least = "at least " if entry.tally.unproved else ""
        text += f", and the mean {kind} is {least}{entry.score.value:.2f}"
        text += f" (95%: {mean_span(entry.score)})"
    return _ended(text, entry.tally.unknown, deals)


def _gain(pair: PairSummary) -> str:
    """For a pair in which b clearly wins more."""
    less, more, deals = pair.a, pair.b, pair.counts.deals
    gap = f"{points(pair.difference or 0, deals)} points"
    span = f"(95%: {points_span(pair.interval, deals)})"
    one, other = more.setting, less.setting
    if one_difference(one, other) == "redeals" and one.passes > other.passes:
        under = f"Under {without(one.rules.name, 'redeals')},"
        fewer = f"{other.rules.redeals or 'none'} {span}"
        redeals = "1 redeal" if one.passes == 2 else f"{one.rules.redeals} redeals"
        if one.player:
            return f"{under} {one.who} wins {gap} more games with {redeals} than with {fewer}"
        makes = "makes" if one.passes == 2 else "make"
        return f"{under} {_KNOWN}, {redeals} {makes} {gap} more deals winnable than {fewer}"
    under, loser, winner = _sides(pair)
    if not (one.player or other.player):
        return f"{under}, {gap} more deals are winnable under {winner} than under {loser} {span}"
    return f"{under}, {winner} wins {gap} more games than {loser} {span}"
