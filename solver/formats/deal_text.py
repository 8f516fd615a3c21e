"""The text form of a deal file: a label and its cards on each line."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product

from solver.errors import InputError
from solver.formats.deal_draft import VALUES, Draft, Heading, Mention
from solver.formats.notation import COMMENT, find_card, names, parse_card, plain, words
from solver.formats.rule_files import parse_rules
from solver.formats.text import LineError, on_line
from solver.game.cards import RANK_NAMES, card_names
from solver.game.position import Position, View, cards_up
from solver.game.rules import OPTIONS, Rules
from solver.wording import closest, listed, quoted, suggestion

_ANY_ORDER = "stock (any order)"
_PILES = ("reserve", "stock", "waste", "talon")
_LABELS = ("foundations", "column", "reserve", "stock", "waste", *VALUES)
_SPELLINGS = {label: label for label in (*_PILES, *VALUES)} | {
    "foundations": "foundations?",
    "column": "columns?|col|tableau",
    "waste": "waste|discard pile|discards?",
    "redeals left": "redeals (left|remaining)",
    "base": "base( rank| card)?",
}
# A line that 0.1.0 took for a title must stay one, so only the words that it knew rule a title out.
_FIRST_VALUES = ("base", "redeals used", "shuffle seed")
_FIRST_LABELS = ("foundations", "column", "reserve", "stock", "waste", *_FIRST_VALUES)
_LATER_LABEL = re.compile("talon|discard|redeals[ _-]?(left|remaining)", re.IGNORECASE)
_LATER_OPTIONS = [name.replace("_", " ") for name, row in OPTIONS.items() if row.is_later]
_SETTINGS = {"rules", "preset", "seed", *(name.replace("_", " ") for name in OPTIONS)}
_NAMES = {label: spelt.replace(" ", "[ _-]?") for label, spelt in _SPELLINGS.items()}
_NAME = "|".join(_NAMES.values())
_LABELLED = re.compile(
    rf"(?P<name>{_NAME})(?![a-z])(?P<rest>.*)|(?P<bare>[1-9]) ?[.:)](?![0-9]+\b)(?P<cards>.*)",
    re.IGNORECASE | re.ASCII,
)
_PILE_NUMBER = re.compile(r" ?([0-9]{1,2})(?![0-9]| ?[chsd]\b)[.)]?", re.IGNORECASE)
_REMARK = re.compile(r" ?\((any order|top(?: card)? first|[0-9]+(?: cards?)?)\)", re.IGNORECASE)
_COLUMN_TOP_FIRST = re.compile(r"(col|tableau)[\w .]*\(top( card)? first\)", re.IGNORECASE)
# What a printed solve has besides its cards.
_HEADING = re.compile(
    r"(?:(?:Seed|(?P<pysol>PySolFC game)) (?:(?:ms)?(?P<seed>[0-9]{1,30})|\w+)|Your deal)"
    r"(?:, after .*)?\. Rules: (?P<rules>.+)"
)
# Up to 0.3.0, a shuffle seed other than the heading's was printed only here, below the verdict.
_OUR_SHUFFLE = re.compile(r"our\s+shuffle\s+\(shuffle\s+seed\s+([0-9]{1,20})\)")
_AFTERWORD = re.compile(r" ?\((?:top(?: card)? first|base rank (\w+), \d+ cards? up)\)$", re.I)
_TALLY = re.compile(
    r"(\d{1,9})(?: of (\d{1,3}))? redeals? used( \(no limit\))?\.?"
    r"|redeals used:? (\d{1,9}) of (\d{1,3})\.?",
    re.IGNORECASE | re.ASCII,
)
_HASHES = re.compile(r"(?<![^\s,;:])##(?=(?:[x\xd7][0-9]+)?(?![^\s,;.]))", re.IGNORECASE)
_SEPARATOR = re.compile(r" ?(:|=|-(?= ))")
_NUMBER_SIGN = re.compile(r"^(col(?:umn)?) ?#(?=[0-9] ?:)", re.IGNORECASE)
_DECORATION = str.maketrans(dict.fromkeys('"*`[]|', " "))
_SPLIT_CARD = re.compile(r"\b(10|[2-9ATJQK]) ([CHSD])\b", re.IGNORECASE)
_UNKNOWN = re.compile(r"\?\?(?:[x\xd7]([1-9][0-9]?))?", re.IGNORECASE)
_SPACED_COUNT = re.compile(r"(?<=\?\?) ?([x\xd7]) ?(?=[0-9])", re.IGNORECASE)
_NOTHING = {"-", "--", "empty", "(empty)", "none", "(none)"}
_NOT_TOP_FIRST = "only the reserve, stock and waste go top first; write the most buried card first."
_MAX_WORDS = 200
_MAX_TITLE_LINES = 200


@dataclass
class _Entry:
    """A label with everything that follows it, on its own line or wrapped onto later ones."""

    label: str
    line: int
    number: int | None = None
    words: list[tuple[str, int]] = field(default_factory=list)  # each with its line


def format_position(position: View) -> str:
    """The position as a text deal file, with `??` for each unknown card."""
    is_whole = isinstance(position, Position)
    any_order = () if isinstance(position, Position) else position.stock_any_order
    tops = {card.suit: card for card in cards_up(position)}.values()
    base_is_plain = is_whole and max(position.foundations) <= 1
    lines = [] if base_is_plain else [f"Base: {RANK_NAMES[position.base]}"]
    lines.append(f"Foundations: {card_names(tops)}")
    lines += [f"Column: {card_names(column)}" for column in position.columns]
    stock = position.stock[len(any_order) :]
    piles = {"Reserve": position.reserve[::-1], "Stock": stock[::-1]}
    piles |= {"Stock (any order)": any_order, "Waste": position.waste[::-1]}
    for label, pile in piles.items():
        if pile or label in ("Reserve", "Stock"):
            lines.append(f"{label}: {' '.join(names(pile))}")
    if position.redeals_used:
        lines.append(f"Redeals used: {position.redeals_used}")
    if is_whole or position.shuffle_seed:
        lines.append(f"Shuffle seed: {position.shuffle_seed}")
    return "".join(f"{line.rstrip()}\n" for line in lines)


def draft_from_text(text: str, rules: Rules) -> Draft:
    """The reading that makes a whole deal. If another does too, the draft names the doubt.

    `##` is a face-down card or starts a comment, and a first line such as `2 redeals used` is part
    of the deal or its title.
    """
    face_down = "\n".join(map(_hashes_as_unknown, text.split("\n")))
    drafts, errors = [], []
    for reading, titles_first in product(dict.fromkeys([face_down, text]), (False, True)):
        try:
            if (draft := _read_lines(reading, rules, titles_first)) not in drafts:
                drafts.append(draft)
        except LineError as error:
            errors.append(error)
    if not drafts:
        raise max(errors, key=lambda error: error.line or 0)
    whole: dict[View, Draft] = {}
    for draft in sorted(drafts, key=lambda draft: draft.first_unknown_line() is not None):
        with suppress(LineError):
            whole.setdefault(draft.partial_position(rules), draft)
    # If none is whole, the error of one that adds up is the likeliest to name the real fault.
    taken, *others = whole.values() or [max(drafts, key=Draft.adds_up)]
    unknown, counts = taken.unknown_cards(), {other.unknown_cards() for other in others}
    if unknown in counts:
        taken.doubts.append(
            f"line {min(taken.lines.values())} was read as part of the deal, but could be its "
            "title. Moving it to the end, or putting # before it, settles it."
        )
    # A fresh deal that adds up is no accident.
    if counts - {unknown} and not taken.looks_fresh(rules):
        taken.doubts.append(
            f"## was read as {'a face-down card' if unknown > min(counts) else 'a comment'}, but "
            "the deck also adds up the other way. Writing ?? for a card and # for a comment "
            "settles it."
        )
    return taken


def _hashes_as_unknown(line: str) -> str:
    """The line with `??` for each `##`, unless words follow them."""
    if not (first := _HASHES.search(line)):
        return line
    unknown = _HASHES.sub("??", line)
    rest = _AFTERWORD.sub("", COMMENT.sub("", plain(unknown[first.start() :])).rstrip())
    return unknown if all(map(_is_card, _words(rest))) else line


def _read_lines(text: str, rules: Rules, titles_first: bool) -> Draft:
    """With `titles_first`, every opening line that could be a title is taken for one."""
    draft = Draft()
    if not (entries := _entries(text, draft, titles_first)):
        raise LineError("no deal in the file; `canfield-solve deal --seed 42` prints an example.")
    labels = {entry.label.replace(_ANY_ORDER, "stock") for entry in entries}
    # PySolFC calls the stock the talon, and the older books the waste.
    talon = "waste" if "stock" in labels else "stock"
    for entry in entries:
        label = entry.label.replace("talon", talon)
        if label in draft.lines and label not in ("column", "foundations"):
            first = draft.lines[label]
            raise LineError(f"{label.capitalize()} is also on line {first}.", entry.line)
        draft.lines.setdefault(label, entry.line)
        if label == "foundations":
            draft.foundations += _mentions(entry)
        elif label in _PILES:
            setattr(draft, label, _mentions(entry)[::-1])
        elif label == _ANY_ORDER:
            draft.stock_any_order = _mentions(entry)
        elif label in VALUES:
            with on_line(entry.line):
                draft.set_value(label, " ".join(word for word, _ in entry.words))
    draft.stock[:0] = [Mention(None, line) for _, line in draft.stock_any_order]
    for number, entry in enumerate(_columns(entries), 1):
        draft.columns.append(_mentions(entry))
        draft.lines[f"column {number}"] = draft.lines["columns"] = entry.line
    is_plain = "waste" in labels or {"stock", "reserve"} <= labels or draft.looks_fresh(rules)
    if "talon" in labels and not is_plain:
        draft.doubts.append(
            f"Talon was read as the {talon}, but apps differ on that word. "
            "Labelling the piles Reserve, Stock and Waste settles it."
        )
    return draft


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that says something, with its number and without comments or decoration."""
    for number, raw in enumerate(text.split("\n"), 1):
        if raw.strip():
            line = " ".join(plain(raw).translate(_DECORATION).split()).lstrip("-•>,; ")
            line = COMMENT.sub("", _NUMBER_SIGN.sub(r"\1 ", line)).rstrip(",; ")
            if any(character.isalnum() or character == "?" for character in line):
                yield number, line


def _entries(text: str, draft: Draft, titles_first: bool) -> list[_Entry]:
    """What a printed solve says of its rules goes straight into the draft."""
    entries: list[_Entry] = []
    total = titles = 0
    for number, line in _lines(text):
        if entries and line.startswith("Verdict: "):
            break
        if not entries and not draft.heading:
            _read_heading(line, text, draft)
        could_be_title = titles_first and not entries and _is_title(line)
        is_title = could_be_title and (_LATER_LABEL.match(line) or not _labelled(line, number))
        if not is_title and (tally := _TALLY.fullmatch(line)):
            limit = tally[2] or tally[5]
            draft.redeals_allowed = int(limit) if limit else "unlimited" if tally[3] else None
            line = f"Redeals used: {tally[1] or tally[4]}"
        if afterword := _AFTERWORD.search(line):
            line = line[: afterword.start()]
        if not is_title and (labelled := _labelled(line, number)):
            entry, line = labelled
            entries.append(entry)
        elif is_title or (not entries and _is_title(line)):
            if (titles := titles + 1) > _MAX_TITLE_LINES:
                break
            if _states_a_fact(line):
                draft.doubts.append(
                    f"line {number}, {quoted(line)}, was read as a title and counts for nothing. "
                    "Moving it to the end, or putting # before it, settles it."
                )
            continue
        elif not entries or not _continues(entries[-1], line):
            raise LineError(_unknown_label(line), number)
        found = [(word, number) for word in _words(line)]
        entries[-1].words += found
        if afterword and afterword[1]:
            entries.append(_Entry("base", number, words=[(afterword[1], number)]))
        elif afterword and entries[-1].label not in _PILES:
            raise LineError(_NOT_TOP_FIRST, number)
        if (total := total + len(found) + 1) > _MAX_WORDS:
            raise LineError("far more cards than one deck has; give one deal only.", number)
    return entries


def _read_heading(line: str, whole_text: str, draft: Draft) -> None:
    if not (match := _HEADING.fullmatch(line)) or not line.isprintable():
        return
    name, rules = match["rules"][:300], None
    with suppress(InputError):
        rules = parse_rules(name)
    draft.heading = Heading(name, rules, "pysol" if rules and match["pysol"] else None)
    # As in the JSON, only rules that shuffle come with a shuffle seed.
    if rules and rules.redeal_order == "shuffled":
        remark = _OUR_SHUFFLE.search(whole_text)
        draft.shuffle_seed = int(remark[1] if remark else match["seed"] or 0) % 2**64


def _labelled(line: str, line_number: int) -> tuple[_Entry, str] | None:
    """The entry that a line starts and the rest of the line, if it starts with a label."""
    if not (match := _LABELLED.fullmatch(line)):
        return None
    if match["bare"]:
        rest = match["cards"]
        return (_Entry("column", line_number, int(match["bare"])), rest) if _is_data(rest) else None
    label = next(key for key, spelt in _NAMES.items() if re.fullmatch(spelt, match["name"].lower()))
    entry, rest = _Entry(label, line_number), match["rest"]
    if label in ("column", "foundations") and (number := _PILE_NUMBER.match(rest)):
        entry.number, rest = int(number[1]), rest[number.end() :]
    if label in _PILES and (remark := _REMARK.match(rest)):
        if remark[1].lower() == "any order":
            if label not in ("stock", "talon"):
                raise LineError("only the stock may be given in any order.", line_number)
            entry.label = _ANY_ORDER
        rest = rest[remark.end() :]
    if separator := _SEPARATOR.match(rest):
        return entry, rest[separator.end() :]
    has_value = label in VALUES and len(_words(rest)) == 1
    return (entry, rest) if ":" not in rest and (has_value or _is_data(rest)) else None


def _words(text: str) -> list[str]:
    text = _SPACED_COUNT.sub(r"\1", _SPLIT_CARD.sub(r"\1\2", text))
    return [word for word in words(text.rstrip(". ")) if word.lower() not in _NOTHING]


def _is_card(word: str) -> bool:
    return find_card(word) is not None or word.startswith("??")


def _is_data(text: str) -> bool:
    """True for nothing at all, or for words of which at least half are cards."""
    found = _words(text)
    return 2 * sum(map(_is_card, found)) >= len(found)


def _continues(entry: _Entry, line: str) -> bool:
    if ":" in line:
        return False
    if entry.label in VALUES:
        return not entry.words
    # A word as short as a card, with no card beside it, is a mistyped card and not a label.
    return all(len(word) <= 3 or _is_card(word) for word in _words(line)[:1])


def _unknown_label(line: str) -> str:
    label, _, _ = _split(line)
    if all(map(_is_card, _words(line))):
        return "these cards have no label, such as Column: or Stock:, before them."
    if _COLUMN_TOP_FIRST.match(line):
        return _NOT_TOP_FIRST
    known = [name.capitalize() for name in _LABELS]
    advice = suggestion(label, known) or f" The labels are {listed(known)}; # starts a comment."
    return f"{quoted(label)} is not a label.{advice}"


def _columns(entries: list[_Entry]) -> list[_Entry]:
    columns = [entry for entry in entries if entry.label == "column"]
    # A bare "Columns:" above numbered ones is a heading.
    if columns[1:] and columns[1].number == 1 and not (columns[0].words or columns[0].number):
        del columns[0]
    number = 0
    for entry in columns:
        number = entry.number = number + 1 if entry.number is None else entry.number
    columns.sort(key=lambda entry: entry.number or 0)
    for due, entry in enumerate(columns, 1):
        if (number := entry.number or 0) != due:
            advice = "number each column once, from 1, and give a space a label with no cards"
            raise LineError(f"column {number} comes where {due} is due; {advice}.", entry.line)
    return columns


def _mentions(entry: _Entry) -> list[Mention]:
    mentions = []
    for word, line in entry.words:
        if unknown := _UNKNOWN.fullmatch(word):
            mentions += [Mention(None, line)] * int(unknown[1] or 1)
        else:
            with on_line(line):
                mentions.append(Mention(parse_card(word), line))
    return mentions


def _is_title(line: str) -> bool:
    """Any opening line is one, unless it could have been meant as part of the deal."""
    label, has_colon, value = _split(line)
    # It lists cards, as in `Discrad: 5H 6H`, but not `Stuck on the 7H`.
    if any(map(_is_card, _words(line))) and (_is_data(line) or (has_colon and _is_data(value))):
        return False
    # It gives a setting, as in `Rules: classic`, `Passes: 2` or `Stock (bottom first):`.
    is_setting = re.sub("[_-]", " ", label.lower()) in _SETTINGS.difference(_LATER_OPTIONS)
    is_label = _LABELLED.fullmatch(label) and not _LATER_LABEL.match(label)
    if has_colon and (is_setting or is_label or re.fullmatch("[0-9]", value)):
        return False
    # Its label is misspelt, as in `Bsae: Q`, `Shufle seed 7` or `Wast:`, but not `Stuck: again`.
    has_label = has_colon or len(_words(value)) == 1
    return not (has_label and closest(label, _FIRST_VALUES if value else _FIRST_LABELS))


def _states_a_fact(title: str) -> bool:
    """True for a title that may have been meant as a count of redeals, or as a rule."""
    label, _, value = _split(title)
    facts = ("redeals left", "redeals remaining", *_LATER_OPTIONS)
    return bool(_TALLY.fullmatch(title) or (value and closest(label, facts)))


def _split(line: str) -> tuple[str, bool, str]:
    """What would be the line's label, whether a colon or `=` ends that, and its value."""
    if colon := re.search("[:=]", line):
        return line[: colon.start()].strip(), True, line[colon.end() :].strip()
    found = line.split()
    values = (at for at, word in enumerate(found) if at and (len(word) <= 2 or word[0].isdigit()))
    first = next(values, len(found))
    return " ".join(found[:first]), False, " ".join(found[first:])
