"""Deal files as people write them, and what each release made of them.

    python tests/formats/releases.py

stores the releases' readings again, from the git history. Run it after changing the generator, or
adding a release. The files owe nothing to the package, so that no change to it can alter them.
"""

import hashlib
import io
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

RELEASES = {"0.1.0": "2c04fa0", "0.2.0": "7ef5eda"}
ROOT = Path(__file__).resolve().parents[2]
STORED = ROOT / "tests" / "data" / "release-readings.json"
FILES = 1200
REFUSED = "-"

RANKS = ["A", *map(str, range(2, 11)), "J", "Q", "K"]
TITLES = [
    "My game",
    "Seed 42",
    "Stuck on the 7H",
    "Date: 2024-05-01",
    "Stock market crash",
    "Partie d'été",
    "=====",
    "Talon: Demon patience",
    "Talon",
    "Talon of doom: part two",
    "Discard: this one",
    "Discards",
    "Discard pile - full",
    "Discard (any order)",
    "Redeals remaining",
    "Redeals remaining 1",
    "Redeals remaining: none",
    "Redeals remaining: 12",
    "Redeals left",
    "Redeal left 1",
    "2 redeals used",
    "1 redeal used.",
    "5 redeals used",
    "1 of 2 redeals used",
    "Redeals used 1 of 2",
    "Won with 2 redeals",
    "0 redeals used (no limit)",
    "From foundations: yes",
    "Columns (top first)",
    "Piles (top card first)",
    "Foundations QC (base rank Q, 1 card up)",
    "Seed 7. Rules: classic",
    "Verdict: lost",
    "Reserved",
    "Base camp",
    "Columns",
    "Waste of time",
    "Redeals: 2",
    "## Tuesday",
    "##",
    "# Stock: AS",
]
COMMENTS = ["##", "## ##", "## 5D 7H", "## mine", "# 9X", "#", "###", "// later", "##x3"]
LABELS = {
    "Foundations": ["Foundation", "FOUNDATIONS"],
    "Column": ["Col", "Tableau", "column"],
    "Reserve": ["reserve", "Reserve (top first)"],
    "Stock": ["Talon", "Stock (top card first)", "STOCK"],
    "Waste": ["Discard", "Talon", "Discard pile"],
    "Base": ["Base rank", "Base card"],
    "Redeals used": ["Redeals left", "redeals_used", "Redeals remaining"],
    "Shuffle seed": ["shuffle-seed"],
}
ENCODINGS = ["utf-8-sig", "utf-16", "cp1252"]


def files():
    """Each file's bytes, and the preset that it is read under."""
    rng = Random(20)
    for _ in range(FILES):
        piles = _piles(rng)
        text = _as_json(rng, piles) if rng.random() < 0.1 else _as_text(rng, piles)
        text = text.replace("\n", _mostly(rng, "\n", ["\r\n", "\r", "\n\n"]))
        data = text.encode(_mostly(rng, "utf-8", ENCODINGS), "replace")
        yield data, rng.choice(["whizz", "classic"])


def _mostly(rng, usual, others, rate=0.15):
    return rng.choice(others) if rng.random() < rate else usual


def _piles(rng):
    """A fresh deal or a game under way, as labels and their words, some of them face down."""
    base, fresh = rng.randrange(13), rng.random() < 0.4
    suits = rng.sample("CHSD", 1 if fresh else rng.choice([1, 1, 2, 4]))
    heights = {suit: 1 if fresh else rng.randint(1, 5) for suit in suits}
    up = [[RANKS[(base + n) % 13] + suit for n in range(heights[suit])] for suit in suits]
    deck = [rank + suit for rank in RANKS for suit in "CHSD"]
    deck = [card for card in deck if not any(card in pile for pile in up)]
    rng.shuffle(deck)
    size = max(len(deck) - 38, 13 if fresh else rng.randint(5, 13))
    turned = 4 + size + (0 if fresh else rng.choice([0, 3, 9]))
    reserve, waste, stock = deck[4 : 4 + size], deck[4 + size : turned], deck[turned:]
    if rng.random() < 0.25:
        mark, shown = rng.choice(["??", "##"]), rng.choice([1, 1, size - 1])
        reserve[shown:] = [mark] * (size - shown)
        stock = rng.choice([stock, [f"??x{len(stock)}"], [mark] * len(stock)])
    piles = [("Foundations", [card for pile in up for card in _mostly(rng, pile[-1:], [pile])])]
    piles += [("Column", [card]) for card in deck[:4]]
    piles += [("Reserve", reserve), ("Stock", stock), *[("Waste", waste)] * bool(waste)]
    extras = {"Base": RANKS[base], "Redeals used": rng.randint(0, 2), "Shuffle seed": 7}
    return piles + [(name, [str(value)]) for name, value in extras.items() if rng.random() < 0.25]


def _as_text(rng, piles):
    lines = []
    gap, colon = _mostly(rng, " ", [", ", "\t", ";"]), _mostly(rng, ": ", [" ", " = ", " - "])
    for label, words in piles:
        line = _mostly(rng, label, LABELS[label], 0.06) + colon + gap.join(words)
        line = _mostly(rng, line, [line.lower(), line.replace("10", "T"), f"- {line}"], 0.05)
        if len(words) > 9:
            line = _mostly(rng, line, [line.replace(gap + words[8], f"\n{words[8]}", 1)])
        comment = rng.choice(COMMENTS)
        lines.append(_mostly(rng, line, [f"{line} {comment}", f"{line}\n{comment}"], 0.06))
    if rng.random() < 0.3:
        rng.shuffle(lines)
    return "\n".join(rng.sample(TITLES, rng.choice([0, 1, 1, 2])) + lines) + "\n"


def _as_json(rng, piles):
    record = {"tableau piles": [words for label, words in piles if label == "Column"]}
    for label, words in piles:
        if label in ("Foundations", "Reserve", "Stock", "Waste"):
            cards = words if label == "Foundations" else words[::-1]
            record[_mostly(rng, label.lower(), [label])] = _mostly(rng, cards, [[cards]])
        elif label != "Column":
            record[label.lower()] = words[0]
    text = json.dumps(_mostly(rng, record, [{"name": "#1", "deal": record}]), indent=1)
    text = _mostly(rng, text, [text.replace('"\n', '",\n'), text.replace("],", "], # it's")], 0.3)
    return _mostly(rng, "", ["// mine\n", "## mine\n"]) + text


def readings(solver, data, preset):
    """A short digest of the file as a whole position, and as one that may have unknown cards."""

    def digest(read, source):
        try:
            found = read(source, solver.Rules.preset(preset))
        except solver.InputError:
            return REFUSED
        piles = found.columns, found.reserve, found.stock, found.waste
        facts = found.base, found.foundations, piles, found.redeals_used, found.shuffle_seed
        return hashlib.sha256(json.dumps(facts).encode()).hexdigest()[:4]

    whole = digest(solver.read_position, io.BytesIO(data))
    return whole, digest(solver.parse_partial_position, data)


def fingerprint():
    return hashlib.sha256(repr(list(files())).encode()).hexdigest()[:16]


def _read_by(commit):
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit, "solver"], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=folder, check=True)
        command = [sys.executable, __file__, "read"]
        return subprocess.check_output(command, env=os.environ | {"PYTHONPATH": folder}, text=True)


if __name__ == "__main__" and sys.argv[1:] == ["read"]:
    import solver

    print(*(digest for file in files() for digest in readings(solver, *file)), end="")
elif __name__ == "__main__":
    stored = {"files": fingerprint()} | {name: _read_by(at) for name, at in RELEASES.items()}
    STORED.write_text(json.dumps(stored, indent=0) + "\n")
