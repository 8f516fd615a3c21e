"""Studies with made-up rows, for the tests that need no search."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from solver.formats.rule_files import rules_text
from solver.game.deals import Seeds
from solver.game.rules import Rules
from solver.limits import Limits
from solver.studies import store
from solver.studies.reports.frames import summarise_frame
from solver.studies.request import Method, Run
from solver.studies.rows import NONE, ROW, VERDICTS, Row
from solver.studies.settings import Setting

# Made by release 0.1.0, and never to be made again: every later release must read it.
FORMAT_1 = Path(__file__).parents[1] / "data" / "study-format-1"
# Likewise, by release 0.2.0.
FORMAT_2 = FORMAT_1.with_name("study-format-2")
# Likewise: rows of 0.2.0's players, to which 0.3.0 added its own.
FORMAT_3 = FORMAT_1.with_name("study-format-3")

TWO = Setting(Rules.preset("whizz"))
UNLIMITED = Setting(Rules.preset("whizz", redeals="unlimited"))
CLASSIC = Setting(Rules.preset("classic"))
STRICT = Setting(Rules.preset("strict"))
BEST = Setting(CLASSIC.rules, task="best-score")
GREEDY = Setting(CLASSIC.rules, task="play", player="greedy")


def row(verdict, **fields):
    """A row as a search would leave it. An unknown one ran out of nodes."""
    usual = {"nodes": 100, "seconds": 0.5, "ran_out": 0 if verdict == "unknown" else NONE}
    return Row(NONE, VERDICTS.index(verdict), **usual | fields)


def store_rows(folder, seeds, rows, max_nodes=1000, version="0.2.0"):
    """Ask for the seeds, and store {setting: {seed: verdict or row}} as one chunk."""
    settings = list(rows)
    run = Run(version, Method(Limits.of(max_nodes)))
    with store.opened(folder, settings, run) as writer:
        writer.ask(settings, Seeds(seeds, settings[0].dealer))
        made = []
        for setting, by_seed in rows.items():
            place = writer.manifest.settings.index(setting)
            given = (row(one) if isinstance(one, str) else one for one in by_seed.values())
            made += (one._replace(setting=place) for one in given)
        writer.add([seed for by_seed in rows.values() for seed in by_seed], np.array(made, ROW))
        writer.flush()
    if version == "0.1.0":
        for path in list_chunks(folder)[-1:]:
            later = ["engine", "confirmed", "engine_choice", "cross_check"]
            pq.write_table(pq.read_table(path).drop_columns(later), path)
            path.rename(path.with_stem(path.stem.partition("-crc")[0]))
    return folder


def list_chunks(folder):
    """Oldest first."""
    return sorted(folder.glob("rows/*.parquet"))


def verdicts(text, first=1):
    """{seed: verdict} from letters such as "wwl?s". A space is a seed with no row."""
    names = {"w": "won", "l": "lost", "?": "unknown", "s": "stuck"}
    return {seed: names[letter] for seed, letter in enumerate(text, first) if letter != " "}


def summarise_arrays(columns, baseline=None):
    """Of {setting: {column: values}}."""
    frames = [
        pd.DataFrame(arrays | setting.to_dict() | setting.rules.to_dict() | {"rules": None}).assign(
            setting=setting.name, rule_set=setting.rules.named and rules_text(setting.rules)
        )
        for setting, arrays in columns.items()
    ]
    return summarise_frame(pd.concat(frames), baseline)


def summary(letters, baseline=None):
    """Of {setting: verdicts as letters}. A player scores 52 or 10."""
    columns = {}
    for setting, text in letters.items():
        rows = verdicts(text)
        columns[setting] = {"seed": [*rows], "verdict": [*rows.values()]}
        if setting.player:
            columns[setting]["score"] = [52 if letter == "w" else 10 for letter in text]
    return summarise_arrays(columns, baseline)


def contents(folder):
    """A digest of every file under the folder, by path."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in files}
