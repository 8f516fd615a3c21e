"""The files that a report can be saved as."""

import os
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from solver.errors import InputError
from solver.files import STANDARD_OUTPUT, OutputFile, check_place, is_page, is_sealed

if TYPE_CHECKING:
    from solver.studies.reports.summary import Summary
    from solver.studies.store import Snapshot

FIGURE_FORMATS = ("png", "svg", "pdf")
FIGURE_NAMES = (
    *("money", "rates", "scores", "features", "convergence", "effort", "hardest", "heat-map"),
    *("fewest-redeals", "redeals", "reserve-size", "columns", "draw", "player-effort"),
)
PAGE_TITLE = "Canfield study"
_is_our_page = partial(is_page, sign=f"<title>{PAGE_TITLE}</title>")

Target = str | os.PathLike[str] | None


class Outputs:
    """Where each goes, if anywhere. They are checked at once, not after hours of solving."""

    def __init__(
        self,
        csv: Target = None,
        html: Target = None,
        figures: Target = None,
        figure_format: str = "png",
    ) -> None:
        if figure_format not in FIGURE_FORMATS:
            raise InputError(f"figures are png, svg or pdf, not {figure_format!r}.")
        if figures == STANDARD_OUTPUT:
            raise InputError("figures need a folder; they cannot go to standard output.")
        places = [os.path.realpath(file) if file else None for file in (csv, html, figures)]
        for target in filter(None, (figures, html)):
            if places.count(os.path.realpath(target)) > 1:
                raise InputError(f"two outputs cannot both go to {target}.")
        self._files, self._format = places[:2], figure_format
        self.use_standard_output = STANDARD_OUTPUT in (csv, html)
        self._rows = None if csv is None else OutputFile(csv, "a study's rows", _is_our_csv)
        self.page = None if html is None else OutputFile(html, "a study's report", _is_our_page)
        self._figures = {}
        if figures is not None:
            check_place(figures, is_folder=True)
            # Which of them are drawn is known only once the study has run.
            for name in FIGURE_NAMES:
                path = Path(figures, f"{name}.{figure_format}")
                self._figures[name] = OutputFile(path, "a study's figure", self._is_our_figure)

    def check_apart_from(self, folder: str) -> None:
        if os.path.realpath(folder) in self._files:
            raise InputError(f"the study and its report cannot both go to {folder}.")

    def write_rows(self, stored: "Snapshot") -> None:
        if self._rows:
            from solver.studies.reports.frames import write_csv

            with self._rows.open() as file:
                write_csv(stored, file)

    def draw(self, summary: "Summary") -> None:
        if self.page or self._figures:
            from solver.studies.reports.documents import report_page
            from solver.studies.reports.plots import plots

            drawn = list(plots(summary))
            if self.page:
                images = [(plot.caption, plot.image("svg")) for plot in drawn]
                self.page.write(report_page(PAGE_TITLE, summary, images).encode(), "html")
            for plot in drawn if self._figures else ():
                self._figures[plot.name].write(plot.image(self._format), self._format)

    def _is_our_figure(self, file: BinaryIO) -> bool:
        return is_sealed(file.read(), self._format)


def _is_our_csv(file: BinaryIO) -> bool:
    from solver.studies.reports.frames import is_our_csv

    return is_our_csv(file)
