"""A study's rows as a user hands them back: the DataFrame, any part of it, or its CSV."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from solver.errors import InputError
from solver.formats.rule_text import rules_from
from solver.game.rules import LAYOUT
from solver.game.seeds import parse_seed
from solver.studies.features import FEATURES, features_of
from solver.studies.store.rows import seed_type


def with_features(frame: pd.DataFrame) -> pd.DataFrame:
    identity = ["dealer", *LAYOUT]
    require(frame, ["seed", *identity])
    seeds = seed_numbers(frame["seed"])
    columns = {name: np.zeros(len(frame), np.int64) for name in FEATURES}
    for places in frame.groupby(identity, observed=True).indices.values():
        layout: dict[Any, Any] = frame[identity].iloc[places[:1]].to_dict("records")[0]
        dealer = layout.pop("dealer")
        distinct, back = np.unique(seeds[places], return_inverse=True)
        for name, values in features_of(distinct.tolist(), rules_from(layout), dealer).items():
            columns[name][places] = values[back]
    return frame.assign(**columns)


def require(frame: pd.DataFrame, names: Iterable[str]) -> None:
    for name in names:
        if name not in frame:
            raise InputError(f"the rows have no column {name!r}.")
        if frame[name].isna().any():
            raise InputError(f"a row has no value for {name!r}.")


def seed_numbers(seeds: "pd.Series[Any]") -> np.ndarray:
    """Seeds as they are stored. Text may hold PySolFC's games, such as ms100000."""
    if pd.api.types.is_numeric_dtype(seeds):
        numbers = [int(seed) for seed in seeds.tolist()]
    else:
        numbers = [parse_seed(str(seed), "pysol") if str(seed) != "0" else 0 for seed in seeds]
    return np.array(numbers, seed_type(max(numbers, default=0)))
