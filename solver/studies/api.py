"""Studies from Python: what the `study` and `report` commands do."""

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import pandas as pd

from solver.errors import InputError
from solver.formats.rule_files import named_rules
from solver.game.deals import DEFAULT_DEALER, Seeds, default_rules, seed_name
from solver.game.rules import Rules
from solver.hidden.network_files import NetworkSource
from solver.players.playing import PlayerSource
from solver.result import EngineChoice
from solver.studies.reports.documents import report_record
from solver.studies.reports.frames import features_of, summarise_frame, to_frame, with_features
from solver.studies.reports.outputs import Outputs, Target
from solver.studies.reports.summary import Summary, summarise_stored
from solver.studies.reports.tables import appendix, tables
from solver.studies.request import Request, player_specs, several
from solver.studies.run import run_study
from solver.studies.store import Folder, Snapshot, folder_or_scratch

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Source = Folder | pd.DataFrame


def study(
    seeds: str | int | Iterable[int] | None = None,
    rules: Rules | str | Iterable[Rules | str] | None = None,
    *,
    precision: float | None = None,
    out: Folder | None = None,
    dealer: str = DEFAULT_DEALER,
    max_nodes: float | None = None,
    timeout: float | None = None,
    memory: float | None = None,
    best_score: bool = False,
    engine: EngineChoice = "auto",
    cross_check: bool = False,
    player: PlayerSource | Iterable[PlayerSource] = (),
    player_seed: int = 0,
    effort: int | Iterable[int] | None = None,
    goal: str | None = None,
    network: NetworkSource | Iterable[NetworkSource] = None,
    ceiling: bool = True,
    infer: bool = True,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Solve every seed under every rule set, and give a row for each seed and setting.

    `seeds` is a range, any iterable, or text such as "1-10000". With `precision`, they are taken
    in order, by default from 1, until the answer is known to so many percentage points. With
    `out`, rows are stored in that folder, the same call resumes, and the result is all that the
    folder holds. A deal gets 10M nodes unless `max_nodes` or `timeout` is given. docs/studies.md
    has the rest.
    """
    request = Request(
        seeds,
        [*map(_rule_set, several(default_rules(dealer) if rules is None else rules))],
        dealer,
        player_specs(player, player_seed, effort, goal, network),
        best_score,
        max_nodes,
        timeout,
        memory,
        ceiling=ceiling,
        precision=precision,
        engine=engine,
        cross_check=cross_check,
        infer=infer,
        workers=workers,
        scheduler=scheduler,
    )
    with folder_or_scratch(out) as folder:
        if shortfall := run_study(folder, request, progress=progress):
            warnings.warn(shortfall, stacklevel=2)
        return load_study(folder)


def load_study(*folders: Folder) -> pd.DataFrame:
    """The rows of a stored study, finished or not, or of several as one. A seed counts once."""
    return to_frame(Snapshot(folders))


def study_report(
    *sources: Source,
    html: Target = None,
    figures: Target = None,
    figure_format: str = "png",
    baseline: str | None = None,
) -> dict[str, Any]:
    """What `report --json` prints, for the folders of stored studies or for rows of one.

    `html` is a file for the page, and `figures` a folder for the figures, as "png", "svg" or
    "pdf". `baseline` names the setting that the others are compared with.
    """
    outputs = Outputs(None, html, figures, figure_format)
    summary = _summary(sources, baseline)
    outputs.draw(summary)
    return report_record(summary)


def study_tables(*sources: Source, baseline: str | None = None) -> dict[str, pd.DataFrame]:
    """Each table of `study_report`'s page, by name, with numbers as numbers."""
    summary = _summary(sources, baseline)
    return {table.name: table.frame() for table in tables(summary) + appendix(summary)}


def study_figures(*sources: Source, baseline: str | None = None) -> dict[str, "Figure"]:
    """Each figure of `study_report`'s page, by name, to restyle and save."""
    from solver.studies.reports.plots import plots

    return {plot.name: plot.figure for plot in plots(_summary(sources, baseline))}


def deal_features(
    seeds: str | int | Iterable[int] | pd.DataFrame,
    rules: Rules | str | None = None,
    *,
    dealer: str = DEFAULT_DEALER,
) -> pd.DataFrame:
    """Counts that describe each deal, such as its base cards in the reserve.

    Given a study's rows, it adds them as columns, each row by its own layout and dealer. Given
    seeds, it makes a row for each, under one dealer and the layout of `rules`.
    """
    if isinstance(seeds, pd.DataFrame):
        if rules is not None or dealer != DEFAULT_DEALER:
            raise InputError("a study's rows name their own rules and dealer; leave those out.")
        return with_features(seeds)
    if isinstance(seeds, pd.Series) and pd.api.types.is_string_dtype(seeds):
        seeds = ",".join(seeds.unique())
    asked = Seeds(seeds, dealer)
    found = features_of(asked, _rule_set(rules or default_rules(dealer)), dealer)
    names = [seed_name(seed) for seed in asked]
    column = [*map(str, names)] if isinstance(names[0], str) else names
    return pd.DataFrame({"seed": column, **found})


def _summary(sources: tuple[Source, ...], baseline: str | None) -> Summary:
    frames = [source for source in sources if isinstance(source, pd.DataFrame)]
    folders = [source for source in sources if not isinstance(source, pd.DataFrame)]
    if frames:
        return summarise_frame(pd.concat([*frames, *map(load_study, folders)]), baseline)
    return summarise_stored(Snapshot(folders), baseline)


def _rule_set(rules: object) -> Rules:
    if not isinstance(rules, Rules | str):
        raise InputError(f"rules must be Rules or the name of a preset, not {rules!r}.")
    return named_rules(rules) if isinstance(rules, str) else rules
