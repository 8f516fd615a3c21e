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
from solver.studies.chunks import list_chunks
from solver.studies.reports.frames import summarise_frame
from solver.studies.rows import NONE, ROW, VERDICTS, Row, Run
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
    with store.opened(folder, settings, Seeds(seeds, settings[0].dealer)) as stored:
        run = Run(version, Limits.of(max_nodes, None, None), "auto")
        writer = store.Writer(folder, stored.manifest, run)
        for setting, by_seed in rows.items():
            made = [row(given) if isinstance(given, str) else given for given in by_seed.values()]
            records = np.array(made, ROW)
            records["setting"] = stored.manifest.settings.index(setting)
            writer.add(list(by_seed), records)
        writer.flush()
    if version == "0.1.0":
        for path in list_chunks(folder)[-1:]:
            later = ["engine", "confirmed", "engine_choice", "cross_check"]
            pq.write_table(pq.read_table(path).drop_columns(later), path)
            path.rename(path.with_stem(path.stem.partition("-crc")[0]))
    return folder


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
